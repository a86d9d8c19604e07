from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from solvers import scalar_critical_points


def test_three_critical_points():
    points = scalar_critical_points(50, 1, 150)
    expected = [0.566859651291735, 1.849498355381316, 3.545398887102138]
    assert_allclose([point.C.item() for point in points], expected, rtol=1e-14)
    assert [point.morse_index() for point in points] == [0, 1, 0]


def test_finds_every_sign_change_of_the_gradient():
    rng = np.random.default_rng(0)
    exponents = np.linspace(-30, 10, 8001)
    counts = []
    for _ in range(100):
        R, Sigma, T = rng.uniform(-50, 200), *rng.uniform(0.5, 2, 2)
        lam, gain = 10 ** rng.uniform(-2, 4), np.exp(exponents)
        signs = np.sign(lam * exponents / T - gain * (R - gain) * Sigma)
        points = scalar_critical_points(R, Sigma, lam, T)
        assert len(points) == np.count_nonzero(np.diff(signs))
        assert max(point.residual for point in points) < 1e-13
        counts.append(len(points))
    assert set(counts) == {1, 3}


@pytest.mark.parametrize(
    ("R", "Sigma", "lam", "expected"),
    [(3, 2, 0, [np.log(3)]), (0, 1, 0, []), (-1, 1, 0, []), (1, 1, 5, [0]), (4, 0, 1, [0])],
)
def test_edge_cases(R, Sigma, lam, expected):
    assert_allclose([p.C.item() for p in scalar_critical_points(R, Sigma, lam)], expected)


@pytest.mark.parametrize("R", [-1e50, -1e-50, 0, 1e-50, 1e50])
def test_no_root_is_lost_or_invented_at_the_limits_of_scale(R):
    ends = (1e-50, 1e50)
    for Sigma, lam, T in product(ends, (0, *ends), ends):
        points = scalar_critical_points(R, Sigma, lam, T)
        assert len(points) in ((1, 3) if lam else (int(R > 0),))
        assert all(point.residual < 1e-10 for point in points)


def test_refuses_a_continuum_and_a_matrix():
    with pytest.raises(ValueError, match="every C"):
        scalar_critical_points(2, 0, 0)
    with pytest.raises(ValueError, match="R must have shape"):
        scalar_critical_points(np.eye(2), np.eye(2), 1)
