"""`exists` and `for_every`. An instance has one value for each variable, which may settle them."""

from functools import partial
from typing import Any

from verify.language.node import (
    ATOM,
    CLAUSES,
    Arguments,
    Linearity,
    Node,
    Operator,
    Piece,
    Regularity,
    Transpose,
)
from verify.language.proposition import domain_of
from verify.language.quantifiers import (
    check_plain,
    check_variables,
    condition_of,
    mentions,
    variables_of,
)
from verify.language.sizes import SCALAR, Shape


def _shape(node: Node) -> Shape:
    check_plain(*node.children)
    check_variables(variables_of(node), *node.children)
    return SCALAR


def _domain(node: Node) -> list[Node]:
    """The conditions that depend on a variable are parts of the statement itself."""
    return [c for c in domain_of(*node.children) if not mentions(c, variables_of(node))]


def _exists_value(at: Any, node: Node) -> bool | None:
    return at.holds(node.args[0]) or None


def _for_every_value(at: Any, node: Node) -> bool | None:
    return False if at.holds(node.args[0]) and at.holds(node.args[1]) is False else None


def _text(node: Node) -> Piece:
    words, condition = "for some" if node.op == "exists" else "for every", condition_of(node)
    variables, body = ", ".join(map(str, variables_of(node))), node.args[node.op == "for_every"]
    return f"({words} {variables}{f' with {condition}' if condition else ''}: {body})", ATOM


_quantifier = partial(
    Operator,
    kind="statement",
    arguments=Arguments.BOUND,
    shape=_shape,
    domain=_domain,
    regularity=Regularity.JUMP,
    derivative=None,
    adjoint=None,
    text=_text,
    latex=lambda latex, node: (" ".join(latex.pieces(node)), CLAUSES),
    linearity=Linearity.NONE,
    transpose=Transpose.OUTSIDE,
    commutative=False,
)
_quantifier("exists", "statement term+", value=_exists_value)
_quantifier("for_every", "statement statement term+", value=_for_every_value)
