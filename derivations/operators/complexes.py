"""Complex matrices, and SymPy's words for them. Their code is in `codegen/complexes.py`."""

from typing import Any

import numpy as np
import sympy as sp

from derivations.operators.record import Missing, Operator, mp

_REAL_ONLY = Missing(
    "it is complex, and derivatives and kernels are real. Papers differ by a conjugate and a "
    "factor 2 on what a complex gradient is, so write the formula in real and imaginary parts"
)


class ComplexMatrix(sp.MatrixSymbol):
    """A matrix symbol with complex entries: `A.H` is its adjoint, and `A.T` its plain transpose."""

    H = property(sp.Adjoint)


def is_complex_word(part: sp.Basic) -> bool:
    """Whether this part of a formula, by itself, shows that the formula is a complex one."""
    if isinstance(part, sp.Symbol | sp.Indexed):
        return bool(part.is_complex and not part.is_real)
    return isinstance(part, (*_VALUES, sp.re))


def _entrywise(function: Any) -> Any:
    return lambda node, at: np.frompyfunc(function, 1, 1)(at(node.args[0]))


_VALUES = {
    sp.Adjoint: lambda A, at: _entrywise(mp.conj)(A, at).T,
    sp.adjoint: _entrywise(mp.conj),
    sp.conjugate: _entrywise(mp.conj),
    sp.im: _entrywise(mp.im),
    type(sp.I): lambda *_: mp.mpc(0, 1),
    ComplexMatrix: _REAL_ONLY,
}
OPERATORS = [
    Operator(kind, _REAL_ONLY, _REAL_ONLY, _REAL_ONLY, _REAL_ONLY, value)
    for kind, value in _VALUES.items()
]
