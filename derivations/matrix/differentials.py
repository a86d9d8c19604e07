"""Forward derivatives: how an expression changes when its symbols move in given directions."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from sympy import (
    Abs,
    Add,
    BlockMatrix,
    Derivative,
    Determinant,
    DiagMatrix,
    DiagonalOf,
    Dummy,
    Expr,
    HadamardProduct,
    KroneckerProduct,
    MatPow,
    MatrixBase,
    MatrixExpr,
    MatrixSlice,
    Max,
    Min,
    Mul,
    Piecewise,
    Pow,
    S,
    ShapeError,
    Trace,
    Transpose,
    log,
    zeros,
)
from sympy.core.function import Application, AppliedUndef
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.matrix import branches, build
from derivations.matrix.build import UnsupportedError, add, hadamard, is_matrix, mul, power
from derivations.matrix.tidy import tidy
from derivations.matrix.vocabulary import (
    Activated,
    FrobeniusNorm,
    Inert,
    MatrixExp,
    Unvec,
    Vec,
)

MAX_POWER = 1000


class ExpDerivative(Inert):
    """`ExpDerivative(A, E)`: the derivative of the matrix exponential at A in the direction E."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[0].shape

    def as_block(self) -> MatrixExpr:
        """The same matrix, as the upper right block of one exponential (Van Loan)."""
        A, E = self.args
        doubled = MatrixExp(build.blocks([[A, E], [build.zero_like(A), A]]))
        top, right = (build.selector(2 * A.rows, start, A.rows) for start in (0, A.rows))
        return mul(build.transpose(top), doubled, right)

    def _latex(self, printer: Any) -> str:
        point, direction = map(printer._print, self.args)
        return rf"\operatorname{{D}}\exp\left({point}\right)\left[{direction}\right]"


def forward(expr: Expr, tangents: Mapping[Expr, Any]) -> Expr:
    """The directional derivative of a tidy expression."""
    directions = {symbol: _direction(symbol, tidy(value)) for symbol, value in tangents.items()}

    @cache
    def d(node: Expr) -> Expr:
        if node in directions:
            return directions[node]
        if not build.depends_on(node, *directions):
            return build.zero_like(node)
        if is_matrix(node):
            return _matrix_rule(node, d)
        return _scalar_rule(node, d, lambda arg: build.depends_on(arg, *directions))

    return d(expr)


def _direction(symbol: Expr, direction: Expr) -> Expr:
    if not is_matrix(symbol):
        return build.scalar(direction)
    if direction == 0:
        return build.zero_like(symbol)
    if not is_matrix(direction) or not build.same_shape(symbol, direction):
        raise ShapeError(f"the direction of {symbol} must have shape {symbol.shape}: {direction}")
    return direction


def _leibniz(product: Callable[..., Expr], factors: Sequence[Expr], d: Callable) -> Expr:
    return add(*(product(*factors[:k], d(f), *factors[k + 1 :]) for k, f in enumerate(factors)))


def _matrix_rule(node: MatrixExpr, d: Callable) -> MatrixExpr:
    first = node.args[0]
    match node:
        case Add():
            return add(*map(d, node.args))
        case Mul():
            return _leibniz(mul, node.args, d)
        case HadamardProduct():
            return _leibniz(hadamard, node.args, d)
        case KroneckerProduct():
            return _leibniz(build.kronecker, node.args, d)
        case Transpose():
            return build.transpose(d(first))
        case MatPow() if build.is_zero(d(node.exp)):
            return power_derivative(first, node.exp, d(first))
        case MatrixExp():
            return exp_derivative(first, d(first))
        case ExpDerivative():
            return d(node.as_block())
        case Activated():
            return hadamard(slope(node), d(node.args[2]))
        case ElementwiseApplyFunction():
            # The function itself may hold a moving symbol, such as a width.
            entry = Dummy(real=True)
            moved = build.entrywise(entry, d(node.function(entry)), node.expr)
            return add(hadamard(slope(node), d(node.expr)), moved)
        case DiagMatrix():
            return build.diag(d(first))
        case DiagonalOf():
            return build.diagonal(d(first))
        case Vec():
            return build.stacked(d(first))
        case Unvec():
            return build.unstacked(d(first), *node.shape)
        case MatrixSlice():
            return build.node(MatrixSlice, d(first), *node.args[1:])
        case BlockMatrix():
            return build.blocks([list(map(d, row)) for row in build.grid(node)])
        case MatrixBase():
            entries = node.applyfunc(d)
            return build.zero_like(node) if entries == zeros(*node.shape) else entries
    raise no_rule(node)


