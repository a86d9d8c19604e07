"""How often the 95% intervals of `Fit.inference` hold the true weights, in seeded simulations."""

import sys

import numpy as np

from solvers import calibrate

ROWS, NOISE = 400, 0.1
NETWORKS = {
    "one neuron with a loop": (
        np.array([[0.5]]),
        np.array([[1.5], [-1.0], [0.0]]),
        {"beta": [1], "b": [0.3], "theta_v": 2.0},
    ),
    "two layers, masked": (
        np.array([[0.0, 0.6], [0.0, 0.0]]),
        np.array([[2.0, 0.3], [-1.0, 0.5], [0.0, 0.0]]),
        {"beta": [0, 1], "b": [0.5, 0], "W_mask": [[False, True], [False, False]]},
    ),
}


def simulate(W, V, model, samples, seed=0):
    """For each sample, whether each free weight's interval holds it."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((ROWS, len(V)))
    U = drive = X @ V + model["b"]
    for _ in range(100):
        U = drive + np.tanh(U) @ W
    for _ in range(samples):
        y = U @ model["beta"] + NOISE * rng.standard_normal(ROWS)
        found = calibrate(X, y, **model, activation="tanh", start=(W, V)).inference()
        yield np.concatenate(
            [
                ((each.low <= true) & (true <= each.high))[each.standard_error > 0]
                for each, true in ((found.W, W), (found.V, V))
            ]
        )


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 2000
    for name, network in NETWORKS.items():
        print(name, np.mean(list(simulate(*network, count)), axis=0).round(4))
