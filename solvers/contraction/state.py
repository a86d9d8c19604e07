"""Solving the state equation U = XV + 1b' + F(U)W, in blocks of rows."""

import math
from typing import NamedTuple

import numpy as np

from solvers.arrays import BLOCK_ENTRIES, EPS, Array, blocks, norm
from solvers.contraction.activations import Activation
from solvers.contraction.linearised import Linearised
from solvers.errors import ConvergenceError
from solvers.generated import state as kernels

PLAIN_NEWTON_STEPS = 10
MAX_STEPS = 300


class State(NamedTuple):
    """The neurons' inputs U, with the activation's values and slopes there."""

    U: Array
    F: Array
    slope: Array


def solve_state(
    drive: Array, W: Array, activation: Activation, near: State | None = None, slack: float = 0.0
) -> tuple[State, Linearised]:
    """The state, found from the one `near` it. Its gap is within `slack`, or within rounding."""
    if near is None:
        near = State(drive, activation.value(drive), activation.slope(drive))
    linear = Linearised(W, near.slope)
    if drive.size <= BLOCK_ENTRIES:
        return _solve_block(drive, linear, activation, near, slack), linear
    state = State(*(np.empty_like(drive) for _ in near))
    for rows in blocks(*drive.shape):
        share = slack * math.sqrt((rows.stop - rows.start) / len(drive))
        block = _solve_block(
            drive[rows], linear, activation, State(*(A[rows] for A in near)), share
        )
        for whole, part in zip(state, block, strict=True):
            whole[rows] = part
    return state, linear


def feed_forward(
    drive: Array, W: Array, activation: Activation, depth: int
) -> tuple[State, Linearised]:
    """The state of a network without loops, in which each pass solves one more layer."""
    U, F = drive, activation.value(drive)
    for _ in range(depth):
        U = U - kernels.state_gap(U, F, W, drive)
        F = activation.value(U)
    slope = activation.slope(U)
    return State(U, F, slope), Linearised(W, slope, depth)


def _solve_block(
    drive: Array, linear: Linearised, activation: Activation, near: State, slack: float
) -> State:
    """Newton's method, whose linear systems are solved only as well as the next step can use."""
    W, (U, F, slope) = linear.W, near
    gap = kernels.state_gap(U, F, W, drive)
    miss, scale = norm(gap), norm(U) + norm(drive) + 1e-150
    worst, stalls = math.inf, 0
    for step in range(MAX_STEPS):
        careful = step >= PLAIN_NEWTON_STEPS
        if careful:
            U = _best_step(U, gap, slope, drive, W, activation)
        else:
            needed = 0.1 * max(slack, EPS * scale) / (miss + 1e-300)
            U = U - linear.forward(gap, slope, min(max(3 * miss / scale, needed), 0.1))
        F, slope = activation.value(U), activation.slope(U)
        gap = kernels.state_gap(U, F, W, drive)
        miss = norm(gap)
        if miss <= slack:
            return State(U, F, slope)
        if miss <= 1e-12 * (scale + norm(F)):
            magnitude = abs(U)
            terms = magnitude + abs(drive) + (magnitude + abs(F)) @ abs(W) + EPS * scale
            before, worst = worst, (abs(gap) / terms).max(initial=0)
            # An activation that rounds badly would never pass, so the test eases once steps stall.
            stalls += careful and worst > before / 2
            if worst <= 3 * EPS * 4.0**stalls:
                return State(U, F, slope)
        if not math.isfinite(miss):
            break
    raise ConvergenceError(
        "The state equation did not settle. Check that the activation is finite at every "
        "magnitude, or raise theta_w."
    )


def _best_step(
    U: Array, gap: Array, slope: Array, drive: Array, W: Array, activation: Activation
) -> Array:
    """For each row, the best of several steps, since Newton's can cycle where a slope jumps.

    The last is the fixed-point step, which shrinks the gap by the factor |W| at least.
    """
    # Not by sweeps, whose accuracy is relative to the largest rows.
    change = kernels.forward_solve(gap, slope, W)
    trials = np.array([U - change, U - change / 2, U - change / 8, U - gap])
    gaps = [kernels.state_gap(trial, activation.value(trial), W, drive) for trial in trials]
    return trials[np.linalg.norm(gaps, axis=2).argmin(axis=0), np.arange(len(U))]
