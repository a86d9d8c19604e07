"""Rewrites that come before any code, and the structure of a matrix that code can use."""

from functools import lru_cache

import sympy as sp
from sympy import Expr, Identity, MatAdd, MatMul, MatrixExpr, Transpose

from derivations.codegen.stable import stabilised
from derivations.operators import REWRITES, build, operator_of
from derivations.operators.branches import with_series
from derivations.operators.build import is_matrix, transpose
from derivations.operators.entrywise import as_function


@lru_cache(maxsize=4096, typed=True)
def prepared(expr: sp.Basic) -> sp.Basic:
    """An equal expression that is cheaper or safer to compute, given a tidy one."""
    expr = with_series(expr)
    expr = operator_of(expr).tidy(expr, prepared)
    if isinstance(expr, MatAdd) and (function := as_function(expr)):
        return build.entrywise(build.ENTRY, prepared(function[0]), function[1])
    for rewrite in REWRITES:
        expr = rewrite(expr)
    return stabilised(expr) if isinstance(expr, Expr) and not is_matrix(expr) else expr


@lru_cache(maxsize=4096)
def is_diagonal(A: MatrixExpr) -> bool:
    match A:
        case Identity() | sp.DiagMatrix():
            return True
        case MatAdd() | MatMul():
            return all(is_diagonal(part) for part in A.args if is_matrix(part))
        case sp.HadamardProduct():
            return any(map(is_diagonal, A.args))
        case sp.MatPow():
            return A.base.shape == (1, 1) or is_diagonal(A.base)
    return False


@lru_cache(maxsize=4096)
def _transposes(expr: sp.Basic) -> int:
    """How many transposes it takes to write `expr`."""
    inside = sum(map(_transposes, expr.args))
    if isinstance(expr, sp.HadamardProduct):
        return min(inside, 1 + sum(_transposes(transpose(factor)) for factor in expr.args))
    return inside + isinstance(expr, Transpose)


def has_fewest_transposes(A: MatrixExpr) -> bool:
    """Whether to compute A itself, and not its transpose."""
    return _transposes(A) <= _transposes(transpose(A))
