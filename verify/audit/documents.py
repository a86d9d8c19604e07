"""Audits papers from their own sources: reads their steps, and decides them over all cores."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from verify.audit.earlier import replayed
from verify.audit.evidence import result_fields
from verify.audit.fingerprint import Fingerprints, order
from verify.audit.names import matching, named_apart
from verify.audit.workers import progress_bar, spread
from verify.documents.claims import Outcome, Step
from verify.documents.pasting import as_typed
from verify.documents.reading import read_steps
from verify.documents.verdicts import decide_step
from verify.errors import describe
from verify.language.errors import Unsupported
from verify.language.node import subtrees
from verify.location import Location
from verify.read.documents import passages
from verify.read.documents.files import read_document
from verify.report.entries import Audit, Coverage, DisplayAccount, Entry, Heading, Printed
from verify.report.mathml import latex_or_text
from verify.report.typeset import Style
from verify.result import Result
from verify.verdict import Verdict

_CHUNK = 4
_TRANSPOSE = re.compile(r"\^\s*\{?(\\top|\\intercal|\\math(?:rm|sf)\{T\}|T)")


class _Job(NamedTuple):
    paper: str
    name: str
    step: Step
    key: str
    places: tuple[Location, ...]


@dataclass(frozen=True)
class Document:
    heading: Heading
    steps: dict[str, Step]
    coverage: Coverage


def load_documents(
    origins: Sequence[str], given: Sequence[str] = (), only: Sequence[str] | None = None
) -> list[Document]:
    """Reads each file once. `only` keeps the steps with such a label, number or id."""
    distinct = {Path(origin).resolve(): origin for origin in origins}
    documents = [_load(origin, tuple(given)) for origin in distinct.values()]
    headings = named_apart([document.heading for document in documents])
    documents = [replace(d, heading=h) for d, h in zip(documents, headings, strict=True)]
    if not only:
        return documents
    names = [n for d in documents for key, step in d.steps.items() for n in (key, *_labels(step))]
    wanted = matching(names, only)
    return [part for document in documents if (part := _selected(document, wanted)).steps]


def audit_documents(documents: Sequence[Document], earlier: Audit | None = None) -> Audit:
    """A step that `earlier` has, in the same context, is replayed and not decided again."""
    jobs, known = list(_jobs(documents)), {e.key: e for e in earlier.entries} if earlier else {}
    with progress_bar(len(jobs)) as bar:
        unchanged = [_moved(known[job.key], job) for job in jobs if job.key in known]
        entries = {(entry.paper, entry.id): entry for entry in replayed(unchanged)}
        bar.update(len(entries))
        others = [(job,) for job in jobs if (job.paper, job.name) not in entries]
        with closing(spread(_decide, others, _CHUNK)) as finished:
            for entry in finished:
                entries[entry.paper, entry.id] = entry
                bar.update()
    audit = Audit([d.heading for d in documents], not all(d.heading.whole for d in documents))
    audit.entries = [entries[job.paper, job.name] for job in jobs]
    audit.coverage = {document.heading.id: document.coverage for document in documents}
    return audit


def _jobs(documents: Sequence[Document]) -> Iterator[_Job]:
    fingerprints = Fingerprints()
    for document in documents:
        for name, step in document.steps.items():
            job = _Job(document.heading.id, name, step, "", ())
            with suppress(RecursionError):
                key, places = fingerprints.of(replace(step, label="", number="", section=""))
                job = job._replace(key=key, places=places)
            yield job


def _load(origin: str, given: tuple[str, ...]) -> Document:
    path = Path(origin)
    source = read_document(path)
    reading = read_steps(source.passages, given)
    ids, places = list(_ids(reading.steps)), dict(_places(source.passages))
    displays = tuple(
        DisplayAccount(
            account.display.location,
            account.display.latex,
            account.status,
            tuple(number for _, number in account.display.numbers),
            tuple(label for _, label in account.display.labels),
            tuple(ids[place] for place in account.steps),
            tuple((location, _one_line(why)) for location, why in account.unread),
            *places.get(account.display.location, ()),
        )
        for account in reading.accounts
    )
    gaps = tuple((where, _one_line(why)) for where, why in (*source.gaps, *reading.warnings))
    title = source.title or path.stem
    heading = Heading(path.stem, origin, title, "", path.name, file=path.resolve(), given=given)
    return Document(heading, dict(zip(ids, reading.steps, strict=True)), Coverage(displays, gaps))


def _ids(steps: Sequence[Step]) -> Iterator[str]:
    """`paper.tex:212`, and `paper.tex:212.2` for the second step on that line."""
    uses: Counter[str] = Counter()
    for step in steps:
        name = str(replace(step.location, file=Path(step.location.file).name))
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name}.{uses[name]}"


def _places(all_passages: Sequence[passages.Passage]) -> Iterator[tuple[Location, tuple[str, str]]]:
    """The section of each display, and the theorem or the proof in which it stands."""
    section, titles = "", list[str]()
    for passage in all_passages:
        match passage:
            case passages.Heading(level=level) if level <= 3:
                section, titles = f"{passage.number} {passage.title}".strip(), []
            case passages.Boundary(opens=True):
                titles.append(passage.title)
            case passages.Boundary():
                del titles[-1:]
            case passages.Display():
                yield passage.location, (section, "".join(titles[-1:]))


def _selected(document: Document, wanted: set[str]) -> Document:
    steps = {n: s for n, s in document.steps.items() if not wanted.isdisjoint((n, *_labels(s)))}
    displays = tuple(
        replace(display, claims=claims)
        for display in document.coverage.displays
        if (claims := tuple(name for name in display.claims if name in steps))
    )
    heading = replace(document.heading, whole=False)
    return Document(heading, steps, replace(document.coverage, displays=displays))


def _labels(step: Step) -> tuple[str, ...]:
    return tuple(filter(None, [step.label, step.number]))


def _moved(entry: Entry, job: _Job) -> Entry:
    """An earlier entry of the same step, at the lines and under the names that it has now."""
    paper, name, step, _, places = job
    old = entry.printed
    assert old
    now: dict[Any, Location] = dict(zip(old.places, places, strict=True))
    printed = replace(
        old,
        location=step.location,
        number=step.number,
        used=tuple((now.get(place), latex) for place, latex in old.used),
        places=places,
    )
    evidence = dict(entry.evidence)
    if "reason" in evidence:  # It may cite a line, in brackets.
        cited = {f"({before})": f"({after})" for before, after in now.items()}
        pattern = "|".join(map(re.escape, cited))
        evidence["reason"] = re.sub(pattern, lambda found: cited[found[0]], evidence["reason"])
    labels = _labels(step)
    return replace(entry, paper=paper, id=name, labels=labels, printed=printed, evidence=evidence)


def _decide(job: _Job) -> Entry:
    """Decides and typesets one step. An error makes it undecided, and stops no other step."""
    try:
        return _entry(job, decide_step(job.step))
    except Exception as error:
        failed = Outcome(Result(Verdict.UNDECIDED, reason=describe(error)))
        return _entry(job._replace(key=""), failed)


def _entry(job: _Job, outcome: Outcome) -> Entry:
    paper, name, step, key, places = job
    result, found = outcome.result, outcome.result.counterexample
    used = sorted(outcome.used, key=lambda source: order(source.location))
    printed = Printed(
        step.location,
        _one_line(step.latex),
        step.number,
        tuple(dict.fromkeys((source.location, _one_line(source.latex)) for source in used)),
        outcome.unstated,
        outcome.repair_latex and _one_line(as_typed(step, outcome.repair_latex)),
        outcome.comment,
        tuple(found.lines(outcome.spelling)) if found else (),
        places,
    )
    return Entry(
        paper=paper,
        id=name,
        labels=_labels(step),
        expected=Verdict.PROVED,
        portable=not (found and found.instance.unknowns),
        printed=printed,
        key=key,
        **result_fields(result, outcome.repair, _style(step, outcome)),
    )


def _style(step: Step, outcome: Outcome) -> Style:
    """The author's symbols and sign for a transpose, with the paper's macros expanded."""

    def expanded(latex: str) -> str:
        with suppress(Unsupported):
            return step.macros.expand_text(latex)
        return latex

    statements = outcome.result.proposition.statements if outcome.result.proposition else ()
    names = {
        node: latex_or_text(expanded(outcome.spelling[node.args[0]]))
        for node in subtrees(*statements)
        if node.op == "symbol" and node.args[0] in outcome.spelling
    }
    typed = _TRANSPOSE.search(expanded(step.latex))
    return Style((names, {}), None, typed[1] if typed else r"\top")


def _one_line(text: str) -> str:
    return " ".join(text.split())
