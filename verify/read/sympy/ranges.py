"""Families, and sums, products and statements over a range, as trees."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import sympy as sp

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.indices import MARK, at_all_places, count_of, is_natural, member
from verify.language.node import Node
from verify.language.sizes import Size
from verify.read.sympy.sums import Terms, sum_of_entries
from verify.read.sympy.symbols import SIGNS


class Scopes(Terms, Protocol):
    """A reader that keeps what it has read, which differs from one scope to the next."""

    done: dict[sp.Basic, Node]


def read_member(read: Scopes, expr: Any) -> Node:
    """A member of a `Family`, or of SymPy's `IndexedBase`, whose members are scalars."""
    family, symbols = expr.args[0], read.symbols
    shape = (1, 1) if isinstance(expr, sp.Indexed) else family.shape or (1, 1)
    tree = member(symbols.name(family), *map(symbols.size, (*shape, *expr.args[1:])))
    if isinstance(expr, sp.Indexed):
        sign = next((key for key in SIGNS if getattr(expr, f"is_{key}")), None)
        if expr.is_real:
            symbols.real.add(tree.args[0])
        if expr.is_integer or expr.is_real is False:
            raise Unsupported(f"the assumptions on {family}")
        if sign:
            symbols.carried[at_all_places(SIGNS[sign](tree), symbols.ranges)] = None
    return tree


def read_range(read: Scopes, total: Any) -> Node:
    """`sum_of` or `product_of`."""
    op = "product" if total.is_product else "sum"
    return bound(read, op, total.limits, lambda: read(total.function))


def read_concrete(read: Scopes, total: sp.Sum | sp.Product) -> Node:
    """SymPy's `Sum` or `Product`. A sum over whole axes of entries is a matrix product."""
    if isinstance(total, sp.Sum) and not (read.symbols.bound or total.function.is_Matrix):
        before = dict(read.symbols.carried)
        try:
            return sum_of_entries(total, read)
        except Unsupported:
            read.symbols.carried = before
    op = "sum" if isinstance(total, sp.Sum) else "product"
    return bound(read, op, total.limits, lambda: read(total.function), is_sympys=True)


def bound(
    read: Scopes, op: str, limits: Sequence[Any], body: Callable[[], Node], is_sympys: bool = False
) -> Node:
    """The binder over these ranges, of which the first is the innermost."""
    if not limits:
        return body()
    *inner, (index, *ends) = limits
    symbols = read.symbols
    first, last = map(symbols.size, ends)
    if (index.is_nonzero and not first.at_least(1)) or (
        index.is_nonnegative and not is_natural(first, symbols.ranges)
    ):
        raise Unsupported(f"{index} starts at {ends[0]}, against its sign: declare it an integer")
    if index.is_even or index.is_odd or index.is_nonpositive or index.is_integer is False:
        raise Unsupported(f"the assumptions on {index}, which takes every integer of its range")
    name = MARK + index.name
    while any(name == binder.args[0] for binder in symbols.ranges):
        name += "_"
    header = Node(op, name, first, last, b.number(0))
    if is_sympys and not is_natural(count_of(header), symbols.ranges):
        # SymPy counts a reversed range negatively, and an author would take it as empty.
        forwards = b.le(b.size(first - 1), b.size(last))
        symbols.carried[at_all_places(forwards, symbols.ranges)] = None
    outside = symbols.bound, symbols.ranges, read.done
    symbols.bound = symbols.bound | {index: first + Size.of(name) - 1}
    symbols.ranges, read.done = (header, *symbols.ranges), {}
    try:
        return Node(*header.form[:-1], bound(read, op, inner, body, is_sympys))
    finally:
        symbols.bound, symbols.ranges, read.done = outside
