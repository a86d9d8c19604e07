"""Matrices that depend on time or on chance, from the family that defines them."""
# ruff: noqa: F401

from derivations.operators.processes import (
    Expectation,
    Path,
    PathAt,
    RandomMatrix,
    Rate,
    Time,
    expectation,
)
