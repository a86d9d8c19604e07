"""A document's findings for a terminal, each under its `file:line:` as a compiler prints them."""

import re
from collections.abc import Iterator
from itertools import groupby

from verify.report.documents import DocumentFindings, printed
from verify.report.entries import DisplayAccount, Entry, Printed
from verify.verdict import Verdict

_TOKEN = re.compile(r"(?:\\(?:nonumber|notag|label\{[^{}]*\}|\\)|&)|(\\[A-Za-z]+|\\.|\S)")
"""Its group is a token of the mathematics. The rest only lays out rows."""


def diagnostics(document: DocumentFindings) -> Iterator[str]:
    """A line for all that is left open, then each refuted step in full, and the totals."""
    notes = [f"{where or '--given'}: warning: {reason}" for where, reason in document.gaps]
    for display in document.displays:
        notes += [f"{where}: not read: {reason}" for where, reason in display.unread]
        for entry in document.look_up(display.claims):
            notes += _left_open(document, entry)
    yield from notes + [""] * bool(notes)
    for entry in document.refuted:
        yield from _refuted(document, entry)
    yield from (f"{document.paper.origin}: {total}" for total in document.totals)


def _left_open(document: DocumentFindings, entry: Entry) -> Iterator[str]:
    step = printed(entry)
    if entry.verdict == Verdict.UNDECIDED:
        yield f"{step.location}: undecided: {entry.evidence['reason']}"
        if step.comment:
            yield f"    = help: if it holds, add  {document.comment(step)}"
    elif entry.verdict == Verdict.PROVED and step.unstated:
        yield f"{step.location}: proved, with this unstated: {'; '.join(step.unstated)}"


def _refuted(document: DocumentFindings, entry: Entry) -> Iterator[str]:
    step, display = printed(entry), document.display_of[entry.id]
    subject = f"equation ({step.number})" if step.number else "this step"
    yield f"{step.location}: refuted: {subject} does not hold"
    quoted = list(_quoted(document, display, step))
    margin = max((len(number) for number, _ in quoted), default=0) + 1
    for number, line in [("", ""), *quoted, ("", "")]:
        yield f"{number:>{margin}} | {line}".rstrip()
    notes = {
        "formula": [step.latex],
        "using": [
            f"{', '.join(latex for _, latex in facts)}  ({document.place(where, step)})"
            for where, facts in groupby(step.used, lambda fact: fact[0])
        ],
        "unstated": step.unstated,
        "witness": step.witness,
        "shapes": [entry.evidence["reason"]] if "reason" in entry.evidence else [],
        "repair": [entry.hint["change"], step.repair] if entry.hint else [],
    }
    for name, lines in notes.items():
        for position, line in enumerate(filter(None, lines)):
            yield " " * margin + f" {'' if position else f'= {name}:':<10} {line}"
    yield ""


def _quoted(
    document: DocumentFindings, display: DisplayAccount, step: Printed
) -> Iterator[tuple[str, str]]:
    """The step's line, and carets under what its repair changes, with any lines between."""
    lines = [pair for pair in document.source_lines(display) if pair[0] >= step.location.line]
    spans = _changed(lines, step)
    for number, line in lines:
        if number <= max(spans, default=step.location.line):
            yield str(number), line
        if number in spans:
            start, end = spans[number]
            yield "", " " * start + "^" * (end - start)


def _changed(lines: list[tuple[int, str]], step: Printed) -> dict[int, tuple[int, int]]:
    """The columns, on each line, of the step's tokens that its repair does not keep."""
    old, new = ([*filter(None, _TOKEN.findall(text))] for text in (step.latex, step.repair))
    start = _shared(old, new)
    end = len(old) - _shared(old[start:][::-1], new[start:][::-1])
    if not step.repair or not start or end - start > len(old) / 2:
        return {}
    start -= start == end  # What is only inserted is shown by the token before it.
    # The tokens from the step's last relation on stand in the source as they do in the step.
    anchor = max((i for i in range(start + 1) if old[i] == "="), default=start)
    tokens = [(n, token) for n, line in lines for token in _TOKEN.finditer(line) if token[1]]
    texts = [token[0] for _, token in tokens]
    spans: dict[int, tuple[int, int]] = {}
    for at in (i for i, (number, _) in enumerate(tokens) if number == step.location.line):
        if texts[at : at + len(old) - anchor] == old[anchor:]:
            for number, token in tokens[at + start - anchor : at + end - anchor]:
                spans[number] = spans.get(number, token.span())[0], token.end()
            break
    return spans


def _shared(one: list[str], other: list[str]) -> int:
    """How many tokens the two start with in common."""
    differences = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
