"""Newton's equations, solved by forming the Hessian. For up to some hundreds of unknowns."""

import math

import numpy as np
from scipy.linalg import eigh, lapack

from solvers.arrays import Array, norm
from solvers.driver.constraints import FactoredNormals, noise
from solvers.driver.step import FLAT, Quadratic, Step

# Up to this size, an indefinite Hessian's eigenvalues are worth their cost.
MAX_SPECTRUM = 40


class DenseQuadratic(Quadratic):
    """The Hessian scaled to a unit diagonal, in an orthonormal basis of the tangent space."""

    def __init__(self, H: Array, gradient: Array, J: Array | None) -> None:
        self.roots = np.sqrt(abs(H.diagonal()))
        self._is_curved = np.count_nonzero(self.roots) == len(H)
        self.scale = 1 / self.roots if self._is_curved else _scale_with_zeros(H, self.roots)
        scaled = H * self.scale
        scaled *= self.scale[:, None]
        largest = np.maximum.reduce(abs(scaled), None)
        if not math.isfinite(largest):
            raise FloatingPointError("the Hessian is not finite")
        if largest > 2:
            # Only an indefinite matrix has such entries, and its diagonal says little of its size.
            shrink = np.maximum(abs(scaled).max(axis=0), 1) ** -0.5
            self.scale, scaled = self.scale * shrink, scaled * shrink * shrink[:, None]
        self.H, self.basis = scaled, None
        if J is not None:
            self.normals = normals = FactoredNormals(J, self.scale, with_tangents=True)
            self.H = normals.tangents.T @ scaled @ normals.tangents
            self.basis = self.scale[:, None] * normals.tangents
        self.g = self._coordinates(gradient)
        self.factor: Array | None = None
        self.factored_at = math.inf
        self._spectrum: tuple[Array, Array] | None = None

    def solve(self, damping: float) -> Step:
        if not len(self.g):
            return Step(np.zeros_like(self.scale), 0.0, 0.0, damping)
        indefinite = not self._factor(damping)
        while self.factored_at != damping and len(self.g) > MAX_SPECTRUM:
            damping = max(8 * damping, min(math.sqrt(damping), 1e-2))
            self._factor(damping)
        if self.factored_at == damping:
            step = lapack.dpotrs(self.factor, self.g)[0]
        else:
            # Each eigenvalue's size keeps Newton's indifference to correlated unknowns.
            values, vectors = self._spectrum = self._spectrum or lapack.dsyevd(self.H)[:2]
            step = vectors @ (self.g @ vectors / (abs(values) + damping))
        slope, length = float(self.g @ step), float(step @ step)
        return Step(-self._as_step(step), slope, length, damping, indefinite)

    def with_gradient(self, gradient: Array) -> "DenseQuadratic":
        """This model, changed to serve at a nearby point."""
        self.g = self._coordinates(gradient)
        return self

    def size(self, x: Array) -> float:
        return norm(self.roots * x)

    def units(self) -> Array:
        return self.scale

    def doubtful_direction(self, thorough: bool) -> Array | None:
        if not len(self.g):
            return None
        if self.factored_at > -FLAT and not self._factor(-FLAT):
            return self._as_step(eigh(self.H, subset_by_index=(0, 0))[1][:, 0])
        if self._is_curved:
            return None
        # A product of three unknowns, all at 0, falls at third order.
        unknown = np.where(self.roots == 0, noise(len(self.roots))[0], 0)
        return self._as_step(self._coordinates(unknown / self.scale))

    def _factor(self, damping: float) -> bool:
        if damping != self.factored_at:
            damped = self.H.copy()
            damped.ravel()[:: len(damped) + 1] += damping
            factor, failed = lapack.dpotrf(damped.T, overwrite_a=True, clean=False)
            if failed:
                return False
            self.factor, self.factored_at = factor, damping
        return True

    def _coordinates(self, gradient: Array) -> Array:
        return self.scale * gradient if self.basis is None else gradient @ self.basis

    def _as_step(self, coordinates: Array) -> Array:
        return self.scale * coordinates if self.basis is None else self.basis @ coordinates


def _scale_with_zeros(H: Array, roots: Array) -> Array:
    """Scales where some unknowns have no curvature of their own, from their coupling to others."""
    known = np.where(roots > 0, roots, np.sqrt(abs(H).max(axis=0)))
    known[known == 0] = known.max() or 1
    return 1 / known
