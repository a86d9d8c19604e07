"""Trees as LaTeX in the author's own symbols and macros, ready to paste."""

import re
from contextlib import suppress

from verify.language.latex import Latex
from verify.language.node import Node
from verify.read.latex.formulas import parse
from verify.read.latex.macros import Macros
from verify.read.latex.syntax import TRANSPOSES, Link, Syntax, walk
from verify.read.latex.tokens import Unreadable

_MARK = "\0"


class _InOrder(Latex):
    """Writes the terms of a sum in the author's order."""

    def terms(self, node: Node) -> list[str]:
        (negative, first), *others = map(self._signed, self._summands(node))
        return ["-" * negative + first, *(f"{'-' if minus else '+'} {x}" for minus, x in others)]


def as_written(tree: Syntax, macros: Macros) -> str:
    """The author's text, unless it means something else once it is cut out of its formula."""
    with suppress(Unreadable):
        text = " ".join(tree.written.split())
        if [term.key for term in parse(text, macros).terms] == [tree.key] and text.count(
            "{"
        ) == text.count("}"):
            return text
    return tree.key


def in_own_words(
    statement: Node, spellings: dict[Node, Syntax], links: tuple[Link, ...], macros: Macros
) -> str:
    """A statement with the symbols, the identity and the transpose that these links use."""
    trees = [tree for link in links for side in link.sides for tree in walk(side)]
    first = {tree.key: tree for tree in reversed(trees)}
    names = {node: as_written(first.get(x.key, x), macros) for node, x in spellings.items()}
    write = _InOrder(names, transpose=_MARK)
    latex = write(statement)
    turned = all(link.relation in (">", ">=") for link in links)
    if turned and statement.op in ("le", "lt") and statement.args[0].is_scalar:
        sign = r"\ge" if statement.op == "le" else ">"
        latex = f"{write(statement.args[1])} {sign} {write(statement.args[0])}"
    if identity := next(
        (tree for tree in trees if tree.kind == "letter" and tree.plain == "I"), None
    ):
        own = set(names.values())
        pattern = "|".join([*map(re.escape, sorted(own, key=len, reverse=True)), r"\\[A-Za-z]+|I"])
        latex = re.sub(
            pattern, lambda m: as_written(identity, macros) if m[0] == "I" else m[0], latex
        )
    latex = latex.replace(r"\lt", "<").replace(r"\gt", ">")
    return latex.replace(f"^{{{_MARK}}}", _transpose(trees, macros)).replace(_MARK, r"\top")


def _transpose(trees: list[Syntax], macros: Macros) -> str:
    for tree in trees:
        if tree.kind == "sup" and tree.parts[1].plain in TRANSPOSES:
            mark = tree.source[tree.parts[0].end : tree.end].strip()
            read = [term for term in _terms(f"(A){mark}", macros) if term.kind == "sup"]
            if read and read[0].parts[1].plain in TRANSPOSES and read[0].parts[0].key == "(A)":
                return mark
    return r"^\top"


def _terms(text: str, macros: Macros) -> tuple[Syntax, ...]:
    try:
        return parse(text, macros).terms if text.count("{") == text.count("}") else ()
    except Unreadable:
        return ()
