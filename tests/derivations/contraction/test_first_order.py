"""The derived gradients against mpmath's numerical derivative of the loss."""

import mpmath
import numpy as np
import pytest

from derivations import to_numpy
from derivations.contraction import model
from derivations.contraction.first_order import first_order_conditions, reduced_system
from derivations.contraction.state_kernels import HELD_FIXED
from tests.solvers.contraction import high_precision
from tests.solvers.contraction.high_precision import precise

n, p, q, m = 4, 3, 2, 2
ALPHA = 0.7


def evaluate(formula, values):
    formula = formula.xreplace(HELD_FIXED)
    inputs = sorted((s for s in formula.free_symbols if s.name in values), key=str)
    return to_numpy(formula, inputs)(*(values[symbol.name] for symbol in inputs))


@mpmath.workdps(30)
def numerical_gradient(function, at):
    units = np.eye(at.size).reshape(-1, *at.shape)
    slopes = [mpmath.diff(lambda t, E=E: function(precise(at) + E * t), 0, h=1e-10) for E in units]
    return np.array(slopes, dtype=float).reshape(at.shape)


@pytest.mark.parametrize(("constrained", "kappa"), [(False, 0.5), (True, 1.0)])
def test_the_gradients_of_the_loss(constrained, kappa):
    rng = np.random.default_rng(3)
    shapes = {"X": (n, p), "Y": (n, 1), "beta": (m, 1), "b": (m, 1), "mu": (n, m)}
    shapes |= {"N": (p, q), "V_0": (p, m), "V_r": (q, m), "R": (1, m * m), "gamma": (1, 1)}
    values = {name: rng.standard_normal(shape) for name, shape in shapes.items()}
    X, Y, beta, b, _, N, V_0, V_r, R, gamma = values.values()
    W, V = rng.uniform(-0.1, 0.1, (m, m)), N @ V_r + V_0
    values |= {"W": W, "V": V, "theta_W": 3.0, "theta_V": 0.4, "kappa": kappa}

    state = high_precision.state(W, V, X, b.ravel(), ALPHA)
    values |= zip(["U", "F_U", "slope"], (M.astype(float) for M in state), strict=True)
    for _ in range(30):
        values["mu"] = evaluate(reduced_system(model.MODEL, constrained).value.mu, values)

    def loss(W, V):
        settings = {"theta_w": 3, "theta_v": 0.4, "alpha": ALPHA, "kappa": kappa}
        value = high_precision.loss(W, V, X, Y, beta=beta, b=b.ravel(), **settings)
        return value + constrained * (gamma @ R @ W.ravel(order="F")).item()

    expected = {model.W: numerical_gradient(lambda W: loss(W, V), W)}
    if constrained:
        expected[model.V_r] = numerical_gradient(lambda V_r: loss(W, N @ V_r + V_0), V_r)
    else:
        expected[model.V] = numerical_gradient(lambda V: loss(W, V), V)
    gaps = first_order_conditions(model.MODEL, constrained).value
    for variable, gradient in expected.items():
        np.testing.assert_allclose(evaluate(gaps[variable], values), gradient, rtol=1e-11)
