"""Finds the conditions that always hold, such as 1 + |A|^2 >= 0, which a report leaves out."""

from collections.abc import Sequence

from verify.language import build as b
from verify.language.node import Node

_UNKNOWN, _NONNEGATIVE, _POSITIVE = range(3)


def follows_from_signs(condition: Node, hypotheses: Sequence[Node]) -> bool:
    """Whether the condition follows from the signs of its parts, and so restricts nothing."""
    match condition.form:
        case "invertible", term if term.is_scalar:
            return _sign(term, hypotheses) == _POSITIVE
        case "le" | "lt", zero, term if zero is b.number(0):
            return _sign(term, hypotheses) >= (_POSITIVE if condition.op == "lt" else _NONNEGATIVE)
    return False


def _sign(term: Node, hypotheses: Sequence[Node]) -> int:
    if not term.is_scalar:
        return _UNKNOWN
    if b.lt(0, term) in hypotheses:
        return _POSITIVE
    signs = [_sign(child, hypotheses) for child in term.children]
    match term.form:
        case "number", value if value > 0:
            return _POSITIVE
        case "norm" | "spectral", _:
            return _NONNEGATIVE
        case "add", *_ if min(signs) > _UNKNOWN:
            return max(signs)
        case ("mul" | "inverse" | "power", *_) | ("each", "sqrt", _):
            return min(signs)
    return _NONNEGATIVE if b.le(0, term) in hypotheses else _UNKNOWN
