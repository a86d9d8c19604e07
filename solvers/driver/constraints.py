"""The normals of the constraints at a point, and Newton's method for returning to them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.linalg import lapack

from solvers.arrays import Array, norm
from solvers.conjugate_gradients import Operator, conjugate_gradients
from solvers.model import Point, Slopes

# A normal within this angle of the span of the others is redundant.
DEPENDENT = 1e-11
# Violations as shares of a constraint's terms: what is aimed at, and what rounding may leave.
MET, NEARLY_MET = 1e-14, 1e-11
# The Jacobian is factored if that takes at most about this many operations.
MAX_FACTORING = 2e6
MAX_GRAM_ROWS = 3000
TINY = 1e-300


class Normals(ABC):
    """Least-squares problems in the Jacobian J, whose rows may be dependent, in some metric."""

    @abstractmethod
    def multipliers(self, gradient: Array) -> Array:
        """The multipliers that make gradient + J' multipliers shortest."""

    @abstractmethod
    def correction(self, violation: Array) -> Array:
        """The shortest step with J step = -violation."""

    @abstractmethod
    def reach(self, sizes: Array) -> Array:
        """About how far each constraint moves when the unknowns move by these sizes."""


class FactoredNormals(Normals):
    """A pivoted QR factorisation of J', for unknowns that are measured in units of `scale`."""

    def __init__(self, J: Array, scale: Array, with_tangents: bool = False) -> None:
        self.J, self.scale = J, scale
        scaled = J * scale
        self.lengths = np.sqrt(np.einsum("ij,ij->i", scaled, scaled))
        self.lengths[self.lengths == 0] = 1
        scaled /= self.lengths[:, None]
        qr, order, tau, _, _ = lapack.dgeqp3(scaled.T, overwrite_a=True)
        rank = self.rank = int(np.count_nonzero(abs(qr.diagonal()) > DEPENDENT))
        self.rows, self.R = order[:rank] - 1, qr[:rank, :rank]
        Q = np.zeros((len(scale), len(scale) if with_tangents else rank), order="F")
        Q[:, :rank] = qr[:, :rank]
        if rank:
            Q = lapack.dorgqr(Q, tau[:rank], 32 * len(scale), overwrite_a=True)[0]
        elif with_tangents:
            Q = np.eye(len(scale))
        self.Q, self.tangents = Q[:, :rank], Q[:, rank:]

    def multipliers(self, gradient: Array) -> Array:
        multipliers = np.zeros(len(self.J))
        if self.rank:
            multipliers[self.rows] = lapack.dtrtrs(self.R, (self.scale * gradient) @ self.Q)[0]
        return multipliers / -self.lengths

    def correction(self, violation: Array) -> Array:
        if not self.rank:
            return np.zeros_like(self.scale)
        along = lapack.dtrtrs(self.R, (violation / -self.lengths)[self.rows], trans=1)[0]
        return self.scale * (self.Q @ along)

    def reach(self, sizes: Array) -> Array:
        return abs(self.J) @ sizes + TINY


class ImplicitNormals(Normals):
    """Solves with J P J' from products alone, where `inverse_metric` is P.

    Conjugate gradients serve until they have cost as many products as forming that matrix does.
    For a `few` constraints it is formed at once. If it is diagonal, as it is where each constraint
    has unknowns of its own, two products find it.
    """

    def __init__(self, slopes: Slopes, count: int, inverse_metric: Operator, few: int = 8) -> None:
        assert slopes.forward and slopes.backward
        self.forward, self.backward = slopes.forward, slopes.backward
        self.inverse_metric, self.count = inverse_metric, count
        self.budget = count if count > few else 0
        self._factored: tuple[Array, Array, Array] | None = None
        self.diagonal = self._as_diagonal() if count > 8 else None

    def multipliers(self, gradient: Array) -> Array:
        return -self._solve(self.forward(self.inverse_metric(gradient)))

    def correction(self, violation: Array) -> Array:
        return self.inverse_metric(self.backward(-self._solve(violation)))

    def reach(self, sizes: Array) -> Array:
        return abs(self.forward(sizes)) + abs(self.forward(sizes * noise(len(sizes))[0])) + TINY

    def _gram_product(self, vector: Array) -> Array:
        return self.forward(self.inverse_metric(self.backward(vector)))

    def _as_diagonal(self) -> Array | None:
        diagonal, probe = self._gram_product(np.ones(self.count)), noise(self.count)[0]
        if not diagonal.min() > 0:
            return None
        error = abs(self._gram_product(probe) / diagonal - probe).max()
        return diagonal if error < 1e-13 else None

    def _solve(self, rhs: Array) -> Array:
        if self.diagonal is not None:
            return rhs / self.diagonal
        if self.budget > 0:
            solution = conjugate_gradients(self._gram_product, rhs, None, 1e-12, self.budget)
            if self.count > MAX_GRAM_ROWS:
                return solution.step
            self.budget = self.budget - solution.products if solution.converged else 0
            if solution.converged:
                return solution.step
        if self._factored is None:
            gram = columns(self._gram_product, self.count)
            scale = np.where(gram.diagonal() > 0, gram.diagonal(), 1) ** -0.5
            factor, order, rank, _ = lapack.dpstrf(gram * scale * scale[:, None], tol=1e-13)
            rows = order[:rank] - 1
            self._factored = np.asfortranarray(factor[:rank, :rank]), rows, scale[rows]
        factor, rows, scale = self._factored
        result = np.zeros(self.count)
        if len(rows):
            result[rows] = scale * lapack.dpotrs(factor, scale * rhs[rows])[0]
        return result


def normals_of(slopes: Slopes, count: int, scale: Array) -> Normals:
    """The normals of `count` constraints, for unknowns that are measured in units of `scale`."""
    squared = scale * scale
    implicit = ImplicitNormals(slopes, count, lambda vector: squared * vector)
    if implicit.diagonal is None and count * count * len(scale) <= MAX_FACTORING:
        return FactoredNormals(jacobian(slopes, count), scale)
    return implicit


def jacobian(slopes: Slopes, count: int) -> Array:
    assert slopes.backward
    return slopes.jacobian() if slopes.jacobian else columns(slopes.backward, count)


def columns(product: Operator, count: int) -> Array:
    """The images of the unit vectors, one in each row."""
    return np.array([product(unit) for unit in np.eye(count)])


@lru_cache(maxsize=4)
def noise(size: int) -> Array:
    """Four fixed rows of standard normal numbers."""
    return np.random.default_rng(0).standard_normal((4, size))


def typical(sizes: Array) -> float:
    """A size to allow every unknown, since a constraint such as x = 0 has no terms of its own."""
    return 1e-2 * norm(sizes) / math.sqrt(len(sizes))


def restore(
    at: Callable[[Array], Point],
    x: Array,
    normals: Normals,
    renewed: Callable[[Point], Normals] | None,
    reach: Array,
    level: Array | float,
) -> tuple[Array, Point] | None:
    """The nearby point at which the constraints equal `level`, unless x is too far from it.

    The normals of the last point are kept while they work well, and are then `renewed`.
    """
    point = at(x)
    previous = math.inf
    while True:
        violation = point.constraints - level
        error = float((abs(violation) / (point.constraint_magnitudes + reach)).max())
        if error <= MET or 0.5 * previous < error <= NEARLY_MET:
            return x, point
        if not error < 0.99 * previous:
            return None
        if renewed and error > min(1e-2, max(1e-3 * previous, 1e-9)):
            normals = renewed(point)
        x, previous = x + normals.correction(violation), error
        point = at(x)
