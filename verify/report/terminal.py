"""The lines with which an audit ends in the terminal."""

from pathlib import Path
from textwrap import indent

from verify.language.names import printable
from verify.report.diagnostics import diagnostics
from verify.report.documents import documents_of
from verify.report.entries import Audit, Entry
from verify.report.findings import findings_of

_WIDTH = 100


def summary(audit: Audit, page: Path) -> str:
    """Surprises in full, then the counts by verdict, each refuted claim, and the page's path."""
    lines = [line for document in documents_of(audit) for line in diagnostics(document)]
    for entry in audit.entries:
        if not (entry.as_expected or entry.printed):
            lines += [*surprise(entry).splitlines(), ""]
    for findings in findings_of(audit):
        counts = ", ".join(f"{count} {verdict}" for verdict, count in findings.counts.items())
        lines.append(f"{findings.paper.id}: {counts}")
        for entry in findings.refuted:
            line = f"  refuted  {entry.id}: {entry.title or entry.text}".removesuffix(": ")
            lines.append(line if len(line) <= _WIDTH else line[: _WIDTH - 3] + "...")
    if audit.kernels:
        passed = sum(kernel.passed for kernel in audit.kernels)
        lines.append(f"kernels: {passed} of {len(audit.kernels)} agree with mpmath")
    lines += [f"FAILED  {failure}" for failure in audit.failures]
    if declared := [entry for entry in audit.entries if not entry.printed]:
        surprises = sum(not entry.as_expected for entry in declared)
        lines.append(f"Verdicts not as expected: {surprises} of {len(declared)}")
    lines.append(f"Report: {page}")
    return "\n".join(map(printable, lines))


def surprise(entry: Entry) -> str:
    headline = f"{entry.paper} {entry.id}: expected {entry.expected}, but it is {entry.verdict}"
    return f"{headline}\n{indent(entry.details, '  ')}"
