"""The thresholds on theta_W, printed and repaired, for a user's own data. In floating point.

Let l run over the eigenvalues of Q = XX'/theta_V and g over those of beta beta', zeros included.
In their eigenbases, the linear map (10) falls into the 2x2 blocks [[1, l], [-g, 1]] / (1 + g l).
So no matrix with a row and a column for each observation is formed.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import brentq

from solvers.arrays import Array, norm
from solvers.contraction.problem import Problem, make_problem
from solvers.generated.iteration import constrained_partial_solution


@dataclass(frozen=True)
class Thresholds:
    """Values of theta_W above which the paper's iteration is said to have one fixed point.

    Attributes:
        theorem_1: As printed, with Lemma 3's bounds at the given theta_W. It is not sufficient.
        theorem_2: As printed, at its least, where Omega has condition number 1. Not sufficient.
        repaired: Above this there is one critical point, which is the global minimiser, and the
            iteration reaches it from every start for every delta in (0, 1].
    """

    theorem_1: float
    theorem_2: float
    repaired: float


def thresholds(X: Any, y: Any, **model: Any) -> Thresholds:
    """The thresholds for the model that these arguments of `calibrate` describe.

    Under constraints the printed ones are those of Section 3. None applies under a V_mask that
    treats neurons differently, which raises ValueError.

    >>> found = thresholds([1, -1], [100, 100], beta=[1], b=[0], theta_w=7, theta_v=1, alpha=1)
    >>> round(found.theorem_2, 9), round(found.repaired)
    (6.0, 32873)
    """
    problem = make_problem(X, y, **model)
    problem.require_unweighted("the thresholds")
    N, V0 = problem.V_set.subspace()
    l = _spectrum(np.linalg.svdvals(problem.X @ N) ** 2 / problem.theta_V, len(problem.X))
    g = _spectrum(np.array([problem.beta @ problem.beta]), len(problem.beta))
    l, g = np.meshgrid(l, g)
    determinants = 1 + g * l
    # The larger singular value of [[1, l], [-g, 1]]. The smaller is the determinant over it.
    stretch = (np.hypot(2, l + g) + abs(l - g)) / 2

    if problem.V_set.is_free and problem.W_set.is_free:
        condition, damping = determinants.max() / determinants.min(), 1.0
    else:
        condition = stretch.max() * (stretch / determinants).max()
        W_moves = problem.W_set.mask.sum() > len(problem.W_set.normals)
        damping = problem.theta_W * problem.radius * W_moves
    product = g.max() * l.max()
    theorem_2 = condition * (1 + g.max() + l.max()) / product if product else math.inf
    F_0 = norm(problem.activation.value(np.zeros((1, len(problem.b))))) * math.sqrt(len(problem.X))
    return Thresholds(
        theorem_1=float(theorem_2 * (1 + damping * _squared_suprema(problem, F_0))),
        theorem_2=float(theorem_2),
        repaired=_repaired(problem, (stretch / determinants).max(), _z_0(problem, N, V0) + F_0),
    )


def _spectrum(known: Array, order: int) -> Array:
    """The eigenvalues of a matrix of this order, whose others are zero."""
    return known if len(known) == order else np.append(known, 0.0)


def _squared_suprema(problem: Problem, F_0: float) -> float:
    """(sup F)^2 + (sup mu)^2, from Lemma 3."""
    gain = problem.theta_W / (problem.theta_W - 1)
    sup_mu = gain * norm(problem.Y - problem.b @ problem.beta) * norm(problem.beta)
    inputs = np.linalg.norm(problem.X, 2) ** 2 / problem.theta_V * sup_mu
    biases = math.sqrt(len(problem.X)) * norm(problem.b)
    sup_U = gain * (inputs + biases) + F_0 / (problem.theta_W - 1)
    return (sup_U + F_0) ** 2 + sup_mu**2


def _z_0(problem: Problem, N: Array, V0: Array) -> float:
    """The norm of the pair (U, mu) that the map gives when W is 0."""
    n, m = len(problem.X), len(problem.b)
    zero = np.zeros((n, m))
    U, mu, _ = constrained_partial_solution(
        zero, zero, zero, np.zeros((m, m)), np.zeros((N.shape[1], m)),
        problem.X, problem.Y, problem.beta, problem.b, problem.theta_V, N, V0,
    )  # fmt: skip
    return math.hypot(norm(U), norm(mu))


def _repaired(problem: Problem, L: float, reach: float) -> float:
    """Where K = L (1 + A^2/kappa + M A) / theta_W falls to 1, with A = reach / (1 - L/theta_W)."""
    M = problem.activation.max_curvature
    if math.isinf(M):
        return math.inf
    if not reach:
        return max(1.0, float(L))

    def theta_at(A: float) -> float:
        return L * (1 + A**2 / problem.kappa + M * A)

    # With theta_W = theta_at(A), the definition of A reads A (1 - L/theta_W) = reach.
    def excess(log_A: float) -> float:
        A = math.exp(log_A)
        growth = A**2 / problem.kappa + M * A
        return A * growth / (1 + growth) / reach - 1

    log_A = brentq(excess, math.log(reach / 2), math.log(4 * reach + 1), xtol=1e-14)
    return max(1.0, float(theta_at(math.exp(log_A))))
