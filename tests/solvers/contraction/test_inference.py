import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import NETWORKS, simulate
from solvers import calibrate

rng = np.random.default_rng(0)
X = rng.standard_normal((40, 3)) * [1, 100, 0.01]
y = X @ [1, 0.01, 0] + rng.standard_normal(40)
LINEAR = {"beta": [1], "b": [0], "W_mask": [[False]]}


@pytest.mark.parametrize("theta_v", [1e-3, 30])
def test_a_linear_model_gets_the_classical_values_whatever_the_penalty(theta_v):
    found = calibrate(X, y, **LINEAR, theta_v=theta_v).inference(0.9)
    value, (squares,), *_ = np.linalg.lstsq(X, y)
    error = np.sqrt(squares / 37 * np.linalg.inv(X.T @ X).diagonal())
    assert found.V.value[:, 0] == pytest.approx(value)
    assert found.V.standard_error[:, 0] == pytest.approx(error)
    assert found.V.high[:, 0] == pytest.approx(value + stats.t.ppf(0.95, 37) * error)
    assert found.V.p_value[:, 0] == pytest.approx(2 * stats.t.sf(abs(value) / error, 37))
    assert found.W.standard_error == 0 and np.isnan(found.W.p_value)


def test_a_constraint_is_one_weight_fewer():
    tied = calibrate(X, y, **LINEAR, V_subspace=([[1], [1], [0]], 0)).inference()
    merged = calibrate(X[:, 0] + X[:, 1], y, **LINEAR).inference()
    assert tied.degrees_of_freedom == 39
    assert tied.V.standard_error[:2] == pytest.approx(merged.V.standard_error.item())
    assert np.isnan(tied.V.p_value[2])


def test_a_weight_counts_as_copies():
    weighted = calibrate(X, y, **LINEAR, sample_weight=np.full(40, 2)).inference()
    repeated = calibrate(np.r_[X, X], np.r_[y, y], **LINEAR).inference()
    assert weighted.V.low == pytest.approx(repeated.V.low)


@pytest.mark.parametrize("name", NETWORKS)
def test_intervals_cover_at_about_their_level(name):
    assert 0.91 < np.mean(list(simulate(*NETWORKS[name], samples=100))) < 0.99


@pytest.mark.parametrize(
    ("inputs", "model"),
    [
        (X, {"beta": [1], "b": [0], "activation": "identity"}),
        (X, {"beta": [1, 1], "b": [0, 0], "W_mask": np.zeros((2, 2), bool)}),
        (X[:, [0, 0]], LINEAR),
        (X[:3], LINEAR),
    ],
    ids=["loop rescales V", "twin neurons", "repeated column", "few rows"],
)
def test_weights_that_only_the_penalty_fixes_are_refused(inputs, model):
    fit = calibrate(inputs, y[: len(inputs)], **model)
    with pytest.raises(ValueError, match="do not identify"):
        fit.inference()


def test_a_level_in_percent_is_refused():
    with pytest.raises(ValueError, match="level"):
        calibrate(X, y, **LINEAR).inference(95)
