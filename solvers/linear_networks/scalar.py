"""Every critical point of a network with one neuron."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from solvers.generated import linear_networks as kernels
from solvers.linear_networks.point import CriticalPoint
from solvers.linear_networks.problem import EPS, checked_problem, square_matrix
from solvers.linear_networks.shooting import Shot

# Within the limits on the scale of the data, T C lies below this at every root, and nothing
# overflows there. So does -T C at lam = 0; a tiny lam can put a root twice as far down.
MAX_EXPONENT = 250.0


@np.errstate(all="ignore")
def scalar_critical_points(
    R: ArrayLike, Sigma: ArrayLike, lam: float, T: float = 1.0
) -> list[CriticalPoint]:
    """All solutions of  lam C = exp(T C) (R - exp(T C)) Sigma,  in increasing order.

    There are one to three for `lam` > 0. For `lam` = 0 there is one if R > 0, and otherwise none.

    >>> [point.morse_index() for point in scalar_critical_points(50, 1, lam=150)]
    [0, 1, 0]
    """
    problem = checked_problem(square_matrix("R", R, 1), Sigma, lam, T)
    data = problem.R.item(), problem.Sigma.item(), problem.lam, problem.T
    if problem.lam == 0 and not problem.Sigma.any():
        raise ValueError("Sigma and lam are both 0, so every C is a critical point")

    def gradient(C: float) -> float:
        return kernels.scalar_gradient(C, *data)

    # The gradient is monotone between the zeros of its slope, so each piece has at most one root.
    gains = np.roots(kernels.scalar_slope(*data))
    turns = np.log(gains.real[(gains.imag == 0) & (gains.real > 0)])
    lowest = -MAX_EXPONENT * (2 if problem.lam else 1)
    edges = np.unique([lowest, *turns, 0, MAX_EXPONENT]) / problem.T
    roots = {
        brentq(gradient, low, high, xtol=1e-300, rtol=4 * EPS, maxiter=2000)
        for low, high in pairwise(edges)
        if np.sign(gradient(low)) * np.sign(gradient(high)) <= 0
    }
    return [CriticalPoint.at(Shot(problem, np.array([[C]]))) for C in sorted(roots)]
