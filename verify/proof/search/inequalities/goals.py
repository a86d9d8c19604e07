"""Moves on an inequality between scalars, each of which leaves an easier one."""

from collections.abc import Callable, Iterator

from flint import fmpq

from verify.proof.search.facts import Fact, once, property_of
from verify.proof.search.inequalities.cone import Cone
from verify.proof.search.inequalities.estimates import Estimates
from verify.proof.search.inequalities.laurent import Terms, difference, product
from verify.proof.search.inequalities.ledger import Ledger, subject_of
from verify.proof.search.inequalities.matching import Matching
from verify.proof.search.inequalities.relations import NORMS, Relations
from verify.proof.search.prover import Prover
from verify.statement import build as b
from verify.statement.node import Node
from verify.statement.sizes import SCALAR

SIGN_ROUNDS, MAX_MOVES, MAX_TERMS_TO_SQUARE, MAX_MULTIPLIERS = 4, 4, 12, 3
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
        self._signs: dict[tuple[str, Node, int], Fact | None] = {}

    def show(self, goal: Node, kind: str, widely: bool) -> Fact | None:
        """That the goal is "psd" or "pd". The cheap search comes first, under every move."""
        self._catch_up()
        self.matching.notice(goal)
        return self._show(goal, kind, widely, MAX_MOVES)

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
        for fact in scalars:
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
            cone = Cone(self.ledger, goal, kind, self.estimates.relations.relate)
            self._signs[key] = cone.search(rounds=SIGN_ROUNDS) or self.prover.establish(statement)
        return self._signs[key]

    def _show(self, goal: Node, kind: str, widely: bool, moves: int) -> Fact | None:
        def show(easier: Node, its_kind: str) -> Fact | None:
            return self._show(easier, its_kind, widely, moves - 1)

        def finish(easier: Node, its_kind: str) -> Fact | None:
            cone = Cone(self.ledger, easier, its_kind, self.estimates.study)
            return cone.search() or (cone.search(widely=True) if widely else None)

        self.matching.suggest(goal)
        fact = finish(goal, kind)
        if fact is None and moves:
            terms = self.ring.terms(goal)
            attempts = self._attempts(goal, terms, kind, show, finish)
            if fact := next(filter(None, attempts), None):
                return self.ledger.restate(fact, goal, kind)
        return fact

    def _attempts(
        self, goal: Node, terms: Terms, kind: str, show: Show, finish: Show
    ) -> Iterator[Fact | None]:
        letters = {letter: self.ring.node(letter) for letter in self.ring.letters_in(terms)}
        for letter, node in sorted(letters.items(), key=lambda item: -item[1].depth):
            if node.op == "inverse" and self.ledger.is_unit(letter):
                yield self._clear_denominator(terms, letter, kind, show)
                return
        for letter, node in letters.items():
            if _is_call(node, "abs") and kind == "psd" and (line := self._as_line(terms, letter)):
                yield self._by_cases(node.args[1], *line, show)
                break
        roots = [x for x, node in letters.items() if node.op in NORMS or _is_call(node, "sqrt")]
        if len(terms) <= MAX_TERMS_TO_SQUARE:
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
