"""Functions of a square matrix: the inverse, powers, the determinant and the exponential."""

from functools import partial
from typing import Any

from verify.language import build as b
from verify.language.derivatives import Differential
from verify.language.latex import TALL, Latex, divisor, size_as_latex
from verify.language.node import (
    ATOM,
    PRODUCT,
    RAISED,
    Arguments,
    Linearity,
    Node,
    Operator,
    Piece,
    Regularity,
    Transpose,
)
from verify.language.operators.common import (
    call_latex,
    call_text,
    everywhere,
    scalar_of_square,
    square,
)
from verify.language.proposition import domain_of
from verify.language.sizes import ZERO

MAX_WRITTEN_OUT_POWER = 1000
_function = partial(
    Operator,
    kind="term",
    arguments=Arguments.EAGER,
    adjoint=None,
    linearity=Linearity.NONE,
    transpose=Transpose.INSIDE,
    commutative=False,
)


def _is_length(term: Node) -> bool:
    return term.op == "norm" or (term.is_scalar and term.form[:2] == ("each", "abs"))


def _moving_scales(matrix: Node, d: Differential) -> tuple[Node, ...] | None:
    """The scalars that move, if the matrix is their product times a fixed matrix.

    Such a matrix commutes with its own derivative.
    """
    if not d.moves(matrix):
        return ()
    if matrix.is_scalar:
        return (matrix,)
    scales = [_moving_scales(child, d) for child in matrix.children]
    if matrix.op in ("mul", "transpose") and None not in scales:
        return tuple(scale for part in scales for scale in part or ())
    return scales[0] if matrix.op == "add" and len(set(scales)) == 1 else None


def _is_scaled_identity(term: Node) -> bool:
    return term.op == "mul" and all(f.is_scalar or f.op == "identity" for f in term.children)


def _power_domain(node: Node) -> list[Node]:
    A, k = node.args
    return [*domain_of(A), *([] if k.at_least(0) else [b.invertible(A)])]


def _power_derivative(node: Node, d: Differential) -> Node | None:
    A, k = node.args
    if k == ZERO:
        return b.zeros(*node.shape)
    if k.at_least(2) and _is_length(A):
        # Such a power has a derivative at 0 too, where the length itself has none.
        (X,) = A.children
        return b.mul([b.size(k), b.power(A, k - 2), b.trace(X.T * d(X))])
    if not A.is_scalar and 0 < (count := k.constant or 0) <= MAX_WRITTEN_OUT_POWER:
        return b.add(b.mul([b.power(A, j), d(A), b.power(A, count - 1 - j)]) for j in range(count))
    moving = filter(d.moves, A.children if A.op == "add" else [A])
    if all(map(_is_scaled_identity, moving)) or _moving_scales(A, d) is not None:
        return b.size(k) * b.power(A, k - 1) * d(A)
    return None


def _power_value(at: Any, node: Node) -> Any:
    A, k = node.args[0], at.size(node.args[1])
    if k % 2 == 0 and _is_length(A) and at.moves(A):
        return at.power(at.squared_norm(at(A.children[0])), k // 2)
    return at.sharpened(node, at.power(at(A), k), k)


def _power_text(node: Node) -> Piece:
    base, k = node.args
    raised = str(k) if str(k).isalnum() else f"({k})"
    if base.op == "inverse":
        base, raised = base.args[0], "-" + raised
    return f"{base.text(ATOM)}^{raised}", PRODUCT


def _power_latex(latex: Latex, node: Node) -> Piece:
    base, k = node.args
    if base.op == "inverse" and k.constant:
        base, k = base.args[0], k * -1
    return latex.product(node) if divisor(node) else latex.raised(base, size_as_latex(k))


def _det_derivative(node: Node, d: Differential) -> Node:
    (A,) = node.args
    if A.op == "power":
        base, k = A.args
        return b.mul([b.size(k), node, b.trace(b.inverse(base) * d(base))])
    return node * b.trace(b.inverse(A) * d(A))


def expm_derivative(A: Node, E: Node) -> Node:
    """The derivative of expm at A along E, as a corner of a larger exponential (Van Loan)."""
    n = A.rows
    both = b.expm(b.block([[A, E], [b.zeros(n, n), A]]))
    return b.mul([b.slot(n * 2, 0, n).T, both, b.slot(n * 2, n, n)])


def _expm_derivative(node: Node, d: Differential) -> Node:
    (A,) = node.args
    return expm_derivative(A, d(A)) if _moving_scales(A, d) is None else d(A) * node


def _expm_latex(latex: Latex, node: Node) -> Piece:
    exponent = latex(node.args[0])
    return (
        latex.call(r"\exp", *node.args) if TALL.search(exponent) else (f"e^{{{exponent}}}", RAISED)
    )


_function(
    "inverse",
    "term",
    shape=square,
    domain=lambda node: [b.invertible(node.args[0])],
    regularity=Regularity.POLE,
    derivative=lambda node, d: b.mul([b.number(-1), node, d(node.args[0]), node]),
    value=lambda at, node, M: at.sharpened(node, at.inverse(M), -1),
    text=lambda node: (node.args[0].text(ATOM) + "^-1", PRODUCT),
    latex=lambda latex, x: latex.product(x) if divisor(x) else latex.raised(x.args[0], "-1"),
)
_function(
    "power",
    "term size",
    shape=square,
    arguments=Arguments.LAZY,
    domain=_power_domain,
    regularity=lambda node: Regularity.POLYNOMIAL if node.args[1].at_least(0) else Regularity.POLE,
    derivative=_power_derivative,
    value=_power_value,
    text=_power_text,
    latex=_power_latex,
)
_function(
    "det",
    "term",
    shape=scalar_of_square,
    domain=everywhere,
    regularity=Regularity.POLYNOMIAL,
    derivative=_det_derivative,
    value=lambda at, node, M: at.det(M),
    text=call_text("det"),
    latex=call_latex("det"),
)
_function(
    "expm",
    "term",
    shape=square,
    domain=everywhere,
    regularity=Regularity.SMOOTH,
    derivative=_expm_derivative,
    value=lambda at, node, M: at.expm(M),
    text=call_text("expm"),
    latex=_expm_latex,
)
