"""What the verdicts on a paper's own source add up to, display by display."""

import os
from collections import Counter
from functools import cached_property
from itertools import groupby
from pathlib import Path
from textwrap import dedent

from verify.location import Location
from verify.report.entries import Audit, DisplayAccount, Entry, Heading, Printed
from verify.report.findings import Findings
from verify.verdict import Verdict

NOT_READ = "not read"
REASONS = {"certificate": "Caution", "shapes": "Shapes", "none": "Reason"}
"""What to call the `reason` in each kind of evidence."""

# How to say that one display has each status, and that several have.
_STATUSES = {
    "checked": ("checked", "checked"),
    "checked in part": ("checked in part", "checked in part"),
    "definition": ("definition", "definitions"),
    "skipped": ("skipped", "skipped"),
    NOT_READ: (NOT_READ, NOT_READ),
}


class DocumentFindings(Findings):
    reasons = REASONS

    def __init__(self, paper: Heading, audit: Audit) -> None:
        super().__init__(paper, audit)
        self.displays, self.gaps = audit.coverage[paper.id].displays, audit.coverage[paper.id].gaps
        self.display_of = {name: display for display in self.displays for name in display.claims}

    @cached_property
    def answer(self) -> tuple[str, str]:
        """It speaks only of the steps that were read, and never of the paper as a whole."""
        detail = " ".join(f"{line}." for line in self.totals)
        if self.refuted:
            return "Not as printed.", detail
        if not self.paper.whole:
            return "Only part of it was audited.", detail
        if not self.counts.keys() & {Verdict.PROVED, Verdict.CERTIFIED}:
            return "This audit cannot say: it decided no step.", detail
        return "No step that was read is refuted.", f"{detail} Nothing else was checked."

    @cached_property
    def totals(self) -> list[str]:
        """The count of displays by status, and of steps by verdict."""
        statuses = Counter(map(self.status, self.displays))
        displays = {names[statuses[s] > 1]: statuses[s] for s, names in _STATUSES.items()}
        steps = {str(v): count for v, count in self.counts.items()}
        return [_total("display", displays), _total("step", steps)]

    @cached_property
    def tally(self) -> dict[str, int]:
        """The steps by verdict, and then the displays that were not read."""
        counts = {str(v): count for v, count in self.counts.items()}
        unread = self.all_outcomes.count(NOT_READ)
        return counts | ({NOT_READ: unread} if unread else {})

    @cached_property
    def all_outcomes(self) -> list[str]:
        return [outcome for display in self.displays for outcome in self.outcomes(display)]

    @property
    def sections(self) -> list[tuple[str, list[DisplayAccount]]]:
        return [(title, [*run]) for title, run in groupby(self.displays, lambda d: d.section)]

    def outcomes(self, display: DisplayAccount) -> list[str]:
        """The verdicts of the display's steps, or else its status, and whether a part is unread."""
        verdicts = [str(entry.verdict) for entry in self.look_up(display.claims)]
        return [*dict.fromkeys(verdicts + [NOT_READ] * bool(display.unread))] or [display.status]

    def status(self, display: DisplayAccount) -> str:
        in_part = display.status == "checked" and display.unread
        return "checked in part" if in_part else display.status

    def name(self, entry: Entry) -> str:
        step = printed(entry)
        return f"({step.number}), " * bool(step.number) + self.place(step.location)

    def caption(self, display: DisplayAccount) -> str:
        ends = dict.fromkeys(display.numbers[:1] + display.numbers[-1:])
        numbers = " to ".join(f"({number})" for number in ends)
        return f"{numbers}, " * bool(numbers) + self.place(self.first_line(display))

    def place(self, location: Location | None, near: Printed | DisplayAccount | None = None) -> str:
        """A line, named from the paper's folder, or more briefly from another in its file."""
        if location is None:
            return "--given"
        if near and (near.location.file, near.location.cell) == (location.file, location.cell):
            return f"line {location.line}"
        file = os.path.relpath(location.file, Path(self.paper.origin).parent)
        return str(Location(Path(file).as_posix(), location.line, location.cell))

    def first_line(self, display: DisplayAccount) -> Location:
        latex = display.latex
        return display.location.below(latex, len(latex) - len(latex.lstrip()))

    def source_lines(self, display: DisplayAccount) -> list[tuple[int, str]]:
        """The display's lines with their numbers, less the margin that they share."""
        lines = dedent(display.latex.expandtabs(4)).strip("\n").rstrip().split("\n")
        return list(enumerate(map(str.rstrip, lines), self.first_line(display).line))

    def refuted_lines(self, display: DisplayAccount) -> set[int]:
        entries = self.look_up(display.claims)
        return {printed(e).location.line for e in entries if e.verdict == Verdict.REFUTED}

    def comment(self, step: Printed) -> str:
        """The comment that would settle the step, as its kind of file writes one."""
        is_tex = Path(self.paper.origin).suffix.lower() in (".tex", ".ltx", ".latex")
        return ("% lemmacheck: {}" if is_tex else "<!-- lemmacheck: {} -->").format(step.comment)


def documents_of(audit: Audit) -> list[DocumentFindings]:
    return [DocumentFindings(paper, audit) for paper in audit.papers if paper.id in audit.coverage]


def printed(entry: Entry) -> Printed:
    assert entry.printed, "the entry is not of a document"
    return entry.printed


def _total(noun: str, counts: dict[str, int]) -> str:
    total = sum(counts.values())
    parts = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
    return f"{total} {noun}{'s' * (total != 1)}" + f": {parts}" * bool(total)
