"""`report.json`. Format 1 is fixed: docs/report-format.md describes it."""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.location import Location
from verify.report.entries import Audit, Coverage, Entry, Heading, Printed, Remark

FORMAT = 1
MAX_BYTES = 200_000_000
_ALWAYS = (
    "id",
    "paper",
    "labels",
    "verdict",
    "expected",
    "assumes",
    "depends_on",
    "statement",
    "evidence",
)
_WHERE_SET = (
    "repairs",
    "step_of",
    "hint",
    "title",
    "finding",
    "severity",
    "note",
    "argument",
    "no_repair",
    "main",
    "copy_slip",
)


def report_as_json(audit: Audit, folder: Path) -> str:
    """The text of report.json, with one claim on each line so that grep and diff work on it."""
    papers = [
        paper_as_json(paper, folder) | _coverage(paper, audit.coverage.get(paper.id))
        for paper in audit.papers
    ]
    head = json.dumps({"format": FORMAT, "partial": audit.partial, "papers": papers})
    claims = (json.dumps(claim_as_json(entry), separators=(",", ":")) for entry in audit.entries)
    return head.removesuffix("}") + ', "claims": [\n' + ",\n".join(claims) + "\n]}\n"


def paper_as_json(paper: Heading, folder: Path) -> dict[str, Any]:
    """The paper's heading, with its file's path from the folder to tell it from a namesake."""
    stored = {key: getattr(paper, key) for key in ("id", "title", "authors", "source")}
    if paper.open_questions:
        stored["open_questions"] = list(paper.open_questions)
    if file := paper.file:
        same_drive = file.drive == folder.resolve().drive
        path = Path(os.path.relpath(file, folder.resolve())) if same_drive else file
        stored["file"] = path.as_posix()
    return stored


def claim_as_json(entry: Entry) -> dict[str, Any]:
    keys = *_ALWAYS, *(key for key in _WHERE_SET if getattr(entry, key))
    claim = {key: getattr(entry, key) for key in keys}
    claim |= _printed(entry.printed) if entry.printed else {}
    return claim | {"digest": digest(claim)}


def _coverage(paper: Heading, coverage: Coverage | None) -> dict[str, Any]:
    if coverage is None:
        return {}
    displays = [
        {
            "location": _location(display.location),
            "status": display.status,
            "labels": display.labels + display.numbers,
            "claims": display.claims,
            "unread": _remarks(display.unread, "reason"),
        }
        for display in coverage.displays
    ]
    return {"given": paper.given, "displays": displays, "gaps": _remarks(coverage.gaps, "reason")}


def _printed(step: Printed) -> dict[str, Any]:
    where_set = {
        "used": _remarks(step.used, "latex"),
        "unstated": step.unstated,
        "repair_latex": step.repair,
        "settled_by": step.comment,
    }
    always = {"location": _location(step.location), "latex": step.latex}
    return always | {key: value for key, value in where_set.items() if value}


def _remarks(remarks: tuple[Remark, ...], key: str) -> list[dict[str, Any]]:
    return [{"location": where and _location(where), key: text} for where, text in remarks]


def _location(location: Location) -> dict[str, Any]:
    return {key: value for key, value in vars(location).items() if value is not None}


def digest(claim: dict[str, Any]) -> str:
    """The claim's SHA-256, which shows an edit even where the edited claim is still true."""
    content = {key: value for key, value in claim.items() if key != "digest"}
    canonical = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return sha256(canonical.encode("ascii")).hexdigest()


def read_report(path: Path) -> dict[str, Any]:
    """The report, once it is known to be one. Its claims' contents are not yet checked."""
    match _read_json(path):
        case {"format": int(version)} if version > FORMAT:
            raise InputError(
                f"{path} has format {version}, which is newer than this lemmacheck reads "
                f"(format {FORMAT}). Upgrade lemmacheck."
            )
        case {"format": 1, "claims": [_, *_] as claims} as report if report["format"] is not True:
            for position, claim in enumerate(claims):
                missing = [k for k in _ALWAYS if not isinstance(claim, dict) or k not in claim]
                if missing:
                    raise InputError(
                        f"{path} is not a lemmacheck report: claims[{position}] has no {missing[0]}"
                    )
            return report
        case {"format": 1, "claims": [], "papers": [{"displays": list()}, *_]} as report:
            return report  # A document in which no step was read.
    raise InputError(f'{path} is not a lemmacheck report: it needs "format": 1 and some "claims"')


def _read_json(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is truncated, or is not JSON: {error}") from error
