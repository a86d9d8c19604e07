"""The characteristic equation, as a function of the weights B = A(T/2) in the middle."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
from numpy.linalg import norm

from solvers.generated import linear_networks as kernels
from solvers.linear_networks.exponential import exponentials
from solvers.linear_networks.problem import EPS, RUNNING_WEIGHT, WEIGHT_RATIO, Array, Problem

Operator = Callable[[Array], Array]

# The imaginary part of f(x + i STEP v) is STEP times the derivative, with no cancellation.
STEP = 1e-40
# Past this ratio of the loss's terms to the cost, the error in R - F shows in the cost.
MAX_CANCELLATION = 1e10


class Shot:
    """The network that has the weights B in the middle, and a critical point's law elsewhere."""

    turn: Array

    def __init__(self, problem: Problem, B: Array) -> None:
        self.problem = problem
        self.B = B
        exponents = kernels.half_exponents(B, problem.T)
        # Small matrices share the calls' overhead; large ones each get just the terms they need.
        self.turn, stretch = (
            exponentials(np.array(exponents)) if problem.d < 48 else map(exponentials, exponents)
        )
        self.M, self.P, self.F = kernels.half_flows(self.turn, stretch)

    @classmethod
    def from_first(cls, problem: Problem, C: Array) -> "Shot":
        """The network that has the weights C at depth 0."""
        turn = exponentials(kernels.half_exponents(C, problem.T)[0])
        return cls(problem, kernels.middle_weights(C, turn))

    @cached_property
    def C(self) -> Array:
        return kernels.first_weights(self.B, self.turn)

    @cached_property
    def gradient(self) -> Array:
        p = self.problem
        return kernels.middle_gradient(self.B, self.M, self.P, self.F, p.R, p.Sigma, p.lam)

    @cached_property
    def residual(self) -> float:
        """The gap of the characteristic equation, relative to the sum of the norms of its terms."""
        p = self.problem
        terms = kernels.characteristic_terms(self.C, self.F, p.R, p.Sigma, p.lam)
        regularisation, signal, fitted = terms
        gap = norm(regularisation - signal + fitted)
        return float(gap / sum(map(norm, terms))) if gap else 0.0

    @cached_property
    def cost(self) -> float:
        """The norm of the weights is the same at every depth, so the integral is a product."""
        p = self.problem
        running = kernels.running_cost(self.B[None], p.lam)[0]
        return float(p.T * running + kernels.loss(self.F, p.R, p.Sigma))

    def critical_cost(self) -> float:
        """The cost at the root that this shot approximates, even if R - F is lost in rounding.

        Where the data are stiff, the characteristic equation gives R - F with no cancellation.
        """
        p, F = self.problem, self.F
        if p.lam == 0:
            return 0.0
        zero = np.zeros_like(F)
        if kernels.loss(norm(F) * np.eye(p.d), zero, p.Sigma) < MAX_CANCELLATION * self.cost:
            return self.cost
        (U, gains, Vh), (variances, Q) = np.linalg.svd(F), np.linalg.eigh(p.Sigma)
        variances = variances.clip(0)
        pull, stiffness = WEIGHT_RATIO * p.lam * Vh @ self.C @ Q, np.outer(gains, variances)
        stiff = norm(pull) < 1e-4 * gains[0] * stiffness
        miss = np.divide(pull, stiffness, out=U.T @ (p.R - F) @ Q, where=stiff)
        running = kernels.running_cost(self.B[None], p.lam)[0]
        return float(p.T * running + kernels.loss(miss, zero, np.diag(variances)))

    def nudged(self, V: Array, lam: float = 0.0) -> "Shot":
        """This shot after a complex step in B and lam. Read its derivatives with `slope`."""
        p = self.problem
        moved = Problem(p.R, p.Sigma, p.lam + 1j * STEP * lam, p.T)  # type: ignore[arg-type]
        return Shot(moved, self.B + 1j * STEP * V)

    def preconditioner(self) -> Operator:
        """An approximate inverse of the gradient's derivative: it turns gradients into steps."""
        p = self.problem
        sides = np.array(kernels.middle_stiffness(self.M, self.P, p.Sigma, p.T))
        if not np.isfinite(sides).all():
            return lambda G: G * np.nan
        (left, right), (U, V) = np.linalg.eigh(sides)
        # Without regularisation, directions that no input takes are left alone.
        right[right < 4 * p.d * EPS * right[-1]] = 0
        stiffness = RUNNING_WEIGHT * p.lam + np.outer(left.clip(EPS * left[-1]), right)
        inverse_stiffness = np.divide(
            1, stiffness, out=np.zeros_like(stiffness), where=stiffness > 0
        )

        @cache
        def factors(dtype: np.dtype) -> list[Array]:
            return [
                np.ascontiguousarray(factor, dtype)
                for factor in (U.T, V, inverse_stiffness, U, V.T)
            ]

        def precondition(G: Array) -> Array:
            into_left, into_right, scales, out_left, out_right = factors(G.dtype)
            return out_left @ (into_left @ G @ into_right * scales) @ out_right

        return precondition


def slope(nudged: Array) -> Array:
    return nudged.imag / STEP
