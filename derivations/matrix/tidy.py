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
    im,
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
    _require_real(expr)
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
            (variable,), body = expr.function.args
            return _composed(variable, body, visit(expr.expr), visit)
        case MatrixSlice():
            if expr.rowslice[2] != 1 or expr.colslice[2] != 1:
                raise UnsupportedError(f"{expr}: SymPy miscounts the rows of a slice with a step")
            return build.node(MatrixSlice, visit(expr.parent), *expr.args[1:])
        case Sum():
            return visit(_sum(expr))
    return _from_args(expr, list(map(visit, expr.args))) if expr.args else expr


def _composed(variable: Expr, body: Expr, A: MatrixExpr, visit: Callable) -> MatrixExpr:
    if not body.has(MatrixExpr) and (inner := as_function(A)):
        # As one function, log(1 - logistic(z)) can be computed without cancellation.
        variable, body, A = ENTRY, body.xreplace({variable: inner[0]}), inner[1]
    return build.entrywise(variable, visit(body), A)


@lru_cache(maxsize=4096)
def as_function(A: MatrixExpr) -> tuple[Expr, MatrixExpr] | None:
    """A formula in `ENTRY` and a matrix B, if A is made of functions of the entries of B alone."""
    if isinstance(A, ElementwiseApplyFunction):
        scale, factors = build.split(A.expr)
        if A.function.variables != (ENTRY,):
            return None
        if scale != -1 or A.function.has(MatrixExpr):
            return A.function.expr, A.expr
        return A.function.expr.xreplace({ENTRY: -ENTRY}), mul(*factors)
    if not isinstance(A, Add | MatMul | HadamardProduct):
        return None
    if isinstance(A, MatMul) and len(build.split(A)[1]) > 1:
        return None
    bodies, arguments = [], set()
    for part in A.args:
        scale, (first, *others) = build.split(part) if is_matrix(part) else (part, [None])
        if first is None or (isinstance(first, OneMatrix) and not others):
            bodies.append(scale)
        elif inner := as_function(part):
            bodies.append(inner[0])
            arguments.add(inner[1])
        else:
            return None
    if len(arguments) != 1 or any(body.has(MatrixExpr) for body in bodies):
        return None
    return (Add if isinstance(A, Add) else Mul)(*bodies), arguments.pop()


def _sum(total: Sum) -> Expr:
    try:
        return contract(total)
    except UnsupportedError:
        *inner, (index, first, last) = total.limits
        if not (last - first).is_Integer or last < first - 1:
            raise
        body = Sum(total.function, *inner) if inner else total.function
        return Add(*(body.subs(index, first + k) for k in range(last - first + 1)))


def _require_real(expr: Basic) -> None:
    is_scalar = (
        (expr.is_Atom or expr.is_Function) and isinstance(expr, Expr) and not is_matrix(expr)
    )
    if is_scalar and expr.is_commutative is False and all(a.is_commutative for a in expr.args):
        raise UnsupportedError(f"{expr} does not commute: declare it as a MatrixSymbol")
    imaginary = is_scalar and expr.is_Atom and expr.is_extended_real is False
    if imaginary or isinstance(expr, Adjoint | conjugate | im):
        raise UnsupportedError(f"formulas are read over the real numbers, and {expr} is complex")


def _from_args(expr: Basic, args: list[Any]) -> Basic:
    first = args[0]
    match expr:
        case Add():
            return build.add(*args)
        case MatMul():
            return mul(*args)
        case Mul():
            return mul(*(build.scalar(a) if getattr(a, "shape", 0) == (1, 1) else a for a in args))
        case Transpose():
            return build.transpose(first)
        case Abs():
            return build.absolute(_scalar_argument(expr, first))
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
        return _composed(ENTRY, ENTRY**exponent, base, tidy)
    if not is_matrix(base):
        return build.entrywise(ENTRY, base**ENTRY, exponent)
    logarithm = _composed(ENTRY, log(ENTRY), base, tidy)
    return build.entrywise(ENTRY, exp(ENTRY), build.hadamard(exponent, logarithm))
