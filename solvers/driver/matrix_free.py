"""Newton's equations, solved by conjugate gradients on Hessian products. For many unknowns."""

import math

import numpy as np

from solvers.arrays import Array, norm
from solvers.conjugate_gradients import MISS, Operator, conjugate_gradients
from solvers.driver.constraints import ImplicitNormals, Normals, noise
from solvers.driver.step import FLAT, Quadratic, Step
from solvers.model import Slopes

MAX_PROBE_PRODUCTS = 20_000


class TooManyProducts(Exception):
    """Conjugate gradients used up their products before they could settle the question."""


class MatrixFreeQuadratic(Quadratic):
    """Memory is a few vectors, and the metric is the inverse of the preconditioner.

    Attributes:
        accuracy: The relative accuracy of a solve.
        budget: The most products in a solve. If `strict`, running out raises `TooManyProducts`.
    """

    def __init__(
        self, product: Operator, precondition: Operator, gradient: Array, budget: int, strict: bool
    ) -> None:
        self.product, self.precondition, self.gradient = product, precondition, gradient
        self.accuracy, self.budget, self.strict = 0.1, budget, strict
        self.products, self.levelled = 0, 0.0
        self.tangent: Operator = lambda vector: vector

    def constrain(self, slopes: Slopes, count: int, normals: Normals | None) -> None:
        """Keep steps tangent, by the given normals or by those in the preconditioner's metric."""
        forward, backward = slopes.forward, slopes.backward
        assert forward and backward
        product, inverse = self.product, self.precondition
        within = self.normals = normals or ImplicitNormals(slopes, count, inverse)

        def tangent(vector: Array) -> Array:
            return vector + backward(within.multipliers(vector))

        def precondition(vector: Array) -> Array:
            step = inverse(vector)
            return step + within.correction(forward(step))

        self.tangent, self.gradient = tangent, tangent(tangent(self.gradient))
        self.product = lambda vector: tangent(product(vector))
        self.precondition = precondition if normals else inverse

    def solve(self, damping: float) -> Step:
        found = conjugate_gradients(
            self.product, -self.gradient, self.precondition, self.accuracy, self.budget,
            damping=damping, levelled=self.levelled,
        )  # fmt: skip
        self.products += found.products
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

    def doubtful_direction(self) -> Array | None:
        size = len(self.gradient)
        rhs = self.tangent(equilibrate(self.precondition, np.ones(size), 3) * noise(size)[3])
        budget = 4 * self.budget if self.strict else MAX_PROBE_PRODUCTS
        found = conjugate_gradients(
            self.product, rhs, self.precondition, MISS / math.sqrt(size), budget, damping=-10 * FLAT
        )
        if found.downhill is None and not found.converged:
            raise TooManyProducts
        if found.downhill is None and found.decrease * -FLAT > 0.099 * rhs @ self.precondition(rhs):
            # The Hessian is zero, and the objective may fall at third order.
            return found.step / math.sqrt(found.squared_length)
        return found.downhill


def equilibrate(product: Operator, scale: Array, passes: int) -> Array:
    """Improve scales s, so that diag(s) H diag(s) has rows of about equal length."""
    probes = noise(len(scale))[:3]
    for turn in range(passes):
        images = [product(scale * np.sign(np.roll(probe, turn))) for probe in probes]
        rows = scale * np.sqrt(sum(image * image for image in images) / len(probes))
        if not math.isfinite(norm(rows)):
            raise FloatingPointError("the Hessian is not finite")
        scale = scale / np.sqrt(np.where(rows > 0, rows, 1))
    return scale
