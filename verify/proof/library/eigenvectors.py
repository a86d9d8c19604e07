"""Lemmas on an equation Av = cv, and on the diagonal factor of a decomposition."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.axioms.entries import any_units
from verify.proof.checker.rule import given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("11 n1")
def zero_by_inner_multiple(c: Node, v: Node) -> Proof:
    """c v'v = 0 gives c = 0, for v other than 0."""
    yield given(pd(norm(v)), equal(c * (v.T * v), 0), then=equal(c, 0))
    yield by("invertible_if_equal", norm(v) * norm(v), v.T * v)
    yield by("inverse_cancels", v.T * v)


@lemma("11 n1")
def zero_by_multiple(c: Node, v: Node) -> Proof:
    """cv = 0 gives c = 0, for v other than 0."""
    yield given(pd(norm(v)), is_zero(c * v), then=equal(c, 0))
    yield by("congruence", v.T * (c * v), v.T * zeros(*v.shape))
    yield by("zero_by_inner_multiple", c, v)


@lemma("nn n1 11")
def eigenvalue_is_root(A: Node, v: Node, c: Node) -> Proof:
    """An eigenvalue c makes A - cI singular, and has |c| <= |A|_2."""
    M, I, length = A - c * identity(A.rows), identity(A.rows), each("abs", c)
    conclusions = [equal(det(M), 0), equal(det(c * I - A), 0), le(length, spectral(A))]
    yield given(pd(norm(v)), equal(A * v, c * v), then=conclusions)
    for N in (M, c * I - A):
        yield by("det_kernel", N, v)
        yield by("zero_by_multiple", det(N), v)
    yield by("congruence", norm(A * v), norm(c * v))
    yield by("norm_multiple", c, v)
    yield by("norm_product", A, v)


@lemma("nn n1 11")
def eigenvalue_is_nonnegative(A: Node, v: Node, c: Node) -> Proof:
    """An eigenvalue of a positive semidefinite matrix is nonnegative."""
    yield given(pd(norm(v)), psd(A), equal(A * v, c * v), then=psd(c))
    u = inverse(norm(v)) * v
    yield by("congruence", v.T * (A * v), v.T * (c * v))
    yield by("psd_sandwich", A, u)
    yield by("psd_if_equal", u.T * A * u, c)


@lemma("nn n1 11")
def eigenvalue_is_nonzero(A: Node, v: Node, c: Node) -> Proof:
    """An eigenvalue of an invertible matrix is not 0."""
    yield given(pd(norm(v)), invertible(A), equal(A * v, c * v), then=invertible(c))
    yield by("inverse_cancels", A)
    yield equal(c * inverse(A) * v, v)
    yield by("congruence", v.T * (c * inverse(A) * v), v.T * v)
    yield by("invertible_if_equal", norm(v) * norm(v), c * (v.T * inverse(A) * v))
    yield by("invertible_factors", c, v.T * inverse(A) * v)


@lemma("nn n1 11 n1 11")
def eigenvectors_are_orthogonal(A: Node, u: Node, a: Node, v: Node, c: Node) -> Proof:
    """Eigenvectors of A' and of A are orthogonal, if their eigenvalues differ."""
    premises = equal(A.T * u, a * u), equal(A * v, c * v), invertible(a - c)
    yield given(*premises, then=equal(u.T * v, 0))
    yield by("congruence", u.T * (A * v), u.T * (c * v))
    yield by("congruence", v.T * (A.T * u), v.T * (a * u))
    yield by("inverse_cancels", a - c)


@lemma("n1")
def nonnegative_diagonal(u: Node) -> Proof:
    """For u >= 0, diag(u) is positive semidefinite, and its root is diag(sqrt u)."""
    root = sqrt(u)
    yield given(
        le(zeros(*u.shape), u), then=[psd(diag(u)), equal(diag(root) * diag(root), diag(u))]
    )
    gap = hadamard(root, root) - u
    row, col = any_units(gap)
    yield by("entry_nonnegative", u, row, col)
    yield by("all_entries", gap)
    yield by("psd_if_equal", diag(root).T * diag(root), diag(u))


@lemma("n1")
def root_of_diagonal(u: Node) -> Proof:
    """The root of diag(u) is diag(sqrt u), for u >= 0."""
    yield given(le(zeros(*u.shape), u), then=equal(sqrtm(diag(u)), diag(sqrt(u))))
    row, col = any_units(u)
    yield by("entry_nonnegative", u, row, col)
    yield by("entry_of", sqrt(u), row, col)
    yield by("nonnegative_entries", sqrt(u))
    yield by("nonnegative_diagonal", u)
    yield by("nonnegative_diagonal", sqrt(u))
    yield by("root_is_unique", diag(u), diag(sqrt(u)))


@lemma("n1")
def positive_diagonal(u: Node) -> Proof:
    """For u > 0, diag(u) is positive definite, and u >= 0."""
    yield given(lt(zeros(*u.shape), u), then=[pd(diag(u)), le(zeros(*u.shape), u)])
    row, col = any_units(u)
    yield by("entry_positive", u, row, col)
    yield by("nonnegative_entries", u)
    yield by("nonnegative_diagonal", u)
    yield by("diag_positive_determinant", u)
    yield invertible(det(diag(u)))
    yield by("invertible_by_determinant", diag(u))
    yield by("pd_if_invertible", diag(u))
