"""From SymPy expressions to NumPy code, one node at a time."""

from collections.abc import Callable
from dataclasses import replace

from sympy import Expr, MatMul, MatrixExpr, sympify

from derivations.codegen.kernel import Kernel
from derivations.codegen.products import Products
from derivations.codegen.structure import has_fewest_transposes, is_diagonal, prepared
from derivations.matrix.calculus import worked_out
from derivations.operators import arrays, operator_of
from derivations.operators.arrays import Value
from derivations.operators.build import is_matrix, transpose


def lower(kernel: Kernel, inputs: dict[Expr, Value], order_at_run_time: bool) -> list[Value]:
    """The code of each output."""
    outputs = [prepared(worked_out(expr)) for expr in kernel.outputs.values()]
    # A dry run shows which matrices get formed in any case, and which are solved with twice.
    dry_run = None
    for _ in range(2):
        lowering = Lowering(kernel, inputs, order_at_run_time, dry_run)
        values = list(map(lowering, outputs))
        dry_run = lowering.products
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
        dry_run: Products | None,
    ) -> None:
        self.products = Products(kernel, self, order_at_run_time, dry_run)
        self._scalars = {symbol: value for symbol, value in inputs.items() if not is_matrix(symbol)}
        for symbol in filter(is_matrix, inputs):
            self.products.remember((symbol,), inputs[symbol])

    def __call__(self, expr: Expr) -> Value:
        if not is_matrix(expr):
            if expr not in self._scalars:
                self._scalars[expr] = self.rule(expr)(expr, self)
            return self._scalars[expr]
        if found := self.products.recall((expr,)):
            return found
        flip = not isinstance(expr, MatMul) and not has_fewest_transposes(expr)
        A = transpose(expr) if flip else expr
        value = replace(self._matrix(A), rows=A.rows, cols=A.cols)
        return self.products.remember((expr,), arrays.transposed(value) if flip else value)

    @staticmethod
    def rule(expr: Expr) -> Callable[..., Value]:
        return operator_of(expr).code

    def nonzero_entries(self, A: MatrixExpr) -> Value:
        """The diagonal of a diagonal matrix, and all of any other."""
        return self.products.diagonal(A) if is_diagonal(A) else self(A)

    def _matrix(self, A: MatrixExpr) -> Value:
        if is_diagonal(A):
            return arrays.diagonal_matrix(self.products.diagonal(A))
        return self.rule(A)(A, self)
