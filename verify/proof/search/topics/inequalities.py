"""When to call on the search for inequalities."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from verify.proof.search.budget import OutOfBudget
from verify.proof.search.facts import Fact, property_of
from verify.proof.search.hooks import Citation, first_resort, last_resort, on_goal, reason_for
from verify.proof.search.inequalities.goals import Inequalities
from verify.proof.search.inequalities.relations import NORMS
from verify.proof.search.inequalities.squares import sum_of_squares
from verify.proof.search.polynomials import Poly, letters_in
from verify.proof.search.prover import Prover
from verify.statement import build as b
from verify.statement.node import Node


def _inequalities(prover: Prover) -> Inequalities:
    if Inequalities not in prover.notes:
        prover.notes[Inequalities] = Inequalities(prover)
    return prover.notes[Inequalities]


@contextmanager
def _half_the_budget(prover: Prover) -> Iterator[None]:
    """Running out ends this attempt, and leaves the rest of the search its share."""
    budget = prover.algebra.budget
    kept = budget.left // 2
    budget.left -= kept
    with suppress(OutOfBudget):
        yield
    budget.left += kept


def _has(prover: Prover, poly: Poly, *ops: str) -> bool:
    return any(node.op in ops for node in prover.algebra.trees(letters_in(poly)))


def _norms_are_bounded(prover: Prover) -> bool:
    return any(_has(prover, fact.poly, *NORMS) for fact in prover.assumed)


@first_resort()
def before_exploring(prover: Prover, statement: Node) -> Fact | None:
    """Exploring writes each norm out as traces, which a proof by the norm rules does not need."""
    kind, goal = property_of(statement)
    with _half_the_budget(prover):
        if kind in ("psd", "pd") and goal.is_scalar:
            search = _inequalities(prover)
            return search.show(goal, kind, widely=False) or search.show(goal, kind, widely=True)
        if kind == "zero" and goal.is_scalar:
            if _has(prover, prover.algebra.expand(goal), "spectral"):
                return _by_both_signs(prover, goal)
        elif kind == "zero" and _is_bounded(prover, goal):
            return _by_small_norm(prover, goal)
    return None


def _is_bounded(prover: Prover, M: Node) -> bool:
    """Whether a hypothesis or a stepping stone speaks of the norm of M, or of a block of it."""
    own = prover.algebra.expand(M).keys()
    letters = (x for fact in prover.assumed for x in prover.algebra.trees(letters_in(fact.poly)))
    arguments = [node.args[0] for node in letters if node.op in NORMS]
    parts = [part for Z in arguments for part in (Z.children if Z.op == "block" else [Z])]
    return any(prover.algebra.expand(part).keys() == own for part in parts)


@last_resort()
def after_exploring(prover: Prover, statement: Node) -> Fact | None:
    kind, goal = property_of(statement)
    if kind not in ("psd", "pd") or prover.round_number > 3:
        return None
    search = _inequalities(prover)
    with _half_the_budget(prover):
        if goal.is_scalar and (fact := search.show(goal, kind, widely=False)):
            return fact
    with _half_the_budget(prover):
        if kind == "psd" and (fact := sum_of_squares(search.ledger, goal)):
            return fact
    with _half_the_budget(prover):
        if goal.is_scalar:
            return search.show(goal, kind, widely=True)
    return None


@on_goal()
def zero_by_inequalities(prover: Prover, goal: Node) -> None:
    if prover.round_number != 2:
        return
    with _half_the_budget(prover):
        if goal.is_scalar and _has(prover, prover.algebra.expand(goal), *NORMS):
            fact = _by_both_signs(prover, goal)
        else:
            fact = _by_small_norm(prover, goal) if _norms_are_bounded(prover) else None
        if fact:
            prover.basis.add(fact)


def _by_both_signs(prover: Prover, goal: Node) -> Fact | None:
    search = _inequalities(prover)
    above = search.show(goal, "psd", widely=False)
    below = above and search.show(-goal, "psd", widely=False)
    return above and below and search.ledger.infer("zero_by_both_signs", [goal], above, below)


def _by_small_norm(prover: Prover, goal: Node) -> Fact | None:
    search = _inequalities(prover)
    small = search.show(-b.norm(goal), "psd", widely=False)
    return small and search.ledger.infer("zero_by_small_norm", [goal], small)


@reason_for("invertible")
def near_the_identity(prover: Prover, M: Node) -> Iterator[Citation]:
    if not M.is_scalar and _norms_are_bounded(prover):
        A = prover.algebra.tidy(b.identity(M.rows) - M)
        if len(prover.algebra.expand(A)) < len(prover.algebra.expand(M)):
            if small := _inequalities(prover).show(1 - b.spectral(A), "pd", widely=False):
                prover.cite_from("neumann", (A,), small)
                yield "neumann", A
