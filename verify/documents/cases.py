"""The ways to read a step: each choice of facts, under each plausible reading of its symbols."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from verify.documents.assumptions import unknowns, usual
from verify.documents.claims import Step
from verify.documents.trials import assuming, holds
from verify.language.errors import Unsupported
from verify.language.proposition import Proposition
from verify.read.documents.facts import Fact, Kind
from verify.read.latex.readings import Reading, readings
from verify.read.latex.shapes import Misfit
from verify.read.latex.syntax import Link, Syntax, bare, head_of, letter_of, name_of, names_in, walk
from verify.read.latex.tokens import Unreadable

Facts = tuple[Fact, ...]
MAX_RUNS, MAX_FACTS = 32, 14
_MOMENTS = {"e", "var", "cov"}
_DENSITIES = "p", "q", "P", "Pr", "N", "MN", r"\pi"


@dataclass(frozen=True)
class Case:
    link: Link
    facts: Facts
    reading: Reading

    @property
    def proposition(self) -> Proposition:
        return self.reading.proposition

    @property
    def spelling(self) -> dict[str, str]:
        """The author's LaTeX for the name of each unknown."""
        spellings = self.reading.spellings.items()
        return {unknowns(node)[0].args[0]: _spelt(tree) for node, tree in spellings}

    def sources(self, proposition: Proposition) -> list[Fact]:
        """The facts behind the hypotheses, functions and shapes that a proposition has."""
        reading, present = self.reading, {n.args[0] for n in unknowns(*proposition.statements)}
        links = {link for link, node in reading.hypotheses if node in proposition.hypotheses}
        names = {x.key for n, x in reading.spellings.items() if unknowns(n)[0].args[0] in present}
        return [
            fact
            for fact in self.facts
            if fact.link in (*links, *reading.used)
            or (fact.kind is Kind.SHAPE and fact.names & names)
        ]


def _spelt(name: Syntax) -> str:
    """The span of a name with a subscript may take in a superscript that is no part of it."""
    typed = " ".join(name.written.split())
    whole = typed.count("{") == typed.count("}") and ("^" in typed) <= ("^" in name.key)
    return typed if typed and whole else name.key


def read(link: Link, facts: Facts) -> list[Case]:
    """The readings of a link. Raises `Unsupported` if there is none."""
    found = _readings(link, tuple(fact.link for fact in facts), link.sides[0].source)
    if isinstance(found, Unsupported):
        raise found
    return [Case(link, facts, reading) for reading in found]


@lru_cache(maxsize=512)
def _readings(link: Link, given: tuple[Link, ...], source: str) -> list[Reading] | Unsupported:
    """The source is part of the key, since equal links may be typed in different ways."""
    try:
        return readings(link, given, MAX_RUNS)
    except Unsupported as error:
        return error


def cases(link: Link, facts: Facts) -> list[Case]:
    with suppress(Unsupported):
        return read(link, facts)
    return []


@lru_cache(maxsize=512)
def _is_readable(link: Link) -> bool:
    if link.relation == "in" or not link.right:
        return bool(name_of(link.left) or cases(Link("=", link.left, link.left), ()))
    if any(map(has_density, link.sides)):
        return False
    return all(cases(Link("=", side, side), ()) for side in link.sides if not is_plain(side))


def has_density(side: Syntax) -> bool:
    """Whether it has a part such as p(x | y) or N(x; m, S), of which no algebra is known."""
    for part in walk(side):
        for head, after in pairwise(part.parts if part.kind == "product" else ()):
            inside = after.parts[0] if after.kind == "group" and after.text in "([" else None
            if inside and name_of(head):
                several = inside.kind == "list" and letter_of(head).plain in _DENSITIES
                if several or inside.kind == "unread" or inside.text == ";":
                    return True
    return False


def is_plain(side: Syntax) -> bool:
    return bool(head_of(side)) or (not names_in(side) and side.kind != "unread")


def is_algebra(side: Syntax, facts: Facts) -> bool:
    """Whether a side can be read, with no part of it taken as one unknown."""
    found = (case for known in ((), facts) for case in cases(Link("=", side, side), known))
    return not has_density(side) and any(not case.reading.opaque for case in found)


def of_kind(step: Step, *kinds: Kind) -> Facts:
    """An equation that only repeats the step is no reason for it."""
    repeats = (Kind.EQUATION, Kind.PRINTED)
    links = step.link, *step.variants
    found = (fact for fact in step.facts if fact.kind in kinds and _is_readable(fact.link))
    return tuple(f for f in found if f.kind not in repeats or not any(map(f.says, links)))


def settled(step: Step, *equations: Fact, deep: bool = True) -> Facts:
    """The shapes, properties and definitions that the step and these equations lead to."""
    known = of_kind(step, Kind.SHAPE, Kind.PROPERTY, Kind.DEFINITION)
    return _reached(step, known, equations, deep)


def _reached(step: Step, known: Facts, equations: Facts = (), deep: bool = True) -> Facts:
    links = (step.link, *step.variants, *(fact.link for fact in equations))
    names = {name for link in links for side in link.sides for name in names_in(side)}
    found: list[Fact] = []
    while new := [f for f in known if f not in found and names & _subjects(f)]:
        found += new
        names = names.union(*(fact.names for fact in new))
        known = known if deep else tuple(f for f in known if f.kind is not Kind.DEFINITION)
    return (*found, *equations)


def _subjects(fact: Fact) -> frozenset[str | None]:
    return frozenset([head_of(fact.link.left)]) if fact.kind is Kind.DEFINITION else fact.names


