"""Ranges written out at the sizes of an instance, with a plain symbol for each member."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from verify.language import build as b
from verify.language.indices import BINDERS, MARK, at_place, count_of, has_indices, is_closed
from verify.language.node import Node, subtrees
from verify.language.sizes import Size
from verify.witness.errors import NotAnInstance, TooLarge

MAX_TERMS = 5000


def member_name(family: str, indices: Iterable[int]) -> str:
    return f"{family}[{', '.join(map(str, indices))}]"


def index_names(*trees: Node) -> list[str]:
    """The sizes that need a value before the trees can be written out."""
    sizes = (
        size
        for node in subtrees(*trees)
        for size in (node.args[1:3] if node.op in BINDERS else node.args[3:] * _is_member(node))
    )
    return sorted({name for size in sizes for name in size.names if not name.startswith(MARK)})


def unrolled(tree: Node, sizes: Mapping[str, int]) -> Node:
    return _unrolled(tree, tuple(sizes.items())) if _has_indices(tree) else tree


_has_indices = lru_cache(maxsize=20_000)(has_indices)


@lru_cache(maxsize=2000)
def _unrolled(tree: Node, sizes: tuple[tuple[str, int], ...]) -> Node:
    values, done, terms = dict(sizes), dict[Node, Node](), 0
    taken = {node.args[0] for node in subtrees(tree) if node.op == "symbol"}

    def value(size: Size) -> int:
        if missing := set(size.names) - values.keys():
            raise NotAnInstance(f"the size {min(missing)} has no value")
        return size.at(values)

    def written_out(node: Node) -> Node:
        nonlocal terms
        if node.op == "member":
            name = member_name(node.args[0], map(value, node.args[3:]))
            if name in taken:
                raise NotAnInstance(f"the name {name} is needed for a member of {node.args[0]}")
            return b.symbol(name, *node.shape)
        if node.op not in BINDERS:
            return node.with_children(once)
        count = max(0, value(count_of(node)))
        if (terms := terms + count) > MAX_TERMS:
            raise TooLarge(f"{node} has more than {MAX_TERMS:,} terms")
        parts = [once(at_place(node, place + 1)) for place in range(count)]
        if node.op == "sum":
            return b.add(parts or [b.zeros(*node.shape)])
        if node.op == "product":
            return b.mul(parts or [b.identity(node.rows)])
        return b.all_of(parts or [b.equal(0, 0)])

    def once(node: Node) -> Node:
        if node not in done:
            done[node] = written_out(node)
        return done[node]

    if not is_closed(tree):
        raise NotAnInstance(f"{tree} has a value only at a place of its range")
    return once(tree)


def _is_member(node: Node) -> bool:
    return node.op == "member"
