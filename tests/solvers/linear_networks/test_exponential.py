import numpy as np
import pytest
from scipy.linalg import expm, expm_frechet

from solvers.linear_networks.exponential import exponentials


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("d", [1, 2, 9])
def test_matches_scipy_at_every_scale(d, dtype):
    rng = np.random.default_rng(d)
    for scale in (0, 1e-9, 1e-3, 0.05, 0.2, 0.5, 1, 4):
        stack = (scale * rng.standard_normal((3, d, d))).astype(dtype)
        result, exact = exponentials(stack), expm(stack.astype(float))
        assert result.dtype == dtype
        error = np.linalg.norm(result - exact, axis=(1, 2)) / np.linalg.norm(exact, axis=(1, 2))
        assert error.max() <= (10 + 3000 * scale) * np.finfo(dtype).eps


@pytest.mark.parametrize("scale", [0, 1e-6, 1e-3, 1])
def test_a_complex_step_gives_the_derivative(scale):
    A, E = np.random.default_rng(0).standard_normal((2, 4, 4))
    derivative = exponentials(scale * A + 1e-40j * E).imag * 1e40
    np.testing.assert_allclose(derivative, expm_frechet(scale * A, E)[1], atol=1e-11)


def test_nan_spreads():
    assert np.isnan(exponentials(np.array([[np.nan, 0], [0, 1]]))).all()
