"""Local methods for the characteristic equation. They find saddles as readily as minima."""

import numpy as np
from numpy.linalg import norm
from scipy.sparse.linalg import LinearOperator, gmres

from solvers.linear_networks.problem import Array
from solvers.linear_networks.shooting import Operator, Shot, slope

DENSE_UNKNOWNS = 17
ANDERSON_MEMORY = 10
MAX_ANDERSON_STEPS = 60
MAX_NEWTON_STEPS = 30
MAX_KRYLOV_STEPS = 150
# Rounding can keep the step above the tolerance at a true root, but not above this.
STALLED_STEP = 1e-6


def nearby_root(shot: Shot, tol: float, history: list[float]) -> Shot | None:
    """The root next to `shot`, if there is one. `history` gets the size of each step."""
    if shot.B.size > DENSE_UNKNOWNS and (root := anderson(shot, tol, history)):
        return root
    return newton(shot, tol, history)


def anderson(shot: Shot, tol: float, history: list[float]) -> Shot | None:
    """Take preconditioned steps, and mix the last few. Give up as soon as that is not working."""
    precondition = shot.preconditioner()
    steps, images = np.empty((2, ANDERSON_MEMORY, shot.B.size))
    overlaps = np.empty((ANDERSON_MEMORY, ANDERSON_MEMORY))
    allowed = 3 / shot.problem.T * np.sqrt(shot.problem.d)
    for k in range(MAX_ANDERSON_STEPS):
        step = precondition(shot.gradient).ravel()
        size = float(np.sqrt(step @ step))
        history.append(size)
        if _converged(shot, size, tol):
            return shot
        if not 0 < size < allowed:
            return None
        allowed = min(0.75 * allowed, 10 * size)
        slot, used = k % ANDERSON_MEMORY, min(k + 1, ANDERSON_MEMORY)
        steps[slot], images[slot] = step, shot.B.ravel() - step
        overlaps[slot, :used] = overlaps[:used, slot] = steps[:used] @ step
        # Steps can be dependent; this keeps the shortest mixture of them well defined.
        overlaps[slot, slot] *= 1 + 1e-12
        mixture = np.linalg.solve(overlaps[:used, :used], np.ones(used))
        shot = Shot(shot.problem, (mixture / mixture.sum() @ images[:used]).reshape(shot.B.shape))
    return None


def newton(shot: Shot, tol: float, history: list[float]) -> Shot | None:
    """Newton's method, with each step cut back until the preconditioned gradient shrinks."""
    for _ in range(MAX_NEWTON_STEPS):
        precondition = shot.preconditioner()
        error = precondition(shot.gradient)
        size = float(norm(error))
        history.append(size)
        if _converged(shot, size, tol):
            return shot
        if not np.isfinite(size):
            return None
        accuracy = np.clip(size * shot.problem.T, 1e-4, 1e-2)
        step = solve_linear(jacobian(shot, precondition), error, accuracy)
        step /= max(1, shot.problem.T * norm(step, 2))
        fractions = [1.0] if _is_small(shot, size, STALLED_STEP) else 0.5 ** np.arange(7)
        for fraction in fractions:
            trial = Shot(shot.problem, shot.B - fraction * step)
            if norm(precondition(trial.gradient)) < size:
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
