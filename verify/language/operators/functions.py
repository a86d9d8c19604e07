"""Functions of each entry: elementary, unknown and piecewise."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from verify.language import build as b
from verify.language.derivatives import Differential
from verify.language.errors import Unsupported
from verify.language.latex import Latex, dotted, fenced, is_scalar
from verify.language.node import (
    ATOM,
    FUNCTIONS,
    INFIX,
    RAISED,
    Arguments,
    Function,
    Linearity,
    Node,
    Operator,
    Piece,
    Regularity,
    Transpose,
    subtrees,
)
from verify.language.operators.common import call_text, everywhere, primed, provided, same_shape
from verify.language.proposition import domain_of

SMOOTH, POLE, CORNER, JUMP = Regularity.SMOOTH, Regularity.POLE, Regularity.CORNER, Regularity.JUMP
_entrywise = partial(
    Operator, kind="term", shape=same_shape, linearity=Linearity.NONE, commutative=False
)


def _all(value: int, x: Node) -> Node:
    """A matrix shaped like x, with that value in each entry."""
    if x.is_scalar:
        return b.number(value)
    return value * b.ones(*x.shape) if value else b.zeros(*x.shape)


def _over(x: Node) -> Node:
    return b.inverse(x) if x.is_scalar else b.each("reciprocal", x)


def _square(x: Node) -> Node:
    return b.hadamard(x, x)


def _one(x: Node) -> Node:
    return b.ones(*x.shape)


def _positive(x: Node) -> list[Node]:
    return [b.lt(_all(0, x), x)]


def _nonzero(x: Node) -> list[Node]:
    return [b.lt(b.zeros(*x.shape), _square(x))]


def _named(name: str) -> Callable[[Latex, Node], Piece]:
    # The mark tells exp on each entry from the exponential of the matrix.
    head = rf"\operatorname{{{name}}}"
    return lambda latex, x: latex.call(head + ("" if is_scalar(x) else r"_{\circ}"), x)


def _between(opening: str, closing: str) -> Callable[[Latex, Node], Piece]:
    return lambda latex, x: (fenced(latex(x), opening + " ", " " + closing), ATOM)


def _analytic(
    name: str, latex: str, regularity: Regularity, domain: Any, slope: Any, series: Any
) -> None:
    """A function that Arb computes under this name. `series` applies it to a power series."""
    Function(
        name,
        domain,
        regularity,
        slope,
        lambda mat, k, x: mat.analytic(name, series, k, x),
        _named(latex),
    )


# The slope is in x and y = f(x). Values take their derivatives from the series, never the slope.
# fmt: off
_analytic("exp", "exp", SMOOTH, everywhere, lambda x, y: y, lambda s: s.exp())
_analytic("sin", "sin", SMOOTH, everywhere, lambda x, y: b.each("cos", x), lambda s: s.sin())
_analytic("cos", "cos", SMOOTH, everywhere, lambda x, y: -b.each("sin", x), lambda s: s.cos())
_analytic("tan", "tan", POLE, lambda x: _nonzero(b.each("cos", x)),
          lambda x, y: _one(x) + _square(y), lambda s: s.tan())
_analytic("asin", "arcsin", CORNER, lambda x: [b.le(_all(-1, x), x), b.le(x, _all(1, x))],
          lambda x, y: _over(b.sqrt(_one(x) - _square(x))), lambda s: s.asin())
_analytic("acos", "arccos", CORNER, lambda x: [b.le(_all(-1, x), x), b.le(x, _all(1, x))],
          lambda x, y: -_over(b.sqrt(_one(x) - _square(x))), lambda s: s.acos())
_analytic("atan", "arctan", SMOOTH, everywhere,
          lambda x, y: _over(_one(x) + _square(x)), lambda s: s.atan())
_analytic("sinh", "sinh", SMOOTH, everywhere,
          lambda x, y: b.each("cosh", x), lambda s: (s.exp() - (-s).exp()) / 2)
_analytic("cosh", "cosh", SMOOTH, everywhere,
          lambda x, y: b.each("sinh", x), lambda s: (s.exp() + (-s).exp()) / 2)
_analytic("tanh", "tanh", SMOOTH, everywhere,
          lambda x, y: _one(x) - _square(y), lambda s: 1 - 2 / ((2 * s).exp() + 1))
_analytic("asinh", "arsinh", SMOOTH, everywhere,
          lambda x, y: _over(b.sqrt(_one(x) + _square(x))),
          lambda s: (s + (s * s + 1).sqrt()).log())
_analytic("acosh", "arcosh", CORNER, lambda x: [b.le(_all(1, x), x)],
          lambda x, y: _over(b.sqrt(_square(x) - _one(x))),
          lambda s: (s + (s * s - 1).sqrt()).log())
_analytic("atanh", "artanh", POLE, lambda x: [b.lt(_all(-1, x), x), b.lt(x, _all(1, x))],
          lambda x, y: _over(_one(x) - _square(x)), lambda s: ((1 + s).log() - (1 - s).log()) / 2)
_analytic("erf", "erf", SMOOTH, everywhere,
          lambda x, y: 2 * b.inverse(b.sqrt(Node("pi"))) * b.each("exp", -_square(x)),
          lambda s: s.erf())
_analytic("lgamma", "lgamma", POLE, _positive,
          lambda x, y: b.each("digamma", x), lambda s: s.lgamma())
_analytic("gamma", "Gamma", POLE, _positive,
          lambda x, y: b.hadamard(y, b.each("digamma", x)), lambda s: s.gamma())
_analytic("digamma", "digamma", POLE, _positive, None, lambda s: s.lgamma().derivative())
Function("log", _positive, POLE, lambda x, y: _over(x),
         lambda mat, k, x: mat.monomial(-1, k - 1, x) if k else mat.analytic("log", None, 0, x),
         _named("log"))
Function("sqrt", lambda x: [b.le(_all(0, x), x)], CORNER, lambda x, y: Fraction(1, 2) * _over(y),
         lambda mat, k, x: mat.monomial(Fraction(1, 2), k, x),
         lambda latex, x: (rf"\sqrt{{{latex(x)}}}", RAISED) if is_scalar(x)
         else latex.raised(x, r"\circ 1/2"))
Function("reciprocal", _nonzero, POLE, lambda x, y: -_square(y),
         lambda mat, k, x: mat.monomial(-1, k, x),
         lambda latex, x: latex.product(b.inverse(x)) if is_scalar(x)
         else latex.raised(x, r"\circ (-1)"))
Function("abs", everywhere, CORNER, lambda x, y: b.hadamard(x, _over(y)),
         lambda mat, k, x: mat.sign(x) * (k == 1) if k else abs(x), _between(r"\lvert", r"\rvert"))
Function("floor", everywhere, JUMP, lambda x, y: provided(b.lt(y, x), _all(0, x)),
         lambda mat, k, x: 0 * mat.sign(x - x.floor()) if k else x.floor(),
         _between(r"\lfloor", r"\rfloor"))
# fmt: on


def _each_derivative(node: Node, d: Differential) -> Node | None:
    slope, x = FUNCTIONS[node.args[0]].slope, node.args[1]
    return b.hadamard(slope(x, node), d(x)) if slope else None


def _each_value(at: Any, node: Node, M: Any) -> Any:
    if node.args[0] == "sqrt" and node.is_scalar:
        return at.root(node, M)
    return at.each(partial(FUNCTIONS[node.args[0]].value, at.mat), M)


def _piecewise_domain(node: Node) -> list[Node]:
    """A branch has to exist only where it is taken."""
    switch, above, below = node.args
    if not node.is_scalar and domain_of(above, below):
        raise Unsupported(f"{node}, on each entry, with a branch that does not exist everywhere")
    unused = (above, b.le(switch, 0)), (below, b.lt(0, switch))
    return [*domain_of(switch), *(Node("or", no, c) for x, no in unused for c in domain_of(x))]


def _piecewise_derivative(node: Node, d: Differential) -> Node | None:
    """The derivative away from the joints, at which the function may jump."""
    switch, above, below = node.args
    change, zero = b.piecewise(switch, d(above), d(below)), b.zeros(*node.shape)
    if not node.is_scalar and domain_of(d(above), d(below)):  # then both have to exist throughout
        taken = b.piecewise(switch, _one(node), zero)
        change = b.hadamard(taken, d(above)) + b.hadamard(_one(node) - taken, d(below))
    if any(d.moves(part) and part.regularity is JUMP for part in subtrees(switch)):
        return None
    return provided(_nonzero(switch)[0], change) if d.moves(switch) else change


def _piecewise_adjoint(node: Node, index: int, G: Node) -> Node | None:
    switch, none = node.args[0], b.zeros(*G.shape)
    if domain_of(node.args[index]):  # the gradient would need the branch where it is not taken
        return None
    return b.piecewise(switch, *((G, none) if index == 1 else (none, G)))


def _piecewise_value(at: Any, node: Node) -> Any:
    switch, *branches = node.args
    taken = at.positive_entries(switch)
    if all(taken) or not any(taken):
        return at(branches[not taken[0]])
    masks = (at.mat.matrix(*at.shape(node), [int(x == k) for x in taken]) for k in (True, False))
    return at.plus(*map(at.hadamard, masks, map(at, branches)))


def _piecewise_latex(latex: Latex, node: Node) -> Piece:
    switch, above, below = map(latex, node.args)
    cases = rf"{above} & \text{{where }} {switch} \gt 0 \\ {below} & \text{{elsewhere}}"
    return rf"\begin{{cases}} {cases} \end{{cases}}", INFIX


_entrywise(
    "each",  # one of FUNCTIONS
    "function term",
    arguments=Arguments.EAGER,
    domain=lambda node: FUNCTIONS[node.args[0]].domain(node.args[1]),
    regularity=lambda node: FUNCTIONS[node.args[0]].regularity,
    derivative=_each_derivative,
    adjoint=None,
    value=_each_value,
    text=lambda node: ("{}({})".format(*node.args), ATOM),
    latex=lambda latex, node: FUNCTIONS[node.args[0]].latex(latex, node.args[1]),
    transpose=Transpose.INSIDE,
)
_unknown = partial(
    _entrywise,  # a derivative, of the given order, of an unknown function
    signature="name count term",
    arguments=Arguments.EAGER,
    domain=everywhere,
    regularity=Regularity.UNKNOWN,
    derivative=lambda f, d: b.hadamard(
        Node(f.op, f.args[0], f.args[1] + 1, f.args[2]), d(f.args[2])
    ),
    adjoint=None,
    value=lambda at, node, M: at.unknown_function(*node.args[:2], M, node.op == "activate"),
    text=lambda node: (f"{primed(node)}({node.args[2]})", ATOM),
    latex=lambda latex, node: latex.call(dotted(*node.args[:2]), node.args[2]),
)
_unknown("apply", transpose=Transpose.INSIDE)
_unknown("activate", transpose=Transpose.OUTSIDE)  # each column may have its own function
_entrywise(
    "piecewise",  # the second term where the first is positive, and the third elsewhere
    "term term term",
    arguments=Arguments.LAZY,
    domain=_piecewise_domain,
    regularity=JUMP,
    derivative=_piecewise_derivative,
    adjoint=_piecewise_adjoint,
    value=_piecewise_value,
    text=call_text("piecewise"),
    latex=_piecewise_latex,
    transpose=Transpose.INSIDE,
)
