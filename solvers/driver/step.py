"""The quadratic model of the Lagrangian around an iterate, on the constraints' tangent space."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from solvers.arrays import Array
from solvers.driver.constraints import Normals

# Curvature above this share of the metric counts as zero.
FLAT = -1e-7


class Step(NamedTuple):
    """A damped Newton step.

    Attributes:
        slope: The rate at which the objective falls along it: the squared Newton decrement.
        squared_length: In the metric of the damping.
        damping: As asked for, or more where the Hessian is indefinite.
        indefinite: Whether the damping that was asked for left a direction that curves down.
    """

    direction: Array
    slope: float
    squared_length: float
    damping: float
    indefinite: bool = False

    @property
    def is_flat(self) -> bool:
        """Whether the damping limits the step more than the curvature does."""
        return self.damping * self.squared_length > 0.3 * self.slope


class Quadratic(ABC):
    """Newton's equations, with a metric in which the units of the unknowns do not matter."""

    normals: Normals | None = None
    # A residual that was measured with more damping than this is measured again.
    negligible_damping = 1e-10

    @abstractmethod
    def solve(self, damping: float) -> Step:
        """A step downhill, whatever the curvature."""

    @abstractmethod
    def size(self, x: Array) -> float:
        """The length of x, with each entry weighted by the root of its curvature."""

    @abstractmethod
    def units(self) -> Array:
        """For each unknown, a change of about unit length in the metric."""

    @abstractmethod
    def doubtful_direction(self, thorough: bool) -> Array | None:
        """A direction of unit scaled length that curves down, or along which nothing is known."""
