"""The facts that prose, inline formulas and comments state."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from verify.read.documents.facts import Context, Fact, Kind
from verify.read.documents.passages import Location
from verify.read.documents.wording import Description, Role, Sentence
from verify.read.latex.formulas import Formula, parse
from verify.read.latex.macros import Macros
from verify.read.latex.names import is_bold
from verify.read.latex.syntax import (
    TRANSPOSES,
    Link,
    Syntax,
    bare,
    head_of,
    items,
    letter_of,
    name_of,
    names_in,
    walk,
)
from verify.read.latex.tokens import Unreadable

EQUALITIES = "=", ":="
COMPARISONS = "<", "<=", ">", ">=", "succ", "succeq", "prec", "preceq"
# Properties that the reader of formulas has no word for, with X for their subject.
_EQUATIONS = {"orthonormal": r"X^\top X = I", "unit": r"X^\top X = 1", "zero": "X = 0"}
# The letters that usually have a property, if the text around them hints at it.
_USUAL_LETTERS = {
    "orthogonal": r"Q U V R P W O C E \Phi \Gamma \Psi",
    "idempotent": r"P H M R Q N \Pi",
    "diagonal": r"D S W \Lambda \Sigma \Psi \Omega",
    "unit": "q u v e w n",
}


@dataclass
class Listener:
    """Enters in a context what the text says outside its steps."""

    context: Context = field(default_factory=Context)
    macros: Macros = field(default_factory=Macros)
    block: int = 0
    depth: int | None = None
    """The level of the current section, or None if what it assumes holds for the whole paper."""
    seen: set[str] = field(default_factory=set)
    """Every name that has stood in a relation."""
    fresh: set[str] = field(default_factory=set)
    """Those that the current sentence has brought in."""
    matrices: set[str] = field(default_factory=set)
    """The names that were transposed, or called vectors or matrices."""
    unsymmetric: set[str] = field(default_factory=set)
    """Those that stand with their transposes, as in X'X, a defined product or a block matrix."""
    discussed: set[str] = field(default_factory=set)
    """The letters of which something was said that was not read."""
    hints: set[str] = field(default_factory=set)
    """The properties that the words so far hint at."""
    special_cases: list[Fact] = field(default_factory=list)
    """Values such as N = 0, which hold only for the next display."""

    def fact(self, link: Link, kind: Kind, location: Location | None, lasts: bool = True) -> Fact:
        depth = None if lasts else self.depth
        return Fact(link, kind, location, written(link), depth, self.block)

    def parsed(self, latex: str) -> Formula:
        try:
            return parse(latex, self.macros)
        except Unreadable:
            return Formula(())

    def notice(self, *trees: Syntax) -> None:
        for tree in trees:
            self.fresh |= names_in(tree) - self.seen
            self.seen |= names_in(tree)

    def notice_matrices(self, *links: Link) -> None:
        for link in links:
            if link.relation == "in" and link.right and link.right.kind == "sup":
                self.matrices |= names_in(link.left)
            for part in (part for side in link.sides for part in walk(side)):
                if part.kind == "matrix":  # B beside B' is a block off the diagonal
                    self._notice_unsymmetric(tuple(_factors(part)))
                for pair in pairwise(part.parts if part.kind == "product" else ()):
                    self._notice_unsymmetric(pair)
                traced = part.kind == "function" and part.text in ("tr", "det")
                if _is_transpose(part) or traced or (name_of(part) and is_bold(part)):
                    self.matrices |= names_in(part)

    def notice_factors(self, formula: Formula, location: Location | None, words: Sentence) -> None:
        """The outer factors of an SVD or of Q D Q', and the first of a QR, are orthonormal."""
        for link in formula.links if words.names_a_factorisation else ():
            factors = link.right.parts if link.right and link.right.kind == "product" else ()
            outer = factors[:1] if [x.plain[:1] for x in factors] == ["Q", "R"] else ()
            if len(factors) == 3 and _is_transpose(factors[2]):
                outer = factors[0], factors[2].parts[0]
            if link.relation in EQUALITIES and all(map(name_of, (*outer, *factors[1:2]))):
                for factor in outer:
                    fact = self.fact(having("orthonormal", factor), Kind.PROPERTY, location)
                    self.context.add(fact, fact.names - {"I"})

    def discuss(self, *trees: Syntax) -> None:
        for part in (part for tree in trees for part in walk(tree)):
            if part.kind in ("letter", "unread"):
                self.discussed.update(re.findall(r"\\[A-Za-z]+|[A-Za-z]", part.plain))

    def hear(self, sentence: Sentence) -> None:
        formulas = {k: self.parsed(sentence.formulas[k].latex) for k in sentence.numbers}
        descriptions = list(sentence.descriptions())
        self.hints.update(sentence.hints)
        self.fresh = set()
        for number, formula in formulas.items():
            before, location = sentence.up_to(number), sentence.formulas[number].location
            subjects = _subjects(formula)
            own = [found for found in descriptions if found.formula == number]
            declares = any(link.relation == "in" for link in formula.links) and before.introduces
            if declares or any(found.is_new for found in own):
                again = set(filter(None, map(name_of, subjects)))
                self.context.forget(again, before=self.block)
            for found in own:
                size = None if found.size is None else formulas.get(found.size)
                for link, latex in _described(found, subjects, size):
                    self.state(link, location, before, latex)
                if found.kind in ("vector", "matrix", "square"):
                    self.matrices.update(*map(names_in, subjects))
            for name in sentence.hints:
                for subject in filter(name_of, subjects):
                    self.context.add(self.fact(having(name, subject), Kind.DOUBT, location))
            for chain in formula.chains:
                for link in chain:
                    last = link.relation in EQUALITIES and link is not chain[0]
                    same = last and chain[0].relation in EQUALITIES and not name_of(link.left)
                    self.state(link if not same else _after(chain[0], link), location, before)
            self.notice_factors(formula, location, sentence)
            self.notice_matrices(*formula.links)
            said = [found.is_plain for found in own if found.kind or found.properties]
            if sentence.hints or not all(said) or not (said or formula.links):
                self.discuss(*subjects, *formula.terms)
            self.notice(*(side for link in formula.links for side in link.sides))

    def state(
        self, link: Link, location: Location | None, words: Sentence, latex: str = ""
    ) -> None:
        """Enter a link that the text asserts, and that is no step."""
        if link.left is None:
            return
        if any(part.kind == "unread" for side in link.sides for part in walk(side)):
            self.discuss(*link.sides)
            return
        name, is_new = name_of(link.left), not names_in(link.left) <= self.seen
        lasts = not words.supposes and (is_new or link.relation in EQUALITIES)
        fact = self.fact(link, Kind.PROPERTY, location, lasts)
        fact = replace(fact, latex=latex or fact.latex)
        if link.relation == "in":
            if name:
                self.context.withdraw(name, [Kind.SHAPE])
                self.context.add(replace(fact, kind=Kind.SHAPE, depth=None), [name])
        elif link.right and link.relation not in (*EQUALITIES, *COMPARISONS, "!="):
            self.discuss(*link.sides)
            if name and link.relation == "sim" and not words.denies:
                self.context.withdraw(name, [Kind.DISTRIBUTION])
                self.context.add(replace(fact, kind=Kind.DISTRIBUTION), [name])
        elif words.denies or words.sets_a_goal or link.premises:
            self.context.add(fact.in_doubt)
        elif link.relation not in EQUALITIES and (not link.right or is_constant(link.right)):
            self.context.add(fact, [name] if name else names_in(link.left))
        elif name and link.right and is_constant(link.right):
            self.context.add(fact.in_doubt)
            if words.supposes or words.explains_the_last_display or words.role is Role.DEFINED:
                self.special_cases.append(replace(fact, kind=Kind.EQUATION))
        elif (definition := self.as_definition(link)) and not any(
            known.says(link) for n in fact.names for known in self.context.about.get(n, ())
        ):
            self.define(replace(fact, link=definition))
        else:
            self.impose(fact, lasts=not words.supposes)

    def as_definition(self, link: Link) -> Link | None:
        """The link with the name that it can define on the left."""
        if link.relation in EQUALITIES and link.left and link.right:
            for left, right in ((link.left, link.right), (link.right, link.left)):
                name = head_of(bare(left))
                turned = left is not link.left
                is_free = not (turned and name in self.seen) and not is_constant(left)
                if name and is_free and not self.context.depends_on(right, name):
                    return replace(link, left=bare(left), right=right)
        return None

    def define(self, fact: Fact) -> None:
        name = head_of(fact.link.left)
        assert name
        self.context.withdraw(name, [Kind.DEFINITION])
        fact = replace(fact, kind=Kind.DEFINITION)
        self.context.add(fact, [name])
        self.context.chains[fact.link.sides[0].key] = (fact,)
        for product in (x for x in walk(fact.link.sides[-1]) if x.kind == "product"):
            self._notice_unsymmetric(product.parts)

    def _notice_unsymmetric(self, factors: tuple[Syntax, ...]) -> None:
        turned = (x.parts[0] for x in factors if _is_transpose(x))
        self.unsymmetric |= {x.key for x in turned if x in factors}

    def impose(self, fact: Fact, lasts: bool = True) -> None:
        """An equation that brings in a name, as L L' = K does, is a property of that name."""
        new = {n for n in fact.names if n in self.fresh or n not in self.seen}
        new = {name for name in new if not self.context.definition(name)}
        if (
            fact.link.relation in EQUALITIES
            and len(new) == 1
            and lasts
            and not _is_update(fact.link)
        ):
            self.context.add(replace(fact, kind=Kind.PROPERTY, depth=None), new)
        kind = Kind.DOUBT if _is_update(fact.link) else Kind.EQUATION
        self.context.add(replace(fact, kind=kind, depth=self.depth))

    def give(self, latex: str, location: Location | None) -> None:
        """Enter what a comment or `--given` states. Raises `Unreadable` if it states nothing."""
        words = r"(?<![\\\w{])(?:is|are|[a-z]{4,})\b(?:[ -][a-z]{2,})*(?![^{]*\})"
        formula = parse(re.sub(words, r"\\text{ \g<0>}", latex.replace("$", "")), self.macros)
        links = (*formula.links, *formula.conditions)
        for part in (part for link in links for side in link.sides for part in walk(side)):
            if part.kind == "unread" and part.error:
                raise part.error
        if not links or formula.terms or not all(link.left for link in links):
            raise Unreadable("a given must be a relation, or a symbol and its property", latex)
        for link in links:
            fact = replace(self.fact(link, Kind.PROPERTY, location), given=True)
            if link.relation == "in":
                self.context.add(replace(fact, kind=Kind.SHAPE), names_in(link.left))
            elif head_of(link.left) and self.as_definition(link):
                self.define(fact)
            else:
                self.context.add(fact, fact.names)

    def guesses(self, trees: list[Syntax]) -> Iterator[Fact]:
        """Properties that the words hint at, for the letters that usually have them."""
        names = {part for tree in trees for part in _names(tree)}
        for hint in sorted(self.hints & _USUAL_LETTERS.keys()):
            for name in sorted(names, key=lambda name: name.key):
                if letter_of(name).plain in _USUAL_LETTERS[hint].split():
                    yield self.fact(having(hint, name), Kind.DOUBT, None)


