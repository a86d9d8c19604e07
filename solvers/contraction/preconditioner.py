"""An approximate inverse of the damped Hessian, for conjugate gradients.

With Z = [X, F], the Gauss-Newton Hessian is the sum over rows of (z z') kron (a a'). It is nearly
diagonal in the eigenbases of Z'Z and A'A, and that diagonal is what gets inverted.
"""

import numpy as np

from solvers.arrays import Array
from solvers.contraction.point import Conditions


class Preconditioner:
    """A preconditioner for the Gauss-Newton Hessian plus a diagonal shared by all neurons."""

    def __init__(self, at: Conditions, diagonal: Array) -> None:
        self.at, self.height_scale = at, 1 / diagonal[-1]
        # In these units the diagonal is the identity, which it stays in any basis.
        self.units = diagonal[: -1 : len(at.point.W), None] ** -0.5
        Z = np.hstack([at.problem.X, at.point.state.F]) * self.units.T
        self.Z_basis, self.A_basis = _row_space(Z), _row_space(at.A)
        self.curvature = ((Z @ self.Z_basis) ** 2).T @ (at.A @ self.A_basis) ** 2
        self.shrink = 1 / (1 + self.curvature) - 1
        self.across = self._inverse(at.normal)

    def __call__(self, vector: Array) -> Array:
        """The inverse on the tangent plane of the sphere."""
        along_normal = (self.across @ vector) / (self.across @ self.at.normal)
        return self._inverse(vector) - along_normal * self.across

    def noise(self) -> Array:
        """A random right-hand side that has as much of each direction as of any other."""
        G = np.random.default_rng(0).standard_normal((len(self.units), len(self.A_basis)))
        G = self._rescaled(G, np.sqrt(1 + self.curvature) - 1)
        return self.at.tangent(np.append(G / self.units, self.height_scale**-0.5))

    def _rescaled(self, G: Array, change: Array) -> Array:
        return G + self.Z_basis @ (change * (self.Z_basis.T @ G @ self.A_basis)) @ self.A_basis.T

    def _inverse(self, vector: Array) -> Array:
        G = self._rescaled(self.units * vector[:-1].reshape(len(self.units), -1), self.shrink)
        return self.at.within_constraints(np.append(self.units * G, self.height_scale * vector[-1]))


def _row_space(M: Array) -> Array:
    """Eigenvectors of M'M that span M's rows, without forming M'M where it is the larger."""
    if len(M) < M.shape[1]:
        return np.linalg.svd(M, full_matrices=False).Vh.T
    return np.linalg.eigh(M.T @ M).eigenvectors
