"""Axioms for roots, exponentials, logarithms and angles."""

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
def positive_root(x: Node) -> Inference:
    """sqrt(x) > 0 for x > 0."""
    return given(pd(x), then=pd(sqrt(x)))


@axiom("mn")
def positive_norm(X: Node) -> Inference:
    """The Frobenius norm is positive if its square is."""
    return given(pd(trace(X.T * X)), then=pd(norm(X)))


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


@axiom("11 11")
def exp_sum(x: Node, y: Node) -> Inference:
    """exp(x + y) = exp(x) exp(y), and exp(0) = 1."""
    return always(equal(_exp(x + y), _exp(x) * _exp(y)), equal(_exp(number(0)), 1))


@axiom("11")
def exp_log(x: Node) -> Inference:
    """exp(log x) = x for x > 0."""
    return given(pd(x), then=equal(_exp(_log(x)), x))


@axiom("11")
def log_exp(x: Node) -> Inference:
    """log(exp x) = x."""
    return always(equal(_log(_exp(x)), x))


@axiom("11 11")
def log_product(x: Node, y: Node) -> Inference:
    """log(xy) = log x + log y for positive x and y."""
    return given(pd(x), pd(y), then=equal(_log(x * y), _log(x) + _log(y)))


@axiom("11")
def hyperbolic(x: Node) -> Inference:
    """sinh, cosh and tanh, written with exponentials."""
    sinh, cosh, tanh = (each(name, x) for name in ("sinh", "cosh", "tanh"))
    up, down = Fraction(1, 2) * _exp(x), Fraction(1, 2) * _exp(-x)
    return always(equal(sinh, up - down), equal(cosh, up + down), equal(tanh * cosh, sinh))


@axiom("11 11")
def angle_sum(x: Node, y: Node) -> Inference:
    """The sine and cosine of a sum, and of zero."""
    (s, c), (t, d), (sine, cosine), (at_zero, one) = (
        (each("sin", angle), each("cos", angle)) for angle in (x, y, x + y, number(0))
    )
    return always(
        equal(sine, s * d + c * t), equal(cosine, c * d - s * t), equal(at_zero, 0), equal(one, 1)
    )


@axiom("11")
def pythagoras(x: Node) -> Inference:
    """sin^2 + cos^2 = 1."""
    sine, cosine = each("sin", x), each("cos", x)
    return always(equal(sine * sine + cosine * cosine, 1))


def _exp(x: Node) -> Node:
    return each("exp", x)


def _log(x: Node) -> Node:
    return each("log", x)
