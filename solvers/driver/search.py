"""The entry point: check the arguments, and keep the best of the runs."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import cloudpickle
import numpy as np

from solvers import inputs
from solvers.arrays import Array
from solvers.driver.newton import Minimum, NotAttained, Unbounded, run
from solvers.errors import ConvergenceError
from solvers.model import Model
from solvers.restarts import MAX_RESTARTS, keep_freed_memory, none_converged, run_all


def minimise(
    model: Model,
    *,
    tol: float = 1e-8,
    max_iter: int = 1000,
    restarts: int = 1,
    seed: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
) -> Minimum:
    """Find a local minimum of a model on its constraints.

    Args:
        tol: The largest residual, which is the relative length of a further Newton step.
        max_iter: The most steps in a run.
        restarts: How many starts to run from. All but the model's own are drawn from `seed`.
        n_jobs: How many joblib workers run them. The result does not depend on it.

    Raises:
        ValueError: An argument is invalid. The message names it.
        ConvergenceError: No run converged, or one showed that the problem has no minimum.
    """
    method = partial(
        run,
        tol=inputs.number("tol", tol, above=0, at_most=1),
        max_iter=inputs.count("max_iter", max_iter, at_least=0),
    )
    restarts = inputs.count("restarts", restarts, at_most=MAX_RESTARTS)
    n_jobs = inputs.workers("n_jobs", n_jobs)
    keep_freed_memory()
    if restarts == 1:
        try:
            return method(model, model.start)
        except NotAttained as plateau:
            if model.convex or not (lower := _below(method, model, plateau, seed)):
                raise
            return lower
    rng = inputs.generator("seed", seed)
    starts = [model.start, *(model.draw(rng) for _ in range(restarts - 1))]
    best, failures = None, []
    for result in run_all(partial(_run_copy, method), cloudpickle.dumps(model), starts, n_jobs):
        if isinstance(result, ConvergenceError):
            failures.append(result)
        elif best is None or result.objective < best.objective:
            best = result
    for failure in failures:
        # A run that diverged below every minimum shows that none of them is the answer.
        if isinstance(failure, Unbounded) and (not best or failure.last.objective < best.objective):
            raise failure
    if best is None:
        raise none_converged(failures)
    return best


def _below(
    method: Callable[[Model, Array], Minimum],
    model: Model,
    plateau: NotAttained,
    seed: int | np.random.Generator | None,
) -> Minimum | None:
    """A minimum that is lower than where a run levelled off, if a few more starts find one."""
    rng = inputs.generator("seed", seed)
    for start in [*plateau.retreats, model.draw(rng), model.draw(rng)]:
        with suppress(ConvergenceError):
            found, level = method(model, start), plateau.last.objective
            if found.objective < level - 1e-6 * max(abs(level), 1):
                return found
    return None


def _run_copy(method: Callable[[Model, Array], Minimum], pickled: bytes, start: Array) -> Minimum:
    """Run on a fresh copy, since what one run leaves in the caches would affect the next."""
    return method(cloudpickle.loads(pickled), start)
