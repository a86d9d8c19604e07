"""The decrease that the residual can overlook, because it allows for rounding in the errors.

On large data that are fitted almost exactly, that allowance can exceed the penalties' whole
gradient. But rounding in the errors adds only a combination of the rows of their Jacobian J, so
what is left of the gradient outside those rows is real.
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, lsmr

from solvers.arrays import Array, norm
from solvers.contraction.point import Conditions

MAX_PRODUCTS = 2000


def overlooked_step(at: Conditions, negligible: float) -> Array | None:
    """The Gauss-Newton step, unless the decrease that it predicts is negligible.

    Where the penalties' Hessian is scaled to I, that is half the least |g - J'z|^2 + |z|^2.
    Unlike the normal equations, this form keeps the penalties' digits.
    """
    units = at.penalty_curvature(at.k_lemma) ** -0.5
    gradient = units * at.gradient
    if norm(gradient) ** 2 / 2 <= negligible:
        return None
    transposed = LinearOperator(
        (len(units), len(at.A)),
        lambda z: units * at.tangent(at.error_gradient(z)),
        lambda step: at.error_change(at.tangent(units * step)),
        dtype=np.float64,
    )
    z = lsmr(transposed, gradient, 1.0, atol=0, btol=0, conlim=0, maxiter=MAX_PRODUCTS)[0]
    left = gradient - transposed @ z
    return None if (norm(left) ** 2 + norm(z) ** 2) / 2 <= negligible else -units * left
