"""The generated module of the linear networks' solver."""

from derivations.codegen import Kernels
from derivations.linear_networks import kernels

PROBLEMS = {"linear_networks": Kernels(kernels.__doc__, kernels.kernels)}
