"""Small helpers for the arrays that the whole package works on."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

EPS = float(np.finfo(np.float64).eps)
# Rows do not depend on one another, so blocks that fit in the cache keep the cost per row flat.
BLOCK_ENTRIES = 16_384


def norm(A: Array) -> float:
    """The Frobenius norm, with less overhead than `np.linalg.norm`."""
    flat = A.ravel("K")
    return math.sqrt(flat.dot(flat))


def blocks(rows: int, width: int, entries: int = BLOCK_ENTRIES) -> Iterator[slice]:
    """Ranges of about equal numbers of rows, with at most about `entries` entries in each."""
    count = max(1, min(rows, -(-rows * width // entries)))
    return (slice(rows * i // count, rows * (i + 1) // count) for i in range(count))
