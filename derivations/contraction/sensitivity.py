"""How one observation's error moves with the weights, to first and second order.

Each row u of U solves its own state equation g(u, V, W) = 0. So with K the inverse of dg/du, it
moves by T = -K dg/d(V, W), and its error by a' dg/d(V, W), where a = K' beta. Let l = mu'g be the
row's term of the Lagrangian (7). Once u is eliminated, the Hessian of the squared error is the sum
over rows of the Gauss-Newton term, which is the square of the error's Jacobian, and of

    T' l_uu T + l_uW' T + T' l_uW.

Weights are flattened row by row, V before W. Every Jacobian in them is then a Kronecker product,
and is kept in that form so that the sums over rows become matrix products.
"""

from dataclasses import dataclass, replace
from functools import cache

from sympy import Expr, HadamardProduct, Identity, MatrixExpr, MatrixSymbol, OneMatrix

from derivations.contraction.model import F, U, V, W, X, m, ones, p
from derivations.contraction.standard_form import STANDARD
from derivations.matrix.calculus import differential, gradient
from derivations.matrix.elimination import EliminationError, factor_right
from derivations.matrix.normal_form import terms
from derivations.matrix.tidy import tidy
from derivations.operators.build import (
    blocks,
    diag,
    hadamard,
    inner,
    kronecker,
    mul,
    transpose,
)
from derivations.operators.layout import stacked

# One observation, as columns: its inputs, its state, the activation with its two derivatives at
# that state, and its multiplier.
x = MatrixSymbol("x", p, 1)
u, f, slope, curvature, mu = (
    MatrixSymbol(name, m, 1) for name in ("u", "f", "slope", "curvature", "mu")
)

ONE = Identity(1)


@dataclass(frozen=True)
class Jacobian:
    """The Kronecker product of the row before', a matrix, and the row after'."""

    before: MatrixExpr
    matrix: MatrixExpr
    after: MatrixExpr

    def column(self) -> MatrixExpr:
        """The transpose of a Jacobian that has one row."""
        inside = kronecker(transpose(self.matrix), self.after)
        return stacked(mul(inside, transpose(self.before)))

    def against(self, other: "Jacobian") -> MatrixExpr:
        """self' * other, by the mixed-product rule."""
        return kronecker(
            mul(self.before, transpose(other.before)),
            mul(transpose(self.matrix), other.matrix),
            mul(self.after, transpose(other.after)),
        )


@dataclass(frozen=True)
class RowDerivatives:
    """The derivatives of one row's state equation g and Lagrangian l."""

    g_u: MatrixExpr
    g_weights: Jacobian
    l_uu: MatrixExpr
    l_uW: Jacobian


@cache
def row_derivatives() -> RowDerivatives:
    """Differentiate the model, cut down to one observation."""
    g = transpose(tidy(STANDARD.state.xreplace({X: x.T, U: u.T, ones: OneMatrix(1, 1)})))
    l_u = gradient(inner(mu, g), u)
    g_V, g_W = _in_matrix(g, V), _in_matrix(g, W)
    if (g_V.matrix, g_V.after) != (g_W.matrix, g_W.after) or l_u.has(V):
        raise EliminationError("V and W do not enter the state equation alike")
    return RowDerivatives(
        g_u=_in_state(g),
        g_weights=replace(g_V, before=blocks([[g_V.before], [g_W.before]])),
        l_uu=_in_state(l_u),
        l_uW=_in_matrix(l_u, W),
    )


def _in_state(column: MatrixExpr) -> MatrixExpr:
    """The Jacobian of a column in u."""
    direction = MatrixSymbol("direction", m, 1)
    jacobian, rest = factor_right(_linearised(column, u, direction), direction)
    if not rest.is_ZeroMatrix:
        raise EliminationError(f"cannot write {rest} as a matrix times the direction")
    return tidy(jacobian)


def _in_matrix(column: MatrixExpr, weights: MatrixSymbol) -> Jacobian:
    """The Jacobian of a column whose differential is L dW r or L dW' r, for a column r."""
    direction = MatrixSymbol("direction", *weights.shape)
    ((word, coefficient),) = terms(_linearised(column, weights, direction)).items()
    at = next(i for i, letter in enumerate(word) if letter.has(direction))
    left = tidy(mul(coefficient, Identity(column.rows), *word[:at]))
    right = tidy(mul(*word[at + 1 :]))
    return Jacobian(ONE, left, right) if word[at] == direction else Jacobian(right, left, ONE)


def _linearised(column: MatrixExpr, variable: MatrixSymbol, direction: MatrixSymbol) -> Expr:
    """The differential, with each entrywise product written as a diagonal matrix."""

    def as_diagonal(*factors: MatrixExpr) -> MatrixExpr:
        (moving,) = (factor for factor in factors if factor.has(direction))
        return mul(diag(hadamard(*(factor for factor in factors if factor != moving))), moving)

    held_fixed = {F(u.T): f.T, F.slope(u.T): slope.T, F.curvature(u.T): curvature.T}
    moved = tidy(differential(column, {variable: direction}).xreplace(held_fixed))
    return moved.replace(
        lambda node: isinstance(node, HadamardProduct) and node.has(direction),
        lambda node: as_diagonal(*node.args),
    )
