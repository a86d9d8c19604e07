"""The rules of families, and of sums and products over a range. `codegen.ranges` has their code."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy as sp
from sympy import Expr, Identity, MatrixExpr, S

from derivations.operators import build, families, record
from derivations.operators.build import add, depends_on, is_matrix, mul, transpose
from derivations.operators.families import Limits, MatrixSum, OverRange, ScalarSum
from derivations.operators.record import Adjoints, Missing, Operator, mp


class Stacked(OverRange, build.Inert):
    """The matrix that has one row for each value of the index. It appears only in code."""

    shape = property(lambda self: (count(self.limits[0]), self.function.cols))


class Cofactor(build.InertScalar):
    """`(product, x, y)`, where x y is one of its terms: the product over x, even if x is 0."""


def count(limits: Limits) -> Expr:
    """The number of terms, unless that is negative."""
    return sp.expand(limits[2] - limits[1] + 1)


def summed(term: Expr, limits: Limits) -> Expr:
    """The sum, with the factors that do not change taken out."""
    index = limits[0]
    if build.is_zero(term):
        return term
    if not depends_on(term, index) and count(limits).is_nonnegative:
        return mul(count(limits), term)
    term = _with_units(term, index)
    scale, chain = _with_numbers(term) if is_matrix(term) else (term, [])
    numbers = sp.Mul.make_args(scale)
    fixed = sp.Mul(*(x for x in numbers if not depends_on(x, index)))
    scale = sp.Mul(*(x for x in numbers if depends_on(x, index)))
    moving = [k for k, factor in enumerate(chain) if depends_on(factor, index)]
    if not moving:
        total = (
            ScalarSum(scale, *limits) if scale != 1 or not count(limits).is_nonnegative else None
        )
        return mul(fixed, total or count(limits), *chain)
    start, stop = moving[0], moving[-1] + 1
    inside = MatrixSum(mul(scale, *chain[start:stop]), *limits)
    return mul(fixed, *chain[:start], inside, *chain[stop:])


def _with_numbers(term: MatrixExpr) -> tuple[Expr, list[MatrixExpr]]:
    """Scale and factors, with each row times a column as a number, so that xx'v stays a vector."""
    scale, factors = build.split(term)
    chain: list[MatrixExpr] = []
    for factor in factors:
        chain.append(factor)
        starts = [k for k, A in enumerate(chain) if A.rows == 1]
        if factor.cols == 1 and starts and (len(factors) > 1):
            scale *= build.trace(mul(*chain[starts[-1] :]))
            del chain[starts[-1] :]
    return scale, chain or [Identity(1)]


def _with_units(term: Expr, index: sp.Symbol) -> Expr:
    """Write each column of the identity that the index picks as a slice, of fixed shape."""
    units = {}
    for part in build.parts(term):
        if isinstance(part, sp.BlockMatrix) and 1 in part.shape:
            column = part if part.cols == 1 else transpose(part)
            blocks = list(column.blocks)
            filled = [k for k, block in enumerate(blocks) if not build.is_zero(block)]
            start = sum((block.rows for block in blocks[: filled[0]]), S.Zero) if filled else S.Zero
            if start.has(index) and column == build.selector(column.rows, start, 1):
                n = column.rows
                cuts = sp.Tuple(0, n, 1), sp.Tuple(start, start + 1, 1)
                unit = build.node(sp.MatrixSlice, Identity(n), *cuts)
                units[part] = unit if column is part else transpose(unit)
    return term.xreplace(units) if units else term


def _apart(total: Any, *others: Any) -> tuple[Expr, Limits]:
    """The term and its limits, with another index if the ends or the others hold this one."""
    term, index, *ends = total.args
    if not any(depends_on(x, index) for x in (*ends, *others) if isinstance(x, sp.Basic)):
        return term, total.limits[0]
    other = sp.Dummy(index.name, **index.assumptions0)
    return term.xreplace({index: other}), (other, ends[0], ends[1])


def _tidy(total: Any, visit: Any) -> Expr:
    term, limits = _apart(total)
    term = _with_units(visit(term), limits[0])
    if not is_matrix(total):
        term = build.scalar(term)
    if total.is_product and is_matrix(term):
        build.require_square(term, "product")
    return total.func(term, *limits) if total.is_product else summed(term, limits)


def _weight(total: Any, term: Expr, d: Any) -> Expr:
    """The slope of a sum or product in one of its terms."""
    if total.is_product and is_matrix(total):
        Missing("its factors do not commute")(total)
    if not total.is_product:
        return S.One
    # A fixed factor cancels with the same one in the term's derivative, so it may divide.
    moving = sp.Mul(*filter(d.moves, sp.Mul.make_args(term)))
    fixed = term / moving
    return total / term if moving.is_nonzero else Cofactor(total, moving, fixed) / fixed


def _differential(total: Any, d: Any) -> Expr:
    term, limits = _apart(total, *d.directions.values())
    _require_fixed_ends(total, d)
    return summed(mul(_weight(total, term, d), d(term)), limits)


