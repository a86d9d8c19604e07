"""A first network for any R, from a polar decomposition, which unlike a logarithm is always real."""

import numpy as np
from scipy.linalg import schur

from solvers.linear_networks.exponential import exponentials
from solvers.linear_networks.problem import EPS, Array, Problem
from solvers.linear_networks.shooting import Shot


def first_guess(problem: Problem) -> Shot:
    """A network that turns as its target does, and stretches as its target does halfway through."""
    identity = np.eye(problem.d)
    ridge = problem.lam / problem.T + problem.d * EPS * np.trace(problem.Sigma)
    # Regularisation pulls the map towards the identity, most where the inputs are weak.
    pulled = np.linalg.solve(
        problem.Sigma + ridge * identity, problem.Sigma @ (problem.R - identity).T
    )
    left, stretches, right = np.linalg.svd(identity + pulled.T)
    if np.linalg.det(left @ right) < 0:
        # No network reflects. The nearest ones squash the weakest direction instead.
        left[:, -1] *= -1
        stretches[-1] = 0
    variances = np.vecdot(right @ problem.Sigma, right).clip(0)
    stretches = stretches.clip(np.sqrt(ridge / (ridge + variances)) / 2)
    spin = _rotation_logarithm(left @ right)
    axes = exponentials(spin / 2) @ right.T
    return Shot(problem, (spin + axes * np.log(stretches) @ axes.T) / problem.T)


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
