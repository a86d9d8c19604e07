"""The rank, the semidefinite root, the extreme eigenvalues and the nuclear norm."""

from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, MatrixExpr

from derivations.operators import arrays, build, record
from derivations.operators.build import Inert, InertScalar, add, mul, transpose
from derivations.operators.norms import Norm
from derivations.operators.pseudoinverse import is_visible, rank_value
from derivations.operators.record import Missing, Operator, from_operands, mp


class Rank(InertScalar):
    """The number of independent columns."""

    is_nonnegative = True


class NuclearNorm(Norm):
    """The sum of the singular values."""


class LargestEigenvalue(InertScalar):
    """The largest eigenvalue of a symmetric matrix."""


class LeastEigenvalue(InertScalar):
    """The least eigenvalue of a symmetric matrix."""


class _SameShape(Inert):
    shape = property(lambda self: self.args[0].shape)


class SemidefiniteRoot(_SameShape):
    """The positive semidefinite square root."""


class RootDerivative(_SameShape):
    """`RootDerivative(R, E)`: the X with RX + XR = E, which is the slope of the root at R^2."""


class PolarFactor(_SameShape):
    """UV' from the singular vectors whose values are not 0: a subgradient of the nuclear norm."""


class TopProjector(_SameShape):
    """The mean of vv' over the largest eigenvalue's eigenvectors: one of its subgradients."""


def _matrix(A: Any, name: str, square: bool = False) -> MatrixExpr:
    if not getattr(A, "is_Matrix", False):
        raise TypeError(f"{name} needs a matrix, and got {A!r}")
    if square:
        build.require_square(A, name)
    return sp.sympify(A)


def rank(A: MatrixExpr) -> Expr:
    """The rank of a matrix."""
    return Rank(_matrix(A, "rank"))


def nuclear_norm(A: MatrixExpr) -> Expr:
    """The sum of the singular values."""
    return NuclearNorm(_matrix(A, "nuclear_norm"))


def eig_max(A: MatrixExpr) -> Expr:
    """The largest eigenvalue of a symmetric matrix."""
    return LargestEigenvalue(_matrix(A, "eig_max", square=True))


def eig_min(A: MatrixExpr) -> Expr:
    """The least eigenvalue of a symmetric matrix."""
    return LeastEigenvalue(_matrix(A, "eig_min", square=True))


def sqrtm(A: MatrixExpr) -> MatrixExpr:
    """The positive semidefinite square root of a positive semidefinite matrix."""
    return SemidefiniteRoot(_matrix(A, "sqrtm", square=True))


def _polar_value(node: Expr, at: Any) -> Any:
    count = rank_value(node.args[0], at)
    U, _, Vt = (np.array(part.tolist()) for part in mp.svd(at.whole(node.args[0])))
    return U[:, :count] @ Vt[:count] + mp.zero


def _eigen(A: MatrixExpr, at: Any) -> tuple[Any, Any]:
    """The eigenvalues in rising order, and the eigenvectors as columns."""
    if is_visible(np.abs(at(A) - np.conj(at(A)).T).max(), A, at):
        raise record.OutsideDomainError(f"{A} is not symmetric")
    M = at.whole(A)
    values, vectors = mp.eigh((M + M.H) / 2)
    return np.ravel(values.tolist()), np.array(vectors.tolist())


def _root_value(node: Expr, at: Any) -> Any:
    values, V = _eigen(node.args[0], at)
    values = [value * is_visible(value, node.args[0], at) for value in values]
    if values[0] < 0 and at.noise is None:
        raise record.OutsideDomainError(f"{node.args[0]} is not positive semidefinite")
    return V * [mp.sqrt(abs(value)) for value in values] @ np.conj(V).T


def _root_derivative_value(node: Expr, at: Any) -> Any:
    values, V = _eigen(node.args[0], at)
    return V @ (V.T @ at.operand(node.args[1]) @ V / np.add.outer(values, values)) @ V.T


def _projector_value(node: Expr, at: Any) -> Any:
    values, V = _eigen(node.args[0], at)
    top = V[:, [not is_visible(values[-1] - value, node.args[0], at) for value in values]]
    return top @ top.T / top.shape[1]


def _second_derivative(X: RootDerivative, d: Any) -> MatrixExpr:
    R, E = X.args
    return RootDerivative(R, add(d(E), mul(-1, d(R), X), mul(-1, X, d(R))))


def _second_adjoint(X: RootDerivative, G: MatrixExpr, d: Any) -> record.Adjoints:
    R, E = X.args
    H = RootDerivative(R, G)
    return [(E, H), (R, add(mul(-1, H, transpose(X)), mul(-1, transpose(X), H)))]


def _measure(construct: Any, kind: type, slope: Any, template: str, value: Any) -> Operator:
    """A scalar function of a matrix A, whose gradient is `slope(A)`."""
    return Operator(
        kind,
        tidy=lambda x, visit: construct(mul(visit(x.args[0]), sp.Identity(x.args[0].cols))),
        differential=lambda x, d: build.inner(slope(x.args[0]), d(x.args[0])),
        adjoint=lambda x, g, d: [(x.args[0], mul(g, slope(x.args[0])))],
        code=lambda x, lower: arrays.measured(template, lower(x.args[0])),
        value=value,
    )


def _whole(template: str) -> Any:
    return lambda node, lower: arrays.entire(template, *map(lower, node.args))


_NOT_TWICE = Missing("only first derivatives are known")
OPERATORS = [
    _measure(
        rank,
        Rank,
        build.zero_like,
        "np.float64(np.linalg.matrix_rank({}))",
        lambda x, at: mp.mpf(rank_value(x.args[0], at)),
    ),
    _measure(
        nuclear_norm,
        NuclearNorm,
        PolarFactor,
        "np.linalg.matrix_norm({}, ord='nuc')",
        lambda x, at: sum(mp.svd(at.whole(x.args[0]), compute_uv=False)),
    ),
    _measure(
        eig_max,
        LargestEigenvalue,
        TopProjector,
        "np.linalg.eigvalsh(as_symmetric({})).max(-1)",
        lambda x, at: _eigen(x.args[0], at)[0][-1],
    ),
    _measure(
        eig_min,
        LeastEigenvalue,
        lambda A: TopProjector(mul(-1, A)),
        "np.linalg.eigvalsh(as_symmetric({})).min(-1)",
        lambda x, at: _eigen(x.args[0], at)[0][0],
    ),
    Operator(
        SemidefiniteRoot,
        tidy=from_operands(sqrtm),
        differential=lambda R, d: RootDerivative(R, d(R.args[0])),
        adjoint=lambda R, G, d: [(R.args[0], RootDerivative(R, G))],
        code=_whole("semidefinite_root({})"),
        value=_root_value,
    ),
    Operator(
        RootDerivative,
        tidy=record.unchanged,
        differential=_second_derivative,
        adjoint=_second_adjoint,
        code=_whole("root_derivative({}, {})"),
        value=_root_derivative_value,
    ),
    *(
        Operator(kind, record.unchanged, _NOT_TWICE, _NOT_TWICE, _whole(template), value)
        for kind, template, value in [
            (PolarFactor, "polar_factor({})", _polar_value),
            (TopProjector, "top_projector({})", _projector_value),
        ]
    ),
]
