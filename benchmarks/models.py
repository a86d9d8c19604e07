"""`Problem`'s solvers beside general optimisers, in CPU time to the same objective.

Ours runs to its default tolerance, with its checks of the arguments and of the curvature. A peer
has the same start, and is stopped as soon as it is within a relative 1e-8 of our objective.
"""

import argparse
import statistics
import time

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.calibration_cases import chosen
from benchmarks.model_cases import MODELS, solver
from benchmarks.model_peers import peers

SAME_OBJECTIVE, PATIENCE = 1e-8, 15


def timed(function):
    began = time.process_time()
    result = function()
    return time.process_time() - began, result


def compare(name, case, skipped):
    """Our seconds and steps, and the fastest peer's name and multiple of our time."""
    runs = [timed(lambda: solver(name)(*case.data, start=case.start)) for _ in range(3)]
    ours, fit = min(runs, key=lambda run: run[0])
    objective = case.derivatives(case.coordinates(fit.values))[0]
    target = objective + SAME_OBJECTIVE * abs(objective)
    fastest, limit = "", PATIENCE * ours
    for peer, run in peers(case).items():
        if peer not in skipped and (seconds := run(case, target, 1.2 * limit)) < limit:
            fastest, limit = peer, seconds
    return ours, fit.iterations, fastest, limit / ours


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="models with this in the name")
    parser.add_argument("--skip", nargs="+", metavar="PEER", default=[], help="peers to leave out")
    parser.add_argument("--decades", type=float, default=3, help="the spread of the scales")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    print("| Model | Sizes | Generating (s) | Ours (ms) | Steps | Fastest peer | Its time |")
    print("|---|---|---|---|---|---|---|")
    ratios = []
    for name in chosen(MODELS, given.only):
        make, *sizes = MODELS[name]
        generating = timed(lambda name=name: solver(name))[0]
        for size in sizes:
            case = make(np.random.default_rng(given.seed), given.decades, *size)
            ours, steps, peer, ratio = compare(name, case, given.skip)
            ratios.append(ratio)
            print(
                f"| {name} | {' x '.join(map(str, size))} | {generating:.2f} | {1e3 * ours:.3g} "
                f"| {steps} | {peer} | {'' if peer else '> '}{ratio:.1f}x |",
                flush=True,
            )
    print(f"\nMedian {statistics.median(ratios):.1f}x, least {min(ratios):.1f}x")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
