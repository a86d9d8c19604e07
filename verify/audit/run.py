"""Runs an audit: every claim, every figure and every kernel."""

import os
from collections.abc import Callable, Container, Generator, Iterator, Sequence
from contextlib import chdir, closing, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from io import BytesIO
from typing import Any
from uuid import UUID, uuid4

from verify.audit.earlier import replayed
from verify.audit.entry import audit_claim
from verify.audit.isolation import PROCESS_STATE
from verify.audit.keys import with_key
from verify.audit.paper import BUILT_IN, Paper, load_paper
from verify.audit.workers import in_workers, progress_bar
from verify.claim import Claim
from verify.errors import describe
from verify.kernels import KernelCheck, check_kernels
from verify.problems.kernels import check_problem
from verify.report.entries import Audit, Entry, Heading, Picture
from verify.verdict import Verdict

# Neighbours share derivations, which each process caches, so they go to a worker together.
_CHUNK = 4
# Starting a worker takes about a second, which a short audit would not win back.
_JOBS_PER_WORKER = 4


@dataclass(frozen=True)
class _Job:
    """`run(paper, items)` gives a part of the audit. A worker loads the paper for itself."""

    run: Callable[[Paper, Sequence[Any]], Audit]
    heading: Heading
    items: tuple[Any, ...]


_Done = tuple[_Job, Audit]


def run_audit(
    papers: Sequence[Paper], partial: bool = False, earlier: Audit | None = None
) -> Audit:
    """Audits the papers. A claim that `earlier` has, unchanged, is replayed and not decided."""
    audit, earlier, parts = Audit([p.heading for p in papers], partial), earlier or Audit([]), {}
    names = [(paper.heading.id, claim.id) for paper in papers for claim in paper.claims]
    with progress_bar(len(names)) as bar:
        entries = {(e.paper, e.id): e for e in replayed(list(_unchanged(papers, earlier)))}
        bar.update(len(entries))
        left = [_without(paper, entries) for paper in papers]
        same = (earlier.papers, earlier.partial) == (audit.papers, partial)
        if same and len(earlier.pictures) == sum(len(paper.figures) for paper in papers):
            audit.pictures, audit.kernels = earlier.pictures, earlier.kernels
            jobs = _jobs([replace(paper, figures=(), problems={}) for paper in left], False)
        else:
            built_in = sum(paper.heading.origin in BUILT_IN for paper in papers)
            jobs = _jobs(left, with_kernels=not partial and built_in == len(BUILT_IN))
        with closing(_run_jobs(jobs, papers)) as finished:
            for job, part in finished:
                parts[job] = part
                bar.update(len(part.entries))
    for job in jobs:
        audit.extend(parts[job])
    entries |= {(entry.paper, entry.id): entry for entry in audit.entries}
    audit.entries = [entries[name] for name in names]
    return audit


def _unchanged(papers: Sequence[Paper], earlier: Audit) -> Iterator[Entry]:
    known = {entry.key: entry for entry in earlier.entries}
    names = {(entry.paper, entry.id) for entry in earlier.entries}
    for paper in papers:
        with paper.isolated():
            claims = [claim for claim in paper.claims if (paper.heading.id, claim.id) in names]
            keys = [with_key(claim, paper)[1] for claim in claims]
        yield from (known[key] for key in keys if key in known)


def _without(paper: Paper, done: Container[tuple[str, str]]) -> Paper:
    claims = (claim for claim in paper.claims if (paper.heading.id, claim.id) not in done)
    return replace(paper, claims=tuple(claims))


def _jobs(papers: Sequence[Paper], with_kernels: bool) -> list[_Job]:
    """The audit's jobs, with the long ones first so that the workers finish together."""
    built_in = [paper.heading for paper in papers if paper.heading.origin in BUILT_IN]
    long, short = [_Job(_check_kernels, built_in[0], ())] if with_kernels else [], []
    for paper in papers:
        long += [_Job(_check_problem, paper.heading, (name,)) for name in paper.problems]
        # Figures often show the experiments, and then one process computes them for both.
        experiments = (claim.id for claim in paper.claims if paper.figures and claim.lhs is None)
        shown = tuple(experiments)[-2 * _CHUNK :]
        if paper.figures:
            long.append(_Job(_experiment_and_draw, paper.heading, shown))
        ids = tuple(claim.id for claim in paper.claims if claim.id not in shown)
        chunks = (ids[i : i + _CHUNK] for i in range(0, len(ids), _CHUNK))
        short += [_Job(_decide, paper.heading, chunk) for chunk in chunks]
    return long + short


