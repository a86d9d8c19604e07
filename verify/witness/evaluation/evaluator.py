"""The value of a term on an instance: exact where it is rational, and a ball otherwise.

Balls are computed at Arb's current precision, which callers set with `matrices.precision`.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import lru_cache, partial
from math import prod
from operator import eq, ge, gt, le, lt, ne
from typing import Any

from flint import arb, fmpq

from verify.language.derivatives import VARIABLES
from verify.language.node import FUNCTIONS, Arguments, Node
from verify.language.sizes import Size
from verify.witness.errors import NotAnInstance, TooLarge, Undefined, Undetermined
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation import spectra
from verify.witness.evaluation.arithmetic import Arithmetic, Dual, Work, primal
from verify.witness.evaluation.curves import Curve
from verify.witness.evaluation.forms import same_form
from verify.witness.evaluation.instance import MAX_ENTRIES, Instance
from verify.witness.evaluation.matrices import Matrix, Number

Truth = bool | None
DIRECTIONS_AT_ONCE = 64
_COMPARISONS = {"equal": (eq, ne), "le": (ge, lt), "lt": (gt, le)}


@lru_cache(maxsize=50_000)
def _leaves_in(node: Node) -> frozenset[Node]:
    return frozenset().union(*map(_leaves_in, node.children)) or frozenset([node])


@lru_cache(maxsize=50_000)
def names_in(node: Node) -> frozenset[str]:
    """The names of the symbols and times in a tree."""
    if node.op in ("symbol", "time"):
        return frozenset(node.args[:1])
    return frozenset().union(*map(names_in, node.children))


class Evaluator(Arithmetic):
    """Evaluates trees that are free of paths and chance (see `grounding`), each subtree once."""

    def __init__(self, instance: Instance, work: Work | None = None) -> None:
        self.instance = instance
        self.work = work or Work()
        self.values: dict[str, Matrix] = dict(instance.values)
        self.formulas = dict(instance.formulas)
        self._known: dict[Node, Matrix] = {}
        self._squares: dict[Node, Number] = {}
        self._scope: tuple[Node, Evaluator] | None = None
        self._level, self._directions = 0, 1
        for name, radius in instance.radii.items():
            if name not in self.values or mat.shape(radius) != mat.shape(self.values[name]):
                raise NotAnInstance(f"the box around {name} needs a centre of the same shape")
            self.values[name] = mat.entrywise(_ball, self.values[name], radius)

    def __call__(self, term: Node) -> Matrix:
        value = self._known.get(term)
        if value is None:
            if self._scope and self._scope[0] not in _leaves_in(term):
                return self._scope[1](term)
            rows, cols = self.shape(term)
            self.work.spend(self._directions * (5 + rows * cols * (1 + len(term.children)) / 4))
            value = self._known[term] = self._compute(term)
        return value

    def _compute(self, term: Node) -> Matrix:
        operator = term.operator
        if operator.value is None or operator.kind != "term":
            raise NotAnInstance(f"{term} has no value")
        if operator.arguments is not Arguments.EAGER:
            return operator.value(self, term)
        parts = list(map(self, term.children))
        try:
            return operator.value(self, term, *parts)
        except Undetermined:
            # Arb answers alike for a point outside the domain and for a ball that is too wide.
            if False in map(self.holds, operator.domain(term)):
                raise Undefined(f"{term} is taken outside its domain") from None
            raise

    def holds(self, statement: Node) -> Truth:
        """True and False are certain, and None means that balls could not tell."""
        operator = statement.operator
        if operator.value is None or operator.kind != "statement":
            raise NotAnInstance(f"{statement} is not a statement")
        try:
            return operator.value(self, statement)
        except Undetermined:
            return None

    def require(self, condition: Node) -> None:
        if not (holds := self.holds(condition)):
            raise (Undetermined if holds is None else Undefined)(f"a term needs {condition}")

    def binding(self, variable: Node, value: Matrix) -> "Evaluator":
        """An evaluator in which one leaf has another value. Symbols' formulas do not see it."""
        inner = copy(self)
        inner._scope, inner._known, inner._squares = (variable, self), {variable: value}, {}
        return inner

    def derivatives(self, term: Node, variable: Node, places: Sequence[int]) -> Iterator[Matrix]:
        """The derivative of the term by each of those entries of the variable, by dual numbers."""
        if variable.op not in VARIABLES:
            raise NotAnInstance(f"a derivative by {variable}, which is not a symbol")
        level = self._level + 1
        for start in range(0, len(places), DIRECTIONS_AT_ONCE):
            units = [*mat.basis(*self.shape(variable), places[start : start + DIRECTIONS_AT_ONCE])]
            inner = self.binding(variable, Dual(level, self(variable), units))
            inner._level, inner._directions = level, self._directions * len(units)
            M = inner(term)
            moved = type(M) is Dual and M.level == level
            yield from M.slopes if moved else [mat.zeros(*self.shape(term))] * len(units)

    def moves(self, term: Node) -> bool:
        """Whether the term holds a variable by which a derivative is being taken."""
        return bool(self._level) and any(type(self(leaf)) is Dual for leaf in _leaves_in(term))

    def point(self, term: Node) -> Matrix:
        """The value as a plain matrix, without the derivatives that it may carry."""
        return primal(self(term))

    def assign(self, name: str, value: Matrix) -> None:
        """Change one symbol, and forget what depended on it."""
        self.values[name] = value
        self.formulas.pop(name, None)
        stale = {name}
        while more := {k for k, f in self.formulas.items() if names_in(f) & stale} - stale:
            stale |= more
        self.work.left -= len(self._known) / 4  # it never raises, so that an edit can be undone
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

    def index(self, name: str) -> int:
        return _given(self.instance.indices, name)

    def symbol(self, term: Node) -> Matrix:
        name, shape = term.args[0], self.shape(term)
        if name in self.formulas:
            value = mat.length_capped(self(self.formulas[name]))
        elif name not in self.values and (term.op == "time" or "[t^" in name):
            value = mat.zeros(*shape)  # an instance omits what the derivative of a path drops
        else:
            value = _given(self.values, name)
        if mat.shape(value) != shape:
            raise NotAnInstance(f"{name} must have shape {shape}, not {mat.shape(value)}")
        return value

    def unknown_function(self, name: str, order: int, M: Matrix, by_column: bool) -> Matrix:
        curves = self.curves(name)
        if len(curves) > 1 and not by_column:
            raise NotAnInstance(f"{name} is one function, and cannot differ by column")

        def derivative(k: int, M: Matrix) -> Matrix:
            self.work.spend(5 * M.nrows() * M.ncols())
            columns = enumerate(M.transpose().tolist())
            images = [x for j, us in columns for x in curves[j % len(curves)].derivative(k, us)]
            return mat.matrix(M.ncols(), M.nrows(), images).transpose()

        return self.entrywise(derivative, M, order)

    def root(self, term: Node, square: Matrix) -> Matrix:
        """The value of a scalar term that is the square root of `square`."""
        if type(square) is Dual:
            return self.each(partial(FUNCTIONS["sqrt"].value, mat), square)
        x = self._squares[term] = square[0, 0]
        # A root has to exist, while a sum of squares only seems negative where its ball is wide.
        return mat.scalar(FUNCTIONS["sqrt"].value(mat, 0, x) if term.op == "each" else mat.root(x))

    def exact_square(self, term: Node) -> fmpq | None:
        """The square of a scalar, where it is a rational that we know: products of roots."""
        value = self(term)
        square = value[0, 0] ** 2 if mat.is_exact(value) else self._squares.get(term)
        return square if isinstance(square, fmpq) else None

    def sharpened(self, term: Node, ball: Matrix, exponent: int) -> Matrix:
        """Make a power of a product of roots exact if it can be, as sqrt(2) * sqrt(8) is 4."""
        if mat.is_exact(ball) or type(ball) is Dual or not all(c.is_scalar for c in term.children):
            return ball
        squares: list[Any] = [self.exact_square(child) for child in term.children]
        if any(square is None for square in squares):
            return ball
        square = mat.power(mat.scalar(prod(squares)), exponent)[0, 0]
        self._squares[term], x = square, ball[0, 0]
        if isinstance(size := mat.root(square), fmpq) and (x != 0 or size == 0):
            return mat.scalar(size if x > 0 else -size)
        return ball

    def positive_entries(self, term: Node) -> list[bool]:
        """Which entries are positive. If the term moves, none may be 0."""
        moves = type(self(term)) is Dual
        return [(moves or not x <= 0) and mat.sign(x) > 0 for x in self.point(term).entries()]

    def compare(self, relation: Node) -> Truth:
        """A ball that holds 0 never makes an equation true, but sides of one form are equal."""
        left, right = relation.args
        gaps = (self.point(right) - self.point(left)).entries()
        holds, fails = _COMPARISONS[relation.op]
        if all(holds(gap, 0) for gap in gaps):
            return True
        if any(fails(gap, 0) for gap in gaps):
            return False
        return relation.op != "lt" if not self._level and same_form(left, right, self) else None

    def is_semidefinite(self, term: Node, strictly: bool) -> Truth:
        self.work.spend(self.size(term.rows) ** 3)
        return spectra.is_semidefinite(self.point(term), strictly)


def _given(items: Any, name: str) -> Any:
    if name not in items:
        raise NotAnInstance(f"{name} has no value")
    return items[name]


def _ball(centre: fmpq, radius: fmpq) -> Number:
    return centre + arb(0, 1) * radius if radius else centre


@lru_cache(maxsize=10_000)
def _size_at(size: Size, *values: tuple[str, int]) -> int:
    return size.at(dict(values))
