"""Validation folds in which no held-out row has a copy, exact or near, among the training rows."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from solvers.arrays import Array

FOLDS = 5
# Rows are copies if no column differs by more than this share of the usual spacing of the rows.
NEAR = 0.05
NEIGHBOURS = 8
# With fewer distinct inputs than this, they are levels of a design, and new data will repeat them.
MIN_DISTINCT_INPUTS = 50


def held_out(X: Array, y: Array, seed: int) -> list[Array]:
    """A mask of the held-out rows for each fold. The rows are distinct and standardised."""
    groups = _groups(X, y)
    fold = np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % FOLDS
    return [fold == each for each in range(FOLDS)]


def _groups(X: Array, y: Array) -> Array:
    """Group rows by their inputs, or by inputs and target if that would leave too few groups."""
    for rows, fewest in ((X, MIN_DISTINCT_INPUTS), (np.column_stack([X, y]), FOLDS)):
        groups = _near_copies(rows)
        sizes = np.bincount(groups)
        if len(sizes) >= fewest and sizes.max() <= len(y) / 2:
            return groups
    return np.arange(len(y))


def _near_copies(rows: Array) -> Array:
    """A number for each row, which it shares with its near copies."""
    distinct, place = np.unique(rows, axis=0, return_inverse=True)
    n, varying = len(distinct), max(1, int(np.count_nonzero(np.ptp(distinct, axis=0))))
    radius = NEAR * n ** (-1 / varying)
    _, nearest = KDTree(distinct).query(distinct, NEIGHBOURS, p=np.inf, distance_upper_bound=radius)
    row, rank = np.nonzero(nearest < n)
    links = coo_array((np.ones(len(row)), (row, nearest[row, rank])), shape=(n, n))
    return connected_components(links, directed=False)[1][place.ravel()]
