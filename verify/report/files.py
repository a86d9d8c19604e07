"""Writing a report's files, so that no run destroys a better report than its own."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from verify.errors import InputError
from verify.report.entries import Audit, Heading
from verify.report.findings import findings_of
from verify.report.markdown import paper_as_markdown
from verify.report.page import audit_as_html
from verify.report.stored import read_report, report_as_json

PAGE, STORED = "index.html", "report.json"


def write_report(audit: Audit, folder: Path) -> Path:
    """Returns the page's path. A partial audit goes into `partial/` if a full one is in its way."""
    texts = {_markdown_name(f.paper): paper_as_markdown(f) for f in findings_of(audit)}
    texts |= {STORED: report_as_json(audit), PAGE: audit_as_html(audit)}
    if audit.partial and _holds_full_report(folder, list(texts)):
        folder /= "partial"
    folder.mkdir(parents=True, exist_ok=True)
    # Nothing is replaced until every file has been written in full.
    with TemporaryDirectory(prefix=".writing-", dir=folder) as scratch:
        for name, text in texts.items():
            Path(scratch, name).write_text(text, "utf-8", errors="backslashreplace", newline="\n")
        for name in texts:
            Path(scratch, name).replace(folder / name)
    return folder / PAGE


def _markdown_name(paper: Heading) -> str:
    """The suffix keeps a user's own paper.md safe beside paper.py."""
    return f"{paper.id}-audit.md"


def _holds_full_report(folder: Path, names: list[str]) -> bool:
    """A fresh checkout has only the Markdown, which is always that of a full audit."""
    with suppress(InputError):
        return not read_report(folder / STORED).get("partial")
    return any(folder.glob("*-audit.md")) or any((folder / name).exists() for name in names)
