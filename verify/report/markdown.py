"""A paper's audit as Markdown for a code host.

It is committed, so it holds only what is the same on every machine: verdicts, formulas and exact
witnesses. What a numerical test measured, and the digits of a ball, are left to the page.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape

from verify.language.names import printable
from verify.location import Location
from verify.report.code_host import paginate, plain_latex
from verify.report.documents import REASONS, DocumentFindings, printed
from verify.report.entries import DisplayAccount, Entry, Formula, Value
from verify.report.findings import Erratum, Findings
from verify.report.lines import LINE, width
from verify.verdict import Verdict

_LINE = 4 * LINE // 3
_MARKUP = re.compile(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")


def paper_as_markdown(findings: Findings) -> dict[str, str]:
    """The pages, by file name."""
    writer = _DocumentWriter if isinstance(findings, DocumentFindings) else _Writer
    sections = ("\n\n".join(filter(None, blocks)) for blocks in writer(findings).sections())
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
            columns = ["Cause", "Severity", "Finding", "Repair", "Also refutes"]
            table = _table(columns, map(self._erratum, findings.errata))
            yield ["## Errata, in order of consequence", table]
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
            columns = ["Result", "Statement", "Verdict", "Finding", "Repair"]
            yield _table(columns, map(self._status, findings.main))
        counts = ([findings.count(verdict), verdict.meaning] for verdict in findings.counts)
        yield _table(["Statements checked", "Meaning"], counts)
        questions = [
            *(f"{self._link(e)}, undecided here: {_text(e.title)}" for e in findings.undecided),
            *(f"Left open by the work: {_text(question)}" for question in paper.open_questions),
        ]
        if questions:
            yield "## Open questions"
            yield "\n".join(f"- {question.removesuffix(': ')}" for question in questions)

    def _status(self, entry: Entry) -> list[str]:
        findings = self.findings
        weaker = self._graded(findings.weaker_premises(entry))
        return [
            self._link(entry),
            _text(findings.title(entry)),
            f"**{findings.outcome(entry)}**" + (weaker and f", resting on {weaker}"),
            _text(entry.finding),
            self._graded(findings.repairs_of(entry)),
        ]

    def _erratum(self, erratum: Erratum) -> list[str]:
        cause = erratum.cause
        return [
            self._link(cause),
            self._severity(cause),
            _text(cause.finding or self.findings.title(cause)),
            self._graded(self.findings.repairs_of(cause)),
            ", ".join(map(self._link, erratum.knock_ons)),
        ]

    def _severity(self, entry: Entry) -> str:
        severity = self.findings.severities.get(entry.id)
        return severity.label if severity else ""

    def _graded(self, entries: Iterable[Entry]) -> str:
        return ", ".join(f"{self._link(entry)} ({entry.verdict})" for entry in entries)

    def _claim(self, entry: Entry, depth: int) -> Iterator[str]:
        """The claim and its repairs, unless they are already written."""
        if self.unwritten.pop(entry.id, None) is None:
            return
        findings, shown = self.findings, entry.typeset
        yield f'<a id="{findings.anchors[entry.id]}"></a>'
        yield f"{'#' * min(depth, 6)} {_text(findings.name(entry))}: {entry.verdict}"
        yield f"*{_text(entry.title)}*" if entry.title.strip() else ""
        yield _display(shown.conclusion)
        yield entry.finding and f"**Finding:** {_text(entry.finding)}"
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
        yield "Severity", self._severity(entry)
        yield "Covers", _text("; ".join(findings.aliases(entry)))
        yield "Assuming", _inline(shown.hypotheses)
        yield "Also assuming, unstated in the paper", _inline(shown.unstated)
        yield "Domain", _inline(shown.domain)
        yield "Where", _inline(findings.own_definitions(entry))
        yield "From the [notation](#notation)", _inline(findings.shared_names(entry))
        if entry.evidence["kind"] == "shapes":
            yield "Reason", _text(entry.evidence["reason"])
        if entry.evidence["kind"] == "certificate":
            yield "Caution", _text(entry.evidence.get("reason", ""))
        yield "A step of", self._links([entry.step_of])
        yield "Rests on", self._links(findings.premises[entry.id])
        yield "Rests on claims that are not proved", self._graded(findings.weaker_premises(entry))
        yield "No repair", _text(entry.no_repair)
        yield "Caution", "the slip may be the machine-read copy's" * entry.copy_slip

    def _links(self, ids: Iterable[str]) -> str:
        return ", ".join(map(self._link, self.findings.look_up(ids)))

    def _link(self, entry: Entry) -> str:
        return f"[{_text(self.findings.name(entry))}](#{self.findings.anchors[entry.id]})"


class _DocumentWriter(_Writer):
    findings: DocumentFindings

    def sections(self) -> Iterator[list[str]]:
        document = self.findings
        given = [f"- Given: {_code(latex)}" for latex in document.paper.given]
        gaps = [f"- Left out, at {self._remark(*gap)}" for gap in document.gaps]
        yield ["**Can I rely on it? {}** {}".format(*document.answer), "\n".join(given + gaps)]
        if document.refuted:
            rows = (
                [self._link(entry), _text(entry.hint["change"] if entry.hint else "")]
                for entry in document.refuted
            )
            yield [_table(["Refuted", "Repair"], rows)]
        for section, displays in document.sections:
            yield [f"## {_text(section or 'Displays')}"]
            yield from (list(self._account(display)) for display in displays)

    def _account(self, display: DisplayAccount) -> Iterator[str]:
        document = self.findings
        yield f"### {_text(document.caption(display))}: {document.status(display)}"
        yield _code_block("\n".join(line for _, line in document.source_lines(display)))
        yield "\n".join(f"- Not read, at {self._remark(*part)}" for part in display.unread)
        for entry in document.look_up(display.claims):
            yield from self._step(entry)

    def _step(self, entry: Entry) -> Iterator[str]:
        document, step, shown = self.findings, printed(entry), entry.typeset
        yield f'<a id="{document.anchors[entry.id]}"></a>'
        yield f"#### {_text(document.name(entry))}: {entry.verdict}"
        yield _display(shown.conclusion) or _code_block(step.latex)
        facts = [
            *((f"Using {_text(document.place(at, step))}", _code(s)) for at, s in step.used),
            *(("**Unstated**", _code(latex)) for latex in step.unstated),
            ("Domain", _inline(shown.domain)),
            ("Where", _inline(shown.where)),
            ("Shapes", _inline(shown.shapes)),
            (REASONS.get(entry.evidence["kind"], ""), _text(entry.evidence.get("reason", ""))),
            ("To settle it, add", step.comment and _code(document.comment(step))),
        ]
        yield "\n".join(f"- {name}: {value}" for name, value in facts if value)
        yield from _witness(entry)
        if entry.hint:
            yield (
                f"Proved after one change ({_text(entry.hint['change'])})" + ".:"[bool(step.repair)]
            )
            yield step.repair and _code_block(step.repair)

    def _remark(self, location: Location | None, reason: str) -> str:
        return _text(f"{self.findings.place(location)}: {reason}")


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


def _code(text: str) -> str:
    fence = _longer_than_any(text)
    return f"{fence} {printable(' '.join(text.split()))} {fence}"


def _code_block(text: str) -> str:
    fence = _longer_than_any(text).ljust(3, "`")
    return "\n".join([f"{fence}latex", *map(printable, text.expandtabs(4).split("\n")), fence])


def _longer_than_any(text: str) -> str:
    """A run of backticks that nothing in the text can close."""
    return "`" + max(re.findall("`+", text), default="")


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _text(text: str) -> str:
    """One line, in which nothing is markup."""
    return escape(_MARKUP.sub(r"\\\g<0>", " ".join(text.split())), quote=False)
