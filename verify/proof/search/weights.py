"""Find the symbols that hypotheses define, and weigh them so that rewriting removes them."""

from verify.proof.search.algebra import Algebra
from verify.proof.search.budget import Budget, OutOfBudget
from verify.statement.node import Node, subtrees
from verify.statement.proposition import Proposition


def elimination_weights(proposition: Proposition) -> dict[Node, int]:
    definitions: dict[Node, Node] = {}
    for equation in proposition.expanded.hypotheses:
        if equation.op == "equal":
            for symbol in _solvable_for(equation):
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


def _solvable_for(equation: Node) -> list[Node]:
    """The symbols that stand alone in a term, up to a scalar factor, and appear nowhere else."""
    algebra = Algebra(Budget(10_000))
    try:
        poly = algebra.expand(equation.args[0] - equation.args[1])
    except OutOfBudget:
        return []
    scalar = equation.args[0].is_scalar
    parts = [
        (algebra.trees(s if scalar else w), algebra.trees(() if scalar else s)) for s, w in poly
    ]
    alone = [main[0] for main, _ in parts if len(main) == 1]
    elsewhere = [n for main, other in parts for n in (main if len(main) > 1 else []) + other]
    inside = set(subtrees(*elsewhere, *(child for node in alone for child in node.children)))
    return [node for node in alone if node.op in ("symbol", "random") and node not in inside]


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
