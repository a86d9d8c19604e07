"""The Moore-Penrose inverse. Its derivatives hold where the rank is constant."""

from math import prod
from typing import Any

import numpy as np
from sympy import Expr, Identity, MatAdd, MatMul, MatrixExpr

from derivations.operators import arrays
from derivations.operators.build import Inert, add, mul, transpose
from derivations.operators.record import Operator, from_operands, mp


class Pseudoinverse(Inert):
    """The Moore-Penrose inverse."""

    commutes_with_transpose = True
    shape = property(lambda self: self.args[0].shape[::-1])


def pinv(A: MatrixExpr) -> MatrixExpr:
    """The Moore-Penrose inverse of a matrix of any shape and rank."""
    if not getattr(A, "is_Matrix", False):
        raise TypeError(f"pinv needs a matrix, and got {A!r}")
    return Pseudoinverse(A)


def _derivative(P: Pseudoinverse, E: MatrixExpr) -> MatrixExpr:
    """The formula of Golub and Pereyra. At the transpose of P it is its own adjoint."""
    (A,), Pt, Et = P.args, transpose(P), transpose(E)
    left, right = add(Identity(A.rows), mul(-1, A, P)), add(Identity(A.cols), mul(-1, P, A))
    return add(mul(-1, P, E, P), mul(P, Pt, Et, left), mul(right, Et, Pt, P))


def _code(A: arrays.Value) -> arrays.Value:
    A = arrays.filled(A, A.batch + "rc")
    code = arrays.Code("np.linalg.pinv({}, rtol=None)", A.code)
    return arrays.reshaped(arrays.Value(code, A.axes, A.cols, A.rows), A.cols, A.rows)


def _magnitude(A: Expr, at: Any) -> Any:
    """About how large the entries would be if nothing in them cancelled."""
    if isinstance(A, MatAdd | MatMul):
        return (sum if isinstance(A, MatAdd) else prod)(_magnitude(part, at) for part in A.args)
    return np.max(np.abs(at(A)))


def is_visible(value: Any, A: MatrixExpr, at: Any) -> bool:
    """Whether a value that comes from A is more than mpmath's own rounding."""
    return bool(abs(value) > mp.eps**0.7 * _magnitude(A, at))


def rank_value(A: MatrixExpr, at: Any) -> int:
    """The rank at the exact inputs, which rounding them would raise."""
    values = mp.svd(mp.matrix(at(A).tolist()), compute_uv=False)
    return sum(is_visible(value, A, at) for value in values)


def _value(P: Pseudoinverse, at: Any) -> Any:
    rank = rank_value(P.args[0], at)
    U, values, Vt = (np.array(part.tolist()) for part in mp.svd(at.whole(P.args[0])))
    return np.conj(U[:, :rank] @ (Vt[:rank] / values[:rank]) + mp.zero).T


OPERATORS = [
    Operator(
        Pseudoinverse,
        tidy=from_operands(pinv),
        differential=lambda P, d: _derivative(P, d(P.args[0])),
        adjoint=lambda P, G, d: [(P.args[0], _derivative(transpose(P), G))],
        code=from_operands(_code),
        value=_value,
    )
]
