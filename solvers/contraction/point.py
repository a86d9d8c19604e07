"""A point of the search, and the first-order conditions there.

W lies in a ball, at whose edge the penalty is singular. So a point also carries the height
sqrt(1/theta_W^2 - |W|^2), and moves on the sphere of pairs (W, height). The height can be too
small to recover from W. Linear constraints only shrink the sphere.

Positions, steps and gradients are flat vectors: V row by row, then W, then the height.
"""

import math
from functools import cached_property

import numpy as np

from solvers.arrays import EPS, Array, blocks, norm
from solvers.contraction.problem import Problem
from solvers.contraction.state import State, feed_forward, solve_state
from solvers.generated import newton as kernels
from solvers.generated import state as state_kernels

# The share of its terms' magnitudes that the residual allows a sum for rounding, over `tol`.
ALLOWANCE = 1e-5
# Keeps |W| from rounding to just outside the ball.
INSIDE = 1 - 4 * EPS


def join(V: Array, W: Array, height: float = 0.0) -> Array:
    return np.concatenate((V.ravel(), W.ravel(), (height,)))


def parts(problem: Problem, vector: Array) -> tuple[Array, Array]:
    """Views of the V and W in a flat vector."""
    m = len(problem.beta)
    stacked = vector[:-1].reshape(-1, m)
    return stacked[:-m], stacked[-m:]


class Point:
    """Weights that meet the constraints, with the state and the objective that they give.

    With a positive `slack`, the state is found only to that relative accuracy in the objective.
    """

    state: State
    objective: float

    def __init__(
        self,
        problem: Problem,
        W: Array,
        V: Array,
        height: float | None = None,
        near: "Point | None" = None,
        slack: float = 0.0,
    ) -> None:
        if height is None:
            height = math.sqrt(max(0.0, problem.theta_W**-2 - norm(W) ** 2))
        self.problem, self.W, self.V, self.height, self.slack = problem, W, V, height, slack
        drive = state_kernels.drive(problem.X, V, problem.b)
        if problem.depth is not None:
            self.slack = 0.0
            self.state, self.linear = feed_forward(drive, W, problem.activation, problem.depth)
        elif near is None:
            self.state, self.linear = solve_state(drive, W, problem.activation)
        else:
            # A gap in the state moves the errors by up to |beta| / (1 - |W|) times its size.
            reach = max(norm(problem.beta), EPS) / (1 - 1 / problem.theta_W)
            if problem.root_weights is not None:
                reach *= problem.root_weights.max()
            gap = slack * math.sqrt(near.objective) / reach
            self.state, self.linear = solve_state(drive, W, problem.activation, near.state, gap)
        self.objective, self.errors = kernels.objective(
            problem.weighted(self.state.U), V, W, height, problem.weighted(problem.Y), problem.beta,
            problem.theta_W, problem.theta_V, problem.kappa,
        )  # fmt: skip

    def moved(self, step: Array, near: "Point", slack: float) -> "Point":
        """The point after a step along the tangent plane, and back to the sphere."""
        problem = self.problem
        dV, dW = parts(problem, step)
        free = problem.W_set.project(self.W + dW)
        # Of the two heights over a W, the positive one has the lower loss.
        height = abs(self.height + step[-1])
        shrink = problem.radius / math.hypot(norm(free), height)
        W = problem.W_set.offset + (INSIDE * shrink) * free
        return Point(problem, W, self.V + dV, shrink * height, near, slack)

    def exact(self) -> "Point":
        """The same point with no slack."""
        return Point(self.problem, self.W, self.V, self.height, self) if self.slack else self


