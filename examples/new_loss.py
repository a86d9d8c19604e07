"""A new loss, from its formula to a fit. For its report: lemmacheck audit new_loss.py"""

import numpy as np
import sympy as sp

from derivations import Problem, norm

n, m, k = sp.symbols("n m k", integer=True, positive=True)
lam, delta, z = *sp.symbols("lambda delta", positive=True), sp.Symbol("z", real=True)
U, V = sp.MatrixSymbol("U", n, k), sp.MatrixSymbol("V", m, k)
Y, seen = sp.MatrixSymbol("Y", n, m), sp.MatrixSymbol("seen", n, m)

# The pseudo-Huber function grows only linearly, so that outliers pull less than under squares.
huber = sp.Lambda(z, sp.sqrt(delta**2 + z**2) - delta)
misfit = sp.Trace(seen.T * (U * V.T - Y).applyfunc(huber))
problem = Problem(misfit + lam / 2 * (norm(U) ** 2 + norm(V) ** 2), [U, V])
solve = problem.solver([Y, seen, lam, delta, k])
PROBLEMS = {"completion": problem}

if __name__ == "__main__":
    rng = np.random.default_rng(1)
    truth = rng.standard_normal((60, 2)) @ rng.standard_normal((2, 40))
    outliers = 20 * rng.standard_normal(truth.shape) * (rng.random(truth.shape) < 0.05)
    mask = rng.random(truth.shape) < 0.6
    u, v = solve(truth + outliers, mask, 0.3, 0.1, 2).values
    error = np.linalg.norm((u @ v.T - truth)[~mask]) / np.linalg.norm(truth[~mask])
    print(f"Relative error on the unseen entries: {error:.3f}")
