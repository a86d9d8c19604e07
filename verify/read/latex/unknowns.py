"""Whether a counterexample is fair, where a function or a distribution is only partly known."""

from functools import cache
from math import inf

from verify.language import build as b
from verify.language.node import Node, is_random, subtrees
from verify.language.proposition import Proposition

_CALLS = "function_value", "function_gradient", "apply"
_LINEAR = "add", "transpose", "trace", "block", "vec", "equal", "and"


def functions_are_settled(claim: Proposition) -> bool:
    """Whether each unknown value is in a hypothesis, or on both sides of an equation.

    An inequality needs one among the hypotheses, or else it may rest on convexity or the like.
    """
    stated = [h for h in claim.hypotheses if _calls(h)]
    for part in b.conjuncts(claim.conclusion):
        if part.op == "equal":
            left, right = map(_calls, part.children)
            if not left ^ right <= _calls(*stated):
                return False
        elif not (_calls(part) <= _calls(*stated) and any(h.op in ("le", "lt") for h in stated)):
            return False
    return True


def _calls(*trees: Node) -> set[Node]:
    return {node for node in subtrees(*trees) if node.op in _CALLS}


def needs_two_moments_only(claim: Proposition) -> bool:
    """Whether every law with the same means and covariances gives the claim the same truth."""

    @cache
    def degree(node: Node) -> float:
        match node.form:
            case "random", *_:
                return 1
            case "expect", inside:
                return 0 if degree(inside) <= 2 else inf
            case "power", base, exponent if exponent.constant:
                inner = base.args[0] if base.op == "norm" and exponent.constant == 2 else base
                return degree(inner) * int(exponent.constant)
            case "mul", *factors:
                return sum(map(degree, factors))
        highest = max(map(degree, node.children), default=0)
        return highest if node.op in _LINEAR or not is_random(node) else inf

    return degree(claim.conclusion) == 0 and all(degree(h) <= 1 for h in claim.hypotheses)
