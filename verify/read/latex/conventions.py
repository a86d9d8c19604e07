"""Customs of writing that the reader does not follow, and that so put a verdict in doubt."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations

from verify.read.latex.glossary import CONSTANTS, is_mean
from verify.read.latex.names import is_capital, without_powers
from verify.read.latex.processes import DOTS, Processes
from verify.read.latex.syntax import (
    Link,
    Syntax,
    bare,
    free_letters,
    letter_of,
    name_of,
    names_in,
    names_of,
    walk,
    without_fonts,
)

_NUMERALS = re.compile(r"\d[eE][-+]?\d|\^\d\d|(?<![\d_{,])[1-9]\d{0,2}(,|\{,\}|\\,)\d{3}(?!\d)")
_ALIKE = "abc", "fgh", "uvw", "xyz", "ABC", "UVW", "XYZ"
_MOMENTS = r"\mu", r"\Sigma", r"\sigma"


def other_meanings(names: Processes) -> Iterator[str]:
    """Each place in a claim where the author may mean something other than what was read."""
    for link in names.links[: names.claim_count]:
        if found := _NUMERALS.search(link.sides[0].source):
            yield f"{found[0]} may be part of one number"
        for side, other in permutations(link.sides, 2):
            yield from _in_side(side, other)
            for tree in walk(side):
                yield from _in_part(tree, names)


def _in_side(side: Syntax, other: Syntax) -> Iterator[str]:
    if re.fullmatch(r"-?\d+\.(?!5$)\d+", side.key):
        yield f"{side.written} may be rounded"
    if side.end <= other.start and name_of(side) and other.kind == "sum" and other.parts[0] == side:
        yield f"this may be an update of {side.written}"
    if side.key == r"\pi" and side.key in names_in(other):
        yield f"{side.written} may be a name"
    primed = side.kind == "sup" and side.parts[1].key == "'" and "'" not in side.parts[0].key
    if primed and bare(side.parts[0]).kind == "product" and other.kind == "sum":
        yield f"{side.written} may be a derivative"


def _in_part(tree: Syntax, names: Processes) -> Iterator[str]:
    first = tree.parts[0] if tree.parts else tree
    if tree.kind == "number" and re.fullmatch(r"[0.]*[1-9][\d.]+(?<![27.]5)(?<!0)", tree.text):
        yield from [f"{tree.written} may be rounded"] * ("." in tree.text)
    elif tree.kind == "product" and re.fullmatch(r"\d+(\\frac\{\d+\}\{\d+\})", tree.key):
        yield f"{tree.written} may be a mixed number"
    elif tree.text == "log" and "ln" not in tree.written[:12] and len(tree.parts) == 1:
        if without_powers(bare(first))[0].kind == "number":
            yield f"the base of {tree.written} is not stated"
    elif tree.kind == "infix" and r"\times" in tree.source[first.end : tree.parts[1].start]:
        if all(name_of(x) and not names.knows(x) for x in tree.parts):
            yield f"{tree.written} may be a cross product"
    elif tree.kind == "letter" and tree.plain in names.units and not names.is_complex:
        yield f"{tree.written} may be the imaginary unit"


def implicit_sums(claims: Sequence[Link], indices: set[str]) -> Iterator[str]:
    """An entry's index that is repeated on one side only may be summed over."""
    for side, other in (pair for link in claims for pair in permutations(link.sides, 2)):
        for index in sorted((free_letters(side) - free_letters(other)) & indices):
            if sum(tree.key == index for tree in walk(side)) > 1:
                yield f"a sum over the repeated index {index} may be meant"


def held_fixed(names: Processes) -> Iterator[str]:
    """In the product of a varying u and an unmarked v, a term for v may have been forgotten."""
    time, paths = names.paths
    marked = {x.key for x, after in names.neighbours if time and bare(after) == time != after}
    changing = {without_powers(y)[0].key for x, y in names.neighbours if x.key in names.increments}
    is_stated = names.condition or any(link.relation in ("sim", "random") for link in names.links)
    varying = paths | changing | names.random[0]
    doubtful = (paths - marked) | changing | (set() if is_stated else names.random[0])
    claimed = (t for link in names.links[: names.claim_count] for s in link.sides for t in walk(s))
    for product in (tree for tree in claimed if doubtful and tree.kind == "product"):
        factors = [x for part in product.parts if (x := without_powers(part)[0]).kind == "letter"]
        for x, y in permutations(factors, 2):
            alike = any({x.plain, y.plain} <= set(letters) for letters in _ALIKE)
            if alike and x.key in doubtful and y.key not in varying and not names.has_formula(y):
                yield f"{y.written} is constant while {x.written} varies"


def missing_definitions(claims: Sequence[Link], given: Sequence[Link]) -> Iterator[str]:
    """Names on one side only that no relation bears on, and that custom would define."""
    related = _roots(*(side for link in given if link.relation != "in" for side in link.sides))
    declared, claimed = names_of(*given), names_of(*claims)
    trees = [tree for link in claims for side in link.sides for tree in walk(side)]
    has_mean = any(is_mean(tree) or tree.text in ("Var", "Cov") for tree in trees)
    yield from _variants(claimed, declared)
    for link in claims:
        for side, other in permutations(link.sides, 2):
            own, known = names_in(side), related | _roots(other)
            for name in (t for t in walk(side) if t.key in own and _root(t) not in known):
                letter = letter_of(name)
                is_alone = name == side and link.relation == "=" and letter.plain not in CONSTANTS
                marked = _root(name) != letter.key and any(
                    key != name.key and key.startswith(letter.key) for key in claimed
                )
                is_slice = name.kind == "sub" and re.search(r":|\\cdot", name.parts[1].key)
                customary = (
                    marked
                    or is_slice
                    or letter.plain == "e"
                    or (has_mean and letter.plain in _MOMENTS)
                )
                if is_alone or (customary and (name.key not in declared or name.text == r"\bar")):
                    yield f"{name.written} may have a definition that is not among the hypotheses"


def _variants(keys: set[str], declared: set[str]) -> Iterator[str]:
    """Two names that differ only in their font, or as the two forms of epsilon do."""
    first: dict[str, str] = {}
    for key in sorted(keys):
        twin = first.setdefault(without_fonts(key).replace(r"\var", "\\"), key)
        if twin != key and not {key, twin} <= declared and "cal" not in key + twin:
            yield f"{key} and {twin} may be one name"


def _roots(*sides: Syntax) -> set[str]:
    names = set().union(*map(names_in, sides))
    return {_root(tree) for side in sides for tree in walk(side) if tree.key in names}


def _root(name: Syntax) -> str:
    """The key without the indices, the dots, and the marks of A^* and A^+."""
    acts = name.kind == "sup" and is_capital(name) and name.parts[1].plain in ("*", "+", "-")
    is_step = name.kind == "sup" and name.parts[1].kind == "group"
    if (name.kind == "sub" and ":" not in name.key) or name.text in DOTS or acts or is_step:
        return _root(name.parts[0])
    return name.key
