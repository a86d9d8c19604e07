"""Differentials and gradients of matrix expressions, for symbolic sizes and real entries.

SymPy's own `diff` is never called on a matrix: it returns 0 for `log(det(A))`, among others.
"""

from collections.abc import Mapping
from functools import reduce
from typing import Any

from sympy import Derivative, Expr, Identity, MatrixSymbol, S, ShapeError, Symbol
from sympy.core.function import AppliedUndef

from derivations.matrix.tidy import tidy
from derivations.matrix.variation import Variation
from derivations.operators import build
from derivations.operators.build import is_matrix, parts, scalar
from derivations.operators.processes import Gradient, Rate


def differential(expr: Expr, directions: Mapping[Expr, Any]) -> Expr:
    """The derivative of `expr` as each symbol moves in its direction.

    >>> A, E = MatrixSymbol("A", 3, 3), MatrixSymbol("E", 3, 3)
    >>> differential(A.I, {A: E})
    -A**(-1)*E*A**(-1)
    """
    expr = worked_out(expr)
    for symbol in directions:
        _require_variable(symbol, expr)
    return Variation({s: _direction(s, tidy(value)) for s, value in directions.items()})(expr)


def gradient(f: Expr, X: Expr) -> Expr:
    """The gradient of a scalar or 1x1 matrix, shaped like X, whose entries are independent.

    >>> from sympy import Determinant, log
    >>> A = MatrixSymbol("A", 3, 3)
    >>> gradient(log(Determinant(A)), A)
    A.T**(-1)

    Raises `UnsupportedError` for a construct that has no rule, such as the spectral norm.
    """
    f = scalar(worked_out(f))
    _require_variable(X, f)
    return Variation({X: None}).pulled_back(f, S.One) if is_matrix(X) else Variation.partial(f, X)


def worked_out(expr: Any) -> Expr:
    """`expr`, tidied, with each `Gradient`, `Rate` and `Derivative` in it replaced by its value."""
    expr = tidy(expr)
    found = {}
    for part in parts(expr):
        if isinstance(part, Gradient | Rate):
            value = _derivative(*part.args)
            found[part] = value if is_matrix(value) or part == expr else value * Identity(1)
        elif isinstance(part, Derivative) and not isinstance(part.expr, AppliedUndef):
            found[part] = reduce(_derivative, part.variables, part.expr)
    return tidy(expr.xreplace(found)) if found else expr


def _derivative(f: Expr, X: Expr) -> Expr:
    return gradient(f, X) if is_matrix(X) else differential(f, {X: 1})


def _direction(symbol: Expr, direction: Expr) -> Expr:
    if not is_matrix(symbol):
        return build.scalar(direction)
    if direction == 0:
        return build.zero_like(symbol)
    if not is_matrix(direction) or not build.same_shape(symbol, direction):
        raise ShapeError(f"the direction of {symbol} must have shape {symbol.shape}: {direction}")
    return direction


def _require_variable(X: Any, expr: Expr) -> None:
    if not isinstance(X, MatrixSymbol | Symbol):
        raise TypeError(f"can only differentiate by a MatrixSymbol or a Symbol, and got {X!r}")
    # The derivative would be 0, which is unlikely to be what was meant.
    namesakes = [s for s in parts(expr) if type(s) is type(X) and s.name == X.name]
    if namesakes and X not in namesakes and not X.is_Dummy:
        raise ValueError(
            f"the expression holds a different symbol that is also named {X.name!r}: "
            "their shapes or assumptions differ"
        )
