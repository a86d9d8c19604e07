"""Indexed families of matrices or scalars, and sums and products over a range of an index."""

import operator
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr
from sympy.core.symbol import Str

from derivations.operators.build import (
    Binder,
    Inert,
    InertScalar,
    UnsupportedError,
    is_matrix,
    scalar,
)
from derivations.operators.record import mp

Limits = tuple[sp.Symbol, Expr, Expr]


class Family(sp.Basic):
    """A matrix for each integer: `x = Family("x", n, 1)`, then `x[i + 1]`, or `x[i, j]`.

    With no shape, its members are scalars.
    """

    name = property(lambda self: self.args[0].name)
    shape = property(lambda self: self.args[1:])
    free_symbols = property(lambda self: {self})
    _iterable = False

    def __new__(cls, name: str | Str, *shape: Expr | int) -> "Family":
        if len(shape) not in (0, 2):
            raise TypeError(f"the family {name} needs rows and columns, or neither")
        return super().__new__(cls, Str(str(name)), *map(sp.sympify, shape))

    def __getitem__(self, indices: Any) -> Expr:
        indices = indices if isinstance(indices, tuple) else (indices,)
        return (Member if self.shape else ScalarMember)(self, *map(_as_integer, indices))

    def __iter__(self) -> Any:
        raise TypeError(f"the family {self.name} has no end: write sum_of or for_all")

    def _sympystr(self, printer: Any) -> str:
        return self.name


FAMILIES = Family, sp.IndexedBase


class AnyMember:
    """`(family, index, ...)`."""

    args: tuple[Any, ...]
    family = property(lambda self: self.args[0])
    indices = property(lambda self: self.args[1:])
    name = property(str)

    def _sympystr(self, printer: Any) -> str:
        return f"{self.family.name}[{', '.join(map(printer.doprint, self.indices))}]"


class Member(AnyMember, Inert):
    """One matrix of a family."""

    shape = property(lambda self: self.family.shape)


class _Number(InertScalar):
    """Like a plain symbol it may be complex, so SymPy must not drop its conjugate."""

    is_real = None  # type: ignore[assignment]


class ScalarMember(AnyMember, _Number):
    """One scalar of a family."""


class OverRange(Binder):
    """`(term, index, first, last)`, with both ends included. It is empty if last < first."""

    args: tuple[Any, ...]
    func: Any
    has: Any
    is_product = False
    function = property(lambda self: self.args[0])
    variables = property(lambda self: self.args[1:2])
    limits = property(lambda self: (self.args[1:],))

    @property
    def free_symbols(self) -> set[sp.Basic]:
        term, index, first, last = self.args
        return (term.free_symbols - {index}) | first.free_symbols | last.free_symbols

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> Any:
        term, index, first, last = self.args
        if index in old.free_symbols:
            return self.func(term, index, first._subs(old, new), last._subs(old, new))
        if index in new.free_symbols and self.has(old):
            other = sp.Dummy(index.name, **index.assumptions0)
            return self.func(term.subs(index, other), other, first, last)._subs(old, new)
        return None

    def _sympystr(self, printer: Any) -> str:
        name = "product_of" if self.is_product else "sum_of"
        return f"{name}({printer.doprint(self.function)}, {printer.doprint(self.args[1:])})"


class MatrixSum(OverRange, Inert):
    """A sum of matrices."""

    shape = property(lambda self: self.function.shape)


class MatrixProduct(OverRange, Inert):
    """A product of square matrices, with the first on the left."""

    is_product = True
    shape = property(lambda self: self.function.shape)


class ScalarSum(OverRange, _Number):
    """A sum of scalars."""


class ScalarProduct(OverRange, _Number):
    """A product of scalars."""

    is_product = True


def sum_of(term: Any, *limits: Any) -> Expr:
    """The sum of a matrix or scalar over `(i, first, last)`, both included. It is 0 if empty."""
    return _nested(MatrixSum if is_matrix(term) else ScalarSum, term, limits)


def product_of(term: Any, *limits: Any) -> Expr:
    """The product over `(i, first, last)`, with the first factor on the left. It is I if empty."""
    return _nested(MatrixProduct if is_matrix(term) else ScalarProduct, term, limits)


def from_concrete(total: sp.Sum | sp.Product) -> Expr:
    """SymPy's `Sum` or `Product`, which differs from ours where a range runs backwards."""
    term = total.function
    for index, first, last in total.limits:
        length = last - first + 1
        outer = {limits[0]: limits for limits in total.limits}
        ends = [length.subs(s, end) for s in outer if length.has(s) for end in outer[s][1:]]
        ends = ends or [length]
        sizes = {s: sp.Dummy(integer=True, positive=True) for x in ends for s in x.free_symbols}
        if not all(x.xreplace(sizes).is_nonnegative for x in ends):
            raise UnsupportedError(f"{total} may run backwards: write sum_of or product_of")
        term = (sum_of if isinstance(total, sp.Sum) else product_of)(term, (index, first, last))
    return scalar(term) if getattr(term, "shape", None) == (1, 1) else term


def member_shape(family: sp.Basic) -> tuple[Expr, ...]:
    """The members of SymPy's `IndexedBase` are scalars."""
    return (isinstance(family, Family) and family.shape) or (sp.S.One, sp.S.One)


def as_limits(limits: Any) -> Limits:
    """A range `(index, first, last)`, checked."""
    match tuple(limits) if isinstance(limits, tuple | list | sp.Tuple) else None:
        case sp.Symbol() as index, first, last:
            return index, _as_integer(first), _as_integer(last)
    raise TypeError(f"a range is written (index, first, last), and not {limits!r}")


def _nested(kind: type, term: Any, limits: tuple[Any, ...]) -> Expr:
    """As in SymPy the first range is the innermost, unless a later one depends on its index."""
    ranges = [as_limits(each) for each in limits or [()]]
    if any(sp.Tuple(*later[1:]).has(ranges[0][0]) for later in ranges[1:]):
        ranges.reverse()
    if not isinstance(term := sp.sympify(term, strict=True), Expr):
        raise TypeError(f"only a matrix or a scalar has a sum or a product, and not {term!r}")
    return reduce(lambda inner, each: kind(inner, *each), ranges, term)


def _as_integer(value: Any) -> Expr:
    number = sp.sympify(value, strict=True) if not isinstance(value, slice | str) else None
    if not isinstance(number, Expr) or is_matrix(number) or number.is_integer is False:
        raise TypeError(f"an index must be an integer, and not {value!r}")
    return number


def places(limits: Any, at: Any) -> list[Any]:
    """An evaluator for each value of the index."""
    index, first, last = limits
    return [at.given({index: mp.mpf(k)}) for k in range(at.size(first), at.size(last) + 1)]


def member_value(member: Any, at: Any) -> Any:
    """A family is given as a mapping from its indices, or as an array."""
    indices = tuple(map(at.size, member.indices))
    return at(member.args[0])[indices if indices[1:] else indices[0]]


def range_value(total: Any, at: Any) -> Any:
    terms = [place.operand(total.function) for place in places(total.limits[0], at)]
    if not is_matrix(total):
        return mp.fprod(map(_item, terms)) if total.is_product else mp.fsum(map(_item, terms))
    zeros = np.full((at.size(total.rows), at.size(total.cols)), mp.zero)
    if total.is_product:
        return reduce(operator.matmul, terms, zeros + np.eye(len(zeros), dtype=int))
    return sum(terms, zeros)


def _item(value: Any) -> Any:
    return np.asarray(value).item()
