"""Lemmas on the pseudo-inverse A^+ and the rank."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("mn")
def normal_equations(A: Node) -> Proof:
    """A'AA^+ = A^+AA' = A', and A^+ keeps the same identities with A."""
    P = pinv(A)
    yield always(
        equal(A.T * A * P, A.T),
        equal(P * A * A.T, A.T),
        equal(P * P.T * A.T, P),
        equal(A.T * P.T * P, P),
    )


@lemma("mn")
def pinv_projects(A: Node) -> Proof:
    """The projectors AA^+ and A^+A lie between 0 and I, in the semidefinite order."""
    parts = [Q for P in (A * pinv(A), pinv(A) * A) for Q in (P, identity(P.rows) - P)]
    yield always(*map(psd, parts))
    for Q in parts:
        yield by("psd_if_equal", Q.T * Q, Q)


@lemma("mn")
def pinv_twice(A: Node) -> Proof:
    """The pseudo-inverse of A^+ is A."""
    yield always(equal(pinv(pinv(A)), A))
    yield by("penrose_unique", pinv(A), A)


@lemma("mn")
def pinv_of_gram(A: Node) -> Proof:
    """(A'A)^+ = A^+ A^+'."""
    yield always(equal(pinv(A.T * A), pinv(A) * pinv(A).T))
    yield by("penrose_unique", A.T * A, pinv(A) * pinv(A).T)


@lemma("11 mn")
def pinv_multiple(c: Node, A: Node) -> Proof:
    """(cA)^+ = A^+ / c, for c other than 0."""
    yield given(invertible(c), then=equal(pinv(c * A), inverse(c) * pinv(A)))
    yield by("penrose_unique", c * A, inverse(c) * pinv(A))


@lemma("ab cd")
def pinv_kronecker(A: Node, B: Node) -> Proof:
    """The pseudo-inverse of a Kronecker product is that of each factor, and ranks multiply."""
    K, P = kron(A, B), kron(pinv(A), pinv(B))
    yield always(equal(pinv(K), P), equal(rank(K), rank(A) * rank(B)))
    yield by("penrose_unique", K, P)
    yield by("rank_by_inner_inverse", K, P)
    yield by("congruence", trace(K * P), trace(kron(A * pinv(A), B * pinv(B))))
    yield by("kron_trace", A * pinv(A), B * pinv(B))
    yield by("rank_is_trace", A)
    yield by("rank_is_trace", B)


@lemma("nn")
def pinv_of_invertible(A: Node) -> Proof:
    """An invertible matrix has A^+ = A^-1, and full rank."""
    yield given(invertible(A), then=[equal(pinv(A), inverse(A)), equal(rank(A), size(A.rows))])
    yield by("penrose_unique", A, inverse(A))
    yield by("rank_is_trace", A)


@lemma("mn")
def pinv_of_independent_columns(A: Node) -> Proof:
    """If A'A is invertible, then A^+ = (A'A)^-1 A', and A has full column rank."""
    left_inverse = inverse(A.T * A) * A.T
    conclusions = [equal(pinv(A), left_inverse), equal(rank(A), size(A.cols))]
    yield given(invertible(A.T * A), then=conclusions)
    yield by("penrose_unique", A, left_inverse)
    yield by("rank_by_inner_inverse", A, left_inverse)


@lemma("nn")
def pinv_semidefinite(A: Node) -> Proof:
    """The pseudo-inverse of a positive semidefinite matrix is positive semidefinite."""
    yield given(psd(A), then=psd(pinv(A)))
    yield by("psd_if_equal", pinv(A).T * A * pinv(A), pinv(A))


@lemma("mn nm")
def rank_by_inner_inverse(A: Node, G: Node) -> Proof:
    """AGA = A gives rank(A) = tr(AG). So the rank of a projector is its trace."""
    yield given(equal(A * G * A, A), then=equal(rank(A), trace(A * G)))
    yield by("rank_is_trace", A)
    yield by("penrose", A)
    yield by("congruence", trace(A * pinv(A) * A * G), trace(A * G))
    yield by("congruence", trace(A * G * A * pinv(A)), trace(A * pinv(A)))


@lemma("mn")
def rank_limits(A: Node) -> Proof:
    """The rank lies between 0 and each side, and is that of the transpose."""
    r = rank(A)
    yield always(psd(r), *(le(r, size(side)) for side in A.shape), equal(rank(A.T), r))
    yield by("pinv_projects", A)
    for M in (A, A.T):
        yield by("rank_is_trace", M)
    for Q in (A * pinv(A), identity(A.rows) - A * pinv(A), identity(A.cols) - pinv(A) * A):
        yield by("psd_relatives", Q)


@lemma("mn")
def independent_columns(A: Node) -> Proof:
    """At full column rank A^+A = I, and A'A is positive definite."""
    I, P = identity(A.cols), pinv(A)
    yield given(le(size(A.cols), rank(A)), then=[equal(P * A, I), pd(A.T * A)])
    yield by("rank_is_trace", A)
    yield by("pinv_projects", A)
    yield by("zero_by_quadratic_form", I - P * A, I)
    yield by("normal_equations", A)
    yield by("one_sided_inverse", A.T * A, P * P.T)


