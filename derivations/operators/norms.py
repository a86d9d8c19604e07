"""Norms of matrices."""

from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, MatrixExpr

from derivations.operators import arrays, build, record
from derivations.operators.arrays import Value
from derivations.operators.build import add, indicator, is_matrix, mul
from derivations.operators.record import Missing, Operator, mp


class Norm(build.InertScalar):
    """A norm of a matrix."""

    is_nonnegative = True


class FrobeniusNorm(Norm):
    """The root of the sum of the squared entries."""


class SpectralNorm(Norm):
    """The largest singular value."""


def norm(X: MatrixExpr) -> Expr:
    """The Frobenius norm, which for a vector is the Euclidean norm."""
    return FrobeniusNorm(sp.sympify(X))


def spectral_norm(X: MatrixExpr) -> Expr:
    """The largest singular value."""
    return SpectralNorm(sp.sympify(X))


def condition_number(A: MatrixExpr) -> Expr:
    """The condition number in the spectral norm."""
    return spectral_norm(A) * spectral_norm(sp.Inverse(A))


def _with_unit_vectors(product: Expr) -> Expr:
    """Take A / norm(A) for 0 at A = 0, where it is a subgradient of the norm."""
    if not isinstance(product, sp.MatMul):
        return product
    coefficient, factors = build.split(product)

    def masked(term: Expr) -> Expr:
        for size, k in (f.as_base_exp() for f in sp.Mul.make_args(term)):
            divides = isinstance(size, FrobeniusNorm) and k.is_Number and -1 <= k < 0
            if divides and {*build.split(size.args[0])[1]} <= {*factors}:
                return indicator(sp.Ne(size, 0)) * term
        return term.func(*map(masked, term.args)) if term.is_Add or term.is_Mul else term

    return mul(masked(coefficient), *factors)


def _tidy(node: Norm, visit: Any) -> Expr:
    A = visit(node.args[0])
    A = A if is_matrix(A) else mul(A, sp.Identity(1))
    return FrobeniusNorm(A) if 1 in A.shape else node.func(A)


def _frobenius_code(node: FrobeniusNorm, lower: Any) -> Value:
    entries = lower.nonzero_entries(node.args[0])
    return arrays.entrywise("np.sqrt({})", arrays.inner(entries, entries))


REWRITES = [_with_unit_vectors]
OPERATORS = [
    Operator(
        FrobeniusNorm,
        tidy=_tidy,
        differential=lambda x, d: build.inner(x.args[0], d(x.args[0])) / x,
        adjoint=lambda x, g, d: [
            (x.args[0], mul(add(*(h / x for h in sp.Add.make_args(g))), x.args[0]))
        ],
        code=_frobenius_code,
        value=lambda x, at: mp.norm(np.ravel(at.operand(x.args[0]))),
    ),
    record.by_partials(
        SpectralNorm,
        tidy=_tidy,
        partials=Missing("its derivative needs singular vectors"),
        code=lambda x, lower: arrays.measured("np.linalg.matrix_norm({}, ord=2)", lower(x.args[0])),
        value=lambda x, at: max(mp.svd(at.whole(x.args[0]), compute_uv=False)),
    ),
]
