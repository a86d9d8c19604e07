"""When to cite which rule. Importing a topic enters its hooks."""

from verify.proof.search.topics import (
    determinants,
    entries,
    functions,
    inverses,
    kronecker,
    signs,
)

__all__ = [
    "determinants",
    "entries",
    "functions",
    "inverses",
    "kronecker",
    "signs",
]
