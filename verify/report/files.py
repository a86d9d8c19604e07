"""Writing a report's files, so that no run destroys a better report than its own."""

from collections.abc import Container
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from verify.errors import InputError
from verify.report.code_host import page_name
from verify.report.entries import Audit
from verify.report.findings import findings_of
from verify.report.markdown import paper_as_markdown
from verify.report.page import audit_as_html
from verify.report.stored import read_report, report_as_json

PAGE, STORED = "index.html", "report.json"


def write_report(audit: Audit, folder: Path) -> Path:
    """Returns the page's path. A partial audit goes into `partial/` if a full one is in its way."""
    texts = {STORED: report_as_json(audit), PAGE: audit_as_html(audit)}
    for findings in findings_of(audit):
        texts |= paper_as_markdown(findings)
    if audit.partial and _holds_full_report(folder, list(texts)):
        folder /= "partial"
    folder.mkdir(parents=True, exist_ok=True)
    # Nothing is replaced until every file has been written in full.
    with TemporaryDirectory(prefix=".writing-", dir=folder) as scratch:
        for name, text in texts.items():
            Path(scratch, name).write_text(text, "utf-8", errors="backslashreplace", newline="\n")
        for name in texts:
            Path(scratch, name).replace(folder / name)
    for paper in audit.papers:
        _remove_later_pages(folder, paper.id, texts)
    return folder / PAGE


def _remove_later_pages(folder: Path, paper: str, written: Container[str]) -> None:
    """An earlier audit of the paper may have taken more pages."""
    for page in (folder / page_name(paper, number) for number in count(2)):
        if not page.exists():
            return
        if page.name not in written:
            page.unlink()


def _holds_full_report(folder: Path, names: list[str]) -> bool:
    """A fresh checkout has only the Markdown, which is always that of a full audit."""
    with suppress(InputError):
        return not read_report(folder / STORED).get("partial")
    return any(folder.glob("*-audit.md")) or any((folder / name).exists() for name in names)
