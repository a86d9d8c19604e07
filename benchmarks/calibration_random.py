"""How often `calibrate` converges on random problems of every scale, and whether it is right."""

import argparse
import time
from collections import defaultdict

import numpy as np

from benchmarks.calibration_reference import Case
from solvers import ConvergenceError, calibrate

ACTIVATIONS = ("softplus", "tanh", "logistic", "identity")


def random_problem(seed):
    """A problem and its start. One in five starts from V = W = 0, with neurons that are alike."""
    rng = np.random.default_rng(seed)

    def between(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    n, p, m = int(between(3, 200)), rng.integers(1, 6), rng.integers(1, 7)
    X = rng.standard_normal((n, p))
    y = np.sin(X @ rng.standard_normal(p)) + X[:, 0] ** 2 * rng.uniform() + rng.normal(0, 0.1, n)
    if rng.uniform() < 0.5:
        X = np.column_stack([np.ones(n), X])
    symmetric = seed % 5 == 0
    case = Case(
        X * between(1e-4, 1e4),
        y * between(1e-4, 1e4),
        beta=np.ones(m) if symmetric or rng.uniform() < 0.5 else rng.standard_normal(m),
        b=np.full(m, rng.normal()) if symmetric else rng.standard_normal(m),
        theta_w=1 + between(0.05, 10),
        theta_v=between(1e-2, 10),
        activation=ACTIVATIONS[rng.integers(4)],
        alpha=between(0.05, 5),
        penalty=("repaired", "printed")[rng.integers(2)],
    )
    return case, (np.zeros((m, m)), np.zeros((X.shape[1], m))) if symmetric else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    outcomes = defaultdict(list)
    began = time.process_time()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        case, start = random_problem(seed)
        try:
            fit = calibrate(**vars(case), start=start, seed=seed)
            outcome = fit.iterations, case.residual(fit.W, fit.V)
        except ConvergenceError:
            outcome = None
        for group in ("from V = W = 0" if start else "from a random start", "all"):
            outcomes[group].append(outcome)
    print(
        "| Problems | Count | Converged | Rejected by the check | Worst residual | Median steps |"
    )
    print("|---|---|---|---|---|---|")
    for group, results in sorted(outcomes.items(), reverse=True):
        steps, residuals = np.array([result for result in results if result]).T
        print(
            f"| {group} | {len(results)} | {len(steps)} | {np.sum(~(residuals <= 1e-9))} "
            f"| {residuals.max():.1e} | {np.median(steps):.0f} |"
        )
    print(f"\n{time.process_time() - began:.0f} s of CPU in all.")


if __name__ == "__main__":
    main()
