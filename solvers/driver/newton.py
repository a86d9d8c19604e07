"""One run of a damped Newton method on the constraints, to a local minimum.

Every iterate is in the domain and meets the constraints, so the objective alone judges a step.
The residual is the Newton decrement, relative to the objective's terms and to the unknowns. It is
the same in any units, and its square is about the relative decrease that is left.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from solvers.arrays import Array, norm
from solvers.driver.damping import Damping
from solvers.driver.divergence import AT_EDGE, Divergence, Diverges, LevelsOff, is_held_by_edge
from solvers.driver.feasibility import Infeasible, approach, approach_from_anywhere
from solvers.driver.iterate import Iterate, Surface, evaluate, swept
from solvers.driver.local import LocalModel
from solvers.driver.matrix_free import TooManyProducts
from solvers.driver.sweeps import sweep_while_fast
from solvers.errors import ConvergenceError
from solvers.model import OUTSIDE_DOMAIN, Model
from solvers.trust_region import leave_saddle

MAX_SWEEPS, MAX_IDLE_STEPS, MAX_BLOCKED_STEPS = 50, 12, 150
RETREATS = 0.5, 1.0, 0.25


class Unbounded(ConvergenceError):
    """The objective falls along a path that has no end in the domain."""


class NotAttained(Unbounded):
    """The objective levels off along such a path, and may be lower elsewhere.

    Attributes:
        retreats: Its last point, with the unknowns that still moved put on the start's other side.
    """

    retreats: list[Array]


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
        except LevelsOff as cause:
            plateau = NotAttained(str(cause), state.result(), state.history)
            moves, end = abs(state.step.direction), state.here.x
            settled = moves < 0.01 * moves.max()
            plateau.retreats = [np.where(settled, end, start + t * (start - end)) for t in RETREATS]
            raise plateau from None
        except Diverges as cause:
            raise state.failure(str(cause), Unbounded) from None
        except TooManyProducts:
            reason = "The Hessian is too ill-conditioned to tell a minimum from a saddle."
            raise state.failure(f"{reason} Standardise the data, or add a penalty.") from None
        except OUTSIDE_DOMAIN as error:
            if state.damping.edge_hits > 3:
                raise state.failure(AT_EDGE, Unbounded) from None
            reason = f"The derivatives are not finite after {len(state.history)} steps ({error})."
            advice = "The objective has a kink there, or falls towards the edge of its domain."
            raise state.failure(f"{reason} {advice}") from None


class _Run:
    def __init__(self, model: Model, first: Iterate, tol: float, max_iter: int) -> None:
        self.model, self.tol, self.max_iter, self.here = model, tol, max_iter, first
        self.surface = Surface(model, np.ones(len(first.x)))
        self.local = LocalModel(self.surface, tol)
        self.damping = Damping(self.local)
        self.history: list[Progress] = []
        self.solved = False

    def minimise(self) -> Minimum:
        if len(self.here.point.constraints):
            self._meet_constraints()
        local, first, last_slope, idle = self.local, self.here, math.inf, 0
        divergence = Divergence(local, first)
        self._sweep(MAX_SWEEPS if self.max_iter else 0)
        while True:
            here, step, better = self.here, self.damping.newton_step(self.here), None
            self.step = step
            if local.residual <= self.tol and not is_held_by_edge(self.model, here, step):
                divergence.check_critical(here, step, self.damping.edge_hits)
                if (better := self._below_saddle()) is None:
                    return self.result()
            else:
                divergence.check_step(here, step, last_slope)
            if len(self.history) >= self.max_iter:
                raise self._stalled(f"after max_iter={self.max_iter} steps. Raise max_iter")
            better = better or self.damping.descend(here, step)
            gained = better and better.objective < here.objective - local.noise
            idle = 0 if gained or step.slope < 0.7 * last_slope else idle + 1
            if better is None or idle > MAX_IDLE_STEPS:
                raise self._stalled("and no step lowers the objective. Raise tol")
            self.here = better
            self._sweep(1)
            divergence.check_move(here, self.here, step, last_slope)
            if norm(self.here.x) < 1e-10 * divergence.first_extent:
                # Nothing is left to measure a residual against where the minimum is 0 at 0.
                origin = self.surface.moved(self.here, -self.here.x)
                self.here = min(origin, self.here, key=lambda at: at.objective)
            last_slope = min(step.slope, last_slope) if idle else step.slope
            self.history.append(Progress(self.here.objective, local.residual))

    def result(self) -> Minimum:
        model, here = self.model, self.here
        count, found = len(here.point.constraints), self.local.multipliers
        multipliers = model.multipliers(found if len(found) == count else np.zeros(count))
        steps = len(self.history)
        return Minimum(
            model.values(here.x), multipliers, here.objective, self.local.residual, steps
        )

    def failure(self, cause: str, kind: type[ConvergenceError] = ConvergenceError) -> Exception:
        return kind(cause, self.result(), self.history)

    def _meet_constraints(self) -> None:
        if self.max_iter and not (self.model.retract or self.model.linear_constraints):
            # A block's closed form meets its constraints, which saves the search for them.
            trial = swept(self.model, self.here.x)
            self.here = trial if trial.objective < math.inf else self.here
        self.here = approach_from_anywhere(self.surface, self.here)
        for _ in range(MAX_BLOCKED_STEPS):
            if isinstance(self.surface.level, float):
                return
            try:
                step = self.damping.newton_step(self.here)
                self.here = self.damping.descend(self.here, step) or self.here
                self.damping.newton_step(self.here)
            except OUTSIDE_DOMAIN:
                break
            self.here = approach(self.surface, self.here, self.local.quadratic.normals)
        raise Infeasible(self.here)

    def _sweep(self, most: int) -> None:
        if self.model.sweep and not self.solved:
            before, self.here = self.here, sweep_while_fast(self.model, self.here, most, self.tol)
            self.solved = self.model.direct and self.here is not before

    def _below_saddle(self) -> Iterate | None:
        """A lower point than one with a small residual, or None if that one is a minimum."""
        here, local = self.here, self.local
        direction = None if self.model.convex or self.solved else local.doubtful_direction()
        if direction is None:
            return None
        length = 10 * math.sqrt(local.magnitude) or 1.0
        return leave_saddle(
            lambda along: self.surface.moved(here, along * direction),
            length,
            here.objective,
            max(local.noise, 1e-30 * length**2),
        )

    def _stalled(self, advice: str) -> Exception:
        if self.damping.edge_hits > max(3, len(self.history) / 2):
            return self.failure(AT_EDGE, Unbounded)
        where = "at a saddle" if self.local.residual <= self.tol else f"above tol={self.tol:g}"
        return self.failure(
            f"The residual is {self.local.residual:.3g}, {where}, {advice}, or add a penalty. "
            "If the objective has a kink, a minimum may lie on it: use a smooth one."
        )


def _infeasible(model: Model, closest: Iterate) -> str:
    violation = abs(closest.point.constraints).max()
    where = "in the objective's domain" if model.linear_constraints else "from this start"
    return (
        f"The constraints are infeasible {where}: their violation stops falling at "
        f"{violation:.3g}. Check that they do not contradict one another."
    )
