import numpy as np
import pytest
from scipy import sparse

from solvers import calibrate

X = np.array([[1, 0], [1, 2], [1, 3], [1, 7]])
GOOD = {"X": X * 1.0, "y": np.array([1.0, 0, 2, 9]), "beta": np.ones(2), "b": np.arange(2.0)}


@pytest.mark.parametrize(
    "name, value",
    [
        ("X", X * np.nan),
        ("X", X * 1j),
        ("X", X * 1e200),
        ("X", X.astype(str)),
        ("X", [[1, 2], [3]]),
        ("X", X[:0]),
        ("X", X[None]),
        ("X", sparse.csr_array(X)),
        ("X", np.ma.masked_equal(X, 2)),
        ("y", [1, 2, 3]),
        ("y", [1, 2, 3, np.inf]),
        ("y", [1, 2, 3, None]),
        ("y", np.ones((2, 2))),
        ("beta", []),
        ("beta", np.ones(5000)),
        ("b", [1, 2, 3]),
        ("theta_w", 1),
        ("theta_w", np.nan),
        ("theta_v", 0),
        ("theta_v", [1, 2]),
        ("alpha", -1),
        ("activation", "relu"),
        ("activation", np.tanh),
        ("activation", ["tanh"]),
        ("penalty", "paper"),
        ("method", "bfgs"),
        ("start", (np.eye(2), np.eye(2))),
        ("start", (np.zeros((2, 2)), np.eye(3))),
        ("restarts", 0),
        ("restarts", 2.5),
        ("restarts", 10**9),
        ("seed", "one"),
        ("n_jobs", 0),
        ("n_jobs", "all"),
        ("restarts", np.ones(2, int)),
        ("b", None),
        ("delta", 1.5),
        ("tol", 0),
        ("max_iter", -1),
    ],
)
def test_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        calibrate(**GOOD | {name: value})


@pytest.mark.parametrize(
    "change",
    [
        {"X": X, "y": [1, 0, 2, 9], "beta": [1, 1], "b": range(2)},
        {"X": X.tolist(), "y": GOOD["y"][:, None], "beta": [[1], [1]]},
        {"beta": 1},
        {"X": np.asfortranarray(X, np.float32), "max_iter": 1e3, "activation": ["softplus"] * 2},
    ],
)
def test_other_spellings_give_the_same_result(change):
    assert np.array_equal(calibrate(**GOOD | change).V, calibrate(**GOOD).V)


def test_arguments_are_neither_changed_nor_kept():
    given = {name: value.copy() for name, value in GOOD.items()}
    for value in given.values():
        value.flags.writeable = False
    fit = calibrate(**given)
    kept = (fit.problem.X, fit.problem.Y, fit.problem.beta, fit.problem.b)
    assert not any(map(np.shares_memory, kept, given.values()))


def test_predict_reads_one_row_and_checks_the_columns():
    fit = calibrate(**GOOD)
    assert np.allclose(fit.predict([1, 2]), fit.predict(X)[1])
    assert fit.predict(X[:0]).shape == (0,)
    with pytest.raises(ValueError, match="X needs 2 columns"):
        fit.predict(X.T)


def test_a_flat_list_with_one_target_is_one_row():
    flat, nested = (calibrate(X, 4, beta=1, b=[0, 1]) for X in ([1, 2, 3], [[1, 2, 3]]))
    assert np.array_equal(flat.V, nested.V)


def test_one_number_fills_a_constraint_or_a_start():
    R, N, zero = np.eye(4)[:2], [1, 1], np.zeros((2, 2))
    short = calibrate(**GOOD, W_constraint=(R, 0), V_subspace=(N, 0), start=(0, 0))
    full = calibrate(**GOOD, W_constraint=(R, [0, 0]), V_subspace=(N, zero), start=(zero, zero))
    assert np.array_equal(short.V, full.V)


def test_predict_refuses_a_frame_whose_columns_have_moved():
    import pandas as pd

    frame = pd.DataFrame(X, columns=["constant", "x"])
    fit = calibrate(**GOOD | {"X": frame, "y": pd.Series(GOOD["y"])})
    assert np.array_equal(fit.V, calibrate(**GOOD).V)
    assert np.array_equal(fit.predict(frame), fit.predict(X))
    with pytest.raises(ValueError, match="X needs the columns"):
        fit.predict(frame[["x", "constant"]])
