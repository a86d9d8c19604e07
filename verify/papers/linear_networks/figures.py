"""Examples I and II of the slides, recomputed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from verify.papers.linear_networks import example_2
from verify.papers.linear_networks.example_points import (
    LAM,
    QUARTER_TURN,
    WINDINGS,
    coordinates,
    non_normal_start,
    normal_start,
    point_near,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from solvers.linear_networks import CriticalPoint

DRAWN = (0, *WINDINGS)
LAM_MAX = 0.2
NORMAL, NON_NORMAL = "#0b5cad", "#c4500a"


@dataclass(frozen=True)
class Curve:
    """One branch of Example I, with the Morse index of each of its points."""

    winding: int
    normal: bool
    points: list["CriticalPoint"]
    folds: list["CriticalPoint"]
    indices: list[int]


@cache
def curves() -> list[Curve]:
    from solvers import follow_branch

    found = []
    for winding in DRAWN:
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
    figure, axes = _diagram(_angle_over_pi)
    turns = [0.5 + 2 * winding for winding in DRAWN]
    axes.set_yticks(turns, [rf"${0.5 + 2 * n}\pi$ ($n={n}$)" for n in DRAWN])
    for curve in curves():
        if not curve.normal:
            tip = max(curve.points, key=lambda point: point.lam)
            _label(
                axes, f"$n={curve.winding}$", (tip.lam, _angle_over_pi(tip)), (5, 1), "left", False
            )
    axes.set_ylabel(r"$(C_{21} - C_{12})\,/\,2$")
    return figure


def cost_diagram() -> "Figure":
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
    steps, costs = example_2.training_costs(seed=0)
    figure, axes = _figure(height=3.6)
    axes.plot(steps, costs, color="black", linewidth=1, zorder=3)
    for winding, normal in ((2, True), (2, False), (1, True), (1, False), (0, True)):
        level = point_near((normal_start if normal else non_normal_start)(winding))
        index = level.morse_index()
        axes.axhline(level.cost, **_style(normal, index))
        name = f"$n={winding}$, {'normal' if normal else 'non-normal'}, index {index}"
        _label(axes, name, (steps[-1], level.cost), (-3, 4 if normal else -9), "right", normal)
    axes.set(xlabel="step", ylabel="cost $J$", xlim=(0, steps[-1]), ylim=(0, 1.3 * costs[0]))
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
    return coordinates(point.C)[1] / np.pi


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
    """The line style for a Morse index, whose dashes tell saddles apart without colour."""
    dashes = "-" if index == 0 else "--" if normal else ":"
    return {"color": _colour(normal), "linestyle": dashes, "linewidth": 1.1 if index else 1.8}


FIGURES = [
    (
        "Example I redrawn, with R = K: the angle of C along each branch, and the Morse index "
        "against all changes of the weights A(t). The indices are computed in floating point. Of "
        "the normal branches drawn, only n = 0 has the index 0. The other local minima that we "
        "found are not normal.",
        branch_diagram,
    ),
    (
        "Example I redrawn: the cost along each branch, and the Morse index. The principal branch "
        "n = 0 is lowest, and each non-normal minimum lies below the normal branch of its n.",
        cost_diagram,
    ),
    (
        f"Example II redrawn: stochastic gradient descent with lambda = {LAM} and the step "
        f"{example_2.STEP_SIZE}, from the normal branch n = 2. {example_2.SETTING} The horizontal "
        "lines are the costs of critical points.",
        training_run,
    ),
]
