"""Axioms for the order of real numbers, and for the semidefinite order of matrices."""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, always, axiom, given, require


@axiom("11 11")
def at_most_by_squares(x: Node, y: Node) -> Inference:
    """x^2 <= y^2 gives x <= y, for y >= 0."""
    return given(psd(y), le(x * x, y * y), then=le(x, y))


@axiom("11 11")
def less_by_squares(x: Node, y: Node) -> Inference:
    """x^2 < y^2 gives x < y, for y >= 0."""
    return given(psd(y), lt(x * x, y * y), then=lt(x, y))


@axiom("11 11 11")
def cancel_nonnegative(x: Node, a: Node, c: Node) -> Inference:
    """a x^2 <= c x gives a x <= c, for x >= 0 and c >= 0."""
    return given(psd(x), psd(c), le(a * x * x, c * x), then=le(a * x, c))


@axiom("11")
def absolute_value(x: Node) -> Inference:
    """|x| = |-x| = x for x >= 0."""
    return given(psd(x), then=all_of(equal(each("abs", y), x) for y in (x, -x)))


@axiom("11")
def absolute_bounds(x: Node) -> Inference:
    """x <= |x| and -x <= |x|, and |-x| = |x|."""
    absolute = each("abs", x)
    return always(le(x, absolute), le(-x, absolute), equal(each("abs", -x), absolute))


@axiom("11 11 11")
def absolute_cases(x: Node, a: Node, c: Node) -> Inference:
    """a |x| <= c, if both a x and -a x are at most c."""
    return given(le(a * x, c), le(-a * x, c), then=le(a * each("abs", x), c))


@axiom("11 11 11")
def power_is_monotone(x: Node, y: Node, k: Node) -> Inference:
    """0 <= x <= y gives 0 <= x^k <= y^k for a size k >= 0, and 1^k = 1."""
    require(k.op == "size" and k.args[0].at_least(0), "not a nonnegative size")
    low, high, one = (power(base, k.args[0]) for base in (x, y, number(1)))
    return given(psd(x), le(x, y), then=all_of([psd(low), le(low, high), equal(one, 1)]))


@axiom("11 11")
def exp_is_convex(x: Node, y: Node) -> Inference:
    """exp(x) lies above its tangents at y and at 0."""
    at_x, at_y = each("exp", x), each("exp", y)
    return always(le(at_y * (1 + x - y), at_x), le(1 + x, at_x))


@axiom("11 11")
def log_is_concave(x: Node, y: Node) -> Inference:
    """log(x) lies below its tangents at y and at 1, and above 1 - 1/x, for positive x and y."""
    at_x, at_y = each("log", x), each("log", y)
    bounds = [le(y * (at_x - at_y), x - y), le(at_x, x - 1), le(x - 1, x * at_x)]
    return given(pd(x), pd(y), then=all_of(bounds))


@axiom("11 11")
def log_from_below(x: Node, y: Node) -> Inference:
    """exp(x) <= y gives x <= log(y)."""
    return given(le(each("exp", x), y), then=le(x, each("log", y)))


@axiom("mn")
def order_by_norm(A: Node) -> Inference:
    """A'A <= |A|_2^2 I, in the semidefinite order."""
    return always(psd(spectral(A) * spectral(A) * identity(A.cols) - A.T * A))


@axiom("nn")
def symmetric_part_by_norm(A: Node) -> Inference:
    """(A + A')/2 lies between -|A|_2 I and |A|_2 I, in the semidefinite order."""
    bound, part = spectral(A) * identity(A.rows), Fraction(1, 2) * (A + A.T)
    return always(psd(bound - part), psd(bound + part))


@axiom("mn 11")
def norm_by_order(A: Node, c: Node) -> Inference:
    """A'A <= c I in the semidefinite order gives |A|_2^2 <= c."""
    return given(psd(c * identity(A.cols) - A.T * A), then=le(spectral(A) * spectral(A), c))


@axiom("nn 11")
def norm_between(A: Node, c: Node) -> Inference:
    """-cI <= A <= cI in the semidefinite order gives |A|_2 <= c."""
    bound = c * identity(A.rows)
    return given(psd(bound - A), psd(bound + A), then=le(spectral(A), c))


@axiom("nn nn")
def log_det_is_concave(A: Node, B: Node) -> Inference:
    """log det A lies below its tangents at B and at I, for positive definite A and B."""
    at_A, at_B, n = each("log", det(A)), each("log", det(B)), size(A.rows)
    bounds = [le(at_A - at_B, trace(inverse(B) * A) - n), le(at_A, trace(A) - n)]
    return given(pd(A), pd(B), then=all_of(bounds))


@axiom("nn nn")
def monotone_in_order(A: Node, B: Node) -> Inference:
    """0 <= A <= B in the semidefinite order carries over to either norm and the determinant."""
    return given(psd(A), psd(B - A), then=all_of(le(f(A), f(B)) for f in (norm, spectral, det)))


@axiom("nn nn")
def inverse_reverses_order(A: Node, B: Node) -> Inference:
    """0 < A <= B in the semidefinite order gives B^-1 <= A^-1."""
    return given(pd(A), psd(B - A), then=psd(inverse(A) - inverse(B)))


@axiom("11 nn")
def inverse_norm(c: Node, A: Node) -> Inference:
    """A >= cI in the semidefinite order, with c > 0, gives |A^-1|_2 <= 1/c."""
    return given(pd(c), psd(A - c * identity(A.rows)), then=le(c * spectral(inverse(A)), 1))


@axiom("11 nn")
def spectral_shift(c: Node, A: Node) -> Inference:
    """|cI + A|_2 = c + |A|_2, for c >= 0 and a positive semidefinite A."""
    shifted = spectral(c * identity(A.rows) + A)
    return given(psd(c), psd(A), then=equal(shifted, c + spectral(A)))


@axiom("nn")
def norm_below_trace(A: Node) -> Inference:
    """The Frobenius norm of a positive semidefinite matrix is at most its trace."""
    return given(psd(A), then=le(norm(A), trace(A)))
