"""Lemmas on inverses."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.axioms.entries import any_units
from verify.proof.checker.rule import given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("nn nn")
def invertible_if_equal(A: Node, B: Node) -> Proof:
    """A matrix that equals an invertible one is invertible."""
    yield given(invertible(A), equal(A, B), then=invertible(B))
    yield by("inverse_cancels", A)


@lemma("nn nn")
def invertible_product(A: Node, B: Node) -> Proof:
    """A product of invertible matrices is invertible."""
    yield given(invertible(A), invertible(B), then=invertible(A * B))
    yield by("one_sided_inverse", A * B, inverse(B) * inverse(A))


@lemma("nn nn")
def invertible_factors(A: Node, B: Node) -> Proof:
    """The square factors of an invertible matrix are invertible."""
    yield given(invertible(A * B), then=[invertible(A), invertible(B)])
    yield by("one_sided_inverse", A, B * inverse(A * B))


@lemma("nn")
def invertible_relatives(A: Node) -> Proof:
    """An invertible matrix has an invertible transpose, inverse and determinant."""
    yield given(invertible(A), then=all_of(map(invertible, [A.T, inverse(A), det(A)])))
    yield by("one_sided_inverse", det(A), det(inverse(A)))


@lemma("11 nn")
def invertible_multiple(c: Node, A: Node) -> Proof:
    """A nonzero multiple of an invertible matrix is invertible."""
    yield given(invertible(c), invertible(A), then=invertible(c * A))
    yield by("one_sided_inverse", c * A, inverse(c) * inverse(A))


@lemma("mn")
def zero_by_norm(X: Node) -> Proof:
    """A real matrix with tr(X'X) = 0 is zero."""
    yield given(equal(trace(X.T * X), 0), then=is_zero(X))
    row, col = any_units(X)
    x, s = row.T * X * col, spectral(X)
    gap, rest = s * s * identity(X.cols) - X.T * X, X * col - x * row
    yield by("spectral_below_frobenius", X)
    yield by("psd_sandwich", gap, col)
    yield by("psd_sandwich", identity(X.rows), rest)
    yield by("at_most_by_squares", x, 0)
    yield by("at_most_by_squares", -x, 0)
    yield by("all_entries", X)
