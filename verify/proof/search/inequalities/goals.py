"""Show an inequality between scalars: from the facts as they stand, or after a few reductions."""

from collections.abc import Hashable
from functools import partial

from flint import fmpq

from verify.language.node import Node
from verify.language.sizes import SCALAR
from verify.proof.search.facts import Fact, property_of
from verify.proof.search.inequalities.bounds import Bounds, subject_of
from verify.proof.search.inequalities.cone import Cone
from verify.proof.search.inequalities.estimates import Estimates
from verify.proof.search.inequalities.laurent import product
from verify.proof.search.inequalities.matching import Matching
from verify.proof.search.inequalities.reductions import Reductions
from verify.proof.search.inequalities.relations import Relations
from verify.proof.search.inequalities.squares import sum_of_squares
from verify.proof.search.prover import Prover

SIGN_ROUNDS, MAX_REDUCTIONS = 4, 4


class Inequalities:
    """Proves inequalities, and keeps the bounds that it finds for later goals."""

    def __init__(self, prover: Prover) -> None:
        self.prover, self.algebra = prover, prover.algebra
        self.bounds = Bounds(prover, self._sign)
        self.ring = self.bounds.ring
        self.estimates = Estimates(Relations(self.bounds))
        self.matching = Matching(self.estimates)
        self.reductions = Reductions(self.matching, self._directly)
        self._entered: set[Fact] = set()
        self._failed: dict[Hashable, tuple[Cone, int]] = {}  # with the number of tries
        self._signs: dict[tuple[str, Node, int], Fact | None] = {}

    def show(self, goal: Node, kind: str, widely: bool) -> Fact | None:
        """Show the goal "psd" or "pd". A wide search also tries squares and products."""
        self.import_facts()
        self.matching.register(goal)
        return self._show(goal, kind, widely, MAX_REDUCTIONS)

    def show_directly(self, goal: Node, kind: str) -> Fact | None:
        """Show the goal from the known bounds, with no reduction and no new estimate."""
        self.import_facts()
        self.matching.register(goal)
        return self._directly(goal, kind, 2 * SIGN_ROUNDS)

    def show_by_squares(self, goal: Node, kind: str) -> Fact | None:
        """Write the goal, or the difference of its squared sides, as a sum of squares."""
        self.import_facts()
        squares = partial(sum_of_squares, self.bounds)
        fact = squares(goal, kind)
        if fact or not goal.is_scalar:
            return fact
        terms = self.ring.terms(goal)
        letters = map(self.ring.node, self.ring.letters_in(terms))
        if len(terms) == 2 and any(node.op == "norm" for node in letters):
            fact = self.reductions.by_squares(goal, terms, kind, squares)
        return fact and self.bounds.restate(fact, goal, kind)

    def import_facts(self) -> None:
        known = [*self.prover.assumed, *self.prover.equations]
        fresh = [f for f in known if f not in self._entered and f.kind in ("psd", "pd", "zero")]
        self._entered.update(fresh)
        scalars = [fact for fact in fresh if fact.shape == SCALAR]
        signed = [fact for fact in scalars if fact.kind != "zero"]
        for fact in signed:
            self.bounds.learn_sign(fact)
        for fact in signed:
            self.bounds.assume(fact)
        self.bounds.enter(*scalars)
        for fact in fresh:
            self.matching.register(subject_of(fact))
        if self.prover.round_number:
            self.bounds.enter(*(r.fact for r in self.prover.basis.active() if not r.word))

    def _sign(self, statement: Node) -> Fact | None:
        """Show a rule's scalar premise from the known bounds."""
        kind, goal = property_of(statement)
        key = kind, self.algebra.normalise(goal), len(self._entered)
        if key not in self._signs:
            self._signs[key] = None
            terms = self.ring.terms(goal)
            if terms.keys() == {0} and terms[0] < 0:
                return None
            self._signs[key] = self._directly(goal, kind) or self.prover.establish(statement)
        return self._signs[key]

    def _directly(self, goal: Node, kind: str, rounds: int = SIGN_ROUNDS) -> Fact | None:
        cone = Cone(self.bounds, goal, kind, lambda x, _: self.estimates.relations.relate(x))
        return cone.search(rounds=rounds)

    def _show(self, goal: Node, kind: str, widely: bool, depth: int) -> Fact | None:
        def show(easier: Node, its_kind: str) -> Fact | None:
            return self._show(easier, its_kind, widely, depth - 1)

        def finish(easier: Node, its_kind: str) -> Fact | None:
            return self._search(easier, its_kind, widely)

        terms = self.ring.terms(goal)
        if (below := self.ring.norms_below(terms)) and self.bounds.kind_of(below) == "pd":
            fact = self._show(self.ring.tree(product(terms, {below: fmpq(1)})), kind, widely, depth)
            divided = fact and self.bounds.times(self.bounds.term_fact(-below, fmpq(1)), fact)
            return divided and self.bounds.restate(divided, goal, kind)
        self.matching.suggest(goal)
        if depth and (letter := self.reductions.denominator(terms)) is not None:
            # Hypotheses that have the same denominator are of most use to the goal as it stands.
            stated = any(letter in self.ring.letters_in(x.terms) for x in self.bounds.assumptions)
            first, last = (finish, self._directly) if stated else (self._directly, finish)
            fact = first(goal, kind) or self.reductions.clear_denominator(terms, letter, kind, show)
            fact = fact or last(goal, kind)
        else:
            attempts = self.reductions.attempts(goal, kind, show, finish) if depth else ()
            fact = finish(goal, kind) or next(filter(None, attempts), None)
        return fact and self.bounds.restate(fact, goal, kind)

    def _search(self, goal: Node, kind: str, widely: bool) -> Fact | None:
        """Run the linear programme, or widen one that has failed from where it stopped."""
        key = (
            goal,
            kind,
            len(self._entered),
            self.prover.basis.version,
            self.reductions.bounds_added,
        )
        cone, tried = self._failed.get(key) or (Cone(self.bounds, goal, kind, self._estimate), 0)
        for wide in (False, True)[tried : 1 + widely]:
            fact = None
            with self.algebra.budget.share(2):  # the reductions that follow need some too
                fact = cone.search(widely=wide)
            if fact:
                return fact
            self._failed[key] = cone, 1 + wide
        return None

    def _estimate(self, letter: int, widely: bool) -> None:
        self.matching.split(letter)
        self.estimates.estimate(letter, widely)
