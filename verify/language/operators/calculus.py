"""Derivatives, paths in time, and means."""

from functools import partial
from typing import Any

from verify.language import build as b
from verify.language.derivatives import (
    Differential,
    any_direction,
    differential,
    without_derivatives,
)
from verify.language.errors import Unsupported
from verify.language.latex import Latex, dotted, fenced, is_scalar, named
from verify.language.node import (
    ATOM,
    INFIX,
    RAISED,
    Arguments,
    Linearity,
    Node,
    Operator,
    Piece,
    Regularity,
    Transpose,
    is_random,
    subtrees,
)
from verify.language.operators.common import (
    call_latex,
    call_text,
    everywhere,
    primed,
    require,
    same_shape,
    scalar,
    scalar_of_scalars,
)
from verify.language.proposition import domain_of
from verify.language.sizes import ONE, Shape

_term = partial(
    Operator,
    kind="term",
    regularity=Regularity.UNKNOWN,
    linearity=Linearity.NONE,
    commutative=False,
)


def _derivative_shape(node: Node) -> Shape:
    term, variable = node.args
    if node.op == "gradient":
        require(term.is_scalar, node, "a scalar function", term)
        return variable.shape
    require(variable.is_scalar, node, "a scalar variable", variable)
    return term.shape


def _derivative_domain(node: Node) -> tuple[Node, ...]:
    term, variable = node.args[:2]
    if node.is_complex:  # `Parts` refuses it if it needs more
        return domain_of(term)
    return domain_of(
        term, differential(without_derivatives(term), variable, any_direction(variable))
    )


def _derivative_value(at: Any, node: Node) -> Any:
    """The derivatives by the variable's entries, laid out as those entries are."""
    rows, cols = at.shape(node.args[1])
    return at.linear(partial(at.mat.block, cols), *at.derivatives(*node.args, range(rows * cols)))


def _derivative_latex(latex: Latex, node: Node) -> Piece:
    by = _entry(node) if node.op == "partial" else node.args[1]
    term, variable = latex(node.args[0], RAISED), latex(by)
    if node.op == "gradient" and not is_scalar(node.args[1]):
        return rf"\nabla_{{{variable}}} {term}", INFIX
    d = r"\mathrm{d}" if node.op == "rate" else r"\partial"
    return rf"\frac{{{d}}}{{{d} {variable}}} {term}", INFIX


def _jacobian_shape(node: Node) -> Shape:
    term, X = node.args
    require(node.op == "jacobian" or term.is_scalar, node, "a scalar function", term)
    if X.op != "symbol":
        raise Unsupported(f"{node}, whose variable is not a plain symbol")
    F = term if node.op == "jacobian" else X
    return F.rows * F.cols, X.rows * X.cols


def _jacobian_value(at: Any, node: Node) -> Any:
    """A column for each entry of the variable, in the order of vec."""
    rows, cols = at.shape(node.args[1])
    places = [row * cols + col for col in range(cols) for row in range(rows)]
    columns = at.derivatives(b.vec(node.args[0]), node.args[1], places)
    return at.linear(partial(at.mat.block, len(places)), *columns)


def _jacobian_latex(latex: Latex, node: Node) -> Piece:
    F, X = (M if M.cols == ONE else b.vec(M) for M in node.children)
    if node.op == "hessian":
        return rf"\nabla^{{2}}_{{{latex(X)}}} {latex(F, RAISED)}", INFIX
    return rf"\frac{{\partial {latex(F, RAISED)}}}{{\partial {latex(X.T)}}}", INFIX


def _of_gradient(hessian: Node) -> Node:
    return Node("jacobian", Node("gradient", *hessian.args), hessian.args[1])


def _partial_shape(node: Node) -> Shape:
    term, X, row, col = node.args
    if X.op != "symbol" or not {row.op, col.op} <= {"slot", "unit"}:
        raise Unsupported(f"a derivative by {_entry(node)}, which is no entry of a symbol")
    require((row.shape, col.shape) == ((X.rows, ONE), (X.cols, ONE)), node, "one entry", row, col)
    return term.shape


def _partial_value(at: Any, node: Node) -> Any:
    term, X, row, col = node.args
    return next(at.derivatives(term, X, [at.point(row * col.T).entries().index(1)]))


