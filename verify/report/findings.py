"""What a paper's verdicts add up to: what rests on what, and which errors cause which."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import TopologicalSorter
from pathlib import PurePath

from verify.report.entries import Audit, Entry, Formula, Heading
from verify.report.lines import LINE, width
from verify.report.notation import ABBREVIATION
from verify.severity import Severity
from verify.verdict import Verdict

_NUMBERED = "lemma", "theorem", "proposition", "corollary", "example", "section"
_UNSETTLED = Verdict.TESTED, Verdict.UNDECIDED
_CORRECTED = "proved once corrected"


@dataclass(frozen=True)
class Erratum:
    cause: Entry
    knock_ons: list[Entry]
    """The refuted claims that rest on the cause."""
    reaches: list[Entry]
    """The main results that rest on it."""
    route: list[Entry]
    """Refuted claims, each resting on the last, from the cause to the first main knock-on."""
    severity: Severity | None = None


class Findings:
    """One paper's part of an audit. In a partial audit, links to absent claims are dropped."""

    def __init__(self, paper: Heading, audit: Audit) -> None:
        self.paper = paper
        self.anchor = re.sub(r"[^\w-]", lambda c: f".{ord(c[0]):x}", paper.id, flags=re.ASCII)
        self.by_id = {entry.id: entry for entry in audit.entries if entry.paper == paper.id}
        self.entries = list(self.by_id.values())
        self.main = [entry for entry in self.entries if entry.main and not entry.repairs]
        self.refuted = [entry for entry in self.entries if entry.verdict == Verdict.REFUTED]
        self.unsettled = [entry for entry in self.entries if entry.verdict in _UNSETTLED]
        self.undecided = [entry for entry in self.entries if entry.verdict == Verdict.UNDECIDED]
        self.pictures = [picture for picture in audit.pictures if picture.paper == paper.id]
        self._repairs: dict[str, list[Entry]] = {}
        for entry in self.entries:
            self._repairs.setdefault(entry.repairs, []).append(entry)

    @cached_property
    def counts(self) -> dict[Verdict, int]:
        counts = Counter(entry.verdict for entry in self.entries)
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}

    @cached_property
    def premises(self) -> dict[str, list[str]]:
        """What each claim rests on directly: what it depends on, and the steps of its proof."""
        premises = {e.id: [p for p in e.depends_on if p in self.by_id] for e in self.entries}
        for step in self.entries:
            # A step that cites its own result would close a circle.
            if step.step_of in premises and step.step_of not in _reachable(premises, step.id):
                premises[step.step_of] = list(dict.fromkeys([*premises[step.step_of], step.id]))
        return premises

    @cached_property
    def all_premises(self) -> dict[str, set[str]]:
        """What each claim rests on, directly or not."""
        found: dict[str, set[str]] = {}
        for name in TopologicalSorter(self.premises).static_order():
            found[name] = {deep for p in self.premises[name] for deep in (p, *found[p])}
        return found

    def faults_under(self, entry: Entry) -> list[Entry]:
        """The first errors among all that the claim rests on."""
        return [e.cause for e in self.errata if e.cause.id in self.all_premises[entry.id]]

    def weaker_premises(self, entry: Entry) -> list[Entry]:
        """The tested or undecided claims under one that is proved or certified."""
        if entry.verdict not in (Verdict.PROVED, Verdict.CERTIFIED):
            return []
        return [e for e in self.unsettled if e.id in self.all_premises[entry.id]]

    def look_up(self, ids: Iterable[str]) -> list[Entry]:
        return [self.by_id[name] for name in ids if name in self.by_id]

    def repairs_of(self, entry: Entry) -> list[Entry]:
        return self._repairs.get(entry.id, [])

    @cached_property
    def errata(self) -> list[Erratum]:
        """Errors that follow from no other, the gravest first.

        An error follows from another along refuted claims only: past a sound step, it is new.
        """
        refuted = {entry.id for entry in self.refuted}
        faults = {name: [p for p in self.premises[name] if p in refuted] for name in refuted}
        roots = {name: _reachable(faults, name) for name in refuted}

        def erratum(cause: Entry) -> Erratum:
            knock_ons = [e for e in self.refuted if e is not cause and cause.id in roots[e.id]]
            reaches = [e for e in self.main if cause.id in self.all_premises[e.id]]
            route = [entry for entry in knock_ons if entry.main][:1]
            while route and route[0] is not cause:
                nearer = (name for name in faults[route[0].id] if cause.id in roots[name])
                route.insert(0, self.by_id[max(nearer, key=lambda name: len(roots[name]))])
            knock_ons.sort(key=lambda entry: len(roots[entry.id]))
            return Erratum(cause, knock_ons, reaches, route)

        def consequence(found: Erratum) -> tuple[int, int, int]:
            fallen = sum(entry.main for entry in [found.cause, *found.knock_ons])
            return fallen, len(found.reaches), len(found.knock_ons)

        # A refuted result is counted once, under the first error that it follows from.
        pending = [erratum(entry) for entry in self.refuted if not faults[entry.id]]
        errata = []
        while pending:
            first = max(pending, key=consequence)
            errata.append(replace(first, severity=self._severity(first)))
            pending = [_without(first, other) for other in pending if other is not first]
        order = [*Severity, None]
        return sorted(errata, key=lambda found: order.index(found.severity))

    def _severity(self, erratum: Erratum) -> Severity | None:
        """The gravest that is declared. A main result with no proved repair counts as broken."""
        entries = [erratum.cause, *erratum.knock_ons]
        if any(entry.main and entry not in self.repaired for entry in entries):
            return Severity.MAIN
        unrated = Severity.MAIN if any(entry.main for entry in entries) else None
        return next((s for s in Severity if any(e.severity == s for e in entries)), unrated)

    @cached_property
    def severities(self) -> dict[str, Severity | None]:
        """For each refuted claim, the severity of its cause."""
        return {
            entry.id: erratum.severity
            for erratum in self.errata
            for entry in (erratum.cause, *erratum.knock_ons)
        }

    def outcome(self, entry: Entry) -> str:
        """The verdict, unless a slight error is all that stands between the claim and a proof."""
        slight = self.severities.get(entry.id) in (Severity.LOCAL, Severity.TYPO)
        return _CORRECTED if slight and entry in self.repaired else entry.verdict

    @cached_property
    def repaired(self) -> list[Entry]:
        """The claims with a proved repair. A hint is none: nobody has said that it was meant."""
        ids = {entry.repairs for entry in self.entries if entry.verdict == Verdict.PROVED}
        return [entry for entry in self.refuted if entry.id in ids]

    @cached_property
    def answer(self) -> tuple[str, str]:
        """What became of the paper's main results: a headline, and the counts behind it."""
        printed = [entry for entry in self.entries if not entry.repairs]
        results, noun = (self.main, "main results") if self.main else (printed, "audited claims")
        counts = Counter(map(self.outcome, results))
        tally = ", ".join(f"{counts[v]} {v}" for v in (*Verdict, _CORRECTED) if counts[v])
        detail = f"Its {noun}: {tally}."
        if any(e.typeset.unstated for e in results if e.verdict == Verdict.PROVED):
            detail += " Some need a hypothesis that is left unstated."
        if self.errata:
            detail += f" Findings, counted by cause: {self.causes}."

        if not self.paper.whole:
            return "Only part of it was audited.", detail
        if broken := [self.name(e) for e in self.main if self.outcome(e) == Verdict.REFUTED]:
            if len(broken) > 3:
                broken[2:] = [f"{len(broken) - 2} other main results"]
            names = " and ".join(filter(None, [", ".join(broken[:-1]), broken[-1]]))
            causes = sum(erratum.severity == Severity.MAIN for erratum in self.errata)
            why = f", from {causes} cause{'s' * (causes > 1)}" if broken[1:] else ""
            return f"{names} {'do' if broken[1:] else 'does'} not hold as stated{why}.", detail
        if counts[Verdict.REFUTED]:
            return f"Not all of its {noun} hold as stated.", detail
        if counts[Verdict.UNDECIDED]:
            return f"Not all of its {noun} are decided.", detail
        corrected = ", once corrected" if counts[_CORRECTED] else ""
        if counts[Verdict.TESTED] or any(map(self.weaker_premises, results)):
            return f"None of its {noun} is refuted{corrected}, but not all are proved.", detail
        return f"Its {noun} hold{corrected}.", detail

    @cached_property
    def causes(self) -> str:
        """The errata, counted by severity."""
        counts = Counter(erratum.severity for erratum in self.errata)
        rated = [severity.counted(counts[severity]) for severity in Severity if counts[severity]]
        return ", ".join(rated + [f"{counts[None]} not rated"] * bool(counts[None]))

    def count(self, verdict: Verdict) -> str:
        """As in "12 proved", or "5 refuted (from 2 causes)"."""
        count, causes = self.counts[verdict], len(self.errata)
        if verdict == Verdict.REFUTED and causes < count:
            return f"{count} {verdict} (from {causes} cause{'s' * (causes > 1)})"
        return f"{count} {verdict}"

    def name(self, entry: Entry) -> str:
        if entry.name:
            return entry.name
        if entry.id == f"{entry.repairs}-repaired" and entry.repairs in self.by_id:
            return f"{self.name(self.by_id[entry.repairs])}, repaired"
        return label_as_printed(entry.id)

    def title(self, entry: Entry) -> str:
        """The claim's title without its name, which is shown just before it."""
        name = self.name(entry)
        if entry.title.startswith(f"{name}'s "):
            return "Its" + entry.title.removeprefix(f"{name}'s")
        title = entry.title.removeprefix(f"{name}: ")
        if name[-1:].isdigit():
            title = title.removeprefix(f"{name} ")
        return re.sub(r"^(the|an?) ", lambda article: article[0].title(), title)

    @cached_property
    def glossary(self) -> dict[str, Formula]:
        """The long definitions that several claims share, by name. They are written out once."""
        uses = Counter(tuple(line) for entry in self.entries for line in entry.typeset.where)
        shared: dict[str, Formula] = {}
        for definition, count in uses.most_common():
            latex = " ".join(definition)
            if count > 1 and width(latex) > LINE / 2 and ABBREVIATION not in latex:
                shared.setdefault(definition[0], list(definition))
        return dict(sorted(shared.items()))

    def own_definitions(self, entry: Entry) -> list[Formula]:
        return [line for line in entry.typeset.where if self.glossary.get(line[0]) != line]

    def shared_names(self, entry: Entry) -> list[Formula]:
        """The names in the claim that the glossary defines."""
        return [line[:1] for line in entry.typeset.where if self.glossary.get(line[0]) == line]

    @cached_property
    def anchors(self) -> dict[str, str]:
        """Each claim's fragment in a link: readable, and unique whatever the ids are."""
        uses: Counter[str] = Counter()
        anchors = {}
        for name in self.by_id:
            slug = re.sub(r"[^a-z0-9.]+", "-", name, flags=re.ASCII | re.IGNORECASE).strip("-")
            uses[slug] += 1
            anchors[name] = f"{self.anchor}-{slug}" + (f"--{uses[slug]}" if uses[slug] > 1 else "")
        return anchors

    def aliases(self, entry: Entry) -> list[str]:
        """The other labels under which the paper prints the claim."""
        return [label_as_printed(label) for label in entry.labels if label != entry.id]

    def command(self, entry: Entry) -> str:
        given = (f"--given={latex}" for latex in self.paper.given)
        origin = PurePath(self.paper.origin)
        # A path of the auditor's own machine is of no use to a reader, and may be private.
        paper = origin.name if origin.is_absolute() else self.paper.origin
        return shlex.join(["lemmacheck", "audit", paper, *given, "--only", entry.id])


