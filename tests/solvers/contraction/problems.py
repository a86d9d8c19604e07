"""Small calibration problems, and a numerical check of optimality that knows no derivative."""

import numpy as np

from benchmarks.calibration_reference import Case


def small(seed=0, rows=30, inputs=3, neurons=3, **settings):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, inputs))
    y = np.sin(2 * X[:, 0]) + X[:, -1] ** 2 + rng.normal(0, 0.1, rows)
    return Case(
        **{"X": X, "y": y, "beta": np.ones(neurons), "b": np.linspace(-1, 1, neurons)} | settings
    )


def assert_minimum_along(case, fit, directions):
    """The loss is level at the fit, and rises both ways, along each (dW, dV)."""
    centre, h = case.objective(fit.W, fit.V), 1e-5
    assert np.isclose(fit.objective, centre, rtol=1e-10)
    for dW, dV in directions:
        up, down = (case.objective(fit.W + t * dW, fit.V + t * dV) - centre for t in (h, -h))
        assert up > 0
        assert abs(up - down) < 0.2 * up
