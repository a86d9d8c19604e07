"""Rebuild a stock SymPy expression from fewer kinds of node, checking every shape on the way."""

from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr

from derivations.operators import operator_of


def tidy(expr: Any) -> Expr:
    """An equal expression, for real symbols, that the calculus and the generator can read."""
    # Strict, because SymPy would run a string as code.
    return _tidy(
        expr.as_immutable() if isinstance(expr, sp.MatrixBase) else sp.sympify(expr, strict=True)
    )


@lru_cache(maxsize=4096, typed=True)
def _tidy(expr: sp.Basic) -> sp.Basic:
    return operator_of(expr).tidy(expr, _tidy)
