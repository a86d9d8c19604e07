"""Axioms for the matrix exponential. Its transpose is part of the checker's own arithmetic."""

from fractions import Fraction
from math import factorial

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, always, axiom, given, require

MAX_NILPOTENT_INDEX = 12


@axiom("nn nn")
def expm_sum(A: Node, B: Node) -> Inference:
    """exp(A + B) = exp(A) exp(B) = exp(B) exp(A) if AB = BA."""
    products = expm(A) * expm(B), expm(B) * expm(A)
    return given(equal(A * B, B * A), then=all_of(equal(expm(A + B), P) for P in products))


@axiom("mn mm nn")
def expm_slides(X: Node, A: Node, B: Node) -> Inference:
    """AX = XB gives exp(A) X = X exp(B)."""
    return given(equal(A * X, X * B), then=equal(expm(A) * X, X * expm(B)))


@axiom("11 nn")
def expm_scalar(c: Node, like: Node) -> Inference:
    """exp(cI) = exp(c) I."""
    I = identity(like.rows)
    return always(equal(expm(c * I), each("exp", c) * I))


@axiom("nn 11")
def expm_power(A: Node, k: Node) -> Inference:
    """exp(A)^k = exp(kA)."""
    require(k.op == "size", "an exponent must be a size")
    return always(equal(power(expm(A), k.args[0]), expm(k * A)))


@axiom("nn")
def expm_determinant(A: Node) -> Inference:
    """det(exp A) = exp(tr A) (Jacobi)."""
    return always(equal(det(expm(A)), each("exp", trace(A))))


@axiom("nn 11")
def expm_nilpotent(A: Node, k: Node) -> Inference:
    """If A^k = 0, the series of exp(A) ends before that power."""
    index = k.args[0].constant if k.op == "size" else None
    require(index in range(1, MAX_NILPOTENT_INDEX + 1), "the power is not small and fixed")
    series = add(Fraction(1, factorial(j)) * power(A, j) for j in range(index or 0))
    return given(is_zero(power(A, k.args[0])), then=equal(expm(A), series))


@axiom("11 nn")
def expm_rotation(x: Node, J: Node) -> Inference:
    """exp(xJ) = I + sin(x) J + (1 - cos x) J^2 if J^3 = -J (Euler, Rodrigues)."""
    formula = identity(J.rows) + each("sin", x) * J + (1 - each("cos", x)) * J * J
    return given(equal(J * J * J, -J), then=equal(expm(x * J), formula))


@axiom("nn")
def expm_bounded(A: Node) -> Inference:
    """|exp A| <= exp |A| in the spectral norm."""
    return always(le(spectral(expm(A)), each("exp", spectral(A))))


@axiom("nn 11")
def expm_growth(A: Node, c: Node) -> Inference:
    """A + A' <= cI in the semidefinite order gives |exp A|_2^2 <= exp c (Dahlquist)."""
    length = spectral(expm(A))
    return given(psd(c * identity(A.rows) - A - A.T), then=le(length * length, each("exp", c)))


@axiom("nn nn 11")
def expm_remainder(A: Node, B: Node, r: Node) -> Inference:
    """exp(A) - A has the Lipschitz constant exp(r) - 1 where |A|_2 <= r."""
    change, constant = expm(A) - expm(B) - (A - B), each("exp", r) - 1
    inside = le(spectral(A), r), le(spectral(B), r)
    return given(*inside, then=le(norm(change), constant * norm(A - B)))


@axiom("11 11")
def quarter_turns(k: Node, n: Node) -> Inference:
    """The sine and cosine of k quarter turns and n whole turns."""
    require(k.op == "number" and k.args[0].denominator == 1, "not a whole number")
    sine, cosine = [(0, 1), (1, 0), (0, -1), (-1, 0)][int(k.args[0]) % 4]
    angle = Node("pi") * (Fraction(1, 2) * k + 2 * n)
    values = all_of([equal(each("sin", angle), sine), equal(each("cos", angle), cosine)])
    return given(*([] if n.op in ("size", "zeros") else [Node("integer", n)]), then=values)
