"""Moves on a goal `poly = 0` that rewriting leaves open."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from verify.language.node import Node
from verify.language.sizes import Shape
from verify.proof.search.cancelling import Inverses
from verify.proof.search.facts import Fact, Multiple, once
from verify.proof.search.hooks import GOALS
from verify.proof.search.polynomials import ONE_POLY, Poly, add_into, without

if TYPE_CHECKING:
    from verify.proof.search.prover import Prover

MAX_MULTIPLIERS = 4


def show_zero(prover: Prover, poly: Poly, shape: Shape, depth: int) -> Fact | None:
    """Rewrite, clear denominators, and multiply by up to `depth` invertible matrices."""
    prover.basis.absorb()
    remainder, taken = prover.basis.reduce(poly)
    if remainder:
        fact = _by_clearing(prover, remainder, shape) or (
            _by_multiplying(prover, remainder, shape, depth) if depth else None
        )
        if fact is None:
            return None
        taken.append(once(fact))
    return prover.total(poly, shape, taken)


def suggest(prover: Prover, *goals: Node) -> None:
    for goal in dict.fromkeys(goals):
        for hook in GOALS:
            hook(prover, goal)


def _by_clearing(prover: Prover, poly: Poly, shape: Shape) -> Fact | None:
    """Multiply by every scalar denominator, outermost first, and rewrite once at the end."""
    algebra, rest = prover.algebra, poly
    cleared: list[tuple[Inverses, Poly, list[Multiple]]] = []
    while (letter := _denominator(prover, rest)) is not None:
        pair = prover.canceller.inverses(algebra.letters[letter].node)
        if pair is None:
            return None
        product, taken = _times_denominator(prover, rest, letter, pair)
        cleared.append((pair.swapped(), rest, taken))
        rest = product
    fact = prover.zero(rest, shape) if cleared else None
    if fact is None:
        return None
    for pair, rest, taken in reversed(cleared):
        whole = prover.total(algebra.multiply(pair.factor, rest), shape, [once(fact), *taken])
        fact = prover.canceller.cancel_left(pair, whole, rest, shape)
    return fact


def _denominator(prover: Prover, poly: Poly) -> int | None:
    letters = prover.algebra.letters
    scalars = {letter for scalars, _ in poly for letter in scalars}
    return max((k for k in scalars if letters[k].node.op == "inverse"), default=None)


def _times_denominator(
    prover: Prover, poly: Poly, letter: int, pair: Inverses
) -> tuple[Poly, list[Multiple]]:
    """The polynomial times p, where the letter is 1/p, with p/p replaced by 1."""
    inside = {(without(s, (letter,)), word): x for (s, word), x in poly.items() if letter in s}
    outside = {monomial: x for monomial, x in poly.items() if letter not in monomial[0]}
    product = add_into(prover.algebra.multiply(pair.inverse, outside), inside)
    return product, [(ONE_POLY, pair.undone_from_left, inside)]


def _by_multiplying(prover: Prover, poly: Poly, shape: Shape, depth: int) -> Fact | None:
    """To show M^-1 = X, show I = MX."""
    algebra, canceller = prover.algebra, prover.canceller
    for pair, from_left in _multipliers(prover, poly):
        factors = (pair.factor, poly) if from_left else (poly, pair.factor)
        product = algebra.multiply(*factors)
        if depth == prover.round_number:
            prover.leftovers.append(product)
        if fact := show_zero(prover, product, shape, depth - 1):
            cancel = canceller.cancel_left if from_left else canceller.cancel_right
            return cancel(pair, fact, poly, shape)
    return None


def _multipliers(prover: Prover, poly: Poly) -> Iterator[tuple[Inverses, bool]]:
    """What undoes an inverse at either end of a word, most deeply nested first."""
    algebra = prover.algebra
    ends = {(word[-right], not right) for _, word in poly if word for right in (0, 1)}
    inverses = [end for end in ends if algebra.letters[end[0]].node.op == "inverse"]
    inverses.sort(key=lambda end: (algebra.letters[end[0]].node.depth, end), reverse=True)
    for letter, from_left in inverses[:MAX_MULTIPLIERS]:
        if pair := prover.canceller.inverses(algebra.letters[letter].node):
            yield pair.swapped(), from_left
