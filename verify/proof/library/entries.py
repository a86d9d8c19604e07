"""Lemmas on Hadamard products and diagonal matrices."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.axioms.entries import any_units
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("mn m1 n1")
def hadamard_outer(A: Node, u: Node, v: Node) -> Proof:
    """A o uv' = diag(u) A diag(v)."""
    yield always(equal(hadamard(A, u * v.T), diag(u) * A * diag(v)))


@lemma("mn mn m1")
def hadamard_scaled(A: Node, B: Node, u: Node) -> Proof:
    """diag(u) (A o B) = (diag(u) A) o B."""
    yield always(equal(diag(u) * hadamard(A, B), hadamard(diag(u) * A, B)))
    yield by("all_entries", diag(u) * hadamard(A, B) - hadamard(diag(u) * A, B))


@lemma("n1 n1")
def diag_product(u: Node, v: Node) -> Proof:
    """diag(u) diag(v) = diag(u o v), and diag(u) v = u o v."""
    both = hadamard(u, v)
    yield always(equal(diag(u) * diag(v), diag(both)), equal(diag(u) * v, both))


@lemma("n1")
def diag_of_ones(u: Node) -> Proof:
    """diag(1) = I, for the vector of ones that is as long as u."""
    yield always(equal(diag(ones(u.rows)), identity(u.rows)))


@lemma("mn mn")
def sum_of_products(A: Node, B: Node) -> Proof:
    """The entries of A o B sum to tr(A'B)."""
    u, v = ones(A.rows), ones(A.cols)
    yield always(equal(u.T * hadamard(A, B) * v, trace(A.T * B)))
    yield by("diag_of_ones", u)
    yield by("diag_of_ones", v)


@lemma("nn")
def hadamard_identity(A: Node) -> Proof:
    """A o I is the diagonal matrix with A's diagonal, and I o I = I."""
    I = identity(A.rows)
    yield always(
        equal(hadamard(A, I), diag(diagonal(A))),
        equal(hadamard(A, I), hadamard(A.T, I)),
        equal(hadamard(I, I), I),
    )
    e, f = any_units(A)
    yield by("unit_vector", e, f)
    yield by("diag_of_ones", e)
    yield by("all_entries", hadamard(A, I) - diag(diagonal(A)))


@lemma("n1")
def diag_and_ones(u: Node) -> Proof:
    """diag(1) = I, diag(u) 1 = u, and tr(diag u) = 1'u."""
    one, I = ones(u.rows), identity(u.rows)
    yield always(equal(diag(one), I), equal(diag(u) * one, u), equal(trace(diag(u)), one.T * u))
    yield by("hadamard_form", I, I, u, one)


@lemma("n1")
def ones_count(u: Node) -> Proof:
    """1'1 = n, for the vector of ones that is as long as u."""
    yield always(equal(ones(u.rows).T * ones(u.rows), size(u.rows)))
    yield by("diag_and_ones", ones(u.rows))


@lemma("mn mn n1")
def hadamard_rows(A: Node, B: Node, v: Node) -> Proof:
    """(A o B)v is the diagonal of A diag(v) B'."""
    yield always(equal(hadamard(A, B) * v, diagonal(A * diag(v) * B.T)))
    e, _ = any_units(A)
    yield by("diag_of_ones", e)


@lemma("n1")
def diag_inverse(u: Node) -> Proof:
    """An invertible diagonal matrix is inverted entry by entry."""
    yield given(invertible(diag(u)), then=equal(inverse(diag(u)), diag(each("reciprocal", u))))
    e, _ = any_units(u)
    yield by("unit_vector", e, u)
    yield by("one_sided_inverse", e.T * u, e.T * inverse(diag(u)) * e)


@lemma("n1")
def diag_determinant(u: Node) -> Proof:
    """det(diag(exp u)) = exp(1'u)."""
    yield always(equal(det(diag(each("exp", u))), each("exp", ones(u.rows).T * u)))
    _, e = any_units(diag(u))
    yield by("expm_slides", e, diag(u), e.T * u)
    yield by("all_entries", expm(diag(u)) - diag(each("exp", u)))
    yield by("expm_determinant", diag(u))


@lemma("n1")
def diag_positive_determinant(u: Node) -> Proof:
    """det(diag u) = exp(1' log u) if every entry of u is positive."""
    by_logarithms = equal(det(diag(u)), each("exp", ones(u.rows).T * each("log", u)))
    yield given(lt(zeros(*u.shape), u), then=by_logarithms)
    e, one = any_units(u)
    yield by("entry_positive", u, e, one)
    yield by("all_entries", each("exp", each("log", u)) - u)
    yield by("diag_determinant", each("log", u))
