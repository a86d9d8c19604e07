"""Lemmas on the semidefinite root, and on the nuclear norm |A|_* that it defines."""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, lemma


def polar(A: Node) -> Node:
    """The partial isometry U with A = U sqrtm(A'A)."""
    return A * pinv(sqrtm(A.T * A))


@lemma("nn nn")
def root_is_unique(A: Node, R: Node) -> Proof:
    """Only the root is positive semidefinite and squares to A."""
    yield given(psd(R), equal(R * R, A), then=equal(sqrtm(A), R))
    yield by("psd_if_equal", R.T * R, A)
    yield by("matrix_root", A)
    yield by("equal_by_squares", sqrtm(A), R)


@lemma("nn")
def definite_root(A: Node) -> Proof:
    """The root of a positive definite matrix is positive definite."""
    yield given(pd(A), then=[pd(sqrtm(A)), invertible(sqrtm(A))])
    yield by("matrix_root", A)
    yield by("one_sided_inverse", sqrtm(A), sqrtm(A) * inverse(A))
    yield by("pd_if_invertible", sqrtm(A))


@lemma("nn")
def root_of_inverse(A: Node) -> Proof:
    """The root of the inverse is the inverse of the root."""
    yield given(pd(A), then=equal(sqrtm(inverse(A)), inverse(sqrtm(A))))
    yield by("definite_root", A)
    yield by("pd_relatives", sqrtm(A))
    yield by("root_is_unique", inverse(A), inverse(sqrtm(A)))


@lemma("11 nn")
def root_multiple(c: Node, A: Node) -> Proof:
    """sqrtm(cA) = sqrt(c) sqrtm(A), for c >= 0."""
    yield given(psd(c), psd(A), then=equal(sqrtm(c * A), sqrt(c) * sqrtm(A)))
    yield by("root_is_unique", c * A, sqrt(c) * sqrtm(A))


@lemma("mm mn nn")
def root_slides(A: Node, X: Node, B: Node) -> Proof:
    """AX = XB carries over to the roots. So the root commutes with all that A commutes with."""
    R, S = sqrtm(A), sqrtm(B)
    yield given(psd(A), psd(B), equal(A * X, X * B), then=equal(R * X, X * S))
    yield by("matrix_root", A)
    yield by("matrix_root", B)
    yield by("zero_by_sylvester", R, R * X - X * S, S)
    D = R * X - X * S
    yield is_zero(D.T * R * X)
    yield is_zero(S * D.T * X)
    yield by("congruence", trace(D.T * R * X - S * D.T * X), trace(zeros(*B.shape)))
    yield by("zero_by_norm", D)


@lemma("mm mn nn")
def zero_by_sylvester(A: Node, X: Node, B: Node) -> Proof:
    """AX + XB = 0 gives AX = XB = 0, for positive semidefinite A and B."""
    yield given(psd(A), psd(B), is_zero(A * X + X * B), then=[is_zero(A * X), is_zero(X * B)])
    yield by("psd_relatives", X * B * X.T)
    yield by("congruence", trace(X.T * (A * X + X * B)), trace(zeros(*B.shape)))
    yield by("psd_if_equal", trace(X * B * X.T), -trace(X.T * A * X))
    yield by("zero_by_quadratic_form", A, X)


@lemma("mn nn")
def same_row_space(A: Node, R: Node) -> Proof:
    """A'A = R'R gives AR^+R = A."""
    yield given(equal(A.T * A, R.T * R), then=equal(A * pinv(R) * R, A))
    D = A * pinv(R) * R - A
    yield is_zero(D.T * D)
    yield by("congruence", trace(D.T * D), trace(zeros(*R.shape)))
    yield by("zero_by_norm", D)


@lemma("mn")
def polar_decomposition(A: Node) -> Proof:
    """A = UR for R = sqrtm(A'A) and U = AR^+, with |U|_2 <= 1 and |A|_* = tr(U'A)."""
    U, R = polar(A), sqrtm(A.T * A)
    yield always(equal(U * R, A), le(spectral(U), 1), equal(nuclear(A), trace(U.T * A)))
    yield by("matrix_root", A.T * A)
    yield by("same_row_space", A, R)
    yield equal(U.T * A, R)
    yield equal(U.T * U, R * pinv(R))
    yield by("pinv_projects", R)
    yield by("psd_if_equal", identity(A.cols) - R * pinv(R), identity(A.cols) - U.T * U)
    yield by("norm_by_order", U, 1)
    yield by("at_most_by_squares", spectral(U), 1)
    yield by("nuclear_is_trace", A)
    yield by("congruence", trace(U.T * A), trace(R))


