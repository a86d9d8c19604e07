import numpy as np
import pytest
import sympy as sp

from derivations import Problem
from solvers.factored import Factored, times_inverse

n, k = sp.symbols("n k", integer=True, positive=True)
L, d, S = sp.MatrixSymbol("L", n, k), sp.MatrixSymbol("d", n, 1), sp.MatrixSymbol("S", n, n)


def test_factor_analysis_of_badly_scaled_data_is_that_of_the_standardised_data():
    covariance = L * L.T + sp.DiagMatrix(d.applyfunc(sp.exp))
    loss = sp.log(sp.Determinant(covariance)) + sp.Trace(covariance.I * S)
    solve, rng = Problem(loss, [L, d]).solver([S, k]), np.random.default_rng(1)
    for size, rank in (20, 2), (100, 5):
        X = rng.normal(size=(2000, rank)) @ rng.normal(size=(rank, size))
        X += rng.normal(size=X.shape)
        plain, scales = X.T @ X / len(X), np.logspace(-1, 1, size)
        expected, fit = solve(plain, rank), solve(plain * np.outer(scales, scales), rank)
        assert fit.objective == pytest.approx(expected.objective)
        assert fit.values[1].ravel() == pytest.approx(
            expected.values[1].ravel() + 2 * np.log(scales), abs=1e-4
        )


def test_a_matrix_that_is_definite_only_by_rounding_is_outside_a_logarithms_domain():
    assert Factored(np.array([[1, 1], [1, 1 + 1e-15]])).sign() == 0
    assert Factored(np.diag([1, 1e-30])).sign() == 1


@pytest.mark.parametrize("a", [0, 1e-14, -1e-3, 1, 1e3])
def test_the_product_with_an_inverse_keeps_its_digits_at_any_share_of_the_diagonal(a):
    K, D = np.random.default_rng(0).normal(size=(5, 5)), np.arange(1.0, 6)
    inverse = np.linalg.inv(a * K + np.diag(D))
    assert times_inverse(inverse, K, a, D) == pytest.approx(inverse @ K, rel=1e-8)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_length_scale_that_runs_away_from_the_first_start_is_found_from_another(scale):
    a, b, c = sp.symbols("a b c", real=True)
    y, kernel = sp.MatrixSymbol("y", n, 1), (-sp.exp(-2 * c) * S).applyfunc(sp.exp)
    covariance = sp.exp(a) * kernel + sp.exp(b) * sp.Identity(n)
    loss = sp.log(sp.Determinant(covariance)) + sp.Trace(y.T * covariance.I * y)
    rng = np.random.default_rng(0)
    times = np.sort(rng.uniform(0, 0.1, 40))
    values = scale * (np.sin(100 * times) + 0.1 * rng.normal(size=40))
    fit = Problem(loss, [a, b, c]).solver([S, y])((times - times[:, None]) ** 2, values)
    assert np.exp(fit.values[1] / 2) == pytest.approx(0.1 * scale, rel=0.3)
