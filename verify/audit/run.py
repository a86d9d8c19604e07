"""Runs an audit: every claim, every figure and, for the built-in papers, every kernel."""

import gc
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import Any
from uuid import UUID, uuid4

from tqdm import tqdm

from verify.audit.entry import audit_claim
from verify.audit.paper import BUILT_IN, Paper, load_paper
from verify.errors import InputError, describe
from verify.report.entries import Audit, Picture
from verify.report.typeset import Style

# Neighbours share derivations, which each process caches, so they go to a worker together.
_CHUNK = 4
# Starting a worker takes about a second, which a short audit would not win back.
_JOBS_PER_WORKER = 4
_MAX_WORKERS = 4


@dataclass(frozen=True)
class _Job:
    """`run(paper, items)` gives a part of the audit. A worker loads the paper for itself."""

    run: Callable[[Paper, Sequence[Any]], Audit]
    origin: str
    items: tuple[Any, ...]


def run_audit(papers: Sequence[Paper], partial: bool = False) -> Audit:
    """A progress bar shows if stderr is a terminal."""
    jobs, parts = _jobs(papers, partial), {}
    total = sum(len(paper.claims) for paper in papers)
    with tqdm(total=total, desc="Auditing", unit="claim", leave=False, disable=None) as bar:
        for job, part in _run_jobs(jobs, papers):
            parts[job] = part
            bar.update(len(part.entries))
    audit = Audit([paper.heading for paper in papers], partial)
    for job in jobs:
        audit.entries += parts[job].entries
        audit.pictures += parts[job].pictures
        audit.kernels += parts[job].kernels
        audit.failures += parts[job].failures
    return audit


def collect_garbage_seldom() -> None:
    """Formulas are many small objects that live long. For a process that only audits."""
    gc.set_threshold(50_000, 20, 100)


def _jobs(papers: Sequence[Paper], partial: bool) -> list[_Job]:
    """The long jobs come first, so that the workers finish together."""
    origins = [paper.heading.origin for paper in papers]
    jobs = []
    if not partial and set(origins) >= BUILT_IN.keys():
        jobs.append(_Job(_check_kernels, origins[0], ()))
    for origin, paper in zip(origins, papers, strict=True):
        if paper.figures:  # They often share a computation, which one process caches.
            jobs.append(_Job(_draw, origin, tuple(range(len(paper.figures)))))
    for origin, paper in zip(origins, papers, strict=True):
        ids = tuple(claim.id for claim in paper.claims)
        jobs += [_Job(_decide, origin, ids[i : i + _CHUNK]) for i in range(0, len(ids), _CHUNK)]
    return jobs


def _run_jobs(jobs: Sequence[_Job], papers: Sequence[Paper]) -> Iterable[tuple[_Job, Audit]]:
    """Each job with its result, as they finish."""
    if len(jobs) < 2 * _JOBS_PER_WORKER:
        loaded = {paper.heading.origin: paper for paper in papers}
        return ((job, job.run(loaded[job.origin], job.items)) for job in jobs)
    from joblib import Parallel, cpu_count, delayed

    workers = min(cpu_count(), _MAX_WORKERS, len(jobs) // _JOBS_PER_WORKER)
    parallel = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    run = uuid4()
    return parallel(delayed(_run_in_worker)(job, os.getcwd(), run) for job in jobs)


def _run_in_worker(job: _Job, folder: str, run: UUID) -> tuple[_Job, Audit]:
    collect_garbage_seldom()
    os.chdir(folder)
    return job, job.run(_load(job.origin, run), job.items)


@cache
def _load(origin: str, run: UUID) -> Paper:
    """Workers outlive a run, and the file may have changed by the next."""
    return load_paper(origin)


@cache
def _style(paper: Paper) -> Style:
    try:
        return Style(paper.notation, paper.transpose)
    except Exception as error:
        raise InputError(f"{paper.heading.origin}: NOTATION: {describe(error)}") from error


def _decide(paper: Paper, ids: Sequence[str]) -> Audit:
    entries = [
        audit_claim(paper.heading.id, claim, _style(paper), claim.id not in paper.explained)
        for claim in paper.claims
        if claim.id in ids
    ]
    return Audit([], entries=entries)


def _draw(paper: Paper, indices: Sequence[int]) -> Audit:
    from matplotlib import rc_context

    part = Audit([])
    for index in indices:
        caption, draw = paper.figures[index]
        svg = BytesIO()
        try:
            with rc_context({"svg.hashsalt": "lemmacheck"}):
                draw().savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
            part.pictures.append(Picture(paper.heading.id, caption, svg.getvalue()))
        except Exception as error:
            part.failures.append(f"{paper.heading.id}, figure {index + 1}: {describe(error)}")
    return part


def _check_kernels(_paper: Paper, _items: Sequence[Any]) -> Audit:
    from verify.kernels import check_kernels

    try:
        kernels = check_kernels()
    except Exception as error:
        return Audit([], failures=[f"kernels: {describe(error)}; run `lemmacheck regenerate`"])
    failures = [
        f"kernel {k.module}.{k.name}: error {k.error:.1e}, against a tolerance of {k.tolerance:.1e}"
        for k in kernels
        if not k.passed
    ]
    return Audit([], kernels=kernels, failures=failures)
