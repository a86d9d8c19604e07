"""Axioms for `exists` and `for_every`, and the theorems of analysis that give a point.

A statement P is handed over as the term `provided(P)`. A set is handed over as the statement that
it has a point, and values as the equations variable = value. Whether a set is closed, and a
function continuous or differentiable, is read off its formula. `slopes` are bounds on the slopes
of its unknown functions, which make those continuous; they become premises.
"""

from collections.abc import Sequence

from verify.language import build as b
from verify.language.derivatives import gradient
from verify.language.node import Node, Regularity, subtrees
from verify.language.quantifiers import (
    at_values,
    check_plain,
    check_variables,
    exists,
    for_every,
    mentions,
    variables_of,
)
from verify.proof.checker.rule import Inference, Rejected, axiom, given, require

_SMOOTH = Regularity.POLYNOMIAL, Regularity.SMOOTH


@axiom("11 11")
def specialise(statement: Node, values: Node) -> Inference:
    """What holds for all values that meet a condition holds for any given ones that do."""
    whole = _said(statement, "for_every")
    condition, body = (at_values(part, _values(values, whole)) for part in whole.args[:2])
    return given(whole, *b.conjuncts(condition), then=body)


@axiom("11 11")
def exhibit(statement: Node, values: Node) -> Inference:
    """What holds for given values holds for some."""
    whole = _said(statement, "exists")
    return given(*b.conjuncts(at_values(whole.args[0], _values(values, whole))), then=whole)


@axiom("11 11 11 11 11")
def banach(domain: Node, image: Node, other: Node, K: Node, slopes: Node) -> Inference:
    """Banach's theorem: a contraction of a nonempty closed set into itself has a fixed point."""
    nonempty, mapped = _said(domain, "exists"), _said(image, "exists")
    x, y, inside, step = *map(variables_of, (nonempty, mapped)), nonempty.args[0], mapped.args[0]
    require(len(x) == len(y), "a point and its image differ in their parts")
    second = _values(other, exists([*x, *y], step))
    everything = [*x, *y, *second.values()]
    check_variables(everything, inside, step, K)
    require(not any(mentions(part, [*second.values()]) for part in (inside, step)), "not new")
    require(not (mentions(inside, y) or mentions(K, everything)), "the set or K is not fixed")

    def distance(point: Sequence[Node]) -> Node:
        changes = [part - second[part] for part in point]
        return b.norm(b.block([[change] for change in changes]) if point[1:] else changes[0])

    kept = exists(y, b.all_of([step, at_values(inside, dict(zip(x, y, strict=True)))]))
    one = b.all_of([inside, step])
    contracts = for_every(
        everything, b.all_of([one, at_values(one, second)]), b.le(distance(y), K * distance(x))
    )
    fixed = at_values(one, dict(zip(y, x, strict=True)))
    premises = nonempty, for_every(x, inside, kept), contracts, b.lt(K, 1)
    return given(*premises, *_closed(inside, x, slopes), then=exists(x, fixed))


@axiom("11 11 11 11 11 11")
def weierstrass(
    domain: Node, f: Node, level: Node, radius: Node, other: Node, slopes: Node
) -> Inference:
    """Weierstrass's theorem: on a closed set, a continuous function with a nonempty bounded
    sublevel set has a minimiser."""
    whole = _said(domain, "exists")
    x, inside, second = variables_of(whole), whole.args[0], _values(other, whole)
    rivals = [*second.values()]
    check_variables([*x, *rivals], inside, f, level, radius)
    require(not (mentions(inside, rivals) or mentions(f, rivals)), "not new")
    require(not (mentions(level, x) or mentions(radius, x)), "the level or radius is not fixed")
    low = b.all_of([inside, b.le(f, level)])
    bounded = for_every(x, low, b.le(b.add(map(b.norm, x)), radius))
    least = for_every(rivals, at_values(inside, second), b.le(f, at_values(f, second)))
    premises = exists(x, low), bounded, *_closed(low, x, slopes)
    return given(*premises, then=exists(x, b.all_of([inside, least])))


