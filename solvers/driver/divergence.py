"""Telling a minimum from a point on the way to an infimum that is never reached."""

import math

import numpy as np

from solvers.arrays import Array
from solvers.driver.iterate import Iterate, Surface, evaluate

# Rises of the objective as shares of its magnitude: what counts as none, and as a clear one.
LEVEL, CLEAR = 1e-13, 1e-6


def levels_off(surface: Surface, here: Iterate, step: Array, magnitude: float) -> bool:
    """Whether the objective never rises far out along one way of the step, but does the other way.

    Around a minimum it rises both ways, and along a flat direction neither way.
    """
    level, clear = LEVEL * magnitude, here.objective + CLEAR * magnitude
    for length in (1e2, 1e4):
        ahead, behind = surface.moved(here, length * step), surface.moved(here, -length * step)
        if behind.objective < ahead.objective:
            ahead, behind, length = behind, ahead, -length
        if ahead.objective > here.objective + level:
            return False
        if behind.objective > clear:
            return surface.moved(here, 4 * length * step).objective <= ahead.objective + level
    return False


def is_held_by_edge(surface: Surface, here: Iterate, step: Array) -> bool:
    """Whether a step only looks short because the curvature is huge at the edge of the domain.

    That is so if it multiplies an unknown that cannot pass through 0, as in x log(x) near 0.
    """
    growing = step * np.sign(here.x) > 2 * abs(here.x)
    back = np.where(growing, -here.x, here.x)
    return bool(growing.any()) and evaluate(surface.model, back).objective == math.inf
