"""Axioms that define the rank, the semidefinite root, extreme eigenvalues and the nuclear norm."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, always, axiom, given


@axiom("mn")
def rank_is_trace(A: Node) -> Inference:
    """The rank is the trace of the projector AA^+."""
    return always(equal(rank(A), trace(A * pinv(A))))


@axiom("nn")
def matrix_root(A: Node) -> Inference:
    """The root of a positive semidefinite matrix is positive semidefinite, and squares to it."""
    return given(psd(A), then=[equal(sqrtm(A) * sqrtm(A), A), psd(sqrtm(A))])


@axiom("nn nn")
def root_is_monotone(A: Node, B: Node) -> Inference:
    """0 <= A <= B in the semidefinite order carries over to the roots (Loewner)."""
    return given(psd(A), psd(B - A), then=psd(sqrtm(B) - sqrtm(A)))


@axiom("nn")
def order_by_eigenvalues(A: Node) -> Inference:
    """A symmetric matrix lies between its extreme eigenvalues, which are eigenvalues."""
    I = identity(A.rows)
    gaps = eig_max(A) * I - A, A - eig_min(A) * I
    return given(equal(A.T, A), then=[*map(psd, gaps), *(equal(det(gap), 0) for gap in gaps)])


@axiom("nn 11")
def eigenvalues_by_order(A: Node, c: Node) -> Inference:
    """A <= cI in the semidefinite order gives eig_max(A) <= c, and -c <= eig_min(-A)."""
    return given(psd(c * identity(A.rows) - A), then=[le(eig_max(A), c), le(-c, eig_min(-A))])


@axiom("mn")
def nuclear_is_trace(A: Node) -> Inference:
    """The nuclear norm is the trace of the root of A'A."""
    return always(equal(nuclear(A), trace(sqrtm(A.T * A))))


@axiom("nn nn")
def det_is_superadditive(A: Node, B: Node) -> Inference:
    """det(A) + det(B) <= det(A + B), for positive semidefinite A and B (Minkowski)."""
    return given(psd(A), psd(B), then=le(det(A) + det(B), det(A + B)))


@axiom("mn")
def nonzero_has_length(A: Node) -> Inference:
    """A matrix other than 0 has a positive norm."""
    return given(Node("not", is_zero(A)), then=pd(norm(A)))


@axiom("nn")
def singular_lacks_rank(A: Node) -> Inference:
    """A singular matrix has a rank of at most n - 1."""
    return given(equal(det(A), 0), then=le(rank(A) + 1, size(A.rows)))
