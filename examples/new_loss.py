"""A new loss, from its formula to a fit: robust low-rank completion of a matrix.

Write the loss once. `gradient` derives its gradients, `to_numpy` turns all three into one function
that shares their work, and SciPy minimises.
"""

import numpy as np
import sympy as sp
from scipy.optimize import minimize

from derivations import gradient, norm, to_numpy

n, m, k = sp.symbols("n m k", integer=True, positive=True)
lam, delta = sp.symbols("lambda delta", positive=True)
z = sp.Symbol("z", real=True)
U, V = sp.MatrixSymbol("U", n, k), sp.MatrixSymbol("V", m, k)
Y, seen = sp.MatrixSymbol("Y", n, m), sp.MatrixSymbol("seen", n, m)

# The pseudo-Huber function grows only linearly, so that outliers pull less than under squares.
huber = sp.Lambda(z, sp.sqrt(delta**2 + z**2) - delta)
misfit = sp.Trace(seen.T * (U * V.T - Y).applyfunc(huber))
loss = misfit + lam / 2 * (norm(U) ** 2 + norm(V) ** 2)

evaluate = to_numpy([loss, gradient(loss, U), gradient(loss, V)], [U, V, Y, seen, lam, delta])


def complete(data: np.ndarray, mask: np.ndarray, rank: int) -> np.ndarray:
    """A matrix of the given rank that fits `data` where `mask` is true."""

    def factors(point: np.ndarray) -> list[np.ndarray]:
        return np.split(point.reshape(-1, rank), [len(data)])

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, *gradients = evaluate(*factors(point), data, mask, 0.3, 0.1)
        return value, np.concatenate(gradients).ravel()

    start = np.random.default_rng(0).normal(scale=0.1, size=sum(data.shape) * rank)
    result = minimize(objective, start, jac=True, method="L-BFGS-B")
    if not result.success:
        raise RuntimeError(f"the fit did not converge: {result.message}")
    left, right = factors(result.x)
    return left @ right.T


def main() -> float:
    rng = np.random.default_rng(1)
    truth = rng.standard_normal((60, 2)) @ rng.standard_normal((2, 40))
    outliers = 20 * rng.standard_normal(truth.shape) * (rng.random(truth.shape) < 0.05)
    mask = rng.random(truth.shape) < 0.6
    fit = complete(truth + outliers, mask, rank=2)
    error = float(np.linalg.norm((fit - truth)[~mask]) / np.linalg.norm(truth[~mask]))
    print(f"Gradient in U: {gradient(loss, U)}\n\n{evaluate.source}")
    print(f"Relative error on the unseen entries: {error:.3f}")
    return error


if __name__ == "__main__":
    main()
