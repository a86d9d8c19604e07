"""From formulas to NumPy source: matrix-level, in the formula's own symbols.

A formula passes through these in turn:

    kernel, signature, names    the function's arguments, and their shapes
    structure, stable           rewrites into a cheaper or safer formula
    lowering                    each node to code, by its operator's rule, or through `products`
                                  in the order that `ordering` plans
    ranges, members             the same for a sum over an index, and a family's stacked array
    program                     that code as lines, with shared parts computed once
    source, runtime             the text of a function or a module, and the helpers that it calls
    wide, precise               further runs, where doubles overflow or `cancellation` is found
    complexes                   in place of `structure` to `program`, for a complex formula

`functions` compiles the text at once. `regeneration` writes it out, for all that `registry` finds.
"""

from derivations.codegen.functions import compile_kernel, to_numpy
from derivations.codegen.kernel import Kernel, RowSum
from derivations.codegen.regeneration import RegenerationError, regenerate
from derivations.codegen.registry import Kernels
from derivations.codegen.source import module_source

__all__ = [
    "Kernel",
    "Kernels",
    "RegenerationError",
    "RowSum",
    "compile_kernel",
    "module_source",
    "regenerate",
    "to_numpy",
]
