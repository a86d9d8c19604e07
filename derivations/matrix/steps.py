"""The record of a derivation, kept so that a report can show it."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from sympy import Basic, Eq, Expr, ZeroMatrix

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    """One line of a derivation: what was done, and the equation or expression that it gave."""

    reason: str
    formula: Basic


@dataclass(frozen=True)
class Derived(Generic[T]):
    """A result, with the steps that led to it."""

    value: T
    steps: tuple[Step, ...]


def equation(lhs: Expr, rhs: Expr | None = None) -> Eq:
    """The equation lhs = rhs, or the matrix equation lhs = 0, exactly as it is written."""
    return Eq(lhs, ZeroMatrix(*lhs.shape) if rhs is None else rhs, evaluate=False)
