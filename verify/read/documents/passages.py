"""A document of any format as one sequence of passages, in reading order."""

from dataclasses import dataclass, field
from typing import Literal

from verify.location import Location

Kind = Literal["theorem", "proof", "definition", "assumption", "example", "aside"]


@dataclass(frozen=True)
class Heading:
    location: Location
    level: int
    """Smaller is outer: 0 for a chapter, 1 for a section or `#`."""
    title: str
    number: str = ""


@dataclass(frozen=True)
class Boundary:
    """The start or the end of a theorem, a proof or the like."""

    location: Location
    kind: Kind
    """A lemma is a theorem, an exercise is an example, and a remark or a footnote is an aside."""
    opens: bool
    title: str = ""
    """As printed, with its number where that is known: Lemma 2.1."""


@dataclass(frozen=True)
class Inline:
    location: Location
    latex: str
    """As typed, without its delimiters."""


@dataclass(frozen=True)
class Prose:
    """Running text up to the next paragraph break or other passage."""

    location: Location
    parts: tuple[str | Inline, ...]
    """Words without their markup, and the formulas between them."""


@dataclass(frozen=True)
class Display:
    location: Location
    """Where `latex` starts."""
    latex: str
    """As typed, with every line break, but without comments and its outer delimiters."""
    labels: tuple[tuple[int, str], ...] = ()
    """Each `\\label`, after the offset in `latex` at which its row starts."""
    numbers: tuple[tuple[int, str], ...] = ()
    """Each printed number or tag, after the offset in `latex` at which its row starts."""


@dataclass(frozen=True)
class Preamble:
    """A macro's definition or a `\\usepackage`, as typed. It holds from here on."""

    location: Location
    latex: str


@dataclass(frozen=True)
class Comment:
    """What follows `lemmacheck:` in a comment. One inside a display comes before that display."""

    location: Location
    text: str


Passage = Heading | Boundary | Prose | Display | Preamble | Comment


@dataclass
class Document:
    passages: list[Passage] = field(default_factory=list)
    gaps: list[tuple[Location, str]] = field(default_factory=list)
    """Each part that was left out, such as a missing file, and why."""
    title: str = ""
