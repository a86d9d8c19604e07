"""Answers that rounding, units or a coarse search could hide."""

import numpy as np
import pytest

from solvers import (
    ConvergenceError,
    calibrate,
    critical_point,
    fit_samples,
    follow_branch,
    scalar_critical_points,
)  # fmt: skip
from solvers.contraction import matrix_free

R = np.array([[2, 1], [0, 1.0]])
X = np.random.default_rng(0).normal(size=(6, 2))


@pytest.mark.parametrize(
    "solve",
    [
        lambda: critical_point(1e12 * R, np.eye(2), 0.1),
        lambda: critical_point(1e30 * R, np.eye(2), 0.1),
        lambda: critical_point(R, 1e40 * np.eye(2), 0.1),
        lambda: critical_point(1e15 * R, np.eye(2), 0),
        lambda: fit_samples(1e20 * X, 1e20 * X @ R.T, 0.1),
        lambda: scalar_critical_points(1e15, 1, 0.1)[0],
    ],
)
def test_the_cost_of_an_exact_fit_is_its_penalty(solve):
    point = solve()
    assert point.cost == pytest.approx(point.lam * np.sum(point.C**2) / 2, rel=1e-10)


def test_an_input_in_small_units_is_still_fitted():
    assert np.allclose(critical_point(R, np.diag([1, 1e-18]), 0).F, R)
    assert np.allclose(fit_samples(X * [1, 1e-9], X * [1, 1e-9] @ R.T, 0).F, R, atol=1e-5)


@pytest.mark.parametrize(("gain", "folds"), [(18, 2), (17.9268, 2), (17.9267, 0)])
def test_folds_are_found_right_up_to_their_cusp(gain, folds):
    # lam = g (gain - g) / log g has two folds if the gain is above 17.926756.
    assert len(follow_branch(gain, 1, np.log(gain), lam_max=1e3).folds) == folds


def exact_fit(scale):
    """With W = 0, the least ridge that fits is 0.05 * |(1, 2)|^2 / 4."""
    return calibrate(scale * X, scale * X @ [1, 2], beta=[1, 1], b=[0, 0], activation="tanh")


@pytest.mark.parametrize("scale", [1e4, 1e6, 1e8])
def test_large_errors_do_not_hide_the_ridge(scale):
    assert exact_fit(scale).objective == pytest.approx(0.0625, rel=1e-6)


@pytest.mark.parametrize("scale", [1e14, 1e18])
def test_an_objective_that_is_rounding_error_is_refused(scale):
    with pytest.raises(ConvergenceError, match="Standardise"):
        exact_fit(scale)


def test_a_large_network_leaves_a_saddle_or_says_that_it_cannot_tell(monkeypatch):
    # By symmetry, V = 0 stays critical. The idle columns take the network past 600 weights.
    inputs = np.pad([[1.0], [-1.0]], ((0, 0), (0, 700)))
    model = {"beta": 1, "b": 0, "theta_w": 7, "theta_v": 1, "alpha": 1, "start": (0, 0)}
    small = calibrate(inputs[:, :1], [100, 100], **model)
    assert calibrate(inputs, [100, 100], **model).objective == pytest.approx(small.objective)
    monkeypatch.setattr(matrix_free, "MAX_PROBE_PRODUCTS", 0)
    with pytest.raises(ConvergenceError, match="saddle"):
        calibrate(inputs, [100, 100], **model)
