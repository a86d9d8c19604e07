"""Lemmas on the Frobenius norm |A| and the spectral norm |A|_2. "Either" lists them in turn."""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.axioms.norms import EITHER
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("11 mn")
def norm_multiple(c: Node, A: Node) -> Proof:
    """|cA| = |c| |A|, in either norm."""
    yield always(*(equal(N(c * A), each("abs", c) * N(A)) for N in EITHER))
    s, t = spectral(A), spectral(c * A)
    yield by("norm_by_order", c * A, c * c * s * s)
    yield by("norm_by_scaled_order", A, c * c, t * t)


@lemma("11 mn")
def norm_signed_multiple(c: Node, A: Node) -> Proof:
    """|cA| = |-cA| = c |A| for c >= 0, in either norm."""
    scaled = (equal(N(M), c * N(A)) for M in (c * A, -c * A) for N in EITHER)
    yield given(psd(c), then=all_of(scaled))


@lemma("mk kn")
def norm_of_left_factor(A: Node, B: Node) -> Proof:
    """|AB| <= |A|_2 |B|, in either norm."""
    s, t = spectral(A), spectral(B)
    yield always(*(le(N(A * B), s * N(B)) for N in EITHER))
    gap = s * s * identity(A.cols) - A.T * A
    yield by("psd_relatives", B.T * gap * B)
    yield by("psd_multiple", s * s, t * t * identity(B.cols) - B.T * B)
    yield by("norm_by_order", A * B, s * s * t * t)


@lemma("mn")
def norm_transpose(A: Node) -> Proof:
    """|A'| = |A|, in either norm."""
    yield always(*(equal(N(A.T), N(A)) for N in EITHER))
    for M in (A, A.T):
        yield by("symmetric_part_by_norm", M.T * M)
        yield by("norm_of_left_factor", M.T, M)


@lemma("mk kn")
def norm_product(A: Node, B: Node) -> Proof:
    """|AB| <= |A|_2 |B| in either norm, and |AB| <= |A| |B|_2 in the Frobenius norm."""
    yield always(
        *(le(N(A * B), spectral(A) * N(B)) for N in EITHER), le(norm(A * B), norm(A) * spectral(B))
    )
    yield by("norm_of_left_factor", A, B)
    yield by("norm_of_left_factor", B.T, A.T)


@lemma("mn", {"u": symbol("u", "n")}, {"u": symbol("u", 1, "n")})
def norm_vector(u: Node) -> Proof:
    """The two norms agree on a row or a column."""
    yield always(equal(spectral(u), norm(u)))
    yield by("at_most_by_squares", norm(u), spectral(u))


@lemma("11")
def norm_scalar(x: Node) -> Proof:
    """Either norm of a scalar is its absolute value."""
    yield always(*(equal(N(x), each("abs", x)) for N in EITHER))


@lemma("mn")
def norm_vec(A: Node) -> Proof:
    """Either norm of vec(A) is the Frobenius norm of A."""
    yield always(*(equal(N(vec(A)), norm(A)) for N in EITHER))


@lemma("mn kn")
def same_gram(A: Node, B: Node) -> Proof:
    """A'A = B'B gives |A| = |B| in either norm. So an orthogonal factor changes neither."""
    yield given(equal(A.T * A, B.T * B), then=all_of(equal(N(A), N(B)) for N in EITHER))
    yield by("order_by_norm", A)
    yield by("order_by_norm", B)


@lemma("m1 n1")
def norm_outer(u: Node, v: Node) -> Proof:
    """Either norm of uv' is the product of the lengths of u and v."""
    yield always(*(equal(N(u * v.T), norm(u) * norm(v)) for N in EITHER))
    yield by("same_gram", u * v.T, norm(u) * v.T)


@lemma("mn")
def spectral_gram(A: Node) -> Proof:
    """|A'A|_2 = |A|_2^2, and |I|_2 = 1."""
    I = identity(A.rows)
    yield always(equal(spectral(A.T * A), spectral(A) * spectral(A)), equal(spectral(I), 1))
    yield by("symmetric_part_by_norm", A.T * A)
    yield by("norm_of_left_factor", A.T, A)
    yield by("norm_by_order", I, 1)
    yield by("psd_relatives", spectral(I) * spectral(I) * I - I)
    yield by("zero_by_both_signs", spectral(I) * spectral(I) - 1)