@lemma("mn")
def nuclear_is_nonnegative(A: Node) -> Proof:
    """|A|_* >= 0."""
    yield always(psd(nuclear(A)))
    yield by("matrix_root", A.T * A)
    yield by("nuclear_is_trace", A)
    yield by("psd_if_equal", trace(sqrtm(A.T * A)), nuclear(A))


@lemma("nn nn")
def trace_by_norm(A: Node, S: Node) -> Proof:
    """tr(AS) <= |A|_2 tr(S), for a positive semidefinite S."""
    yield given(psd(S), then=le(trace(A * S), spectral(A) * trace(S)))
    yield by("congruence", trace(A.T * S), trace(A.T * S.T))
    yield by("symmetric_part_by_norm", A)
    yield by("psd_pair", spectral(A) * identity(A.rows) - Fraction(1, 2) * (A + A.T), S)


@lemma("mn mn 11")
def nuclear_by_bound(A: Node, B: Node, c: Node) -> Proof:
    """|B|_2 <= c gives tr(B'A) <= c |A|_*."""
    yield given(le(spectral(B), c), then=le(trace(B.T * A), c * nuclear(A)))
    U, R = polar(A), sqrtm(A.T * A)
    yield by("matrix_root", A.T * A)
    yield by("polar_decomposition", A)
    yield by("congruence", trace(B.T * U * R), trace(B.T * A))
    yield by("product_within", B.T, U, c)
    yield by("trace_by_norm", B.T * U, R)
    yield by("nuclear_is_trace", A)
    yield by("psd_multiple", c - spectral(B.T * U), trace(R))
    yield by(
        "psd_sum",
        (c - spectral(B.T * U)) * trace(R),
        spectral(B.T * U) * trace(R) - trace(B.T * U * R),
    )


@lemma("mk kn 11")
def product_within(A: Node, U: Node, c: Node) -> Proof:
    """|A'|_2 <= c and |U|_2 <= 1 give |AU|_2 <= c, and the same for U'A'."""
    bounds = [le(spectral(A * U), c), le(spectral(U.T * A.T), c)]
    yield given(le(spectral(A.T), c), le(spectral(U), 1), then=bounds)


@lemma("mn mn")
def nuclear_duality(A: Node, B: Node) -> Proof:
    """|tr(B'A)| <= |A|_* |B|_2."""
    inner, bound = trace(B.T * A), nuclear(A) * spectral(B)
    yield always(le(inner, bound), le(-bound, inner))
    yield by("nuclear_by_bound", A, B, spectral(B))
    yield by("nuclear_by_bound", A, -B, spectral(B))


@lemma("mn mn")
def nuclear_sum(A: Node, B: Node) -> Proof:
    """|A + B|_* <= |A|_* + |B|_*."""
    yield always(le(nuclear(A + B), nuclear(A) + nuclear(B)))
    yield by("nuclear_is_attained", A + B)
    yield by("nuclear_by_bound", A, polar(A + B), 1)
    yield by("nuclear_by_bound", B, polar(A + B), 1)


@lemma("mn")
def nuclear_is_attained(A: Node) -> Proof:
    """The polar factor U has |U|_2 = |U'|_2 <= 1 and tr(U'A) = |A|_*."""
    U = polar(A)
    yield always(le(spectral(U), 1), le(spectral(U.T), 1), le(nuclear(A), trace(U.T * A)))
    yield by("polar_decomposition", A)
    yield by("norm_transpose", U)


@lemma("mn")
def nuclear_transpose(A: Node) -> Proof:
    """|A'|_* = |A|_*."""
    yield always(equal(nuclear(A.T), nuclear(A)))
    for M in (A, A.T):
        yield by("nuclear_is_attained", M)
        yield by("nuclear_by_bound", M.T, polar(M).T, 1)
    yield by("zero_by_both_signs", nuclear(A.T) - nuclear(A))


@lemma("11 mn")
def nuclear_multiple(c: Node, A: Node) -> Proof:
    """|cA|_* = |c| |A|_*."""
    yield always(equal(nuclear(c * A), each("abs", c) * nuclear(A)))
    R = each("abs", c) * sqrtm(A.T * A)
    yield by("root_is_unique", (c * A).T * (c * A), R)
    yield by("nuclear_is_trace", A)
    yield by("nuclear_is_trace", c * A)


