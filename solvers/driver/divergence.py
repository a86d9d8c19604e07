"""Telling a minimum from a point on the way to an infimum that is never reached."""

import math

import numpy as np

from solvers.arrays import Array, norm
from solvers.driver.iterate import Iterate, Surface, evaluate
from solvers.driver.local import LocalModel
from solvers.driver.step import Step
from solvers.model import Model

# Rises of the objective as shares of its magnitude: what counts as none, and as a clear one.
LEVEL, CLEAR = 1e-13, 1e-6
FAR, FAR_BELOW = 1e70, -1e120

UNBOUNDED = "The problem is unbounded: the objective keeps falling as the unknowns grow."
NOT_ATTAINED = (
    "The infimum is not attained: the objective levels off as the unknowns grow without limit, "
    "as it does when classes are separable, or a variance tends to 0. Add a penalty on the "
    "unknowns. If the problem is not convex, another start may lead to a minimum."
)
AT_EDGE = (
    "The objective keeps falling towards the edge of its domain, so it is unbounded or its "
    "infimum is not attained. Add a penalty or a barrier that keeps the unknowns from that edge."
)


class Diverges(Exception):
    """The run is on its way to no minimum, for the cause in the message."""


class LevelsOff(Diverges):
    """It does so with ever smaller gains."""


class Divergence:
    """Watches a run from its `first` feasible iterate. Each check raises `Diverges`."""

    def __init__(self, local: LocalModel, first: Iterate) -> None:
        self.local, self.first, self.first_extent = local, first, norm(first.x)
        self._first_size: float | None = None
        self._growing_steps = 0

    def check_step(self, here: Iterate, step: Step, last_slope: float) -> None:
        """Look ahead where the gains are tiny, and yet fall only slowly."""
        if self._first_size is None:
            self._first_size = self.local.size
        if 1e-4 * last_slope < step.slope < 1e-8 * self._largest_magnitude():
            self._look_ahead(here, step)

    def check_move(self, previous: Iterate, here: Iterate, step: Step, last_slope: float) -> None:
        """Look back at how far the unknowns have grown."""
        extent = norm(here.x)
        if step.slope < 1e-6 * self.local.magnitude and extent > 1.1 * norm(previous.x):
            self._growing_steps += 1
        elif step.slope < 1e-4 * last_slope:
            self._growing_steps = 0
        if extent > FAR or here.objective < FAR_BELOW:
            falling = previous.objective - here.objective > CLEAR * self._largest_magnitude()
            raise Diverges(UNBOUNDED) if falling else LevelsOff(NOT_ATTAINED)
        if step.is_flat and extent > 1e3 * self.first_extent:
            # So long a way for so little can only be along a direction with no curvature.
            travelled = step.squared_length * (extent / norm(step.direction)) ** 2
            if travelled > 1e14 * (self.first.objective - here.objective) > 0:
                raise Diverges(UNBOUNDED)

    def check_critical(self, here: Iterate, step: Step, edge_hits: int) -> None:
        """Rule out the other causes that a small residual can have."""
        local = self.local
        self._look_ahead(here, step)
        if self._growing_steps > 5:
            raise LevelsOff(NOT_ATTAINED)
        first_size = local.size if self._first_size is None else self._first_size
        if local.size > 1e10 * max(first_size, math.sqrt(self._largest_magnitude())):
            # The curvature has grown until only rounding holds the objective up.
            raise Diverges(AT_EDGE)
        # If only the size of the unknowns made the residual small, it is an exact fit or an edge.
        is_doubtful = edge_hits and step.slope > 1e4 * local.tol**2 * local.magnitude
        if is_doubtful and local.surface.moved(here, 4 * step.direction).objective == math.inf:
            raise Diverges(AT_EDGE)

    def _look_ahead(self, here: Iterate, step: Step) -> None:
        local, direction = self.local, step.direction
        if not local.magnitude and not local.size:
            # Everything has underflowed, and only the way here is left to look along.
            direction = (here.x - self.first.x) / 100
        if (
            (abs(direction) > 1e-4 * abs(here.x)).any()
            and _levels_off(local.surface, self.first, here, direction, local.magnitude)
            and not is_held_by_edge(local.model, here, step)
        ):
            raise LevelsOff(NOT_ATTAINED)

    def _largest_magnitude(self) -> float:
        return max(self.first.point.magnitude, self.local.magnitude)


def _levels_off(
    surface: Surface, start: Iterate, here: Iterate, step: Array, magnitude: float
) -> bool:
    """Whether the objective never rises far out along one way of the step, but does the other way.

    Around a minimum it rises both ways, and along a flat direction neither way.
    """

    def moved(length: float) -> Iterate:
        # Curved constraints can bend a long step back, and then it shows nothing.
        trial = surface.moved(here, length * step)
        far = norm(trial.x - here.x) >= 0.5 * abs(length) * norm(step)
        return trial if far else trial._replace(objective=math.inf)

    clear = here.objective + CLEAR * magnitude
    for length in (1e2, 1e4):
        ahead, behind = moved(length), moved(-length)
        if behind.objective < ahead.objective:
            ahead, behind, length = behind, ahead, -length
        if ahead.objective > here.objective + LEVEL * magnitude:
            return False
        # Far behind, the objective may have passed a pole, so look level with the start too.
        back = (start.x - here.x) @ step / (step @ step)
        if behind.objective > clear or (abs(back) <= abs(length) and moved(back).objective > clear):
            # The further out, the more a small error in the direction adds.
            for times, share in ((4, LEVEL), (32, CLEAR), (256, CLEAR)):
                nearer, ahead = ahead, moved(times * length)
                if ahead.objective > nearer.objective + share * nearer.point.magnitude:
                    return False
            return True
    return False


def is_held_by_edge(model: Model, here: Iterate, step: Step) -> bool:
    """Whether a step only looks short because the curvature is huge at the edge of the domain.

    That is so if it multiplies an unknown that cannot pass through 0, as in x log(x) near 0.
    """
    growing = step.direction * here.x > 2 * here.x * here.x
    if not growing.any():
        return False
    return evaluate(model, np.where(growing, -here.x, here.x)).objective == math.inf
