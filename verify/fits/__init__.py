"""Certifying a fit from `solvers.calibrate` in ball arithmetic."""

from verify.fits.certification import FitCertificate, certify_fit

__all__ = ["FitCertificate", "certify_fit"]