@axiom("11 11 11 11")
def fermat(minimum: Node, values: Node, multipliers: Node, slopes: Node) -> Inference:
    """Fermat's theorem, with Lagrange's multipliers: at a minimiser under regular equations, the
    gradient is a combination of theirs. With no equation it is zero."""
    least = _said(minimum, "for_every")
    x, point, (condition, bound) = variables_of(least), _values(values, least), least.args[:2]
    require(bound.op == "le" and bound.args[0].is_scalar, "not a lower bound on a function")
    lowest, f = bound.args
    require(not mentions(lowest, x), "the bound is not fixed")
    limits = [part for part in b.conjuncts(condition) if mentions(part, x)]
    require(all(part.op in ("equal", "lt") for part in limits), "not an equation, and not open")
    gaps = [part.args[0] - part.args[1] for part in limits if part.op == "equal"]
    sides = [side for part in limits for side in part.children]
    feasible = b.conjuncts(at_values(condition, point))
    premises = least, *feasible, b.equal(at_values(f, point), lowest)
    premises += _regular([f, *sides], x, slopes, order=1)

    def stationary(function: Node) -> Node:
        slopes = [gradient(function, part) for part in x]
        require(all(slopes), "no formula gives the gradient")
        return b.all_of(b.is_zero(at_values(slope, point)) for slope in slopes if slope)

    if not gaps:
        return given(*premises, then=stationary(f))
    mu = variables_of(_said(multipliers, "exists"))
    require([each.shape for each in mu] == [gap.shape for gap in gaps], "a multiplier does not fit")
    check_variables([*x, *mu], least, *point.values())
    require(not any(mentions(part, mu) for part in (least, *point.values())), "not new")
    paired = b.add(b.trace(each.T * gap) for each, gap in zip(mu, gaps, strict=True))
    independent = for_every(mu, stationary(paired), b.all_of(map(b.is_zero, mu)))
    return given(*premises, independent, then=exists(mu, stationary(f + paired)))


def _said(term: Node, op: str = "") -> Node:
    require(term.op == "provided" and op in ("", term.args[0].op), f"not a statement: {op}")
    return term.args[0]


def _values(equations: Node, statement: Node) -> dict[Node, Node]:
    """A value for each variable of the statement, in its order."""
    parts = b.conjuncts(_said(equations))
    values = dict(part.args for part in parts if part.op == "equal")
    require(values.keys() == {*variables_of(statement)}, "not one value for each variable")
    return {x: values[x] for x in variables_of(statement)}


def _closed(condition: Node, x: Sequence[Node], slopes: Node) -> tuple[Node, ...]:
    """The premises under which the points that meet the condition form a closed set."""
    parts = [part for part in b.conjuncts(condition) if mentions(part, x)]
    require(all(part.op in ("equal", "le", "psd") for part in parts), "the set may not be closed")
    return _regular([side for part in parts for side in part.children], x, slopes, order=0)


def _regular(terms: list[Node], x: Sequence[Node], slopes: Node, order: int) -> tuple[Node, ...]:
    """The premises under which the terms are continuous (order 0) or differentiable (order 1)."""
    check_plain(*terms)
    bounds = {s.args[:2]: s for s in b.conjuncts(_said(slopes)) if s.op == "slope"}
    needed = []
    for node in (node for node in subtrees(*terms) if mentions(node, x)):
        if node.op in ("apply", "activate"):
            if not (bound := bounds.get((node.args[0], node.args[1] + order))):
                raise Rejected(f"nothing bounds the slopes that {node} needs")
            needed.append(bound)
        elif node.op != "function_value":  # that has a gradient everywhere
            corner = node.regularity is Regularity.CORNER and not order
            everywhere = not node.operator.domain(node)
            require(everywhere and (corner or node.regularity in _SMOOTH), f"{node} is too rough")
    return tuple(dict.fromkeys(needed))
