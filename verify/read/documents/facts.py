"""What a document has said so far, and which of it bears on a formula."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from verify.read.documents.passages import Location
from verify.read.latex.syntax import Link, Syntax, name_of, names_in, without_fonts

MAX_RECENT, MAX_PER_NAME, MAX_DEFINITIONS = 60, 8, 16
MAX_EQUATIONS, MAX_DOUBTS = 4, 8


class Kind(Enum):
    SHAPE = auto()
    PROPERTY = auto()
    DEFINITION = auto()
    RECURRENCE = auto()  # the definition of e_k, for a step that has e_{k-1}
    DISTRIBUTION = auto()  # it gives a mean and a covariance, for a step that has those
    EQUATION = auto()  # imposed, as a model or a constraint is
    PRINTED = auto()  # presented as derived, though it does not follow from what was read
    DOUBT = auto()  # it may hold. No proof uses it, but it can excuse a step


@dataclass(frozen=True)
class Fact:
    link: Link
    kind: Kind
    location: Location | None
    latex: str
    depth: int | None = None
    """The level of the section with which it ends, if it ends with one."""
    block: int = 0
    """The number of headings and theorems before it."""
    given: bool = False
    """Whether a comment or `--given` states it, so that only `forget` removes it."""
    latest: "Fact | None" = None
    """For a definition, the last form that a chain gave it."""

    @cached_property
    def names(self) -> frozenset[str]:
        sides = self.link.sides[:1] if self.kind is Kind.SHAPE else self.link.sides
        return frozenset(name for side in sides for name in names_in(side))

    def says(self, link: Link) -> bool:
        """Whether the link only repeats this."""
        if {self.link.relation, link.relation} <= {"=", ":="}:
            return set(self.link.sides) == set(link.sides)
        return self.link == link

    @property
    def in_doubt(self) -> "Fact":
        return replace(self, kind=Kind.DOUBT, latest=None, depth=None)


def _letter(name: str) -> str:
    return re.sub(r"\\[a-z]+\{|[_^}].*", "", without_fonts(name))


def _family(name: str) -> str:
    """The name without its index, which x_k, x_{k+1} and x_t share."""
    return re.sub(r"(?:(?<=_\{)|(?<=\^\{\())(?:[ijknst]|\\tau)(?:[+-]\d)?(?=[})])", "", name)


@dataclass
class Context:
    about: dict[str, tuple[Fact, ...]] = field(default_factory=dict)
    """The shapes, properties and definition of each name."""
    recent: list[Fact] = field(default_factory=list)
    """Equations and doubts, oldest first."""
    chains: dict[str, tuple[Fact, ...]] = field(default_factory=dict)
    """For each left side, the last equations that gave it a value."""

    def copy(self) -> "Context":
        return Context(dict(self.about), list(self.recent), dict(self.chains))

    def add(self, fact: Fact, subjects: Iterable[str] = ()) -> None:
        for name in subjects:
            others = [f for f in self.about.get(name, ()) if not f.says(fact.link)]
            self.about[name] = (*others[1 - MAX_PER_NAME :], fact)
        if fact.kind in (Kind.EQUATION, Kind.PRINTED, Kind.DOUBT):
            others = [f for f in self.recent if f.kind != fact.kind or not f.says(fact.link)]
            self.recent = [*others[1 - MAX_RECENT :], fact]

    def definition(self, name: str | None) -> Fact | None:
        return next((f for f in self.about.get(name or "", ()) if f.kind is Kind.DEFINITION), None)

    def withdraw(self, name: str, kinds: Iterable[Kind]) -> None:
        """Put in doubt what is known of a name that is defined or declared again."""
        for fact in self.about.get(name, ()):
            if fact.kind in kinds and not fact.given:
                self.about[name] = tuple(f for f in self.about[name] if f is not fact)
                if fact.kind not in (Kind.SHAPE, Kind.DISTRIBUTION):
                    self.add(fact.in_doubt)

    def forget(self, names: set[str], before: int | None = None) -> None:
        """Drop what speaks of these names: all of it, or what the text said before a block."""

        def stays(fact: Fact) -> bool:
            kept = before is not None and (fact.given or fact.block >= before)
            return kept or names.isdisjoint(fact.names)

        self.about = {name: tuple(filter(stays, facts)) for name, facts in self.about.items()}
        self.recent = list(filter(stays, self.recent))
        self.chains = {key: chain for key, chain in self.chains.items() if stays(chain[-1])}

    def end_section(self, level: int) -> None:
        def ends(fact: Fact) -> bool:
            return fact.depth is not None and fact.depth >= level

        self.recent = [fact.in_doubt if ends(fact) else fact for fact in self.recent]
        for name, facts in self.about.items():
            for fact in filter(ends, facts):
                self.about[name] = tuple(f for f in self.about[name] if f is not fact)
                self.add(fact.in_doubt)

    def return_to(self, outer: "Context") -> None:
        """End a theorem or the like. What it said is now in doubt."""
        inner = [
            f for name, fs in self.about.items() if fs is not outer.about.get(name) for f in fs
        ]
        inner = [f for f in inner if all(f not in outer.about.get(name, ()) for name in f.names)]
        inner += [fact for fact in self.recent if fact not in outer.recent]
        self.about, self.recent, self.chains = outer.about, outer.recent, outer.chains
        for fact in inner:
            if fact.kind is not Kind.SHAPE and not fact.given:
                self.add(fact.in_doubt)

    def bearing_on(self, names: Iterable[str]) -> tuple[Fact, ...]:
        """The facts about these names, and about the names that those facts bring in."""
        found = self._about(names)
        reached = set(names).union(*(fact.names for fact in found))
        for kind in (Kind.EQUATION, Kind.PRINTED, Kind.DOUBT):
            related = [f for f in reversed(self.recent) if f.kind is kind and f.names & reached]
            # An equation with another unknown in it can mostly be met by that one alone.
            slack = 1 if kind is Kind.EQUATION else 0
            related = [
                f for f in related if len(f.names - reached) <= slack or f is self.recent[-1]
            ]
            found += related[: MAX_DOUBTS if kind is Kind.DOUBT else MAX_EQUATIONS]
        equations = (fact.names for fact in found if fact.kind in (Kind.EQUATION, Kind.PRINTED))
        found += self._about(sorted(set[str]().union(*equations) - reached))
        return tuple(dict.fromkeys(found + self._at_other_indices(reached)))

    def _at_other_indices(self, names: set[str]) -> list[Fact]:
        """For each member of a family that has no definition, the latest one of another member."""
        families = {_family(x) for x in names if _family(x) != x and not self.definition(x)}
        others = (self.definition(x) for x in self.about if families and _family(x) in families)
        found = sorted(filter(None, others), key=lambda fact: fact.block)
        latest = {_family(fact.link.sides[0].key): fact for fact in found}
        return [replace(fact, kind=Kind.RECURRENCE) for fact in latest.values()]

    def _about(self, names: Iterable[str]) -> list[Fact]:
        pending, found, definitions = sorted(names), [], 0
        for name in pending:
            for fact in self.about.get(name, ()):
                definitions += fact.kind is Kind.DEFINITION
                if fact.kind is not Kind.DEFINITION or definitions <= MAX_DEFINITIONS:
                    found.append(fact)
                    more = fact.names | (fact.latest.names if fact.latest else set())
                    pending += sorted(more.difference(pending))
        return found

    def defined_like(self, letters: set[str], names: set[str]) -> tuple[Fact, ...]:
        """The definitions of other names on these letters, for which a name may be a slip."""
        others = (
            self.definition(name) for name in self.about.keys() - names if _letter(name) in letters
        )
        found = [fact for fact in others if fact and name_of(fact.link.left)]
        return tuple(sorted(found, key=lambda fact: (-fact.block, fact.latex))[:MAX_EQUATIONS])

    def depends_on(self, side: Syntax, name: str) -> bool:
        """Whether the side has the name in it, once definitions are written out."""
        pending = sorted(names_in(side))
        for other in pending:
            if other != name and (fact := self.definition(other)):
                pending += sorted(fact.names.difference(pending))
        return name in pending
