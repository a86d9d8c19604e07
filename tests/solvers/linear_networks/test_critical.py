import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.linalg import block_diag, expm, null_space

from solvers import ConvergenceError, critical_point
from tests.solvers.linear_networks.reference import (
    KINDS,
    QUARTER_TURN,
    is_minimiser,
    lowest_curvature,
    network_map,
    random_problem,
    residual,
)

R = np.array([[0.3, -1.2, 0.5], [0.9, 0.4, -0.7], [0.2, 1.1, -1.6]])
SIGMA = np.array([[2.0, 0.5, -0.3], [0.5, 1.0, 0.2], [-0.3, 0.2, 0.7]])


@pytest.mark.parametrize(("d", "lam", "T"), [(1, 0.3, 2.5), (2, 1e-3, 0.6), (3, 0.2, 1.7)])
def test_agrees_with_mpmath_at_50_digits(d, lam, T):
    point = critical_point(R[:d, :d], SIGMA[:d, :d], lam, T)
    with mpmath.workdps(50):
        target, Sigma = mpmath.matrix(R[:d, :d].tolist()), mpmath.matrix(SIGMA[:d, :d].tolist())

        def gap(entries):
            C = mpmath.matrix(np.reshape(list(entries), (d, d)).tolist())
            F = mpmath.expm(T * (C - C.T)) * mpmath.expm(T * C.T)
            return mpmath.matrix(list(lam * C - F.T * (target - F) * Sigma))

        exact = mpmath.matrix(point.C.ravel().tolist())
        inverse = mpmath.jacobian(lambda *entries: gap(entries), exact) ** -1
        for _ in range(5):
            exact -= inverse * gap(exact)
        assert mpmath.norm(gap(exact)) < 1e-45
    assert_allclose(point.C.ravel(), [float(entry) for entry in exact], atol=2e-9, rtol=0)


@pytest.mark.parametrize("Sigma", [SIGMA, np.outer([1, 2, -1], [1, 2, -1])])
def test_solves_hamiltons_equations_by_independent_integration(Sigma):
    lam, T = 0.2, 1.7
    point = critical_point(R, Sigma, lam, T)

    def integrate(law, span, first):
        def rate(t, state):
            return (law(point.weights(t)) @ state.reshape(3, 3)).ravel()

        options = {"method": "DOP853", "rtol": 1e-12, "atol": 1e-13, "dense_output": True}
        path = solve_ivp(rate, span, first.ravel(), **options).sol
        return lambda t: path(t).reshape(3, 3)

    # X(t) and Y(t) are these matrices times X_0.
    X = integrate(lambda A: A, (0, T), np.eye(3))
    Y = integrate(lambda A: -A.T, (T, 0), R - X(T))
    for t in np.linspace(0, T, 5):
        assert_allclose(lam * point.weights(t), Y(t) @ Sigma @ X(t).T, atol=1e-8)
    assert_allclose(point.F, X(T), atol=1e-9)
    energy = np.mean(np.sum(point.weights(np.linspace(0, T, 7)) ** 2, axis=(1, 2))) * T
    assert point.cost == pytest.approx((np.trace(Y(T) @ Sigma @ Y(T).T) + lam * energy) / 2)


@pytest.mark.parametrize("kind", KINDS)
def test_random_problems_give_minimisers(kind):
    for seed in range(5):
        R, Sigma, lam = random_problem(kind, seed, largest=6)
        point = critical_point(R, Sigma, lam)
        assert residual(point.C, R, Sigma, lam) <= 1e-10
        assert is_minimiser(point.C, R, Sigma, lam)


SYMMETRIC_TARGETS = {
    "minus identity": -np.eye(3),
    "no real logarithm": np.diag([-1.0, -2]),
    "zero": np.zeros((2, 2)),
    "identity": np.eye(2),
    "nilpotent": np.diag([1.0, 1], 1),
    "Jordan block": np.array([[-1.0, 1], [0, -1]]),
    "large reflection": 1e3 * R,
}


@pytest.mark.parametrize("name", SYMMETRIC_TARGETS)
def test_structured_targets_give_minimisers(name):
    R = SYMMETRIC_TARGETS[name]
    identity = np.eye(len(R))
    point = critical_point(R, identity, 0.03)
    assert residual(point.C, R, identity, 0.03) <= 1e-10
    assert is_minimiser(point.C, R, identity, 0.03)


def test_leaves_the_principal_branch_where_that_is_a_saddle():
    spin = 0.75 * np.pi * QUARTER_TURN
    logarithm = block_diag(spin, 2.5 * np.eye(2) + spin)
    principal = critical_point(expm(logarithm), np.eye(4), 0.03, start=logarithm)
    assert (principal.morse_index(), principal.cost) == (2, pytest.approx(0.5156693306))
    assert lowest_curvature(principal.C, np.eye(4), 0.03) < -0.01
    best = critical_point(expm(logarithm), np.eye(4), 0.03)
    assert (best.morse_index(), best.cost) == (0, pytest.approx(0.5125752130))


@pytest.mark.parametrize("d", [30, 50])
def test_a_start_leads_to_the_root_beside_it(d):
    rng = np.random.default_rng(d)
    L = 0.5 * rng.standard_normal((d, d)) / np.sqrt(d)
    point = critical_point(expm(L), np.eye(d), 0.1, start=L)
    assert residual(point.C, expm(L), np.eye(d), 0.1) <= 1e-10
    assert_allclose(point.C, critical_point(expm(L), np.eye(d), 0.1).C, atol=1e-8)


