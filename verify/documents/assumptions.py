"""What authors often leave unsaid: symmetry, definiteness and invertibility."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations

from verify.language import build as b
from verify.language.indices import substitute
from verify.language.node import NAMED, Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import ONE, Size

Assumptions = dict[Node, str]  # each statement, with its LaTeX


def unknowns(*trees: Node) -> list[Node]:
    return [node for node in subtrees(*trees) if node.op in NAMED]


def definitions(proposition: Proposition) -> dict[Node, Node]:
    """The formula of each symbol that stands alone on the left of a hypothesis."""
    equations = (h.args for h in proposition.hypotheses if h.op == "equal")
    return {
        left: right for left, right in equations if left.op in NAMED and left not in unknowns(right)
    }


def roots(tree: Node, proposition: Proposition) -> set[str]:
    """The names that a tree depends on, once definitions are written out."""
    defined, pending = definitions(proposition), unknowns(tree)
    for node in pending:
        pending += [n for n in unknowns(defined.get(node, node)) if n not in pending]
    return {node.args[0] for node in pending if node not in defined}


def usual(proposition: Proposition, spelling: Mapping[str, str]) -> Iterator[Assumptions]:
    """Ever stronger sets of assumptions about the symbols that have no definition."""
    defined = definitions(proposition)
    free = [
        node
        for node in subtrees(*proposition.statements)
        if node.op == "symbol" and node not in defined and not proposition.is_complex
    ]
    if states_a_property(proposition.conclusion):
        free = []
    name = {node: spelling.get(node.args[0], node.args[0]) for node in free}
    square = [x for x in free if x.is_square and not x.is_scalar and not _is_lower_case(x.args[0])]
    pairs = {
        b.equal(y, x.T): rf"{name[y]} = {{{name[x]}}}^\top"
        for x, y in combinations(free, 2)
        if x.shape == y.shape[::-1] and _are_mirrored(x.args[0], y.args[0])
    }
    square = [x for x in square if not any(x in unknowns(pair) for pair in pairs)]
    symmetric = {b.equal(x.T, x): rf"{name[x]} \text{{ symmetric}}" for x in square}
    has_signs = any(
        node.op in ("each", "le", "lt", "psd", "pd") for node in subtrees(proposition.conclusion)
    )
    positive = {b.lt(0, x): f"{name[x]} > 0" for x in free if x.is_scalar and has_signs}
    definite = {b.pd(x): rf"{name[x]} \succ 0" for x in square}
    invertible = {b.invertible(x): rf"{name[x]} \text{{ invertible}}" for x in square}
    yield pairs | symmetric
    yield pairs | symmetric | invertible
    yield pairs | definite | positive


def states_a_property(claim: Node) -> bool:
    """Whether it only says that a symbol is symmetric or positive, which is not to be assumed."""
    return len(unknowns(claim)) == 1 and all(
        not part.children or part.op == "transpose" for part in subtrees(*claim.children)
    )


def structures(proposition: Proposition) -> Iterator[Proposition]:
    """The special cases that one word can state: symbols commute, or one is orthogonal or skew."""
    yield with_equal_sizes(proposition, scalars=True)
    defined = definitions(proposition)
    for x in unknowns(proposition.conclusion):
        if x.op == "symbol" and x.is_square and not x.is_scalar and x not in defined:
            for fact in b.equal(x.T * x, b.identity(x.rows)), b.equal(x.T, -x):
                yield Proposition(proposition.conclusion, (*proposition.hypotheses, fact))


def with_equal_sizes(proposition: Proposition, scalars: bool) -> Proposition:
    """The special case in which every matrix is square, or every symbol is a number."""
    shapes = (size for node in unknowns(*proposition.statements) for size in node.shape)
    names = sorted({name for size in shapes for name in size.names})
    statements = proposition.statements
    for name in names:
        size = ONE if scalars else Size.of(names[0])
        statements = tuple(substitute(statement, name, size) for statement in statements)
    return Proposition(statements[0], statements[1:])


def _is_lower_case(name: str) -> bool:
    return re.sub(r"\\[a-z]+\{|\\", "", name)[:1].islower()


def _are_mirrored(one: str, other: str) -> bool:
    """Whether two names differ only in the order of a script, as the blocks 12 and 21 do."""
    stems = [re.split(r"[_^]", name)[0] for name in (one, other)]
    return stems[0] == stems[1] and sorted(one.replace(" ", "")) == sorted(other.replace(" ", ""))
