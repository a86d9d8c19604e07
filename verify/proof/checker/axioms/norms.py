"""Axioms for norms. |A| is the Frobenius norm, |A|_2 the spectral norm, and "either" means both.

Where a rule holds in either norm, its first conclusion is the Frobenius one.
"""

from verify.language.build import *
from verify.language.node import Node
from verify.language.sizes import ONE
from verify.proof.checker.rule import Inference, always, axiom, given, require

EITHER = norm, spectral


@axiom("mn")
def triangle(S: Node) -> Inference:
    """The norm of a sum is at most the sum of the norms, in either norm."""
    require(S.op == "add", "not a sum")
    return always(*(le(N(S), add(map(N, S.children))) for N in EITHER))


@axiom("11 mn")
def norm_multiple(c: Node, A: Node) -> Inference:
    """|cA| = |c| |A|, in either norm."""
    return always(*(equal(N(c * A), each("abs", c) * N(A)) for N in EITHER))


@axiom("11 mn")
def norm_signed_multiple(c: Node, A: Node) -> Inference:
    """|cA| = |-cA| = c |A| for c >= 0, in either norm."""
    scaled = (equal(N(M), c * N(A)) for M in (c * A, -c * A) for N in EITHER)
    return given(psd(c), then=all_of(scaled))


@axiom("mn")
def norm_transpose(A: Node) -> Inference:
    """|A'| = |A|, in either norm."""
    return always(*(equal(N(A.T), N(A)) for N in EITHER))


@axiom("mk kn")
def norm_product(A: Node, B: Node) -> Inference:
    """|AB| <= |A|_2 |B| in either norm, and |AB| <= |A| |B|_2 in the Frobenius norm."""
    return always(
        *(le(N(A * B), spectral(A) * N(B)) for N in EITHER), le(norm(A * B), norm(A) * spectral(B))
    )


@axiom("nn 11")
def norm_power(A: Node, k: Node) -> Inference:
    """|A^k|_2 <= |A|_2^k, for a size k >= 0."""
    require(k.op == "size" and k.args[0].at_least(0), "not a nonnegative size")
    return always(le(spectral(power(A, k.args[0])), power(spectral(A), k.args[0])))


@axiom("mn mn")
def norm_hadamard(A: Node, B: Node) -> Inference:
    """|A o B| <= |A|_2 |B|, in either norm (Schur)."""
    return always(*(le(N(hadamard(A, B)), spectral(A) * N(B)) for N in EITHER))


@axiom("ab cd")
def norm_kronecker(A: Node, B: Node) -> Inference:
    """|A x B| = |A| |B|, in either norm."""
    return always(*(equal(N(kron(A, B)), N(A) * N(B)) for N in EITHER))


@axiom("m1 n1")
def norm_outer(u: Node, v: Node) -> Inference:
    """Either norm of uv' is the product of the lengths of u and v."""
    return always(*(equal(N(u * v.T), norm(u) * norm(v)) for N in EITHER))


@axiom("mn")
def norm_vector(u: Node) -> Inference:
    """The two norms agree on a row or a column."""
    require(ONE in u.shape, "not a row or a column")
    return always(equal(spectral(u), norm(u)))


@axiom("11")
def norm_scalar(x: Node) -> Inference:
    """Either norm of a scalar is its absolute value."""
    return always(*(equal(N(x), each("abs", x)) for N in EITHER))


@axiom("mn")
def norm_vec(A: Node) -> Inference:
    """Either norm of vec(A) is the Frobenius norm of A."""
    return always(*(equal(N(vec(A)), norm(A)) for N in EITHER))


@axiom("mn")
def spectral_below_frobenius(A: Node) -> Inference:
    """|A|_2 <= |A|, and |A|^2 <= k |A|_2^2, where k counts the rows or the columns."""
    return always(
        le(spectral(A), norm(A)),
        *(le(norm(A) * norm(A), size(k) * spectral(A) * spectral(A)) for k in A.shape),
    )


@axiom("mn")
def spectral_gram(A: Node) -> Inference:
    """|A'A|_2 = |A|_2^2, and |I|_2 = 1."""
    return always(
        equal(spectral(A.T * A), spectral(A) * spectral(A)), equal(spectral(identity(A.rows)), 1)
    )


@axiom("mn kn")
def same_gram(A: Node, B: Node) -> Inference:
    """A'A = B'B gives |A| = |B| in either norm. So an orthogonal factor changes neither."""
    return given(equal(A.T * A, B.T * B), then=all_of(equal(N(A), N(B)) for N in EITHER))


@axiom("nn")
def projector_norm(P: Node) -> Inference:
    """An orthogonal projector has spectral norm at most 1."""
    return given(equal(P.T * P, P), then=le(spectral(P), 1))


@axiom("mn")
def norm_of_blocks(M: Node) -> Inference:
    """|M|^2 is the sum of its blocks' squared norms, and at most that in the spectral norm."""
    require(M.op == "block", "not a block matrix")
    sums = [add(N(part) * N(part) for part in M.children) for N in EITHER]
    return always(equal(norm(M) * norm(M), sums[0]), le(spectral(M) * spectral(M), sums[1]))


@axiom("mn")
def norm_of_one_block(M: Node) -> Inference:
    """No block is larger than the whole matrix, in either norm."""
    require(M.op == "block", "not a block matrix")
    return always(*(le(N(part), N(M)) for N in EITHER for part in M.children))


@axiom("ab cd 11")
def spectral_of_two_blocks(A: Node, B: Node, c: Node) -> Inference:
    """If |A|_2 and |B|_2 are at most c, so are those of [A 0; 0 B] and [0 A; B 0]."""
    beside_A, beside_B = zeros(A.rows, B.cols), zeros(B.rows, A.cols)
    layouts = block([[A, beside_A], [beside_B, B]]), block([[beside_A, A], [B, beside_B]])
    both = all_of(le(spectral(M), c) for M in layouts)
    return given(le(spectral(A), c), le(spectral(B), c), then=both)


@axiom("mn mn")
def cauchy_schwarz(A: Node, B: Node) -> Inference:
    """|tr(A'B)| <= |A| |B|, in the Frobenius norm."""
    inner, bound = trace(A.T * B), norm(A) * norm(B)
    return always(le(inner, bound), le(-bound, inner), le(inner * inner, bound * bound))


@axiom("mm mn mn")
def weighted_cauchy_schwarz(S: Node, A: Node, B: Node) -> Inference:
    """tr(A'SB)^2 <= tr(A'SA) tr(B'SB), for a positive semidefinite S."""
    inner = trace(A.T * S * B)
    return given(psd(S), then=le(inner * inner, trace(A.T * S * A) * trace(B.T * S * B)))


@axiom("mn")
def zero_by_small_norm(A: Node) -> Inference:
    """A matrix whose Frobenius norm is not positive is zero."""
    return given(le(norm(A), 0), then=is_zero(A))


@axiom("nn")
def neumann(A: Node) -> Inference:
    """I - A is invertible if |A|_2 < 1."""
    return given(lt(spectral(A), 1), then=invertible(identity(A.rows) - A))
