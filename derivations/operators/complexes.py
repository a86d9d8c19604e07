"""Complex matrices, and SymPy's words for them. Claims take them, and real formulas refuse them."""

from typing import Any

import numpy as np
import sympy as sp

from derivations.operators.record import Missing, Operator, mp

_REAL_ONLY = Missing("it is complex, and derivatives are taken over the real numbers")


class ComplexMatrix(sp.MatrixSymbol):
    """A matrix symbol with complex entries: `A.H` is its adjoint, and `A.T` its plain transpose."""

    H = property(sp.Adjoint)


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
OPERATORS = [Operator(kind, *[_REAL_ONLY] * 4, value) for kind, value in _VALUES.items()]
