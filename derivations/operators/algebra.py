"""Symbols, sums, products, transposes, powers, traces and determinants of matrices."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, MatrixExpr, S

from derivations.operators import arrays, build, record
from derivations.operators.arrays import Code, Value
from derivations.operators.build import UnsupportedError, add, mul, power, transpose
from derivations.operators.record import Adjoints, Missing, Operator, from_operands, mp, precise

MAX_POWER = 1000


class DeterminantSign(build.InertScalar):
    """sign(det(A))."""


class LogAbsDeterminant(build.InertScalar):
    """log|det(A)|."""


def _not_an_argument(A: MatrixExpr, _: Any) -> Value:
    raise ValueError(f"the formula uses {A.name!r}, which is not among the arguments")


def _filled(kind: type, entry: int) -> Operator:
    return record.constant(
        kind,
        lambda A, _: arrays.literal(entry),
        lambda A, at: precise(np.full([*map(at.size, A.shape)], float(entry))),
    )


def _product_adjoints(node: MatrixExpr, G: MatrixExpr, d: Any) -> Adjoints:
    coefficient, factors = build.split(node)
    if d.moves(coefficient):
        yield coefficient, build.inner(G, mul(*factors))
    flipped = [transpose(factor) for factor in factors]
    # Last factor first: of E'E, it is E that a reader expects to see in the gradient.
    for k in reversed(range(len(factors))):
        if d.moves(factors[k]):
            yield factors[k], mul(coefficient, *flipped[:k][::-1], G, *flipped[k + 1 :][::-1])


def _product_value(A: sp.MatMul, at: Any) -> Any:
    scale = mp.fprod(at.operand(arg) for arg in A.args if not arg.is_Matrix)
    factors = [at(arg) for arg in A.args if arg.is_Matrix]
    value = reduce(operator.matmul, factors) * scale
    if at.noise is None:
        return value
    # This bounds the rounding of the product in whatever order it is multiplied.
    bound = reduce(operator.matmul, (np.abs(factor.astype(float)) for factor in factors))
    return at.rounded(value, bound * float(scale))


def tidy_power(A: MatrixExpr, exponent: Expr = S.NegativeOne) -> MatrixExpr:
    exponent = build.scalar(exponent)
    if A.shape == (1, 1) and not exponent.is_Integer:
        return mul(build.scalar(A) ** exponent, sp.Identity(1))
    return power(A, exponent)


def commute(A: MatrixExpr, E: MatrixExpr) -> bool:
    """Whether E is plainly a multiple of A or of the identity."""
    factors = build.split(E)[1]
    return factors == build.split(A)[1] or factors[0].is_Identity or build.is_zero(E)


def _power_derivative(A: MatrixExpr, exponent: Expr, E: MatrixExpr, d: Any) -> MatrixExpr:
    """The derivative of `A**exponent` in the direction E."""
    if d.moves(exponent):
        Missing("its exponent varies")(power(A, exponent))
    if exponent == -1:
        return mul(-1, power(A, -1), E, power(A, -1))
    if commute(A, E):
        return mul(exponent, power(A, exponent - 1), E)
    if not exponent.is_Integer or abs(exponent) > MAX_POWER:
        Missing(f"a derivative needs a whole exponent of at most {MAX_POWER}")(power(A, exponent))
    sign, steps = (1, range(exponent)) if exponent > 0 else (-1, range(exponent, 0))
    return mul(sign, add(*(mul(power(A, k), E, power(A, exponent - 1 - k)) for k in steps)))


def _power_code(A: sp.MatPow, lower: Any) -> Value:
    if isinstance(A, sp.Inverse):
        return arrays.entire("np.linalg.inv({})", lower(A.base))
    if A.exp == 2:
        return lower.products.product(mul(A.base, A.base))
    if not A.exp.is_integer:
        raise UnsupportedError(f"{A}: the exponent of a matrix must be declared an integer")
    base = arrays.filled(lower(A.base))
    # The first power is the matrix itself.
    return replace(base, code=Code("np.linalg.matrix_power({}, {})", base.code, A.exp, view=True))


def _power_value(node: sp.MatPow, at: Any) -> Any:
    if node.shape == (1, 1):
        return np.array([[at(sp.Pow(sp.Trace(node.base), node.exp, evaluate=False))]])
    A, exponent = np.array(at.whole(node.base).tolist()), at.size(node.exp)
    value = np.linalg.matrix_power(_inverse(A) if exponent < 0 else A, abs(exponent)) * mp.one
    return at.rounded(value, np.abs(value).max())


def _inverse(A: Any) -> Any:
    """By Gauss-Jordan elimination, which is several times as fast as mpmath's own on arrays."""
    n, rounding = len(A), np.abs(A).sum(0).max() * mp.eps
    rows = np.hstack([A, np.eye(n, dtype=int)])
    for k in range(n):
        pivot = k + np.abs(rows[k:, k]).argmax()
        if abs(rows[pivot, k]) <= rounding:
            raise ZeroDivisionError
        rows[[k, pivot]] = rows[[pivot, k]]
        rows[k, k:] /= rows[k, k]
        others = np.arange(n) != k
        rows[others, k + 1 :] -= np.outer(rows[others, k], rows[k, k + 1 :])
    return rows[:, n:]


