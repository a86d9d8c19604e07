"""Axioms for powers whose exponent is a size."""

from verify.language.build import *
from verify.language.node import Node
from verify.language.sizes import Size
from verify.proof.checker.rule import Inference, axiom, given, require


@axiom("nn 11 11")
def power_sum(A: Node, j: Node, k: Node) -> Inference:
    """A^(j + k) = A^j A^k = A^k A^j, where a negative exponent needs an invertible A."""
    first, second = (power(A, exponent_of(e)) for e in (j, k))
    whole = power(A, exponent_of(j) + exponent_of(k))
    both = all_of([equal(whole, first * second), equal(whole, second * first)])
    return given(*powers_exist([A], j, k), then=both)


@axiom("nn 11 11")
def power_of_power(A: Node, j: Node, k: Node) -> Inference:
    """(A^j)^k = A^(jk)."""
    nested = power(power(A, exponent_of(j)), exponent_of(k))
    return given(*powers_exist([A], j, k), then=equal(nested, power(A, j.args[0] * k.args[0])))


@axiom("nn 11")
def power_determinant(A: Node, k: Node) -> Inference:
    """det(A^k) = det(A)^k."""
    e = exponent_of(k)
    return given(*powers_exist([A], k), then=equal(det(power(A, e)), power(det(A), e)))


@axiom("mn mm nn 11")
def power_slides(X: Node, A: Node, B: Node, k: Node) -> Inference:
    """AX = XB gives A^k X = X B^k."""
    slid = equal(power(A, exponent_of(k)) * X, X * power(B, exponent_of(k)))
    return given(equal(A * X, X * B), *powers_exist([A, B], k), then=slid)


@axiom("nn nn 11")
def power_of_product(A: Node, B: Node, k: Node) -> Inference:
    """(AB)^k = A^k B^k if AB = BA."""
    e = exponent_of(k)
    by_factors = equal(power(A * B, e), power(A, e) * power(B, e))
    return given(equal(A * B, B * A), *powers_exist([A, B], k), then=by_factors)


@axiom("nn nn 11")
def power_to_first_order(A: Node, N: Node, k: Node) -> Inference:
    """(A + N)^k = A^k + k A^(k - 1) N if AN = NA, NN = 0 and k > 0."""
    e = positive_exponent(k)
    binomial = equal(power(A + N, e), power(A, e) + k * power(A, e - 1) * N)
    return given(equal(A * N, N * A), is_zero(N * N), then=binomial)


@axiom("nn 11")
def nilpotent(N: Node, k: Node) -> Inference:
    """N^k = 0 gives tr(N) = det(N) = 0 and det(I + N) = 1."""
    facts = equal(trace(N), 0), equal(det(N), 0), equal(det(identity(N.rows) + N), 1)
    return given(is_zero(power(N, positive_exponent(k))), then=all_of(facts))


def positive_exponent(k: Node) -> Size:
    require(exponent_of(k).at_least(1), "the exponent may not be positive")
    return exponent_of(k)


def exponent_of(k: Node) -> Size:
    require(k.op == "size", "an exponent must be a size")
    return k.args[0]


def powers_exist(bases: list[Node], *exponents: Node) -> list[Node]:
    return [] if all(exponent_of(k).at_least(0) for k in exponents) else [*map(invertible, bases)]
