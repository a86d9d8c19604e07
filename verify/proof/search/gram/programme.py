"""The search for multipliers at one value of the constants, as a semidefinite program."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from verify.proof.search.budget import Budget

TOLERANCE, LARGEST, WEIGHT = 1e-6, 1e3, 1e-4
Numbers = Mapping[Hashable, float]


@cache
def _libraries() -> tuple[Any, Any]:
    """Loaded on first use, since most claims need no program."""
    import clarabel
    from scipy.sparse import csc_array

    return clarabel, csc_array


class Programme:
    """The goal less a combination of the columns has to be a semidefinite form of this order.

    A key (i, j) with i <= j is a place of its matrix, and every other coefficient has to vanish.
    The multipliers of the first `signed` columns may not be negative.
    """

    def __init__(
        self, goal: Numbers, columns: Sequence[Numbers], order: int, signed: int, budget: Budget
    ) -> None:
        self.order, self.signed, self.budget = order, signed, budget
        places = [(i, j) for j in range(order) for i in range(j + 1)]
        keys = dict.fromkeys([*places, *goal, *(key for column in columns for key in column)])
        table = np.array([[column.get(key, 0.0) for column in (*columns, goal)] for key in keys])
        self._diagonal = np.array([float(i == j) for i, j in places])
        table[: len(places)][self._diagonal == 0] /= np.sqrt(2)
        largest = abs(table).max(axis=0)
        self._scales = np.where(largest > 0, largest, 1)
        self._form, self._zeros = np.split(table / self._scales, [len(places)])

    def solve(
        self,
        used: Sequence[int],
        equations: Sequence[Sequence[float]] = (),
        costs: Sequence[float] | None = None,
    ) -> Any:
        """The multipliers of the used columns in units of their size, or None if there are none.

        An equation has a coefficient for each used column, and then a constant term. Every
        condition is loosened by one slack, which is minimised, so the program has an interior.
        """
        clarabel, sparse = _libraries()
        self.budget.spend(40 + self.order**2 + 2 * len(used))
        chosen, count = [*used, -1], len(used)
        extra = np.reshape(equations, (-1, count + 1)) / self._scales[chosen]
        extra[:, -1] *= -1
        extra /= abs(extra).max(axis=1, keepdims=True)
        zeros = np.vstack([self._zeros[:, chosen], extra])
        lower = [0 if k < self.signed else LARGEST for k in used]
        rows = [
            zeros,
            -zeros,
            np.c_[-np.eye(count), lower],
            np.c_[np.eye(count), [LARGEST] * count],
        ]
        table = np.vstack([*rows, np.zeros(count + 1), self._form[:, chosen]])
        linear = len(table) - len(self._form)
        matrix = np.c_[table[:, :-1], -np.r_[np.ones(linear), self._diagonal]]
        cones = [clarabel.NonnegativeConeT(linear), clarabel.PSDTriangleConeT(self.order)]
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 60, 1
        settings.chordal_decomposition_enable = False
        objective = np.r_[np.zeros(count) if costs is None else WEIGHT * np.array(costs), 1]
        problem = sparse((count + 1, count + 1)), objective, sparse(matrix), table[:, -1], cones
        *multipliers, slack = clarabel.DefaultSolver(*problem, settings).solve().x
        return np.array(multipliers) if slack < TOLERANCE or costs is not None else None

    def unscaled(self, column: int, multiplier: float) -> float:
        return float(multiplier * self._scales[-1] / self._scales[column])
