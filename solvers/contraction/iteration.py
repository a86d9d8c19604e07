"""The paper's algorithm, (13) and (25): a damped fixed-point iteration on the pair (U, mu).

    (U, mu) <- (1 - delta) (U, mu) + delta (U_B, mu_B)

It is sure to converge only when theta_W is large, as it is not in the paper's own example.
"""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from solvers.arrays import Array, norm
from solvers.contraction.fit import Fit
from solvers.contraction.newton import is_saddle
from solvers.contraction.point import Conditions, Point
from solvers.contraction.problem import Problem
from solvers.errors import ConvergenceError
from solvers.generated import iteration as kernels
from solvers.generated.state import prediction

# A residual costs several steps, so it is computed only when the count has grown by this factor.
CHECK_SPACING = 1.1
# The iteration converges linearly, so two spare digits are cheap wherever rounding allows them.
SPARE_ACCURACY = 0.01
# Past this distance, the squares in W(U, mu) would soon overflow.
DIVERGED = 1e50


class Move(NamedTuple):
    """One step, as a `ConvergenceError`'s history records it."""

    squared_error: float
    """|Y - U beta|^2, with the iterate's own U."""
    distance: float
    """From (U, mu) to (U_B, mu_B), which is 0 at a fixed point."""


def iterate(
    problem: Problem, start: tuple[Array, Array], *, delta: float, tol: float, max_iter: int
) -> Fit:
    """Run from the weights (W, V) until their residual is within `tol`."""
    problem.require_unweighted("the paper's iteration")
    at = Conditions(Point(problem, *start))
    fit = Fit.of(at, iterations=0)
    history: list[Move] = []
    for W, V, move in islice(iterates(at, delta), max_iter):
        history.append(move)
        diverged = move.distance > DIVERGED
        if len(history) >= min(CHECK_SPACING * fit.iterations, max_iter) or diverged:
            before, fit = fit, Fit.at(problem, W, V, iterations=len(history))
            stalled = before.residual <= fit.residual <= tol
            if fit.residual <= SPARE_ACCURACY * tol or stalled or diverged:
                break
    if fit.residual <= tol:
        if is_saddle(fit.conditions()):
            message = 'The paper\'s iteration ended at a saddle. Use method="newton" or restarts.'
            raise ConvergenceError(message, last=fit, history=history)
        return fit
    raise ConvergenceError(
        f"The paper's iteration did not converge: after {len(history):,} steps the residual is "
        f"{fit.residual:.2g}, and tol is {tol:.2g}. It contracts only for a large theta_w. "
        'Use method="newton", or raise theta_w or max_iter.',
        last=fit,
        history=history,
    )


def iterates(start: Conditions, delta: float) -> Iterator[tuple[Array, Array, Move]]:
    """The weights W and V at each iterate."""
    problem, U, mu = start.problem, start.point.state.U, start.mu
    recurrent_weights = _recurrent_weights(problem)
    N, V_0 = problem.V_set.subspace()
    data = (problem.X, problem.Y, problem.beta, problem.b, problem.theta_V)
    V = start.point.V
    while True:
        F, slope = problem.activation.value(U), problem.activation.slope(U)
        W = recurrent_weights(F, mu)
        if problem.V_set.is_free:
            U_B, mu_B, V = kernels.partial_solution(F, slope, mu, W, V, *data)
        else:
            # N has orthonormal columns, and V_0 is orthogonal to them.
            U_B, mu_B, V_r = kernels.constrained_partial_solution(
                F, slope, mu, W, N.T @ V, *data, N, V_0
            )
            V = N @ V_r + V_0
        dU, dmu = U_B - U, mu_B - mu
        distance = math.hypot(norm(dU), norm(dmu))
        yield W, V, Move(norm(problem.Y - prediction(U, problem.beta)) ** 2, distance)
        U, mu = U + delta * dU, mu + delta * dmu


def _recurrent_weights(problem: Problem) -> Callable[[Array, Array], Array]:
    """W as a function of F(U) and mu: Lemma 1, or Lemma 6 under constraints."""
    theta_W, kappa = problem.theta_W, problem.kappa
    if problem.W_set.is_free:
        return lambda F, mu: kernels.recurrent_weights(F, mu, theta_W, kappa)
    R, r = problem.W_set.equations()
    return lambda F, mu: kernels.constrained_recurrent_weights(F, mu, theta_W, kappa, R, r)
