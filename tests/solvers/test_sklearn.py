import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from solvers import ConvergenceError
from solvers.folds import held_out
from solvers.sklearn import ContractionRegressor

RNG = np.random.default_rng(0)
X = RNG.uniform(-2, 2, (120, 2))
y = X[:, 0] ** 2 - X[:, 1] + RNG.normal(0, 0.05, 120)


def test_scikit_learns_own_checks_pass():
    results = check_estimator(ContractionRegressor(1, theta_v=1.0), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_data_frames_in_any_units_are_fitted_and_the_model_pickles():
    frame = pd.DataFrame({"a": 1e6 * X[:, 0] + 5, "b": 1e-6 * X[:, 1], "constant": 3})
    target = 1e4 * y - 1e7
    model = pickle.loads(pickle.dumps(ContractionRegressor(3).fit(frame[:80], target[:80])))
    assert model.score(frame[80:], target[80:]) > 0.98
    assert list(model.feature_names_in_) == ["a", "b", "constant"]
    assert model.validation_errors_[model.theta_v_] == min(model.validation_errors_.values())
    assert model.theta_v_ < 10


def test_a_target_with_no_linear_trend_is_fitted():
    x = np.linspace(-5, 5, 50)[:, None]
    assert ContractionRegressor(2).fit(x, x.ravel() ** 2).score(x, x**2) > 0.99


def test_noise_gets_a_strong_ridge():
    assert ContractionRegressor(2).fit(X, np.random.default_rng(1).normal(size=120)).theta_v_ >= 100


@pytest.mark.parametrize("name, value", [("theta_v", "best"), ("n_neurons", 0), ("theta_w", 1)])
def test_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        ContractionRegressor(**{name: value}).fit(X, y)


def test_weights_equal_repeats_in_any_order_and_zero_drops_a_row():
    counts = np.random.default_rng(2).integers(0, 4, 120)
    weighted = ContractionRegressor(2).fit(X, np.where(counts, y, 1e9), sample_weight=counts)
    repeated = ContractionRegressor(2).fit(X.repeat(counts, 0)[::-1], y.repeat(counts)[::-1])
    assert np.array_equal(weighted.predict(X), repeated.predict(X))


def test_repeated_rows_do_not_make_noise_look_like_signal():
    inputs, noise = np.split(np.random.default_rng(3).normal(size=(60, 9)), [8], axis=1)
    model = ContractionRegressor(4).fit(np.r_[inputs, inputs], np.r_[noise, noise].ravel())
    assert min(model.validation_errors_.values()) > 0.9


@pytest.mark.parametrize("jitter, noise", [(0, 1), (1e-12, 0), (1e-3, 1e-2)])
def test_near_copies_share_a_fold(jitter, noise):
    rng = np.random.default_rng(0)
    inputs = np.tile(rng.normal(size=(100, 5)), (12, 1)) + jitter * rng.normal(size=(1200, 5))
    masks = np.array(held_out(inputs, np.tile(y[:100], 12) + noise * rng.normal(size=1200), 0))
    assert (masks.reshape(5, 12, 100) == masks[:, None, :100]).all()
    assert masks.sum(axis=1).tolist() == [240] * 5


def test_each_level_of_a_design_stays_in_training():
    levels = np.arange(120) % 3
    assert all(len(set(levels[~mask])) == 3 for mask in held_out(levels[:, None], y, 0))


@pytest.mark.parametrize("setting", [{"max_iter": 1}, {"theta_w": 1}])
def test_a_failed_refit_leaves_the_model_whole(setting):
    model = ContractionRegressor(2, theta_v=0.1).fit(X, y)
    before = model.predict(X)
    with pytest.raises((ConvergenceError, ValueError)):
        model.set_params(**setting).fit(pd.DataFrame({"a": 9 * X[:, 0]}), 1000 * y + 5)
    assert np.array_equal(model.predict(X), before)
    assert not hasattr(model, "feature_names_in_")


def test_labels_that_scikit_learn_overlooks_are_checked():
    frame = pd.DataFrame(X)
    model = ContractionRegressor(1, theta_v=1).fit(frame, y)
    with pytest.raises(ValueError, match="needs the columns"):
        model.predict(frame[[1, 0]])
    with pytest.raises(ValueError, match="different orders"):
        model.fit(frame, pd.Series(y).sort_values())
