"""Lemmas on quadratic forms and Schur complements."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("nn nm nm")
def completed_square(S: Node, Z: Node, L: Node) -> Proof:
    """Z'SZ + Z'L + L'Z is at least -L'S^-1 L, for a positive definite S."""
    square = Z.T * S * Z + Z.T * L + L.T * Z + L.T * inverse(S) * L
    yield given(pd(S), then=psd(square))
    root = Z + inverse(S) * L
    yield by("psd_if_equal", root.T * S * root, square)


@lemma("mm nn nm")
def schur_swap(C: Node, S: Node, L: Node) -> Proof:
    """If C, S and one Schur complement of [C L'; L S] are positive definite, so is the other."""
    N, M = S - L * inverse(C) * L.T, C - L.T * inverse(S) * L
    yield given(pd(C), pd(S), pd(N), then=pd(M))
    Z, undo = inverse(S) * L, inverse(C) * L.T
    rest = identity(C.rows) - undo * Z
    yield by("psd_sum", rest.T * C * rest, Z.T * N * Z)
    yield by("psd_if_equal", rest.T * C * rest + Z.T * N * Z, M)
    yield by("woodbury_invertible", C, L.T, S, L)
    yield by("pd_if_invertible", M)


@lemma("mm mn nn nm")
def woodbury_invertible(C: Node, U: Node, S: Node, V: Node) -> Proof:
    """If C, S and one Schur complement of [C U; V S] are invertible, so is the other."""
    N, M = S - V * inverse(C) * U, C - U * inverse(S) * V
    yield given(invertible(C), invertible(S), invertible(N), then=invertible(M))
    yield by("one_sided_inverse", M, inverse(C) + inverse(C) * U * inverse(N) * V * inverse(C))


@lemma("nn nm mm")
def pd_blocks(A: Node, B: Node, D: Node) -> Proof:
    """[A B; B' D] is positive definite if A and its Schur complement are."""
    N, M = D - B.T * inverse(A) * B, block([[A, B], [B.T, D]])
    yield given(pd(A), pd(N), then=pd(M))
    top = block([[identity(A.rows), inverse(A) * B]])
    bottom = block([[zeros(*B.T.shape), identity(D.rows)]])
    yield by("psd_sum", top.T * A * top, bottom.T * N * bottom)
    yield by("psd_if_equal", top.T * A * top + bottom.T * N * bottom, M)
    yield by("det_schur", A, B, B.T, D)
    yield by("pd_multiple", det(A), det(N))
    yield by("pd_if_equal", det(A) * det(N), det(M))
    yield by("invertible_by_determinant", M)
    yield by("pd_if_invertible", M)


@lemma("nn nm mn mm")
def invertible_blocks(A: Node, B: Node, C: Node, D: Node) -> Proof:
    """[A B; C D] is invertible if A and its Schur complement are."""
    N, M = D - C * inverse(A) * B, block([[A, B], [C, D]])
    yield given(invertible(A), invertible(N), then=invertible(M))
    yield by("det_schur", A, B, C, D)
    yield by("invertible_product", det(A), det(N))
    yield by("invertible_if_equal", det(A) * det(N), det(M))
    yield by("invertible_by_determinant", M)


@lemma("nn mm mn")
def psd_update(P: Node, S: Node, H: Node) -> Proof:
    """P - PH'S^-1 HP is positive semidefinite if P is, and S is definite and at least HPH'."""
    R, M = S - H * P * H.T, P - P * H.T * inverse(S) * H * P
    yield given(psd(P), pd(S), psd(R), then=psd(M))
    gain = inverse(S) * H * P
    rest = identity(P.rows) - H.T * gain
    yield by("psd_sum", rest.T * P * rest, gain.T * R * gain)
    yield by("psd_if_equal", rest.T * P * rest + gain.T * R * gain, M)
