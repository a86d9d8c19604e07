"""Rules for roots, exponentials, logarithms and powers."""

from fractions import Fraction

from verify.proof.checker.rules.book import Inference, always, given, require, rule
from verify.statement.build import (
    all_of,
    det,
    each,
    equal,
    identity,
    inverse,
    invertible,
    norm,
    number,
    pd,
    power,
    psd,
    size,
    sqrt,
    trace,
)
from verify.statement.node import Node
from verify.statement.sizes import Size


@rule("11")
def root_squared(x: Node) -> Inference:
    """sqrt(x)^2 = x for x >= 0."""
    return given(psd(x), then=equal(sqrt(x) * sqrt(x), x))


@rule("11")
def nonnegative_root(x: Node) -> Inference:
    """sqrt(x) >= 0 for x >= 0."""
    return given(psd(x), then=psd(sqrt(x)))


@rule("11")
def positive_root(x: Node) -> Inference:
    """sqrt(x) > 0 for x > 0."""
    return given(pd(x), then=pd(sqrt(x)))


@rule("mn")
def positive_norm(X: Node) -> Inference:
    """The Frobenius norm is positive if its square is."""
    return given(pd(trace(X.T * X)), then=pd(norm(X)))


@rule("11")
def absolute_square(x: Node) -> Inference:
    """|x|^2 = x^2."""
    return always(equal(each("abs", x) * each("abs", x), x * x))


@rule("mn")
def norm_square(X: Node) -> Inference:
    """The square of the Frobenius norm is tr(X'X)."""
    return always(equal(norm(X) * norm(X), trace(X.T * X)))


@rule("11")
def reciprocal(x: Node) -> Inference:
    """The entrywise reciprocal of a nonzero scalar is its inverse."""
    return given(invertible(x), then=equal(each("reciprocal", x), inverse(x)))


@rule("11 11")
def exp_sum(x: Node, y: Node) -> Inference:
    """exp(x + y) = exp(x) exp(y), and exp(0) = 1."""
    return always(equal(_exp(x + y), _exp(x) * _exp(y)), equal(_exp(number(0)), 1))


@rule("11")
def exp_log(x: Node) -> Inference:
    """exp(log x) = x for x > 0."""
    return given(pd(x), then=equal(_exp(_log(x)), x))


@rule("11")
def log_exp(x: Node) -> Inference:
    """log(exp x) = x."""
    return always(equal(_log(_exp(x)), x))


@rule("11 11")
def log_product(x: Node, y: Node) -> Inference:
    """log(xy) = log x + log y for positive x and y."""
    return given(pd(x), pd(y), then=equal(_log(x * y), _log(x) + _log(y)))


@rule("11")
def hyperbolic(x: Node) -> Inference:
    """sinh, cosh and tanh, written with exponentials."""
    sinh, cosh, tanh = (each(name, x) for name in ("sinh", "cosh", "tanh"))
    up, down = Fraction(1, 2) * _exp(x), Fraction(1, 2) * _exp(-x)
    return always(equal(sinh, up - down), equal(cosh, up + down), equal(tanh * cosh, sinh))


@rule("11 11")
def angle_sum(x: Node, y: Node) -> Inference:
    """The sine and cosine of a sum, and of zero."""
    (s, c), (t, d), (sine, cosine), (at_zero, one) = (
        (each("sin", angle), each("cos", angle)) for angle in (x, y, x + y, number(0))
    )
    return always(
        equal(sine, s * d + c * t), equal(cosine, c * d - s * t), equal(at_zero, 0), equal(one, 1)
    )


@rule("11")
def pythagoras(x: Node) -> Inference:
    """sin^2 + cos^2 = 1."""
    sine, cosine = each("sin", x), each("cos", x)
    return always(equal(sine * sine + cosine * cosine, 1))


@rule("nn 11 11")
def power_sum(A: Node, j: Node, k: Node) -> Inference:
    """A^(j + k) = A^j A^k = A^k A^j, where a negative exponent needs an invertible A."""
    first, second = (power(A, _exponent(e)) for e in (j, k))
    whole = power(A, _exponent(j) + _exponent(k))
    both = all_of([equal(whole, first * second), equal(whole, second * first)])
    return given(*_powers_exist([A], j, k), then=both)


@rule("nn 11 11")
def power_of_power(A: Node, j: Node, k: Node) -> Inference:
    """(A^j)^k = A^(jk)."""
    nested = power(power(A, _exponent(j)), _exponent(k))
    return given(*_powers_exist([A], j, k), then=equal(nested, power(A, j.args[0] * k.args[0])))


@rule("11 nn 11")
def power_of_multiple(c: Node, A: Node, k: Node) -> Inference:
    """(cA)^k = c^k A^k, and I^k = I."""
    e, I = _exponent(k), identity(A.rows)
    both = [equal(power(c * A, e), power(c, e) * power(A, e)), equal(power(I, e), I)]
    return given(*_powers_exist([c, A], k), then=all_of(both))


@rule("nn 11")
def power_of_inverse(A: Node, k: Node) -> Inference:
    """(A^-1)^k = A^(-k) is the inverse of A^k."""
    up, down = power(A, _exponent(k)), power(inverse(A), _exponent(k))
    facts = [equal(power(A, k.args[0] * -1), down), equal(up * down, identity(A.rows))]
    return given(invertible(A), then=all_of([*facts, invertible(up)]))


@rule("nn 11")
def power_determinant(A: Node, k: Node) -> Inference:
    """det(A^k) = det(A)^k."""
    e = _exponent(k)
    return given(*_powers_exist([A], k), then=equal(det(power(A, e)), power(det(A), e)))


@rule("mn mm nn 11")
def power_slides(X: Node, A: Node, B: Node, k: Node) -> Inference:
    """AX = XB gives A^k X = X B^k."""
    slid = equal(power(A, _exponent(k)) * X, X * power(B, _exponent(k)))
    return given(equal(A * X, X * B), *_powers_exist([A, B], k), then=slid)


@rule("11 11")
def power_of_positive(x: Node, k: Node) -> Inference:
    """For x > 0, x^k is positive and its logarithm is k log x."""
    raised = power(x, _exponent(k))
    return given(pd(x), then=all_of([pd(raised), equal(_log(raised), size(k.args[0]) * _log(x))]))


def _exp(x: Node) -> Node:
    return each("exp", x)


def _log(x: Node) -> Node:
    return each("log", x)


def _exponent(k: Node) -> Size:
    require(k.op == "size", "an exponent must be a size")
    return k.args[0]


def _powers_exist(bases: list[Node], *exponents: Node) -> list[Node]:
    return [] if all(_exponent(k).at_least(0) for k in exponents) else [*map(invertible, bases)]
