"""Descent among all networks, which gets near a minimiser from anywhere.

The characteristic equation alone cannot: the map from B to F folds, and local methods stall at the
folds. This is L-BFGS on deformations of the states (see `paths`), in which no such fold exists.
"""

from collections import deque

import numpy as np
from numpy.linalg import norm

from solvers.linear_networks.paths import Path
from solvers.linear_networks.problem import EPS, RUNNING_WEIGHT, Array

MAX_STEPS = 1000
MAX_REACH = 0.7
MAX_ROUGHNESS = 0.02

Memory = deque[tuple[Array, Array, float]]


def pushed(path: Path, direction: Array) -> Path:
    """`path`, moved far enough along a direction of negative curvature for descent to go on."""
    length = max(path.reach(direction), float(norm(direction)))
    return path.deformed(direction * (MAX_REACH / 3 / length))


def descend(path: Path, tol: float) -> Path:
    """Lower the cost until a step is shorter than `tol`, or the steps run out."""
    # A long memory saves steps in flat valleys, and costs little while the matrices are small.
    memory: Memory = deque(maxlen=min(40, 5 + 100_000 // path.A.size))
    for _ in range(MAX_STEPS):
        step = _quasi_newton_step(path, memory)
        if not norm(step) > tol:
            break
        moved = _line_search(path, step)
        if moved is None:
            break
        trial, step = moved
        if trial.roughness() > MAX_ROUGHNESS:
            # On too coarse a grid, the cost could fall by hiding weights between the nodes.
            path = path.refined()
            memory.clear()
            continue
        change = trial.gradient - path.gradient
        if (curvature := float(np.vdot(step, change))) > 0:
            memory.append((step, change, curvature))
        path = trial
    return path


def _quasi_newton_step(path: Path, memory: Memory) -> Array:
    """The two-loop recursion, around the Hessian that the cost has for small weights."""
    step = -path.gradient
    shares = []
    for moved, change, curvature in reversed(memory):
        shares.append(np.vdot(moved, step) / curvature)
        step -= shares[-1] * change
    unit = RUNNING_WEIGHT * path.problem.lam / path.problem.T
    stiffness = path.final_stiffness()
    stiffness[np.diag_indices_from(stiffness)] += unit + EPS * np.trace(stiffness)
    step[0] = np.linalg.solve(stiffness, step[0].T).T
    step[1:] /= unit
    for (moved, change, curvature), share in zip(memory, reversed(shares), strict=True):
        step += (share - np.vdot(change, step) / curvature) * moved
    return step


def _line_search(path: Path, step: Array) -> tuple[Path, Array] | None:
    step = step * min(1, MAX_REACH / max(path.reach(step), float(norm(step[0], 2))))
    for _ in range(20):
        trial = path.deformed(step)
        if trial.cost <= path.cost * (1 + 8 * EPS) + 1e-4 * np.vdot(step, path.gradient):
            return trial, step
        step *= 0.4
    return None
