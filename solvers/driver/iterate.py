"""A point that meets the constraints, and the ways to move on from it."""

import math
from typing import NamedTuple

import numpy as np

from solvers.arrays import EPS, Array
from solvers.driver.constraints import Normals, normals_of, restore, typical
from solvers.model import OUTSIDE_DOMAIN, Model, Point

MAX_CUTS, MAX_EXTENSIONS = 40, 40
# A Newton step gains half of what its slope promises. If it gains this share, it was too short.
TOO_SHORT = 0.56


class Iterate(NamedTuple):
    """The unknowns and the model's values at them. Outside the domain, the objective is inf."""

    x: Array
    objective: float
    point: Point


def evaluate(model: Model, x: Array) -> Iterate:
    try:
        return _checked(x, model.at(x))
    except OUTSIDE_DOMAIN:
        return _outside(x)


class Surface:
    """The set on which the constraints equal `level`, with its normals at the current iterate.

    Attributes:
        units: The scale of each unknown, in which distances to nonlinear constraints are measured.
        least_reach: The size of each constraint's terms, for unknowns as large as the first ones.
        kept: The share of its step that the latest line search cut back to.
        hit_edge: Whether the latest line search left the domain.
    """

    def __init__(self, model: Model, units: Array) -> None:
        self.model, self.units = model, units
        self.level: Array | float = 0.0
        self.normals: Normals | None = None
        self.least_reach: Array | float = 0.0
        self.hit_edge, self.kept = False, 1.0

    def normals_at(self, point: Point) -> Normals:
        return normals_of(point.slopes(), len(point.constraints), self.units)

    def moved(self, origin: Iterate, step: Array) -> Iterate:
        """The point after a step along the surface, brought back onto it."""
        model, x = self.model, origin.x + step
        if self.normals is None:
            return evaluate(model, x)
        if model.retract and isinstance(self.level, float):
            try:
                return evaluate(model, model.retract(x))
            except OUTSIDE_DOMAIN:
                return _outside(x)
        if model.linear_constraints:
            sizes = abs(origin.x) + abs(step)
            at, renewed, reach = model.at, None, self.normals.reach(sizes + 1e-4 * typical(sizes))
        else:
            at, renewed = model.feasibility or model.at, self.normals_at
            reach = self.normals.reach(abs(origin.x)) + self.least_reach
        try:
            restored = restore(at, x, self.normals, renewed, reach, self.level)
        except OUTSIDE_DOMAIN:
            restored = None
        if restored is None:
            return _outside(x)
        return _checked(*restored) if at is model.at else evaluate(model, restored[0])

    def line_search(self, origin: Iterate, step: Array, slope: float, noise: float) -> Iterate:
        """A lower point along a step, on which the objective first falls at the rate `slope`."""
        length, too_long, self.hit_edge = 1.0, math.inf, False
        for cuts in range(MAX_CUTS):
            best = self.moved(origin, length * step if cuts else step)
            drop, promised = origin.objective - best.objective, length * slope
            if drop + noise >= 0.05 * promised:
                break
            self.hit_edge |= drop == -math.inf
            # The vertex of the parabola through what is known, and ever bolder if that fails.
            share = 0.5 if drop == -math.inf else max(0.1, promised / (promised - drop) / 2)
            length, too_long = length * share / 2 ** max(cuts - 3, 0), length
        else:
            return best
        self.kept = length
        if drop < TOO_SHORT * promised or drop < 1e6 * noise:
            return best
        for _ in range(MAX_EXTENSIONS):
            length *= 4 if drop > 0.9 * length * slope else 2
            if length >= too_long:
                break
            trial = self.moved(origin, length * step)
            gain = best.objective - trial.objective
            if gain > 0:
                best, drop = trial, drop + gain
            if not gain > 0.1 * drop:
                break
        return best


def rounding(magnitude: float, size: float) -> float:
    """What rounding may change in an objective of this magnitude, at unknowns of this size."""
    return 8 * EPS * (magnitude + size * (math.sqrt(magnitude) + 8 * EPS * size))


def _checked(x: Array, point: Point) -> Iterate:
    objective = float(point.objective)
    return Iterate(x, objective, point) if math.isfinite(objective) else _outside(x)


def _outside(x: Array) -> Iterate:
    return Iterate(x, math.inf, _NOWHERE)


def _no_slopes():  # type: ignore[no-untyped-def]
    raise FloatingPointError("the point is outside the domain")


_NOWHERE = Point(math.inf, math.inf, _no_slopes, np.empty(0))
