"""The experiment of Section 4: its data, its printed result, and its algorithm as printed."""

from fractions import Fraction
from functools import cache
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

POINTS = [Fraction(10 * i, 49) - 5 for i in range(50)]
INPUTS = [[1, x] for x in POINTS]
TARGETS = [x**3 + x**2 - 10 * x for x in POINTS]
SETTINGS: dict[str, Any] = {
    "beta": [1, 1, 1],
    "b": [0, 1, 2],
    "theta_w": 1.2,
    "theta_v": 0.05,
    "activation": "softplus",
    "alpha": 0.05,
}
DELTA, MAX_STEPS, STOPPING_CHANGE = 0.001, 20_000, 0.001

PRINTED_W = [
    [0.22232453, 0.14096028, -0.10443518],
    [-0.06913344, 0.1243412, -0.35466878],
    [0.12218206, -0.11587928, 0.66321421],
]
PRINTED_V = [
    [-78.97621134, -105.97137723, 62.51969179],
    [80.25486682, -44.77352714, -15.69360293],
]
PRINTED = (PRINTED_W, PRINTED_V)
# Near the lowest minimum that restarts have found.
BEST_KNOWN = (
    [[0.05, -0.1, -0.33], [0.16, 0.27, -0.1], [-0.06, 0.16, 0.65]],
    [[-91, -77, 50], [-37, 67, -13]],
)

# The paper names no start, so its unknowns U and mu are drawn from the standard normal law.
SEEDS = range(6)


class Run(NamedTuple):
    fit: Any
    squared_errors: list[float]
    """At each step, by the iterate's own U, which need not solve the state equation."""
    output: np.ndarray
    """U beta at the last step."""
    stopped: bool
    """The change in the weights fell below the paper's tolerance."""


def data() -> tuple[np.ndarray, np.ndarray]:
    return np.array(INPUTS, dtype=float), np.array(TARGETS, dtype=float)


def squared_error(fit: Any) -> float:
    X, y = data()
    return float(np.sum((y - fit.predict(X)) ** 2))


def fit_at(weights: Any, penalty: str = "printed") -> Any:
    from solvers.contraction.fit import Fit
    from solvers.contraction.problem import make_problem

    W, V = map(np.array, weights)
    return Fit.at(make_problem(*data(), **SETTINGS, penalty=penalty), W, V)


def minimum_from(start: Any, **options: Any) -> Any:
    """The minimum of the loss (6) that `calibrate` reaches from this start."""
    from solvers import calibrate

    X, y = data()
    return calibrate(X, y, **SETTINGS, penalty="printed", start=start, **options)


def distance_from_printed(V: np.ndarray) -> float:
    """The relative distance of V from the printed one, in the nearest order of the neurons."""
    gaps = (np.linalg.norm(V[:, order] - PRINTED_V) for order in permutations(range(3)))
    return float(min(gaps) / np.linalg.norm(PRINTED_V))


@cache
def run_as_printed(seed: int) -> Run:
    """Iterate (13) with the paper's step and stopping rule, which is applied to (W, V)."""
    from solvers.generated import iteration as kernels

    # The map (10) belongs to the repaired scale of the penalty.
    problem = fit_at(PRINTED, penalty="repaired").problem
    X, y, beta, f = problem.X, problem.Y, problem.beta, problem.activation
    U, mu = np.random.default_rng(seed).normal(size=(2, len(y), len(beta)))
    errors: list[float] = []
    previous: Any = np.inf
    stopped = False
    while not stopped and len(errors) < MAX_STEPS:
        F, output = f.value(U), U @ beta
        W = kernels.recurrent_weights(F, mu, problem.theta_W, problem.kappa)
        V = X.T @ mu / problem.theta_V
        misses, weights = y - output, np.concatenate((W, V))
        errors.append(float(misses @ misses))
        change, previous = weights - previous, weights
        stopped = bool(np.vdot(change, change) < STOPPING_CHANGE)
        U_B, mu_B, _ = kernels.partial_solution(
            F, f.slope(U), mu, W, V, X, y, beta, problem.b, problem.theta_V
        )
        U, mu = U + DELTA * (U_B - U), mu + DELTA * (mu_B - mu)
    return Run(fit_at((W, V), penalty="repaired"), errors, output, stopped)
