"""A repair as the smallest edit of the author's own text."""

import re
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import chain, combinations, islice

from verify.language.errors import Unsupported
from verify.language.latex import Latex
from verify.read.latex.formulas import parse
from verify.documents.cases import cases, settled
from verify.documents.claims import Step

MAX_EDITS, MAX_TRIES = 3, 60
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")


def as_typed(step: Step, repair: str) -> str:
    """The step's text with the fewest changes after which it reads as the repair does.

    The repair was printed from a tree, so it also differs in brackets, spacing and order.
    """
    old, new = list(_TOKEN.finditer(step.latex)), list(_TOKEN.finditer(repair))
    matcher = SequenceMatcher(None, [t[0] for t in old], [t[0] for t in new], autojunk=False)
    edits = [
        (*_span(old, i, j), repair[slice(*_span(new, k, l))])
        for kind, i, j, k, l in matcher.get_opcodes()
        if kind != "equal"
    ]
    choices = chain(*(combinations(edits, count) for count in range(1, MAX_EDITS + 1)))
    if meaning := _meaning(repair, step):
        for chosen in islice(choices, MAX_TRIES):
            text = step.latex
            for start, end, piece in reversed(chosen):
                text = _joined(_joined(text[:start], piece), text[end:])
            if text.count("{") == text.count("}") and _meaning(text, step) == meaning:
                return text
    return repair


def _span(tokens: list[re.Match[str]], first: int, end: int) -> tuple[int, int]:
    """Where these tokens stand. If there are none, just after the token before them."""
    last = tokens[end - 1].end() if end else 0
    return tokens[first].start() if first < end else last, last


def _joined(left: str, right: str) -> str:
    needs_space = (left[-1:].isalnum() and right[:1].isalnum()) or left.endswith((" +", " -"))
    return left + " " * (needs_space and not right.startswith(" ")) + right


def _meaning(latex: str, step: Step) -> list[str]:
    """Each reading of the text, in one spelling."""
    with suppress(Unsupported):
        if len(links := parse(latex, step.macros).links) == 1 and links[0].left:
            return [Latex()(case.proposition.conclusion) for case in cases(links[0], settled(step))]
    return []
