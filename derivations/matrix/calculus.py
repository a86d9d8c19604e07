"""Derivatives of matrix expressions, for symbolic sizes and real entries.

SymPy's own `diff` is never called on a matrix: it returns 0 for `log(det(A))`, among others.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from typing import Any

from sympy import Derivative, Expr, Identity, MatrixExpr, MatrixSymbol, S, ShapeError, Symbol
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.matrix.jacobians import jacobian_formula
from derivations.matrix.members import with_same_members
from derivations.matrix.tidy import tidy
from derivations.matrix.variation import Variation
from derivations.operators import build
from derivations.operators.build import UnsupportedError, is_matrix, parts, scalar
from derivations.operators.layout import Vec, position
from derivations.operators.processes import Gradient, Rate, StackedDerivative


def differential(expr: Expr, directions: Mapping[Expr, Any]) -> Expr:
    """The derivative of `expr` as each symbol, or entry of one, moves in its direction.

    >>> A, E = MatrixSymbol("A", 3, 3), MatrixSymbol("E", 3, 3)
    >>> differential(A.I, {A: E})
    -A**(-1)*E*A**(-1)
    """
    expr = worked_out(expr)
    moves: dict[Expr, Expr] = {}
    for symbol, value in directions.items():
        change = _direction(symbol, tidy(value))
        if isinstance(symbol, MatrixElement):
            symbol, change = symbol.parent, build.mul(change, _single_entry(symbol))
        _require_variable(symbol, expr)
        moves[symbol] = build.add(moves[symbol], change) if symbol in moves else change
    return with_same_members(Variation(moves)(expr), expr)


def gradient(f: Expr, X: Expr) -> Expr:
    """The gradient of a scalar or 1x1 matrix, shaped like X, whose entries are independent.

    >>> from sympy import Determinant, log
    >>> A = MatrixSymbol("A", 3, 3)
    >>> gradient(log(Determinant(A)), A)
    A.T**(-1)

    Raises `UnsupportedError` for a construct that has no rule, such as the spectral norm.
    """
    f = scalar(worked_out(f))
    if isinstance(X, MatrixElement):
        return differential(f, {X: 1})
    _require_variable(X, f)
    slope = Variation({X: None}).pulled_back(f, S.One) if is_matrix(X) else Variation.partial(f, X)
    return with_same_members(slope, f)


class Jacobian(StackedDerivative):
    """A Jacobian that keeps its function, so that a checker can work it out for itself."""

    @property
    def formula(self) -> MatrixExpr:
        """The derivative, worked out."""
        F, X = worked_out(self.args[0]), self.args[1]
        _require_variable(X, F)
        G = gradient(F, X) if isinstance(self, Hessian) else F
        return with_same_members(jacobian_formula(G, X), F)

    def _eval_subs(self, old: Expr, new: Expr) -> MatrixExpr | None:
        # The point is put in after differentiating.
        moved = self.args[1] in old.free_symbols | new.free_symbols
        return self.formula.subs(old, new) if moved and self.has(old) else None

    def _sympystr(self, printer: Any) -> str:
        with suppress(UnsupportedError):
            if printer._print_level == 1:
                return printer._print(self.formula)
        return f"{type(self).__name__.lower()}({printer.stringify(self.args, ', ')})"


class Hessian(Jacobian):
    """The Jacobian of a scalar's gradient."""

    rows_from = 1


def jacobian(g: Expr, x: Expr) -> Jacobian:
    """The matrix with a row for each entry of g and a column for each of x, stacked as by `vec`.

    >>> A, x = MatrixSymbol("A", 3, 2), MatrixSymbol("x", 2, 1)
    >>> jacobian(A * x, x).formula
    A
    """
    return Jacobian(g, _stacked_variable(x))


def hessian(f: Expr, x: Expr) -> Hessian:
    """The second derivatives of a scalar or 1x1 matrix, by the entries of x, stacked as by `vec`.

    >>> A, x = MatrixSymbol("A", 2, 2), MatrixSymbol("x", 2, 1)
    >>> print(hessian(x.T * A * x, x))
    A + A.T
    """
    return Hessian(f, _stacked_variable(x))


def _stacked_variable(x: Expr) -> Expr:
    x = x.args[0] if isinstance(x, Vec) else x
    _require_variable(x, S.Zero)
    return x


def worked_out(expr: Any) -> Expr:
    """`expr`, tidied, with each derivative in it replaced by its value."""
    expr = tidy(expr)
    found = {}
    for part in parts(expr):
        if isinstance(part, Gradient | Rate):
            value = _derivative(*part.args)
            found[part] = value if is_matrix(value) or part == expr else value * Identity(1)
        elif isinstance(part, Jacobian):
            found[part] = part.formula
        elif isinstance(part, Derivative) and not isinstance(part.expr, AppliedUndef):
            found[part] = reduce(_derivative, part.variables, part.expr)
    return tidy(expr.xreplace(found)) if found else expr


def _derivative(f: Expr, X: Expr) -> Expr:
    return gradient(f, X) if is_matrix(X) else differential(f, {X: 1})


def _single_entry(entry: MatrixElement) -> MatrixExpr:
    """The matrix with a 1 at that entry, and zeros elsewhere."""
    places = zip(entry.parent.shape, entry.indices, strict=True)
    row, col = (build.selector(size, position(k, size), 1) for size, k in places)
    return build.mul(row, build.transpose(col))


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
