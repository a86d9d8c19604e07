"""Lemmas on determinants."""

from verify.language.build import *
from verify.language.node import Node
from verify.language.sizes import Size
from verify.proof.checker.axioms.entries import any_units
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, lemma

LARGER = Size.of("k") + Size.of("j")


@lemma("11 nk kn", {"U": symbol("U", "n", "n"), "V": symbol("V", "n", "n")}, {})
def det_sylvester(c: Node, U: Node, V: Node) -> Proof:
    """c^k det(cI + UV) = c^n det(cI + VU), for U of size n x k (Sylvester)."""
    n, k = U.shape
    I, J = identity(n), identity(k)
    large, small = det(c * I + U * V), det(c * J + V * U)
    if n == k:
        yield always(equal(large, small))
        yield by("det_product", U, c * I + V * U)
        return
    yield always(equal(power(c, k) * large, power(c, n) * small))
    M, above, below = block([[c * I, -U], [V, J]]), zeros(n, k), zeros(k, n)
    yield by("det_product", block([[I, U], [below, J]]), M)
    yield by("det_product", block([[I, above], [-V, c * J]]), M)


@lemma("nn nm mn mm")
def det_schur(A: Node, B: Node, C: Node, D: Node) -> Proof:
    """det [A B; C D] = det(A) det(D - C A^-1 B) (Schur)."""
    whole = det(block([[A, B], [C, D]]))
    yield given(invertible(A), then=equal(whole, det(A) * det(D - C * inverse(A) * B)))
    I, J, S = identity(A.rows), identity(D.rows), D - C * inverse(A) * B
    lower = block([[I, zeros(*B.shape)], [C * inverse(A), J]])
    yield by("det_product", lower, block([[A, B], [zeros(*C.shape), S]]))


@lemma("nn nm mn mm")
def det_swap_blocks(A: Node, B: Node, C: Node, D: Node) -> Proof:
    """det [A B; C D] = det [D C; B A]."""
    yield always(equal(det(block([[A, B], [C, D]])), det(block([[D, C], [B, A]]))))
    P = block([[zeros(*C.shape), identity(D.rows)], [identity(A.rows), zeros(*B.shape)]])
    M = block([[A, B], [C, D]])
    yield by("det_product", P, M * P.T)
    yield by("det_product", M * P.T, P)


@lemma("nn nn nn nn")
def det_shear(A: Node, B: Node, C: Node, D: Node) -> Proof:
    """det [A B; C D] is det(A + B) det(A - B) if C = B and D = A."""
    whole = det(block([[A, B], [C, D]]))
    yield given(equal(C, B), equal(D, A), then=equal(whole, det(A + B) * det(A - B)))
    I, O = identity(A.rows), zeros(*A.shape)
    T, M = block([[I, O], [I, I]]), block([[A, B], [C, D]])
    yield by("det_product", M, T)
    yield by("det_product", T, block([[A + B, B], [O, A - B]]))


@lemma("nn nk")
def det_kernel(A: Node, X: Node) -> Proof:
    """AX = 0 gives det(A) X = 0: a matrix with a null vector is singular."""
    yield given(is_zero(A * X), then=is_zero(det(A) * X))
    _, e = any_units(X)
    x, I = X * e, identity(A.rows)
    yield by("det_sylvester", 1, x, x.T)
    yield by("det_product", A, I + x * x.T)
    yield by("zero_by_norm", det(A) * x)
    yield by("all_entries", det(A) * X)


@lemma("nk kn", {"U": symbol("U", LARGER, "k"), "V": symbol("V", "k", LARGER)})
def det_low_rank(U: Node, V: Node) -> Proof:
    """A product through a smaller dimension is singular."""
    yield always(equal(det(U * V), 0))
    n, k = U.shape
    E, F = slot(n, 0, k), slot(n, k, n - k)
    yield by("det_product", U * E.T, E * V)
    yield by("det_kernel", U * E.T, F)


@lemma("nn")
def det_above_one(A: Node) -> Proof:
    """det(I + A) >= 1, for a positive semidefinite A."""
    I = identity(A.rows)
    yield given(psd(A), then=le(1, det(I + A)))
    yield by("monotone_in_order", I, I + A)
    yield by("det_product", I, I)
