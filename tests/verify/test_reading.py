"""Ordinary input is decided as its author meant it, or not at all."""

import math
import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from sympy import Adjoint, Derivative, Determinant, Eq, Identity, MatrixSymbol, Ne, Q, Trace

from derivations import (
    GenericActivation,
    Gradient,
    Path,
    RandomMatrix,
    Rate,
    Time,
    differential,
    entry,
    expectation,
    expm,
    norm,
    pinv,
)
from verify import (
    Claim,
    at_most,
    check,
    equal,
    idempotent,
    invertible,
    less,
    positive_definite,
    slope_between,
    symmetric,
)
from verify.audit.declared import decide_claim

n, m, k = sp.symbols("n m k", integer=True, positive=True)
A, B, S = (MatrixSymbol(name, n, n) for name in "ABS")
u, v, I = MatrixSymbol("u", n, 1), MatrixSymbol("v", n, 1), Identity(n)
X, b, r, e = MatrixSymbol("X", m, n), *(MatrixSymbol(name, m, 1) for name in "bre")
x, y = sp.symbols("x y")
F, f, p = GenericActivation("F"), sp.Function("f"), Path("p", n, 1)
L, real = sp.Symbol("L", positive=True), sp.Symbol("c", real=True)
extra, step = sp.Symbol("extra", integer=True, nonnegative=True), Time("j", integer=True)
t, w = Time("t"), RandomMatrix("w", n, 1)
residual, slope = equal(r, X * u - b), Gradient(r.T * r, u)
third = sp.Rational(1, 3)

