"""Hypotheses with a free index, such as x_{k+1} = A x_k, at the other steps that a claim has."""

from collections.abc import Iterator, Sequence
from functools import partial

from verify.language.sizes import ZERO, Size
from verify.read.latex.names import INDEX_LETTERS, size_syntax, stem_and_indices
from verify.read.latex.syntax import Link, Syntax, free_letters, name_of, walk

MAX_STEPS = 3
STEP = "\N{GREEK SMALL LETTER KAPPA}"  # an index that no formula has: a typed one becomes a command
Member = tuple[str, Size]


class Recurrences:
    def __init__(self, claims: Sequence[Link], given: Sequence[Link]) -> None:
        self.given = [link for link in given if link.relation != "in"]
        trees = [tree for link in (*claims, *given) for side in link.sides for tree in walk(side)]
        self.bound = {tree.parts[1].plain for tree in trees if tree.kind == "range"}
        self.counted = {
            link.left.key for link in given if link.left and link.left.key in INDEX_LETTERS
        }
        self.claimed = _members(*claims)
        self.known = {x for link in self.given if _is_definition(link) for x in _in(link.sides[0])}
        self.replaced: set[Link] = set()
        """The recurrences that were stated anew, over a whole range."""

    def instances(self) -> Iterator[tuple[Link, Link]]:
        """Each new hypothesis, with the one that it comes from."""
        rules = [
            (link, stem, index)
            for link in filter(_is_definition, self.given)
            for stem, index in _in(link.sides[0])
            if len(index.names) == 1 and not (index - Size.of(index.names[0])).names
            if index.names[0] not in self.counted
        ]
        if ranged := list(self._over_a_range(rules)):
            yield from ranged
            return
        wanted = set(self.claimed)
        lowest = min((_offset(index) for _, index in wanted), default=0)
        for link, stem, own in [
            rule for rule in rules if rule[2].names[0] not in self.bound
        ] * MAX_STEPS:
            for _, index in sorted(x for x in wanted - self.known if x[0] == stem):
                new = _at(link, own.names[0], index - own + Size.of(own.names[0]))
                # A recurrence says nothing before its start, nor before the claim's earliest step.
                needed = _members(new)
                early = any(_offset(i) < (lowest if i.names else 0) for _, i in needed)
                if not (early or self.bound & set(index.names)):
                    self.known.add((stem, index))
                    wanted |= needed
                    yield new, link

    def _over_a_range(self, rules: list[tuple[Link, str, Size]]) -> Iterator[tuple[Link, Link]]:
        """A claim that links x_0 with x_k needs the recurrence at every step between them."""
        for link, stem, own in rules:
            indices = sorted(index for name, index in self.claimed if name == stem)
            starts = [_offset(index) for index in indices if not index.names]
            lasts = [i for i in indices if i.names and not self.bound & set(i.names)]
            earlier = [_offset(index) for name, index in _in(link.sides[1]) if name == stem]
            if starts and lasts and earlier:
                place = link.sides[0]
                ends = Size.of(min(starts) - min(earlier)), max(lasts, key=_offset) - _offset(own)
                first, last = (size_syntax(end, place) for end in ends)
                run = place.made("list", first, place.made("mark", text=r"\dots"), last, text=",")
                self.replaced.add(link)
                yield Link("=", place.made("letter", text=STEP), run), link
                yield _at(link, own.names[0], Size.of(STEP)), link

    def doubt(self) -> str:
        """Why a hypothesis may also be meant at an index at which it was not taken."""
        stated = _members(*self.given) | self.known
        for link in self.given:
            own = _members(link)
            for stem, index in sorted(own):
                general = index.names and not (self.bound | self.counted) & set(index.names)
                others = [i for name, i in self.claimed - stated if name == stem]
                if _is_definition(link):
                    defined = (stem, index) in _in(link.sides[0])
                    others = [i for i in others if defined and i.names != index.names]
                if general and others and link not in self.replaced:
                    return (
                        f"the hypothesis on {link.sides[0].written} may hold at other indices too"
                    )
        return ""


def _is_definition(link: Link) -> bool:
    return (
        link.relation in ("=", ":=") and len(link.sides) == 2 and len(_in(link.sides[0], True)) == 1
    )


def _offset(index: Size) -> int:
    return dict(index.terms).get((), 0)


def _value(index: Syntax) -> Size | None:
    """An index that is a sum of letters and numbers."""
    if index.kind == "number" and index.text.isdigit() and len(index.text) < 5:
        return Size.of(int(index.text))
    if index.kind == "letter":
        return Size.of(index.plain) if index.plain in _LETTERS else None
    parts = [size for part in index.parts if (size := _value(part)) is not None]
    if index.kind not in ("sum", "minus") or len(parts) < len(index.parts):
        return None
    return sum(parts, ZERO) * (-1 if index.kind == "minus" else 1)


def _members(*links: Link) -> set[Member]:
    return {member for link in links for side in link.sides for member in _in(side)}


def _in(tree: Syntax, alone: bool = False) -> set[Member]:
    """The names with one index in a formula, or only the formula itself."""
    is_step = tree.kind == "sup" and tree.parts[1].kind == "sum" and name_of(tree.parts[0])
    if name_of(tree) or is_step:
        stem, indices = stem_and_indices(tree, _LETTERS)
        value = _value(indices[0]) if len(indices) == 1 else None
        return set() if value is None else {(stem, value)}
    return set() if alone else set().union(*map(_in, tree.parts))


def _at(link: Link, letter: str, value: Size) -> Link:
    return link.with_sides(partial(_shifted, letter, value))


def _shifted(letter: str, value: Size, tree: Syntax) -> Syntax:
    if letter not in free_letters(tree):
        return tree
    if (index := _value(tree)) is not None:
        return size_syntax(index.replace(letter, value), tree)
    if not tree.parts:  # a script that is no formula becomes a name of its own
        return tree.made(tree.kind, text=f"{tree.text} at {value}")
    if tree.kind == "sup" and tree.parts[1].plain == "T":
        return tree.with_parts(_shifted(letter, value, tree.parts[0]), tree.parts[1])
    return tree.with_parts(*(_shifted(letter, value, part) for part in tree.parts))


_LETTERS = INDEX_LETTERS | {"K", "N", "T"}
