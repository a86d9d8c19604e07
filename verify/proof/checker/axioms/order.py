"""Axioms for the order of real numbers, and for the semidefinite order of matrices."""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, always, axiom, given, require


@axiom("11 11")
def at_most_by_squares(x: Node, y: Node) -> Inference:
    """x^2 <= y^2 gives x <= y, for y >= 0."""
    return given(psd(y), le(x * x, y * y), then=le(x, y))


@axiom("11 11 11")
def power_is_monotone(x: Node, y: Node, k: Node) -> Inference:
    """0 <= x <= y gives 0 <= x^k <= y^k for a size k >= 0, and 1^k = 1."""
    require(k.op == "size" and k.args[0].at_least(0), "not a nonnegative size")
    low, high, one = (power(base, k.args[0]) for base in (x, y, number(1)))
    return given(psd(x), le(x, y), then=[psd(low), le(low, high), equal(one, 1)])


@axiom("11 11")
def exp_is_convex(x: Node, y: Node) -> Inference:
    """exp(x) lies above its tangents at y and at 0."""
    at_x, at_y = each("exp", x), each("exp", y)
    return always(le(at_y * (1 + x - y), at_x), le(1 + x, at_x))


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
