"""A point that meets the constraints, and the ways to move on from it."""

import math
from typing import NamedTuple, NoReturn

import numpy as np

from solvers.arrays import EPS, Array
from solvers.driver.constraints import Normals, noise, normals_of, restore, typical
from solvers.model import OUTSIDE_DOMAIN, Model, Point

MAX_CUTS, MAX_BENDS, MAX_EXTENSIONS = 40, 4, 40
# A Newton step gains half of what its slope promises. If it gains this share, it was too short.
TOO_SHORT = 0.56
WIDE, MAX_SHORTENING = 30, 8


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
        is_round: Whether the units are all 1.
        kept: The share of its step that the latest line search cut back to.
        hit_edge: Whether the latest line search left the domain.
    """

    def __init__(self, model: Model, units: Array) -> None:
        self.model, self.units = model, units
        self.level: Array | float = 0.0
        self._failed_bends = 0
        self.normals: Normals | None = None
        self.least_reach: Array | float = 0.0
        self.hit_edge, self.kept, self.is_round = False, 1.0, True

    def rescale(self, units: Array, point: Point) -> None:
        """Measure distances in these units, if they differ widely within the constraints."""
        backward = point.slopes().backward
        assert backward
        tied = units[backward(abs(noise(len(point.constraints))[0])) != 0]
        if len(tied) and (not self.is_round or tied.max() > WIDE * tied.min()):
            self.units = units if self.is_round else np.sqrt(self.units * units)
            self.is_round = False

    def normals_at(self, point: Point) -> Normals:
        return normals_of(point.slopes(), len(point.constraints), self.units)

    def moved(self, origin: Iterate, step: Array) -> Iterate:
        """The point after a step along the surface, brought back onto it."""
        model, x = self.model, origin.x + step
        if self.normals is None:
            return evaluate(model, x)
        if model.retract and self.is_round:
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
            return Iterate(x, math.inf, _OFF_CONSTRAINTS)
        return _checked(*restored) if at is model.at else evaluate(model, restored[0])

    def line_search(self, origin: Iterate, step: Array, slope: float, slack: float) -> Iterate:
        """A lower point along a step, on which the objective first falls at the rate `slope`."""
        length, too_long, self.hit_edge = 1.0, math.inf, False
        for cuts in range(MAX_CUTS):
            best = self._stepped(origin, length * step if cuts else step)
            promised = length * slope
            if best.objective > origin.objective + slack - 0.05 * promised and cuts < MAX_BENDS:
                best = min(
                    best, self._bent(origin, length * step, best), key=lambda at: at.objective
                )
            drop = origin.objective - best.objective
            if drop + slack >= 0.05 * promised:
                break
            self.hit_edge |= best.point is _OFF_DOMAIN
            # The vertex of the parabola through what is known, and ever bolder if that fails.
            share = 0.5 if drop == -math.inf else max(0.1, promised / (promised - drop) / 2)
            length, too_long = length * share / 2 ** max(cuts - 3, 0), length
        else:
            return best
        self.kept = length
        if drop < TOO_SHORT * promised or drop < 1e6 * slack:
            return best
        for _ in range(MAX_EXTENSIONS):
            length *= 4 if drop > 0.9 * length * slope else 2
            if length >= too_long:
                break
            trial = self._stepped(origin, length * step)
            gain = best.objective - trial.objective
            if gain > 0:
                best, drop = trial, drop + gain
            if not gain > 0.1 * drop:
                break
        return best

    def _stepped(self, origin: Iterate, step: Array) -> Iterate:
        """The point after a step that is kept within the model's strides."""
        most = self.model.strides
        if most is not None and (excess := (abs(step) / most).max()) > 1:
            # Shortening keeps the direction, but one wild entry must not hold back all the others.
            step = (step / min(excess, MAX_SHORTENING)).clip(-most, most)
        return self.moved(origin, step)

    def _bent(self, origin: Iterate, step: Array, straight: Iterate) -> Iterate:
        """The end of a curved path that starts along the step, which may get further."""
        if straight.objective < math.inf:
            # Blocks that move to their closed forms follow the floor of a valley.
            return swept(self.model, straight.x) if isinstance(self.level, float) else straight
        if straight.point is _OFF_CONSTRAINTS or self._failed_bends > 2:
            return straight
        # Unknowns that would pass through 0 approach it exponentially.
        ratio = step / origin.x
        slowed = origin.x * (0.5 * np.exp(np.maximum(2 * ratio + 1, -6)) - 1)
        bent = self._stepped(origin, np.where((ratio < -0.5) & (origin.x != 0), slowed, step))
        self._failed_bends += 1 if bent.objective == math.inf else -10
        return bent


def swept(model: Model, x: Array) -> Iterate:
    """The point after each block has moved to its closed form."""
    try:
        return evaluate(model, model.sweep(x)) if model.sweep else _outside(x)
    except OUTSIDE_DOMAIN:
        return _outside(x)


def rounding(magnitude: float, size: float) -> float:
    """What rounding may change in an objective of this magnitude, at unknowns of this size."""
    return 8 * EPS * (magnitude + size * (math.sqrt(magnitude) + 8 * EPS * size))


def _checked(x: Array, point: Point) -> Iterate:
    objective = float(point.objective)
    return Iterate(x, objective, point) if math.isfinite(objective) else _outside(x)


def _outside(x: Array) -> Iterate:
    return Iterate(x, math.inf, _OFF_DOMAIN)


def _no_slopes() -> NoReturn:
    raise FloatingPointError("the point is outside the domain")


_OFF_DOMAIN = Point(math.inf, math.inf, _no_slopes)
_OFF_CONSTRAINTS = Point(math.inf, math.inf, _no_slopes)
