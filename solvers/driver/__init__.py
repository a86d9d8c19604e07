"""A second-order method for any smooth model with equality constraints.

search        the entry point: arguments and restarts
newton        one run: steps, stopping, saddles
damping       the trust region, and what the line search tells it
iterate       a point on the constraints, and the line search from it
local         the derivatives there, and the choice between the next two
dense         Newton's equations by Cholesky
matrix_free   Newton's equations by conjugate gradients
step          what those two have in common
constraints   the normals of the constraints, and the way back to them
feasibility   the first point that meets the constraints
sweeps        the blocks that have closed forms
divergence    telling why a problem has no minimum
"""

from solvers.driver.newton import Minimum
from solvers.driver.search import minimise

__all__ = ["Minimum", "minimise"]
