"""Solving the linearised state equation, which is one small linear system for each row."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from solvers.arrays import Array, norm
from solvers.generated import state as kernels

# A direct solve costs about as much as this many sweeps, or as very few on a small block.
SWEEPS_PER_SOLVE = 40
SMALL_BLOCK = 400


class Linearised:
    """Solves by sweeps, each of which is one product with W for all rows.

    The system of a row with the mean of the `typical` slopes is inverted once. Sweeps then make up
    only for how each row differs from that one, and converge two or three times as fast.
    In a feedforward network, as many plain sweeps as its `depth` are exact.
    """

    def __init__(self, W: Array, typical: Array, depth: int | None = None) -> None:
        self.W, self._typical, self.depth = W, typical, depth

    def forward(self, rhs: Array, slope: Array, accuracy: float) -> Array:
        """Solve dU - (slope * dU) W = rhs, to a relative accuracy."""
        if self.depth is not None:
            return self._through_layers(kernels.forward_sweep, rhs, slope, self.depth)
        if rhs.size > SMALL_BLOCK:
            centre, inverse, W = self._centred
            dU = _swept(kernels.forward_sweep, rhs @ inverse, slope - centre, W, accuracy)
            if dU is not None:
                return dU
        return kernels.forward_solve(rhs, slope, self.W)

    def backward(self, rhs: Array, slope: Array, accuracy: float) -> Array:
        """Solve A - slope * (A W') = rhs, to a relative accuracy."""
        if self.depth is not None:
            return self._through_layers(kernels.backward_sweep, rhs, slope, self.depth)
        if rhs.size > SMALL_BLOCK:
            centre, inverse, W = self._centred
            A = _swept(kernels.backward_sweep, rhs, slope - centre, W, accuracy)
            if A is not None:
                return A @ inverse.T
        return kernels.backward_solve(rhs, slope, self.W)

    def inverses(self, slope: Array) -> Array:
        """For each row, the inverse of its state equation's derivative."""
        n, m = slope.shape
        if self.depth is None:
            return _inverted(kernels.state_jacobian(slope, self.W))
        columns = self.forward(np.tile(np.eye(m), (n, 1)), slope.repeat(m, axis=0), 0.0)
        return columns.reshape(n, m, m).mT

    def _through_layers(
        self, sweep: Callable[..., Array], rhs: Array, slope: Array, depth: int
    ) -> Array:
        solution = rhs
        for _ in range(depth):
            solution = sweep(solution, rhs, slope, self.W)
        return solution

    @cached_property
    def _centred(self) -> tuple[Array, Array, Array]:
        sample = self._typical[:: len(self._typical) // 64 + 1]
        centre = sample.sum(axis=0) / len(sample)
        inverse = kernels.row_inverse(centre, self.W).astype(self.W.dtype, copy=False)
        return centre, inverse, self.W @ inverse


def _swept(
    sweep: Callable[..., Array], rhs: Array, slope: Array, W: Array, accuracy: float
) -> Array | None:
    """The fixed point of `sweep`, or None where a direct solve would be cheaper."""
    guess, change = rhs, norm(rhs)
    goal = accuracy * change
    for _ in range(SWEEPS_PER_SOLVE // 2):
        previous = sweep(guess, rhs, slope, W)
        guess = sweep(previous, rhs, slope, W)
        before, change = change, norm(guess - previous)
        # What is left is about the last change times the rate of convergence.
        if change <= goal or change * math.sqrt(change / before) <= goal:
            return guess
        if change > before:
            break
    return None


def _inverted(stack: Array) -> Array:
    """Gauss-Jordan elimination on all rows at once, which is twice as fast as `np.linalg.inv`.

    Each matrix is within distance 1 of the identity, so none needs pivoting.
    """
    M = stack.transpose(1, 2, 0).copy()
    for k in range(len(M)):
        column = M[:, k].copy()
        M[:, k] = 0
        M[k, k] = 1
        pivot_row = M[k] / column[k]
        M -= column[:, None] * pivot_row
        M[k] = pivot_row
    return M.transpose(2, 0, 1)
