"""The test tau < 1, which shows a critical point to be the only global minimiser.

Let t^2 = theta_V |dV|^2 + k |dW|^2 measure a move from the critical point, where k is the
curvature of the penalty. The state then moves by at most g t, and the loss rises by at least
(1 - tau) t^2 / 2, however large the move. This is floating point, and not a certificate.
"""

import math

import numpy as np

from solvers.arrays import EPS, norm
from solvers.contraction.point import Conditions


def uniqueness_ratio(at: Conditions) -> float:
    """tau = M max|mu W'| g^2 + 2 g |mu| / sqrt(k), in spectral norms, where M bounds |f''|."""
    problem, point = at.problem, at.point
    M = problem.activation.max_curvature
    if math.isinf(M):
        return math.inf
    # This k comes from the free part of F'mu alone. Counting the fixed entries would overstate it.
    root_k = math.sqrt(at.k_lemma)
    scaled_inputs = np.hstack([problem.X / math.sqrt(problem.theta_V), point.state.F / root_k])
    g = problem.theta_W / (problem.theta_W - 1) * np.linalg.norm(problem.weighted(scaled_inputs), 2)
    # A row of weight w counts as w copies, each with that share of its multiplier.
    roots = problem.weighted(np.ones((len(at.mu), 1)))
    roots[roots == 0] = 1
    mu, A = at.mu / roots, at.A / roots

    def ratio(uncertainty: float) -> float:
        """A bound on tau, if the true errors are within `uncertainty` of those computed."""
        feedback = (
            np.abs(mu / roots @ point.W.T).max() + uncertainty * np.abs(A / roots @ point.W.T).max()
        )
        size = np.linalg.norm(mu, 2) + uncertainty * np.linalg.norm(A, axis=1).max()
        return float(M * feedback * g**2 + 2 * g * size / root_k)

    if (tau := ratio(0.0)) >= 1:
        return tau
    # The point is only nearly critical. Where it fits the data to the last digit, mu rounds to 0
    # and tau with it, so allow for how far the errors at the true minimiser can be from these.
    V_gap, W_gap = at.gaps
    slope = math.hypot(V_gap / math.sqrt(problem.theta_V), W_gap / root_k)
    return ratio(slope / math.sqrt(1 - tau) + EPS * norm(at.error_magnitudes))
