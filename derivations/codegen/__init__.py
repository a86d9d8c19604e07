"""From formulas to NumPy source: matrix-level, in the formula's own symbols."""

from derivations.codegen.functions import compile_kernel, to_numpy
from derivations.codegen.kernel import Kernel, RowSum
from derivations.codegen.regeneration import RegenerationError, regenerate
from derivations.codegen.source import module_source

__all__ = [
    "Kernel",
    "RegenerationError",
    "RowSum",
    "compile_kernel",
    "module_source",
    "regenerate",
    "to_numpy",
]
