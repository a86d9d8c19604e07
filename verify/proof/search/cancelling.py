"""Cancel factors that are known to be invertible. Nothing else is ever divided by."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import Shape
from verify.proof.search.algebra import Algebra
from verify.proof.search.basis import Basis
from verify.proof.search.facts import Fact, Multiple, combined, once, total
from verify.proof.search.polynomials import (
    ONE_POLY,
    Poly,
    Word,
    add_into,
    coefficient_of,
    common_scalars,
    scaled,
    without,
    without_factor,
    word_poly,
)

MAX_MULTIPLIERS = 4


class Inverses(NamedTuple):
    """A factor, its inverse, and the facts `inverse * factor - I` and `factor * inverse - I`."""

    factor: Poly
    inverse: Poly
    left_cancels: Fact
    right_cancels: Fact

    def swapped(self) -> Inverses:
        return Inverses(self.inverse, self.factor, self.right_cancels, self.left_cancels)


class Canceller:
    """`inverse_cancels` gives the facts A A^-1 = I and A^-1 A = I, if A is shown invertible."""

    def __init__(self, algebra: Algebra, inverse_cancels: Callable[[Node], list[Fact]]) -> None:
        self.algebra, self._inverse_cancels = algebra, inverse_cancels
        self.basis = Basis(algebra, self.simplify)

    def inverses(self, node: Node) -> Inverses | None:
        """The node with its inverse, if it can be shown to have one."""
        A = node.args[0] if node.op == "inverse" else node
        if not (facts := self._inverse_cancels(A)):
            return None
        pair = Inverses(self.algebra.expand(A), self.algebra.expand(b.inverse(A)), *facts[::-1])
        return pair if A is node else pair.swapped()

    def show_zero(
        self, poly: Poly, shape: Shape, depth: int = 0, tried: list[Poly] | None = None
    ) -> Fact | None:
        """Rewrite, clear denominators, and multiply by up to `depth` invertible matrices.

        The first products that are formed are added to `tried`.
        """
        self.basis.interreduce()
        rest, taken = self.basis.reduce(poly)
        if not rest:
            return total(poly, shape, taken)
        fact = self._by_clearing(rest, shape)
        for pair, from_left in self._multipliers(rest) if depth and not fact else ():
            product = self.algebra.multiply(*(pair.factor, rest)[:: 1 if from_left else -1])
            if tried is not None:
                tried.append(product)
            if fact := self.show_zero(product, shape, depth - 1):
                cancel = self.cancel_left if from_left else self.cancel_right
                fact = cancel(pair, fact, rest, shape)
                break
        return fact and total(poly, shape, [*taken, once(fact)])

    def _by_clearing(self, poly: Poly, shape: Shape) -> Fact | None:
        """Multiply by every scalar denominator, outermost first, and rewrite once at the end."""
        algebra, letters = self.algebra, self.algebra.letters
        cleared: list[tuple[Inverses, Poly, Multiple]] = []
        while inverses := [k for s, _ in poly for k in s if letters[k].node.op == "inverse"]:
            k = max(inverses)
            if (pair := self.inverses(letters[k].node)) is None:
                return None
            inside = {(without(s, (k,)), word): x for (s, word), x in poly.items() if k in s}
            outside = {monomial: x for monomial, x in poly.items() if k not in monomial[0]}
            cleared.append((pair.swapped(), poly, (ONE_POLY, pair.left_cancels, inside)))
            poly = add_into(algebra.multiply(pair.inverse, outside), inside)
        if not (cleared and (fact := self.basis.zero(poly, shape))):
            return None
        for pair, rest, taken in reversed(cleared):
            whole = total(algebra.multiply(pair.factor, rest), shape, [once(fact), taken])
            fact = self.cancel_left(pair, whole, rest, shape)
        return fact

    def _multipliers(self, poly: Poly) -> Iterator[tuple[Inverses, bool]]:
        """The matrices whose inverses start or end a word, most deeply nested first."""
        letters = self.algebra.letters
        ends = {(word[-right], not right) for _, word in poly if word for right in (0, 1)}
        inverses = [end for end in ends if letters[end[0]].node.op == "inverse"]
        inverses.sort(key=lambda end: (letters[end[0]].node.depth, end), reverse=True)
        for letter, from_left in inverses[:MAX_MULTIPLIERS]:
            if pair := self.inverses(letters[letter].node):
                yield pair.swapped(), from_left

    def cancel_left(self, pair: Inverses, product: Fact, rest: Poly, shape: Shape) -> Fact:
        """Infer rest = 0 from factor * rest = 0."""
        undo = scaled(ONE_POLY, -1), pair.left_cancels, rest
        return combined(self.algebra, shape, once(product, pair.inverse), undo)

    def cancel_right(self, pair: Inverses, product: Fact, rest: Poly, shape: Shape) -> Fact:
        """Infer rest = 0 from rest * factor = 0."""
        undo = scaled(rest, -1), pair.right_cancels, ONE_POLY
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
        undo = scaled(ONE_POLY, -coefficient[scalars, ()]), pair.left_cancels, quotient
        return combined(self.algebra, fact.shape, once(fact, pair.inverse), undo)