VERDICTS = {
    "proved": [
        (A ** (n - 2), A, [idempotent(A), n >= 3]),
        (A ** (n - k) * A**k, A**n, k <= n),
        (A ** (n - 2) * A**2, A**n, invertible(A)),
        (less(0, sp.exp(y * sp.log(x))),),
        (less(0, x**-third),),
        (less(0, x**-L),),
        (Adjoint(A), A.T, Q.real_elements(A)),
        (sp.conjugate(real) * A, real * A),
        (slope, 2 * X.T * r, residual),
        (slope, 2 * X.T * r, [equal(r, e - b), equal(e, X * u)]),
        (Derivative(y**2, x), 4 * x**3, Eq(y, x**2)),
        (Gradient(u.T * A * u - 2 * v.T * u, u), 0, [symmetric(A), equal(A * u, v)]),
        (v * v.T * u, (u.T * v) * v),
        (v.T * (v.T * u), Trace(u.T * v) * v.T),
        (at_most(0, u.T * A * u), None, Ne(u, 0) & positive_definite(A)),
        (Gradient(sp.loggamma(L), L), sp.digamma(L)),
        (Rate(expm(x * A + B), x), differential(expm(x * A + B), {x: 1})),
        (sp.erf(x) + sp.erfc(x), 1),
        (2.0**-30 * A, A / 2**30),
        (A * np.float32(0.1), A / 10),
        (entry(sp.BlockMatrix([[u], [b]]), -1, 0), b[m - 1, 0]),
        (entry(u[1:, 0:1], -1, 0), u[n - 1, 0]),
    ],
    "refuted": [
        (Determinant(A) ** 2, 1, Q.unitary(A)),
        (A.T, A, Q.hermitian(A)),
        (Trace(Adjoint(A) * B), Trace(Adjoint(B) * A)),
        (A.conjugate(), A),
        (sp.re(x), x),
        (A.applyfunc(sp.conjugate), A),
        (A ** (n - 2), I, [idempotent(A), n >= 3]),
        (invertible(A), None, [equal(A ** (n - k), B), k < n]),
        (less(n, Trace(Identity(n + extra))),),
        (at_most(A, 1),),
        (at_most(u, u.T * u),),
        (F(A).T, F(A)),
        (sp.Piecewise((x, x > 0), (0, True)), x),
        (sp.Piecewise((1, (x >= 0) & (x <= 1)), (0, True)), sp.Heaviside(x)),
        (A.applyfunc(lambda z: sp.Piecewise((1, Eq(z, 0)), (z, True))), A),
        (pinv(X) * X, I),
        (sp.tan(x), sp.asinh(x)),
        (expectation(w * w.T), expectation(w) * expectation(w).T),
    ],
    "undecided": [
        (invertible(A), None, equal(A ** (n - 2), B)),
        (less(0, (x ** (n - m)) ** 2),),
        (less(0, x ** (k - 2)), None, x >= 0),
        (Gradient(Determinant(A), A), I, idempotent(A)),
        (less(0, norm(Gradient(Determinant(A), A))),),
        (slope, 0, residual),
        (slope, 0, equal(X * u - b, r)),
        (slope, 0, equal(r + b, X * u)),
        (Gradient(r.T * r + u.T * u, u), 2 * u, equal(X * u - b - r, 0)),
        (Gradient(Trace(B), A), 0, equal(B * B, A)),
        (Gradient(Trace(A * B * S), A), (B * S).T, equal(A * B, I)),
        (Rate(B, x), 0, equal(B, x * A)),
        (less(0, u.T * A * u), None, Ne(u, 0) & positive_definite(A)),
        (less(0, u.T * A * u), None, Ne(u, 0) & positive_definite(A, B)),
        (less(0, u.T * A * u), None, positive_definite(A) & Ne(u, 0)),
        (A.T, A, Ne(u, 0) | symmetric(A)),
        (less(0, u.T * A * u), None, sp.And(Ne(u, 0), positive_definite(A))),
        (Ne(u, 0) & equal(A, A),),
        (norm(math.sqrt(5) * u) ** 2, 5 * norm(u) ** 2),
        (sp.sqrt(5).evalf(30) ** 2 / 3, sp.Rational(5, 3)),
        (np.float32(1234567), 1234570),
        (A * np.float32(1 / 3), A / 3),
        (float(np.float32(0.1)) * A, A / 10),
        (F(A).T, F(A.T)),
        (less(0, sp.gamma(x)),),
        (at_most(0, x**y), None, [Eq(y, 3), Ne(x, 0)]),
        (at_most(0, x**-L), None, Q.integer(L)),
        (Gradient(r.T * X * u + b.T * b, u), X.T * r, equal(X * u - b, r)),
        (x * np.float16(0.1 / 3), x / 30),
        (((u.T * v) * A)[:, 0], Trace(u.T * v) * A[:, 0]),
        (less(0, A.applyfunc(lambda z: sp.Piecewise((sp.log(z), z > 1), (0, True)))),),
        (expectation(u * u.T), expectation(u) * expectation(u).T),
        (at_most(norm(F(A) - F(B)), 0), None, slope_between(F, 1, -1)),
        (at_most(norm(F(A) - F(B)), 0), None, slope_between(F, L, -L)),
        (p(step + 2), A**2 * p(step), equal(p(step + 1), A * p(step))),
        (p(t), p(0), [Q.integer(t), equal(p(t + 1), p(t))]),
        (p(k + 2), A**2 * p(k), equal(p(k + 1), A * p(k))),
        (f(x + 2), 4 * f(x), Eq(f(x + 1), 2 * f(x))),
        (sp.Symbol("a", commutative=False) * x, 0),
    ],
}


@pytest.mark.parametrize(
    ("verdict", "claim"), [(verdict, c) for verdict, claims in VERDICTS.items() for c in claims]
)
def test_verdict(verdict, claim):
    result = check(*claim)
    assert result.verdict == verdict and "second reading" not in result.reason


@pytest.mark.parametrize(
    "statement",
    [
        equal(A, B),
        symmetric(A, B),
        ~equal(u, 0),
        Q.symmetric(A) & symmetric(B),
        less(x, 0) | (y > 0),
    ],
)
def test_a_relation_has_no_truth_value(statement):
    with pytest.raises(TypeError, match="assert_holds"):
        bool(statement)


