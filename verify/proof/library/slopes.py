"""Lemmas on matrices with bounded entries, and on functions with bounded slopes."""

from fractions import Fraction

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.axioms.entries import any_units
from verify.proof.checker.axioms.slopes import call_of, entries_within, slopes_within
from verify.proof.checker.rule import given
from verify.proof.library.lemma import Proof, by, lemma

CALLS = [{"value": Node(op, "F", 0, symbol("U", "m", "n"))} for op in ("apply", "activate")]


@lemma("mn mn")
def nonnegative_pair(A: Node, B: Node) -> Proof:
    """tr(A'B) >= 0, if no entry of A or B is negative."""
    yield given(le(zeros(*A.shape), A), le(zeros(*A.shape), B), then=le(0, trace(A.T * B)))
    for M in (A, B):
        yield by("entry_nonnegative", M, *any_units(M))
    yield by("nonnegative_entries", hadamard(A, B))
    yield by("sum_of_products", A, B)


@lemma("mn mn 11")
def bounded_entries_damp(D: Node, Z: Node, c: Node) -> Proof:
    """|D o Z| <= c |Z| in the Frobenius norm, if each entry of D lies in [-c, c]."""
    yield given(*entries_within(D, c), then=le(norm(hadamard(D, Z)), c * norm(Z)))
    limit, W = c * ones(*D.shape), hadamard(D, Z)
    row, col = any_units(D)
    yield by("entry_nonnegative", limit - D, row, col)
    yield by("entry_nonnegative", limit + D, row, col)
    x, z = row.T * D * col, row.T * Z * col
    yield le(x, c)
    yield le(-c, x)
    yield by("psd_multiple", c - x, c + x)
    yield by("psd_sandwich", (c - x) * (c + x), z)
    yield by("norm_square", Z)
    yield by("norm_square", W)
    yield by("nonnegative_entries", c * c * hadamard(Z, Z) - hadamard(W, W))
    for M in (Z, W):
        yield by("sum_of_products", M, M)
    yield by("at_most_by_squares", norm(W), c * norm(Z))


@lemma("mn mn mn 11 11 11 11")
def weighted_remainder(R: Node, D: Node, Z: Node, d: Node, low: Node, high: Node, c: Node) -> Proof:
    """|tr Z'R| <= cd|D|^2, if R lies within c times D o D and Z within d, in every entry."""
    square, bound, total = hadamard(D, D), c * d * norm(D) * norm(D), trace(Z.T * R)
    between = le(low * square, R), le(R, high * square), le(-c, low), le(high, c)
    yield given(*between, *entries_within(Z, d), then=[le(total, bound), le(-bound, total)])
    yield by("entry_nonnegative", R - low * square, *any_units(R))
    yield by("entry_nonnegative", high * square - R, *any_units(R))
    for gap in (c * square - R, c * square + R):
        yield by("nonnegative_entries", gap)
        yield by("nonnegative_pair", d * ones(*Z.shape) + Z, gap)
        yield by("nonnegative_pair", d * ones(*Z.shape) - Z, gap)
    yield by("sum_of_products", D, D)


@lemma("mn mn mn 11 11 11 11", *CALLS)
def taylor(value: Node, V: Node, Z: Node, d: Node, low: Node, high: Node, c: Node) -> Proof:
    """Taylor: for |F''| <= c, remainders with weights in [-d, d] sum to at most cd|V - U|^2/2."""
    name, order, U = call_of(value)
    change, slope = Node(value.op, name, order, V) - value, Node(value.op, name, order + 1, U)
    D, half = V - U, Fraction(1, 2)
    total = trace(Z.T * change) - trace(hadamard(slope, Z).T * D)
    bound = half * c * d * norm(D) * norm(D)
    premises = *slopes_within(name, order + 1, low, high, c), *entries_within(Z, d)
    yield given(*premises, then=[le(total, bound), le(-bound, total)])
    yield by("taylor_remainder", value, V, low, high)
    R = change - hadamard(slope, D)
    yield by("weighted_remainder", R, D, Z, d, half * low, half * high, half * c)
    yield by("sum_of_products", hadamard(slope, D), Z)
    yield by("sum_of_products", hadamard(slope, Z), D)
