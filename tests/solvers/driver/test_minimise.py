import numpy as np
import pytest
from sympy import exp, log, sqrt

from solvers import ConvergenceError
from solvers.driver import minimise
from tests.solvers.driver.models import from_formulas, least_squares, logistic, x, y, z

SPHERE = x**2 + y**2 + z**2 - 1
ENTROPY = x * log(x) + y * log(y) + z * log(z)
MINIMA = {
    "curved valley": (100 * (y - x**2) ** 2 + (1 - x) ** 2, [-1.2, 1], [], 0),
    "zero at zero": (x**2 + x * y + 3 * y**2, [1, 2], [], 0),
    "no curvature at the minimum": (x**4 + y**4, [1, 2], [], 0),
    "start on a saddle": ((x * y - 2) ** 2, [0, 0], [], 0),
    "start on a saddle of third order": ((x * y * z - 2) ** 2, [0, 0, 0], [], 0),
    "start on a maximum": ((x**2 - 1) ** 2, [0], [], 0),
    "flat direction": ((x + y - 1) ** 2 + 3, [5, 7], [], 3),
    "barrier": (x - log(x), [1e6], [], 1),
    "start at the edge": (x * log(x) + y**2 + 1, [1e-40, 0], [], 1 - 1 / np.e),
    "nearly linear": (sqrt(1 + (x - 1e9) ** 2), [0], [], 1),
    "steep start": (exp(x) - x, [200], [], 1),
    "bad units": ((1e8 * x - 1) ** 2 + (1e-8 * y - 1) ** 4 + exp(z) - z, [0, 0, 3], [], 1),
    "redundant": (x**2 + y**2, [3, 9], [x + y - 2, 2 * x + 2 * y - 4], 2),
    "nothing free": (x * y, [0, 0], [x - 2, y - 3], 6),
    "from the centre": (x**2 + 2 * y**2 + 3 * z**2, [0, 0, 0], [SPHERE], 1),
    "from the top": (x**2 + 2 * y**2 + 3 * z**2, [0, 0, 1], [SPHERE], 1),
    "linear on a sphere": (3 * x + 4 * y, [9, 9, 9], [SPHERE, 2 * SPHERE], -5),
    "projection outside the domain": (ENTROPY, [9, 0.1, 0.1], [x + y + z - 1], -np.log(3)),
}
FAILURES = {
    "linear": (x + y**2, [1, 1], [], "is unbounded"),
    "valley": ((x - 3 * y) ** 2 + x, [1, 1], [], "is unbounded"),
    "saddle": (x**2 - y**2, [0, 0], [], "is unbounded"),
    "inflection": (x**3, [1], [], "is unbounded"),
    "slowly": (-log(x), [1], [], "is unbounded"),
    "on a hyperbola": (x, [-1, -1], [x * y - 1], "is unbounded"),
    "edge": (log(x) + y**2, [1, 1], [], "edge of its domain"),
    "slanted edge": (log(x - y) + (x + y - 3) ** 2, [2, 1], [], "edge of its domain"),
    "exponential": (exp(-x), [0], [], "not attained"),
    "above a constant": (exp(x + y) + (x - y) ** 2 + 5, [0, 1], [], "not attained"),
    "reciprocal": (1 / x**2 + 1, [1], [], "not attained"),
    "contradiction": (x**2 + y**2, [0, 0], [x + y - 1, x + y - 2], "infeasible"),
    "empty sphere": (x + y, [1, 1], [x**2 + y**2 + 1], "infeasible"),
    "plane misses sphere": (x, [1, 1, 1], [SPHERE, z - 2], "infeasible"),
    "outside the domain": (ENTROPY, [1, 1, 1], [x + y + z + 1], "infeasible"),
    "bad start": (log(x) + x**2, [-1], [], "not finite at the start"),
}


@pytest.mark.parametrize("name", MINIMA)
def test_reaches_the_minimum(name):
    objective, start, constraints, lowest = MINIMA[name]
    fit = minimise(from_formulas(objective, start, *constraints))
    assert fit.objective == pytest.approx(lowest, abs=1e-10)
    assert fit.residual <= 1e-8


