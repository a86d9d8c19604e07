"""Telling a minimum from a point on the way to an infimum that is never reached."""

import math

import numpy as np

from solvers.arrays import Array, norm
from solvers.driver.iterate import Iterate, Surface, evaluate

# Rises of the objective as shares of its magnitude: what counts as none, and as a clear one.
LEVEL, CLEAR = 1e-13, 1e-6


def levels_off(
    surface: Surface, start: Iterate, here: Iterate, step: Array, magnitude: float
) -> bool:
    """Whether the objective never rises far out along one way of the step, but does the other way.

    Around a minimum it rises both ways, and along a flat direction neither way.
    """

    def moved(length: float) -> Iterate:
        # Curved constraints can bend a long step back, and then it shows nothing.
        trial = surface.moved(here, length * step)
        far = norm(trial.x - here.x) >= 0.5 * abs(length) * norm(step)
        return trial if far else trial._replace(objective=math.inf)

    clear = here.objective + CLEAR * magnitude
    for length in (1e2, 1e4):
        ahead, behind = moved(length), moved(-length)
        if behind.objective < ahead.objective:
            ahead, behind, length = behind, ahead, -length
        if ahead.objective > here.objective + LEVEL * magnitude:
            return False
        # Far behind, the objective may have passed a pole, so look level with the start too.
        back = (start.x - here.x) @ step / (step @ step)
        if behind.objective > clear or (abs(back) <= abs(length) and moved(back).objective > clear):
            # The further out, the more a small error in the direction adds.
            for times, share in ((4, LEVEL), (32, CLEAR), (256, CLEAR)):
                nearer, ahead = ahead, moved(times * length)
                if ahead.objective > nearer.objective + share * nearer.point.magnitude:
                    return False
            return True
    return False


def is_held_by_edge(surface: Surface, here: Iterate, step: Array) -> bool:
    """Whether a step only looks short because the curvature is huge at the edge of the domain.

    That is so if it multiplies an unknown that cannot pass through 0, as in x log(x) near 0.
    """
    growing = step * np.sign(here.x) > 2 * abs(here.x)
    back = np.where(growing, -here.x, here.x)
    return bool(growing.any()) and evaluate(surface.model, back).objective == math.inf
