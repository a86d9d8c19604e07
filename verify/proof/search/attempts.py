"""Run the search under a few orders on monomials, since no one order suits every claim."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.proof.checker.continuity import may_be_taken_invertible
from verify.proof.search.algebra import Algebra, has_few_entries
from verify.proof.search.basis import Contradiction
from verify.proof.search.budget import Budget, OutOfBudget
from verify.proof.search.facts import Fact, certificate, property_of
from verify.proof.search.prover import Prover
from verify.proof.search.weights import elimination_weights

QUICK_STEPS, THOROUGH_STEPS = 40_000, 500_000
_MULTIPLYING = ("mul", "power", "kron", "hadamard")


@dataclass(frozen=True)
class Attempt:
    certificate: dict[str, Any] | None = None
    reason: str = ""
    contradictory: bool = False


@dataclass(frozen=True)
class Aside:
    """Stepping stones with their own, which are forgotten once the goals are proved."""

    goals: Sequence[Node]
    via: Sequence["Stone"]


Stone = Node | Aside


def find_proof(
    proposition: Proposition, via: Sequence[Stone] = (), steps: int = QUICK_STEPS
) -> Attempt:
    """Each stepping stone, and each part of the conclusion, may take `steps` under each order."""
    reasons = []
    for prover in _provers(proposition, steps):
        try:
            attempt = _attempt(prover, via, steps)
        except OutOfBudget:
            attempt = Attempt(reason=f"the hypotheses alone spent the budget of {steps:,} steps")
        except Contradiction:
            if not prover.generic:
                return Attempt(contradictory=True)
            continue
        if attempt.certificate:
            return attempt
        reasons.append(attempt.reason)
    return Attempt(reason=reasons[0])


def _attempt(prover: Prover, via: Sequence[Stone], steps: int) -> Attempt:
    prover.assume_givens()
    missed = _cross(prover, via, steps, [])
    facts = []
    for goal in b.conjuncts(prover.proposition.expanded.conclusion):
        if fact := _step_on(prover, goal, steps):
            facts.append(fact)
        elif missed:
            return Attempt(reason=f"the stepping stone {missed[0]} was not proved")
        elif prover.algebra.budget.left < 0:
            return Attempt(reason=f"the search spent its budget of {steps:,} steps")
        else:
            return Attempt(reason="no known rule settles it")
    return Attempt(certificate(prover.algebra, facts))


def _cross(prover: Prover, via: Sequence[Stone], steps: int, proved: list[Fact]) -> list[Node]:
    """The stones that were missed. `proved` holds those that the prover has, and grows."""
    missed = []
    for stone in via:
        if isinstance(stone, Aside):
            worker, goals = _branch(prover, proved, steps), list(stone.goals)
            missed_inside = _cross(worker, stone.via, steps, list(proved))
        else:
            worker, goals, missed_inside = prover, [stone], []
        for goal in goals:
            if not (fact := _step_on(worker, goal, steps)):
                missed += [*missed_inside, goal]
                continue
            proved.append(replace(fact, subject=property_of(goal)[1]))
            if worker is not prover:
                prover.assume(proved[-1])
    return missed


def _branch(prover: Prover, proved: list[Fact], steps: int) -> Prover:
    """A prover that knows the same, and whose findings do not crowd the first one's search."""
    branch = Prover(prover.proposition, prover.algebra, prover.generic)
    prover.algebra.budget.left = steps
    branch.assume_givens()
    for fact in proved:
        branch.assume(fact)
    return branch


def find_contradiction(proposition: Proposition) -> bool:
    """Whether a short search shows that no instance meets the hypotheses."""
    prover = Prover(proposition, Algebra(Budget(QUICK_STEPS // 4)))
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
    except OutOfBudget:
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


def _step_on(prover: Prover, statement: Node, steps: int) -> Fact | None:
    """Prove the statement on a fresh budget, and let what follows use it."""
    prover.algebra.budget.left = steps
    with suppress(OutOfBudget):
        if fact := prover.prove(statement):
            prover.algebra.budget.left = steps
            prover.assume(replace(fact, subject=property_of(statement)[1]))
            return fact
    return None


def _provers(proposition: Proposition, steps: int) -> Iterator[Prover]:
    nodes = list(subtrees(*proposition.expanded.statements))
    heavy = elimination_weights(proposition)
    yield Prover(proposition, Algebra(Budget(steps), heavy))
    if any(map(has_few_entries, nodes)):
        yield Prover(proposition, Algebra(Budget(steps), heavy, by_entries=True))
    if heavy or any(node.op == "inverse" for node in nodes):
        yield Prover(proposition, Algebra(Budget(steps), light_inverses=True))
    if any(node.op == "det" for node in nodes):
        generic = [node for node in nodes if may_be_taken_invertible(node, proposition)]
        if generic := [node for node in generic if not node.is_scalar]:
            yield Prover(proposition, Algebra(Budget(steps), heavy), generic)
    # Long products of sums are too large to multiply out, and often need not be.
    sums = [c for n in nodes if n.op in _MULTIPLYING for c in n.children if c.op == "add"]
    if sums:
        algebra = Algebra(Budget(steps), unopened=dict.fromkeys(sums))
        yield Prover(proposition, algebra)
