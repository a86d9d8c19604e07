"""The quadratic model of the loss around a point, on the tangent plane of the sphere."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from solvers.arrays import Array
from solvers.contraction.point import Conditions


class Quadratic(ABC):
    """A quadratic model with the exact Hessian, or with the cheaper and convex Gauss-Newton one.

    Steps are damped in the diagonal `metric`. It has one scale for each column of X, so that their
    units do not matter, and one for the whole sphere. It is the same for every neuron: scaling
    those apart lets idle ones take wild steps, and costs a fifth more iterations.
    """

    # The Gauss-Newton Hessian serves while each step gains this share of the objective.
    good_gain: ClassVar[float]

    def __init__(self, at: Conditions, exact: bool) -> None:
        self.at, self.exact = at, exact
        self.penalty = at.penalty_curvature(at.k if exact else abs(at.k))
        X, F, m = at.problem.X, at.point.state.F, len(at.point.W)
        weights = np.einsum("ij,ij->i", at.A, at.A) / m
        self.metric = at.penalty_curvature(at.k_lemma)
        self.metric[: -m * m - 1] += np.repeat(weights @ (X * X), m)
        self.metric[-m * m - 1 :] += (weights @ (F * F)).sum() / m

    def squared_length(self, step: Array) -> float:
        return float(step @ (self.metric * step))

    def correction(self, gradient: Array, damping: float) -> Array:
        """A step for this gradient that may be rougher than that of `solve`."""
        return self.solve(gradient, damping)[0]

    @abstractmethod
    def solve(self, gradient: Array, damping: float) -> tuple[Array, float]:
        """The damped Newton step for this gradient, and the decrease that the model predicts."""

    @abstractmethod
    def lowest_curvature(self) -> tuple[float, Array]:
        """The column-scaled Hessian's lowest curvature over its largest, and the direction.

        Where no direction curves down, the curvature is given as 0.
        """
