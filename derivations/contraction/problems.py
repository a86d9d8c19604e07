"""The generated modules of the contraction paper's solver."""

from derivations.codegen import Kernels
from derivations.contraction import (
    activation_kernels,
    iteration_kernels,
    newton_kernels,
    state_kernels,
)

PROBLEMS = {
    "activations": Kernels(activation_kernels.__doc__, activation_kernels.kernels),
    "iteration": Kernels(iteration_kernels.__doc__, iteration_kernels.kernels),
    "newton": Kernels(newton_kernels.__doc__, newton_kernels.kernels),
    "state": Kernels(state_kernels.__doc__, state_kernels.kernels),
}
