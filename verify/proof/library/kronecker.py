"""Lemmas on Kronecker products and vec."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.axioms.entries import any_units
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("mn")
def zero_by_vec(X: Node) -> Proof:
    """vec(X) = 0 gives X = 0."""
    yield given(is_zero(vec(X)), then=is_zero(X))
    yield by("vec_pair", X, X)


@lemma("n1")
def vec_column(x: Node) -> Proof:
    """vec(x) = vec(x') = x for a column."""
    yield always(equal(vec(x), x), equal(vec(x.T), x))
    yield by("kron_columns", x, 1)
    yield by("kron_columns", 1, x)


@lemma("11 mn")
def kron_scalar(c: Node, A: Node) -> Proof:
    """c x A = A x c = cA for a scalar c."""
    yield always(equal(kron(c, A), c * A), equal(kron(A, c), c * A))
    _, e = any_units(A)
    yield by("kron_columns", e, 1)
    yield by("kron_columns", A * e, 1)
    yield by("all_entries", kron(number(1), A) - A)
    yield by("all_entries", kron(A, number(1)) - A)


@lemma("nn mm")
def kron_trace(A: Node, B: Node) -> Proof:
    """tr(A x B) = tr(A) tr(B), and I x I = I."""
    I, J, u, v = identity(A.rows), identity(B.rows), ones(A.rows), ones(B.rows)
    by_factors = equal(trace(kron(A, B)), trace(A) * trace(B))
    yield always(by_factors, equal(kron(I, J), identity(A.rows * B.rows)))
    yield by("kron_slots", slot(A.rows, 0, A.rows), slot(B.rows, 0, B.rows))
    yield by("kron_hadamard", I, J, A, B)
    yield by("kron_columns", v, u)
    yield by("kron_product", hadamard(I, A), hadamard(J, B), u, v)
    yield by("kron_product", u.T, v.T, hadamard(I, A) * u, hadamard(J, B) * v)
    for M in (A, B, kron(A, B)):
        yield by("sum_of_products", identity(M.rows), M)


@lemma("mn mn")
def vec_pair(A: Node, B: Node) -> Proof:
    """vec(A)' vec(B) = tr(A'B)."""
    yield always(equal(vec(A).T * vec(B), trace(A.T * B)))
    u, v = ones(A.rows), ones(A.cols)
    yield by("vec_product", u.T, hadamard(A, B), v)
    yield by("sum_of_products", A, B)
    yield by("sum_of_products", vec(A), vec(B))


@lemma("m1 n1")
def kron_diag(u: Node, v: Node) -> Proof:
    """diag(u) x diag(v) = diag(u x v)."""
    yield always(equal(kron(diag(u), diag(v)), diag(kron(u, v))))
    I, J, p, q = identity(u.rows), identity(v.rows), ones(u.rows), ones(v.rows)
    for w, one in ((u, p), (v, q), (kron(u, v), ones(u.rows * v.rows))):
        yield by("hadamard_outer", identity(w.rows), w, one)
        yield by("diag_of_ones", w)
    yield by("kron_hadamard", I, J, u * p.T, v * q.T)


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


@lemma("nn mm")
def psd_kronecker(A: Node, B: Node) -> Proof:
    """The Kronecker product of positive semidefinite matrices is positive semidefinite."""
    yield given(psd(A), psd(B), then=psd(kron(A, B)))
    u, v = ones(A.rows), ones(B.rows)
    E, F = kron(identity(A.rows), v), kron(u, identity(B.rows))
    yield equal(E * A * E.T, kron(A, v * v.T))
    yield equal(F * B * F.T, kron(u * u.T, B))
    yield by("psd_sandwich", A, E.T)
    yield by("psd_sandwich", B, F.T)
    yield by("psd_pair", E * A * E.T, F * B * F.T)
    yield by("kron_hadamard", A, v * v.T, u * u.T, B)
    for M, one in ((A, u), (B, v)):
        yield by("hadamard_outer", M, one, one)
        yield by("diag_of_ones", one)
    yield by("psd_if_equal", hadamard(E * A * E.T, F * B * F.T), kron(A, B))


@lemma("nn mm")
def pd_kronecker(A: Node, B: Node) -> Proof:
    """The Kronecker product of positive definite matrices is positive definite."""
    yield given(pd(A), pd(B), then=pd(kron(A, B)))
    yield by("invertible_kronecker", A, B)


@lemma("11 nn")
def det_multiple(c: Node, A: Node) -> Proof:
    """det(cA) = c^n det(A), and det(I) = 1."""
    yield always(equal(det(c * A), power(c, A.rows) * det(A)), equal(det(identity(A.rows)), 1))
    yield by("det_kronecker", c, A)
    yield by("det_product", A, A)
