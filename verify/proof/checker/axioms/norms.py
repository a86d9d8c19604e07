"""Axioms for norms. |A| is the Frobenius norm, |A|_2 the spectral norm, and "either" means both.

Where a rule holds in either norm, its first conclusion is the Frobenius one.
"""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, always, axiom, require

EITHER = norm, spectral


@axiom("mn")
def triangle(S: Node) -> Inference:
    """The norm of a sum is at most the sum of the norms, in either norm."""
    require(S.op == "add", "not a sum")
    return always(*(le(N(S), add(map(N, S.children))) for N in EITHER))


@axiom("nn 11")
def norm_power(A: Node, k: Node) -> Inference:
    """|A^k|_2 <= |A|_2^k, for a size k >= 0."""
    require(k.op == "size" and k.args[0].at_least(0), "not a nonnegative size")
    return always(le(spectral(power(A, k.args[0])), power(spectral(A), k.args[0])))


@axiom("mn mn")
def norm_hadamard(A: Node, B: Node) -> Inference:
    """|A o B| <= |A|_2 |B|, in either norm (Schur)."""
    return always(*(le(N(hadamard(A, B)), spectral(A) * N(B)) for N in EITHER))


@axiom("mn")
def spectral_below_frobenius(A: Node) -> Inference:
    """|A|_2 <= |A|, and |A|^2 <= k |A|_2^2, where k counts the rows or the columns."""
    return always(
        le(spectral(A), norm(A)),
        *(le(norm(A) * norm(A), size(k) * spectral(A) * spectral(A)) for k in A.shape),
    )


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
