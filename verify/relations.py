"""Short spellings for claims and hypotheses. SymPy never evaluates them."""

from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from derivations.matrix.vocabulary import GenericActivation


class Relation(Boolean):
    """A named relation between terms. `&`, `|` and `~` combine relations."""

    def __new__(cls, name: str | Str, *terms: Any) -> "Relation":
        return super().__new__(cls, Str(str(name)), *map(_as_term, terms))

    @property
    def name(self) -> str:
        return self.args[0].name

    @property
    def terms(self) -> tuple[sp.Basic, ...]:
        return self.args[1:]


def _as_term(value: Any) -> sp.Basic:
    if hasattr(value, "__array__") and not isinstance(value, sp.Basic) and value.shape:
        return sp.ImmutableMatrix(value)
    try:
        term = sp.sympify(value, strict=True)
    except sp.SympifyError:
        term = None
    if not isinstance(term, sp.Expr | Str):
        raise TypeError(f"expected a SymPy matrix or scalar, or a number, and got {value!r}")
    return term


def equal(lhs: Any, rhs: Any) -> Relation:
    """lhs = rhs. A 1 x 1 matrix counts as a scalar, and 0 as the zero matrix of any shape."""
    return Relation("equal", lhs, rhs)


def at_most(small: Any, large: Any) -> Relation:
    """small <= large, in every entry."""
    return Relation("le", small, large)


def less(small: Any, large: Any) -> Relation:
    """small < large, in every entry."""
    return Relation("lt", small, large)


def _each(name: str, matrices: tuple[Any, ...]) -> Boolean:
    return sp.And(*(Relation(name, matrix) for matrix in matrices))


def symmetric(*matrices: sp.MatrixExpr) -> Boolean:
    return _each("symmetric", matrices)


def skew_symmetric(*matrices: sp.MatrixExpr) -> Boolean:
    return _each("skew_symmetric", matrices)


def orthogonal(*matrices: sp.MatrixExpr) -> Boolean:
    """Square, with Q'Q = I. For orthonormal columns write `equal(Q.T*Q, Identity(k))`."""
    return _each("orthogonal", matrices)


def idempotent(*matrices: sp.MatrixExpr) -> Boolean:
    return _each("idempotent", matrices)


def normal(*matrices: sp.MatrixExpr) -> Boolean:
    return _each("normal", matrices)


def invertible(*matrices: sp.Expr) -> Boolean:
    """For a scalar, nonzero."""
    return _each("invertible", matrices)


def positive_definite(*matrices: sp.MatrixExpr) -> Boolean:
    """Symmetric, with positive eigenvalues."""
    return _each("positive_definite", matrices)


def positive_semidefinite(*matrices: sp.MatrixExpr) -> Boolean:
    """Symmetric, with no negative eigenvalue."""
    return _each("positive_semidefinite", matrices)


def slope_between(F: GenericActivation, low: Any, high: Any, derivative: int = 0) -> Relation:
    """Every difference quotient of F, or of the given derivative of F, lies in [low, high]."""
    return Relation("slope", Str(F.name), derivative, low, high)
