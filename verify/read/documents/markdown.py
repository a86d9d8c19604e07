"""Reads Markdown into passages, with mathematics as any of its dialects writes it."""

import html
import re
from dataclasses import replace
from pathlib import Path

from verify.read.documents.collecting import Collector, addressed, kind_of
from verify.read.documents.commands import DEFINERS, read_definition
from verify.read.documents.numbering import DISPLAYS, display_of
from verify.read.documents.passages import Comment, Heading, Kind, Location, Preamble
from verify.read.documents.source import Files, Source, erased

_INNER = "aligned|gathered|split|array|cases|[bpv]?matrix"
_MARGIN = r"^[ \t>]*+"
_IN_PARAGRAPH = r"(?:(?!\n[ \t]*\n)(?s:.))"
_TOKEN = re.compile(
    rf"(?P<fence>{_MARGIN}(?:[-*+] +)?(?P<bar>`{{3,}}+(?!.*`)|~{{3,}}+|:{{3,}}+)(?P<info>.*))"
    r"|(?P<heading>^ {0,3}(?P<hashes>#{1,6})[ \t]+(?P<title>.*)|<h(?P<rank>[1-6])\b[^<>]*>"
    r"(?P<tagged>[^<]*)|^(?P<above>\w[^\n$\\]*+)\n(?P<rule>={3,}|-{3,})[ \t]*$)"
    rf"|(?P<marker>{_MARGIN}(?:\*\*?|__?|<b>|<strong>)(?P<word>[A-Z][a-z]+)"
    r"(?P<number> [0-9.]*[0-9])?(?: \([^()\n]*\))?[.:]?(?:\*\*?|__?|</b>|</strong>)[.:]?)"
    r"|(?P<comment><!--|^%(?= *lemmacheck *:)|^% )"
    r"|(?P<script><script\b[^<>]*math/tex[^<>]*>)|(?P<code><(?P<element>pre|code|script|style)\b)"
    r"|(?P<reference>(?:\{eq\}`|\\\\?(?:eq)?ref\{)(?P<target>[^`{}\n]*)[`}])"
    r"|(?P<role>\$`|\{math\}`|:math:`)|(?P<ticks>`+)"
    rf"|(?P<environment>\\\\?begin\{{(?P<name>(?:{'|'.join(DISPLAYS)}|{_INNER})\*?)\}})"
    rf"|(?P<definition>\\(?P<definer>{'|'.join(DEFINERS)})(?![A-Za-z]))"
    r"|(?P<display>\$\$|\\\\?\[)|(?P<inline>\$|\\\\?\()"
    r"|(?P<paragraph>\n[ \t>]*(?=\n))"
    r"|(?P<markup>\\(?P<escaped>[$`*_#])|\]\([^()\s]*(?:\([^()\s]*\))?[^()\s]*\)|!?\[|\*+|^[ \t]*>"
    r"|(?<![^\W_])_+|_+(?![^\W_])|</?[A-Za-z][^<>$\n]*>|\{%[^{}\n]*%\}|\{[a-z:]+\}(?=`)|&\w+;)",
    re.MULTILINE,
)
_DOLLARS = re.compile(
    rf"((?:\\text\w*\{{[^{{}}\n]*\}}|\\.|(?!\$){_IN_PARAGRAPH}){{1,2000}}+)\$(?!\$(?:\s|$))"
)
_PARENTHESES = re.compile(rf"((?:(?!\\\\?[()]){_IN_PARAGRAPH})++)\\\\?\)")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w#-]+.*:)((?s:.*?))\n(?:---|\.\.\.)[ \t]*$", re.M)
_MACRO = re.compile(r"""^ +['"]?(\\+[A-Za-z]+)['"]? *: *(['"])(.*)\2 *$""", re.MULTILINE)
_OPTIONS = re.compile(r"(?:\n[ \t]*:[\w-]+:.*)+|\n[ \t]*---\n(?:.+\n){0,20}?[ \t]*---$", re.M)
_LABEL = re.compile(r"[ \t]*(?:\(([\w:.-]+)\)[ \t]*$|\{#([\w:.-]+)[^{}\n]*\})", re.MULTILINE)
_WRAPPED = re.compile(rf"\s*\\begin\{{((?:{'|'.join(DISPLAYS)})\*?)\}}(?:(?<=at\}})\{{\d\}})?")
_RELATION = re.compile(r"[=<>]|\\(leq?|geq?|prec|succ)")
_BARE_SYMBOL = re.compile(r"\w \$\$[^$=<>\n]{1,40}\$\$")
_CODE_DIRECTIVES = re.compile(
    r"code|raw|eval|literal|mermaid|tikz|graphviz|toctree|biblio|python$|r\b"
)


