"""One run of a damped Newton method on the sphere, to a local minimum.

Far from a minimum, cheap steps do as well as exact ones. So the Hessian is the Gauss-Newton one
until that stops paying, and the state is solved only as closely as each step's gain calls for.
Where the gradient vanishes, the curvature is checked, and a saddle is left downhill.
"""

import math

from solvers.arrays import Array
from solvers.contraction.dense import DenseQuadratic
from solvers.contraction.fit import Fit, Progress
from solvers.contraction.matrix_free import MatrixFreeQuadratic
from solvers.contraction.point import Conditions, Point
from solvers.contraction.problem import Problem
from solvers.contraction.quadratic import Quadratic
from solvers.contraction.rounding import overlooked_step
from solvers.errors import ConvergenceError
from solvers.trust_region import NoMinimum, Trial, descend, leave_saddle

MAX_DENSE_WEIGHTS = 600
MIN_SLACK, MAX_SLACK = 1e-13, 0.03
FIRST_DAMPING = 1e-2
MAX_CORRECTIONS, REFIT_DAMPING = 4, 1e-8
# Shares of a result's objective: what rounding may change, and a decrease that is not pursued.
MAX_NOISE, MIN_GAIN = 1e-4, 1e-8
# Curvatures as shares of the largest: what rounding can explain, and what a result may have.
ROUNDING_CURVATURE, SADDLE_CURVATURE = -1e-13, -1e-8


def minimise(problem: Problem, start: tuple[Array, Array], *, tol: float, max_iter: int) -> Fit:
    """Descend from `start` = (W, V) until the residual is within `tol` at a local minimum."""
    point = Point(problem, *start)
    quadratic = _quadratic_for(point)
    at, damping, exact = Conditions(point), FIRST_DAMPING, False
    history = [Progress(problem.loss_scale * point.objective, at.residual)]
    while True:
        better = None
        if not at.point.slack and _is_critical(history, tol):
            model = quadratic(at, exact=True)
            curvature, direction = model.lowest_curvature()
            if curvature < ROUNDING_CURVATURE:
                better = _leave_saddle(at, direction)
            if better is None and curvature >= SADDLE_CURVATURE:
                better = _overlooked_descent(at, tol, history)
                if better is None:
                    return Fit.of(at, len(history) - 1)
        if len(history) > max_iter:
            raise _failure(f"after max_iter={max_iter} steps", "max_iter", at, history, tol)
        if better is None:
            better, damping = _descend(quadratic(at, exact), damping)
        if better is None:
            if exact and not at.point.slack:
                raise _failure("and no step lowers the loss", "tol", at, history, tol)
            better = at.point.exact() if exact else at.point
        exact = better.objective >= (1 - quadratic.good_gain) * at.point.objective
        at = Conditions(better)
        if better.slack and at.residual <= tol:
            at = Conditions(better.exact())
        history.append(Progress(problem.loss_scale * at.point.objective, at.residual))


def is_saddle(at: Conditions) -> bool:
    """Whether the loss curves down in some direction from this critical point."""
    return _quadratic_for(at.point)(at, exact=True).lowest_curvature()[0] < SADDLE_CURVATURE


def _quadratic_for(point: Point) -> type[Quadratic]:
    dense = point.V.size + point.W.size <= MAX_DENSE_WEIGHTS
    return DenseQuadratic if dense else MatrixFreeQuadratic


def _overlooked_descent(at: Conditions, tol: float, history: list[Progress]) -> Point | None:
    """A lower point that rounding hid from the residual. Raises if rounding hides too much."""
    point, problem = at.point, at.problem
    size = point.objective + MAX_NOISE * problem.kappa / problem.theta_W
    if at.noise <= MAX_NOISE * size:
        step = overlooked_step(at, max(tol, MIN_GAIN) * size + at.noise)
        if step is None:
            return None
        for cuts in range(MAX_CORRECTIONS):
            trial = _refitted(point.moved(step / 4**cuts, point, 0.0))
            if trial.objective < point.objective - at.noise:
                return trial
        if overlooked_step(at, MAX_NOISE * size) is None:
            return None
    raise ConvergenceError(
        "Rounding in the errors hides the penalties, so the minimum cannot be located. "
        "Standardise X and y, or raise theta_v.",
        Fit.of(at, len(history) - 1),
        history[1:],
    )


