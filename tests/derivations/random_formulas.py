"""Random formulas over the whole vocabulary, and their checks against mpmath.

Case k is the same on every run. `benchmarks.random_formulas` runs any number of them.
"""

import random

import numpy as np
import sympy as sp

from derivations import differential, expm, gradient, norm, to_numpy, unvec, vec
from derivations.codegen import Kernel, RowSum, compile_kernel
from derivations.matrix.reference import OutsideDomainError, Reference, mp, precise
from derivations.operators.build import absolute, is_matrix
from verify.kernels.comparison import compare, dimensions, draw, reference_at

n, m = sp.symbols("n m", integer=True, positive=True)
c, z = sp.symbols("c z", real=True)
ONE, SIZES = sp.S.One, (n, n, m, m, sp.S.One, sp.Integer(2), sp.Integer(2))
FUNCTIONS = (
    sp.tanh,
    sp.sin,
    absolute,
    lambda x: x**2,
    lambda x: sp.log(1 + sp.exp(x)),
    lambda x: 1 / (1 + sp.exp(-x)),
    lambda x: sp.sqrt(1 + x**2),
    lambda x: sp.exp(-(x**2)) - 1,
    lambda x: sp.atan(c * x) / 3,
    lambda x: sp.Max(x, c),
    # Last, to be left out of a Sum: SymPy would move other factors into its branches.
    lambda x: sp.Piecewise((sp.sqrt(x), x > sp.Rational(1, 7)), (0, True)),
)
ANCHORS = [sp.MatrixSymbol("anchor", n, m)]


class Formulas:
    """Draws unevaluated formulas, from few enough symbols that they repeat."""

    def __init__(self, seed, row_sums=False):
        self.pick = random.Random(seed).choice
        self.row_sums = row_sums

    def symbol(self, rows, cols):
        return sp.MatrixSymbol(f"{self.pick('AAB')}[{rows},{cols}]", rows, cols)

    def scalar(self, depth):
        if depth <= 0:
            return self.pick([c, c, n, sp.Integer(-1), sp.Rational(3, 2), sp.Float(0.25)])
        r, k = self.pick(SIZES), self.pick(SIZES)
        i, j = sp.symbols("i j", integer=True)

        def matrix(rows, cols):
            return self.matrix(rows, cols, depth - 1)

        def entry_sum():
            term = self.pick(FUNCTIONS[:-1])(self.symbol(r, k)[i, j] - self.symbol(k, ONE)[j, 0])
            return sp.Sum(term * self.symbol(k, r)[j, i], (i, 0, r - 1), (j, 0, k - 1))

        return self.pick(
            [
                lambda: sp.Trace(matrix(r, r)),
                lambda: sp.Trace(sp.MatMul(matrix(r, k), matrix(k, r))),
                lambda: sp.Trace(self.kronecker(r, r, k, k, depth)),
                lambda: sp.Determinant(matrix(r, r)),
                lambda: sp.log(sp.Determinant(self.definite(r, depth))),
                lambda: norm(matrix(r, k)) ** self.pick([1, 2]),
                lambda: sp.matrices.expressions.matexpr.MatrixElement(matrix(r, k), r - 1, 0),
                lambda: (self.symbol(ONE, r) * self.symbol(r, k) * self.symbol(k, ONE))[0, 0],
                lambda: self.scalar(depth - 1) + self.scalar(depth - 1),
                lambda: self.scalar(depth - 1) * self.scalar(depth - 1),
                lambda: self.scalar(depth - 1) / (2 + self.scalar(depth - 1) ** 2),
                lambda: self.pick(FUNCTIONS)(sp.Trace(matrix(r, r))),
                entry_sum,
            ]
        )()

    def definite(self, size, depth):
        root = self.matrix(self.pick(SIZES), size, depth - 1)
        return sp.MatAdd(sp.Identity(size), sp.MatMul(sp.Transpose(root), root))

    def kronecker(self, a, b, p, q, depth):
        return sp.KroneckerProduct(self.matrix(a, b, depth - 2), self.matrix(p, q, depth - 2))

    def matrix(self, rows, cols, depth):
        if depth <= 0:
            leaves = [self.symbol(rows, cols)] * 6 + [sp.Transpose(self.symbol(cols, rows))] * 2
            return self.pick(
                [*leaves, sp.OneMatrix(rows, cols), *[sp.Identity(rows)] * (rows == cols)]
            )
        k, p = self.pick(SIZES), self.pick(SIZES)

        def part(a=rows, b=cols):
            return self.matrix(a, b, depth - self.pick([1, 1, 2]))

        def blocks():
            grid = [[part(k, cols), part(k, p)], [part(p, cols), sp.ZeroMatrix(p, p)]]
            ends = self.symbol(rows, k + p), self.symbol(cols + p, cols)
            return sp.MatMul(ends[0], sp.BlockMatrix(grid), ends[1])

        def kronecker():
            middle = self.kronecker(k, p, rows, cols, depth)
            if self.row_sums:
                middle = RowSum(middle)
            return sp.MatMul(self.symbol(rows, k * rows), middle, self.symbol(p * cols, cols))

        def vectorised():
            image = sp.MatMul(self.kronecker(cols, k, rows, p, depth), vec(part(p, k)))
            return unvec(image, rows, cols)

        choices = [
            lambda: sp.MatAdd(part(), part()),
            lambda: sp.MatAdd(part(), sp.MatMul(-1, part())),
            lambda: sp.MatMul(part(rows, k), part(k, cols)),
            lambda: sp.MatMul(part(rows, k), part(k, p), part(p, cols)),
            lambda: sp.MatMul(self.scalar(depth - 1), part()),
            lambda: sp.MatMul(self.square(rows, depth), part()),
            lambda: sp.MatMul(part(), self.square(cols, depth)),
            lambda: sp.Transpose(part(cols, rows)),
            lambda: sp.HadamardProduct(part(), part()),
            lambda: sp.HadamardPower(part(), 2),
            lambda: sp.MatrixSlice(self.matrix(rows + 1, cols, 0), (1, rows + 1), (0, cols)),
            blocks,
            kronecker,
            vectorised,
        ]
        if (rows, cols) != (1, 1):
            choices += [lambda: part().applyfunc(sp.Lambda(z, self.pick(FUNCTIONS)(z)))] * 2
        if rows == cols:
            choices += [lambda: self.square(rows, depth)] * 4
        if rows.is_Integer and cols.is_Integer:
            entry = [0, 1, c, self.scalar(depth - 2)]
            choices += [lambda: sp.ImmutableMatrix(rows, cols, lambda *_: self.pick(entry))] * 6
        if cols == 1:
            choices += [
                lambda: sp.DiagonalOf(sp.MatAdd(self.symbol(rows, rows), part(rows, rows)))
            ] * 2
        if self.row_sums:
            choices += [lambda: RowSum(part())] * 3
        return self.pick(choices)()

    def square(self, size, depth):
        def part(cols=size):
            return self.matrix(size, cols, depth - 1)

        return self.pick(
            [
                lambda: sp.Inverse(part()),
                lambda: sp.Inverse(self.definite(size, depth)),
                lambda: sp.MatPow(part(), self.pick([2, 3, -2])),
                lambda: sp.DiagMatrix(part(ONE)),
                lambda: sp.Inverse(sp.MatAdd(sp.DiagMatrix(part(ONE)), sp.Identity(size))),
                lambda: sp.DiagonalMatrix(part()),
                lambda: expm(self.matrix(size, size, 0)),
            ]
        )()


