"""`Problem` with many rows and with many unknowns: CPU time, and memory beside the data."""

import tracemalloc

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.model_cases import MODELS, solver
from benchmarks.models import timed

RUNS = [
    ("logistic", (10_000, 30)),
    ("logistic", (100_000, 30)),
    ("logistic", (1_000_000, 30)),
    ("factorisation", (19_900, 100, 5)),
    ("entropy", (100_000, 10)),
]


def measure(name, size):
    case, solve = MODELS[name][0](np.random.default_rng(0), 3, *size), solver(name)
    solve(*case.data, start=case.start)
    seconds, fit = timed(lambda: solve(*case.data, start=case.start))
    tracemalloc.start()
    solve(*case.data, start=case.start)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    unknowns = sum(np.size(value) for value in fit.values)
    sizes = " x ".join(f"{side:,}" for side in size)
    return (
        f"| {name} | {sizes} | {unknowns:,} | {seconds:.3g} | {fit.iterations} | {megabytes:.1f} |"
    )


if __name__ == "__main__":
    print("| Model | Sizes | Unknowns | Seconds | Steps | Peak MB |\n|---|---|---|---|---|---|")
    with threadpool_limits(1):
        for run in RUNS:
            print(measure(*run), flush=True)
