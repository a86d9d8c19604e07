"""Directions in which the cost curves downward, among all changes of the weights A(t).

Conjugate gradients on H x = b cannot shrink the part of b that lies along a negative eigenvalue
of H without meeting a direction of negative curvature. So when they converge from a random b and
meet none, H has none, except with a probability of about `MISS`. The test is numerical: it is not
a proof, and it counts curvature above `-FLAT` as zero.
"""

from collections.abc import Iterator

import numpy as np

from solvers.conjugate_gradients import MISS, conjugate_gradients
from solvers.errors import ConvergenceError
from solvers.linear_networks.paths import Path
from solvers.linear_networks.problem import RUNNING_WEIGHT, Array
from solvers.linear_networks.shooting import Operator

FLAT = 1e-6  # relative to the curvature that the regularisation has at A = 0
MAX_STEPS = 5000


def negative_directions(path: Path) -> Iterator[Array]:
    """As many deformations as the Hessian has negative eigenvalues, found one at a time."""
    unit = RUNNING_WEIGHT * path.problem.lam / path.problem.T
    stiffness, axes = np.linalg.eigh(path.final_stiffness())
    stiffness = stiffness.clip(0)
    # Scaling the first mode makes H the identity plus a compact operator, and keeps its inertia.
    scale = axes * np.sqrt(unit / (unit + stiffness))
    found: list[tuple[Array, float]] = []

    def modes(x: Array) -> Array:
        return np.concatenate([x[:1] @ scale.T, x[1:]])

    def hessian(x: Array) -> Array:
        image = path.running_curvature(modes(x)) / unit
        image[0] = image[0] @ scale + x[0] * (stiffness / (unit + stiffness))
        image += FLAT * x
        # Each term flips the sign of H along one direction, and spares those conjugate to it.
        for pushed, curvature in found:
            image -= 2 * np.vdot(pushed, x) / curvature * pushed
        return image

    rng = np.random.default_rng(0)
    while (x := _negative_direction(hessian, rng.standard_normal(path.A.shape))) is not None:
        yield modes(x)
        pushed = hessian(x)
        found.append((pushed, float(np.vdot(x, pushed))))


def _negative_direction(hessian: Operator, rhs: Array) -> Array | None:
    accuracy = MISS / float(np.linalg.norm(rhs))
    found = conjugate_gradients(hessian, rhs, None, accuracy, MAX_STEPS)
    if found.downhill is None and not found.converged:
        raise ConvergenceError("the sign of the lowest curvature could not be decided")
    return found.downhill
