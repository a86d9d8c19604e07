"""An expression that is linear in a matrix D, as a sum of terms c A D B."""

from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, MatrixExpr, S

from derivations.matrix.variation import Variation
from derivations.operators import build
from derivations.operators.build import add, depends_on, mul, transpose
from derivations.operators.families import MatrixSum
from derivations.operators.ranges import summed

Chain = tuple[MatrixExpr, ...]


class Weights(build.Inert):
    """`Weights(W, 0)` and `Weights(W, 1)`: the columns a and b of a product a b' that is near W."""

    shape = property(lambda self: (self.args[0].shape[self.args[1]], S.One))


@dataclass(frozen=True)
class Term:
    """scale * left * D * right, with D' in the place of D if it is `flipped`."""

    scale: Expr = S.One
    left: Chain = ()
    right: Chain = ()
    flipped: bool = False

    def between(self, scale: Expr, left: Chain, right: Chain) -> "Term":
        return Term(scale * self.scale, left + self.left, self.right + right, self.flipped)

    def transposed(self) -> "Term":
        return Term(self.scale, _flipped(self.right), _flipped(self.left), not self.flipped)


class LinearMap:
    """The `terms` of an expression. They are `exact`, or else only near enough to precondition."""

    def __init__(self, expr: MatrixExpr, D: MatrixExpr, symmetric: bool = False) -> None:
        self._D, self._symmetric, self.exact = D, symmetric, True
        scales: dict[Term, Expr] = {}
        for term in (kept for found in self._terms(expr) for kept in self._upright(found)):
            key = replace(term, scale=S.One)
            scales[key] = scales.get(key, S.Zero) + term.scale
        self.terms = [replace(term, scale=c) for term, c in scales.items() if c != 0]

    def _upright(self, term: Term) -> list[Term]:
        if not term.flipped or self._symmetric:
            return [replace(term, flipped=False)]
        # With a vector, part of A D' B is a number, which equals its transpose.
        if self._D.cols == 1:
            return [Term(term.scale, term.left + _flipped(term.right))]
        if self._D.rows == 1:
            return [Term(term.scale, (), _flipped(term.left) + term.right)]
        return self._dropped()

    def _dropped(self) -> list[Term]:
        self.exact = False
        return []

    def _moves(self, expr: Expr) -> bool:
        return depends_on(expr, self._D)

    def _terms(self, M: MatrixExpr) -> list[Term]:
        if not self._moves(M):
            return []
        match M:
            case sp.MatrixSymbol():
                return [Term()]
            case sp.Transpose():
                return [term.transposed() for term in self._terms(M.arg)]
            case sp.MatAdd():
                return [term for part in M.args for term in self._terms(part)]
            case sp.MatMul():
                return self._of_product(M)
            case sp.HadamardProduct():
                (part,) = filter(self._moves, M.args)
                weights = build.hadamard(*(x for x in M.args if x != part))
                return [term.between(*self._weighted(weights)) for term in self._terms(part)]
            case sp.DiagonalOf():
                return self._of_diagonal(M.arg, S.One, [], [])
            case MatrixSum():
                return [kept for term in self._terms(M.function) for kept in self._sum(term, M)]
        return self._dropped()

    def _of_product(self, M: sp.MatMul) -> list[Term]:
        scale, factors = build.split(M)
        if self._moves(scale):
            if not M.cols == self._D.cols == 1:
                return self._dropped()
            slope = Variation({self._D: None}).pulled_back(scale, S.One)
            return [Term(S.One, (*factors, transpose(slope)))]
        k = next(k for k, factor in enumerate(factors) if self._moves(factor))
        return [
            term.between(scale * a * b, left, right)
            for term in self._terms(factors[k])
            for a, left in _distributed(factors[:k])
            for b, right in _distributed(factors[k + 1 :])
        ]

    def _of_diagonal(self, M: MatrixExpr, c: Expr, left: list, right: list) -> list[Term]:
        """The diagonal of c A diag(v) B is c (A o B') v."""
        scale, factors = build.split(M)
        if self._moves(scale):
            return self._dropped()
        if isinstance(M, sp.MatAdd):
            moving = filter(self._moves, M.args)
            return [term for part in moving for term in self._of_diagonal(part, c, left, right)]
        if isinstance(M, sp.MatMul):
            k = next(k for k, factor in enumerate(factors) if self._moves(factor))
            sides = left + factors[:k], factors[k + 1 :] + right
            return self._of_diagonal(factors[k], c * scale, *sides)
        if not isinstance(M, sp.DiagMatrix):
            return self._dropped()
        A, B = (mul(*side) if side else sp.Identity(M.rows) for side in (left, right))
        scale, both = build.peel(build.hadamard(A, transpose(B)))
        return [term.between(c * scale, (both,), ()) for term in self._terms(M.args[0])]

    def _weighted(self, W: MatrixExpr) -> tuple[Expr, Chain, Chain]:
        if 1 in W.shape:
            scale, chain = build.split(build.diag(W))
            return (scale, tuple(chain), ()) if W.cols == 1 else (scale, (), tuple(chain))
        self.exact = False
        return S.One, (build.diag(Weights(W, 0)),), (build.diag(Weights(W, 1)),)

    def _sum(self, term: Term, total: MatrixSum) -> list[Term]:
        (limits,) = total.limits
        if any(depends_on(A, limits[0]) for A in term.right):
            if any(depends_on(A, limits[0]) for A in term.left):
                return self._dropped()
            return [
                replace(term, scale=S.One, right=(summed(mul(term.scale, *term.right), limits),))
            ]
        left = mul(term.scale, sp.Identity(total.rows), *term.left)
        return [replace(term, scale=S.One, left=(summed(left, limits),))]


