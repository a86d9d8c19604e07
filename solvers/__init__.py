"""Numerical solvers, driven by kernels that are generated from the derivations."""
