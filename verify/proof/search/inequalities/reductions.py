"""Reduce an inequality between scalars to an easier one, as by squaring both sides."""

from collections.abc import Callable, Iterator
from functools import reduce

from flint import fmpq

from verify.language import build as b
from verify.language.node import Node
from verify.proof.search.algebra import is_call
from verify.proof.search.facts import Fact, once
from verify.proof.search.inequalities.bounds import subject_of
from verify.proof.search.inequalities.laurent import Terms, difference, product
from verify.proof.search.inequalities.matching import Matching
from verify.proof.search.inequalities.relations import NORMS
from verify.proof.search.inequalities.squares import sum_of_squares

MAX_TERMS_TO_SQUARE, MAX_TERMS_TO_FACTOR, MAX_MULTIPLIERS = 12, 40, 3
Show = Callable[[Node, str], Fact | None]  # that a term is "psd" or "pd"


class Reductions:
    """The easier goal goes to `show`, which may reduce it again, or to `finish`, which does not."""

    def __init__(self, matching: Matching, directly: Show) -> None:
        self.matching, self.estimates, self.directly = matching, matching.estimates, directly
        self.bounds, self.ring = matching.bounds, matching.ring
        self.prover, self.algebra = matching.prover, matching.algebra
        self.bounds_added = 0  # how many bounds the reductions have entered

    def attempts(self, goal: Node, kind: str, show: Show, finish: Show) -> Iterator[Fact | None]:
        terms = self.ring.terms(goal)
        letters = {letter: self.ring.node(letter) for letter in self.ring.letters_in(terms)}
        weak = letters if kind == "psd" else {}
        for letter, node in weak.items():
            if is_call(node, "abs") and (line := self._as_line(terms, letter)):
                yield self._by_cases(node.args[1], *line, show)
                break
        yield self._by_factors(goal, kind, finish)
        # The tangent of a logarithm divides by its argument.
        sums = (n.args[1] for n in letters.values() if is_call(n, "log") and n.args[1].op == "add")
        for positive in filter(None, (self.bounds.sign(b.pd(x)) for x in sums)):
            yield self._times_positive(positive, goal, kind, finish)
        for letter, node in weak.items():
            if node.op == "spectral":
                yield self._by_order(terms, letter, finish)
            elif is_call(node, "log"):
                yield self._by_exponential(terms, letter, finish)
        roots = [x for x, node in letters.items() if node.op in NORMS or is_call(node, "sqrt")]
        roots = [x for x in roots if any(self._power(m, x) % 2 for m in terms)]
        squared_already = not roots and any(map(self.ring.is_norm_or_trace, letters))
        two_sides = len({value > 0 for value in terms.values()}) == 2
        if two_sides and len(terms) <= MAX_TERMS_TO_SQUARE and not squared_already:
            yield self.by_squares(goal, terms, kind, finish)
        for letter in roots:
            if letter in weak and (line := self._as_line(terms, letter)):
                yield self._times_root(letter, *line, finish)
        strict = [x for x in self.bounds.assumptions if x.kind == "pd" and len(x.terms) > 1]
        for bound in strict[::-1][:MAX_MULTIPLIERS]:
            yield self._times_positive(bound.fact(), goal, kind, finish)

    def denominator(self, terms: Terms) -> int | None:
        """The outermost letter that is the inverse of a positive sum."""
        node = self.ring.node
        inverses = (x for x in self.ring.letters_in(terms) if node(x).op == "inverse")
        return max(
            filter(self.bounds.is_positive, inverses), key=lambda x: node(x).depth, default=None
        )

    def clear_denominator(self, terms: Terms, letter: int, kind: str, show: Show) -> Fact | None:
        """Reduce the goal g + h/p to pg + h, where the letter is 1/p."""
        ring, bounds, x = self.ring, self.bounds, self.ring.monomial(letter)
        p = ring.node(letter).args[0]
        h, g = self._divided(terms, letter)
        cleared = ring.tree(difference(product(ring.terms(p), g), product({0: fmpq(-1)}, h)))
        self.matching.register(cleared)
        cancels = bounds.conclusions("inverse_cancels", p, part=0)
        if not (cancels and (fact := show(cleared, kind))):
            return None
        divided = bounds.times(bounds.term_fact(x, fmpq(1)), fact)
        return bounds.restate(divided, ring.tree(terms), kind, [once(cancels[0], ring.write(g))])

    def by_squares(self, goal: Node, terms: Terms, kind: str, finish: Show) -> Fact | None:
        larger = self.ring.tree({m: value for m, value in terms.items() if value > 0})
        written = goal.children[0] if goal.op == "add" else larger
        for y in {self.algebra.normalise(side): side for side in (written, larger)}.values():
            x = self.ring.tree(difference(self.ring.terms(y), terms))
            if (sign := self.bounds.sign(b.psd(y))) and (squares := finish(y * y - x * x, kind)):
                rule = "at_most_by_squares" if kind == "psd" else "less_by_squares"
                return self.bounds.infer(rule, [x, y], sign, squares)
        return None

    def _by_cases(self, x: Node, a: Node, c: Node, show: Show) -> Fact | None:
        above = show(c - a * x, "psd")
        below = above and show(c + a * x, "psd")
        return above and below and self.bounds.infer("absolute_cases", [x, a, c], above, below)

    def _by_factors(self, goal: Node, kind: str, finish: Show) -> Fact | None:
        """Show that each factor has a sign, and that an even number are negative."""
        ring, bounds = self.ring, self.bounds
        terms = ring.read(self.prover.basis.normal_form(goal))
        if not 1 < len(terms) <= MAX_TERMS_TO_FACTOR:
            return None
        single, sums = ring.factors(terms)
        if sum(count for _, count in sums) < 2:
            return None
        facts = []
        for factor, count in sums:
            if count % 2 == 0 and kind == "psd":
                facts += [bounds.square(factor).fact()] * (count // 2)
            elif signed := self._either_sign(ring.tree(factor), kind, finish):
                facts += [signed[0]] * count
                single = product(single, {0: fmpq(signed[1]) ** count})
            else:
                return None
        first = finish(ring.tree(single), kind)
        return first and bounds.by_equations(reduce(bounds.times, facts, first), goal, kind)

    def _either_sign(self, x: Node, kind: str, finish: Show) -> tuple[Fact, int] | None:
        self.matching.register(x)
        for show in (self.directly, finish):
            for sign in (1, -1):
                if fact := show(sign * x, kind):
                    return fact, sign
        return None

    def _by_order(self, terms: Terms, letter: int, finish: Show) -> Fact | None:
        """Show |Z|_2 <= c from the blocks of Z or from its place in the semidefinite order."""
        Z, c = self.ring.node(letter).args[0], self._solved_for(terms, letter, -1)
        ordered = Z.is_square and self.bounds.semidefinite_matrices()
        if c is None or not (ordered or Z.op == "block"):
            return None
        for fact in self.estimates.two_blocks(Z, c):
            self._add_bound(fact)
        if ordered:
            limit = c * b.identity(Z.rows)
            above = sum_of_squares(self.bounds, limit - Z, "psd")
            if above and (below := sum_of_squares(self.bounds, limit + Z, "psd")):
                self._add_bound(self.bounds.infer("norm_between", [Z, c], above, below))
        return finish(self.ring.tree(terms), "psd")

    def _by_exponential(self, terms: Terms, letter: int, finish: Show) -> Fact | None:
        y, c = self.ring.node(letter).args[1], self._solved_for(terms, letter, 1)
        if c is None or not (fact := finish(y - b.each("exp", c), "psd")):
            return None
        self._add_bound(self.bounds.infer("log_from_below", [c, y], fact))
        return finish(self.ring.tree(terms), "psd")

    def _times_root(self, letter: int, a: Node, c: Node, finish: Show) -> Fact | None:
        x = self.ring.node(letter)
        signs = [self.bounds.sign(b.psd(x)), self.bounds.sign(b.psd(c))]
        if all(signs) and (fact := finish(c * x - a * x * x, "psd")):
            return self.bounds.infer("cancel_nonnegative", [x, a, c], *filter(None, signs), fact)
        return None

    def _times_positive(self, factor: Fact, goal: Node, kind: str, finish: Show) -> Fact | None:
        bounds, p = self.bounds, subject_of(factor)
        if not (fact := finish(p * goal, kind)):
            return None
        inverse = bounds.infer("pd_relatives", [p], factor, part=1)
        nonzero = bounds.infer("invertible_if_definite", [p], factor)
        cancels = once(bounds.infer("inverse_cancels", [p], nonzero), self.algebra.expand(goal))
        return bounds.restate(bounds.times(inverse, fact), goal, kind, [cancels])

    def _as_line(self, terms: Terms, letter: int) -> tuple[Node, Node] | None:
        """The a and c for which the goal is c - a x, where some term of a is positive."""
        quotient, c = self._divided(terms, letter)
        a = {m: -value for m, value in quotient.items()}
        if any(self._power(m, letter) for m in a) or not any(value > 0 for value in a.values()):
            return None
        return self.ring.tree(a), self.ring.tree(c)

    def _divided(self, terms: Terms, letter: int) -> tuple[Terms, Terms]:
        """The quotient and the remainder on dividing by the letter."""
        x = self.ring.monomial(letter)
        quotient = {m - x: value for m, value in terms.items() if self._power(m, letter) > 0}
        return quotient, {m: value for m, value in terms.items() if self._power(m, letter) <= 0}

    def _solved_for(self, terms: Terms, letter: int, sign: int) -> Node | None:
        """The c for which the goal says x <= c, or x >= c if the sign is positive."""
        x = self.ring.monomial(letter)
        own = [m for m in terms if self._power(m, letter)]
        if len(own) != 1 or terms[own[0]] * sign < 0 or self._power(own[0], letter) != 1:
            return None
        if self.bounds.kind_of(own[0] - x) != "pd":
            return None
        rest = {m: value for m, value in terms.items() if m not in own}
        return self.ring.tree(product(rest, {x - own[0]: -1 / terms[own[0]]}))

    def _power(self, monomial: int, letter: int) -> int:
        return self.ring.powers(monomial).get(letter, 0)

    def _add_bound(self, fact: Fact) -> None:
        self.bounds.enter(fact)
        self.bounds_added += 1
