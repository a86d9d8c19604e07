"""Powers as trees, and the points at which a formula exists though its tree does not.

A real power is the tree exp(y log x), with the logarithm last. An exponential that was written
as such has its logarithm first. So the statement itself shows which logarithms are the author's.
"""

from collections.abc import Iterator
from typing import NamedTuple

from verify.conditions import rank_limits
from verify.language import build as b
from verify.language.indices import as_shown, at_all_places, with_ranges
from verify.language.node import DERIVATIVES, Node, subtrees
from verify.language.proposition import Proposition, domain_of
from verify.language.real_forms import is_real


class Restriction(NamedTuple):
    """A condition in the domain of a tree that the formula itself does not need."""

    condition: Node
    cause: Node
    enough: tuple[Node, ...]
    """Statements each of which shows that the condition leaves out no point."""


def real_power(base: Node, exponent: Node, is_negative_fraction: bool) -> Node:
    """base^exponent, in every entry. A power by a negative fraction does not exist at 0 either."""
    logarithm = b.each("log", base)
    product = exponent * logarithm if base.is_scalar else b.hadamard(exponent, logarithm)
    return written_exp(product) if is_negative_fraction else b.each("exp", product)


def written_exp(argument: Node) -> Node:
    """The exponential of every entry, in a form that is never taken for a power."""
    tree = b.each("exp", argument)
    return b.each("exp", Node(argument.op, *argument.args[::-1])) if _base(tree) else tree


def _base(node: Node) -> Node | None:
    if node.form[:2] == ("each", "exp") and node.args[1].op in ("mul", "hadamard"):
        match node.args[1].children:
            case _, last if last.form[:2] == ("each", "log"):
                return last.args[1]
    return None


def restrictions(proposition: Proposition) -> Iterator[Restriction]:
    """What a proof would take for granted, though the claim is meant without it too."""
    for statement in proposition.statements:
        for node, ranges in with_ranges(statement):
            for condition, cause, enough in _restrictions(node, proposition):
                condition, *others = (at_all_places(x, ranges) for x in (condition, *enough))
                yield Restriction(condition, as_shown(cause, ranges), tuple(others))


def _restrictions(node: Node, proposition: Proposition) -> Iterator[Restriction]:
    if base := _base(node):
        positive = domain_of(b.each("log", base))[-1]
        nonzero = b.invertible(base) if base.is_scalar else _has_no_zero(base)
        exponent = node.args[1].args[0]
        enough: tuple[Node, ...] = (positive,)
        if not _may_be_meant_whole(exponent, proposition):
            enough += (nonzero, b.lt(*b.is_zero(exponent).args))
        yield Restriction(positive, node, enough)
    elif node.op == "each" and node.args[0] in ("gamma", "lgamma", "digamma"):
        positive = domain_of(node)[-1]
        yield Restriction(positive, node, (positive,))
    elif node.op == "power":
        base, exponent = node.args
        if not (exponent.at_least(0) or (exponent * -1).at_least(1)):
            enough = b.invertible(base), b.lt(b.size(exponent), 0)
            yield Restriction(b.invertible(base), node, enough)
    elif node.op in DERIVATIVES:
        for part in subtrees(node.args[0]):
            moves = part.op == "det" and node.args[1] in subtrees(part)
            if moves and not _extends_by_continuity(proposition, part):
                condition = b.invertible(part.args[0])
                yield Restriction(condition, node, (condition, b.invertible(part)))


def real_arguments(claim: Proposition) -> Iterator[Node]:
    """The terms under a root or a logarithm that are not evidently real, as they have to be."""
    for node in subtrees(*claim.statements):
        if node.op == "each" and node.args[0] in ("sqrt", "log") and not is_real(node.args[1]):
            yield node.args[1]


def written_domain(proposition: Proposition) -> tuple[Node, ...]:
    """The conditions for the inverses and logarithms that the author wrote to exist."""
    nodes = list(subtrees(*proposition.statements))
    # A logarithm is the author's if anything but a power uses it.
    products = {node.args[1] for node in nodes if _base(node)}
    used = (child for node in nodes if node not in products for child in node.children)
    written = (n for n in used if n.op == "inverse" or n.form[:2] == ("each", "log"))
    needs = {node: domain_of(node)[-1] for node in written}
    placed = (pair for statement in proposition.statements for pair in with_ranges(statement))
    return tuple(at_all_places(needs[node], ranges) for node, ranges in placed if node in needs)


def _may_be_meant_whole(exponent: Node, proposition: Proposition) -> bool:
    """Whether a hypothesis may make the exponent an integer, so that the base may be negative."""
    symbols = {node for node in subtrees(exponent) if node.op in ("symbol", "size")}
    fixing = (n for n in subtrees(*proposition.hypotheses) if n.op in ("integer", "equal"))
    sides = (side for statement in fixing for side in statement.children)
    return not symbols.isdisjoint(sides)


def _has_no_zero(matrix: Node) -> Node:
    return domain_of(b.each("reciprocal", matrix))[-1]


def _extends_by_continuity(proposition: Proposition, determinant: Node) -> bool:
    """Whether an equation that holds where the determinant is not 0 holds everywhere."""
    leaves = {node for node in subtrees(determinant) if node.op in ("symbol", "path", "random")}
    kinked = any(node.op in ("each", "apply", "activate") for node in subtrees(determinant))
    limited = any(rank_limits(Proposition(determinant, (b.invertible(determinant.args[0]),))))
    closed = [h for h in proposition.hypotheses if h.op not in ("lt", "invertible")]
    free = leaves.isdisjoint(subtrees(*closed))
    return proposition.conclusion.op == "equal" and free and not (kinked or limited)
