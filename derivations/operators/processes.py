"""Matrices that depend on time or on chance, and derivatives that are left to be worked out."""

import sys
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr, MatrixExpr, S
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from derivations.operators import build, record
from derivations.operators.build import ENTRY, Inert, mul
from derivations.operators.record import Adjoints, Missing, Operator


class Time(sp.Symbol):
    """A time variable. A hypothesis or a claim that mentions one holds at all times."""

    def __new__(cls, name: str, **assumptions: bool) -> "Time":
        return super().__new__(cls, name, **{**assumptions, "real": True})


class RandomMatrix(sp.MatrixSymbol):
    """A random matrix with finite moments. Equations about it hold almost surely."""

    def __new__(cls, name: str, rows: Expr | int, cols: Expr | int) -> "RandomMatrix":
        # Otherwise SymPy's own Expectation would take it for a constant, and drop the mean.
        if statistics := sys.modules.get("sympy.stats.rv"):
            statistics.is_random.register(cls, lambda _: True)
        return super().__new__(cls, name, rows, cols)


class PathAt(Inert):
    """`PathAt(name, order, rows, cols, random, t)`: a derivative of a `Path`, at time t."""

    shape = property(lambda self: self.args[2:4])


@dataclass(frozen=True)
class Path:
    """An unknown smooth matrix function of time: `A = Path("A", d, d)`, then `A(t)` or `A(0)`."""

    name: str
    rows: Expr | int
    cols: Expr | int
    random: bool = False

    def __call__(self, t: Expr | int, order: int = 0) -> MatrixExpr:
        return PathAt(self.name, order, self.rows, self.cols, int(self.random), t)


class Rate(Inert):
    """`Rate(M, t)`: the derivative of M by the scalar t, left for the checker to work out."""

    shape = property(lambda self: getattr(self.args[0], "shape", (S.One, S.One)))


class Gradient(Inert):
    """`Gradient(f, X)`: the gradient of the scalar f, left for the checker to work out."""

    shape = property(lambda self: getattr(self.args[1], "shape", (S.One, S.One)))


class StackedDerivative(Inert):
    """`(function, X)`: a derivative by the entries of X, in the order of `vec`."""

    shape = property(lambda self: (_count(self.args[self.rows_from]), _count(self.args[1])))
    rows_from = 0


def _count(expr: Expr) -> Expr:
    return sp.prod(getattr(expr, "shape", ()), S.One)


class Expectation(Inert):
    """The mean of a random matrix."""

    shape = property(lambda self: self.args[0].shape)


def expectation(value: Expr) -> Expr:
    """The mean of a random matrix or scalar."""
    if isinstance(value, MatrixExpr):
        return Expectation(value)
    return sp.Trace(Expectation(value * sp.Identity(1)))


def _velocity(path: PathAt) -> MatrixExpr:
    return PathAt(path.args[0], path.args[1] + 1, *path.args[2:])


@lru_cache(maxsize=4096)
def _is_random(expr: sp.Basic) -> bool:
    if isinstance(expr, RandomMatrix) or (isinstance(expr, PathAt) and expr.args[4]):
        return True
    return not isinstance(expr, Expectation) and any(map(_is_random, expr.args))


def _continuous(mean: Expectation, d: Any) -> MatrixExpr:
    """The matrix under a mean. The mean of its derivative would miss a jump at a random place."""
    moving = [part for part in build.parts(mean.args[0]) if d.moves(part)]
    entrywise = [x for x in moving if isinstance(x, ElementwiseApplyFunction) and _is_random(x)]
    bodies = [part for A in entrywise for part in build.parts(A.function) if part.has(ENTRY)]
    if any(map(_may_jump, [*filter(_is_random, moving), *bodies])):
        Missing("the matrix under it may jump")(mean)
    return mean.args[0]


def _may_jump(x: sp.Basic) -> bool:
    if isinstance(x, sp.Pow | sp.MatPow):
        return not (x.exp.is_nonnegative or x.base.is_positive)
    return isinstance(
        x, sp.Piecewise | sp.sign | sp.Heaviside | sp.atan2 | sp.tan | sp.cot | sp.acot
    )


def _mean_adjoints(mean: Expectation, G: MatrixExpr, d: Any) -> Adjoints:
    if _is_random(G):
        Missing("a gradient needs its weight not to be random")(mean)
    (X,) = d.directions
    yield X, Expectation(d.pulled_back(_continuous(mean, d), G))


_UNKNOWN = Missing("it is no function of the arguments")
OPERATORS = [
    Operator(
        PathAt,
        tidy=record.unchanged,
        differential=lambda A, d: mul(d(A.args[5]), _velocity(A)),
        adjoint=lambda A, G, d: [(A.args[5], build.inner(G, _velocity(A)))],
        code=_UNKNOWN,
        value=_UNKNOWN,
    ),
    Operator(
        Expectation,
        tidy=record.unchanged,
        differential=lambda A, d: record.linear(Expectation)(Expectation(_continuous(A, d)), d),
        adjoint=_mean_adjoints,
        code=_UNKNOWN,
        value=_UNKNOWN,
    ),
    record.spelling(Gradient, record.unchanged, Missing("work it out first")),
    record.spelling(StackedDerivative, record.unchanged, Missing("work it out first")),
    record.spelling(Rate, record.unchanged, Missing("work it out first")),
]
