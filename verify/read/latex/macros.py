"""Macro definitions and their expansion. No TeX is run, and the work has a limit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from verify.read.latex.packages import PACKAGES, USUAL
from verify.read.latex.tokens import Stream, Token, Unreadable, joined, tokenize

MAX_TOKENS = 100_000
_NO_VALUE, _TRUE, _FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"
_PRIMITIVE = "\\\\\\"  # marks a command that \let copied, so that a new definition leaves it alone
# The conditionals of xparse: the argument that is tested for, and whether finding it means true.
_TESTS = {"IfBoolean": (_TRUE, True), "IfNoValue": (_NO_VALUE, True), "IfValue": (_NO_VALUE, False)}
_CONDITIONALS = {
    f"\\{name}{branches}": (*test, branches)
    for name, test in _TESTS.items()
    for branches in ("TF", "T", "F")
}
Words = tuple[str, ...]


class Parameter(NamedTuple):
    """An argument in braces, or between other delimiters, or a flag such as a star."""

    opening: str = ""
    closing: str = ""
    default: Words = (_NO_VALUE,)


class Macro(NamedTuple):
    parameters: tuple[Parameter, ...]
    body: Words


Table = dict[str, Macro]


@dataclass(frozen=True)
class Macros:
    """The macros in force at one place."""

    table: Mapping[str, Macro] = field(default_factory=lambda: _usual())

    def with_definitions(self, text: str) -> "Macros":
        """These macros and those that the text defines. All else in the text is passed over."""
        return Macros(_defined(text, dict(self.table)))

    def expand(self, source: str) -> list[Token]:
        """The source's tokens. Those that come from a macro's body stand at the macro's call."""
        if len(source) > MAX_TOKENS:
            raise Unreadable(f"a formula has more than {MAX_TOKENS:,} characters")
        stream, table, budget = Stream(tokenize(source)), dict(self.table), MAX_TOKENS
        tokens = []
        while stream:
            token, before = stream.take(), len(stream.pending)
            name, stream.end = token.text, token.end
            if name in (r"\begin", r"\end") and stream.peek() == "{":
                environment = stream.argument()
                name += f"{{{joined(environment)}}}"
                if name not in table:
                    tokens.append(Token(name, token.start, stream.end))
                    continue
            if name in table:
                new = _call(table[name], token, stream)
            elif name in _CONDITIONALS:
                new = _branch(stream, *_CONDITIONALS[name])
            elif name in _DEFINERS:
                new = []
                _DEFINERS[name](stream, table)
            else:
                tokens.append(token._replace(text=name.removeprefix(_PRIMITIVE) or name))
                continue
            budget -= 1 + len(new) + before - len(stream.pending)
            if budget < 0:
                message = f"macros expand to more than {MAX_TOKENS:,} tokens: is {name} recursive?"
                raise Unreadable(message, source, token.start)
            stream.put_back(new)
        return tokens

    def expand_text(self, source: str) -> str:
        return joined(self.expand(source))


def _call(macro: Macro, name: Token, stream: Stream) -> list[Token]:
    found = [_argument(parameter, stream) for parameter in macro.parameters]
    start, end = name.start, stream.end
    arguments = {
        f"#{number}": [Token(word, start, end) for word in value] if isinstance(value, tuple)
        else value
        for number, value in enumerate(found, 1)
    }  # fmt: skip
    tokens: list[Token] = []
    for word in macro.body:
        tokens += arguments.get(word, [Token(word.replace("##", "#"), start, end)])
        if len(tokens) > MAX_TOKENS:
            break
    return tokens


def _argument(parameter: Parameter, stream: Stream) -> list[Token] | Words:
    opening, closing, default = parameter
    if not opening:
        return stream.until(closing) if closing else stream.argument()
    if not closing:
        return (_TRUE if stream.accept(opening) else _FALSE,)
    found = stream.optional(opening, closing)
    return default if found is None else found


def _branch(stream: Stream, sought: str, meaning: bool, branches: str) -> list[Token]:
    holds = (joined(stream.argument()) == sought) == meaning
    return {branch: stream.argument() for branch in branches}.get("T" if holds else "F", [])


def _defined(text: str, table: Table) -> Table:
    stream = Stream(tokenize(text))
    while stream:
        if definer := _DEFINERS.get(stream.take().text):
            definer(stream, table)
    return table


def _usual() -> Table:
    return _package(USUAL)


@cache
def _package(definitions: str) -> Table:
    return _defined(definitions, {} if definitions is USUAL else dict(_usual()))


def _words(tokens: list[Token]) -> Words:
    return tuple(token.text for token in tokens)


