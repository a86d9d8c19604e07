"""What is made of a document: its claims, their verdicts, and an account of each display."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from verify.read.documents.facts import Fact
from verify.read.documents.passages import Display, Location
from verify.read.latex.macros import Macros
from verify.read.latex.syntax import Link, Syntax
from verify.result import Hint, Result


@dataclass(frozen=True)
class Source:
    """A definition, a property or an equation, and where the document states it."""

    location: Location | None
    """None for what `--given` states, and for what is unstated."""
    latex: str


class Stance(Enum):
    """How surely the text presents a link as derived, and not as imposed."""

    HEDGED = auto()  # it may be a special case, a variant or an example of a mistake
    UNCLEAR = auto()
    DERIVED = auto()  # the words before it say so
    CHAINED = auto()  # it goes on from the side before it


@dataclass(frozen=True)
class Step:
    """One link of a chain, with all that is needed to decide it in another process."""

    location: Location
    """The line on which the link's relation stands."""
    latex: str
    """The link in the author's LaTeX."""
    link: Link
    facts: tuple[Fact, ...] = ()
    stance: Stance = Stance.HEDGED
    variants: tuple[Link, ...] = ()
    """Where a left side is repeated, the link from that side and from its earlier values."""
    values: tuple[Fact, ...] = ()
    """The equations that gave it those values."""
    lookalikes: tuple[Fact, ...] = ()
    before: Syntax | None = None
    after: Syntax | None = None
    """The sides of the chain that come just before the link, and just after."""
    block: int = 0
    """The number of headings and theorems before it."""
    macros: Macros = field(default_factory=Macros)
    matrices: frozenset[str] = frozenset()
    """Those of its names that the document uses as vectors or matrices."""
    discussed: bool = True
    """Whether something that was not read may bear on its symbols."""
    explained: bool = True
    """Whether the words beside its display may give a reason for it that was not read."""
    unsymmetric: frozenset[str] = frozenset()
    """Those of its names that the document uses as if unsymmetric, as it does A in A P A'."""
    label: str = ""
    number: str = ""
    section: str = ""


@dataclass(frozen=True)
class Outcome:
    result: Result
    used: tuple[Source, ...] = ()
    unstated: tuple[str, ...] = ()
    """In LaTeX, what the proof needs and the document was not seen to say."""
    repair: Hint | None = None
    """Use this, and not `result.repair`, which would search again."""
    repair_latex: str = ""
    """The repaired link in the author's own symbols."""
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
