import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
import sympy

from derivations import activation
from solvers import calibrate
from solvers.contraction.activations import NAMES, make_activation
from tests.solvers.contraction.problems import small

u = sympy.Symbol("u")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_built_in_is_finite_at_any_magnitude_and_attains_its_bound(name):
    f = make_activation(name, 3.0, 1)
    U = np.r_[-1e300, -800, np.linspace(-5, 5, 10_001), 800, 1e300][:, None]
    assert np.isfinite(f.value(U)).all()
    assert 0 <= f.slope(U).min() <= f.slope(U).max() <= 1
    assert abs(f.curvature(U)).max() == pytest.approx(f.max_curvature, rel=1e-5)


def test_each_neuron_has_its_own_activation():
    case = small()
    fit = calibrate(**vars(case) | {"activation": ["tanh", activation(u / 2, u), "tanh"]})
    U = np.zeros((30, 3))
    for _ in range(200):
        U = case.X @ fit.V + case.b + np.where([True, False, True], np.tanh(U), U / 2) @ fit.W
    assert np.allclose(fit.predict(case.X), U @ case.beta)


def test_users_softplus_gives_the_built_in_result_and_unpickles_without_sympy():
    case = small(alpha=0.5)
    own = activation(2 * sympy.log(1 + sympy.exp(0.5 * u)), u)
    fit, built_in = calibrate(**vars(case) | {"activation": own}), calibrate(**vars(case))
    assert np.allclose(fit.V, built_in.V)
    assert fit.tau == pytest.approx(built_in.tau)
    script = (
        "import pickle, sys; fit = pickle.load(sys.stdin.buffer); "
        "assert fit.predict([1e4, 0, 0]) ** 2 >= 0; assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], input=pickle.dumps(fit), check=True)


def test_without_a_bound_on_the_curvature_nothing_is_global():
    relu = activation(sympy.Max(u, 0), u)
    fit = calibrate(**vars(small(theta_w=1e4, theta_v=1e3, b=np.ones(3), activation=relu)))
    assert fit.tau == math.inf
    assert not fit.is_global


@pytest.mark.parametrize(
    "formula, expected",
    [
        (sympy.sinh(u) / sympy.cosh(u), np.tanh),
        ((u + sympy.log(2 * sympy.cosh(u))) / 2, lambda U: np.logaddexp(0, 2 * U) / 2),
    ],
)
def test_users_formula_that_overflows_is_still_right_at_any_magnitude(formula, expected):
    f = make_activation(activation(formula, u), 1.0, 1)
    U = np.outer([-1, 1], np.geomspace(1e-3, 1e30, 500))
    assert np.allclose(f.value(U), expected(U), rtol=1e-14, atol=1e-14)
    assert np.allclose(f.slope(U), f.slope(U.clip(-20, 20)), rtol=0, atol=1e-14)
    assert np.allclose(f.curvature(U), f.curvature(U.clip(-20, 20)), rtol=0, atol=1e-14)
