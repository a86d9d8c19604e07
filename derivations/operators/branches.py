"""Operators that choose: `Piecewise`, `Max`, `Min`, and their conditions.

A branch's derivative is multiplied by an indicator, and generated code takes a product with an
indicator for 0 where that is 0. So a branch need have no value where it is not taken.
"""

import operator
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, Piecewise, S
from sympy.core.function import Application
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from derivations.operators import arrays, record
from derivations.operators.build import UnsupportedError, add, indicator, mul, split, transpose
from derivations.operators.norms import norm
from derivations.operators.scalars import of_scalars, tidy_scalar

SERIES_TERMS = 12


def indicated_sum(terms: list[Expr]) -> Expr:
    """The sum of some terms, which has an indicator if each of them has."""

    def conditions(term: Expr) -> Iterator[Any]:
        for factor in sp.Mul.make_args(split(term)[0] if term.is_Matrix else term):
            if isinstance(factor, Piecewise) and [value for value, _ in factor.args] == [1, 0]:
                yield factor.args[0].cond

    return mul(indicator(sp.Or(*(sp.And(*conditions(term)) for term in terms))), add(*terms))


def _extreme_partials(node: Expr, d: Any) -> Iterator[tuple[Expr, Expr]]:
    """The partial derivatives of `Max` or `Min`. Tied arguments share the slope equally."""
    reaches = sp.Ge if isinstance(node, sp.Max) else sp.Le
    for x in filter(d.moves, node.args):
        others = [y for y in node.args if y != x]
        ties = sp.Add(1, *(indicator(reaches(y, x)) for y in others))
        yield x, indicator(sp.And(*(reaches(x, y) for y in others))) / ties


def _piecewise_partials(node: Piecewise, d: Any) -> Iterator[tuple[Expr, Expr]]:
    """The partial derivatives of a `Piecewise`. At a guarded point they are limits."""
    guard = _guard(node, d.moves)
    if not guard:
        for k, (value, condition) in enumerate(node.args):
            earlier = (sp.Not(c) for _, c in node.args[:k])
            if d.moves(value):
                yield value, indicator(sp.And(*earlier, condition))
        return
    values = [value for value, _ in guard.formula.args]
    here = values[guard.branch].subs(guard.variable, guard.point)
    continuous = all(sp.simplify(limit - here) == 0 for limit in guard.limits(values))
    for name, operand in guard.operands.items():
        if d.moves(operand):
            slopes = [value.diff(name) for value in values]
            limits = guard.limits(slopes) if continuous else [S.NaN]
            slopes[guard.branch] = sp.Add(*limits) / len(limits)
            branches = zip(slopes, (c for _, c in guard.formula.args), strict=True)
            yield operand, Piecewise(*branches).xreplace(guard.operands)


def with_series(node: Expr) -> Expr:
    """Use the Taylor series next to a guarded point, where the formula cancels."""
    try:
        guard = _guard(node, lambda _: True) if isinstance(node, Piecewise) else None
    except UnsupportedError:
        return node
    if not guard or len(node.args) != 2:
        return node
    h, around = sp.Dummy(real=True), guard.formula.args[1 - guard.branch].expr
    try:
        series = around.subs(guard.variable, guard.point + h).series(h, 0, SERIES_TERMS).removeO()
        terms = [c * h**k for (k,), c in sp.Poly(series, h).terms()]
    except (sp.PoleError, sp.PolynomialError, NotImplementedError, ValueError):
        return node
    if len(terms) < 4:
        return node
    last, first = (sum(map(abs, ends)) for ends in (terms[:2], terms[-2:]))
    near = (last < 1e-14 * first) & (abs(h) < 1) & sp.Ne(h, 0)
    branch = sp.Tuple(sp.horner(sum(terms), h), near).xreplace({h: guard.variable - guard.point})
    return Piecewise(tuple(branch.xreplace(guard.operands)), *node.args)


class _Guard(NamedTuple):
    """A `branch` that is taken only where `variable` is `point`, and the branches beside it.

    `formula` is the `Piecewise` with a real symbol for each of its `operands`.
    """

    formula: Piecewise
    operands: dict[Expr, Expr]
    variable: Expr
    point: Expr
    branch: int
    sides: dict[str, int]

    def limits(self, values: list[Expr]) -> list[Expr]:
        found = [sp.limit(values[k], self.variable, self.point, s) for s, k in self.sides.items()]
        if any(limit.has(sp.Limit, sp.AccumBounds) for limit in found):
            raise _no_limit(self.formula.xreplace(self.operands))
        return found


