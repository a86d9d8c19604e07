"""Constructors that tidy an expression without expanding it.

SymPy's operators distribute, cancel inverses and skip the check of symbolic shapes. These do none
of that. They flatten, collect equal terms, and drop zeros and identities.
"""

from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Add, Expr, Identity, Inverse, MatAdd, MatMul, MatrixExpr, Mul, S, Transpose
from sympy.core.symbol import Str
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

# One variable serves every entrywise function, so that equal functions look alike.
ENTRY = sp.Dummy("z", real=True)


class UnsupportedError(NotImplementedError):
    """An expression holds a construct that we have no rule for."""


class Inert(MatrixExpr):
    """A matrix expression that SymPy carries along and never rewrites."""

    commutes_with_transpose = False

    def __new__(cls, *args: Any) -> "Inert":
        return super().__new__(
            cls, *(Str(a) if isinstance(a, str) else sp.sympify(a) for a in args)
        )

    def _entry(self, i: Expr, j: Expr, **_: Any) -> Expr:
        return MatrixElement(self, i, j)

    def _eval_derivative(self, x: Expr) -> MatrixExpr:
        # An answer would pass through SymPy's own rules, which drop transposes.
        if self.has(x):
            raise TypeError(f"write Rate(M, {x}) or Derivative(M, {x}), and not M.diff({x})")
        return super()._eval_derivative(x)


class Binder:
    """An expression in which the `variables` are its own, and stand for nothing outside it."""

    variables: Any


class InertScalar(Expr):
    """A real function of a matrix. It is a scalar, so it commutes."""

    is_commutative = is_real = True
    is_number = False


@lru_cache(maxsize=2**14, typed=True)
def node(kind: type, *args: sp.Basic) -> Any:
    """A node exactly as given. Equal ones are one object, which SymPy compares at once."""
    return sp.Basic.__new__(kind, *args)


def parts(expr: sp.Basic) -> list[sp.Basic]:
    """Each distinct part of `expr`. SymPy's traversals take exponential time on shared parts."""
    found, seen = [expr], {expr}
    for part in found:
        new = [arg for arg in dict.fromkeys(part.args) if arg not in seen]
        seen.update(new)
        found += new
    return found


@lru_cache(maxsize=2**14)
def depends_on(expr: sp.Basic, *symbols: sp.Basic) -> bool:
    if isinstance(expr, sp.Lambda | Binder):
        symbols = tuple(symbol for symbol in symbols if symbol not in expr.variables)
    return expr in symbols or any(depends_on(arg, *symbols) for arg in expr.args)


def is_matrix(expr: Any) -> bool:
    return isinstance(expr, MatrixExpr)


def is_zero(expr: Expr) -> bool:
    return isinstance(expr, sp.ZeroMatrix) or expr is S.Zero


def zero_like(expr: Expr) -> Expr:
    return sp.ZeroMatrix(*expr.shape) if is_matrix(expr) else S.Zero


def same_size(a: Any, b: Any) -> bool:
    return a == b or sp.expand(a - b) == 0


def same_shape(A: MatrixExpr, B: MatrixExpr) -> bool:
    return same_size(A.rows, B.rows) and same_size(A.cols, B.cols)


def require_square(A: MatrixExpr, operation: str) -> None:
    if not same_size(A.rows, A.cols):
        raise sp.ShapeError(
            f"the {operation} of {A} needs a square matrix, and got shape {A.shape}"
        )


def _require_one_shape(matrices: tuple[MatrixExpr, ...], operation: str) -> None:
    first = matrices[0]
    for other in matrices[1:]:
        if not same_shape(first, other):
            raise sp.ShapeError(
                f"cannot {operation} {first} of shape {first.shape} "
                f"and {other} of shape {other.shape}"
            )


def split(A: MatrixExpr) -> tuple[Expr, list[MatrixExpr]]:
    """The scalar coefficient of a product, and its matrix factors."""
    if not isinstance(A, MatMul):
        return S.One, [A]
    return Mul(*(a for a in A.args if not is_matrix(a))), [a for a in A.args if is_matrix(a)]


def peel(A: MatrixExpr) -> tuple[Expr, MatrixExpr]:
    """The scalar coefficient of a product, and the product of its matrices."""
    coefficient, factors = split(A)
    return coefficient, mul(*factors)


