"""Rewrites that come before any code: stable scalars, and Kronecker products taken apart."""

from functools import lru_cache

from sympy import (
    Basic,
    Determinant,
    DiagMatrix,
    Expr,
    HadamardProduct,
    Identity,
    Integer,
    KroneckerProduct,
    MatAdd,
    MatMul,
    MatPow,
    MatrixBase,
    MatrixExpr,
    Mul,
    Piecewise,
    Trace,
    Transpose,
)

from derivations.codegen.stable import stabilised, with_unit_vectors
from derivations.matrix import build
from derivations.matrix.branches import with_series
from derivations.matrix.build import is_matrix, kronecker, mul, same_size, transpose
from derivations.matrix.tidy import as_function, rebuild
from derivations.matrix.vocabulary import Inert, Norm


class Explicit(Inert):
    """A matrix given entry by entry. SymPy's own has plain integers, not expressions, for sizes."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return Integer(self.args[0].rows), Integer(self.args[0].cols)


@lru_cache(maxsize=4096, typed=True)
def prepared(expr: Basic) -> Basic:
    """An equal expression that is cheaper or safer to compute, given a tidy one."""
    expr = rebuild(with_series(expr) if isinstance(expr, Piecewise) else expr, prepared)
    if isinstance(expr, MatAdd) and (function := as_function(expr)):
        return build.entrywise(build.ENTRY, prepared(function[0]), function[1])
    if isinstance(expr, MatrixBase):
        return Explicit(expr)
    if isinstance(expr, MatMul):
        return with_unit_vectors(_merge_kroneckers(expr))
    if isinstance(expr, MatPow | Trace | Determinant | Norm):
        coefficient, (first, *others) = build.split(expr.args[0])
        if isinstance(first, KroneckerProduct) and not others:
            return _of_kronecker(expr, coefficient, first.args)
    return stabilised(expr) if isinstance(expr, Expr) and not is_matrix(expr) else expr


def _merge_kroneckers(product: MatMul) -> MatrixExpr:
    coefficient, factors = build.split(product)
    merged = factors[:1]
    for B in factors[1:]:
        A = merged[-1]
        both = isinstance(A, KroneckerProduct) and isinstance(B, KroneckerProduct)
        if both and [a.cols for a in A.args] == [b.rows for b in B.args]:
            merged[-1] = kronecker(*map(mul, A.args, B.args))
        else:
            merged.append(B)
    return mul(coefficient, *merged)


def _of_kronecker(expr: Expr, scale: Expr, factors: tuple[MatrixExpr, ...]) -> Expr:
    if isinstance(expr, Norm):
        return Mul(build.absolute(scale), *map(expr.func, factors))
    if not all(same_size(*A.shape) for A in factors):
        return expr
    size = expr.args[0].rows
    if isinstance(expr, Trace):
        return Mul(scale, *map(build.trace, factors))
    if isinstance(expr, Determinant):
        return Mul(scale**size, *(Determinant(A) ** (size / A.rows) for A in factors))
    if expr.exp.is_integer:
        return mul(scale**expr.exp, kronecker(*(build.power(A, expr.exp) for A in factors)))
    return expr


@lru_cache(maxsize=4096)
def is_diagonal(A: MatrixExpr) -> bool:
    match A:
        case Identity() | DiagMatrix():
            return True
        case MatAdd() | MatMul():
            return all(is_diagonal(part) for part in A.args if is_matrix(part))
        case HadamardProduct():
            return any(map(is_diagonal, A.args))
        case MatPow():
            return A.base.shape == (1, 1) or is_diagonal(A.base)
    return False


@lru_cache(maxsize=4096)
def _transposes(expr: Basic) -> int:
    """How many transposes it takes to write `expr`."""
    inside = sum(map(_transposes, expr.args))
    if isinstance(expr, HadamardProduct):
        return min(inside, 1 + sum(_transposes(transpose(factor)) for factor in expr.args))
    return inside + isinstance(expr, Transpose)


def is_upright(A: MatrixExpr) -> bool:
    """Whether to compute A itself, and not its transpose."""
    return _transposes(A) <= _transposes(transpose(A))
