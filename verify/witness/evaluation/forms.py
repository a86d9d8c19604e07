"""Equality of terms whose values are only enclosed, by their form."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from verify.language.node import Arguments, Node, Transpose
from verify.witness.evaluation import matrices as mat


def same_form(left: Node, right: Node, value: Any) -> bool:
    """Whether the terms agree once definitions are unfolded and sums and transposes sorted."""
    forms = _Forms(value)
    return forms.number(left, False) == forms.number(right, False)


class _Forms:
    """Numbers terms so that equal numbers mean equal values."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.numbers: dict[Hashable, int] = {}
        self.done: dict[tuple[Node, bool], int] = {}

    def number(self, term: Node, turned: bool) -> int:
        """The number of the term, or of its transpose."""
        turned = turned and not term.is_scalar
        if (term, turned) not in self.done:
            self.done[term, turned] = self._number(term, turned)
        return self.done[term, turned]

    def _number(self, term: Node, turned: bool) -> int:
        if term.op == "transpose":
            return self.number(term.args[0], not turned)
        if term.op == "symbol" and term.args[0] in self.value.formulas:
            return self.number(self.value.formulas[term.args[0]], turned)
        return self.numbers.setdefault(self._form(term, turned), len(self.numbers))

    def _form(self, term: Node, turned: bool) -> Hashable:
        M = self.value(term)
        if mat.is_exact(M):
            # Integers hash far faster than fractions do.
            numerators, denominator = (M.transpose() if turned else M).numer_denom()
            shape = numerators.nrows(), numerators.ncols()
            return "exact", shape, int(denominator), tuple(map(int, numerators.entries()))
        if term.is_scalar and M[0, 0] != 0 and (square := self.value.exact_square(term)):
            return "root", M[0, 0] > 0, square
        settings = tuple(arg for arg in term.args if not isinstance(arg, Node))
        operator = term.operator
        if term.op == "mul":
            factors = _factors(term, turned)
            chain = [(f, t) for f, t in factors if not f.is_scalar]
            scalars = self._bag((f for f, _ in factors if f.is_scalar), False)
            return "mul", scalars, tuple(self.number(f, t) for f, t in chain)
        if operator.arguments is Arguments.BOUND or term.op == "piecewise":
            return term, turned
        inside = turned and operator.transpose is Transpose.INSIDE
        outside = turned and operator.transpose is Transpose.OUTSIDE
        if operator.commutative:
            return term.op, outside, self._bag(term.children, inside)
        return term.op, settings, outside, tuple(self.number(c, inside) for c in term.children)

    def _bag(self, terms: Iterable[Node], turned: bool) -> Hashable:
        return frozenset(Counter(self.number(term, turned) for term in terms).items())


def _factors(term: Node, turned: bool) -> list[tuple[Node, bool]]:
    """The factors of a product or of its transpose. An inner scalar product stays whole."""
    factors: list[tuple[Node, bool]] = []
    for child in reversed(term.children) if turned else term.children:
        flipped = turned
        while child.op == "transpose":
            child, flipped = child.args[0], not flipped
        opens = child.op == "mul" and not child.is_scalar
        factors += _factors(child, flipped) if opens else [(child, flipped)]
    return factors
