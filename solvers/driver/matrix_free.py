"""Newton's equations, solved by conjugate gradients on Hessian products. For many unknowns."""

import math

import numpy as np

from solvers.arrays import Array, norm
from solvers.conjugate_gradients import MISS, Operator, conjugate_gradients
from solvers.driver.constraints import ImplicitNormals, Normals, noise
from solvers.driver.step import FLAT, Quadratic, Step
from solvers.model import Slopes

QUICK_PRODUCTS, MAX_PROBE_PRODUCTS = 60, 20_000
# Far from a minimum, a solve ends once a product adds this share of the mean decrease so far.
LEVELLED = 0.3


class TooManyProducts(Exception):
    """Conjugate gradients used up their products before they could settle the question."""


class MatrixFreeQuadratic(Quadratic):
    """Memory is a few vectors, and the metric is the inverse of the preconditioner.

    Attributes:
        stretch: The latest step's slope, over that of the preconditioned gradient.
        budget: The most products in a solve. If `strict`, running out raises `TooManyProducts`.
    """

    negligible_damping = 1e-6

    def __init__(
        self, product: Operator, precondition: Operator, gradient: Array, budget: int, strict: bool
    ) -> None:
        self.product, self.precondition, self.gradient = product, precondition, gradient
        self._inverse = precondition
        self.accuracy, self.budget, self.strict = 0.1, budget, strict
        self.products, self.levelled, self.stretch, self._energy = 0, 0.0, 1.0, 0.0
        self.tangent: Operator = lambda vector: vector

    def constrain(self, slopes: Slopes, count: int, normals: Normals | None) -> None:
        """Keep steps tangent, by the given normals or by those in the preconditioner's metric."""
        forward, backward = slopes.forward, slopes.backward
        assert forward and backward
        product, inverse = self.product, self.precondition
        within = self.normals = normals or ImplicitNormals(slopes, count, inverse, few=200)

        def tangent(vector: Array) -> Array:
            return vector + backward(within.multipliers(vector))

        def precondition(vector: Array) -> Array:
            step = inverse(vector)
            return step + within.correction(forward(step))

        self.tangent, self.gradient = tangent, tangent(tangent(self.gradient))
        self.product = lambda vector: tangent(product(vector))
        self.precondition = precondition if normals else inverse

    def aim(self, stretch: float, unit: float, tol: float) -> None:
        """Solve only as accurately as keeps the convergence fast, and as `tol` needs."""
        self._smoothed = self.precondition(-self.gradient)
        self._energy = abs(float(self.gradient @ self._smoothed))
        residual = math.sqrt(stretch * self._energy) / (unit or math.inf)
        if residual > 1e-2:
            self.levelled = LEVELLED
        elif residual:
            # A direction of little curvature is a small part of the gradient, and a long step.
            needed = max(residual, 0.1 * tol / residual)
            self.accuracy = min(0.3, max(3 / stretch, 1e-6), needed)

    def solve(self, damping: float) -> Step:
        found = conjugate_gradients(
            self.product, -self.gradient, self.precondition, self.accuracy, self.budget,
            damping=damping, levelled=self.levelled, smoothed=self._smoothed,
        )  # fmt: skip
        self.products += found.products
        self.stretch = max(1.0, found.decrease / (self._energy or math.inf))
        if found.downhill is None:
            if self.strict and not found.converged:
                raise TooManyProducts
            return Step(found.step, found.decrease, found.squared_length, damping)
        # Go on as if the curvature were positive, but not much further than the step so far.
        slope = -float(self.gradient @ found.downhill)
        length = slope / max(-found.curvature, damping)
        if found.squared_length:
            length = min(length, 2 * math.sqrt(found.squared_length))
        step = found.step + length * found.downhill
        return Step(
            step, found.decrease + length * slope, found.squared_length + length**2, damping, True
        )

    def size(self, x: Array) -> float:
        # Random signs cancel the entries off the diagonal, on average.
        mixed = np.copysign(x, noise(len(x))[0])
        return math.sqrt(abs(mixed @ self.product(mixed)))

    def units(self) -> Array:
        return 1 / equilibrate(self._inverse, np.ones(len(self.gradient)), 4)

    def is_minimum(self, valley: Operator) -> bool:
        """Whether the test for a saddle passes quickly with `valley` in the preconditioner."""

        def precondition(vector: Array) -> Array:
            return self.precondition(vector) + valley(vector)

        rhs = self._random_side()
        plain, extra = self.precondition(rhs), valley(rhs)
        # The remainder must fall as far as it would without the addition, or more could be missed.
        share = float(rhs @ plain / (rhs @ (plain + extra)))
        found = conjugate_gradients(
            self.product, self.product(plain + extra), precondition,
            30 * MISS * math.sqrt(abs(share) / len(rhs)), QUICK_PRODUCTS, damping=-10 * FLAT,
        )  # fmt: skip
        return found.converged and found.products > 0

    def _random_side(self) -> Array:
        size = len(self.gradient)
        return self.tangent(equilibrate(self.precondition, np.ones(size), 2) * noise(size)[3])

    def doubtful_direction(self, thorough: bool) -> Array | None:
        size, rhs = len(self.gradient), self._random_side()
        smoothed = self.precondition(rhs)
        image = self.product(smoothed)
        if not image.any():
            # The Hessian is zero, and the objective may fall at third order.
            return smoothed / math.sqrt(smoothed @ rhs) if smoothed.any() else None
        # The image lacks the flat directions, which would take most of the products.
        rhs, accuracy = (rhs, MISS) if thorough else (image, 30 * MISS)
        found = conjugate_gradients(
            self.product, rhs, self.precondition, accuracy / math.sqrt(size),
            4 * self.budget if self.strict else MAX_PROBE_PRODUCTS, damping=-10 * FLAT,
        )  # fmt: skip
        if found.downhill is None and not found.converged:
            raise TooManyProducts
        return found.downhill


def equilibrate(product: Operator, scale: Array, passes: int) -> Array:
    """Improve scales s, so that diag(s) H diag(s) has rows of about equal length."""
    signs = np.sign(noise(len(scale)))
    for turn in range(passes):
        first, second = (product(scale * signs[(2 * turn + k) % 4]) for k in (0, 1))
        rows = scale * np.sqrt((first * first + second * second) / 2)
        if not math.isfinite(norm(rows)):
            raise FloatingPointError("the Hessian is not finite")
        scale = scale / np.sqrt(np.where(rows > 0, rows, 1))
    return scale
