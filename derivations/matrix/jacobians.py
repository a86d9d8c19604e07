"""The matrix of a linear map, which turns a differential into a Jacobian.

A term of a differential is a product in which one factor moves. It is peeled from the outside.
"""

from functools import cache

import sympy as sp
from sympy import Expr, Identity, MatrixExpr, MatrixSymbol, S

from derivations.matrix.variation import Variation
from derivations.operators import build
from derivations.operators.build import UnsupportedError, add, is_matrix, mul, transpose
from derivations.operators.families import MatrixSum
from derivations.operators.layout import Unvec, Vec, stacked
from derivations.operators.processes import Expectation


def jacobian_formula(F: Expr, X: Expr) -> MatrixExpr:
    """The derivative of vec(F) by vec(X)', for a tidy F."""
    if not is_matrix(X):
        return _column(Variation.partial(F, X))
    D = MatrixSymbol(f"d{X.name} {sp.Dummy().dummy_index}", *X.shape)
    try:
        return _LinearMaps(D).stacked(Variation({X: D})(F))
    except _NoMatrix:
        raise UnsupportedError(
            f"no matrix formula was found for the derivative of {F} by {X}: "
            f"differential(F, {{{X}: E}}) gives its product with any direction E"
        ) from None


class _NoMatrix(Exception):
    pass


class _LinearMaps:
    """Finds matrices that act on vec(D), for expressions that are linear in D."""

    def __init__(self, D: MatrixSymbol) -> None:
        self._D, self._d = D, Variation({D: None})
        self.stacked, self._applied = cache(self._stacked), cache(self._times)

    def _stacked(self, M: Expr) -> MatrixExpr:
        """The K with vec(M) = K vec(D)."""
        size = self._D.rows * self._D.cols
        if M == self._D:
            return Identity(size)
        if not self._d.moves(M):
            return sp.ZeroMatrix(_column(M).rows, size)
        if not is_matrix(M) or M.shape == (1, 1):
            return transpose(_column(self._d.pulled_back(build.scalar(M), S.One)))
        match M:
            case sp.MatAdd():
                return add(*map(self.stacked, M.args))
            case Vec() | Unvec():
                return self.stacked(M.args[0])
            case MatrixSum() | Expectation():
                return M.func(self.stacked(M.args[0]), *M.args[1:])
            case sp.Transpose() if 1 in M.shape:
                return self.stacked(M.arg)
            case sp.MatMul() | sp.MatrixSlice() if 1 in M.shape:
                return self._applied(M if M.cols == 1 else transpose(M), Identity(1))
            case sp.MatMul() | sp.MatrixSlice():
                left, part, right = self._around(M)
                if not is_matrix(part):
                    return mul(_column(left), self.stacked(part))
                return mul(build.kronecker(transpose(right), left), self.stacked(part))
            case sp.HadamardProduct():
                (part,) = filter(self._d.moves, M.args)
                weights = build.hadamard(*(x for x in M.args if x != part))
                return mul(build.diag(_column(weights)), self.stacked(part))
            case sp.BlockMatrix() if M.cols == 1 or M.blockshape[0] == 1:
                return build.blocks([[self.stacked(block)] for block in M.blocks])
            case sp.MatrixBase():
                return build.blocks([[self.stacked(entry)] for entry in M.T])
        raise _NoMatrix

    def _times(self, M: MatrixExpr, v: MatrixExpr) -> MatrixExpr:
        """The K with M v = K vec(D)."""
        flipped = transpose(M)
        match M:
            case sp.MatAdd():
                return add(*(self._applied(term, v) for term in M.args if self._d.moves(term)))
            case sp.DiagMatrix():
                return mul(build.diag(v), self.stacked(M.args[0]))
            case _ if M.is_MatMul or _is_slice(M):
                left, part, right = self._around(M)
                if not is_matrix(part):
                    return mul(left, v, self.stacked(part))
                return mul(left, self._applied(part, mul(right, v)))
            case _ if M.cols == 1:
                return mul(build.scalar(v), self.stacked(M))
            case _ if M.rows == 1:
                return mul(transpose(v), self.stacked(M))
            case sp.Transpose():
                return mul(build.kronecker(Identity(M.rows), transpose(v)), self.stacked(flipped))
        return mul(build.kronecker(transpose(v), Identity(M.rows)), self.stacked(M))

    def _around(self, M: MatrixExpr) -> tuple[MatrixExpr, Expr, MatrixExpr]:
        """M as a product of three, whose middle moves. A scalar there stands after all else."""
        if _is_slice(M):
            part = M.arg if isinstance(M, sp.Transpose) else M
            cuts = zip(part.parent.shape, (part.rowslice, part.colslice), strict=True)
            rows, cols = (build.selector(size, s[0], s[1] - s[0]) for size, s in cuts)
            if part is M:
                return transpose(rows), part.parent, cols
            return transpose(cols), transpose(part.parent), rows
        scale, factors = build.split(M)
        if self._d.moves(scale):
            return mul(*factors), scale, Identity(M.cols)
        k = next(k for k, factor in enumerate(factors) if self._d.moves(factor))
        left = mul(scale, Identity(M.rows), *factors[:k])
        return left, factors[k], mul(*factors[k + 1 :], Identity(M.cols))


def _is_slice(M: MatrixExpr) -> bool:
    return isinstance(M.arg if isinstance(M, sp.Transpose) else M, sp.MatrixSlice)


def _column(M: Expr) -> MatrixExpr:
    if not is_matrix(M):
        return mul(M, Identity(1))
    return transpose(M) if M.rows == 1 else stacked(M)
