"""Local methods for the characteristic equation. They find saddles as readily as minima."""

from math import sqrt

import numpy as np
from numpy.linalg import norm
from scipy.linalg.lapack import dposv
from scipy.sparse.linalg import LinearOperator, gmres

from solvers.linear_networks.problem import Array
from solvers.linear_networks.shooting import Operator, Shot, slope

DENSE_UNKNOWNS = 17
SINGLE_PRECISION_FROM = 24
ANDERSON_MEMORY = 10
MAX_ANDERSON_STEPS = 60
STALE_STEP = 0.1
SHRINKAGE = 0.75
MAX_NEWTON_STEPS = 30
MAX_SETBACKS = 3
SHORT_STEP = 0.2
MAX_KRYLOV_STEPS = 150
# Rounding can keep the step above the tolerance at a true root, but not above this.
STALLED_STEP = 1e-6


def nearby_root(shot: Shot, tol: float, history: list[float]) -> Shot | None:
    """The root next to `shot`, if there is one. `history` gets the size of each step."""
    return anderson(shot, tol, history) or newton(shot, tol, history)


def anderson(shot: Shot, tol: float, history: list[float]) -> Shot | None:
    """Take preconditioned steps, and mix the last few. Give up as soon as that is not working."""
    problem = shot.problem
    unit = sqrt(problem.d) / problem.T
    allowed = 3 * unit
    # A preconditioner is poor far from where it was made, so a long step gets a new one.
    while True:
        precondition = shot.preconditioner()
        step = precondition(shot.gradient)
        size = float(norm(step))
        if not STALE_STEP * unit < size < allowed:
            return _mixed_steps(shot, step, precondition, allowed, tol, history)
        history.append(size)
        allowed = min(SHRINKAGE * allowed, 10 * size)
        shot = Shot(problem, shot.B - step)


def _mixed_steps(
    shot: Shot,
    step: Array,
    precondition: Operator,
    allowed: float,
    tol: float,
    history: list[float],
) -> Shot | None:
    problem, B = shot.problem, shot.B
    steps, images = np.empty((2, ANDERSON_MEMORY, B.size))
    overlaps, ones = np.empty((ANDERSON_MEMORY, ANDERSON_MEMORY)), np.ones(ANDERSON_MEMORY)
    # Single precision is twice as fast, and serves until the steps come near to its error.
    single, single_error = problem.in_single_precision(), np.inf
    if problem.d >= SINGLE_PRECISION_FROM:
        single_error = float(norm(precondition(Shot(single, B.astype(np.float32)).gradient) - step))
    for k in range(MAX_ANDERSON_STEPS):
        slot, used = k % ANDERSON_MEMORY, min(k + 1, ANDERSON_MEMORY)
        steps[slot] = step.ravel()
        overlaps[slot, :used] = overlaps[:used, slot] = steps[:used] @ steps[slot]
        size = sqrt(overlaps[slot, slot])
        history.append(size)
        if shot.problem is problem and _converged(shot, size, tol):
            return shot
        if not 0 < size < allowed:
            return None
        allowed = min(SHRINKAGE * allowed, 10 * size)
        np.subtract(B.ravel(), steps[slot], out=images[slot])
        # Steps can be dependent; this keeps the shortest mixture of them well defined.
        overlaps[slot, slot] *= 1 + 1e-12
        _, mixture, _ = dposv(overlaps[:used, :used], ones[:used])
        B = (mixture / mixture.sum() @ images[:used]).reshape(B.shape)
        shot = Shot(single, B.astype(np.float32)) if size > 20 * single_error else Shot(problem, B)
        step = precondition(shot.gradient)
    return None


def newton(shot: Shot, tol: float, history: list[float]) -> Shot | None:
    """Newton's method. A long step is cut back until the preconditioned gradient shrinks.

    Short steps are judged by whether they get shorter, which ill-conditioning cannot distort.
    """
    T, shortest, setbacks = shot.problem.T, np.inf, 0
    for _ in range(MAX_NEWTON_STEPS):
        precondition = shot.preconditioner()
        error = precondition(shot.gradient)
        size = float(norm(error))
        history.append(size)
        if _converged(shot, size, tol):
            return shot
        if not np.isfinite(size):
            return None
        # The preconditioner is as poor as F is ill-conditioned, and the solve must make up for it.
        accuracy = max(1e-2 / np.linalg.cond(shot.F), 1e-10)
        step = solve_linear(jacobian(shot, precondition), error, accuracy)
        length = T * norm(step, 2)
        shortest, setbacks = min(length, shortest), setbacks + (length >= shortest)
        if setbacks > MAX_SETBACKS:
            break
        for fraction in 0.5 ** np.arange(7) / max(1, length):
            trial = Shot(shot.problem, shot.B - fraction * step)
            if length < SHORT_STEP or norm(precondition(trial.gradient)) < size:
                break
        else:
            break
        shot = trial
    return shot if _is_small(shot, size, STALLED_STEP) and shot.residual <= tol else None


def jacobian(shot: Shot, precondition: Operator) -> Operator:
    """The derivative in B of the preconditioned gradient."""
    return lambda V: precondition(slope(shot.nudged(V).gradient))


def solve_linear(operator: Operator, rhs: Array, accuracy: float) -> Array:
    """Solve operator(x) = rhs. Where a symmetry makes x ambiguous, move little along it."""

    def flat(x: Array) -> Array:
        return operator(x.reshape(rhs.shape)).ravel()

    if rhs.size <= DENSE_UNKNOWNS:
        matrix = np.array([flat(column) for column in np.eye(rhs.size)]).T
        solution = np.linalg.lstsq(np.nan_to_num(matrix), rhs.ravel(), rcond=1e-10)[0]
    else:
        matrix_free = LinearOperator((rhs.size, rhs.size), flat, dtype=float)
        solution, _ = gmres(
            matrix_free, rhs.ravel(), rtol=accuracy, restart=MAX_KRYLOV_STEPS, maxiter=1
        )
    return np.nan_to_num(solution).reshape(rhs.shape)


def _is_small(shot: Shot, step: float, tol: float) -> bool:
    return step <= tol * (1 / shot.problem.T + norm(shot.B))


def _converged(shot: Shot, step: float, tol: float) -> bool:
    # The residual alone also vanishes as F becomes singular, far from any root.
    return _is_small(shot, step, tol) and shot.residual <= tol / 2
