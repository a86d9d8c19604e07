"""The value of a term on an instance: exact where it is rational, and a ball otherwise.

Balls are computed at Arb's current precision, which callers set with `ctx.workprec`.
"""

import operator
from collections.abc import Iterable, Iterator
from copy import copy
from functools import lru_cache, reduce
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from verify.language.derivatives import any_direction, differential, without_derivatives
from verify.language.node import Node
from verify.language.sizes import Size
from verify.witness import matrices as mat
from verify.witness.curves import Curve
from verify.witness.errors import NotAnInstance, TooLarge, Undefined
from verify.witness.instance import MAX_ENTRIES, Instance
from verify.witness.matrices import Matrix, Number
from verify.witness.spectra import squared_spectral_norm

MAX_WORK = 60_000_000
# What an operation costs for each entry of its argument times the argument's height.
_CUBIC_COST = {"inverse": 0.5, "det": 0.1, "power": 0.05, "spectral": 0.3, "expm": 5}


class Work:
    """A budget in steps, each about the cost of one operation on a small number."""

    def __init__(self, steps: float = MAX_WORK) -> None:
        self.left = steps

    def spend(self, steps: float) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooLarge("the evaluation is past its budget")


@lru_cache(maxsize=50_000)
def names_in(node: Node) -> frozenset[str]:
    """The names of the symbols and times in a tree."""
    if node.op in ("symbol", "time"):
        return frozenset(node.args[:1])
    return frozenset().union(*map(names_in, node.children))


