"""A hypothesis with a free index, such as x_{k+1} = A x_k, at the other steps that a claim has."""

from collections.abc import Iterator, Sequence

from verify.language.sizes import ZERO, Size
from verify.read.latex.names import INDEX_LETTERS, size_syntax, stem_and_indices
from verify.read.latex.syntax import Link, Syntax, free_letters, name_of, walk

MAX_STEPS = 3


def instances(claims: Sequence[Link], given: Sequence[Link]) -> Iterator[tuple[Link, Link]]:
    """Each definition at another index, after the name on its left is found there in the claim.

    An instance is made only if it reaches down to an index that the claim also has, or has no
    earlier member, since a recurrence says nothing before its start.
    """
    trees = [tree for link in (*claims, *given) for side in link.sides for tree in walk(side)]
    bound = {tree.parts[1].plain for tree in trees if tree.kind == "range"}
    letters = {
        tree.plain: tree for tree in trees if tree.kind == "letter" and tree.plain in INDEX_LETTERS
    }
    wanted = {found for link in claims for side in link.sides for found in _indexed(side)}
    defined = {
        found
        for link in given
        if link.relation in ("=", ":=") and name_of(link.left) and link.left
        for found in _indexed(link.left)
    }
    lowest = min((_offset(index) for _, index in wanted), default=0)
    for _ in range(MAX_STEPS):
        for link in given:
            if link.relation not in ("=", ":=") or not (
                link.left and link.right and name_of(link.left)
            ):
                continue
            for stem, own in _indexed(link.left):
                if (
                    len(own.names) != 1
                    or own.names[0] in bound
                    or (own - Size.of(own.names[0])).names
                ):
                    continue
                letter = own.names[0]
                for _, index in sorted(x for x in wanted - defined if x[0] == stem):
                    if bound & set(index.names):
                        continue
                    value = index - own + Size.of(letter)
                    new = link.with_sides(
                        lambda side, x=letter, v=value: _shifted(side, x, v, letters)
                    )  # type: ignore[misc]
                    needed = {found for side in new.sides for found in _indexed(side)}
                    if all(_offset(i) >= (lowest if i.names else 0) for _, i in needed):
                        defined.add((stem, index))
                        wanted |= needed
                        yield new, link


def _offset(index: Size) -> int:
    return dict(index.terms).get((), 0)


def _value(index: Syntax) -> Size | None:
    """An index that is a sum of letters and numbers."""
    if index.kind == "number" and index.text.isdigit() and len(index.text) < 5:
        return Size.of(int(index.text))
    if index.kind == "letter":
        return Size.of(index.plain) if index.plain in INDEX_LETTERS else None
    parts = [size for part in index.parts if (size := _value(part)) is not None]
    if index.kind not in ("sum", "minus") or len(parts) < len(index.parts):
        return None
    return sum(parts, ZERO) * (-1 if index.kind == "minus" else 1)


def _indexed(tree: Syntax) -> Iterator[tuple[str, Size]]:
    if name_of(tree):
        stem, indices = stem_and_indices(tree, INDEX_LETTERS)
        if len(indices) == 1 and (value := _value(indices[0])) is not None:
            yield stem, value
    else:
        for part in tree.parts:
            yield from _indexed(part)


def _shifted(tree: Syntax, letter: str, value: Size, letters: dict[str, Syntax]) -> Syntax:
    if letter not in free_letters(tree):
        return tree
    if (index := _value(tree)) is not None:
        return size_syntax(index.replace(letter, value), letters, tree)
    if not tree.parts:  # a script that is no formula, such as k|k-1, becomes a name of its own
        return tree.made(tree.kind, text=f"{tree.text} at {value}")
    return tree.with_parts(*(_shifted(part, letter, value, letters) for part in tree.parts))
