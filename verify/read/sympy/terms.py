"""SymPy's matrix and scalar expressions as trees."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.matrix.calculus import Hessian, Jacobian
from derivations.operators import entrywise, layout, norms, processes, spectra
from derivations.operators.exponential import ExpDerivative, MatrixExp
from derivations.operators.families import AnyMember, OverRange
from derivations.operators.objectives import FunctionGradient, FunctionValue
from derivations.operators.pseudoinverse import Pseudoinverse
from derivations.operators.ranges import Cofactor
from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import FUNCTIONS, Node, shape_if_any
from verify.language.operators.square import expm_derivative
from verify.language.sizes import ONE, Size
from verify.read.powers import real_power
from verify.read.sympy.derivatives import read_derivative, reader_of
from verify.read.sympy.functions import (
    DERIVED,
    angle,
    by_cases,
    extreme,
    has_many_entries,
)
from verify.read.sympy.numbers import exact
from verify.read.sympy.processes import is_statistical, statistic
from verify.read.sympy.ranges import read_concrete, read_member, read_range
from verify.read.sympy.symbols import Symbols

MAX_ENTRIES = 10_000


class Terms:
    """Reads the terms of one claim, each once, by the table `READERS`."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.signs: list[Node] = []
        """Each x whose sign was read as x/|x|, which is right only away from 0."""
        self.done: dict[sp.Basic, Node] = {}

    def __call__(self, expr: sp.Basic) -> Node:
        if expr not in self.done:
            if is_statistical(expr):
                self.done[expr] = statistic(expr, self.symbols, self)
            else:
                readers = (READERS[kind] for kind in type(expr).__mro__ if kind in READERS)
                self.done[expr] = self.symbols.over_its_field(
                    next(readers, _unsupported)(self, expr)
                )
        return self.done[expr]

    def _sizes(self, matrix: sp.MatrixExpr) -> Iterator[Size]:
        return map(self.symbols.size, matrix.shape)

    def _blocks(self, grid: sp.MatrixBase) -> Node:
        if not 0 < len(grid) <= MAX_ENTRIES:
            raise Unsupported(f"an explicit matrix needs 1 to {MAX_ENTRIES:,} entries")
        return b.block([[self(part) for part in row] for row in grid.tolist()])

    def _matrix_power(self, power: sp.MatPow) -> Node:
        match power.base.args if power.exp == sp.S.Half else ():
            case A, other if A.is_Matrix and other == A.conjugate():
                raise Unsupported(
                    f"{power}, which is what SymPy makes of Abs of a matrix. Write "
                    "Abs(Trace(u.H*v)) for the modulus of a 1 x 1 product, or A.applyfunc(Abs)"
                )
        if power.exp.is_Rational and power.exp.q == 2:
            return _integer_power(b.sqrtm(self(power.base)), Size.of(power.exp.p))
        if not self.symbols.is_size(power.exp):
            raise Unsupported(
                f"the power {power}: a matrix's exponent must be a whole number, a half or a size. "
                "For a cube root of S, name it R and assume equal(R**3, S)"
            )
        return _integer_power(self(power.base), self.symbols.size(power.exp))

    def _hadamard_power(self, power: sp.HadamardPower) -> Node:
        if power.exp.is_Matrix:
            return _unsupported(self, power)
        z = sp.Dummy(real=not self(power.base).is_complex or None)
        return self.entrywise(z**power.exp, {z: self(power.base)})

    def _applied(self, call: ElementwiseApplyFunction) -> Node:
        (z,), body = call.function.args
        return self.entrywise(body, {z: self(call.expr)})

    def _diag(self, diag: sp.DiagMatrix) -> Node:
        if ONE not in (vector := self(diag.args[0])).shape:
            return _unsupported(self, diag)
        return b.diag(_column(vector))

    def _square(self, expr: sp.MatrixExpr) -> Node:
        if not self(expr).is_square:
            raise Unsupported(f"the diagonal of {expr}, which is not square")
        return self(expr)

    def _submatrix(self, part: sp.MatrixSlice) -> Node:
        parent = self(part.parent)
        if shape_if_any(parent) not in (None, tuple(self._sizes(part.parent))):
            raise Unsupported(f"a slice of {part.parent}, which SymPy misshapes: use Trace(u.T*v)")
        rows, cols = map(self._slice, parent.shape, (part.rowslice, part.colslice))
        return b.mul([rows.T, parent, cols])

    def _entry(self, entry: MatrixElement) -> Node:
        parent = self(entry.parent)
        return b.mul([self.unit(parent.rows, entry.i).T, parent, self.unit(parent.cols, entry.j)])

    def _path(self, path: processes.PathAt) -> Node:
        name, order, _, _, random, time = path.args
        return Node("path", name.name, int(order), *self._sizes(path), int(random), self(time))

    def _scalar_power(self, power: sp.Pow) -> Node:
        if not self.symbols.is_size(power.exp):
            self._require_scalar_arguments(power)
        return self._power(self(power.base), power.exp)

    def _derivative_at(self, at: sp.Subs) -> Node:
        match at.expr:
            case sp.Derivative(expr=AppliedUndef(args=[x]) as call, variables=variables):
                if {*variables} == {x} == {*at.variables}:
                    return self._function(call, self(at.point[0]), len(variables))
        return _unsupported(self, at)

    def _call(self, call: sp.Function) -> Node:
        if len(call.args) != 1:
            return _unsupported(self, call)
        self._require_scalar_arguments(call)
        return self._function(call, self(call.args[0]))

    def _product(self, product: sp.Mul) -> Node:
        factors = [factor for arg in product.args for factor in _unmerged(self(arg))]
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
            return real_power(base, self.entrywise(body.exp, entries), _is_below_zero(body.exp))
        if isinstance(body, sp.Max | sp.Min):
            return extreme(body, lambda part: self.entrywise(part, entries))
        if isinstance(body, sp.Piecewise | sp.Heaviside):
            return by_cases(body, lambda part: self.entrywise(part, entries))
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
        if not type(call).__module__.startswith("sympy."):
            raise Unsupported(f"the function {name}")
        if isinstance(call, sp.sign):
            self.signs.append(argument)
            return b.hadamard(argument, b.each("reciprocal", b.each("abs", argument)))
        if name in DERIVED:
            return DERIVED[name](argument)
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
        return real_power(base, self(exponent), _is_below_zero(exponent))

    def unit(self, length: Size, index: sp.Expr) -> Node:
        if index.is_Integer and index < 0:
            return b.slot(length, length + int(index))
        if self.symbols.is_size(index):
            return b.slot(length, self.symbols.size(index))
        if isinstance(index, sp.Symbol):
            return self.symbols.index(index, length)
        raise Unsupported(f"the index {index}")

    def _slice(self, length: Size, bounds: sp.Tuple) -> Node:
        if bounds[0].is_Symbol and (bounds[1] - bounds[0], bounds[2]) == (1, 1):
            return self.unit(length, bounds[0])
        start, stop, step = map(self.symbols.size, bounds)
        if step != ONE:
            raise Unsupported("a slice with a step")
        return b.slot(length, start, stop - start)


