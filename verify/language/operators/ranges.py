"""Members of a family, and sums, products and statements over a range. See `indices`.

None has a value of its own: an instance fixes the sizes, and `grounding` writes the range out.
"""

from functools import partial

from verify.language import build as b
from verify.language.derivatives import Differential
from verify.language.errors import Malformed, Unsupported
from verify.language.indices import (
    BINDERS,
    MARK,
    as_written,
    at_all_places,
    free_names,
    is_closed,
    is_natural,
    substitute,
)
from verify.language.latex import Latex, named, size_as_latex
from verify.language.names import name_as_latex
from verify.language.node import (
    ATOM,
    CLAUSES,
    INFIX,
    SUM,
    Arguments,
    Linearity,
    Node,
    Operator,
    Piece,
    Regularity,
    Transpose,
    subtrees,
)
from verify.language.operators.common import everywhere, require
from verify.language.proposition import domain_of
from verify.language.sizes import ZERO, Shape, Size

_PADDING = MARK + " padding"
_indexed = partial(
    Operator,
    adjoint=None,
    value=None,
    linearity=Linearity.NONE,
    transpose=Transpose.OUTSIDE,
    commutative=False,
)


def _shape(node: Node) -> Shape:
    name, _, _, body = node.args
    if not name.startswith(MARK):
        raise Malformed(f"a bound name must start with {MARK}")
    for part in subtrees(body):
        if any(name in side.names for side in part.shape):
            raise Unsupported(f"{node}, in which a shape changes with the index")
        if part.op == "path" and name in free_names(part):
            raise Unsupported(f"{node}, in which a time changes with the index")
    require(node.op != "product" or body.is_square, node, "square factors", body)
    return body.shape


def _padded(node: Node, ranges: tuple[Node, ...]) -> Node:
    """Pad each exponent that only its range keeps nonnegative, as T - i, so its form shows it."""
    if ranges and is_closed(node):
        return node
    inner = (node, *ranges) if node.op in BINDERS else ranges
    new = node.with_children(lambda child: _padded(child, inner))
    if new.op == "power" and is_natural(k := new.args[1], ranges):
        negative = Size.collect((names, -count) for names, count in k.terms if count < 0)
        return new if k.at_least(0) else b.power(new.args[0], k + negative * Size.of(_PADDING))
    return new


def _domain(node: Node) -> list[Node]:
    """The body has to exist at each place of the range, and nowhere else."""
    conditions = (at_all_places(c, (node,)) for c in domain_of(_padded(node, ()).args[3]))
    # An inner binder leaves the padding to the one that put it there.
    return [
        c if _PADDING in free_names(node) else substitute(c, _PADDING, ZERO) for c in conditions
    ]


def _sum_derivative(node: Node, d: Differential) -> Node | None:
    if node.args[0] in free_names(d.direction):
        return None
    return node.with_children(d)


def _text(node: Node) -> Piece:
    index, body = as_written(node)
    span = f"{index} = {node.args[1]}..{node.args[2]}"
    if node.op == "for_all":
        return f"({body}, for {span})", ATOM
    return f"{node.op}({body}, {span})", ATOM


def _latex(latex: Latex, node: Node) -> Piece:
    index, body = as_written(node)
    index, first, last = name_as_latex(index), *map(size_as_latex, node.args[1:3])
    if node.op == "for_all":
        return rf"{latex(body)} \quad \text{{for }} {index} = {first}, \dots, {last}", CLAUSES
    sign = r"\sum" if node.op == "sum" else r"\prod"
    term = latex(body, INFIX if latex.piece(body)[1] > SUM else ATOM)
    return rf"{sign}_{{{index}={first}}}^{{{last}}} {term}", INFIX


def _member_latex(_: Latex, node: Node) -> Piece:
    head, indices = name_as_latex(node.args[0]), ",".join(map(size_as_latex, node.args[3:]))
    return named((f"({head})" if "_" in head else head) + f"_{{{indices}}}")


_indexed(
    "member",  # the family's name, its shape, and the indices
    "name dimension dimension size+",
    kind="term",
    arguments=Arguments.EAGER,
    shape=lambda node: node.args[1:3],
    domain=everywhere,
    regularity=Regularity.POLYNOMIAL,
    derivative=None,
    text=lambda node: (f"{node.args[0]}[{', '.join(map(str, node.args[3:]))}]", ATOM),
    latex=_member_latex,
)
_binder = partial(
    _indexed, arguments=Arguments.BOUND, shape=_shape, domain=_domain, text=_text, latex=_latex
)
_total = partial(_binder, kind="term", regularity=Regularity.POLYNOMIAL)
_total("sum", "name size size term", derivative=_sum_derivative)  # 0 if the range is empty
_total("product", "name size size term", derivative=None)  # from left to right; I if it is empty
_binder(
    "for_all",
    "name size size statement",
    kind="statement",
    regularity=Regularity.JUMP,
    derivative=None,
)
