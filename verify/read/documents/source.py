"""A text with a reading position, and the files from which texts come."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from verify.errors import InputError
from verify.read.documents.passages import Location

MAX_CHARACTERS = 10_000_000
MAX_NOTEBOOK_BYTES = 200_000_000
MAX_DEPTH = 40
ERASED, REMARK = "\0", "\1"
"""What stands for a comment, and for one that is addressed to lemmacheck."""

_SPACE = re.compile(r"[ \t\0]*(?:\n[ \t]*(?:\0[ \t]*\n[ \t]*)*)?")
_TOKEN = re.compile(r"\\(?:[A-Za-z@]+|.)|[^\n}]|", re.DOTALL)
_BRACKET = re.compile(r"\\.|[][{}]|\n[ \t]*\n", re.DOTALL)
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\xa0\u2000-\u200a\u202f]")
_INVISIBLE = re.compile(r"[\xad\u200b-\u200f\u2060\ufeff]")


@dataclass
class Source:
    """A file, a notebook's cell, or what a macro expands to."""

    text: str
    start: Location
    depth: int = 0
    """How many files and macros it is nested in."""
    at: int = 0

    def location(self, offset: int | None = None) -> Location:
        lines = bisect_left(self._line_ends, self.at if offset is None else offset)
        return replace(self.start, line=self.start.line + lines)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Moves past the pattern, if it stands here."""
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def until(self, pattern: re.Pattern[str]) -> tuple[str, re.Match[str] | None]:
        """Moves past the pattern's next match, or to the end, and gives the text before it too."""
        start, found = self.at, pattern.search(self.text, self.at)
        end, self.at = found.span() if found else (len(self.text), len(self.text))
        return self.text[start:end], found

    def argument(self) -> str:
        """The contents of the next braces, or else the next token."""
        if (group := self.enclosed("{")) is not None:
            return group
        self.take(_SPACE)
        return token[0] if (token := self.take(_TOKEN)) else ""

    def enclosed(self, bracket: str) -> str | None:
        """The contents of the brackets that come next, if some do and they are closed."""
        start = space.end() if (space := _SPACE.match(self.text, self.at)) else self.at
        if not self.text.startswith(bracket, start) or start not in self._partners:
            return None
        self.at = self._partners[start] + 1
        return self.text[start + 1 : self.at - 1]

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end.start() for end in re.finditer("\n", self.text)]

    @cached_property
    def _partners(self) -> dict[int, int]:
        """Where each bracket closes. A square one must close in its own group and paragraph."""
        partners: dict[int, int] = {}
        groups: list[tuple[int, list[int]]] = [(-1, [])]
        for found in _BRACKET.finditer(self.text):
            squares = groups[-1][1]
            if found[0] == "{":
                groups.append((found.start(), []))
            elif found[0] == "}" and len(groups) > 1:
                partners[groups.pop()[0]] = found.start()
            elif found[0] == "[":
                squares.append(found.start())
            elif found[0] == "]" and squares:
                partners[squares.pop()] = found.start()
            elif found[0][0] == "\n":
                squares.clear()
        return partners


class Files:
    """Opens a document's files, and refuses a document that grows past the limits."""

    def __init__(self, main: Path) -> None:
        self.main = main
        self._folders = [main.resolve().parent, Path.cwd().resolve()]
        self._characters = 0

    def read(self, path: Path, limit: int = MAX_CHARACTERS) -> str:
        try:
            if not path.is_file():
                raise InputError(f"cannot read {path}: there is no such file")
            if path.stat().st_size > limit:
                raise InputError(f"{path} is larger than the limit of {limit // 10**6} MB")
            return path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error

    def text(self, path: Path) -> str:
        if "\0" in (text := self.read(path)):
            where = Location(str(path), 1).below(text, text.index("\0"))
            raise InputError(f"{where}: a NUL byte, so this is not text in UTF-8. Save it as that")
        if path == self.main and not text.strip():
            raise InputError(f"{path} is empty")
        return plain(text)

    def find(self, names: Iterable[str], folders: Iterable[Path]) -> Path | None:
        """The first of the files that exists under the paper's folder or the working folder."""
        folders = [*folders, self.main.parent, Path()]
        for path in (folder / name for name in names for folder in folders):
            real = Path(os.path.realpath(path))
            if os.path.isfile(real) and any(map(real.is_relative_to, self._folders)):
                tidy = Path(os.path.normpath(path))
                return tidy if tidy.resolve() == real else path
        return None

    def count(self, text: str, depth: int, cause: str) -> None:
        """Counts a text against the limits. `cause` names the file or the macro that gave it."""
        self._characters += len(text) + 50
        if depth > MAX_DEPTH:
            raise InputError(f"{cause} leads back to itself, or nests more than {MAX_DEPTH} deep")
        if self._characters > MAX_CHARACTERS:
            raise InputError(
                f"{cause} takes the document past the limit of {MAX_CHARACTERS:,} characters"
            )


def plain(text: str) -> str:
    """The text with a space for each control character or special space, and nothing invisible."""
    return _CONTROL.sub(" ", _INVISIBLE.sub("", text))


def erased(text: str) -> str:
    """What stands for a text that is not printed. It has as many lines, and none is blank."""
    return ERASED + f"\n{ERASED}" * text.count("\n")