def mul(*factors: Any) -> Expr:
    """The product of scalars and matrices, in order."""
    scalars = []
    matrices: list[MatrixExpr] = []
    for factor in map(sp.sympify, factors):
        coefficient, inside = split(factor) if is_matrix(factor) else (factor, [])
        scalars.append(coefficient)
        for matrix in inside:
            if matrices and not same_size(matrices[-1].cols, matrix.rows):
                raise sp.ShapeError(
                    f"cannot multiply {matrices[-1]} of shape {matrices[-1].shape} "
                    f"by {matrix} of shape {matrix.shape}"
                )
            matrices.append(matrix)
    coefficient = Mul(*scalars)
    if not matrices:
        return coefficient
    if coefficient is S.Zero or any(map(is_zero, matrices)):
        return sp.ZeroMatrix(matrices[0].rows, matrices[-1].cols)
    matrices = [A for A in matrices if not isinstance(A, Identity)] or matrices[:1]
    args = [a for a in Mul.make_args(coefficient) if a is not S.One] + matrices
    return args[0] if len(args) == 1 else node(MatMul, *args)


def add(*terms: Any) -> Expr:
    """The sum of scalars, or of matrices of one shape."""
    if not any(map(is_matrix, terms)):
        return Add(*terms)
    terms = tuple(t if is_matrix(t) else mul(t, Identity(1)) for t in terms)
    _require_one_shape(terms, "add")
    # Equal sums are collected whole first, so that E + E is 2 E with E unexpanded.
    for _ in range(2):
        collected: dict[MatrixExpr, Expr] = {}
        for coefficient, core in map(peel, terms):
            collected[core] = collected.get(core, S.Zero) + coefficient
        kept = [t for t in (mul(c, core) for core, c in collected.items()) if not is_zero(t)]
        if len(kept) < 2:
            return kept[0] if kept else zero_like(terms[0])
        terms = tuple(t for term in kept for t in (term.args if term.is_MatAdd else [term]))
    return node(MatAdd, *sorted(terms, key=sp.default_sort_key))


@lru_cache(maxsize=4096)
def transpose(A: MatrixExpr) -> MatrixExpr:
    """The transpose, pushed towards the symbols, so that equal transposes look alike."""
    match A:
        case Transpose():
            return A.arg
        case Identity() | sp.DiagMatrix():
            return A
        case sp.ZeroMatrix() | sp.OneMatrix():
            return A.func(A.cols, A.rows)
        case MatMul():
            coefficient, factors = split(A)
            return mul(coefficient, *map(transpose, reversed(factors)))
        case MatAdd():
            return add(*map(transpose, A.args))
        case sp.HadamardProduct():
            return hadamard(*map(transpose, A.args))
        case sp.KroneckerProduct():
            return kronecker(*map(transpose, A.args))
        case sp.MatPow():
            return power(transpose(A.base), A.exp)
        case Inert(commutes_with_transpose=True):
            return A.func(transpose(A.args[0]))
        case ElementwiseApplyFunction():
            return entrywise(A.function.variables[0], A.function.expr, transpose(A.expr))
        case sp.BlockMatrix():
            return blocks([[transpose(B) for B in column] for column in zip(*grid(A), strict=True)])
    return node(Transpose, A)


def power(A: MatrixExpr, exponent: Any) -> MatrixExpr:
    require_square(A, "inverse" if exponent == -1 else "power")
    if exponent == 0 or isinstance(A, Identity):
        return Identity(A.rows)
    if exponent == 1:
        return A
    if exponent == -1:
        return node(Inverse, A, S.NegativeOne)
    return node(sp.MatPow, A, sp.sympify(exponent))


def hadamard(*factors: MatrixExpr) -> MatrixExpr:
    """The entrywise product."""
    _require_one_shape(factors, "multiply entrywise")
    if any(map(is_zero, factors)):
        return zero_like(factors[0])
    coefficients, cores = zip(*map(peel, factors), strict=True)
    flat = [
        A for core in cores for A in (core.args if type(core) is sp.HadamardProduct else [core])
    ]
    kept = sorted((A for A in flat if not isinstance(A, sp.OneMatrix)), key=sp.default_sort_key)
    if len(kept) < 2:
        return mul(*coefficients, (kept or flat)[0])
    return mul(*coefficients, node(sp.HadamardProduct, *kept))


