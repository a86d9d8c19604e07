"""Equations as rewriting rules, and the multiples of them that show a polynomial to be zero."""

from verify.language.sizes import SCALAR, Shape
from verify.proof.search.algebra import Algebra
from verify.proof.search.budget import Abandoned
from verify.proof.search.facts import Fact, Multiple, combined, once, total
from verify.proof.search.polynomials import (
    ONE_POLY,
    Monomial,
    Poly,
    add_into,
    divides,
    scaled,
    without,
)


class Substitution:
    """Each rule replaces a vector, a scalar letter or a square. Inverses cancel only at the end.

    Unlike the prover's basis, it lets its caller choose what each equation eliminates.
    """

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.rules: dict[Monomial, Fact] = {}
        self.inverses: dict[int, Fact] = {}
        """For a letter 1/d, the fact d/d = 1. One that is inside another comes before it."""

    def reduce(self, poly: Poly, used: list[Multiple] | None = None) -> Poly:
        """What is left once the multiples that are added to `used` have been taken away."""
        poly, changed = dict(poly), True
        while changed:
            changed = False
            present = {letter for scalars, word in poly for letter in scalars + word}
            for lead, fact in self.rules.items():
                if (lead[0] + lead[1])[0] in present and (factor := _quotient(poly, lead, fact)):
                    add_into(poly, self.algebra.multiply(factor, fact.poly), -1)
                    changed = True
                    if used is not None:
                        used.append(once(fact, factor))
        return poly

    def reduced(self, fact: Fact) -> Fact:
        used: list[Multiple] = []
        self.reduce(fact.poly, used)
        return self._less(fact, used, fact.shape) if used else fact

    def _less(self, fact: Fact, used: list[Multiple], shape: Shape) -> Fact:
        negated = (once(other, scaled(factor, -1)) for factor, other, _ in used)
        return combined(self.algebra, shape, once(fact), *negated)

    def zero(self, poly: Poly) -> Fact:
        """The fact that a scalar polynomial is zero, as it is when it reads as the ratio 0."""
        used: list[Multiple] = []
        rest = self.reduce(poly, used)
        for letter, fact in reversed(self.inverses.items()):
            rest = self._over_one_denominator(rest, letter, fact, used)
        if self.reduce(rest, used):
            raise Abandoned
        return total(poly, SCALAR, used)

    def _over_one_denominator(
        self, poly: Poly, inverse: int, fact: Fact, used: list[Multiple]
    ) -> Poly:
        """Multiply terms by d/d until all have the same power of 1/d."""
        one = add_into(dict(fact.poly), ONE_POLY)
        highest, raised = max((s.count(inverse) for s, _ in poly), default=0), Poly()
        for power in range(highest + 1):
            if raised:
                used.append(once(fact, scaled(raised, -1)))
                raised = self.algebra.multiply(raised, one)
            add_into(raised, {m: x for m, x in poly.items() if m[0].count(inverse) == power})
        return raised


def _quotient(poly: Poly, lead: Monomial, fact: Fact) -> Poly:
    return {
        (without(scalars, lead[0]), ()): value / fact.poly[lead]
        for (scalars, word), value in poly.items()
        if word == lead[1] and divides(lead[0], scalars)
    }
