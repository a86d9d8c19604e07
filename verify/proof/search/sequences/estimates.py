"""Inequalities that may be summed to give a goal. Nothing is proved here."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, product

from verify.language import build as b
from verify.language.derivatives import differential
from verify.language.errors import Unsupported
from verify.language.indices import (
    MARK,
    at_place,
    closed_members,
    count_of,
    counted,
    free_names,
    is_closed,
    members_in,
)
from verify.language.node import Node, subtrees
from verify.language.sizes import ZERO, Size
from verify.proof.checker.axioms.ranges import part_of
from verify.proof.search.algebra import Algebra, transpose_of
from verify.proof.search.sequences.instances import matching_places
from verify.proof.search.sequences.rewriting import totals_in

MAX_PAIRS = 4
_NAME = MARK + "term"


def termwise(algebra: Algebra, gap: Node, hypotheses: list[Node]) -> Iterator[Node]:
    """Single sums that equal `gap`, or else the part of it that is linear in sums."""
    for count in _counts(gap):
        gathered, rest = list[Node](), list[Node]()
        for monomial, value in algebra.expand(gap).items():
            term = algebra.term_tree(monomial, value, gap.rows)
            sums = [S for S in _linear_sums(term) if count_of(S) == count]
            if len(sums) == 1:
                gathered.append(_with_term(term, sums[0]))
            else:
                rest.append(term)
        if gathered and rest and count.at_least(1):
            share = b.inverse(b.size(count)) * b.add(rest)
            yield counted("sum", _NAME, count, b.add([*gathered, share]))
        if gathered:
            yield counted("sum", _NAME, count, b.add(gathered))
            for term in _with_constraints(b.add(gathered), rest, count, hypotheses):
                yield counted("sum", _NAME, count, term)


def _with_constraints(
    term: Node, rest: list[Node], count: Size, hypotheses: list[Node]
) -> Iterator[Node]:
    """Terms to try when weights sum to 1: the rest shared out, and terms added that sum to 0."""
    sides = (h.args[::order] for h in hypotheses if h.op == "equal" for order in (1, -1))
    totals = (S for S, one in sides if one is b.number(1) and S.op == "sum")
    weights = [at_place(S, _NAME) for S in totals if count_of(S) == count][:2]
    if weights and rest:
        yield (term := term + weights[0] * b.add(rest))
    if weights and term.is_scalar:
        change = weights[0] - (weights[1] if weights[1:] else b.inverse(b.size(count)))
        yield from (term - change, term + change)


def _linear_sums(term: Node) -> list[Node]:
    """The sums among the factors of a term, each as often as it occurs."""
    if term.op in ("mul", "transpose", "trace"):
        return [S for child in term.children for S in _linear_sums(child)]
    return [term] if term.op == "sum" else []


def _with_term(term: Node, S: Node) -> Node:
    if term.op in ("mul", "transpose", "trace"):
        return term.with_children(lambda child: _with_term(child, S))
    return at_place(S, _NAME) if term is S else term


def _counts(*trees: Node) -> list[Size]:
    return list(dict.fromkeys(count_of(S) for S in totals_in(*trees) if S.op == "sum"))


def by_hypotheses(gap: Node, universals: list[Node]) -> Iterator[Node]:
    """For a sum of w_i t_i and a hypothesis that bounds t_i, the sum of w_i times its slack."""
    for S, universal in product(totals_in(gap), universals):
        if S.op != "sum" or not S.is_scalar or universal.args[3].op not in ("le", "lt"):
            continue
        factors = _factors(at_place(S, _NAME))
        members = [n for n in members_in(*factors) if _NAME in free_names(n)]
        for place in dict.fromkeys(matching_places(universal, members)):
            bound = at_place(universal, place)
            for factor in (x for x in factors if x in bound.args and not is_closed(x)):
                weight = b.mul(x for x in factors if x is not factor and not is_closed(x))
                yield counted("sum", _NAME, count_of(S), weight * (bound.args[1] - bound.args[0]))


def other_terms(goal: Node, *hypotheses: Node) -> Iterator[Node]:
    """The sums of the terms before and after one that the goal names beside its sum."""
    members = closed_members(goal)
    for S in totals_in(goal, *hypotheses):
        for place in dict.fromkeys(matching_places(S, members)):
            before, after = place - 1, count_of(S) - place
            if before.at_least(0) and after.at_least(0):
                yield from (part_of(S, ZERO, before), part_of(S, place, after))


def tangents(gap: Node) -> Iterator[tuple[Node, Node]]:
    """For Jensen's inequality: f(x_i) less the tangent of f at a mean, without and with weights."""
    outer = [n for n in subtrees(gap) if n.is_scalar and is_closed(n) and _is_call(n)]
    for S, at_mean in product(totals_in(gap), outer):
        body = at_place(S, _NAME)
        factors = _factors(body)
        for call in filter(_is_call, factors) if S.op == "sum" else ():
            points = _differing(call, at_mean)
            if points and totals_in(points[1]) and not is_closed(points[0]):
                hole = b.symbol("?", *points[0].shape)
                with suppress(Unsupported):
                    function = call.replace({points[0]: hole})
                    slope = differential(function, hole, points[0] - points[1])
                    excess = call - at_mean - slope.replace({hole: points[1]})
                    weight = b.mul(x for x in factors if x is not call and not is_closed(x))
                    for signed in (excess, -excess):
                        yield (
                            counted("for_all", _NAME, count_of(S), b.psd(signed)),
                            counted("sum", _NAME, count_of(S), weight * signed),
                        )


