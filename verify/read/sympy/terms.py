"""SymPy's matrix and scalar expressions as trees."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from math import ulp

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.matrix import processes, vocabulary
from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.node import FUNCTIONS, Node
from verify.language.sizes import ONE, SCALAR, Shape, Size
from verify.read.sympy.processes import is_statistical, statistic
from verify.read.sympy.sums import sum_of_entries
from verify.read.sympy.symbols import Symbols

MAX_ENTRIES = 10_000
MAX_DIVISOR = 100_000
_ONE_ARGUMENT = {
    sp.Transpose: "transpose",
    sp.Adjoint: "transpose",
    sp.Trace: "trace",
    sp.Determinant: "det",
    vocabulary.Vec: "vec",
    vocabulary.MatrixExp: "expm",
    vocabulary.FrobeniusNorm: "norm",
    vocabulary.SpectralNorm: "spectral",
    processes.Expectation: "expect",
}


class Terms:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.signs: list[Node] = []
        """Each x whose sign was read as x/|x|, which is right only away from 0."""
        self.bases: list[Node] = []
        """Each x whose power was read as exp(y log x), though it may exist at x = 0 too."""
        self._done: dict[sp.Basic, Node] = {}

    def __call__(self, expr: sp.Basic) -> Node:
        if expr not in self._done:
            is_matrix = isinstance(expr, sp.MatrixExpr | sp.MatrixBase)
            if type(expr) in _ONE_ARGUMENT:
                self._done[expr] = Node(_ONE_ARGUMENT[type(expr)], self(expr.args[0]))
            elif is_statistical(expr):
                self._done[expr] = statistic(expr, self.symbols, self)
            else:
                self._done[expr] = self._matrix(expr) if is_matrix else self._scalar(expr)
        return self._done[expr]

    def _matrix(self, expr: sp.MatrixExpr) -> Node:
        size = self.symbols.size
        match expr:
            case sp.MatrixSymbol():
                return self.symbols.matrix(expr)
            case sp.MatrixBase():
                if not 0 < len(expr) <= MAX_ENTRIES:
                    raise Unsupported(f"an explicit matrix needs 1 to {MAX_ENTRIES:,} entries")
                return b.block([[self(entry) for entry in row] for row in expr.tolist()])
            case sp.Identity():
                return b.identity(size(expr.rows))
            case sp.ZeroMatrix():
                return b.zeros(*map(size, expr.shape))
            case sp.OneMatrix():
                return b.ones(*map(size, expr.shape))
            case sp.MatAdd():
                return b.add(map(self, expr.args))
            case sp.MatMul():
                return self._product(expr)
            case sp.MatPow() if self.symbols.is_size(expr.exp):
                return _integer_power(self(expr.base), size(expr.exp))
            case sp.MatPow():
                raise Unsupported(
                    f"the power {expr}: a matrix's exponent must be a whole number or a size. "
                    "For a root of S, name it R and assume positive_semidefinite(R) and "
                    "equal(R*R, S)"
                )
            case sp.BlockMatrix():
                return b.block([[self(part) for part in row] for row in expr.blocks.tolist()])
            case sp.KroneckerProduct():
                return reduce(b.kron, map(self, expr.args))
            case sp.HadamardProduct():
                return reduce(b.hadamard, map(self, expr.args))
            case sp.HadamardPower() if not expr.exp.is_Matrix:
                z = sp.Dummy(real=True)
                return self.entrywise(z**expr.exp, {z: self(expr.base)})
            case ElementwiseApplyFunction():
                (z,), body = expr.function.args
                return self.entrywise(body, {z: self(expr.expr)})
            case sp.DiagMatrix() if ONE in (vector := self(expr.args[0])).shape:
                return b.diag(vector if vector.cols == ONE else vector.T)
            case sp.DiagonalOf() | sp.DiagonalMatrix() if not self(expr.arg).is_square:
                raise Unsupported(f"the diagonal of {expr.arg}, which is not square")
            case sp.DiagonalOf():
                return b.diagonal(self(expr.arg))
            case sp.DiagonalMatrix():
                return b.hadamard(self(expr.arg), b.identity(size(expr.rows)))
            case sp.MatrixSlice():
                parent = self(expr.parent)
                rows, cols = map(self._slice, parent.shape, (expr.rowslice, expr.colslice))
                return b.mul([rows.T, parent, cols])
            case vocabulary.Unvec():
                return b.unvec(self(expr.args[0]), *map(size, expr.shape))
            case vocabulary.Activated():
                name, order, argument = expr.args
                return Node("activate", name.name, int(order), self(argument))
            case vocabulary.Gradient():
                return _gradient(*map(self, expr.args))
            case processes.Rate():
                return Node("rate", *map(self, expr.args))
            case processes.PathAt():
                name, order, rows, cols, random, time = expr.args
                shape = size(rows), size(cols)
                return Node("path", name.name, int(order), *shape, int(random), self(time))
        raise Unsupported(f"{type(expr).__name__}, in {expr}")

    def _scalar(self, expr: sp.Basic) -> Node:
        match expr:
            case sp.Rational():
                if max(abs(expr.p), expr.q).bit_length() > 13_000:
                    raise Unsupported("a number has more than 3,900 digits")
                return b.number(Fraction(expr.p, expr.q))
            case sp.Float() if expr.is_finite and (not expr or 1e-300 < abs(expr) < 1e300):
                return b.number(_typed_decimal(expr))
            case sp.Symbol():
                return self.symbols.scalar(expr)
            case sp.Add():
                return b.add(map(self, expr.args))
            case sp.Mul():
                return self._product(expr)
            case sp.Pow():
                if not self.symbols.is_size(expr.exp):
                    self._require_scalar_arguments(expr)
                return self._power(self(expr.base), expr.exp)
            case MatrixElement():
                parent = self(expr.parent)
                row, col = self.unit(parent.rows, expr.i), self.unit(parent.cols, expr.j)
                return b.mul([row.T, parent, col])
            case sp.Sum():
                return sum_of_entries(expr, self)
            case sp.Max() | sp.Min():
                return _extreme(expr, self)
            case sp.DotProduct():
                u, v = (x if x.cols == ONE else x.T for x in map(self, expr.args))
                return u.T * v
            case sp.UnevaluatedExpr():
                return self(expr.args[0])
            case sp.Derivative() if expr.derivative_count.is_Integer:
                term = self(expr.expr)
                for variable in map(self, expr.variables):
                    by_scalar = has_many_entries(term) and variable.is_scalar
                    by_scalar = by_scalar or variable.op == "time"
                    term = Node("rate", term, variable) if by_scalar else _gradient(term, variable)
                return term
            case sp.Subs(expr=sp.Derivative(expr=AppliedUndef() as call) as slope):
                if len(call.args) == 1 and {*slope.variables} == {*call.args} == {*expr.variables}:
                    return self._function(call, self(expr.point[0]), len(slope.variables))
            case sp.Function() if len(expr.args) == 1:
                self._require_scalar_arguments(expr)
                return self._function(expr, self(expr.args[0]))
        if expr in (sp.pi, sp.E):
            return Node("pi") if expr == sp.pi else b.each("exp", b.number(1))
        raise Unsupported(f"{type(expr).__name__}, in {expr}")

    def _product(self, product: sp.Mul) -> Node:
        factors = list(map(self, product.args))
        matrices = [f for f in product.args if has_many_entries(self(f))]
        if len(matrices) > 1 and (moved := [f for f in matrices if f.is_commutative]):
            raise Unsupported(
                f"{moved[0]} in a product: SymPy takes it for a scalar, and moves it to the front"
            )
        plain = b.mul(factors)
        if shape_if_any(plain) or not all(map(shape_if_any, factors)):
            return plain
        grouped = b.mul(_with_inner_products(factors))
        return grouped if shape_if_any(grouped) else plain

    def _require_scalar_arguments(self, call: sp.Expr) -> None:
        if any(has_many_entries(self(argument)) for argument in call.args):
            raise Unsupported(
                f"{call} is ambiguous for a matrix: write A.applyfunc(f) for a function of each "
                "entry, or expm(A) from derivations for the matrix exponential"
            )

    def entrywise(self, body: sp.Expr, entries: dict[sp.Symbol, Node]) -> Node:
        """A scalar formula in the entries of matrices of one shape, as a matrix of that shape."""
        if not body.has(*entries):
            return self(body) * b.ones(*next(iter(entries.values())).shape)
        if body in entries:
            return entries[body]
        if isinstance(body, sp.Add):
            return b.add(self.entrywise(term, entries) for term in body.args)
        if isinstance(body, sp.Mul):
            moving = [self.entrywise(f, entries) for f in body.args if f.has(*entries)]
            fixed = [self(factor) for factor in body.args if not factor.has(*entries)]
            return b.mul([*fixed, reduce(b.hadamard, moving)])
        if isinstance(body, sp.Pow):
            base = self.entrywise(body.base, entries)
            if (halves := _halves(body.exp)) and abs(halves) <= 100:
                factor, count = (b.sqrt(base), halves) if halves % 2 else (base, halves // 2)
                factor = factor if count > 0 else b.each("reciprocal", factor)
                return reduce(b.hadamard, [factor] * abs(count))
            if body.exp.is_integer and not body.base.is_positive:
                raise Unsupported(f"the power {body.exp} of each entry")
            logarithm = self._log_of_base(base, body.exp)
            return b.each("exp", b.hadamard(self.entrywise(body.exp, entries), logarithm))
        if isinstance(body, sp.Max | sp.Min):
            return _extreme(body, lambda part: self.entrywise(part, entries))
        if isinstance(body, sp.Function) and len(body.args) == 1:
            return self._function(body, self.entrywise(body.args[0], entries))
        raise Unsupported(f"{body}, as an entrywise function")

    def _function(self, call: sp.Function, argument: Node, order: int = 0) -> Node:
        name = type(call).__name__
        if isinstance(call, AppliedUndef):
            if call.func._explicit_class_assumptions.keys() - {"real"}:
                raise Unsupported(f"assumptions on the function {name}")
            if call.func not in self.symbols.paths:
                return Node("apply", name, order, argument)
            if has_many_entries(argument):
                raise Unsupported(f"{name} both as a function of time and of a matrix's entries")
            return Node("path", name, order, ONE, ONE, 0, argument)
        if type(call) is not getattr(sp, name, None):
            raise Unsupported(f"the function {name}")
        if isinstance(call, sp.conjugate | sp.transpose | sp.adjoint | sp.re):
            return argument
        if isinstance(call, sp.sign):
            self.signs.append(argument)
            return b.hadamard(argument, b.each("reciprocal", b.each("abs", argument)))
        if name.lower() not in FUNCTIONS:
            raise Unsupported(f"the function {name}")
        return b.each(name.lower(), argument)

    def _power(self, base: Node, exponent: sp.Expr) -> Node:
        if halves := _halves(exponent):
            root, count = (b.sqrt(base), halves) if halves % 2 else (base, halves // 2)
            return _integer_power(root, Size.of(count))
        if self.symbols.is_size(exponent):
            return _integer_power(base, self.symbols.size(exponent))
        if self.symbols.is_size(2 * exponent):
            return _integer_power(b.sqrt(base), self.symbols.size(2 * exponent))
        if exponent.is_integer:
            raise Unsupported(f"the exponent {exponent}: declare its integers positive=True")
        return b.each("exp", self(exponent) * self._log_of_base(base, exponent))

    def _log_of_base(self, base: Node, exponent: sp.Expr) -> Node:
        if not exponent.is_negative:
            self.bases.append(base)
        return b.each("log", base)

    def unit(self, length: Size, index: sp.Expr) -> Node:
        if index.is_Integer and index < 0:
            return b.slot(length, length + int(index))
        if self.symbols.is_size(index):
            return b.slot(length, self.symbols.size(index))
        if isinstance(index, sp.Symbol):
            return self.symbols.index(index, length)
        raise Unsupported(f"the index {index}")

    def _slice(self, length: Size, bounds: sp.Tuple) -> Node:
        start, stop, step = map(self.symbols.size, bounds)
        if step != ONE:
            raise Unsupported("a slice with a step")
        return b.slot(length, start, stop - start)


def shape_if_any(term: Node) -> Shape | None:
    """None for a term that does not fit. That is reported later, for the whole statement."""
    try:
        return term.shape
    except ShapeMismatch:
        return None


def has_many_entries(term: Node) -> bool:
    return shape_if_any(term) not in (SCALAR, None)


def _with_inner_products(factors: list[Node]) -> list[Node]:
    """Put back the brackets that SymPy drops from A*(u'v), where a row meets its column."""
    grouped: list[Node] = []
    rows: list[int] = []
    for factor in factors:
        grouped.append(factor)
        if factor.rows == ONE != factor.cols:
            rows.append(len(grouped) - 1)
        elif rows and factor.cols == ONE != factor.rows:
            start = rows.pop()
            grouped[start:] = [b.mul(grouped[start:])]
    return grouped


def _extreme(call: sp.Max | sp.Min, term: Callable[[sp.Expr], Node]) -> Node:
    """max(x, y) = (x + y + |x - y|) / 2, and the minimum has the other sign."""
    x, y = term(call.args[0]), term(call.func(*call.args[1:]))
    total, gap = (y, y) if call.args[0] is sp.S.Zero else (x + y, x - y)
    distance = b.each("abs", gap)
    return Fraction(1, 2) * (total + distance if isinstance(call, sp.Max) else total - distance)


def _gradient(function: Node, variable: Node) -> Node:
    if has_many_entries(function):
        raise Unsupported(f"the Jacobian of {function}: only a scalar has a gradient")
    return Node("gradient", function, variable)


def _typed_decimal(value: sp.Float) -> Fraction:
    """Up to 15 digits survive as a double. More are rounding, as in 1/3 or 0.1 + 0.2."""
    if value._prec != 53:
        return Fraction(str(value))
    double = float(value)
    decimal = Fraction(f"{double:.15g}")
    # By chance, the double nearest to a quotient such as 1/51 may need no more than 15 digits.
    quotient = Fraction(double).limit_denominator(MAX_DIVISOR)
    is_long = double != float(f"{double:.12g}")
    divided = is_long and quotient != decimal and abs(quotient - double) <= 2 * ulp(double)
    if divided or float(decimal) != double:
        raise Unsupported(f"{double} was rounded in floating point: write it with Rational")
    return decimal


def _halves(exponent: sp.Expr) -> int | None:
    """Twice the exponent, if that is an integer."""
    twice = 2 * sp.Rational(exponent) if exponent.is_Float or exponent.is_Rational else None
    return int(twice) if twice is not None and twice.is_Integer else None


def _integer_power(base: Node, exponent: Size) -> Node:
    if (exponent * -1).at_least(1):
        base, exponent = b.inverse(base), exponent * -1
    return base if exponent == ONE else b.power(base, exponent)
