"""One run of a damped Newton method on the sphere, to a local minimum.

Far from a minimum, cheap steps do as well as exact ones: a Gauss-Newton Hessian, and a state solved
to a few digits. Once they stop paying, the exact Hessian and a state solved to rounding finish the
run. Where the gradient vanishes, the curvature is checked, and a saddle is left downhill.
"""

import math

from solvers.contraction.dense import DenseQuadratic
from solvers.contraction.fit import Fit, Progress
from solvers.contraction.inputs import Array
from solvers.contraction.matrix_free import MatrixFreeQuadratic
from solvers.contraction.point import Conditions, Point
from solvers.contraction.problem import Problem
from solvers.contraction.quadratic import NoMinimum, Quadratic
from solvers.errors import ConvergenceError

MAX_DENSE_WEIGHTS = 1000
# Steps are cheap ones while each gains this share of the objective, which is known to ROUGH_SLACK.
GOOD_GAIN = 1e-3
ROUGH_SLACK = 1e-3
FIRST_DAMPING, MIN_DAMPING, MAX_DAMPING = 1e-2, 1e-18, 1e18
MAX_CORRECTIONS = 4
# Curvatures as shares of the largest: what rounding can explain, and what a result may have.
ROUNDING_CURVATURE, SADDLE_CURVATURE = -1e-13, -1e-8


def minimise(problem: Problem, start: tuple[Array, Array], *, tol: float, max_iter: int) -> Fit:
    """Descend from `start` = (W, V) until the residual is within `tol` at a local minimum."""
    point = Point(problem, *start)
    dense = point.V.size + point.W.size <= MAX_DENSE_WEIGHTS
    quadratic = DenseQuadratic if dense else MatrixFreeQuadratic
    at, damping, exact = Conditions(point), FIRST_DAMPING, False
    history = [Progress(point.objective, at.residual)]
    while True:
        better = None
        if not at.point.slack and _is_critical(history, tol):
            model = quadratic(at, exact=True)
            curvature, direction = model.lowest_curvature()
            if curvature < ROUNDING_CURVATURE:
                better = _leave_saddle(at, direction)
            if better is None and curvature >= SADDLE_CURVATURE:
                return Fit.of(at, len(history) - 1)
        if len(history) > max_iter:
            raise _failure(f"after max_iter={max_iter} steps. Raise max_iter", at, history, tol)
        if better is None:
            better, damping = _descend(quadratic(at, exact), damping)
        if better is None and exact:
            raise _failure("and no step lowers the loss. Rescale X and y", at, history, tol)
        better = better or at.point
        exact = better.objective >= (1 - GOOD_GAIN) * at.point.objective
        at = Conditions(better.exact() if exact else better, near=at)
        history.append(Progress(at.point.objective, at.residual))


def _is_critical(history: list[Progress], tol: float) -> bool:
    """Take one more step from just under `tol`, where other arithmetic might find it just over."""
    latest = [record.residual for record in history[-2:]]
    return latest[-1] <= tol / 2 or max(latest) <= tol


def _descend(model: Quadratic, damping: float) -> tuple[Point | None, float]:
    """A better point, if there is one to be had, and the damping for the next step."""
    at, given = model.at, damping
    while damping < MAX_DAMPING:
        try:
            step, predicted = model.solve(at.gradient, damping)
            trial = _corrected(model, step, predicted, damping)
        except NoMinimum:
            damping *= 4
            continue
        # A change below the rounding of the objective counts as one that came true.
        achieved = at.point.objective - trial.objective + at.noise
        expected = predicted + at.noise
        if achieved >= 0.7 * expected:
            return trial, max(damping / 5, MIN_DAMPING)
        if achieved >= 1e-3 * expected:
            return trial, damping if achieved >= 0.25 * expected else 4 * damping
        if not model.exact and predicted < GOOD_GAIN * at.point.objective:
            return None, damping
        damping *= 4
    return None, given


def _corrected(model: Quadratic, step: Array, predicted: float, damping: float) -> Point:
    """The point after a step, bent to follow a curved valley if it falls short of the model.

    A correction is the step that cancels what the errors did beyond their linear change.
    """
    at = model.at
    slack = 0.0 if model.exact else ROUGH_SLACK
    best = at.point.moved(step, at.point, slack)
    enough = at.point.objective - 0.75 * predicted + at.noise
    if best.objective <= enough:
        return best
    linear = at.point.errors + at.error_change(step)
    for _ in range(MAX_CORRECTIONS):
        step = step + model.solve(at.error_gradient(best.errors - linear), damping)[0]
        trial = at.point.moved(step, best, slack)
        if not trial.objective < best.objective:
            break
        # Go on only while another gain like this one could matter.
        gain, best = best.objective - trial.objective, trial
        if not 0 < best.objective - enough < 2 * gain:
            break
    return best


def _leave_saddle(at: Conditions, direction: Array) -> Point | None:
    """A clearly lower point along a direction of negative curvature and unit scaled length."""
    length = 100 * math.sqrt(at.point.objective)
    while length**2 > at.noise:
        trials = [at.point.moved(sign * length * direction, at.point, 0.0) for sign in (1, -1)]
        best = min(trials, key=lambda trial: trial.objective)
        if best.objective < at.point.objective - 4 * at.noise:
            return best
        length /= 3
    return None


def _failure(advice: str, at: Conditions, history: list[Progress], tol: float) -> ConvergenceError:
    last = Fit.of(Conditions(at.point.exact()), len(history) - 1)
    where = "at a saddle" if last.residual <= tol else f"above tol={tol:g}"
    message = f"The residual is {last.residual:.3g}, {where}, {advice}, or raise theta_v."
    return ConvergenceError(message, last, history)
