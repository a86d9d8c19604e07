"""Derivatives of losses with functions of entries, and facts about rarer functions."""

import pytest
import sympy as sp
from sympy import Abs, DiagMatrix, Max, Piecewise, asinh, atan2, erf, exp, log, sqrt

from derivations import Gradient, gradient, hessian, norm
from tests.verify.textbook.symbols import Im, X, c, dot, lam, m, t, u, x, y
from verify import check, equal, less

z = sp.Symbol("z", real=True)


def of_scores(body):
    return (X * x).applyfunc(sp.Lambda(z, body))


def total(body):
    return dot(sp.OneMatrix(m, 1), of_scores(body))


@pytest.mark.parametrize(
    "loss",
    [
        norm(of_scores(Max(0, z)) - y) ** 2,
        total(Max(0, 1 - z)),
        total(Piecewise((z**2 / 2, Abs(z) <= 1), (Abs(z) - sp.S.Half, True))),
        dot(y, of_scores(Piecewise((z, z > 0), (z / 10, True)))),
        Max(0, 1 - dot(u, x)),
    ],
    ids=["relu", "hinge", "Huber", "leaky", "one hinge"],
)
def test_the_checker_agrees_with_the_gradient_of_a_loss_with_corners(loss):
    assert check(Gradient(loss, x), gradient(loss, x)).verdict == "proved"
    assert check(Gradient(loss, x), -gradient(loss, x)).verdict == "refuted"


P, curvature = DiagMatrix(of_scores(1 / (1 + exp(-z)))), hessian(total(log(1 + exp(z))), x)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (equal(curvature, X.T * P * (Im - P) * X), "proved"),
        (equal(curvature, X.T * P * (Im + P) * X), "refuted"),
        (equal(asinh(t), log(t + sqrt(t**2 + 1))), "proved"),
        (less(erf(t), 1), "proved"),
        (less(0, erf(t) + sp.S.Half), "refuted"),
        (equal(atan2(t, c), sp.atan(t / c)), "refuted"),
        (less(atan2(0, -lam, evaluate=False), 3), "refuted"),
    ],
    ids=range(7),
)
def test_a_claim_about_a_function(claim, verdict):
    assert check(claim).verdict == verdict


def test_a_logarithm_that_is_written_gives_no_sign_to_an_entry():
    assert not check(x.applyfunc(log) + x.applyfunc(Abs), x.applyfunc(log) + x)
