"""A paper: a module with a list `CLAIMS` or a mapping `PROBLEMS`, built in or a user's own.

It may also set `TITLE`, `AUTHORS`, `SOURCE`, `NOTATION`, `TRANSPOSE`, `FIGURES` and
`OPEN_QUESTIONS`.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from derivations import Problem
from verify.audit.isolation import Isolation
from verify.audit.names import matching, named_apart, repeated, suggestion
from verify.audit.notation import read_style
from verify.audit.user_file import run_file
from verify.claim import Claim
from verify.errors import InputError
from verify.problems.claims import claims_of, in_latex
from verify.report.entries import Heading
from verify.report.typeset import Style

BUILT_IN = {
    work.name.replace("_", "-"): f"verify.papers.{work.name}"
    for work in iter_modules([str(Path(__file__).parents[1] / "papers")])
    if work.ispkg
}
_FILES = ".tex, .md, .ipynb or .py"
_TEXT_FIELDS = (
    "id",
    "name",
    "title",
    "finding",
    "note",
    "argument",
    "repairs",
    "step_of",
    "no_repair",
)


@dataclass(frozen=True, eq=False)
class Paper:
    heading: Heading
    claims: tuple[Claim, ...]
    explained: frozenset[str]
    """The ids of claims that have a repair, or say why they have none. They need no hint."""
    style: Style
    figures: Sequence[tuple[str, Callable[[], Any]]]
    problems: Mapping[str, Problem] = field(default_factory=dict)
    isolated: Callable[[], AbstractContextManager[None]] = nullcontext
    """The context in which the paper's own functions must be called."""


def load_paper(origin: str) -> Paper:
    """`origin` is the name of a built-in paper, or the path of a Python file."""
    if origin in BUILT_IN:
        return _paper_of(import_module(BUILT_IN[origin]), origin, None)
    if Path(origin).suffix.lower() != ".py":
        raise InputError(f"{origin} is neither a {_FILES} file nor one of: {', '.join(BUILT_IN)}")
    file, isolated = Path(origin).resolve(), Isolation(Path(origin)).active
    with isolated():
        return replace(_paper_of(run_file(Path(origin)), origin, file), isolated=isolated)


def _paper_of(module: ModuleType, origin: str, file: Path | None) -> Paper:
    problems = problems_of(module, origin)
    claims = _claims_of(module, origin, problems)
    _check_references(claims, origin)
    title, authors, source = (_text(module, key) for key in ("TITLE", "AUTHORS", "SOURCE"))
    notation, figures = getattr(module, "NOTATION", {}), getattr(module, "FIGURES", ())
    if not isinstance(notation, Mapping):
        raise InputError(f"{origin}: NOTATION must map LaTeX names to expressions")
    if not isinstance(figures, Sequence) or not all(map(_is_figure, figures)):
        raise InputError(f"{origin}: FIGURES must be a list of pairs (caption, function)")
    questions = getattr(module, "OPEN_QUESTIONS", ())
    if not isinstance(questions, list | tuple) or not all(isinstance(q, str) for q in questions):
        raise InputError(f"{origin}: OPEN_QUESTIONS must be a list of sentences")
    name = Path(origin).stem
    heading = Heading(
        name, origin, title or name, authors, source, file=file, open_questions=tuple(questions)
    )
    heading = replace(heading, problems=tuple((n, in_latex(x)) for n, x in problems.items()))
    explained = frozenset([c.repairs for c in claims] + [c.id for c in claims if c.no_repair])
    try:
        style = read_style(notation, _text(module, "TRANSPOSE") or r"\top")
    except InputError as error:
        raise InputError(f"{origin}: {error}") from error
    return Paper(heading, claims, explained, style, figures, problems)


def load_papers(origins: Sequence[str]) -> list[Paper]:
    """Loads each paper once. Files of one name get their folders' names in front of it."""
    distinct = {
        origin if origin in BUILT_IN else Path(origin).resolve(): origin for origin in origins
    }
    papers = list(map(load_paper, distinct.values()))
    headings = named_apart([paper.heading for paper in papers])
    return [replace(p, heading=heading) for p, heading in zip(papers, headings, strict=True)]


