import numpy as np
import pytest

from solvers import calibrate, thresholds
from tests.solvers.contraction.problems import small
from verify import certify_fit


@pytest.mark.parametrize("dense_limit", [600, 0])
def test_weights_equal_repeats(monkeypatch, dense_limit):
    monkeypatch.setattr("solvers.contraction.newton.MAX_DENSE_WEIGHTS", dense_limit)
    model, counts = vars(small(rows=8)), np.array([0, 1, 2, 5, 1, 0, 3, 1])
    X, y = model.pop("X"), model.pop("y")
    weighted = calibrate(X, y, sample_weight=counts, **model)
    repeated = calibrate(X.repeat(counts, 0), y.repeat(counts), **model)
    assert np.allclose(weighted.V, repeated.V, atol=1e-6)
    assert (weighted.objective, weighted.tau) == pytest.approx((repeated.objective, repeated.tau))


@pytest.mark.parametrize(
    "call",
    [
        lambda model: calibrate(**model | {"sample_weight": [1, -1]}),
        lambda model: calibrate(**model | {"sample_weight": [0, 0]}),
        lambda model: calibrate(**model | {"sample_weight": [1, 1, 1]}),
        lambda model: calibrate(**model, method="contraction"),
        lambda model: thresholds(**model),
        lambda model: certify_fit(calibrate(**model)),
    ],
)
def test_weights_that_cannot_be_honoured_are_refused(call):
    with pytest.raises(ValueError, match="sample_weight"):
        call(vars(small(rows=2)) | {"sample_weight": [1, 2]})
