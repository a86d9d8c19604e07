"""Preconditioned conjugate gradients that stop at negative curvature, which SciPy's do not.

Until they meet such curvature, they cannot shrink the remainder's part along a negative
eigenvector. So a solve from a random right-hand side is also a test for a saddle.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solvers.arrays import Array

Operator = Callable[[Array], Array]

# A test for a saddle to the accuracy MISS / sqrt(size) fails with at most about this probability.
MISS = 1e-6


class Solution(NamedTuple):
    """How far a solve got. Lengths are in the metric whose inverse is the preconditioner.

    Attributes:
        decrease: The right-hand side times the step.
        downhill: A direction of unit length whose damped `curvature` is not positive, if any.
    """

    step: Array
    decrease: float
    squared_length: float
    products: int
    converged: bool
    downhill: Array | None = None
    curvature: float = 0.0


def conjugate_gradients(
    product: Operator,
    rhs: Array,
    precondition: Operator | None,
    accuracy: float,
    max_products: int,
    *,
    damping: float = 0.0,
    levelled: float = 0.0,
    smoothed: Array | None = None,
) -> Solution:
    """Solve (H + damping M) step = rhs to a relative `accuracy`, where `precondition` inverts M.

    The solve also ends once a product adds less than the share `levelled` of the mean decrease.
    `smoothed` is the preconditioned `rhs`, if that is known.
    """
    step, remainder = np.zeros(rhs.shape, rhs.dtype), rhs
    if smoothed is None:
        smoothed = precondition(rhs) if precondition else rhs
    direction, weighted = smoothed, rhs
    first = energy = span = float(np.vdot(rhs, direction))
    # M is never applied: weighted = M direction, span = direction' M direction, and
    # overlap = step' M direction all follow from recurrences.
    decrease = length = overlap = 0.0
    count = 0
    while energy > max(accuracy**2 * first, 0) and count < max_products:
        count += 1
        image = product(direction) + damping * weighted if damping else product(direction)
        curvature = float(np.vdot(direction, image))
        if curvature <= 0:
            unit = direction / span**0.5
            return Solution(step, decrease, length, count, False, unit, curvature / span)
        stride = energy / curvature
        step += stride * direction
        length += stride * (2 * overlap + stride * span)
        decrease += stride * energy
        if count * stride * energy < levelled * decrease:
            return Solution(step, decrease, length, count, True)
        remainder = remainder - stride * image
        smoothed = precondition(remainder) if precondition else remainder
        previous, energy = energy, float(np.vdot(remainder, smoothed))
        kept = energy / previous
        overlap, span = kept * (overlap + stride * span), energy + kept * kept * span
        direction = smoothed + kept * direction
        if damping:
            weighted = remainder + kept * weighted
    return Solution(step, decrease, length, count, energy <= max(accuracy**2 * first, 0))
