"""Generated code for ranks, roots and eigenvalues, and their gradients against differences."""

import numpy as np
import pytest
from sympy import MatrixSymbol, Trace, symbols

from derivations import eig_max, eig_min, gradient, nuclear_norm, rank, sqrtm, to_numpy

n, m = symbols("n m", integer=True, positive=True)
A, B, X = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("X", m, n)
ROOT_SLOPE = gradient(Trace(B * sqrtm(X.T * X)), X)


@pytest.mark.parametrize(
    "f",
    [
        nuclear_norm(X * B),
        eig_max(X.T * X + B + B.T),
        eig_min(X.T * X + B + B.T) * rank(X),
        Trace(B * sqrtm(X.T * X)),
        Trace(X.T * ROOT_SLOPE * B),
    ],
    ids=["nuclear", "largest", "least", "root", "root twice"],
)
@pytest.mark.parametrize("shape", [(4, 3), (2, 1), (1, 1)])
def test_a_gradient_matches_central_differences(f, shape):
    rng = np.random.default_rng(0)
    x, step, weights = (rng.normal(size=s) for s in (shape, shape, (shape[1], shape[1])))
    value, slope = to_numpy(f, [X, B]), to_numpy(gradient(f, X), [X, B])
    difference = (value(x + 1e-6 * step, weights) - value(x - 1e-6 * step, weights)) / 2e-6
    assert np.sum(slope(x, weights) * step) == pytest.approx(difference, rel=1e-5, abs=1e-7)


def test_subgradients_at_a_tie_and_at_low_rank():
    top = to_numpy(gradient(eig_max(A), A), [A])(np.diag([2.0, 2, 1]))
    assert np.allclose(top, np.diag([0.5, 0.5, 0]))
    polar = to_numpy(gradient(nuclear_norm(A), A), [A])(np.diag([3.0, -2, 0]))
    assert np.allclose(polar, np.diag([1, -1, 0]))


def test_the_root_of_a_singular_matrix():
    square = np.outer([1.0, 2, 2], [1, 2, 2])
    assert np.allclose(to_numpy(sqrtm(A), [A])(square), square / 3, rtol=0, atol=1e-7)
    assert to_numpy(rank(A), [A])(square) == 1


@pytest.mark.parametrize(
    ("formula", "matrix", "cause"),
    [
        (eig_max(A), [[1, 2], [0, 1]], "symmetric"),
        (eig_min(A), [[1, 2], [0, 1]], "symmetric"),
        (sqrtm(A), [[1, 2], [0, 1]], "symmetric"),
        (sqrtm(A), [[1, 0], [0, -1]], "semidefinite"),
        (gradient(Trace(sqrtm(A)), A), [[1, 1], [1, 1]], "singular"),
    ],
)
def test_code_refuses_a_matrix_outside_the_domain(formula, matrix, cause):
    with pytest.raises(np.linalg.LinAlgError, match=cause):
        to_numpy(formula, [A])(matrix)
