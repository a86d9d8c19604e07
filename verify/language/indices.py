"""Indexed families, and the binder behind sums, products and `for_all`.

A binder is the node (op, name, first, last, body). Its name starts with "#", and counts the places
of the range from 1, so that it is a positive integer like every other name in a size. The body has
`name + first - 1` wherever the author wrote the index, and only the spelling turns that back.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count as counting
from typing import Any

from verify.language.build import Dimension
from verify.language.node import Node, subtrees
from verify.language.sizes import ONE, Size

BINDERS = "sum", "product", "for_all"
MARK = "#"


def member(name: str, rows: Dimension, cols: Dimension, *indices: Dimension) -> Node:
    """The matrix of a family at these indices. A family has one for all integers."""
    return Node("member", name, *map(Size.of, (rows, cols, *indices)))


def over(op: str, index: str, first: Dimension, last: Dimension, body: Node) -> Node:
    """A sum, product or `for_all` with both ends included. The body has `index` in its sizes."""
    first, last, name = Size.of(first), Size.of(last), unused(MARK + index, body)
    return Node(op, name, first, last, substitute(body, index, first + Size.of(name) - 1))


def counted(op: str, name: str, count: Size, body: Node) -> Node:
    """A binder whose marked name runs from 1 to `count`."""
    return Node(op, name, ONE, count, body)


def count_of(binder: Node) -> Size:
    """The number of places. The range is empty unless that is positive."""
    return binder.args[2] - binder.args[1] + 1


def at_place(binder: Node, place: Dimension) -> Node:
    """The body at one place of the range, counted from 1."""
    return substitute(binder.args[3], binder.args[0], Size.of(place))


def as_written(binder: Node) -> tuple[str, Node]:
    """The index and the body, as `over` takes them."""
    index = unused(binder.args[0].lstrip(MARK) or "i", binder)
    return index, at_place(binder, Size.of(index) - binder.args[1] + 1)


def as_shown(tree: Node, ranges: tuple[Node, ...]) -> Node:
    """A subtree with the indices as the author wrote them. The innermost range is first."""
    for binder in ranges:
        tree = as_written(Node(*binder.form[:-1], tree))[1]
    return tree


@lru_cache(maxsize=50_000)
def free_names(node: Node) -> frozenset[str]:
    """The names in the sizes of a tree that none of its binders binds."""
    inside = frozenset[str]().union(*map(free_names, node.children))
    own = (name for arg in node.args if isinstance(arg, Size) for name in arg.names)
    return (inside - {node.args[0]} if node.op in BINDERS else inside).union(own)


def is_closed(node: Node) -> bool:
    """Whether the tree has a meaning outside the binders that stand around it."""
    return not any(name.startswith(MARK) for name in free_names(node))


def is_bound(size: Size) -> bool:
    """Whether the size moves with the index of a binder."""
    return any(name.startswith(MARK) for name in size.names)


def at_all_places(statement: Node, ranges: tuple[Node, ...]) -> Node:
    """A statement about a subtree, as one about the whole tree. The innermost range is first."""
    for binder in ranges:
        if binder.args[0] in free_names(statement) or not count_of(binder).at_least(1):
            statement = Node("for_all", *binder.args[:3], statement)
    return statement


def members_in(*trees: Node) -> list[Node]:
    return [node for node in subtrees(*trees) if node.op == "member"]


def closed_members(*trees: Node) -> list[Node]:
    """The members whose indices no binder moves."""
    return list(filter(is_closed, members_in(*trees)))


def has_indices(*trees: Node) -> bool:
    return any(node.op == "member" or node.op in BINDERS for node in subtrees(*trees))


def unused(stem: str, *trees: Node) -> str:
    """A name that is not free in the trees."""
    names = (stem + (str(k) if k > 1 else "") for k in counting(1))
    return next(name for name in names if all(name not in free_names(tree) for tree in trees))


@lru_cache(maxsize=50_000)
def substitute(tree: Node, name: str, value: Size) -> Node:
    """The tree with a size for a free name. A binder that would capture the size is renamed."""
    if name not in free_names(tree):
        return tree
    args: list[Any] = [
        arg.replace(name, value) if isinstance(arg, Size) else arg for arg in tree.args
    ]
    if tree.op in BINDERS:
        if name not in free_names(args[3]) or name == args[0]:
            return Node(tree.op, *args)
        if args[0] in value.names:
            args[0] = unused(args[0], args[3], Node("size", value))
            args[3] = at_place(tree, args[0])
    return Node(tree.op, *(substitute(a, name, value) if isinstance(a, Node) else a for a in args))


def least(size: Size, name: str, count: Size) -> Size | None:
    """The least value of a size as the name runs from 1 to `count`, if it is evidently monotone."""
    step = size.replace(name, Size.of(name) + 1) - size
    if step.at_least(0) or (step * -1).at_least(0):
        return size.replace(name, ONE if step.at_least(0) else count)
    return None


def with_ranges(
    node: Node, ranges: tuple[Node, ...] = ()
) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Each subtree with the binders that stand around it, innermost first."""
    seen, pending = set(), [(node, ranges)]
    while pending:
        if (item := pending.pop()) not in seen:
            seen.add(item)
            yield item
            part, around = item
            around = (part, *around) if part.op in BINDERS else around
            pending += [(child, around) for child in reversed(part.children)]


def lower_bound(size: Size, ranges: tuple[Node, ...]) -> Size | None:
    """A bound on a size at all places of nested binders, given innermost first."""
    for binder in ranges:
        if (bound := least(size, binder.args[0], count_of(binder))) is None:
            return None
        size = bound
    return size


def is_natural(size: Size, ranges: tuple[Node, ...]) -> bool:
    """Whether the size is evidently nonnegative at all places of nested binders."""
    bound = lower_bound(size, ranges)
    return size.at_least(0) or (bound is not None and bound.at_least(0))
