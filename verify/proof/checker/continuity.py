"""When a proof may take a square symbol to be invertible, though the claim does not."""

from verify.language import build as b
from verify.language.node import Node, Regularity, subtrees
from verify.language.proposition import Proposition


def may_be_taken_invertible(symbol: Node, proposition: Proposition) -> bool:
    """Whether an equation that holds where the symbol is invertible holds everywhere.

    Add eI to every such symbol. For all small e other than 0 they are invertible, and still meet
    what is given: invertibility is an open condition, and symmetry is kept. Both sides of the
    equation are continuous, so it holds at e = 0.
    """
    goals = b.conjuncts(proposition.expanded.conclusion)
    if not (symbol.op == "symbol" and symbol.is_square and all(map(_is_equation, goals))):
        return False
    symmetry = b.equal(symbol.T, symbol), b.equal(symbol, symbol.T)
    return all(
        given in symmetry or (given.op == "invertible" and _is_continuous(given))
        for given in proposition.givens
        if symbol in subtrees(given)
    )


def _is_equation(statement: Node) -> bool:
    return statement.op == "equal" and _is_continuous(statement)


def _is_continuous(statement: Node) -> bool:
    kinds = {node.regularity for node in subtrees(*statement.children)}
    return kinds.isdisjoint({Regularity.JUMP, Regularity.UNKNOWN})
