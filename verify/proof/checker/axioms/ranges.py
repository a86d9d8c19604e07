"""Axioms for sums, products and statements over a range.

A rule takes terms, so a statement P is handed over as the term `provided(P)`. The terms of a
citation are closed, so that none can be captured where a rule puts it under a binder.
"""

from verify.language.build import *
from verify.language.indices import (
    BINDERS,
    MARK,
    at_place,
    count_of,
    counted,
    free_names,
    unused,
)
from verify.language.node import Arguments, Linearity, Node, subtrees
from verify.language.sizes import ONE, ZERO, Size
from verify.proof.checker.rule import Inference, always, axiom, given, require


@axiom("11")
def whole_number(k: Node) -> Inference:
    """Each size is at least 1, so that a size such as n - 1 is nonnegative."""
    require(k.op == "size" and k.args[0].at_least(0), "not evidently nonnegative")
    return always(le(0, k))


@axiom("11 11")
def instance(P: Node, k: Node) -> Inference:
    """What holds at all places of a range holds at the k-th."""
    require(P.op == "provided" and P.args[0].op == "for_all" and k.op == "size", "not a place")
    statement, place = P.args[0], k.args[0]
    gaps = (gap for gap in (place - 1, count_of(statement) - place) if not gap.at_least(0))
    return given(statement, *(le(0, size(gap)) for gap in gaps), then=at_place(statement, place))


@axiom("11 11 mn mn")
def equals_for_equals(P: Node, Q: Node, old: Node, new: Node) -> Inference:
    """A statement stays true when a term in it is replaced by an equal one."""
    require(P.op == Q.op == "provided", "not two statements")
    before, after = P.args[0], Q.args[0]
    for node in subtrees(before, after):
        pointwise = node.operator.arguments is not Arguments.BOUND or node.op in BINDERS
        require(pointwise or old not in subtrees(node), "it depends on more than one point")
    require(before.replace({old: new}) is after.replace({old: new}), "the statements differ")
    return given(before, equal(old, new), then=after)


@axiom("mn 11")
def split_range(S: Node, m: Node) -> Inference:
    """A sum or product splits after its first m terms. An empty one is 0 or I."""
    require(S.op in ("sum", "product") and m.op == "size", "not a sum or a product")
    count, cut = count_of(S), m.args[0]
    if (count * -1).at_least(0):
        return always(equal(S, part_of(S, ZERO, ZERO)))
    require(cut.at_least(0) and count.at_least(cut), "the cut may lie outside the range")
    return always(equal(S, split(S, cut)))


@axiom("mn mn")
def equal_terms(S: Node, R: Node) -> Inference:
    """Two sums or products are equal if they are so term by term."""
    require(S.op == R.op in ("sum", "product") and count_of(S) == count_of(R), "the ranges differ")
    return given(throughout(S, equal(S.args[3], at_place(R, S.args[0]))), then=equal(S, R))


@axiom("mn")
def sum_is_linear(S: Node) -> Inference:
    """A sum passes whatever is linear and does not change with the index."""
    require(S.op == "sum", "not a sum")
    return always(equal(S, moved_inside(S, count_of(S).at_least(0))))


@axiom("mn")
def reverse_sum(S: Node) -> Inference:
    """A sum may be taken from its last term to its first."""
    require(S.op == "sum", "not a sum")
    backwards = at_place(S, count_of(S) + 1 - Size.of(S.args[0]))
    return always(equal(S, like(S, backwards)))


@axiom("nn")
def psd_terms(S: Node) -> Inference:
    """A sum of positive semidefinite terms is positive semidefinite."""
    require(S.op == "sum", "not a sum")
    return given(throughout(S, psd(S.args[3])), then=psd(S))


@axiom("nn")
def pd_terms(S: Node) -> Inference:
    """A sum of at least one positive definite term is positive definite."""
    require(S.op == "sum" and count_of(S).at_least(1), "not a sum with a term")
    return given(throughout(S, pd(S.args[3])), then=pd(S))


@axiom("mn")
def sum_cauchy_schwarz(S: Node) -> Inference:
    """|sum w AB|^2 <= (sum w |A|^2)(sum w |B|^2) for weights w >= 0, also with tr(AB) for AB."""
    require(S.op == "sum" and S.args[3].op == "mul" and len(S.args[3].args) == 2, "not a sum w AB")
    w, pair = S.args[3].args
    pair = pair.args[0] if pair.op == "trace" else pair
    require(w.is_scalar and pair.op == "mul" and len(pair.args) == 2, "not a sum w AB")
    A, B = pair.args
    # The trace of a scalar multiple of a matrix is no inner product.
    require(pair is S.args[3].args[1] or A.shape == B.T.shape, "not an inner product")
    left, right = (like(S, w * trace(M.T * M)) for M in (A, B))
    return given(throughout(S, psd(w)), then=le(trace(S.T * S), left * right))


@axiom("n1")
def over_entries(u: Node) -> Inference:
    """Over the unit vectors e, the sum of (e'u) ee' is diag(u), and the product of e'u its det."""
    name = MARK + "i"
    e = slot(u.rows, Size.of(name) - 1)
    sums = {(e.T * u) * (e * e.T): diag(u), e * e.T: identity(u.rows), e: ones(u.rows)}
    totals = {counted("sum", name, u.rows, term): value for term, value in sums.items()}
    totals[counted("product", name, u.rows, e.T * u)] = det(diag(u))
    return always(*(equal(renamed(total), value) for total, value in totals.items()))


def like(binder: Node, body: Node, op: str = "") -> Node:
    """Another body over the same places."""
    return counted(op or binder.op, binder.args[0], count_of(binder), body)


def throughout(binder: Node, statement: Node) -> Node:
    return like(binder, statement, "for_all")


def renamed(binder: Node) -> Node:
    """With a name that depends on the body alone, so that equal sums are one tree."""
    name = unused(f"{MARK}{binder.args[3].depth}", binder)
    return counted(binder.op, name, count_of(binder), at_place(binder, name))


def part_of(S: Node, skipped: Size, count: Size) -> Node:
    """So many terms of a sum or product, after the first few."""
    if count == ZERO:
        return zeros(*S.shape) if S.op == "sum" else identity(S.rows)
    if count == ONE:
        return at_place(S, skipped + 1)
    name = unused(S.args[0], S, size(skipped))
    return counted(S.op, name, count, at_place(S, skipped + Size.of(name)))


def split(S: Node, cut: Size) -> Node:
    head, tail = part_of(S, ZERO, cut), part_of(S, cut, count_of(S) - cut)
    return head + tail if S.op == "sum" else head * tail


def moved_inside(S: Node, counts: bool) -> Node:
    """The sum, taken as far inside its term as it goes. If it `counts`, it is never reversed."""

    def summed(term: Node) -> Node:
        moving = [child for child in term.children if S.args[0] in free_names(child)]
        linearity = term.operator.linearity
        if S.args[0] not in free_names(term) and counts:
            return size(count_of(S)) * term
        if linearity is Linearity.JOINT or term.op == "expect":
            return term.with_children(summed)
        if linearity is Linearity.EACH and len(moving) == 1:
            return term.with_children(lambda child: summed(child) if child in moving else child)
        return renamed(like(S, term))

    return summed(S.args[3])
