"""The derivatives at the current iterate, and the cheapest way to solve with them."""

import math

import numpy as np

from solvers.arrays import Array
from solvers.driver.constraints import columns, jacobian
from solvers.driver.dense import DenseQuadratic
from solvers.driver.iterate import Iterate, Surface
from solvers.driver.matrix_free import MatrixFreeQuadratic, TooManyProducts, equilibrate
from solvers.driver.step import Quadratic, Step

# The Hessian is always formed up to the first of these sizes, and never above the last.
SMALL, MEDIUM, MAX_DENSE = 16, 64, 2500
MAX_PRODUCTS = 2000
# Far from a minimum, a solve ends once a product adds this share of the mean decrease so far.
LEVELLED = 0.3


class LocalModel:
    """Solves by conjugate gradients until they cost more than a dense Hessian would.

    Attributes:
        magnitude: The size of the terms of the Lagrangian.
        slack: What the rounding of the constraints is worth in the objective.
    """

    quadratic: Quadratic

    def __init__(self, surface: Surface, tol: float) -> None:
        self.surface, self.model, self.tol = surface, surface.model, tol
        self.unknowns = len(surface.units)
        self.magnitude = self.slack = self._largest = 0.0
        self._multipliers = np.empty(0)
        self._scale: Array | None = None
        self._dense = False

    def move_to(self, here: Iterate, last_residual: float) -> None:
        point, count = here.point, len(here.point.constraints)
        self.here, self.slopes, self._size = here, point.slopes(), -1.0
        self.magnitude, self._last_residual = float(point.magnitude), last_residual
        self._multipliers, self._normals = np.zeros(count), None
        self.gradient = self.slopes.gradient
        if count and not self.model.linear_constraints:
            assert self.slopes.backward
            self._normals = self.surface.normals_at(point)
            self._multipliers = self._normals.multipliers(self.gradient)
            self.gradient = self.gradient + self.slopes.backward(self._multipliers)
        self.curvature = self.slopes.curvature(self._multipliers)
        if self._dense or self.unknowns <= (MEDIUM if self.curvature.matrix else SMALL):
            self._use(self._formed())
        else:
            self._use(self._matrix_free())
        if count:
            weights = abs(self._multipliers)
            self.magnitude += float(weights @ point.constraint_magnitudes)
            self.slack = 4 * float(weights @ abs(point.constraints - self.surface.level))
        self._largest = max(self._largest, self.magnitude)

    def multipliers(self, count: int) -> Array:
        return self._multipliers if len(self._multipliers) == count else np.zeros(count)

    def solve(self, damping: float) -> Step:
        try:
            return self.quadratic.solve(damping)
        except TooManyProducts:
            self._dense = True
            self._use(self._formed())
            return self.quadratic.solve(damping)

    def doubtful_direction(self) -> Array | None:
        try:
            return self.quadratic.doubtful_direction()
        except TooManyProducts:
            if self.unknowns > MAX_DENSE:
                raise
            return self._formed().doubtful_direction()

    def size(self, step: Step) -> float:
        """The scaled size of the unknowns. Far from a minimum, the objective's will do for it."""
        if self._size < 0:
            near = step.slope < 1e-10 * self._largest or self.magnitude < 1e-8 * self._largest
            if not near and isinstance(self.quadratic, MatrixFreeQuadratic):
                return math.sqrt(self.magnitude)
            self._size = self.quadratic.size(self.here.x)
        return self._size

    def _use(self, quadratic: Quadratic) -> None:
        self.quadratic = quadratic
        self.surface.normals = self._normals or quadratic.normals
        if quadratic.normals and not self._normals:
            self._multipliers = quadratic.normals.multipliers(self.gradient)

    def _formed(self) -> DenseQuadratic:
        curvature, count = self.curvature, len(self._multipliers)
        H = curvature.matrix() if curvature.matrix else columns(curvature.product, self.unknowns)
        return DenseQuadratic(H, self.gradient, jacobian(self.slopes, count) if count else None)

    def _matrix_free(self) -> MatrixFreeQuadratic:
        curvature, unknowns = self.curvature, self.unknowns
        if curvature.preconditioner:
            precondition = curvature.preconditioner()
        else:
            scale, passes = (np.ones(unknowns), 3) if self._scale is None else (self._scale, 1)
            self._scale = equilibrate(curvature.product, scale, passes)
            precondition = (self._scale**2).__mul__
        strict = unknowns <= MAX_DENSE
        # About what forming and factoring the Hessian costs, in products.
        dense = (unknowns // 8 if curvature.matrix else unknowns) + unknowns**3 // 1_500_000
        budget = dense if strict else MAX_PRODUCTS
        quadratic = MatrixFreeQuadratic(
            curvature.product, precondition, self.gradient, budget, strict
        )
        # Solving as accurately as the last residual was small keeps the convergence fast.
        quadratic.accuracy = min(0.1, max(self._last_residual, 1e-4))
        quadratic.levelled = LEVELLED if self._last_residual > 1e-2 else 0.0
        if len(self._multipliers):
            quadratic.constrain(self.slopes, len(self._multipliers), self._normals)
        return quadratic
