"""Every operator that a formula may hold: one file for each family, one `Operator` for each.

`record` says what an operator must define. Its rules are written with `build`, which constructs
formulas, and `arrays`, which spells NumPy code. A new file's `OPERATORS` are found by themselves.
"""

from importlib import import_module
from pkgutil import iter_modules

from derivations.operators.record import Operator

_MODULES = [import_module(f"{__name__}.{file.name}") for file in iter_modules(__path__)]
OPERATORS = {op.kind: op for module in _MODULES for op in getattr(module, "OPERATORS", ())}
# These only make code faster or safer, so a family need have none.
SHORTCUTS = {k: v for module in _MODULES for k, v in getattr(module, "SHORTCUTS", {}).items()}
REWRITES = [rewrite for module in _MODULES for rewrite in getattr(module, "REWRITES", ())]


def operator_of(node: object) -> Operator:
    """The record of a node's class, or of the nearest base class that has one."""
    return next(OPERATORS[base] for base in type(node).__mro__ if base in OPERATORS)
