"""Lemmas on signs. For a scalar, `psd` means nonnegative and `pd` means positive."""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("nn nn")
def pd_if_equal(A: Node, B: Node) -> Proof:
    """A matrix that equals a positive definite one is so too."""
    yield given(pd(A), equal(A, B), then=pd(B))
    yield by("invertible_if_equal", A, B)


@lemma("11 nn")
def psd_multiple(c: Node, A: Node) -> Proof:
    """A nonnegative multiple of a positive semidefinite matrix is positive semidefinite."""
    yield given(psd(c), psd(A), then=psd(c * A))
    root = sqrt(c) * identity(A.rows)
    yield by("psd_sandwich", A, root)


@lemma("11 nn")
def pd_multiple(c: Node, A: Node) -> Proof:
    """A positive multiple of a positive definite matrix is positive definite."""
    yield given(pd(c), pd(A), then=pd(c * A))
    yield by("invertible_multiple", c, A)


@lemma("nn")
def pd_relatives(A: Node) -> Proof:
    """A positive definite matrix has a positive inverse, trace and determinant."""
    yield given(pd(A), then=all_of(map(pd, [A.T, inverse(A), trace(A), det(A)])))
    B, s = inverse(A), spectral(inverse(A))
    yield by("invertible_relatives", A)
    yield by("psd_sandwich", A, B)
    gap = s * identity(A.rows) - Fraction(1, 2) * (B + B.T)
    yield by("psd_pair", A, gap)
    yield by("invertible_factors", s, trace(A))


@lemma("nn")
def square_below_multiple(A: Node) -> Proof:
    """A^2 <= (|A|_2 + 1) A for a positive semidefinite A."""
    c, I = spectral(A) + 1, identity(A.rows)
    yield given(psd(A), then=psd(c * A - A * A))
    D = c * I - A
    yield by("psd_sandwich", A, D)
    yield by("psd_sandwich", D, A)
    yield by("psd_if_equal", inverse(c) * (D.T * A * D + A.T * D * A), c * A - A * A)


@lemma("mm mn")
def pd_sandwich(A: Node, X: Node) -> Proof:
    """X'AX is positive definite if A is and X has independent columns."""
    yield given(pd(A), invertible(X.T * X), then=pd(X.T * A * X))
    B, c = inverse(A), spectral(inverse(A)) + 1
    yield by("square_below_multiple", B)
    gap = (A * X).T * (c * B - B * B) * (A * X)
    yield by("psd_sandwich", c * B - B * B, A * X)
    yield by("pd_multiple", inverse(c), X.T * X + gap)


@lemma("mm mn")
def zero_by_quadratic_form(A: Node, X: Node) -> Proof:
    """tr(X'AX) <= 0 gives AX = 0, for a positive semidefinite A."""
    yield given(psd(A), le(trace(X.T * A * X), 0), then=is_zero(A * X))
    yield by("zero_by_both_signs", trace(X.T * A * X))
    yield by("square_below_multiple", A)
    gap = (spectral(A) + 1) * A - A * A
    yield by("psd_relatives", X.T * gap * X)
    yield by("zero_by_both_signs", trace((A * X).T * (A * X)))


@lemma("nn nn")
def equal_by_squares(A: Node, B: Node) -> Proof:
    """Nonnegative square roots are unique."""
    yield given(psd(A), psd(B), equal(A * A, B * B), then=equal(A, B))
    D = A - B
    for M, other in ((A, B), (B, A)):
        yield by("psd_sandwich", other, D)
        yield by("psd_if_equal", trace(D.T * other * D), -trace(D.T * M * D))
    yield by("zero_by_quadratic_form", A, D)
    yield by("zero_by_quadratic_form", B, D)
    yield by("zero_by_norm", D)


@lemma("11 11 11")
def zero_by_opposite_multiples(x: Node, a: Node, c: Node) -> Proof:
    """If ax >= 0 and cx >= 0, where a and c have opposite signs, then x = 0."""
    yield given(pd(-a * c), psd(a * x), psd(c * x), then=equal(x, 0))
    yield by("psd_multiple", inverse(-a * c), a * x * (c * x))
    yield by("zero_by_norm", x)
