"""Whether a counterexample is fair, where a function or a distribution is only partly known."""

from functools import cache
from math import inf

from verify.language.node import Node, is_random, subtrees
from verify.language.proposition import Proposition

_CALLS = "function_value", "function_gradient", "apply"
_LINEAR = "add", "transpose", "trace", "block", "vec", "equal", "and"


def functions_are_settled(claim: Proposition) -> bool:
    """Whether the hypotheses speak of each unknown value, and bound one if the claim does."""
    stated = [h for h in claim.hypotheses if _calls(h)]
    bounded = [any(n.op in ("le", "lt") for n in subtrees(*x)) for x in (claim.statements, stated)]
    return bool(stated) and _calls(claim.conclusion) <= _calls(*stated) and bounded[0] == bounded[1]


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
