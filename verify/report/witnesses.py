"""A witness's values, and the values of a statement's sides there, as LaTeX."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from verify.language.indices import member
from verify.language.latex import Latex, matrix_as_latex, number_as_latex, shown_in_reverse
from verify.language.names import name_as_latex, text_as_latex
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.report.entries import Value
from verify.report.notation import Notation
from verify.witness import Counterexample
from verify.witness.evaluation.counterexample import Table, parts_of
from verify.witness.evaluation.evaluator import names_in

# Past these limits a reader is better served by report.json.
MAX_ROWS, MAX_COLUMNS, MAX_DIGITS = 8, 8, 24
_FRACTION = re.compile(r"-?\d+(/\d+)?")
# Its size is hard to see, and it is not written as a decimal, as one over a power of 10 is.
_LONG_FRACTION = re.compile(r"(?=.{7})-?\d+/(?!10+$)\d+")


def witness_values(
    witness: Counterexample, proposition: Proposition, notation: Notation
) -> list[Value]:
    symbols = {n.args[0]: n for n in subtrees(*proposition.statements) if n.op == "symbol"}
    families = {n.args[0] for n in subtrees(*proposition.statements) if n.op == "member"}

    def spell(name: str) -> str:
        family, _, indices = name.removesuffix("]").rpartition("[")
        if family in families and name not in symbols:
            return Latex()(member(family, 1, 1, *map(int, indices.split(","))))
        if outcome := re.fullmatch(r"(.+)(\[\d+\])", "" if name in symbols else name):
            return name_as_latex(outcome[1]) + outcome[2]
        return notation.pieces(symbols[name])[0] if name in symbols else name_as_latex(name)

    values = [Value([f"{name_as_latex(name)} = {size}"]) for name, size in witness.sizes.items()]
    instance, given = witness.instance, proposition.hypotheses + proposition.expanded.hypotheses
    for name, formula in instance.formulas.items():
        if Node("equal", symbols.get(name), formula) not in given:
            first, *others = notation.pieces(formula)
            values.append(Value([f"{spell(name)} = {first}", *others]))
    large = [spell(name) for name, table in witness.tables.items() if _is_large(table)]
    values += [
        _value(spell(name), table, _is_portable(name, witness))
        for name, table in witness.tables.items()
        if not _is_large(table)
    ]
    values = list({" ".join(value.formula): value for value in values}.values())
    return values + [_elsewhere(", ".join(large))] * bool(large)


def side_values(witness: Counterexample, conclusion: Node) -> list[Value]:
    names, sides = ["left", "right"], witness.sides
    if len(sides) != len(names):
        names = ["value"] * len(sides)
    elif shown_in_reverse(conclusion):
        sides = sides[::-1]
    return [
        _elsewhere(name) if _is_large(side) else _value(name, side, not witness.instance.unknowns)
        for name, side in zip(map(text_as_latex, names), sides, strict=True)
    ]


def _is_portable(name: str, witness: Counterexample) -> bool:
    """Whether the value was found without floating point, and so is the same on every machine."""
    instance = witness.instance
    if name in instance.formulas:
        return all(_is_portable(other, witness) for other in names_in(instance.formulas[name]))
    return name not in instance.unknowns


def _is_large(table: Table) -> bool:
    return len(table) > MAX_ROWS or len(table[0]) > MAX_COLUMNS


def _elsewhere(names: str) -> Value:
    return Value([rf"{names} \text{{ in report.json}}"])


def _value(name: str, table: Table, portable: bool) -> Value:
    exact = all(map(_is_exact, (cell for row in table for cell in row)))
    relation = "=" if exact else r"\approx"
    formula = [f"{name} {relation} {_arranged(table, _cell)}"]
    if exact and any(_LONG_FRACTION.fullmatch(cell) for row in table for cell in row):
        formula.append(rf"\approx {_arranged(table, _rounded)}")
    return Value(formula, exact and portable)


def _arranged(table: Table, spell: Callable[[str], str]) -> str:
    cells = [list(map(spell, row)) for row in table]
    return cells[0][0] if len(table) == len(table[0]) == 1 else matrix_as_latex(cells)


def _rounded(cell: str) -> str:
    if not _FRACTION.fullmatch(cell):
        return _cell(cell)
    return _digits(Decimal(Fraction(cell).numerator) / Fraction(cell).denominator, 6)


def _is_exact(cell: str) -> bool:
    return all(_is_short_fraction(part or "0") for part in parts_of(cell)[::2])


def _is_short_fraction(cell: str) -> bool:
    return len(cell) <= MAX_DIGITS and bool(_FRACTION.fullmatch(cell))


def _cell(cell: str) -> str:
    """A fraction as it is; otherwise six digits, and a ball's radius where that affects them."""
    if cell.endswith("i"):
        real, sign, imaginary = parts_of(cell)
        return rf"{real and _cell(real)} {sign} {imaginary and _cell(imaginary)} \mathrm{{i}}"
    if _is_short_fraction(cell):
        return number_as_latex(Fraction(cell))
    if _FRACTION.fullmatch(cell):
        return _rounded(cell)
    middle, _, radius = (part.strip() or "0" for part in cell.strip("[]").partition("+/-"))
    centre, spread = Decimal(middle), Decimal(radius)
    if not (centre.is_finite() and spread.is_finite()):
        return text_as_latex(cell)
    wide = spread * 10**6 > abs(centre)
    return _digits(centre, 6) + (rf" \pm {_digits(spread, 2)}" if wide else "")


def _digits(value: Decimal, count: int) -> str:
    latex = f"{value:.{count}g}"
    return re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", latex)
