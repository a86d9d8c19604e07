"""Critical points of a linear network of continuous depth, dX/dt = A(t) X, under the cost

    J[A] = E|X_T - R X_0|^2 / 2 + lam / 2 * (the integral of |A(t)|^2 over [0, T]).

A network has two forms here. A `Shot` obeys a critical point's law, so one matrix fixes it. A
`Path` has any weights, on a grid.

    critical, branch, scalar, training    the entry points
    problem, point                        their arguments, and their result
    shooting, roots, exponential          shots, and the characteristic equation's roots among them
    paths, guess, descent, curvature      paths, descent among them, and the test for a saddle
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
