"""Syntax trees: a formula as it is written, before any symbol has a meaning or a shape.

| Kind | Text | Parts |
|---|---|---|
| number, letter | The digits; the letter or word, in its font | |
| mark | A script that is no formula, such as `-`, `*` or `k|k-1` | |
| accent | The command | What it stands over |
| sub, sup | | The base and the script. A prime is a superscript |
| sum, product | | The terms; the factors that stand side by side |
| minus | | The term |
| infix | `\\cdot`, `/`, `\\otimes` or `\\odot` | The two operands |
| frac, sqrt | | Numerator and denominator; radicand and any degree |
| group | The opening bracket | What it encloses |
| list | The separator | The items |
| matrix | | Its rows, each a list |
| function | Its name | The argument, and any subscript |
| range | `\\sum` or `\\prod` | The term, the index, and any two ends |
| operator | `\\partial` or `\\nabla` | The variables. It acts on factors to its right |
| derivative | | An operator, and what it acts on |
| call | | A function's name, and a group. Only `names` tells it from a product |
| unread | Its tokens | |
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from verify.read.latex.tokens import Unreadable

TRANSPOSES = "T", r"\top", "'"
# Superscripts that act on their base, and so are part of a name only where a declaration says so.
_OPERATIONS = *TRANSPOSES, "H", r"\dagger"
_FONT = re.compile(r"\\math[a-z]+\{([^{}]*)\}")
_FORMS = {
    "sub": "{0}_{{{1}}}",
    "sup": "{0}^{{{1}}}",
    "accent": "{text}{{{0}}}",
    "minus": "-{0}",
    "frac": r"\frac{{{0}}}{{{1}}}",
    "infix": "{0} {text} {1}",
    "call": "{0}{1}",
}
_CLOSING = {"(": ")", "[": "]", r"\{": r"\}", "|": "|", r"\|": r"\|", r"\langle": r"\rangle"}


@dataclass(frozen=True)
class Syntax:
    kind: str
    text: str = ""
    parts: tuple["Syntax", ...] = ()
    source: str = field(default="", compare=False, repr=False)
    start: int = field(default=0, compare=False, repr=False)
    end: int = field(default=0, compare=False, repr=False)
    error: Unreadable | None = field(default=None, compare=False, repr=False)
    """Why a mark or an unread part is no formula."""

    def __hash__(self) -> int:
        return hash(self.key)

    @cached_property
    def key(self) -> str:
        """One spelling for all the ways to type this. Fonts do not count in a script."""
        keys = [part.key for part in self.parts]
        if self.kind in ("sub", "sup"):
            keys[1] = without_fonts(keys[1])
        if self.kind in _FORMS:
            return _FORMS[self.kind].format(*keys, text=self.text)
        if self.kind == "group":
            return _side_by_side([self.text, *keys, _CLOSING.get(self.text, "")])
        if self.kind in ("sum", "list"):
            return (self.text or "+").join(keys).replace("+-", "-")
        if self.kind in ("product", "derivative"):
            return _side_by_side(keys)
        return self.text + "".join(f"{{{key}}}" for key in keys)

    @cached_property
    def plain(self) -> str:
        return without_fonts(self.key)

    @property
    def written(self) -> str:
        """The author's own text."""
        return self.source[self.start : self.end]

    def with_parts(self, *parts: "Syntax") -> "Syntax":
        return replace(self, parts=parts)

    def made(self, kind: str, *parts: "Syntax", text: str = "") -> "Syntax":
        """A new tree that stands at this one's place."""
        return Syntax(kind, text, parts, self.source, self.start, self.end)

    def unreadable(self, message: str) -> Unreadable:
        return Unreadable(message, self.source, self.start)


@dataclass(frozen=True)
class Link:
    """One relation between two sides, or a property of the left side."""

    relation: str
    left: Syntax | None
    """None where a chain goes on from an earlier display."""
    right: Syntax | None = None
    premises: tuple["Link", ...] = ()
    """The links before an arrow of implication."""
    start: int = field(default=0, compare=False)
    """Where its sign stands in the source."""
    is_imposed: bool = field(default=False, compare=False)
    """Whether a mark over its sign says that it is demanded, and not derived."""

    @property
    def sides(self) -> tuple[Syntax, ...]:
        return tuple(side for side in (self.left, self.right) if side)

    def with_sides(self, change: Callable[[Syntax], Syntax]) -> "Link":
        left, right = (side and change(side) for side in (self.left, self.right))
        return replace(self, left=left, right=right)


