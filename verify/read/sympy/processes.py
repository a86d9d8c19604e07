"""Time and chance as stock SymPy writes them: `sympy.stats`, and functions of a plain symbol."""

from collections.abc import Callable
from functools import reduce
from operator import add, mul

import sympy as sp

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import ONE, SCALAR
from verify.read.sympy.symbols import Symbols

MAX_DEGREE = 4
_TIME = sp.Dummy("t")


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


def check_interval(proposition: Proposition) -> None:
    """Refuse conditions on time that leave it no interval, as 1/t does beside f(-1) and f(1).

    Only conditions and moments without symbols are looked at.
    """
    if not any(node.op == "time" for node in subtrees(*proposition.statements)):
        return
    try:
        givens = proposition.givens
    except ShapeMismatch:  # which is reported later, for the whole statement
        return
    allowed = sp.Intersection(sp.Reals, *map(_times_that_meet, givens))
    moments = (_polynomial(moment.args[0]) for moment in proposition.moments)
    named = sorted(moment.as_expr() for moment in moments if moment is not None)
    pieces = allowed.args if isinstance(allowed, sp.Union) else [allowed]
    if not any(piece.measure and all(when in piece for when in named) for piece in pieces):
        around = f" that holds {' and '.join(map(str, named))}" if named else ""
        raise Unsupported(f"time is confined to {allowed}, which leaves no interval{around}")


def _times_that_meet(given: Node) -> sp.Set:
    match given.form:
        case "invertible", gap:
            relation = "!="
        case "le" | "lt", small, large:
            gap, relation = large - small, ">=" if given.op == "le" else ">"
        case "not", inner if inner.op == "equal":
            gap, relation = inner.args[0] - inner.args[1], "!="
        case _:
            return sp.Reals
    one_time = sum(node.op == "time" for node in subtrees(gap)) == 1
    if not one_time or (polynomial := _polynomial(gap)) is None:
        return sp.Reals
    return sp.Union(*sp.solve_poly_inequality(polynomial, relation))


def _polynomial(term: Node) -> sp.Poly | None:
    """The term, if it is a polynomial of low degree in time, with numbers for coefficients."""
    done: dict[Node, sp.Poly] = {}
    for node in subtrees(term):
        parts = [done[child] for child in node.children]
        match node.form:
            case "number", value:
                done[node] = sp.Poly(value, _TIME)
            case "time", _:
                done[node] = sp.Poly(_TIME)
            case "add" | "mul", *_:
                done[node] = reduce(add if node.op == "add" else mul, parts)
            case "power", _, exponent if exponent.constant in range(MAX_DEGREE + 1):
                done[node] = parts[0] ** exponent.constant
            case _:
                return None
        if done[node].degree() > MAX_DEGREE:
            return None
    return done[term]
