import numpy as np
import pandas as pd
import pytest

from solvers import calibrate, critical_point, fit_samples, train

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=list("abc"))
TARGET = 3 * FRAME.a - FRAME.b
MODEL = {"beta": [1, 1], "b": [0, 1]}


@pytest.mark.parametrize("names", [list("abc"), [0, 1, 2], [7, 5, 6], ["a", 1, ("b", 2)]])
def test_labels_are_checked_however_rows_are_given(names):
    frame = FRAME.set_axis(names, axis=1)
    fit, turned = calibrate(frame, TARGET, **MODEL), frame.iloc[:, ::-1]
    for wrong in (turned, turned.iloc[0], [turned.iloc[0], turned.iloc[1]], {"z": 1}):
        with pytest.raises(ValueError, match="needs the columns"):
            fit.predict(wrong)
    expected = fit.predict(frame.to_numpy())
    for row in (frame.iloc[0], turned.iloc[0].to_dict(), pd.Series(frame.to_numpy()[0])):
        assert fit.predict(row) == pytest.approx(expected[:1])
    assert fit.predict(turned.to_dict("list")) == pytest.approx(expected)


def test_a_named_tuple_is_checked_and_a_single_input_is_a_column():
    with pytest.raises(ValueError, match="needs the columns"):
        calibrate(FRAME, TARGET, **MODEL).predict(next(FRAME[list("cba")].itertuples(index=False)))
    fit = calibrate(FRAME[["a"]], TARGET, **MODEL)
    assert fit.predict(FRAME.a[::-1]) == pytest.approx(fit.predict(FRAME[["a"]])[::-1])


@pytest.mark.parametrize(
    "call",
    [
        lambda: calibrate(FRAME, TARGET.sort_values(), **MODEL),
        lambda: calibrate(FRAME, TARGET, sample_weight=TARGET.abs()[::-1], **MODEL),
        lambda: calibrate(FRAME, TARGET, V_mask=FRAME[list("cba")][:2].T > 0, **MODEL),
        lambda: fit_samples(FRAME, FRAME[::-1], 0.1),
        lambda: train(FRAME, FRAME[list("cba")], 0.1),
        lambda: critical_point(FRAME.corr(), FRAME[list("cba")].cov(), 0.1),
    ],
)
def test_the_same_labels_in_two_orders_are_refused(call):
    with pytest.raises(ValueError, match="different orders"):
        call()


def test_other_labels_are_paired_by_position():
    lagged = calibrate(FRAME[:-1], TARGET[1:], **MODEL)
    assert lagged.objective == calibrate(FRAME.values[:-1], TARGET.values[1:], **MODEL).objective


def test_masked_samples_are_refused():
    with pytest.raises(ValueError, match="masked"):
        fit_samples(np.ma.masked_less(FRAME.values, 0), FRAME.values, 0.1)
