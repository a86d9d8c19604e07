"""When to call on the search for inequalities."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import SCALAR
from verify.proof.search.facts import Application, Fact, property_of
from verify.proof.search.inequalities.goals import Inequalities
from verify.proof.search.inequalities.relations import NORMS
from verify.proof.search.polynomials import Poly, letters_in
from verify.proof.search.prover import Prover, Strategy

MAX_STEPS, LAST_ROUND = 24_000, 2
RULES = """absolute_bounds absolute_value norm_multiple norm_outer norm_scalar
    norm_signed_multiple norm_transpose spectral_gram spectral_shift norm_below_trace
    cauchy_schwarz weighted_cauchy_schwarz log_det_is_concave norm_power norm_of_left_factor
    nonnegative_pair"""


def _share(prover: Prover) -> AbstractContextManager[None]:
    """A share of the budget. It shrinks with each round, since late tries seldom succeed."""
    budget = prover.algebra.budget
    return budget.share(max(2, budget.left // (MAX_STEPS >> prover.round_number)))


def _has(prover: Prover, poly: Poly, *ops: str) -> bool:
    return any(node.op in ops for node in prover.algebra.trees(letters_in(poly)))


def _norms_are_bounded(prover: Prover) -> bool:
    return any(_has(prover, fact.poly, *NORMS) for fact in prover.assumed)


def before_exploring(search: Inequalities, prover: Prover, statement: Node) -> Fact | None:
    """Try the norm rules first, since exploring writes each norm out as traces."""
    kind, goal = property_of(statement)
    if prover.algebra.unopened:  # that order is for long identities
        return None
    with _share(prover):
        if kind in ("psd", "pd") and goal.is_scalar:
            fact = search.show(goal, kind, widely=False)
            if fact or _is_in_traces(prover, goal) or not _may_widen(prover):
                return fact
            return search.show(goal, kind, widely=True)
        if kind == "zero" and goal.is_scalar:
            if _has(prover, prover.algebra.expand(goal), "spectral"):
                return _by_both_signs(search, goal)
            if _follows_from_scalars(prover, goal):
                return _by_both_signs(search, goal, directly=True)
        elif kind == "zero" and _is_bounded(prover, goal):
            return _by_small_norm(search, goal)
    return None


def _may_widen(prover: Prover) -> bool:
    """Whether to run the slow wide search, which gains little in a late round or order."""
    return prover.round_number < LAST_ROUND and not prover.algebra.light_inverses


def _follows_from_scalars(prover: Prover, goal: Node) -> bool:
    """Whether an equation between norms may be plain arithmetic on those that are known."""
    known = any(fact.shape == SCALAR for fact in prover.equations)
    return known and _has(prover, prover.algebra.expand(goal), "norm")


def _is_in_traces(prover: Prover, goal: Node) -> bool:
    """Whether it has traces or squared Frobenius norms, and no norm that exploring would leave."""
    poly, letters = prover.algebra.expand(goal), prover.algebra.letters
    odd = any(letters[x].node.op == "norm" and s.count(x) % 2 for s, _ in poly for x in s)
    traces = any(letters[x].trace_of or letters[x].node.op == "norm" for x in letters_in(poly))
    return traces and not (odd or _has(prover, poly, "spectral") or _norms_are_bounded(prover))


def _is_bounded(prover: Prover, M: Node) -> bool:
    """Whether a hypothesis or a proved step speaks of the norm of M, or of a block of it."""
    own = prover.algebra.expand(M).keys()
    letters = (x for fact in prover.assumed for x in prover.algebra.trees(letters_in(fact.poly)))
    arguments = [node.args[0] for node in letters if node.op in NORMS]
    parts = [part for Z in arguments for part in (Z.children if Z.op == "block" else [Z])]
    return any(prover.algebra.expand(part).keys() == own for part in parts)


def after_exploring(search: Inequalities, prover: Prover, statement: Node) -> Fact | None:
    kind, goal = property_of(statement)
    if kind not in ("psd", "pd") or prover.round_number > LAST_ROUND or prover.algebra.unopened:
        return None
    with _share(prover):
        with prover.algebra.budget.share(4):
            if goal.is_scalar and (fact := search.show_directly(goal, kind)):
                return fact
        if fact := search.show_by_squares(goal, kind):
            return fact
    with _share(prover):
        if goal.is_scalar and (fact := search.show(goal, kind, widely=False)):
            return fact
    with _share(prover):
        if goal.is_scalar and _may_widen(prover):
            return search.show(goal, kind, widely=True)
    return None


def zero_by_inequalities(search: Inequalities, prover: Prover, goal: Node) -> None:
    if prover.round_number != 2:
        return
    with _share(prover):
        if goal.is_scalar:
            has_norms = _has(prover, prover.algebra.expand(goal), *NORMS)
            fact = _by_both_signs(search, goal) if has_norms else None
        else:
            fact = _by_small_norm(search, goal) if _norms_are_bounded(prover) else None
        if fact:
            prover.basis.add(fact)


def _by_both_signs(search: Inequalities, goal: Node, directly: bool = False) -> Fact | None:
    show = search.show_directly if directly else partial(search.show, widely=False)
    above = show(goal, "psd")
    below = above and show(-goal, "psd")
    return above and below and search.bounds.infer("zero_by_both_signs", [goal], above, below)


def _by_small_norm(search: Inequalities, goal: Node) -> Fact | None:
    small = search.show(-b.norm(goal), "psd", widely=False)
    return small and search.bounds.infer("zero_by_small_norm", [goal], small)


def near_the_identity(
    search: Inequalities, prover: Prover, M: Node, kind: str
) -> Iterator[Application]:
    if kind == "invertible" and not M.is_scalar and _norms_are_bounded(prover):
        A = prover.algebra.normalise(b.identity(M.rows) - M)
        shorter = len(prover.algebra.expand(A)) < len(prover.algebra.expand(M))
        if shorter and (small := search.show(1 - b.spectral(A), "pd", widely=False)):
            prover.learn(small)
            yield "neumann", A


def strategy(prover: Prover) -> Strategy:
    """Build the strategy for one prover, since it keeps its bounds from goal to goal."""
    search = Inequalities(prover)
    return Strategy(
        rules=RULES,
        on_equation=[partial(zero_by_inequalities, search)],
        backward=[partial(near_the_identity, search)],
        before_search=[partial(before_exploring, search)],
        after_round=[partial(after_exploring, search)],
    )
