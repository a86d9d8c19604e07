"""Calibration of the network U = XV + 1b' + F(U)W, whose output is U beta.

From the top down:

    calibration, restarts                   the entry point, and runs from many starts
    problem                                 its arguments, checked
    constraints, activations, layers        the parts of a model that a caller can choose
    newton, iteration                       one run: Newton's method, or the paper's iteration
    quadratic                               a Newton step, by `dense` with `hessian`, or by
                                              `matrix_free` with `preconditioner`
    rounding                                the descent that rounding hides from the residual
    point, state, linearised                the loss and its gradient, with U eliminated
    fit, uniqueness, bounds                 the result, and whether it is the global minimum
    inference                               standard errors, intervals and p-values
"""

from solvers.contraction.bounds import thresholds
from solvers.contraction.calibration import calibrate
from solvers.contraction.fit import Fit
from solvers.contraction.layers import layered

__all__ = ["Fit", "calibrate", "layered", "thresholds"]