def _unsupported(_: Terms, expr: sp.Basic) -> Node:
    raise Unsupported(f"{type(expr).__name__}, in {expr}")


def _column(vector: Node) -> Node:
    return vector if vector.cols == ONE else vector.T


def _unmerged(factor: Node) -> list[Node]:
    """SymPy makes (u'v)v into u' v^2, and a vector has no powers: write the factors out."""
    match factor.form:
        case "power", base, count if shape_if_any(base) and not shape_if_any(factor):
            if ONE in base.shape and count.constant in range(2, 10):
                return [base] * count.constant
    return [factor]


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


def _is_below_zero(exponent: sp.Expr) -> bool:
    return bool(exponent.is_number and exponent.is_negative)


def _halves(exponent: sp.Expr) -> int | None:
    """Twice the exponent, if that is an integer."""
    twice = 2 * exact(exponent) if exponent.is_Float or exponent.is_Rational else None
    return int(twice) if twice is not None and twice.denominator == 1 else None


def _integer_power(base: Node, exponent: Size) -> Node:
    if (exponent * -1).at_least(1):
        base, exponent = b.inverse(base), exponent * -1
    return base if exponent == ONE else b.power(base, exponent)


def _as(op: str) -> Callable[[Terms, sp.Basic], Node]:
    """The reader of an operator whose arguments are those of its node."""
    return lambda read, expr: Node(op, *map(read, expr.args))


