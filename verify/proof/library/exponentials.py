"""Lemmas on the matrix exponential."""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("nn")
def expm_inverse(A: Node) -> Proof:
    """exp(0) = I, and exp(-A) is the inverse of exp(A)."""
    I, up, down = identity(A.rows), expm(A), expm(-A)
    yield always(
        equal(expm(zeros(*A.shape)), I), equal(up * down, I), equal(down * up, I), invertible(up)
    )


@lemma("nn")
def expm_positive(A: Node) -> Proof:
    """The exponential of a symmetric matrix is positive definite."""
    yield given(equal(A.T, A), then=pd(expm(A)))
    half = Fraction(1, 2) * A
    yield by("psd_if_equal", expm(half).T * expm(half), expm(A))
    yield by("expm_inverse", A)


@lemma("11 nn")
def expm_hyperbolic(x: Node, J: Node) -> Proof:
    """exp(xJ) = I + sinh(x) J + (cosh x - 1) J^2 if J^3 = J, as for a projection."""
    formula = identity(J.rows) + each("sinh", x) * J + (each("cosh", x) - 1) * J * J
    yield given(equal(J * J * J, J), then=equal(expm(x * J), formula))
    I = identity(J.rows)
    for projection, value in ((J * J + J, x), (J * J - J, -x), (I - J * J, number(0))):
        yield by("expm_slides", projection, x * J, value * I)
