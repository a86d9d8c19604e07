"""A kernel's formulas in LaTeX, with a name for each long part that repeats."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import count

from sympy import Basic, Expr, MatAdd, MatrixExpr, MatrixSymbol, Symbol
from sympy.printing.latex import LatexPrinter

from derivations.matrix.tidy import tidy

# A repeated part gets a name if it has more symbols and numbers than this.
LONG_PART = 10


class _Printer(LatexPrinter):
    def _print_MatAdd(self, total: MatAdd) -> str:
        # SymPy's ordering of terms takes seconds on a nested formula.
        terms = sorted(map(self._print, total.args), key=lambda text: text.startswith("-"))
        return " + ".join(terms).replace("+ -", "-")

    def _print_DiagMatrix(self, D: MatrixExpr) -> str:
        return rf"\operatorname{{diag}}\left({self._print(D.args[0])}\right)"


def typeset(outputs: Mapping[str, Expr]) -> dict[str, str]:
    """LaTeX by name: of each output, and before it, of each part that it refers to."""
    formulas = {name: tidy(expr) for name, expr in outputs.items()}
    uses: Counter[Basic] = Counter()
    long_parts: list[MatrixExpr] = []

    @cache
    def length(expr: Basic) -> int:
        parts = () if isinstance(expr, MatrixSymbol) else expr.args
        uses.update(parts)
        total = sum(map(length, parts)) or 1
        if total > LONG_PART and isinstance(expr, MatrixExpr):
            long_parts.append(expr)
        return total

    names = {expr: name for name, expr in formulas.items() if length(expr) > LONG_PART}
    taken = {*formulas, *(part.name for part in uses if isinstance(part, Symbol | MatrixSymbol))}
    spare = (f"S_{k}" for k in count(1) if f"S_{k}" not in taken)
    printer, symbols, result = _Printer(), dict[Basic, Basic](), {}
    for part in long_parts:
        if uses[part] > 1 or part in names:
            name = names.get(part) or next(spare)
            result[name] = printer.doprint(part.xreplace(symbols))
            symbols[part] = MatrixSymbol(name, *part.shape)
    for name, expr in formulas.items():
        result[name] = result.get(name) or printer.doprint(expr.xreplace(symbols))
    return result
