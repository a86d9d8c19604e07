"""Newton's equations, solved by conjugate gradients on Hessian products. For many weights."""

import math
from functools import cached_property

import numpy as np

from solvers.arrays import BLOCK_ENTRIES, Array, blocks, norm
from solvers.conjugate_gradients import MISS, Operator, conjugate_gradients
from solvers.contraction.linearised import Linearised
from solvers.contraction.point import Conditions, join, parts
from solvers.contraction.preconditioner import Preconditioner
from solvers.contraction.quadratic import Quadratic
from solvers.errors import ConvergenceError
from solvers.generated import newton as kernels
from solvers.trust_region import NoMinimum

MAX_PRODUCTS, MAX_PROBE_PRODUCTS = 400, 20_000
# Until the final steps, a solve ends once a product adds this share of the mean decrease so far.
LEVELLED, FINAL_RESIDUAL = 0.3, 0.02
# Curvature below this share of the metric is looked for, by a solve to this relative accuracy.
PROBE_DAMPING, PROBE_ACCURACY = 1e-8, 1e-8
# Curvature above this share of the preconditioner's is clearly positive.
MARGIN = 3e-3
# This damping hides the rounding of single precision, which has the range for this curvature.
SINGLE_DAMPING, SINGLE_RANGE = 1e-6, 1e15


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
        found = conjugate_gradients(
            self._damped(None, damping), -gradient, self._preconditioner(damping),
            0.03 if self.exact else 0.1, MAX_PRODUCTS, levelled=levelled,
        )  # fmt: skip
        if found.downhill is not None:
            raise NoMinimum(found.curvature / self.squared_length(found.downhill) - damping)
        step = found.step
        return step, (damping * self.squared_length(step) - float(gradient @ step)) / 2

    def correction(self, gradient: Array, damping: float) -> Array:
        model = MatrixFreeQuadratic(self.at, exact=False) if self.exact else self
        return model.solve(gradient, damping)[0]

    def lowest_curvature(self) -> tuple[float, Array]:
        """Solve from a random right-hand side, which succeeds only if no direction curves down."""
        precondition = self._preconditioner(PROBE_DAMPING)
        rhs = precondition.noise()
        # Most minima curve up clearly enough for products in single precision to show it.
        single = _second_order_product(self.at, np.float32, MARGIN / 4)
        found = conjugate_gradients(
            self._damped(single, PROBE_DAMPING), rhs, precondition, MISS / math.sqrt(len(rhs)),
            MAX_PRODUCTS, damping=-MARGIN,
        )  # fmt: skip
        if not found.converged:
            product = self._damped(self.precise, PROBE_DAMPING)
            found = conjugate_gradients(
                product, rhs, precondition, PROBE_ACCURACY, MAX_PROBE_PRODUCTS
            )
        if found.downhill is not None:
            length = self.squared_length(found.downhill)
            return found.curvature / length - PROBE_DAMPING, found.downhill / math.sqrt(length)
        if not found.converged:
            raise ConvergenceError(
                "The Hessian is too ill-conditioned to tell a minimum from a saddle. "
                "Standardise X and y, or raise theta_v."
            )
        return 0.0, found.step

    def product(self, step: Array, second_order: Operator | None = None) -> Array:
        """The Hessian times a step."""
        result = self.at.error_gradient(self.at.error_change(step))
        result += self.penalty * step
        if self.exact:
            result += (second_order or self._rough)(step)
        return result

    @cached_property
    def _rough(self) -> Operator:
        return _second_order_product(self.at, np.float32, 0.02)

    @cached_property
    def precise(self) -> Operator:
        return _second_order_product(self.at, np.float64, PROBE_DAMPING / 100)

    def _damped(self, second_order: Operator | None, damping: float) -> Operator:
        at, diagonal = self.at, damping * self.metric
        if self.exact or damping < SINGLE_DAMPING or not self.metric.max() < SINGLE_RANGE:
            return lambda step: at.tangent(self.product(step, second_order) + diagonal * step)
        X, F, A = self._single
        diagonal += self.penalty

        def product(step: Array) -> Array:
            length = norm(step) or 1
            dV, dW = parts(at.problem, (step / length).astype(np.float32))
            image = join(*kernels.error_gradient(X, F, A, kernels.error_change(X, F, A, dV, dW)))
            return at.tangent(length * image + diagonal * step)

        return product

    @cached_property
    def _single(self) -> list[Array]:
        at = self.at
        return [M.astype(np.float32) for M in (at.problem.X, at.point.state.F, at.A)]

    def _preconditioner(self, damping: float) -> Preconditioner:
        if self._preconditioned is None or self._preconditioned[0] != damping:
            diagonal = self.at.penalty_curvature(self.at.k_lemma) + damping * self.metric
            self._preconditioned = damping, Preconditioner(self.at, diagonal)
        return self._preconditioned[1]


def _second_order_product(at: Conditions, precision: type, accuracy: float) -> Operator:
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
