"""Lemmas on the extreme eigenvalues of a symmetric matrix. "Either" lists the largest first."""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Citation, given
from verify.proof.library.lemma import Proof, by, lemma

EITHER = eig_max, eig_min


def symmetric(A: Node) -> Node:
    return equal(A.T, A)


def above(A: Node) -> Node:
    return eig_max(A) * identity(A.rows) - A


def below(A: Node) -> Node:
    return A - eig_min(A) * identity(A.rows)


def between(A: Node) -> Citation:
    return by("between_eigenvalues", A)


@lemma("nn")
def between_eigenvalues(A: Node) -> Proof:
    """eig_min(A) I <= A <= eig_max(A) I, in the semidefinite order."""
    yield given(symmetric(A), then=[psd(above(A)), psd(below(A))])
    yield by("order_by_eigenvalues", A)


@lemma("nn 11 11")
def largest_by_order(A: Node, w: Node, c: Node) -> Proof:
    """wA <= cI in the semidefinite order gives w eig_max(A) <= c, for w >= 0."""
    I = identity(A.rows)
    yield given(symmetric(A), psd(w), psd(c * I - w * A), then=le(w * eig_max(A), c))
    yield between(A)
    mean = inverse(w + 1) * (c + eig_max(A))
    yield by("psd_if_equal", inverse(w + 1) * (c * I - w * A + above(A)), mean * I - A)
    yield by("eigenvalues_by_order", A, mean)


@lemma("nn 11 11")
def least_by_order(A: Node, w: Node, c: Node) -> Proof:
    """cI <= wA in the semidefinite order gives c <= w eig_min(A), for w >= 0."""
    I = identity(A.rows)
    yield given(symmetric(A), psd(w), psd(w * A - c * I), then=le(c, w * eig_min(A)))
    yield between(A)
    mean = inverse(w + 1) * (c + eig_min(A))
    yield by("psd_if_equal", inverse(w + 1) * (w * A - c * I + below(A)), A - mean * I)
    yield by("eigenvalues_by_order", -A, -mean)


@lemma("nn")
def eigenvalue_limits(A: Node) -> Proof:
    """The mean eigenvalue lies between the extremes, and those lie between -|A|_2 and |A|_2."""
    top, least, n, s = eig_max(A), eig_min(A), size(A.rows), spectral(A)
    bounds = [le(least, top), le(trace(A), n * top), le(n * least, trace(A))]
    yield given(symmetric(A), then=[*bounds, le(top, s), le(-s, least)])
    yield between(A)
    yield by("psd_relatives", above(A))
    yield by("psd_relatives", below(A))
    yield by("symmetric_part_by_norm", A)
    yield by("largest_by_order", A, 1, s)
    yield by("least_by_order", A, 1, -s)


@lemma("nn")
def eigenvalues_of_negative(A: Node) -> Proof:
    """eig_max(-A) = -eig_min(A), and eig_min(-A) = -eig_max(A)."""
    sums = [eig_max(-A) + eig_min(A), eig_min(-A) + eig_max(A)]
    yield given(symmetric(A), then=[equal(x, 0) for x in sums])
    for M in (A, -A):
        yield between(M)
        yield by("largest_by_order", -M, 1, -eig_min(M))
        yield by("least_by_order", -M, 1, -eig_max(M))
    for x in sums:
        yield by("zero_by_both_signs", x)


@lemma("11 nn 11")
def eigenvalues_of_line(w: Node, A: Node, c: Node) -> Proof:
    """Either extreme eigenvalue of wA + cI is w times that of A, plus c, for w >= 0."""
    M = w * A + c * identity(A.rows)
    yield given(symmetric(A), psd(w), then=[equal(f(M), w * f(A) + c) for f in EITHER])
    yield between(A)
    yield between(M)
    yield by("psd_multiple", w, above(A))
    yield by("psd_multiple", w, below(A))
    yield by("largest_by_order", M, 1, w * eig_max(A) + c)
    yield by("least_by_order", M, 1, w * eig_min(A) + c)
    yield by("largest_by_order", A, w, eig_max(M) - c)
    yield by("least_by_order", A, w, eig_min(M) - c)
    for f in EITHER:
        yield by("zero_by_both_signs", f(M) - w * f(A) - c)


