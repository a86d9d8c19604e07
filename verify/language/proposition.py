"""A conclusion under hypotheses, and the conditions under which it has a meaning."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from verify.language import build as b
from verify.language.derivatives import without_derivatives
from verify.language.errors import Malformed, Unsupported
from verify.language.indices import BINDERS, count_of, is_bound, is_closed, lower_bound, with_ranges
from verify.language.node import Arguments, Node, subtrees
from verify.language.sizes import Size


@dataclass(frozen=True)
class Proposition:
    """Says that the conclusion holds wherever `hypotheses`, `domain` and `size_limits` do.

    That is for all sizes and all values of the symbols, which are real unless marked complex.
    """

    conclusion: Node
    hypotheses: tuple[Node, ...] = ()

    @property
    def statements(self) -> tuple[Node, ...]:
        return self.conclusion, *self.hypotheses

    @property
    def is_complex(self) -> bool:
        return any(statement.is_complex for statement in self.statements)

    def check_shapes(self) -> None:
        """Raise `ShapeMismatch` unless every formula fits."""
        for node in subtrees(*self.statements):
            _ = node.shape
            if node.op in ("any_unit", "increment"):
                raise Malformed(f"{node.op} does not belong in a statement")
        if not all(map(is_closed, self.statements)):
            raise Malformed("an index stands outside its range")

    @cached_property
    def expanded(self) -> "Proposition":
        """The same claim with derivatives worked out, and each conjunction of hypotheses split."""
        conclusion, *hypotheses = map(without_derivatives, self.statements)
        return Proposition(conclusion, tuple(c for h in hypotheses for c in b.conjuncts(h)))

    @cached_property
    def domain(self) -> tuple[Node, ...]:
        """What must hold for every inverse, root, logarithm and derivative to exist."""
        return domain_of(*self.expanded.statements, *self.statements)

    @property
    def givens(self) -> tuple[Node, ...]:
        """All that a proof may take for granted."""
        return self.expanded.hypotheses + self.domain + self.moments

    @cached_property
    def moments(self) -> tuple[Node, ...]:
        """The fixed times at which a path is taken lie in the interval that time ranges over."""
        times = (node.args[-1] for node in subtrees(*self.expanded.statements) if node.op == "path")
        varying = ("time", "random", "path")
        fixed = (when for when in times if all(n.op not in varying for n in subtrees(when)))
        return tuple(dict.fromkeys(Node("moment", when) for when in fixed))

    @cached_property
    def size_limits(self) -> tuple[Size, ...]:
        """Sizes that must be at least 1 for the shapes and slices to exist, if not always so."""
        limits = (limit for node in subtrees(*self.statements) for limit in size_limits(node))
        return tuple(dict.fromkeys(limits))


def size_limits(node: Node) -> list[Size]:
    """A limit that moves with an index is left to the binder, which takes it at the worst place."""
    if node.op not in BINDERS or not is_closed(node):
        return [limit for limit in _own_limits(node) if not is_bound(limit)]
    limits = []
    for part, ranges in with_ranges(node):
        for limit in filter(is_bound, _own_limits(part)):
            if (least := lower_bound(limit, ranges)) is None:
                raise Unsupported(f"{node}, whose slices may leave their matrix")
            if (least * -1).at_least(0) and count_of(node).at_least(1):
                raise Unsupported(f"{node} leaves its matrix, whose rows and columns count from 0")
            limits += [] if least.at_least(1) else [least]
    return limits


def _own_limits(node: Node) -> list[Size]:
    kinds = node.operator.argument_kinds(len(node.args))
    needed = [arg for arg, kind in zip(node.args, kinds, strict=True) if kind == "dimension"]
    if node.op == "slot":
        total, offset, width = node.args
        needed += [offset + 1, total - offset - width + 1]
    return [size for size in needed if not size.at_least(1)]


def domain_of(*trees: Node) -> tuple[Node, ...]:
    """The conditions under which the trees have a value, innermost first."""
    return tuple(dict.fromkeys(chain.from_iterable(map(_domain, trees))))


@lru_cache(maxsize=50_000)
def _domain(node: Node) -> tuple[Node, ...]:
    inner = domain_of(*node.children) if node.operator.arguments is Arguments.EAGER else ()
    own = node.operator.domain(node)
    return tuple(dict.fromkeys([*inner, *map(without_derivatives, own)])) if own else inner