def _trace_differential(node: sp.Trace, d: Any) -> Expr:
    A = node.arg
    if isinstance(A, sp.MatPow) and not d.moves(A.exp):
        return A.exp * build.trace(mul(power(A.base, A.exp - 1), d(A.base)))
    return build.trace(d(A))


def _tidy_determinant(A: MatrixExpr) -> Expr:
    build.require_square(A, "determinant")
    if isinstance(A, sp.MatPow) and A.exp.is_integer and not A.exp.is_Integer:
        return _tidy_determinant(A.base) ** A.exp
    return build.node(sp.Determinant, A)


def _determinant(A: Any) -> Any:
    try:
        return mp.det(A) + mp.zero
    except TypeError:  # mpmath's way to say that a column has no pivot
        return mp.zero


def _part_of_slogdet(kind: type, part: str, function: Callable[[Any], Any]) -> Operator:
    return record.by_partials(
        kind,
        record.unchanged,
        Missing("it appears only after derivatives are taken"),
        lambda x, lower: arrays.entrywise(
            f"{{}}.{part}", arrays.measured("np.linalg.slogdet({})", lower(x.args[0]))
        ),
        lambda x, at: function(_determinant(at.whole(x.args[0]))),
    )


OPERATORS = [
    record.constant(sp.MatrixSymbol, _not_an_argument, Missing("no value was given")),
    record.constant(
        sp.Identity,
        lambda A, _: arrays.diagonal_matrix(arrays.literal(1, A.rows)),
        lambda A, at: precise(np.eye(at.size(A.rows))),
    ),
    _filled(sp.ZeroMatrix, 0),
    _filled(sp.OneMatrix, 1),
    Operator(
        sp.MatAdd,
        tidy=from_operands(add),
        differential=from_operands(add),
        adjoint=lambda A, G, d: ((term, G) for term in A.args),
        code=lambda A, lower: lower.products.termwise(A, lower),
        value=lambda A, at: reduce(operator.add, map(at.operand, A.args)),
    ),
    Operator(
        sp.MatMul,
        tidy=from_operands(mul),
        differential=record.leibniz(mul),
        adjoint=_product_adjoints,
        code=lambda A, lower: lower.products.product(A),
        value=_product_value,
    ),
    Operator(
        sp.Transpose,
        tidy=from_operands(transpose),
        differential=from_operands(transpose),
        adjoint=lambda A, G, d: [(A.arg, transpose(G))],
        code=from_operands(arrays.transposed),
        value=lambda A, at: at(A.arg).T,
    ),
    Operator(
        sp.MatPow,
        tidy=from_operands(tidy_power),
        differential=lambda A, d: _power_derivative(A.base, A.exp, d(A.base), d),
        adjoint=lambda A, G, d: [(A.base, _power_derivative(transpose(A.base), A.exp, G, d))],
        code=_power_code,
        value=_power_value,
    ),
    Operator(
        sp.Trace,
        tidy=from_operands(build.trace),
        differential=_trace_differential,
        adjoint=lambda x, g, d: [(x.arg, mul(g, sp.Identity(x.arg.rows)))],
        code=lambda x, lower: lower.products.trace(x.arg),
        value=lambda x, at: at.operand(x.arg).trace(),
    ),
    Operator(
        sp.Determinant,
        tidy=from_operands(_tidy_determinant),
        differential=lambda x, d: x * build.trace(mul(power(x.arg, -1), d(x.arg))),
        adjoint=lambda x, g, d: [(x.arg, mul(g, x, power(transpose(x.arg), -1)))],
        code=lambda x, lower: arrays.measured("np.linalg.det({})", lower(x.arg)),
        value=lambda x, at: _determinant(at.whole(x.arg)),
    ),
    _part_of_slogdet(DeterminantSign, "sign", mp.sign),
    _part_of_slogdet(LogAbsDeterminant, "logabsdet", lambda x: mp.log(abs(x))),
    record.spelling(
        sp.DotProduct,
        lambda x, visit: build.inner(*(visit(v if v.cols == 1 else v.T) for v in x.args)),
        lambda x, at: mp.fdot(*(at.operand(v).ravel() for v in x.args)),
    ),
]
