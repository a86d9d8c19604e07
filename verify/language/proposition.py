"""A conclusion under hypotheses, and the conditions under which it has a meaning."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from verify.language import build as b
from verify.language.derivatives import any_direction, differential, without_derivatives
from verify.language.errors import Malformed
from verify.language.node import Node, subtrees
from verify.language.signatures import argument_kinds
from verify.language.sizes import Size


@dataclass(frozen=True)
class Proposition:
    """Says that the conclusion holds wherever `hypotheses`, `domain` and `size_limits` do.

    That is for all sizes and all real values of the symbols.
    """

    conclusion: Node
    hypotheses: tuple[Node, ...] = ()

    @property
    def statements(self) -> tuple[Node, ...]:
        return self.conclusion, *self.hypotheses

    def check_shapes(self) -> None:
        """Raise `ShapeMismatch` unless every formula fits."""
        for node in subtrees(*self.statements):
            _ = node.shape
            if node.op == "any_unit":
                raise Malformed("any_unit belongs in certificates, and not in statements")

    @cached_property
    def expanded(self) -> "Proposition":
        """With derivatives worked out, and no hypothesis that is a conjunction."""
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
        """Sizes that must be at least 1 for the shapes and slices to exist, unless evident."""
        limits = (limit for node in subtrees(*self.statements) for limit in size_limits(node))
        return tuple(dict.fromkeys(limits))


def size_limits(node: Node) -> list[Size]:
    kinds = argument_kinds(node.op, len(node.args))
    needed = [arg for arg, kind in zip(node.args, kinds, strict=True) if kind == "dimension"]
    if node.op == "slot":
        total, offset, width = node.args
        needed += [offset + 1, total - offset - width + 1]
    return [size for size in needed if not size.at_least(1)]


def domain_of(*trees: Node) -> tuple[Node, ...]:
    conditions = (condition for node in subtrees(*trees) for condition in _conditions(node))
    return tuple(dict.fromkeys(map(without_derivatives, conditions)))


def _conditions(node: Node) -> Iterator[Node]:
    match node.form:
        case "inverse", matrix:
            yield b.invertible(matrix)
        case "power", base, exponent if not exponent.at_least(0):
            yield b.invertible(base)
        case "each", "sqrt", x:
            yield b.le(b.number(0) if x.is_scalar else b.zeros(*x.shape), x)
        case "each", "log", x:
            yield b.lt(b.number(0) if x.is_scalar else b.zeros(*x.shape), x)
        case "each", "reciprocal", x:
            yield b.lt(b.zeros(*x.shape), b.hadamard(x, x))
        case "gradient" | "rate", term, variable:
            term = without_derivatives(term)
            yield from domain_of(differential(term, variable, any_direction(variable)))