@pytest.mark.parametrize("join", [lambda a, c: a | c, lambda a, c: a & c, lambda a, c: c | a])
def test_a_part_that_sympy_made_false_is_refused(join):
    with pytest.raises(ValueError, match=r"equal\(lhs, rhs\)"):
        check(A.T, A, join(Eq(A * B, 0), symmetric(A)))


def test_sympys_own_connectives_are_as_they_were():
    assert (x > 0) & sp.true == (x > 0) and (x > 0) | (y > 0) == sp.Or(x > 0, y > 0)


@pytest.mark.parametrize(
    "claim",
    [
        Claim("1", at_most(A.applyfunc(sp.tanh), 1)),
        Claim("2", A + (u.T * v) * I, A + Trace(u.T * v) * I),
        Claim("3", lambda: (MatrixSymbol("a", 1, 3) * MatrixSymbol("c", 3, 1)) * Identity(2), 0),
        Claim("4", Gradient(Trace(A), A), 1),
    ],
)
def test_a_formula_that_sympy_misshapes_is_not_refuted(claim):
    assert decide_claim(claim).verdict != "refuted"


@pytest.mark.parametrize("outcome", [False, np.False_, 0.3, iter([]), np.array([True, False])])
def test_a_test_that_returns_a_failure_is_not_passed(outcome):
    assert decide_claim(Claim("1", test=lambda: outcome)).verdict == "undecided"


@pytest.mark.parametrize("outcome", [True, np.True_, None, "ran 3 cases"])
def test_a_test_that_passes(outcome):
    assert decide_claim(Claim("1", test=lambda: outcome)).verdict == "tested"


def test_a_proof_says_when_no_instance_was_found():
    assert "no instance" in check(A + A, 2 * A, Eq(k**2, 2 * m**2)).reason
    assert check(A + A, 2 * A, symmetric(A)).reason == ""


def test_a_hint_is_true_at_zero():
    assert "change the sign" not in (check(less(0, -(norm(u) ** third))).hint or "")


def test_a_hint_states_what_it_assumes():
    hint = check(A, I, idempotent(A)).repair
    assert hint.assumes == ("A is invertible",) and "assuming A is invertible" in str(hint)


def corner(power):
    return (sp.BlockMatrix([[A, B], [sp.ZeroMatrix(n, n), S]]) ** power)[:n, n:]


@pytest.mark.parametrize(
    ("claim", "trivial"),
    [
        ((corner(3), A**2 * corner(2) + corner(2) * S**2), "throughout"),
        ((A * B - B * A, 0), "order"),
        ((A * B, B * A), "commute"),
        ((A.T, A), "symmetric"),
        ((norm(A + B) <= norm(A),), "sign of ||"),
    ],
)
def test_a_hint_is_not_trivial(claim, trivial):
    assert trivial not in (check(*claim).hint or "")


def test_threads_finish_and_leave_the_precision_as_it_was():
    script = """
import sys, flint
from concurrent.futures import ThreadPoolExecutor
from sympy import MatrixSymbol, Symbol
from derivations import norm
from verify import check
sys.setswitchinterval(1e-4)
n = Symbol("n", integer=True, positive=True)
def job(j):
    P, R = MatrixSymbol(f"P{j}", n, n), MatrixSymbol(f"R{j}", n, n)
    result = check(norm(P * R) <= norm(P) * norm(R) / (1 + 9 * (j % 8 == 0)))
    return str(result).split(":")[0], str(result.counterexample)
verdicts = [verdict for verdict, _ in ThreadPoolExecutor(4).map(job, range(24))]
assert verdicts == (["refuted"] + 7 * ["proved"]) * 3 and flint.ctx.prec == 53
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_python_s_and_cannot_drop_one_of_sympy_s_predicates():
    with pytest.raises(TypeError, match="no truth value"):
        check((A * B).T, B * A, Q.symmetric(A) and Q.symmetric(B))
    assert check((A * B).T, B * A, Q.symmetric(A) & Q.symmetric(B))
    assert sp.ask(Q.symmetric(A + B), Q.symmetric(A) & Q.symmetric(B))
