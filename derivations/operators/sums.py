"""Sums over entries, as matrix products where they can be, and sums over a kernel's rows.

SymPy turns `(u.T*A*v)[0, 0]` into a `Sum` over indices, and people write losses that way too.
"""

import operator
from contextlib import suppress
from functools import reduce
from typing import Any

import sympy as sp
from sympy import Expr, MatrixExpr, S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.operators import build, record
from derivations.operators.build import UnsupportedError, add, is_matrix, mul, transpose
from derivations.operators.families import from_concrete
from derivations.operators.layout import position
from derivations.operators.record import Missing, mp
from derivations.operators.scalars import of_scalars, tidy_scalar

Sizes = dict[sp.Symbol, Expr]


class RowSum(build.Inert):
    """The sum, over all rows, of a scalar or matrix that is stated for one row."""

    shape = property(lambda self: self.args[0].shape)

    def __new__(cls, term: Expr) -> Any:
        if is_matrix(term):
            return super().__new__(cls, term)
        return sp.Trace(super().__new__(cls, mul(term, sp.Identity(1))))


def _sum(total: sp.Sum) -> Expr:
    if not total.function.is_Matrix:
        with suppress(UnsupportedError):
            return contract(total)
    return from_concrete(total)


def contract(total: sp.Sum, outer: Sizes | None = None) -> Expr:
    """`total` without its indices. Each must run over a whole axis, from 0."""
    sizes = dict(outer or {})
    indices: list[sp.Symbol] = []
    for index, first, last in total.limits:
        if first != 0 or last.has(*sizes, *total.variables):
            raise UnsupportedError(f"{total}: each index must run from 0 over a whole axis")
        # An index that is used again is bound by the inner sum, so the outer one only counts.
        indices.append(sp.Dummy(integer=True) if index in indices else index)
        sizes[indices[-1]] = last + 1
    return _sum_out(_contract_inside(total.function, sizes), indices, sizes)


def _contract_inside(expr: Expr, sizes: Sizes) -> Expr:
    if isinstance(expr, sp.Sum):
        return contract(expr, sizes)
    if isinstance(expr, build.Binder):
        raise UnsupportedError(f"{expr} has an index of its own")
    if isinstance(expr, MatrixElement) or not expr.has(sp.Sum, build.Binder):
        return expr
    return expr.func(*(_contract_inside(arg, sizes) for arg in expr.args))


def _sum_out(body: Expr, indices: list[sp.Symbol], sizes: Sizes) -> Expr:
    if not indices:
        return body
    for index in indices:
        constant, varying = body.as_independent(index, as_Add=False)
        others = [other for other in sizes if other != index and varying.has(other)]
        row, column = [*others, None, None][:2]
        right, left = varying.as_independent(row, as_Add=False) if row else _halves(varying)
        if len(others) > 2 or (column and left.has(column)):
            continue
        product = mul(_matrix(left, row, index, sizes), _matrix(right, index, column, sizes))
        entry = MatrixElement(product, row, column or 0) if row else build.trace(product)
        return _sum_out(constant * entry, [i for i in indices if i != index], sizes)
    terms = sp.Add.make_args(sp.expand_mul(body, deep=False))
    if len(terms) == 1:
        raise UnsupportedError(f"the sum of {body} over {indices} is not a matrix product")
    return sp.Add(*(_sum_out(term, indices, sizes) for term in terms))


def _halves(product: Expr) -> tuple[Expr, Expr]:
    first, *rest = sp.Mul.make_args(product)
    return first, sp.Mul(*rest)


def _matrix(expr: Expr, i: sp.Symbol | None, j: sp.Symbol | None, sizes: Sizes) -> MatrixExpr:
    """The matrix whose entry (i, j) is `expr`. An axis with no index has size 1."""
    indices = [index for index in (i, j) if index]
    rows, cols = sizes.get(i, S.One), sizes.get(j, S.One)
    if not expr.has(*indices):
        return mul(expr, sp.OneMatrix(rows, cols))
    if j and not expr.has(j):
        return mul(_matrix(expr, i, None, sizes), sp.OneMatrix(1, cols))
    if j and not (i and expr.has(i)):
        row = transpose(_matrix(expr, j, None, sizes))
        return mul(sp.OneMatrix(rows, 1), row) if i else row
    if isinstance(expr, MatrixElement) and not expr.parent.has(*indices):
        found = _indexed(expr, i, j)
        if found is not None and build.same_shape(found, sp.OneMatrix(rows, cols)):
            return found
    elif j and expr == sp.KroneckerDelta(i, j) and build.same_size(rows, cols):
        return sp.Identity(rows)
    elif isinstance(expr, sp.Add | sp.Mul):
        return (add if expr.is_Add else build.hadamard)(
            *(_matrix(a, i, j, sizes) for a in expr.args)
        )
    elif isinstance(expr, Expr) and (expr.is_Pow or expr.is_Function):
        argument = _sole_argument(expr, indices)
        if argument != expr:
            body = expr.xreplace({argument: build.ENTRY, -argument: -build.ENTRY})
            return build.entrywise(build.ENTRY, body, _matrix(argument, i, j, sizes))
    raise UnsupportedError(f"{expr} is not an entry of a matrix that {indices} run over in full")


def _sole_argument(expr: sp.Basic, indices: list[sp.Symbol]) -> sp.Basic:
    """The innermost part through which alone `expr` depends on the indices."""
    if isinstance(expr, MatrixElement | sp.KroneckerDelta):
        return expr
    found = {_sole_argument(arg, indices) for arg in expr.args if arg.has(*indices)}
    if len(found) == 1 and isinstance(inner := found.pop(), Expr):
        return inner
    return -expr if expr.is_Add and expr.could_extract_minus_sign() else expr


def _indexed(entry: MatrixElement, i: sp.Symbol, j: sp.Symbol | None) -> MatrixExpr | None:
    A, row, column = entry.args
    if row != i:
        A, row, column = transpose(A), column, row
    if row != i:
        return None
    if j:
        return A if column == j else None
    if column == i:
        return build.diagonal(A)
    return None if column.has(i) else mul(A, build.selector(A.cols, position(column, A.cols), 1))


def _value(total: sp.Sum, at: Any) -> Any:
    *inner, (index, first, last) = total.limits
    term = sp.Sum(total.function, *inner) if inner else total.function
    first, stop = at.size(first), at.size(last) + 1
    # As in SymPy, a reversed range counts negatively.
    steps = range(min(first, stop), max(first, stop))
    value = sum((at.given({index: mp.mpf(k)}).operand(term) for k in steps), mp.zero)
    return value if first <= stop else -value


_PER_ROW = Missing("differentiate the formula of one row")
_IN_A_SUM = Missing("it is read only inside a Sum")
OPERATORS = [
    record.spelling(sp.Sum, lambda total, visit: visit(_sum(total)), _value),
    record.by_partials(
        sp.KroneckerDelta,
        tidy_scalar,
        _IN_A_SUM,
        _IN_A_SUM,
        of_scalars(lambda i, j: mp.mpf(i == j)),
    ),
    record.by_partials(
        RowSum,
        tidy=record.unchanged,
        partials=_PER_ROW,
        code=lambda A, lower: lower.products.row_sum(A.args[0]),
        value=lambda A, at: reduce(operator.add, (row.operand(A.args[0]) for row in at.rows)),
    ),
]
