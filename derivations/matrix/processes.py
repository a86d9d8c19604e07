"""Matrices that depend on time or on chance, as inert SymPy expressions."""

import sys
from dataclasses import dataclass
from typing import Any

from sympy import Expr, Identity, MatrixExpr, MatrixSymbol, S, Symbol, Trace

from derivations.matrix.vocabulary import Inert


class Time(Symbol):
    """A time variable. A hypothesis or a claim that mentions one holds at all times."""

    def __new__(cls, name: str, **assumptions: bool) -> "Time":
        return super().__new__(cls, name, **{**assumptions, "real": True})


class RandomMatrix(MatrixSymbol):
    """A random matrix with finite moments. Equations about it hold almost surely."""

    def __new__(cls, name: str, rows: Expr | int, cols: Expr | int) -> "RandomMatrix":
        # Otherwise SymPy's own Expectation would take it for a constant, and drop the mean.
        if statistics := sys.modules.get("sympy.stats.rv"):
            statistics.is_random.register(cls, lambda _: True)
        return super().__new__(cls, name, rows, cols)


class PathAt(Inert):
    """`PathAt(name, order, rows, cols, random, t)`: a derivative of a `Path`, at time t."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[2], self.args[3]

    def _latex(self, printer: Any) -> str:
        name, order, *_, time = self.args
        head = rf"\{'d' * order}ot{{{name}}}" if order else str(name)
        return rf"{head}_{{{printer._print(time)}}}"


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

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return getattr(self.args[0], "shape", (S.One, S.One))

    def _latex(self, printer: Any) -> str:
        matrix, time = map(printer._print, self.args)
        return rf"\frac{{d}}{{d {time}}}\left({matrix}\right)"


class Expectation(Inert):
    """The mean of a random matrix."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[0].shape

    def _latex(self, printer: Any) -> str:
        return rf"\mathsf{{E}}\left[{printer._print(self.args[0])}\right]"


def expectation(value: Expr) -> Expr:
    """The mean of a random matrix or scalar."""
    if isinstance(value, MatrixExpr):
        return Expectation(value)
    return Trace(Expectation(value * Identity(1)))
