"""Complex terms. They have no value and no rule of their own: `real_forms` writes them in reals."""

from fractions import Fraction
from functools import partial
from typing import Any

from verify.language.latex import Latex
from verify.language.node import (
    ATOM,
    CLAUSES,
    NAMED,
    RAISED,
    SUM,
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
    require,
    same_shape,
    scalar,
    scalar_of_square,
)
from verify.language.sizes import Shape

_term = partial(
    Operator,
    kind="term",
    arguments=Arguments.EAGER,
    shape=same_shape,
    domain=everywhere,
    regularity=Regularity.POLYNOMIAL,
    derivative=None,
    adjoint=None,
    value=None,
    linearity=Linearity.NONE,
    transpose=Transpose.OUTSIDE,
    commutative=False,
)


def _unknown_shape(node: Node) -> Shape:
    require(node.args[0].op in NAMED, node, "a symbol")
    return node.args[0].shape


def _are_complex(node: Node) -> Piece:
    verb = "is" if len(node.args) == 1 else "are"
    return f"{', '.join(map(str, node.args))} {verb} complex", SUM


def _conjugate_latex(latex: Latex, node: Node) -> Piece:
    """Browsers do not stretch a bar, so a longer term has the word."""
    is_symbol = node.args[0].op == "complex"
    return (rf"\bar{{{latex(*node.args)}}}", ATOM) if is_symbol else call_latex("conj")(latex, node)


def _determinant_part(at: Any, node: Node, X: Any, Y: Any) -> Any:
    """A part of det(X + iY), by Faddeev and LeVerrier's recurrence, which needs no pivot."""

    def times(factor: int | Fraction, M: Any) -> Any:
        return at.times(at.mat.scalar(at.mat.rational(Fraction(factor))), M)

    n = at.size(node.args[0].rows)
    eye, P, Q = at.mat.identity(n), X, Y
    for k in range(1, n):
        at.work.spend(n**3)
        P, Q = (
            at.plus(at.times(times(Fraction(1, k), at.trace(M)), eye), times(-1, M)) for M in (P, Q)
        )
        P, Q = (
            at.plus(at.times(X, P), times(-1, at.times(Y, Q))),
            at.plus(at.times(X, Q), at.times(Y, P)),
        )
    return times(Fraction(1, n), at.trace(P if node.op == "det_re" else Q))


def _determinant_latex(part: str, latex: Latex, node: Node) -> Piece:
    whole = Node("det", node.args[0] + Node("i") * node.args[1])
    return latex.piece(Node(part, whole))


_term(
    "complex",  # an unknown of this name and shape, whose values are complex
    "term",
    shape=_unknown_shape,
    text=lambda node: (node.args[0].text(ATOM), ATOM),
    latex=lambda latex, node: latex.piece(node.args[0]),
)
_term("i", "", shape=scalar, text=lambda _: ("1j", ATOM), latex=lambda *_: (r"\mathrm{i}", ATOM))
_term(
    "adjoint",
    "term",
    shape=lambda node: node.args[0].shape[::-1],
    text=lambda node: (node.args[0].text(ATOM) + "^H", RAISED),
    latex=lambda latex, node: latex.raised(node.args[0], r"\mathsf{H}"),
)
_term(
    "conjugate",
    "term",
    text=call_text("conj"),
    latex=_conjugate_latex,
)
for _part in ("re", "im"):
    _term(_part, "term", text=call_text(_part), latex=call_latex(_part.title()))
    _term(
        f"det_{_part}",  # a real function of two real matrices: that part of det(X + iY)
        "term term",
        shape=lambda node: same_shape(node) and scalar_of_square(node),
        value=_determinant_part,
        text=call_text(f"det_{_part}"),
        latex=partial(_determinant_latex, _part),
    )
_term(
    "are_complex",  # only to list among what a verdict assumes
    "term+",
    kind="statement",
    shape=scalar,
    text=_are_complex,
    latex=lambda latex, node: (", ".join(map(latex, node.args)) + r" \text{ complex}", CLAUSES),
)