@pytest.mark.parametrize("name", FAILURES)
def test_names_why_there_is_no_minimum(name):
    objective, start, constraints, cause = FAILURES[name]
    with pytest.raises(ConvergenceError, match=cause):
        minimise(from_formulas(objective, start, *constraints))


def test_multipliers_make_the_lagrangian_stationary():
    fit = minimise(from_formulas(3 * x + 4 * y + 7 * z, [1, 1, 1], SPHERE, z))
    assert fit.values == pytest.approx([-0.6, -0.8, 0], abs=1e-8)
    assert fit.multipliers == pytest.approx([2.5, -7])


def test_a_large_constant_costs_no_accuracy():
    fit = minimise(from_formulas(1e12 + exp(x) - 2 * x, [3]))
    assert fit.values == pytest.approx([np.log(2)], abs=1e-6)


def features(columns):
    rng = np.random.default_rng(columns)
    X = rng.normal(size=(300, columns)) + 3 * rng.normal(size=(300, 1))
    return X * np.logspace(-4, 4, columns), rng.normal(size=columns) / np.logspace(-4, 4, columns)


both_methods = pytest.mark.parametrize(("columns", "formed"), [(5, True), (30, False)])


@both_methods
def test_exact_fit(columns, formed):
    X, w = features(columns)
    assert minimise(least_squares(X, X @ w, formed=formed)).values == pytest.approx(w, rel=1e-8)


@both_methods
def test_repeated_column_is_flat_unless_it_slopes(columns, formed):
    X, w = features(columns)
    X[:, 0] = 3 * X[:, 1] - X[:, 2]
    target = X @ w + np.sin(np.arange(300))
    scaled = X / abs(X).max(axis=0)
    best = ((scaled @ np.linalg.lstsq(scaled, target)[0] - target) ** 2).sum() / 2
    assert minimise(least_squares(X, target, formed=formed)).objective == pytest.approx(best)
    with pytest.raises(ConvergenceError, match="is unbounded"):
        minimise(least_squares(X, target, np.eye(columns)[0], formed=formed))


@both_methods
def test_separable_classes_need_a_penalty(columns, formed):
    X, w = features(columns)
    with pytest.raises(ConvergenceError, match="not attained"):
        minimise(logistic(X, np.sign(X @ w), formed=formed))
    assert minimise(logistic(X, np.sign(X @ w), 1e-12, formed=formed)).objective > 0


@both_methods
def test_one_separable_group_is_enough_to_have_no_minimum(columns, formed):
    X, _ = features(columns)
    labels = np.sign(np.sin(np.arange(1, 301) ** 2))
    X[:, 0] = X[:, 1] + (np.arange(300) < 9) * labels * abs(X[:, 1]).max()
    with pytest.raises(ConvergenceError, match="not attained"):
        minimise(logistic(X, labels, formed=formed))


def test_restarts_find_the_lower_minimum_with_any_workers():
    model = from_formulas((x**2 - 1) ** 2 + x / 2, [1])
    assert minimise(model).values[0] > 0
    fit = minimise(model, restarts=6)
    assert fit.values[0] < 0
    assert minimise(model, restarts=6, n_jobs=2) == fit


def test_restarts_run_on_a_dask_cluster(local_dask):
    model = from_formulas((x**2 - 1) ** 2 + x / 2, [1])
    with local_dask():
        fit = minimise(model, restarts=4, n_jobs=-1)
    assert fit == minimise(model, restarts=4)


def test_running_out_of_steps_keeps_the_last_iterate():
    with pytest.raises(ConvergenceError, match="max_iter=2") as caught:
        minimise(from_formulas(*MINIMA["curved valley"][:2]), max_iter=2)
    assert caught.value.last.iterations == len(caught.value.history) == 2


@pytest.mark.parametrize(
    ("name", "value"),
    [("tol", 0), ("max_iter", 1.5), ("restarts", 0), ("n_jobs", 0), ("seed", "a")],
)
def test_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        minimise(from_formulas(x**2, [1]), **{"restarts": 2, name: value})
