"""`calibrate` with many restarts, many rows and many neurons.

Each line runs in a fresh process, so that the peak memory is its own. Times are CPU seconds.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from benchmarks.calibration_cases import chosen, friedman_1, section_4
from solvers import calibrate

RUNS = {
    "Section 4, 100 restarts": (section_4, {"restarts": 100}),
    "10,000 rows, 20 features, 8 neurons": (partial(friedman_1, 10_000, 8, 20), {}),
    "100,000 rows, 20 features, 8 neurons": (partial(friedman_1, 100_000, 8, 20), {}),
    "5,000 rows, 128 neurons, tol 1e-6": (
        partial(friedman_1, 5000, 128, beta=np.full(128, 0.09)),
        {"tol": 1e-6},
    ),
}


def measure(name):
    make, settings = RUNS[name]
    case = make()
    began = time.process_time()
    fit = calibrate(**vars(case), **settings)
    seconds = time.process_time() - began
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    per_step = "" if "restarts" in settings else f"{seconds / fit.iterations:.3g}"
    return (
        f"| {name} | {seconds:.3g} | {fit.iterations} | {per_step} | {megabytes:.0f} "
        f"| {fit.residual:.0e} | {fit.objective:.8g} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="lines with this in the name")
    names = chosen(RUNS, parser.parse_args().only)
    print("| Problem | Seconds | Steps | Seconds a step | Peak MB | Residual | Objective |")
    print("|---|---|---|---|---|---|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(measure, names):
            print(line, flush=True)


if __name__ == "__main__":
    main()