def choices(step: Step) -> Iterator[Facts]:
    """The sets of facts to try, the smallest first. Two printed lines may contradict each other."""
    shapes, imposed = of_kind(step, Kind.SHAPE), of_kind(step, Kind.EQUATION)
    printed = of_kind(step, Kind.PRINTED)
    known = of_kind(step, Kind.SHAPE, Kind.PROPERTY, Kind.DEFINITION)
    latest = tuple(fact.latest or fact for fact in known)
    yield _reached(step, shapes)
    yield settled(step, deep=False)
    yield settled(step)
    yield _reached(step, shapes, imposed[:1])
    yield settled(step, *imposed[:1])
    yield settled(step, *imposed)
    yield _reached(step, latest, deep=False)
    yield _reached(step, latest)
    # In a derivative, the data are fixed, though a model such as y = X b + e ties them to b.
    yield _reached(
        step, tuple(f for f in latest if f.kind is Kind.SHAPE or not name_of(f.link.left))
    )
    for side in step.link.sides[::-1]:  # one side is written out in the symbols of the other
        kept = names_in(side)
        yield _reached(
            step,
            tuple(f for f in latest if f.kind is not Kind.DEFINITION or not _subjects(f) & kept),
        )
    yield from _with_families_and_moments(step)
    yield _reached(step, shapes, printed[:1])
    yield settled(step, *printed[:1])


def _with_families_and_moments(step: Step) -> Iterator[Facts]:
    """Each of these changes how the other symbols are read, so they are tried last."""
    if recurrences := of_kind(step, Kind.RECURRENCE):
        yield (*_reached(step, of_kind(step, Kind.SHAPE)), *recurrences)
        yield tuple({fact.link: fact for fact in (*recurrences, *settled(step))}.values())
    letters = {x.plain if x.kind == "letter" else x.text for s in step.link.sides for x in walk(s)}
    laws = tuple(fact for fact in step.facts if fact.kind is Kind.DISTRIBUTION)
    if laws and _MOMENTS & {letter.lstrip("\\").lower() for letter in letters}:
        yield (*settled(step), *laws)


def all_cases(step: Step, most: int = MAX_FACTS) -> Iterator[Case]:
    """Each case of the link, then the likeliest cases of its variants.

    A case has at most `most` facts beside shapes. More are slow, and seldom have an instance.
    """
    seen = set()
    every = [c for c in choices(step) if sum(f.kind is not Kind.SHAPE for f in c) <= most]
    for link in (step.link, *step.variants):
        if link is not step.link and any(map(has_density, link.sides)):
            continue
        for facts in dict.fromkeys(
            every if link is step.link or link is step.variants[-1] else every[:3:2]
        ):
            try:
                found = read(link, facts)
            except Misfit:
                if facts is every[0]:
                    break
                continue
            except Unsupported:
                continue
            for case in found:
                if case.proposition not in seen and not case.reading.strained:
                    seen.add(case.proposition)
                    yield case


def follows(step: Step) -> bool | None:
    """Whether the step holds on a few instances. None if no instance was found."""
    found = None
    for case in all_cases(step, MAX_FACTS // 2):
        if truth := holds(case.proposition):
            return True
        found = truth if truth is False else found
    for case in cases(step.link, settled(step, *of_kind(step, Kind.EQUATION)[:1]))[:1]:
        if holds(assuming(case.proposition, *next(usual(case.proposition, case.spelling)))):
            return True
    return found


def inner_links(link: Link) -> Iterator[Link]:
    """Where two sides differ in one part only, the equation of those parts, outermost first."""
    left, right = link.left, link.right
    while link.relation == "=" and left and right:
        left, right = bare(left), bare(right)
        if (left.kind, left.text, len(left.parts)) != (right.kind, right.text, len(right.parts)):
            return
        pairs = [pair for pair in zip(left.parts, right.parts, strict=True) if pair[0] != pair[1]]
        if len(pairs) != 1 or _binds(left) or name_of(left):
            return
        if left.kind in ("sub", "sup") and left.parts[0] == right.parts[0]:
            return
        left, right = pairs[0]
        if bare(left).kind == left.kind and left.kind != "list":
            yield replace(link, left=left, right=right)
        elif left.kind == "group" and bare(left) is not left:
            yield replace(link, left=bare(left), right=bare(right))


def _binds(tree: Syntax) -> bool:
    return tree.kind == "derivative" or any(part.kind == "operator" for part in tree.parts)


def why_unread(step: Step) -> str:
    """Why no form of the step can be read, or nothing if one can."""
    reason = _why_unread(step.link, step)
    others = (*inner_links(step.link), *step.variants)
    return reason if reason and all(_why_unread(link, step) for link in others) else ""


def _why_unread(link: Link, step: Step) -> str:
    if any(map(has_density, link.sides)):
        return "it has a density or a conditional, for which no algebra is known"
    reasons = []
    latest = tuple(f.latest or f for f in settled(step) if not name_of(f.link.left))
    for facts in dict.fromkeys([next(choices(step)), settled(step), latest]):
        try:
            reading = read(link, facts)[0].reading
        except Misfit:
            return ""
        except Unsupported as error:
            reasons.append(error.message if isinstance(error, Unreadable) else str(error))
            continue
        shared = all(part.key in side.key for part in reading.opaque for side in link.sides)
        if not (reading.opaque and reading.doubt) or (shared and link.relation == "="):
            return ""
        reasons.append(reading.doubt)
    return reasons[-1]
