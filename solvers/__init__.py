"""Numerical solvers, driven by kernels that are generated from the derivations."""

from solvers.errors import ConvergenceError

__all__ = [
    "ConvergenceError",
]
