"""How often `critical_point` converges with no start, and whether what it returns is a minimiser.

    python -m benchmarks.linear_networks_random [COUNT] [FIRST_SEED]

Each kind has COUNT problems, with d from 1 to 32 and lam from 1e-4 to 100, or 0. The residual and
the lowest curvature are computed by code that shares nothing with the solver. At lam = 0 the check
is that the network fits, which makes it a global minimiser.
"""

import sys
import time
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from solvers import ConvergenceError, critical_point, fit_samples
from tests.solvers.linear_networks.reference import KINDS, is_minimiser, random_problem, residual

TOLERANCE = 1e-10
SAMPLES = "fit from samples"


def task(kind, seed):
    """The call to time, and the R, Sigma and lam of the equation that it should solve."""
    if kind != SAMPLES:
        data = random_problem(kind, seed)
        return partial(critical_point, *data), data
    rng = np.random.default_rng(seed)
    d, lam = rng.integers(1, 33), 10 ** rng.uniform(-4, 2)
    X0, noise = rng.standard_normal((2, rng.integers(1, 4 * d), d))
    Z = X0 @ rng.standard_normal((d, d)) / np.sqrt(d) + 0.3 * noise
    return partial(fit_samples, X0, Z, lam), ((np.linalg.pinv(X0) @ Z).T, X0.T @ X0 / len(X0), lam)


def row(kind, seeds):
    times, residuals, saddles, failed = [], [], [], []
    for seed in seeds:
        solve, data = task(kind, seed)
        began = time.process_time()
        try:
            C = solve().C
        except ConvergenceError:
            failed.append(seed)
            continue
        finally:
            times.append(time.process_time() - began)
        residuals.append(residual(C, *data))
        if not is_minimiser(C, *data):
            saddles.append(seed)
    converged = sum(value <= TOLERANCE for value in residuals)
    return (
        f"| {kind} | {converged} of {len(seeds)} | {_listed(failed)} | {_listed(saddles)} "
        f"| {max(residuals, default=np.nan):.1e} | {1000 * np.median(times):.0f} "
        f"| {max(times):.1f} |"
    )


def _listed(seeds):
    return f"{len(seeds)} (seeds {', '.join(map(str, seeds))})" if seeds else "0"


def main(count=300, first_seed=0):
    print("| Kind | Converged | Raised | Saddles | Worst residual | Median (ms) | Slowest (s) |")
    print("|---|---|---|---|---|---|---|")
    for kind in (*KINDS, SAMPLES):
        print(row(kind, range(first_seed, first_seed + count)), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(int, sys.argv[1:]))
