"""The dense linear algebra that generated models call."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.linalg import lapack

from solvers.arrays import EPS, Array, blocks
from solvers.model import OUTSIDE_DOMAIN, Point

# Below this reciprocal condition number, forming X'X would cost more than half of the digits.
WELL_CONDITIONED = 1e-4
# Compressing costs the square of the columns for each row, where a step costs only the columns.
MAX_COMPRESSED_COLUMNS = 3000
# Woodbury's identity loses this factor in a value, and up to its cube in a gradient.
MAX_CANCELLATION = 100
MAX_DENSE = 5000
# A pivot of Cholesky's factor below this share of its row's length has almost no correct digit.
LOST_PIVOT = 3e-7


class Factored:
    """A square matrix, by Cholesky's factor if it is symmetric and definite, and else by LU."""

    def __init__(self, matrix: Array) -> None:
        self._pivots, self._flipped = None, False
        scale = np.sqrt(abs(matrix.diagonal()))
        self._least_pivots = LOST_PIVOT * scale
        self._is_symmetric = bool(
            (matrix == matrix.T).all()
            or (abs(matrix - matrix.T) <= (16 * EPS * scale)[:, None] * scale).all()
        )
        if self._is_symmetric:
            self._factors, failed = lapack.dpotrf(matrix.T, lower=True)
            if not failed:
                return
        self._factors, self._pivots, singular = lapack.dgetrf(matrix)
        if singular:
            raise np.linalg.LinAlgError("Singular matrix")

    @property
    def T(self) -> "Factored":
        other = object.__new__(Factored)
        vars(other).update(vars(self), _flipped=not self._flipped)
        return other

    def solve(self, right: Array) -> Array:
        if self._pivots is None:
            return lapack.dpotrs(self._factors, right, lower=True)[0]
        return lapack.dgetrs(self._factors, self._pivots, right, self._flipped)[0]

    def inverse(self) -> Array:
        if self._pivots is not None:
            return self.solve(np.eye(len(self._factors)))
        lower = lapack.dpotri(self._factors, lower=True)[0]
        inverse = np.add(lower, lower.T, order="C")
        inverse.flat[:: len(inverse) + 1] /= 2
        return inverse

    def log_determinant(self) -> Any:
        """The logarithm of the determinant's absolute value."""
        return np.log(abs(self._factors.diagonal())).sum() * (2 if self._pivots is None else 1)

    def sign(self) -> Any:
        """The determinant's sign, or 0 if the matrix is symmetric and not clearly definite.

        So a step cannot pass two eigenvalues through zero and stay in a logarithm's domain.
        """
        if self._is_symmetric:
            return np.float64(
                self._pivots is None and (self._factors.diagonal() > self._least_pivots).all()
            )
        swaps = np.count_nonzero(self._pivots != np.arange(len(self._factors)))
        return np.sign(self._factors.diagonal()).prod() * (-1) ** swaps


def plus_diagonal(K: Array, a: Any, D: Any) -> Array:
    """a K + diag(D)."""
    total = np.multiply(K, a, dtype=float)
    total.flat[:: len(total) + 1] += D
    return total


def times_inverse(inverse: Array, K: Array, a: Any, D: Any) -> Array:
    """inverse @ K, for the inverse of a K + diag(D). It takes no product unless a K is tiny."""
    if not a or not abs(1 - inverse.diagonal() * D).min() > 1e-4:
        return inverse @ K
    return plus_diagonal(inverse, -D / a, 1 / a)


def once(compute: Callable[[], Any]) -> Callable[[], Any]:
    """A function that computes its value at the first call. Unlike `cache`, it can be pickled."""
    kept: list[Any] = []

    def value() -> Any:
        if not kept:
            kept.append(compute())
        return kept[0]

    return value


def overflow_raises(function: Callable[..., Any]) -> Callable[..., Any]:
    """Puts a point at which a step overflows outside the domain. The result can be pickled."""

    def guarded(*arguments: Any) -> Any:
        with np.errstate(over="raise"):
            return function(*arguments)

    return guarded


def row_shifts(Z: Array) -> Any:
    """What to subtract from each row so that its exponentials, and their cubes, stay in range."""
    return np.zeros(Z.shape[:-1])[()] if Z.min() > -100 and Z.max() < 100 else Z.max(axis=-1)


def safeguarded(low_rank: Callable, dense: Callable, x: Array, size: int) -> Point:
    """The point by Woodbury's identity, unless that fails there or its two terms nearly cancel."""
    with suppress(*OUTSIDE_DOMAIN):
        point = low_rank(x)
        if point.magnitude < MAX_CANCELLATION * max(abs(point.objective), size):
            return point
    if size > MAX_DENSE:
        raise FloatingPointError("Woodbury's identity is inaccurate, and the matrix is too large")
    return dense(x)


def within(value: Any, *conditions: Any) -> Any:
    """The value, or NaN at a point that is outside the domain since a condition fails."""
    return value if all(conditions) else np.nan


def weighted_gram(X: Array, weights: Any) -> Array:
    """X' diag(weights) X."""
    if np.ndim(weights) == 0:
        return weights * (X.T @ X)
    if X.size < 20_000:
        return (X.T * weights) @ X
    # As the product of one matrix with itself it is half the work, and blocks stay in the cache.
    roots = np.sqrt(weights) if weights.min() >= 0 else None
    gram = np.zeros((X.shape[1],) * 2)
    for rows in blocks(len(X), X.shape[1], entries=max(65_536, 1024 * X.shape[1])):
        scaled = X[rows] * (weights if roots is None else roots)[rows, None]
        gram += scaled.T @ (X[rows] if roots is None else scaled)
    return gram


def compressed(*tables: Array) -> list[Array]:
    """Arrays with fewer rows and the same products A'B: the triangle of their QR factorisation."""
    columns = [A.reshape(len(A), -1) for A in tables]
    ends = np.cumsum([A.shape[1] for A in columns])
    if not 2 * ends[-1] <= len(tables[0]) or ends[-1] > MAX_COMPRESSED_COLUMNS:
        return list(tables)
    gram = np.zeros((ends[-1], ends[-1]))
    places = [slice(end - A.shape[1], end) for A, end in zip(columns, ends, strict=True)]
    for k, (A, rows) in enumerate(zip(columns, places, strict=True)):
        for B, cols in zip(columns[k:], places[k:], strict=True):
            gram[rows, cols] = A.T @ B
    R, failed = lapack.dpotrf(gram)
    sizes = np.sqrt(gram.diagonal())
    in_range = sizes.min() > 1e-140 and sizes.max() < 1e140
    if failed or not in_range or not lapack.dtrcon(R / sizes)[0] > WELL_CONDITIONED:
        R = np.empty((0, ends[-1]))
        for rows in blocks(len(tables[0]), ends[-1], entries=max(2**18, 8 * ends[-1] ** 2)):
            R = np.linalg.qr(np.vstack([R, np.hstack([A[rows] for A in columns])]), mode="r")
    pairs = zip(tables, places, strict=True)
    return [np.ascontiguousarray(R[:, cols]).reshape(-1, *A.shape[1:]) for A, cols in pairs]
