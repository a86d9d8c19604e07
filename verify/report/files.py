"""Writes a report's files, and loses neither a user's file nor another paper's evidence."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

from verify.errors import InputError
from verify.report.code_host import page_name
from verify.report.documents import documents_of
from verify.report.entries import Audit, Heading
from verify.report.findings import findings_of
from verify.report.markdown import paper_as_markdown
from verify.report.page import audit_as_html, errata_as_letter, letter_name
from verify.report.stored import paper_as_json, read_report, report_as_json

PAGE, STORED = "index.html", "report.json"
_CHECKSUM = b"\n<!-- Written by lemmacheck. SHA-256 of the above: "
# How the pages of version 0.1.0 begin. They have no checksum.
_WITHOUT_CHECKSUM = re.compile(
    rb'\s*<!DOCTYPE html>.*<span class="brand">lemmacheck</span>'
    rb"|# Audit: [^\n]*\n\n(Pages: (\[1\]\(|\*\*1\*\*)|([^\n]*\n\n)?\*\*Can I rely on it\? )",
    re.DOTALL,
)


def report_folder(papers: Sequence[Heading], partial: bool, folder: Path) -> Path:
    """The folder, or `partial/` in it to spare a full report. Raises if a file is in the way."""
    names = [STORED, PAGE, *(page_name(paper.id) for paper in papers)]
    if partial and _holds_full_report(folder, names):
        folder /= "partial"
    _check_replaceable(folder / name for name in names)
    return folder


def write_report(audit: Audit, folder: Path, others: Mapping[str, bytes] | None = None) -> Path:
    """Writes the pages, report.json and any other files, and returns the main page's path."""
    pages = {PAGE: audit_as_html(audit)}
    papers = findings_of(audit)
    pages |= {letter_name(p.paper.id): errata_as_letter(p) for p in papers if p.errata}
    for findings in papers + documents_of(audit):
        pages |= paper_as_markdown(findings)
    folder = report_folder(audit.papers, audit.partial, folder)
    files = {
        folder / name: _with_checksum(text.encode(errors="backslashreplace"))
        for name, text in pages.items()
    }
    files[folder / STORED] = report_as_json(audit, folder).encode()
    files = _copy_of_earlier_report(audit, folder) | files
    _check_replaceable(files)
    # An earlier audit of the same paper may have taken more pages.
    old = [page for paper in audit.papers for page in _pages_of(paper.id, folder)]
    _write_all(files | {folder / name: content for name, content in (others or {}).items()})
    for page in set(old) - files.keys():
        page.unlink()
    return folder / PAGE


def _write_all(files: dict[Path, bytes]) -> None:
    """Writes the files, and replaces none until all of them are written."""
    # A draft is made beside its file, since a temporary folder passes on its private permissions.
    drafts = {path: path.with_name(f".writing-{uuid4().hex}") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].write_bytes(content)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


def _copy_of_earlier_report(audit: Audit, folder: Path) -> dict[Path, bytes]:
    """The folder's report under `earlier/`, if it has a paper that this audit does not."""
    old = _report_in(folder)
    papers = [paper_as_json(paper, folder) for paper in audit.papers]
    if not old or _supersedes({"papers": papers, "partial": audit.partial}, old):
        return {}
    ids = [str(paper["id"]) for paper in old["papers"]]
    name = re.sub(r"[^\w+-]", "_", "+".join(ids))[:60]
    for number in count(1):
        target = folder / "earlier" / (name if number == 1 else f"{name}-{number}")
        if not target.exists() or ((there := _report_in(target)) and _supersedes(old, there)):
            break
    paths = [folder / STORED, folder / PAGE, *(p for i in ids for p in _pages_of(i, folder))]
    return {target / path.name: path.read_bytes() for path in paths if path.exists()}


def _supersedes(new: dict[str, Any], old: dict[str, Any]) -> bool:
    """Whether the new report has every paper of the old one, and is no less complete."""

    def is_in_new(paper: dict[str, Any]) -> bool:
        keys = ["file"] if "file" in paper else ["id", "title"]
        return any(all(p.get(key) == paper.get(key) for key in keys) for p in new["papers"])

    less_complete = new.get("partial") and not old.get("partial")
    return not less_complete and all(map(is_in_new, old["papers"]))


def _report_in(folder: Path) -> dict[str, Any] | None:
    with suppress(InputError):
        match report := read_report(folder / STORED):
            case {"papers": [*papers]} if all(isinstance(p, dict) and "id" in p for p in papers):
                return report
    return None


def _holds_full_report(folder: Path, names: list[str]) -> bool:
    """Whether a full report is there. Markdown alone, as in a fresh checkout, counts as one."""
    if report := _report_in(folder):
        return not report.get("partial")
    return any(folder.glob("*-audit.md")) or any((folder / name).exists() for name in names)


def _pages_of(paper: str, folder: Path) -> list[Path]:
    """The pages in the folder that lemmacheck wrote for the paper."""
    name = re.compile(re.escape(paper) + r"-(audit(-\d+)?\.md|errata\.html)")
    return [path for path in folder.glob("*") if name.fullmatch(path.name) and _is_ours(path)]


def _check_replaceable(paths: Iterable[Path]) -> None:
    for path in paths:
        if (path.exists() or path.is_symlink()) and not _is_ours(path):
            raise InputError(
                f"{path} is in the way: lemmacheck did not write it, or it was changed since. "
                "Move it, or choose another folder with --out"
            )


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    if path.name == STORED:
        return _report_in(path.parent) is not None
    content = path.read_bytes().replace(b"\r\n", b"\n")  # Git may have changed the line endings.
    body, has_checksum, _ = content.rpartition(_CHECKSUM)
    if has_checksum:
        return content == _with_checksum(body)
    return bool(_WITHOUT_CHECKSUM.match(content))


def _with_checksum(content: bytes) -> bytes:
    content = content.replace(b"\r\n", b"\n")
    return content + _CHECKSUM + sha256(content).hexdigest().encode() + b" -->\n"