def findings_of(audit: Audit) -> list[Findings]:
    """For the papers whose claims were declared in Python."""
    return [Findings(paper, audit) for paper in audit.papers if paper.id not in audit.coverage]


def label_as_printed(label: str) -> str:
    """`8.2` is (8.2), `lemma-4.1` is Lemma 4.1, and `A41-step` is (A41), step."""
    if not re.fullmatch(r"[A-Za-z0-9.]+(-[A-Za-z0-9.]+)*", label):
        return label
    first, *words = label.split("-")
    if re.fullmatch(r"[A-Z]?\.?\d[\d.]*[a-z]?", first):
        if words and re.fullmatch(r"[A-Z]?\d+", words[0]):
            return label
        return ", ".join(filter(None, [f"({first})", " ".join(words)]))
    if first in _NUMBERED and words and words[0][0].isdigit():
        return ", ".join(filter(None, [f"{first.title()} {words[0]}", " ".join(words[1:])]))
    opening = first[0].upper() + first[1:] if len(first) > 2 else first
    return " ".join([opening, *(word.title() if word in _NUMBERED[:2] else word for word in words)])


def _without(earlier: Erratum, later: Erratum) -> Erratum:
    """The later erratum, less the knock-ons that fold under the earlier one."""
    if not (later.knock_ons and earlier.knock_ons):
        return later
    taken = {entry.id for entry in earlier.knock_ons}
    knock_ons = [entry for entry in later.knock_ons if entry.id not in taken]
    route = later.route if taken.isdisjoint(entry.id for entry in later.route) else []
    return replace(later, knock_ons=knock_ons, route=route)


def _reachable(premises: dict[str, list[str]], start: str) -> set[str]:
    seen, pending = set(), [start]
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            pending += premises[name]
    return seen
