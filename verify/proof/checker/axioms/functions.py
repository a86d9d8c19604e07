"""Axioms for roots, exponentials, logarithms, angles and piecewise terms."""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, always, axiom, given


@axiom("11")
def root_squared(x: Node) -> Inference:
    """sqrt(x)^2 = x for x >= 0."""
    return given(psd(x), then=equal(sqrt(x) * sqrt(x), x))


@axiom("11")
def nonnegative_root(x: Node) -> Inference:
    """sqrt(x) >= 0 for x >= 0."""
    return given(psd(x), then=psd(sqrt(x)))


@axiom("11")
def absolute_square(x: Node) -> Inference:
    """|x|^2 = x^2."""
    return always(equal(each("abs", x) * each("abs", x), x * x))


@axiom("mn")
def norm_square(X: Node) -> Inference:
    """The square of the Frobenius norm is tr(X'X)."""
    return always(equal(norm(X) * norm(X), trace(X.T * X)))


@axiom("11")
def reciprocal(x: Node) -> Inference:
    """The entrywise reciprocal of a nonzero scalar is its inverse."""
    return given(invertible(x), then=equal(each("reciprocal", x), inverse(x)))


@axiom("11")
def exp_log(x: Node) -> Inference:
    """exp(log x) = x for x > 0."""
    return given(pd(x), then=equal(exp(log(x)), x))


@axiom("11")
def hyperbolic(x: Node) -> Inference:
    """sinh, cosh and tanh, written with exponentials."""
    sinh, cosh, tanh = (each(name, x) for name in ("sinh", "cosh", "tanh"))
    up, down = Fraction(1, 2) * exp(x), Fraction(1, 2) * exp(-x)
    return always(equal(sinh, up - down), equal(cosh, up + down), equal(tanh * cosh, sinh))


@axiom("11")
def tangent(x: Node) -> Inference:
    """tan x = sin x / cos x, where cos x is not 0."""
    sin, cos, tan = (each(name, x) for name in ("sin", "cos", "tan"))
    return given(pd(cos * cos), then=[equal(tan, sin * inverse(cos)), invertible(cos)])


@axiom("11 11 11")
def first_branch(switch: Node, a: Node, c: Node) -> Inference:
    """A piecewise term takes its first value where the switch is positive."""
    return given(pd(switch), then=equal(piecewise(switch, a, c), a))


@axiom("11 11 11")
def second_branch(switch: Node, a: Node, c: Node) -> Inference:
    """A piecewise term takes its second value where the switch is not positive."""
    return given(psd(-switch), then=equal(piecewise(switch, a, c), c))


@axiom("11 11 11")
def branches_by_sign(switch: Node, a: Node, c: Node) -> Inference:
    """2|s| times a piecewise term is (|s| + s) times its first value plus (|s| - s) its second."""
    size = each("abs", switch)
    weighted = (size + switch) * a + (size - switch) * c
    return always(equal(2 * size * piecewise(switch, a, c), weighted))


@axiom("11")
def inverse_sinh(x: Node) -> Inference:
    """exp(arsinh x) = x + sqrt(x^2 + 1)."""
    return always(equal(exp(each("asinh", x)), x + sqrt(x * x + 1)))


@axiom("11")
def error_function(x: Node) -> Inference:
    """erf is odd, and lies strictly between -1 and 1."""
    y = each("erf", x)
    return always(equal(y, -each("erf", -x)), lt(-1, y), lt(y, 1))


def exp(x: Node) -> Node:
    return each("exp", x)


def log(x: Node) -> Node:
    return each("log", x)
