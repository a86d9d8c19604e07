"""Write a sparse vector as a nonnegative combination of columns, in rational arithmetic.

This is the first phase of the revised simplex method, with Bland's rule. Columns may be added
between runs, and the dual prices say which rows the next ones should cover.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

from flint import fmpq

from verify.proof.search.budget import Budget

Vector = dict[Any, fmpq]
_OPERATIONS_PER_STEP, _ZERO = 32, fmpq(0)
# A strict goal asks for a little of this row, which only a strict column supplies.
STRICT, A_LITTLE = "strict", fmpq(1, 10**9)


class Simplex:
    def __init__(self, target: Mapping[Any, fmpq], budget: Budget) -> None:
        self.budget = budget
        self.labels: list[Any] = []
        self.prices: Vector = {row: fmpq(1 if x > 0 else -1) for row, x in target.items()}
        self._columns: list[Mapping[Any, fmpq]] = []
        self._columns_by_row: dict[tuple[Hashable, bool], list[int]] = defaultdict(list)
        # Each row has a place in the basis. An artificial column holds it until a real one does.
        self._basic: dict[Hashable, int] = {}
        self._useless: set[int] = set()  # columns that gain nothing at the present prices
        self._values: Vector = {row: abs(x) for row, x in target.items()}
        self._inverse: dict[Hashable, Vector] = {row: {row: x} for row, x in self.prices.items()}

    def add(self, column: Mapping[Any, fmpq], label: Any) -> None:
        for row, x in column.items():
            self._columns_by_row[row, x > 0].append(len(self._columns))
        self._columns.append(column)
        self.labels.append(label)

    def solve(self) -> list[tuple[Any, fmpq]] | None:
        """The labels of the columns that are used, with their weights."""
        while any(place not in self._basic for place in self._values):
            entering = self._entering()
            if entering is None:
                return None
            self._pivot(*entering)
        used = sorted((self._basic[place], x) for place, x in self._values.items())
        return [(self.labels[index], x) for index, x in used]

    def _entering(self) -> tuple[int, fmpq] | None:
        prices = self.prices
        useful = {index for row, y in prices.items() for index in self._columns_by_row[row, y > 0]}
        self.budget.spend(1 + len(useful) // _OPERATIONS_PER_STEP)
        for index in sorted(useful - self._useless):
            gain = _ZERO
            for row, x in self._columns[index].items():
                if row in prices:
                    gain += x * prices[row]
            if gain > _ZERO:
                return index, gain
            self._useless.add(index)
        return None

    def _pivot(self, index: int, gain: fmpq) -> None:
        direction: Vector = {}
        for row, x in self._columns[index].items():
            _add(direction, self._inverse.setdefault(row, {row: fmpq(1)}), x)
        # An artificial column that is at zero must stay there, so it leaves at the first chance.
        idle = (p for p in direction if p not in self._basic and p not in self._values)
        place = next(idle, None)
        if place is None:
            place = min(
                (p for p, x in direction.items() if x > 0),
                key=lambda p: (self._values.get(p, 0) / direction[p], self._basic.get(p, -1)),
            )
        pivot = direction[place]
        direction[place] = pivot - 1
        work = len(self._inverse) // 8
        for row, vector in self._inverse.items():
            if place in vector:
                factor = -vector[place] / pivot
                _add(self.prices, {row: gain}, factor)
                _add(vector, direction, factor)
                work += len(direction)
        if place in self._values:
            _add(self._values, direction, -self._values[place] / pivot)
        self._basic[place] = index
        self._useless = set(self._basic.values())
        self.budget.spend(work // _OPERATIONS_PER_STEP)


def sign_programme(goal: Mapping[Any, fmpq], kind: str, budget: Budget) -> Simplex:
    """The programme for a "psd" or "pd" goal. Its column None is the slack of STRICT."""
    programme = Simplex({**goal, **({STRICT: A_LITTLE} if kind == "pd" else {})}, budget)
    programme.add({STRICT: fmpq(-1)}, None)
    return programme


def _add(target: Vector, source: Mapping[Any, fmpq], factor: fmpq) -> None:
    for key, x in source.items():
        if total := target.get(key, _ZERO) + factor * x:
            target[key] = total
        else:
            target.pop(key, None)
