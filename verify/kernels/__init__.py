"""Checks of the generated kernels against their formulas, at 50 digits.

These are tests and not proofs. They see small sizes and well-scaled inputs, so they are blind to
overflow, to speed, and to a formula that was derived wrongly.
"""

from verify.kernels.checks import KernelCheck, check_kernels

__all__ = ["KernelCheck", "check_kernels"]
