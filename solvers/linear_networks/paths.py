"""Networks with arbitrary weights A(t), and the cost's derivatives among all such networks.

A change of the network is a deformation X_t -> (I + eta(t)) X_t of its states. Its `modes` are the
Legendre coefficients of T d(eta)/dt, so the first of them is eta(T), and the others leave the
network's map alone. All functions of t are smooth, and the error falls exponentially with the
number of modes.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.linalg import norm
from numpy.polynomial import legendre

from solvers.errors import ConvergenceError
from solvers.generated import linear_networks as kernels
from solvers.linear_networks.problem import Array, Problem
from solvers.linear_networks.shooting import Shot

MAX_NODES = 600


class Grid:
    """Gauss nodes in [0, 1], and the matrices that take modes to values there."""

    def __init__(self, size: int) -> None:
        nodes, weights = legendre.leggauss(size)
        self.size = size
        self.nodes, self.weights = (nodes + 1) / 2, weights / 2
        self._norms = np.sqrt(2 * np.arange(size) + 1)
        integrals = legendre.legint(np.diag(self._norms), lbnd=-1, scl=0.5)
        self.rates = self.polynomials(self.nodes)
        self.values = legendre.legvander(nodes, size) @ integrals
        self.analysis = self.rates.T * self.weights

    def polynomials(self, places: Array) -> Array:
        """The orthonormal polynomials, one in each column."""
        return legendre.legvander(2 * places - 1, self.size - 1) * self._norms


@lru_cache(maxsize=64)
def grid(size: int) -> Grid:
    if size > MAX_NODES:
        raise ConvergenceError(
            f"the weights change too fast to resolve with {MAX_NODES} nodes. Either R is too "
            "ill-conditioned for this lam, or start has too large an antisymmetric part."
        )
    return Grid(size)


def grid_for(TB: Array) -> Grid:
    """A grid that resolves the network whose middle weights, times T, are TB."""
    # The weights turn at up to twice the norm of B - B', and a polynomial needs one degree for
    # each two radians. Growth costs less.
    return grid(8 + int(norm(TB - TB.T, 2) + norm(TB + TB.T, 2) / 4))


def combine(matrix: Array, stack: Array) -> Array:
    """Linear combinations of a stack of matrices, one for each row of `matrix`."""
    return (matrix @ stack.reshape(len(stack), -1)).reshape(-1, *stack.shape[1:])


@dataclass(frozen=True, eq=False)
class Path:
    """The weights A at the nodes of a grid, and the network's map F."""

    problem: Problem
    A: Array
    F: Array

    @classmethod
    def along(cls, shot: Shot) -> "Path":
        B, T = shot.B, shot.problem.T
        return cls(shot.problem, kernels.weights(B, T * (grid_for(T * B).nodes - 0.5)), shot.F)

    @property
    def grid(self) -> Grid:
        return grid(len(self.A))

    @cached_property
    def cost(self) -> float:
        p = self.problem
        running = self.grid.weights @ kernels.running_cost(self.A, p.lam)
        return float(p.T * running + kernels.loss(self.F, p.R, p.Sigma))

    @cached_property
    def gradient(self) -> Array:
        p = self.problem
        modes = self._integrate(*kernels.running_gradient(self.A, p.lam))
        modes[0] += kernels.final_gradient(self.F, p.R, p.Sigma)
        return modes

    def running_curvature(self, modes: Array) -> Array:
        """The Hessian of the regularisation, applied to `modes`."""
        slopes = kernels.running_curvature(self.A, *self._deformation(modes), self.problem.lam)
        return self._integrate(*slopes)

    def final_stiffness(self) -> Array:
        """The matrix by which the Hessian of the loss multiplies the first mode, on the right."""
        return kernels.final_stiffness(self.F, self.problem.Sigma)

    def deformed(self, modes: Array) -> "Path":
        A = kernels.deformed_weights(self.A, *self._deformation(modes))
        return Path(self.problem, A, kernels.deformed_map(self.F, modes[0]))

    def reach(self, modes: Array) -> float:
        """A bound on the spectral norm of eta at the nodes. Below 1, I + eta is invertible."""
        eta = combine(self.grid.values, modes)
        return float(np.sqrt(norm(eta.mT @ eta, axis=(1, 2)).max()))

    def roughness(self) -> float:
        """The size of the last two Legendre coefficients of T A: the grid's error, roughly."""
        return float(self.problem.T * norm(combine(self.grid.analysis[-2:], self.A)))

    def shot(self) -> Shot:
        """The network that shares this one's middle weights, and has a critical point's law."""
        return Shot(self.problem, self._weights(np.array([0.5]))[0])

    def refined(self) -> "Path":
        return Path(self.problem, self._weights(grid(3 * len(self.A) // 2).nodes), self.F)

    def _weights(self, places: Array) -> Array:
        return combine(self.grid.polynomials(places) @ self.grid.analysis, self.A)

    def _deformation(self, modes: Array) -> tuple[Array, Array]:
        return combine(self.grid.values, modes), combine(self.grid.rates / self.problem.T, modes)

    def _integrate(self, by_eta: Array, by_rate: Array) -> Array:
        """The gradient in the modes of an integral, from those of its integrand."""
        of_values = self.grid.values.T * (self.problem.T * self.grid.weights)
        return combine(of_values, by_eta) + combine(self.grid.analysis, by_rate)
