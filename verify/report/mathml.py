"""LaTeX as MathML, which browsers typeset with no script and no network."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from html.entities import name2codepoint
from itertools import chain

from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

from verify.language.names import text_as_latex
from verify.report.entries import Formula
from verify.report.lines import LINE, cut, starts_with_sign, width

_GREEK = {name: chr(code) for name, code in name2codepoint.items() if 0x391 <= code <= 0x3C9}
_LETTER = f"{'|'.join(_GREEK)}|[A-Za-z]"
_NAME = re.compile(rf"\b({_LETTER})(?:_({_LETTER}|\d+))?\b")
_POWER = re.compile(r"\^(-?(?:\d+|[A-Za-z])\b)")
_SIGNS = {"<=": "\u2264", ">=": "\u2265", "!=": "\u2260", "(x)": "\u2297"}
_MINUS = "\u2212"
_RELATION = re.compile(r"=|\\(le|lt|ge|gt) ")
_CONVERTER = LatexToMathML(fancy_error=False)
_HARMLESS = re.compile(r"[\w\\{}^(),;.|'*+\-/=\[\] ]+")
_LINKS = re.compile(r"\\(href|url|class|style|cssId|require|def|let|newcommand|label|tag)")


def as_mathml(formula: Formula, other: Sequence[str] = ()) -> Markup:
    """The formula as nested boxes of MathML, since browsers never break a line in one element.

    A line then breaks between clauses first, then at a relation, and then between terms.
    If the formula resembles `other`, the parts in which it differs are marked.
    """
    return _as_mathml(tuple(formula), tuple(other))


@cache
def _as_mathml(formula: tuple[str, ...], other: tuple[str, ...]) -> Markup:
    terms = [cut(piece) if other or width(piece) > LINE / 3 else [piece] for piece in formula]
    differs = iter(_differences([*chain(*terms)], [*chain(*map(cut, other))]))
    clauses: list[list[list[Markup]]] = []
    for position, parts in enumerate(terms):
        opens_clause = position == 0 or formula[position - 1].endswith(r"\quad")
        if opens_clause:
            clauses.append([[]])
            clause_start = position
        # A short left side is not left alone on its line.
        before = " ".join(formula[clause_start:position])
        if _RELATION.match(formula[position]) and width(before) > LINE / 5:
            clauses[-1].append([])
        elements = [
            _element(part, follows=bool(index) or not opens_clause, marked=next(differs))
            for index, part in enumerate(parts)
        ]
        clauses[-1][-1].append(_box(elements))
    boxes = (_box([_box(side) for side in clause]) for clause in clauses)
    return Markup('<span class="formula">{}</span>').format(Markup("").join(boxes))


def as_prose(text: str) -> Markup:
    """Plain text, in which theta_W, V_0, A^-1 and <= are set as a reader knows them."""

    def spell(name: re.Match[str]) -> str:
        letter, subscript = (_GREEK.get(part, part) for part in name.groups(""))
        return letter + (f"<sub>{subscript}</sub>" if subscript else "")

    for typed, sign in _SIGNS.items():
        text = text.replace(f" {typed} ", f" {sign} ")
    spelled = _NAME.sub(spell, str(escape(text)))
    return Markup(_POWER.sub(lambda power: f"<sup>{power[1].replace('-', _MINUS)}</sup>", spelled))


def latex_or_text(name: str) -> str:
    """A name that a user wrote in LaTeX. One that is more than a name is shown as text."""
    if _HARMLESS.fullmatch(name) and not _LINKS.search(name) and _convert(name):
        return name
    return f"{{{text_as_latex(name)}}}"


def _differences(parts: list[str], others: list[str]) -> list[bool]:
    """Which parts differ from the other formula. None is marked if most of them would be."""
    shared = SequenceMatcher(None, parts, others, autojunk=False).get_matching_blocks()
    kept = {index for start, _, size in shared for index in range(start, start + size)}
    alike = len(kept) >= max(len(parts), len(others)) / 2
    return [alike and index not in kept for index in range(len(parts))]


def _box(contents: list[Markup]) -> Markup:
    return contents[0] if len(contents) == 1 else Markup(f"<span>{''.join(contents)}</span>")


def _element(latex: str, follows: bool, marked: bool) -> Markup:
    # The empty term gives a leading +, = or tr the spacing that it has between two terms.
    needs_space = follows and (starts_with_sign(latex) or latex.startswith(r"\operatorname"))
    spaced = r"\mathord{} " * needs_space + latex
    element = _convert(spaced) or Markup('<code class="latex">{}</code>').format(latex)
    return Markup("<mark>{}</mark>").format(element) if marked else element


@cache
def _convert(latex: str) -> Markup | None:
    try:
        mathml = _CONVERTER.convert_with_local_state(latex, displaystyle=True)
    except LatexError:
        return None
    return Markup(mathml.replace("<mo>\u2032", '<mo class="prime">\u2032'))
