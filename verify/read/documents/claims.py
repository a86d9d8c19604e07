"""What is made of a document: its claims, their verdicts, and an account of each display."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from verify.read.documents.passages import Display, Location
from verify.result import Hint, Result


@dataclass(frozen=True)
class Source:
    """A definition, a property or an equation, and where the document states it."""

    location: Location | None
    """None for what `--given` states, and for what is unstated."""
    latex: str


@dataclass(frozen=True)
class Step:
    """One link of a chain, with all that is needed to decide it in another process."""

    location: Location
    """The line on which the link's relation stands."""
    latex: str
    """The link in the author's LaTeX."""
    label: str = ""
    number: str = ""
    section: str = ""


@dataclass(frozen=True)
class Outcome:
    result: Result
    """Its verdict is `definition` for an equation that proves to be imposed, and not derived."""
    used: tuple[Source, ...] = ()
    unstated: tuple[str, ...] = ()
    """In LaTeX, what the proof needs and the document was not seen to say."""
    repair: Hint | None = None
    """Use this, and not `result.repair`, which would search again."""
    spelling: Mapping[str, str] = field(default_factory=dict)
    """The author's LaTeX for each symbol's name in the trees."""
    comment: str = ""
    """For an undecided step, what to write after `lemmacheck:` to settle it, if that is known."""


@dataclass(frozen=True)
class Account:
    """What became of one display."""

    display: Display
    status: Literal["checked", "definition", "not read", "skipped"]
    steps: tuple[int, ...] = ()
    """The places of its steps in `Reading.steps`."""
    unread: tuple[tuple[Location, str], ...] = ()
    """Each part that was not read, and why. A checked display may have some too."""


@dataclass(frozen=True)
class Reading:
    steps: tuple[Step, ...]
    accounts: tuple[Account, ...]
    warnings: tuple[tuple[Location | None, str], ...] = ()
    """Comments and givens that could not be understood."""
