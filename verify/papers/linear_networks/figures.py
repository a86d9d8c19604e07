"""Examples I and II of the slides, recomputed. Each function's docstring is its caption.

R is the quarter turn whose logarithms the slides print, with Sigma = I and T = 1. The printed R is
its transpose, which mirrors the first diagram and changes nothing else.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from solvers.linear_networks import CriticalPoint

QUARTER_TURN = np.array([[0.0, -1.0], [1.0, 0.0]])
WINDINGS = (0, -1, 1, -2, 2)
LAM_MAX = 0.2
TRAINING_LAM, TRAINING_STEPS = 0.03, 12_000
NORMAL, NON_NORMAL = "#0b5cad", "#c4500a"


@dataclass(frozen=True)
class Curve:
    """One branch of Example I, with the Morse index of each of its points."""

    winding: int
    normal: bool
    points: list["CriticalPoint"]
    folds: list["CriticalPoint"]
    indices: list[int]


def normal_start(winding: int) -> np.ndarray:
    """The logarithm of R that makes this many extra turns."""
    return (np.pi / 2 + 2 * np.pi * winding) * QUARTER_TURN


def non_normal_start(winding: int) -> np.ndarray:
    """A C with F = R that winds as often, and in which exp(C') is a half turn of an ellipse."""
    angle = (np.pi / 2 + 2 * np.pi * winding + np.pi * np.sign(winding)) / 2
    return angle * QUARTER_TURN + np.sqrt(angle**2 - np.pi**2) * np.diag([1, -1])


@cache
def curves() -> list[Curve]:
    from solvers import follow_branch

    found = []
    for winding in WINDINGS:
        for start in (normal_start, non_normal_start) if winding else (normal_start,):
            branch = follow_branch(QUARTER_TURN, np.eye(2), start(winding), LAM_MAX, lam_min=2e-3)
            # At lam = 0 every branch is a global minimum; the index is that of lam > 0.
            indices = _indices(branch.points[1:], branch.folds)
            indices.insert(0, indices[0])
            found.append(
                Curve(winding, start is normal_start, branch.points, branch.folds, indices)
            )
    return found


def _indices(points: list["CriticalPoint"], folds: list["CriticalPoint"]) -> list[int]:
    """The index of each point, computed at every few and wherever it is seen to change."""
    index = cache(lambda k: points[k].morse_index())

    def stretch(first: int, last: int) -> list[int]:
        short = last - first <= 8 and not any(point in folds for point in points[first:last])
        if last - first == 1 or (short and index(first) == index(last)):
            return [index(first)] * (last - first)
        middle = (first + last) // 2
        return stretch(first, middle) + stretch(middle, last)

    return [*stretch(0, len(points) - 1), index(len(points) - 1)]


def branch_diagram() -> "Figure":
    """Example I: the angle (C21 - C12)/2 along each branch, with the Morse index against all
    changes of the weights A(t). Among the normal branches only n = 0 is a local minimum. The other
    local minima lie on non-normal branches, which the slides do not draw."""
    figure, axes = _diagram(_angle_over_pi)
    turns = [0.5 + 2 * winding for winding in WINDINGS]
    axes.set_yticks(turns, [rf"${0.5 + 2 * n}\pi$ ($n={n}$)" for n in WINDINGS])
    for curve in curves():
        if not curve.normal:
            tip = max(curve.points, key=lambda point: point.lam)
            _label(
                axes, f"$n={curve.winding}$", (tip.lam, _angle_over_pi(tip)), (5, 1), "left", False
            )
    axes.set_ylabel(r"$(C_{21} - C_{12})\,/\,2$")
    return figure


def cost_diagram() -> "Figure":
    """Example I: the cost along each branch, with the Morse index. For lambda > 0 the principal
    branch n = 0 is lowest, and each non-normal minimum lies below the normal branch of its n."""
    figure, axes = _diagram(lambda point: point.cost)
    for curve in curves():
        highest = max(curve.points, key=lambda point: point.cost)
        place = (highest.lam, highest.cost)
        has_room_beside = curve.normal == (abs(curve.winding) == 2)
        offset, side = ((5, 0), "left") if has_room_beside else ((0, 5), "center")
        offset, side = (offset, side) if curve.winding else ((-3, 5), "right")
        _label(axes, f"$n={curve.winding}$", place, offset, side, curve.normal)
    axes.set_ylabel("cost $J$")
    axes.set_ylim(bottom=0)
    return figure


def training_run() -> "Figure":
    """Example II: stochastic gradient descent with lambda = 0.03 and step 0.05, from the normal
    branch n = 2, which is a saddle. The slides leave out the depth and the input law; this run has
    64 layers, each an exact exponential, one standard normal input per step (seed 0) and no noise.
    The horizontal lines are the costs of critical points."""
    from solvers import critical_point, train

    def point(start: np.ndarray) -> "CriticalPoint":
        return critical_point(QUARTER_TURN, np.eye(2), TRAINING_LAM, start=start)

    X0 = np.random.default_rng(0).standard_normal((TRAINING_STEPS, 2))
    first = point(normal_start(2))
    run = train(X0, X0 @ QUARTER_TURN.T, TRAINING_LAM, start=first.C, step_size=0.05, layers=64)
    figure, axes = _figure(height=3.6)
    axes.plot(run.steps, run.costs, color="black", linewidth=1, zorder=3)
    for winding, normal in ((2, True), (2, False), (1, True), (1, False), (0, True)):
        level = point((normal_start if normal else non_normal_start)(winding))
        index = level.morse_index()
        axes.axhline(level.cost, **_style(normal, index))
        name = f"$n={winding}$, {'normal' if normal else 'non-normal'}, index {index}"
        _label(axes, name, (TRAINING_STEPS, level.cost), (-3, 4 if normal else -9), "right", normal)
    axes.set(xlabel="step", ylabel="cost $J$", xlim=(0, TRAINING_STEPS), ylim=(0, 1.3 * first.cost))
    return figure


def _diagram(height: Callable[["CriticalPoint"], float]) -> tuple["Figure", "Axes"]:
    figure, axes = _figure(height=5.4)
    for curve in curves():
        line = np.array([(point.lam, height(point)) for point in curve.points])
        for index, run in groupby(range(len(line)), key=curve.indices.__getitem__):
            first, *rest = run
            _draw_stretch(axes, line[first : first + len(rest) + 2], curve.normal, index)
        for fold in curve.folds:
            axes.plot(fold.lam, height(fold), "o", markersize=3.5, color=_colour(curve.normal))
    for normal, kind in ((True, "normal"), (False, "non-normal")):
        axes.plot([], **_style(normal, 0), label=f"{kind}, local minimum")
        axes.plot([], **_style(normal, 1), label=f"{kind}, saddle (with its index)")
    axes.plot([], "ko", markersize=3.5, label="fold")
    axes.legend(loc="upper right", frameon=False, fontsize=8)
    axes.set(xlabel=r"$\lambda$", xlim=(0, LAM_MAX))
    return figure, axes


def _draw_stretch(axes: "Axes", line: np.ndarray, normal: bool, index: int) -> None:
    axes.plot(*line.T, **_style(normal, index))
    lams = line[:, 0]
    if index and np.ptp(lams) > LAM_MAX / 40:
        order, middle = np.argsort(lams), 0.52 * lams.min() + 0.48 * lams.max()
        axes.text(
            middle,
            float(np.interp(middle, *line[order].T)),
            str(index),
            ha="center",
            va="center",
            fontsize=7,
            color=_colour(normal),
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.3},
        )


def _angle_over_pi(point: "CriticalPoint") -> float:
    return (point.C[1, 0] - point.C[0, 1]) / (2 * np.pi)


def _label(axes: "Axes", text: str, place: tuple, offset: tuple, side: str, normal: bool) -> None:
    colour = _colour(normal)
    axes.annotate(text, place, offset, textcoords="offset points", ha=side, size=8, color=colour)


def _figure(height: float) -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _colour(normal: bool) -> str:
    return NORMAL if normal else NON_NORMAL


def _style(normal: bool, index: int) -> dict:
    """Dashes tell the two kinds of saddle apart without colour."""
    dashes = "-" if index == 0 else "--" if normal else ":"
    return {"color": _colour(normal), "linestyle": dashes, "linewidth": 1.1 if index else 1.8}
