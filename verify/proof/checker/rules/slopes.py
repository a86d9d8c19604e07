"""Rules for bounds on every entry, and for smooth functions whose slopes are bounded.

All need the Frobenius norm: a bound on each entry says too little about the spectral norm.
"""

from fractions import Fraction

from verify.proof.checker.rules.book import Inference, given, require, rule
from verify.statement.build import all_of, hadamard, le, norm, ones, trace
from verify.statement.node import Node


@rule("mn mn 11")
def bounded_entries_damp(D: Node, Z: Node, c: Node) -> Inference:
    """|D o Z| <= c |Z| in the Frobenius norm, if each entry of D lies in [-c, c]."""
    return given(*_entries_within(D, c), then=le(norm(hadamard(D, Z)), c * norm(Z)))


@rule("mn mn 11 11 11")
def lipschitz(value: Node, V: Node, low: Node, high: Node, c: Node) -> Inference:
    """|F(U) - F(V)| <= c |U - V| in the Frobenius norm, if F has slopes in [-c, c]."""
    name, order, U = _call(value)
    change = value - Node(value.op, name, order, V)
    slopes = _slopes_within(name, order, low, high, c)
    return given(*slopes, then=le(norm(change), c * norm(U - V)))


@rule("mn mn 11 11 11")
def derivative_damps(slope: Node, Z: Node, low: Node, high: Node, c: Node) -> Inference:
    """|F'(U) o Z| <= c |Z| in the Frobenius norm, if F has slopes in [-c, c]."""
    name, order, _ = _call(slope)
    require(order > 0, "not a derivative")
    slopes = _slopes_within(name, order - 1, low, high, c)
    return given(*slopes, then=le(norm(hadamard(slope, Z)), c * norm(Z)))


@rule("mn mn mn 11 11 11 11")
def taylor(value: Node, V: Node, Z: Node, d: Node, low: Node, high: Node, c: Node) -> Inference:
    """Taylor: with F'' in [-c, c], weights in [-d, d] sum the remainders to at most cd|V - U|^2/2."""
    name, order, U = _call(value)
    change, slope = Node(value.op, name, order, V) - value, Node(value.op, name, order + 1, U)
    remainder = trace(Z.T * change) - trace(hadamard(slope, Z).T * (V - U))
    bound = Fraction(1, 2) * c * d * norm(V - U) * norm(V - U)
    return given(
        *_slopes_within(name, order + 1, low, high, c),
        *_entries_within(Z, d),
        then=all_of([le(remainder, bound), le(-bound, remainder)]),
    )


def _call(value: Node) -> tuple[str, int, Node]:
    require(value.op in ("apply", "activate"), "not a value of an unknown function")
    name, order, argument = value.args
    return name, order, argument


def _slopes_within(name: str, order: int, low: Node, high: Node, c: Node) -> list[Node]:
    return [Node("slope", name, order, low, high), le(-c, low), le(high, c)]


def _entries_within(M: Node, c: Node) -> list[Node]:
    limit = c * ones(*M.shape)
    return [le(-limit, M), le(M, limit)]
