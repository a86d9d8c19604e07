"""Numerical solvers, driven by kernels that are generated from the derivations."""

from solvers.contraction import Fit, calibrate, layered, thresholds
from solvers.errors import ConvergenceError
from solvers.linear_networks import (
    critical_point,
    fit_samples,
    follow_branch,
    scalar_critical_points,
    train,
)

__all__ = [
    "ConvergenceError",
    "Fit",
    "calibrate",
    "critical_point",
    "fit_samples",
    "follow_branch",
    "layered",
    "scalar_critical_points",
    "thresholds",
    "train",
]
