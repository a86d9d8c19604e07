"""Standard errors, intervals and p-values for a fit's weights, from Fisher's information.

The penalties pull the weights towards 0, so intervals around the fit itself would miss the true
weights. That pull is undone first, by steps on the squared error alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from solvers import inputs
from solvers.arrays import Array, norm
from solvers.contraction.hessian import error_hessian
from solvers.contraction.point import Conditions, Point, parts
from solvers.contraction.problem import Problem

MAX_WEIGHTS, MAX_STEPS = 2000, 100
# The least eigenvalue of the information, scaled to a unit diagonal, that is more than rounding.
MIN_INFORMATION = 1e-10
# The steps end when the next is this share of a standard error.
SETTLED = 1e-4


@dataclass(frozen=True, eq=False)
class Estimates:
    """Arrays in the shape of one matrix of weights. A fixed entry has the p-value NaN."""

    value: Array
    standard_error: Array
    low: Array
    high: Array
    p_value: Array


@dataclass(frozen=True, eq=False)
class Inference:
    """Estimates of the weights that generated the data, and of the noise's standard deviation."""

    W: Estimates
    V: Estimates
    noise: float
    degrees_of_freedom: float


def infer(point: Point, level: float) -> Inference:
    """Wald intervals at this level, around the least-squares weights next to the point."""
    problem = point.problem
    level = inputs.number("level", level, above=0)
    if level >= 1:
        raise ValueError(f"level is a share below 1, such as 0.95, and is {level:g}")
    basis = _free_directions(problem)
    rows = len(problem.Y) if problem.root_weights is None else norm(problem.root_weights) ** 2
    freedom = rows - basis.shape[1]
    if freedom < 1:
        raise _unidentified(f"there are {basis.shape[1]} free weights and {rows:g} rows")
    at = _least_squares(point, basis, freedom)
    noise = norm(at.point.errors) / freedom**0.5
    errors = noise * np.linalg.norm(_covariance_factor(at, basis, exact=True), axis=1)
    V_errors, W_errors = parts(problem, errors)
    if W_errors.max() > problem.radius:
        raise _unidentified("a standard error in W is larger than the ball that holds W")

    def estimates(value: Array, error: Array) -> Estimates:
        half = stdtrit(freedom, (1 + level) / 2) * error
        ratio = np.divide(abs(value), error, np.full(value.shape, np.nan), where=error > 0)
        p_value = 2 * stdtr(freedom, -ratio)
        return Estimates(value.copy(), error, value - half, value + half, p_value)

    W, V = estimates(at.point.W, W_errors), estimates(at.point.V, V_errors)
    return Inference(W, V, noise, freedom)


def _free_directions(problem: Problem) -> Array:
    """Orthonormal columns for the changes of (V, W, height) that keep the constraints."""
    count = problem.V_set.mask.size + problem.W_set.mask.size
    if count > MAX_WEIGHTS:
        raise ValueError(f"inference takes at most {MAX_WEIGHTS:,} weights, and got {count:,}")
    basis = np.eye(count + 1) if problem.basis is None else problem.basis
    # An entry that equations fix has a row of rounding errors. The height is no weight.
    return basis[:, :-1] * (np.linalg.norm(basis, axis=1, keepdims=True) > 1e-12)


def _least_squares(point: Point, basis: Array, freedom: float) -> Conditions:
    """Gauss-Newton steps on the squared error, each halved until it gains."""
    problem = point.problem
    for _ in range(MAX_STEPS):
        at, error = Conditions(point), norm(point.errors)
        factor = _covariance_factor(at, basis, exact=False)
        score = at.error_gradient(point.errors) @ factor
        if norm(score) ** 2 <= (SETTLED * error) ** 2 / freedom + at.noise:
            return at
        dV, dW = parts(problem, -factor @ score)
        for share in 0.5 ** np.arange(20):
            W = point.W + share * dW
            if problem.theta_W * norm(W) < 1:
                trial = Point(problem, W, point.V + share * dV)
                if norm(trial.errors) < error:
                    point = trial
                    break
        else:
            break
    raise _unidentified("without the penalties, the squared error has no minimum near the fit")


def _covariance_factor(at: Conditions, basis: Array, exact: bool) -> Array:
    """R such that RR' inverts the squared error's Hessian on the free directions."""
    boxed = basis[at.problem.boxed]
    information = boxed.T @ error_hessian(at, exact) @ boxed
    scale = np.maximum(information.diagonal(), np.finfo(float).tiny) ** -0.5
    values, vectors = np.linalg.eigh(information * scale * scale[:, None])
    if not (values > MIN_INFORMATION).all():
        raise _unidentified("some change of the weights leaves the predictions as they are")
    return basis * scale @ (vectors / np.sqrt(values))


def _unidentified(cause: str) -> ValueError:
    return ValueError(
        f"The data do not identify the weights: {cause}. Use fewer neurons or more rows, or fix "
        "weights with W_mask and V_mask."
    )
