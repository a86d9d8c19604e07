"""A paper's audit as Markdown for a code host.

It is committed, so it holds only what is the same on every machine: verdicts, formulas and exact
witnesses. What a numerical test measured, and the digits of a ball, are left to the page.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape

from verify.report.code_host import paginate, plain_latex
from verify.report.entries import Entry, Formula, Value
from verify.report.findings import Findings
from verify.report.lines import LINE, width
from verify.verdict import Verdict

_LINE = 4 * LINE // 3
_COLUMNS = ["Claim", "Finding", "Verdict", "Repair"]
_MARKUP = re.compile(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")


def paper_as_markdown(findings: Findings) -> dict[str, str]:
    """The pages, by file name."""
    sections = ("\n\n".join(filter(None, blocks)) for blocks in _Writer(findings).sections())
    paper = findings.paper
    return paginate(paper.id, f"# Audit: {_text(paper.title)}", filter(None, sections))


class _Writer:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.unwritten = dict(findings.by_id)

    def sections(self) -> Iterator[list[str]]:
        """Blocks, in groups that stay on one page."""
        findings = self.findings
        yield list(self._overview())
        if findings.errata:
            rows = (self._status(erratum.cause) for erratum in findings.errata)
            yield ["## Errata, in order of consequence", _table(_COLUMNS, rows)]
        for erratum in findings.errata:
            route = " \u2192 ".join(map(self._link, erratum.route))
            yield [*self._claim(erratum.cause, depth=3), route and f"How it spreads: {route}"]
            yield from (list(self._claim(entry, depth=4)) for entry in erratum.knock_ons)
        if self.unwritten:
            yield ["## Other claims" if findings.errata else "## Claims"]
        yield from (list(self._claim(entry, depth=3)) for entry in findings.entries)
        if findings.glossary:
            yield [
                '<a id="notation"></a>',
                "## Notation",
                *map(_display, findings.glossary.values()),
            ]

    def _overview(self) -> Iterator[str]:
        findings, paper = self.findings, self.findings.paper
        yield _text(". ".join(filter(None, [paper.authors, paper.source])))
        yield "**Can I rely on it? {}** {}".format(*findings.answer)
        if findings.main:
            yield _table(_COLUMNS, map(self._status, findings.main))
        counts = ([v, str(count), v.meaning] for v, count in findings.counts.items())
        yield _table(["Verdict", "Claims", "Meaning"], counts)

    def _status(self, entry: Entry) -> list[str]:
        repairs = (f"{self._link(r)} ({r.verdict})" for r in self.findings.repairs_of(entry))
        return [
            self._link(entry),
            _text(self.findings.title(entry)),
            f"**{entry.verdict}**",
            ", ".join(repairs),
        ]

    def _claim(self, entry: Entry, depth: int) -> Iterator[str]:
        """The claim and its repairs, unless they are already written."""
        if self.unwritten.pop(entry.id, None) is None:
            return
        findings, shown = self.findings, entry.typeset
        yield f'<a id="{findings.anchors[entry.id]}"></a>'
        yield f"{'#' * min(depth, 6)} {_text(findings.name(entry))}: {entry.verdict}"
        yield f"*{_text(entry.title)}*" if entry.title.strip() else ""
        yield _display(shown.conclusion)
        yield _text(entry.note)
        yield "\n".join(f"- {name}: {value}" for name, value in self._facts(entry) if value)
        if entry.argument:
            yield f"Written argument, not checked by machine: {_text(entry.argument)}"
        yield from _witness(entry)
        if entry.hint:
            yield f"Proved after one change ({_text(entry.hint['change'])}):"
            yield _display(
                [
                    *shown.hint,
                    *(rf"\quad \text{{if }} {' '.join(h)}" for h in shown.hint_hypotheses),
                ]
            )
        for repair in findings.repairs_of(entry):
            yield from self._claim(repair, depth + 1)

    def _facts(self, entry: Entry) -> Iterator[tuple[str, str]]:
        findings, shown = self.findings, entry.typeset
        yield "Expected", "" if entry.as_expected else f"**{entry.expected}**"
        yield "Covers", _text("; ".join(findings.aliases(entry)))
        yield "Assuming", _inline(shown.hypotheses)
        yield "Also assuming, unstated in the paper", _inline(shown.unstated)
        yield "Domain", _inline(shown.domain)
        yield "Where", _inline(findings.own_definitions(entry))
        yield "From the [notation](#notation)", _inline(findings.shared_names(entry))
        if entry.evidence["kind"] == "shapes":
            yield "The shapes do not fit", _text(entry.evidence["reason"])
        if entry.evidence["kind"] == "certificate":
            yield "Caution", _text(entry.evidence.get("reason", ""))
        yield "A step of", self._links([entry.step_of])
        yield "Rests on", self._links(findings.premises[entry.id])
        yield "No repair", _text(entry.no_repair)
        yield "Caution", "the slip may be the machine-read copy's" * entry.copy_slip

    def _links(self, ids: Iterable[str]) -> str:
        return ", ".join(map(self._link, self.findings.look_up(ids)))

    def _link(self, entry: Entry) -> str:
        return f"[{_text(self.findings.name(entry))}](#{self.findings.anchors[entry.id]})"


def _witness(entry: Entry) -> Iterator[str]:
    values, sides = entry.typeset.witness, entry.typeset.sides
    if not entry.portable:
        yield "The witness is in index.html and report.json."
        return
    if any(value.exact for value in values + sides):
        yield "Witness:" if entry.verdict == Verdict.REFUTED else "Instance:"
        yield _display(_listed(values))
        yield _text("; ".join(entry.typeset.witness_notes))
        yield _display(_listed(sides)) if all(side.exact for side in sides) else ""
    if not all(value.exact for value in values + sides):
        yield "Values that are enclosed in balls, or long, are in index.html and report.json."


def _listed(values: list[Value]) -> Formula:
    exact = [" ".join(value.formula) for value in values if value.exact]
    return [formula + r", \quad" for formula in exact[:-1]] + exact[-1:]


def _display(formula: Formula) -> str:
    lines: list[str] = []
    for piece in formula:
        if lines and (width(f"{lines[-1]} {piece}") <= _LINE or width(lines[-1]) < _LINE / 8):
            lines[-1] += " " + piece
        else:
            lines.append(piece)
    if len(lines) > 1:
        lines = [
            r"\begin{aligned}",
            " \\\\\n".join(f"& {line}" for line in lines),
            r"\end{aligned}",
        ]
    return "\n".join(["```math", *map(plain_latex, lines), "```"]) if lines else ""


def _inline(formulas: list[Formula]) -> str:
    return "; ".join(f"$`{plain_latex(' '.join(formula))}`$" for formula in formulas)


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _text(text: str) -> str:
    """One line, in which nothing is markup."""
    return escape(_MARKUP.sub(r"\\\g<0>", " ".join(text.split())), quote=False)
