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


@lemma("nn mm")
def invertible_kronecker(A: Node, B: Node) -> Proof:
    """The Kronecker product of invertible matrices is invertible."""
    yield given(invertible(A), invertible(B), then=invertible(kron(A, B)))
    yield by("one_sided_inverse", kron(A, B), kron(inverse(A), inverse(B)))


@lemma("nn mm")
def kronecker_inverse(A: Node, B: Node) -> Proof:
    """An invertible A x B with square factors has the inverse A^-1 x B^-1."""
    by_factors = equal(inverse(kron(A, B)), kron(inverse(A), inverse(B)))
    yield given(invertible(kron(A, B)), then=[invertible(A), invertible(B), by_factors])
    yield by("det_kronecker", A, B)
    for M, k in ((A, B.rows), (B, A.rows)):
        yield by("power_sum", det(M), size(k - 1), size(1))
    rest = power(det(A), B.rows - 1) * power(det(B), A.rows - 1) * inverse(det(kron(A, B)))
    yield by("one_sided_inverse", det(A), det(B) * rest)
    yield by("one_sided_inverse", det(B), det(A) * rest)
    yield equal(kron(A, B) * kron(inverse(A), inverse(B)), identity(A.rows * B.rows))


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
