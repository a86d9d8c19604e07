"""The critical points of Examples I and II, and the checks on them that rest on floating point.

R is the quarter turn whose logarithms the slides print, with Sigma = I and T = 1. The printed R is
its transpose, which mirrors every angle and changes no cost, fold or index.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.linalg import norm

if TYPE_CHECKING:
    from solvers.linear_networks import CriticalPoint

QUARTER_TURN = np.array([[0.0, -1.0], [1.0, 0.0]])
WINDINGS = (-1, 1, -2, 2)
# The value of Example II. All the branches that the slides draw reach it.
LAM = 0.03
# Near the non-normal point of the branch n = -1, shortly before it folds.
LATE, LATE_START = 0.16, np.array([[1.2, 3.0], [-3.0, -2.2]])


def start_angle(winding: int) -> float:
    return np.pi / 2 + 2 * np.pi * winding


def normal_start(winding: int) -> np.ndarray:
    """The logarithm of R that makes this many extra turns."""
    return start_angle(winding) * QUARTER_TURN


def non_normal_start(winding: int) -> np.ndarray:
    """A C with F = R that winds as often, and in which exp(C') is a half turn of an ellipse."""
    angle = (start_angle(winding) + np.pi * np.sign(winding)) / 2
    return angle * QUARTER_TURN + np.sqrt(angle**2 - np.pi**2) * np.diag([1, -1])


def point_near(start: np.ndarray, lam: float = LAM) -> "CriticalPoint":
    from solvers import critical_point

    return critical_point(QUARTER_TURN, np.eye(2), lam, start=start)


def coordinates(C: np.ndarray) -> tuple[float, float, float]:
    """a, theta and s, where C = aI + theta K + S and the symmetric S has the eigenvalues +-s."""
    a, theta = np.trace(C) / 2, np.vdot(C, QUARTER_TURN) / 2
    return a, theta, float(norm(C - a * np.eye(2) - theta * QUARTER_TURN, 2))


def index_by_formula(point: "CriticalPoint") -> int:
    """The Morse index of a normal point before its fold, by the argument of example-1-indices."""
    a, theta, _ = coordinates(point.C)
    phi = np.arctan2(point.lam * abs(theta), np.exp(2 * a) - point.lam * a)
    return 2 * int((abs(theta) + phi) / np.pi)


def indices(expected: dict[int, int]) -> str:
    lams = (0.001, 0.01, LAM)
    for winding, index in expected.items():
        for lam in lams:
            point = point_near(normal_start(winding), lam)
            found = point.morse_index(), index_by_formula(point)
            assert found == (index, index), f"n = {winding}, lambda = {lam}: indices {found}"
    return (
        f"On each branch, at lambda = {_listed(lams)}, the formula and the solver's count of the "
        "Hessian's negative directions both gave these indices."
    )


def non_normal_minima() -> str:
    costs = []
    for winding in WINDINGS:
        saddle, point = point_near(normal_start(winding)), point_near(non_normal_start(winding))
        assert coordinates(point.C)[2] > 1, f"n = {winding}: the point is nearly normal"
        assert point.morse_index() == 0, f"n = {winding}: the point is a saddle"
        assert point.cost < saddle.cost, f"n = {winding}: the normal point costs less"
        costs.append(f"{point.cost:.4f} against {saddle.cost:.4f} (n = {winding})")
    late = point_near(LATE_START, LATE)
    assert coordinates(late.C)[2] > 1 and late.morse_index() == 0, "no minimum outlasts the folds"
    return (
        f"At lambda = {LAM} the solver found a non-normal point of index 0 for each n. "
        f"Its cost, against that of the normal point, is {', '.join(costs)}. For n = -1 it "
        f"still has index 0 at lambda = {LATE}, beyond the fold of every normal branch."
    )


def principal_is_lowest() -> str:
    rng, lams, tries = np.random.default_rng(0), (0.01, LAM, 0.1, 1), 6
    for lam in lams:
        principal = point_near(normal_start(0), lam)
        assert 0 < coordinates(principal.C)[1] < np.pi / 2, f"lambda = {lam}: left the branch"
        for start in 2 * rng.standard_normal((tries, 2, 2)):
            other = point_near(start, lam)
            is_same = norm(other.C - principal.C) < 1e-7
            assert is_same or other.cost > principal.cost, f"lambda = {lam}: a cheaper point"
    for winding in WINDINGS:
        gaps = _non_normal_conditions(point_near(non_normal_start(winding)))
        assert norm(gaps) < 1e-7, f"n = {winding}: the argument's three equations fail"
    return (
        f"At lambda = {_listed(lams)}, each of {tries} random starts led to the principal point or "
        f"to a dearer one. The argument's equations hold at {len(WINDINGS)} non-normal points."
    )


def _non_normal_conditions(point: "CriticalPoint") -> list[float]:
    a, theta, s = coordinates(point.C)
    w, gain, lam = np.sqrt(theta**2 - s**2), np.exp(a), point.lam
    c, g = np.cos(w), np.sin(w) / w
    return [
        np.cos(2 * theta) + 2 * gain * g * theta,
        lam - gain * g * (np.sin(2 * theta) - 2 * gain * c),
        lam * (g * a - c) - g * gain**2,
    ]


def _listed(numbers: tuple[float, ...]) -> str:
    return f"{', '.join(map(str, numbers[:-1]))} and {numbers[-1]}"