def is_constant(side: Syntax | None) -> bool:
    """Whether a side is a number, or a zero or identity matrix."""
    if side is None:
        return False
    while side.kind == "minus":
        side = side.parts[0]
    plain = letter_of(side).plain in ("0", "1", "I") and side.kind in ("letter", "sub")
    return plain or (not names_in(side) and side.kind != "unread")


def written(link: Link) -> str:
    """The link in the author's LaTeX, on one line."""
    sign = _SIGNS.get(link.relation, rf"\text{{ {link.relation}}}")
    left, right = (side.written if side else "" for side in (link.left, link.right))
    text = re.sub(r"\\(?:nonumber|notag)\b|\\label\{[^{}]*\}", "", f"{left} {sign} {right}")
    return " ".join(text.split())


_SIGNS = {"=": "=", ":=": ":=", "<": "<", ">": ">", "<=": r"\le", ">=": r"\ge", "!=": r"\ne"} | {
    name: rf"\{name}" for name in ("in", "succ", "succeq", "prec", "preceq", "sim")
}


def having(name: str, subject: Syntax) -> Link:
    if name not in _EQUATIONS:
        return Link(name, subject)
    with suppress(Unreadable):
        if links := parse(_EQUATIONS[name].replace("X", f"{{{subject.key}}}")).links:
            return links[0]
    return Link(name, subject)


