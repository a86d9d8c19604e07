"""Find a critical point: the one near a given start, or else a local minimiser."""

from dataclasses import replace

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike

from solvers.errors import ConvergenceError
from solvers.linear_networks.curvature import negative_directions
from solvers.linear_networks.descent import descend, pushed
from solvers.linear_networks.guess import first_guess
from solvers.linear_networks.paths import Path
from solvers.linear_networks.point import CriticalPoint
from solvers.linear_networks.problem import (
    EPS,
    WEIGHT_RATIO,
    Problem,
    checked_problem,
    checked_samples,
    number,
    problem_from_samples,
    square_matrix,
)
from solvers.linear_networks.roots import anderson, nearby_root
from solvers.linear_networks.shooting import Shot

TOLERANCE = 1e-10
MAX_DESCENTS = 20
MAX_INPUT_CONDITION = 1e8
# Relative to the weakest direction of R. Each update of the multipliers gains that factor.
SLIGHT_REGULARISATIONS = (1e-4, 1e-6)
MULTIPLIER_UPDATES = 2


def critical_point(
    R: ArrayLike,
    Sigma: ArrayLike,
    lam: float,
    T: float = 1.0,
    start: ArrayLike | None = None,
    *,
    tol: float = TOLERANCE,
) -> CriticalPoint:
    """Solve  lam C = F'(R - F) Sigma,  where  F = exp(T (C - C')) exp(T C'),  to a residual `tol`.

    With no `start`, the result is a local minimiser of the cost. At `lam` = 0 every exact fit is
    one, and the result is the limit from above: an exact fit whose weights have locally least norm.

    With `start`, a guess at C, the result is the critical point nearby, which may be a saddle. If
    none is near, it is the minimiser that descent reaches from there.

    >>> point = critical_point([[0, -1], [1, 0]], np.eye(2), lam=0.1)
    >>> round(point.cost, 6), point.morse_index()
    (0.224177, 0)

    Raises `ValueError` for a bad argument, and `ConvergenceError` if no minimiser exists or none
    is found.
    """
    return solve(checked_problem(R, Sigma, lam, T), start, tol)


def fit_samples(
    X0: ArrayLike,
    Z: ArrayLike,
    lam: float,
    T: float = 1.0,
    start: ArrayLike | None = None,
    *,
    tol: float = TOLERANCE,
) -> CriticalPoint:
    """`critical_point` for the mean cost over the rows of the inputs X0 and the targets Z.

    Its R is the least-squares fit, so `cost` leaves out the error that no linear map can remove.
    """
    return solve(problem_from_samples(*checked_samples(X0, Z), lam, T), start, tol)


# Trial steps may overflow. They are then rejected, like any other step that does not help.
@np.errstate(all="ignore")
def solve(problem: Problem, start: ArrayLike | None, tol: float) -> CriticalPoint:
    tol = number("tol", tol)
    shot = None if start is None else _checked_start(problem, start)
    history: list[float] = []
    if not problem.Sigma.any():
        keeps_start = problem.lam == 0 and shot
        return CriticalPoint.at(keeps_start or Shot(problem, np.zeros_like(problem.R)))
    posed = problem
    if problem.lam == 0:
        _require_exact_fit(problem)
        # An exact fit depends on the range of Sigma alone, and the residual overlooks weak inputs.
        basis = problem.input_basis()
        if np.linalg.cond(basis.T @ problem.Sigma @ basis) > MAX_INPUT_CONDITION:
            problem = replace(problem, Sigma=basis @ basis.T)
            shot = shot and Shot(problem, shot.B)
    root = shot and nearby_root(shot, tol, history)
    root = root or (_minimiser if problem.lam else _least_norm_fit)(problem, shot, tol, history)
    return CriticalPoint.at(root if problem is posed else Shot(posed, root.B))


def _checked_start(problem: Problem, start: ArrayLike) -> Shot:
    shot = Shot.from_first(problem, square_matrix("start", start, problem.d))
    if not np.isfinite(norm(shot.gradient)):
        raise ValueError("start is too large: the flow that it gives overflows")
    return shot


def _minimiser(problem: Problem, shot: Shot | None, tol: float, history: list[float]) -> Shot:
    """Alternate descent, which is sure, with root finding, which is exact, and leave any saddle."""
    path = Path.along(shot) if shot else first_guess(problem)
    shot = shot or path.shot()
    root = anderson(shot, tol, history)
    accuracy = 1e-3
    for _ in range(MAX_DESCENTS):
        if root:
            path = Path.along(root)
            downward = next(negative_directions(path), None)
            if downward is None:
                return root
            path = pushed(path, downward)
        shot = descend(path, accuracy).shot()
        if not np.isfinite(shot.cost):
            break
        root = nearby_root(shot, tol, history)
        if not root or root.cost > shot.cost * (1 + 1e-6):
            # Starting afresh from the middle weights drops the errors that the grid gathered.
            root, path = None, Path.along(shot)
        accuracy = max(accuracy / 30, 1e-7)
    raise _failure(shot, tol, history)


def _least_norm_fit(problem: Problem, shot: Shot | None, tol: float, history: list[float]) -> Shot:
    """The limit of minimisers as lam falls to 0. It depends on Sigma through its range alone."""
    basis = problem.input_basis()
    unit = problem.T * norm(problem.R @ basis, -2) ** 2 / WEIGHT_RATIO
    for lam in SLIGHT_REGULARISATIONS:
        slight = replace(problem, Sigma=basis @ basis.T, lam=lam * unit)
        shot = _minimiser(slight, shot and Shot(slight, shot.B), tol, history)
        fit = Shot(problem, _without_shortfall(shot, tol, history).B)
        if root := nearby_root(fit, tol, history):
            return root
    raise _failure(fit, tol, history)


def _without_shortfall(shot: Shot, tol: float, history: list[float]) -> Shot:
    """The method of multipliers: move the target on by the shortfall, until the network fits."""
    R, projector = shot.problem.R, shot.problem.Sigma
    for _ in range(MULTIPLIER_UPDATES):
        target = shot.F + (shot.problem.R + R - 2 * shot.F) @ projector
        moved = nearby_root(Shot(replace(shot.problem, R=target), shot.B), tol, history)
        if not moved:
            break
        shot = moved
    return shot


def _require_exact_fit(problem: Problem) -> None:
    """Networks give all maps of positive determinant, and so come arbitrarily near to others."""
    basis = problem.input_basis()
    rank = basis.shape[1]
    if np.linalg.matrix_rank(problem.R @ basis, tol=problem.d * EPS * norm(problem.R)) < rank:
        reason = "R is singular on the range of Sigma, and every network's map is invertible"
    elif rank == problem.d and np.linalg.slogdet(problem.R).sign < 0:
        reason = "det R < 0 and Sigma is invertible, and every network's map has det F > 0"
    else:
        return
    raise ConvergenceError(f"no minimiser exists at lam = 0: {reason}. Use lam > 0.")


def _failure(shot: Shot, tol: float, history: list[float]) -> ConvergenceError:
    return ConvergenceError(
        f"no minimiser was found: the residual is {shot.residual:.1e} and tol is {tol:.1e}. "
        "The problem may be too ill-conditioned; raise lam or tol, or give a start.",
        last=CriticalPoint.at(shot, converged=False),
        history=history,
    )
