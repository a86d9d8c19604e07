"""Axioms for equality and inverses."""

from verify.language.build import *
from verify.language.node import Arguments, Node
from verify.proof.checker.rule import Inference, always, axiom, given, require


@axiom("mn mn")
def congruence(old: Node, new: Node) -> Inference:
    """An operation gives equal results on equal arguments."""
    require(old.operator.arguments is not Arguments.BOUND, "it depends on more than one point")
    require(len(old.children) == len(new.children), "the operations differ")
    arguments = iter(new.children)
    require(old.with_children(lambda _: next(arguments)) is new, "the operations differ")
    return given(*map(equal, old.children, new.children), then=equal(old, new))


@axiom("nn")
def inverse_cancels(A: Node) -> Inference:
    """A A^-1 = A^-1 A = I for an invertible A."""
    I = identity(A.rows)
    return given(invertible(A), then=[equal(A * inverse(A), I), equal(inverse(A) * A, I)])


@axiom("nn nn")
def one_sided_inverse(A: Node, B: Node) -> Inference:
    """For square matrices, AB = I gives BA = I."""
    I = identity(A.rows)
    return given(equal(A * B, I), then=[equal(B * A, I), invertible(A), invertible(B)])


@axiom("nn")
def invertible_by_determinant(A: Node) -> Inference:
    """A matrix with a nonzero determinant is invertible."""
    return given(invertible(det(A)), then=invertible(A))


@axiom("nn")
def invertible_if_definite(A: Node) -> Inference:
    """A positive definite matrix is invertible."""
    return given(pd(A), then=invertible(A))


@axiom("11")
def nonzero_number(c: Node) -> Inference:
    """A number other than 0 is invertible."""
    require(c.op == "number" and c.args[0] != 0, "not a nonzero number")
    return always(invertible(c))


@axiom("mn")
def penrose(A: Node) -> Inference:
    """Penrose's four equations for the pseudo-inverse."""
    return always(*_penrose_equations(A, Node("pinv", A)))


@axiom("mn nm")
def penrose_unique(A: Node, X: Node) -> Inference:
    """Only the pseudo-inverse meets Penrose's four equations."""
    return given(*_penrose_equations(A, X), then=equal(Node("pinv", A), X))


def _penrose_equations(A: Node, X: Node) -> list[Node]:
    symmetric = [equal(P.T, P) for P in (A * X, X * A)]
    return [equal(A * X * A, A), equal(X * A * X, X), *symmetric]
