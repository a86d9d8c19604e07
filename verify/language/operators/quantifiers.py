"""`exists` and `for_every`. An instance has one value for each variable, which may settle them."""

from functools import partial
from typing import Any

from verify.language import build as b
from verify.language.latex import Latex, fenced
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
from verify.language.quantifiers import check_plain, check_variables, mentions, variables_of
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


def _condition(node: Node) -> Node | None:
    """The condition of a `for_every`, unless it is the 0 = 0 that stands for none."""
    return node.args[0] if node.op == "for_every" and node.args[0] is not b.equal(0, 0) else None


def _body(node: Node) -> Node:
    return node.args[node.op == "for_every"]


def _text(node: Node) -> Piece:
    words, condition = "for some" if node.op == "exists" else "for every", _condition(node)
    variables = ", ".join(map(str, variables_of(node)))
    return f"({words} {variables}{f' with {condition}' if condition else ''}: {_body(node)})", ATOM


def _latex(latex: Latex, node: Node) -> Piece:
    words, condition = "for some" if node.op == "exists" else "for every", _condition(node)
    head = rf"\text{{{words} }} " + ", ".join(map(latex, variables_of(node)))
    if condition:
        head += rf" \text{{ with }} {latex(condition)}"
    return rf"{head} \text{{: }} {fenced(latex(_body(node)), '[', ']')}", CLAUSES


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
    latex=_latex,
    linearity=Linearity.NONE,
    transpose=Transpose.OUTSIDE,
    commutative=False,
)
_quantifier("exists", "statement term+", value=_exists_value)
_quantifier("for_every", "statement statement term+", value=_for_every_value)
