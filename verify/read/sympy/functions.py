"""SymPy's functions that have no node of their own, in terms of those that do."""

from collections.abc import Callable
from fractions import Fraction

import sympy as sp

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import Node, shape_if_any
from verify.language.proposition import domain_of
from verify.language.real_forms import is_real
from verify.language.sizes import SCALAR
from verify.read.powers import written_exp

# The functions that are not simply a node of their own name.
DERIVED: dict[str, Callable[[Node], Node]] = {
    "exp": written_exp,
    "transpose": lambda x: x,
    "adjoint": b.conjugate,
    "conjugate": b.conjugate,
    "re": b.real_part,
    "im": b.imaginary_part,
    "erfc": lambda x: b.ones(*x.shape) - b.each("erf", x),
    "ceiling": lambda x: -b.each("floor", -x),
    "sech": lambda x: b.each("reciprocal", b.each("cosh", x)),
    "expm1": lambda x: written_exp(x) - b.ones(*x.shape),
    "log1p": lambda x: b.each("log", b.ones(*x.shape) + x),
    "loggamma": lambda x: b.each("lgamma", x),
}


def has_many_entries(term: Node) -> bool:
    return shape_if_any(term) not in (SCALAR, None)


def extreme(call: sp.Max | sp.Min, term: Callable[[sp.Expr], Node]) -> Node:
    """max(x, y) = (x + y + |x - y|) / 2, and the minimum has the other sign."""
    x, y = term(call.args[0]), term(call.func(*call.args[1:]))
    if not (is_real(x) and is_real(y)):
        raise Unsupported(f"{call}, of terms that need not be real: take their real parts")
    total, gap = (y, y) if call.args[0] is sp.S.Zero else (x + y, x - y)
    distance = b.each("abs", gap)
    return Fraction(1, 2) * (total + distance if isinstance(call, sp.Max) else total - distance)


def angle(y: Node, x: Node) -> Node:
    """atan2(y, x), which does not exist at the origin."""
    pi = Node("pi")
    steep, quarter = b.each("atan", x * b.inverse(y)), Fraction(1, 2) * pi
    left = b.piecewise(y, quarter - steep, b.piecewise(-y, -quarter - steep, pi * x * b.inverse(x)))
    return b.piecewise(x, b.each("atan", y * b.inverse(x)), left)


def by_cases(call: sp.Piecewise | sp.Heaviside, term: Callable[[sp.Expr], Node]) -> Node:
    if isinstance(call, sp.Heaviside):
        x, middle = call.args
        return b.piecewise(
            term(x), term(sp.S.One), b.piecewise(term(-x), term(sp.S.Zero), term(middle))
        )
    *cases, (last, otherwise) = call.args
    if otherwise is not sp.true:
        raise Unsupported(f"{call}, whose last condition must be True")

    def choose(condition: sp.Basic, met: Node, unmet: Node) -> Node:
        match condition, *condition.args:
            case sp.And(), first, *rest:
                return choose(first, choose(sp.And(*rest), met, unmet), unmet)
            case sp.Or(), first, *rest:
                return choose(first, met, choose(sp.Or(*rest), met, unmet))
            case sp.Not(), inner:
                return choose(inner, unmet, met)
            case sp.StrictLessThan() | sp.StrictGreaterThan(), _, _:
                return b.piecewise(term(condition.gts - condition.lts), met, unmet)
            case sp.LessThan() | sp.GreaterThan(), _, _:
                return b.piecewise(term(condition.lts - condition.gts), unmet, met)
            case sp.Eq() | sp.Ne(), x, y:
                branches = (met, unmet) if isinstance(condition, sp.Ne) else (unmet, met)
                return b.piecewise(b.each("abs", term(x - y)), *branches)
        raise Unsupported(f"the condition {condition}")

    tree = term(last)
    for value, condition in reversed(cases):
        tree = choose(condition, term(value), tree)
    if has_many_entries(tree) and domain_of(*tree.children[1:]):
        raise Unsupported(f"{call} of each entry, where a branch does not exist everywhere")
    return tree
