"""One run of the search: what is known so far, and the loop that learns more."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.node import Node
from verify.language.proposition import Proposition
from verify.language.sizes import SCALAR, Shape
from verify.proof.checker.rule import Inference, Rejected
from verify.proof.library import RULES
from verify.proof.search import tactics
from verify.proof.search.algebra import Algebra
from verify.proof.search.basis import Basis
from verify.proof.search.cancelling import Canceller
from verify.proof.search.exploring import Explorer
from verify.proof.search.facts import Fact, Multiple, property_of, stated, summed
from verify.proof.search.hooks import FIRST_RESORTS, LAST_RESORTS, REASONS, Citation
from verify.proof.search.polynomials import Poly

MAX_REASONING_DEPTH = 12
Key = tuple[object, ...]


class Prover:
    def __init__(
        self, proposition: Proposition, algebra: Algebra, generic: Sequence[Node] = ()
    ) -> None:
        """`generic` symbols may be taken to be invertible."""
        self.proposition, self.algebra, self.generic = proposition, algebra, generic
        self.canceller = Canceller(self)
        self.basis = Basis(algebra, self.canceller.simplify)
        self.explorer = Explorer(self)
        self.assumed: list[Fact] = []
        """Hypotheses and stepping stones that are not equations: where `establish` starts."""
        self.equations: list[Fact] = []
        """Those that are equations."""
        self.notes: dict[type, Any] = {}
        """What a topic keeps from one goal to the next."""
        self._known: dict[Key, Fact] = {}
        self._failed: dict[Key, tuple[int, int]] = {}
        self._open: set[Key] = set()
        self._cited: dict[Citation, list[Fact]] = {}
        self._postponed: dict[Citation, int] = {}
        self._deferred: dict[Citation, None] = {}
        self._wishes: dict[Citation, Node] = {}
        self._domain_signs: list[Fact] = []
        self.round_number = 0
        self.leftovers: list[Poly] = []
        """Multiples of the goal that a tactic could not finish. Their terms are explored too."""

    def assume_givens(self) -> None:
        for statement in self.proposition.givens:
            fact = stated(self.algebra, statement, ("given", statement))
            if statement in self.proposition.expanded.hypotheses or fact.kind == "invertible":
                self.assume(fact)
            else:
                # That a root or logarithm is written down is no licence to use its sign.
                self._domain_signs.append(fact)
        for symbol in self.generic:
            self.assume(stated(self.algebra, b.invertible(symbol), ("generic", symbol)))
        self.basis.absorb()

    def assume(self, fact: Fact) -> None:
        self._learn(fact)
        (self.equations if fact.kind == "zero" else self.assumed).append(fact)
        if fact.kind in ("psd", "pd") and fact.subject and fact.shape != SCALAR:
            self.cite("psd_relatives", fact.subject)

    def prove(self, statement: Node) -> Fact | None:
        """Search until the statement is shown, nothing is left to try, or the budget is spent.

        Each round tries the goal, explores the terms in play, retries the rules whose premises
        were missing, and completes the basis a little further.
        """
        kind, subject = property_of(statement)
        goal = {} if kind == "statement" else self.algebra.expand(subject)
        self._wishes.clear()
        self.round_number = 0
        for resort in FIRST_RESORTS:
            if fact := resort(self, statement):
                return fact
        for round_number in count():
            self.round_number, self.leftovers = round_number, []
            version = self.basis.version, len(self._known)
            if kind == "zero":
                fact = tactics.show_zero(self, goal, subject.shape, depth=min(round_number, 3))
            else:
                fact = self.establish(statement)
            if fact:
                return fact
            remainder = self._explore(goal)
            if kind != "zero":
                self._retry()
            elif fact := self._after_exploring(subject, goal, remainder):
                return fact
            busy = round_number < 1 or self.basis.complete(4 * round_number**2)
            if kind != "zero" and round_number:
                for resort in LAST_RESORTS:
                    if fact := resort(self, statement):
                        return fact
            if not busy and round_number > 3 and version == (self.basis.version, len(self._known)):
                break
        return None

    def _explore(self, goal: Poly) -> Poly:
        """Show the topics all that is in play. Returns the goal's remainder from before that."""
        remainder = self.basis.remainder(goal)
        wished = [self.algebra.expand(premise) for premise in self._wishes.values()]
        assumed = [fact.poly for fact in self.assumed]
        leftovers = map(self.basis.remainder, self.leftovers)
        self.explorer.explore([remainder, goal, *wished, *assumed, *leftovers], self.round_number)
        return remainder

    def _after_exploring(self, subject: Node, goal: Poly, remainder: Poly) -> Fact | None:
        """Rewrite an equation again; and once more after the topics have seen it as a whole."""
        if fact := self.zero(goal, subject.shape):
            return fact
        if self.round_number:
            tactics.suggest(self, self.algebra.tree(remainder, subject.shape), subject)
        self._retry()
        return self.zero(goal, subject.shape)

    def zero(self, poly: Poly, shape: Shape) -> Fact | None:
        """The fact that the polynomial is zero, if rewriting alone shows it."""
        self.basis.absorb()
        remainder, taken = self.basis.reduce(poly)
        return None if remainder else self.total(poly, shape, taken)

    def total(self, poly: Poly, shape: Shape, multiples: list[Multiple]) -> Fact:
        """The fact that the polynomial, which is the sum of these multiples, is zero."""
        if len(multiples) == 1 and (multiples[0][1].poly, multiples[0][1].shape) == (poly, shape):
            return multiples[0][1]
        if multiples:
            return summed(poly, shape, multiples)
        nothing = b.zeros(*shape)  # it equals itself, by congruence with no arguments
        return Fact("zero", {}, shape, ("rule", "congruence", (nothing, nothing), 0))

    def reduced(self, node: Node) -> Node:
        """The node, rewritten as far as the known equations allow."""
        return self.algebra.tree(self.basis.remainder(self.algebra.expand(node)), node.shape)

    def establish(self, statement: Node) -> Fact | None:
        """Show a statement from what is known, by reasoning backwards but learning no more."""
        kind, subject = property_of(statement)
        if kind == "zero":
            return tactics.show_zero(self, self.algebra.expand(subject), subject.shape, depth=0)
        key = self._key(kind, subject)
        state = self.basis.version, len(self.assumed)
        if key in self._known:
            return self._known[key]
        attempt = *key, subject
        if self._failed.get(attempt) == state or attempt in self._open:
            return None
        if len(self._open) >= MAX_REASONING_DEPTH:
            return None
        self._open.add(attempt)
        try:
            for citation in self._reasons(kind, subject):
                self.algebra.budget.spend(4)
                if self._apply(citation) and key in self._known:
                    return self._known[key]
        finally:
            self._open.remove(attempt)
        self._failed[attempt] = state
        return None

    def _reasons(self, kind: str, subject: Node) -> Iterator[Citation]:
        for reason in REASONS[kind]:
            yield from reason(self, subject)

    def apply(self, name: str, *terms: Node) -> list[Fact] | None:
        """Apply a rule if its premises can be established now."""
        return self._apply((name, *terms))

    def cite(self, name: str, *terms: Node) -> list[Fact] | None:
        """Like `apply`, and otherwise apply the rule once its premises can be established."""
        facts = self._apply((name, *terms))
        if facts is None:
            self._postponed.setdefault((name, *terms), self.basis.version)
        return facts

    def cite_later(self, name: str, *terms: Node) -> None:
        """Cite a rule that breeds many terms, but only once the early rounds have failed."""
        self._deferred[name, *terms] = None

    def wish(self, name: str, *terms: Node) -> None:
        """Like `cite`, and work towards the rule's last premise, an equation, as on a goal."""
        citation = name, *terms
        if citation not in self._wishes and (inference := self.inference(citation)):
            *others, equation = inference.premises
            if all(map(self.establish, others)) and not self._apply(citation):
                self._wishes[citation] = property_of(equation)[1]

    def _retry(self) -> None:
        """Take up what `cite_later`, `cite` and `wish` have left waiting."""
        while self._deferred and self.round_number > 1:
            self.cite(*self._deferred.popitem()[0])
        self.basis.absorb()
        for citation, version in list(self._postponed.items()):
            if version != self.basis.version:
                self._postponed[citation] = self.basis.version
                if self._apply(citation):
                    del self._postponed[citation]
        for citation in list(self._wishes):
            if self._apply(citation):
                del self._wishes[citation]
        self.basis.absorb()

    def inference(self, citation: Citation) -> Inference | None:
        name, *terms = citation
        try:
            return RULES[name](*terms)
        except (Rejected, ShapeMismatch, Unsupported):
            return None

    def _apply(self, citation: Citation) -> list[Fact] | None:
        if citation not in self._cited:
            inference = self.inference(citation)
            if inference is None:
                return None
            sources = []
            for premise in inference.premises:
                if not (source := self.establish(premise)):
                    return None
                sources.append(source)
            self._conclude(citation, inference, sources)
        return self._cited[citation]

    def cite_from(self, name: str, terms: tuple[Node, ...], *sources: Fact) -> list[Fact]:
        """Apply a rule whose premises are exactly these facts."""
        return self._conclude((name, *terms), RULES[name](*terms), list(sources))

    def _conclude(
        self, citation: Citation, inference: Inference, sources: list[Fact]
    ) -> list[Fact]:
        name, *terms = citation
        facts = self._cited[citation] = [
            stated(self.algebra, statement, ("rule", name, terms, part), *sources)
            for part, statement in enumerate(b.conjuncts(inference.conclusion))
        ]
        for fact in facts:
            self._learn(fact)
        return facts

    def cite_in_domain(self, name: str, *terms: Node) -> list[Fact] | None:
        """Like `cite`, for a rule whose premises only say that what is written has a meaning."""
        inference = self.inference((name, *terms))
        sources = [self._in_domain(premise) for premise in inference.premises] if inference else []
        if not (inference and all(sources)):
            return self.cite(name, *terms)
        return self.cite_from(name, terms, *filter(None, sources))

    def _in_domain(self, statement: Node) -> Fact | None:
        kind, subject = property_of(statement)
        wanted = kind, self.algebra.expand(subject), subject.shape
        signs = (f for f in self._domain_signs if (f.kind, f.poly, f.shape) == wanted)
        return next(signs, None) or self.establish(statement)

    def is_known(self, kind: str, subject: Node) -> bool:
        return self._key(kind, subject) in self._known

    def _learn(self, fact: Fact) -> None:
        if fact.kind == "zero":
            self.basis.add(fact)
        elif fact.subject:
            self._known.setdefault(self._key(fact.kind, fact.subject), fact)

    def _key(self, kind: str, subject: Node) -> Key:
        if kind == "statement":
            return (subject,)
        return kind, subject.shape, self.algebra.tidy(subject)
