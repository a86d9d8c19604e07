"""Lemmas on real matrices that stand for complex ones, with J for the imaginary unit."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.axioms.complexes import is_complex_linear
from verify.proof.checker.rule import always, given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("mm mm mn mn")
def complex_cauchy_schwarz(J: Node, S: Node, A: Node, B: Node) -> Proof:
    """|tr(A^H S B)|^2 <= tr(A^H S A) tr(B^H S B), for a positive semidefinite S."""
    x, y = trace(A.T * S * B), trace(A.T * S * J * B)
    p, q = trace(A.T * S * A), trace(B.T * S * B)
    yield given(*is_complex_linear(J, S), psd(S), then=le(x * x + y * y, p * q))
    C, r = x * B + y * (J * B), x * x + y * y
    yield equal(trace(C.T * S * C), r * q)
    for X in (A, B):
        yield by("psd_sandwich", S, X)
        yield by("psd_relatives", X.T * S * X)
    yield by("psd_multiple", p, q)
    yield by("weighted_cauchy_schwarz", S, A, C)
    yield by("psd_if_equal", r * (p * q) - r * r, p * trace(C.T * S * C) - r * r)
    yield by("cancel_nonnegative", r, 1, p * q)


@lemma("nn mn")
def complex_norms(J: Node, A: Node) -> Proof:
    """A complex matrix has each singular value twice in its real form, so 2 |A|_2^2 <= |A|^2."""
    yield given(
        *is_complex_linear(J, A.T * A), then=le(2 * spectral(A) * spectral(A), norm(A) * norm(A))
    )
    yield by("below_half_trace", J, A.T * A)
    yield by("norm_square", A)
    yield by("norm_by_scaled_order", A, 2, trace(A.T * A))


@lemma("11 11 11 11")
def modulus_of_sum(x: Node, y: Node, u: Node, v: Node) -> Proof:
    """|z + w| <= |z| + |w|, for z = x + iy and w = u + iv."""
    pairs = (x, y), (u, v), (x + u, y + v)
    z, w, total = moduli = [sqrt(p * p + q * q) for p, q in pairs]
    yield always(le(total, z + w))
    for modulus in moduli:
        yield by("root_squared", modulus.args[1])
        yield by("nonnegative_root", modulus.args[1])
    inner, cross = x * u + y * v, x * v - y * u
    yield by("psd_sandwich", number(1), cross)
    yield by("psd_if_equal", cross * cross, (z * w) * (z * w) - inner * inner)
    yield by("at_most_by_squares", inner, z * w)
    yield by("psd_if_equal", 2 * (z * w - inner), (z + w) * (z + w) - total * total)
    yield by("at_most_by_squares", total, z + w)
