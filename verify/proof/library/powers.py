"""Lemmas on powers whose exponent is a size."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.axioms.powers import exponent_of, positive_exponent, powers_exist
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, integer, lemma, natural


@lemma("11 nn 11", {"k": natural("k")}, {"k": integer("k")})
def power_of_multiple(c: Node, A: Node, k: Node) -> Proof:
    """(cA)^k = c^k A^k, and I^k = I."""
    e, I = exponent_of(k), identity(A.rows)
    both = [equal(power(c * A, e), power(c, e) * power(A, e)), equal(power(I, e), I)]
    yield given(*powers_exist([c, A], k), then=both)
    yield by("power_of_power", I, size(0), k)
    yield by("all_entries", power(c * I, e) - power(c, e) * I)
    yield by("power_of_product", c * I, A, k)


@lemma("nn 11", {"k": integer("k")})
def power_of_inverse(A: Node, k: Node) -> Proof:
    """(A^-1)^k = A^(-k) is the inverse of A^k."""
    e, I = exponent_of(k), identity(A.rows)
    up, down, negative = power(A, e), power(inverse(A), e), power(A, e * -1)
    yield given(invertible(A), then=[equal(negative, down), equal(up * down, I), invertible(up)])
    yield by("power_of_power", I, size(0), k)
    yield by("power_of_product", A, inverse(A), k)
    yield by("power_sum", A, k, size(e * -1))
    yield by("one_sided_inverse", up, down)
    yield by("congruence", negative * (up * down), negative * I)


@lemma("11 11", {"k": integer("k")})
def power_of_positive(x: Node, k: Node) -> Proof:
    """For x > 0, x^k is positive and its logarithm is k log x."""
    raised, y = power(x, exponent_of(k)), each("log", x)
    yield given(pd(x), then=[pd(raised), equal(each("log", raised), k * y)])
    yield by("expm_power", y, k)
    yield by("log_exp", k * y)


@lemma("nm mn 11", {"k": natural("k", 1)})
def power_trace(U: Node, V: Node, k: Node) -> Proof:
    """tr((UV)^k) = tr((VU)^k) if k > 0."""
    e = positive_exponent(k)
    yield always(equal(trace(power(U * V, e)), trace(power(V * U, e))))
    yield by("power_slides", U, U * V, V * U, size(e - 1))


@lemma("nn nn 11", {"k": natural("k", 1)})
def power_of_disjoint_sum(A: Node, B: Node, k: Node) -> Proof:
    """(A + B)^k = A^k + B^k if AB = BA = 0 and k > 0."""
    e = positive_exponent(k)
    by_terms = equal(power(A + B, e), power(A, e) + power(B, e))
    yield given(is_zero(A * B), is_zero(B * A), then=by_terms)
    for M in (A, B):
        yield by("power_slides", M, A + B, M, size(e - 1))


@lemma("11 11", {"k": natural("k")})
def power_below_exp(x: Node, k: Node) -> Proof:
    """x^k <= exp(k (x - 1)) for x >= 0, as in (1 - r)^k <= exp(-rk)."""
    yield given(psd(x), then=le(power(x, exponent_of(k)), each("exp", k * (x - 1))))
    yield by("exp_is_convex", x - 1, 0)
    yield by("power_is_monotone", x, each("exp", x - 1), k)
    yield by("expm_power", x - 1, k)
    yield equal(power(each("exp", x - 1), exponent_of(k)), each("exp", k * (x - 1)))