@lemma("11 nn")
def eigenvalues_of_multiple_of_identity(c: Node, A: Node) -> Proof:
    """Both extreme eigenvalues of A = cI are c."""
    yield given(equal(A, c * identity(A.rows)), then=[equal(f(A), c) for f in EITHER])
    yield by("eigenvalues_of_line", 0, A, c)


@lemma("nn nn")
def eigenvalues_of_sum(A: Node, B: Node) -> Proof:
    """Adding B moves either extreme eigenvalue by between eig_min(B) and eig_max(B) (Weyl)."""
    moves = [f(A + B) - f(A) for f in EITHER]
    bounds = [bound for x in moves for bound in (le(eig_min(B), x), le(x, eig_max(B)))]
    yield given(symmetric(A), symmetric(B), then=bounds)
    S = A + B
    yield from map(between, (A, B, S))
    for P, Q in [
        (above(A), above(B)),
        (above(S), below(B)),
        (below(A), below(B)),
        (below(S), above(B)),
    ]:
        yield by("psd_sum", P, Q)
    yield by("largest_by_order", S, 1, eig_max(A) + eig_max(B))
    yield by("largest_by_order", A, 1, eig_max(S) - eig_min(B))
    yield by("least_by_order", S, 1, eig_min(A) + eig_min(B))
    yield by("least_by_order", A, 1, eig_min(S) - eig_max(B))


@lemma("nn")
def nonnegative_eigenvalues(A: Node) -> Proof:
    """A positive semidefinite matrix has nonnegative eigenvalues."""
    yield given(psd(A), then=[psd(f(A)) for f in EITHER])
    yield by("least_by_order", A, 1, 0)
    yield by("eigenvalue_limits", A)


@lemma("nn")
def largest_is_norm(A: Node) -> Proof:
    """eig_max(A) = |A|_2, which is at most tr(A), for a positive semidefinite A."""
    yield given(psd(A), then=[equal(eig_max(A), spectral(A)), le(eig_max(A), trace(A))])
    yield by("nonnegative_eigenvalues", A)
    yield by("psd_sum", eig_max(A) * identity(A.rows), A)
    yield between(A)
    yield by("norm_between", A, eig_max(A))
    yield by("eigenvalue_limits", A)
    yield by("norm_below_trace", A)
    yield by("zero_by_both_signs", eig_max(A) - spectral(A))


@lemma("nn")
def norm_of_symmetric(A: Node) -> Proof:
    """|A|_2 is the larger of eig_max(A) and -eig_min(A)."""
    top, least, I = eig_max(A), eig_min(A), identity(A.rows)
    larger = Fraction(1, 2) * (top - least + each("abs", top + least))
    yield given(symmetric(A), then=equal(spectral(A), larger))
    yield by("absolute_bounds", top + least)
    yield by("psd_multiple", larger - top, I)
    yield by("psd_multiple", larger + least, I)
    yield between(A)
    yield by("psd_sum", above(A), (larger - top) * I)
    yield by("psd_sum", below(A), (larger + least) * I)
    yield by("norm_between", A, larger)
    yield by("eigenvalue_limits", A)
    yield by("absolute_cases", top + least, 1, 2 * spectral(A) - top + least)
    yield by("zero_by_both_signs", spectral(A) - larger)


@lemma("nn")
def positive_eigenvalues(A: Node) -> Proof:
    """A positive definite matrix has positive eigenvalues."""
    yield given(pd(A), then=[pd(f(A)) for f in EITHER])
    B, c = inverse(A), spectral(inverse(A)) + 1
    yield by("square_below_multiple", B)
    yield by("psd_sandwich", c * B - B * B, A)
    yield by("psd_if_equal", A.T * (c * B - B * B) * A, c * A - identity(A.rows))
    yield by("least_by_order", A, c, 1)
    yield by("pd_multiple", inverse(c), 1 + (c * eig_min(A) - 1))
    yield pd(eig_min(A))
    yield by("eigenvalue_limits", A)


@lemma("nn nn 11")
def order_of_inverse(A: Node, B: Node, c: Node) -> Proof:
    """If AB = I for a positive semidefinite B, then cI - A >= 0 gives cB - I >= 0."""
    I, R = identity(A.rows), sqrtm(B)
    yield given(psd(B), equal(A * B, I), psd(c * I - A), then=psd(c * B - I))
    yield by("matrix_root", B)
    yield by("one_sided_inverse", A * R, R)
    yield by("psd_sandwich", c * I - A, R)
    yield by("psd_if_equal", R.T * (c * I - A) * R, c * B - I)


