import numpy as np
import pytest
from scipy.linalg import null_space

from solvers import calibrate, layered
from tests.solvers.contraction.problems import assert_minimum_along, small

CASE = small()
RNG = np.random.default_rng(0)
R, r = RNG.standard_normal((2, 9)), np.array([0.3, -0.2])
N, V0 = RNG.standard_normal((3, 2)), RNG.standard_normal((3, 3))
ZERO = np.zeros((3, 3))


def fit_with(**constraints):
    return calibrate(**vars(CASE) | constraints)


def test_constraints_of_section_3_hold_at_a_constrained_minimum():
    fit = fit_with(W_constraint=(R, r), V_subspace=(N, V0))
    assert np.allclose(R @ fit.W.ravel(order="F"), r, atol=1e-14)
    assert np.allclose(null_space(N.T).T @ (fit.V - V0), 0, atol=1e-14)
    in_W = [(dW.reshape(3, 3, order="F"), ZERO) for dW in null_space(R).T]
    in_V = [(ZERO, N @ dV) for dV in np.eye(6).reshape(6, 2, 3)]
    assert_minimum_along(CASE, fit, in_W + in_V)


def test_redundant_and_badly_scaled_constraints_change_nothing():
    clean = fit_with(W_constraint=(R, r), V_subspace=(N, V0))
    mix = np.array([[1e-13, 0], [0, 1e6], [0, 0], [0, -2]])
    messy = fit_with(W_constraint=(mix @ R, mix @ r), V_subspace=(N @ mix.T, V0 + N @ V0[:2]))
    assert np.allclose(messy.W, clean.W)
    assert np.allclose(messy.V, clean.V)


def test_masks_fix_entries_exactly_and_combine_with_equations():
    free, fixed = np.triu(np.ones((3, 3), bool), 1), 0.2 * np.eye(3)
    V_mask = ~np.eye(3, dtype=bool)
    fit = fit_with(
        W_mask=free, W_fixed=fixed, W_constraint=(R[0], 0.1), V_mask=V_mask, V_subspace=(N, V0)
    )
    assert np.array_equal(fit.W[~free], fixed[~free])
    assert not fit.V.diagonal().any()
    assert R[0] @ fit.W.ravel(order="F") == pytest.approx(0.1)
    assert np.allclose(null_space(N.T).T @ (fit.V - V0), 0)


def test_with_w_fixed_at_zero_the_fit_is_ridge_regression():
    X, y = CASE.X, CASE.y
    ridge = np.linalg.solve(X.T @ X + np.eye(3) / 3, X.T @ y)
    assert np.allclose(fit_with(W_mask=ZERO).predict(X), X @ ridge)


def test_nothing_free_gives_the_fixed_weights():
    fit = fit_with(W_mask=ZERO, V_subspace=(np.zeros((3, 0)), V0))
    assert np.array_equal(fit.V, V0)
    assert fit.objective == pytest.approx(CASE.objective(ZERO, V0))


def test_layered_network_is_an_ordinary_feedforward_one():
    network = layered(3, [3, 2, 1])
    fit = fit_with(**network, activation="tanh", theta_v=0.01)
    b = network["b"]
    first = np.tanh(CASE.X @ fit.V[:, :3] + b[:3])
    second = np.tanh(first @ fit.W[:3, 3:5] + b[3:5])
    assert np.allclose(fit.predict(CASE.X), second @ fit.W[3:5, 5] + b[5], atol=1e-14)
    assert abs(fit.W[3:5, 5]).max() > 0.1


def test_skip_connections_and_loops():
    fit = fit_with(**layered(3, [1, 1, 1], skip=True, loops=[0.1, 0.2, 0]))
    assert np.array_equal(np.tril(fit.W), np.diag([0.1, 0.2, 0]))
    assert fit.W[0, 2] != 0
    assert fit.V.all()


@pytest.mark.parametrize(
    "constraints, message",
    [
        ({"W_constraint": (R[[0, 0]], [0.1, 0.2])}, "W_constraint conflicts with itself"),
        ({"W_constraint": (np.zeros(9), 1e-30)}, "W_constraint conflicts"),
        ({"W_constraint": (R, r), "W_mask": ZERO}, "with W_mask"),
        ({"W_constraint": (R, 100 * r)}, "W_constraint leaves the ball"),
        ({"W_mask": ZERO, "W_fixed": np.eye(3)}, "W_fixed leaves the ball"),
        ({"W_fixed": ZERO}, "W_fixed needs W_mask"),
        ({"W_constraint": (R[:, :8], r)}, "R of W_constraint"),
        ({"W_constraint": (R, [1])}, "r of W_constraint"),
        ({"W_constraint": R}, "W_constraint must be a pair"),
        ({"V_subspace": (N.T, V0)}, "N of V_subspace"),
        ({"V_subspace": (N, V0[:2])}, "V0 of V_subspace"),
        ({"V_subspace": (N, V0), "V_mask": ZERO}, "V_subspace conflicts"),
        ({"V_mask": ZERO + 0.5}, "V_mask must hold only"),
        ({"V_mask": np.eye(3), "method": "contraction"}, "V_mask"),
    ],
)
def test_bad_constraints_are_named(constraints, message):
    with pytest.raises(ValueError, match=message):
        fit_with(**constraints)


def test_a_large_fixed_part_of_v_does_not_loosen_the_tolerance():
    X, V_mask = CASE.X * [1, 1, 0], np.tile([[True], [True], [False]], 3)
    plain = fit_with(X=X, V_mask=V_mask)
    near = plain.W, 1.001 * plain.V
    along_N = fit_with(X=X, V_subspace=(np.eye(3, 2), 1e7 * ~V_mask), start=near)
    assert np.allclose(along_N.V[:2], plain.V[:2], rtol=1e-5)
