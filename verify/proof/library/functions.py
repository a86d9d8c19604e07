"""Lemmas on roots, exponentials, logarithms and angles."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.axioms.functions import exp, log
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, lemma

QUARTER_TURN = block([[number(0), number(-1)], [number(1), number(0)]])


@lemma("11")
def positive_root(x: Node) -> Proof:
    """sqrt(x) > 0 for x > 0."""
    yield given(pd(x), then=pd(sqrt(x)))
    yield by("invertible_if_equal", x, sqrt(x) * sqrt(x))


@lemma("mn")
def positive_norm(X: Node) -> Proof:
    """The Frobenius norm is positive if its square is."""
    yield given(pd(trace(X.T * X)), then=pd(norm(X)))
    yield by("invertible_if_equal", trace(X.T * X), norm(X) * norm(X))


@lemma("11 11")
def exp_sum(x: Node, y: Node) -> Proof:
    """exp(x + y) = exp(x) exp(y), and exp(0) = 1."""
    yield always(equal(exp(x + y), exp(x) * exp(y)), equal(exp(number(0)), 1))
    zero = number(0)
    yield by("expm_sum", x, y)
    yield by("expm_sum", zero, zero)
    yield by("inverse_cancels", exp(zero))


@lemma("11")
def log_exp(x: Node) -> Proof:
    """log(exp x) = x."""
    yield always(equal(log(exp(x)), x))
    y = log(exp(x))
    for p, q in ((x, y), (y, x)):
        yield by("exp_is_convex", p, q)
        yield le(p, q)


@lemma("11 11")
def log_product(x: Node, y: Node) -> Proof:
    """log(xy) = log x + log y for positive x and y."""
    yield given(pd(x), pd(y), then=equal(log(x * y), log(x) + log(y)))
    yield by("log_exp", log(x) + log(y))


@lemma("11 11")
def angle_sum(x: Node, y: Node) -> Proof:
    """The sine and cosine of a sum, and of zero."""
    (s, c), (t, d), (sine, cosine), (at_zero, one) = (
        (each("sin", angle), each("cos", angle)) for angle in (x, y, x + y, number(0))
    )
    yield always(
        equal(sine, s * d + c * t), equal(cosine, c * d - s * t), equal(at_zero, 0), equal(one, 1)
    )
    for angle in (x, y, x + y, number(0)):
        yield by("expm_rotation", angle, QUARTER_TURN)
    yield by("expm_sum", x * QUARTER_TURN, y * QUARTER_TURN)
    for rotation in (expm((x + y) * QUARTER_TURN), expm(0 * QUARTER_TURN)):
        yield by("by_entries", rotation)


@lemma("11")
def pythagoras(x: Node) -> Proof:
    """sin^2 + cos^2 = 1."""
    sine, cosine = each("sin", x), each("cos", x)
    yield always(equal(sine * sine + cosine * cosine, 1))
    yield by("expm_rotation", x, QUARTER_TURN)
