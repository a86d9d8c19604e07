"""`calibrate` beside general optimisers and the paper's iteration, from the same starts.

    python -m benchmarks.calibration [--patience 12] [--only TEXT]

Times are CPU seconds on one thread. A peer is stopped once it has used `patience` times our median
time, and its row then gives a lower bound. Residuals and objectives come from the reference model.
"""

import argparse
import time

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.calibration_cases import CASES
from benchmarks.calibration_peers import PEERS, coordinates, weights
from solvers import ConvergenceError, calibrate

STARTS = 5
MIN_SECONDS = 0.3


def starts(case):
    """W halfway to the edge of the ball, and XV of about the size of y."""
    rng = np.random.default_rng(0)
    for _ in range(STARTS):
        W, V = (rng.standard_normal(free.shape) * free for free in case.masks)
        V *= case.y.std() / np.linalg.norm(case.beta) / np.sqrt(np.mean(case.X**2) * len(V))
        yield W / (2 * case.theta_w * np.linalg.norm(W)), V


def medians(case, solve):
    """The median time, residual and objective of a function from a start to (W, V)."""
    results = []
    for start in starts(case):
        began = time.process_time()
        W, V = solve(start)
        results.append((time.process_time() - began, case.residual(W, V), case.objective(W, V)))
    return np.median(results, axis=0)


def ours(case):
    def solve(start):
        fit = calibrate(**vars(case), start=start)
        return fit.W, fit.V

    solve(next(starts(case)))
    return medians(case, solve)


def peer(case, prepare, seconds):
    run = prepare(case, seconds)
    return medians(case, lambda start: weights(case, run(coordinates(case, *start))))


def papers_iteration(case, seconds):
    """At the paper's step size, for about as many steps as fit in the time."""

    def solve(start, steps):
        try:
            fit = calibrate(
                **vars(case), start=start, method="contraction", delta=1e-3, max_iter=steps
            )
        except ConvergenceError as error:
            fit = error.last
        return fit.W, fit.V

    per_step = medians(case, lambda start: solve(start, 100))[0] / 100
    return medians(case, lambda start: solve(start, int(seconds / per_step) + 1))


def compare(name, case, patience):
    own = ours(case)
    limit = max(MIN_SECONDS, patience * own[0])

    def show(solver, result, stopped=False):
        seconds, residual, objective = result
        over = "> " * bool(stopped)
        print(
            f"| {name} | {solver} | {over}{seconds:.3g} | {over}{seconds / own[0]:.1f} "
            f"| {residual:.0e} | {objective:.6g} |",
            flush=True,
        )

    show("**calibrate**", own)
    for solver, prepare in PEERS.items():
        result = peer(case, prepare, limit)
        show(solver, result, stopped=result[0] >= limit)
    # The paper's form of V cannot express a mask.
    if case.V_mask is None:
        result = papers_iteration(case, limit)
        show("the paper's iteration", result, stopped=result[1] > 1e-9)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patience", type=float, default=12)
    parser.add_argument("--only", default="", help="run the problems whose name has this text")
    arguments = parser.parse_args()
    print("| Problem | Solver | Seconds | Over ours | Residual | Objective |")
    print("|---|---|---|---|---|---|")
    with threadpool_limits(1), np.errstate(all="ignore"):
        for name, make in CASES.items():
            if arguments.only in name:
                compare(name, make(), arguments.patience)


if __name__ == "__main__":
    main()
