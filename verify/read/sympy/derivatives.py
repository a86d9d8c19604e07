"""Gradients, rates, Jacobians, Hessians, and derivatives by one entry."""

from collections.abc import Callable

import sympy as sp

from verify.language.errors import Unsupported
from verify.language.node import Node
from verify.read.sympy.functions import has_many_entries

Read = Callable[[sp.Basic], Node]


def read_derivative(read: Read, derivative: sp.Derivative) -> Node:
    if not derivative.derivative_count.is_Integer:
        raise Unsupported(f"{derivative}, whose order is no number")
    term = read(derivative.expr)
    for variable in map(read, derivative.variables):
        by_scalar = (has_many_entries(term) and variable.is_scalar) or variable.op == "time"
        term = _derivative("rate" if by_scalar else "gradient", term, variable)
    return term


def reader_of(op: str) -> Callable[[Read, sp.Basic], Node]:
    """The reader of a derivative whose arguments are a function and a variable."""
    return lambda read, expr: _derivative(op, *map(read, expr.args))


def _derivative(op: str, function: Node, variable: Node) -> Node:
    if op == "gradient" and has_many_entries(function):
        raise Unsupported(
            f"the gradient of {function}: only a scalar has one. Write jacobian(g, x) from "
            "derivations, which has a row for each entry of g"
        )
    match variable.form:
        case "mul", row, X, col if op in ("gradient", "rate") and row.op == "transpose":
            return Node("partial", function, X, row.args[0], col)
    return Node(op, function, variable)
