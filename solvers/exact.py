"""Closed forms for a block with orthonormal columns, and for one with a weight on each entry."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

import numpy as np
from scipy import linalg
from scipy.linalg import lapack
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from solvers.arrays import Array
from solvers.blocks import Chain, Term, small_sum
from solvers.conjugate_gradients import Operator
from solvers.factored import WELL_CONDITIONED

# Lanczos's method is tried above the first size, and is the only one above the second.
LANCZOS_SIZE, MAX_DENSE_SIZE = 150, 2000


def root_of(*chain: Array) -> Array:
    """A matrix W with W'BW = I, for the product B of the factors."""
    if len(chain[0]) > MAX_DENSE_SIZE:
        raise np.linalg.LinAlgError("the block is too large to solve directly")
    B = _applied(chain, np.eye(len(chain[0])))
    factor, failed = lapack.dpotrf(B)
    sizes = np.sqrt(abs(B.diagonal()))
    if failed or not (abs(B - B.T) <= 1e-13 * np.outer(sizes, sizes)).all():
        raise np.linalg.LinAlgError("the metric is not symmetric and definite")
    if not lapack.dtrcon(factor / sizes)[0] > WELL_CONDITIONED:
        raise np.linalg.LinAlgError("the metric is too near to singular")
    return lapack.dtrtri(factor)[0]


def polar(X: Array, root: Array | None = None) -> Array:
    """The Q with Q'Q = I, or Q'BQ = I for the `root_of` B, at which tr(Q'X) is greatest."""
    if root is not None:
        return root @ polar(root.T @ X)
    if X.ndim < 2:
        return X / np.linalg.norm(X)
    if len(X) < X.shape[1] or not np.isfinite(X).all():
        raise np.linalg.LinAlgError("no matrix with orthonormal columns is near")
    left, _, right, _ = lapack.dgesdd(X, full_matrices=False)
    return left @ right


def unit_rows(X: Array) -> Array:
    """The nearest matrix whose rows have length 1."""
    return X / np.sqrt(np.einsum("ij,ij->i", X, X))[:, None]


def extreme_axes(terms: Sequence[Term], rows: int, cols: int, root: Array | None = None) -> Array:
    """The X with X'X = I at which a form is least, whose gradient is the sum of these c A X B.

    All B are one matrix or its transpose. With the `root_of` a metric, X is orthonormal in that.
    """
    if root is not None:
        return root @ extreme_axes([(c, [root.T, *A, root], B) for c, A, B in terms], rows, cols)
    if rows < cols:
        raise np.linalg.LinAlgError("so many columns cannot be orthonormal")
    B = _applied(terms[0][2], np.eye(cols))
    if not abs(B - B.T).max() <= 1e-12 * abs(B).max():
        raise np.linalg.LinAlgError("the form is not an eigenvalue problem")
    weights, turn = np.linalg.eigh(B + B.T)

    def product(X: Array) -> Array:
        return np.add.reduce([c * _applied(chain, X) for c, chain, _ in terms])

    # The largest weights go with the lowest eigenvalues, and the negative ones with the highest.
    negative = int((weights < 0).sum())
    axes = [_lowest(lambda X: -product(X), rows, negative), _lowest(product, rows, cols - negative)]
    return np.hstack([axes[0], axes[1][:, ::-1]]) @ turn.T


def by_rows(plain: Sequence[Term], weighted: Term, W: Array, C: Array) -> Array:
    """The X at which s (W * (X A)) B, for `weighted` = (s, A, B), and the terms c X D add to C."""
    scale, A, B = weighted
    identity = np.eye(C.shape[1])
    left, right = _applied([M.T for M in A[::-1]], scale * identity), _applied(B, identity)
    matrices = W @ (right[:, :, None] * left[:, None]).reshape(len(left), -1)
    matrices += small_sum([(c, D) for c, _, D in plain], len(identity)).T.ravel()
    return np.linalg.solve(matrices.reshape(-1, *identity.shape), C[:, :, None])[:, :, 0]


def _applied(chain: Chain, X: Array) -> Array:
    return reduce(lambda Y, A: A @ Y if A.ndim == 2 else (A * Y.T).T, chain[::-1], X)


def _lowest(product: Operator, size: int, count: int) -> Array:
    """The eigenvectors of the lowest eigenvalues, in rising order."""
    if not count:
        return np.empty((size, 0))
    if size > max(LANCZOS_SIZE, 10 * count):
        with suppress(ArpackError):
            values, axes = _lanczos(product, size, count, 1e-11)
            # It can skip a copy of a repeated eigenvalue, so look again with these lifted away.
            lift = 2 * abs(values).max()
            (following,), _ = _lanczos(
                lambda x: product(x) + lift * (axes @ (x @ axes)), size, 1, 1e-6
            )
            if following >= values[-1] - 1e-10 * lift:
                return axes
    if size > MAX_DENSE_SIZE:
        raise np.linalg.LinAlgError("the block is too large to solve directly")
    return linalg.eigh(product(np.eye(size)), subset_by_index=(0, count - 1))[1]


def _lanczos(product: Operator, size: int, count: int, tol: float) -> tuple[Array, Array]:
    start = np.random.default_rng([count, round(1 / tol)]).standard_normal(size)
    operator = LinearOperator((size, size), product, dtype=float)
    return eigsh(operator, count, which="SA", v0=start, maxiter=20, tol=tol)
