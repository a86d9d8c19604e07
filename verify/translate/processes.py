"""Time and chance as stock SymPy writes them: `sympy.stats`, and functions of a plain symbol."""

from collections.abc import Callable

import sympy as sp

from verify.statement import build as b
from verify.statement.errors import ShapeMismatch, Unsupported
from verify.statement.node import Node, subtrees
from verify.statement.proposition import Proposition
from verify.statement.sizes import ONE, SCALAR
from verify.translate.symbols import Symbols

ONE_POINT = (
    "a hypothesis on {name} is taken at one value of {point}. If it holds at all values, as an ODE "
    'does, declare {point} = Time("{point}") with Time from derivations'
)


def is_statistical(expr: sp.Basic) -> bool:
    """Asked by name, since `sympy.stats` is slow to import."""
    return str(type(expr).__module__).startswith("sympy.stats.")


def statistic(expr: sp.Basic, symbols: Symbols, term: Callable[[sp.Basic], Node]) -> Node:
    from sympy.stats import Covariance, Expectation, Variance
    from sympy.stats.rv import PSpace, RandomMatrixSymbol, RandomSymbol

    match expr, *expr.args:
        case RandomSymbol(), name, *_ if type(expr) in (RandomSymbol, RandomMatrixSymbol):
            assumed = name._assumptions_orig.keys() - {"real"}
            if type(expr.pspace) is not PSpace or assumed:
                raise Unsupported(f"the distribution of {name}: state its moments as hypotheses")
            shape = map(symbols.size, expr.shape) if expr.is_Matrix else SCALAR
            return Node("random", symbols.name(expr), *shape)
        case Expectation(), x:
            return b.expect(term(x))
        case (Variance(), _) | (Covariance(), _, _):
            x, y = term(expr.args[0]), term(expr.args[-1])
            if x.cols == y.cols == ONE:
                return b.expect((x - b.expect(x)) * (y - b.expect(y)).T)
    raise Unsupported(f"{type(expr).__name__}, in {expr}")


def doubt_about_time(proposition: Proposition) -> str:
    """Says so if a hypothesis at one point, such as f'(s) = f(s), may be meant for all."""

    def calls(*trees: Node) -> set[tuple[str, int, Node]]:
        found = (node for node in subtrees(*trees) if node.op in ("path", "apply"))
        return {(node.args[0], node.args[1], node.args[-1]) for node in found}

    stated = list(subtrees(*proposition.statements))
    if not calls(*proposition.hypotheses) or any(node.op == "time" for node in stated):
        return ""
    try:
        conclusion, *hypotheses = proposition.expanded.statements
    except ShapeMismatch:  # which is reported later, for the whole statement
        return ""
    given, wanted = calls(*hypotheses), calls(conclusion)
    for name, point in sorted({(name, at) for name, _, at in given}, key=str):
        known = max(order for f, order, at in given if (f, at) == (name, point))
        beyond = (order > known if at is point else known for f, order, at in wanted if f == name)
        if point.op == "symbol" and point.is_scalar and any(beyond):
            return ONE_POINT.format(name=name, point=point)
    return ""
