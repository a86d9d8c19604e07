"""Random instances of every model, judged by the derivatives that were written by hand.

Sizes, scales and penalties vary. Some starts are 0, which is a saddle or misses the constraints.
"""

import argparse

import numpy as np
from scipy import linalg

from benchmarks.model_cases import MODELS, solver
from benchmarks.tally import tally
from solvers import ConvergenceError


def instance(seed):
    rng = np.random.default_rng(seed)
    name = list(MODELS)[seed % len(MODELS)]
    make, small, _ = MODELS[name]
    stretch = 2 ** rng.uniform(-1, 1)
    size = [max(2, round(side * stretch * rng.uniform(0.8, 1.2))) for side in small]
    penalty = (
        {}
        if name in ("Gaussian process", "principal axes", "entropy")
        else {"lam": 10 ** rng.uniform(-4, 1)}
    )
    case = make(rng, rng.uniform(0, 8), *size, **penalty)
    if rng.random() < 0.3 and name in ("factorisation", "completion", "principal axes"):
        case.start = [0 * part for part in case.start]
    elif rng.random() < 0.3 and name in ("entropy", "principal axes", "precision"):
        case.start = [10 ** rng.uniform(-3, 3) * part for part in case.start]
    return name, case


def check(case, fit):
    """Require feasibility, no negative curvature, and a negligible gain from a Newton step."""
    x = case.coordinates(fit.values)
    value, gradient, product = case.derivatives(x)
    H, J = np.array([product(unit) for unit in np.eye(len(x))]), np.zeros((0, len(x)))
    scale = abs(H.diagonal()) ** -0.5
    if case.constraint == "orthonormal":
        V = fit.values[0]
        identity = np.eye(V.shape[1])
        assert abs(V.T @ V - identity).max() < 1e-10, "infeasible"
        pull = V.T @ gradient.reshape(V.shape)
        H -= np.kron(np.eye(len(V)), (pull + pull.T) / 2)
        pairs = [np.outer(p, q) + np.outer(q, p) for p in identity for q in identity]
        J, scale = np.array([(V @ pair).ravel() for pair in pairs]), np.full(len(x), scale.min())
    elif case.constraint:
        J, b = case.constraint
        assert (abs(J @ x - b) <= 1e-10 * (abs(J) @ x)).all(), "infeasible"
        J = J / np.linalg.norm(J * scale, axis=1, keepdims=True)
    basis = scale[:, None] * linalg.null_space(J * scale) if len(J) else np.diag(scale)
    curvatures, axes = np.linalg.eigh(basis.T @ H @ basis)
    gain = ((gradient @ basis @ axes) ** 2 / np.maximum(abs(curvatures), 1e-10)).sum()
    assert curvatures[0] > -1e-6 * curvatures[-1], f"a saddle, {curvatures[0]:.3g}"
    assert gain <= 1e-10 * (1 + abs(value)), f"a step gains {gain:.3g} of {value:.3g}"
    assert np.isclose(fit.objective, value, rtol=1e-7), "another objective"


def outcome(seed):
    name, case = instance(seed)
    try:
        fit = solver(name)(*case.data, start=case.start)
    except ConvergenceError as error:
        print(f"seed {seed}, {name}: {error}", flush=True)
        return "raised"
    check(case, fit)
    return "accepted"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=int, nargs="?", default=300)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    given = parser.parse_args()
    print(dict(tally(outcome, given.cases, given.first)))
