"""The value of a SymPy formula at 50 digits, computed exactly as it is written.

It shares nothing with the generator: each inverse, diagonal and Kronecker product is formed, and
products run from left to right.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.codegen import RowSum
from derivations.matrix.differentials import ExpDerivative
from derivations.matrix.vocabulary import FrobeniusNorm, MatrixExp, SpectralNorm, Unvec, Vec

# A context of our own, since mpmath's precision is otherwise global.
mp = mpmath.mp.clone()
mp.dps = 50
UNIT_ROUNDOFF = 2.0**-53

precise = np.frompyfunc(mp.mpf, 1, 1)
Values = Mapping[sp.Expr, Any]

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Abs": abs,
    "And": lambda *conditions: all(conditions),
    "Heaviside": lambda x, middle: mp.mpf(int(x > 0)) if x else middle,
    "KroneckerDelta": lambda i, j: mp.mpf(int(i == j)),
    "Max": max,
    "Min": min,
    "Not": operator.not_,
    "Or": lambda *conditions: any(conditions),
    "ceiling": mp.ceil,
    "Equality": operator.eq,
    "Unequality": operator.ne,
    "LessThan": operator.le,
    "GreaterThan": operator.ge,
    "StrictLessThan": operator.lt,
    "StrictGreaterThan": operator.gt,
}


class OutsideDomainError(ArithmeticError):
    """The formula has no real value at these inputs."""


class Reference:
    """Evaluates formulas at `values`: mpmath numbers, and 2-D object arrays of them.

    `rows` holds, for each row, the values that a `RowSum` runs over. With `noise`, every operand
    is first disturbed as rounding to a double might, which shows the formula's conditioning.
    """

    def __init__(
        self, values: Values, rows: Sequence[Values] = (), noise: np.random.Generator | None = None
    ) -> None:
        self._given, self._noise = values, noise
        self._known = dict(values)
        self.rows = [self._with(row) for row in rows]
        for row in self.rows:
            row.rows = self.rows

    def _with(self, more: Values) -> "Reference":
        return Reference({**self._given, **more}, noise=self._noise)

    def __call__(self, expr: sp.Basic) -> Any:
        if expr not in self._known:
            try:
                value = self._evaluate(expr)
            except ZeroDivisionError as error:
                raise OutsideDomainError("a division by zero, or a singular matrix") from error
            if isinstance(value, mp.mpc) or (isinstance(value, mp.mpf) and not mp.isfinite(value)):
                raise OutsideDomainError(f"{type(expr).__name__} has no real value here")
            self._known[expr] = value
        return self._known[expr]

    def _size(self, size: sp.Expr) -> int:
        size = sp.sympify(size)
        whole = {symbol: sp.Integer(int(self._given[symbol])) for symbol in size.free_symbols}
        return operator.index(size.xreplace(whole))

    def _rounded(self, value: Any, scale: Any = None) -> Any:
        """`value`, off by about one rounding of `scale`, which is the value unless given."""
        if self._noise is None:
            return value
        wobble = self._noise.standard_normal(np.shape(value)) * UNIT_ROUNDOFF
        return value + (value if scale is None else scale) * precise(wobble)

    def _operand(self, expr: sp.Basic) -> Any:
        exact = isinstance(expr, sp.logic.boolalg.Boolean) and not expr.is_Symbol
        return (
            self(expr) if exact or getattr(expr, "is_integer", False) else self._rounded(self(expr))
        )

    def _whole(self, expr: sp.Basic) -> Any:
        """The operand of a factorisation, whose errors are relative to the largest entry."""
        A = self(expr)
        return mp.matrix(self._rounded(A, np.abs(A).max()).tolist())

    def _evaluate(self, expr: sp.Basic) -> Any:
        if isinstance(expr, sp.MatrixExpr):
            return self._matrix(expr)
        match expr:
            case sp.Symbol():
                raise KeyError(f"no value for {expr}")
            case sp.logic.boolalg.BooleanAtom():
                return bool(expr)
            case sp.Rational():
                return mp.mpf(expr.p) / expr.q
            case sp.Float() | sp.NumberSymbol():
                return mp.mpf(expr.evalf(mp.dps)._mpf_)
            case sp.Trace():
                return self._operand(expr.arg).trace()
            case sp.Determinant():
                return _determinant(self._whole(expr.arg))
            case FrobeniusNorm():
                return mp.norm(self._operand(expr.args[0]).ravel())
            case SpectralNorm():
                return max(mp.svd_r(self._whole(expr.args[0]), compute_uv=False))
            case MatrixElement():
                return self(expr.parent)[self._size(expr.i), self._size(expr.j)]
            case sp.Sum():
                spans = (range(self._size(a), self._size(b) + 1) for _, a, b in expr.limits)
                points = (zip(expr.variables, precise(p), strict=True) for p in product(*spans))
                return mp.fsum(self._with(dict(p))._operand(expr.function) for p in points)
            case sp.Piecewise():
                return next(self(value) for value, condition in expr.args if self(condition))
        name = type(expr).__name__
        # A 1x1 matrix inside a scalar function stands for its entry.
        args = [np.asarray(self._operand(arg)).item() for arg in expr.args]
        function = {"Add": mp.fsum, "Mul": mp.fprod}.get(name)
        if function:
            return function(args)
        return (_FUNCTIONS.get(name) or getattr(mp, "power" if expr.is_Pow else name))(*args)

    def _matrix(self, A: sp.MatrixExpr) -> Any:
        match A:
            case sp.MatrixSymbol():
                raise KeyError(f"no value for {A}")
            case sp.MatrixBase():
                return np.array([[self(entry) for entry in row] for row in A.tolist()])
            case sp.Identity():
                return precise(np.eye(self._size(A.rows)))
            case sp.ZeroMatrix() | sp.OneMatrix():
                shape = self._size(A.rows), self._size(A.cols)
                return precise(np.full(shape, float(isinstance(A, sp.OneMatrix))))
            case sp.MatAdd():
                return reduce(operator.add, map(self._operand, A.args))
            case sp.MatMul():
                return self._product(A)
            case sp.HadamardProduct():
                return reduce(operator.mul, map(self._operand, A.args))
            case sp.HadamardPower():
                return self._operand(A.base) ** self._operand(A.exp)
            case sp.KroneckerProduct():
                return reduce(np.kron, map(self._operand, A.args))
            case sp.Transpose():
                return self(A.arg).T
            case sp.MatPow() if A.shape == (1, 1):
                return np.array([[self(sp.Pow(sp.Trace(A.base), A.exp, evaluate=False))]])
            case sp.MatPow():
                return self._power(A.base, self._size(A.exp))
            case MatrixExp():
                return self._exponential(self._whole(A.args[0]))
            case ExpDerivative():
                point, direction = (np.array(self._whole(arg).tolist()) for arg in A.args)
                doubled = np.block([[point, direction], [0 * point, point]])
                return self._exponential(mp.matrix(doubled.tolist()))[: len(point), len(point) :]
            case ElementwiseApplyFunction():
                (variable,), body = A.function.args
                function = np.frompyfunc(lambda z: self._with({variable: z})(body), 1, 1)
                return function(self._operand(A.expr))
            case sp.DiagMatrix():
                return precise(np.diag(self(A.args[0]).ravel()))
            case sp.DiagonalMatrix():
                return precise(np.diag(self(A.arg).diagonal()))
            case sp.DiagonalOf():
                return self(A.arg).diagonal()[:, None]
            case Vec() | Unvec():
                return self(A.args[0]).reshape(self._size(A.rows), self._size(A.cols), order="F")
            case sp.MatrixSlice():
                rows, cols = (slice(*map(self._size, s)) for s in (A.rowslice, A.colslice))
                return self(A.parent)[rows, cols]
            case sp.BlockMatrix():
                return np.block([[self(block) for block in row] for row in A.blocks.tolist()])
            case RowSum():
                return reduce(operator.add, (row._operand(A.args[0]) for row in self.rows))
        raise NotImplementedError(f"no reference value for {type(A).__name__}")

    def _product(self, A: sp.MatMul) -> Any:
        scale = mp.fprod(self._operand(arg) for arg in A.args if not arg.is_Matrix)
        factors = [self(arg) for arg in A.args if arg.is_Matrix]
        value = reduce(operator.matmul, factors) * scale
        if self._noise is None:
            return value
        # This bounds the rounding of the product in whatever order it is multiplied.
        bound = reduce(operator.matmul, (np.abs(factor.astype(float)) for factor in factors))
        return self._rounded(value, bound * float(scale))

    def _power(self, base: sp.MatrixExpr, exponent: int) -> Any:
        A = self._whole(base)
        if exponent < 0 and not _determinant(A):
            raise ZeroDivisionError
        value = np.array((A**exponent).tolist())
        return self._rounded(value, np.abs(value).max())

    def _exponential(self, A: Any) -> Any:
        value = np.array(mp.expm(A).tolist())
        # Scaling and squaring rounds many times over, and each squaring doubles the error so far.
        growth = max(1, mp.mnorm(A, 1) / 4)
        return self._rounded(value, 32 * growth * np.abs(value).max())


def _determinant(A: Any) -> Any:
    try:
        return mp.mpf(mp.det(A))
    except TypeError:  # mpmath's way to say that a column has no pivot
        return mp.zero
