"""`critical_point` beside `scipy.optimize.root`, from the same start, and the default call.

R is exp(L) for a random L, and the start is L, which is the answer at lam = 0 if R is normal.
The peers solve the characteristic equation with SciPy's `expm`, and are asked for the residual
that we reach. Times are medians of CPU seconds on one thread.
"""

import time
import tracemalloc
from functools import partial

import numpy as np
from numpy.linalg import norm
from scipy.linalg import expm
from scipy.optimize import root
from threadpoolctl import threadpool_limits

from solvers import critical_point
from tests.solvers.linear_networks.reference import network_map, residual

TOLERANCE = 1e-10
# hybr factors a Jacobian of d^4 entries, which takes minutes at d = 64.
LARGEST_FOR_HYBR = 32


def problem(d, lam, seed):
    rng = np.random.default_rng([d, seed])
    L = 0.5 * rng.standard_normal((d, d)) / np.sqrt(d)
    X = rng.standard_normal((d, 2 * d))
    return expm(L), X @ X.T / (2 * d), lam, L


def ours(R, Sigma, lam, start):
    return critical_point(R, Sigma, lam, start=start).C


def default(R, Sigma, lam, start):
    return critical_point(R, Sigma, lam).C


def peer(method, R, Sigma, lam, start):
    def gap(entries):
        C = entries.reshape(R.shape)
        F = network_map(C)
        return (lam * C - F.T @ (R - F) @ Sigma).ravel()

    enough = TOLERANCE * norm(R.T @ R @ Sigma)
    options = {
        "krylov": {"fatol": enough, "tol_norm": norm, "maxiter": 40},
        "hybr": {"xtol": 1e-10},
    }
    return root(gap, start.ravel(), method=method, options=options[method]).x.reshape(R.shape)


def measure(solver, problems, repeats):
    """The median time, and how many problems were solved."""
    times, solved = [], 0
    for data in problems:
        began = time.process_time()
        for _ in range(repeats):
            C = solver(*data)
        times.append((time.process_time() - began) / repeats)
        solved += residual(C, *data[:3]) <= 2 * TOLERANCE
    return np.median(times), solved


def compare():
    print("| d | lam | ours (ms) | Krylov (ms) | hybr (ms) | speed-up | no start (ms) |")
    print("|---|---|---|---|---|---|---|")
    for d in (2, 32, 64, 128):
        for lam in (0.01, 0.1, 1):
            problems, repeats = [problem(d, lam, seed) for seed in range(3)], max(1, 64 // d)
            results = [
                measure(ours, problems, 3 * repeats),
                measure(partial(peer, "krylov"), problems, repeats),
                measure(partial(peer, "hybr"), problems, 1) if d <= LARGEST_FOR_HYBR else None,
                measure(default, problems, repeats),
            ]
            cells = [_cell(result, len(problems)) for result in results]
            speed_up = min(result[0] for result in results[1:3] if result) / results[0][0]
            cells.insert(3, f"{speed_up:.1f}x")
            print(f"| {d} | {lam} | {' | '.join(cells)} |", flush=True)


def _cell(result, total):
    if result is None:
        return "not run"
    seconds, solved = result
    return f"{1000 * seconds:.1f}" + (f" (solved {solved} of {total})" if solved < total else "")


def scale():
    print("\n| d | no start (s) | peak memory (MB) | in d by d matrices | residual |")
    print("|---|---|---|---|---|")
    for d in (128, 256, 512):
        data = problem(d, 0.1, seed=0)
        tracemalloc.start()
        began = time.process_time()
        C = default(*data)
        seconds, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        cells = f"{seconds:.2f} | {peak / 1e6:.0f} | {peak / C.nbytes:.0f}"
        print(f"| {d} | {cells} | {residual(C, *data[:3]):.0e} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        compare()
        scale()
