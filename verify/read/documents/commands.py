"""A document's own commands and environments, as far as they shape its text.

Inside a formula, macros are left for the formula's reader, which gets each definition as typed.
"""

import re
from dataclasses import dataclass

from verify.read.documents.source import Source

# What follows the name: `[` is an optional argument, and `{` one that is required.
DEFINERS = {
    **dict.fromkeys(["newcommand", "renewcommand", "providecommand"], "[[{"),
    **dict.fromkeys(["DeclareRobustCommand", "newrobustcmd", "NewEnviron"], "[[{"),
    **dict.fromkeys(["newenvironment", "renewenvironment"], "[[{{"),
    **dict.fromkeys(["def", "gdef", "edef", "xdef", "let", "DeclareMathOperator"], "{"),
    **{f"{verb}DocumentCommand": "{{" for verb in ("New", "Renew", "Provide", "Declare")},
    "DeclarePairedDelimiter": "{{",
    "DeclarePairedDelimiterX": "[{{{",
    "DeclarePairedDelimiterXPP": "[{{{{{",
}
STAR = re.compile(r"[ \t]*\*")
_PARAMETERS = re.compile(r"[^{}\n]{0,200}")
_EQUALS = re.compile(r"[ \t]*=?")
_PROGRAM = re.compile(r"@|\\(if(x|num|dim|case|cat|thenelse)?|expandafter|csname|futurelet|loop)\b")
_BUILT_NAME = re.compile(r"\\expandafter\s*(\\[A-Za-z]+)\s*\\csname\s*([\w#]+)\\endcsname")


@dataclass(frozen=True)
class Command:
    body: str
    count: int = 0
    default: str | None = None
    """The value of the first argument, if that is optional."""
    delimiter: str = ""
    """What ends the only argument, as in `\\def\\be#1\\ee`."""

    def expand(self, source: Source) -> str:
        """The body, with the arguments that come next. Only they keep their line breaks."""
        arguments = []
        if self.delimiter:
            arguments.append(source.until(re.compile(re.escape(self.delimiter) + "(?![a-z])"))[0])
        elif self.default is not None:
            arguments.append(self.default if (given := source.enclosed("[")) is None else given)
        while len(arguments) < self.count:
            line = source.location().line
            argument = source.argument()
            skipped = source.location().line - line - argument.count("\n")
            arguments.append("\0\n" * skipped + argument)

        def value(parameter: re.Match[str]) -> str:
            return "#" if parameter[1] == "#" else "".join(arguments[int(parameter[1]) - 1 :][:1])

        body = re.sub(r"(\\[A-Za-z]+)#", r"\1 #", self.body)
        return _BUILT_NAME.sub(r"\1\\\2", re.sub(r"#([1-9#])", value, body))


def read_definition(definer: str, source: Source) -> dict[str, Command | None]:
    """Moves past the definition that the definer starts, and gives what it defines, by name.

    An environment defines `begin x` and `end x`. None stands for what only TeX could expand.
    """
    source.take(STAR)
    name, parameters = source.argument().strip(), ""
    if definer.endswith("def") and (found := source.take(_PARAMETERS)):
        parameters = "".join(found[0].split())
    if definer == "let":
        source.take(_EQUALS)
    parts = [
        source.enclosed("[") if part == "[" else source.argument() for part in DEFINERS[definer]
    ]
    *_, opening, body = ["", *(_one_line(part or "") for part in parts)]
    count, default = parameters.count("#"), None
    if DEFINERS[definer].startswith("[["):
        count, default = int(re.sub(r"[^1-9]", "", parts[0] or "")[:1] or 0), parts[1]
    if definer == "NewEnviron":
        opening, _, body = body.partition(r"\BODY")
    if "nviron" in definer:
        return {f"begin {name}": _command(opening, count, default), f"end {name}": _command(body)}
    if delimited := re.fullmatch(r"#1(\\(?:[A-Za-z]+|.))", parameters):
        return {name: _command(body, 1, None, delimited[1])}
    plain = re.fullmatch(r"(#\d)*", parameters) and not re.search("Doc|Paired|Math", definer)
    extends_itself = definer in ("edef", "xdef") and name in body
    return {name: _command(body, count, default) if plain and not extends_itself else None}


def _command(
    body: str, count: int = 0, default: str | None = None, delimiter: str = ""
) -> Command | None:
    is_program = _PROGRAM.search(_BUILT_NAME.sub("", body))
    return None if is_program else Command(body, count, default, delimiter)


def _one_line(body: str) -> str:
    return re.sub(r"\s+", " ", re.sub(r"\0\n?", " ", body))
