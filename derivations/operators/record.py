"""What an operator must define, and the rules that several operators share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import mpmath
import numpy as np
from sympy import Expr

from derivations.operators.arrays import Value
from derivations.operators.build import UnsupportedError, add, is_zero, zero_like

# A context of our own, since mpmath's precision is otherwise global.
mp = mpmath.mp.clone()
mp.dps = 50
precise = np.frompyfunc(mp.mpf, 1, 1)
Adjoints = Iterable[tuple[Expr, Expr]]


class OutsideDomainError(ArithmeticError):
    """The formula has no real value at these inputs."""


@dataclass(frozen=True)
class Operator:
    """The rules of one SymPy class. Each takes a node, and last a function that treats its parts.

    Attributes:
        tidy: `(node, visit)` checks the shapes, and builds the node again from visited operands.
        differential: `(node, d)` is the node's change, where d is a `Variation`.
        adjoint: `(node, G, d)` pairs each operand with an H, so that tr(G' d(node)) is the sum
            of tr(H' d(operand)).
        code: `(node, lower)` is its NumPy code, where `lower` is a `Lowering`.
        value: `(node, at)` is its value in mpmath, where `at` is a `Reference`. It is the test of
            the other rules, so it may use none of them.
    """

    kind: type
    tidy: Callable[[Any, Any], Any]
    differential: Callable[[Any, Any], Expr]
    adjoint: Callable[[Any, Any, Any], Adjoints]
    code: Callable[[Any, Any], Value]
    value: Callable[[Any, Any], Any]


@dataclass(frozen=True)
class Missing:
    """Stands for a rule that an operator lacks, and says why when it is used."""

    reason: str

    def __call__(self, node: Any, *_: Any) -> NoReturn:
        raise UnsupportedError(f"no rule for {type(node).__name__}, in {node}: {self.reason}")


class Shortcut(NamedTuple):
    """How to use a structured matrix A without forming it.

    Attributes:
        cost: `(A, cols, cost)` of a product with so many columns, given that for A's parts.
        apply: `(A, B, apply)` is the code of A B, given that for A's parts.
        row_sum: `(A, lower, weighted_sum, volume)` is the code of its sum over rows.
    """

    cost: Callable[..., float]
    apply: Callable[..., Value]
    row_sum: Callable[..., Value] | None


def from_operands(construct: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    """The rule that calls `construct` on the treated operands."""
    return lambda node, treat: construct(*map(treat, node.args))


def unchanged(node: Any, visit: Any) -> Any:
    """The `tidy` rule of a node that has no simpler form."""
    args = tuple(map(visit, node.args))
    return node if args == node.args else node.func(*args)


def linear(construct: Callable[..., Expr]) -> Callable[[Any, Any], Expr]:
    """The differential of an operator that is linear in its first operand."""

    def rule(node: Any, d: Any) -> Expr:
        change = d(node.args[0])
        return zero_like(node) if is_zero(change) else construct(change, *node.args[1:])

    return rule


def leibniz(product: Callable[..., Expr]) -> Callable[[Any, Any], Expr]:
    """The differential of a product."""
    return lambda node, d: add(
        *(product(*node.args[:k], d(f), *node.args[k + 1 :]) for k, f in enumerate(node.args))
    )


def by_partials(kind: type, tidy: Any, partials: Any, code: Any, value: Any) -> Operator:
    """A scalar operator. `partials(node, d)` pairs each moving operand with the slope in it."""
    if isinstance(partials, Missing):
        return Operator(kind, tidy, partials, partials, code, value)
    return Operator(
        kind,
        tidy,
        lambda node, d: add(*(slope * d(x) for x, slope in partials(node, d) if d(x) != 0)),
        lambda node, g, d: ((x, g * slope) for x, slope in partials(node, d)),
        code,
        value,
    )


def constant(kind: type, code: Any, value: Any) -> Operator:
    """An operator whose only operands are names and sizes."""
    return by_partials(kind, lambda node, _: node, Missing("a size is whole"), code, value)


def spelling(kind: type, tidy: Any, value: Any) -> Operator:
    """An operator that `tidy` writes with others, so that no later step meets it."""
    gone = Missing("it is written with other operators first")
    return Operator(kind, tidy, gone, gone, gone, value)
