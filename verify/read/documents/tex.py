"""Reads a LaTeX document into passages. No TeX is run."""

import re
from collections.abc import Callable
from functools import partial

from verify.read.documents.collecting import Collector, kind_of
from verify.read.documents.commands import DEFINERS, STAR, Command, read_definition
from verify.read.documents.numbering import DISPLAYS, SECTIONS, Counters, display_of
from verify.read.documents.passages import Document, Heading, Location, Preamble
from verify.read.documents.source import ERASED, REMARK, Files, erased
from verify.read.documents.tex_input import TexInput, TexSource

_TOKEN = re.compile(r"\\(?:[A-Za-z@]+|.)|\$\$?|\n[ \t]*\n|[{}~&\1]", re.DOTALL)
_FILE_NAME = re.compile(r"[ \t]*([^\s\\{}\0\1]*)")
_SIGNS = {"~": " ", "&": " ; ", r"\item": " ; ", r"\\": " ; "} | {rf"\{c}": c for c in "%&#_$"}
_CLOSERS = {"$": "$", r"\(": r"\)", "$$": "$$", r"\[": r"\]"}
_HIDDEN = {"tikzpicture", "thebibliography", "picture", "pspicture"}
_OUTER = "|".join(DISPLAYS)
_SHAPES_A_DISPLAY = re.compile(
    rf"\\(end\s*\{{({_OUTER})|(end({_OUTER})|nonumber|notag|label|tag)\b|\])|\$\$"
)
_UNPRINTED = (
    "label index cite citep citet citealp autocite parencite includegraphics vspace hspace color "
    "author date thanks bibliography bibliographystyle pagestyle hypersetup tikzset lstset todo "
    "sout st deleted lstinputlisting graphicspath"
)
_STANDARD = {
    **{rf"\{name}": Command("", 2, "") for name in _UNPRINTED.split()},
    **{rf"\{name}": Command("(#1)", 1) for name in ("eqref", "ref", "cref", "Cref", "autoref")},
    **{rf"\{name}": Command("#2", 2) for name in ("href", "textcolor", "colorbox")},
    **{rf"\{name}": Command(rf"\begin{{{name}}}") for name in DISPLAYS},
    **{rf"\end{name}": Command(rf"\end{{{name}}}") for name in DISPLAYS},
    r"\footnote": Command(r"\begin{footnote}#2\end{footnote}", 2, ""),
    r"\ensuremath": Command(r"\(#1\)", 1),
    r"\texorpdfstring": Command("#1", 2),
    r"\replaced": Command("#2", 3, ""),
    r"\setlength": Command("", 2),
    "begin math": Command(r"\("),
    "end math": Command(r"\)"),
}


def read_tex(files: Files) -> Document:
    return _Reader(files).read()


