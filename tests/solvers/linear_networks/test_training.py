from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm

from solvers import ConvergenceError, fit_samples, train

R = np.array([[1.2, -0.6], [0.3, 0.8]])


def test_one_step_follows_the_gradient_of_that_samples_cost():
    rng = np.random.default_rng(0)
    layers, lam, T, step_size = 40, 0.3, 1.5, 0.01
    A, V = 0.5 * rng.standard_normal((2, layers, 3, 3))
    x, z = rng.standard_normal((2, 3))

    def cost(A):
        miss = reduce(np.matmul, expm(A * T / layers)[::-1]) @ x - z
        return (miss @ miss + lam * np.sum(A**2) * T / layers) / 2

    moved = train([x], [z], lam, T, A, step_size=step_size, layers=layers).weights
    slope = np.sum((A - moved) * V) * T / layers / step_size
    assert slope == pytest.approx((cost(A + 1e-6 * V) - cost(A - 1e-6 * V)) / 2e-6, rel=2e-3)


def test_approaches_the_minimiser_of_the_samples():
    X0 = np.random.default_rng(0).standard_normal((200, 2))
    best = fit_samples(X0, X0 @ R.T, 0.05)
    run = train(X0, X0 @ R.T, 0.05, step_size=0.02, layers=16, epochs=5)
    assert (run.steps[0], run.steps[-1]) == (0, 1000)
    assert run.costs[0] > 10 * best.cost
    assert best.cost < run.costs[-1] < 1.02 * best.cost
    assert_allclose(run.F, best.F, atol=0.02)
    from_best = train(X0, X0 @ R.T, 0.05, start=best.C)
    assert from_best.costs[0] == pytest.approx(best.cost, rel=1e-4)


def test_divergence_raises():
    X0 = np.random.default_rng(0).standard_normal((100, 2))
    with pytest.raises(ConvergenceError, match="step_size"):
        train(X0, 30 * X0, 0.05, step_size=5)


@pytest.mark.parametrize(
    ("name", "value"),
    [("layers", 2.5), ("epochs", 0), ("step_size", -1), ("start", np.zeros((3, 2, 2)))],
)
def test_bad_input_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        train(np.eye(2), R, 0.1, **{name: value})
