"""Axioms for a differentiable function of a matrix that is convex or smooth.

`value` is f(X). A constant of convexity may have either sign. No rule asks for L >= 0 or for
mu <= L, which its premises imply, since a matrix has an entry.
"""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.language.operators.objectives import gradient_at
from verify.proof.checker.rule import Inference, axiom, given, require

HALF = Fraction(1, 2)


@axiom("11 mn 11")
def convex_lower_bound(value: Node, Y: Node, mu: Node) -> Inference:
    """A mu-strongly convex f lies above its tangent at X by at least mu |Y - X|^2 / 2."""
    f, step, excess, _ = _compared(value, Y)
    return given(Node("convex", f, mu), then=le(HALF * mu * _squared(step), excess))


@axiom("11 mn 11")
def descent_lemma(value: Node, Y: Node, L: Node) -> Inference:
    """An L-smooth f lies above its tangent at X by at most L |Y - X|^2 / 2."""
    f, step, excess, _ = _compared(value, Y)
    return given(Node("smooth", f, L), then=le(excess, HALF * L * _squared(step)))


@axiom("11 mn 11 11")
def smooth_convex_interpolation(value: Node, Y: Node, mu: Node, L: Node) -> Inference:
    """The interpolation inequality of an L-smooth, mu-strongly convex function, and mu <= L."""
    f, step, excess, change = _compared(value, Y)
    bound = le(_squared(change - mu * step), (L - mu) * (2 * excess - mu * _squared(step)))
    return given(Node("convex", f, mu), Node("smooth", f, L), then=[bound, le(mu, L)])


@axiom("11 11")
def smooth_is_weakly_convex(value: Node, L: Node) -> Inference:
    """An L-smooth function is convex with the constant -L."""
    f = _name(value)
    return given(Node("smooth", f, L), then=Node("convex", f, -L))


@axiom("11 11 11")
def weaker_convexity(value: Node, mu: Node, nu: Node) -> Inference:
    """A function that is convex with the constant mu is so with every smaller one."""
    f = _name(value)
    return given(Node("convex", f, mu), le(nu, mu), then=Node("convex", f, nu))


def _name(value: Node) -> str:
    require(value.op == "function_value", "not a value of an unknown function")
    return value.args[0]


def _compared(value: Node, Y: Node) -> tuple[str, Node, Node, Node]:
    """The name of f, Y - X, how far f(Y) is above the tangent at X, and the change in gradient."""
    f = _name(value)
    require(value.args[1].shape == Y.shape, "the points differ in shape")
    step, other, slope = Y - value.args[1], Node(value.op, f, Y), gradient_at(value)
    return f, step, other - value - trace(slope.T * step), gradient_at(other) - slope


def _squared(X: Node) -> Node:
    return trace(X.T * X)
