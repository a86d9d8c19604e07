"""Sums over samples as matrix formulas, in which a family's members are the rows of one matrix."""

from contextlib import suppress

import sympy as sp
from sympy import Expr, MatrixExpr, MatrixSymbol, S
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.matrix.members import spans
from derivations.operators import build
from derivations.operators.build import UnsupportedError, add, depends_on, is_matrix, mul, parts
from derivations.operators.build import transpose as T
from derivations.operators.families import AnyMember, OverRange, member_shape
from derivations.operators.norms import FrobeniusNorm
from derivations.operators.ranges import count
from derivations.problems.statement import Statement


def stacked(statement: Statement) -> tuple[Statement, dict[Expr, MatrixSymbol]]:
    """The statement with no sum over a range, and each family's matrix; or else as it was."""
    whole = sp.Tuple(statement.objective, *statement.gaps)
    if any(isinstance(part, OverRange) for part in parts(whole)):
        with suppress(UnsupportedError):
            tables = _Tables(whole)
            return statement.rewritten(tables.without_sums), tables.matrices
    return statement, {}


class _Tables:
    def __init__(self, formulas: sp.Tuple) -> None:
        self.matrices, self.firsts = {}, {}
        for family, ((first, length), *more) in spans(formulas).items():
            rows, cols = member_shape(family)
            if more or 1 not in (rows, cols) or length == 1:
                raise UnsupportedError(f"the members of {family} are not the rows of a matrix")
            self.matrices[family] = MatrixSymbol(family.name, length, rows * cols)
            self.firsts[family] = first

    def without_sums(self, expr: Expr) -> Expr:
        found = {}
        for part in parts(expr):
            if isinstance(part, OverRange):
                found[part] = _Samples(self, part).total()
        result = expr.xreplace(found)
        if any(isinstance(part, AnyMember | OverRange) for part in parts(result)):
            raise UnsupportedError(f"{expr} has a member outside any sum, or a sum in a sum")
        return result


