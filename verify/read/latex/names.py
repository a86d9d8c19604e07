"""The parts of a name: its indices, its stem, and its spelling in plain text."""

import re
from collections.abc import Collection

from verify.language.sizes import Size
from verify.read.latex.syntax import (
    Syntax,
    is_label,
    items,
    letter_of,
    name_of,
    walk,
    without_fonts,
)

INDEX_LETTERS = frozenset([*"ijklmnst", r"\ell", r"\tau"])
HOLE = "·"
_POLYNOMIAL = "number", "letter", "sum", "minus", "product"


def plain_name(key: str) -> str:
    """`\\hat{\\beta}_{1}` as beta_hat_1, which `name_as_latex` turns back."""
    name = re.sub(r"\\([a-z]+)\{(\\?\w+)\}", r"\2_\1", without_fonts(key).replace("\\frac{", "{"))
    name = re.sub(r"_\{" + f"[{HOLE},]+" + r"\}|\^\{\(" + HOLE + r"\)\}", "", name)
    name = re.sub(r"([_^])\{(\\?[A-Za-z0-9]+|[-+*])\}", r"\1\2", name).replace("^{'}", "'")
    return name.replace("\\", "")


def is_capital(name: Syntax) -> bool:
    return letter_of(name).plain.lstrip("\\")[:1].isupper()


def is_bold(name: Syntax) -> bool:
    return r"\mathbf" in letter_of(name).key or name.key.startswith(r"\vec")


def without_powers(tree: Syntax) -> tuple[Syntax, list[Syntax]]:
    """What superscripts act on, and those superscripts, innermost first. A label stays."""
    scripts: list[Syntax] = []
    while tree.kind == "sup" and not name_of(tree):
        scripts.insert(0, tree.parts[1])
        tree = tree.parts[0]
    return tree, scripts


def is_index(tree: Syntax, letters: Collection[str] = INDEX_LETTERS) -> bool:
    """Whether the tree is a whole number, or a polynomial in these letters."""
    return all(
        part.kind in _POLYNOMIAL
        and (part.kind != "letter" or part.plain in letters)
        and (part.kind != "number" or part.text.isdigit())
        for part in walk(tree)
    )


def script_items(script: Syntax) -> tuple[Syntax, ...]:
    """The items of a script. In `A_{ij}` they stand side by side."""
    side_by_side = script.kind == "product" and all(p.kind == "letter" for p in script.parts)
    return script.parts if side_by_side else items(script)


def stem_and_indices(name: Syntax, letters: Collection[str]) -> tuple[str, list[Syntax]]:
    """The key with a hole for each index, as in `x_{k+1}`, `x^{(i)}` and `x(t)`; and those."""
    if name.kind not in ("sub", "sup", "call"):
        return name.key, []
    base, script = name.parts
    stem, indices = stem_and_indices(base, letters)
    found = [item for item in script_items(script) if is_index(item, letters)]
    if name.kind == "sup" and not is_label(script) and script.kind in ("number", "minus"):
        found = []
    words = []
    for item in script_items(script):
        word, inner = item.plain, list[Syntax]()
        if name.kind == "call" and name_of(item) and item not in found:  # the n of phi(x_n)
            word, inner = stem_and_indices(item, letters)
        elif name.kind == "call" and item not in found:  # the n of E[z_n z_n^T]
            members = {
                x.key: stem_and_indices(x, letters) for x in walk(item) if x.parts and name_of(x)
            }
            for key, (general, own) in members.items():
                word, inner = word.replace(without_fonts(key), general), inner + own
        words.append(HOLE if item in found else word)
        found = found + inner
    inside = ",".join(words)
    form = {"sub": "_{%s}", "sup": "^{(%s)}", "call": "(%s)"}[name.kind]
    return stem + (form % inside if found else name.key[len(base.key) :]), indices + found


def size_syntax(size: Size, place: Syntax) -> Syntax:
    """A size that is linear in its letters, as authors order it: k+1, and not 1+k."""
    terms = []
    for names, count in sorted(size.terms, key=lambda term: (not term[0], term[1] < 0)):
        digits = [place.made("number", text=str(abs(count)))] * (abs(count) != 1 or not names)
        factors = digits + [place.made("letter", text=name) for name in names]
        term = factors[0] if len(factors) == 1 else place.made("product", *factors)
        terms.append(place.made("minus", term) if count < 0 else term)
    terms = terms or [place.made("number", text="0")]
    return terms[0] if len(terms) == 1 else place.made("sum", *terms)
