"""What a lemma's proof shows, and which instances of it follow.

A theorem is proved for all sizes and all values of its symbols, from its premises alone. So it
holds at the values that any terms take: at each time, for each outcome and for each unit vector.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from math import prod
from typing import Any, NamedTuple

from verify.language.node import Arguments, Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import ZERO, Size
from verify.proof.checker.rule import Inference, require

# These speak of more than the values of symbols: E[X] = X for a symbol, but not for every term.
NOT_POINTWISE = {"expect", "time", "moment", "path", "random", "unit", "increment"}
CALLS = "apply", "activate", "slope"


class _WithoutDomain(Proposition):
    """A lemma is also cited where its inverses and roots do not exist, so they are not given."""

    domain = ()


class Theorem(NamedTuple):
    inference: Inference
    certificate: Callable[[], Any]

    @property
    def proposition(self) -> Proposition:
        proposition = _WithoutDomain(self.inference.conclusion, self.inference.premises)
        for node in subtrees(*proposition.statements):
            binds = node.operator.arguments is Arguments.BOUND
            require(not (binds or node.op in NOT_POINTWISE), f"a lemma may not speak of {node.op}")
        return proposition


@dataclass
class Substitution:
    """Terms for symbols, sizes for their names, and a derivative of a function for a function."""

    terms: dict[Node, Node] = field(default_factory=dict)
    sizes: dict[str, Size] = field(default_factory=dict)
    functions: dict[str, tuple[str, int]] = field(default_factory=dict)

    def of(self, inference: Inference, *existing: Node) -> Inference:
        """Replace everything at once. The sides of `existing` matrices are known to be positive."""
        sides = {side for term in existing for side in term.shape}
        for size in self.sizes.values():
            require(size in sides or size.at_least(1), "a size may not be positive")
        require(all(shift >= 0 for _, shift in self.functions.values()), "not a derivative")

        @cache
        def replaced(node: Node) -> Node:
            if node.op == "symbol" and node in self.terms:
                fits = self.terms[node].shape == tuple(map(self.size, node.shape))
                require(fits, "a shape does not fit the lemma")
                return self.terms[node]
            args = [self.size(a) if isinstance(a, Size) else a for a in node.args]
            if node.op in CALLS and args[0] in self.functions:
                name, shift = self.functions[args[0]]
                args[:2] = name, args[1] + shift
            return Node(node.op, *(replaced(a) if isinstance(a, Node) else a for a in args))

        return Inference(tuple(map(replaced, inference.premises)), replaced(inference.conclusion))

    def size(self, size: Size) -> Size:
        return _at(size, tuple(self.sizes.items()))


@cache
def _at(size: Size, pairs: tuple[tuple[str, Size], ...]) -> Size:
    values = {name: Size.of(name) for name in size.names} | dict(pairs)
    terms = (prod((values[n] for n in names), start=Size.of(count)) for names, count in size.terms)
    return sum(terms, ZERO)
