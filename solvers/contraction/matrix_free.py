"""Newton's equations, solved by conjugate gradients on Hessian products. For many weights.

With Z = [X, F], the Gauss-Newton Hessian is the sum over rows of (z z') kron (a a'). It is nearly
diagonal in the eigenbases of Z'Z and A'A, and that diagonal is the preconditioner.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from solvers.contraction.inputs import Array
from solvers.contraction.point import Conditions, join, parts
from solvers.contraction.quadratic import NoMinimum, Quadratic
from solvers.contraction.state import backward, forward
from solvers.generated import newton as kernels

MAX_PRODUCTS = 400
# The relative accuracy of the linear solves inside a product with the exact Hessian.
PRODUCT_ACCURACY = 1e-6
# Curvature below this share of the metric is looked for, by a solve to this relative accuracy.
PROBE_DAMPING = 1e-9
PROBE_ACCURACY = 1e-4


class _Downhill(NoMinimum):
    def __init__(self, curvature: float, direction: Array) -> None:
        self.curvature, self.direction = curvature, direction


class MatrixFreeQuadratic(Quadratic):
    """Memory is a few arrays of the size of U, and time per product is linear in the rows."""

    def __init__(self, at: Conditions, exact: bool) -> None:
        super().__init__(at, exact)
        self._preconditioned: tuple[float, Callable[[Array], Array]] | None = None

    def solve(self, gradient: Array, damping: float) -> tuple[Array, float]:
        gradient = self._project(gradient)
        step = self._conjugate_gradients(-gradient, damping, 0.03 if self.exact else 0.1)
        return step, (damping * self.squared_length(step) - gradient @ step) / 2

    def lowest_curvature(self) -> tuple[float, Array]:
        """A probe: from a random right-hand side, a solve ends only if no direction curves down.

        It can miss a direction that the right-hand side barely touches.
        """
        noise = np.random.default_rng(0).standard_normal(self.metric.size)
        try:
            rhs = self._project(np.sqrt(self.metric) * noise)
            return 0.0, self._conjugate_gradients(rhs, PROBE_DAMPING, PROBE_ACCURACY)
        except _Downhill as found:
            return found.curvature, found.direction

    def product(self, step: Array) -> Array:
        """The Hessian times a step."""
        at, problem = self.at, self.at.problem
        result = at.error_gradient(at.error_change(step)) + self.penalty * step
        if self.exact:
            X, W, (_, F, slope) = problem.X, at.point.W, at.point.state
            dV, dW = parts(problem, step)
            dU = forward(kernels.state_push(X, F, dV, dW), slope, W, PRODUCT_ACCURACY)
            rhs = kernels.multiplier_push(slope, self._curvature, at.mu, W, dU, dW)
            dmu = backward(rhs, slope, W, PRODUCT_ACCURACY, rhs)
            result += join(*kernels.gradient_change(X, F, slope, at.mu, dU, dmu))
        return result

    def _conjugate_gradients(self, rhs: Array, damping: float, accuracy: float) -> Array:
        """SciPy's `cg` does not stop at negative curvature, which is half of the job here."""
        if self._preconditioned is None or self._preconditioned[0] != damping:
            self._preconditioned = damping, self._preconditioner(damping)
        precondition = self._preconditioned[1]
        step, remainder = np.zeros_like(rhs), rhs
        direction = precondition(remainder)
        first = energy = remainder @ direction
        for _ in range(MAX_PRODUCTS):
            if energy <= accuracy**2 * first:
                break
            weighted = self.metric * direction
            image = self._project(self.product(direction) + damping * weighted)
            curvature = direction @ image
            if curvature <= 0:
                length = direction @ weighted
                raise _Downhill(curvature / length - damping, direction / math.sqrt(length))
            step += energy / curvature * direction
            remainder = remainder - energy / curvature * image
            smoothed = precondition(remainder)
            previous, energy = energy, remainder @ smoothed
            direction = smoothed + energy / previous * direction
        return step

    def _preconditioner(self, damping: float) -> Callable[[Array], Array]:
        at, m = self.at, len(self.at.point.W)
        diagonal = at.penalty_curvature(at.k_lemma) + damping * self.metric
        # In these units the penalties and the damping are the identity, in any basis.
        units = diagonal[:-1:m, None] ** -0.5
        Z = np.hstack([at.problem.X, at.point.state.F]) * units.T
        left, values, Z_basis = np.linalg.svd(Z, full_matrices=False)
        A_basis = np.linalg.eigh(at.A.T @ at.A).eigenvectors
        shrink = 1 / (1 + ((left * values) ** 2).T @ (at.A @ A_basis) ** 2) - 1

        def inverse(vector: Array) -> Array:
            G = units * vector[:-1].reshape(-1, m)
            G += Z_basis.T @ (shrink * (Z_basis @ G @ A_basis)) @ A_basis.T
            return self._within_constraints(np.append(units * G, vector[-1] / diagonal[-1]))

        across = inverse(at.normal)

        def on_tangent_plane(vector: Array) -> Array:
            return inverse(vector) - (across @ vector) / (across @ at.normal) * across

        return on_tangent_plane

    def _project(self, vector: Array) -> Array:
        normal = self.at.normal
        return self._within_constraints(vector) - (vector @ normal) / (normal @ normal) * normal

    def _within_constraints(self, vector: Array) -> Array:
        problem = self.at.problem
        V, W = parts(problem, vector)
        return join(problem.V_set.project(V), problem.W_set.project(W), vector[-1])

    @cached_property
    def _curvature(self) -> Array:
        return self.at.problem.activation.curvature(self.at.point.state.U)
