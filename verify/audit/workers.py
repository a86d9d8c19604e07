"""The processes over which an audit's work is spread."""

import gc
import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, TypeVar

from tqdm import tqdm

_Done = TypeVar("_Done")
# Starting the workers takes about this long, so short work is done without them.
_SECONDS_TO_START = 1.0


def spread(
    run: Callable[..., _Done], jobs: Sequence[tuple[Any, ...]], chunk: int
) -> Generator[_Done, None, None]:
    """Each `run(*job)`, as they finish. Workers start only for what would take longer alone."""
    start, pending = time.monotonic(), iter(jobs)
    for done, job in enumerate(pending, 1):
        yield run(*job)
        spent, left = (time.monotonic() - start) / _SECONDS_TO_START, len(jobs) - done
        if spent > 0.5 and left > chunk and spent / done * left > 3:
            chunks = ((run, part) for part in iter(lambda: tuple(islice(pending, chunk)), ()))
            with closing(in_workers(_run_all, chunks, left // chunk)) as parts:
                yield from (result for part in parts for result in part)


def _run_all(run: Callable[..., _Done], jobs: Sequence[tuple[Any, ...]]) -> list[_Done]:
    return [run(*job) for job in jobs]


def in_workers(
    run: Callable[..., _Done], jobs: Iterable[tuple[Any, ...]], most: int, mark: str = "1"
) -> Generator[_Done, None, None]:
    """The result of `run(*job)` for each job, as they finish. Closing this stops the workers.

    There is a worker for each core, up to `most`, and each starts with `mark` in PYTHONSAFEPATH.
    Inside `joblib.parallel_config("dask")`, the workers are the cluster's.
    """
    from joblib import Parallel, delayed, effective_n_jobs

    workers = max(1, min(effective_n_jobs(-1), most))
    parallel = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    # A worker would otherwise start by importing from the working folder, which may have random.py.
    with default_environment({"PYTHONSAFEPATH": mark}):
        yield from parallel(delayed(_as_worker)(run, job) for job in jobs)


def _as_worker(run: Callable[..., _Done], job: tuple[Any, ...]) -> _Done:
    collect_garbage_seldom()
    done = run(*job)
    # What outlives a job is in a cache. joblib's own collections would scan it again and again.
    gc.collect()
    gc.freeze()
    return done


def progress_bar(total: int) -> tqdm:
    """It shows only if stderr is a terminal."""
    return tqdm(total=total, desc="Auditing", unit="claim", leave=False, disable=None)


def collect_garbage_seldom() -> None:
    """Tunes a process that only audits: formulas are many small objects that live long."""
    gc.set_threshold(200_000, 20, 100)


@contextmanager
def default_environment(values: dict[str, str]) -> Iterator[None]:
    """Sets those of the variables that the user has not set, for this process and its workers."""
    unset = {name: value for name, value in values.items() if name not in os.environ}
    os.environ.update(unset)
    try:
        yield
    finally:
        for name in unset:
            os.environ.pop(name, None)