@pytest.mark.parametrize(
    ("start", "C"), [(0.4, 0.566859651291735), (1.7, 1.849498355381316), (3.8, 3.545398887102138)]
)
def test_a_start_can_lead_to_a_saddle(start, C):
    assert critical_point(50, 1, 150, start=start).C.item() == pytest.approx(C, abs=1e-9)


def test_a_start_with_no_root_nearby_descends_to_a_minimiser():
    point = critical_point(QUARTER_TURN, np.eye(2), 0.3, start=2.5 * np.pi * QUARTER_TURN)
    assert_allclose(point.C, critical_point(QUARTER_TURN, np.eye(2), 0.3).C, atol=1e-8)


@pytest.mark.parametrize("Sigma", [SIGMA, np.diag([3.0, 0.5, 0])])
def test_no_regularisation_gives_the_limit_from_above(Sigma):
    target = R * np.sign(np.linalg.det(R))
    limit = critical_point(target, Sigma, 0, T=2)
    assert_allclose(limit.F @ Sigma, target @ Sigma, atol=1e-9)
    assert_allclose(limit.C @ null_space(Sigma), 0, atol=1e-8)
    assert_allclose(limit.C, critical_point(target, Sigma, 1e-7, T=2).C, atol=1e-5)


@pytest.mark.parametrize("target", [-np.eye(2), -np.eye(4), np.diag([-1.0, -2])])
def test_fits_targets_on_the_negative_axis_exactly(target):
    assert_allclose(critical_point(target, np.eye(len(target)), 0).F, target, atol=1e-9)


def test_an_exact_fit_is_its_own_nearest_critical_point():
    C = np.array([[0.2, 0.7], [-0.4, 0.1]])
    assert_allclose(critical_point(network_map(C), np.diag([1, 0]), 0, start=C).C, C, atol=1e-12)


@pytest.mark.parametrize(
    ("target", "Sigma"),
    [
        (np.diag([1, -1]), np.eye(2)),
        (np.ones((2, 2)), np.eye(2)),
        (np.diag([0, 1]), np.diag([1, 0])),
        (-2, 1),
    ],
)
def test_says_when_no_minimiser_exists(target, Sigma):
    with pytest.raises(ConvergenceError, match="no minimiser exists"):
        critical_point(target, Sigma, 0)


def test_a_reflection_is_fitted_when_the_inputs_leave_a_direction_free():
    point = critical_point(np.diag([-1, 1]), np.diag([1, 0]), 0)
    assert_allclose(point.F[:, 0], [-1, 0], atol=1e-9)


def test_an_unreachable_tolerance_raises_with_the_last_iterate():
    with pytest.raises(ConvergenceError, match="tol") as failure:
        critical_point(R, SIGMA, 1, tol=1e-30)
    assert failure.value.last.C.shape == (3, 3)
    assert failure.value.history


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("R", np.ones((2, 3)), "square"),
        ("R", [], "square"),
        ("R", [[1, 2], [3]], "real numbers"),
        ("R", [[1, np.nan], [0, 1]], "finite"),
        ("R", [[1, 1j], [0, 1]], "complex"),
        ("R", np.broadcast_to(1.0, (2049, 2049)), "limit"),
        ("R", [[10**400, 0], [0, 1]], "real numbers"),
        ("R", 1e200 * np.eye(2), "scale"),
        ("Sigma", None, "None"),
        ("Sigma", 1e-200 * np.eye(2), "scale"),
        ("Sigma", np.eye(3), "shape"),
        ("Sigma", [[1, 2], [2, 1]], "semidefinite"),
        ("Sigma", [[1, 0.5], [0, 1]], "symmetric"),
        ("lam", -1e-3, "zero or positive"),
        ("lam", "0.1", "real numbers"),
        ("lam", [1, 2], "one number"),
        ("T", 0, "positive"),
        ("T", np.inf, "finite"),
        ("start", np.eye(3), "shape"),
        ("start", 1e4 * np.eye(2), "too large"),
    ],
)
def test_bad_input_is_named(name, value, cause):
    arguments = {"R": np.eye(2), "Sigma": np.eye(2), "lam": 1, name: value}
    with pytest.raises(ValueError, match=f"^{name} .*{cause}"):
        critical_point(**arguments)


@pytest.mark.parametrize(("variance", "T"), [(1e-40, 1), (1e40, 1), (1, 1e-9), (1e-9, 1e9)])
def test_a_change_of_units_changes_nothing_else(variance, T):
    scaled = critical_point(R, variance * SIGMA, 0.1 * variance * T, T)
    assert_allclose(T * scaled.C, critical_point(R, SIGMA, 0.1).C, atol=1e-8)


def test_input_as_users_write_it():
    clean = critical_point(np.array([[2.0, 1], [0, 1]]), np.ones((2, 2)), 0.5).C
    frozen = np.ones((2, 2))
    frozen.flags.writeable = False
    assert_allclose(critical_point([[2, 1], [0, 1]], frozen, np.float32(0.5)).C, clean)
    assert_allclose(critical_point([[2 + 0j, 1], [0, 1]], [[1, 1], [1, 1]], [0.5]).C, clean)
    direction = np.array([0.3, 0.7, 0.11], np.float32)
    assert critical_point(R, np.outer(direction, direction), 0.5).residual <= 1e-10
