"""Run the search under a few orders on monomials, since no one order suits every claim."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.proof.checker.continuity import may_be_taken_invertible
from verify.proof.checker.rule import Citation, Rule
from verify.proof.search.algebra import Algebra, has_few_entries, is_multilinear
from verify.proof.search.basis import Contradiction
from verify.proof.search.budget import Abandoned, Budget
from verify.proof.search.facts import Fact, certificate, concluded, property_of
from verify.proof.search.prover import Prover, Strategies
from verify.proof.search.weights import elimination_weights

QUICK_STEPS, THOROUGH_STEPS = 40_000, 200_000


@dataclass(frozen=True)
class Attempt:
    certificate: dict[str, Any] | None = None
    reason: str = ""
    contradictory: bool = False


@dataclass(frozen=True)
class Subproof:
    """Goals with intermediate steps of their own, which are forgotten once the goals are proved."""

    goals: Sequence[Node]
    via: Sequence["Step"]


Step = Node | Subproof | Citation
"""What a user suggests on the way: a statement to prove first, or a rule to apply."""


def find_proof(
    proposition: Proposition,
    via: Sequence[Step] = (),
    steps: int = QUICK_STEPS,
    *,
    rules: Mapping[str, Rule],
    strategies: Strategies,
) -> Attempt:
    """Each intermediate statement, and each part of the conclusion, may take `steps`."""
    reasons, budget = [], Budget(steps)
    for algebra, generic in orders(proposition, budget):
        prover = Prover(proposition, rules, strategies, algebra, generic)
        granted = budget.refill()
        try:
            attempt = _attempt(prover, via)
        except Abandoned:
            budget.write_off(granted)
            attempt = Attempt(reason=f"the hypotheses alone spent the budget of {steps:,} steps")
        except Contradiction:
            if not prover.generic:
                return Attempt(contradictory=True)
            continue
        if attempt.certificate:
            return attempt
        reasons.append(attempt.reason)
    return Attempt(reason=reasons[0])


def _attempt(prover: Prover, via: Sequence[Step]) -> Attempt:
    prover.assume_givens()
    missed = _prove_steps(prover, via, [])
    facts = []
    for goal in b.conjuncts(prover.proposition.expanded.conclusion):
        if fact := _prove_and_assume(prover, goal):
            facts.append(fact)
        elif missed:
            return Attempt(reason=f"the intermediate step {missed[0]} was not proved")
        elif prover.algebra.budget.left < 0:
            return Attempt(
                reason=f"the search spent its budget of {prover.algebra.budget.steps:,} steps"
            )
        else:
            return Attempt(reason="no known rule settles it")
    return Attempt(certificate(prover.algebra, facts))


def _prove_steps(prover: Prover, via: Sequence[Step], proved: list[Fact]) -> list[Node]:
    """Prove the steps in turn, add their facts to `proved`, and return those that failed."""
    missed = []
    for step in via:
        if isinstance(step, Citation):
            missed += _apply(prover, step, proved)
            continue
        if isinstance(step, Subproof):
            prover.algebra.budget.refill()
            worker, goals = prover.subprover(proved), list(step.goals)
            missed_inside = _prove_steps(worker, step.via, list(proved))
        else:
            worker, goals, missed_inside = prover, [step], []
        for goal in goals:
            if not (fact := _prove_and_assume(worker, goal)):
                missed += [*missed_inside, goal]
                continue
            proved.append(replace(fact, subject=property_of(goal)[1]))
            if worker is not prover:
                prover.assume(proved[-1])
    return missed


def _apply(prover: Prover, citation: Citation, proved: list[Fact]) -> list[Node]:
    """Prove the rule's premises and assume its conclusions, or return the premise that failed."""
    inference, sources = prover.rules[citation.name](*citation.terms), []
    for premise in inference.premises:
        if not (fact := _prove_and_assume(prover, premise)):
            return [premise]
        sources.append(fact)
    prover.algebra.budget.refill()
    facts = concluded(prover.algebra, (citation.name, *citation.terms), inference, sources)
    proved += facts
    prover.assume(*facts)
    return []


def find_contradiction(
    proposition: Proposition, rules: Mapping[str, Rule], strategies: Strategies
) -> bool:
    """Whether a short search shows that no instance meets the hypotheses."""
    prover = Prover(proposition, rules, strategies, Algebra(Budget(QUICK_STEPS // 4)))
    prover.explorer.counts_dimensions = True
    try:
        prover.assume_givens()
        for given in proposition.givens:
            if property_of(given)[0] == "invertible":
                prover.cite("inverse_cancels", property_of(given)[1])
        if _signs_conflict(prover):
            return True
        prover.prove(b.equal(1, 0))
        return _signs_conflict(prover)
    except Abandoned:
        return False
    except Contradiction:
        return True


def _signs_conflict(prover: Prover) -> bool:
    opposites = {"pd": b.psd, "psd": b.pd}
    signs = [(f.kind, f.subject) for f in prover.assumed if f.kind in opposites]
    for fact in (r.fact for r in prover.basis.active() if not r.word):
        zero = prover.algebra.tree(fact.poly)
        signs += [("psd", zero), ("psd", -zero)]
    return any(subject and prover.establish(opposites[kind](-subject)) for kind, subject in signs)


def _prove_and_assume(prover: Prover, statement: Node) -> Fact | None:
    """Prove the statement on a fresh budget, and let what follows use it."""
    granted = prover.algebra.budget.refill()
    with suppress(Abandoned):
        if fact := prover.prove(statement):
            prover.algebra.budget.refill()
            prover.assume(replace(fact, subject=property_of(statement)[1]))
            return fact
    prover.algebra.budget.write_off(granted)
    return None


def orders(proposition: Proposition, budget: Budget) -> Iterator[tuple[Algebra, list[Node]]]:
    """Each order on monomials that may help, with the symbols to take as invertible under it."""
    nodes = list(subtrees(*proposition.expanded.statements))
    weights = elimination_weights(proposition)
    yield Algebra(budget, weights), []
    if any(map(has_few_entries, nodes)):
        yield Algebra(budget, weights, by_entries=True), []
    if weights or any(node.op == "inverse" for node in nodes):
        yield Algebra(budget, light_inverses=True), []
    if any(node.op == "det" for node in nodes):
        generic = [node for node in nodes if may_be_taken_invertible(node, proposition)]
        if generic := [node for node in generic if not node.is_scalar]:
            yield Algebra(budget, weights), generic
    # Long products of sums are too large to multiply out, and often need not be.
    products = (
        n for n in nodes if n.op in ("mul", "power") or (is_multilinear(n) and n.children[1:])
    )
    if sums := [c for n in products for c in n.children if c.op == "add"]:
        yield Algebra(budget, unopened=dict.fromkeys(sums)), []