def kronecker(*factors: MatrixExpr) -> MatrixExpr:
    if any(map(is_zero, factors)):
        return sp.ZeroMatrix(sp.prod(A.rows for A in factors), sp.prod(A.cols for A in factors))
    coefficients, cores = zip(*map(peel, factors), strict=True)
    kept = [A for A in cores if A not in (Identity(1), sp.OneMatrix(1, 1))] or cores[:1]
    return mul(*coefficients, kept[0] if len(kept) == 1 else sp.KroneckerProduct(*kept))


def entrywise(variable: sp.Symbol, body: Expr, A: MatrixExpr) -> MatrixExpr:
    """The matrix of `body`, with `variable` set to each entry of A in turn."""
    if not body.has(ENTRY):
        variable, body = ENTRY, body.xreplace({variable: ENTRY})
    coefficient, rest = body.as_independent(variable, as_Add=False)
    if not body.has_free(variable):
        return mul(body, sp.OneMatrix(*A.shape))
    if rest == variable:
        return mul(coefficient, A)
    # SymPy's constructor would call the function on a 1x1 matrix as if that were a scalar.
    return mul(coefficient, node(ElementwiseApplyFunction, sp.Lambda(variable, rest), A))


def trace(A: MatrixExpr) -> Expr:
    require_square(A, "trace")
    coefficient, core = peel(A)
    if is_zero(core):
        return S.Zero
    return coefficient * (
        core.rows if isinstance(core, Identity | sp.OneMatrix) else sp.Trace(core)
    )


def inner(A: MatrixExpr, B: MatrixExpr) -> Expr:
    """The sum of the products of matching entries."""
    return trace(mul(transpose(A), B))


def absolute(x: Expr) -> Expr:
    """|x| for a scalar. SymPy's `Abs` would damage any matrix sum inside x."""
    return sp.Abs(x, evaluate=not x.has(MatrixExpr))


def scalar(expr: Expr) -> Expr:
    """A scalar unchanged, or the entry of a 1x1 matrix."""
    if is_matrix(expr) and expr.shape != (1, 1):
        raise sp.ShapeError(f"expected a scalar or a 1x1 matrix, and {expr} has shape {expr.shape}")
    return trace(expr) if is_matrix(expr) else expr


def diag(v: MatrixExpr) -> MatrixExpr:
    """The diagonal matrix of a row or column."""
    if 1 not in v.shape:
        raise sp.ShapeError(f"diag({v}) needs a row or a column, and got shape {v.shape}")
    coefficient, column = peel(v if v.cols == 1 else transpose(v))
    if is_zero(column):
        return sp.ZeroMatrix(column.rows, column.rows)
    if isinstance(column, sp.OneMatrix):
        return mul(coefficient, Identity(column.rows))
    return mul(coefficient, column if column.rows == 1 else sp.DiagMatrix(column))


def diagonal(A: MatrixExpr) -> MatrixExpr:
    """The column that holds a square matrix's diagonal."""
    require_square(A, "diagonal")
    coefficient, core = peel(A)
    if is_zero(core):
        return sp.ZeroMatrix(A.rows, 1)
    if isinstance(core, Identity | sp.OneMatrix):
        return mul(coefficient, sp.OneMatrix(A.rows, 1))
    if any(isinstance(size, int) for size in core.shape):
        # `DiagonalOf` fails on the plain integers that an explicit matrix has for sizes.
        return mul(hadamard(A, Identity(A.rows)), sp.OneMatrix(A.rows, 1))
    return mul(
        coefficient, core.args[0] if isinstance(core, sp.DiagMatrix) else sp.DiagonalOf(core)
    )


def grid(A: sp.BlockMatrix) -> list[list[MatrixExpr]]:
    return A.blocks.tolist()


def blocks(rows: list[list[MatrixExpr]]) -> MatrixExpr:
    if all(is_zero(B) for row in rows for B in row):
        return sp.ZeroMatrix(sum(row[0].rows for row in rows), sum(B.cols for B in rows[0]))
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else sp.BlockMatrix(rows)


def selector(total: Expr, start: Any, count: Any) -> MatrixExpr:
    """`count` columns of the identity of size `total`, from column `start` on."""
    after = sp.expand(total - start - count)
    parts = [sp.ZeroMatrix(start, count), Identity(count), sp.ZeroMatrix(after, count)]
    return blocks([[part] for part in parts if part.rows != 0])


def indicator(condition: Any) -> Expr:
    return sp.Piecewise((1, condition), (0, True))
