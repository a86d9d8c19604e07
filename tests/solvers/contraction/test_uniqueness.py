import math

import numpy as np
import pytest

from solvers import ConvergenceError, calibrate
from tests.solvers.contraction.problems import small


def test_small_tau_means_one_minimum_and_quadratic_growth():
    case, rng = small(theta_w=100, theta_v=30), np.random.default_rng(0)
    fit = calibrate(**vars(case), restarts=5)
    assert fit.is_global
    assert len(fit.minima) == 1
    k = case.theta_w / math.sqrt(1 - case.theta_w**2 * np.sum(fit.W**2))
    for W, V in rng.standard_normal((20, 2, 3, 3)):
        W *= rng.uniform() / (case.theta_w * np.linalg.norm(W))
        squared_move = case.theta_v * np.sum((V - fit.V) ** 2) + k * np.sum((W - fit.W) ** 2)
        assert case.objective(W, V) - fit.objective >= (1 - fit.tau) * squared_move / 2


def test_tau_of_the_counterexample_to_theorem_2():
    model = {"beta": 1, "b": 0, "theta_w": 7, "theta_v": 1, "alpha": 1, "penalty": "printed"}
    assert calibrate([1, -1], [100, 100], **model).tau == pytest.approx(18.26, abs=0.01)


def test_a_large_pull_on_a_fixed_entry_does_not_make_a_minimum_global():
    W_mask, V_mask = np.zeros((3, 3), bool), np.zeros((1, 3), bool)
    W_mask[0, 1] = V_mask[0, 0] = True
    model = {"beta": [0, 1, 0], "b": [1, 0, 1000], "theta_w": 10, "theta_v": 1}
    masks = {"W_mask": W_mask, "V_mask": V_mask}
    starts = [(0.09 * sign * W_mask, 4 * sign * V_mask) for sign in (-1, 1)]
    fits = [
        calibrate([1, -1], [30, -10], **model, **masks, activation="identity", start=start)
        for start in starts
    ]
    assert [round(fit.objective, 2) for fit in fits] == [494.27, 490.27]
    assert fits[0].tau > 1


@pytest.mark.parametrize("size", [1e8, 1e10, 1e12])
def test_errors_that_round_to_zero_do_not_make_a_minimum_global(size):
    # V is 1 and the exact error is 1/size, so g = 6 size gives a tau of about 11.
    fit = calibrate([size], [size], beta=1, b=0, theta_v=1, activation="tanh", start=(0, 1))
    assert fit.V.item() == pytest.approx(1)
    assert fit.tau > 10


def test_a_point_that_is_not_critical_is_not_global():
    model = {"beta": 1, "b": 0, "theta_w": 7, "theta_v": 1, "alpha": 1}
    # This start has no errors, so its mu is 0, but it is not critical.
    with pytest.raises(ConvergenceError) as caught:
        calibrate([1, -1], [3, -3], **model, start=(0, 3), max_iter=0)
    assert not caught.value.last.is_global
