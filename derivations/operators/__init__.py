"""Every operator that a formula may hold: one file for each family, one `Operator` for each.

`record` says what an operator must define. Its rules are written with `build`, which constructs
formulas, and `arrays`, which spells NumPy code.
"""

from functools import cache
from typing import Any

from derivations.operators import (
    algebra,
    branches,
    entrywise,
    exponential,
    kronecker,
    layout,
    norms,
    processes,
    scalars,
    sums,
)
from derivations.operators.record import Operator, Shortcut

_FAMILIES: tuple[Any, ...] = (
    algebra,
    branches,
    entrywise,
    exponential,
    kronecker,
    layout,
    norms,
    processes,
    scalars,
    sums,
)
OPERATORS: dict[type, Operator] = {op.kind: op for family in _FAMILIES for op in family.OPERATORS}
# These only make code faster or safer, so an operator need have none.
SHORTCUTS: dict[type, Shortcut] = {**kronecker.SHORTCUTS, **layout.SHORTCUTS}
REWRITES = kronecker.taken_apart, norms.with_unit_vectors, layout.with_symbolic_shape


@cache
def operator_of(kind: type) -> Operator:
    """The record of a SymPy class, or of its nearest base class that has one."""
    return next(OPERATORS[base] for base in kind.__mro__ if base in OPERATORS)
