"""Calibration of the network U = XV + 1b' + F(U)W, whose output is U beta."""

from solvers.contraction.bounds import thresholds
from solvers.contraction.calibration import calibrate
from solvers.contraction.fit import Fit
from solvers.contraction.layers import layered

__all__ = ["Fit", "calibrate", "layered", "thresholds"]
