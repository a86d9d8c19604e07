"""Taking a step within the trust region, and setting the damping of the next one."""

from solvers import trust_region
from solvers.driver.dense import MAX_SPECTRUM
from solvers.driver.iterate import Iterate
from solvers.driver.local import LocalModel
from solvers.driver.step import Step

# The least damping, which keeps rounding from moving a step far along a flat direction, and what
# it may fall to where the objective still falls along such a direction.
LEAST_DAMPING, LAST_DAMPING = 1e-12, 1e-16


class Damping:
    """Steps start undamped and rely on the line search, which correlated data do not slow.

    Attributes:
        edge_hits: How many line searches left the domain.
    """

    def __init__(self, local: LocalModel) -> None:
        self.local, self.surface = local, local.surface
        self.value = self.least = LEAST_DAMPING
        self.edge_hits = self._cut_steps = self._whole_steps = 0
        self._curved_down = False

    def newton_step(self, here: Iterate) -> Step:
        """The step from a new iterate. A residual within `tol` is one that no damping shrank."""
        local = self.local
        step = local.step_from(here, self.value)
        if local.residual <= local.tol and local.slopes.secant and local.blend > 1e-7:
            local.blend, local.residual = 0.0, float("inf")
            step = local.step_from(here, self.value)
        if local.residual <= local.tol and self.value > local.quadratic.negligible_damping:
            self.value = self.least
            step = local.measured(local.solve(self.value))
        return step

    def descend(self, here: Iterate, step: Step) -> Iterate | None:
        """A lower point along this step or a more damped one, if there is any."""
        noise = self.local.noise

        def attempt(damping: float) -> trust_region.Trial[Iterate]:
            taken = step if damping == step.damping else self.local.solve(damping)
            trial = self.surface.line_search(here, taken.direction, taken.slope, noise)
            predicted = (taken.slope + taken.damping * taken.squared_length) / 2
            drop = here.objective - trial.objective
            # A shortened step is still a gain, however little of the prediction it kept.
            predicted = min(predicted, 100 * drop) if drop > noise else predicted
            return trust_region.Trial(trial, predicted, lambda: taken.squared_length)

        better, damping = trust_region.descend(
            attempt, step.damping, here.objective, noise, resolution=noise
        )
        damping = self._after_line_search(step, damping)
        if better and here.objective - better.objective > 0.4 * step.slope:
            # Damping that falls with the residual keeps the convergence quadratic.
            share = 10 * self.local.residual
            damping = min(damping, share * step.damping)
            self.local.blend *= min(0.1, share) if self._whole_steps < 2 else 0
        if step.is_flat and self.value <= self.least and step.slope > noise:
            self.least = max(self.least / 100, LAST_DAMPING)
        self.value = max(damping, self.least)
        return better

    def _after_line_search(self, step: Step, damping: float) -> float:
        """The trust region's damping, corrected for why the line search cut the step."""
        local, kept, hit_edge = self.local, self.surface.kept, self.surface.hit_edge
        self.edge_hits += hit_edge
        self._curved_down |= step.indefinite
        self._whole_steps = self._whole_steps + 1 if kept >= 0.5 else 0
        self._cut_steps = self._cut_steps + 1 if kept < 0.3 and not hit_edge else 0
        if local.slopes.secant and kept < 0.5 and local.blend < 1:
            # A robust loss has a better remedy than damping: more of its secant weights.
            local.blend = min(1, max(local.blend, 1e-6) / kept)
            return min(damping, step.damping)
        if hit_edge and not self._curved_down:
            return min(damping, step.damping)
        forgiven = 0 if self._curved_down and local.unknowns > MAX_SPECTRUM else 1
        if self._cut_steps > forgiven and step.squared_length:
            # Cutting a step back wastes its good parts, so damp the next one to about that length.
            return max(damping, step.slope / step.squared_length / kept / 3)
        return damping
