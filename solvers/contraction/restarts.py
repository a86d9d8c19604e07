"""Running a method from many starts, and collecting the distinct minima.

Starts are drawn before any run and results are read in order, so the workers do not affect them.
"""

import itertools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import replace
from functools import cache

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from solvers.arrays import Array, norm
from solvers.contraction.fit import Fit
from solvers.contraction.problem import Problem
from solvers.errors import ConvergenceError

Start = tuple[Array, Array]
Method = Callable[[Problem, Start], Fit]

WIDEST_START = 30
HEAP_BYTES = 30_000_000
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
    with _one_blas_thread():
        if len(starts) == 1:
            return method(problem, starts[0])
        fits, failures = _run_all(problem, method, starts, n_jobs, "restarts")
        if not fits:
            closest = min(failures, key=lambda error: getattr(error.last, "residual", np.inf))
            message = f"None of {len(starts)} starts converged. From the closest: {closest}"
            raise ConvergenceError(message, closest.last, closest.history)
        minima, explored, budget = _distinct(fits), None, len(starts)
        while budget and not (explored and _same(explored, minima[0])):
            explored = minima[0]
            nearby = list(itertools.islice(_neighbours(explored), budget))
            minima = _distinct(minima + _run_all(problem, method, nearby, n_jobs, "neighbours")[0])
            budget -= len(nearby)
    return replace(minima[0], other_minima=tuple(minima[1:]))


def _one_blas_thread() -> AbstractContextManager[object]:
    """Runs use one BLAS thread: their products are small, and more threads round differently."""
    return _set_up_process().limit(limits=1, user_api="blas")


@cache
def _set_up_process() -> ThreadpoolController:
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Until then, each
    # step's temporaries go back to the system, and faulting them in takes a third of the time.
    np.empty(HEAP_BYTES, np.uint8)
    return ThreadpoolController()


def _run_all(
    problem: Problem, method: Method, starts: list[Start], n_jobs: int | None, label: str
) -> tuple[list[Fit], list[ConvergenceError]]:
    runs = Parallel(n_jobs, return_as="generator")(
        delayed(_attempt)(problem, method, start) for start in starts
    )
    fits, failures = [], []
    # disable=None shows the bar only on a terminal.
    for result in tqdm(runs, label, len(starts), leave=False, disable=None, delay=0.5):
        if isinstance(result, Fit):
            # Each result from a worker has its own copy of the data, which is dropped here.
            fits.append(replace(result, problem=problem))
        else:
            result.last = result.last and replace(result.last, problem=problem)
            failures.append(result)
    return fits, failures


def _attempt(problem: Problem, method: Method, start: Start) -> Fit | ConvergenceError:
    # Arrays that came over a network may be unaligned, and products of those round differently.
    problem, start = deepcopy((problem, start))
    with _one_blas_thread():
        try:
            return method(problem, start)
        except ConvergenceError as error:
            return error.with_traceback(None)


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
