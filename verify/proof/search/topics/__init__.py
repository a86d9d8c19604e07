"""When to cite which rule. Importing a topic enters its hooks."""

from verify.proof.search.topics import (
    determinants,
    entries,
    exponentials,
    functions,
    inequalities,
    inverses,
    kronecker,
    moments,
    powers,
    signs,
    time,
)

__all__ = [
    "determinants",
    "entries",
    "exponentials",
    "functions",
    "inequalities",
    "inverses",
    "kronecker",
    "moments",
    "powers",
    "signs",
    "time",
]
