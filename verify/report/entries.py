"""The outcome of an audit, as plain data that passes between processes."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verify.location import Location
from verify.severity import Severity
from verify.verdict import Verdict

if TYPE_CHECKING:
    from verify.kernels import KernelCheck

Formula = list[str]
"""LaTeX, in pieces between which a line may break."""


@dataclass(frozen=True)
class Heading:
    id: str
    origin: str
    """What the command line calls the paper."""
    title: str
    authors: str
    source: str
    whole: bool = True
    """False if some of its claims were left out."""
    file: Path | None = None
    """The absolute path of a user's file."""
    given: tuple[str, ...] = ()
    """What `--given` says of a document, in LaTeX."""
    open_questions: tuple[str, ...] = ()
    """What the work itself leaves open."""
    problems: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each name in `PROBLEMS`, with the objective and the constraints in LaTeX."""


Remark = tuple[Location | None, str]
"""Text, with the line that it is about."""


@dataclass(frozen=True)
class Printed:
    """A step as its document prints it. All LaTeX here is the author's, and is shown as text."""

    location: Location
    latex: str
    number: str = ""
    used: tuple[Remark, ...] = ()
    """The definitions, properties and equations that the verdict rests on."""
    unstated: tuple[str, ...] = ()
    repair: str = ""
    comment: str = ""
    """What to write after `lemmacheck:` to settle an undecided step."""
    witness: tuple[str, ...] = ()
    """In plain text: the values, then any notes, then the sides."""
    places: tuple[Location, ...] = ()
    """The lines of the step and of its context, in order."""


@dataclass(frozen=True)
class DisplayAccount:
    """What became of one display."""

    location: Location
    latex: str
    status: str
    """Checked, definition, not read or skipped."""
    numbers: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    unread: tuple[Remark, ...] = ()
    section: str = ""
    within: str = ""
    """The theorem or the proof in which it stands."""


@dataclass(frozen=True)
class Coverage:
    """How much of a document was read."""

    displays: tuple[DisplayAccount, ...]
    gaps: tuple[Remark, ...]
    """The files, comments and other parts that were left out, and why."""


@dataclass(frozen=True)
class Value:
    """One line of a witness."""

    formula: Formula
    exact: bool = True
    """Short fractions, and the same on every machine."""


@dataclass(frozen=True)
class Typeset:
    """A result's mathematics, written from the trees that were checked."""

    conclusion: Formula = field(default_factory=list)
    hypotheses: list[Formula] = field(default_factory=list)
    unstated: list[Formula] = field(default_factory=list)
    domain: list[Formula] = field(default_factory=list)
    """What inverses, roots and slices need in order to exist."""
    where: list[Formula] = field(default_factory=list)
    shapes: list[Formula] = field(default_factory=list)
    witness: list[Value] = field(default_factory=list)
    witness_notes: list[str] = field(default_factory=list)
    sides: list[Value] = field(default_factory=list)
    hint: Formula = field(default_factory=list)
    hint_hypotheses: list[Formula] = field(default_factory=list)


@dataclass(frozen=True)
class Entry:
    """One claim and its verdict."""

    paper: str
    id: str
    labels: tuple[str, ...]
    verdict: Verdict
    expected: Verdict
    name: str = ""
    title: str = ""
    finding: str = ""
    severity: Severity | None = None
    note: str = ""
    argument: str = ""
    main: bool = False
    copy_slip: bool = False
    depends_on: tuple[str, ...] = ()
    repairs: str = ""
    step_of: str = ""
    no_repair: str = ""
    assumes: tuple[str, ...] = ()
    statement: dict[str, Any] | None = None
    evidence: dict[str, Any] = field(default_factory=dict)
    hint: dict[str, Any] | None = None
    printed: Printed | None = None
    """For a step that was read from a document."""
    # The rest is for display, and is not stored in report.json.
    text: str = ""
    """The conclusion, in one line."""
    details: str = ""
    """The whole result, for a terminal."""
    portable: bool = True
    """False if floating point steered the search for the witness."""
    typeset: Typeset = field(default_factory=Typeset)
    steps: tuple[tuple[str, Formula], ...] = ()
    rules: dict[str, str] = field(default_factory=dict)
    key: str = ""
    """A fingerprint of all that it was made from. Without one, a later audit decides it again."""

    @property
    def as_expected(self) -> bool:
        """A document states no expectations, so only a refuted step counts against it."""
        return self.verdict != Verdict.REFUTED if self.printed else self.verdict == self.expected


@dataclass(frozen=True)
class Picture:
    paper: str
    caption: str
    svg: bytes


@dataclass
class Audit:
    papers: list[Heading]
    partial: bool = False
    """Some claims, or one of the built-in papers, were left out."""
    entries: list[Entry] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    kernels: list[KernelCheck] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """What went wrong besides verdicts: a kernel or a figure."""
    coverage: dict[str, Coverage] = field(default_factory=dict)
    """For each paper that was read from its own source, by id."""

    def extend(self, other: Audit) -> None:
        self.papers += other.papers
        self.entries += other.entries
        self.pictures += other.pictures
        self.kernels += other.kernels
        self.failures += other.failures
        self.coverage |= other.coverage

    @property
    def passed(self) -> bool:
        return not self.failures and all(entry.as_expected for entry in self.entries)
