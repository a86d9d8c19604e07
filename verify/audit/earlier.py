"""What one audit leaves for the next. The file is sealed, and its evidence is replayed anyway."""

import hmac
import json
import pickle
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from verify.audit.recheck import recheck_claim
from verify.audit.workers import spread
from verify.report.entries import Audit, Entry
from verify.report.stored import MAX_BYTES, claim_as_json
from verify.threads import LOCK

FILE = ".lemmacheck-replay"
_PLAIN_DATA = {
    "verify.report.entries": "Audit Entry Heading Picture Printed Typeset Value",
    "verify.kernels.checks": "KernelCheck",
    "verify.location": "Location",
    "verify.severity": "Severity",
    "verify.verdict": "Verdict",
}
_SEAL_BYTES = 32


class _Reader(pickle.Unpickler):
    """Builds the report's plain data and nothing else, so no file can make it run code."""

    def find_class(self, module: str, name: str) -> Any:
        if name not in _PLAIN_DATA.get(module, "").split():
            raise pickle.UnpicklingError(f"{module}.{name} is no part of an audit")
        return super().find_class(module, name)


def sealed(audit: Audit, secret: bytes) -> bytes:
    """The file's content. Figures and kernels are kept only if no code of a user's made them."""
    kept = Audit([], audit.partial, [entry for entry in audit.entries if entry.key])
    if not audit.failures and not any(paper.file for paper in audit.papers):
        kept.papers, kept.pictures, kept.kernels = audit.papers, audit.pictures, audit.kernels
    pickler = pickle.Pickler(buffer := BytesIO())
    pickler.fast = True  # Equal audits then give equal bytes.
    pickler.dump(kept)
    content = zlib.compress(buffer.getvalue(), 1)
    return hmac.digest(secret, content, "sha256") + content


def read_earlier(folder: Path, secret: bytes) -> Audit:
    """What this installation left in the folder and in its partial report, if it is untouched."""
    earlier = _read(folder / FILE, secret)
    partial = _read(folder / "partial" / FILE, secret)
    earlier.entries += partial.entries
    return earlier


def _read(path: Path, secret: bytes) -> Audit:
    # Whatever is wrong with the file, the claims are simply decided again.
    with suppress(Exception):
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            data = path.read_bytes()
            seal, content = data[:_SEAL_BYTES], data[_SEAL_BYTES:]
            if hmac.compare_digest(seal, hmac.digest(secret, content, "sha256")):
                return _Reader(BytesIO(zlib.decompress(content))).load()
    return Audit([])


def replayed(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Those of the entries whose evidence the checker and the evaluator accept now."""
    claims = [(place, json.dumps(claim_as_json(entry))) for place, entry in enumerate(entries)]
    with closing(spread(_holds, claims, chunk=16)) as outcomes:
        yield from (entries[place] for place, holds in outcomes if holds)


def _holds(place: int, claim: str) -> tuple[int, bool]:
    with suppress(Exception), LOCK:
        return place, bool(recheck_claim(json.loads(claim)))
    return place, False
