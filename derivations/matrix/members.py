"""Which members of a family the rows of its array are."""

from collections import defaultdict
from collections.abc import Iterable

import sympy as sp
from sympy import Expr

from derivations.matrix.tidy import tidy
from derivations.operators import build
from derivations.operators.build import UnsupportedError, is_matrix
from derivations.operators.families import AnyMember, Limits, OverRange, sum_of

Span = tuple[Expr, Expr]


def spans(formulas: Iterable[Expr]) -> dict[sp.Basic, list[Span]]:
    """For each family and each of its indices, the first member that is used and their number."""
    used: dict[sp.Basic, set[tuple[Span, ...]]] = defaultdict(set)
    pending: list[tuple[sp.Basic, tuple[Limits, ...]]] = [(formula, ()) for formula in formulas]
    seen = set(pending)
    for expr, ranges in pending:
        if isinstance(expr, AnyMember):
            used[expr.args[0]].add(tuple(_extremes(index, ranges) for index in expr.args[1:]))
        inner = (*expr.limits, *ranges) if isinstance(expr, OverRange) else ranges
        new = {(arg, inner) for arg in expr.args} - seen
        seen |= new
        pending += new
    for family, places in used.items():
        if len(set(map(len, places))) > 1:
            raise ValueError(f"the members of {family} differ in their number of indices")
    return {f: [_span(f, axis) for axis in zip(*places, strict=True)] for f, places in used.items()}


def with_same_members(derivative: Expr, function: Expr) -> Expr:
    """The derivative, plus an empty sum for each end of a family that only the function uses.

    The code for either then takes the same array, and reads the same number of terms from it.
    """
    if not any(isinstance(part, AnyMember) for part in build.parts(function)):
        return derivative
    try:
        needed, kept = spans([function]), spans([derivative])
    except (ValueError, UnsupportedError):  # `to_numpy` refuses it too
        return derivative
    i = sp.Symbol("i", integer=True)
    for family in sp.ordered(kept.keys() & needed.keys()):
        for end in (0, 1):
            corner, found = ([s[0] + end * (s[1] - 1) for s in x[family]] for x in (needed, kept))
            if corner != found and any(count.free_symbols for _, count in needed[family]):
                index = sp.Dummy("i", integer=True) if function.has_free(i) else i
                member = tidy(family[(index, *corner[1:])])
                term = build.trace(member.T * member) if is_matrix(member) else member
                empty = sum_of(term, (index, corner[0] + end, corner[0] + end - 1))
                ones = sp.OneMatrix(*derivative.shape) if is_matrix(derivative) else sp.S.One
                derivative = build.add(derivative, build.mul(empty, ones))
    return derivative


def _extremes(place: Expr, ranges: tuple[Limits, ...]) -> Span:
    """The least and the greatest value, over ranges of which the first is the innermost."""
    ends = [place, place]
    for index, *bounds in ranges:
        for side, end in enumerate(ends):
            if not (slope := end.diff(index)).is_Integer:
                raise UnsupportedError(f"the index {place}, which does not move in equal steps")
            ends[side] = sp.expand(end.subs(index, bounds[side if slope >= 0 else 1 - side]))
    return ends[0], ends[1]


def _span(family: sp.Basic, extremes: tuple[Span, ...]) -> Span:
    firsts, lasts = ({ends[side] for ends in extremes} for side in (0, 1))
    first = min((x for x in firsts if x.is_Integer), default=None)
    if (
        first is not None
        and first < 0
        and all(low == high for low, high in extremes if low == first)
    ):
        raise ValueError(
            f"member {first} of {family} may be one before the start or one from the end of its "
            "array. Write an index from the end as in x[T], and pass an earlier member as a symbol"
        )
    # A lone member such as x[k] or x[2] is taken to lie within the ranges.
    lasts = {last for low, last in extremes if low != last} or lasts
    lasts |= {x for x, same in extremes if x == same and any((x - y).is_Integer for y in lasts)}
    last = next((x for x in lasts if all((x - y).is_nonnegative for y in lasts)), None)
    if first is None or first > 1 or last is None:
        raise ValueError(
            f"cannot tell which members of {family} its array holds, since those in use start at "
            f"{sorted(firsts, key=str)} and end at {sorted(lasts, key=str)}. They must start at 0 "
            "or 1, and have one end; or else use the rows of a matrix"
        )
    return first, sp.expand(last - first + 1)