def _run_jobs(jobs: Sequence[_Job], papers: Sequence[Paper]) -> Generator[_Done, None, None]:
    """Each job with its result, as they finish. Closing this stops the workers."""
    if len(jobs) < 2 * _JOBS_PER_WORKER:
        loaded = {paper.heading: paper for paper in papers}
        yield from (_run(job, loaded[job.heading]) for job in jobs)
        return
    run, folder = uuid4(), os.getcwd()
    most = len(jobs) // _JOBS_PER_WORKER
    yield from in_workers(_run_in_worker, ((job, folder, run) for job in jobs), most, run.hex)


def _run(job: _Job, paper: Paper) -> _Done:
    with paper.isolated():
        return job, job.run(paper, job.items)


def _run_in_worker(job: _Job, folder: str, run: UUID) -> _Done:
    with PROCESS_STATE:  # A cluster's worker may run several jobs in threads.
        return _run(job, _load(job.heading, folder, run))


@cache
def _load(heading: Heading, folder: str, run: UUID) -> Paper:
    """Loads a paper once in each run: workers outlive a run, and the file may then change."""
    if os.environ.get("PYTHONSAFEPATH") == run.hex:
        del os.environ["PYTHONSAFEPATH"]  # Scripts that the paper starts should not inherit it.
    with chdir(folder) if heading.file else nullcontext():
        return replace(load_paper(heading.origin), heading=heading)


def _decide(paper: Paper, ids: Sequence[str]) -> Audit:
    claims = {claim.id: claim for claim in paper.claims}
    entries = []
    for name in ids:
        claim, key = with_key(claims[name], paper)
        entry = audit_claim(paper.heading.id, claim, paper.style, name not in paper.explained)
        entries.append(replace(entry, key=key) if _will_repeat(entry, claim, paper) else entry)
    return Audit([], entries=entries)


def _will_repeat(entry: Entry, claim: Claim, paper: Paper) -> bool:
    """Whether the same inputs give this entry again. A user's test may depend on anything."""
    if paper.heading.file is None:
        return entry.as_expected
    if entry.verdict == Verdict.UNDECIDED:
        return claim.test is None and entry.statement is not None
    return entry.verdict != Verdict.TESTED


def _experiment_and_draw(paper: Paper, ids: Sequence[str]) -> Audit:
    from matplotlib import rc_context

    part = _decide(paper, ids)
    for index, (caption, draw) in enumerate(paper.figures):
        svg = BytesIO()
        try:
            with rc_context({"svg.hashsalt": "lemmacheck"}):
                draw().savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
            part.pictures.append(Picture(paper.heading.id, caption, svg.getvalue()))
        except (Exception, SystemExit) as error:
            part.failures.append(f"{paper.heading.id}, figure {index + 1}: {describe(error)}")
    return part


def _check_kernels(_paper: Paper, _items: Sequence[Any]) -> Audit:
    try:
        kernels = check_kernels()
    except Exception as error:
        return Audit([], failures=[f"kernels: {describe(error)}; run `lemmacheck regenerate`"])
    return _with_failures(kernels)


def _check_problem(paper: Paper, names: Sequence[str]) -> Audit:
    (name,) = names
    try:
        return _with_failures(check_problem(f"{paper.heading.id}.{name}", paper.problems[name]))
    except Exception as error:
        return Audit([], failures=[f"the kernels of {name}: {describe(error)}"])


def _with_failures(kernels: list[KernelCheck]) -> Audit:
    failures = [
        f"kernel {k.module}.{k.name}: error {k.error:.1e}, against a tolerance of {k.tolerance:.1e}"
        for k in kernels
        if not k.passed
    ]
    return Audit([], kernels=kernels, failures=failures)
