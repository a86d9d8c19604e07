"""How wide LaTeX is, and where a line of it may break. Widths are counted in glyphs."""

import re
from functools import lru_cache
from itertools import pairwise

LINE = 60
_MATRIX = re.compile(r"\\begin\{pmatrix\}((?:(?!\\begin).)*?)\\end\{pmatrix\}")
_NO_GLYPH = re.compile(r"\\(left|right|operatorname|math\w+|text)\b|[\^_]")
_GROUP = re.compile(r"\x00\{([^{}]*)\}\{([^{}]*)\}|(?<![\x00}])\{([^{}]*)\}")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.")
_NESTING = {"{": 1, r"\left": 1, r"\begin": 1, "}": -1, r"\right": -1, r"\end": -1}
_OPENS_FACTOR = re.compile(r"\(|\\left\b|\\lVert|\\begin|\\operatorname")
_CLOSES_FACTOR = re.compile(r"(\)|\\rVert(_.)?|\}\{.*\})(\^\{[^{}]*\})?$")
_TALL_BRACKETS = re.compile(
    r"\\left(?P<opening>[(\[]|\\lVert)(?P<inside>.+) \\right(?P<closing>([)\]]|\\rVert)\S*)"
)
_SIGN = re.compile(r"[-+=]|\\(otimes|circ|cdot|le|lt|ge|gt|neq|quad|succ|succeq|in)(?![a-z])")


@lru_cache(maxsize=10_000)
def width(latex: str) -> int:
    """The width in glyphs, counting a matrix's longest row and a fraction's longer half."""
    latex = _MATRIX.sub(lambda matrix: max(matrix[1].split(r"\\"), key=len), latex)
    glyphs = _NO_GLYPH.sub(" ", latex.replace(r"\frac", "\0"))
    glyphs = re.sub(r"\\[A-Za-z]+", "x", glyphs).replace(" ", "")
    while (flatter := _GROUP.sub(lambda group: max(group.groups(""), key=len), glyphs)) != glyphs:
        glyphs = flatter
    return len(glyphs)


def cut(latex: str) -> list[str]:
    """Parts that can each be typeset alone: terms, and the bracketed factors of products."""
    words = _words(latex)
    parts = words[:1]
    for before, word in pairwise(words):
        between_factors = _OPENS_FACTOR.match(word) or _CLOSES_FACTOR.search(before)
        dangling = _SIGN.fullmatch(before) or before.endswith(r"\lVert") or r"\rVert" in word[:6]
        if not dangling and (word in ("+", "-") or between_factors):
            parts.append(word)
        else:
            parts[-1] += f" {word}"
    return [piece for part in parts for piece in _opened(part)]


def _opened(part: str) -> list[str]:
    """A wide term in tall brackets, cut inside them. The brackets then have a fixed height."""
    *before, last = _words(part)
    tall = _TALL_BRACKETS.fullmatch(last)
    if not tall or width(last) < LINE / 2 or r"\begin" in last:
        return [part]
    pieces = cut(tall["inside"])
    pieces[0] = " ".join([*before, rf"\bigg{tall['opening']}", pieces[0]])
    pieces[-1] += rf" \bigg{tall['closing']}"
    return pieces if len(pieces) > 1 else [part]


def starts_with_sign(latex: str) -> bool:
    return bool(_SIGN.match(latex))


def _words(latex: str) -> list[str]:
    """Split at the spaces that are outside every group, matrix and tall bracket."""
    words, depth = [""], 0
    for token in _TOKEN.findall(latex):
        depth += _NESTING.get(token, 0)
        if token == " " and depth == 0:
            words.append("")
        else:
            words[-1] += token
    return [word for word in words if word]
