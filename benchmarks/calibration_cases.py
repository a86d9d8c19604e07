"""The data sets of the calibration benchmarks. All are generated, or ship with scikit-learn."""

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import scale

from benchmarks.calibration_reference import Case, section_4
from solvers import layered


def chosen(names, texts):
    """The names that hold one of these texts, or all of them if there is none."""
    found = [name for name in names if any(t.lower() in name.lower() for t in texts or [""])]
    if not found:
        raise SystemExit(f"Nothing matches {texts}. The choices are: {'; '.join(names)}")
    return found


def standardised(X, y, neurons, **settings):
    """Scaled data with a constant column, and biases spread over [-1, 1]."""
    network = {"beta": np.ones(neurons), "b": np.linspace(-1, 1, neurons)}
    return Case(np.column_stack([np.ones(len(X)), scale(X)]), scale(y), **network | settings)


def friedman_1(rows, neurons, features=10, **settings):
    X, y = datasets.make_friedman1(rows, features, noise=1, random_state=0)
    return standardised(X, y, neurons, **settings)


def feedforward():
    network = layered(11, [4, 3, 1])
    del network["W_fixed"]
    return friedman_1(500, 8, alpha=2.0, theta_v=0.1, **network)


def wine_alcohol():
    """The alcohol in a wine, from its other measurements."""
    X = datasets.load_wine().data
    return X[:, 1:], X[:, 0]


def tumour_concavity():
    """A tumour's worst concavity, from the ten means of its measurements."""
    X = datasets.load_breast_cancer().data
    return X[:, :10], X[:, 26]


def arm_reach(rows=800):
    """The distance from a point to the tip of a planar arm with four joints."""
    rng = np.random.default_rng(0)
    angles = rng.uniform(-1.2, 1.2, (rows, 4))
    tip = np.exp(1j * angles.cumsum(axis=1)).sum(axis=1)
    return angles, abs(tip - (2 + 1j)) + rng.normal(0, 0.05, rows)


CASES = {
    "Section 4": section_4,
    "diabetes, 4 neurons": lambda: standardised(*datasets.load_diabetes(return_X_y=True), 4),
    "Friedman 1, 2,000 rows, 8 neurons": lambda: friedman_1(2000, 8),
    "feedforward 4-3-1, 500 rows": feedforward,
    "arm, 6 tanh neurons (not tuned to)": lambda: standardised(*arm_reach(), 6, activation="tanh"),
    "tumours, 5 neurons (not tuned to)": lambda: standardised(*tumour_concavity(), 5, alpha=2.0),
}
