"""An instance that has been checked against a proposition, in forms fit to show and to store."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Any

from flint import arb, arb_mat, fmpq

from verify.language.node import Node
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.evaluator import Evaluator
from verify.witness.evaluation.instance import Instance
from verify.witness.evaluation.matrices import Matrix, Number
from verify.witness.evaluation.parabolas import described

Table = list[list[str]]
SHOWN_DIGITS = 12
MAX_SHOWN_BITS = 400
MAX_PRINTED_ENTRIES = 100
_MATRICES = "enclosures", "side_values", "imaginary", "imaginary_sides"
_COMPLEX = re.compile(r"(?:(.+) (?=[-+] ))?([-+]?) ?(.*)i")
_DECIMAL = r"-?\d{1,200}(\.\d{0,200})?(e[-+]?\d{1,200})?"
_BALL = re.compile(rf"\[({_DECIMAL})? ?\+/- {_DECIMAL}\]|{_DECIMAL}", re.ASCII)


def by_index(name: str) -> tuple[str, list[int]]:
    """A key that sorts x[2] before x[10]."""
    member = re.fullmatch(r"(.*\[)(-?\d+(?:, -?\d+)*)\]", name)
    return (member[1], list(map(int, member[2].split(",")))) if member else (name, [])


@dataclass(frozen=True, repr=False, eq=False)
class Counterexample:
    """Values that meet every hypothesis. `example[A]` is the value of A, as SymPy."""

    instance: Instance
    enclosures: dict[str, Matrix]
    scalars: frozenset[str]
    side_values: list[Matrix]
    imaginary: dict[str, Matrix] = field(default_factory=dict)
    """For a complex claim. `enclosures` and `side_values` then hold the real parts."""
    imaginary_sides: list[Matrix] = field(default_factory=list)

    @staticmethod
    def of(value: Evaluator, leaves: list[Node], sides: list[Matrix]) -> "Counterexample":
        symbols = {leaf.args[0]: leaf for leaf in leaves if leaf.op in ("symbol", "time")}
        enclosures = {name: value(symbols[name]) for name in sorted(symbols, key=by_index)}
        scalars = frozenset(name for name, leaf in symbols.items() if leaf.is_scalar)
        return Counterexample(value.instance, enclosures, scalars, sides)

    @property
    def sizes(self) -> dict[str, int]:
        return dict(sorted(self.instance.sizes.items()))

    @cached_property
    def values(self) -> dict[str, Any]:
        """Exact SymPy values, with floats for what is only enclosed."""
        values = {name: self._value(name, name in self.scalars) for name in self.enclosures}
        return values | dict(self.instance.indices)

    def _value(self, name: str, scalar: bool) -> Any:
        return _to_sympy(self.enclosures[name], self.imaginary.get(name), scalar)

    def __getitem__(self, symbol: Any) -> Any:
        name = getattr(symbol, "name", symbol)
        if getattr(symbol, "is_Matrix", False):
            return self._value(name, scalar=False)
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
        sides = list(zip_longest(self.side_values, self.imaginary_sides))
        return _to_sympy(*sides[index], scalar=True) if index < len(sides) else None

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Each value as rows of text: fractions, or balls such as [1.41 +/- 5e-3]."""
        indices = {name: [[str(index)]] for name, index in self.instance.indices.items()}
        return {k: _table(M, self.imaginary.get(k)) for k, M in self.enclosures.items()} | indices

    @cached_property
    def sides(self) -> list[Table]:
        return [_table(*parts) for parts in zip_longest(self.side_values, self.imaginary_sides)]

    @property
    def notes(self) -> list[str]:
        """What the values leave unsaid: the unknown functions, and what the balls stand for."""
        given = self.instance
        notes = [
            f"{name}(u) = " + "; then, by column, ".join(map(str, curves))
            for name, curves in given.curves.items()
        ]
        notes += described(self.enclosures)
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

    def lines(self, spelling: Mapping[str, str]) -> list[str]:
        """The values, any formulas and notes, and the sides. `spelling` may rename symbols."""
        words = [f"{spelling.get(name, name)} = {size}" for name, size in self.sizes.items()]
        words += [f"{spelling.get(name, name)} = {_line(t)}" for name, t in self.tables.items()]
        formulas = [f"{name} = {tree}" for name, tree in self.instance.formulas.items()]
        labels = ("lhs", "rhs") if len(self.sides) == 2 else ("value",)
        sides = [f"{name} = {_line(t)}" for name, t in zip(labels, self.sides, strict=False)]
        return list(filter(None, [", ".join(words), *formulas, *self.notes, ", ".join(sides)]))

    def __str__(self) -> str:
        return "; ".join(self.lines({}))

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        """Flint's matrices do not pickle, and results travel between processes."""
        packed = {name: _each(_packed, getattr(self, name)) for name in _MATRICES}
        return _unpickle, (self.instance.to_json(), self.scalars, packed)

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
    if computed.endswith("i") and isinstance(stored, str):
        return _agree(parts_of(computed), parts_of(stored))
    balls = "[" in computed and isinstance(stored, str) and _BALL.fullmatch(stored)
    return bool(balls and arb(stored).overlaps(arb(computed)))


