import tracemalloc

import numpy as np
import pytest

from benchmarks.calibration_reference import section_4
from solvers import ConvergenceError, calibrate
from solvers.generated import iteration as kernels
from tests.solvers.contraction import high_precision

X, y = section_4().X, section_4().y
SECTION_4 = {"beta": np.ones(3), "b": np.arange(3.0), "theta_v": 0.05, "alpha": 0.05}


def iterate(X=X, y=y, **settings):
    return calibrate(X, y, method="contraction", **SECTION_4 | settings)


@pytest.mark.parametrize(
    ("theta_w", "penalty", "kappa"), [(1e3, "repaired", 1), (1e5, "printed", 0.5)]
)
def test_a_large_theta_w_converges(theta_w, penalty, kappa):
    fit = iterate(theta_w=theta_w, penalty=penalty)
    settings = SECTION_4 | {"theta_w": theta_w, "kappa": kappa}
    assert high_precision.residual(fit.W, fit.V, X, y, **settings) <= 1e-10


def test_the_papers_own_example_does_not_converge():
    with pytest.raises(ConvergenceError, match="after 20,000 steps") as caught:
        iterate(theta_w=1.2, delta=0.001)
    last, history = caught.value.last, caught.value.history
    assert last.iterations == len(history) == 20_000
    assert last.residual > 1
    assert np.sum((y - last.predict(X)) ** 2) > 1000
    assert history[-1].distance > 1


@pytest.mark.filterwarnings("error")
def test_divergence_stops_before_anything_overflows():
    with pytest.raises(ConvergenceError) as caught:
        iterate(theta_w=1.2, delta=1)
    assert len(caught.value.history) < 100
    assert np.isfinite(caught.value.last.V).all()


def test_no_steps_returns_the_start_only_if_it_is_a_solution():
    with pytest.raises(ConvergenceError, match="after 0 steps"):
        iterate(theta_w=1e3, max_iter=0)
    fit = iterate(theta_w=1e3)
    assert iterate(theta_w=1e3, max_iter=0, start=(fit.W, fit.V)).iterations == 0


rng = np.random.default_rng(0)
ON_W = {"W_constraint": (rng.standard_normal((2, 9)), [2e-7, -1e-7])}
ON_V = {"V_subspace": ([[1.0], [2.0]], rng.standard_normal((2, 3)))}


@pytest.mark.parametrize(
    "constraints",
    [
        ON_W,
        ON_V,
        ON_W | ON_V,
        {"W_mask": np.triu(np.ones((3, 3), bool), 1)},
        {"W_mask": np.zeros((3, 3), bool)},
        {"V_mask": np.array([[False] * 3, [True] * 3])},
        {"V_mask": np.zeros((2, 3), bool)},
    ],
    ids=["W", "V", "both", "triangular W", "no W", "one row of V", "no V"],
)
def test_under_constraints_it_finds_what_newton_finds(constraints):
    fit = iterate(theta_w=1e6, **constraints)
    newton = calibrate(X, y, theta_w=1e6, **SECTION_4, **constraints)
    np.testing.assert_allclose(fit.W, newton.W, atol=1e-12)
    np.testing.assert_allclose(fit.V, newton.V, atol=1e-6)


def test_single_entries_of_V_cannot_be_fixed():
    with pytest.raises(ValueError, match="V_mask"):
        iterate(theta_w=1e3, V_mask=np.eye(2, 3, dtype=bool))


@pytest.mark.parametrize("constrained", [False, True])
def test_the_kernel_is_the_printed_map_whatever_V_it_is_given(constrained):
    rng = np.random.default_rng(1)
    n, p, q, m, theta_V = 6, 4, 2, 3, 0.7
    F, slope, mu = rng.standard_normal((3, n, m))
    X, Y, W, beta, b, N, V_0 = map(rng.standard_normal, [(n, p), n, (m, m), m, m, (p, q), (p, m)])
    P = N @ np.linalg.solve(N.T @ N, N.T) if constrained else np.eye(p)
    Q, s, outer = X @ P @ X.T / theta_V, beta @ beta, np.outer(beta, beta)
    B_1, B_2 = X @ (V_0 - P @ V_0) + b + F @ W, np.outer(Y, beta) + slope * (mu @ W.T)
    K = np.linalg.solve(np.eye(n) + s * Q, Q)

    V = rng.standard_normal((q if constrained else p, m))
    arguments = (F, slope, mu, W, V, X, Y, beta, b, theta_V)
    if constrained:
        U_B, mu_B, _ = kernels.constrained_partial_solution(*arguments, N, V_0)
    else:
        U_B, mu_B, _ = kernels.partial_solution(*arguments)
    np.testing.assert_allclose(U_B, B_1 - K @ B_1 @ outer + Q @ B_2 - K @ Q @ B_2 @ outer)
    np.testing.assert_allclose(mu_B, B_2 - K @ B_2 @ outer - B_1 @ outer + s * K @ B_1 @ outer)


@pytest.mark.parametrize("constraints", [{}, ON_W | ON_V], ids=["free", "constrained"])
def test_memory_is_linear_in_the_observations(constraints):
    many_X, many_y = np.tile(X, (200, 1)), np.tile(y, 200)
    tracemalloc.start()
    with pytest.raises(ConvergenceError):
        iterate(many_X, many_y, theta_w=1e3, max_iter=2, **constraints)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1000 * len(many_X)