def _entry(node: Node) -> Node:
    return b.mul([node.args[2].T, node.args[1], node.args[3]])


def _path_latex(latex: Latex, node: Node) -> Piece:
    head, time = dotted(*node.args[:2]), node.args[-1]
    return latex.call(head, time) if "_" in head else named(f"{head}_{{{latex(time)}}}")


def _mean_derivative(node: Node, d: Differential) -> Node:
    """Refuses a term that may jump at a random place, as u/|u| and atan(1/u) do for u = x - s.

    The derivative of a mean sees such a jump, and the mean of the derivative does not.
    """

    def parts(tree: Node) -> list[Node]:
        return [part for part in subtrees(tree) if d.moves(part) and is_random(part)]

    for part in parts(node.args[0]):
        if part.regularity is not Regularity.POLYNOMIAL:
            risk = Regularity.CORNER if part.regularity is Regularity.POLE else Regularity.POLE
            if any(inner.regularity in (risk, Regularity.JUMP) for inner in parts(part)):
                raise Unsupported(f"the derivative of the mean of {node.args[0]}, which may jump")
    return node.with_children(d)


def _provided_value(at: Any, node: Node) -> Any:
    at.require(node.args[0])
    return at.mat.zeros(1, 1)


_derivative = partial(
    _term,
    signature="term term",
    arguments=Arguments.BOUND,
    shape=_derivative_shape,
    domain=_derivative_domain,
    derivative=None,  # it is worked out before anything around it is
    adjoint=None,
    value=_derivative_value,
    latex=_derivative_latex,
    transpose=Transpose.OUTSIDE,
)
# Of a scalar, by a symbol whose entries are independent.
_derivative("gradient", text=call_text("gradient"))
_derivative("rate", text=call_text("rate"))  # by a time or a scalar symbol
_derivative(
    "jacobian",  # of vec(F) by vec(X)': a row for each entry of F, and a column for each of X
    shape=_jacobian_shape,
    value=_jacobian_value,
    text=call_text("jacobian"),
    latex=_jacobian_latex,
)
_derivative(
    "hessian",  # the Jacobian of a scalar's gradient
    shape=_jacobian_shape,
    domain=lambda node: domain_of(_of_gradient(node)),
    value=lambda at, node: at(_of_gradient(node)),
    text=call_text("hessian"),
    latex=_jacobian_latex,
)
_derivative(
    "partial",  # of any term, by the entry u'Xv: the term, X, and the unit vectors u and v
    signature="term term term term",
    shape=_partial_shape,
    value=_partial_value,
    text=lambda node: (f"partial({node.args[0]}, {_entry(node)})", ATOM),
)
_term(
    "path",  # name, order of derivative, shape, whether it is random, time
    "name count dimension dimension count term",
    arguments=Arguments.EAGER,
    shape=lambda node: scalar_of_scalars(node) and node.args[2:4],
    domain=everywhere,
    derivative=lambda x, d: d(x.args[-1]) * Node("path", x.args[0], x.args[1] + 1, *x.args[2:]),
    adjoint=None,
    value=None,  # an instance puts a formula in its place
    text=lambda node: (f"{primed(node)}({node.args[-1]})", ATOM),
    latex=_path_latex,
    transpose=Transpose.OUTSIDE,
)
_term(
    "expect",  # it counts as nonlinear, because a random scalar does not pass it
    "term",
    arguments=Arguments.EAGER,
    shape=same_shape,
    domain=everywhere,
    derivative=_mean_derivative,
    adjoint=lambda node, index, G: None if is_random(G) else G,
    value=None,  # an instance puts a mean over its outcomes in its place
    text=call_text("E"),
    latex=lambda latex, node: (r"\mathbb{E}" + fenced(latex(node.args[0]), "[", "]"), ATOM),
    transpose=Transpose.INSIDE,
)
_term(
    "provided",  # 0, defined only where an open condition holds; a derivative carries it
    "statement",
    arguments=Arguments.BOUND,
    shape=scalar,
    domain=lambda node: [*domain_of(*node.args), *b.conjuncts(*node.args)],
    derivative=lambda node, d: node,
    adjoint=None,
    value=_provided_value,
    text=call_text("provided"),
    latex=call_latex("provided"),
    transpose=Transpose.OUTSIDE,
)
