"""`calibrate` beside general optimisers and the paper's iteration, from the same starts.

Times are CPU seconds on one thread, and every figure is a median over the starts. A peer is stopped
once it has used `patience` times our median time. Its time is then a lower bound, marked ">", and
its residual and objective are those that it had reached. Both come from the reference model.
"""

import argparse
import time
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.calibration_cases import CASES, chosen
from benchmarks.calibration_peers import PEERS, coordinates, weights
from solvers import ConvergenceError, calibrate

PAPER = "the paper's iteration"
# Runs end in different minima, so the median objective needs as many starts as time allows.
STARTS_UP_TO_ROWS = {100: 41, 1000: 11, np.inf: 5}


class Result(NamedTuple):
    seconds: float
    residual: float
    objective: float
    stopped: bool = False


def draw_starts(case, count):
    """W halfway to the edge of the ball, and XV of about the size of y."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        W, V = (rng.standard_normal(free.shape) * free for free in case.masks)
        V *= case.y.std() / np.linalg.norm(case.beta) / np.sqrt(np.mean(case.X**2) * len(V))
        yield W / (2 * case.theta_w * np.linalg.norm(W)), V


def medians(case, starts, solve):
    """The result of a function from a start to (W, V)."""
    results = []
    for start in starts:
        began = time.process_time()
        W, V = solve(start)
        results.append((time.process_time() - began, case.residual(W, V), case.objective(W, V)))
    return Result(*np.median(results, axis=0))


def ours(case, starts):
    def solve(start):
        fit = calibrate(**vars(case), start=start)
        return fit.W, fit.V

    solve(starts[0])
    return medians(case, starts, solve)


def peer(case, starts, prepare, seconds):
    run = prepare(case, seconds)
    result = medians(case, starts, lambda start: weights(case, run(coordinates(case, *start))))
    return result._replace(stopped=result.seconds >= seconds)


def papers_iteration(case, starts, seconds):
    """At the paper's step size, for about as many steps as fit in the time."""

    def run(steps, starts):
        def solve(start):
            settings = {"method": "contraction", "delta": 1e-3, "max_iter": steps}
            try:
                fit = calibrate(**vars(case), start=start, **settings)
            except ConvergenceError as error:
                fit = error.last
            return fit.W, fit.V

        return medians(case, starts, solve)

    result = run(int(1000 * seconds / run(1000, starts[:1]).seconds) + 1, starts)
    return result._replace(stopped=result.residual > 1e-9)


def against(result, own):
    """A result's time, and its ratio to ours, as two cells."""
    over = "> " * bool(result.stopped)
    return f"{over}{result.seconds:.3g} | {over}{result.seconds / own.seconds:.1f}"


def compare(name, case, starts, peers, patience):
    """Print a row for each solver, and return the problem's row of the summary."""

    def show(solver, result):
        figures = f"{against(result, own)} | {result.residual:.0e} | {result.objective:.6g}"
        print(f"| {name} | {solver} | {figures} |", flush=True)

    own = ours(case, starts)
    show("**calibrate**", own)
    limit, results = patience * own.seconds, {}
    for solver in peers:
        if solver in PEERS:
            results[solver] = peer(case, starts, PEERS[solver], limit)
        elif case.V_mask is None:  # The paper's form of V cannot express a mask.
            results[solver] = papers_iteration(case, starts, limit)
        else:
            continue
        show(solver, results[solver])
    row = f"| {name} | {len(starts)} | {own.seconds:.3g} |"
    if not results:
        return row
    # If all were stopped, the fastest is the one that had got furthest.
    ranks = {
        solver: (one.stopped, one.residual if one.stopped else one.seconds)
        for solver, one in results.items()
    }
    fastest = min(ranks, key=ranks.get)
    excess = own.objective / results[fastest].objective - 1
    return f"{row} {fastest} | {against(results[fastest], own)} | {excess:+.1%} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="problems with this in the name")
    parser.add_argument("--peers", nargs="+", metavar="TEXT", help="peers with this in the name")
    parser.add_argument("--starts", type=int, help="by default 41, 11 or 5, by size")
    parser.add_argument("--patience", type=float, default=15)
    arguments = parser.parse_args()
    problems, peers = chosen(CASES, arguments.only), chosen([*PEERS, PAPER], arguments.peers)

    print("| Problem | Solver | Seconds | Over ours | Residual | Objective |")
    print("|---|---|---|---|---|---|")
    summary = []
    with threadpool_limits(1), np.errstate(all="ignore"):
        for name in problems:
            case = CASES[name]()
            usual = next(n for rows, n in STARTS_UP_TO_ROWS.items() if len(case.X) <= rows)
            starts = list(draw_starts(case, arguments.starts or usual))
            summary.append(compare(name, case, starts, peers, arguments.patience))
    print(f'\n">": stopped, unconverged, at about {arguments.patience:g} times our time.\n')
    print("| Problem | Starts | Ours | Fastest peer | Its seconds | Over ours | Our objective |")
    print("|---|---|---|---|---|---|---|", *summary, sep="\n")


if __name__ == "__main__":
    main()
