"""The derivatives at the current iterate, and the cheapest way to solve with them."""

import math

import numpy as np

from solvers.arrays import EPS, Array, norm
from solvers.conjugate_gradients import Operator
from solvers.driver.constraints import columns, jacobian
from solvers.driver.dense import DenseQuadratic
from solvers.driver.iterate import Iterate, Surface, rounding
from solvers.driver.matrix_free import MatrixFreeQuadratic, TooManyProducts, equilibrate
from solvers.driver.step import Quadratic, Step
from solvers.model import Curvature

# The Hessian is formed from products up to the first size, from its formula up to the second,
# and never above the third.
SMALL, MEDIUM, MAX_DENSE = 20, 64, 2500
MAX_PRODUCTS = 2000
# A preconditioner is built again once it has served this many products.
KEPT_PRODUCTS = 8
# Below this residual, the Hessian hardly changes from one iterate to the next.
NEAR = 1e-3
# Where the objective or the unknowns vanish, the residual is relative to this share of the other.
VANISHING = 1e-6


class LocalModel:
    """Solves by conjugate gradients until they cost more than a dense Hessian would.

    Attributes:
        magnitude: The size of the terms of the Lagrangian.
        size: The scaled size of the unknowns.
        noise: What the rounding of the objective and of the constraints may change.
        blend: The share of the secant weights in the Hessian, if the model has them.
        residual: The Newton decrement of the latest step, relative to the first two.
    """

    quadratic: Quadratic

    def __init__(self, surface: Surface, tol: float) -> None:
        self.surface, self.model, self.tol = surface, surface.model, tol
        self.unknowns = len(surface.units)
        self.magnitude = self.size = self.noise = self._slack = self._largest = 0.0
        self.residual = self._unit = self._sized = math.inf
        self.multipliers = np.empty(0)
        self._scale: Array | None = None
        self._inverse: Operator | None = None
        self._served, self._dense, self.blend = 0, False, 1.0

    def step_from(self, here: Iterate, damping: float) -> Step:
        """The Newton step from a new iterate, which also gives the residual there."""
        point, count = here.point, len(here.point.constraints)
        self.here, self.slopes, self._normals = here, point.slopes(), None
        self.gradient, self.multipliers = self.slopes.gradient, np.zeros(count)
        if count and not self.model.linear_constraints:
            assert self.slopes.backward
            if self.surface.kept < 0.3 or (not self.surface.is_round and self.residual < math.inf):
                # A way back to the constraints that moves stiff unknowns spoils a step.
                self.surface.rescale(self.quadratic.units(), point)
            self._normals = self.surface.normals_at(point)
            self.multipliers = self._normals.multipliers(self.gradient)
            self.gradient = self.gradient + self.slopes.backward(self.multipliers)
            if norm(self.gradient) <= 16 * EPS * norm(self.slopes.gradient):
                # Only rounding is left, which a flat direction would magnify.
                self.gradient = np.zeros(self.unknowns)
        elif self.residual < NEAR and (step := self._with_last_hessian()):
            return step
        self.curvature = self._curvature()
        if self._dense or self.unknowns <= (MEDIUM if self.curvature.matrix else SMALL):
            self._use(self._formed())
        else:
            self._use(self._matrix_free())
        return self.measured(self.solve(damping))

    def solve(self, damping: float) -> Step:
        try:
            return self.quadratic.solve(damping)
        except TooManyProducts:
            self._dense = True
            self._use(self._formed())
            return self.quadratic.solve(damping)

    def measured(self, step: Step) -> Step:
        """The step, after the residual is set from it."""
        if not math.isfinite(step.slope):
            raise FloatingPointError("the Newton step overflows")
        root = math.sqrt(self.magnitude)
        # Far from a minimum, the size is not worth a Hessian product.
        largest = max(self._largest, self._sized * self._sized)
        near = step.slope < 1e-10 * largest or self.magnitude < 1e-8 * largest
        is_dense = isinstance(self.quadratic, DenseQuadratic)
        self.size = root
        if near or is_dense:
            self._sized = self.quadratic.size(self.here.x)
            # On curved constraints the Lagrangian may be flat along x, which then says nothing.
            self.size = max(root, self._sized) if self._normals else self._sized
        decrement = math.sqrt(max(step.slope, 0))
        self._unit = min(root, self.size) + VANISHING * max(root, self.size)
        self.residual = decrement and decrement / (self._unit or decrement)
        self.noise = rounding(self.magnitude, self.size) + self._slack
        return step

    def doubtful_direction(self) -> Array | None:
        # Descent ends on a saddle only by a symmetry, which exact zeros give away.
        quadratic, valley, thorough = self.quadratic, self.model.valley, not self.here.x.all()
        if isinstance(quadratic, MatrixFreeQuadratic) and valley and not thorough:  # noqa: SIM102
            if quadratic.is_minimum(valley(self.here.x)):
                return None
        try:
            return quadratic.doubtful_direction(thorough)
        except TooManyProducts:
            if self.unknowns > MAX_DENSE:
                raise
            return self._formed().doubtful_direction(thorough=True)

    def _curvature(self) -> Curvature:
        slopes, share = self.slopes, self.blend
        if not (slopes.secant and share):
            return slopes.curvature(self.multipliers)
        secant = slopes.secant(self.multipliers)
        if share == 1:
            return secant
        exact = slopes.curvature(self.multipliers)
        first, second = exact.matrix, secant.matrix
        return Curvature(
            lambda vector: (1 - share) * exact.product(vector) + share * secant.product(vector),
            (lambda: (1 - share) * first() + share * second()) if first and second else None,
            secant.preconditioner,
        )

    def _with_last_hessian(self) -> Step | None:
        """The step by the last factor, if that shows convergence or is about to bring it."""
        last, residual = self.quadratic, self.residual
        if not isinstance(last, DenseQuadratic) or last.factored_at > 1e-10:
            return None
        self._use(last.with_gradient(self.gradient))
        step = self.measured(last.solve(last.factored_at))
        shrinking = self.residual / residual if residual else 1.0
        if shrinking < 0.01 and self.residual * min(1, 4 * shrinking) < self.tol:
            return step
        self.residual = residual
        return None

    def _use(self, quadratic: Quadratic) -> None:
        point, self.quadratic = self.here.point, quadratic
        self.surface.normals = self._normals or quadratic.normals
        self.magnitude = float(point.magnitude)
        if quadratic.normals:
            if not self._normals:
                self.multipliers = quadratic.normals.multipliers(self.gradient)
            weights = abs(self.multipliers)
            self.magnitude += float(weights @ point.constraint_magnitudes)
            self._slack = 4 * float(weights @ abs(point.constraints - self.surface.level))
        self._largest = max(self._largest, self.magnitude)

    def _formed(self) -> DenseQuadratic:
        curvature, count = self.curvature, len(self.multipliers)
        H = curvature.matrix() if curvature.matrix else columns(curvature.product, self.unknowns)
        return DenseQuadratic(H, self.gradient, jacobian(self.slopes, count) if count else None)

    def _matrix_free(self) -> MatrixFreeQuadratic:
        curvature, unknowns = self.curvature, self.unknowns
        last = self.quadratic if self._inverse else None
        if isinstance(last, MatrixFreeQuadratic):
            self._served += last.products
        # Without a formula it is cheap, and constraints need new solves with it at every step.
        is_kept = curvature.preconditioner and not self.model.linear_constraints
        if not (self._inverse and is_kept and self._served < KEPT_PRODUCTS and self.residual < 0.3):
            self._inverse, self._served = self._preconditioner(), 0
        strict = unknowns <= MAX_DENSE
        # About what forming and factoring the Hessian costs, in products.
        dense = (unknowns // 8 if curvature.matrix else unknowns) + unknowns**3 // 1_500_000
        quadratic = MatrixFreeQuadratic(
            curvature.product,
            self._inverse,
            self.gradient,
            dense if strict else MAX_PRODUCTS,
            strict,
        )
        if len(self.multipliers):
            quadratic.constrain(self.slopes, len(self.multipliers), self._normals)
        stretch = last.stretch if isinstance(last, MatrixFreeQuadratic) else 1.0
        quadratic.aim(stretch, min(self._unit, math.sqrt(self.here.point.magnitude)), self.tol)
        return quadratic

    def _preconditioner(self) -> Operator:
        if self.curvature.preconditioner:
            return self.curvature.preconditioner()
        scale, passes = (np.ones(self.unknowns), 3) if self._scale is None else (self._scale, 1)
        self._scale = equilibrate(self.curvature.product, scale, passes)
        return (self._scale**2).__mul__