@lemma("nn nn")
def largest_of_inverse(A: Node, B: Node) -> Proof:
    """eig_max(A) eig_min(B) = 1, if AB = I for positive definite matrices."""
    I, top, least = identity(A.rows), eig_max(A), eig_min(B)
    yield given(pd(A), pd(B), equal(A * B, I), then=equal(top * least, 1))
    yield by("nonnegative_eigenvalues", A)
    yield by("nonnegative_eigenvalues", B)
    yield between(A)
    yield by("order_of_inverse", A, B, top)
    yield by("least_by_order", B, top, 1)
    yield between(B)
    yield by("one_sided_inverse", A, B)
    yield by("commuting_product", A, below(B))
    yield by("psd_if_equal", A * below(B), I - least * A)
    yield by("largest_by_order", A, least, 1)
    yield by("zero_by_both_signs", top * least - 1)


@lemma("nn nn")
def commuting_product(A: Node, B: Node) -> Proof:
    """A product of two positive semidefinite matrices that commute is positive semidefinite."""
    yield given(psd(A), psd(B), equal(A * B, B * A), then=psd(A * B))
    R = sqrtm(A)
    yield by("root_slides", A, B, A)
    yield by("matrix_root", A)
    yield by("psd_if_equal", R.T * B * R, A * B)


@lemma("nn")
def eigenvalues_of_inverse(A: Node) -> Proof:
    """The extreme eigenvalues of the inverse of a positive definite A are 1 over those of A."""
    B = inverse(A)
    yield given(pd(A), then=[equal(eig_max(P) * eig_min(Q), 1) for P, Q in ((B, A), (A, B))])
    yield by("pd_relatives", A)
    yield by("largest_of_inverse", B, A)
    yield by("largest_of_inverse", A, B)


@lemma("nn")
def eigenvalues_of_square(A: Node) -> Proof:
    """Either extreme eigenvalue of A^2 is the square of A's, for a positive semidefinite A."""
    yield given(psd(A), then=[equal(f(A * A), f(A) * f(A)) for f in EITHER])
    I, x, y = identity(A.rows), eig_min(A), eig_min(A * A)
    yield by("psd_if_equal", A.T * A, A * A)
    yield by("largest_is_norm", A)
    yield by("largest_is_norm", A * A)
    yield by("spectral_gram", A)
    yield by("congruence", spectral(A.T * A), spectral(A * A))
    yield by("nonnegative_eigenvalues", A)
    yield by("nonnegative_eigenvalues", A * A)
    yield by("psd_sum", A, x * I)
    yield between(A)
    yield by("commuting_product", below(A), A + x * I)
    yield by("least_by_order", A * A, 1, x * x)
    yield by("root_is_unique", y * I, sqrt(y) * I)
    yield by("root_is_unique", A * A, A)
    yield between(A * A)
    yield by("root_is_monotone", y * I, A * A)
    yield by("psd_if_equal", sqrtm(A * A) - sqrtm(y * I), A - sqrt(y) * I)
    yield by("least_by_order", A, 1, sqrt(y))
    yield by("psd_multiple", x - sqrt(y), x + sqrt(y))
    yield by("psd_if_equal", (x - sqrt(y)) * (x + sqrt(y)), x * x - y)
    yield by("zero_by_both_signs", y - x * x)


@lemma("mm mn")
def eigenvalues_interlace(A: Node, Q: Node) -> Proof:
    """The eigenvalues of Q'AQ lie between those of A, if Q'Q = I (Cauchy)."""
    M, I = Q.T * A * Q, identity(Q.cols)
    bounds = [le(eig_max(M), eig_max(A)), le(eig_min(A), eig_min(M))]
    yield given(symmetric(A), equal(Q.T * Q, I), then=bounds)
    yield between(A)
    yield by("psd_if_equal", Q.T * above(A) * Q, eig_max(A) * I - M)
    yield by("psd_if_equal", Q.T * below(A) * Q, M - eig_min(A) * I)
    yield by("largest_by_order", M, 1, eig_max(A))
    yield by("least_by_order", M, 1, eig_min(A))


