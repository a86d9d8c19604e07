"""Sums over entries, rewritten as matrix products.

SymPy turns `(u.T*A*v)[0, 0]` into a `Sum` over indices, and people write losses that way too.
"""

from sympy import (
    Add,
    Basic,
    Dummy,
    Expr,
    Identity,
    KroneckerDelta,
    MatrixExpr,
    Mul,
    OneMatrix,
    S,
    Sum,
    Symbol,
    expand_mul,
)
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.matrix.build import (
    ENTRY,
    UnsupportedError,
    add,
    diagonal,
    entrywise,
    hadamard,
    mul,
    same_size,
    selector,
    trace,
    transpose,
)

Sizes = dict[Symbol, Expr]


def contract(total: Sum, outer: Sizes | None = None) -> Expr:
    """`total` without its indices. Each must run over a whole axis, from 0."""
    sizes = dict(outer or {})
    indices: list[Symbol] = []
    for index, first, last in total.limits:
        if first != 0 or last.has(*sizes, *total.variables):
            raise UnsupportedError(f"{total}: each index must run from 0 over a whole axis")
        # An index that is used again is bound by the inner sum, so the outer one only counts.
        indices.append(Dummy(integer=True) if index in indices else index)
        sizes[indices[-1]] = last + 1
    return _sum_out(_contract_inside(total.function, sizes), indices, sizes)


def _contract_inside(expr: Expr, sizes: Sizes) -> Expr:
    if isinstance(expr, Sum):
        return contract(expr, sizes)
    if isinstance(expr, MatrixElement) or not expr.has(Sum):
        return expr
    return expr.func(*(_contract_inside(arg, sizes) for arg in expr.args))


def _sum_out(body: Expr, indices: list[Symbol], sizes: Sizes) -> Expr:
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
        entry = MatrixElement(product, row, column or 0) if row else trace(product)
        return _sum_out(constant * entry, [i for i in indices if i != index], sizes)
    terms = Add.make_args(expand_mul(body, deep=False))
    if len(terms) == 1:
        raise UnsupportedError(f"the sum of {body} over {indices} is not a matrix product")
    return Add(*(_sum_out(term, indices, sizes) for term in terms))


def _halves(product: Expr) -> tuple[Expr, Expr]:
    first, *rest = Mul.make_args(product)
    return first, Mul(*rest)


def _matrix(expr: Expr, i: Symbol | None, j: Symbol | None, sizes: Sizes) -> MatrixExpr:
    """The matrix whose entry (i, j) is `expr`. An axis with no index has size 1."""
    indices = [index for index in (i, j) if index]
    rows, cols = sizes.get(i, S.One), sizes.get(j, S.One)
    if not expr.has(*indices):
        return mul(expr, OneMatrix(rows, cols))
    if j and not expr.has(j):
        return mul(_matrix(expr, i, None, sizes), OneMatrix(1, cols))
    if j and not (i and expr.has(i)):
        row = transpose(_matrix(expr, j, None, sizes))
        return mul(OneMatrix(rows, 1), row) if i else row
    if isinstance(expr, MatrixElement) and not expr.parent.has(*indices):
        found = _indexed(expr, i, j)
        if found is not None and same_size(found.rows, rows) and same_size(found.cols, cols):
            return found
    elif isinstance(expr, KroneckerDelta) and set(expr.args) == {i, j} and same_size(rows, cols):
        return Identity(rows)
    elif isinstance(expr, Add | Mul):
        return (add if expr.is_Add else hadamard)(*(_matrix(a, i, j, sizes) for a in expr.args))
    elif isinstance(expr, Expr) and (expr.is_Pow or expr.is_Function):
        argument = _sole_argument(expr, indices)
        if argument != expr:
            body = expr.xreplace({argument: ENTRY})
            return entrywise(ENTRY, body, _matrix(argument, i, j, sizes))
    raise UnsupportedError(f"{expr} is not an entry of a matrix that {indices} run over in full")


def _sole_argument(expr: Basic, indices: list[Symbol]) -> Basic:
    """The innermost part through which alone `expr` depends on the indices."""
    if isinstance(expr, MatrixElement | KroneckerDelta):
        return expr
    found = {_sole_argument(arg, indices) for arg in expr.args if arg.has(*indices)}
    return found.pop() if len(found) == 1 else expr


def _indexed(entry: MatrixElement, i: Symbol, j: Symbol | None) -> MatrixExpr | None:
    A, row, column = entry.args
    if row != i:
        A, row, column = transpose(A), column, row
    if row != i:
        return None
    if j:
        return A if column == j else None
    if column == i:
        return diagonal(A)
    return None if column.has(i) else mul(A, selector(A.cols, position(column, A.cols), 1))


def position(index: Expr, size: Expr) -> Expr:
    """An index counted from the start; a negative one counts from the end."""
    return index + size if index.is_negative else index
