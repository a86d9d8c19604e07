"""Axioms for signs. For a scalar, `psd` means nonnegative and `pd` means positive."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, always, axiom, given, require


@axiom("nn")
def evidently_positive(A: Node) -> Inference:
    """The identity, a positive number or size, pi and an exponential are positive."""
    match A.form:
        case "number", value:
            positive = value > 0
        case "size", size:
            positive = size.at_least(1)
        case "each", function, _:
            positive = A.is_scalar and function in ("exp", "cosh")
        case _:
            positive = A.op in ("identity", "pi")
    require(positive, "not evidently positive")
    return always(pd(A))


@axiom("nn")
def evidently_nonnegative(A: Node) -> Inference:
    """Zero, a norm and an absolute value are nonnegative."""
    absolute = A.is_scalar and A.op == "each" and A.args[0] == "abs"
    require(absolute or A.op in ("zeros", "norm", "spectral"), "not evidently nonnegative")
    return always(psd(A))


@axiom("nn nn")
def psd_if_equal(A: Node, B: Node) -> Inference:
    """A matrix that equals a positive semidefinite one is so too."""
    return given(psd(A), equal(A, B), then=psd(B))


@axiom("nn")
def psd_if_definite(A: Node) -> Inference:
    """Positive definite implies positive semidefinite."""
    return given(pd(A), then=psd(A))


@axiom("nn")
def pd_if_invertible(A: Node) -> Inference:
    """An invertible positive semidefinite matrix is positive definite."""
    return given(psd(A), invertible(A), then=pd(A))


@axiom("nn")
def psd_relatives(A: Node) -> Inference:
    """A positive semidefinite matrix is symmetric, with nonnegative trace and determinant."""
    return given(psd(A), then=[equal(A.T, A), psd(A.T), psd(trace(A)), psd(det(A))])


@axiom("nn nn")
def psd_sum(A: Node, B: Node) -> Inference:
    """A sum of positive semidefinite matrices is positive semidefinite."""
    return given(psd(A), psd(B), then=psd(A + B))


@axiom("nn nn")
def pd_sum(A: Node, B: Node) -> Inference:
    """Positive definite plus positive semidefinite is positive definite."""
    return given(pd(A), psd(B), then=pd(A + B))


@axiom("mm mn")
def psd_sandwich(A: Node, X: Node) -> Inference:
    """X'AX is positive semidefinite if A is. With A = I, a square is nonnegative."""
    return given(psd(A), then=psd(X.T * A * X))


@axiom("nn nn")
def psd_pair(A: Node, B: Node) -> Inference:
    """For positive semidefinite A and B, tr(AB) >= 0 and A o B is positive semidefinite."""
    return given(psd(A), psd(B), then=[psd(trace(A * B)), psd(hadamard(A, B))])


@axiom("nn")
def zero_by_both_signs(A: Node) -> Inference:
    """If A and -A are both positive semidefinite, then A = 0."""
    return given(psd(A), psd(-A), then=is_zero(A))
