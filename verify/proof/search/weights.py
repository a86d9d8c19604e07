"""Find the symbols that hypotheses define, and weigh them so that rewriting removes them."""

from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.proof.search.algebra import Algebra
from verify.proof.search.budget import Abandoned, Budget
from verify.proof.search.polynomials import untransposed


def elimination_weights(proposition: Proposition) -> dict[Node, int]:
    definitions: dict[Node, Node] = {}
    for equation in proposition.expanded.hypotheses:
        if equation.op == "equal":
            for symbol in _solvable_for(equation, _invertible_symbols(proposition.givens)):
                if symbol not in definitions and not _needs(equation, symbol, definitions):
                    definitions[symbol] = equation
                    break
    weights: dict[Node, int] = {}

    def weigh(symbol: Node) -> int:
        if symbol not in weights:
            bound: dict[Node, int] = {symbol: 0}
            for node in subtrees(definitions[symbol]):
                if node not in bound:
                    bound[node] = weigh(node) if node in definitions else _bound(node, bound)
            weights[symbol] = bound[definitions[symbol]] + 1
        return weights[symbol]

    return {symbol: weigh(symbol) for symbol in definitions}


def _solvable_for(equation: Node, invertible: set[Node]) -> list[Node]:
    """The symbols that appear once, with no factors but scalars and invertible symbols."""
    algebra = Algebra(Budget(10_000))
    try:
        poly = algebra.expand(equation.args[0] - equation.args[1])
    except Abandoned:
        return []
    scalar = equation.args[0].is_scalar
    parts = [
        (algebra.trees(s if scalar else w), algebra.trees(() if scalar else s)) for s, w in poly
    ]
    mains = [main for main, _ in parts]
    letters = [untransposed(node) for main, other in parts for node in main + other]
    inside = set(subtrees(*(child for node in letters for child in node.children)))
    candidates = [main[0] for main in mains if len(main) == 1]
    for main in mains:
        others = [node for node in main if untransposed(node) not in invertible]
        candidates += others if len(others) == 1 else []
    return [
        node
        for node in candidates
        if node.op in ("symbol", "random", "member")
        and letters.count(node) == 1
        and node not in inside
    ]


def _invertible_symbols(givens: tuple[Node, ...]) -> set[Node]:
    found = {given.args[0] for given in givens if given.op in ("invertible", "pd")}
    for given in givens:
        if given.op == "equal" and given.args[1].op == "identity" and given.args[0].op == "mul":
            found.update(factor for factor in given.args[0].children if factor.is_square)
    return found


def _needs(equation: Node, symbol: Node, definitions: dict[Node, Node]) -> bool:
    """Whether the equation's other symbols are defined through this one."""
    seen, pending = set(), [n for n in subtrees(equation) if n is not symbol and n in definitions]
    while pending:
        for node in subtrees(definitions[pending.pop()]):
            if node in definitions and node not in seen:
                pending.append(node)
            seen.add(node)
    return symbol in seen


def _bound(node: Node, bound: dict[Node, int]) -> int:
    """No monomial of the node weighs more than this, determinants apart."""
    inner = [bound[child] for child in node.children]
    if node.op in ("add", "equal", "transpose"):
        return max(inner)
    if node.op == "power":
        return inner[0] * max(1, node.args[1].constant or 1) + 2
    return sum(inner) + (0 if node.op == "mul" else 3)