def spanning(kind: str, parts: list[Syntax], text: str = "") -> Syntax:
    """A tree over these parts, or the part itself if there is only one."""
    if len(parts) == 1:
        return parts[0]
    start, end = min(part.start for part in parts), max(part.end for part in parts)
    return Syntax(kind, text, tuple(parts), parts[0].source, start, end)


def without_fonts(key: str) -> str:
    return _FONT.sub(r"\1", key)


def _side_by_side(keys: list[str]) -> str:
    return re.sub(r"(\\[A-Za-z]+)\0(?=[A-Za-z])", r"\1 ", "\0".join(keys)).replace("\0", "")


def walk(tree: Syntax) -> Iterator[Syntax]:
    """The tree and all that it holds, parents first."""
    pending = [tree]
    while pending:
        yield (tree := pending.pop())
        pending += reversed(tree.parts)


def bare(tree: Syntax) -> Syntax:
    """The tree without brackets that only group."""
    while tree.kind == "group" and tree.text in ("(", "[", r"\{") and tree.parts[0].kind != "list":
        tree = tree.parts[0]
    return tree


def items(tree: Syntax) -> tuple[Syntax, ...]:
    """The items of a list, in brackets or not. Anything else is a list of one."""
    inside = tree.parts[0] if tree.kind == "group" and tree.text in ("(", "[", r"\{") else tree
    return inside.parts if inside.kind == "list" else (inside,)


def letter_of(tree: Syntax) -> Syntax:
    """What the accents and scripts stand on."""
    while tree.kind in ("sub", "sup", "accent"):
        tree = tree.parts[0]
    return tree


def is_label(script: Syntax) -> bool:
    """Whether a superscript, such as `*`, `(k)` or `\\text{new}`, looks like part of a name."""
    if script.kind == "group":
        return script.text in "([" and script.plain != "(-1)" and "/" not in script.key
    word = script.kind == "letter" and script.plain.isalpha() and len(script.plain) > 1
    return (word or script.kind == "mark") and script.plain not in _OPERATIONS


def name_of(tree: Syntax | None) -> str | None:
    """The key of a letter with its accents and labels, and None for anything else."""
    if tree is None:
        return None
    if tree.kind in ("sub", "accent") or (tree.kind == "sup" and is_label(tree.parts[1])):
        return name_of(tree.parts[0]) and tree.key
    return tree.key if tree.kind == "letter" else None


def head_of(tree: Syntax | None) -> str | None:
    """The key of a name, or of the name before the brackets in `J(\\theta)`."""
    if tree and tree.kind in ("product", "call") and len(tree.parts) == 2:
        head, arguments = tree.parts
        named = all(name_of(item) or item.kind == "unread" for item in items(arguments))
        return name_of(head) if arguments.kind == "group" and named else None
    return name_of(tree)


def names_in(tree: Syntax | None) -> set[str]:
    """The keys of the names in a formula. An index is not one of them."""
    if tree is None:
        return set()
    if name := name_of(tree):
        return {name}
    if tree.kind == "sup" and tree.parts[1].plain in _OPERATIONS:
        return names_in(tree.parts[0])
    return set().union(*map(names_in, tree.parts[:1] if tree.kind == "sub" else tree.parts))


def names_of(*links: Link) -> set[str]:
    return {name for link in links for side in link.sides for name in names_in(side)}


def free_letters(tree: Syntax) -> set[str]:
    """The letters in a formula, in its scripts too, that no sum in it binds."""
    if tree.kind in ("letter", "mark"):
        return (
            {tree.plain} if tree.kind == "letter" else set(re.findall(r"\\?[A-Za-z]+", tree.text))
        )
    letters: set[str] = set().union(*map(free_letters, tree.parts))
    return letters - {tree.parts[1].plain} if tree.kind == "range" else letters


def substituted(tree: Syntax, replacements: dict[str, Syntax]) -> Syntax:
    """The tree with new parts for those that have these keys."""
    if tree.key in replacements:
        return replacements[tree.key]
    return tree.with_parts(*(substituted(part, replacements) for part in tree.parts))
