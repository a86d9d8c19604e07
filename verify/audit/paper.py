"""A paper: a module with a list `CLAIMS`, built in or a user's own.

It may also set `TITLE`, `AUTHORS`, `SOURCE`, `NOTATION`, `TRANSPOSE` and `FIGURES`.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from verify.audit.user_file import run_file
from verify.claim import Claim
from verify.errors import InputError
from verify.report.entries import Heading

BUILT_IN = {
    "contraction": "verify.papers.contraction",
    "linear-networks": "verify.papers.linear_networks",
}
_TEXT_FIELDS = "id", "name", "title", "note", "argument", "repairs", "step_of", "no_repair"


@dataclass(frozen=True, eq=False)
class Paper:
    heading: Heading
    claims: tuple[Claim, ...]
    explained: frozenset[str]
    """The ids of claims that have a repair, or say why they have none. They need no hint."""
    notation: Mapping[str, Any]
    transpose: str
    figures: Sequence[tuple[str, Callable[[], Any]]]


def load_paper(origin: str) -> Paper:
    """`origin` is the name of a built-in paper, or the path of a Python file."""
    if origin in BUILT_IN:
        name, module = origin, import_module(BUILT_IN[origin])
    elif Path(origin).suffix.lower() == ".py":
        name, module = Path(origin).stem, run_file(Path(origin))
    else:
        raise InputError(f"{origin} is neither a .py file nor one of: {', '.join(BUILT_IN)}")
    claims = _claims_of(module, origin)
    _check_references(claims, origin)
    title, authors, source = (_text(module, key) for key in ("TITLE", "AUTHORS", "SOURCE"))
    notation, figures = getattr(module, "NOTATION", {}), getattr(module, "FIGURES", ())
    if not isinstance(notation, Mapping):
        raise InputError(f"{origin}: NOTATION must map LaTeX names to expressions")
    if not isinstance(figures, Sequence) or not all(map(_is_figure, figures)):
        raise InputError(f"{origin}: FIGURES must be a list of pairs (caption, function)")
    heading = Heading(name, origin, title or name, authors, source)
    explained = frozenset([c.repairs for c in claims] + [c.id for c in claims if c.no_repair])
    transpose = _text(module, "TRANSPOSE") or r"\top"
    return Paper(heading, claims, explained, notation, transpose, figures)


def load_papers(origins: Sequence[str]) -> list[Paper]:
    papers = [load_paper(origin) for origin in dict.fromkeys(origins)]
    if name := _repeated([paper.heading.id.casefold() for paper in papers]):
        raise InputError(f"two papers are named {name!r}: rename a file, or audit them apart")
    return papers


def select(papers: Sequence[Paper], patterns: Sequence[str]) -> list[Paper]:
    """Keep the claims with a label or an id that is one of the patterns, or matches it."""
    names = [name for paper in papers for claim in paper.claims for name in _names(claim)]
    wanted: set[str] = set()
    for pattern in patterns:
        found = [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]
        if not found:
            raise InputError(f"no label or id matches {pattern!r}{_suggestion(pattern, names)}")
        wanted.update(found)
    return keep(papers, lambda _, claim: not wanted.isdisjoint(_names(claim)))


def keep(papers: Sequence[Paper], wanted: Callable[[Paper, Claim], bool]) -> list[Paper]:
    """The papers that have a wanted claim, with only those claims and no figures."""
    parts = []
    for paper in papers:
        if claims := tuple(claim for claim in paper.claims if wanted(paper, claim)):
            heading = replace(paper.heading, whole=len(claims) == len(paper.claims))
            parts.append(replace(paper, heading=heading, claims=claims, figures=()))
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


def _claims_of(module: ModuleType, origin: str) -> tuple[Claim, ...]:
    claims = getattr(module, "CLAIMS", None)
    if not isinstance(claims, list | tuple) or not claims:
        raise InputError(f"{origin} must set CLAIMS to a list of at least one Claim")
    for position, claim in enumerate(claims):
        if not isinstance(claim, Claim):
            found = type(claim).__name__
            raise InputError(f"{origin}: CLAIMS[{position}] must be a Claim, and not a {found}")
    return tuple(map(_with_text, claims))


def _with_text(claim: Claim) -> Claim:
    """People write `depends_on="3"`, `repairs=3` and `title=None`, and mean the obvious."""
    names: Any = claim.depends_on or ()
    names = [names] if isinstance(names, str | int | float) else names
    texts: dict[str, Any] = {field: str(getattr(claim, field) or "") for field in _TEXT_FIELDS}
    return replace(claim, depends_on=tuple(map(str, names)), **texts)


def _check_references(claims: Sequence[Claim], origin: str) -> None:
    ids = [claim.id for claim in claims]
    if name := _repeated(ids):
        raise InputError(f"{origin}: two claims have the id {name!r}; give one another with id=")
    owners = {label: claim.id for claim in claims for label in claim.labels}
    known = set(ids)
    for claim in claims:
        references = [("depends_on", name) for name in claim.depends_on]
        for field, name in [*references, ("repairs", claim.repairs), ("step_of", claim.step_of)]:
            if name and name not in known:
                advice = _suggestion(name, ids)
                if name in owners:
                    advice = f"; it is a label of the claim {owners[name]!r}"
                raise InputError(
                    f"{origin}: {field} of {claim.id!r} names {name!r}, which is no id{advice}"
                )
    try:
        TopologicalSorter({claim.id: claim.depends_on for claim in claims}).prepare()
    except CycleError as error:
        circle = " -> ".join(error.args[1])
        raise InputError(f"{origin}: depends_on goes in a circle: {circle}") from None


def _repeated(names: list[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def _suggestion(name: str, names: Sequence[str]) -> str:
    return "".join(f"; did you mean {near!r}?" for near in get_close_matches(name, names, n=1))
