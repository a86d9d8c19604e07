"""Follow a critical point as lam grows from 0, by pseudo-arclength continuation through folds."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from solvers.errors import ConvergenceError
from solvers.linear_networks.critical import TOLERANCE, solve
from solvers.linear_networks.point import CriticalPoint
from solvers.linear_networks.problem import (
    WEIGHT_RATIO,
    Array,
    Problem,
    checked_problem,
    number,
    square_matrix,
)
from solvers.linear_networks.roots import nearby_root, solve_linear
from solvers.linear_networks.shooting import Operator, Shot, slope

MAX_POINTS = 5000
MAX_CORRECTIONS = 8
MAX_BEND = 0.3  # radians from one tangent to the next
MIN_STEP = 1e-9
PLACE_ERROR = 1e-8
MAX_START_ERROR = np.pi / 2


@dataclass(frozen=True)
class Branch:
    """The critical points along a branch, in order, and those among them at which lam turns."""

    points: list[CriticalPoint]
    folds: list[CriticalPoint]


@dataclass(frozen=True, eq=False)
class _BranchPoint:
    """A point of the branch, its coordinates, and the unit tangent there."""

    shot: Shot
    place: Array
    tangent: Array


class _StepRejectedError(Exception):
    """The corrector did not find the branch."""


@np.errstate(all="ignore")
def follow_branch(
    R: ArrayLike,
    Sigma: ArrayLike,
    start: ArrayLike,
    lam_max: float,
    T: float = 1.0,
    *,
    lam_min: float | None = None,
    max_step: float = 0.25,
) -> Branch:
    """The branch of critical points that leaves C = `start` at lam = 0.

    It ends at `lam_max`, or where it merges into a more symmetric branch, or on coming back down to
    `lam_min`, which by default is a millionth of the largest lam reached. `max_step` bounds the
    change of T C and of log(lam) from one point to the next. Steps shorten where folds may lie.

    >>> quarter_turn = np.array([[0, -1], [1, 0]])
    >>> branch = follow_branch(quarter_turn, np.eye(2), -1.5 * np.pi * quarter_turn, lam_max=1)
    >>> [round(fold.lam, 10) for fold in branch.folds]
    [0.1453871093]
    """
    problem = checked_problem(R, Sigma, 0, T)
    lam_max, max_step = number("lam_max", lam_max), number("max_step", max_step)
    lam_min = None if lam_min is None else number("lam_min", lam_min)
    branch = Branch([_first_point(problem, start)], [])
    curve = _Curve(problem, lam_max)
    here, step = curve.first_point(branch), max_step / 4
    while len(branch.points) < MAX_POINTS and step > MIN_STEP:
        try:
            there, turns = curve.advance(here, step), False
            if there.tangent[-1] * here.tangent[-1] < 0:
                there, turns = curve.fold(here, step), True
            if _may_hide_folds(here, there, turns):
                raise _StepRejectedError
            lowest = lam_min or 1e-6 * max(point.lam for point in branch.points)
            lam = there.shot.problem.lam
            end = lam_max if lam >= lam_max else None
            if here.tangent[-1] < 0 and lam <= lowest:
                end = min(lowest, here.shot.problem.lam)
            if end is not None:
                branch.points.append(CriticalPoint.at(curve.point_at(here, there, end)))
                return branch
        except _StepRejectedError:
            step /= 2
            continue
        branch.points.append(CriticalPoint.at(there.shot))
        if turns and curve.is_junction(there):
            return branch
        if turns:
            branch.folds.append(branch.points[-1])
        here, step = there, min(1.5 * step, max_step)
    raise ConvergenceError(
        f"the branch was lost at lam = {branch.points[-1].lam:.6g}, after {len(branch.points)} "
        "points; it may meet other branches there. Try another max_step, or a smaller lam_max.",
        last=branch,
        history=[point.lam for point in branch.points],
    )


def _may_hide_folds(here: _BranchPoint, there: _BranchPoint, turns: bool) -> bool:
    """Whether the slope of lam dips towards zero between two points, by cubic interpolation."""
    move, sign = there.place - here.place, np.sign(here.tangent[-1])
    length = norm(move)
    first, last = abs(here.tangent[-1]), 0.0 if turns else abs(there.tangent[-1])
    # The parabola that has these slopes at its ends, and the secant's slope as its mean.
    sag = 6 * ((first + last) / 2 - sign * move[-1] / length)
    if not sag > abs(last - first) + PLACE_ERROR / length:
        return False
    lowest = first - (sag + first - last) ** 2 / (4 * sag)
    return bool(lowest < min(first, last) / 2)


def _first_point(problem: Problem, start: ArrayLike) -> CriticalPoint:
    """Far from the start, a solution would lie on a branch that the caller did not ask for."""
    start = square_matrix("start", start, problem.d)
    point = solve(problem, start, TOLERANCE)
    if problem.T * norm(point.C - start, 2) > MAX_START_ERROR:
        raise ValueError(
            "start must be near a C that fits R at lam = 0, such as a normal logarithm of R "
            "divided by T, or critical_point(R, Sigma, 0, T).C"
        )
    return point


class _Curve:
    """The branch in the coordinates (T B, asinh(lam / unit)), which suit every scale of lam."""

    def __init__(self, problem: Problem, lam_max: float) -> None:
        self.problem = problem
        basis = problem.input_basis()
        if not basis.size:
            raise ValueError("Sigma is 0, so the only critical point for lam > 0 is C = 0")
        self.inputs_span_all = basis.shape[1] == problem.d
        # Up to about this lam, regularisation hardly moves the weakest direction of the fit.
        weakest = norm(problem.R @ basis, -2) ** 2 * norm(basis.T @ problem.Sigma @ basis, -2)
        self.unit = min(0.03 * problem.T * weakest / WEIGHT_RATIO, lam_max)

    def first_point(self, branch: Branch) -> _BranchPoint:
        shot = Shot.from_first(self.problem, branch.points[0].C)
        if not self.inputs_span_all:
            # Exact fits then form a continuum, and only a positive lam singles out a curve.
            nearly = Shot(replace(self.problem, lam=1e-3 * self.unit), shot.B)
            root = nearby_root(nearly, TOLERANCE, [])
            if root is None:
                raise ConvergenceError(
                    "no branch leaves this start: Sigma is singular, so C must also vanish on "
                    "its null space, as the result of critical_point with lam = 0 does",
                    last=branch,
                )
            shot = root
        return self._with_tangent(shot, self._place(shot), self._lam_axis())

    def advance(self, here: _BranchPoint, step: float) -> _BranchPoint:
        """Step along the tangent, then return to the branch at a right angle to it."""
        place, allowed = here.place + step * here.tangent, MAX_BEND * step + 1e-7
        for _ in range(MAX_CORRECTIONS):
            shot = self._shot(place)
            precondition = shot.preconditioner()
            error = np.append(precondition(shot.gradient) * self.problem.T, 0)
            if norm(error) < 1e-9 and shot.residual <= TOLERANCE / 2:
                there = self._with_tangent(shot, place, here.tangent)
                if there.tangent @ here.tangent > np.cos(MAX_BEND):
                    return there
                break
            bordered = self._bordered(shot, precondition, here.tangent)
            correction = solve_linear(bordered, error, 1e-5)
            if not 0 < norm(correction) < allowed:
                break
            place, allowed = place - correction, norm(correction) + 1e-7
        raise _StepRejectedError

    def fold(self, here: _BranchPoint, step: float) -> _BranchPoint:
        """The point within this step at which lam is stationary."""

        def lam_slope(length: float) -> float:
            return (self.advance(here, length) if length else here).tangent[-1]

        fold = self.advance(here, brentq(lam_slope, 0, step, xtol=1e-11))
        # The sign of a rounding error must not decide whether the next step sees this fold again.
        fold.tangent[-1] = np.copysign(1e-8, -here.tangent[-1])
        return fold

    def is_junction(self, turn: _BranchPoint) -> bool:
        """Whether another branch passes through this turn, with a lam that does not turn there."""
        lam_axis = self._lam_axis()
        bordered = self._bordered(turn.shot, turn.shot.preconditioner(), lam_axis)
        tangent = solve_linear(bordered, lam_axis, 1e-3)
        return bool(norm(bordered(tangent) - lam_axis) < 1e-2 and norm(tangent) < 1e6)

    def point_at(self, here: _BranchPoint, there: _BranchPoint, lam: float) -> Shot:
        """The point between two others that has this lam."""
        height = np.arcsinh(lam / self.unit)
        share = (height - here.place[-1]) / (there.place[-1] - here.place[-1])
        B = here.shot.B + share * (there.shot.B - here.shot.B)
        shot = nearby_root(Shot(replace(self.problem, lam=lam), B), TOLERANCE, [])
        stride = norm(there.place - here.place)
        if shot is None or norm(self._place(shot) - here.place) > 2 * stride:
            raise _StepRejectedError
        return shot

    def _with_tangent(self, shot: Shot, place: Array, heading: Array) -> _BranchPoint:
        bordered = self._bordered(shot, shot.preconditioner(), heading)
        tangent = solve_linear(bordered, self._lam_axis(), 1e-10)
        return _BranchPoint(shot, place, tangent / norm(tangent))

    def _bordered(self, shot: Shot, precondition: Operator, heading: Array) -> Operator:
        """The derivative of the equation in all coordinates, and one more row for the heading."""
        T, lam_per_height = self.problem.T, np.hypot(self.unit, shot.problem.lam)

        def derivative(move: Array) -> Array:
            nudged = shot.nudged(move[:-1].reshape(shot.B.shape) / T, lam_per_height * move[-1])
            return np.append(T * precondition(slope(nudged.gradient)), heading @ move)

        return derivative

    def _lam_axis(self) -> Array:
        return np.append(np.zeros(self.problem.R.size), 1)

    def _place(self, shot: Shot) -> Array:
        return np.append(self.problem.T * shot.B, np.arcsinh(shot.problem.lam / self.unit))

    def _shot(self, place: Array) -> Shot:
        problem = replace(self.problem, lam=float(self.unit * np.sinh(place[-1])))
        return Shot(problem, place[:-1].reshape(problem.R.shape) / problem.T)
