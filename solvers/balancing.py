"""Rescaling the factors of a product U V', which alternating closed forms do only slowly."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import lapack

from solvers.arrays import Array
from solvers.layout import Layout


def balanced(
    U: Array, V: Array, a: float, b: float, turned: Sequence[bool], fixed: Array | None = None
) -> list[Array]:
    """Factors of U V' with less a |U|^2 + b |V|^2, each transposed if it is `turned`.

    `fixed` is a product E V that must stay as it is. Without one, the sum is the least.
    """
    if a > 0 and b > 0:
        U, V = _balanced(U, V, a, b) if fixed is None else _keeping(U, V, a, b, fixed)
    return [A.T if turn else A for A, turn in zip((U, V), turned, strict=True)]


def rescaling_inverse(
    layout: Layout, x: Array, places: Sequence[int], turned: Sequence[bool], a: float, b: float
) -> Callable[[Array], Array]:
    """The inverse Hessian on the directions (U S, -V S) for symmetric S, which keep U V'.

    Only the penalties curve there, which a preconditioner for each factor alone cannot see.
    """

    def factors(vector: Array) -> list[Array]:
        parts = layout.split(vector)
        return [parts[k].T if turn else parts[k] for k, turn in zip(places, turned, strict=True)]

    U, V = factors(x)
    values, axes = np.linalg.eigh(a * (U.T @ U) + b * (V.T @ V))
    sums = 4 * (values + values[:, None])
    weights = np.where(sums > 1e-10 * abs(sums).max(), 1 / sums, 0)
    U, V = U @ axes, V @ axes

    def apply(gradient: Array) -> Array:
        (in_U, in_V), step = factors(gradient), np.zeros(len(x))
        R = (U.T @ in_U - V.T @ in_V) @ axes
        S = (weights * (R + R.T)) @ axes.T
        dU, dV = factors(step)
        dU[...], dV[...] = U @ S, V @ -S
        return step

    return apply


def _keeping(U: Array, V: Array, a: float, b: float, fixed: Array) -> tuple[Array, Array]:
    """In a basis where `fixed` has only r columns, the others may be rescaled and mixed in."""
    _, values, basis = np.linalg.svd(fixed)
    r = np.count_nonzero(values > 1e-14 * values[0])
    if r == V.shape[1]:
        return U, V
    (U1, U2), (V1, V2) = (np.hsplit(A @ basis.T, [r]) for A in (U, V))
    (p, P), (q, Q) = np.linalg.eigh(b * (V2.T @ V2)), np.linalg.eigh(a * (U1.T @ U1))
    B = P @ (P.T @ (a * (U2.T @ U1) - b * (V2.T @ V1)) @ Q / (p[:, None] + q)) @ Q.T
    V1 = V1 + V2 @ B
    U2, V2 = _balanced(U2 - U1 @ B.T, V2, a, b)
    return np.hstack([U1, U2]) @ basis, np.hstack([V1, V2]) @ basis


def _balanced(U: Array, V: Array, a: float, b: float) -> tuple[Array, Array]:
    L, failed = lapack.dpotrf(a * (U.T @ U), lower=True)
    K, also_failed = lapack.dpotrf(b * (V.T @ V), lower=True)
    if failed or also_failed:
        return U, V
    left, values, right, failed = lapack.dgesvd(L.T @ K)
    if failed or not values[-1] > 1e-13 * values[0]:
        return U, V
    roots = np.sqrt(values)
    G, H = K @ right.T / roots, L @ left / roots
    # Of the rotations that are left free, the one that moves the factors least.
    first, _, second, _ = lapack.dgesvd(G.T @ (L @ L.T) + H.T @ (K @ K.T))
    turn = first @ second
    return U @ (G @ turn), V @ (H @ turn)
