"""Running a method from many starts through joblib, and so through any of its backends.

Starts are drawn before any run and results are read in order, so the workers do not affect them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from functools import cache
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from solvers.errors import ConvergenceError

Problem = TypeVar("Problem")
Start = TypeVar("Start")
Result = TypeVar("Result")

MAX_RESTARTS = 100_000
HEAP_BYTES = 30_000_000


def run_all(
    method: Callable[[Problem, Start], Result],
    problem: Problem,
    starts: Sequence[Start],
    n_jobs: int | None,
    label: str = "restarts",
) -> Iterator[Result | ConvergenceError]:
    """Each start's result, or the error that it ended in."""
    runs = Parallel(n_jobs, return_as="generator")(
        delayed(_attempt)(method, problem, start) for start in starts
    )
    # disable=None shows the bar only on a terminal.
    yield from tqdm(runs, label, len(starts), leave=False, disable=None, delay=0.5)


def none_converged(failures: Sequence[ConvergenceError]) -> ConvergenceError:
    """The error for a search in which every start failed."""
    closest = min(failures, key=lambda error: getattr(error.last, "residual", np.inf))
    message = f"None of {len(failures)} starts converged. From the closest: {closest}"
    return ConvergenceError(message, closest.last, closest.history)


def one_blas_thread() -> AbstractContextManager[object]:
    """Limit BLAS to one thread, since more threads round differently."""
    keep_freed_memory()
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def keep_freed_memory() -> None:
    """Make glibc keep freed blocks for reuse, which it does once it has freed a larger one.

    Until then, each step's temporaries go back to the system, and faulting them in again takes a
    third of the time.
    """
    np.empty(HEAP_BYTES, np.uint8)


_thread_pools = cache(ThreadpoolController)


def _attempt(
    method: Callable[[Problem, Start], Result], problem: Problem, start: Start
) -> Result | ConvergenceError:
    # Arrays that came over a network may be unaligned, and products of those round differently.
    problem, start = deepcopy((problem, start))
    with one_blas_thread():
        try:
            return method(problem, start)
        except ConvergenceError as error:
            return error.with_traceback(None)