def _adjoints(total: Any, G: Expr, d: Any) -> Adjoints:
    term, limits = _apart(total, G)
    (X,) = d.directions
    yield X, summed(d.pulled_back(term, mul(_weight(total, term, d), G)), limits)


def _cofactor_partials(node: Cofactor, d: Any) -> Adjoints:
    total, x, _ = node.args
    return (total, 1 / x), (x, -node / x)


def _cofactor_value(node: Cofactor, at: Any) -> Any:
    total, x, y = node.args
    if at(x) != 0:
        return at.operand(total) / at.operand(x)
    terms = [place.operand(total.function) for place in families.places(total.limits[0], at)]
    return at.operand(y) * mp.fprod(sorted(terms, key=abs)[1:])


def _cofactor_written_out(node: Expr) -> Expr:
    """Take each zero term for 1, and give 0 if one of the other terms is zero."""
    if not isinstance(node, Cofactor):
        return node
    total, x, y = node.args
    term, limits = total.function, total.limits[0]
    own, each = (1 - sp.sign(value, evaluate=False) ** 2 for value in (x * y, term))
    others = sp.sign(ScalarSum(each, *limits) - own, evaluate=False)
    return (1 - others) * total.func(term + each, *limits) * y / (x * y + own)


def _require_fixed_ends(total: Any, d: Any) -> None:
    if any(map(d.moves, total.args[1:])):
        Missing("its range is whole")(total)


def unit_place(A: MatrixExpr) -> Expr | None:
    """The k for which A is column k of the identity."""
    if isinstance(A, sp.MatrixSlice) and A.parent.is_Identity and A.shape == (A.parent.rows, 1):
        return A.colslice[0]
    return None


def _term_by_term(total: Expr) -> Expr:
    """Split a sum of sums, and write a sum of e_i times a row as those rows, stacked."""
    if not isinstance(total, MatrixSum):
        return total
    term, limits = total.function, total.limits[0]
    if isinstance(term, sp.MatAdd):
        return add(*(_inside(summed(part, limits), _term_by_term) for part in term.args))
    for turn in (lambda A: A, transpose):
        scale, (first, *rest) = build.split(turn(term))
        place = unit_place(first)
        # A range whose length changes with an outer index has no stack.
        steady = count(limits).free_symbols <= first.rows.free_symbols
        if (
            steady
            and place is not None
            and not (start := place - limits[0] + limits[1]).has(limits[0])
        ):
            spread = partial(mul, build.selector(first.rows, sp.expand(start), count(limits)))
            if rest == [transpose(first)]:
                return build.diag(spread(Stacked(mul(scale, Identity(1)), *limits)))
            return turn(spread(Stacked(_picked(mul(scale, Identity(1), *rest)), *limits)))
    return total


def _inside(product: Expr, rewrite: Callable[[Expr], Expr]) -> Expr:
    scale, factors = build.split(product)
    return mul(scale, *map(rewrite, factors))


def _picked(product: Expr) -> Expr:
    """A e_k as a column of A, and e_k'A as a row, so that no identity is formed."""
    if not isinstance(product, sp.MatMul):
        return product
    scale, factors = build.split(product)
    for k in range(len(factors) - 1):
        left, right = factors[k : k + 2]
        for A, unit, turn in ((left, right, False), (transpose(right), transpose(left), True)):
            if unit_place(unit) is not None and A.cols != 1:
                column = build.node(sp.MatrixSlice, A, sp.Tuple(0, A.rows, 1), unit.args[2])
                factors[k : k + 2] = [transpose(column) if turn else column]
                return _picked(mul(scale, *factors))
    return product


def _as_range(product: sp.Product, visit: Any) -> Expr:
    return visit(families.from_concrete(product))


_OF_DATA = Missing("a family is data")
REWRITES = [_picked, _term_by_term, _cofactor_written_out]
OPERATORS = [
    *(
        Operator(
            kind,
            lambda member, _: member,
            _OF_DATA,
            _OF_DATA,
            lambda member, lower: lower.member(member),
            families.member_value,
        )
        for kind in (families.Member, families.ScalarMember)
    ),
    *(
        Operator(
            kind,
            record.unchanged if kind is Stacked else _tidy,
            _differential,
            _adjoints,
            lambda total, lower: lower.over_range(total),
            families.range_value,
        )
        for kind in (MatrixSum, ScalarSum, families.MatrixProduct, families.ScalarProduct, Stacked)
    ),
    record.by_partials(
        Cofactor,
        record.unchanged,
        _cofactor_partials,
        Missing("it is written with other operators first"),
        _cofactor_value,
    ),
    record.spelling(sp.Indexed, lambda x, _: families.ScalarMember(*x.args), families.member_value),
    record.spelling(sp.Product, _as_range, lambda P, at: at(families.from_concrete(P))),
]