def _name(stream: Stream) -> str:
    stream.accept("*")
    return joined(stream.argument()).strip()


def _numbered(stream: Stream) -> tuple[Parameter, ...]:
    """The parameters that [2][default] declares."""
    digit, default = joined(stream.optional() or []).strip(), stream.optional()
    parameters = [Parameter()] * (int(digit) if digit in list("123456789") else 0)
    if default is not None:
        parameters[:1] = [Parameter("[", "]", _words(default))]
    return tuple(parameters)


def _command(stream: Stream, table: Table) -> None:
    name = _name(stream)
    table[name] = Macro(_numbered(stream), _words(stream.argument()))


def _provided(stream: Stream, table: Table) -> None:
    new: Table = {}
    _command(stream, new)
    usual = _usual()
    table |= {name: macro for name, macro in new.items() if table.get(name) == usual.get(name)}


def _environment(stream: Stream, table: Table) -> None:
    name = _name(stream)
    table[rf"\begin{{{name}}}"] = Macro(_numbered(stream), _words(stream.argument()))
    table[rf"\end{{{name}}}"] = Macro((), _words(stream.argument()))


def _def(stream: Stream, table: Table) -> None:
    name = _name(stream)
    pattern: list[str] = []
    while stream.peek() not in ("{", ""):
        pattern.append(stream.take().text)
    parameters = [
        Parameter(closing="" if after.startswith("#") else after)
        for word, after in zip(pattern, [*pattern, ""][1:], strict=True)
        if word.startswith("#")
    ]
    if parameters and not pattern[0].startswith("#"):
        parameters[0] = Parameter(pattern[0], parameters[0].closing)
    table[name] = Macro(tuple(parameters), _words(stream.argument()))


def _let(stream: Stream, table: Table) -> None:
    name = _name(stream)
    stream.accept("=")
    if other := joined(stream.argument()):
        table[name] = table.get(other, Macro((), (_PRIMITIVE + other,)))


def _operator(stream: Stream, table: Table) -> None:
    name = _name(stream)
    table[name] = Macro((), (r"\operatorname", "{", *_words(stream.argument()), "}"))


def _delimiters(stream: Stream, table: Table, has_body: bool = False) -> None:
    name = _name(stream)
    own = _numbered(stream) if has_body else (Parameter(),)
    opening, closing = _words(stream.argument()), _words(stream.argument())
    inside = _words(stream.argument()) if has_body else ("#1",)
    shifted = (f"#{int(w[1]) + 2}" if len(w) == 2 and w[0] == "#" else w for w in inside)
    body = (r"\left", *opening, *shifted, r"\right", *closing)
    table[name] = Macro((Parameter("*"), Parameter("[", "]"), *own), body)


def _document_command(stream: Stream, table: Table) -> None:
    name, letters = _name(stream), Stream(stream.argument())
    parameters = []
    while letters.peek():
        letter = letters.take().text
        kind = letter.lower()
        if kind in ("d", "r", "t"):
            ends = [joined(letters.argument()) for _ in range(1 if kind == "t" else 2)]
        elif kind in ("m", "o", "g", "s"):
            ends = list({"m": "", "o": "[]", "g": "{}", "s": "*"}[kind])
        else:
            continue
        default = _words(letters.argument()) if letter.isupper() else (_NO_VALUE,)
        opening, closing, *_ = *ends, "", ""
        parameters.append(Parameter(opening, closing, default))
    table[name] = Macro(tuple(parameters), _words(stream.argument()))


def _use_package(stream: Stream, table: Table) -> None:
    stream.optional()
    usual = _usual()
    for name in joined(stream.argument()).split(","):
        macros = _package(PACKAGES.get(name.strip(), USUAL))
        table |= {key: macro for key, macro in macros.items() if table.get(key) == usual.get(key)}


_DEFINERS: dict[str, Callable[[Stream, Table], None]] = {
    **dict.fromkeys([r"\newcommand", r"\renewcommand", r"\DeclareRobustCommand"], _command),
    **dict.fromkeys([r"\newenvironment", r"\renewenvironment"], _environment),
    **dict.fromkeys([r"\def", r"\gdef", r"\edef", r"\xdef"], _def),
    **dict.fromkeys([r"\usepackage", r"\RequirePackage", r"\require"], _use_package),
    **{
        rf"\{verb}DocumentCommand": _document_command
        for verb in ("New", "Renew", "Provide", "Declare")
    },
    r"\providecommand": _provided,
    r"\let": _let,
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _delimiters,
    r"\DeclarePairedDelimiterX": lambda stream, table: _delimiters(stream, table, has_body=True),
}
