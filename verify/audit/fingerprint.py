"""Hashes that tell whether anything has changed: in a claim's inputs, or in lemmacheck itself."""

import os
import sys
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import singledispatch
from hashlib import sha256
from importlib.metadata import version
from numbers import Number
from pathlib import Path
from typing import Any

from verify.language.node import Node
from verify.location import Location

_PACKAGES = "derivations", "solvers", "verify"
_LIBRARIES = "clarabel", "matplotlib", "mpmath", "numpy", "python-flint", "scipy", "sympy"


def installation() -> bytes:
    """A hash of this copy of lemmacheck, which nothing in a report reveals."""
    root = Path(__file__).parents[2]
    files = [
        (path, (found := os.stat(path)).st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
        for package in _PACKAGES
        for path in sorted(map(str, (root / package).rglob("*")))
        if path.endswith((".py", ".json"))
    ]
    return sha256(repr((sys.version, [*map(version, _LIBRARIES)], files)).encode()).digest()


class Fingerprints:
    """Hashes values by their content. It raises `TypeError` where that is unknown, as for code.

    A location counts only by its order among the value's others, since lines move.
    """

    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, str, tuple[Location, ...]]] = {}

    def of(self, value: Any) -> tuple[str, tuple[Location, ...]]:
        """The hash, and the value's locations in their order."""
        text, found = self._walk(value)
        places = sorted(set(found), key=order)
        ranks = {place: rank for rank, place in enumerate(places)}
        return _hash(text, [ranks[place] for place in found]), tuple(places)

    def _walk(self, value: Any) -> tuple[str, tuple[Location, ...]]:
        if value is None or isinstance(value, str | int | float | Enum):
            return repr(value), ()
        if isinstance(value, Location):
            return "location", (value,)
        if id(value) not in self._known:
            parts = [self._walk(part) for part in parts_of(value)]
            if isinstance(value, set | frozenset):
                parts.sort(key=lambda part: part[0])
            text = _hash(type(value).__name__, [text for text, _ in parts])
            # The value is held, so that no other takes its id.
            self._known[id(value)] = value, text, tuple(p for _, found in parts for p in found)
        return self._known[id(value)][1:]


@singledispatch
def parts_of(value: Any) -> list[Any]:
    """All that a value is made of."""
    match value:
        case list() | tuple() | set() | frozenset():
            return list(value)
        case Mapping():
            return [part for pair in value.items() for part in pair]
        case Node():
            return list(value.form)
        case Number():
            return [repr(value)]
        case Exception():
            return [value.args, vars(value)]
    if is_dataclass(value) and not isinstance(value, type):
        return [getattr(value, field.name) for field in fields(value)]
    raise TypeError(f"a {type(value).__name__} has no fingerprint")


def order(location: Location | None) -> tuple[str, int, int]:
    return (location.file, location.cell or 0, location.line) if location else ("", 0, 0)


def _hash(*parts: Any) -> str:
    return sha256(ascii(parts).encode()).hexdigest()
