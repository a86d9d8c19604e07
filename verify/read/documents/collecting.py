"""Collects passages as a reader of any format meets them."""

import re

from verify.read.documents.commands import DEFINERS, read_definition
from verify.read.documents.passages import (
    Boundary,
    Comment,
    Display,
    Document,
    Inline,
    Kind,
    Location,
    Passage,
    Preamble,
    Prose,
)
from verify.read.documents.source import ERASED, REMARK, Source

_KINDS: dict[Kind, str] = {
    "proof": r"proof\w*|ieeeproof|pf|prf|solution|soln?|answer|derivation",
    "theorem": r"theorem|th?e?o|thm|lemma?|lem|lmm?|prop(osition|erty)?|cor(ollary|o|ol)?|claim"
    r"|fact|conj(ecture)?|result|observation|restatable|criterion",
    "definition": r"def(inition|n|i)?|dfn|notation",
    "assumption": r"ass(umption|ump|um|u|m)?|asm|hypothesis|condition|axiom",
    "example": r"(counter)?example|exa?m?p?|exercise|exer|problem|prob|question",
    "aside": r"remark|rem|rmk|note|footnote|aside|figure|table|algorithm|margin|sidebar",
}
_ADDRESSED = re.compile(r"[\s%]*lemmacheck\s*:(.*)", re.IGNORECASE | re.DOTALL)
_DEFINER = re.compile(rf"\\({'|'.join(DEFINERS)})(?![A-Za-z])")


def kind_of(name: str) -> Kind | None:
    """What an environment or a word such as `thm*` or "Main Lemma" opens, if anything."""
    words = [re.sub(r"^(my|restate)|s$", "", word) for word in re.findall("[a-z]+", name.lower())]
    kinds = (k for word in words for k, names in _KINDS.items() if re.fullmatch(names, word))
    return next(kinds, None)


def addressed(comment: str) -> str | None:
    """What follows `lemmacheck:`, if the comment starts so."""
    return " ".join(found[1].split()) if (found := _ADDRESSED.match(comment)) else None


class Collector:
    def __init__(self) -> None:
        self.document = Document()
        self._parts: list[list[str] | Inline] = []
        self._start: Location | None = None

    def words(self, text: str, source: Source, offset: int) -> None:
        if self._start is None:
            if not text.strip(f" \t\n{ERASED}"):
                return
            self._start = source.location(offset + len(text) - len(text.lstrip()))
        if not (self._parts and isinstance(self._parts[-1], list)):
            self._parts.append([])
        assert isinstance(self._parts[-1], list)
        self._parts[-1].append(text)

    def inline(self, latex: str, location: Location) -> None:
        if (latex := self.without_definitions(latex, location)).strip():
            self._start = self._start or location
            self._parts.append(Inline(location, latex))

    def end_paragraph(self) -> None:
        parts = tuple(
            part if isinstance(part, Inline) else re.sub(r"[\s\0\1]+", " ", "".join(part))
            for part in self._parts
        )
        match [part for part in parts if isinstance(part, Inline) or part.strip(" .,")]:
            case [Inline(location, latex)] if "=" in latex:  # It stands alone, as a display does.
                self.document.passages.append(Display(location, latex))
            case _ if self._start:
                self.document.passages.append(Prose(self._start, tuple(filter(None, parts))))
        self._parts, self._start = [], None

    def add(self, passage: Passage) -> None:
        # A comment at the end of a line must not cut the sentence in two.
        if not isinstance(passage, Comment | Preamble):
            self.end_paragraph()
        self.document.passages.append(passage)

    def boundary(self, location: Location, kind: Kind, opens: bool, title: str = "") -> None:
        self.add(Boundary(location, kind, opens, title))

    def gap(self, location: Location, reason: str) -> None:
        self.document.gaps.append((location, reason))

    def without_definitions(self, latex: str, location: Location) -> str:
        """A formula, less the macros that it defines, which become passages of their own."""
        source, kept = Source(latex, location), []
        while True:
            before, definer = source.until(_DEFINER)
            kept.append(before)
            if definer is None:
                return "".join(kept).replace(ERASED, " ").replace(REMARK, " ")
            read_definition(definer[1], source)
            definition = latex[definer.start() : source.at]
            self.add(Preamble(source.location(definer.start()), definition.replace(ERASED, "%")))
            kept.append(" " + "\n" * definition.count("\n"))
