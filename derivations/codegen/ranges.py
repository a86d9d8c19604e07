"""NumPy code for sums and products over a range, with no loop: the index is an array's axis.

Inside a range, that axis runs over all the values of this index and of those around it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import sympy as sp
from sympy import Expr, S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.operators import arrays
from derivations.operators.arrays import ROWS, Code, Value
from derivations.operators.build import UnsupportedError, depends_on, is_matrix, mul
from derivations.operators.ranges import Stacked, count


class Range:
    """The values of one index. `outer` is the `Lowering` of what stands around the sum."""

    def __init__(self, total: Any, outer: Any) -> None:
        self.total, self.outer = total, outer
        self.index, self.first, _ = limits = total.limits[0]
        self.is_nested, self.is_ragged = outer.varies(total), outer.varies(count(limits))
        self.count = outer.whole(count(limits))
        if not count(limits).is_nonnegative:
            self.count = Code("np.maximum({}, 0)", self.count)
        self._borrowed: set[Code] = {self.count}
        first = self._borrow(outer.whole(self.first))
        self.length, self.places = self.count, Code("np.arange({})", self.count)
        if self.is_nested:
            self.places = self._borrow(Code("places_within({}, {})", self.count, ROWS))
            self.length = Code("{}.size", self.places)
            first = self._repeated(first) if outer.varies(self.first) else first
        if self.first != 0:
            self.places = Code("{} + {}", self.places, first)

    def varies(self, expr: Expr) -> bool:
        return depends_on(expr, self.index) or (self.is_nested and self.outer.varies(expr))

    def _borrow(self, code: Code) -> Code:
        self._borrowed.add(code)
        return code

    def _repeated(self, code: Code) -> Code:
        return Code("{}.repeat({}, 0)", self._borrow(code), self.count)

    def from_outside(self, expr: Expr) -> Value:
        """The code of what does not hold the index."""
        value = self.outer(expr)
        return replace(value, code=(self._repeated if value.batch else self._borrow)(value.code))

    def whole(self, symbol: sp.Symbol) -> Code:
        return self.places if symbol == self.index else self._repeated(self.outer.whole(symbol))

    def run(self, place: Expr) -> Code | None:
        """The slice that holds these places, if they follow each other."""
        start = sp.expand(place - self.index + self.first)
        if self.is_nested or start.has(self.index) or not start.is_nonnegative:
            return None
        return Code(
            "slice({}, {})", start, Code("{} + {}", start, self.count) if start else self.count
        )

    def code(self, inner: Any) -> Value:
        """The sum or product, given the `Lowering` of its term."""
        total, term = self.total, self.total.function
        if isinstance(total, Stacked) or total.is_product or self.is_nested:
            value = inner(term)
            value = self._reduced(arrays.filled(value, arrays.axes_of("b", value.rows, value.cols)))
        else:
            value = inner.products.row_sum(mul(term, sp.Identity(getattr(term, "cols", 1))))
        return self._with_length(value)

    def _reduced(self, terms: Value) -> Value:
        total, own = self.total, terms.axes[1:]
        lead, sizes = [ROWS] * self.is_nested, [terms.size(axis) for axis in own]
        result = replace(terms, axes="b" * self.is_nested + own)
        if self.is_ragged:
            if isinstance(total, Stacked) or (total.is_product and is_matrix(total)):
                raise UnsupportedError(f"{total}, whose length changes with another index")
            return replace(
                result,
                code=Code(f"by_runs({{}}, {{}}, {total.is_product})", terms.code, self.count),
            )
        length = [self.count] * (not isinstance(total, Stacked) or total.rows != 1)
        sizes = [terms.rows, terms.cols] if total.is_product and own else sizes
        shape = [self._borrow(Code("{}", x)) for x in lead] + length + sizes
        code = Code(f"{{}}.reshape(({'{}, ' * len(shape)}))", terms.code, *shape, view=True)
        if isinstance(total, Stacked):
            return Value(code, arrays.axes_of(result.batch, *total.shape), *total.shape)
        template = "{}.sum(axis=1)"
        if total.is_product:
            template = "product_of_stack({})" if own else "np.prod({}, -1)"
        return replace(result, code=Code(template, code))

    def _with_length(self, value: Value) -> Value:
        """Put this range's length for `ROWS`, in the code that was written for its term."""
        reached, pending = set(self._borrowed), [value.code]
        while pending:
            if (code := pending.pop()) not in reached:
                reached.add(code)
                pending += code.children()
                code.args = tuple(self.length if arg is ROWS else arg for arg in code.args)
                if any(isinstance(arg, Expr) and arg.has(self.index) for arg in code.args):
                    raise UnsupportedError(f"{self.total}, in which a size changes with the index")
        return value