@lemma("mn")
def zero_by_rank(A: Node) -> Proof:
    """A matrix of rank 0 is zero."""
    yield given(le(rank(A), 0), then=is_zero(A))
    yield by("rank_is_trace", A)
    yield by("pinv_projects", A)
    yield by("zero_by_quadratic_form", A * pinv(A), identity(A.rows))


@lemma("mk kn")
def rank_of_left_factor(A: Node, B: Node) -> Proof:
    """rank(AB) <= rank(A), and the projectors on the two ranges differ by a projector."""
    P, Q = A * pinv(A), A * B * pinv(A * B)
    yield always(le(rank(A * B), rank(A)), equal(rank(P - Q), rank(A) - rank(A * B)))
    yield equal(P * Q, Q)
    yield equal(Q * P, Q)
    yield by("rank_by_inner_inverse", P - Q, identity(A.rows))
    yield by("rank_is_trace", A)
    yield by("rank_is_trace", A * B)
    yield by("rank_limits", P - Q)


@lemma("mk kn")
def rank_product(A: Node, B: Node) -> Proof:
    """The rank of a product is at most that of each factor."""
    yield always(le(rank(A * B), rank(A)), le(rank(A * B), rank(B)))
    yield by("rank_of_left_factor", A, B)
    yield by("rank_of_left_factor", B.T, A.T)
    yield by("rank_limits", B)
    yield by("rank_limits", A * B)


@lemma("mn mn")
def rank_sum(A: Node, B: Node) -> Proof:
    """rank(A + B) <= rank(A) + rank(B)."""
    yield always(le(rank(A + B), rank(A) + rank(B)))
    yield by("rank_of_projected_sum", A, B, (identity(A.rows) - A * pinv(A)) * B)
    yield by("rank_product", identity(A.rows) - A * pinv(A), B)


@lemma("mn mn mn")
def rank_of_projected_sum(A: Node, B: Node, C: Node) -> Proof:
    """rank(A + B) <= rank(A) + rank(C), where C is the part of B outside the range of A."""
    P, Q = A * pinv(A), C * pinv(C)
    yield given(equal(C, (identity(A.rows) - P) * B), then=le(rank(A + B), rank(A) + rank(C)))
    yield equal(P * C, zeros(*C.shape))
    yield is_zero(P * Q)
    yield is_zero(Q * P)
    yield is_zero(Q * A)
    yield equal(Q * B, C)
    yield by("rank_by_inner_inverse", P + Q, identity(A.rows))
    yield by("congruence", rank((P + Q) * (A + B)), rank(A + B))
    yield by("rank_is_trace", A)
    yield by("rank_is_trace", C)
    yield by("rank_product", P + Q, A + B)


@lemma("ab bc cd")
def rank_of_three(A: Node, B: Node, C: Node) -> Proof:
    """rank(AB) + rank(BC) <= rank(B) + rank(ABC) (Frobenius)."""
    yield always(le(rank(A * B) + rank(B * C), rank(B) + rank(A * B * C)))
    Q = B * C * pinv(B * C)
    D = B * pinv(B) - Q
    yield by("congruence", rank(A * Q * B + A * D * B), rank(A * B))
    yield by("rank_sum", A * Q * B, A * D * B)
    yield by("rank_product", A * B * C, pinv(B * C) * B)
    yield by("rank_product", A * D, B)
    yield by("rank_product", A, D)
    yield by("rank_of_left_factor", B, C)


@lemma("mk kn")
def rank_from_below(A: Node, B: Node) -> Proof:
    """rank(A) + rank(B) <= k + rank(AB), where k is the inner size (Sylvester)."""
    yield always(le(rank(A) + rank(B), size(A.cols) + rank(A * B)))
    yield by("rank_of_three", A, identity(A.cols), B)
    yield by("rank_limits", identity(A.cols))


@lemma("11 mn")
def rank_multiple(c: Node, A: Node) -> Proof:
    """rank(cA) = rank(A), for c other than 0."""
    yield given(invertible(c), then=equal(rank(c * A), rank(A)))
    yield by("rank_by_inner_inverse", c * A, inverse(c) * pinv(A))
    yield by("rank_is_trace", A)


@lemma("mn")
def rank_relatives(A: Node) -> Proof:
    """A'A, A^+ and A^+A have the rank of A."""
    P = pinv(A)
    yield always(*(equal(rank(M), rank(A)) for M in (A.T * A, P, P * A)))
    yield by("normal_equations", A)
    yield by("congruence", trace(A.T * A * P * P.T), trace(P * A))
    yield by("rank_by_inner_inverse", A.T * A, P * P.T)
    yield by("rank_by_inner_inverse", P, A)
    yield by("rank_by_inner_inverse", P * A, identity(A.cols))
    yield by("rank_is_trace", A)