def select(papers: Sequence[Paper], patterns: Sequence[str]) -> list[Paper]:
    """Keep the claims with a label or an id that is one of the patterns, or matches it."""
    names = [name for paper in papers for claim in paper.claims for name in _names(claim)]
    wanted = matching(names, patterns)
    return keep(papers, lambda _, claim: not wanted.isdisjoint(_names(claim)))


def keep(papers: Sequence[Paper], wanted: Callable[[Paper, Claim], bool]) -> list[Paper]:
    """The papers that have a wanted claim, with only those claims, and no figures or kernels."""
    parts = []
    for paper in papers:
        if claims := tuple(claim for claim in paper.claims if wanted(paper, claim)):
            heading = replace(paper.heading, whole=len(claims) == len(paper.claims))
            parts.append(replace(paper, heading=heading, claims=claims, figures=(), problems={}))
    return parts


def _names(claim: Claim) -> tuple[str, ...]:
    return claim.id, *claim.labels


def _text(module: ModuleType, name: str) -> str:
    value = getattr(module, name, "")
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _is_figure(figure: Any) -> bool:
    match figure:
        case str(), draw:
            return callable(draw)
    return False


def problems_of(module: ModuleType, origin: str) -> Mapping[str, Problem]:
    problems = getattr(module, "PROBLEMS", {})
    if not isinstance(problems, Mapping) or not all(
        isinstance(name, str) and isinstance(x, Problem) for name, x in problems.items()
    ):
        raise InputError(f'{origin}: PROBLEMS must map names to problems, as {{"ridge": problem}}')
    return problems


def _claims_of(
    module: ModuleType, origin: str, problems: Mapping[str, Problem]
) -> tuple[Claim, ...]:
    claims = getattr(module, "CLAIMS", ())
    if not isinstance(claims, list | tuple) or not (claims or problems):
        raise InputError(f"{origin} must set CLAIMS to a list of at least one Claim, or PROBLEMS")
    for name, problem in problems.items():
        try:
            claims = [*claims, *claims_of(name, problem)]
        except (NotImplementedError, ValueError) as error:
            raise InputError(f"{origin}: the problem {name!r}: {error}") from error
    for position, claim in enumerate(claims):
        if not isinstance(claim, Claim):
            found = type(claim).__name__
            raise InputError(f"{origin}: CLAIMS[{position}] must be a Claim, and not a {found}")
    return tuple(map(_with_text, claims))


def _with_text(claim: Claim) -> Claim:
    """The claim with `depends_on="3"`, `repairs=3` and `title=None` in their standard form."""
    names: Any = claim.depends_on or ()
    names = [names] if isinstance(names, str | int | float) else names
    texts: dict[str, Any] = {key: str(getattr(claim, key) or "") for key in _TEXT_FIELDS}
    return replace(claim, depends_on=tuple(map(str, names)), **texts)


def _check_references(claims: Sequence[Claim], origin: str) -> None:
    ids = [claim.id for claim in claims]
    if name := repeated(ids):
        raise InputError(f"{origin}: two claims have the id {name!r}; give one another with id=")
    owners = {label: claim.id for claim in claims for label in claim.labels}
    known = set(ids)
    for claim in claims:
        references = [("depends_on", name) for name in claim.depends_on]
        for key, name in [*references, ("repairs", claim.repairs), ("step_of", claim.step_of)]:
            if name and name not in known:
                advice = suggestion(name, ids)
                if name in owners:
                    advice = f"; it is a label of the claim {owners[name]!r}"
                raise InputError(
                    f"{origin}: {key} of {claim.id!r} names {name!r}, which is no id{advice}"
                )
    _check_no_cycle({c.id: c.depends_on for c in claims}, f"{origin}: depends_on")
    _check_no_cycle(
        {c.id: [name for name in (c.repairs, c.step_of) if name] for c in claims},
        f"{origin}: repairs or step_of",
    )


def _check_no_cycle(links: Mapping[str, Sequence[str]], subject: str) -> None:
    try:
        TopologicalSorter(links).prepare()
    except CycleError as error:
        raise InputError(f"{subject} goes in a circle: {' -> '.join(error.args[1])}") from None
