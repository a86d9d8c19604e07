"""The rule book: the theorems that a certificate may cite. None is specific to a paper.

Every operation is total here. Where an inverse, root or logarithm does not exist, it stands for
some matrix that depends on its argument alone, so each rule asks for the conditions it needs.
"""

from verify.proof.checker.rules import (
    determinants,
    entries,
    exponentials,
    functions,
    inverses,
    kronecker,
    moments,
    norms,
    order,
    powers,
    signs,
    slopes,
    time,
)
from verify.proof.checker.rules.book import RULES

__all__ = [
    "RULES",
    "determinants",
    "entries",
    "exponentials",
    "functions",
    "inverses",
    "kronecker",
    "moments",
    "norms",
    "order",
    "powers",
    "signs",
    "slopes",
    "time",
]