def _kernel(formula, pick=None):
    symbols = sorted(formula.atoms(sp.MatrixSymbol), key=str)
    inputs = [*ANCHORS, c, *symbols]
    per_row = [s for s in inputs if s in ANCHORS or pick([True, False])] if pick else []
    return Kernel("formula", "", inputs, {"value": formula}, per_row=per_row)


def _instance(kernel, rng):
    return draw(kernel, {size: int(rng.integers(1, 4)) for size in dimensions(kernel)}, rng)


def check_code(formulas, rng):
    """`to_numpy` computes the formula."""
    formula = formulas.matrix(formulas.pick(SIZES), formulas.pick(SIZES), formulas.pick([1, 2, 3]))
    kernel = _kernel(formulas.pick([formula, formulas.scalar(3)]))
    function = to_numpy(kernel.outputs["value"], kernel.inputs)
    shape = getattr(kernel.outputs["value"], "shape", ())

    def squeezed(*arrays):
        result = function(*arrays)
        units = tuple(axis for axis, size in enumerate(shape) if size == 1)
        return np.squeeze(result, units) if np.ndim(result) == 2 else result

    found = compare(kernel, squeezed, _instance(kernel, rng), rng)
    assert found.passed, f"{found}\n{kernel.outputs}\n{function.source}"


def check_batched_code(formulas, rng):
    """A kernel stated for one row computes the formula on each row."""
    formulas.row_sums = True
    formula = formulas.matrix(formulas.pick(SIZES), formulas.pick(SIZES), formulas.pick([1, 2, 3]))
    kernel = _kernel(formula, formulas.pick)
    function = compile_kernel(kernel)
    found = compare(kernel, function, _instance(kernel, rng), rng)
    assert found.passed, f"{found}\n{kernel.outputs}\n{function.source}"


def check_derivatives(formulas, rng):
    """The gradient and the differential agree with mpmath's numerical derivative."""
    f = formulas.scalar(formulas.pick([2, 3, 3]))
    kernel = _kernel(f)
    X = formulas.pick([s for s in kernel.inputs if f.has(s)] or [c])
    instance = _instance(kernel, rng)
    at = reference_at(kernel, instance)
    values = {symbol: at(symbol) for symbol in (*kernel.inputs, n, m)}
    dX = sp.MatrixSymbol("direction", *X.shape) if is_matrix(X) else sp.Symbol("direction")
    values[dX] = step = precise(rng.standard_normal(np.shape(values[X])))

    def along(t):
        return Reference({**values, X: values[X] + step * t})(f)

    size = abs(along(0))
    wanted = mp.diff(along, 0)
    if abs(mp.diff(along, 0, direction=1) - wanted) > 1e-25 * (1 + abs(wanted)) or size > 1e20:
        raise OutsideDomainError("a kink or a pole")
    G = gradient(f, X)
    assert np.shape(Reference(values)(G)) == np.shape(step), f"{f}\nby {X}: {G}"
    for found in (np.sum(Reference(values)(G) * step), Reference(values)(differential(f, {X: dX}))):
        # Floats in a formula are combined at 15 digits.
        digits = 13 if f.has(sp.Float) else 25
        assert abs(found - wanted) <= 10**-digits * (1 + size + abs(wanted)), f"{f}\nby {X}: {G}"


CHECKS = (check_code, check_batched_code, check_derivatives)


def run_case(check, seed):
    """Whether the case was checked. One whose formula has no value at its input is not."""
    try:
        check(Formulas(f"{check.__name__} {seed}"), np.random.default_rng(seed))
    except OutsideDomainError:
        return False
    return True
