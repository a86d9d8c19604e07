"""The numbers that LaTeX prints beside sections, theorems and the rows of displays."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from verify.read.documents.passages import Display, Location

SECTIONS = "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph"
BY_ROW = "align", "alignat", "xalignat", "flalign", "gather", "eqnarray", "IEEEeqnarray"
WHOLE = "equation", "multline", "dmath", "empheq"
DISPLAYS = frozenset([*BY_ROW, *WHOLE, "displaymath"])

_NUMBER = re.compile(
    r"\\(arabic|alph|Alph|roman|Roman)\s*\{(\w+)\}|\\the([a-z]+) *|\\[A-Za-z]+|[{}]"
)
_NUMERALS = (100, "C"), (90, "XC"), (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV")
_MARK = re.compile(
    r"\\(?P<mark>label|tag)\*?\s*\{(?P<name>(?:[^{}]|\{[^{}]*\})*)\}"
    r"|\\l?eqno\s*\{?\((?P<eqno>[^()]*)\)\}?"
    r"|\\(?:begin|end|nonumber|notag|IEEEnonumber)\b|\\.|[{}]"
)
_NESTING = {"{": 1, r"\begin": 1, "}": -1, r"\end": -1}


class Counters:
    """LaTeX's counters: the value of each, how it is printed, and which other one resets it."""

    def __init__(self) -> None:
        self.values: Counter[str] = Counter()
        self.formats: dict[str, str] = {}
        self._parents: dict[str, str] = {}
        self.number_within("subsection", "section")
        self.number_within("subsubsection", "subsection")

    def number_within(self, counter: str, parent: str) -> None:
        self._parents[counter] = parent
        self.formats[counter] = rf"\the{parent}.\arabic{{{counter}}}" if parent else ""

    def step(self, counter: str) -> str:
        """Advances the counter, and gives its number as printed."""
        self.values[counter] += 1
        reset = [counter]
        for parent in reset:
            reset += [c for c, p in self._parents.items() if p == parent and c not in reset]
        for child in reset[1:]:
            self.values[child] = 0
        return self.printed(rf"\the{counter}")

    def printed(self, template: str) -> str:
        """A template such as `S\\thesection.\\arabic{equation}`, with today's values."""
        used: set[str] = set()

        def number(found: re.Match[str]) -> str:
            if found[1]:
                return _styled(self.values[found[2]], found[1])
            if not found[3] or found[3] in used:
                return ""
            used.add(found[3])
            if self.formats.get(found[3]):
                return _NUMBER.sub(number, self.formats[found[3]])
            return str(self.values[found[3]])

        return _NUMBER.sub(number, template).strip()


def display_of(
    latex: str, location: Location, environment: str, step: Callable[[], str] | None = None
) -> Display:
    """The display with its labels and tags. `step` gives the next number, if LaTeX prints any."""
    labels, numbers = [], []
    for start, marks in _rows(latex, environment.rstrip("*") in BY_ROW):
        labels += [(start, mark["name"].strip()) for mark in marks if mark["mark"] == "label"]
        tags = [m["name"] or m["eqno"] or "" for m in marks if m["mark"] == "tag" or m["eqno"]]
        counted = [tag for tag in tags if r"\theequation" in tag]
        if step and (counted or (not tags and _is_numbered(environment, marks))):
            numbers.append((start, step()))
        elif tags:
            numbers.append((start, re.sub(r"[\\${}]", "", tags[0]).strip()))
    return Display(location, latex, tuple(labels), tuple(numbers))


def _is_numbered(environment: str, marks: list[re.Match[str]]) -> bool:
    return environment in BY_ROW + WHOLE and all(mark["mark"] for mark in marks)


def _rows(latex: str, by_row: bool) -> Iterator[tuple[int, list[re.Match[str]]]]:
    """Where each row starts, with its labels, its tags and its commands against a number."""
    start = depth = 0
    marks: list[re.Match[str]] = []
    for found in _MARK.finditer(latex):
        depth += _NESTING.get(found[0], 0)
        if found[0] == r"\\" and depth == 0 and by_row:
            yield start, marks
            start, marks = found.end(), []
        elif len(found[0]) > 2 and found[0] not in _NESTING:
            marks.append(found)
    yield start, marks


def _styled(value: int, style: str) -> str:
    if style == "arabic" or not 0 < value < (27 if style.lower() == "alph" else 400):
        return str(value)
    if style.lower() == "alph":
        text = chr(ord("A") + value - 1)
    else:
        text = ""
        for size, numeral in (*_NUMERALS, (1, "I")):
            count, value = divmod(value, size)
            text += numeral * count
    return text if style[0].isupper() else text.lower()