class MarkdownReader:
    """Reads one text after another into the same document, as a notebook needs."""

    def __init__(self, files: Files) -> None:
        self.files, self.out = files, Collector()
        self._fences: list[tuple[str, Kind | None]] = []
        """The open directives, whose contents are Markdown too."""
        self._marked: Kind | None = None
        """What a marker such as **Proof.** has opened."""
        self._kramdown = False
        """Whether the text writes its inline formulas between double dollars too."""

    def read(self, text: str, start: Location, depth: int = 0, cause: str = "") -> None:
        self.files.count(text, depth, cause or start.file)
        source = Source(text, start, depth)
        self._kramdown = bool(_BARE_SYMBOL.search(text))
        if front := source.take(_FRONT_MATTER):
            self._front_matter(front[1], start)
        while source.at < len(text):
            offset = source.at
            words, token = source.until(_TOKEN)
            self.out.words(words, source, offset)
            if token:
                getattr(self, f"_{token.lastgroup}")(token, source)
        self.out.end_paragraph()

    def _front_matter(self, text: str, start: Location) -> None:
        if title := re.search(r"^title: *(.*)", text, re.MULTILINE):
            self.out.document.title = self.out.document.title or title[1].strip("\"' ")
        for name, quote, body in _MACRO.findall(text):
            body = body.replace("\\\\", "\\") if quote == '"' else body
            count = max(re.findall(r"#(\d)", body), default="0")
            name = name.lstrip("\\")
            self.out.add(Preamble(start, rf"\newcommand{{\{name}}}[{count}]{{{body}}}"))
        self.out.without_definitions(text, start)

    def _fence(self, token: re.Match[str], source: Source) -> None:
        bar, info, location = token["bar"], token["info"].strip(), source.location()
        self.out.end_paragraph()
        if not info and self._fences and bar.startswith(self._fences[-1][0]):
            if kind := self._fences.pop()[1]:
                self.out.boundary(location, kind, False)
            return
        directive = re.match(r"\{([^{}]*)\}\s*(.*)", info)
        name, argument = directive.groups() if directive else (info, "")
        end = re.compile(rf"{_MARGIN}{bar}{bar[0]}*[ \t]*$", re.MULTILINE)
        if name in ("math", "katex"):
            options = source.take(_OPTIONS)
            label = re.search(r"(?:label|name): *(\S+)", options[0]) if options else None
            location, latex = source.location(), source.until(end)[0]
            self._add_display(argument + latex, location, token, label[1] if label else "")
        elif bar[0] != ":" and (not directive or _CODE_DIRECTIVES.match(name)):
            source.until(end)
        elif name == "include":
            source.until(end)
            self._include(argument, source, location)
        elif info:
            source.take(_OPTIONS)
            kind = kind_of(argument if name == "admonition" else name.removeprefix("prf:"))
            if name.endswith(("-start", "-end")) or name == "note":
                if kind and name != "note":
                    self.out.boundary(location, kind, name.endswith("-start"), kind.title())
                kind = None
            self._fences.append((bar, kind))
            if kind:
                self.out.boundary(location, kind, True, kind.title())

    def _include(self, name: str, source: Source, location: Location) -> None:
        if path := self.files.find([name], [Path(location.file).parent]):
            start = Location(path.as_posix(), 1)
            self.read(self.files.text(path), start, source.depth + 1, f"{location}: {path}")
        else:
            where = "under the paper's folder or the working folder"
            self.out.gap(location, f"{name} was not found {where}")

    def _heading(self, token: re.Match[str], source: Source) -> None:
        location = source.location(token.start())
        title = token["title"] or token["tagged"] or token["above"] or ""
        title = re.sub(r"<[^<>]*>|\{#[^{}]*\}|\*\*", "", title).strip("# \t")
        level = len(token["hashes"] or "") or int(token["rank"] or 1 + ("-" in token["rule"]))
        self._mark(None, location)
        self.out.add(Heading(location, level, title))
        if level == 1:
            self.out.document.title = self.out.document.title or title

    def _marker(self, token: re.Match[str], source: Source) -> None:
        kind = kind_of(token["word"])
        if kind and kind != "aside":
            title = token["word"] + (token["number"] or "")
            self._mark(kind, source.location(), title)
        else:
            self.out.words(re.sub(r"<[^<>]*>|[*_>]", "", token[0]), source, token.start())

    def _mark(self, kind: Kind | None, location: Location, title: str = "") -> None:
        if self._marked:
            self.out.boundary(location, self._marked, False)
        if kind:
            self.out.boundary(location, kind, True, title)
        self._marked = kind

    def _comment(self, token: re.Match[str], source: Source) -> None:
        text, end = source.until(re.compile("-->" if token[0] == "<!--" else "$", re.MULTILINE))
        if end is None:
            self.out.gap(source.location(token.start()), "a comment starts here and is not closed")
        elif (remark := addressed(text)) is not None:
            self.out.add(Comment(source.location(token.start()), remark))

    def _script(self, token: re.Match[str], source: Source) -> None:
        location, latex = source.location(), source.until(re.compile("</script>"))[0]
        latex = re.sub(r"%? *(<!\[CDATA\[|\]\]>)", "", latex)
        if "display" in token[0]:
            self._add_display(latex, location, token)
        else:
            self.out.inline(latex, location)

    def _code(self, token: re.Match[str], source: Source) -> None:
        if not source.until(re.compile(rf"</{token['element']}>"))[1]:
            self.out.gap(source.location(token.start()), f"<{token['element']}> is not closed")

    def _role(self, token: re.Match[str], source: Source) -> None:
        location = source.location()
        latex, _ = source.until(re.compile(r"`\$?" if token[0] == "$`" else r"`|(?=\n\n)"))
        self.out.inline(latex, location)

    def _reference(self, token: re.Match[str], source: Source) -> None:
        self.out.words(f"({token['target']})", source, token.start())

    def _ticks(self, token: re.Match[str], source: Source) -> None:
        if code := source.take(re.compile(rf"({_IN_PARAGRAPH}{{1,500}}?)(?<!`){token[0]}(?!`)")):
            if math := re.fullmatch(r"\$(?!\$)(.+)\$|\\\((.+)\\\)", code[1]):
                self.out.inline(math[1] or math[2], source.location(code.start()))
            else:
                self.out.words(code[1], source, code.start())

    def _environment(self, token: re.Match[str], source: Source) -> None:
        location, name = source.location(token.start()), re.escape(token["name"])
        side, depth = re.compile(rf"\\(begin|end)\{{{name}\}}"), 1
        while depth and (found := source.until(side)[1]):
            depth += 1 if found[1] == "begin" else -1
        if depth:
            self.out.gap(location, f"{token[0]} is not closed, so the rest of its text is not read")
        else:
            self._add_display(source.text[token.start() : source.at], location, token)

    def _definition(self, token: re.Match[str], source: Source) -> None:
        read_definition(token["definer"], source)
        typed = source.text[token.start() : source.at]
        self.out.add(Preamble(source.location(token.start()), typed))

    def _display(self, token: re.Match[str], source: Source) -> None:
        location, opener = source.location(), token[0]
        closer = r"\$\$" if opener == "$$" else r"\\\]"
        # A blank line may stand in a display, but a sentence after one shows that it has ended.
        stop = (
            rf"(?P<closer>{closer})|\n[ \t]*\n(?=#+ |```|[A-Za-z]{{2,}},? [a-z]{{2,}} [a-z]{{2}})"
        )
        latex, end = source.until(re.compile(stop + ("" if opener == "$$" else r"|(?<!\\)\\\[")))
        if not (end and end["closer"]):
            source.at = token.end()
            self.out.gap(location, "a formula starts here and is not closed")
            return
        latex = latex.removesuffix("\\") if len(opener) == 3 else latex
        label = source.take(_LABEL)
        before = source.text[max(0, token.start() - 80) : token.start()].rpartition("\n")[2]
        after = source.text[source.at : source.at + 80].partition("\n")[0]
        in_sentence = "\n" not in latex and re.search(
            r"[A-Za-z]{2}", re.sub("<.*?>", "", before + after)
        )
        if in_sentence and opener != "$$" and not re.search(r"[=\\^_]", latex):
            self.out.words(latex, source, token.start())  # Escaped brackets, as around a citation.
        elif in_sentence and (self._kramdown or not _RELATION.search(latex)):
            self.out.inline(_unescaped(latex, token), location)
        else:
            self._add_display(latex, location, token, (label[1] or label[2]) if label else "")

    def _inline(self, token: re.Match[str], source: Source) -> None:
        location = source.location()
        found = source.take(_DOLLARS if token[0] == "$" else _PARENTHESES)
        if found and not (
            found[1][0].isdigit() and source.text[source.at : source.at + 1].isdigit()
        ):
            if _WRAPPED.match(found[1]) or found[1].lstrip().startswith(r"\begin{aligned}"):
                self._add_display(found[1], location, token)
            else:
                self.out.inline(_unescaped(found[1], token), location)
        else:
            source.at = token.end()

    def _paragraph(self, _token: re.Match[str], _source: Source) -> None:
        self.out.end_paragraph()

    def _markup(self, token: re.Match[str], source: Source) -> None:
        words = html.unescape(token[0]) if token[0][0] == "&" else " " * (token[0][0] == "<")
        self.out.words(token["escaped"] or words, source, token.start())

    def _add_display(
        self, latex: str, location: Location, opener: re.Match[str], label: str = ""
    ) -> None:
        def comment(found: re.Match[str]) -> str:
            if (remark := addressed(found[1] or found[2] or "")) is not None:
                self.out.add(Comment(location.below(found.string, found.start()), remark))
            return erased(found[0])

        if re.search(r"\n[ \t]*>", latex) and _is_quoted(opener):
            latex = re.sub(r"\n[ \t]*(> ?)+", "\n", latex)
        latex = re.sub(r"(?<!\\)%(.*)|<!--((?:(?!<!--).)*?)-->", comment, _unescaped(latex, opener))
        latex, environment = self.out.without_definitions(latex, location), ""
        if wrapper := _WRAPPED.match(latex):
            inner, end, rest = latex[wrapper.end() :].rpartition(rf"\end{{{wrapper[1]}}}")
            if end and rf"\end{{{wrapper[1]}}}" not in inner:
                location = location.below(latex, wrapper.end())
                latex, environment = inner + rest.rstrip(), wrapper[1]
        if latex.strip():
            display = display_of(latex, location, environment)
            labels = display.labels + ((0, label),) * bool(label)
            self.out.add(replace(display, labels=labels))


def _is_quoted(opener: re.Match[str]) -> bool:
    line = opener.string[max(0, opener.start() - 200) : opener.end()].rpartition("\n")[2]
    return line.lstrip().startswith(">")


def _unescaped(latex: str, opener: re.Match[str]) -> str:
    """The formula without the escapes that shield it from a Markdown processor."""
    if opener[0].startswith("\\\\") or latex.lstrip().startswith(r"\\begin"):
        latex = re.sub(r"\\\\", r"\\", latex) if "\\\\\\\\" in latex else latex
        latex = re.sub(r"\\\\(?=[A-Za-z{}|,;!])", r"\\", latex)
    latex = re.sub(r"\\{3,}(?=\s)", r"\\\\", latex)
    latex = re.sub(r"(?<!\\)\\(?=[_*])", "", latex)
    return re.sub(r"&(lt|gt|amp);", lambda entity: html.unescape(entity[0]), latex)