@lemma("nn nn")
def rank_is_monotone(A: Node, B: Node) -> Proof:
    """0 <= A <= B in the semidefinite order gives AB^+B = A, and rank(A) <= rank(B)."""
    yield given(psd(A), psd(B - A), then=[equal(A * pinv(B) * B, A), le(rank(A), rank(B))])
    Q = identity(A.rows) - pinv(B) * B
    yield by("psd_sandwich", B - A, Q)
    yield by("psd_relatives", Q.T * (B - A) * Q)
    yield by("congruence", trace(Q.T * (B - A) * Q), trace(-(Q.T * A * Q)))
    yield by("psd_if_equal", trace(Q.T * (B - A) * Q), -trace(Q.T * A * Q))
    yield by("zero_by_quadratic_form", A, Q)
    yield by("congruence", rank(A * pinv(B) * B), rank(A))
    yield by("rank_product", A * pinv(B), B)


@lemma("mn")
def norm_by_rank(A: Node) -> Proof:
    """|A|^2 <= rank(A) |A|_2^2."""
    s, P = spectral(A), pinv(A) * A
    yield always(le(norm(A) * norm(A), rank(A) * s * s))
    yield by("rank_is_trace", A)
    yield by("pinv_projects", A)
    yield by("order_by_norm", A)
    yield by("psd_pair", s * s * identity(A.cols) - A.T * A, P)
    yield by("congruence", trace(A.T * A * P), trace(A.T * A))


@lemma("nn")
def singular_by_rank(A: Node) -> Proof:
    """A square matrix whose rank is not full is singular."""
    yield given(lt(rank(A), size(A.rows)), then=equal(det(A), 0))
    Q = identity(A.rows) - pinv(A) * A
    yield by("det_kernel", A, Q)
    yield by("congruence", trace(det(A) * Q), trace(zeros(*A.shape)))
    yield by("rank_is_trace", A)


@lemma("mn")
def rank_of_nonzero(A: Node) -> Proof:
    """A matrix other than 0 has a rank of at least 1."""
    yield given(pd(norm(A)), then=le(1, rank(A)))
    yield by("rank_limits", A)
    yield by("norm_by_rank", A)
    yield le(norm(A) * norm(A), rank(A) * norm(A) * norm(A))


@lemma("mm mn")
def rank_of_sandwich(S: Node, A: Node) -> Proof:
    """rank(A'SA) = rank(SA), for a positive semidefinite S."""
    yield given(psd(S), then=equal(rank(A.T * S * A), rank(S * A)))
    R = sqrtm(S)
    yield by("matrix_root", S)
    yield by("rank_relatives", R * A)
    yield by("congruence", rank((R * A).T * (R * A)), rank(A.T * S * A))
    yield by("congruence", rank(R * (R * A)), rank(S * A))
    yield by("rank_product", R, R * A)
    yield by("rank_product", A.T, S * A)
    yield by("zero_by_both_signs", rank(A.T * S * A) - rank(S * A))


@lemma("nn")
def trace_by_rank(A: Node) -> Proof:
    """tr(A)^2 <= rank(A) tr(A'A)."""
    yield always(le(trace(A) * trace(A), rank(A) * trace(A.T * A)))
    P = A * pinv(A)
    yield by("normal_equations", A)
    yield by("congruence", trace(P.T * A), trace(A))
    yield by("congruence", trace(P.T * P), trace(P))
    yield by("rank_is_trace", A)
    yield by("weighted_cauchy_schwarz", identity(A.rows), P, A)


@lemma("mn mk")
def projection_shortens(A: Node, B: Node) -> Proof:
    """The parts of B inside and outside the range of A are no longer than B."""
    parts = A * pinv(A), identity(A.rows) - A * pinv(A)
    yield always(*(le(norm(P * B), norm(B)) for P in parts))
    for P in parts:
        yield by("projector_norm", P)
        yield by("norm_product", P, B)


@lemma("mn nm")
def rank_of_swapped(A: Node, B: Node) -> Proof:
    """I - AB and I - BA fall short of full rank by the same number."""
    M, N = identity(A.rows) - A * B, identity(A.cols) - B * A
    yield always(equal(size(A.rows) - rank(M), size(A.cols) - rank(N)))
    yield by("rank_by_inner_inverse", M, identity(A.rows) + A * pinv(N) * B)
    yield by("rank_is_trace", N)
    yield by("congruence", trace(N * pinv(N) * N), trace(N))


@lemma("aa ac ba bc bc")
def rank_by_schur(A: Node, B: Node, C: Node, D: Node, S: Node) -> Proof:
    """rank [A B; C D] = rank(A) + rank(S), for the Schur complement S (Guttman)."""
    M, V, P = block([[A, B], [C, D]]), inverse(A), pinv(S)
    premises = invertible(A), equal(D, S + C * V * B)
    yield given(*premises, then=equal(rank(M), size(A.rows) + rank(S)))
    G = block([[V + V * B * P * C * V, -(V * B * P)], [-(P * C * V), P]])
    yield by("rank_by_inner_inverse", M, G)
    yield equal(trace(M * G), size(A.rows) + trace(S * P))
    yield by("rank_is_trace", S)
