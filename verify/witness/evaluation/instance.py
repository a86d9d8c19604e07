"""A value for everything that a statement names, and its stored form."""

import re
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, field
from typing import Any

from flint import fmpq, fmpq_mat

from verify.language.errors import Malformed
from verify.language.node import Node
from verify.language.storage import tree_from_json, tree_to_json
from verify.witness.evaluation.curves import Curve

MAX_ENTRIES = 250_000
MAX_OUTCOMES = 100
MAX_SIZE = 10**9
_RATIONAL = re.compile(r"-?\d{1,4000}(/[1-9]\d{0,3999})?", re.ASCII)


@dataclass(frozen=True)
class Instance:
    """Unchecked values for a statement's sizes, symbols and functions, keyed by name."""

    sizes: Mapping[str, int] = field(default_factory=dict)
    values: Mapping[str, fmpq_mat] = field(default_factory=dict)
    formulas: Mapping[str, Node] = field(default_factory=dict)
    """Symbols that take the value of a term, and paths as terms in a time."""
    curves: Mapping[str, tuple[Curve, ...]] = field(default_factory=dict)
    """An unknown function's curves, which the columns of its argument take in turn."""
    indices: Mapping[str, int] = field(default_factory=dict)
    radii: Mapping[str, fmpq_mat] = field(default_factory=dict)
    """Values that stand for every point of a box around them."""
    unknowns: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """The entries, counted row by row, that only approximate a solution of the hypotheses."""
    outcomes: int = 1
    """How many equally likely outcomes there are. In outcome k, a random x is the symbol x[k]."""
    taylor: bool = False
    """The formula of a path that an ODE governs is only a Taylor polynomial; see `odes`."""

    def to_json(self) -> dict[str, Any]:
        """The stored form of the instance, without its empty parts."""
        data: dict[str, Any] = {
            part: {name: write(item) for name, item in sorted(getattr(self, part).items())}
            for part, (write, _) in _PARTS.items()
            if getattr(self, part) or part in ("sizes", "values")
        }
        data |= {"taylor": True} if self.taylor else {}
        return data | ({"outcomes": self.outcomes} if self.outcomes > 1 else {})

    @staticmethod
    def from_json(data: Any) -> "Instance":
        if not isinstance(data, dict) or not all(isinstance(data.get(p, {}), dict) for p in _PARTS):
            raise Malformed(f"not an instance: {data!r:.80}")
        parts = {
            part: {name: read(item) for name, item in data.get(part, {}).items()}
            for part, (_, read) in _PARTS.items()
        }
        outcomes = _integer(data.get("outcomes", 1), 1, MAX_OUTCOMES)
        return Instance(**parts, outcomes=outcomes, taylor=data.get("taylor") is True)


def _integer(data: Any, least: int = 0, most: int = MAX_SIZE) -> int:
    if type(data) is not int or not least <= data <= most:
        raise Malformed(f"not an integer from {least} to {most}: {data!r:.80}")
    return data


def _items(data: Any) -> list[Any]:
    if not isinstance(data, list) or not 0 < len(data) <= MAX_ENTRIES:
        raise Malformed(f"not a list of 1 to {MAX_ENTRIES:,} items: {data!r:.80}")
    return data


def _rational(data: Any) -> str:
    if not isinstance(data, str) or not _RATIONAL.fullmatch(data):
        raise Malformed(f"not a fraction: {data!r:.80}")
    return data


def _write_matrix(M: fmpq_mat) -> list[list[str]]:
    return [list(map(str, row)) for row in M.tolist()]


def _read_matrix(data: Any) -> fmpq_mat:
    rows = list(map(_items, _items(data)))
    if len(set(map(len, rows))) > 1 or len(rows) * len(rows[0]) > MAX_ENTRIES:
        raise Malformed(f"a matrix has rows of one length, and at most {MAX_ENTRIES:,} entries")
    return fmpq_mat([[fmpq(_rational(x)) for x in row] for row in rows])


def _read_curve(data: Any) -> Curve:
    match data:
        case [str(kind), *parameters] if len(parameters) == 5:
            return Curve(kind, *map(_rational, parameters))
    raise Malformed(f"not a curve: {data!r:.80}")


_PARTS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "sizes": (int, lambda data: _integer(data, 1)),
    "values": (_write_matrix, _read_matrix),
    "formulas": (tree_to_json, lambda data: tree_from_json(data, "term")),
    "curves": (
        lambda curves: [list(map(str, astuple(curve))) for curve in curves],
        lambda data: tuple(map(_read_curve, _items(data))),
    ),
    "indices": (int, _integer),
    "radii": (_write_matrix, _read_matrix),
    "unknowns": (list, lambda data: tuple(map(_integer, _items(data)))),
}
