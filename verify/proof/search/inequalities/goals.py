"""Moves on an inequality between scalars, each of which leaves an easier one."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial, reduce

from flint import fmpq

from verify.proof.search.facts import Fact, once, property_of
from verify.proof.search.inequalities.cone import Cone
from verify.proof.search.inequalities.estimates import Estimates
from verify.proof.search.inequalities.laurent import Terms, difference, product
from verify.proof.search.inequalities.ledger import Ledger, subject_of
from verify.proof.search.inequalities.matching import Matching
from verify.proof.search.inequalities.relations import NORMS, Relations
from verify.proof.search.inequalities.squares import sum_of_squares
from verify.proof.search.prover import Prover
from verify.statement import build as b
from verify.statement.node import Node
from verify.statement.sizes import SCALAR

SIGN_ROUNDS, MAX_MOVES, MAX_TERMS_TO_SQUARE, MAX_MULTIPLIERS = 4, 4, 12, 3
MAX_TERMS_TO_FACTOR = 40
Show = Callable[[Node, str], Fact | None]


class Inequalities:
    """What one run of the search knows about scalars."""

    def __init__(self, prover: Prover) -> None:
        self.prover, self.algebra = prover, prover.algebra
        self.ledger = Ledger(prover, self._sign)
        self.ring = self.ledger.ring
        self.estimates = Estimates(Relations(self.ledger))
        self.matching = Matching(self.estimates)
        self._entered: set[Fact] = set()
        self._lemmas = 0
        self._failed: dict[Hashable, tuple[Cone, bool]] = {}
        self._signs: dict[tuple[str, Node, int], Fact | None] = {}

    def show(self, goal: Node, kind: str, widely: bool) -> Fact | None:
        """That the goal is "psd" or "pd". The cheap search comes first, under every move."""
        self._catch_up()
        self.matching.notice(goal)
        return self._show(goal, kind, widely, MAX_MOVES)

    def show_at_hand(self, goal: Node, kind: str) -> Fact | None:
        """Like `show`, with no move and no new estimate."""
        self._catch_up()
        self.matching.notice(goal)
        return self._at_hand(goal, kind, 2 * SIGN_ROUNDS)

    def _catch_up(self) -> None:
        known = [*self.prover.assumed, *self.prover.equations]
        fresh = [f for f in known if f not in self._entered and f.kind in ("psd", "pd", "zero")]
        self._entered.update(fresh)
        scalars = [fact for fact in fresh if fact.shape == SCALAR]
        signed = [fact for fact in scalars if fact.kind != "zero"]
        for fact in signed:
            self.ledger.learn_sign(fact)
        for fact in signed:
            self.ledger.assume(fact)
        self.ledger.enter(*scalars)
        for fact in fresh:
            self.matching.notice(subject_of(fact))
        if self.prover.round_number:
            self.ledger.enter(*(r.fact for r in self.prover.basis.active() if not r.word))

    def _sign(self, statement: Node) -> Fact | None:
        """A rule's premise, from what is at hand."""
        kind, goal = property_of(statement)
        key = kind, self.algebra.tidy(goal), len(self._entered)
        if key not in self._signs:
            self._signs[key] = None
            terms = self.ring.terms(goal)
            if terms.keys() == {0} and terms[0] < 0:
                return None
            self._signs[key] = self._at_hand(goal, kind) or self.prover.establish(statement)
        return self._signs[key]

    def _at_hand(self, goal: Node, kind: str, rounds: int = SIGN_ROUNDS) -> Fact | None:
        cone = Cone(self.ledger, goal, kind, lambda x, _: self.estimates.relations.relate(x))
        return cone.search(rounds=rounds)

    def _show(self, goal: Node, kind: str, widely: bool, moves: int) -> Fact | None:
        def show(easier: Node, its_kind: str) -> Fact | None:
            return self._show(easier, its_kind, widely, moves - 1)

        def finish(easier: Node, its_kind: str) -> Fact | None:
            return self._search(easier, its_kind, widely)

        terms = self.ring.terms(goal)
        if (below := self.ring.norms_below(terms)) and self.ledger.kind_of(below) == "pd":
            fact = self._show(self.ring.tree(product(terms, {below: fmpq(1)})), kind, widely, moves)
            divided = fact and self.ledger.times(self.ledger.term_fact(-below, fmpq(1)), fact)
            return divided and self.ledger.restate(divided, goal, kind)
        if moves and (letter := self._denominator(terms)) is not None:
            # Hypotheses that have the same denominator are of most use to the goal as it stands.
            stated = any(letter in self.ring.letters_in(x.terms) for x in self.ledger.assumptions)
            first, last = (finish, self._at_hand) if stated else (self._at_hand, finish)
            self.matching.suggest(goal)
            fact = first(goal, kind) or self._clear_denominator(terms, letter, kind, show)
            fact = fact or last(goal, kind)
        else:
            self.matching.suggest(goal)
            attempts = self._attempts(goal, terms, kind, show, finish) if moves else ()
            fact = finish(goal, kind) or next(filter(None, attempts), None)
        return fact and self.ledger.restate(fact, goal, kind)

    def _search(self, goal: Node, kind: str, widely: bool) -> Fact | None:
        """A search that has failed is not repeated, but is widened from where it stopped."""
        key = goal, kind, self._state()
        cone, was_wide = self._failed.get(key, (None, False))
        if cone is None:
            cone = Cone(self.ledger, goal, kind, self._study)
            if fact := cone.search():
                return fact
            self._failed[key] = cone, False
        if widely and not was_wide:
            if fact := cone.search(widely=True):
                return fact
            self._failed[key] = cone, True
        return None

    def _state(self) -> tuple[int, ...]:
        return len(self._entered), self.prover.basis.version, self._lemmas

    def _lemma(self, fact: Fact) -> None:
        self.ledger.enter(fact)
        self._lemmas += 1

    def _study(self, letter: int, widely: bool) -> None:
        self.matching.split(letter)
        self.estimates.study(letter, widely)

    def _attempts(
        self, goal: Node, terms: Terms, kind: str, show: Show, finish: Show
    ) -> Iterator[Fact | None]:
        letters = {letter: self.ring.node(letter) for letter in self.ring.letters_in(terms)}
        for letter, node in letters.items():
            if _is_call(node, "abs") and kind == "psd" and (line := self._as_line(terms, letter)):
                yield self._by_cases(node.args[1], *line, show)
                break
        yield self._by_factors(goal, kind, finish)
        for letter, node in letters.items() if kind == "psd" else ():
            if node.op == "spectral":
                yield self._by_order(terms, letter, finish)
            elif _is_call(node, "log"):
                yield self._by_exponential(terms, letter, finish)
        roots = [x for x, node in letters.items() if node.op in NORMS or _is_call(node, "sqrt")]
        roots = [x for x in roots if any(self._power(m, x) % 2 for m in terms)]
        two_sides = len({value > 0 for value in terms.values()}) == 2
        if (
            two_sides
            and len(terms) <= MAX_TERMS_TO_SQUARE
            and (roots or not any(map(self.ring.is_measure, letters)))
        ):
            yield self._by_squares(goal, terms, kind, finish)
        for letter in roots if kind == "psd" else ():
            if line := self._as_line(terms, letter):
                yield self._times_root(letter, *line, finish)
        strict = [x for x in self.ledger.assumptions if x.kind == "pd" and len(x.terms) > 1]
        for bound in strict[::-1][:MAX_MULTIPLIERS]:
            yield self._times_positive(bound.fact(), goal, kind, finish)

    def _as_line(self, terms: Terms, letter: int) -> tuple[Node, Node] | None:
        """The a and c for which the goal is c - a x, where some term of a is positive."""
        x = self.ring.monomial(letter)
        a = {m - x: -value for m, value in terms.items() if self._power(m, letter) > 0}
        c = {m: value for m, value in terms.items() if self._power(m, letter) <= 0}
        if any(self._power(m, letter) for m in a) or not any(value > 0 for value in a.values()):
            return None
        return self.ring.tree(a), self.ring.tree(c)

    def _power(self, monomial: int, letter: int) -> int:
        return self.ring.powers(monomial).get(letter, 0)

    def _denominator(self, terms: Terms) -> int | None:
        """The outermost letter that is the inverse of a positive sum."""
        node = self.ring.node
        inverses = (x for x in self.ring.letters_in(terms) if node(x).op == "inverse")
        return max(filter(self.ledger.is_unit, inverses), key=lambda x: node(x).depth, default=None)

    def _clear_denominator(self, terms: Terms, letter: int, kind: str, show: Show) -> Fact | None:
        """With the letter 1/p, the goal g + h/p is (pg + h)/p."""
        ring, ledger, x = self.ring, self.ledger, self.ring.monomial(letter)
        p = ring.node(letter).args[0]
        h = {m - x: value for m, value in terms.items() if self._power(m, letter) > 0}
        g = {m: value for m, value in terms.items() if self._power(m, letter) <= 0}
        cleared = ring.tree(difference(product(ring.terms(p), g), product({0: fmpq(-1)}, h)))
        self.matching.notice(cleared)
        cancels = ledger.cite("inverse_cancels", p, part=0)
        if not (cancels and (fact := show(cleared, kind))):
            return None
        divided = ledger.times(ledger.term_fact(x, fmpq(1)), fact)
        return ledger.restate(divided, ring.tree(terms), kind, [once(cancels[0], ring.write(g))])

    def _by_cases(self, x: Node, a: Node, c: Node, show: Show) -> Fact | None:
        above = show(c - a * x, "psd")
        below = above and show(c + a * x, "psd")
        return above and below and self.ledger.infer("absolute_cases", [x, a, c], above, below)

    def _by_factors(self, goal: Node, kind: str, finish: Show) -> Fact | None:
        """Show that each factor has a sign, and that an even number are negative."""
        ring, ledger = self.ring, self.ledger
        terms = ring.read(self.prover.basis.remainder(self.algebra.expand(goal)))
        if not 1 < len(terms) <= MAX_TERMS_TO_FACTOR:
            return None
        single, sums = ring.factors(terms)
        if sum(count for _, count in sums) < 2:
            return None
        facts = []
        for factor, count in sums:
            if count % 2 == 0 and kind == "psd":
                facts += [ledger.square(factor).fact()] * (count // 2)
            elif signed := self._either_sign(ring.tree(factor), kind, finish):
                facts += [signed[0]] * count
                single = product(single, {0: fmpq(signed[1]) ** count})
            else:
                return None
        first = finish(ring.tree(single), kind)
        return first and ledger.by_equations(reduce(ledger.times, facts, first), goal, kind)

    def _either_sign(self, x: Node, kind: str, finish: Show) -> tuple[Fact, int] | None:
        self.matching.notice(x)
        for show in (self._at_hand, finish):
            for sign in (1, -1):
                if fact := show(sign * x, kind):
                    return fact, sign
        return None

    def _solved_for(self, terms: Terms, letter: int, sign: int) -> Node | None:
        """The c for which the goal says x <= c, or x >= c if the sign is positive."""
        x = self.ring.monomial(letter)
        own = [m for m in terms if self._power(m, letter)]
        if len(own) != 1 or terms[own[0]] * sign < 0 or self._power(own[0], letter) != 1:
            return None
        if self.ledger.kind_of(own[0] - x) != "pd":
            return None
        rest = {m: value for m, value in terms.items() if m not in own}
        return self.ring.tree(product(rest, {x - own[0]: -1 / terms[own[0]]}))

    def _by_order(self, terms: Terms, letter: int, finish: Show) -> Fact | None:
        """|Z|_2 <= c, from the blocks of Z or from its place in the semidefinite order."""
        Z, c = self.ring.node(letter).args[0], self._solved_for(terms, letter, -1)
        ordered = Z.is_square and self.ledger.semidefinite_matrices()
        if c is None or not (ordered or Z.op == "block"):
            return None
        for fact in self.estimates.two_blocks(Z, c):
            self._lemma(fact)
        if ordered:
            limit = c * b.identity(Z.rows)
            above = sum_of_squares(self.ledger, limit - Z, "psd")
            if above and (below := sum_of_squares(self.ledger, limit + Z, "psd")):
                self._lemma(self.ledger.infer("norm_between", [Z, c], above, below))
        return finish(self.ring.tree(terms), "psd")

    def _by_exponential(self, terms: Terms, letter: int, finish: Show) -> Fact | None:
        y, c = self.ring.node(letter).args[1], self._solved_for(terms, letter, 1)
        if c is None or not (fact := finish(y - b.each("exp", c), "psd")):
            return None
        self._lemma(self.ledger.infer("log_from_below", [c, y], fact))
        return finish(self.ring.tree(terms), "psd")

    def show_by_squares(self, goal: Node, kind: str) -> Fact | None:
        """As a sum of squares of matrices: the goal itself, or else its sides squared."""
        self._catch_up()
        fact = sum_of_squares(self.ledger, goal, kind)
        if fact or not goal.is_scalar:
            return fact
        terms = self.ring.terms(goal)
        if len(terms) == 2 and any(
            self.ring.node(x).op == "norm" for x in self.ring.letters_in(terms)
        ):
            fact = self._by_squares(goal, terms, kind, partial(sum_of_squares, self.ledger))
        return fact and self.ledger.restate(fact, goal, kind)

    def _by_squares(self, goal: Node, terms: Terms, kind: str, finish: Show) -> Fact | None:
        larger = self.ring.tree({m: value for m, value in terms.items() if value > 0})
        written = goal.children[0] if goal.op == "add" else larger
        for y in {self.algebra.tidy(side): side for side in (written, larger)}.values():
            x = self.ring.tree(difference(self.ring.terms(y), terms))
            if (sign := self._sign(b.psd(y))) and (squares := finish(y * y - x * x, kind)):
                rule = "at_most_by_squares" if kind == "psd" else "less_by_squares"
                return self.ledger.infer(rule, [x, y], sign, squares)
        return None

    def _times_root(self, letter: int, a: Node, c: Node, finish: Show) -> Fact | None:
        x = self.ring.node(letter)
        signs = [self._sign(b.psd(x)), self._sign(b.psd(c))]
        if all(signs) and (fact := finish(c * x - a * x * x, "psd")):
            return self.ledger.infer("cancel_nonnegative", [x, a, c], *filter(None, signs), fact)
        return None

    def _times_positive(self, factor: Fact, goal: Node, kind: str, finish: Show) -> Fact | None:
        ledger, p = self.ledger, subject_of(factor)
        if not (fact := finish(p * goal, kind)):
            return None
        inverse = ledger.infer("pd_relatives", [p], factor, part=1)
        nonzero = ledger.infer("invertible_if_definite", [p], factor)
        cancels = once(ledger.infer("inverse_cancels", [p], nonzero), self.algebra.expand(goal))
        return ledger.restate(ledger.times(inverse, fact), goal, kind, [cancels])


def _is_call(node: Node, function: str) -> bool:
    return node.op == "each" and node.args[0] == function
