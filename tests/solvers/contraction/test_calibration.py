import pickle
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.calibration_random import random_problem
from benchmarks.calibration_reference import section_4
from solvers import ConvergenceError, calibrate
from tests.solvers.contraction import high_precision
from tests.solvers.contraction.problems import assert_minimum_along, small


def test_best_minimum_of_section_4_holds_at_50_digits():
    case = section_4()
    fit = calibrate(**vars(case), restarts=30)
    assert fit.objective <= 765.9474
    model = {name: getattr(case, name) for name in ("beta", "b", "theta_w", "theta_v", "alpha")}
    assert high_precision.residual(fit.W, fit.V, case.X, case.y, kappa=0.5, **model) <= 1e-9
    assert fit.tau > 1
    assert not fit.is_global


@pytest.mark.parametrize("seed", range(20, 45))
def test_problems_of_every_scale_pass_an_independent_check(seed):
    case, start = random_problem(seed)
    fit = calibrate(**vars(case), start=start)
    assert case.residual(fit.W, fit.V) <= 1e-9
    assert case.theta_w * np.linalg.norm(fit.W) <= 1


@pytest.mark.parametrize("penalty", ["repaired", "printed"])
def test_result_is_a_minimum_of_the_stated_loss(penalty):
    case, rng = small(penalty=penalty), np.random.default_rng(0)
    fit = calibrate(**vars(case))
    assert_minimum_along(case, fit, rng.standard_normal((5, 2, 3, 3)))
    assert np.allclose(fit.predict(case.X), case.state(fit.W, fit.V)[0] @ case.beta, atol=1e-12)


def test_saddle_is_left():
    # V = 0 is critical here by symmetry, and the minima are at V = +-4.908.
    model = {"beta": [1], "b": [0], "theta_w": 7, "theta_v": 1, "alpha": 1, "penalty": "printed"}
    fit = calibrate([1, -1], [100, 100], **model, start=([[0]], [[0]]))
    assert abs(fit.V.item()) == pytest.approx(4.9083508951)


def test_start_at_a_minimum_takes_no_step():
    case = small()
    fit = calibrate(**vars(case))
    assert calibrate(**vars(case), start=(fit.W, fit.V)).iterations == 0


def test_failure_carries_the_last_iterate_and_survives_pickling():
    case = section_4()
    with pytest.raises(ConvergenceError, match="max_iter=3") as caught:
        calibrate(**vars(case), max_iter=3)
    error = pickle.loads(pickle.dumps(caught.value))
    assert len(error.history) == error.last.iterations == 3
    assert error.last.residual == pytest.approx(case.residual(error.last.W, error.last.V))
    assert not error.last.is_global


@pytest.mark.parametrize(
    "change",
    [
        {"X": np.ones((30, 3))},
        {"X": np.zeros((30, 3))},
        {"X": small().X[:, [0, 0, 1]]},
        {"X": small().X * [1e-4, 1, 1e4]},
        {"y": np.zeros(30), "b": np.zeros(3), "activation": "tanh"},
        {"beta": np.zeros(3)},
        {"X": np.ones((1, 2)), "y": np.ones(1)},
        {"beta": np.ones(1), "b": np.zeros(1)},
        {"theta_w": 1.0001},
        {"theta_w": 1e8},
        {"alpha": 1e3},
    ],
)
def test_degenerate_problems_converge(change):
    case = replace(small(), **change)
    fit = calibrate(**vars(case))
    assert case.residual(fit.W, fit.V) <= 1e-9


def test_blocks_of_rows_give_the_same_minimum():
    few = small(rows=60)
    fit = calibrate(**vars(few))
    # Repeating the rows multiplies the squared error, and scaling y and beta back undoes that.
    X, y = np.tile(few.X, (100, 1)), np.tile(few.y, 100) / 10
    many = replace(few, X=X, y=y, beta=few.beta / 10)
    again = calibrate(**vars(many), start=(fit.W * 0.99, fit.V * 1.01))
    assert again.objective == pytest.approx(fit.objective, rel=1e-12)
