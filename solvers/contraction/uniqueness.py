"""The test tau < 1, which shows a critical point to be the only global minimiser.

Let t^2 = theta_V |dV|^2 + k |dW|^2 measure a move from the critical point, where k is the
curvature of the penalty. The state then moves by at most g t, and the loss rises by at least
(1 - tau) t^2 / 2, however large the move. This is floating point, and not a certificate.
"""

import math

import numpy as np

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
    g = problem.theta_W / (problem.theta_W - 1) * np.linalg.norm(scaled_inputs, 2)
    bending = M * np.abs(at.mu @ point.W.T).max() * g**2
    return float(bending + 2 * g * np.linalg.norm(at.mu, 2) / root_k)
