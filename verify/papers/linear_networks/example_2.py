"""Example II: stochastic gradient descent on Example I, from the branch n = 2."""

import numpy as np

from verify import Claim
from verify.papers.linear_networks.example_points import (
    LAM,
    QUARTER_TURN,
    non_normal_start,
    normal_start,
    point_near,
)

STEP_SIZE, LAYERS = 0.05, 64
# The time of escape from a minimum is random, so a run goes on until it has settled.
BATCH, MAX_STEPS = 3000, 90_000
SEEDS = (0, 1, 2)
NEAR = 1.1
SETTING = (
    f"The slides leave out the depth and the input law. Here there are {LAYERS} layers, each an "
    "exact exponential, and each step takes one standard normal input, with no noise."
)


def training_costs(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Step numbers, and the cost after each, until the cost stays near its global minimum."""
    from solvers import train

    rng, best = np.random.default_rng(seed), point_near(normal_start(0)).cost
    weights, steps, costs = point_near(normal_start(2)).C, [], []
    for done in range(0, MAX_STEPS, BATCH):
        X0 = rng.standard_normal((BATCH, 2))
        run = train(X0, X0 @ QUARTER_TURN.T, LAM, start=weights, step_size=STEP_SIZE, layers=LAYERS)
        weights = run.weights
        steps += [done + step for step in run.steps]
        costs += run.costs
        if np.median(run.costs) < NEAR * best:
            break
    return np.array(steps), np.array(costs)


def visits_a_minimum_and_settles() -> str:
    best, local = point_near(normal_start(0)).cost, point_near(non_normal_start(1)).cost
    stays, arrivals = [], []
    for seed in SEEDS:
        steps, costs = training_costs(seed)
        assert np.median(costs[-100:]) < NEAR * best, f"seed {seed} did not settle"
        stays.append(np.diff(steps, prepend=0)[(local <= costs) & (costs < NEAR * local)].sum())
        assert stays[-1] > 200, f"seed {seed} did not linger at n = 1"
        arrivals.append(steps[costs < NEAR * best][0])
    return (
        f"Each of {len(SEEDS)} seeded runs stayed for {min(stays):,} to {max(stays):,} steps just "
        f"above {local:.4f}, the cost of the non-normal minimum n = 1. After {min(arrivals):,} to "
        f"{max(arrivals):,} steps it came within {NEAR - 1:.0%} of the global minimum, {best:.5f}."
    )


CLAIMS = [
    Claim(
        "example-2",
        test=visits_a_minimum_and_settles,
        title="Training from C(0.03; 2) visits a local minimum, and ends near the global one",
        note=f"{SETTING} The start is a saddle of index 8, and the minimum on the way is not "
        "normal. With a constant step the weights end in a cloud around the minimiser. This is an "
        "experiment: no bound on the chance or the time of escape is proved.",
        depends_on=["sgd-update", "example-1-indices", "example-1-unique-global-minimiser"],
    ),
]
