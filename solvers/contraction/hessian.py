"""The dense Hessian of the squared error, in the weights that the masks may leave free.

Those lie in one box of V and one of W. In a layered network, the boxes are far smaller than V and
W, and the cost goes with the square of their size.
"""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Array, blocks
from solvers.contraction.point import Conditions
from solvers.generated import newton as kernels

# The size of the per-row products that are held at once.
BLOCK_ENTRIES = 196_608
MIN_BLOCK_ROWS = 256


class Box(NamedTuple):
    """Some rows of the weights, as the matching columns z of [X, F], and some neurons."""

    z: Array
    neurons: slice


def error_hessian(at: Conditions, exact: bool) -> Array:
    """The Hessian, or its Gauss-Newton part, in the coordinates `Problem.boxed`."""
    width = at.problem.X.shape[1] + len(at.point.W)
    per_row = width * (width if exact else len(at.point.W))
    first, *rest = blocks(len(at.A), per_row, max(BLOCK_ENTRIES, MIN_BLOCK_ROWS * per_row))
    part = _exact if exact else _gauss_newton
    return sum((part(at, rows) for rows in rest), part(at, first))


def _boxes(at: Conditions, rows: slice) -> list[Box]:
    (inputs, into_V), (sources, into_W) = at.problem.V_set.box, at.problem.W_set.box
    x, f = at.problem.X[rows, inputs], at.point.state.F[rows, sources]
    if into_V == into_W:
        return [Box(_by_columns(np.hstack([x, f])), into_V)]
    return [Box(_by_columns(x), into_V), Box(_by_columns(f), into_W)]


def _gauss_newton(at: Conditions, rows: slice) -> Array:
    a = _by_columns(at.A[rows])
    parts = [kernels.error_jacobian(z, a[:, neurons]) for z, neurons in _boxes(at, rows)]
    J = np.hstack(parts) if len(parts) > 1 else parts[0]
    return J.T @ J


def _exact(at: Conditions, rows: slice) -> Array:
    W, (U, _, slope), boxes = at.point.W, at.point.state, _boxes(at, rows)
    a, slope, mu = (_by_columns(whole[rows]) for whole in (at.A, slope, at.mu))
    K = at.point.linear.inverses(slope)
    curvature = at.problem.activation.curvature(U[rows])
    own, cross = kernels.row_curvatures(a, K, slope, curvature, mu, W)

    def between(one: Box, other: Box) -> Array:
        return kernels.own_curvature(one.z, other.z, own[:, one.neurons, other.neurons])

    H = between(boxes[0], boxes[0])
    if len(boxes) > 1:
        mixed = between(*boxes)
        H = np.block([[H, mixed], [mixed.T, between(boxes[1], boxes[1])]])
    sources, into_W = at.problem.W_set.box
    with_W = np.hstack(
        [kernels.cross_curvature(mu[:, into_W], z, cross[:, sources, into]) for z, into in boxes]
    )
    first_of_W = len(H) - len(with_W)
    H[first_of_W:] += with_W
    H[:, first_of_W:] += with_W.T
    return H


def _by_columns(A: Array) -> Array:
    """In column order, NumPy's inner loops run over the many rows and not the few neurons."""
    return np.asfortranarray(A)
