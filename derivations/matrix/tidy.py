"""Rebuild a stock SymPy expression from fewer kinds of node, checking every shape on the way."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from sympy import (
    Abs,
    Add,
    Adjoint,
    Basic,
    BlockMatrix,
    Determinant,
    DiagMatrix,
    DiagonalMatrix,
    DiagonalOf,
    DotProduct,
    Expr,
    HadamardPower,
    HadamardProduct,
    Identity,
    KroneckerProduct,
    MatMul,
    MatPow,
    MatrixBase,
    MatrixExpr,
    MatrixSlice,
    MatrixSymbol,
    Mul,
    OneMatrix,
    PermutationMatrix,
    Pow,
    Sum,
    Trace,
    Transpose,
    ZeroMatrix,
    conjugate,
    exp,
    log,
    sympify,
)
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.matrix import build
from derivations.matrix.build import ENTRY, UnsupportedError, is_matrix, mul
from derivations.matrix.entries import contract, position
from derivations.matrix.vocabulary import FrobeniusNorm, SpectralNorm, Unvec, Vec


def tidy(expr: Any) -> Expr:
    """An equal expression, for real symbols, that the calculus and the generator can read."""
    # Strict, because SymPy would run a string as code.
    return _tidy(
        expr.as_immutable() if isinstance(expr, MatrixBase) else sympify(expr, strict=True)
    )


@lru_cache(maxsize=4096, typed=True)
def _tidy(expr: Basic) -> Basic:
    return rebuild(expr, _tidy)


def rebuild(expr: Basic, visit: Callable[[Basic], Any]) -> Basic:
    """`expr`, tidy at the top, with `visit` applied to each of its parts."""
    match expr:
        case MatrixSymbol() | Identity() | ZeroMatrix() | OneMatrix():
            return expr
        case MatrixBase():
            return expr.applyfunc(lambda entry: build.scalar(visit(entry)))
        case PermutationMatrix():
            return visit(expr.as_explicit())
        case BlockMatrix():
            return build.blocks([list(map(visit, row)) for row in build.grid(expr)])
        case ElementwiseApplyFunction():
            (variable,) = expr.function.variables
            body, A = expr.function.expr, visit(expr.expr)
            if isinstance(A, ElementwiseApplyFunction) and not body.has(MatrixExpr):
                # As one function, log(logistic(z)) can be computed stably.
                (inside,), image = A.function.args
                variable, body, A = inside, body.xreplace({variable: image}), A.expr
            return build.entrywise(variable, visit(body), A)
        case MatrixSlice():
            if expr.rowslice[2] != 1 or expr.colslice[2] != 1:
                raise UnsupportedError(f"{expr}: SymPy miscounts the rows of a slice with a step")
            return build.node(MatrixSlice, visit(expr.parent), *expr.args[1:])
        case Sum():
            return visit(_sum(expr))
    return _from_args(expr, list(map(visit, expr.args))) if expr.args else expr


def _sum(total: Sum) -> Expr:
    try:
        return contract(total)
    except UnsupportedError:
        *inner, (index, first, last) = total.limits
        if not (last - first).is_Integer or last < first - 1:
            raise
        body = Sum(total.function, *inner) if inner else total.function
        return Add(*(body.subs(index, first + k) for k in range(last - first + 1)))


def _from_args(expr: Basic, args: list[Any]) -> Basic:
    first = args[0]
    match expr:
        case Add():
            return build.add(*args)
        case MatMul():
            return mul(*args)
        case Mul():
            return mul(*(build.scalar(a) if getattr(a, "shape", 0) == (1, 1) else a for a in args))
        case Transpose() | Adjoint():
            return build.transpose(first)
        case Abs():
            return build.absolute(_scalar_argument(expr, first))
        case conjugate():
            return first
        case MatPow() | Pow() if is_matrix(first):
            exponent = build.scalar(args[1]) if len(args) > 1 else sympify(-1)
            if first.shape == (1, 1) and not exponent.is_Integer:
                return mul(build.scalar(first) ** exponent, Identity(1))
            return build.power(first, exponent)
        case HadamardProduct():
            return build.hadamard(*args)
        case HadamardPower():
            return _entrywise_power(*args)
        case KroneckerProduct():
            return build.kronecker(*args)
        case Trace():
            return build.trace(first)
        case Determinant():
            build.require_square(first, "determinant")
            return build.node(Determinant, first)
        case DotProduct():
            return build.inner(*(v if v.cols == 1 else build.transpose(v) for v in args))
        case DiagMatrix():
            return build.diag(first)
        case DiagonalOf():
            return build.diagonal(first)
        case DiagonalMatrix():
            return build.diag(build.diagonal(first))
        case Vec():
            return build.stacked(first)
        case Unvec():
            return build.unstacked(*args)
        case FrobeniusNorm() | SpectralNorm():
            first = first if is_matrix(first) else mul(first, Identity(1))
            return FrobeniusNorm(first) if 1 in first.shape else expr.func(first)
        case MatrixElement():
            if first.shape == (1, 1):
                return build.trace(first)
            return MatrixElement(first, *map(position, args[1:], first.shape))
    if expr.is_Function or expr.is_Pow or expr.is_Relational:
        args = [_scalar_argument(expr, arg) for arg in args]
    return expr if tuple(args) == expr.args else expr.func(*args)


def _scalar_argument(function: Basic, argument: Expr) -> Expr:
    if is_matrix(argument) and argument.shape != (1, 1):
        raise UnsupportedError(
            f"{function} is ambiguous: write .applyfunc(f) for an entrywise function, "
            "or expm for the matrix exponential"
        )
    return build.scalar(argument)


def _entrywise_power(base: Expr, exponent: Expr) -> MatrixExpr:
    if not is_matrix(exponent):
        return build.entrywise(ENTRY, ENTRY**exponent, base)
    if not is_matrix(base):
        return build.entrywise(ENTRY, base**ENTRY, exponent)
    logarithm = build.entrywise(ENTRY, log(ENTRY), base)
    return build.entrywise(ENTRY, exp(ENTRY), build.hadamard(exponent, logarithm))
