"""Reduce a claim about sums and sequences to cases that the prover can decide."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.indices import (
    MARK,
    count_of,
    counted,
    free_names,
    has_indices,
    is_closed,
    substitute,
    unused,
)
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import ZERO, Size
from verify.proof.checker.axioms.ranges import part_of
from verify.proof.checker.rule import Rejected, Rule
from verify.proof.checker.subproofs import Case, cases, gap_of
from verify.proof.search import attempts
from verify.proof.search.algebra import Algebra
from verify.proof.search.attempts import QUICK_STEPS, Attempt, Step, Subproof
from verify.proof.search.budget import Abandoned, Budget
from verify.proof.search.facts import Fact, certificate, property_of
from verify.proof.search.prover import Strategies
from verify.proof.search.sequences import induction
from verify.proof.search.sequences.instances import instances, span
from verify.proof.search.sequences.knowledge import (
    SMALL_STEPS,
    applied,
    as_bound,
    fact,
    quoted,
    said,
)
from verify.proof.search.sequences.rewriting import Rewriter, totals_in
from verify.proof.search.sequences.shared import Search
from verify.proof.search.sequences.summing import summed

MAX_DEPTH, MAX_WRITTEN_OUT, STEPS_FOR_A_CASE = 10, 8, 40
MAX_STEPS = 120_000


def find_proof(
    proposition: Proposition,
    via: Sequence[Step] = (),
    steps: int = QUICK_STEPS,
    *,
    rules: Mapping[str, Rule],
    strategies: Strategies,
) -> Attempt:
    """The prover alone decides a claim with no index, unless a power needs induction."""
    goal, stated = proposition.expanded.conclusion, list(_statements(via))
    indexed = has_indices(*proposition.statements, *stated)
    attempt = Attempt(reason="no known rule settles it")
    if not indexed:
        attempt = attempts.find_proof(proposition, via, steps, rules=rules, strategies=strategies)
        if attempt.certificate or attempt.contradictory or not induction.counters(goal):
            return attempt
    # Long tries seldom succeed here, so the cases together get less than one goal's reserve.
    allowance = (
        min(2 * steps, MAX_STEPS) * (1 + len(stated)) if indexed else min(steps, QUICK_STEPS)
    )
    search = Search(rules, strategies, Algebra(Budget(allowance)))
    # As in the prover, that a root or logarithm is written does not give its argument's sign.
    signs = {c for c in proposition.domain if any(n.op in ("le", "lt") for n in subtrees(c))}
    signs -= {*proposition.expanded.hypotheses}
    givens = [given for given in proposition.givens if given not in signs]
    planner = Planner(search, givens, min(steps // 2, MAX_STEPS * 2 // 5))
    with suppress(Abandoned):
        missed = [step for step in stated if not planner.prove_all(step)]
        if facts := planner.prove_all(goal) if indexed else planner.by_induction(goal):
            return Attempt(certificate(search.algebra, facts))
        return (
            Attempt(reason=f"the intermediate step {missed[0]} was not proved")
            if missed
            else attempt
        )
    return Attempt(reason=f"the search spent its budget of {steps:,} steps") if indexed else attempt


def _statements(via: Sequence[Step]) -> Iterator[Node]:
    for step in via:
        if isinstance(step, Subproof):
            yield from (*_statements(step.via), *step.goals)
        elif isinstance(step, Node):
            yield step


class Planner:
    """Proves statements in one case. `places` are the arbitrary indices that are in scope."""

    def __init__(self, search: Search, givens: Iterable[Node], steps: int) -> None:
        self.search, self.algebra, self.rules = search, search.algebra, search.rules
        self.known = {given: fact(given, ("given", given)) for given in givens}
        self.steps, self.depth = steps, 0
        self.places: tuple[Size, ...] = ()
        self.frozen: set[Node] = set()
        """Sums that a case further out has dealt with."""
        self.inductions = 2
        """How many inductions may yet be nested."""
        self.summing = True
        """Whether estimates may be summed."""
        self._failed: set[tuple[Node, int]] = set()

    def prove_all(self, goal: Node) -> list[Fact]:
        """The facts for the parts of a conjunction. Each part may use those before it."""
        parts = b.conjuncts(goal)
        for part in parts:
            if not (shown := self.prove(part)):
                return self.by_induction(goal) if parts[1:] else []
            self.known.setdefault(part, shown)
        return [self.known[part] for part in parts]

    def prove(self, goal: Node) -> Fact | None:
        """Prove a statement, which may be a `for_all`, by any means."""
        if goal in self.known:
            return self.known[goal]
        if goal.op == "equal" and not self.algebra.expand(property_of(goal)[1]):
            nothing = b.zeros(*goal.args[0].shape)
            return fact(goal, ("rule", "congruence", (nothing, nothing), 0))
        if slack := self._slack(goal):
            return self._by("slack", goal, *slack)
        if goal.op == "for_all":
            ways = [self._at_any_place, lambda _: self._induction(goal)]
        else:
            ways = [
                self._directly,
                self._by_summing,
                lambda _: next(iter(self.by_induction(goal)), None),
            ]
        if self._looks_inductive(goal):
            ways.insert(0, ways.pop())
        return next(filter(None, (way(goal) for way in ways)), None)

    def by_induction(self, goal: Node) -> list[Fact]:
        """The parts of the goal, by induction on a size that it mentions."""
        tries = []
        for counter in induction.counters(goal)[:2] if self.inductions else ():
            stronger = [*induction.stronger(self.algebra, goal, counter, self.known)]
            if any(span(x) > 1 for x in self.known if x.op == "for_all"):
                stronger.append(induction.with_previous(goal, counter))
            tries += [(counter, statement) for statement in (goal, *stronger)]
        # Summing inside a step is costly and seldom needed, so each statement first goes without.
        for summing, (counter, statement) in product((False, True), tries):
            if always := self._induction(whole := induction.up_to(statement, counter), summing):
                facts = applied(self.rules["instance"], (quoted(whole), b.size(counter)), [always])
                if statement is goal:
                    return facts
                if shown := self._directly(goal, facts):
                    return [shown]
        return []

    def show(self, goal: Node, steps: int = SMALL_STEPS) -> Fact | None:
        if (goal, steps) in self._failed or not steps:
            return self._known_bound(goal)
        saved = self.steps, self.inductions, self.frozen
        self.steps, self.inductions = min(steps, self.steps), 0
        self.frozen = self.frozen | {*totals_in(goal, *self.known)}
        try:
            shown = self.prove(goal)
        finally:
            self.steps, self.inductions, self.frozen = saved
        if not shown:
            self._failed.add((goal, steps))
        return shown

    def at_every_length(self, S: Node, claim: Callable[[Node], Node]) -> list[Fact]:
        if S in self.frozen or self.search.is_in_lemma or not count_of(S).at_least(0):
            return []
        name, last = MARK + " length", count_of(S) + 1
        whole = counted("for_all", name, last, claim(part_of(S, ZERO, Size.of(name) - 1)))
        inner = Planner(self.search, [], self.steps)
        inner.known = {x: known for x, known in self.known.items() if not totals_in(x)}
        self.search.is_in_lemma = True
        try:
            always = inner._induction(whole)
        finally:
            self.search.is_in_lemma = False
        terms = quoted(whole), b.size(last)
        return applied(self.rules["instance"], terms, [always]) if always else []

    def from_facts(self, goal: Node, facts: Iterable[Fact], steps: int) -> Fact | None:
        premises = {said(known): known for known in facts}
        found = self.search.by_prover(Case(goal, tuple(premises)), steps)
        return (
            found and fact(goal, ("subproof", "directly", goal, [], [found]), premises.values())
        ) or None

    def cite(self, name: str, *terms: Node, steps: int = SMALL_STEPS) -> list[Fact]:
        try:
            premises, _ = self.rules[name](*terms)
        except (KeyError, Rejected, ShapeMismatch, Unsupported):
            return []
        sources = []
        for premise in premises:
            if not (source := self.known.get(premise) or self.show(premise, steps)):
                return []
            sources.append(source)
        return applied(self.rules[name], terms, sources)

    def _bounds(self) -> list[Fact]:
        return [bound for bound in map(as_bound, self.known.values()) if bound]

    def _known_bound(self, goal: Node) -> Fact | None:
        """Prove that a size is nonnegative, from a known bound that is at least as strong."""
        for bound in self._bounds() if goal.op == "le" and goal.args[1].op == "size" else ():
            if (extra := gap_of(goal) - said(bound).args[1].args[0]).at_least(0):
                facts = [bound, *self.cite("whole_number", b.size(extra))]
                return self.from_facts(goal, facts, SMALL_STEPS)
        return None

    def _slack(self, goal: Node) -> tuple[list[str], Fact] | None:
        """A bound such as k <= T to build into T, after which it is evident wherever it matters."""
        counters = {
            name for statement in (goal, *self.known) for name in induction.counters(statement)
        }
        counters |= {name for n in subtrees(goal) if n.op == "slot" for name in n.rows.names}
        for bound in self._bounds():
            gap = gap_of(said(bound))
            for name in (name for name in gap.names if name in counters and not gap.at_least(0)):
                least = Size.of(name) - gap
                if name not in least.names and least.at_least(0):
                    return [unused("r", goal, *self.known), name], bound
        return None

    def _by(
        self, method: str, goal: Node, names: Sequence[str] = (), bound: Fact | None = None
    ) -> Fact | None:
        """Prove each case of a structural step, from all that is known."""
        premises = list({said(x): x for x in (bound, *self.known.values()) if x}.values())
        certificates = []
        for case in cases(method, goal, names, list(map(said, premises))):
            self.algebra.budget.spend(STEPS_FOR_A_CASE)
            inner = Planner(self.search, case.givens, self.steps)
            inner.depth, inner.frozen, inner.summing = self.depth + 1, self.frozen, self.summing
            inner.inductions = self.inductions - (method == "induction")
            inner.places = (*self.places, *map(Size.of, names))
            if bound:
                value = Size.of(names[0]) - 1 + Size.of(names[1]) - gap_of(said(bound))
                inner.frozen = {substitute(S, names[1], value) for S in self.frozen}
                inner.places = tuple(place.replace(names[1], value) for place in self.places)
            if method == "induction" and not _has_inner_range(goal):
                inner.inductions = 0
            if inner.depth > MAX_DEPTH or not (facts := inner.prove_all(case.conclusion)):
                return None
            certificates.append(certificate(self.algebra, facts))
        return fact(goal, ("subproof", method, goal, list(names), certificates), premises)

    def _at_any_place(self, goal: Node) -> Fact | None:
        if (count := count_of(goal).constant) is not None and count <= MAX_WRITTEN_OUT:
            return self._by("each place", goal)
        return self._by("any place", goal, [unused("k", goal, *self.known)])

    def _induction(self, goal: Node, summing: bool = True) -> Fact | None:
        if not self.inductions:
            return None
        saved, self.summing = self.summing, self.summing and summing
        try:
            return self._by("induction", goal, [unused("k", goal, *self.known)])
        finally:
            self.summing = saved

    def _looks_inductive(self, goal: Node) -> bool:
        """Whether a recurrence is given, or a block matrix has a power."""
        if goal.op == "for_all":
            return False
        powers = (node for node in subtrees(goal) if node.op == "power" and node.args[1].names)
        return any(node.args[0].op == "block" for node in powers) or any(
            x.op == "for_all" and span(x) for x in self.known
        )

    def _rewriter(self, goal: Node, more: Sequence[Fact] = ()) -> Rewriter:
        facts = [known for statement, known in self.known.items() if statement.op != "for_all"]
        facts = [
            x for x in facts if not ((bound := as_bound(x)) and gap_of(said(bound)).at_least(0))
        ]
        return Rewriter(self, goal, [*facts, *more], self.frozen)

    def _directly(self, goal: Node, more: Sequence[Fact] = ()) -> Fact | None:
        """Ask the prover, with sums in normal form and hypotheses at the indices in play."""
        rewriter, seen = self._rewriter(goal, more), set[Node]()
        for _ in range(2):
            rewriter.normalise()
            reach = int(self.steps > QUICK_STEPS)
            new = [x for x in instances(self, rewriter.statements, reach) if said(x) not in seen]
            seen.update(map(said, new))
            rewriter.facts += new
            if not totals_in(*map(said, new)):
                break
        rewriter.normalise()
        facts = rewriter.facts
        if goal.op != "equal":
            sizes = (n for n in subtrees(*rewriter.statements) if n.op == "size" and is_closed(n))
            for name in sorted({name for size in sizes for name in free_names(size)}):
                facts += self.cite("whole_number", b.size(Size.of(name) - 1))
        shown = self.from_facts(rewriter.goal, facts, self.steps)
        return shown and rewriter.first_goal(shown)

    def _by_summing(self, goal: Node) -> Fact | None:
        """Prove the goal by summing what holds at each place, or by Cauchy-Schwarz."""
        if not (self.summing and set(totals_in(goal, *self.known)) - self.frozen):
            return None
        rewriter = self._rewriter(goal)
        rewriter.take_logarithms()
        while rewriter.align():
            self.algebra.budget.spend(STEPS_FOR_A_CASE)
        for facts in summed(self, rewriter.statements, max(SMALL_STEPS, self.steps // 3)):
            if facts and (shown := self._directly(goal, facts)):
                return shown
        return None


def _has_inner_range(goal: Node) -> bool:
    """Whether a sum stands under another binder of the statement, and moves with that one."""
    return any(
        inner.op in ("sum", "product") and outer.args[0] in free_names(inner)
        for outer in subtrees(goal.args[3])
        if outer.op in ("sum", "product")
        for inner in subtrees(outer.args[3])
    )