@lemma("nn nn")
def eigenvalues_of_rotated(A: Node, Q: Node) -> Proof:
    """Q'AQ has the extreme eigenvalues of A, for an orthogonal Q."""
    M, I = Q.T * A * Q, identity(Q.cols)
    yield given(symmetric(A), equal(Q.T * Q, I), then=[equal(f(M), f(A)) for f in EITHER])
    yield by("one_sided_inverse", Q.T, Q)
    yield by("eigenvalues_interlace", A, Q)
    yield by("eigenvalues_interlace", M, Q.T)
    for f in EITHER:
        yield by("congruence", f(Q * M * Q.T), f(A))
        yield by("zero_by_both_signs", f(M) - f(A))


@lemma("nn")
def det_by_eigenvalues(A: Node) -> Proof:
    """eig_min(A)^n <= det(A) <= eig_max(A)^n, for a positive semidefinite A."""
    top, least = (power(f(A), A.rows) for f in EITHER)
    yield given(psd(A), then=[le(least, det(A)), le(det(A), top)])
    I = identity(A.rows)
    yield by("nonnegative_eigenvalues", A)
    yield between(A)
    yield by("monotone_in_order", A, eig_max(A) * I)
    yield by("monotone_in_order", eig_min(A) * I, A)
    for f in EITHER:
        yield equal(det(f(A) * I), power(f(A), A.rows))


@lemma("nn nn")
def trace_by_eigenvalues(A: Node, S: Node) -> Proof:
    """eig_min(A) tr(S) <= tr(AS) <= eig_max(A) tr(S), for S >= 0. With S = xx' it is Rayleigh's."""
    bounds = [le(eig_min(A) * trace(S), trace(A * S)), le(trace(A * S), eig_max(A) * trace(S))]
    yield given(symmetric(A), psd(S), then=bounds)
    yield between(A)
    yield by("psd_pair", above(A), S)
    yield by("psd_pair", below(A), S)


@lemma("nn nn")
def square_by_eigenvalues(A: Node, S: Node) -> Proof:
    """tr(A'AS) is bounded by tr(AS) and tr(S), since A commutes with its distance to each end."""
    top, least, once, twice = eig_max(A), eig_min(A), trace(A * S), trace(A.T * A * S)
    between_ends = le(twice + top * least * trace(S), (top + least) * once)
    bounds = [le(least * once, twice), le(twice, top * once), between_ends]
    yield given(psd(A), psd(S), then=bounds)
    yield between(A)
    yield by("congruence", twice, trace(A * A * S))
    for P, Q in ((A, below(A)), (A, above(A)), (above(A), below(A))):
        yield by("commuting_product", P, Q)
        yield by("psd_pair", P * Q, S)


@lemma("nn nn")
def kantorovich(A: Node, S: Node) -> Proof:
    """4ac tr(AS) tr(A^-1 S) <= (a + c)^2 tr(S)^2, for A's extreme eigenvalues a and c."""
    a, c, B = eig_max(A), eig_min(A), inverse(A)
    x, y, z = trace(A * S), a * c * trace(B * S), (a + c) * trace(S)
    yield given(pd(A), psd(S), then=[le(x + y, z), le(4 * x * y, z * z)])
    yield between(A)
    yield by("commuting_product", above(A), below(A))
    yield by("commuting_product", B, above(A) * below(A))
    gap = (a + c) * identity(A.rows) - A - a * c * B
    yield by("psd_if_equal", B * (above(A) * below(A)), gap)
    yield by("psd_pair", gap, S)
    yield by("nonnegative_eigenvalues", A)
    yield by("psd_pair", A, S)
    yield by("psd_pair", B, S)
    yield by("psd_multiple", z - x - y, z + x + y)
    yield by("psd_sandwich", 1, x - y)
    yield by("psd_sum", (z - x - y) * (z + x + y), (x - y) * (x - y))


@lemma("nn 11 11")
def norm_by_eigenvalues(A: Node, w: Node, c: Node) -> Proof:
    """w |A|_2 <= c, if both w eig_max(A) and -w eig_min(A) are at most c."""
    top, least = eig_max(A), eig_min(A)
    yield given(symmetric(A), le(w * top, c), le(-w * least, c), then=le(w * spectral(A), c))
    yield by("absolute_cases", top + least, w, 2 * c - w * (top - least))
    yield by("norm_of_symmetric", A)
