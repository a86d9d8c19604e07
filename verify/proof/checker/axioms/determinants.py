"""Axioms for determinants."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, always, axiom, given, require

MAX_EXPLICIT_SIZE = 6


@axiom("nn nn")
def det_product(A: Node, B: Node) -> Inference:
    """det(AB) = det(A) det(B), and det(I) = 1."""
    return always(equal(det(A * B), det(A) * det(B)), equal(det(identity(A.rows)), 1))


@axiom("nn")
def det_transpose(A: Node) -> Inference:
    """det(A') = det(A)."""
    return always(equal(det(A.T), det(A)))


@axiom("nn nm mn mm")
def det_triangular(A: Node, B: Node, C: Node, D: Node) -> Inference:
    """A block triangular matrix has the product of its diagonal blocks' determinants."""
    upper, lower = block([[A, B], [zeros(*C.shape), D]]), block([[A, zeros(*B.shape)], [C, D]])
    return always(equal(det(upper), det(A) * det(D)), equal(det(lower), det(A) * det(D)))


@axiom("nn nn nn nn")
def det_commuting_blocks(A: Node, B: Node, C: Node, D: Node) -> Inference:
    """det [A B; C D] = det(AD - BC) if CD = DC (Silvester)."""
    whole = det(block([[A, B], [C, D]]))
    return given(equal(C * D, D * C), then=equal(whole, det(A * D - B * C)))


@axiom("nn")
def det_by_entries(A: Node) -> Inference:
    """Laplace's expansion, for a small fixed size."""
    everything = _indices(A)
    return always(equal(det(A), _minor(A, everything, everything)))


@axiom("nn")
def inverse_by_entries(A: Node) -> Inference:
    """Cramer's rule, for a small fixed size."""
    others = {i: tuple(k for k in _indices(A) if k != i) for i in _indices(A)}
    cofactors = [
        [(-1) ** (i + j) * _minor(A, others[j], others[i]) for j in others] for i in others
    ]
    return given(invertible(A), then=equal(inverse(A), inverse(det(A)) * block(cofactors)))


def _indices(A: Node) -> tuple[int, ...]:
    n = A.rows.constant or 0
    require(0 < n <= MAX_EXPLICIT_SIZE, "the size is not small and fixed")
    return tuple(range(n))


def _minor(A: Node, rows: tuple[int, ...], columns: tuple[int, ...]) -> Node:
    if not rows:
        return number(1)
    return add(
        (-1) ** i * entry(A, rows[0], j) * _minor(A, rows[1:], columns[:i] + columns[i + 1 :])
        for i, j in enumerate(columns)
    )
