"""Show an inequality between scalars: from the facts as they stand, or after a few moves."""

from collections.abc import Hashable
from functools import partial

from flint import fmpq

from verify.language.node import Node
from verify.language.sizes import SCALAR
from verify.proof.search.facts import Fact, property_of
from verify.proof.search.inequalities.bounds import Ledger, subject_of
from verify.proof.search.inequalities.cone import Cone
from verify.proof.search.inequalities.estimates import Estimates
from verify.proof.search.inequalities.laurent import product
from verify.proof.search.inequalities.matching import Matching
from verify.proof.search.inequalities.reductions import Moves
from verify.proof.search.inequalities.relations import Relations
from verify.proof.search.inequalities.squares import sum_of_squares
from verify.proof.search.prover import Prover

SIGN_ROUNDS, MAX_MOVES = 4, 4


class Inequalities:
    """What one run of the search knows about scalars."""

    def __init__(self, prover: Prover) -> None:
        self.prover, self.algebra = prover, prover.algebra
        self.ledger = Ledger(prover, self._sign)
        self.ring = self.ledger.ring
        self.estimates = Estimates(Relations(self.ledger))
        self.matching = Matching(self.estimates)
        self.moves = Moves(self.matching, self._at_hand)
        self._entered: set[Fact] = set()
        self._failed: dict[Hashable, tuple[Cone, int]] = {}  # with the number of tries
        self._signs: dict[tuple[str, Node, int], Fact | None] = {}

    def show(self, goal: Node, kind: str, widely: bool) -> Fact | None:
        """That the goal is "psd" or "pd". A wide search also tries squares and products."""
        self._catch_up()
        self.matching.notice(goal)
        return self._show(goal, kind, widely, MAX_MOVES)

    def show_at_hand(self, goal: Node, kind: str) -> Fact | None:
        """Like `show`, with no move and no new estimate."""
        self._catch_up()
        self.matching.notice(goal)
        return self._at_hand(goal, kind, 2 * SIGN_ROUNDS)

    def show_by_squares(self, goal: Node, kind: str) -> Fact | None:
        """As a sum of squares of matrices: the goal itself, or else its two sides squared."""
        self._catch_up()
        squares = partial(sum_of_squares, self.ledger)
        fact = squares(goal, kind)
        if fact or not goal.is_scalar:
            return fact
        terms = self.ring.terms(goal)
        letters = map(self.ring.node, self.ring.letters_in(terms))
        if len(terms) == 2 and any(node.op == "norm" for node in letters):
            fact = self.moves.by_squares(goal, terms, kind, squares)
        return fact and self.ledger.restate(fact, goal, kind)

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
        self.matching.suggest(goal)
        if moves and (letter := self.moves.denominator(terms)) is not None:
            # Hypotheses that have the same denominator are of most use to the goal as it stands.
            stated = any(letter in self.ring.letters_in(x.terms) for x in self.ledger.assumptions)
            first, last = (finish, self._at_hand) if stated else (self._at_hand, finish)
            fact = first(goal, kind) or self.moves.clear_denominator(terms, letter, kind, show)
            fact = fact or last(goal, kind)
        else:
            attempts = self.moves.attempts(goal, kind, show, finish) if moves else ()
            fact = finish(goal, kind) or next(filter(None, attempts), None)
        return fact and self.ledger.restate(fact, goal, kind)

    def _search(self, goal: Node, kind: str, widely: bool) -> Fact | None:
        """A search that has failed is not repeated, but is widened from where it stopped."""
        key = goal, kind, len(self._entered), self.prover.basis.version, self.moves.lemmas
        cone, tried = self._failed.get(key) or (Cone(self.ledger, goal, kind, self._study), 0)
        for wide in (False, True)[tried : 1 + widely]:
            fact = None
            with self.algebra.budget.share(2):  # the moves that follow need some too
                fact = cone.search(widely=wide)
            if fact:
                return fact
            self._failed[key] = cone, 1 + wide
        return None

    def _study(self, letter: int, widely: bool) -> None:
        self.matching.split(letter)
        self.estimates.study(letter, widely)
