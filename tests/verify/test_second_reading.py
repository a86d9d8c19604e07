"""With a fault put into the translator, no wrong verdict gets out."""

import pytest
import sympy as sp
from sympy import Determinant, HadamardProduct, KroneckerProduct, MatrixSymbol, Trace

from derivations import Gradient, Path, RandomMatrix, Rate, Time, expectation, norm, spectral_norm
from verify import at_most, check, checking, equal, less, positive_semidefinite, skew_symmetric
from verify.language import build as b
from verify.language.node import Node
from verify.read.sympy import statements, symbols, terms

n = sp.Symbol("n", integer=True, positive=True)
A, B, u = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("u", n, 1)
x, c = sp.Symbol("x"), sp.Symbol("c", nonnegative=True)
t, P, w = Time("t"), Path("P", n, n), RandomMatrix("w", n, 1)
READERS, COMPARISONS = terms.READERS, statements._COMPARISONS
stock_property = statements._property


def reads(expr, build):
    return READERS, type(expr), lambda read, found: build(*map(read, found.args))


def takes(name, other):
    return (
        vars(statements),
        "_property",
        lambda found, M: stock_property(other if found == name else found, M),
    )


# Each fault is a table, a key and a wrong entry; then a claim, and the verdict that would be wrong.
FAULTS = {
    "transpose dropped": (reads(A.T, lambda M: M), (A.T * B, A * B), "proved"),
    "trace as determinant": (
        reads(Trace(A), b.det),
        (Trace(A + B), Trace(A) + Trace(B)),
        "refuted",
    ),
    "determinant as trace": (reads(Determinant(A), b.trace), (Determinant(A), Trace(A)), "proved"),
    "factors sorted": (
        reads(A * B, lambda *factors: b.mul(sorted(factors, key=str))),
        (A * B, B * A),
        "proved",
    ),
    "Kronecker reversed": (
        reads(KroneckerProduct(A, B), lambda L, R: b.kron(R, L)),
        (KroneckerProduct(A, B)[:n, :n], A[0, 0] * B),
        "refuted",
    ),
    "Hadamard as product": (
        reads(HadamardProduct(A, B), lambda L, R: L * R),
        (HadamardProduct(A, B), A * B),
        "proved",
    ),
    "Frobenius as spectral": (
        reads(norm(A), b.spectral),
        (at_most(norm(A), 2 * spectral_norm(A)),),
        "proved",
    ),
    "gradient transposed": (
        reads(Gradient(Trace(A), A), lambda f, X: Node("gradient", f, X).T),
        (Gradient(Trace(A * B), A), B),
        "proved",
    ),
    "rate doubled": (
        reads(Rate(A, t), lambda M, s: 2 * Node("rate", M, s)),
        (Rate(t * P(t), t), P(t) + t * P(t, 1)),
        "refuted",
    ),
    "mean dropped": (
        reads(expectation(w), lambda M: M),
        (expectation(w * w.T), expectation(w) * expectation(w).T),
        "proved",
    ),
    "minimum as maximum": (
        (READERS, sp.Min, lambda read, found: read(sp.Max(*found.args))),
        (at_most(sp.Min(x, 1), 1),),
        "refuted",
    ),
    "weak as strict": ((COMPARISONS, "le", b.lt), (at_most(0, norm(u)),), "refuted"),
    "strict as weak": ((COMPARISONS, "lt", b.le), (less(0, norm(u)), None, x > 0), "proved"),
    "skew as symmetric": (
        takes("skew_symmetric", "symmetric"),
        (A.T, A, skew_symmetric(A)),
        "proved",
    ),
    "semidefinite as definite": (
        takes("positive_semidefinite", "positive_definite"),
        (less(0, Determinant(A)), None, positive_semidefinite(A)),
        "proved",
    ),
    "hypothesis dropped": (
        takes("skew_symmetric", "square"),
        (equal(u.T * A * u, 0), None, skew_symmetric(A)),
        "refuted",
    ),
    "nonnegative as positive": (
        (symbols.SIGNS, "nonnegative", symbols.SIGNS["positive"]),
        (less(0, c),),
        "proved",
    ),
}


@pytest.mark.parametrize(("fault", "claim", "wrong"), FAULTS.values(), ids=FAULTS)
def test_a_fault_gives_undecided(monkeypatch, fault, claim, wrong):
    assert check(*claim).verdict != wrong
    monkeypatch.setitem(*fault)
    result = check(*claim)
    assert result.verdict == "undecided" and "second reading" in result.reason
    monkeypatch.setattr(checking, "disagreement", lambda *_: "")
    assert check(*claim).verdict == wrong


def test_a_gap_below_the_working_precision_is_no_disagreement():
    tiny = sp.Rational(1, 10**60)
    assert check((1 + tiny) * A, A).verdict == "refuted"
    assert check(less(x, x + tiny)).verdict == "proved"
