"""Parts that the records of several families share."""

from collections.abc import Callable

from verify.language import build as b
from verify.language.derivatives import Differential
from verify.language.errors import ShapeMismatch
from verify.language.latex import Latex
from verify.language.node import ATOM, Node, Piece
from verify.language.sizes import SCALAR, Shape


def require(fits: bool, node: Node, need: str, *parts: Node) -> None:
    if not fits:
        found = " and ".join(f"{part} is ({part.rows}, {part.cols})" for part in parts)
        raise ShapeMismatch(f"{node} needs {need}" + (f", but {found}" if found else ""))


def scalar(node: Node) -> Shape:
    return SCALAR


def same_shape(node: Node) -> Shape:
    first, *others = node.children
    for other in others:
        require(other.shape == first.shape, node, "equal shapes", first, other)
    return first.shape


def square(node: Node) -> Shape:
    require(node.args[0].is_square, node, "a square matrix", node.args[0])
    return node.args[0].shape


def scalar_of_square(node: Node) -> Shape:
    square(node)
    return SCALAR


def scalar_of_scalars(node: Node) -> Shape:
    for child in node.children:
        require(child.is_scalar, node, "a scalar", child)
    return SCALAR


def everywhere(node: Node) -> list[Node]:
    return []


def product_rule(node: Node, d: Differential) -> Node:
    parts = node.children
    moving = (i for i, part in enumerate(parts) if d.moves(part))
    return b.add(Node(node.op, *parts[:i], d(parts[i]), *parts[i + 1 :]) for i in moving)


def provided(statement: Node, term: Node) -> Node:
    """The same term, with the statement added to its domain."""
    return term + b.mul([b.number(0), Node("provided", statement), b.ones(*term.shape)])


def call_text(name: str) -> Callable[[Node], Piece]:
    return lambda node: (f"{name}({', '.join(map(str, node.args))})", ATOM)


def call_latex(name: str) -> Callable[[Latex, Node], Piece]:
    return lambda latex, node: latex.call(rf"\operatorname{{{name}}}", node.children[0])


def primed(node: Node) -> str:
    """The name of an unknown function or a path, with a prime for each derivative."""
    return node.args[0] + "'" * min(node.args[1], 9)