@lemma("nn")
def projector_norm(P: Node) -> Proof:
    """An orthogonal projector has spectral norm at most 1."""
    yield given(equal(P.T * P, P), then=le(spectral(P), 1))
    Q = identity(P.rows) - P
    yield by("psd_if_equal", Q.T * Q, identity(P.rows) - P.T * P)
    yield by("at_most_by_squares", spectral(P), 1)


@lemma("mn 11")
def order_by_norm_bound(A: Node, c: Node) -> Proof:
    """|A|_2 <= c gives A'A <= c^2 I, in the semidefinite order."""
    s, I = spectral(A), identity(A.cols)
    yield given(le(s, c), then=psd(c * c * I - A.T * A))
    yield le(s * s, c * c)


@lemma("ab cd 11")
def spectral_of_two_blocks(A: Node, B: Node, c: Node) -> Proof:
    """If |A|_2 and |B|_2 are at most c, so are those of [A 0; 0 B] and [0 A; B 0]."""
    beside_A, beside_B = zeros(A.rows, B.cols), zeros(B.rows, A.cols)
    layouts = block([[A, beside_A], [beside_B, B]]), block([[beside_A, A], [B, beside_B]])
    both = all_of(le(spectral(M), c) for M in layouts)
    yield given(le(spectral(A), c), le(spectral(B), c), then=both)
    yield by("order_by_norm_bound", A, c)
    yield by("order_by_norm_bound", B, c)
    for M, (P, Q) in zip(layouts, [(A, B), (B, A)], strict=True):
        E, F = slot(M.cols, 0, P.cols), slot(M.cols, P.cols, Q.cols)
        gaps = [S * (c * c * identity(X.cols) - X.T * X) * S.T for S, X in ((E, P), (F, Q))]
        yield by("psd_if_equal", add(gaps), c * c * identity(M.cols) - M.T * M)


@lemma("mm mn mn")
def weighted_cauchy_schwarz(S: Node, A: Node, B: Node) -> Proof:
    """tr(A'SB)^2 <= tr(A'SA) tr(B'SB), for a positive semidefinite S."""
    inner = trace(A.T * S * B)
    yield given(psd(S), then=le(inner * inner, trace(A.T * S * A) * trace(B.T * S * B)))
    p, q = trace(A.T * S * A), trace(B.T * S * B)
    for X in (A, B, p * B - inner * A, (q + 1) * A - inner * B):
        yield by("psd_sandwich", S, X)
        yield by("psd_relatives", X.T * S * X)
    yield equal(trace(B.T * S * A), inner)
    yield by("psd_multiple", q + 1, inner * inner)
    yield by("psd_multiple", p, q)
    yield by("nonpositive_by_cases", inner * inner - p * q, p, (q + 1) * (q + 1))


@lemma("mn mn")
def cauchy_schwarz(A: Node, B: Node) -> Proof:
    """|tr(A'B)| <= |A| |B|, in the Frobenius norm."""
    inner, bound = trace(A.T * B), norm(A) * norm(B)
    yield always(le(inner, bound), le(-bound, inner), le(inner * inner, bound * bound))
    yield by("weighted_cauchy_schwarz", identity(A.rows), A, B)
    yield by("at_most_by_squares", -inner, bound)


@lemma("mn")
def zero_by_small_norm(A: Node) -> Proof:
    """A matrix whose Frobenius norm is not positive is zero."""
    yield given(le(norm(A), 0), then=is_zero(A))
    yield by("zero_by_both_signs", norm(A))


@lemma("nn")
def neumann(A: Node) -> Proof:
    """I - A is invertible if |A|_2 < 1."""
    yield given(lt(spectral(A), 1), then=invertible(identity(A.rows) - A))
    I, e = identity(A.rows), 1 - spectral(A)
    D, gap = I - A - e * I, spectral(A) * I - Fraction(1, 2) * (A + A.T)
    yield by("symmetric_part_by_norm", A)
    yield by("pd_sum", e * e * I, D.T * D + 2 * e * gap)
    yield by("invertible_factors", (I - A).T, I - A)
