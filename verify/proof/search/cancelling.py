"""Cancel factors that are known to be invertible. Nothing else is ever divided by."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import Shape
from verify.proof.search.facts import Fact, combined, once
from verify.proof.search.polynomials import (
    ONE_POLY,
    Poly,
    Word,
    coefficient_of,
    common_scalars,
    scaled,
    without,
    without_factor,
    word_poly,
)

if TYPE_CHECKING:
    from verify.proof.search.prover import Prover


class Inverses(NamedTuple):
    """A factor, its inverse, and the facts `inverse * factor - I` and `factor * inverse - I`."""

    factor: Poly
    inverse: Poly
    undone_from_left: Fact
    undone_from_right: Fact

    def swapped(self) -> Inverses:
        return Inverses(self.inverse, self.factor, self.undone_from_right, self.undone_from_left)


class Canceller:
    def __init__(self, prover: Prover) -> None:
        self.prover, self.algebra = prover, prover.algebra

    def inverses(self, node: Node) -> Inverses | None:
        """The node with its inverse, if it can be shown to have one."""
        if node.op == "inverse":
            pair = self._pair(node.args[0])
            return pair.swapped() if pair else None
        return self._pair(node)

    def _pair(self, node: Node) -> Inverses | None:
        facts = self.prover.apply("inverse_cancels", node)
        if facts is None:
            return None
        right, left = facts
        return Inverses(
            self.algebra.expand(node), self.algebra.expand(b.inverse(node)), left, right
        )

    def cancel_left(self, pair: Inverses, product: Fact, rest: Poly, shape: Shape) -> Fact:
        """From factor * rest = 0, that rest = 0."""
        undo = scaled(ONE_POLY, -1), pair.undone_from_left, rest
        return combined(self.algebra, shape, once(product, pair.inverse), undo)

    def cancel_right(self, pair: Inverses, product: Fact, rest: Poly, shape: Shape) -> Fact:
        """From rest * factor = 0, that rest = 0."""
        undo = scaled(rest, -1), pair.undone_from_right, ONE_POLY
        return combined(self.algebra, shape, (ONE_POLY, product, pair.inverse), undo)

    def simplify(self, fact: Fact) -> Fact:
        """Remove common scalar factors, and the coefficient of the leading word, where allowed."""
        for letter in common_scalars(fact.poly):
            if pair := self.inverses(self.algebra.letters[letter].node):
                rest = without_factor(fact.poly, (letter,))
                fact = self.cancel_left(pair, fact, rest, fact.shape)
        lead = self.algebra.lead(fact.poly)
        if not (lead[0] and lead[1]):
            return fact
        coefficient = coefficient_of(fact.poly, lead[1])
        if len(coefficient) > 1:
            factors = [self.algebra.tree(scaled(coefficient, 1 / fact.poly[lead]))]
        else:
            factors = self.algebra.trees(lead[0])
        for factor in factors:
            if pair := self.inverses(factor):
                fact = self._divided(fact, pair, lead[1])
        return fact

    def _divided(self, fact: Fact, pair: Inverses, word: Word) -> Fact:
        """The equation times the inverse, with `inverse * factor` gone from the leading word."""
        coefficient = coefficient_of(fact.poly, word)
        (scalars, _), (own, _) = self.algebra.lead(coefficient), self.algebra.lead(pair.factor)
        quotient = word_poly(word, without(scalars, own))
        undo = scaled(ONE_POLY, -coefficient[scalars, ()]), pair.undone_from_left, quotient
        return combined(self.algebra, fact.shape, once(fact, pair.inverse), undo)
