"""Jacobians, Hessians and derivatives by one entry: as code, and in claims. Model-labelled."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from sympy import BlockMatrix, Derivative, DiagMatrix, KroneckerProduct, exp, log, sin, tanh
from sympy import Determinant as det
from sympy import HadamardProduct as had
from sympy import Trace as tr

from derivations import Gradient, Rate, gradient, hessian, jacobian, norm, to_numpy, vec
from derivations.operators.build import UnsupportedError
from tests.verify.textbook.symbols import A, B, I, Im, X, c, dot, i, j, lam, n, one, u, x, y
from verify import check, equal, positive_definite, positive_semidefinite, symmetric
from verify.language.jacobians import LinearMaps
from verify.witness.evaluation.crosscheck import confirmed

random = np.random.default_rng(0)
SHAPES = {A: (3, 3), B: (3, 3), X: (4, 3), x: (3, 1), u: (3, 1), y: (4, 1)}
POINT = {symbol: random.uniform(0.5, 1.5, shape) for symbol, shape in SHAPES.items()}
e = x.applyfunc(exp)
softmax = e / dot(one, e)
FUNCTIONS = [
    (X * x - y, x),
    (x / norm(x), x),
    (softmax, x),
    ((X * x).applyfunc(tanh), x),
    (x * x.T * A * x, x),
    (x.T * A, x),
    ((A + DiagMatrix(x)).I * u, x),
    ((A + x * x.T).I * x, x),
    (had(x, A * x), x),
    (BlockMatrix([[A * x], [x.T * x], [y]]), x),
    (sp.ImmutableMatrix([x[0, 0] * x[1, 0], sin(x[0, 0])]), x),
    ((A * x)[1:, :], x),
    (norm(x) ** 3, x),
    (x * u.T, x),
    (X * A * B, A),
    (A.I, A),
    (A.T * u, A),
    ((A * u).applyfunc(tanh), A),
    (det(A), A),
]


@pytest.mark.parametrize(("g", "by"), FUNCTIONS, ids=lambda each: str(each)[:30])
def test_the_code_of_a_jacobian_agrees_with_differences(g, by):
    def value(step):
        return np.ravel(code(*{**POINT, by: POINT[by] + step}.values()), "F")

    code, size = to_numpy(g, POINT), POINT[by].size
    steps = [1e-6 * unit.reshape(SHAPES[by], order="F") for unit in np.eye(size)]
    wanted = np.array([(value(step) - value(-step)) / 2e-6 for step in steps]).T
    assert_allclose(to_numpy(jacobian(g, by), POINT)(*POINT.values()), wanted, 1e-5, 1e-6)


@pytest.mark.parametrize(("g", "by"), FUNCTIONS, ids=lambda each: str(each)[:30])
def test_the_checker_works_out_the_same_jacobian(g, by):
    assert check(jacobian(g, by), jacobian(g, by).formula).verdict == "proved"


Ei, Ej = I[:, i], I[:, j]
TRUE = [
    (equal(hessian(norm(X * x - y) ** 2 + lam * norm(x) ** 2, x), 2 * (X.T * X + lam * I)),),
    (equal(hessian(x.T * A * x / 2, x), A), symmetric(A)),
    (positive_definite(hessian(norm(X * x - y) ** 2 + lam * norm(x) ** 2, x)),),
    (positive_semidefinite(hessian(dot(x, A * x), x)), positive_semidefinite(A)),
    (equal(hessian(log(dot(one, e)), x), DiagMatrix(softmax) - softmax * softmax.T),),
    (equal(jacobian(softmax, x), DiagMatrix(softmax) - softmax * softmax.T),),
    (equal(hessian(norm(x), x), (I - x * x.T / norm(x) ** 2) / norm(x)),),
    (equal(hessian(-log(1 - dot(u, x)), x), u * u.T / (1 - dot(u, x)) ** 2),),
    (equal(jacobian(vec(X * A * B), vec(A)), KroneckerProduct(B.T, X)),),
    (equal(hessian(norm(X * A) ** 2, A), 2 * KroneckerProduct(I, X.T * X)),),
    (equal(jacobian(Gradient(norm(x) ** 4, x), x), 4 * norm(x) ** 2 * I + 8 * x * x.T),),
    (equal(Derivative(log(det(A)), A[i, j]), A.I[j, i]),),
    (equal(Derivative(tr(A * B), A[i, j]), B[j, i]),),
    (equal(Derivative(dot(x, A * x), x[i, 0]), ((A + A.T) * x)[i, 0]),),
    (equal(Derivative(dot(x, A * x), x[i, 0], x[j, 0]), A[i, j] + A[j, i]),),
    (equal(Derivative(A.I, A[i, j]), -A.I * Ei * Ej.T * A.I),),
    (equal(Rate(A * B, A[0, 0]), I[:, 0] * B[0, :]),),
    (equal(Derivative(det(A), A[i, j]), gradient(det(A), A[i, j])),),
]
FALSE = [
    (equal(hessian(dot(x, A * x), x), 2 * A),),
    (equal(jacobian(A * x, x), A.T),),
    (equal(jacobian(x * dot(u, x), x), dot(u, x) * I + u * x.T),),
    (positive_definite(hessian(norm(X * x - y) ** 2, x)),),
    (equal(jacobian(softmax, x), DiagMatrix(softmax)),),
    (equal(jacobian(A * B, A), KroneckerProduct(I, B.T)),),
    (equal(jacobian(A.T, A), sp.Identity(n * n)),),
    (equal(Derivative(log(det(A)), A[i, j]), A.I[i, j]),),
    (equal(Derivative(A.I, A[i, j]), -A.I * Ej * Ei.T * A.I),),
]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [*((claim, "proved") for claim in TRUE), *((claim, "refuted") for claim in FALSE)],
)
def test_a_textbook_claim(claim, verdict):
    assert check(claim[0], assuming=claim[1:]).verdict == verdict


def test_a_claim_shows_the_derivative_as_it_was_written():
    assert "hessian(|x|^2, x)" in str(check(hessian(norm(x) ** 2, x), 2 * I).proposition.conclusion)


def test_a_claim_does_not_rest_on_the_derived_formula(monkeypatch):
    monkeypatch.setattr("derivations.matrix.calculus.jacobian_formula", lambda *_: 2 * A)
    assert check(sp.trace(B * hessian(dot(x, A * x), x)), 2 * tr(B * A)).verdict == "refuted"


def test_a_wrong_rule_for_jacobians_is_caught(monkeypatch):
    right = LinearMaps._times
    monkeypatch.setattr(LinearMaps, "_times", lambda *args: 2 * right(*args))
    confirmed.cache_clear()
    assert "is wrong" in check(jacobian(A * x, x) * 2, jacobian(A * x + A * x, x)).reason
    confirmed.cache_clear()


def test_a_definition_is_followed_under_a_jacobian():
    assert check(jacobian(y, x), X, assuming=[equal(y, X * x)]).verdict == "proved"
    assert check(jacobian(y + y, y), 2 * Im).verdict == "proved"


def test_a_point_is_put_in_after_differentiating():
    assert jacobian(x * dot(u, x), x).subs(x, u).doit() == (dot(u, u) * I + u * u.T).doit()
    assert hessian(c * dot(x, x), x).subs(c, 2) == hessian(2 * dot(x, x), x)


def test_a_jacobian_with_no_formula_says_what_to_use():
    with pytest.raises(UnsupportedError, match="differential"):
        to_numpy(jacobian(A.T, A), [A])
