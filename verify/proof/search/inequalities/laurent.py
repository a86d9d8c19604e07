"""Commutative polynomials in the scalar letters, in which a letter cancels against its inverse.

A monomial is an integer whose signed digits are its exponents, so that multiplying is adding.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from verify.language import build as b
from verify.language.node import Node
from verify.proof.search.budget import Abandoned
from verify.proof.search.facts import Fact, Multiple, once
from verify.proof.search.polynomials import Poly
from verify.proof.search.prover import Prover

Terms = dict[int, fmpq]
_BITS = 10
_MAX_DEGREE = 60  # far enough below 2^_BITS that no product of the search overflows a digit


class Laurent:
    def __init__(self, prover: Prover) -> None:
        self.prover, self.algebra = prover, prover.algebra
        self.degree = cache(self._degree)
        self._letters: list[int] = []
        self._monomials: dict[int, int] = {}
        self._powers: dict[int, dict[int, int]] = {0: {}}
        self._inverted: dict[int, tuple[int, Fact]] = {}  # the letter 1/x: x, and x/x = 1

    def node(self, letter: int) -> Node:
        return self.algebra.letters[letter].node

    def is_norm_or_trace(self, letter: int) -> bool:
        """Whether the letter is a norm or a trace."""
        entry = self.algebra.letters[letter]
        return bool(entry.trace_of) or entry.node.op in ("norm", "spectral")

    def letter_of(self, node: Node) -> int | None:
        match list(self.algebra.expand(node).items()):
            case [(((letter,), ()), value)] if value == 1:
                return letter
        return None

    def monomial(self, letter: int) -> int:
        if letter not in self._monomials:
            node = self.node(letter)
            inner = self.letter_of(node.args[0]) if node.op == "inverse" else None
            plain = inner is not None and self.monomial(inner) > 0
            facts = self.prover.cite("inverse_cancels", node.args[0]) if plain else None
            if inner is not None and facts:
                self._inverted[letter] = inner, facts[0]
                self._monomials[letter] = -self.monomial(inner)
            else:
                self._monomials[letter] = 1 << _BITS * len(self._letters)
                self._letters.append(letter)
        return self._monomials[letter]

    def powers(self, monomial: int) -> dict[int, int]:
        """The exponent of each letter."""
        found = self._powers.get(monomial)
        if found is None:
            place = ((monomial & -monomial).bit_length() - 1) // _BITS
            half = 1 << _BITS - 1
            digit = ((monomial >> _BITS * place) + half) % (2 * half) - half
            found = {self._letters[place]: digit} | self.powers(monomial - (digit << _BITS * place))
            self._powers[monomial] = found
        return found

    def _degree(self, monomial: int) -> int:
        return sum(map(abs, self.powers(monomial).values()))

    def letters_in(self, terms: Terms) -> list[int]:
        return list(dict.fromkeys(x for monomial in terms for x in self.powers(monomial)))

    def lowest(self, terms: Terms) -> dict[int, int]:
        """The least exponent that each letter has in any term."""
        exponents = [self.powers(monomial) for monomial in terms]
        return {x: min(powers.get(x, 0) for powers in exponents) for x in self.letters_in(terms)}

    def norms_below(self, terms: Terms) -> int:
        """The least product of norms and traces that clears them from every denominator."""
        lowest = self.lowest(terms).items()
        return -sum(
            self.monomial(x) * least
            for x, least in lowest
            if least < 0 and self.is_norm_or_trace(x)
        )

    def factors(self, terms: Terms) -> tuple[Terms, list[tuple[Terms, int]]]:
        """One term, and the irreducible sums that multiply it, with their exponents."""
        lowest = self.lowest(terms)
        ring = fmpq_mpoly_ctx.get(("x", len(lowest)))
        whole = {
            tuple(self.powers(monomial).get(x, 0) - least for x, least in lowest.items()): value
            for monomial, value in terms.items()
        }
        number, factors = ring.from_dict(whole).factor()

        def monomial_of(exponents: Iterable[Any]) -> int:
            return sum(self.monomial(x) * int(k) for x, k in zip(lowest, exponents, strict=True))

        sums = [({monomial_of(e): x for e, x in f.terms()}, int(count)) for f, count in factors]
        return {monomial_of(lowest.values()): number}, sums

    def read(self, poly: Poly) -> Terms:
        terms: Terms = {}
        for (scalars, _), value in poly.items():
            if len(scalars) > _MAX_DEGREE:
                raise Abandoned
            monomial = sum(map(self.monomial, scalars))
            terms[monomial] = terms.get(monomial, 0) + value
        return {monomial: value for monomial, value in terms.items() if value}

    def terms(self, node: Node) -> Terms:
        return self.read(self.algebra.expand(node))

    def tree(self, terms: Terms) -> Node:
        return self.algebra.tree(self.write(terms))

    def write(self, terms: Terms) -> Poly:
        poly: Poly = {}
        for monomial, value in terms.items():
            scalars: list[int] = []
            for letter, exponent in self.powers(monomial).items():
                scalars += [letter if exponent > 0 else self._inverse(letter)] * abs(exponent)
            poly[tuple(sorted(scalars)), ()] = value
        return poly

    def _inverse(self, letter: int) -> int:
        ((inverse,), _), *_ = self.algebra.expand(b.inverse(self.node(letter)))
        self.monomial(inverse)
        return inverse

    def cancellations(self, poly: Poly) -> list[Multiple]:
        """Multiples of x/x - 1 that add up to a polynomial which reads as zero."""
        multiples = []
        for (scalars, _), value in poly.items():
            rest = list(scalars)
            for letter in scalars:
                self.monomial(letter)
                if letter in self._inverted and self._inverted[letter][0] in rest:
                    inner, fact = self._inverted[letter]
                    rest.remove(letter)
                    rest.remove(inner)
                    multiples.append(once(fact, {(tuple(rest), ()): value}))
        return multiples


def product(left: Terms, right: Terms) -> Terms:
    result: Terms = {}
    for first, x in left.items():
        for second, y in right.items():
            result[first + second] = result.get(first + second, 0) + x * y
    return {monomial: value for monomial, value in result.items() if value}


def difference(left: Terms, right: Terms) -> Terms:
    gaps = {m: left.get(m, fmpq(0)) - right.get(m, 0) for m in left | right}
    return {monomial: value for monomial, value in gaps.items() if value}
