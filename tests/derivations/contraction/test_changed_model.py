"""The solvers follow from the model: change it, and they minimise the changed loss."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from sympy import DiagMatrix, MatrixSymbol, Trace

from derivations.codegen import compile_kernel
from derivations.contraction import model
from derivations.contraction.iteration_kernels import kernels
from derivations.contraction.model import (
    MODEL,
    F,
    U,
    V,
    W,
    epsilon,
    kappa,
    n,
    penalty,
    ridge,
    squared_error,
    theta_V,
    theta_W,
)
from derivations.contraction.standard_form import standard_form
from derivations.factors import UnsupportedModel
from solvers import ConvergenceError, calibrate, thresholds
from solvers.generated import iteration
from tests.derivations.edited import run_edited
from verify import certify_fit
from verify.papers.contraction import certification

rng = np.random.default_rng(0)
X, y = rng.standard_normal((8, 2)), rng.standard_normal(8)
SETTINGS = {"beta": [1, -0.5], "b": [0.2, 0.4], "theta_w": 8, "theta_v": 0.5, "activation": "tanh"}


def minimiser(loss):
    """W and V, flattened, by a general optimiser that knows nothing of the derivation."""

    def objective(scaled):
        W, V = scaled[:4].reshape(2, 2) / 50, scaled[4:].reshape(2, 2)
        U = drive = X @ V + SETTINGS["b"]
        for _ in range(20):
            U = drive + np.tanh(U) @ W
        return loss(np.sum((y - U @ SETTINGS["beta"]) ** 2), np.sum(W**2), V)

    found = minimize(objective, np.zeros(8), jac="3-point", tol=1e-9).x
    return np.concatenate([found[:4] / 50, found[4:]])


def flat(fit):
    return np.concatenate([fit.W.ravel(), fit.V.ravel()])


def test_an_edit_to_the_model_file_reaches_both_methods_and_every_guarantee(tmp_path):
    edits = {"ridge = theta_V": "ridge = 7 * theta_V", "squared_error = ": "squared_error = 3 * "}
    edits["penalty = kappa"] = "penalty = 1.5 * kappa"
    script = f"""
regenerate(only=["state"])
from solvers import calibrate, thresholds
from verify import certify_fit
data, settings = ({X.tolist()}, {y.tolist()}), {SETTINGS}
fits = [calibrate(*data, method=method, **settings) for method in ("contraction", "newton")]
proof = certify_fit(fits[1])
result = [
    [fit.W.ravel().tolist() + fit.V.ravel().tolist() for fit in fits],
    [fits[1].objective, float(proof.objective), fits[1].tau, float(proof.tau)],
    thresholds(*data, **settings).repaired,
]
"""
    weights, numbers, threshold = run_edited(tmp_path, "contraction", edits, script)
    expected = minimiser(
        lambda errors, size, V: (
            errors / 2 + (1 - (1 - 64 * size) ** 0.5) / 16 + 1.75 / 3 * np.sum(V**2)
        )
    )
    np.testing.assert_allclose(weights, [expected] * 2, atol=1e-6)
    assert np.abs(flat(calibrate(X, y, **SETTINGS)) - expected).max() > 0.01
    # The edited loss is three times this one.
    settings = SETTINGS | {"theta_v": 3.5 / 3, "penalty": "printed"}
    same = calibrate(X, y, **settings)
    assert numbers == pytest.approx([3 * same.objective] * 2 + [same.tau] * 2, rel=1e-3)
    assert threshold == pytest.approx(thresholds(X, y, **settings).repaired)


def test_factors_are_read_however_they_are_written():
    loss = (squared_error + penalty) * 2 + ridge / 10_000 + Trace(V * V.T)
    state = 2 * (U - 3 * model.X * V - F(U) * W)
    form = standard_form(replace(MODEL, loss=loss, state=state))
    assert form._replace(ridge=form.ridge.expand()) == (2, theta_V / 20_000 + 1, kappa, 3, 0, 1)


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ({"loss": MODEL.loss + Trace(V.T * V) ** 2}, r"V.*\*\*2"),
        (
            {"loss": MODEL.loss + Trace(epsilon.T * DiagMatrix(MatrixSymbol("w", n, 1)) * epsilon)},
            r"\(w\)",
        ),
        ({"loss": MODEL.loss + Trace(W.T * W)}, r"term Trace\(W"),
        ({"loss": squared_error + penalty - ridge}, "factor -theta_V"),
        ({"loss": squared_error + ridge}, "factor 0"),
        ({"state": MODEL.state - F(U) * W}, "state equation has the term"),
    ],
)
def test_another_form_is_refused_with_its_term(edit, named):
    with pytest.raises(UnsupportedModel, match=named):
        standard_form(replace(MODEL, **edit))


def test_a_fit_of_an_earlier_model_is_not_certified(monkeypatch):
    edited = standard_form(replace(MODEL, loss=squared_error + penalty + ridge / 10_000))
    monkeypatch.setattr(certification, "standard_form", lambda: edited)
    with pytest.raises(ValueError, match="model has changed"):
        certify_fit(calibrate(X, y, **SETTINGS))


def test_the_iteration_is_derived_anew_for_a_loss_of_another_form(monkeypatch):
    loss = 3 * squared_error + 5 * theta_W * Trace(W.T * W) + ridge + Trace(V.T * V)
    for kernel in kernels(replace(MODEL, loss=loss)):
        monkeypatch.setattr(iteration, kernel.name, compile_kernel(kernel))
    # The residual still belongs to the unchanged loss, so the answer arrives as the last iterate.
    with pytest.raises(ConvergenceError) as caught:
        calibrate(X, y, method="contraction", max_iter=200, **SETTINGS)
    assert caught.value.history[-1].distance < 1e-12
    expected = minimiser(lambda errors, size, V: 1.5 * errors + 40 * size + 1.25 * np.sum(V**2))
    np.testing.assert_allclose(flat(caught.value.last), expected, atol=1e-6)
