"""The Kronecker product, and the ways to use one without forming it."""

from collections.abc import Callable
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, MatrixExpr, S

from derivations.operators import arrays, build, record
from derivations.operators.arrays import Code, Value
from derivations.operators.build import add, hadamard, mul, power, transpose
from derivations.operators.layout import unstacked
from derivations.operators.norms import Norm
from derivations.operators.record import Adjoints, Operator, from_operands


def _halves(K: sp.KroneckerProduct) -> tuple[MatrixExpr, MatrixExpr]:
    return K.args[0], build.kronecker(*K.args[1:])


def _adjoints(K: sp.KroneckerProduct, G: MatrixExpr, d: Any) -> Adjoints:
    pair = _halves(K)
    return ((factor, _against_factor(G, *pair, keep)) for keep, factor in enumerate(pair))


def _against_factor(G: MatrixExpr, A: MatrixExpr, B: MatrixExpr, keep: int) -> MatrixExpr:
    """The adjoint of A (`keep` 0) or of B (`keep` 1), from the adjoint G of their product."""
    coefficient, factors = build.split(G)
    if isinstance(factors[0], sp.Add) and len(factors) == 1:
        return mul(coefficient, add(*(_against_factor(T, A, B, keep) for T in factors[0].args)))
    pair = _as_kronecker(G, A.rows, B.rows)
    if pair and build.same_shape(pair[0], A):
        return mul(build.inner(pair[1 - keep], (A, B)[1 - keep]), pair[keep])
    for k in range(1, len(factors)):
        if factors[k].rows == 1:  # G = vec(U) vec(V)'
            U = unstacked(mul(*factors[:k]), B.rows, A.rows)
            V = unstacked(transpose(mul(*factors[k:])), B.cols, A.cols)
            return mul(coefficient, *((U, A, transpose(V)) if keep else (transpose(U), B, V)))

    def spread(kept: MatrixExpr, other: MatrixExpr) -> MatrixExpr:
        return build.kronecker(other, kept) if keep else build.kronecker(kept, other)

    # In general: weight G by the other factor, and add up the entries that share a kept entry.
    kept, other = (B, A) if keep else (A, B)
    return mul(
        spread(sp.Identity(kept.rows), sp.OneMatrix(1, other.rows)),
        hadamard(G, spread(sp.OneMatrix(*kept.shape), other)),
        spread(sp.Identity(kept.cols), sp.OneMatrix(other.cols, 1)),
    )


def _as_kronecker(G: MatrixExpr, outer: Expr, inside: Expr) -> tuple[MatrixExpr, MatrixExpr] | None:
    """P and Q, with `outer` and `inside` rows, whose Kronecker product G plainly is."""
    coefficient, factors = build.split(G)
    P, Q = mul(coefficient, sp.Identity(outer)), sp.Identity(inside)
    for factor in factors:
        if isinstance(factor, sp.Identity):
            continue
        base, exponent = factor.args if isinstance(factor, sp.MatPow) else (factor, S.One)
        if not isinstance(base, sp.KroneckerProduct) or not build.same_size(
            base.args[0].rows, P.cols
        ):
            return None
        left, right = base.args[0], build.kronecker(*base.args[1:])
        if exponent != 1:
            if not exponent.is_integer or not build.same_size(*left.shape):
                return None
            left, right = power(left, exponent), power(right, exponent)
        P, Q = mul(P, left), mul(Q, right)
    return P, Q


def _taken_apart(expr: Expr) -> Expr:
    """A product, power, trace, determinant or norm of Kronecker products, by their factors."""
    if isinstance(expr, sp.MatMul):
        return _merge_kroneckers(expr)
    if isinstance(expr, sp.MatPow | sp.Trace | sp.Determinant | Norm):
        coefficient, (first, *others) = build.split(expr.args[0])
        if isinstance(first, sp.KroneckerProduct) and not others:
            return _of_kronecker(expr, coefficient, first.args)
    return expr


def _merge_kroneckers(product: sp.MatMul) -> MatrixExpr:
    coefficient, factors = build.split(product)
    merged = factors[:1]
    for B in factors[1:]:
        A = merged[-1]
        both = isinstance(A, sp.KroneckerProduct) and isinstance(B, sp.KroneckerProduct)
        if both and [a.cols for a in A.args] == [b.rows for b in B.args]:
            merged[-1] = build.kronecker(*map(mul, A.args, B.args))
        else:
            merged.append(B)
    return mul(coefficient, *merged)