class _Samples:
    """The terms of one sum, as a matrix with a row for each."""

    def __init__(self, tables: _Tables, total: OverRange) -> None:
        self._tables, self._total = tables, total
        self._index, self._first, _ = limits = total.limits[0]
        self._count = count(limits)
        self._ones = sp.OneMatrix(self._count, 1)
        if total.is_product or self._count == 1:
            raise UnsupportedError(f"{total} is not a sum of several terms")

    def total(self) -> Expr:
        term = self._total.function
        if not is_matrix(term):
            return add(*map(self._added_up, sp.MatAdd.make_args(self._column(term))))
        if 1 in term.shape:
            row = mul(T(self._ones), self._rows(term))
            return row if term.rows == 1 else T(row)
        scale, factors = build.split(term)
        for cut in range(1, len(factors)):
            if factors[cut].rows == 1:
                left, right = (
                    self._rows(mul(scale, *factors[:cut])),
                    self._rows(mul(*factors[cut:])),
                )
                return mul(T(left), right)
        raise UnsupportedError(f"{term} is not an outer product")

    def _added_up(self, column: MatrixExpr) -> Expr:
        """The sum of the entries, as an inner product where they are products."""
        scale, (A, *rest) = build.split(column)
        if isinstance(A, sp.MatAdd) and not rest:
            return scale * add(*map(self._added_up, A.args))
        if all(isinstance(B, sp.OneMatrix) for B in rest) and len(rest) < 2:
            if isinstance(A, sp.HadamardProduct) and len(A.args) == 2:
                return scale * build.inner(*A.args)
            if isinstance(A, ElementwiseApplyFunction) and A.function.expr == build.ENTRY**2:
                return scale * FrobeniusNorm(A.expr) ** 2
        return build.inner(self._ones, column)

    def _varies(self, expr: sp.Basic) -> bool:
        return depends_on(expr, self._index)

    def _column(self, number: Expr) -> MatrixExpr:
        """The values of a scalar."""
        if not self._varies(number):
            return mul(number, self._ones)
        if isinstance(number, sp.Add):
            return add(*map(self._column, number.args))
        if isinstance(number, sp.Mul):
            return build.hadamard(*map(self._column, number.args))
        if isinstance(number, AnyMember):
            return self._rows(number)
        if isinstance(number, FrobeniusNorm):
            return self._power_of_norm(number.args[0], S.One)
        if number.is_Pow and isinstance(number.base, FrobeniusNorm) and number.exp.is_Number:
            return self._power_of_norm(number.base.args[0], number.exp)
        if isinstance(number, sp.Trace):
            return self._traces(number.arg)
        if isinstance(number, MatrixElement):
            return self._entries(number)
        argument = self._sole_argument(number)
        if argument == number:
            raise UnsupportedError(f"{number} is not a function of one number")
        body = number.xreplace({argument: build.ENTRY, -argument: -build.ENTRY})
        if self._varies(body):
            raise UnsupportedError(f"{number} is not a function of one number")
        return build.entrywise(build.ENTRY, body, self._column(argument))

    def _sole_argument(self, expr: sp.Basic) -> sp.Basic:
        """The innermost scalar through which alone `expr` depends on the index."""
        if isinstance(expr, AnyMember) or any(map(is_matrix, expr.args)):
            return expr
        found = {self._sole_argument(arg) for arg in expr.args if self._varies(arg)}
        if len(found) == 1 and isinstance(inner := found.pop(), Expr):
            return inner
        return -expr if expr.is_Add and expr.could_extract_minus_sign() else expr

    def _power_of_norm(self, vector: MatrixExpr, exponent: Expr) -> MatrixExpr:
        rows = self._rows(vector)
        squares = self._sums(build.hadamard(rows, rows))
        return build.entrywise(build.ENTRY, build.ENTRY ** (exponent / 2), squares)

    def _sums(self, rows: MatrixExpr) -> MatrixExpr:
        return rows if rows.cols == 1 else mul(rows, sp.OneMatrix(rows.cols, 1))

    def _traces(self, A: MatrixExpr) -> MatrixExpr:
        if A.shape == (1, 1):
            return self._rows(A)
        if isinstance(A, sp.MatAdd):
            return add(*(self._column(build.trace(term)) for term in A.args))
        scale, factors = build.split(A)
        for cut in range(1, len(factors)):
            if factors[cut].rows == 1:
                return self._rows(mul(scale, *factors[cut:], *factors[:cut]))
        raise UnsupportedError(f"the trace of {A} is not an inner product")

    def _entries(self, entry: MatrixElement) -> MatrixExpr:
        A, row, col = entry.args
        if not self._varies(A):
            A, row, col = (A, row, col) if self._varies(row) else (T(A), col, row)
            A, place = self._run(A, row), col
        elif 1 in A.shape and not self._varies(row + col):
            A, place = self._rows(A), row + col
        else:
            raise UnsupportedError(f"{entry} is not in one column of a matrix")
        if self._varies(place) or not place.is_nonnegative:
            raise UnsupportedError(f"{entry} is not in one column of a matrix")
        return A if A.cols == 1 else A[:, place]

    def _run(self, A: MatrixExpr, place: Expr) -> MatrixExpr:
        """The rows of A at a place that moves with the index."""
        start = sp.expand(place - self._index + self._first)
        if self._varies(start) or not start.is_nonnegative:
            raise UnsupportedError(f"the rows {place} do not follow each other")
        if start == 0 and build.same_size(self._count, A.rows):
            return A
        if not sp.expand(A.rows - start - self._count).is_nonnegative:
            raise UnsupportedError(f"the rows {place} may pass the end of {A}")
        cuts = sp.Tuple(start, start + self._count, 1), sp.Tuple(0, A.cols, 1)
        return build.node(sp.MatrixSlice, A, *cuts)

    def _rows(self, vector: Expr) -> MatrixExpr:
        """The values of a row or a column."""
        if isinstance(vector, AnyMember):
            family, place = vector.args
            return self._run(self._tables.matrices[family], place - self._tables.firsts[family])
        if 1 not in vector.shape:
            raise UnsupportedError(f"{vector} is not a vector")
        if not self._varies(vector):
            return mul(self._ones, vector if vector.rows == 1 else T(vector))
        match vector:
            case sp.Transpose():
                return self._rows(vector.arg)
            case sp.MatAdd():
                return add(*map(self._rows, vector.args))
            case sp.HadamardProduct():
                return build.hadamard(*map(self._rows, vector.args))
            case ElementwiseApplyFunction() if not self._varies(vector.function):
                (variable,), body = vector.function.args
                return build.entrywise(variable, body, self._rows(vector.expr))
            case sp.MatrixSlice() if not self._varies(A := vector.parent):
                if vector.shape == (1, A.cols):
                    return self._run(A, vector.rowslice[0])
                if vector.shape == (A.rows, 1):
                    return self._run(T(A), vector.colslice[0])
            case sp.MatMul():
                return self._of_product(vector if vector.rows == 1 else T(vector))
        raise UnsupportedError(f"{vector} has no matrix form")

    def _of_product(self, row: MatrixExpr) -> MatrixExpr:
        scale, factors = build.split(row)
        rows = self._rows(factors[0])
        for k, A in enumerate(factors[1:], 1):
            if not self._varies(A):
                rows = mul(rows, A)
            elif A.cols == 1:
                rows = self._inner(mul(*factors[:k]), rows, A)
            elif A.rows == 1:
                rows = build.hadamard(mul(rows, sp.OneMatrix(1, A.cols)), self._rows(A))
            else:
                raise UnsupportedError(f"{A} is not a vector")
        if not self._varies(scale):
            return mul(scale, rows)
        spread = [sp.OneMatrix(1, rows.cols)] * (rows.cols != 1)
        return build.hadamard(mul(self._column(scale), *spread), rows)

    def _inner(self, row: MatrixExpr, rows: MatrixExpr, column: MatrixExpr) -> MatrixExpr:
        if not self._varies(row):
            return mul(self._rows(column), T(row))
        return self._sums(build.hadamard(rows, self._rows(column)))
