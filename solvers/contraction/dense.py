"""Newton's equations, solved by forming the Hessian. For up to some hundreds of weights."""

import numpy as np
from scipy.linalg import lapack

from solvers.contraction.inputs import Array
from solvers.contraction.linearised import blocks, size
from solvers.contraction.point import Conditions
from solvers.contraction.quadratic import NoMinimum, Quadratic
from solvers.generated import newton as kernels

# The size of the per-row products that are held at once.
BLOCK_ENTRIES = 196_608
MIN_BLOCK_ROWS = 256


class DenseQuadratic(Quadratic):
    """The model in orthonormal coordinates of the linear constraints, scaled by the metric."""

    good_gain = 2e-3

    def __init__(self, at: Conditions, exact: bool) -> None:
        super().__init__(at, exact)
        self.basis = at.problem.basis
        H = np.diag(self.penalty)
        H[:-1, :-1] += _data_hessian(at, exact)
        metric, normal = self.metric, at.normal
        if self.basis is not None:
            H = self.basis.T @ H @ self.basis
            metric, normal = metric @ self.basis**2, normal @ self.basis
        self.unscaled, self.unscaled_normal = H, normal
        self.scale = metric**-0.5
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
        g = self.scale * (gradient if self.basis is None else gradient @ self.basis)
        g -= (g @ self.normal) * self.normal
        step = -lapack.dpotrs(self._factored[1], g)[0]
        step -= (step @ self.normal) * self.normal
        return self._as_step(self.scale * step), (damping * (step @ step) - g @ step) / 2

    def lowest_curvature(self) -> tuple[float, Array]:
        floor = self.at.penalty_curvature(self.at.k_lemma)
        floor = floor if self.basis is None else floor @ self.basis**2
        scale = np.maximum(abs(self.unscaled.diagonal()), floor) ** -0.5
        values, vectors = np.linalg.eigh(self._on_tangent_plane(scale)[0])
        return values[0] / values[-1], self._as_step(scale * vectors[:, 0])

    def _on_tangent_plane(self, scale: Array) -> tuple[Array, Array]:
        """The scaled Hessian, with curvature 1 along the scaled normal, and that normal."""
        H = self.unscaled * scale * scale[:, None]
        normal = self.unscaled_normal * scale
        normal /= size(normal)
        pull = H @ normal
        update = normal[:, None] * (pull - (pull @ normal + 1) / 2 * normal)
        H -= update
        H -= update.T
        return H, normal

    def _as_step(self, coordinates: Array) -> Array:
        return coordinates if self.basis is None else self.basis @ coordinates


def _data_hessian(at: Conditions, exact: bool) -> Array:
    """The Hessian of the squared error, or its Gauss-Newton part."""
    X, W, A, (U, F, slope) = at.problem.X, at.point.W, at.A, at.point.state

    def block(rows: slice) -> Array:
        # In column order, NumPy's inner loops run over the many rows and not the few neurons.
        x, f, a = (np.asfortranarray(whole[rows]) for whole in (X, F, A))
        if not exact:
            return kernels.gauss_newton(x, f, a)
        curvature = at.problem.activation.curvature(U[rows])
        return kernels.hessian(x, f, a, slope[rows], curvature, np.asfortranarray(at.mu[rows]), W)

    width = X.shape[1] + len(W)
    per_row = width * (width if exact else len(W))
    first, *rest = blocks(len(X), per_row, max(BLOCK_ENTRIES, MIN_BLOCK_ROWS * per_row))
    return sum(map(block, rest), block(first))
