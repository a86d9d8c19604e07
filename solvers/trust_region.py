"""A trust region whose size is set by damping, as in the Levenberg-Marquardt method."""

import math
from collections.abc import Callable
from typing import Generic, NamedTuple, Protocol, TypeVar

MIN_DAMPING, MAX_DAMPING = 1e-18, 1e18


class Valued(Protocol):
    @property
    def objective(self) -> float: ...


P = TypeVar("P", bound=Valued)


class NoMinimum(Exception):
    """The quadratic model curves downwards by more than the damping makes up for."""

    def __init__(self, curvature: float = 0.0) -> None:
        self.curvature = curvature


class Trial(NamedTuple, Generic[P]):
    """Where a damped step led, the decrease that the model predicted, and the step's size."""

    point: P
    predicted: float
    squared_length: Callable[[], float]


def descend(
    attempt: Callable[[float], Trial[P]],
    damping: float,
    objective: float,
    noise: float,
    *,
    resolution: float = 0.0,
    exact: bool = True,
) -> tuple[P | None, float]:
    """A better point, if any damping gives one, and the damping for the next step.

    Args:
        noise: What rounding may change in the objective.
        resolution: The smallest decrease that the model can predict.
        exact: Whether the model has the exact Hessian, and so earns trust faster.
    """
    given = damping
    while damping < MAX_DAMPING:
        try:
            point, predicted, squared_length = attempt(damping)
        except NoMinimum as obstacle:
            damping = max(4 * damping, -2 * obstacle.curvature)
            continue
        # A gain that is lost in the rounding of the objective counts as one that came true.
        achieved, expected = objective - point.objective + noise, predicted + noise
        if achieved >= 0.7 * expected:
            spot_on = exact and abs(achieved - expected) < 0.05 * expected
            return point, max(damping / (30 if spot_on else 5), MIN_DAMPING)
        if achieved >= 1e-3 * expected:
            return point, damping if achieved >= 0.25 * expected else 4 * damping
        if predicted < resolution:
            return None, damping
        # Damping well below the curvature along the step would leave the step as it is.
        damping = max(4 * damping, 2 * predicted / (squared_length() or math.inf))
    return None, given


def leave_saddle(
    moved: Callable[[float], P], length: float, objective: float, noise: float
) -> P | None:
    """A clearly lower point, within `length` either way along a direction of unit scaled length."""
    while length**2 > noise:
        best = min(moved(length), moved(-length), key=lambda trial: trial.objective)
        if best.objective < objective - 4 * noise:
            return best
        length /= 3
    return None
