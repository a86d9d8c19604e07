"""Data that a problem holds only in products such as X'X and X'Y, so that few rows can stand in.

If [X Y] = Q R, the columns of R have the same products. Unlike X'X itself, R has X's condition
number, and a residual is still computed before it is squared.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, MatrixSymbol

from derivations.operators.build import is_matrix, mul, parts, transpose
from derivations.operators.norms import FrobeniusNorm
from derivations.problems.statement import Statement

ROWS = sp.Dummy("rows", integer=True, positive=True)
_LINEAR = sp.MatAdd, sp.MatMul, sp.Transpose
_CONTRACTIONS = sp.Trace, FrobeniusNorm, *_LINEAR


@dataclass(frozen=True)
class Compression:
    """The statement in short stand-ins for the `tables`, and in `ones` for a column of 1s."""

    statement: Statement
    size: Expr
    tables: dict[Expr, MatrixSymbol]
    ones: MatrixSymbol | None


def compression(statement: Statement, data: Sequence[Expr]) -> Compression | None:
    """Compress the data along the first size in which the problem is invariant to rotation."""
    matrices = [A for A in data if is_matrix(A) and A in statement.symbols]
    for size in dict.fromkeys(size for A in matrices for size in A.shape if size != 1):
        if _is_invariant(statement, size):
            return _compressed(statement, size, [A for A in matrices if size in A.shape])
    return None


def _is_invariant(statement: Statement, size: Expr) -> bool:
    def has_axis(x: sp.Basic) -> bool:
        return is_matrix(x) and size in x.shape

    for part in parts(sp.Tuple(statement.objective, *statement.gaps)):
        if has_axis(part):
            is_table = isinstance(part, MatrixSymbol) and part.rows != part.cols
            is_allowed = is_table or isinstance(part, (sp.OneMatrix, *_LINEAR))
            if not is_allowed or part in (*statement.unknowns, *statement.gaps):
                return False
        elif any(map(has_axis, part.args)) and not isinstance(part, _CONTRACTIONS):
            return False
    return True


def _compressed(statement: Statement, size: Expr, tables: list[Expr]) -> Compression:
    def shortened(A: Expr) -> MatrixSymbol:
        return MatrixSymbol(A.name, *(ROWS if x == size else x for x in A.shape))

    short = {A: shortened(A) for A in tables}
    ones = statement.fresh("ones", sp.OneMatrix(ROWS, 1))
    filled = {}
    for A in parts(sp.Tuple(statement.objective, *statement.gaps)):
        if isinstance(A, sp.OneMatrix) and size in A.shape:
            left, right = (ones if x == size else sp.OneMatrix(x, 1) for x in A.shape)
            filled[A] = mul(*(x for x in (left, transpose(right)) if x.shape != (1, 1)))
    rewritten = statement.rewritten(lambda formula: formula.xreplace(short | filled))
    return Compression(rewritten, size, short, ones if filled else None)
