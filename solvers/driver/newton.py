"""One run of a damped Newton method on the constraints, to a local minimum.

Every iterate is in the domain and meets the constraints, so the objective alone judges a step.
The residual is the Newton decrement, relative to the objective's terms and to the unknowns. It is
the same in any units, and its square is about the relative decrease that is left.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from solvers import trust_region
from solvers.arrays import Array, norm
from solvers.driver.dense import MAX_SPECTRUM
from solvers.driver.divergence import is_held_by_edge, levels_off
from solvers.driver.feasibility import Infeasible, approach, approach_from_anywhere
from solvers.driver.iterate import Iterate, Surface, evaluate, rounding
from solvers.driver.local import LocalModel
from solvers.driver.matrix_free import TooManyProducts
from solvers.driver.step import Step
from solvers.driver.sweeps import sweep_while_fast
from solvers.errors import ConvergenceError
from solvers.model import OUTSIDE_DOMAIN, Model

# The least damping, which keeps rounding from moving a step far along a flat direction, and what
# it may fall to where the objective still falls along such a direction.
LEAST_DAMPING, LAST_DAMPING = 1e-12, 1e-16
FAR, FAR_BELOW = 1e70, -1e120
MAX_SWEEPS, MAX_IDLE_STEPS, MAX_BLOCKED_STEPS = 50, 12, 150

UNBOUNDED = "The problem is unbounded: the objective keeps falling as the unknowns grow."
NOT_ATTAINED = (
    "The infimum is not attained: the objective levels off as the unknowns grow without limit, "
    "as it does when classes are separable. Add a penalty on the unknowns."
)
AT_EDGE = (
    "The objective keeps falling towards the edge of its domain, so it is unbounded or its "
    "infimum is not attained. Add a penalty or a barrier that keeps the unknowns from that edge."
)


class Unbounded(ConvergenceError):
    """The objective falls along a path that has no end in the domain."""


class Progress(NamedTuple):
    objective: float
    residual: float


@dataclass(frozen=True)
class Minimum:
    """A local minimum, at which the Lagrangian f + multipliers @ (lhs - rhs) is stationary."""

    values: list[Any]
    multipliers: list[Any]
    objective: float
    residual: float
    iterations: int


def run(model: Model, start: Array, *, tol: float, max_iter: int) -> Minimum:
    """Descend from `start` until the residual is within `tol` at a local minimum."""
    with np.errstate(all="ignore"):
        first = evaluate(model, start)
        if first.objective == math.inf:
            raise ConvergenceError(
                "The objective is not finite at the start. Give a start at which its logarithms, "
                "roots and inverses are defined, and its exponentials do not overflow."
            )
        state = _Run(model, first, tol, max_iter)
        try:
            return state.minimise()
        except Infeasible as failure:
            state.here = failure.closest
            raise state.failure(_infeasible(model, failure.closest)) from None
        except TooManyProducts:
            cause = "The Hessian is too ill-conditioned to tell a minimum from a saddle."
            raise state.failure(f"{cause} Standardise the data, or add a penalty.") from None
        except OUTSIDE_DOMAIN as error:
            if state.edge_hits > 3:
                raise state.failure(AT_EDGE, Unbounded) from None
            cause = f"The derivatives are not finite after {len(state.history)} steps ({error})."
            advice = "The objective has a kink there, or falls towards the edge of its domain."
            raise state.failure(f"{cause} {advice}") from None


class _Run:
    def __init__(self, model: Model, first: Iterate, tol: float, max_iter: int) -> None:
        self.model, self.tol, self.max_iter = model, tol, max_iter
        self.first = self.here = first
        self.surface = Surface(model, np.ones(len(first.x)))
        self.local = LocalModel(self.surface, tol)
        self.history: list[Progress] = []
        self.damping = self.least_damping = LEAST_DAMPING
        self.residual, self.noise, self.edge_hits, self.cut_steps = math.inf, 0.0, 0, 0
        self.solved = self.curved_down = False
        self.last_slope = math.inf
        self.whole_steps, self.growing_steps, self.first_size = 0, 0, 0.0

    def minimise(self) -> Minimum:
        if len(self.here.point.constraints):
            self._meet_constraints()
        self.first, idle = self.here, 0
        self._sweep(MAX_SWEEPS if self.max_iter else 0)
        while True:
            here, step = self.here, self._newton_step()
            better = None
            if self.residual <= self.tol and not is_held_by_edge(
                self.surface, here, step.direction
            ):
                better = self._lower_than_critical(step)
                if better is None:
                    return self.result()
            elif 1e-4 * self.last_slope < step.slope < 1e-8 * self._largest_magnitude():
                self._require_attained(step)
            if len(self.history) >= self.max_iter:
                raise self._stalled(f"after max_iter={self.max_iter} steps. Raise max_iter")
            better = better or self._descend(step)
            gained = better and better.objective < here.objective - self.noise
            idle = 0 if gained or step.slope < 0.7 * self.last_slope else idle + 1
            if better is None or idle > MAX_IDLE_STEPS:
                raise self._stalled("and no step lowers the objective. Raise tol")
            self.here = better
            self._sweep(1)
            self._require_bounded(here, step)
            self.last_slope = min(step.slope, self.last_slope) if idle else step.slope
            self.history.append(Progress(self.here.objective, self.residual))

    def result(self) -> Minimum:
        model, here = self.model, self.here
        count, found = len(here.point.constraints), self.local.multipliers
        multipliers = model.multipliers(found if len(found) == count else np.zeros(count))
        steps = len(self.history)
        return Minimum(model.values(here.x), multipliers, here.objective, self.residual, steps)

    def failure(self, cause: str, kind: type[ConvergenceError] = ConvergenceError) -> Exception:
        return kind(cause, self.result(), self.history)

    def _meet_constraints(self) -> None:
        self.here = approach_from_anywhere(self.surface, self.here)
        for _ in range(MAX_BLOCKED_STEPS):
            if isinstance(self.surface.level, float):
                return
            try:
                self.here = self._descend(self._newton_step()) or self.here
                self._newton_step()
            except OUTSIDE_DOMAIN:
                break
            self.here = approach(self.surface, self.here, self.local.quadratic.normals)
        raise Infeasible(self.here)

    def _newton_step(self) -> Step:
        local = self.local
        step = local.step_from(self.here, self.damping)
        if local.residual <= self.tol and local.slopes.secant and local.blend > 1e-7:
            local.blend, local.residual = 0.0, math.inf
            step = local.step_from(self.here, self.damping)
        if local.residual <= self.tol and self.damping > local.quadratic.negligible_damping:
            self.damping = self.least_damping
            step = local.measured(local.solve(self.damping))
        self.residual, self.first_size = local.residual, self.first_size or local.size or 1e-300
        self.noise = rounding(local.magnitude, local.size) + local.slack
        return step

    def _descend(self, step: Step) -> Iterate | None:
        here, asked = self.here, self.damping

        def attempt(damping: float) -> trust_region.Trial[Iterate]:
            taken = step if damping == step.damping else self.local.solve(damping)
            trial = self.surface.line_search(here, taken.direction, taken.slope, self.noise)
            predicted = (taken.slope + taken.damping * taken.squared_length) / 2
            drop = here.objective - trial.objective
            # A shortened step is still a gain, however little of the prediction it kept.
            predicted = min(predicted, 100 * drop) if drop > self.noise else predicted
            return trust_region.Trial(trial, predicted, lambda: taken.squared_length)

        better, damping = trust_region.descend(
            attempt, step.damping, here.objective, self.noise, resolution=self.noise
        )
        surface = self.surface
        self.curved_down |= step.indefinite
        self.whole_steps = self.whole_steps + 1 if surface.kept >= 0.5 else 0
        self.cut_steps = self.cut_steps + 1 if surface.kept < 0.3 and not surface.hit_edge else 0
        if self.local.slopes.secant and surface.kept < 0.5 and self.local.blend < 1:
            self.local.blend = min(1, max(self.local.blend, 1e-6) / surface.kept)
            damping = min(damping, step.damping)
        elif surface.hit_edge and better and not self.curved_down:
            damping = min(damping, step.damping)
        elif (
            self.cut_steps > (0 if self.curved_down and len(here.x) > MAX_SPECTRUM else 1)
            and step.squared_length
        ):
            # Cutting a step back wastes its good parts, so damp the next one to about that length.
            damping = max(damping, step.slope / step.squared_length / surface.kept / 3)
        # Damping that falls with the residual keeps the convergence quadratic.
        if better and here.objective - better.objective > 0.4 * step.slope:
            self.local.blend *= min(0.1, 10 * self.residual) * (self.whole_steps < 2)
            damping = min(damping, step.damping * 10 * self.residual)
        if step.is_flat and asked <= self.least_damping and step.slope > self.noise:
            self.least_damping = max(self.least_damping / 100, LAST_DAMPING)
        self.damping = max(damping, self.least_damping)
        self.edge_hits += self.surface.hit_edge
        return better

    def _sweep(self, most: int) -> None:
        if self.model.sweep and not self.solved:
            before, self.here = self.here, sweep_while_fast(self.model, self.here, most, self.tol)
            self.solved = self.model.direct and self.here is not before

    def _lower_than_critical(self, step: Step) -> Iterate | None:
        """A lower point than one with a small residual, or None if that one is a minimum."""
        here, surface, magnitude = self.here, self.surface, self.local.magnitude
        self._require_attained(step)
        if self.growing_steps > 5:
            raise self.failure(NOT_ATTAINED, Unbounded)
        if self.local.size > 1e10 * max(self.first_size, math.sqrt(self._largest_magnitude())):
            # The curvature has grown until only rounding holds the objective up.
            raise self.failure(AT_EDGE, Unbounded)
        if step.slope > 1e4 * self.tol**2 * magnitude:
            # Only the size of the unknowns made the residual small: an exact fit, or an edge.
            beyond = surface.moved(here, 4 * step.direction)
            if beyond.objective == math.inf and self.edge_hits:
                raise self.failure(AT_EDGE, Unbounded)
        direction = None if self.model.convex or self.solved else self.local.doubtful_direction()
        if direction is None:
            return None
        length = 10 * math.sqrt(magnitude) or 1.0
        return trust_region.leave_saddle(
            lambda along: surface.moved(here, along * direction),
            length,
            here.objective,
            max(self.noise, 1e-30 * length**2),
        )

    def _require_attained(self, step: Step) -> None:
        here, direction = self.here, step.direction
        if not self.local.magnitude and not self.local.size:
            # Everything has underflowed, and only the way here is left to look along.
            direction = (here.x - self.first.x) / 100
        if (
            (abs(direction) > 1e-4 * abs(here.x)).any()
            and levels_off(self.surface, self.first, here, direction, self.local.magnitude)
            and not is_held_by_edge(self.surface, here, direction)
        ):
            raise self.failure(NOT_ATTAINED, Unbounded)

    def _require_bounded(self, previous: Iterate, step: Step) -> None:
        here, first = self.here, self.first
        extent = norm(here.x)
        if step.slope < 1e-6 * self.local.magnitude and extent > 1.1 * norm(previous.x):
            self.growing_steps += 1
        elif step.slope < 1e-4 * self.last_slope:
            self.growing_steps = 0
        if extent > FAR or here.objective < FAR_BELOW:
            falling = previous.objective - here.objective > 1e-6 * self._largest_magnitude()
            raise self.failure(UNBOUNDED if falling else NOT_ATTAINED, Unbounded)
        if step.is_flat and extent > 1e3 * norm(first.x):
            # So long a way for so little can only be along a direction with no curvature.
            travelled = step.squared_length * (extent / norm(step.direction)) ** 2
            if travelled > 1e14 * (first.objective - here.objective) > 0:
                raise self.failure(UNBOUNDED, Unbounded)
        if extent < 1e-10 * norm(first.x):
            # Nothing is left to measure a residual against where the minimum is 0 at 0.
            origin = self.surface.moved(here, -here.x)
            if origin.objective <= here.objective:
                self.here = origin

    def _largest_magnitude(self) -> float:
        return max(self.first.point.magnitude, self.local.magnitude)

    def _stalled(self, advice: str) -> Exception:
        if self.edge_hits > max(3, len(self.history) / 2):
            return self.failure(AT_EDGE, Unbounded)
        where = "at a saddle" if self.residual <= self.tol else f"above tol={self.tol:g}"
        return self.failure(
            f"The residual is {self.residual:.3g}, {where}, {advice}, or add a penalty. "
            "If the objective has a kink, a minimum may lie on it: use a smooth one."
        )


def _infeasible(model: Model, closest: Iterate) -> str:
    violation = abs(closest.point.constraints).max()
    where = "in the objective's domain" if model.linear_constraints else "from this start"
    return (
        f"The constraints are infeasible {where}: their violation stops falling at "
        f"{violation:.3g}. Check that they do not contradict one another."
    )
