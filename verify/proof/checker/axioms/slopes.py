"""Axioms for bounds on every entry, and for functions whose slopes are bounded.

An unknown function is taken to have each derivative that a rule writes. No rule asks for c >= 0,
which its premises imply: a matrix has an entry, and a function has a slope.

All need the Frobenius norm: a bound on each entry says too little about the spectral norm.
"""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, always, axiom, given, require

# The functions with slopes in [-1, 1], and whether each is 0 at 0.
NONEXPANSIVE = {"abs": True, "atan": True, "cos": False, "sin": True, "tanh": True}


@axiom("mn mn")
def nonexpansive(value: Node, V: Node) -> Inference:
    """|f(U) - f(V)| <= |U - V| for abs, atan, sin, tanh and cos; but for cos, |f(U)| <= |U| too."""
    require(value.op == "each" and value.args[0] in NONEXPANSIVE, "not known to be nonexpansive")
    name, U = value.args
    from_zero = [le(norm(value), norm(U))] if NONEXPANSIVE[name] else []
    return always(le(norm(value - each(name, V)), norm(U - V)), *from_zero)


@axiom("mn mn 11 11 11")
def lipschitz(value: Node, V: Node, low: Node, high: Node, c: Node) -> Inference:
    """|F(U) - F(V)| <= c |U - V| in the Frobenius norm, if F has slopes in [-c, c]."""
    name, order, U = call_of(value)
    change = value - Node(value.op, name, order, V)
    slopes = slopes_within(name, order, low, high, c)
    return given(*slopes, then=le(norm(change), c * norm(U - V)))


@axiom("mn mn 11 11 11")
def derivative_damps(slope: Node, Z: Node, low: Node, high: Node, c: Node) -> Inference:
    """|F'(U) o Z| <= c |Z| in the Frobenius norm, if F has slopes in [-c, c]."""
    name, order, _ = call_of(slope)
    require(order > 0, "not a derivative")
    slopes = slopes_within(name, order - 1, low, high, c)
    return given(*slopes, then=le(norm(hadamard(slope, Z)), c * norm(Z)))


@axiom("mn mn 11 11")
def taylor_remainder(value: Node, V: Node, low: Node, high: Node) -> Inference:
    """Taylor's theorem: if low <= F'' <= high, they bound the remainder over (V - U)^2 / 2."""
    name, order, U = call_of(value)
    tangent = value + hadamard(Node(value.op, name, order + 1, U), V - U)
    remainder = Node(value.op, name, order, V) - tangent
    square = Fraction(1, 2) * hadamard(V - U, V - U)
    between = [le(low * square, remainder), le(remainder, high * square)]
    return given(Node("slope", name, order + 1, low, high), then=between)


def call_of(value: Node) -> tuple[str, int, Node]:
    require(value.op in ("apply", "activate"), "not a value of an unknown function")
    name, order, argument = value.args
    return name, order, argument


def slopes_within(name: str, order: int, low: Node, high: Node, c: Node) -> list[Node]:
    return [Node("slope", name, order, low, high), le(-c, low), le(high, c)]


def entries_within(M: Node, c: Node) -> list[Node]:
    limit = c * ones(*M.shape)
    return [le(-limit, M), le(M, limit)]
