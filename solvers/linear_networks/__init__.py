"""Critical points of a linear network of continuous depth, dX/dt = A(t) X, under the cost

J[A] = E|X_T - R X_0|^2 / 2 + lam / 2 * (the integral of |A(t)|^2 over [0, T]).
"""

from solvers.linear_networks.branch import Branch, follow_branch
from solvers.linear_networks.critical import critical_point, fit_samples
from solvers.linear_networks.point import CriticalPoint
from solvers.linear_networks.scalar import scalar_critical_points
from solvers.linear_networks.training import Training, train

__all__ = [
    "Branch",
    "CriticalPoint",
    "Training",
    "critical_point",
    "fit_samples",
    "follow_branch",
    "scalar_critical_points",
    "train",
]