def _flipped(chain: Chain) -> Chain:
    return tuple(map(transpose, reversed(chain)))


def _distributed(factors: list[MatrixExpr]) -> list[tuple[Expr, Chain]]:
    """A product, multiplied out where a factor such as I - 11'/n would be too large to form."""
    chains: list[tuple[Expr, Chain]] = [(S.One, ())]
    for A in factors:
        options = [(S.One, [A])]
        if isinstance(A, sp.OneMatrix) and 1 not in A.shape:
            options = [(S.One, [sp.OneMatrix(A.rows, 1), sp.OneMatrix(1, A.cols)])]
        elif isinstance(A, sp.Identity):
            options = [(S.One, [])]
        elif isinstance(A, sp.MatAdd) and any(build.peel(x)[1].is_Identity for x in A.args):
            splits = map(build.split, A.args)
            options = [(c * a, [*part]) for c, x in splits for a, part in _distributed(x)]
        chains = [(a * b, (*chain, *more)) for a, chain in chains for b, more in options]
    return chains


def gathered(A: MatrixExpr) -> MatrixExpr:
    """Write X'DX + X'EX as X'(D + E)X, so that a Hessian is formed in one product."""
    if isinstance(A, sp.MatMul):
        scale, factors = build.split(A)
        return mul(scale, *map(gathered, factors))
    if not isinstance(A, sp.MatAdd):
        return A
    terms = list(map(gathered, A.args))
    for end in (0, -1):
        groups: dict[MatrixExpr, list[MatrixExpr]] = {}
        for term in terms:
            groups.setdefault(build.split(term)[1][end], []).append(term)
        terms = [term for shared, group in groups.items() for term in _joined(shared, group, end)]
    return add(*terms)


def _joined(shared: MatrixExpr, group: list[MatrixExpr], end: int) -> list[MatrixExpr]:
    if len(group) == 1 or shared.rows == shared.cols:
        return group
    splits = list(map(build.split, group))
    if end == 0:
        rests = (mul(c, sp.Identity(shared.cols), *factors[1:]) for c, factors in splits)
        return [mul(shared, gathered(add(*rests)))]
    rests = (mul(c, *factors[:-1], sp.Identity(shared.rows)) for c, factors in splits)
    return [mul(gathered(add(*rests)), shared)]
