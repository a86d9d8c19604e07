"""A first network for any R, from a polar decomposition: unlike a logarithm, that is real."""

import numpy as np
from scipy.linalg import schur

from solvers.linear_networks.exponential import exponentials
from solvers.linear_networks.paths import Path, grid_for
from solvers.linear_networks.problem import EPS, WEIGHT_RATIO, Array, Problem


def first_guess(problem: Problem) -> Path:
    """A network that turns at a constant rate, and stretches along axes that turn with it."""
    identity = np.eye(problem.d)
    # Regularisation pulls the map towards the identity, most where the inputs are weak. It grows
    # with the logarithm of the gain, so it pulls less on a large map.
    gain_squared = max(1, np.vdot(problem.R, problem.R) / problem.d)
    ridge = WEIGHT_RATIO * problem.lam / (problem.T * gain_squared)
    ridge += problem.d * EPS * np.trace(problem.Sigma)
    pulled = np.linalg.solve(
        problem.Sigma + ridge * identity, problem.Sigma @ (problem.R - identity).T
    )
    F = identity + pulled.T
    if np.linalg.slogdet(F).sign < 0:
        # No network reflects. Reverse the weakest output, and shrink it as far as inputs reach it.
        powers, outputs = np.linalg.eigh(F @ problem.Sigma @ F.T)
        u = outputs[:, 0]
        F -= (1 + np.sqrt(ridge / (ridge + abs(powers[0])))) * np.outer(u, u @ F)
    left, stretches, right = np.linalg.svd(F)
    left[:, -1] *= np.sign(np.linalg.det(left @ right))  # for a singular F
    variances = np.vecdot(right @ problem.Sigma, right).clip(0)
    stretches = stretches.clip(np.sqrt(ridge / (ridge + variances)) / 2)
    spin = _rotation_logarithm(left @ right)
    growth = np.log(stretches)
    nodes = grid_for(spin + right.T * growth @ right).nodes
    axes = exponentials(nodes[:, None, None] * spin) @ right.T
    A = (spin + axes * growth @ axes.mT) / problem.T
    return Path(problem, A, left * stretches @ right)


def _rotation_logarithm(rotation: Array) -> Array:
    """A real logarithm with angles of at most pi. Eigenvalues -1 pair up into half turns."""
    blocks, axes = schur(rotation)
    cosines, sines = np.diag(blocks), np.diag(blocks, -1)
    angles = np.zeros_like(blocks)
    (planes,) = np.nonzero(sines)
    angles[planes + 1, planes] = np.arctan2(sines[planes], cosines[planes])
    flipped = np.setdiff1d(np.flatnonzero(cosines < 0), [planes, planes + 1])
    angles[flipped[1::2], flipped[::2]] = np.pi
    return axes @ (angles - angles.T) @ axes.T
