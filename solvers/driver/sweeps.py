"""Moving blocks to their closed forms, in turn, for as long as that converges quickly."""

import math

from solvers.driver.iterate import Iterate, rounding, swept
from solvers.model import Model

# Sweeps end once two of them have gained more than this share of what the one before did.
SLOW = 0.5


def sweep_while_fast(model: Model, here: Iterate, most: int, tol: float) -> Iterate:
    """The point after at most `most` sweeps, which is `here` itself if the first one fails."""
    gain, rate, slow = math.inf, 0.0, 0
    for _ in range(most):
        trial, magnitude = swept(model, here.x), here.point.magnitude
        drop, noise = here.objective - trial.objective, rounding(magnitude, 0)
        if not drop > -noise:
            break
        here = trial
        # Where rounding hides the gain, the sweeps go on at their last rate.
        rate = drop / gain if drop > 10 * noise else rate
        gain = drop if drop > 10 * noise else rate * gain
        slow += rate > SLOW
        if model.direct or slow > 1 or not (rate or 1) * gain > 0.03 * tol**2 * magnitude:
            break
    return here
