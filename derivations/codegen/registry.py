"""The modules of `solvers.generated`, and where their kernels are declared."""

from dataclasses import dataclass
from importlib import import_module

from derivations.codegen.kernel import Kernel

# Each declaring module has a function `kernels()`, and a docstring whose first line is reused.
MODULES: dict[str, str] = {
    "activations": "derivations.contraction.activation_kernels",
    "iteration": "derivations.contraction.iteration_kernels",
    "newton": "derivations.contraction.newton_kernels",
    "state": "derivations.contraction.state_kernels",
    "linear_networks": "derivations.linear_networks.kernels",
}


@dataclass(frozen=True)
class KernelModule:
    name: str
    doc: str
    kernels: list[Kernel]


def load(name: str) -> KernelModule:
    """Run the derivations behind one generated module."""
    module = import_module(MODULES[name])
    return KernelModule(name, (module.__doc__ or name).splitlines()[0], module.kernels())