class _Reader:
    def __init__(self, files: Files) -> None:
        self.out = Collector()
        self.input = TexInput(files, self.out)
        self.counters = Counters()
        self.commands: dict[str, Command | None] = dict(_STANDARD)
        self.aliases: dict[str, str] = {}
        self.theorems: dict[str, tuple[str, str]] = {}
        """The printed name and the counter of each environment that `\\newtheorem` declares."""
        self.hidden = set(_HIDDEN)
        self.in_preamble = self.has_class = False
        self.subequations = ""
        self.declarations: dict[str, Callable[[TexSource, int], None]] = {
            **{rf"\{name}": partial(self._define, name) for name in DEFINERS},
            **dict.fromkeys([r"\usepackage", r"\RequirePackage"], self._use_packages),
            **dict.fromkeys([r"\input", r"\include", r"\subfile"], self._include),
            **dict.fromkeys([r"\import", r"\subimport"], self._import),
            **dict.fromkeys([r"\newtheorem", r"\spnewtheorem"], self._declare_theorem),
            r"\documentclass": self._use_class,
        }

    def read(self) -> Document:
        while not self.input.finished:
            source = self.input.source
            start = source.at
            words, token = source.until(_TOKEN)
            if not (self.in_preamble or source.is_style):
                self.out.words(words, source, start)
            if token and self.input.branch(token[0], source) is None:
                self._act(token[0], source, token.start())
        self.out.end_paragraph()
        return self.out.document

    def _act(self, name: str, source: TexSource, start: int) -> None:
        name, command = self._look_up(name)
        if name in self.declarations:
            self.declarations[name](source, start)
        elif name == REMARK:
            self.input.remark(source.location(start))
        elif name == r"\endinput":
            self.input.end_file()
        elif self._set(name, source) or source.is_style:
            return
        elif name[1:] in SECTIONS:
            self._heading(name[1:], source, source.location(start))
        elif name == r"\title":
            source.enclosed("[")
            self.out.document.title = self._as_words(source.argument())
        elif command:
            if command is _STANDARD.get(name) and command.count:
                source.take(STAR)
            self.input.expand(name, command, source, source.location(start))
        elif name in (r"\begin", r"\end"):
            self._environment(name[1:], source.argument().strip(), source, source.location(start))
        elif not self.in_preamble:
            self._print(name, source, start)

    def _print(self, token: str, source: TexSource, start: int) -> None:
        if token in _CLOSERS:
            self._formula(token, _CLOSERS[token], source.location(start))
        elif token.startswith("\n") or token == r"\par":
            self.out.end_paragraph()
        elif token not in "{}":
            accent = len(token) == 2 and token[1] in "'`\"^~-/"
            self.out.words(_SIGNS.get(token, "" if accent else " "), source, start)

    def _look_up(self, name: str) -> tuple[str, Command | None]:
        if name in self.aliases:
            return self.aliases[name], _STANDARD.get(self.aliases[name])
        return name, self.commands.get(name)

    def _set(self, name: str, source: TexSource) -> bool:
        """Carries out a command that sets a switch or a counter, if it is one."""
        counters, switches = self.counters, self.input.switches
        if name == r"\newif":
            switch = source.argument()
            # A package's options set its switches, so their values are not known.
            switches |= {} if source.is_style else {switch: False}
        elif (found := re.fullmatch(r"\\(.+)(true|false)", name)) and rf"\if{found[1]}" in switches:
            switches[rf"\if{found[1]}"] = found[2] == "true"
        elif name in (r"\numberwithin", r"\counterwithin", r"\counterwithout"):
            counter, parent = source.argument(), source.argument()
            counters.number_within(counter, "" if name.endswith("out") else parent)
        elif name in (r"\setcounter", r"\addtocounter"):
            counter, value = source.argument(), source.argument().strip()
            if re.fullmatch(r"-?[0-9]{1,9}", value):
                counters.values[counter] = int(value) + counters.values[counter] * ("add" in name)
        elif name in (r"\appendix", r"\appendices"):
            top = "chapter" if counters.values["chapter"] else "section"
            counters.values[top], counters.formats[top] = 0, rf"\Alph{{{top}}}"
        elif name == r"\excludecomment":
            self.hidden.add(source.argument())
        else:
            return False
        return True

    def _define(self, definer: str, source: TexSource, start: int) -> None:
        defined = read_definition(definer, source)
        typed = source.text[start : source.at]
        if source.is_style and re.search(r"@|\\mathchoice", typed):
            return
        self.out.add(Preamble(source.location(start), re.sub("[\0\1]", "%", typed)))
        for name, command in defined.items():
            if definer == "providecommand" and name in self.commands:
                continue
            self.aliases.pop(name, None)
            if name[4:] in ("equation", *SECTIONS) and name.startswith(r"\the") and command:
                self.counters.formats[name[4:]] = command.body
            elif definer == "let" and command:
                self._let(name, command.body)
            elif not (source.is_style and name.startswith(("begin ", "end ")) and _is_known(name)):
                self.commands[name] = command

    def _let(self, name: str, other: str) -> None:
        other, self.commands[name] = self._look_up(other)
        if other in self.input.switches:
            self.input.switches[name] = self.input.switches[other]
        elif self.commands[name] is None:
            self.aliases[name] = other

    def _use_class(self, source: TexSource, start: int) -> None:
        source.enclosed("[")
        name = source.argument().strip()
        self.in_preamble = True
        if re.search("book|report|memoir|thesis|scrreprt", name):
            self.counters.number_within("section", "chapter")
            self.counters.number_within("equation", "chapter")
        self.input.load_style(f"{name}.cls", source.location(start))

    def _use_packages(self, source: TexSource, start: int) -> None:
        source.enclosed("[")
        names = re.findall(r"[^,\s\0\1]+", source.argument())
        location = source.location(start)
        self.out.add(Preamble(location, rf"\usepackage{{{','.join(names)}}}"))
        for name in reversed(names):
            self.input.load_style(f"{name}.sty", location)

    def _include(self, source: TexSource, start: int, folder: str = "") -> None:
        name = source.enclosed("{")
        if name is None and (bare := source.take(_FILE_NAME)):
            name = bare[1]
        name = re.sub(r"\\[A-Za-z]+ *", self._body_of, name or "").replace("{}", "")
        self.input.include(name.replace(ERASED, ""), source.location(start), folder)

    def _import(self, source: TexSource, start: int) -> None:
        self._include(source, start, source.argument().strip().replace(ERASED, ""))

    def _declare_theorem(self, source: TexSource, _start: int) -> None:
        numbered, name = not source.take(STAR), source.argument()
        counter, title = source.enclosed("[") or name, self._as_words(source.argument())
        if parent := source.enclosed("["):
            self.counters.number_within(name, parent)
        self.theorems[name] = title, counter * numbered

    def _heading(self, name: str, source: TexSource, location: Location) -> None:
        numbered = not source.take(STAR) and name in SECTIONS[:4]
        source.enclosed("[")
        title, number = self._as_words(source.argument()), ""
        if numbered and not self.in_preamble:
            number = self.counters.step(name).removeprefix("0.")
        self.out.add(Heading(location, SECTIONS.index(name), title, number))

    def _environment(self, side: str, name: str, source: TexSource, location: Location) -> None:
        opens, command = side == "begin", self.commands.get(f"{side} {name}")
        title, counter = self.theorems.get(name, ("", ""))
        kind = kind_of(title) or kind_of(name) or ("theorem" if title else None)
        if name == "document":
            self.in_preamble = False
            if not opens:
                self.input.end_file()
        elif name.rstrip("*") in DISPLAYS:
            if opens and not self.in_preamble:
                self._formula(name, f"end {name}", location)
        elif opens and name in self.hidden:
            source.until(re.compile(rf"\\end\s*\{{{re.escape(name)}\}}"))
        elif name == "subequations":
            self.subequations = self.counters.step("equation") if opens else ""
            self.counters.values["subequation"] = 0
        elif kind and not (command and re.search(rf"\{{({_OUTER})", command.body)):
            number = self.counters.step(counter).removeprefix("0.") if opens and counter else ""
            title = f"{title or name.rstrip('*').title()} {number}".strip()
            self.out.boundary(location, kind, opens, title)
            if opens:
                source.enclosed("[")
        elif command:
            self.input.expand(rf"\{side}{{{name}}}", command, source, location)

    def _formula(self, opener: str, closer: str, location: Location) -> None:
        """Reads up to the closer, expanding only the macros that may hold it or a label."""
        source = self.input.source
        if re.match("x?alignat|IEEE|empheq", opener):
            source.enclosed("[")
            columns = source.argument()
            opener = re.sub("=.*", "", columns).strip() if opener == "empheq" else opener
            location = source.location()
        inline, pieces, depth, broken = opener in ("$", r"\("), [], 0, False
        while not self.input.finished:
            source = self.input.source
            text, found = source.until(_TOKEN)
            pieces.append(text)
            if found is None:
                continue
            token, command = self._look_up(found[0])
            if token in (r"\begin", r"\end"):
                token = f"{token[1:]} {source.argument().strip()}"
                command = self.commands.get(token)
            depth += (token == "{") - (token == "}")
            if token == closer and (depth <= 0 or "$" not in closer):
                return self._add_formula("".join(pieces), location, opener, inline)
            if token == "$$" and closer == "$" and depth <= 0:
                source.at -= 1
                return self._add_formula("".join(pieces), location, opener, inline)
            broken = broken or token.startswith("\n")
            if _cuts_off(token, opener, broken):
                source.at = found.start()
                break
            if token == REMARK:
                self.input.remark(source.location(found.start()))
            if (skipped := self.input.branch(token, source)) is not None:
                pieces.append(erased(skipped))
            elif command and self._shapes_display(command, set()):
                self.input.expand(token, command, source, source.location(found.start()))
            else:
                pieces.append(source.text[found.start() : source.at])
        self.out.gap(location, "a formula starts here and is not closed")

    def _add_formula(self, latex: str, location: Location, opener: str, inline: bool) -> None:
        if inline:
            self.out.inline(latex, location)
        elif (latex := self.out.without_definitions(latex, location)).strip():
            self.out.add(display_of(latex, location, opener, self._next_number))

    def _next_number(self) -> str:
        if self.subequations:
            self.counters.step("subequation")
            return self.subequations + self.counters.printed(r"\alph{subequation}")
        return self.counters.step("equation").removeprefix("0.")

    def _shapes_display(self, command: Command, seen: set[str]) -> bool:
        """Whether the macro closes a display, numbers a row, or leaves an environment open."""
        body = command.body
        if _SHAPES_A_DISPLAY.search(body) or body.count(r"\begin") != body.count(r"\end"):
            return True
        names = set(re.findall(r"\\[A-Za-z]+", body)) - seen if len(seen) < 50 else set()
        seen |= names
        inner = filter(None, map(self.commands.get, names))
        return body == r"\)" or any(self._shapes_display(other, seen) for other in inner)

    def _body_of(self, name: re.Match[str]) -> str:
        command = self.commands.get(name[0].strip())
        return command.body if command and not command.count else name[0]

    def _as_words(self, latex: str) -> str:
        """A title as plain text. Its formulas stay as they are typed."""
        latex = re.sub(r"\\(label|thanks|footnote|[vh]space\*?)\{[^{}]*\}", "", latex)
        parts = re.split(r"(\$[^$]*\$)", latex)
        for place in range(0, len(parts), 2):
            text = re.sub(r"\\[A-Za-z]+", self._body_of, parts[place])
            parts[place] = re.sub(r"\\[A-Za-z]+|\\(?=[&%#_])|[{}]", "", text)
        return " ".join(re.sub(r"\\\\|[~\0\1]", " ", "".join(parts)).split())


def _is_known(half: str) -> bool:
    """Whether LaTeX's own meaning of an environment serves better than a style file's."""
    name = half.partition(" ")[2]
    return name.rstrip("*") in DISPLAYS or name in ("abstract", "array", "cases")


def _cuts_off(token: str, opener: str, after_blank_line: bool) -> bool:
    """Whether the token cannot stand in the formula, which then lacks its closer."""
    if token[1:] in SECTIONS or token in ("end document", r"\[", f"begin {opener}"):
        return True
    opens_display = token == "$$" or token.removeprefix("begin ").rstrip("*") in DISPLAYS
    return after_blank_line and (opens_display or opener in ("$", "$$", r"\("))