class Evaluator:
    """Evaluates trees that are free of paths and chance (see `grounding`), each subtree once."""

    def __init__(self, instance: Instance, work: Work | None = None) -> None:
        self.instance = instance
        self.work = work or Work()
        self.values: dict[str, Matrix] = dict(instance.values)
        self.formulas = dict(instance.formulas)
        self._known: dict[Node, Matrix] = {}
        self._squares: dict[Node, Number] = {}
        for name, radius in instance.radii.items():
            if name not in self.values or mat.shape(radius) != mat.shape(self.values[name]):
                raise NotAnInstance(f"the box around {name} needs a centre of the same shape")
            self.values[name] = mat.entrywise(_ball, self.values[name], radius)

    def __call__(self, term: Node) -> Matrix:
        value = self._known.get(term)
        if value is None:
            rows, cols = self.shape(term)
            self.work.spend(5 + rows * cols * (1 + len(term.children)) / 4)
            value = self._known[term] = self._compute(term, rows, cols)
        return value

    def assign(self, name: str, value: Matrix) -> None:
        """Change one symbol, and forget what depended on it."""
        self.values[name] = value
        self.formulas.pop(name, None)
        stale = {name}
        while more := {k for k, f in self.formulas.items() if names_in(f) & stale} - stale:
            stale |= more
        self.work.spend(len(self._known) / 4)
        self._known = {n: v for n, v in self._known.items() if stale.isdisjoint(names_in(n))}
        self._squares = {n: v for n, v in self._squares.items() if n in self._known}

    def size(self, size: Size) -> int:
        try:
            return _size_at(size, *self.instance.sizes.items())
        except KeyError as missing:
            raise NotAnInstance(f"the size {missing.args[0]} has no value") from None

    def shape(self, term: Node) -> tuple[int, int]:
        rows, cols = map(self.size, term.shape)
        if rows < 1 or cols < 1:
            raise Undefined(f"{term} has no entries at these sizes")
        if rows * cols > MAX_ENTRIES:
            raise TooLarge(f"{term} has more than {MAX_ENTRIES:,} entries")
        return rows, cols

    def curves(self, name: str) -> tuple[Curve, ...]:
        return _given(self.instance.curves, name)

    def exact_square(self, term: Node) -> fmpq | None:
        """The square of a scalar, where it is a rational that we know: products of roots."""
        value = self(term)
        square = value[0, 0] ** 2 if mat.is_exact(value) else self._squares.get(term)
        return square if isinstance(square, fmpq) else None

    def derivatives(self, term: Node, variable: Node, places: Iterable[int]) -> Iterator[Matrix]:
        """The derivative of the term by each of those entries of the variable."""
        direction = any_direction(variable)
        change = _differential(term, variable)
        self(term)
        inner = copy(self)
        inner.values = dict(self.values)
        for unit in mat.basis(*self.shape(variable), places):
            inner.assign(direction.args[0], unit)
            yield inner(change)

    def _compute(self, term: Node, rows: int, cols: int) -> Matrix:
        match term.op:
            case "symbol" | "time":
                return self._symbol(term, rows, cols)
            case "gradient":
                slopes = self.derivatives(term.args[0], term.args[1], range(rows * cols))
                return mat.matrix(rows, cols, [slope[0, 0] for slope in slopes])
            case "rate":
                return next(self.derivatives(term.args[0], term.args[1], [0]))
        if not term.children:
            return self._constant(term, rows, cols)
        parts = [self(child) for child in term.children]
        if term.op in _CUBIC_COST:
            height, width = mat.shape(parts[0])
            self.work.spend(_CUBIC_COST[term.op] * height * width * min(height, width) + 10)
        value = self._operation(term, parts, rows, cols)
        return value if mat.is_exact(value) or not term.is_scalar else self._sharpen(term, value)

    def _symbol(self, term: Node, rows: int, cols: int) -> Matrix:
        name = term.args[0]
        if name in self.formulas:
            value = mat.tamed(self(self.formulas[name]))
        else:
            value = _given(self.values, name)
        if mat.shape(value) != (rows, cols):
            raise NotAnInstance(f"{name} must have shape {(rows, cols)}, not {mat.shape(value)}")
        return value

    def _constant(self, term: Node, rows: int, cols: int) -> Matrix:
        match term.op:
            case "number":
                return fmpq_mat(1, 1, [mat.rational(term.args[0])])
            case "pi":
                return mat.scalar(arb.pi())
            case "size":
                return mat.scalar(self.size(term.args[0]))
            case "identity":
                return mat.identity(rows)
            case "zeros":
                return fmpq_mat(rows, cols)
            case "ones":
                return fmpq_mat(rows, cols, [1] * (rows * cols))
            case "slot":
                return mat.slot(rows, self.size(term.args[1]), cols)
            case "unit" | "any_unit":
                return mat.slot(rows, _given(self.instance.indices, _index_name(term)), 1)
        raise NotAnInstance(f"{term} has no value")

    def _operation(self, term: Node, parts: list[Matrix], rows: int, cols: int) -> Matrix:
        M = parts[0]
        match term.op:
            case "add":
                return reduce(operator.add, parts)
            case "mul":
                return reduce(self._times, parts)
            case "transpose":
                return M.transpose()
            case "inverse":
                return mat.inverse(M)
            case "power":
                exponent = self.size(term.args[1])
                self.work.spend(exponent.bit_length() * (5 + rows**3))
                return mat.power(M, exponent)
            case "trace":
                return mat.scalar(mat.trace(M))
            case "det":
                return mat.tamed(mat.scalar(mat.fit_to_eliminate(M).det()))
            case "block":
                return mat.block(term.args[0], parts)
            case "kron":
                return mat.kron(*parts)
            case "hadamard":
                return mat.entrywise(operator.mul, *parts)
            case "vec" | "unvec":
                return mat.unvec(M, rows, cols)
            case "diag":
                return mat.diagonal(M.entries())
            case "each":
                if term.args[0] == "sqrt" and term.is_scalar:
                    self._squares[term] = M[0, 0]
                return mat.entrywise(lambda x: mat.elementary(term.args[0], x), M)
            case "apply" | "activate":
                return self._activate(term, M)
            case "norm" | "spectral":
                square = mat.squared_norm(M) if term.op == "norm" else squared_spectral_norm(M)
                self._squares[term] = square
                return mat.scalar(mat.root(square))
            case "expm":
                return _exponential(M)
        raise NotAnInstance(f"{term} has no value")

    def _times(self, left: Matrix, right: Matrix) -> Matrix:
        rows, inner, cols = left.nrows(), left.ncols(), right.ncols()
        if rows * cols > MAX_ENTRIES:
            raise TooLarge(f"a product has more than {MAX_ENTRIES:,} entries")
        self.work.spend(2 + rows * inner * cols / 20)
        return mat.times(left, right)

    def _activate(self, term: Node, M: Matrix) -> Matrix:
        name, order, _ = term.args
        curves, columns = self.curves(name), M.transpose().tolist()
        if term.op == "apply" and len(curves) > 1:
            raise NotAnInstance(f"{name} is one function, and cannot differ by column")
        self.work.spend(5 * M.nrows() * M.ncols())
        images = (curves[j % len(curves)].derivative(order, us) for j, us in enumerate(columns))
        return mat.matrix(M.ncols(), M.nrows(), [x for xs in images for x in xs]).transpose()

    def _sharpen(self, term: Node, ball: Matrix) -> Matrix:
        """Carry exact squares through products, so that sqrt(2) * sqrt(8) is exactly 4."""
        of_scalars = all(child.is_scalar for child in term.children)
        if term.op not in ("mul", "inverse", "power") or not of_scalars:
            return ball
        squares: list[Any] = [self.exact_square(child) for child in term.children]
        if any(square is None for square in squares):
            return ball
        exponent = self.size(term.args[1]) if term.op == "power" else 1 if term.op == "mul" else -1
        square = mat.power(mat.scalar(reduce(operator.mul, squares)), exponent)[0, 0]
        self._squares[term], x = square, ball[0, 0]
        if isinstance(size := mat.root(square), fmpq) and (x != 0 or size == 0):
            return mat.scalar(size if x > 0 else -size)
        return ball


def _index_name(unit: Node) -> str:
    return unit.args[0] if unit.op == "unit" else f"#{unit.args[0]}"


def _given(items: Any, name: str) -> Any:
    if name not in items:
        raise NotAnInstance(f"{name} has no value")
    return items[name]


def _ball(centre: fmpq, radius: fmpq) -> Number:
    return centre + arb(0, 1) * radius if radius else centre


@lru_cache(maxsize=10_000)
def _size_at(size: Size, *values: tuple[str, int]) -> int:
    return size.at(dict(values))


@lru_cache(maxsize=200)
def _differential(term: Node, variable: Node) -> Node:
    return differential(without_derivatives(term), variable, any_direction(variable))


def _exponential(M: Matrix) -> Matrix:
    """Exact for a nilpotent matrix, whose series ends."""
    n = M.nrows()
    if not mat.is_exact(M) or any(M.charpoly().coeffs()[:-1]):
        return mat.settled(arb_mat(M).exp())
    total = mat.identity(n)
    for k in range(n - 1, 0, -1):
        total = mat.identity(n) + mat.tamed(M * total) * fmpq(1, k)
    return total