# An expression is read by the entry of its nearest class, and is unsupported if it has none.
READERS: dict[type, Callable[[Terms, Any], Node]] = {
    sp.Rational: lambda _, x: b.number(exact(x)),
    sp.Float: lambda _, x: b.number(exact(x)),
    type(sp.pi): _as("pi"),
    type(sp.E): lambda *_: b.each("exp", b.number(1)),
    sp.Symbol: lambda read, x: read.symbols.scalar(x),
    sp.MatrixSymbol: lambda read, A: read.symbols.matrix(A),
    sp.Identity: lambda read, A: b.identity(read.symbols.size(A.rows)),
    sp.ZeroMatrix: lambda read, A: b.zeros(*read._sizes(A)),
    sp.OneMatrix: lambda read, A: b.ones(*read._sizes(A)),
    sp.MatrixBase: Terms._blocks,
    sp.BlockMatrix: lambda read, A: read._blocks(A.blocks),
    sp.Add: lambda read, x: b.add(map(read, x.args)),
    sp.Mul: Terms._product,
    sp.Pow: Terms._scalar_power,
    sp.MatPow: Terms._matrix_power,
    sp.Transpose: _as("transpose"),
    sp.Adjoint: lambda read, A: b.adjoint(read(A.arg)),
    type(sp.I): _as("i"),
    sp.Trace: _as("trace"),
    sp.Determinant: _as("det"),
    sp.DotProduct: lambda read, x: _column(read(x.args[0])).T * _column(read(x.args[1])),
    sp.KroneckerProduct: lambda read, A: reduce(b.kron, map(read, A.args)),
    sp.HadamardProduct: lambda read, A: reduce(b.hadamard, map(read, A.args)),
    sp.HadamardPower: Terms._hadamard_power,
    ElementwiseApplyFunction: Terms._applied,
    sp.DiagMatrix: Terms._diag,
    sp.DiagonalOf: lambda read, A: b.diagonal(read._square(A.arg)),
    sp.DiagonalMatrix: lambda read, A: b.hadamard(M := read._square(A.arg), b.identity(M.rows)),
    sp.MatrixSlice: Terms._submatrix,
    MatrixElement: Terms._entry,
    sp.Sum: read_concrete,
    sp.Product: read_concrete,
    sp.Indexed: read_member,
    AnyMember: read_member,
    OverRange: read_range,
    Cofactor: lambda read, x: read(x.args[0]) * b.inverse(read(x.args[1])),
    sp.Max: lambda read, x: extreme(x, read),
    sp.Min: lambda read, x: extreme(x, read),
    sp.Piecewise: lambda read, x: by_cases(x, read),
    sp.atan2: lambda read, x: angle(*map(read, x.args)),
    sp.Heaviside: lambda read, x: by_cases(x, read),
    sp.UnevaluatedExpr: lambda read, x: read(x.args[0]),
    sp.Derivative: read_derivative,
    sp.Subs: Terms._derivative_at,
    sp.Function: Terms._call,
    layout.Vec: _as("vec"),
    layout.Unvec: lambda read, A: b.unvec(read(A.args[0]), *read._sizes(A)),
    MatrixExp: _as("expm"),
    norms.FrobeniusNorm: _as("norm"),
    norms.SpectralNorm: _as("spectral"),
    entrywise.Activated: lambda read, A: Node(
        "activate", A.args[0].name, int(A.args[1]), read(A.args[2])
    ),
    processes.Gradient: reader_of("gradient"),
    Jacobian: reader_of("jacobian"),
    Hessian: reader_of("hessian"),
    ExpDerivative: lambda read, A: expm_derivative(*map(read, A.args)),
    sp.polygamma: lambda read, x: (
        _unsupported(read, x) if x.args[0] != 0 else b.each("digamma", read(x.args[1]))
    ),
    Pseudoinverse: _as("pinv"),
    spectra.Rank: _as("rank"),
    spectra.SemidefiniteRoot: _as("sqrtm"),
    spectra.LargestEigenvalue: _as("eig_max"),
    spectra.LeastEigenvalue: _as("eig_min"),
    spectra.NuclearNorm: _as("nuclear"),
    FunctionValue: lambda read, f: Node("function_value", f.args[0].name, read(f.args[1])),
    FunctionGradient: lambda read, f: Node("function_gradient", f.args[0].name, read(f.args[1])),
    processes.Rate: reader_of("rate"),
    processes.PathAt: Terms._path,
    processes.Expectation: _as("expect"),
}
