"""Complex claims: verdicts, evidence, and that no real fact passes for a complex one."""

import json
import pickle
from collections import defaultdict
from itertools import product
from random import Random

import numpy as np
import pytest
import scipy.linalg
import sympy as sp
from sympy import Abs, I, MatrixSymbol, Q, Symbol

from derivations import Gradient, expm, gradient, norm, pinv, spectral_norm, to_numpy, vec
from derivations.operators.build import UnsupportedError
from tests.verify.textbook.complex_matrices import (
    CLAIMS,
    A,
    B,
    H,
    Im,
    In,
    R,
    c,
    det,
    dot,
    n,
    s,
    tr,
    u,
    v,
    y,
)
from verify import Witness, at_most, check, equal
from verify.language import build as b
from verify.language.latex import Latex
from verify.language.proposition import Proposition
from verify.language.real_forms import real_forms
from verify.language.storage import proposition_from_json, proposition_to_json
from verify.proof.checker import Rejected
from verify.proof.library import check_certificate
from verify.proof.search import find_proof
from verify.report.witnesses import side_values
from verify.witness import replay

BEYOND_THE_SEARCH = {
    "robertson",
    "best phase",
    "lyapunov eigenvalue",
    "capacity is nonnegative",
    "kraus keeps trace",
}


@pytest.mark.parametrize("name", [name for name in CLAIMS if name not in BEYOND_THE_SEARCH])
def test_a_verdict_is_right_and_replays_from_json(name):
    truth, claim, given = CLAIMS[name]
    result = check(claim, assuming=given)
    assert result.verdict == ("proved" if truth else "refuted")
    evidence = result.certificate or result.counterexample.to_json()
    statement, evidence = json.loads(
        json.dumps([proposition_to_json(result.proposition), evidence])
    )
    if truth:
        check_certificate(proposition_from_json(statement), evidence)
    else:
        assert replay(proposition_from_json(statement), evidence) is False


def test_plain_symbols_are_complex_beside_complex_words():
    X, a = MatrixSymbol("X", n, n), Symbol("a")
    result = check(sp.Adjoint(a * X), a * X.T)
    assert result.verdict == "refuted" and result.assumes == ["X, a are complex"]
    assert "true over the reals" in result.hint
    assert check(sp.Adjoint(s * X), s * X.T, Q.real_elements(X))


def test_a_witness_is_given_and_shown_in_complex_numbers():
    result = check(u.T * u, norm(u) ** 2, witness=Witness({u: [1 - 2j, sp.Rational(1, 2) * I]}))
    example = pickle.loads(pickle.dumps(result.counterexample))
    assert str(example) == "n = 2, u = [1 - 2i; (1/2)i]; lhs = -13/4 - 4i, rhs = 21/4"
    assert example[u] == sp.Matrix([1 - 2 * I, I / 2]) and example.lhs == -4 * I - sp.S(13) / 4
    left, _ = side_values(example, result.proposition.conclusion)
    assert left.formula[0].endswith(r"- 4 \mathrm{i}")
    assert r"A^{\mathsf{H}}" in Latex()(check(A.H, A).proposition.conclusion)


def test_intermediate_steps_may_be_complex():
    first, second = (dot(X * u, Y * u) for X, Y in ((A, B), (B, A)))
    bound = norm(A * u) * norm(B * u)
    gap = Abs(first - second, evaluate=False)
    assert check(at_most(gap, 2 * bound), via=[at_most(Abs(x), bound) for x in (first, second)])


def test_an_order_of_what_is_not_real_is_repaired():
    assert "take the modulus" in check(at_most(dot(u, v), norm(u) * norm(v))).hint


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        (equal(sp.sqrt(c) * sp.sqrt(sp.conjugate(c)), Abs(c)), "not shown to be real"),
        (equal(sp.log(c**2), 2 * sp.log(c)), "not shown to be real"),
        (equal(Gradient(norm(u) ** 2, u), 2 * u), "complex gradient"),
        (at_most(Abs(u.H * v), norm(u) * norm(v)), "Abs(Trace("),
        (at_most(sp.tanh(c) ** 2, 1), "complex values"),
        (at_most(tr(A), sp.Max(tr(A), 0)), "real parts"),
    ],
)
def test_what_has_no_clear_meaning_is_undecided(claim, reason):
    result = check(claim)
    assert result.verdict == "undecided" and reason in result.reason


