"""All that a verdict assumes, including what an inverse quietly asks of the sizes."""

from collections.abc import Iterator

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import ONE, ZERO, Size

MAX_BOUNDS = 8


def conditions(proposition: Proposition) -> tuple[Node, ...]:
    hypotheses = [part for h in proposition.hypotheses for part in b.conjuncts(h)]
    hidden = *proposition.domain, *_bounds_on_moments(proposition)
    implied = [c for c in hidden if not _is_evident(c, hypotheses)]
    limits = [(ONE, size) for size in proposition.size_limits] + list(rank_limits(proposition))
    if unknowns := {by_name(n) for n in subtrees(*proposition.statements) if n.op == "complex"}:
        hypotheses.insert(0, Node("are_complex", *sorted(unknowns, key=str)))
    return tuple(dict.fromkeys([*hypotheses, *implied, *(_as_statement(*pair) for pair in limits)]))


def by_name(unknown: Node) -> Node:
    """A complex unknown as it is listed, which for a member is as its whole family."""
    (leaf,) = unknown.args
    return b.complex_valued(b.symbol(leaf.args[0], *leaf.shape)) if leaf.op == "member" else unknown


def _bounds_on_moments(proposition: Proposition) -> Iterator[Node]:
    """Time ranges over every moment that is named, so 0 <= t beside x(s) says that 0 <= s."""
    for bound in proposition.hypotheses:
        times = [side for side in bound.children if side.op == "time"]
        for moment in proposition.moments if bound.op in ("le", "lt") and times else ():
            at_moment = bound.replace({times[0]: moment.args[0]})
            if moment.args[0].op != "number" and len(set(at_moment.children)) > 1:
                yield at_moment


def rank_limits(proposition: Proposition) -> Iterator[tuple[Size, Size]]:
    """Pairs n <= r, where a matrix of size n has full rank and is a product through size r."""
    for given in proposition.givens:
        full = given.children if given.op in ("invertible", "pd") else ()
        if given.op == "equal" and any(side.op == "identity" for side in given.children):
            full = given.children
        for matrix in full:
            yield from (
                (matrix.rows, r) for r in _rank_bounds(matrix) if not r.at_least(matrix.rows)
            )


def _rank_bounds(matrix: Node) -> list[Size]:
    parts = [child for child in matrix.children if not child.is_scalar]
    if matrix.op in ("mul", "transpose") and not matrix.is_scalar:
        bounds = [bound for part in parts for bound in _rank_bounds(part)]
    elif matrix.op == "add" and parts:
        bounds = [ZERO]
        for part in parts:
            bounds = [a + c for a in bounds for c in _rank_bounds(part)][:MAX_BOUNDS]
    else:
        bounds = [ZERO] if matrix.op == "zeros" else list(matrix.shape)
    return sorted(set(bounds), key=lambda bound: (bound.at_least(matrix.rows), bound))[:MAX_BOUNDS]


def _as_statement(small: Size, large: Size) -> Node:
    forced = large == ONE and small.at_least(1)
    return (b.equal if forced else b.le)(b.size(small), b.size(large))


def _is_evident(condition: Node, hypotheses: list[Node]) -> bool:
    """A condition that only repeats a hypothesis is not worth listing."""
    subject = condition.children[-1]
    if condition.op == "invertible" and subject.op in ("number", "size"):
        return subject.args[0] != 0 if subject.op == "number" else subject.args[0].at_least(1)
    return subject.is_scalar and b.lt(0, subject) in hypotheses
