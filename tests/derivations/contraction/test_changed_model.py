"""The solvers follow from the model: change it, and they minimise the changed loss."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from sympy import Trace

import derivations
from derivations.codegen import compile_kernel
from derivations.contraction.iteration_kernels import kernels
from derivations.contraction.model import MODEL, V, W, ridge, squared_error, theta_W
from solvers import ConvergenceError, calibrate
from solvers.generated import iteration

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


def test_an_edit_to_the_model_file_reaches_both_methods(tmp_path):
    root = Path(derivations.__file__).parents[1]
    for package in ("derivations", "solvers"):
        shutil.copytree(root / package, tmp_path / package)
    shutil.copy(root / "pyproject.toml", tmp_path)
    model = tmp_path / "derivations" / "contraction" / "model.py"
    text = model.read_text(encoding="utf-8")
    model.write_text(text.replace("ridge = theta_V", "ridge = 7 * theta_V"), encoding="utf-8")
    script = f"""
from derivations.codegen import regenerate
regenerate(only=["iteration", "newton", "state"])
from solvers import calibrate
for method in ("contraction", "newton"):
    fit = calibrate({X.tolist()}, {y.tolist()}, method=method, **{SETTINGS})
    print(fit.W.ravel().tolist() + fit.V.ravel().tolist())
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    expected = minimiser(
        lambda errors, size, V: errors / 2 + (1 - (1 - 64 * size) ** 0.5) / 8 + 1.75 * np.sum(V**2)
    )
    np.testing.assert_allclose(
        list(map(json.loads, output.splitlines())), [expected] * 2, atol=1e-6
    )
    assert np.abs(flat(calibrate(X, y, **SETTINGS)) - expected).max() > 0.01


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
