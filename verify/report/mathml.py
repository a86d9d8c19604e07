"""LaTeX as MathML, which browsers typeset with no script and no network."""

import re
from collections.abc import Sequence
from functools import cache
from html.entities import name2codepoint

from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

from verify.report.entries import Formula
from verify.statement.names import text_as_latex

_GREEK = {name: chr(code) for name, code in name2codepoint.items() if 0x391 <= code <= 0x3C9}
_LETTER = f"{'|'.join(_GREEK)}|[A-Za-z]"
_NAME = re.compile(rf"\b({_LETTER})(?:_({_LETTER}|\d+))?\b")
_CONVERTER = LatexToMathML(fancy_error=False)
_HARMLESS = re.compile(r"[\w\\{}^(),;.|'*+\-/=\[\] ]+")
_LINKS = re.compile(r"\\(href|url|class|style|cssId|require|def|let|newcommand|label|tag)")


def as_mathml(formula: Formula, other: Sequence[str] = ()) -> Markup:
    """Each piece is an element of its own, since browsers never break a line inside one.

    If the formula shares pieces with `other`, those that it does not share are marked.
    """
    compared = not set(formula).isdisjoint(other)
    elements = []
    for position, piece in enumerate(formula):
        # The empty group gives a leading + or = the spacing that it has between two terms.
        element = _element("{} " * bool(position) + piece)
        differs = compared and piece not in other
        elements.append(Markup("<mark>{}</mark>").format(element) if differs else element)
    return Markup('<span class="formula">{}</span>').format(Markup("").join(elements))


def as_prose(text: str) -> Markup:
    """Plain text, in which names such as theta_W and V_0 get their letter and their subscript."""

    def spell(name: re.Match[str]) -> str:
        letter, subscript = (_GREEK.get(part, part) for part in name.groups(""))
        return letter + (f"<sub>{subscript}</sub>" if subscript else "")

    return Markup(_NAME.sub(spell, str(escape(text))))


def latex_or_text(name: str) -> str:
    """A name that a user wrote in LaTeX. One that is more than a name is shown as text."""
    if _HARMLESS.fullmatch(name) and not _LINKS.search(name) and _convert(name):
        return name
    return f"{{{text_as_latex(name)}}}"


def _element(latex: str) -> Markup:
    return _convert(latex) or Markup('<code class="latex">{}</code>').format(latex)


@cache
def _convert(latex: str) -> Markup | None:
    try:
        return Markup(_CONVERTER.convert_with_local_state(latex, displaystyle=True))
    except LatexError:
        return None
