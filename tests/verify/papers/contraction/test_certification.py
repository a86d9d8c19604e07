import numpy as np
import pytest
import sympy as sp

from derivations import activation
from solvers import ConvergenceError, calibrate
from solvers.contraction.fit import Fit
from verify import Witness, certify_fit, equal
from verify.papers.contraction.certification import guesses, model_values
from verify.papers.contraction.local_minimum import Point
from verify.read.sympy.statements import Translator
from verify.witness import examine
from verify.witness.evaluation.matrices import to_floats

X, y = [[1, -1], [1, 0], [1, 1], [1, 2]], [2.5, -1.2, 0.4, 3.5]
MODEL = {"beta": [1, -2], "b": [0, 1], "theta_w": 1.5, "theta_v": 0.5, "alpha": 2}
# One softplus neuron on mirrored data: two minima, and a saddle between them at V = 0.
MIRRORED = {"X": [[1], [-1]], "y": [100, 100], "beta": [1], "b": [0], "theta_w": 7, "theta_v": 1}


@pytest.mark.parametrize(
    "options",
    [
        {"penalty": "printed"},
        {"activation": ["tanh", "logistic"]},
        {"activation": "identity", "theta_w": 50, "theta_v": 20},
        {"W_mask": [[False, True], [True, False]], "W_fixed": np.eye(2) / 10},
        {"V_mask": [[True, False], [True, True]]},
    ],
    ids=str,
)
def test_the_enclosure_agrees_with_the_fit(options):
    fit = calibrate(X, y, **MODEL | options)
    certificate = certify_fit(fit)
    np.testing.assert_allclose(to_floats(certificate.W), fit.W, atol=1e-7)
    assert float(certificate.objective) == pytest.approx(fit.objective, rel=1e-10)
    assert certificate.objective.rad() < 1e-20
    assert float(certificate.tau) == pytest.approx(fit.tau, rel=1e-3)
    assert certificate.is_global == fit.is_global == ("theta_w" in options)


def test_the_stated_hessian_is_that_of_the_objective():
    fit, point = calibrate(X, y, **MODEL), Point.named()
    hypotheses = [*point.consistent(), *point.stationary()]
    statement = Translator(equal(point.hessian(), 0), None, hypotheses).proposition
    _, found = examine(statement, Witness(model_values(fit.problem), near=guesses(point, fit)))
    hessian, step = to_floats(found.side_values[0]), 1e-5

    def objective(move):
        dV, dW = (part.reshape(2, 2, order="F") for part in np.split(move, 2))
        return Fit.at(fit.problem, fit.W + dW, fit.V + dV).objective

    for d in np.random.default_rng(0).normal(size=(6, 8)):
        curvature = (objective(step * d) - 2 * objective(0 * d) + objective(-step * d)) / step**2
        assert d @ hessian @ d == pytest.approx(curvature, rel=1e-4)


def test_one_of_two_equal_minima_is_not_called_the_only_one():
    assert not certify_fit(calibrate(**MIRRORED, alpha=1)).is_global


def test_a_saddle_is_refused():
    with pytest.raises(ConvergenceError, match="saddle") as caught:
        calibrate(**MIRRORED, alpha=1, method="contraction")
    saddle = caught.value.last
    with pytest.raises(ValueError, match="is not positive definite"):
        certify_fit(saddle)


def test_weights_away_from_a_minimum_are_refused():
    fit = calibrate(X, y, **MODEL)
    with pytest.raises(ValueError, match=r"not at a critical point|no minimum"):
        certify_fit(Fit.at(fit.problem, fit.W, fit.V * 1.05))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"W_constraint": ([[1, 1, 0, 0]], [0])}, "use masks"),
        ({"V_subspace": ([[1], [1]], np.zeros((2, 2)))}, "use masks"),
        ({"X": X * 40, "y": y * 40}, "at most 500"),
    ],
)
def test_limits_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        certify_fit(calibrate(**{"X": X, "y": y} | MODEL | options))


def test_an_activation_without_an_enclosure_is_refused():
    u = sp.Symbol("u")
    with pytest.raises(ValueError, match="only softplus"):
        certify_fit(calibrate(X, y, **MODEL, activation=activation(sp.atan(u), u)))


def test_a_strong_pull_on_a_masked_weight_does_not_make_a_higher_minimum_global():
    masks = {"W_mask": np.diag([True, False], 1), "V_mask": [[True, False, False]]}
    model = {"beta": [0, 1, 0], "b": [1, 0, 1000], "theta_w": 10, "theta_v": 1, **masks}
    starts = ((side * np.diag([0.09, 0], 1), [[side * 3, 0, 0]]) for side in (1, -1))
    certificates = [
        certify_fit(calibrate([[1], [-1]], [30, -10], **model, activation="identity", start=start))
        for start in starts
    ]
    assert [round(float(each.objective), 2) for each in certificates] == [490.27, 494.27]
    assert not certificates[1].is_global


def test_only_a_fit_is_accepted():
    with pytest.raises(TypeError, match="a fit from calibrate"):
        certify_fit(X)
