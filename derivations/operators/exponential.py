"""The matrix exponential and its derivative."""

from typing import Any

import numpy as np
from sympy import MatrixExpr

from derivations.operators import arrays, build, record
from derivations.operators.algebra import commute
from derivations.operators.build import Inert, mul, transpose
from derivations.operators.record import Operator, from_operands, mp


class MatrixExp(Inert):
    """The matrix exponential."""

    commutes_with_transpose = True
    shape = property(lambda self: self.args[0].shape)


class ExpDerivative(Inert):
    """`ExpDerivative(A, E)`: the derivative of the matrix exponential at A in the direction E."""

    shape = property(lambda self: self.args[0].shape)


def expm(A: MatrixExpr) -> MatrixExpr:
    """The matrix exponential of A."""
    build.require_square(A, "exponential")
    return MatrixExp(A)


def _derivative(A: MatrixExpr, E: MatrixExpr) -> MatrixExpr:
    return mul(E, MatrixExp(A)) if commute(A, E) else ExpDerivative(A, E)


def _as_block(A: MatrixExpr, E: MatrixExpr) -> MatrixExpr:
    """The derivative, as the upper right block of one exponential (Van Loan)."""
    doubled = MatrixExp(build.blocks([[A, E], [build.zero_like(A), A]]))
    top, right = (build.selector(2 * A.rows, start, A.rows) for start in (0, A.rows))
    return mul(transpose(top), doubled, right)


def _value(A: Any, at: Any) -> Any:
    value = np.array(mp.expm(A).tolist())
    # Scaling and squaring rounds many times over, and each squaring doubles the error so far.
    growth = max(1, mp.mnorm(A, 1) / 4)
    return at.rounded(value, 32 * growth * np.abs(value).max())


def _derivative_value(node: ExpDerivative, at: Any) -> Any:
    A, E = (np.array(at.whole(arg).tolist()) for arg in node.args)
    return _value(mp.matrix(np.block([[A, E], [0 * A, A]]).tolist()), at)[: len(A), len(A) :]


OPERATORS = [
    Operator(
        MatrixExp,
        tidy=from_operands(expm),
        differential=lambda A, d: _derivative(A.args[0], d(A.args[0])),
        adjoint=lambda A, G, d: [(A.args[0], _derivative(transpose(A.args[0]), G))],
        code=lambda A, lower: arrays.entire("scipy.linalg.expm({})", lower(A.args[0])),
        value=lambda A, at: _value(at.whole(A.args[0]), at),
    ),
    Operator(
        ExpDerivative,
        tidy=record.unchanged,
        differential=lambda A, d: d(_as_block(*A.args)),
        adjoint=lambda A, G, d: [(_as_block(*A.args), G)],
        code=lambda A, lower: arrays.entire(
            "scipy.linalg.expm_frechet({}, {}, compute_expm=False)", *map(lower, A.args)
        ),
        value=_derivative_value,
    ),
]
