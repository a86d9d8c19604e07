"""Lemmas on real matrices that stand for complex ones, with J for the imaginary unit."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import given
from verify.proof.library.lemma import Proof, by, lemma


@lemma("mm mm mn mn")
def complex_cauchy_schwarz(J: Node, S: Node, A: Node, B: Node) -> Proof:
    """|tr(A^H S B)|^2 <= tr(A^H S A) tr(B^H S B), for a positive semidefinite S."""
    x, y = trace(A.T * S * B), trace(A.T * S * J * B)
    p, q = trace(A.T * S * A), trace(B.T * S * B)
    unit = equal(J.T, -J), equal(J * J, -identity(J.rows)), equal(J * S, S * J)
    yield given(*unit, psd(S), then=le(x * x + y * y, p * q))
    C, r = x * B + y * (J * B), x * x + y * y
    yield equal(trace(C.T * S * C), r * q)
    for X in (A, B):
        yield by("psd_sandwich", S, X)
        yield by("psd_relatives", X.T * S * X)
    yield by("psd_multiple", p, q)
    yield by("weighted_cauchy_schwarz", S, A, C)
    yield by("psd_if_equal", r * (p * q) - r * r, p * trace(C.T * S * C) - r * r)
    yield by("cancel_nonnegative", r, 1, p * q)
