"""From SymPy expressions to NumPy code, one node at a time."""

from dataclasses import replace
from functools import cache

from sympy import (
    BlockMatrix,
    Determinant,
    DiagonalOf,
    Expr,
    HadamardProduct,
    Inverse,
    KroneckerProduct,
    Lambda,
    MatAdd,
    MatMul,
    MatPow,
    MatrixExpr,
    MatrixSlice,
    MatrixSymbol,
    OneMatrix,
    Pow,
    S,
    Symbol,
    Trace,
    Transpose,
    ZeroMatrix,
    sympify,
)
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.codegen import arrays
from derivations.codegen.arrays import Value
from derivations.codegen.kernel import Kernel, RowSum
from derivations.codegen.products import Products
from derivations.codegen.program import Code
from derivations.codegen.scalars import arithmetic
from derivations.codegen.stable import DeterminantSign, LogAbsDeterminant
from derivations.codegen.structure import Explicit, is_diagonal, is_upright, prepared
from derivations.matrix import build
from derivations.matrix.build import UnsupportedError, is_matrix, transpose
from derivations.matrix.calculus import worked_out
from derivations.matrix.differentials import ExpDerivative
from derivations.matrix.vocabulary import FrobeniusNorm, MatrixExp, SpectralNorm, Unvec, Vec


def lower(kernel: Kernel, inputs: dict[Expr, Value], order_at_run_time: bool) -> list[Value]:
    """The code of each output."""
    outputs = [prepared(worked_out(expr)) for expr in kernel.outputs.values()]
    # A rehearsal shows which matrices get formed in any case, and which are solved with twice.
    rehearsal = None
    for _ in range(2):
        lowering = Lowering(kernel, inputs, order_at_run_time, rehearsal)
        values = list(map(lowering.value, outputs))
        rehearsal = lowering.products
    batches = ("b" * kernel.varies_by_row(sympify(expr)) for expr in kernel.outputs.values())
    return [
        arrays.filled(value, arrays.axes_of(batch, value.rows, value.cols))
        for value, batch in zip(values, batches, strict=True)
    ]


