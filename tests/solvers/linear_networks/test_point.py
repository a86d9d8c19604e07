import pickle
from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm

from solvers import ConvergenceError, critical_point, fit_samples
from tests.solvers.linear_networks.reference import QUARTER_TURN

R = np.array([[1.5, -1.0], [0.4, 0.6]])
SIGMA = np.array([[2.0, 0.5], [0.5, 1.0]])


def through(layers):
    return reduce(np.matmul, layers[::-1])


@pytest.mark.parametrize(("n", "index"), [(0, 0), (-1, 2), (1, 4), (-2, 6), (2, 8)])
@pytest.mark.parametrize("T", [1, 3])
def test_indices_of_example_one(n, index, T):
    start = (np.pi / 2 + 2 * np.pi * n) * QUARTER_TURN / T
    assert critical_point(QUARTER_TURN, np.eye(2), 0.03 * T, T, start).morse_index() == index


@pytest.mark.parametrize(("n", "cost"), [(-1, 0.6107285357), (1, 1.4722034724)])
def test_the_flat_direction_of_a_non_normal_minimum_does_not_count(n, cost):
    angle = (np.pi / 2 + 3 * np.pi * n) / 2
    start = angle * QUARTER_TURN + np.sqrt(angle**2 - np.pi**2) * np.diag([1, -1])
    point = critical_point(QUARTER_TURN, np.eye(2), 0.03, start=start)
    assert (point.cost, point.morse_index()) == (pytest.approx(cost), 0)


def test_index_matches_the_hessian_of_a_layered_network():
    lam, layers = 0.02, 16
    # So few layers resolve only a point whose weights turn slowly.
    R = QUARTER_TURN + np.diag([0.1, 0])
    Sigma = np.diag([1.1, 1])
    point = critical_point(R, Sigma, lam, start=-1.5 * np.pi * QUARTER_TURN)
    A = point.weights((np.arange(layers) + 0.5) / layers)

    def cost(moves):
        moved = A + moves.reshape(*moves.shape[:-1], layers, 2, 2)
        step = moved / (8 * layers)
        factors = np.eye(2) + step + step @ step / 2 + step @ step @ step / 6
        miss = through(np.moveaxis(np.linalg.matrix_power(factors, 8), -3, 0)) - R
        return (
            np.sum(miss @ Sigma * miss, (-2, -1)) + lam * np.mean(moved**2, (-3, -2, -1)) * 4
        ) / 2

    nudges = 1e-3 * np.eye(4 * layers)
    plus, minus = nudges[:, None] + nudges, nudges[:, None] - nudges
    hessian = cost(plus) + cost(-plus) - cost(minus) - cost(-minus)
    assert point.morse_index() == np.sum(np.linalg.eigvalsh(hessian) < 0) > 0


def test_weights_take_a_time_or_an_array_of_them():
    point = critical_point(R, SIGMA, 0.1, T=2)
    turn = expm(0.7 * (point.C - point.C.T))
    assert_allclose(point.weights(0.7), turn @ point.C @ turn.T)
    assert_allclose(point.weights([0, 0.7]), [point.C, point.weights(0.7)])
    assert_allclose(pickle.loads(pickle.dumps(point)).weights(0.7), point.weights(0.7))


def test_residual_networks_reproduce_the_map():
    point = critical_point(R, SIGMA, 0.1, T=2)

    def error(layers, exact):
        return np.abs(
            through(np.eye(2) + point.residual_network(layers, exact=exact)) - point.F
        ).max()

    assert error(5, exact=True) < 1e-13
    assert error(64, exact=False) / error(128, exact=False) == pytest.approx(2, rel=0.05)
    for layers in (0, 10**10):
        with pytest.raises(ValueError, match=r"^layers "):
            point.residual_network(layers)


@pytest.mark.parametrize("samples", [2, 7])
def test_a_fit_to_samples_has_no_gradient_on_them(samples):
    X0, Z = np.random.default_rng(0).standard_normal((2, samples, 3)) + 0.5
    point = fit_samples(X0, Z, 0.2, T=1.5)
    first_costates = (Z - X0 @ point.F.T) @ point.F
    assert_allclose(0.2 * point.C, first_costates.T @ X0 / samples, atol=1e-9)


def test_an_input_in_small_units_still_counts():
    X0 = np.diag([1e8, 1])
    point = fit_samples(X0, X0 * [1, 2], 0.1)
    assert point.C[1, 1] == pytest.approx(critical_point(2, 0.5, 0.1).C.item())


@pytest.mark.parametrize(
    ("X0", "Z", "name"),
    [
        (np.ones((3, 2)), np.ones((2, 2)), "Z"),
        ([], [], "X0"),
        ([1, np.nan], [1, 2], "X0"),
        ([1e200], [1], "X0"),
    ],
)
def test_bad_samples_are_named(X0, Z, name):
    with pytest.raises(ValueError, match=f"^{name} "):
        fit_samples(X0, Z, 1)


@pytest.mark.parametrize("d", [2, 5])
def test_sensitivity_matches_finite_differences(d):
    noise, d_cross, half = np.random.default_rng(d).standard_normal((3, d, d))
    cross, d_Sigma = np.eye(d) + 0.3 * noise, half + half.T
    point = critical_point(cross, np.eye(d), 0.3, T=1.5)

    def moved(h):
        Sigma = np.eye(d) + h * d_Sigma
        target = (cross + h * d_cross) @ np.linalg.inv(Sigma)
        return critical_point(target, Sigma, 0.3, 1.5, point.C, tol=1e-13).C

    change = point.sensitivity(d_Sigma=d_Sigma, d_cross=d_cross)
    assert_allclose(change, (moved(1e-5) - moved(-1e-5)) / 2e-5, atol=1e-6)


def test_sensitivity_is_refused_where_there_is_none():
    point = critical_point(R, np.diag([1, 0]), 0)
    with pytest.raises(ConvergenceError, match="no derivative"):
        point.sensitivity(d_cross=np.ones((2, 2)))
