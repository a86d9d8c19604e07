"""From SymPy expressions to NumPy code, one node at a time."""

from collections.abc import Callable
from dataclasses import replace

from sympy import Expr, MatMul, MatrixExpr, sympify

from derivations.codegen.kernel import Kernel
from derivations.codegen.products import Products
from derivations.codegen.ranges import Range, moving_rule, taken, whole_code
from derivations.codegen.structure import has_fewest_transposes, is_diagonal, prepared
from derivations.matrix.calculus import worked_out
from derivations.operators import arrays, operator_of
from derivations.operators.arrays import Code, Value
from derivations.operators.build import depends_on, is_matrix, transpose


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
        inside: Range | None = None,
    ) -> None:
        self._kernel, self.range = kernel, inside
        self.varies = inside.varies if inside else kernel.varies_by_row
        self.products = Products(kernel, self, self.varies, order_at_run_time, dry_run)
        self._scalars = {symbol: value for symbol, value in inputs.items() if not is_matrix(symbol)}
        for symbol in filter(is_matrix, inputs):
            self.products.remember((symbol,), inputs[symbol])

    def __call__(self, expr: Expr) -> Value:
        if self.range and not depends_on(expr, self.range.index):
            return self.range.from_outside(expr)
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

    def rule(self, expr: Expr) -> Callable[..., Value]:
        moving = self.range and self.varies(expr) and moving_rule(expr, self)
        return moving or operator_of(expr).code

    def whole(self, number: Expr) -> Code:
        """A size or an index, as integers."""
        return whole_code(number, self)

    def over_range(self, total: Expr) -> Value:
        inside = Range(total, self)
        return inside.code(Lowering(self._kernel, {}, False, None, inside))

    def member(self, member: Expr) -> Value:
        family, *indices = member.args
        if family not in self._kernel.inputs:
            raise ValueError(f"the formula uses {family.name!r}, which is not among the arguments")
        spans, stack = self._kernel.spans[family], self(family)
        places = [index - first for index, (first, _) in zip(indices, spans, strict=True)]
        code = taken(stack.code, places, list(map(stack.size, stack.axes)), self)
        return replace(stack, code=code, axes="b" * self.varies(member) + stack.axes)

    def nonzero_entries(self, A: MatrixExpr) -> Value:
        """The diagonal of a diagonal matrix, and all of any other."""
        return self.products.diagonal(A) if is_diagonal(A) else self(A)

    def _matrix(self, A: MatrixExpr) -> Value:
        if is_diagonal(A):
            return arrays.diagonal_matrix(self.products.diagonal(A))
        return self.rule(A)(A, self)
