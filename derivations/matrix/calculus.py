"""Differentials and gradients of matrix expressions, for symbolic sizes and real entries.

SymPy's own `diff` is never called on a matrix: it returns 0 for `log(det(A))`, among others.
"""

from collections.abc import Mapping
from typing import Any

from sympy import Expr, MatrixSymbol, Symbol

from derivations.matrix.adjoints import reverse
from derivations.matrix.build import parts, scalar
from derivations.matrix.differentials import forward
from derivations.matrix.tidy import tidy
from derivations.matrix.vocabulary import Gradient


def differential(expr: Expr, directions: Mapping[Expr, Any]) -> Expr:
    """The derivative of `expr` as each symbol moves in its direction.

    >>> A, E = MatrixSymbol("A", 3, 3), MatrixSymbol("E", 3, 3)
    >>> differential(A.I, {A: E})
    -A**(-1)*E*A**(-1)
    """
    expr = worked_out(expr)
    for symbol in directions:
        _require_variable(symbol, expr)
    return forward(expr, directions)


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
    return reverse(f, X) if isinstance(X, MatrixSymbol) else forward(f, {X: 1})


def worked_out(expr: Any) -> Expr:
    """`expr`, tidied, with each inert `Gradient` in it replaced by its value."""
    expr = tidy(expr)
    found = {part: gradient(*part.args) for part in parts(expr) if isinstance(part, Gradient)}
    return tidy(expr.xreplace(found)) if found else expr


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
