"""A critical point, and what can be read from it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike

from solvers.errors import ConvergenceError
from solvers.generated import linear_networks as kernels
from solvers.linear_networks.curvature import negative_directions
from solvers.linear_networks.paths import Path
from solvers.linear_networks.problem import Array, layer_count, real_array, square_matrix
from solvers.linear_networks.roots import jacobian, solve_linear
from solvers.linear_networks.shooting import STEP, Shot, slope


@dataclass(frozen=True, eq=False)
class CriticalPoint:
    """A solution C of  lam C = F'(R - F) Sigma,  where  F = exp(T (C - C')) exp(T C').

    F maps the network's input to its output. `cost` is J without the noise's share, which is a
    constant. `residual` is the Frobenius norm of the equation's gap, divided by
    |lam C| + |F' R Sigma| + |F' F Sigma|.
    """

    C: Array
    F: Array = field(repr=False)
    lam: float
    T: float
    cost: float
    residual: float
    _shot: Shot = field(repr=False)

    @classmethod
    def at(cls, shot: Shot, converged: bool = True) -> "CriticalPoint":
        p, cost = shot.problem, shot.critical_cost() if converged else shot.cost
        return cls(shot.C.copy(), shot.F.copy(), p.lam, p.T, cost, shot.residual, shot)

    def weights(self, t: ArrayLike) -> Array:
        """A(t), with one matrix for each entry if t is an array."""
        t = real_array("t", t)
        return kernels.weights(self.C, t.ravel()).reshape(t.shape + self.C.shape)

    def morse_index(self) -> int:
        """The number of independent changes of A(t), constant or not, that curve the cost down.

        It is 0 at a local minimiser. Flat directions, such as those of a symmetry, do not count.
        """
        if self.lam == 0:
            return 0  # The network fits exactly, so the Hessian is that of a sum of squares.
        return sum(1 for _ in negative_directions(Path.along(self._shot)))

    def residual_network(self, layers: int, *, exact: bool = True) -> Array:
        """The matrices W[l] of the network  X[l + 1] = X[l] + W[l] X[l].

        With `exact`, each layer is the flow through its share of the depth, and the layers
        multiply to F. Otherwise W[l] = dt A(l dt), whose error is of first order in dt.
        """
        dt = self.T / layer_count(layers, len(self.C))
        A = self.weights(dt * np.arange(layers))
        return kernels.flow(A, dt) - np.eye(len(self.C)) if exact else dt * A

    def sensitivity(
        self, *, d_Sigma: ArrayLike | None = None, d_cross: ArrayLike | None = None
    ) -> Array:
        """The first-order change of C when the moments of the data change.

        `d_Sigma` is added to the mean of X_0 X_0', and `d_cross` to the mean of Z X_0'.
        """
        shot, p = self._shot, self._shot.problem
        d_Sigma, d_cross = (
            np.zeros_like(p.R) if change is None else square_matrix(name, change, p.d)
            for name, change in (("d_Sigma", d_Sigma), ("d_cross", d_cross))
        )
        moments = p.R @ p.Sigma + 1j * STEP * d_cross, p.Sigma + 1j * STEP * d_Sigma
        pull = -slope(kernels.sample_gradient(shot.B, shot.M, shot.P, shot.F, *moments, p.lam))
        precondition = shot.preconditioner()
        response = shot.nudged(
            solve_linear(jacobian(shot, precondition), precondition(pull), 1e-12)
        )
        if not norm(slope(response.gradient) - pull) <= 1e-6 * norm(pull):
            raise ConvergenceError(
                "C has no derivative in this direction: the point is at or near a fold, "
                "or is one of a family that the change breaks up",
                last=self,
            )
        return slope(response.C)
