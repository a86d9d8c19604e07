"""The tree type. `signatures` lists its node types, and `build` has a function for each."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, Union
from weakref import WeakValueDictionary

from verify.language.errors import Unsupported
from verify.language.signatures import shape_of
from verify.language.sizes import SCALAR, Shape, Size

MAX_DEPTH = 120
Operand = Union["Node", int, Fraction]
_INTERNED: WeakValueDictionary[tuple[Any, ...], "Node"] = WeakValueDictionary()


class Node:
    """An immutable term or statement. Equal trees are one object, so `is` compares them.

    Every term is a real matrix, and a scalar is a 1 x 1 matrix. `*` is the matrix product, in
    which a scalar factor scales. Nothing is simplified as a tree is built.
    """

    op: str
    args: tuple[Any, ...]
    children: tuple["Node", ...]
    depth: int

    def __new__(cls, op: str, *args: Any) -> "Node":
        node = _INTERNED.get((op, args))
        if node is None:
            node = super().__new__(cls)
            node.op, node.args = op, args
            node.children = tuple(arg for arg in args if isinstance(arg, Node))
            node.depth = 1 + max((child.depth for child in node.children), default=0)
            if node.depth > MAX_DEPTH:
                raise Unsupported(f"a formula is nested more than {MAX_DEPTH} deep")
            _INTERNED[op, args] = node
        return node

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.op, *self.args)

    @property
    def form(self) -> tuple[Any, ...]:
        """The type and then the arguments, for `match`."""
        return self.op, *self.args

    @cached_property
    def shape(self) -> Shape:
        """Raises `ShapeMismatch` if anything in the tree does not fit."""
        return shape_of(self)

    @property
    def rows(self) -> Size:
        return self.shape[0]

    @property
    def cols(self) -> Size:
        return self.shape[1]

    @cached_property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    @property
    def is_square(self) -> bool:
        return self.rows == self.cols

    @property
    def T(self) -> "Node":
        return Node("transpose", self)

    def __add__(self, other: Operand) -> "Node":
        return Node("add", self, as_node(other))

    def __radd__(self, other: Operand) -> "Node":
        return Node("add", as_node(other), self)

    def __mul__(self, other: Operand) -> "Node":
        return Node("mul", self, as_node(other))

    def __rmul__(self, other: Operand) -> "Node":
        return Node("mul", as_node(other), self)

    def __neg__(self) -> "Node":
        return -1 * self

    def __sub__(self, other: Operand) -> "Node":
        return self + -as_node(other)

    def __rsub__(self, other: Operand) -> "Node":
        return as_node(other) + -self

    def __repr__(self) -> str:
        from verify.language.text import text  # which imports this module

        return text(self)

    def with_children(self, change: Callable[["Node"], "Node"]) -> "Node":
        return Node(self.op, *(change(a) if isinstance(a, Node) else a for a in self.args))

    def replace(self, replacements: dict["Node", "Node"]) -> "Node":
        done = dict(replacements)
        for node in subtrees(self):
            if node not in done:
                done[node] = node.with_children(done.__getitem__)
        return done[self]


def as_node(value: Operand) -> Node:
    return value if isinstance(value, Node) else Node("number", Fraction(value))


def subtrees(*roots: Node) -> Iterator[Node]:
    """Each distinct subtree once, children before their parent."""
    seen: set[Node] = set()
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        node, children_done = pending.pop()
        if children_done:
            yield node
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending.extend((child, False) for child in reversed(node.children))


def is_random(term: Node) -> bool:
    """Whether a random matrix or path appears outside every expectation."""
    chancy: set[Node] = set()
    for node in subtrees(term):
        source = node.op == "random" or (node.op == "path" and node.args[4])
        if source or (node.op != "expect" and chancy.intersection(node.children)):
            chancy.add(node)
    return term in chancy
