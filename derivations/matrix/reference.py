"""The value of a SymPy formula at 50 digits, computed exactly as it is written.

It shares nothing with the generator: each inverse and each structured matrix is formed, and
products run from left to right.
"""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from derivations.operators import operator_of
from derivations.operators.record import OutsideDomainError, mp, precise

UNIT_ROUNDOFF = 2.0**-53
Values = Mapping[sp.Expr, Any]


class Reference:
    """Evaluates formulas at `values`: mpmath numbers, and 2-D object arrays of them.

    `rows` holds, for each row, the values that a `RowSum` runs over. With `noise`, every operand
    is first disturbed as rounding to a double might, which shows the formula's conditioning.
    """

    is_real = True

    def __init__(
        self, values: Values, rows: Sequence[Values] = (), noise: np.random.Generator | None = None
    ) -> None:
        self._given, self.noise = values, noise
        self._known = dict(values)
        self.rows = [self._with(row) for row in rows]
        for row in self.rows:
            row.rows = self.rows

    def _with(self, more: Values) -> "Reference":
        return Reference({**self._given, **more}, noise=self.noise)

    def given(self, more: Values) -> "Reference":
        """The same evaluator, with values for some bound variables too."""
        return self._with(more)

    def __call__(self, expr: sp.Basic) -> Any:
        if expr not in self._known:
            try:
                value = self._evaluate(expr)
            except ZeroDivisionError as error:
                raise OutsideDomainError("a division by zero, or a singular matrix") from error
            is_complex = self.is_real and isinstance(value, mp.mpc)
            if is_complex or (isinstance(value, mp.mpf) and not mp.isfinite(value)):
                raise OutsideDomainError(f"{type(expr).__name__} has no real value here")
            self._known[expr] = value
        return self._known[expr]

    def size(self, size: sp.Expr) -> int:
        size = sp.sympify(size)
        whole = {symbol: sp.Integer(int(self._given[symbol])) for symbol in size.free_symbols}
        return operator.index(size.xreplace(whole))

    def rounded(self, value: Any, scale: Any = None) -> Any:
        """`value`, off by about one rounding of `scale`, which is the value unless given."""
        if self.noise is None:
            return value
        wobble = self.noise.standard_normal(np.shape(value)) * UNIT_ROUNDOFF
        return value + (value if scale is None else scale) * precise(wobble)

    def operand(self, expr: sp.Basic) -> Any:
        exact = isinstance(expr, sp.logic.boolalg.Boolean) and not expr.is_Symbol
        return (
            self(expr) if exact or getattr(expr, "is_integer", False) else self.rounded(self(expr))
        )

    def whole(self, expr: sp.Basic) -> Any:
        """The operand of a factorisation, whose errors are relative to the largest entry."""
        A = self(expr)
        return mp.matrix(self.rounded(A, np.abs(A).max()).tolist())

    def _evaluate(self, expr: sp.Basic) -> Any:
        return operator_of(expr).value(expr, self)
