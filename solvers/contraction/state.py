"""Solving the state equation U = XV + 1b' + F(U)W and its linearisations, in blocks of rows.

Rows do not depend on one another, so blocks that fit in the cache keep the cost per row flat.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from solvers.contraction.activations import Activation
from solvers.contraction.inputs import Array
from solvers.errors import ConvergenceError
from solvers.generated import state as kernels

EPS = float(np.finfo(np.float64).eps)
BLOCK_ENTRIES = 16_384
# A direct solve costs about as much as this many sweeps, or as very few where the block is small.
SWEEPS_PER_SOLVE = 48
SMALL_BLOCK = 400
PLAIN_NEWTON_STEPS = 10
MAX_STEPS = 300


class State(NamedTuple):
    """The neurons' inputs U, with the activation's values and slopes there."""

    U: Array
    F: Array
    slope: Array


def size(A: Array) -> float:
    """The Frobenius norm, at a third of the overhead of `np.linalg.norm`."""
    return math.sqrt(np.vdot(A, A))


def blocks(rows: int, width: int, entries: int = BLOCK_ENTRIES) -> Iterator[slice]:
    """Ranges of about equal numbers of rows, with at most about `entries` entries in each."""
    count = max(1, min(rows, -(-rows * width // entries)))
    return (slice(rows * i // count, rows * (i + 1) // count) for i in range(count))


def solve_state(
    drive: Array, W: Array, activation: Activation, near: State | None = None, slack: float = 0.0
) -> State:
    """The state, found from the one `near` it. Its gap is within `slack`, or within rounding."""
    if near is None:
        near = State(drive, activation.value(drive), activation.slope(drive))
    if drive.size <= BLOCK_ENTRIES:
        return _settle(drive, W, activation, near, slack)
    state = State(*(np.empty_like(drive) for _ in near))
    for rows in blocks(*drive.shape):
        share = math.sqrt((rows.stop - rows.start) / len(drive))
        block = _settle(drive[rows], W, activation, State(*(A[rows] for A in near)), slack * share)
        for whole, part in zip(state, block, strict=True):
            whole[rows] = part
    return state


def _settle(drive: Array, W: Array, activation: Activation, near: State, slack: float) -> State:
    """Newton's method, whose linear systems are solved only as well as the next step can use."""
    U, F, slope = near
    gap = kernels.state_gap(U, F, W, drive)
    scale = size(U) + size(drive) + 1e-150
    for step in range(MAX_STEPS):
        miss = size(gap)
        accuracy = max(min(0.1, 3 * miss / scale), 0.1 * max(slack, EPS * scale) / (miss + 1e-300))
        change = forward(gap, slope, W, min(accuracy, 0.1))
        careful = step >= PLAIN_NEWTON_STEPS
        U = _best_step(U, gap, change, drive, W, activation) if careful else U - change
        F, slope = activation.value(U), activation.slope(U)
        gap = kernels.state_gap(U, F, W, drive)
        miss = size(gap)
        if miss <= slack:
            return State(U, F, slope)
        if miss <= 1e-12 * (scale + size(U) + size(F)):
            # An activation that rounds badly would never pass, so the test eases as steps go by.
            ease = 3 * EPS * 4.0 ** min(40, max(0, step - PLAIN_NEWTON_STEPS))
            magnitude = abs(U)
            terms = magnitude + abs(drive) + (magnitude + abs(F)) @ abs(W) + EPS * scale
            if (abs(gap) <= ease * terms).all():
                return State(U, F, slope)
        if not math.isfinite(miss):
            break
    raise ConvergenceError(
        "The state equation did not settle. Check that the activation is finite at every "
        "magnitude, or raise theta_w."
    )


def _best_step(
    U: Array, gap: Array, change: Array, drive: Array, W: Array, activation: Activation
) -> Array:
    """For each row, the best of several steps, since Newton's can cycle where a slope jumps.

    The last is the fixed-point step, which shrinks the gap by the factor |W| at least.
    """
    trials = np.array([U - change, U - change / 2, U - change / 8, U - gap])
    gaps = [kernels.state_gap(trial, activation.value(trial), W, drive) for trial in trials]
    return trials[np.linalg.norm(gaps, axis=2).argmin(axis=0), np.arange(len(U))]


def forward(rhs: Array, slope: Array, W: Array, accuracy: float) -> Array:
    """Solve dU - (slope * dU) W = rhs, to a relative accuracy."""
    return _linear(kernels.forward_sweep, kernels.forward_solve, rhs, slope, W, accuracy, rhs)


def backward(rhs: Array, slope: Array, W: Array, accuracy: float, near: Array) -> Array:
    """Solve A - slope * (A W') = rhs, to a relative accuracy, from a guess `near` it."""
    return _linear(kernels.backward_sweep, kernels.backward_solve, rhs, slope, W, accuracy, near)


def _linear(
    sweep: Callable[..., Array],
    solve: Callable[..., Array],
    rhs: Array,
    slope: Array,
    W: Array,
    accuracy: float,
    guess: Array,
) -> Array:
    """Sweep, which needs one product with W for all rows, until a direct solve would be cheaper."""
    if rhs.size > BLOCK_ENTRIES + len(W):
        parts = ((rhs[rows], slope[rows], guess[rows]) for rows in blocks(*rhs.shape))
        return np.vstack([_linear(sweep, solve, B, D, W, accuracy, A) for B, D, A in parts])
    if rhs.size > SMALL_BLOCK:
        for _ in range(SWEEPS_PER_SOLVE // 3):
            previous = sweep(sweep(guess, rhs, slope, W), rhs, slope, W)
            guess = sweep(previous, rhs, slope, W)
            if size(guess - previous) <= accuracy * size(guess):
                return guess
    return solve(rhs, slope, W)