class Lowering:
    """Finds the code of expressions, and remembers it so that they share their parts."""

    def __init__(
        self,
        kernel: Kernel,
        inputs: dict[Expr, Value],
        order_at_run_time: bool,
        rehearsal: Products | None,
    ) -> None:
        self.products = Products(kernel, self.value, order_at_run_time, rehearsal)
        self._scalars = {symbol: value for symbol, value in inputs.items() if not is_matrix(symbol)}
        for symbol in filter(is_matrix, inputs):
            self.products.remember((symbol,), inputs[symbol])

    def value(self, expr: Expr) -> Value:
        if not is_matrix(expr):
            if expr not in self._scalars:
                self._scalars[expr] = self._scalar(expr)
            return self._scalars[expr]
        if found := self.products.recall((expr,)):
            return found
        flip = not isinstance(expr, MatMul) and not is_upright(expr)
        A = transpose(expr) if flip else expr
        value = replace(self._matrix(A), rows=A.rows, cols=A.cols)
        return self.products.remember((expr,), arrays.transposed(value) if flip else value)

    def _scalar(self, expr: Expr) -> Value:
        match expr:
            case Symbol():
                # Not an argument, so it has to be a dimension.
                return arrays.size_value(expr)
            case Trace():
                return self.products.trace(expr.arg)
            case FrobeniusNorm():
                return arrays.entrywise("np.sqrt({})", self._squared_norm(expr))
            case Pow(base=FrobeniusNorm()) if expr.exp == 2:
                return self._squared_norm(expr.base)
            case SpectralNorm():
                return arrays.measured("np.linalg.matrix_norm({}, ord=2)", self.value(expr.args[0]))
            case Determinant():
                return arrays.measured("np.linalg.det({})", self.value(expr.arg))
            case DeterminantSign() | LogAbsDeterminant():
                both = arrays.measured("np.linalg.slogdet({})", self.value(expr.args[0]))
                part = "sign" if isinstance(expr, DeterminantSign) else "logabsdet"
                return replace(both, code=Code(f"{{}}.{part}", both.code))
            case MatrixElement():
                return arrays.sliced(self.value(expr.parent), expr.indices, (S.One, S.One))
        return arithmetic(expr, self.value)

    def _squared_norm(self, norm: FrobeniusNorm) -> Value:
        (A,) = norm.args
        entries = self.products.diagonal(A) if is_diagonal(A) else self.value(A)
        return arrays.inner(entries, entries)

    def _matrix(self, A: MatrixExpr) -> Value:
        if is_diagonal(A):
            return arrays.diagonal_matrix(self.products.diagonal(A))
        match A:
            case MatrixSymbol():
                raise ValueError(f"the formula uses {A.name!r}, which is not among the arguments")
            case ZeroMatrix() | OneMatrix():
                return arrays.literal(int(isinstance(A, OneMatrix)))
            case Transpose():
                return arrays.transposed(self.value(A.arg))
            case MatAdd():
                return self.products.termwise(A, self.value)
            case MatMul():
                return self.products.product(A)
            case HadamardProduct():
                return arrays.times(*map(self.value, A.args))
            case KroneckerProduct():
                rest = build.kronecker(*A.args[1:])
                return arrays.kronecker(self.value(A.args[0]), self.value(rest))
            case MatPow():
                return self._power(A)
            case MatrixExp():
                return arrays.entire("scipy.linalg.expm({})", self.value(A.args[0]))
            case ExpDerivative():
                template = "scipy.linalg.expm_frechet({}, {}, compute_expm=False)"
                return arrays.entire(template, *map(self.value, A.args))
            case ElementwiseApplyFunction():
                return self._entrywise(A.function, self.value(A.expr))
            case DiagonalOf():
                return self.products.diagonal(A.arg)
            case Vec():
                return arrays.reshaped(self.value(transpose(A.args[0])), *A.shape)
            case Unvec():
                return arrays.transposed(arrays.reshaped(self.value(A.args[0]), A.cols, A.rows))
            case MatrixSlice():
                return self._slice(A)
            case BlockMatrix() | Explicit():
                grid = build.grid(A) if isinstance(A, BlockMatrix) else A.args[0].tolist()
                return arrays.joined([list(map(self.value, row)) for row in grid])
            case RowSum():
                return self.products.row_sum(A.args[0])
        raise UnsupportedError(f"no rule generates code for {type(A).__name__}, in {A}")

    def _slice(self, A: MatrixSlice) -> Value:
        part = arrays.sliced(self.value(A.parent), (A.rowslice[0], A.colslice[0]), A.shape)
        if not part.axes:
            return part
        # NumPy cuts short a slice that runs past the end. Reshaping makes that an error.
        template = f"{{}}.reshape({'{}, ' * len(part.axes)})"
        return replace(part, code=Code(template, part.code, *map(part.size, part.axes), view=True))

    def _power(self, A: MatPow) -> Value:
        if isinstance(A, Inverse):
            return arrays.entire("np.linalg.inv({})", self.value(A.base))
        if A.exp == 2:
            return self.products.product(build.mul(A.base, A.base))
        if not A.exp.is_integer:
            raise UnsupportedError(f"{A}: the exponent of a matrix must be declared an integer")
        base = arrays.filled(self.value(A.base))
        # The first power is the matrix itself.
        return replace(
            base, code=Code("np.linalg.matrix_power({}, {})", base.code, A.exp, view=True)
        )

    def _entrywise(self, function: Lambda, entries: Value) -> Value:
        (variable,) = function.variables

        @cache
        def value(expr: Expr) -> Value:
            if expr == variable:
                return entries
            return arithmetic(expr, value) if expr.has_free(variable) else self.value(expr)

        return value(function.expr)