def _of_kronecker(expr: Expr, scale: Expr, factors: tuple[MatrixExpr, ...]) -> Expr:
    if isinstance(expr, Norm):
        return sp.Mul(build.absolute(scale), *map(expr.func, factors))
    if not all(build.same_size(*A.shape) for A in factors):
        return expr
    size = expr.args[0].rows
    if isinstance(expr, sp.Trace):
        return sp.Mul(scale, *map(build.trace, factors))
    if isinstance(expr, sp.Determinant):
        return sp.Mul(scale**size, *(sp.Determinant(A) ** (size / A.rows) for A in factors))
    if expr.exp.is_integer:
        return mul(scale**expr.exp, build.kronecker(*(build.power(A, expr.exp) for A in factors)))
    return expr


def _code(K: sp.KroneckerProduct, lower: Any) -> Value:
    A, B = map(lower, _halves(K))
    outer = arrays.product(_column(A), arrays.transposed(_column(B)))
    return arrays.regrouped(outer, (A.rows, A.cols, B.rows, B.cols))


def _column(A: Value) -> Value:
    return arrays.reshaped(A, A.rows * A.cols, S.One)


def _cost(K: sp.KroneckerProduct, cols: Expr, cost: Callable[..., float]) -> float:
    P, Q = _halves(K)
    return cost(P, Q.cols * cols) + cost(Q, P.rows * cols)


def _apply(K: sp.KroneckerProduct, B: Value, apply: Callable[..., Value]) -> Value:
    """For each column of B, `kron(P, Q) vec(X) = vec(Q X P')`."""
    (P, Q), k = _halves(K), B.cols
    half = apply(P, arrays.reshaped(B, P.cols, Q.cols * k))
    if k == 1:
        whole = arrays.transposed(apply(Q, arrays.transposed(half)))
    else:
        turned = arrays.regrouped(half, (S.One, P.rows, Q.cols, k))
        whole = arrays.regrouped(apply(Q, turned), (S.One, Q.rows, P.rows, k))
    return arrays.reshaped(whole, P.rows * Q.rows, k)


def _row_sum(K: sp.KroneckerProduct, lower: Any, weighted_sum: Any, volume: Any) -> Value:
    """Share the factors between two operands of about equal size, and reorder only the sum."""
    places, shapes = range(len(K.args)), [factor.shape for factor in K.args]
    splits = [
        (first, tuple(k for k in places if k not in first))
        for count in places[1:]
        for first in combinations(places, count)
    ]

    def size(group: tuple[int, ...]) -> float:
        return volume(*(side for k in group for side in shapes[k]))

    def outer(group: tuple[int, ...]) -> Value:
        columns = [_column(lower(K.args[k])) for k in group]
        return reduce(lambda A, B: _column(arrays.product(A, arrays.transposed(B))), columns)

    first, second = min(splits, key=lambda groups: sum(map(size, groups)))
    total = weighted_sum(outer(first), arrays.transposed(outer(second)))
    stored = [(side, k) for k in first + second for side in (0, 1) if shapes[k][side] != 1]
    if stored == sorted(stored):
        return arrays.reshaped(total, *K.shape)
    moves = ", ".join(str(stored.index(axis)) for axis in sorted(stored))
    template = f"{{}}.reshape({'{}, ' * len(stored)}).transpose({moves})"
    code = Code(template, arrays.filled(total).code, *(shapes[k][s] for s, k in stored), view=True)
    sizes = [side for side in K.shape if side != 1]
    code = Code(f"{{}}.reshape({'{}, ' * len(sizes)})", code, *sizes, view=True)
    return Value(code, arrays.axes_of("", *K.shape), *K.shape)


REWRITES = [_taken_apart]
SHORTCUTS = {sp.KroneckerProduct: record.Shortcut(_cost, _apply, _row_sum)}
OPERATORS = [
    Operator(
        sp.KroneckerProduct,
        tidy=from_operands(build.kronecker),
        differential=record.leibniz(build.kronecker),
        adjoint=_adjoints,
        code=_code,
        value=lambda K, at: reduce(np.kron, map(at.operand, K.args)),
    )
]