class Conditions:
    """The multipliers and the gradient at a point, and how far it is from critical."""

    def __init__(self, point: Point) -> None:
        problem, (U, F, slope) = point.problem, point.state
        self.point, self.problem = point, problem
        rhs = kernels.output_weights(U, problem.beta)
        accuracy = max(point.slack, 2 * EPS)
        self.A = np.empty_like(U)
        for rows in blocks(*U.shape):
            self.A[rows] = point.linear.backward(rhs[rows], slope[rows], accuracy)
        self.A = problem.weighted(self.A)
        self.mu, in_V, in_W, in_height = kernels.gradient(
            problem.X, F, self.A, point.errors, point.V, problem.theta_V, problem.kappa
        )
        self.in_V, self.in_W = problem.V_set.project(in_V), problem.W_set.project(in_W)
        self.free_W = point.W - problem.W_set.offset
        self.normal = join(np.zeros(in_V.shape), self.free_W, point.height)
        gradient = join(self.in_V, self.in_W, in_height)
        # Two estimates of the sphere's multiplier, which agree at a critical point: the one that
        # leaves the gradient tangent, and the positive one of Lemmas 1 and 6.
        self.k = -float(gradient @ self.normal) / problem.radius**2
        self.k_lemma = math.hypot(norm(self.in_W), in_height) / problem.radius
        self.gradient: Array = gradient + self.k * self.normal

    def error_change(self, step: Array) -> Array:
        """How the errors move with a step, to first order."""
        X, F = self.problem.X, self.point.state.F
        return kernels.error_change(X, F, self.A, *parts(self.problem, step))

    def error_gradient(self, errors: Array) -> Array:
        """The transpose of `error_change`."""
        return join(*kernels.error_gradient(self.problem.X, self.point.state.F, self.A, errors))

    def within_constraints(self, vector: Array) -> Array:
        """The part of a step that the linear constraints allow."""
        if self.problem.V_set.is_free and self.problem.W_set.is_free:
            return vector
        V, W = parts(self.problem, vector)
        return join(self.problem.V_set.project(V), self.problem.W_set.project(W), vector[-1])

    def tangent(self, vector: Array) -> Array:
        """The part of a step that the linear constraints and the sphere allow."""
        normal = self.normal
        return self.within_constraints(vector) - (vector @ normal) / (normal @ normal) * normal

    def penalty_curvature(self, k: float) -> Array:
        """The diagonal that the penalties add to the Hessian."""
        counts = (self.point.V.size, self.point.W.size, 1)
        return np.repeat(kernels.penalty_curvature(self.problem.theta_V, k), counts)

    @cached_property
    def error_magnitudes(self) -> Array:
        """The sum of the magnitudes of the terms that make up each error."""
        problem, point = self.problem, self.point
        terms = abs(problem.X) @ abs(point.V) + abs(problem.b) + abs(point.state.F) @ abs(point.W)
        return abs(problem.weighted(problem.Y)) + np.einsum("ij,ij->i", abs(self.A), terms)

    @cached_property
    def noise(self) -> float:
        """How much rounding can change the objective."""
        in_errors = float(abs(self.point.errors) @ self.error_magnitudes)
        return 8 * EPS * (self.point.objective + in_errors)

    @property
    def gaps(self) -> tuple[float, float]:
        """The norms by which the conditions on V and on W are missed."""
        return norm(self.in_V), norm(self.k_lemma * self.free_W + self.in_W)

    @cached_property
    def residual(self) -> float:
        """The larger relative gap in the conditions on V and on W, allowing for rounding."""
        problem, point = self.problem, self.point
        M = abs(self.A) * (ALLOWANCE * self.error_magnitudes)[:, None]
        V_mask, W_mask = problem.V_set.mask, problem.W_set.mask
        V_0 = problem.V_set.offset
        V_size = norm(point.V - V_0) + ALLOWANCE * norm(V_0 * V_mask)
        V_terms = problem.theta_V * V_size + norm(abs(problem.X).T @ M * V_mask)
        W_terms = self.k_lemma * problem.radius + norm(abs(point.state.F).T @ M * W_mask)
        V_gap, W_gap = self.gaps
        return max(V_gap and V_gap / max(V_terms, 1e-300), W_gap / W_terms)
