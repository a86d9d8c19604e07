"""An instance that has been checked against a proposition, in forms fit to show and to store."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import arb, arb_mat, fmpq

from verify.language.node import Node
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.evaluator import Evaluator
from verify.witness.evaluation.instance import Instance
from verify.witness.evaluation.matrices import Matrix, Number

Table = list[list[str]]
SHOWN_DIGITS = 12
MAX_SHOWN_BITS = 400
MAX_PRINTED_ENTRIES = 100
_DECIMAL = r"-?\d{1,200}(\.\d{0,200})?(e[-+]?\d{1,200})?"
_BALL = re.compile(rf"\[({_DECIMAL})? ?\+/- {_DECIMAL}\]|{_DECIMAL}", re.ASCII)


@dataclass(frozen=True, repr=False, eq=False)
class Counterexample:
    """Values that meet every hypothesis. `example[A]` is the value of A, as SymPy."""

    instance: Instance
    enclosures: dict[str, Matrix]
    scalars: frozenset[str]
    side_values: list[Matrix]

    @staticmethod
    def of(value: Evaluator, leaves: list[Node], sides: list[Matrix]) -> "Counterexample":
        symbols = {leaf.args[0]: leaf for leaf in leaves if leaf.op in ("symbol", "time")}
        enclosures = {name: value(symbols[name]) for name in sorted(symbols)}
        scalars = frozenset(name for name, leaf in symbols.items() if leaf.is_scalar)
        return Counterexample(value.instance, enclosures, scalars, sides)

    @property
    def sizes(self) -> dict[str, int]:
        return dict(sorted(self.instance.sizes.items()))

    @cached_property
    def values(self) -> dict[str, Any]:
        """Exact SymPy values, with floats for what is only enclosed."""
        values = {name: _to_sympy(M, name in self.scalars) for name, M in self.enclosures.items()}
        return values | dict(self.instance.indices)

    def __getitem__(self, symbol: Any) -> Any:
        name = getattr(symbol, "name", symbol)
        if getattr(symbol, "is_Matrix", False):
            return _to_sympy(self.enclosures[name], scalar=False)
        return (self.sizes | self.values)[name]

    def enclosure(self, symbol: Any) -> Matrix:
        """An `fmpq_mat` that is the symbol's value, or an `arb_mat` that holds it."""
        return self.enclosures[getattr(symbol, "name", symbol)]

    @property
    def lhs(self) -> Any:
        return self._side(0)

    @property
    def rhs(self) -> Any:
        return self._side(1)

    def _side(self, index: int) -> Any:
        sides = self.side_values
        return _to_sympy(sides[index], scalar=True) if index < len(sides) else None

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Each value as rows of text: fractions, or balls such as [1.41 +/- 5e-3]."""
        indices = {name: [[str(index)]] for name, index in self.instance.indices.items()}
        return {name: _table(M) for name, M in self.enclosures.items()} | indices

    @cached_property
    def sides(self) -> list[Table]:
        return [_table(M) for M in self.side_values]

    @property
    def notes(self) -> list[str]:
        """What the values leave unsaid: the unknown functions, and what the balls stand for."""
        given = self.instance
        notes = [
            f"{name}(u) = " + "; then, by column, ".join(map(str, curves))
            for name, curves in given.curves.items()
        ]
        if given.outcomes > 1:
            notes.append(f"the {given.outcomes} outcomes, numbered in brackets, are equally likely")
        if given.taylor:
            notes.append("where an ODE governs a path, this is the Taylor polynomial of a solution")
        if given.radii:
            notes.append(f"this holds for every {', '.join(given.radii)} in the balls shown")
        if given.unknowns:
            names = ", ".join(given.unknowns)
            notes.append(f"Krawczyk's test shows that the balls for {names} hold a solution")
        return notes

    def __str__(self) -> str:
        words = [f"{name} = {size}" for name, size in self.sizes.items()]
        words += [f"{name} = {_line(table)}" for name, table in self.tables.items()]
        formulas = [f"{name} = {tree}" for name, tree in self.instance.formulas.items()]
        labels = ("lhs", "rhs") if len(self.sides) == 2 else ("value",)
        sides = [f"{name} = {_line(t)}" for name, t in zip(labels, self.sides, strict=False)]
        return "; ".join(filter(None, [", ".join(words), *formulas, *self.notes, ", ".join(sides)]))

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        """Flint's matrices do not pickle, and results travel between processes."""
        enclosures = {name: _packed(M) for name, M in self.enclosures.items()}
        sides = list(map(_packed, self.side_values))
        return _unpickle, (self.instance.to_json(), enclosures, self.scalars, sides)

    def to_json(self) -> dict[str, Any]:
        return self.instance.to_json() | {"sides": self.sides}

    def agrees_with(self, sides: Any) -> bool:
        """Whether stored tables show these sides. Balls may differ in their last digits."""
        return _agree(self.sides, sides)


def _agree(computed: Any, stored: Any) -> bool:
    if isinstance(computed, list):
        fits = isinstance(stored, list) and len(stored) == len(computed)
        return fits and all(map(_agree, computed, stored))
    if stored == computed:
        return True
    balls = "[" in computed and isinstance(stored, str) and _BALL.fullmatch(stored)
    return bool(balls and arb(stored).overlaps(arb(computed)))


def _table(M: Matrix) -> Table:
    return [list(map(_text, row)) for row in M.tolist()]


def _text(x: Number) -> str:
    if isinstance(x, arb):
        x = mat.scalar(x)[0, 0]
    if isinstance(x, fmpq) and x.height_bits() <= MAX_SHOWN_BITS:
        return str(x)
    with mat.precision(64):
        return arb(x).str(SHOWN_DIGITS)


def _line(table: Table) -> str:
    if len(table) * len(table[0]) > MAX_PRINTED_ENTRIES:
        return f"({len(table)} x {len(table[0])} entries)"
    rows = [", ".join(row) for row in table]
    return rows[0] if (len(table), len(table[0])) == (1, 1) else f"[{'; '.join(rows)}]"


def _to_sympy(M: Matrix, scalar: bool) -> Any:
    import sympy as sp  # replaying needs no SymPy

    def convert(x: Number) -> Any:
        if isinstance(x, fmpq):
            return sp.Rational(int(x.p), int(x.q))
        mantissa, exponent = map(int, x.mid().man_exp())
        return sp.Float(mantissa, 30) * sp.Float(2, 30) ** exponent

    entries = list(map(convert, M.entries()))
    return entries[0] if scalar and len(entries) == 1 else sp.Matrix(*mat.shape(M), entries)


def _packed(M: Matrix) -> list[list[Any]]:
    def pack(x: Number) -> Any:
        return x if mat.is_exact(M) else (x.mid().man_exp(), x.rad().man_exp())

    return [list(map(pack, row)) for row in M.tolist()]


def _unpacked(rows: list[list[Any]]) -> Matrix:
    if isinstance(rows[0][0], fmpq):
        return mat.matrix(len(rows), len(rows[0]), [x for row in rows for x in row])
    return arb_mat([[arb(*parts) for parts in row] for row in rows])


def _unpickle(
    instance: Any, enclosures: dict[str, Any], scalars: frozenset[str], sides: list[Any]
) -> Counterexample:
    unpacked = {name: _unpacked(rows) for name, rows in enclosures.items()}
    return Counterexample(Instance.from_json(instance), unpacked, scalars, [*map(_unpacked, sides)])