def whole_code(number: Expr, lower: Any) -> Code:
    """A whole number, or an array of them, as integers."""
    if not lower.varies(number):
        return Code("{}", number)
    if number.is_Symbol:
        return lower.range.whole(number)
    signs = {sp.Add: "+", sp.Mul: "*", sp.Mod: "%", sp.Pow: "**"}
    if type(number) not in signs or not number.is_integer:
        raise UnsupportedError(f"the index {number}: declare its symbols with integer=True")
    parts = (whole_code(part, lower) for part in number.args)
    return reduce(lambda x, y: Code(f"{{}} {signs[type(number)]} {{}}", x, y), parts)


def taken(array: Code, places: list[Expr], rest: list[Expr], lower: Any) -> Code:
    """The array at these places of its first axes. `rest` has the sizes of its other axes."""
    moving = [place for place in places if lower.varies(place)]
    if len(moving) == 1 and (run := lower.range.run(moving[0])):
        parts = [run if x in moving else Code("in_range({})", x) for x in places]
        code = Code(f"{{}}[{'{}, ' * len(parts)}]", array, *parts, view=True)
        # NumPy cuts short a slice that runs past the end. Reshaping makes that an error.
        return Code(f"{{}}.reshape({'{}, ' * (1 + len(rest))})", code, ROWS, *rest, view=True)
    parts = [Code("all_in_range({})", lower.whole(place)) for place in places]
    return Code(f"{{}}[{'{}, ' * len(parts)}]", array, *parts, view=not moving)


def _part(part: Any, lower: Any) -> Value:
    """An entry, row or column at a place that moves."""
    starts, shape = _starts(part), getattr(part, "shape", (S.One, S.One))
    moves = [lower.varies(start) for start in starts]
    if any(move and size != 1 for move, size in zip(moves, shape, strict=True)):
        raise UnsupportedError(f"{part}: only one row or column may move with an index")
    A = arrays.filled(lower(part.parent))
    if not moves[0]:
        A, starts, moves = arrays.transposed(A), starts[::-1], moves[::-1]
    width = shape[0] * shape[1]
    if not moves[1]:
        A = arrays.sliced(A, (S.Zero, starts[1]), (A.rows, width))
    A = arrays.filled(A, A.batch + "r" + "c" * (moves[1] or width != 1))
    places = starts[: sum(moves)]
    if A.batch:
        parts = [Code("all_in_range({})", lower.whole(place)) for place in places]
        template = f"{{}}[np.arange({{}}), {'{}, ' * len(parts)}]"
        code = Code(template, A.code, ROWS, *parts)
    else:
        code = taken(A.code, places, [width] * (width != 1), lower)
    return Value(code, arrays.axes_of("b", *shape), *shape)


def _starts(part: Any) -> list[Expr]:
    return list(part.indices) if isinstance(part, MatrixElement) else [s[0] for s in part.args[1:]]


def _power(power: sp.MatPow, lower: Any) -> Value:
    base = lower(power.base)
    code = Code(
        "powers({}, {})", arrays.filled(base, base.batch + "rc").code, lower.whole(power.exp)
    )
    return arrays.reshaped(Value(code, "brc", *power.shape), *power.shape)


def moving_rule(expr: Expr, lower: Any) -> Callable[[Any, Any], Value] | None:
    """The rule of a node that uses the index as a whole number, if it does."""
    if expr.is_Symbol and not is_matrix(expr):
        return lambda index, _: arrays.as_double(Value(lower.whole(index), "b"))
    if isinstance(expr, MatrixElement | sp.MatrixSlice) and any(map(lower.varies, _starts(expr))):
        return _part
    if isinstance(expr, sp.MatPow) and lower.varies(expr.exp):
        return _power
    return None