@lemma("mk kn")
def nuclear_of_left_factor(A: Node, B: Node) -> Proof:
    """|AB|_* <= |A|_2 |B|_*."""
    yield always(le(nuclear(A * B), spectral(A) * nuclear(B)))
    yield by("nuclear_is_attained", A * B)
    yield by("product_within", A.T, polar(A * B), spectral(A))
    yield by("nuclear_by_bound", B, A.T * polar(A * B), spectral(A))


@lemma("mk kn mn")
def inner_by_factors(A: Node, B: Node, U: Node) -> Proof:
    """tr(U'AB) <= |A| |B|, if |U|_2 <= 1."""
    yield given(le(spectral(U), 1), then=le(trace(U.T * A * B), norm(A) * norm(B)))
    yield by("cauchy_schwarz", A.T * U, B)
    yield le(norm(A.T * U), norm(A))


@lemma("mk kn")
def nuclear_product(A: Node, B: Node) -> Proof:
    """|AB|_* is at most |A|_2 |B|_*, |A|_* |B|_2, |A| |B| and (|A|^2 + |B|^2)/2."""
    a, c = norm(A), norm(B)
    bounds = (
        spectral(A) * nuclear(B),
        nuclear(A) * spectral(B),
        a * c,
        Fraction(1, 2) * (a * a + c * c),
    )
    yield always(*(le(nuclear(A * B), bound) for bound in bounds))
    yield by("nuclear_of_left_factor", A, B)
    yield by("nuclear_of_left_factor", B.T, A.T)
    yield by("nuclear_transpose", A)
    yield by("nuclear_transpose", A * B)
    yield by("nuclear_is_attained", A * B)
    yield by("inner_by_factors", A, B, polar(A * B))
    yield by("psd_sandwich", 1, a - c)


@lemma("mk kn")
def nuclear_isometry(Q: Node, A: Node) -> Proof:
    """Q'Q = I gives |QA|_* = |A|_*."""
    yield given(equal(Q.T * Q, identity(Q.cols)), then=equal(nuclear(Q * A), nuclear(A)))
    yield by("congruence", sqrtm((Q * A).T * (Q * A)), sqrtm(A.T * A))
    yield by("nuclear_is_trace", A)
    yield by("nuclear_is_trace", Q * A)


@lemma("nn")
def nuclear_of_semidefinite(A: Node) -> Proof:
    """The nuclear norm of a positive semidefinite matrix is its trace."""
    yield given(psd(A), then=equal(nuclear(A), trace(A)))
    yield by("root_is_unique", A.T * A, A)
    yield by("nuclear_is_trace", A)


@lemma("mn")
def nuclear_above_frobenius(A: Node) -> Proof:
    """|A|_2 <= |A| <= |A|_*, and |A|^2 <= |A|_* |A|_2."""
    x, s = nuclear(A), spectral(A)
    yield always(le(norm(A), x), le(s, x), le(norm(A) * norm(A), x * s))
    yield by("nuclear_duality", A, A)
    R = sqrtm(A.T * A)
    yield by("matrix_root", A.T * A)
    yield by("same_gram", A, R)
    yield by("norm_below_trace", R)
    yield by("nuclear_is_trace", A)


@lemma("mn")
def nuclear_by_rank(A: Node) -> Proof:
    """|A|_*^2 <= rank(A) |A|^2, and |A|_* <= rank(A) |A|_2."""
    x, r, P = nuclear(A), rank(A), A * pinv(A)
    yield always(le(x * x, r * norm(A) * norm(A)), le(x, r * spectral(A)))
    yield by("congruence", nuclear(P * A), x)
    yield by("rank_is_trace", A)
    yield by("pinv_projects", A)
    yield by("nuclear_of_semidefinite", P)
    yield equal(norm(P) * norm(P), r)
    yield by("nuclear_product", P, A)
    yield by("nuclear_is_nonnegative", A)
    yield by("psd_multiple", norm(P) * norm(A) - x, norm(P) * norm(A) + x)


@lemma("nn")
def slope_of_root(A: Node) -> Proof:
    """X = R^-1 / 2 solves RX + XR = I, for the root R of a positive definite matrix."""
    R, I = sqrtm(A), identity(A.rows)
    K, X = kron(R, I) + kron(I, R), Fraction(1, 2) * inverse(R)
    yield given(pd(A), invertible(K), then=equal(inverse(K) * vec(I), vec(X)))
    yield by("definite_root", A)
    yield equal(K * vec(X), vec(I))
