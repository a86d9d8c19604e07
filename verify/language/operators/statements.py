"""Relations, properties and connectives. A value is True, False, or None if balls cannot tell."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from verify.language.latex import Latex, dotted, fenced, is_scalar
from verify.language.node import (
    ATOM,
    CLAUSES,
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
    primed,
    same_shape,
    scalar,
    scalar_of_scalars,
    scalar_of_square,
)

Truth = bool | None
_statement = partial(
    Operator,
    kind="statement",
    arguments=Arguments.EAGER,
    domain=everywhere,
    regularity=Regularity.JUMP,
    derivative=None,
    adjoint=None,
    linearity=Linearity.NONE,
    transpose=Transpose.OUTSIDE,
    commutative=False,
)


def all_true(truths: Iterable[Truth]) -> Truth:
    result: Truth = True
    for part in truths:
        if part is False:
            return False
        result = result and part
    return result


def _negation(part: Truth) -> Truth:
    return None if part is None else not part


def _infix(name: str, signature: str, sign: str, shape: Any, value: Any) -> None:
    _statement(
        name,
        signature,
        shape=shape,
        value=value,
        text=lambda node: (f" {sign} ".join(map(str, node.args)), SUM),
        latex=lambda latex, node: (" ".join(latex.pieces(node)), CLAUSES),
    )


def _property(name: str, words: str, sign: str, shape: Any, value: Any) -> None:
    _statement(
        name,
        "term",
        shape=shape,
        value=value,
        text=lambda node: (f"{node.args[0]} is {words}", SUM),
        latex=lambda latex, node: (f"{latex(node.args[0])} {sign}", CLAUSES),
    )


def _is_definite(at: Any, node: Node) -> Truth:
    (A,) = node.args
    symmetric = at.size(A.rows) == 1 or at.holds(Node("equal", A.T, A))
    # A matrix that fails the test is indefinite or else asymmetric, and False either way.
    return symmetric is not False and all_true([symmetric, at.is_semidefinite(A, node.op == "pd")])


def _has_slopes(at: Any, node: Node) -> Truth:
    name, order, low, high = node.args
    bounds = [curve.slope_bounds(order) for curve in at.curves(name)]
    low, high = at.point(low)[0, 0], at.point(high)[0, 0]
    # The known bounds need not be sharp, so they never show that this is false.
    return all(ends and ends[0] - low >= 0 and high - ends[1] >= 0 for ends in bounds) or None


def _slope_latex(latex: Latex, node: Node) -> Piece:
    bounds = fenced(", ".join(map(latex, node.children)), "[", "]")
    return rf"{dotted(*node.args[:2])} \text{{ has slopes in }} {bounds}", CLAUSES


def _invertible_latex(latex: Latex, node: Node) -> Piece:
    words = r"\neq 0" if is_scalar(node.args[0]) else r"\text{ is invertible}"
    return f"{latex(node.args[0])} {words}", CLAUSES


def _not_latex(latex: Latex, node: Node) -> Piece:
    (claim,) = node.args
    if claim.op == "equal":
        return r" \neq ".join(map(latex, claim.children)), CLAUSES
    return rf"\text{{not }} {fenced(latex(claim))}", CLAUSES


for _name, _sign in {"equal": "=", "le": "<=", "lt": "<"}.items():  # in every entry
    _infix(
        _name,
        "term term",
        _sign,
        lambda s: same_shape(s) and scalar(s),
        lambda at, s: at.compare(s),
    )
_infix("and", "statement+", "and", scalar, lambda at, s: all_true(map(at.holds, s.args)))
_infix(
    "or",
    "statement+",
    "or",
    scalar,
    lambda at, s: _negation(all_true(map(_negation, map(at.holds, s.args)))),
)
# Both include that the matrix is symmetric.
_property("psd", "positive semidefinite", r"\succeq 0", scalar_of_square, _is_definite)
_property("pd", "positive definite", r"\succ 0", scalar_of_square, _is_definite)
_property(
    "integer",
    "an integer",
    r"\in \mathbb{Z}",
    scalar_of_scalars,
    lambda at, node: at.mat.is_integer(at.point(*node.args)),
)
_statement(
    "invertible",
    "term",
    shape=scalar_of_square,
    value=lambda at, node: at.mat.is_invertible(at.point(*node.args)),
    text=lambda s: (f"{s.args[0]} {'!= 0' if is_scalar(s.args[0]) else 'is invertible'}", SUM),
    latex=_invertible_latex,
)
_statement(
    "not",
    "statement",
    shape=scalar,
    value=lambda at, node: _negation(at.holds(*node.args)),
    text=lambda node: (f"not {node.args[0].text(ATOM)}", SUM),
    latex=_not_latex,
)
_statement(
    "slope",  # the difference quotients of that derivative of a function lie in [low, high]
    "name count term term",
    shape=scalar_of_scalars,
    value=_has_slopes,
    text=lambda node: ("{} has slopes in [{}, {}]".format(primed(node), *node.children), SUM),
    latex=_slope_latex,
)
# A time of the interval on which statements hold, for certificates.
_statement(
    "moment", "term", shape=scalar, value=None, text=call_text("moment"), latex=call_latex("moment")
)