def _refitted(point: Point) -> Point:
    """The point after a few Gauss-Newton steps, which undo what a long step did to the errors."""
    for _ in range(MAX_CORRECTIONS):
        model = _quadratic_for(point)(Conditions(point), exact=False)
        point = (_descend(model, REFIT_DAMPING)[0] or point).exact()
    return point


def _is_critical(history: list[Progress], tol: float) -> bool:
    """Take one more step from just under `tol`, where other arithmetic might find it just over."""
    latest = [record.residual for record in history[-2:]]
    return latest[-1] <= tol / 2 or max(latest) <= tol


def _descend(model: Quadratic, damping: float) -> tuple[Point | None, float]:
    """A better point, unless the model is too rough to find one, and the next step's damping."""
    at = model.at

    def attempt(damping: float) -> Trial[Point]:
        try:
            step, predicted = model.solve(at.gradient, damping)
            trial = _corrected(model, step, predicted, damping)
        except ConvergenceError as error:
            raise NoMinimum from error
        return Trial(trial, predicted, lambda: model.squared_length(step))

    objective = at.point.objective
    resolution = objective * (at.point.slack if model.exact else model.good_gain)
    return descend(attempt, damping, objective, at.noise, resolution=resolution, exact=model.exact)


def _corrected(model: Quadratic, step: Array, predicted: float, damping: float) -> Point:
    """The point after a step, bent to follow a curved valley if it falls short of the model.

    A correction is the step that cancels what the errors did beyond their linear change.
    """
    at, slack = model.at, _slack(predicted, model.at.point.objective)
    best = at.point.moved(step, at.point, slack)
    enough = at.point.objective - 0.6 * predicted + at.noise
    if best.objective <= enough:
        return best
    linear, longest = at.point.errors + at.error_change(step), model.squared_length(step)
    for _ in range(MAX_CORRECTIONS):
        correction = model.correction(at.error_gradient(best.errors - linear), damping)
        if model.squared_length(correction) > longest:
            break
        step = step + correction
        trial = at.point.moved(step, best, slack)
        if not trial.objective < best.objective:
            break
        # Go on only while a fraction of the last gain would be enough.
        gain, best = best.objective - trial.objective, trial
        if not 0 < best.objective - enough < 0.3 * gain:
            break
    return best


def _slack(predicted: float, objective: float) -> float:
    """How roughly a trial may be known. The next step may gain only the square of this share."""
    slack = 100 * (predicted / objective) ** 2 if objective else 0.0
    return min(slack, MAX_SLACK) if slack > MIN_SLACK else 0.0


def _leave_saddle(at: Conditions, direction: Array) -> Point | None:
    """A clearly lower point along a direction of negative curvature and unit scaled length."""
    point = at.point

    def moved(length: float) -> Point:
        return point.moved(length * direction, point, 0.0)

    return leave_saddle(moved, 100 * math.sqrt(point.objective), point.objective, at.noise)


def _failure(
    cause: str, setting: str, at: Conditions, history: list[Progress], tol: float
) -> ConvergenceError:
    last = Fit.of(Conditions(at.point.exact()), len(history) - 1)
    where = "at a saddle" if last.residual <= tol else f"above tol={tol:g}"
    message = (
        f"The residual is {last.residual:.3g}, {where}, {cause}. "
        f"Standardise X and y, or raise theta_v or {setting}."
    )
    if math.isinf(at.problem.activation.max_curvature):
        message += " If the activation has a kink, a minimum may lie on it: use a smooth one."
    return ConvergenceError(message, last, history[1:])
