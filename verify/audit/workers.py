"""The processes over which an audit's work is spread."""

import gc
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from tqdm import tqdm

_Done = TypeVar("_Done")


def in_workers(
    run: Callable[..., _Done], jobs: Iterable[tuple[Any, ...]], most: int, mark: str = "1"
) -> Generator[_Done, None, None]:
    """The result of `run(*job)` for each job, as they finish. Closing this stops the workers.

    There is a worker for each core, up to `most`. Each starts with `mark` in PYTHONSAFEPATH.
    """
    from joblib import Parallel, cpu_count, delayed

    workers = max(1, min(cpu_count(), most))
    parallel = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    # A worker would otherwise start by importing from the working folder, which may have random.py.
    with default_environment({"PYTHONSAFEPATH": mark}):
        yield from parallel(delayed(run)(*job) for job in jobs)


def progress_bar(total: int) -> tqdm:
    """It shows only if stderr is a terminal."""
    return tqdm(total=total, desc="Auditing", unit="claim", leave=False, disable=None)


def collect_garbage_seldom() -> None:
    """Tunes a process that only audits: formulas are many small objects that live long."""
    gc.set_threshold(50_000, 20, 100)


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