def _scalar_rule(node: Expr, d: Callable, moves: Callable) -> Expr:
    first = node.args[0]
    match node:
        case Trace() if isinstance(first, MatPow) and build.is_zero(d(first.exp)):
            return first.exp * build.trace(mul(power(first.base, first.exp - 1), d(first.base)))
        case Trace():
            return build.trace(d(first))
        case Determinant():
            return node * build.trace(mul(power(first, -1), d(first)))
        case FrobeniusNorm():
            return build.inner(first, d(first)) / node
        case MatrixElement():
            moved = d(first)
            return S.Zero if build.is_zero(moved) else MatrixElement(moved, node.i, node.j)
    moving = partials(node, moves)
    return Add(*(partial * d(arg) for arg, partial in moving if d(arg) != 0))


def partials(node: Expr, moves: Callable[[Expr], bool]) -> list[tuple[Expr, Expr]]:
    """Each moving argument of a scalar operation, with the partial derivative by it."""
    if isinstance(node, log) and isinstance(node.args[0], Abs):
        (inside,) = node.args[0].args
        return [(inside, 1 / inside)]
    if isinstance(node, Piecewise):
        return list(branches.piecewise_partials(node, moves))
    if isinstance(node, Max | Min):
        return list(branches.extreme_partials(node, moves))
    if not isinstance(node, Add | Mul | Pow | Application):
        raise no_rule(node)
    return [(arg, _partial(node, k)) for k, arg in enumerate(node.args) if moves(arg)]


def _partial(node: Expr, k: int) -> Expr:
    match node:
        case Add():
            return S.One
        case Mul():
            return Mul(*node.args[:k], *node.args[k + 1 :])
        case Pow():
            return node * log(node.base) if k else node.exp * node.base ** (node.exp - 1)
        case AppliedUndef():
            return node.fdiff(k + 1)
    # SymPy only ever sees real scalars: it gets matrices inside a function wrong.
    names = [arg if arg.is_Number else Dummy(real=True) for arg in node.args]
    partial = node.func(*names).diff(names[k])
    if partial.has(Derivative):
        raise no_rule(node)
    return partial.xreplace(dict(zip(names, node.args, strict=True)))


def slope(node: MatrixExpr) -> MatrixExpr:
    """The derivative of an entrywise function, at the same entries."""
    if isinstance(node, Activated):
        name, order, U = node.args
        return Activated(name, order + 1, U)
    (variable,), body = node.function.args
    return build.entrywise(variable, forward(body, {variable: 1}), node.expr)


def _commute(A: MatrixExpr, E: MatrixExpr) -> bool:
    """Whether E is plainly a multiple of A or of the identity."""
    factors = build.split(E)[1]
    return factors == build.split(A)[1] or factors[0].is_Identity or build.is_zero(E)


def power_derivative(A: MatrixExpr, exponent: Expr, E: MatrixExpr) -> MatrixExpr:
    """The derivative of `A**exponent` in the direction E."""
    if exponent == -1:
        return mul(-1, power(A, -1), E, power(A, -1))
    if _commute(A, E):
        return mul(exponent, power(A, exponent - 1), E)
    if not exponent.is_Integer or abs(exponent) > MAX_POWER:
        raise UnsupportedError(
            f"the derivative of ({A})**{exponent} needs a whole exponent of at most {MAX_POWER}"
        )
    sign, steps = (1, range(exponent)) if exponent > 0 else (-1, range(exponent, 0))
    return mul(sign, add(*(mul(power(A, k), E, power(A, exponent - 1 - k)) for k in steps)))


def exp_derivative(A: MatrixExpr, E: MatrixExpr) -> MatrixExpr:
    """The derivative of `expm(A)` in the direction E."""
    return mul(E, MatrixExp(A)) if _commute(A, E) else ExpDerivative(A, E)


def no_rule(node: Expr) -> UnsupportedError:
    return UnsupportedError(f"no rule differentiates {type(node).__name__}, in {node}")
