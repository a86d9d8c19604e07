"""Entrywise products, powers and functions of matrices."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, MatrixExpr
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from derivations.operators import arrays, build, record
from derivations.operators.arrays import Value
from derivations.operators.build import ENTRY, Inert, add, hadamard, is_matrix, mul
from derivations.operators.record import Adjoints, Missing, Operator, from_operands


class Activated(Inert):
    """`Activated(name, order, U)`: a derivative of a `GenericActivation`, applied to U."""

    shape = property(lambda self: self.args[2].shape)


@dataclass(frozen=True)
class GenericActivation:
    """An unknown smooth function for each column, applied to every entry of that column."""

    name: str

    def __call__(self, U: MatrixExpr) -> MatrixExpr:
        return Activated(self.name, 0, U)

    def slope(self, U: MatrixExpr) -> MatrixExpr:
        return Activated(self.name, 1, U)

    def curvature(self, U: MatrixExpr) -> MatrixExpr:
        return Activated(self.name, 2, U)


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
    if not isinstance(A, sp.Add | sp.MatMul | sp.HadamardProduct):
        return None
    if isinstance(A, sp.MatMul) and len(build.split(A)[1]) > 1:
        return None
    bodies, arguments = [], set()
    for part in A.args:
        scale, (first, *others) = build.split(part) if is_matrix(part) else (part, [None])
        if first is None or (isinstance(first, sp.OneMatrix) and not others):
            bodies.append(scale)
        elif inner := as_function(part):
            bodies.append(inner[0])
            arguments.add(inner[1])
        else:
            return None
    if len(arguments) != 1 or any(body.has(MatrixExpr) for body in bodies):
        return None
    return (sp.Add if isinstance(A, sp.Add) else sp.Mul)(*bodies), arguments.pop()


def _composed(variable: Expr, body: Expr, A: MatrixExpr, visit: Callable) -> MatrixExpr:
    if not body.has(MatrixExpr) and (inner := as_function(A)):
        # As one function, log(1 - logistic(z)) can be computed without cancellation.
        variable, body, A = ENTRY, body.xreplace({variable: inner[0]}), inner[1]
    return build.entrywise(variable, visit(body), A)


def _tidy_power(node: sp.HadamardPower, visit: Any) -> MatrixExpr:
    base, exponent = map(visit, node.args)
    if not is_matrix(exponent):
        return _composed(ENTRY, ENTRY**exponent, base, visit)
    if not is_matrix(base):
        return build.entrywise(ENTRY, base**ENTRY, exponent)
    logarithm = _composed(ENTRY, sp.log(ENTRY), base, visit)
    return build.entrywise(ENTRY, sp.exp(ENTRY), hadamard(exponent, logarithm))


def _slope(node: ElementwiseApplyFunction, d: Any) -> MatrixExpr:
    (variable,), body = node.function.args
    return build.entrywise(variable, d.partial(body, variable), node.expr)


def _next_order(node: Activated) -> MatrixExpr:
    name, order, U = node.args
    return Activated(name, order + 1, U)


def _differential(node: ElementwiseApplyFunction, d: Any) -> MatrixExpr:
    # The function itself may hold a moving symbol, such as a width.
    entry = sp.Dummy(real=True)
    moved = build.entrywise(entry, d(node.function(entry)), node.expr)
    return add(hadamard(_slope(node, d), d(node.expr)), moved)


def _adjoints(node: ElementwiseApplyFunction, G: MatrixExpr, d: Any) -> Adjoints:
    """The adjoints of the matrix and of scalars in the function, such as the c of `z / c`."""
    yield node.expr, hadamard(G, _slope(node, d))
    (variable,), body = node.function.args

    def find(part: Expr) -> list[Expr]:
        if isinstance(part, Expr) and not part.has_free(variable):
            return [part] if d.moves(part) else []
        if is_matrix(part) and d.moves(part):
            _NESTED(node)
        return [found for arg in part.args for found in find(arg)]

    names = {parameter: sp.Dummy(real=True) for parameter in find(body)}
    for parameter, name in names.items():
        partial = d.partial(body.xreplace(names), name)
        partial = partial.xreplace({name: parameter for parameter, name in names.items()})
        yield parameter, build.inner(G, build.entrywise(variable, partial, node.expr))


def _code(node: ElementwiseApplyFunction, lower: Any) -> Value:
    (variable,), body = node.function.args
    entries = lower(node.expr)

    @cache
    def inside(expr: Expr) -> Value:
        if not expr.has_free(variable):
            return lower(expr)
        if any(map(is_matrix, expr.args)):
            _NESTED(node)
        return entries if expr == variable else lower.rule(expr)(expr, inside)

    return inside(body)


def _value(node: ElementwiseApplyFunction, at: Any) -> Any:
    (variable,), body = node.function.args
    return np.frompyfunc(lambda z: at.given({variable: z})(body), 1, 1)(at.operand(node.expr))


_NESTED = Missing("its variable is inside another matrix")
_UNKNOWN = Missing("the function is unknown")
OPERATORS = [
    Operator(
        sp.HadamardProduct,
        tidy=from_operands(hadamard),
        differential=record.leibniz(hadamard),
        adjoint=lambda A, G, d: (
            (factor, hadamard(G, *A.args[:k], *A.args[k + 1 :])) for k, factor in enumerate(A.args)
        ),
        code=from_operands(arrays.times),
        value=lambda A, at: reduce(operator.mul, map(at.operand, A.args)),
    ),
    record.spelling(
        sp.HadamardPower, _tidy_power, lambda A, at: at.operand(A.base) ** at.operand(A.exp)
    ),
    Operator(
        ElementwiseApplyFunction,
        tidy=lambda A, visit: _composed(
            A.function.variables[0], A.function.expr, visit(A.expr), visit
        ),
        differential=_differential,
        adjoint=_adjoints,
        code=_code,
        value=_value,
    ),
    Operator(
        Activated,
        tidy=record.unchanged,
        differential=lambda A, d: hadamard(_next_order(A), d(A.args[2])),
        adjoint=lambda A, G, d: [(A.args[2], hadamard(G, _next_order(A)))],
        code=_UNKNOWN,
        value=_UNKNOWN,
    ),
]
