"""Write a polynomial as a sum of bounds, each times a nonnegative monomial.

There are endlessly many such products, so the linear programme starts with none. Whenever it
fails, its prices name the monomials that are unaccounted for, and only their products are added.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from flint import fmpq

from verify.language.node import Node
from verify.proof.search.facts import Fact, once
from verify.proof.search.inequalities.bounds import Bound, BoundIndex, Bounds
from verify.proof.search.inequalities.laurent import Terms, difference, product
from verify.proof.search.inequalities.simplex import STRICT, sign_programme

MAX_ROUNDS, MAX_COLUMNS, MAX_EXTRA_DEGREE = 30, 500, 4
MAX_FACTORS, MAX_PRODUCTS = 6, 40
Estimate = Callable[[int, bool], None]  # takes a letter, and whether the search is wide


class Cone:
    """`estimate` is called with each letter that needs a bound, and may enter facts about it."""

    def __init__(self, bounds: Bounds, goal: Node, kind: str, estimate: Estimate) -> None:
        self.bounds, self.ring = bounds, bounds.ring
        self.goal, self.kind, self.estimate = goal, kind, estimate
        self.target = self.ring.terms(goal)
        self._max_degree = max(map(self.ring.degree, self.target), default=0) + MAX_EXTRA_DEGREE
        self._programme = sign_programme(self.target, kind, bounds.algebra.budget)
        self._one = Bound({0: fmpq(1)}, "pd", lambda: bounds.term_fact(0, fmpq(1)))
        self._extras = BoundIndex(bounds)
        self._columns: set[tuple[Bound, int, int]] = set()
        self._amounts: Terms = {}  # each row, and a guess at how much of it the proof handles
        for monomial, value in self.target.items():
            self._open_row(monomial, abs(value))

    def search(self, widely: bool = False, rounds: int = MAX_ROUNDS) -> Fact | None:
        """A wide search also tries squares, and products of two bounds."""
        if (weights := self._programme.solve()) is not None:
            return self._fact(weights)
        if widely:
            self._add_extras()
        for monomial, value in self.target.items():
            if value > 0:
                self._add_columns_for(monomial, 1, widely)
        if self.kind == "pd":
            for bound in self.bounds.index.all:
                if bound.kind == "pd" and len(bound.terms) > 1:
                    self._add(bound, 0, 1, fmpq(1))
        covered: dict[tuple[int, int], int] = {}
        limit = len(self._columns) + MAX_COLUMNS * (1 + widely)
        for _ in range(rounds):
            if (weights := self._programme.solve()) is not None:
                return self._fact(weights)
            count = len(self._columns)
            prices = self._programme.prices.items()
            wanted = [(row, 1 if price > 0 else -1) for row, price in prices if row != STRICT]
            for row in [row for row in wanted if row not in covered] or wanted:
                if covered.get(row) != count and len(self._columns) < limit:
                    self._add_columns_for(*row, widely)
                    covered[row] = count
            if len(self._columns) == count and all(covered.get(row) == count for row in wanted):
                break
            if count >= limit:
                break
        return None

    def _add_columns_for(self, monomial: int, sign: int, widely: bool) -> None:
        """Add the products that have the monomial with this sign."""
        letters = self.ring.powers(monomial)
        if sign < 0 or not self.bounds.is_nonnegative(monomial):
            for letter in letters:
                self.estimate(letter, widely)
        for index in (self.bounds.index, self._extras):
            candidates = [x for letter in letters for x in index.by_letter.get(letter, ())]
            self.bounds.algebra.budget.spend(1 + (len(candidates) + len(index.dividing_all)) // 16)
            for bound, term in candidates:
                if widely or not self._divides_by_norm(monomial, term):
                    self._add_cancelling(bound, term, monomial, sign)
            for bound, term in list(index.dividing_all):
                fits = bound.kind == "zero" or bound.terms[term] * sign > 0
                if fits and self._is_promising(bound, term, monomial, widely):
                    self._add_cancelling(bound, term, monomial, sign)
        if widely and (sign < 0 or not self.bounds.is_nonnegative(monomial)):
            self._add_squares(monomial, sign)

    def _divides_by_norm(self, monomial: int, term: int) -> bool:
        """Whether the product would divide by a norm, which is seldom of use."""
        own = self.ring.powers(monomial)
        return any(
            exponent > max(own.get(letter, 0), 0) and self.ring.is_norm_or_trace(letter)
            for letter, exponent in self.ring.powers(term).items()
        )

    def _is_promising(self, bound: Bound, term: int, monomial: int, widely: bool) -> bool:
        """Whether to use a bound whose term divides every monomial, and so fits any row."""
        degree, factor = self.ring.degree, monomial - term
        if len(bound.terms) == 1 or (not widely and self._divides_by_norm(monomial, term)):
            return False
        others = [other + factor for other in bound.terms if other != term]
        if (any if widely else all)(other in self._amounts for other in others):
            return True
        mine = self.ring.powers(monomial)
        if not any(x in mine for other in bound.terms for x in self.ring.powers(other)):
            return monomial == term
        divides = term and degree(factor) + degree(term) == degree(monomial)
        return bool(divides) or any(degree(other) < degree(monomial) for other in others)

    def _add_cancelling(self, bound: Bound, term: int, monomial: int, sign: int) -> None:
        direction = 1 if bound.terms[term] * sign > 0 else -1
        if direction > 0 or bound.kind == "zero":
            amount = self._amounts[monomial] / abs(bound.terms[term])
            self._add(bound, monomial - term, direction, amount)

    def _add(self, bound: Bound, factor: int, direction: int, amount: fmpq) -> None:
        if (bound, factor, direction) in self._columns:
            return
        kind = self.bounds.kind_of(factor)
        if not kind or (kind == "any" and bound.kind != "zero"):
            return
        terms = {term + factor: value * direction for term, value in bound.terms.items()}
        if any(self.ring.degree(monomial) > self._max_degree for monomial in terms):
            return
        self._columns.add((bound, factor, direction))
        self.bounds.algebra.budget.spend(1 + len(terms) // 4)
        for monomial, value in terms.items():
            self._open_row(monomial, amount * abs(value))
        strict = {STRICT: fmpq(1)} if self.kind == bound.kind == kind == "pd" else {}
        self._programme.add({**terms, **strict}, (bound, factor, direction))

    def _open_row(self, monomial: int, amount: fmpq) -> None:
        if monomial not in self._amounts:
            self._amounts[monomial] = amount
            self._add(self._one, monomial, 1, amount)

    def _add_squares(self, middle: int, sign: int) -> None:
        """Add 2st <= s^2 + t^2 for each two rows s^2 and t^2, weighted as the rows suggest."""
        self.bounds.algebra.budget.spend(len(self._amounts) // 32)
        for end, amount in list(self._amounts.items()):
            if end == middle or 2 * middle - end not in self._amounts:
                continue
            steps = self.ring.powers(end - middle).items()
            s = sum(self.ring.monomial(letter) * step for letter, step in steps if step > 0)
            t = s - (end - middle)
            for ratio in dict.fromkeys([fmpq(1), self._amounts[middle] / (2 * amount)]):
                self._add_square({s: fmpq(1), t: sign * ratio}, middle - s - t)

    def _add_square(self, root: Terms, factor: int) -> None:
        key = frozenset(root.items())
        if key not in self.bounds.squares:
            self.bounds.squares[key] = self.bounds.square(root)
        self._add(self.bounds.squares[key], factor, 1, fmpq(1))

    def _add_extras(self) -> None:
        for root, monomial in self._completed_squares():
            self._add_square(root, monomial)
        used = dict.fromkeys(label[0] for label in self._programme.labels if label)
        sums = [x for x in used if x.kind != "zero" and len(x.terms) > 1][:MAX_PRODUCTS]
        own = set(self.ring.letters_in(self._amounts))
        factors = (
            bound
            for bound in self.bounds.assumptions
            if 1 < len(bound.terms) < 4 and own.issuperset(self.ring.letters_in(bound.terms))
        )
        for factor in islice(factors, MAX_FACTORS):
            for bound in dict.fromkeys([*sums, factor]):
                self._extras.add(self.bounds.product(factor, bound))

    def _completed_squares(self) -> Iterator[tuple[Terms, int]]:
        """Complete the square in each letter in turn, and yield its root and coefficient."""
        rest = self.target
        for letter in self.ring.letters_in(rest):
            x = self.ring.monomial(letter)
            exponents = {m: self.ring.powers(m).get(letter, 0) for m in rest}
            leading = [m for m, exponent in exponents.items() if exponent not in (0, 1)]
            if len(leading) != 1 or exponents[leading[0]] != 2 or rest[leading[0]] < 0:
                continue
            a, weight = leading[0] - 2 * x, rest[leading[0]]
            if self.bounds.kind_of(a) == "pd":
                linear = (m for m, exponent in exponents.items() if exponent == 1)
                root = {x: fmpq(1)} | {m - x - a: rest[m] / (2 * weight) for m in linear}
                yield root, a
                rest = difference(rest, product({a: weight}, product(root, root)))

    def _fact(self, weights: list[tuple[tuple[Bound, int, int] | None, fmpq]]) -> Fact:
        bounds, parts, equations = self.bounds, [], []
        for (bound, factor, direction), weight in ((x, w) for x, w in weights if x):
            if bound.kind == "zero":
                equations.append(once(bound.fact(), self.ring.write({factor: -direction * weight})))
            else:
                parts.append(bounds.times(bounds.term_fact(factor, weight), bound.fact()))
        return bounds.restate(bounds.sum(parts), self.goal, self.kind, equations)
