"""Lemmas on the order of real numbers, and on the semidefinite order of matrices."""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("11 11")
def less_by_squares(x: Node, y: Node) -> Proof:
    """x^2 < y^2 gives x < y, for y >= 0."""
    yield given(psd(y), lt(x * x, y * y), then=lt(x, y))
    yield by("at_most_by_squares", x, y)
    yield by("invertible_factors", y - x, y + x)


@lemma("11")
def absolute_bounds(x: Node) -> Proof:
    """x <= |x| and -x <= |x|, and |-x| = |x|."""
    absolute = each("abs", x)
    yield always(le(x, absolute), le(-x, absolute), equal(each("abs", -x), absolute))
    for y in (x, -x):
        yield by("at_most_by_squares", y, absolute)


@lemma("11")
def absolute_value(x: Node) -> Proof:
    """|x| = |-x| = x for x >= 0."""
    yield given(psd(x), then=all_of(equal(each("abs", y), x) for y in (x, -x)))


@lemma("11 11 11")
def absolute_cases(x: Node, a: Node, c: Node) -> Proof:
    """a |x| <= c, if both a x and -a x are at most c."""
    yield given(le(a * x, c), le(-a * x, c), then=le(a * each("abs", x), c))
    yield by("at_most_by_squares", a * each("abs", x), c)


@lemma("11 11 11")
def nonpositive_by_cases(d: Node, x: Node, a: Node) -> Proof:
    """For x >= 0, d <= 0 follows from dx <= 0 where x > 0, and from d <= ax where x = 0."""
    yield given(psd(x), le(d * x, 0), le(d, a * x), then=le(d, 0))
    p = each("abs", d) + d  # twice the positive part
    yield by("psd_multiple", p, -d * x)
    yield by("zero_by_both_signs", p * p * x)
    yield by("zero_by_both_signs", power(p, 4))
    yield by("zero_by_norm", p * p)
    yield by("zero_by_norm", p)


@lemma("11 11 11")
def cancel_nonnegative(x: Node, a: Node, c: Node) -> Proof:
    """a x^2 <= c x gives a x <= c, for x >= 0 and c >= 0."""
    yield given(psd(x), psd(c), le(a * x * x, c * x), then=le(a * x, c))
    yield by("nonpositive_by_cases", a * x - c, x, a)


@lemma("11 11")
def log_is_concave(x: Node, y: Node) -> Proof:
    """log(x) lies below its tangents at y and at 1, and above 1 - 1/x, for positive x and y."""
    at_x, at_y = each("log", x), each("log", y)
    bounds = [le(y * (at_x - at_y), x - y), le(at_x, x - 1), le(x - 1, x * at_x)]
    yield given(pd(x), pd(y), then=bounds)
    yield by("exp_is_convex", at_x, at_y)
    yield by("exp_is_convex", 0, at_x)


@lemma("11 11")
def log_from_below(x: Node, y: Node) -> Proof:
    """exp(x) <= y gives x <= log(y)."""
    yield given(le(each("exp", x), y), then=le(x, each("log", y)))
    yield by("log_is_concave", each("exp", x), y)


@lemma("mn 11 11")
def norm_by_scaled_order(A: Node, w: Node, c: Node) -> Proof:
    """w A'A <= c I in the semidefinite order gives w |A|_2^2 <= c, for w >= 0."""
    s, I = spectral(A), identity(A.cols)
    yield given(psd(w), psd(c * I - w * A.T * A), then=le(w * s * s, c))
    yield by("norm_by_order", A, inverse(w + 1) * (c + s * s))


@lemma("nn 11")
def norm_between(A: Node, c: Node) -> Proof:
    """-cI <= A <= cI in the semidefinite order gives |A|_2 <= c."""
    bound = c * identity(A.rows)
    yield given(psd(bound - A), psd(bound + A), then=le(spectral(A), c))
    P, Q, s, n = bound - A, bound + A, spectral(A), size(A.rows)
    yield by("psd_relatives", P + Q)
    yield by("psd_sandwich", Q, P)
    yield by("psd_sandwich", P, Q)
    yield by("psd_sum", P.T * Q * P, Q.T * P * Q)
    yield by("norm_by_scaled_order", A, 2 * c, 2 * c * c * c)
    yield by("psd_pair", P, Q)
    total = trace(P * Q) + (norm(A) - s) * (norm(A) + s)
    yield by("psd_if_equal", total, n * c * c - s * s)
    yield by("nonpositive_by_cases", s * s - c * c, c, n * c)
    yield by("at_most_by_squares", s, c)


@lemma("nn nn")
def inverse_reverses_order(A: Node, B: Node) -> Proof:
    """0 < A <= B in the semidefinite order gives B^-1 <= A^-1."""
    yield given(pd(A), psd(B - A), then=psd(inverse(A) - inverse(B)))
    yield by("pd_sum", A, B - A)
    D = inverse(A) - inverse(B)
    yield equal(B.T, B)
    yield by("psd_sum", D.T * A * D, inverse(B).T * (B - A) * inverse(B))
    yield by("psd_if_equal", D.T * A * D + inverse(B).T * (B - A) * inverse(B), D)


@lemma("11 nn")
def inverse_norm(c: Node, A: Node) -> Proof:
    """A >= cI in the semidefinite order, with c > 0, gives |A^-1|_2 <= 1/c."""
    yield given(pd(c), psd(A - c * identity(A.rows)), then=le(c * spectral(inverse(A)), 1))
    B, D = inverse(A), A - c * identity(A.rows)
    yield by("psd_sandwich", D.T * D + 2 * c * D, B)
    yield by("norm_by_scaled_order", B, c * c, 1)


@lemma("11 nn")
def spectral_shift(c: Node, A: Node) -> Proof:
    """|cI + A|_2 = c + |A|_2, for c >= 0 and a positive semidefinite A."""
    shifted = c * identity(A.rows) + A
    yield given(psd(c), psd(A), then=equal(spectral(shifted), c + spectral(A)))
    yield by("norm_between", A, spectral(shifted) - c)
    yield by("norm_between", shifted, c + spectral(A))


@lemma("nn")
def norm_below_trace(A: Node) -> Proof:
    """The Frobenius norm of a positive semidefinite matrix is at most its trace."""
    yield given(psd(A), then=le(norm(A), trace(A)))
    yield le(norm(A) * norm(A), spectral(A) * trace(A))


@lemma("11 nn")
def growth_rate_bound(c: Node, A: Node) -> Proof:
    """If |A| <= c, then -2cI <= A + A' <= 2cI, which bounds how fast dx/dt = Ax changes |x|."""
    bound = 2 * c * identity(A.rows)
    yield given(le(norm(A), c), then=[psd(bound + A + A.T), psd(bound - A - A.T)])
    yield by("symmetric_part_by_norm", A)
    yield by("spectral_below_frobenius", A)
    I, part = identity(A.rows), Fraction(1, 2) * (A + A.T)
    for gap in (spectral(A) * I + part, spectral(A) * I - part):
        yield by("psd_sum", 2 * gap, 2 * (c - spectral(A)) * I)