def _after(first: Link, link: Link) -> Link:
    """A later link of an inline chain, as an equation for the start of the chain."""
    return link if name_of(first.left) else replace(link, left=first.left)


def _names(tree: Syntax) -> Iterator[Syntax]:
    if name_of(tree):
        yield tree
    else:
        for part in tree.parts[:1] if tree.kind in ("sub", "sup") else tree.parts:
            yield from _names(part)


def _is_transpose(tree: Syntax) -> bool:
    return tree.kind == "sup" and tree.parts[1].plain in TRANSPOSES


def _factors(tree: Syntax) -> Iterator[Syntax]:
    if tree.kind in ("matrix", "list", "sum", "minus", "product"):
        for part in tree.parts:
            yield from _factors(part)
    else:
        yield tree


def _is_update(link: Link) -> bool:
    """Whether it assigns, as x = x + p does."""
    return bool(link.right and link.right.kind == "sum" and link.left in link.right.parts)


def _subjects(formula: Formula) -> list[Syntax]:
    """What words about this inline formula speak of."""
    starts = [
        link.left for c in formula.chains for link in c if link is c[0] or link.relation == "in"
    ]
    return [item for tree in (*formula.terms, *starts) if tree for item in items(tree)]


def _described(
    found: Description, subjects: list[Syntax], size: Formula | None
) -> Iterator[tuple[Link, str]]:
    for subject in (subject for subject in subjects if not is_constant(subject)):
        for name in found.properties:
            yield having(name, subject), ""
        space = {"scalar": r"\mathbb{R}"}.get(found.kind)
        if size and len(size.terms) == 1:
            term = size.terms[0]
            if bare(term).kind == "infix" or found.kind == "vector":
                space = rf"\mathbb{{R}}^{{{bare(term).key.replace('cdot', 'times')}}}"
        if space and name_of(subject):
            with suppress(Unreadable):
                for link in parse(rf"X \in {space}").links:
                    yield replace(link, left=subject), ""
