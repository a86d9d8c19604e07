"""The lines with which an audit ends in the terminal."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from verify.language.names import printable
from verify.report.diagnostics import diagnostics
from verify.report.documents import documents_of
from verify.report.entries import Audit, Entry
from verify.report.findings import Findings, findings_of

_WIDTH = 100


def summary(audit: Audit, page: Path) -> str:
    """Surprises in full, then the counts by verdict, each cause of error, and the page's path."""
    lines = [line for document in documents_of(audit) for line in diagnostics(document)]
    for entry in audit.entries:
        if not (entry.as_expected or entry.printed):
            lines += [*surprise(entry).splitlines(), ""]
    for findings in findings_of(audit):
        lines += _findings(findings)
    if audit.kernels:
        passed = sum(kernel.passed for kernel in audit.kernels)
        lines.append(f"kernels: {passed} of {len(audit.kernels)} agree with mpmath")
    lines += [f"FAILED  {failure}" for failure in audit.failures]
    if declared := [entry for entry in audit.entries if not entry.printed]:
        surprises = sum(not entry.as_expected for entry in declared)
        lines.append(f"Verdicts not as expected: {surprises} of {len(declared)}")
    lines.append(f"Report: {page}")
    return "\n".join(map(printable, lines))


def _findings(findings: Findings) -> Iterator[str]:
    yield f"{findings.paper.id}: {', '.join(map(findings.count, findings.counts))}"
    if findings.main and findings.paper.whole:
        yield f"  {findings.answer[0]}"
    for erratum in findings.errata:
        cause, kind = erratum.cause, erratum.severity or erratum.cause.verdict
        said = cause.finding or cause.title or cause.text
        yield _cut(f"  {kind:7}  {cause.id}: {said}".removesuffix(": "))
        if erratum.knock_ons:
            ids = (e.id for e in sorted(erratum.knock_ons, key=lambda entry: not entry.main))
            yield _cut(f"  {'':7}  and so {', '.join(ids)}")


def _cut(line: str) -> str:
    return line if len(line) <= _WIDTH else line[: _WIDTH - 3] + "..."


def surprise(entry: Entry) -> str:
    headline = f"{entry.paper} {entry.id}: expected {entry.expected}, but it is {entry.verdict}"
    return f"{headline}\n{indent(entry.details, '  ')}"
