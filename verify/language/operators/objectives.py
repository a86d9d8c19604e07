"""An unknown differentiable function of a matrix, and the bounds on its curvature.

None of these has a value of its own: an instance puts a concrete function in their place.
"""

from functools import partial

from verify.language import build as b
from verify.language.latex import Latex
from verify.language.names import name_as_latex
from verify.language.node import (
    ATOM,
    CLAUSES,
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
from verify.language.operators.common import everywhere, same_shape, scalar, scalar_of_scalars

CALLS = "function_value", "function_gradient"
CURVATURES = "convex", "smooth"
_record = partial(
    Operator,
    signature="name term",
    arguments=Arguments.EAGER,
    domain=everywhere,
    regularity=Regularity.UNKNOWN,
    adjoint=None,
    value=None,
    linearity=Linearity.NONE,
    transpose=Transpose.OUTSIDE,
    commutative=False,
)


def gradient_at(call: Node) -> Node:
    return Node("function_gradient", *call.args)


def _words(statement: Node) -> tuple[Node | None, str]:
    """The constant, unless it goes without saying, and the adjective."""
    if statement.op == "smooth":
        return statement.args[1], "smooth"
    plain = statement.args[1] is b.number(0)
    return (None, "convex") if plain else (statement.args[1], "strongly convex")


def _curvature_text(statement: Node) -> Piece:
    constant, adjective = _words(statement)
    prefix = f"{constant.text(ATOM)}-" if constant else ""
    return f"{statement.args[0]} is {prefix}{adjective}", SUM


def _curvature_latex(latex: Latex, statement: Node) -> Piece:
    (constant, adjective), f = _words(statement), name_as_latex(statement.args[0])
    if constant is None:
        return rf"{f} \text{{ is {adjective}}}", CLAUSES
    return rf"{f} \text{{ is }} {latex(constant, RAISED)} \text{{-{adjective}}}", CLAUSES


_record(
    "function_value",
    kind="term",
    shape=scalar,
    derivative=lambda f, d: b.trace(gradient_at(f).T * d(f.args[1])),
    text=lambda f: ("{}({})".format(*f.args), ATOM),
    latex=lambda latex, f: latex.call(name_as_latex(f.args[0]), f.args[1]),
)
_record(
    "function_gradient",
    kind="term",
    shape=same_shape,
    derivative=None,
    text=lambda f: ("grad_{}({})".format(*f.args), ATOM),
    latex=lambda latex, f: latex.call(rf"\nabla {name_as_latex(f.args[0])}", f.args[1]),
)
# convex(f, mu): f(X) - mu |X|^2 / 2 is convex. smooth(f, L): the gradient is L-Lipschitz.
for _name in CURVATURES:
    _record(
        _name,
        kind="statement",
        shape=scalar_of_scalars,
        derivative=None,
        text=_curvature_text,
        latex=_curvature_latex,
    )
