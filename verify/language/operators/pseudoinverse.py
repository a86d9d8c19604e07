"""The Moore-Penrose inverse."""

from typing import Any

from verify.language import build as b
from verify.language.derivatives import Differential
from verify.language.node import ATOM, Arguments, Linearity, Node, Operator, Regularity, Transpose
from verify.language.operators.common import everywhere, provided
from verify.language.sizes import Size


def _rank_bounds(A: Node) -> set[Size]:
    """Sizes that the rank never exceeds: the sides of the matrix, and of its factors."""
    parts = A.children if A.op in ("mul", "transpose") else ()
    return set(A.shape).union(*(_rank_bounds(part) for part in parts if not part.is_scalar))


def _has_steady_rank(node: Node) -> Node:
    """A rank cannot fall near a point, so one that is at its bound is locally constant."""
    (A,) = node.args
    full = [b.equal(b.trace(A * node), b.size(bound)) for bound in sorted(_rank_bounds(A))]
    return Node("or", *full) if len(full) > 1 else full[0]


def _derivative(P: Node, d: Differential) -> Node:
    """The formula of Golub and Pereyra."""
    (A,) = P.args
    left, right = b.identity(A.rows) - A * P, b.identity(A.cols) - P * A
    terms = [b.number(-1), P, d(A), P], [P, P.T, d(A).T, left], [right, d(A).T, P.T, P]
    return provided(_has_steady_rank(P), b.add(map(b.mul, terms)))


def _value(at: Any, node: Node, A: Any) -> Any:
    """A^+ = R'(C'AR')^-1 C', for columns C of A that span the rest, and rows R that do."""
    point = at.point(node.args[0])
    rows, cols = (at.mat.spanning_columns(M) for M in (point.transpose(), point))
    if at.moves(node):
        bound = min(_rank_bounds(node.args[0]), key=at.size)
        at.require(b.equal(cols.ncols(), b.size(bound)))
    if not cols.ncols():
        return point.transpose()
    Rt, Ct = at.times(at.transpose(A), rows), at.transpose(at.times(A, cols))
    return at.times(at.times(Rt, at.inverse(at.times(at.times(Ct, A), Rt))), Ct)


Operator(
    "pinv",
    "term",
    kind="term",
    arguments=Arguments.EAGER,
    shape=lambda node: node.args[0].shape[::-1],
    domain=everywhere,
    regularity=Regularity.JUMP,
    derivative=_derivative,
    adjoint=None,
    value=_value,
    text=lambda node: (f"pinv({node.args[0]})", ATOM),
    latex=lambda latex, node: latex.raised(node.args[0], "+"),
    linearity=Linearity.NONE,
    transpose=Transpose.INSIDE,
    commutative=False,
)
