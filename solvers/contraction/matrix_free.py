"""Newton's equations, solved by conjugate gradients on Hessian products. For many weights."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from solvers.arrays import BLOCK_ENTRIES, Array, blocks, norm
from solvers.contraction.linearised import Linearised
from solvers.contraction.point import Conditions, join, parts
from solvers.contraction.preconditioner import Preconditioner
from solvers.contraction.quadratic import NoMinimum, Quadratic
from solvers.errors import ConvergenceError
from solvers.generated import newton as kernels

MAX_PRODUCTS, MAX_PROBE_PRODUCTS = 400, 20_000
# Until the final steps, a solve ends once a product adds this share of the mean decrease so far.
LEVELLED, FINAL_RESIDUAL = 0.3, 0.02
# Curvature below this share of the metric is looked for, by a solve to this relative accuracy.
PROBE_DAMPING, PROBE_ACCURACY = 1e-8, 1e-8


class _NegativeCurvature(NoMinimum):
    def __init__(self, curvature: float, direction: Array) -> None:
        self.curvature, self.direction = curvature, direction


class MatrixFreeQuadratic(Quadratic):
    """Memory is a few arrays of the size of U, and time per product is linear in the rows."""

    # A step with the exact Hessian costs about five Gauss-Newton steps here.
    good_gain = 1e-4

    def __init__(self, at: Conditions, exact: bool) -> None:
        super().__init__(at, exact)
        self._preconditioned: tuple[float, Preconditioner] | None = None

    def solve(self, gradient: Array, damping: float) -> tuple[Array, float]:
        gradient = self.at.tangent(gradient)
        levelled = LEVELLED if self.at.residual > FINAL_RESIDUAL else 0.0
        step = self._conjugate_gradients(-gradient, damping, 0.03 if self.exact else 0.1, levelled)
        return step, (damping * self.squared_length(step) - float(gradient @ step)) / 2

    def correction(self, gradient: Array, damping: float) -> Array:
        model = MatrixFreeQuadratic(self.at, exact=False) if self.exact else self
        return model.solve(gradient, damping)[0]

    def lowest_curvature(self) -> tuple[float, Array]:
        """Solve from a random right-hand side, which succeeds only if no direction curves down.

        Until conjugate gradients meet negative curvature, they cannot shrink the remainder's part
        along a negative eigenvector. That part starts far above `PROBE_ACCURACY`.
        """
        noise = np.random.default_rng(0).standard_normal(self.metric.size)
        rhs = self.at.tangent(np.sqrt(self.metric) * noise)
        try:
            return 0.0, self._conjugate_gradients(rhs, PROBE_DAMPING, PROBE_ACCURACY, probe=True)
        except _NegativeCurvature as found:
            return found.curvature, found.direction

    def product(self, step: Array, precise: bool = False) -> Array:
        """The Hessian times a step."""
        result = self.at.error_gradient(self.at.error_change(step)) + self.penalty * step
        if self.exact:
            result += (self._precise if precise else self._rough)(step)
        return result

    @cached_property
    def _rough(self) -> Callable[[Array], Array]:
        return _second_order_product(self.at, np.float32, 0.02)

    @cached_property
    def _precise(self) -> Callable[[Array], Array]:
        return _second_order_product(self.at, np.float64, PROBE_DAMPING / 100)

    def _conjugate_gradients(
        self,
        rhs: Array,
        damping: float,
        accuracy: float,
        levelled: float = 0.0,
        probe: bool = False,
    ) -> Array:
        """Stop at a relative `accuracy`, or when the model's decrease has nearly levelled off.

        SciPy's `cg` would not stop at negative curvature, which is half of the job here.
        """
        if self._preconditioned is None or self._preconditioned[0] != damping:
            diagonal = self.at.penalty_curvature(self.at.k_lemma) + damping * self.metric
            self._preconditioned = damping, Preconditioner(self.at, diagonal)
        precondition = self._preconditioned[1]
        step, remainder = np.zeros_like(rhs), rhs
        direction = precondition(remainder)
        first = energy = float(remainder @ direction)
        decrease = 0.0
        for count in range(1, MAX_PROBE_PRODUCTS if probe else MAX_PRODUCTS):
            if energy <= accuracy**2 * first:
                break
            image = self.at.tangent(
                self.product(direction, probe) + damping * self.metric * direction
            )
            curvature = float(direction @ image)
            if curvature <= 0:
                length = self.squared_length(direction)
                raise _NegativeCurvature(
                    curvature / length - damping, direction / math.sqrt(length)
                )
            step += energy / curvature * direction
            gain = energy**2 / curvature
            decrease += gain
            if count * gain < levelled * decrease:
                break
            remainder = remainder - energy / curvature * image
            smoothed = precondition(remainder)
            previous, energy = energy, float(remainder @ smoothed)
            direction = smoothed + energy / previous * direction
        if probe and not energy <= accuracy**2 * first:
            raise ConvergenceError(
                "The Hessian is too ill-conditioned to tell a minimum from a saddle. "
                "Standardise X and y, or raise theta_v."
            )
        return step


def _second_order_product(
    at: Conditions, precision: type, accuracy: float
) -> Callable[[Array], Array]:
    """The product with the part of the Hessian that Gauss-Newton leaves out.

    That part is small beside the rest, and two of its digits are enough for Newton's method.
    """
    U, F, slope = at.point.state
    wholes = at.problem.X, F, slope, at.problem.activation.curvature(U), at.mu
    cuts = blocks(len(U), U.shape[1], 4 * BLOCK_ENTRIES)
    pieces: list[list[Array]] = [
        [whole[rows].astype(precision) for whole in wholes] for rows in cuts
    ]
    linear = Linearised(at.point.W.astype(precision), slope.astype(precision), at.problem.depth)

    def product(step: Array) -> Array:
        length = norm(step) or 1
        dV, dW = parts(at.problem, (step / length).astype(precision))
        result = np.zeros_like(step)
        for X, F, slope, curvature, mu in pieces:
            dU = linear.forward(kernels.state_push(X, F, dV, dW), slope, accuracy)
            rhs = kernels.multiplier_push(slope, curvature, mu, linear.W, dU, dW)
            dmu = linear.backward(rhs, slope, accuracy)
            result += join(*kernels.gradient_change(X, F, slope, mu, dU, dmu))
        return length * result

    return product
