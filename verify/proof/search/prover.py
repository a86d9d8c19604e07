"""One run of the search: what is known so far, and the loop that learns more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Literal

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import ONE, SCALAR
from verify.proof.checker.rule import Inference, Rejected, Rule
from verify.proof.search.algebra import Algebra
from verify.proof.search.cancelling import Canceller
from verify.proof.search.exploring import Explorer
from verify.proof.search.facts import Application, Fact, concluded, property_of, stated
from verify.proof.search.polynomials import Poly, rotations, untransposed
from verify.proof.search.triggers import Triggers

MAX_REASONING_DEPTH = 12
# That a root or logarithm is written does not let a proof use its argument's sign. Only these
# rules may, since their premises say no more than that what is written has a meaning.
USE_THE_DOMAIN = {
    "root_squared",
    "tangent",
    "gradient_entry",
    "entry_positive",
    "diag_positive_determinant",
}
Key = tuple[object, ...]
Factors = list[Node]


@dataclass(frozen=True)
class Strategy:
    """Functions that the prover calls. They only make suggestions, so they cannot be unsound."""

    rules: str = ""
    """The rules whose terms this strategy chooses itself. They are not triggered forwards."""
    on_letter: Mapping[str, Callable[[Prover, Node], None]] = field(default_factory=dict)
    """By operator, or "any": called once with each letter."""
    on_product: Mapping[str, Callable[[Prover, Node, Factors], None]] = field(default_factory=dict)
    """By operator: called with a letter, perhaps transposed, and those that follow it."""
    on_trace: Mapping[str, Callable[[Prover, Factors, int], None]] = field(default_factory=dict)
    """By operator: called with the letters of a trace or inner product, and the place of one."""
    on_equation: Sequence[Callable[[Prover, Node], None]] = ()
    """Called in each round with a term that is still to be shown zero."""
    backward: Sequence[Callable[[Prover, Node, str], Iterable[Application]]] = ()
    """Called with a term and a kind other than "zero"; yields citations that may show that."""
    before_search: Sequence[Callable[[Prover, Node], Fact | None]] = ()
    """Called with each goal before any term is explored, and may return its fact."""
    after_round: Sequence[Callable[[Prover, Node], Fact | None]] = ()
    """Called in each round with a goal that is no equation, and may return its fact."""


Strategies = Callable[["Prover"], Sequence[Strategy]]


@dataclass(slots=True)
class _Waiting:
    """A citation whose premises are missing."""

    version: int | None  # of the basis when it was last tried, or None if it never was
    subgoals: Sequence[Node] = ()  # terms of its premises, to explore as if they were goals


class Prover:
    """Proves statements by citing `rules`. It may take the `generic` symbols to be invertible."""

    def __init__(
        self,
        proposition: Proposition,
        rules: Mapping[str, Rule],
        strategies: Strategies,
        algebra: Algebra,
        generic: Sequence[Node] = (),
    ) -> None:
        self.proposition, self.rules, self._strategies = proposition, rules, strategies
        self.algebra, self.generic = algebra, generic
        self.canceller = Canceller(algebra, self._inverse_cancels)
        self.basis = self.canceller.basis
        self.explorer = Explorer(self.canceller, self.cite, self._on_letter, self._on_product)
        self.assumed: list[Fact] = []
        """Hypotheses and proved steps that are not equations: where `establish` starts."""
        self.equations: list[Fact] = []
        """Hypotheses and proved steps that are equations."""
        self.written = list(subtrees(*proposition.expanded.statements))
        """Every subtree of the conclusion and the hypotheses."""
        self.explorer.counts_dimensions = any(n.op in ("trace", "size") for n in self.written)
        self.round_number = 0
        self.inference = cache(self._inference)
        self._known: dict[Key, Fact] = {}
        self._failed: dict[Key, tuple[int, int]] = {}
        self._open: set[Key] = set()
        self._cited: dict[Application, list[Fact]] = {}
        self._agenda: dict[Application, _Waiting] = {}
        self._domain_signs: list[Fact] = []
        self.strategies = strategies(self)
        guided = {name for strategy in self.strategies for name in strategy.rules.split()}
        self.triggers = Triggers(algebra, rules, guided)

    def subprover(self, facts: Iterable[Fact] = ()) -> Prover:
        """A prover for subgoals that knows the givens and these facts, and shares the budget."""
        other = Prover(self.proposition, self.rules, self._strategies, self.algebra, self.generic)
        other.inference = self.inference
        other.assume_givens()
        other.assume(*facts)
        return other

    def assume_givens(self) -> None:
        for statement in self.proposition.givens:
            fact = stated(self.algebra, statement, ("given", statement))
            if statement in self.proposition.expanded.hypotheses or fact.kind == "invertible":
                self.assume(fact)
            else:
                self._domain_signs.append(fact)
        for symbol in self.generic:
            self.assume(stated(self.algebra, b.invertible(symbol), ("generic", symbol)))
        self.basis.interreduce()

    def assume(self, *facts: Fact) -> None:
        """Learn the facts, and let strategies reason from them as from hypotheses."""
        for fact in facts:
            self.learn(fact)
            if fact not in (known := self.equations if fact.kind == "zero" else self.assumed):
                known.append(fact)
            if fact.kind in ("psd", "pd") and fact.subject and fact.shape != SCALAR:
                self.cite("psd_relatives", fact.subject)

    def learn(self, fact: Fact) -> None:
        if fact.kind == "zero":
            self.basis.add(fact)
        elif fact.subject:
            self._known.setdefault(self._key(fact.kind, fact.subject), fact)

    def is_known(self, kind: str, subject: Node) -> bool:
        return self._key(kind, subject) in self._known

    def prove(self, statement: Node) -> Fact | None:
        """Search until the statement is shown, nothing is left to try, or the budget is spent.

        Each round tries the goal, explores the terms in play, retries the rules whose premises
        were missing, and completes the basis a little further.
        """
        kind, subject = property_of(statement)
        goal = {} if kind == "statement" else self.algebra.expand(subject)
        self._agenda = {c: waiting for c, waiting in self._agenda.items() if not waiting.subgoals}
        self.round_number = 0
        if kind != "zero" and self.is_known(kind, subject):
            return self.establish(statement)
        for hook in (hook for strategy in self.strategies for hook in strategy.before_search):
            if fact := hook(self, statement):
                return fact
        for round_number in count():
            self.round_number = round_number
            version, multiples = (self.basis.version, len(self._known)), list[Poly]()
            if kind == "zero":
                tried = multiples if round_number <= 3 else []
                fact = self.canceller.show_zero(goal, subject.shape, min(round_number, 3), tried)
            else:
                fact = self.establish(statement)
            if fact:
                return fact
            remainder = self._explore(goal, multiples)
            if kind != "zero":
                self._retry()
            elif fact := self._after_exploring(subject, goal, remainder):
                return fact
            busy = round_number < 1 or self.basis.complete(4 * round_number**2)
            for strategy in self.strategies if kind != "zero" and round_number else ():
                for hook in strategy.after_round:
                    if fact := hook(self, statement):
                        return fact
            if not busy and round_number > 3 and version == (self.basis.version, len(self._known)):
                break
        return None

    def establish(self, statement: Node) -> Fact | None:
        """Show a statement from what is known, by backward chaining and with no exploring."""
        kind, subject = property_of(statement)
        if kind == "zero":
            return self.canceller.show_zero(self.algebra.expand(subject), subject.shape)
        key = self._key(kind, subject)
        if key in self._known:
            return self._known[key]
        state, attempt = (self.basis.version, len(self.assumed)), (*key, subject)
        if self._failed.get(attempt) == state or attempt in self._open:
            return None
        if len(self._open) >= MAX_REASONING_DEPTH:
            return None
        self._open.add(attempt)
        try:
            for citation in self._backward(kind, subject):
                self.algebra.budget.spend(4)
                if self._apply(citation) and key in self._known:
                    return self._known[key]
        finally:
            self._open.remove(attempt)
        self._failed[attempt] = state
        return None

    def cite(
        self, name: str, *terms: Node, when: Literal["now", "late", "as subgoal"] = "now"
    ) -> list[Fact]:
        """Learn a rule's conclusions. If a premise is missing, return none and retry each round.

        "late" is for a rule that brings in many terms: it waits until the early rounds have failed.
        "as subgoal" works towards the premises that are equations, as the prover does on a goal.
        """
        citation = name, *terms
        if when == "late":
            self._agenda.setdefault(citation, _Waiting(None))
        elif when == "as subgoal":
            waiting = self._agenda.get(citation)
            if not (waiting and waiting.subgoals) and (inference := self.inference(citation)):
                others = (premise for premise in inference.premises if premise.op != "equal")
                if all(map(self.establish, others)) and not self._apply(citation):
                    equations = [property_of(x)[1] for x in inference.premises if x.op == "equal"]
                    self._agenda[citation] = _Waiting(None, equations)
        elif self.inference(citation) and not self._apply(citation):
            self._agenda.setdefault(citation, _Waiting(self.basis.version))
        return self._cited.get(citation, [])

    def cite_triggered(self, term: Node) -> None:
        """Cite each equation whose trigger matches the term."""
        for citation in self.triggers.matching("equal", term):
            self.cite(*citation)

    def _inference(self, citation: Application) -> Inference | None:
        """The premises and conclusion, unless the rule is not available or the terms do not fit."""
        name, *terms = citation
        try:
            return self.rules[name](*terms) if name in self.rules else None
        except (Rejected, ShapeMismatch, Unsupported):
            return None

    def _explore(self, goal: Poly, multiples: list[Poly]) -> Poly:
        """Explore all that is in play, and return the goal's remainder from before that."""
        remainder = self.basis.remainder(goal)
        subgoals = [self.algebra.expand(x) for w in self._agenda.values() for x in w.subgoals]
        others = *(fact.poly for fact in self.assumed), *map(self.basis.remainder, multiples)
        self.explorer.explore([remainder, goal, *subgoals, *others], self.round_number)
        return remainder

    def _after_exploring(self, subject: Node, goal: Poly, remainder: Poly) -> Fact | None:
        """Rewrite an equation again, and once more after the strategies have seen it whole."""
        if fact := self.basis.zero(goal, subject.shape):
            return fact
        for term in dict.fromkeys([self.algebra.tree(remainder, subject.shape), subject]):
            for strategy in self.strategies if self.round_number else ():
                for hook in strategy.on_equation:
                    hook(self, term)
            for citation in self.triggers.characterising(term) if self.round_number else ():
                self.cite(*citation, when="as subgoal")
        self._retry()
        return self.basis.zero(goal, subject.shape)

    def _on_letter(self, letter: Node, trace_of: Sequence[list[Node]]) -> None:
        """`trace_of` has the factors of a trace or inner product, forwards and backwards."""
        rotated = rotations(tuple(trace_of[0])) if trace_of and letter.op == "trace" else ()
        for term in map(b.trace, map(b.mul, rotated)) if trace_of else [letter]:
            self.cite_triggered(term)
        if letter.rows == ONE != letter.cols:  # rules are stated for columns
            self.cite_triggered(self.algebra.normalise(letter.T))
        for op in () if trace_of else (letter.op, "any"):
            for strategy in self.strategies:
                if op in strategy.on_letter:
                    strategy.on_letter[op](self, letter)
        for factors in trace_of:
            for place, factor in enumerate(factors):
                for strategy in self.strategies:
                    if factor.op in strategy.on_trace:
                        strategy.on_trace[factor.op](self, factors, place)

    def _on_product(self, factors: list[Node]) -> None:
        for citation in self.triggers.matching_product(factors):
            self.cite(*citation)
        for strategy in self.strategies:
            if hook := strategy.on_product.get(untransposed(factors[0]).op):
                hook(self, factors[0], factors[1:])

    def _backward(self, kind: str, subject: Node) -> Iterator[Application]:
        for form in dict.fromkeys(
            [subject, self.algebra.normalise(subject)] * (kind != "statement")
        ):
            yield from self.triggers.matching(kind, form)
        for strategy in self.strategies:
            for hook in strategy.backward:
                yield from hook(self, subject, kind)

    def _retry(self) -> None:
        """Try the citations on the agenda that may have their premises by now."""
        self.basis.interreduce()
        for citation, waiting in list(self._agenda.items()):
            due = self.round_number > 1 if waiting.version is None else True
            if waiting.subgoals or (due and waiting.version != self.basis.version):
                waiting.version = self.basis.version
                if self._apply(citation):
                    del self._agenda[citation]
        self.basis.interreduce()

    def _inverse_cancels(self, M: Node) -> list[Fact]:
        return self._apply(("inverse_cancels", M))

    def _apply(self, citation: Application) -> list[Fact]:
        if citation not in self._cited and (inference := self.inference(citation)):
            sources = []
            for premise in inference.premises:
                source = self._in_domain(premise) if citation[0] in USE_THE_DOMAIN else None
                if not (source := source or self.establish(premise)):
                    return []
                sources.append(source)
            self._cited[citation] = concluded(self.algebra, citation, inference, sources)
            for fact in self._cited[citation]:
                self.learn(fact)
        return self._cited.get(citation, [])

    def _in_domain(self, statement: Node) -> Fact | None:
        kind, subject = property_of(statement)
        wanted = kind, self.algebra.expand(subject), subject.shape
        return next((f for f in self._domain_signs if (f.kind, f.poly, f.shape) == wanted), None)

    def _key(self, kind: str, subject: Node) -> Key:
        return (subject,) if kind == "statement" else (kind, self.algebra.normalise(subject))
