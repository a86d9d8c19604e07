"""Random starts for the weights, and the distinct minima that they lead to."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from solvers.arrays import Array, norm
from solvers.contraction.fit import Fit
from solvers.contraction.problem import Problem
from solvers.errors import ConvergenceError
from solvers.restarts import none_converged, one_blas_thread, run_all

Start = tuple[Array, Array]
Method = Callable[[Problem, Start], Fit]

WIDEST_START = 30
# Two results are one minimum if their weights agree to this, relative to their size.
SAME_WEIGHTS = 1e-4


def random_starts(problem: Problem, count: int, rng: np.random.Generator) -> list[Start]:
    """W halfway to the edge of the ball, and V of a size at which XV could explain y.

    After the first start, V is up to `WIDEST_START` times as large. Some minima, among them the
    best of the paper's example, have neurons that nearly cancel, and small starts seldom find them.
    """
    reach = norm(problem.beta) * np.linalg.norm(problem.weighted(problem.X), axis=0)[:, None]
    target = norm(problem.weighted(problem.Y - problem.b @ problem.beta))
    V_scale = target * reach / (reach**2 + problem.theta_V) / np.sqrt(len(reach))
    starts: list[Start] = []
    for _ in range(count):
        W = problem.W_set.project(rng.standard_normal(problem.W_set.offset.shape))
        V = V_scale * rng.standard_normal(problem.V_set.offset.shape)
        widening = WIDEST_START ** rng.uniform() if starts else 1
        starts.append(problem.nearest(problem.radius / 2 / (norm(W) or 1) * W, widening * V))
    return starts


def search(problem: Problem, method: Method, starts: list[Start], n_jobs: int | None) -> Fit:
    """The best result from these starts, and from at most as many neighbours of the best."""
    with one_blas_thread():
        if len(starts) == 1:
            return method(problem, starts[0])
        fits, failures = _run_all(problem, method, starts, n_jobs, "restarts")
        if not fits:
            raise none_converged(failures)
        minima, explored, budget = _distinct(fits), None, len(starts)
        while budget and not (explored and _same(explored, minima[0])):
            explored = minima[0]
            nearby = list(itertools.islice(_neighbours(explored), budget))
            minima = _distinct(minima + _run_all(problem, method, nearby, n_jobs, "neighbours")[0])
            budget -= len(nearby)
    return replace(minima[0], other_minima=tuple(minima[1:]))


def _run_all(
    problem: Problem, method: Method, starts: list[Start], n_jobs: int | None, label: str
) -> tuple[list[Fit], list[ConvergenceError]]:
    fits, failures = [], []
    for result in run_all(method, problem, starts, n_jobs, label):
        if isinstance(result, Fit):
            # Each result from a worker has its own copy of the data, which is dropped here.
            fits.append(replace(result, problem=problem))
        else:
            result.last = result.last and replace(result.last, problem=problem)
            failures.append(result)
    return fits, failures


def _neighbours(fit: Fit) -> Iterator[Start]:
    """The weights with two neurons swapped, or with one mirrored.

    Neurons differ only by b, beta and the activation, so these lie close to other minima.
    """
    m = len(fit.W)
    for pair in itertools.combinations(range(m), 2):
        order = np.arange(m)
        order[list(pair)] = pair[::-1]
        yield fit.problem.nearest(fit.W[np.ix_(order, order)], fit.V[:, order])
    for signs in 1 - 2 * np.eye(m):
        yield fit.problem.nearest(fit.W * signs, fit.V * signs)


def _distinct(fits: list[Fit]) -> list[Fit]:
    """One fit for each minimum, best first."""
    kept: list[Fit] = []
    for fit in sorted(fits, key=lambda fit: fit.objective):
        if not any(_same(fit, other) for other in reversed(kept)):
            kept.append(fit)
    return kept


def _same(one: Fit, other: Fit) -> bool:
    problem = one.problem
    if abs(one.objective - other.objective) > SAME_WEIGHTS * (one.objective + 1e-12):
        return False
    # The ridge limits |V| to this, which is also its natural size where the best V is 0.
    ridge = problem.loss_scale * problem.theta_V
    V_scale = norm(one.V) + 1e-3 * np.sqrt(2 * (one.objective + 1e-12) / ridge)
    return bool(
        norm(one.W - other.W) <= SAME_WEIGHTS * problem.radius
        and norm(one.V - other.V) <= SAME_WEIGHTS * V_scale
    )
