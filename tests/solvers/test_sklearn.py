import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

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
