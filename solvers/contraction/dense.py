"""Newton's equations, solved by forming the Hessian. For up to some hundreds of weights."""

import numpy as np
from scipy.linalg import lapack

from solvers.arrays import Array, norm
from solvers.contraction.hessian import error_hessian
from solvers.contraction.point import Conditions
from solvers.contraction.quadratic import Quadratic
from solvers.trust_region import NoMinimum


class DenseQuadratic(Quadratic):
    """The model in orthonormal coordinates of the linear constraints, scaled by the metric."""

    good_gain = 2e-3

    def __init__(self, at: Conditions, exact: bool) -> None:
        super().__init__(at, exact)
        self.basis = at.problem.basis
        self.unscaled = np.diag(self._diagonal(self.penalty))
        if self.basis is None:
            self.unscaled[:-1, :-1] += error_hessian(at, exact)
        else:
            boxed = self.basis[at.problem.boxed]
            self.unscaled += boxed.T @ error_hessian(at, exact) @ boxed
        self.unscaled_normal = self._coordinates(at.normal)
        self.scale = self._diagonal(self.metric) ** -0.5
        self.H, self.normal = self._on_tangent_plane(self.scale)
        self._factored: tuple[float, Array] | None = None

    def solve(self, gradient: Array, damping: float) -> tuple[Array, float]:
        if self._factored is None or self._factored[0] != damping:
            damped = self.H.copy()
            damped.ravel()[:: len(damped) + 1] += damping
            factor, failed = lapack.dpotrf(damped.T, overwrite_a=True, clean=False)
            if failed:
                raise NoMinimum
            self._factored = damping, factor
        g = self.scale * self._coordinates(gradient)
        g -= (g @ self.normal) * self.normal
        step = -lapack.dpotrs(self._factored[1], g)[0]
        step -= (step @ self.normal) * self.normal
        return self._as_step(self.scale * step), (damping * (step @ step) - g @ step) / 2

    def lowest_curvature(self) -> tuple[float, Array]:
        floor = self._diagonal(self.at.penalty_curvature(self.at.k_lemma))
        scale = np.maximum(abs(self.unscaled.diagonal()), floor) ** -0.5
        H, _ = self._on_tangent_plane(scale)
        if not lapack.dpotrf(H)[1]:
            return 0.0, np.zeros_like(self.metric)
        values, vectors = np.linalg.eigh(H)
        return values[0] / values[-1], self._as_step(scale * vectors[:, 0])

    def _on_tangent_plane(self, scale: Array) -> tuple[Array, Array]:
        """The scaled Hessian, with curvature 1 along the scaled normal, and that normal."""
        H = self.unscaled * scale * scale[:, None]
        normal = self.unscaled_normal * scale
        normal /= norm(normal)
        pull = H @ normal
        update = normal[:, None] * (pull - (pull @ normal + 1) / 2 * normal)
        H -= update
        H -= update.T
        return H, normal

    def _coordinates(self, vector: Array) -> Array:
        return vector if self.basis is None else vector @ self.basis

    def _diagonal(self, diagonal: Array) -> Array:
        """The diagonal, in these coordinates, of a diagonal matrix."""
        return diagonal if self.basis is None else diagonal @ self.basis**2

    def _as_step(self, coordinates: Array) -> Array:
        return coordinates if self.basis is None else self.basis @ coordinates
