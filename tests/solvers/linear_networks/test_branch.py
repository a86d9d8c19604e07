import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag, expm

from solvers import ConvergenceError, critical_point, follow_branch
from tests.solvers.linear_networks.reference import QUARTER_TURN, residual

FOLDS = {-1: 0.145387109298715, 1: 0.075157602340096, -2: 0.050930116582873, 2: 0.038549077569393}


def logarithm(n):
    return (np.pi / 2 + 2 * np.pi * n) * QUARTER_TURN


@pytest.mark.parametrize("n", FOLDS)
def test_folds_of_example_one(n):
    branch = follow_branch(QUARTER_TURN, np.eye(2), logarithm(n), 1, lam_min=0.02)
    assert [fold.lam for fold in branch.folds] == [pytest.approx(FOLDS[n], abs=1e-11)]
    assert (branch.points[0].lam, branch.points[-1].lam) == (0, 0.02)
    assert max(residual(p.C, QUARTER_TURN, np.eye(2), p.lam) for p in branch.points) <= 1e-10


@pytest.mark.parametrize(("n", "lam_max"), [(0, 5), (-1, 0.145)])
def test_a_branch_that_does_not_fold_in_time_ends_at_lam_max(n, lam_max):
    branch = follow_branch(QUARTER_TURN, np.eye(2), logarithm(n), lam_max)
    assert (branch.folds, branch.points[-1].lam) == ([], lam_max)
    assert all(np.diff([point.lam for point in branch.points]) > 0)


def test_a_non_normal_branch_folds_and_then_merges_into_a_normal_one():
    turn = expm(0.7 * QUARTER_TURN)
    start = turn @ (np.pi / 4 * np.array([[3, 5], [-5, -3]])) @ turn.T
    branch = follow_branch(QUARTER_TURN, np.eye(2), start, 1)
    assert [fold.lam for fold in branch.folds] == [pytest.approx(0.168183994863632, abs=1e-11)]
    last = branch.points[-1].C
    assert_allclose(last @ last.T, last.T @ last, atol=1e-2)


def test_a_scalar_branch_folds_twice():
    branch = follow_branch(50, 1, np.log(50) / 2, 1000, T=2)
    assert len(branch.folds) == 2
    for fold in branch.folds:
        gain = fold.F.item()
        assert fold.lam == pytest.approx(2 * gain * (50 - 2 * gain))


def test_a_fold_is_found_without_a_dense_jacobian():
    start = block_diag(logarithm(-1), np.diag([0.3, -0.2, 0.5]))
    branch = follow_branch(expm(start), np.eye(5), start, 1, lam_min=0.12)
    assert [fold.lam for fold in branch.folds] == [pytest.approx(FOLDS[-1], abs=1e-10)]


def test_with_singular_inputs_only_the_limit_has_a_branch():
    R, Sigma = np.array([[1.5, -1.0], [0.4, 0.6]]), np.diag([1, 0])
    branch = follow_branch(R, Sigma, critical_point(R, Sigma, 0).C, 0.5)
    assert_allclose(branch.points[-1].C, critical_point(R, Sigma, 0.5).C, atol=1e-8)
    with pytest.raises(ConvergenceError, match="no branch"):
        follow_branch(R, Sigma, critical_point(R, np.eye(2), 0).C, 0.5)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="lam_max"):
        follow_branch(2, 1, 0.7, lam_max=-1)
    with pytest.raises(ValueError, match="start"):
        follow_branch(QUARTER_TURN, np.eye(2), np.zeros((3, 3)), 1)


def test_a_logarithm_of_the_wrong_sign_is_refused():
    with pytest.raises(ValueError, match="start must be near"):
        follow_branch(QUARTER_TURN.T, np.eye(2), logarithm(1), 1)