def _is_call(node: Node) -> bool:
    plain = node.op in ("add", "mul", "sum", "product", "transpose")
    return node.operator.kind == "term" and len(node.children) == 1 and not plain


def _differing(one: Node, other: Node) -> tuple[Node, Node] | None:
    """The arguments at which two terms apply the same function."""
    if not (_is_call(one) and _is_call(other)) or one.shape != other.shape:
        return None
    (x,), (y,) = one.children, other.children
    if one.with_children(lambda _: y) is not other:
        return None
    return _differing(x, y) or ((x, y) if x.shape == y.shape else None)


def _factors(term: Node) -> list[Node]:
    """A product's factors, where all are scalars."""
    if term.op == "mul" and all(factor.is_scalar for factor in term.args):
        return [part for factor in term.args for part in _factors(factor)]
    return [term]


def cauchy_schwarz(*statements: Node) -> Iterator[Node]:
    """Sums of w AB, where the statements have the sums of w |A|^2 and w |B|^2, or of w alone."""
    for count in _counts(*statements):
        sums = (S for S in totals_in(*statements) if S.op == "sum" and count_of(S) == count)
        squares = [square for S in sums for square in _as_squares(at_place(S, _NAME))]
        squares = list(dict.fromkeys([*squares, *((w, b.number(1)) for w, _ in squares)]))
        pairs = [(w, A, B) for (w, A), (v, B) in combinations(squares, 2) if w is v]
        for w, A, B in pairs[:MAX_PAIRS]:
            if A.is_scalar or B.is_scalar:
                yield counted("sum", _NAME, count, w * (A * B))
            elif A.shape == B.shape:
                yield counted("sum", _NAME, count, w * b.trace(A.T * B))


def centred(gap: Node) -> Iterator[Node]:
    """The scatter about the mean, for each sum of outer products."""
    for S in totals_in(gap):
        match at_place(S, _NAME).form:
            case "mul", x, y if transpose_of(y) is x and S.op == "sum" and not S.is_scalar:
                n = count_of(S)
                about = x - b.inverse(b.size(n)) * counted("sum", _NAME, n, x)
                yield counted("sum", _NAME, n, about * about.T)


def _as_squares(term: Node) -> Iterator[tuple[Node, Node]]:
    """The ways to read a scalar as w |A|^2."""
    factors = [factor for factor in _factors(term) if _NAME in free_names(factor)]
    for place, factor in enumerate(factors) if term.is_scalar else ():
        weight = b.mul(factors[:place] + factors[place + 1 :])
        match (factor.args[0] if factor.op == "trace" else factor).form:
            case "power", base, k if k.constant in (2, 4) and base.is_scalar:
                if k.constant == 4:
                    yield weight, b.power(base, 2)
                else:
                    yield weight, base.args[0] if base.op == "norm" else base
            case "mul", x, y if transpose_of(x) is y:
                yield weight, y
