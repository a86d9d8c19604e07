"""Exact multipliers, as rational functions of the constants, and the squares that they leave.

A few columns are kept that suffice at each sampled value of the constants. Linear equations then
fix their multipliers one by one: first those that must hold, and then any that keeps the program
feasible at every sample, such as that an entry vanishes or that a minor is at its largest.
"""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify.proof.search.budget import Budget
from verify.proof.search.gram.programme import Programme
from verify.proof.search.gram.ratios import Point, Ratio

MAX_UNKNOWNS, MAX_SPARE, MAX_TERMS, PROGRAMMES, ROUNDS = 24, 2, 150, 5, 2
Key = Hashable
Column = dict[Key, Ratio]
Matrix = list[list[Ratio]]
Square = tuple[Ratio, list[Ratio]]  # a weight, and the coefficients of the vector that is squared


class Solution(NamedTuple):
    multipliers: dict[int, Ratio]
    squares: list[Square]


class Multipliers:
    """The last `MAX_UNKNOWNS` variables of the ring stand for multipliers, and are 0 in a sample.

    The multipliers of the `signed` columns may not be negative, and those of the `free` ones may.
    """

    def __init__(
        self,
        goal: Column,
        signed: list[Column],
        free: list[Column],
        order: int,
        ring: fmpq_mpoly_ctx,
        samples: Sequence[Point],
        budget: Budget,
    ) -> None:
        self.goal, self.columns, self.signed = goal, signed + free, len(signed)
        self.order, self.ring, self.samples, self.budget = order, ring, samples, budget
        self._first = ring.nvars() - MAX_UNKNOWNS
        self._zero = Ratio(ring.constant(0))
        self._programmes: dict[int, Programme] = {}
        self._used: list[int] = []
        self._seen: set[str] = set()
        self._tested = list(range(min(PROGRAMMES, len(samples))))
        self._missed: list[int] = []
        """The samples at which a solution had a wrong sign. One is tested in the next round."""

    def solutions(self) -> Iterator[Solution]:
        """Each has the right signs at the samples. Whether it has them everywhere is not known."""
        for _ in range(ROUNDS):
            if (used := self._support()) is None or len(used) > MAX_UNKNOWNS - MAX_SPARE:
                return
            yield from self._with_columns(used)
            # The fewest columns may need a division by L - mu, where one more like them does not.
            keys = [self.columns[k].keys() for k in used]
            others = (k for k in range(self.signed) if k not in used)
            if spare := [k for k in others if any(self.columns[k].keys() <= x for x in keys)]:
                yield from self._with_columns(used + spare[:MAX_SPARE])
            missed = [sample for sample in self._missed if sample not in self._tested]
            if not (missed and self.signed):
                return
            self._tested.insert(0, missed[0])

    def _with_columns(self, used: list[int]) -> Iterator[Solution]:
        self._used, rest = used, dict(self.goal)
        unknowns = [Ratio(self.ring.gen(self._first + k)) for k in range(len(used))]
        for index, unknown in zip(used, unknowns, strict=True):
            for key, value in self.columns[index].items():
                rest[key] = rest.get(key, self._zero) - unknown * value
        places = range(self.order)
        matrix = [[self._zero] * self.order for _ in places]
        for i, j in filter(rest.__contains__, combinations_with_replacement(places, 2)):
            matrix[i][j] = matrix[j][i] = rest.pop((i, j)) * fmpq(1, 1 if i == j else 2)
        yield from self._search([unknowns, list(rest.values()), *matrix], [])

    def _programme(self, sample: int) -> Programme:
        if sample not in self._programmes:
            self.budget.spend(sum(map(len, self.columns)) // 4)
            goal, *columns = (
                {key: value.at(self.samples[sample]) for key, value in column.items()}
                for column in (self.goal, *self.columns)
            )
            self._programmes[sample] = Programme(
                goal, columns, self.order, self.signed, self.budget
            )
        return self._programmes[sample]

    def _support(self) -> list[int] | None:
        """Few columns that suffice at every sample, with the simplest preferred."""
        every, free = list(range(len(self.columns))), list(range(self.signed, len(self.columns)))
        kept: list[int] = []

        def suffice(used: list[int], *samples: int) -> bool:
            return all(self._programme(s).solve([*used, *free]) is not None for s in samples)

        for count, sample in enumerate(self._tested if self.signed else (), 1):
            if kept and suffice(kept, sample):
                continue
            if not suffice(every[: self.signed], sample):
                return None
            costs = [0 if k in kept or k in free else 1 + k / self.signed for k in every]
            sizes = self._programme(sample).solve(every, costs=costs)[: self.signed]
            for least in (1e-2, 1e-4, -1):
                more = [int(k) for k in np.argsort(-sizes) if sizes[k] > least and k not in kept]
                if least < 0 or suffice(kept + more, sample):
                    break
            for k in reversed(more):
                fewer = [other for other in more if other != k]
                more = fewer if suffice(kept + fewer, sample) else more
            if kept:  # the new columns may replace earlier ones
                for k in reversed(kept):
                    fewer = [other for other in kept if other != k]
                    kept = fewer if suffice(fewer + more, *self._tested[:count]) else kept
            kept += more
        return kept + free

    def _search(self, state: Matrix, chosen: list[Ratio]) -> Iterator[Solution]:
        """The rows of the state: the multipliers, what has to vanish, and those of the matrix."""
        while forced := next(_forced(state), None):
            if not self._unknowns(forced.top):
                return
            state = self._imposed(state, forced)
        multipliers, _, *matrix = state
        if (key := str([self._used, *((x.top, x.bottom) for x in multipliers)])) in self._seen:
            return
        self._seen.add(key)
        if not any(self._unknowns(x.top) for x in multipliers):
            signed = {k: x for k, x in zip(self._used, multipliers, strict=True) if k < self.signed}
            squares = list(self._squares(matrix))
            signs = [x.top * x.bottom for x in (*signed.values(), *(w for w, _ in squares))]
            missed = [k for k, at in enumerate(self.samples) if any(x(*at) < 0 for x in signs)]
            self._missed += missed
            if not missed and not any(x for row in matrix for x in row):
                yield Solution(signed, squares)
            return
        if (centre := self._feasible(chosen)) is None:
            return
        tried = set()
        for equation in self._candidates(state, centre):
            if self._is_linear(equation) and (text := str(equation)) not in tried:
                tried.add(text)
                fixed = Ratio(equation)
                yield from self._search(self._imposed(state, fixed), [*chosen, fixed])

    def _feasible(self, equations: list[Ratio]) -> list[float] | None:
        """The multipliers at the last sample, if all samples have some that meet the equations."""
        places = range(self._first, self._first + len(self._used))
        rows = [[*map(e.top.derivative, places), e.top] for e in equations]
        for sample in self._tested:
            numbers = [[float(x(*self.samples[sample])) for x in row] for row in rows]
            programme = self._programme(sample)
            if (found := programme.solve(self._used, [*filter(any, numbers)])) is None:
                return None
        return list(map(programme.unscaled, self._used, found))

    def _candidates(self, state: Matrix, centre: list[float]) -> Iterator[fmpq_mpoly]:
        """Polynomials that may be set to 0, the plainest first."""
        multipliers, _, *matrix = state
        pairs = zip(multipliers, centre, strict=True)
        unknown, near = next((x, near) for x, near in pairs if self._unknowns(x.top))
        rounded = (Fraction(near).limit_denominator(limit) for limit in (1, 12, 1000))
        numbers = [unknown.top - unknown.bottom * fmpq(*q.as_integer_ratio()) for q in rounded]
        if not self._first:
            yield from numbers
        entries = [x for i, row in enumerate(matrix) for x in row[:i]]
        diagonal = [row[i] for i, row in enumerate(matrix)]
        for x in (*diagonal, *entries, *multipliers):
            yield from (factor for factor, _ in x.top.factor()[1])
        for minor in self._minors(matrix):
            slopes = map(minor.derivative, self._unknowns(minor))
            yield from (factor for p in (*slopes, minor) for factor, _ in p.factor()[1])
        yield from numbers

    def _minors(self, matrix: Matrix) -> Iterator[fmpq_mpoly]:
        """The principal minors of order 2, and then the leading ones of higher order."""
        for i, j in combinations(range(self.order), 2):
            self.budget.spend(2)
            yield (matrix[i][i] * matrix[j][j] - matrix[i][j] * matrix[i][j]).top
        minor = Ratio(self.ring.constant(1))
        for pivot, _ in self._squares([list(row) for row in matrix]):
            minor *= pivot
            yield minor.top

    def _squares(self, matrix: Matrix) -> Iterator[Square]:
        """Take squares out of the matrix, in place, dividing by as little as can be."""
        while places := [i for i, row in enumerate(matrix) if row[i]]:
            self.budget.spend(sum(len(x) for row in matrix for x in row if x) // 2)
            if any(len(x) > MAX_TERMS for row in matrix for x in row):
                return
            roots = {i: [x and x / matrix[i][i] for x in matrix[i]] for i in places}
            i = min(places, key=lambda i: (max(len(x.bottom) for x in roots[i]), len(matrix[i][i])))
            pivot_row = matrix[i]
            for j, factor in enumerate(roots[i]):
                if factor:
                    matrix[j] = [
                        x - (y and y * factor) for x, y in zip(matrix[j], pivot_row, strict=True)
                    ]
            yield pivot_row[i], roots[i]

    def _imposed(self, state: Matrix, equation: Ratio) -> Matrix:
        """The state once the equation has been solved for one unknown."""
        self.budget.spend(sum(len(x) for row in state for x in row if x) // 8)
        place = min(self._unknowns(equation.top), key=lambda k: len(equation.top.derivative(k)))
        step = equation / equation.slope(place)
        return [
            [x - x.slope(place) * step if x.top.degrees()[place] > 0 else x for x in row]
            for row in state
        ]

    def _unknowns(self, polynomial: fmpq_mpoly) -> list[int]:
        degrees = polynomial.degrees()
        return [k for k in range(self._first, self._first + len(self._used)) if degrees[k] > 0]

    def _is_linear(self, polynomial: fmpq_mpoly) -> bool:
        unknowns = self._unknowns(polynomial)
        return bool(unknowns) and not any(
            self._unknowns(polynomial.derivative(k)) for k in unknowns
        )


def _forced(state: Matrix) -> Iterator[Ratio]:
    """What has to vanish and does not yet. A row does, where its diagonal entry is 0."""
    _, zeros, *matrix = state
    yield from filter(None, zeros)
    yield from (x for i, row in enumerate(matrix) if not row[i] for x in row if x)
