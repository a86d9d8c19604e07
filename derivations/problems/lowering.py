"""The code of a model's formulas: each matrix is factored once, and X'DX is one product."""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp
from sympy import Expr, MatrixExpr

from derivations.codegen.kernel import Kernel
from derivations.codegen.lowering import Lowering
from derivations.codegen.ordering import Chain, Planner, repeated
from derivations.codegen.products import Products
from derivations.codegen.structure import has_fewest_transposes, is_diagonal, prepared
from derivations.matrix.tidy import tidy
from derivations.operators import arrays, build
from derivations.operators.algebra import DeterminantSign, LogAbsDeterminant
from derivations.operators.arrays import Code, Value
from derivations.operators.build import transpose
from derivations.problems.linear_maps import Weights

_OF_FACTORS = {LogAbsDeterminant: "{}.log_determinant()", DeterminantSign: "{}.sign()"}


def _prepared(expr: Expr) -> Expr:
    """Prepare a formula for code, with A**-2 as two inverses that can share A's factors."""
    expr = tidy(expr)
    powers = [A for A in build.parts(expr) if repeated(A) and A.exp < 0 and not is_diagonal(A)]
    return prepared(tidy(expr.xreplace({A: build.mul(*repeated(A)) for A in powers})))


def _beside_diagonal(M: MatrixExpr) -> tuple[Expr, MatrixExpr, MatrixExpr] | None:
    """The a, the K and the diagonal D of a sum a K + D."""
    terms = M.args if isinstance(M, sp.MatAdd) else ()
    diagonal = [A for A in terms if is_diagonal(A)]
    rest = [A for A in terms if A not in diagonal]
    return (*build.peel(rest[0]), build.add(*diagonal)) if diagonal and len(rest) == 1 else None


class ModelLowering(Lowering):
    """A `Lowering` for code that may call `solvers.factored` and `solvers.blocks`."""

    def __init__(self, kernel: Kernel, inputs: dict[Expr, Value]) -> None:
        super().__init__(kernel, inputs, False, None)
        self.products = _Products(kernel, self, self.varies, False, None)
        for symbol in filter(build.is_matrix, inputs):
            self.products.remember((symbol,), inputs[symbol])

    def code(self, expr: Expr, axes: str | None = None) -> Code:
        """The code of a formula, as an array with these axes, or with all that it has."""
        return arrays.filled(self(_prepared(expr)), axes).code

    def factor(self, A: MatrixExpr) -> Code:
        """One factor of a chain: the entries of a diagonal matrix, or else two axes."""
        A = _prepared(A)
        if is_diagonal(A):
            return arrays.filled(self.products.diagonal(A), "r").code
        return arrays.filled(self(A), "rc").code

    def define_shift(self, m: MatrixExpr, Z: MatrixExpr) -> None:
        """Let m be near the largest entry of each row of Z."""
        code = Code("row_shifts({})", self.code(Z, "r" * (Z.rows != 1) + "c"))
        self.products.remember((m,), Value(code, "r" * (Z.rows != 1), *m.shape))

    def factored(self, A: MatrixExpr) -> Code:
        if not has_fewest_transposes(A):
            return Code("{}.T", self.factored(transpose(A)), view=True)
        if not (split := _beside_diagonal(A)):
            return Code("Factored({})", arrays.filled(self(A), "rc").code)
        a, K, D = split
        codes = arrays.filled(self(K), "rc").code, self(a).code, self.products.diagonal(D).code
        return Code("Factored(plus_diagonal({}, {}, {}))", *codes)

    def rule(self, expr: Expr) -> Callable[..., Value]:
        if isinstance(expr, Weights):
            pair = Code("rank_one({})", arrays.filled(self(expr.args[0])).code)
            return lambda *_: Value(Code(f"{{}}[{expr.args[1]}]", pair), "r", expr.rows)
        if isinstance(expr, sp.Inverse):
            code = Code("{}.inverse()", self.factored(expr.base))
            return lambda *_: Value(code, "rc", *expr.shape)
        if type(expr) in _OF_FACTORS:
            return lambda *_: self._of_determinant(expr)
        return super().rule(expr)

    def _of_determinant(self, expr: Expr) -> Value:
        A = expr.args[0]
        if not is_diagonal(A):
            return Value(Code(_OF_FACTORS[type(expr)], self.factored(A)))
        entries = arrays.filled(self.products.diagonal(A))
        if isinstance(expr, DeterminantSign):
            return Value(Code("1.0 * np.all({} > 0)", entries.code))
        return arrays.summed(arrays.entrywise("np.log(np.abs({}))", entries), "r")


class _Products(Products):
    _value: ModelLowering

    def _solve(self, A: MatrixExpr, B: Value) -> Value:
        B = arrays.filled(B, "r" + "c" * ("c" in B.axes))
        return replace(B, code=Code("{}.solve({})", self._value.factored(A), B.code))

    def trace(self, A: MatrixExpr) -> Value:
        scale, chain = build.split(A)
        half = chain[: len(chain) // 2]
        if len(half) < 2 or chain != 2 * half or any(B.rows != B.cols for B in half):
            return super().trace(A)
        P = self._value(build.mul(*half))  # tr(K dK K dK) needs only one product
        return arrays.times(self._value(scale), arrays.inner(P, arrays.transposed(P)))

    def _multiply(self, chain: Chain, plan: Planner) -> Value:
        X, middle = chain[-1], chain[1:-1]
        split = isinstance(chain[0], sp.Inverse) and _beside_diagonal(chain[0].base)
        if split and chain[1:] == (split[1],) and not self.recall(chain):
            matrices = (arrays.filled(self._value(A), "rc").code for A in chain)
            numbers = self._value(split[0]).code, self.diagonal(split[2]).code
            code = Code("times_inverse({}, {}, {}, {})", *matrices, *numbers)
            return self.remember(chain, Value(code, "rc", *X.shape))
        is_gram = middle and chain[0] == transpose(X) and all(map(is_diagonal, middle))
        if not is_gram or 1 in X.shape or is_diagonal(X) or self.recall(chain):
            return super()._multiply(chain, plan)
        weights = arrays.times(*map(self.diagonal, middle))
        code = Code("weighted_gram({}, {})", arrays.filled(self._value(X)).code, weights.code)
        return self.remember(chain, Value(code, "rc", X.cols, X.cols))
