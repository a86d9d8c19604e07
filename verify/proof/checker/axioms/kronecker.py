"""Axioms for Kronecker products and vec."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.axioms.norms import EITHER
from verify.proof.checker.axioms.powers import exponent_of, powers_exist
from verify.proof.checker.rule import Inference, always, axiom, given, require


@axiom("ab cd be df")
def kron_product(A: Node, B: Node, C: Node, D: Node) -> Inference:
    """(A x B)(C x D) = AC x BD."""
    return always(equal(kron(A, B) * kron(C, D), kron(A * C, B * D)))


@axiom("ab cd ef")
def kron_associates(A: Node, B: Node, C: Node) -> Inference:
    """(A x B) x C = A x (B x C)."""
    return always(equal(kron(kron(A, B), C), kron(A, kron(B, C))))


@axiom("m1 n1")
def kron_columns(u: Node, v: Node) -> Inference:
    """u x v' = v' x u = uv', and v x u = vec(uv')."""
    outer = u * v.T
    return always(
        equal(kron(u, v.T), outer),
        equal(kron(v.T, u), outer),
        equal(kron(v, u), vec(outer)),
        equal(kron(ones(v.rows), ones(u.rows)), ones(u.rows * v.rows)),
    )


@axiom("ab cd ab cd")
def kron_hadamard(A: Node, B: Node, C: Node, D: Node) -> Inference:
    """(A x B) o (C x D) = (A o C) x (B o D)."""
    return always(equal(hadamard(kron(A, B), kron(C, D)), kron(hadamard(A, C), hadamard(B, D))))


@axiom("ab cd")
def kron_slots(E: Node, F: Node) -> Inference:
    """Adjacent columns of I x I, as columns of the larger identity."""
    require(E.op == F.op == "slot", "not columns of the identity")
    (n, start, width), (m, other_start, other_width) = E.args, F.args
    require(width.constant == 1 or F.is_square, "the columns are not adjacent")
    return always(equal(kron(E, F), slot(n * m, start * m + other_start, width * other_width)))


@axiom("am mn nb")
def vec_product(A: Node, X: Node, B: Node) -> Inference:
    """vec(AXB) = (B' x A) vec(X)."""
    return always(equal(kron(B.T, A) * vec(X), vec(A * X * B)))


@axiom("mn mn")
def vec_hadamard(A: Node, B: Node) -> Inference:
    """vec(A o B) = vec(A) o vec(B)."""
    return always(equal(vec(hadamard(A, B)), hadamard(vec(A), vec(B))))


@axiom("nn mm")
def det_kronecker(A: Node, B: Node) -> Inference:
    """det(A x B) = det(A)^m det(B)^n, for A of size n and B of size m."""
    return always(equal(det(kron(A, B)), power(det(A), B.rows) * power(det(B), A.rows)))


@axiom("nn mm")
def expm_kronecker(A: Node, B: Node) -> Inference:
    """exp(A x I + I x B) = exp(A) x exp(B)."""
    both = kron(A, identity(B.rows)) + kron(identity(A.rows), B)
    return always(equal(expm(both), kron(expm(A), expm(B))))


@axiom("ab cd")
def norm_kronecker(A: Node, B: Node) -> Inference:
    """|A x B| = |A| |B|, in either norm."""
    return always(*(equal(N(kron(A, B)), N(A) * N(B)) for N in EITHER))


@axiom("nn mm 11")
def power_of_kronecker(A: Node, B: Node, k: Node) -> Inference:
    """(A x B)^k = A^k x B^k."""
    e = exponent_of(k)
    by_factors = equal(power(kron(A, B), e), kron(power(A, e), power(B, e)))
    return given(*powers_exist([A, B], k), then=by_factors)