def parts_of(cell: str) -> list[str]:
    """The real part of a table's cell, the sign of its imaginary part, and the rest of that."""
    found = _COMPLEX.fullmatch(cell)
    return [found[1] or "", found[2], found[3].strip("()")] if found else [cell]


def _table(M: Matrix, imaginary: Matrix | None) -> Table:
    rows = (mat.zeros(*mat.shape(M)) if imaginary is None else imaginary).tolist()
    return [list(map(_complex_text, xs, ys)) for xs, ys in zip(M.tolist(), rows, strict=True)]


def _complex_text(x: Number, y: Number) -> str:
    if y == 0:
        return _text(x)
    sign, size = ("-", _text(-y)) if y < 0 else ("+", _text(y))
    size = "" if size == "1" else size if size.isdigit() or "[" in size else f"({size})"
    return f"{sign.strip('+')}{size}i" if x == 0 else f"{_text(x)} {sign} {size}i"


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


def _to_sympy(M: Matrix, imaginary: Matrix | None, scalar: bool) -> Any:
    import sympy as sp  # replaying needs no SymPy

    def convert(x: Number) -> Any:
        if isinstance(x, fmpq):
            return sp.Rational(int(x.p), int(x.q))
        mantissa, exponent = map(int, x.mid().man_exp())
        return sp.Float(mantissa, 30) * sp.Float(2, 30) ** exponent

    entries = list(map(convert, M.entries()))
    if imaginary is not None:
        entries = [x + sp.I * convert(y) for x, y in zip(entries, imaginary.entries(), strict=True)]
    return entries[0] if scalar and len(entries) == 1 else sp.Matrix(*mat.shape(M), entries)


def _packed(M: Matrix) -> list[list[Any]]:
    def pack(x: Number) -> Any:
        return x if mat.is_exact(M) else (x.mid().man_exp(), x.rad().man_exp())

    return [list(map(pack, row)) for row in M.tolist()]


def _unpacked(rows: list[list[Any]]) -> Matrix:
    if isinstance(rows[0][0], fmpq):
        return mat.matrix(len(rows), len(rows[0]), [x for row in rows for x in row])
    return arb_mat([[arb(*parts) for parts in row] for row in rows])


def _each(change: Any, items: Any) -> Any:
    is_list = isinstance(items, list)
    return [*map(change, items)] if is_list else {name: change(M) for name, M in items.items()}


def _unpickle(instance: Any, scalars: frozenset[str], packed: dict[str, Any]) -> Counterexample:
    matrices = {name: _each(_unpacked, items) for name, items in packed.items()}
    return Counterexample(Instance.from_json(instance), scalars=scalars, **matrices)
