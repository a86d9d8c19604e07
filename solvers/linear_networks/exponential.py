"""The matrix exponential of the solver's inner loops.

SciPy's costs a linear solve for each matrix. This one is a Taylor polynomial with scaling and
squaring, so it needs products only, and treats a whole stack of matrices at once.
"""

from bisect import bisect_left
from functools import cache, lru_cache
from math import ceil, factorial, log2

import numpy as np

from solvers.linear_networks.problem import Array

MAX_BLOCKS = 5


def exponentials(stack: Array) -> Array:
    """The exponential of each matrix. Entries may carry a complex step; overflow gives NaN."""
    d = stack.shape[-1]
    powers = np.empty((4, *stack.shape), stack.dtype)
    powers[0] = stack
    np.matmul(stack, stack, out=powers[1])
    np.matmul(powers[1], stack, out=powers[2])
    fourth = np.matmul(powers[1], powers[1], out=powers[3])
    entries = fourth.real.reshape(-1, d * d)
    radius = float(np.vecdot(entries, entries).max()) ** (1 / 8)
    if not radius < 1e9:
        return np.full_like(stack, np.nan)
    reach = _reach(stack.dtype)
    squarings = ceil(log2(max(radius / reach[-1], 1)))
    length = bisect_left(reach, radius / 2**squarings, hi=MAX_BLOCKS - 1) + 1
    # Horner's rule in A^4 (Paterson and Stockmeyer), whose coefficients combine A to A^4.
    taylor = _coefficients(length, squarings, stack.dtype)
    blocks = (taylor @ powers.reshape(4, -1)).reshape(length, *stack.shape)
    result = blocks[-1]
    for block in blocks[-2::-1]:
        result = result @ fourth
        result += block
    result += _identity(d, stack.dtype)
    for _ in range(squarings):
        result = result @ result
    return result


@cache
def _reach(dtype: np.dtype) -> list[float]:
    """For each number of blocks, the norm at which the first term left out is a rounding error."""
    omitted = range(5, 4 * MAX_BLOCKS + 2, 4)
    return [(float(np.finfo(dtype).eps) * factorial(k)) ** (1 / k) for k in omitted]


@cache
def _coefficients(length: int, squarings: int, dtype: np.dtype) -> Array:
    terms = [0.5 ** (squarings * k) / factorial(k) for k in range(1, 4 * length + 1)]
    return np.array(terms, dtype).reshape(length, 4)


@lru_cache(maxsize=4)
def _identity(d: int, dtype: np.dtype) -> Array:
    return np.eye(d, dtype=dtype)
