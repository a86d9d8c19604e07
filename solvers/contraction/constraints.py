"""The affine sets in which W and V may be confined.

Each set is its member of least norm, `offset`, plus a space of free directions orthogonal to it.
Matrices are flattened row by row here. Only the user's R acts on vec(W), which stacks columns.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space, orth

from solvers import inputs
from solvers.arrays import Array

# Constraints that disagree by less than this, relative to their terms, are taken to be redundant.
AGREEMENT = 1e-10
MAX_COEFFICIENTS = 20_000_000


@dataclass(frozen=True, eq=False)
class AffineSet:
    """Matrices that equal `offset` off the mask, and differ from it orthogonally to `normals`."""

    offset: Array
    mask: NDArray[np.bool_]
    normals: Array  # orthonormal rows, zero off the mask

    @cached_property
    def is_free(self) -> bool:
        return bool(self.mask.all()) and not len(self.normals)

    @cached_property
    def box(self) -> tuple[slice, slice]:
        """The ranges of rows and of columns that hold all the free entries."""
        if not self.mask.any():
            return slice(0), slice(0)
        rows, columns = (slice(at.min(), at.max() + 1) for at in self.mask.nonzero())
        return rows, columns

    def project(self, G: Array) -> Array:
        """The part of G along the free directions."""
        if self.is_free:
            return G
        if not len(self.normals):
            return G * self.mask
        return G * self.mask - (self.normals @ G.ravel() @ self.normals).reshape(G.shape)

    def nearest(self, G: Array) -> Array:
        """The member closest to G."""
        return self.offset + self.project(G)

    def basis(self) -> Array:
        """Orthonormal columns that span the flattened free directions."""
        free = self.mask.ravel()
        entries = np.eye(free.size)[:, free]
        return entries @ null_space(self.normals[:, free]) if len(self.normals) else entries

    def equations(self) -> tuple[Array, Array]:
        """R, with orthonormal rows, and r such that the set is R vec(W) = r."""
        (fixed,) = np.nonzero(~self.mask.ravel())
        _require_small(
            "W_mask, as equations for the paper's iteration,", len(fixed), self.mask.size
        )
        rows = np.vstack([fixed[:, None] == np.arange(self.mask.size), self.normals])
        stacking = np.arange(self.mask.size).reshape(self.mask.shape).ravel(order="F")
        return rows[:, stacking], rows @ self.offset.ravel()

    def subspace(self) -> tuple[Array, Array]:
        """N, with orthonormal columns, and V0 such that the set is V = N V_r + V0."""
        if len(self.normals) or (self.mask != self.mask[:, :1]).any():
            raise ValueError(
                "V_mask fixes single entries of V, which the paper's form V = N V_r + V0 cannot "
                "express. Its iteration and its thresholds do not apply"
            )
        return np.eye(len(self.mask))[:, self.mask[:, 0]], self.offset


@dataclass(frozen=True, eq=False)
class ColumnSpace(AffineSet):
    """Matrices whose columns differ from those of `offset` within the span of N."""

    N: Array

    @cached_property
    def is_free(self) -> bool:
        return self.N.shape[0] == self.N.shape[1]

    def project(self, G: Array) -> Array:
        return self.N @ (self.N.T @ G)

    def basis(self) -> Array:
        return np.kron(self.N, np.eye(self.offset.shape[1]))

    def subspace(self) -> tuple[Array, Array]:
        return self.N, self.offset


def recurrent_set(m: int, theta_W: float, constraint: Any, mask: Any, fixed: Any) -> AffineSet:
    """The matrices W that the arguments W_constraint, W_mask and W_fixed allow."""
    allowed = _entries("W", (m, m), mask, fixed)
    if constraint is not None:
        R, r = inputs.pair("W_constraint", constraint, "(R, r)")
        R = np.atleast_2d(inputs.array("R of W_constraint", R))
        R = inputs.matrix("R of W_constraint", R, (len(R), m * m))
        r = inputs.vector("r of W_constraint", inputs.filled(r, len(R)), len(R), per="row of R")
        by_rows = R.reshape(-1, m, m).transpose(0, 2, 1).reshape(R.shape)
        allowed = _restricted(allowed, by_rows, r, "W_constraint", "W_mask")
    least = np.linalg.norm(allowed.offset)
    if theta_W * least >= 1:
        given = {"W_constraint": constraint, "W_fixed": fixed}
        names = " with ".join(name for name, value in given.items() if value is not None)
        raise ValueError(
            f"{names} leaves the ball: W needs a Frobenius norm below 1/theta_w = "
            f"{1 / theta_W:.6g}, and the least allowed is {least:.6g}"
        )
    return allowed


def input_set(shape: tuple[int, int], subspace: Any, mask: Any, fixed: Any) -> AffineSet:
    """The matrices V that the arguments V_subspace, V_mask and V_fixed allow."""
    allowed = _entries("V", shape, mask, fixed)
    if subspace is None:
        return allowed
    N, V0 = inputs.pair("V_subspace", subspace, "(N, V0)")
    N = inputs.table("N of V_subspace", N)
    N = inputs.matrix("N of V_subspace", N, (shape[0], N.shape[1]))
    N = orth(N / _lengths(N.T))
    V0 = inputs.matrix("V0 of V_subspace", inputs.filled(V0, shape), shape)
    if allowed.is_free:
        return ColumnSpace(V0 - N @ (N.T @ V0), allowed.mask, allowed.normals, N)
    _require_small("V_subspace with V_mask", (shape[0] - N.shape[1]) * shape[1], V0.size)
    across = np.kron(null_space(N.T).T, np.eye(shape[1]))
    scale = np.abs(V0).max()
    return _restricted(allowed, across, across @ V0.ravel(), "V_subspace", "V_mask", scale)


def _entries(letter: str, shape: tuple[int, int], mask: Any, fixed: Any) -> AffineSet:
    free = inputs.mask(f"{letter}_mask", mask, shape)
    offset = np.zeros(shape)
    if fixed is not None:
        if mask is None:
            raise ValueError(f"{letter}_fixed needs {letter}_mask, to say which entries are fixed")
        offset[~free] = inputs.matrix(f"{letter}_fixed", inputs.filled(fixed, shape), shape)[~free]
    return AffineSet(offset, free, np.zeros((0, free.size)))


def _restricted(
    entries: AffineSet, R: Array, r: Array, name: str, mask_name: str, scale: float = 0.0
) -> AffineSet:
    """The members of `entries` that meet R flat(G) = r, where r was rounded at size `scale`."""
    lengths = _lengths(R)
    R, r = R / lengths[:, None], r / lengths
    left, values, right = np.linalg.svd(R * entries.mask.ravel(), full_matrices=False)
    kept = values > AGREEMENT / 100
    normals = right[kept] * entries.mask.ravel()
    missing = r - R @ entries.offset.ravel()
    offset = entries.offset.ravel() + (missing @ left[:, kept] / values[kept]) @ normals
    if np.linalg.norm(R @ offset - r) > AGREEMENT * (scale + np.linalg.norm(offset)):
        other = "itself" if entries.is_free else f"itself or with {mask_name}"
        raise ValueError(f"{name} conflicts with {other}: no matrix meets every equation")
    return AffineSet(offset.reshape(entries.mask.shape), entries.mask, normals)


def _require_small(what: str, equations: int, unknowns: int) -> None:
    if equations * unknowns > MAX_COEFFICIENTS:
        raise ValueError(
            f"{what} needs {equations:,} equations in {unknowns:,} unknowns, and the limit is "
            f"{MAX_COEFFICIENTS:,} coefficients"
        )


def _lengths(rows: Array) -> Array:
    """What to divide rows by, so that their units have no say in the rank."""
    lengths = np.linalg.norm(rows, axis=1)
    return np.where(lengths > 0, lengths, 1.0)
