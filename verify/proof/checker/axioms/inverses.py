"""Axioms for equality and inverses."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, always, axiom, given, require


@axiom("mn mn")
def congruence(old: Node, new: Node) -> Inference:
    """An operation gives equal results on equal arguments."""
    require(old.op not in ("gradient", "rate"), "a derivative depends on more than one point")
    require(len(old.children) == len(new.children), "the operations differ")
    arguments = iter(new.children)
    require(old.with_children(lambda _: next(arguments)) is new, "the operations differ")
    return given(*map(equal, old.children, new.children), then=equal(old, new))


@axiom("nn")
def inverse_cancels(A: Node) -> Inference:
    """A A^-1 = A^-1 A = I for an invertible A."""
    I = identity(A.rows)
    return given(invertible(A), then=all_of([equal(A * inverse(A), I), equal(inverse(A) * A, I)]))


@axiom("nn nn")
def one_sided_inverse(A: Node, B: Node) -> Inference:
    """For square matrices, AB = I gives BA = I."""
    I = identity(A.rows)
    return given(equal(A * B, I), then=all_of([equal(B * A, I), invertible(A), invertible(B)]))


@axiom("nn nn")
def invertible_if_equal(A: Node, B: Node) -> Inference:
    """A matrix that equals an invertible one is invertible."""
    return given(invertible(A), equal(A, B), then=invertible(B))


@axiom("nn nn")
def invertible_product(A: Node, B: Node) -> Inference:
    """A product of invertible matrices is invertible."""
    return given(invertible(A), invertible(B), then=invertible(A * B))


@axiom("nn nn")
def invertible_factors(A: Node, B: Node) -> Inference:
    """The square factors of an invertible matrix are invertible."""
    return given(invertible(A * B), then=all_of([invertible(A), invertible(B)]))


@axiom("nn")
def invertible_relatives(A: Node) -> Inference:
    """An invertible matrix has an invertible transpose, inverse and determinant."""
    return given(invertible(A), then=all_of(map(invertible, [A.T, inverse(A), det(A)])))


@axiom("nn")
def invertible_by_determinant(A: Node) -> Inference:
    """A matrix with a nonzero determinant is invertible."""
    return given(invertible(det(A)), then=invertible(A))


@axiom("nn")
def invertible_if_definite(A: Node) -> Inference:
    """A positive definite matrix is invertible."""
    return given(pd(A), then=invertible(A))


@axiom("nn mm")
def invertible_kronecker(A: Node, B: Node) -> Inference:
    """The Kronecker product of invertible matrices is invertible."""
    return given(invertible(A), invertible(B), then=invertible(kron(A, B)))


@axiom("nn mm")
def kronecker_inverse(A: Node, B: Node) -> Inference:
    """An invertible A x B with square factors has the inverse A^-1 x B^-1."""
    by_factors = equal(inverse(kron(A, B)), kron(inverse(A), inverse(B)))
    return given(invertible(kron(A, B)), then=all_of([invertible(A), invertible(B), by_factors]))


@axiom("mn")
def zero_by_norm(X: Node) -> Inference:
    """A real matrix with tr(X'X) = 0 is zero."""
    return given(equal(trace(X.T * X), 0), then=is_zero(X))


@axiom("11")
def nonzero_number(c: Node) -> Inference:
    """A number other than 0 is invertible."""
    require(c.op == "number" and c.args[0] != 0, "not a nonzero number")
    return always(invertible(c))


@axiom("11 nn")
def invertible_multiple(c: Node, A: Node) -> Inference:
    """A nonzero multiple of an invertible matrix is invertible."""
    return given(invertible(c), invertible(A), then=invertible(c * A))