def test_the_checker_applies_no_real_rule_to_a_complex_term():
    x = b.symbol("x", "n")
    real = Proposition(b.psd(x.T * x))
    claim = Proposition(real.conclusion.replace({x: b.complex_valued(x)}))
    for proof in (find_proof(real).certificate, find_proof(claim).certificate):
        for form in ({}, {"form": "conjugates"}, {"form": "embedding"}, {"form": "parts"}):
            with pytest.raises(Rejected):
                check_certificate(claim, proof | form)


def random_term(rng, depth):
    """A square matrix as a tree, and as a function of NumPy arrays."""
    if depth == 0:
        k = rng.randrange(2)
        return b.complex_valued(b.symbol("AB"[k], "n", "n")), lambda *values: values[k]
    (X, f), (Y, g) = random_term(rng, depth - 1), random_term(rng, rng.randrange(depth))
    tree, function = rng.choice(
        [
            (X.T, lambda x, y: x.T),
            (b.adjoint(X), lambda x, y: x.conj().T),
            (b.conjugate(X), lambda x, y: x.conj()),
            (b.real_part(X), lambda x, y: x.real),
            (b.imaginary_unit() * X, lambda x, y: 1j * x),
            (X * Y, np.matmul),
            (X + Y, np.add),
            (b.hadamard(X, Y), np.multiply),
            (b.trace(X) * Y, lambda x, y: np.trace(x) * y),
            (b.det(X) * Y, lambda x, y: np.linalg.det(x) * y),
            (b.power(b.norm(X), 2) * Y, lambda x, y: np.linalg.norm(x) ** 2 * y),
        ]
    )
    return tree, lambda *values: function(f(*values), g(*values))


def test_no_real_form_proves_what_holds_only_over_the_reals():
    rng, (real, imaginary) = Random(0), np.random.default_rng(0).normal(size=(2, 2, 3, 3))
    alike = defaultdict(dict)
    for tree, f in (random_term(rng, 2) for _ in range(400)):
        value = f(*(real + 1j * imaginary))
        alike[str(np.round(f(*real) + 0j, 6) + 0)][tree] = value
    pairs = [pair for group in alike.values() for pair in product(group.items(), repeat=2)]
    counts = defaultdict(int)
    for (left, x), (right, z) in rng.sample(pairs, 60):
        truth = np.allclose(x, z)
        for _, _, form in real_forms(Proposition(b.equal(left, right))):
            counts[truth, bool(find_proof(form, (), 3000).certificate)] += 1
    assert counts[False, True] == 0 and counts[False, False] > 30 and counts[True, True] > 15


def test_generated_code_agrees_with_numpy():
    h, r = (np.random.default_rng(1).normal(size=(k, 2, 2)) @ [1, 1j] for k in (3, 2))
    w, hh = np.array([1j, 2, -1 + 1j]), h.conj().T
    expected = {
        (H.H * H + s * In).I * H.H * y: np.linalg.inv(hh @ h + np.eye(2) / 2) @ hh @ w,
        sp.log(det(Im + H * H.H / s)): np.log(np.linalg.det(np.eye(3) + 2 * h @ hh)),
        sp.Adjoint(c * pinv(H)) * R.T: -2j * np.linalg.pinv(h).conj().T @ r.T,
        vec(expm(I * R)): scipy.linalg.expm(1j * r).ravel("F"),
        sp.KroneckerProduct(R, H).conjugate(): np.kron(r, h).conj(),
        sp.BlockMatrix([[R], [H]]): np.vstack([r, h]),
        sp.im(tr(R**2)) + spectral_norm(H): np.trace(r @ r).imag + np.linalg.norm(h, 2),
        H.applyfunc(lambda x: Abs(x) ** 2): abs(h) ** 2,
        y.H * y: 7,
    }
    f = pickle.loads(pickle.dumps(to_numpy(list(expected), [H, R, y, s, c])))
    for found, wanted in zip(f(h, r, w, 0.5, 2j), expected.values(), strict=True):
        assert np.shape(found) == np.shape(wanted) and np.allclose(found, wanted)
    with pytest.raises(ValueError, match="s must hold real numbers"):
        f(h, r, w, 1j, 2j)
    with pytest.raises(ValueError, match="y has shape"):
        f(h, r, w[:2], 1, 2j)


@pytest.mark.parametrize(("f", "variable"), [(norm(H * u) ** 2, u), (sp.re(c) * s, s)])
def test_a_complex_gradient_is_refused(f, variable):
    with pytest.raises(UnsupportedError, match="complex"):
        gradient(f, variable)
