"""Axioms for powers whose exponent is a size."""

from verify.language.build import *
from verify.language.node import Node
from verify.language.sizes import Size
from verify.proof.checker.rule import Inference, always, axiom, given, require


@axiom("nn 11 11")
def power_sum(A: Node, j: Node, k: Node) -> Inference:
    """A^(j + k) = A^j A^k = A^k A^j, where a negative exponent needs an invertible A."""
    first, second = (power(A, _exponent(e)) for e in (j, k))
    whole = power(A, _exponent(j) + _exponent(k))
    both = all_of([equal(whole, first * second), equal(whole, second * first)])
    return given(*_powers_exist([A], j, k), then=both)


@axiom("nn 11 11")
def power_of_power(A: Node, j: Node, k: Node) -> Inference:
    """(A^j)^k = A^(jk)."""
    nested = power(power(A, _exponent(j)), _exponent(k))
    return given(*_powers_exist([A], j, k), then=equal(nested, power(A, j.args[0] * k.args[0])))


@axiom("11 nn 11")
def power_of_multiple(c: Node, A: Node, k: Node) -> Inference:
    """(cA)^k = c^k A^k, and I^k = I."""
    e, I = _exponent(k), identity(A.rows)
    both = [equal(power(c * A, e), power(c, e) * power(A, e)), equal(power(I, e), I)]
    return given(*_powers_exist([c, A], k), then=all_of(both))


@axiom("nn 11")
def power_of_inverse(A: Node, k: Node) -> Inference:
    """(A^-1)^k = A^(-k) is the inverse of A^k."""
    up, down = power(A, _exponent(k)), power(inverse(A), _exponent(k))
    facts = [equal(power(A, k.args[0] * -1), down), equal(up * down, identity(A.rows))]
    return given(invertible(A), then=all_of([*facts, invertible(up)]))


@axiom("nn 11")
def power_determinant(A: Node, k: Node) -> Inference:
    """det(A^k) = det(A)^k."""
    e = _exponent(k)
    return given(*_powers_exist([A], k), then=equal(det(power(A, e)), power(det(A), e)))


@axiom("mn mm nn 11")
def power_slides(X: Node, A: Node, B: Node, k: Node) -> Inference:
    """AX = XB gives A^k X = X B^k."""
    slid = equal(power(A, _exponent(k)) * X, X * power(B, _exponent(k)))
    return given(equal(A * X, X * B), *_powers_exist([A, B], k), then=slid)


@axiom("11 11")
def power_of_positive(x: Node, k: Node) -> Inference:
    """For x > 0, x^k is positive and its logarithm is k log x."""
    raised = power(x, _exponent(k))
    return given(
        pd(x),
        then=all_of([pd(raised), equal(each("log", raised), size(k.args[0]) * each("log", x))]),
    )


@axiom("nn nn 11")
def power_of_product(A: Node, B: Node, k: Node) -> Inference:
    """(AB)^k = A^k B^k if AB = BA."""
    e = _exponent(k)
    by_factors = equal(power(A * B, e), power(A, e) * power(B, e))
    return given(equal(A * B, B * A), *_powers_exist([A, B], k), then=by_factors)


@axiom("nn mm 11")
def power_of_kronecker(A: Node, B: Node, k: Node) -> Inference:
    """(A x B)^k = A^k x B^k."""
    e = _exponent(k)
    by_factors = equal(power(kron(A, B), e), kron(power(A, e), power(B, e)))
    return given(*_powers_exist([A, B], k), then=by_factors)


@axiom("nm mn 11")
def power_trace(U: Node, V: Node, k: Node) -> Inference:
    """tr((UV)^k) = tr((VU)^k) if k > 0."""
    e = _positive_exponent(k)
    return always(equal(trace(power(U * V, e)), trace(power(V * U, e))))


@axiom("nn nn 11")
def power_of_disjoint_sum(A: Node, B: Node, k: Node) -> Inference:
    """(A + B)^k = A^k + B^k if AB = BA = 0 and k > 0."""
    e = _positive_exponent(k)
    by_terms = equal(power(A + B, e), power(A, e) + power(B, e))
    return given(is_zero(A * B), is_zero(B * A), then=by_terms)


@axiom("nn nn 11")
def power_to_first_order(A: Node, N: Node, k: Node) -> Inference:
    """(A + N)^k = A^k + k A^(k - 1) N if AN = NA, NN = 0 and k > 0."""
    e = _positive_exponent(k)
    binomial = equal(power(A + N, e), power(A, e) + k * power(A, e - 1) * N)
    return given(equal(A * N, N * A), is_zero(N * N), then=binomial)


@axiom("nn 11")
def nilpotent(N: Node, k: Node) -> Inference:
    """N^k = 0 gives tr(N) = det(N) = 0 and det(I + N) = 1."""
    facts = equal(trace(N), 0), equal(det(N), 0), equal(det(identity(N.rows) + N), 1)
    return given(is_zero(power(N, _positive_exponent(k))), then=all_of(facts))


def _positive_exponent(k: Node) -> Size:
    require(_exponent(k).at_least(1), "the exponent may not be positive")
    return _exponent(k)


def _exponent(k: Node) -> Size:
    require(k.op == "size", "an exponent must be a size")
    return k.args[0]


def _powers_exist(bases: list[Node], *exponents: Node) -> list[Node]:
    return [] if all(_exponent(k).at_least(0) for k in exponents) else [*map(invertible, bases)]
