"""What TeX would read of a document: its files in order, less comments and false branches."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from verify.errors import InputError
from verify.read.documents.collecting import Collector, addressed
from verify.read.documents.commands import Command
from verify.read.documents.passages import Comment, Location
from verify.read.documents.source import ERASED, REMARK, Files, Source, erased

MAX_EXPANSIONS = 5_000
"""How many macros one use of a macro may lead to."""

_VERBATIM = r"[BL]?[Vv]erbatim|lstlisting|minted|comment|filecontents|alltt|CCSXML|pycode|Sinput"
_UNPRINTED = re.compile(
    r"%(?P<comment>.*)"
    rf"|\\begin\s*\{{(?P<name>(?:{_VERBATIM})\*?)\}}(?s:.*?)(?:\\end\s*\{{(?P=name)\}}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<fence>[^A-Za-z\s{[]).*?(?:(?P=fence)|$)"
    r"|\\(?:url|path|lstinline)\{[^{}\n]*\}"
    r"|(?P<kept>\\href\{[^{}\n]*\}|\\.)",
    re.MULTILINE,
)
# \iff is an arrow, and a command such as \ifthenelse takes braces and has no \fi.
_CONDITIONAL = re.compile(
    r"\\(?:newif|let\s*\\[A-Za-z@]+\s*=?)\s*\\[A-Za-z@]+"
    r"|\\(?:(?P<word>else|fi)|(?P<test>iffalse|iftrue|if(?!f\b)[A-Za-z@]*+(?!\s*\{)))(?![A-Za-z@])"
    r"|\\."
)
_ZERO = re.compile(r" *0(?! *0)")


class TexSource(Source):
    file: Path | None = None
    """None for what a macro expands to."""
    is_style = False

    @cached_property
    def branches(self) -> dict[int, int]:
        """From the end of each `\\if` to that of its `\\else` or `\\fi`, and on from `\\else`."""
        branches = {}
        open_ones: list[int] = []
        for found in _CONDITIONAL.finditer(self.text):
            if found["word"] and open_ones:
                branches[open_ones.pop()] = found.end()
            if found["test"] or found["word"] == "else":
                open_ones.append(found.end())
        return branches

    @cached_property
    def false_branches(self) -> set[int]:
        """The ends of each `\\else` that follows a branch which is known to be taken."""
        return set()


class TexInput:
    """The stack of files and expanded macros that are being read."""

    def __init__(self, files: Files, collector: Collector) -> None:
        self._files, self._collector = files, collector
        self._stack: list[TexSource] = []
        self._remarks: dict[Location, str] = {}
        self._styles: set[Path] = set()
        self._expansions = 0
        self.switches = {r"\iftrue": True, r"\iffalse": False}
        self._push_file(files.main, str(files.main))

    @property
    def source(self) -> TexSource:
        while len(self._stack) > 1 and self._stack[-1].at >= len(self._stack[-1].text):
            self._stack.pop()
        return self._stack[-1]

    @property
    def finished(self) -> bool:
        return self.source.at >= len(self.source.text)

    def end_file(self) -> None:
        for source in reversed(self._stack):
            source.at = len(source.text)
            if source.file:
                return

    def include(self, name: str, location: Location, folder: str = "") -> None:
        name = name.strip().strip('"')
        if name.startswith("|"):
            self._collector.gap(location, "a piped \\input is ignored")
        elif path := self._find([f"{name}.tex", name], folder):
            self._push_file(path, f"{location}: {path}")
        elif not self._stack[-1].is_style:
            where = "under the paper's folder or the working folder"
            self._collector.gap(location, f"{Path(folder, name)} was not found {where}")

    def load_style(self, name: str, location: Location) -> None:
        """Reads a package or a class, once, if it is one of the paper's own files."""
        if (path := self._find([name], "")) and path.resolve() not in self._styles:
            self._styles.add(path.resolve())
            self._push_file(path, f"{location}: {path}")

    def expand(self, name: str, command: Command, caller: TexSource, location: Location) -> None:
        self._expansions = 1 if caller.file else self._expansions + 1
        if self._expansions > MAX_EXPANSIONS:
            raise InputError(f"{location}: {name} leads to more than {MAX_EXPANSIONS:,} macros")
        text = command.expand(self.source if command.count else caller)
        self._push(text, location, caller.depth + 1, f"{location}: {name}")

    def branch(self, name: str, source: TexSource) -> str | None:
        """Follows `\\if`, `\\else` or `\\fi`, and gives what it skips. None for other commands.

        Both branches are read of a condition whose value is not known.
        """
        start = source.at
        known = False if name == r"\if" and _ZERO.match(source.text, start) else None
        known = self.switches.get(name, known)
        if known is False or (name == r"\else" and start in source.false_branches):
            if start not in source.branches:
                self._collector.gap(source.location(), f"{name} has no \\fi in its file")
            source.at = source.branches.get(start, len(source.text))
        elif known:
            source.false_branches.add(source.branches.get(start, -1))
        elif name not in (r"\else", r"\fi"):
            return None
        return source.text[start : source.at]

    def remark(self, location: Location) -> None:
        if location in self._remarks:
            self._collector.add(Comment(location, self._remarks.pop(location)))

    def _find(self, names: Iterable[str], folder: str) -> Path | None:
        nearer = [source.file.parent / folder for source in reversed(self._stack) if source.file]
        return self._files.find(names, [self._files.main.parent / folder, *nearer])

    def _push_file(self, path: Path, cause: str) -> None:
        lines = Source(self._files.text(path), Location(path.as_posix(), 1))

        def printed(found: re.Match[str]) -> str:
            if found["comment"] and (remark := addressed(found["comment"])) is not None:
                self._remarks[lines.location(found.start())] = remark
                return REMARK
            return found["kept"] or erased(found[0])

        caller = self._stack[-1] if self._stack else None
        text = _UNPRINTED.sub(printed, lines.text)
        source = self._push(text + ERASED, lines.start, caller.depth + 1 if caller else 0, cause)
        source.file = path
        source.is_style = path.suffix in (".sty", ".cls") or bool(caller and caller.is_style)

    def _push(self, text: str, start: Location, depth: int, cause: str) -> TexSource:
        self._files.count(text, depth, cause)
        self._stack.append(TexSource(text, start, depth))
        return self._stack[-1]
