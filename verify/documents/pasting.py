"""A repair as the smallest edit of the author's own text."""

import re
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import chain, combinations, islice

from verify.documents.cases import cases, settled
from verify.documents.claims import Step
from verify.language.errors import Unsupported
from verify.language.latex import Latex
from verify.read.latex.formulas import parse

MAX_EDITS, MAX_TRIES = 3, 60
_ONE = r"\\[A-Za-z]+|\\.|[^\s{}]"
# Layout is no token, and braces around one token are part of it.
_TOKEN = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|q?quad)(?![A-Za-z])|\\[\\,;:! ]|&"
    rf"|\{{(?P<braced>{_ONE})\}}|(?P<bare>{_ONE}|[{{}}])"
)
_ALIKE = {"[": "(", "]": ")", r"\tfrac": r"\frac", r"\dfrac": r"\frac"}


def as_typed(step: Step, repair: str) -> str:
    """The step's text with the fewest changes after which it reads as the repair does.

    The repair was printed from a tree, so it also differs in brackets, spacing and order.
    """
    old, new = ([t for t in _TOKEN.finditer(text) if t.lastgroup] for text in (step.latex, repair))
    matcher = SequenceMatcher(None, [*map(_key, old)], [*map(_key, new)], autojunk=False)
    edits = [
        (*_span(old, i, j), repair[slice(*_span(new, k, l))])
        for kind, i, j, k, l in matcher.get_opcodes()
        if kind != "equal"
    ]
    choices = chain(*(combinations(edits, count) for count in range(1, MAX_EDITS + 1)))
    # A repeated left side may have been read as its last value, and then only the right one counts.
    keeps_left = bool(step.variants) and step.link.relation == "="
    keeps_left &= _meaning(repair, step, True) != _meaning(step.latex, step, True)
    if meaning := _meaning(repair, step, keeps_left):
        for chosen in islice(choices, MAX_TRIES):
            text = step.latex
            for start, end, piece in reversed(chosen):
                text = _joined(_joined(text[:start], piece), text[end:])
            if _is_balanced(text) and _meaning(text, step, keeps_left) == meaning:
                return text
    return repair


def _key(token: re.Match[str]) -> str:
    word = token["braced"] or token["bare"]
    return _ALIKE.get(word, word)


def _span(tokens: list[re.Match[str]], first: int, end: int) -> tuple[int, int]:
    """Where these tokens stand. If there are none, just after the token before them."""
    last = tokens[end - 1].end() if end else 0
    return tokens[first].start() if first < end else last, last


def _joined(left: str, right: str) -> str:
    needs_space = (left[-1:].isalnum() and right[:1].isalnum()) or left.endswith((" +", " -"))
    return left + " " * (needs_space and not right.startswith(" ")) + right


def _is_balanced(text: str) -> bool:
    lefts, rights = (len(re.findall(rf"\\{side}\b", text)) for side in ("left", "right"))
    return lefts == rights and text.count("{") == text.count("}")


def _meaning(latex: str, step: Step, right_only: bool) -> list[str]:
    """Each reading of the text, in one spelling."""
    with suppress(Unsupported):
        if len(links := parse(latex, step.macros).links) == 1 and links[0].left:
            trees = (case.proposition.conclusion for case in cases(links[0], settled(step)))
            return [Latex()(tree.children[-1] if right_only else tree) for tree in trees]
    return []
