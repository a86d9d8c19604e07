"""The matrix exponential of the solver's inner loops.

SciPy's costs a linear solve for each matrix. This one is a Taylor polynomial with scaling and
squaring, so it needs products only, and treats a whole stack of matrices at once.
"""

from math import ceil, factorial, log2

import numpy as np

from solvers.linear_networks.problem import Array

# The polynomial is one in A^4, whose coefficients combine I, A, A^2 and A^3 (Paterson-Stockmeyer).
_ORDERS = np.arange(16).reshape(4, 4)
_TAYLOR = np.vectorize(lambda k: 1 / factorial(k))(_ORDERS)
_RADIUS = 0.7  # The first term left out is 0.7^16 / 16! = 1.6e-16.


def exponentials(stack: Array) -> Array:
    """The exponential of each matrix. Entries may carry a complex step; overflow gives NaN."""
    d = stack.shape[-1]
    powers = np.zeros((4, *stack.shape), stack.dtype)
    powers[0].reshape(-1, d * d)[:, :: d + 1] = 1
    powers[1] = stack
    np.matmul(stack, stack, out=powers[2])
    np.matmul(powers[2], stack, out=powers[3])
    fourth = powers[2] @ powers[2]
    entries = fourth.real.reshape(-1, d * d)
    radius = np.vecdot(entries, entries).max() ** (1 / 8)
    if not radius < 1e9:
        return np.full_like(stack, np.nan)
    squarings = ceil(log2(max(radius / _RADIUS, 1)))
    coefficients = _TAYLOR * 0.5 ** (squarings * _ORDERS) if squarings else _TAYLOR
    blocks = (coefficients @ powers.reshape(4, -1)).reshape(powers.shape)
    result = blocks[3]
    for block in blocks[2::-1]:
        result = result @ fourth
        result += block
    for _ in range(squarings):
        result = result @ result
    return result