def _guard(node: Piecewise, moves: Callable[[Expr], bool]) -> _Guard | None:
    node = node.xreplace(
        {x: norm(A) ** 2 for x in _operands(node) if (A := _squared(x)) is not None}
    )
    found = dict.fromkeys(_operands(node))
    names = {x: sp.Dummy(real=True, nonnegative=x.is_nonnegative or None) for x in found}
    operands = {name: x for x, name in names.items()}
    conditions = [condition.xreplace(names) for _, condition in node.args]
    relations = sorted(sp.Tuple(*conditions).atoms(Relational), key=sp.default_sort_key)

    def taken(gap: Expr, sign: Any) -> list[int]:
        """The branches that may be taken where `gap` has this sign."""
        truths = {
            r: r.func(s * sign, 0) for r in relations for s in (1, -1) if r.lhs - r.rhs == s * gap
        }
        left = [condition.xreplace(truths) for condition in conditions]
        return [k for k, c in enumerate(left) if c != S.false and S.true not in left[:k]]

    guards = []
    for gap in (relation.lhs - relation.rhs for relation in relations):
        signs = [s for s in (-1, 1) if not (s * gap).is_nonpositive]
        beside = {k for sign in signs for k in taken(gap, sign)}
        if moves(gap.xreplace(operands)) and set(taken(gap, 0)) - beside:
            guards.append(gap)
    if not guards:
        return None
    gap, step = guards[0], sp.Dummy(positive=True)
    variable = next(name for name in operands if gap.has(name))
    roots = sp.solveset(gap, variable, S.Reals if len(gap.free_symbols) == 1 else S.Complexes)
    if not isinstance(roots, sp.FiniteSet) or len(roots) != 1 or set(guards) - {gap, -gap}:
        raise _no_limit(node)
    (point,), sides = roots, {}
    for side, s in {"+": 1, "-": -1}.items():
        if not (s < 0 and variable.is_nonnegative and point == 0):
            sign = sp.sign(gap.subs(variable, point + s * step))
            options = [sign] if sign.is_Integer else [-1, 1]
            sides[side] = sorted({k for option in options for k in taken(gap, option)})
    formula = node.xreplace(names)
    if any(len(k) != 1 for k in (taken(gap, 0), *sides.values())):
        raise _no_limit(node)
    neighbours = {side: k for side, (k,) in sides.items()}
    return _Guard(formula, operands, variable, point, taken(gap, 0)[0], neighbours)


def _squared(x: Expr) -> Expr | None:
    """The A for which x is tr(A'A). Limits are taken in its norm, which has a bounded slope."""
    factors: Any = x.arg.args if isinstance(x, sp.Trace) and x.arg.is_MatMul else ()
    if len(factors) != 2 or factors[0] != transpose(factors[1]):
        return None
    return factors[isinstance(factors[0], sp.Transpose)]


def _operands(expr: sp.Basic) -> Iterator[Expr]:
    """The symbols, traces, entries and the like on which a scalar formula operates."""
    if isinstance(
        expr, sp.Add | sp.Mul | sp.Pow | Application | sp.Tuple | Relational | BooleanFunction
    ):
        for arg in expr.args:
            yield from _operands(arg)
    elif expr.free_symbols:
        yield expr


def _no_limit(node: Expr) -> UnsupportedError:
    return UnsupportedError(
        f"{node} has a branch for single points, where its slope is a limit that was not found"
    )


def _piecewise_code(node: Piecewise, lower: Any) -> arrays.Value:
    result = arrays.literal("np.nan")
    for value, condition in reversed(node.args):
        if condition is S.true:
            result = arrays.literal(float(value)) if value.is_Integer else lower(value)
        elif result.code.template == "0.0":
            result = arrays.entrywise(arrays.MASKED, lower(condition), lower(value))
        else:
            choice = lower(condition), lower(value), result
            result = arrays.entrywise("np.where({}, {}, {})[()]", *choice)
    return result


def _folded(kind: type, template: str, partials: Any, value: Any) -> record.Operator:
    """An operator on any number of operands, which NumPy takes two at a time."""

    def code(node: Expr, lower: Any) -> arrays.Value:
        return reduce(lambda a, b: arrays.entrywise(template, a, b), map(lower, node.args))

    return record.by_partials(kind, tidy_scalar, partials, code, of_scalars(value))


_TRUTH = record.Missing("a condition is no number")
OPERATORS = [
    record.by_partials(
        Piecewise,
        tidy=record.unchanged,
        partials=_piecewise_partials,
        code=_piecewise_code,
        value=lambda x, at: next(
            (at(value) for value, taken in x.args if at(taken)), record.mp.nan
        ),
    ),
    _folded(sp.Max, "np.maximum({}, {})", _extreme_partials, max),
    _folded(sp.Min, "np.minimum({}, {})", _extreme_partials, min),
    _folded(sp.And, "np.logical_and({}, {})", _TRUTH, lambda *truths: all(truths)),
    _folded(sp.Or, "np.logical_or({}, {})", _TRUTH, lambda *truths: any(truths)),
    *(
        _folded(kind, f"{{}} {kind.rel_op} {{}}", _TRUTH, getattr(operator, name.lower()))
        for name in ("Eq", "Ne", "Lt", "Le", "Gt", "Ge")
        for kind in [getattr(sp, name)]
    ),
    record.by_partials(
        sp.Not,
        tidy=record.unchanged,
        partials=_TRUTH,
        code=lambda x, lower: arrays.entrywise("np.logical_not({})", lower(x.args[0])),
        value=of_scalars(operator.not_),
    ),
    # SymPy writes this for a Piecewise inside a condition.
    record.by_partials(
        sp.ITE,
        tidy=record.unchanged,
        partials=_TRUTH,
        code=record.from_operands(partial(arrays.entrywise, "np.where({}, {}, {}) != 0")),
        value=lambda x, at: at(x.args[1] if at(x.args[0]) else x.args[2]),
    ),
    record.constant(BooleanAtom, lambda x, _: arrays.literal(bool(x)), lambda x, _: bool(x)),
]
