"""Time: differentiate and evaluate what is known, and show that a goal solves a linear ODE."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from verify.language import build as b
from verify.language.derivatives import rate
from verify.language.errors import Unsupported
from verify.language.node import Node, subtrees
from verify.proof.checker.axioms.time import at
from verify.proof.checker.rule import Rejected
from verify.proof.search.facts import Application, Fact, combined, property_of, stated
from verify.proof.search.polynomials import (
    ONE_POLY,
    Poly,
    coefficient_of,
    common_scalars,
    without_factor,
)
from verify.proof.search.prover import Prover, Strategy

MAX_PIVOTS = 2


def _times(*trees: Node) -> list[Node]:
    return [node for node in subtrees(*trees) if node.op == "time"]


def _highest_derivative(*trees: Node) -> int:
    return max((node.args[1] for node in subtrees(*trees) if node.op == "path"), default=0)


def _fixed_times(prover: Prover) -> list[Node]:
    """The fixed times at which the proposition takes a path."""
    for given in prover.proposition.moments:
        if not prover.is_known("statement", given):
            prover.assume(stated(prover.algebra, given, ("given", given)))
    return [given.args[0] for given in prover.proposition.moments]


def specialise_hypotheses(prover: Prover, _: Node) -> None:
    """Take each known fact at each fixed time, and differentiate it to the order in use."""
    if not (times := [node for node in prover.written if node.op == "time"]):
        return
    others, highest = _fixed_times(prover) + times[:-1], _highest_derivative(*prover.written)
    for fact in prover.equations:  # which grows as we go
        D = prover.algebra.tree(fact.poly, fact.shape)
        for t in _times(D):
            found = [prover.cite("zero_at_time", D, t, when) for when in others if when is not t]
            if _highest_derivative(D) < highest and any(n.op == "path" for n in subtrees(D)):
                found.append(prover.cite("differentiate", D, t))
            for new in (new for facts in found for new in facts):
                if new.poly and all(new.poly != old.poly for old in prover.equations):
                    prover.equations.append(new)
    for fact in list(prover.assumed):
        if fact.kind in ("psd", "pd") and fact.subject:
            for t in _times(fact.subject):
                for when in _fixed_times(prover):
                    prover.assume(*prover.cite("psd_at_time", fact.subject, t, when))


def solves_a_linear_ode(prover: Prover, goal: Node) -> None:
    depth = _highest_derivative(*prover.proposition.givens)
    if goal.op == "add" and len(goal.children) == 2 and goal.children[0].op == "norm":
        # A norm has a corner at zero, and its square has none.
        first, second = goal.children
        goal = prover.algebra.tree(_explored(prover, first * first - second * second))
    for D, t, when in (
        _as_functions_of_time(prover, goal) if depth and prover.round_number < 6 else ()
    ):
        with suppress(Rejected, Unsupported):
            _by_uniqueness(prover, D, t, depth)
        if when is not t:
            prover.cite("zero_at_time", D, t, when)


def by_its_exponential(prover: Prover, goal: Node) -> None:
    """Where a path solves a linear ODE with constant coefficients, write the solution out."""
    moments = _fixed_times(prover)
    if not (moments and prover.round_number == 2 and (times := _times(*prover.proposition.givens))):
        return
    t, start = times[0], min(moments, key=lambda moment: moment.op != "number")
    heads = (node.args[:-1] for node in subtrees(goal) if node.op == "path" and not node.args[1])
    for P in dict.fromkeys(Node("path", *head, t) for head in heads):
        for L, R in _coefficients(prover, P, _explored(prover, rate(P, t)), t):
            if not _times(L, R) and not _explored(prover, rate(P, t) - L * P - P * R):
                before, after = (b.expm((t - start) * M) for M in (L, R))
                D = P - before * at(P, t, start) * after
                _by_uniqueness(prover, D, t, depth=1)
                for when in moments:
                    prover.cite("zero_at_time", D, t, when)
                break


def _as_functions_of_time(prover: Prover, M: Node) -> Iterator[tuple[Node, Node, Node]]:
    """Functions D of a time t, each with the time at which it is M."""
    if times := _times(M):
        yield from ((M, t, t) for t in times)
        return
    for t in _times(*prover.proposition.statements)[:1]:
        for when in _fixed_times(prover):
            paths = [node for node in subtrees(M) if node.op == "path" and node.args[-1] is when]
            freed = {path: Node("path", *path.args[:-1], t) for path in paths}
            if when.op == "symbol" and paths:
                yield M.replace({when: t}), t, when
            if paths:
                yield M.replace(freed), t, when


def _by_uniqueness(prover: Prover, D: Node, t: Node, depth: int) -> None:
    for start in _fixed_times(prover):
        if not _explored(prover, at(D, t, start)):
            change = _explored(prover, rate(D, t))
            for L, R in _coefficients(prover, D, change, t):
                prover.cite("ode_uniqueness", D, L, R, t, start, when="as subgoal")
            if change and depth > 1:
                slope = prover.algebra.tree(change, D.shape)
                _by_uniqueness(prover, slope, t, depth - 1)
                _as_oscillator(prover, D, slope, t, start)
            return


def _as_oscillator(prover: Prover, D: Node, slope: Node, t: Node, start: Node) -> None:
    """D'' = LD is an ODE of first order in D and its slope together."""
    state, O = b.block([[D], [slope]]), b.zeros(D.rows, D.rows)
    for L, _ in _coefficients(prover, D, _explored(prover, rate(slope, t)), t):
        law = b.block([[O, b.identity(D.rows)], [L, O]])
        _explored(prover, at(state, t, start))
        for fact in prover.cite("ode_uniqueness", state, law, b.zeros(D.cols, D.cols), t, start):
            top = prover.algebra.expand(b.slot(state.rows, 0, D.rows).T)
            prover.basis.add(combined(prover.algebra, D.shape, (top, fact, ONE_POLY)))


def _explored(prover: Prover, term: Node) -> Poly:
    """The remainder of the term, once it has been explored."""
    poly = prover.algebra.expand(term)
    prover.explorer.explore([poly, prover.basis.remainder(poly)], 0)
    return prover.basis.remainder(poly)


def _coefficients(prover: Prover, D: Node, change: Poly, t: Node) -> Iterator[tuple[Node, Node]]:
    """Guesses at L and R in dD/dt = LD + DR, from the terms that hold one unknown of D."""
    algebra = prover.algebra
    nothing = b.zeros(D.rows, D.rows), b.zeros(D.cols, D.cols)
    yield nothing
    poly, count = prover.basis.normal_form(D), 0
    for monomial in sorted(poly, key=algebra.rank, reverse=True) if change else ():
        unknown = monomial[0] if D.is_scalar else monomial[1]
        trees = list(subtrees(*algebra.trees(unknown)))
        if t not in trees or all(node.op != "path" for node in trees) or count == MAX_PIVOTS:
            continue
        count += 1
        if D.is_scalar:
            share: Poly = {
                (tuple(k for k in s if k not in unknown), ()): x / poly[monomial]
                for (s, _), x in change.items()
                if set(unknown) <= set(s)
            }
            yield algebra.tree(share), nothing[1]
            continue
        scale = algebra.tree(coefficient_of(poly, unknown))
        left: Poly = {}
        right: Poly = {}
        for (s, word), x in change.items():
            if word[-len(unknown) :] == unknown:
                left[s, word[: -len(unknown)]] = x
            elif word[: len(unknown)] == unknown:
                right[s, word[len(unknown) :]] = x
        if prover.canceller.inverses(scale):
            L, R = algebra.tree(left, nothing[0].shape), algebra.tree(right, nothing[1].shape)
            yield b.inverse(scale) * L, b.inverse(scale) * R


def by_growth_rate(prover: Prover, M: Node, kind: str) -> Iterator[Application]:
    if kind != "psd" or M.is_scalar:
        return
    norms = [n for n in subtrees(*prover.proposition.hypotheses) if n.op == "norm"]
    for A in (n.args[0] for n in norms if n.args[0].shape == M.shape):
        for scale, word in prover.algebra.terms(M)[:1]:
            if not word:
                yield "growth_rate_bound", Fraction(1, 2) * scale, A


def from_initial_values(prover: Prover, statement: Node) -> Fact | None:
    """Show the goal from its derivative and a fixed time at which it is zero."""
    if not prover.proposition.moments:
        return None
    specialise_hypotheses(prover, statement)
    kind, subject = property_of(statement)
    if kind == "zero" and _times(subject) and prover.basis.normal_form(subject):
        with prover.algebra.budget.share(4):
            solves_a_linear_ode(prover, subject)
    if kind != "psd":
        return None
    with prover.algebra.budget.share(8):
        prover.establish(statement)
    with prover.algebra.budget.share(2), suppress(Rejected, Unsupported):
        if not prover.is_known(kind, subject):
            _by_monotonicity(prover, subject, from_zero=True)
    return prover.establish(statement) if prover.is_known(kind, subject) else None


def by_derivative(prover: Prover, statement: Node) -> Fact | None:
    """A sign follows from that of the derivative, and invertibility from a linear ODE."""
    kind, subject = property_of(statement)
    if not prover.proposition.moments or kind not in ("psd", "invertible"):
        return None
    specialise_hypotheses(prover, statement)
    with suppress(Rejected, Unsupported):
        if kind == "invertible":
            _by_liouville(prover, subject)
        else:
            _by_monotonicity(prover, subject, from_zero=False)
    return prover.establish(statement)


def _by_liouville(prover: Prover, M: Node) -> None:
    for t in _times(M):
        for L, R in _coefficients(prover, M, _explored(prover, rate(M, t)), t):
            for start in _fixed_times(prover):
                prover.cite("ode_stays_invertible", M, L, R, t, start)


def _by_monotonicity(prover: Prover, M: Node, from_zero: bool) -> None:
    if _highest_derivative(M) >= max(1, _highest_derivative(*prover.proposition.givens)):
        return  # nothing is known of the next derivative
    for D, t, when in _as_functions_of_time(prover, M):
        for other, sign in product(_fixed_times(prover), (1, -1)):
            early, late = (other, when)[::sign]
            if other is when or not prover.establish(b.le(early, late)):
                continue
            start = at(D, t, other)
            if not _explored(prover, start) or (not from_zero and prover.establish(b.psd(start))):
                change = _explored(prover, sign * rate(D, t))
                if not prover.establish(b.psd(sign * rate(D, t))):
                    _multiply_hypotheses(prover, change, D)
                prover.assume(*prover.cite("nondecreasing", sign * D, t, early, late))
                if prover.establish(b.psd(M)):
                    return


def _multiply_hypotheses(prover: Prover, change: Poly, D: Node) -> None:
    """A derivative is often an integrating factor times what a hypothesis bounds, or x'Mx."""
    algebra = prover.algebra
    states = [node for node in subtrees(D) if node.op == "path" and not node.is_scalar]
    for M in [h.args[0] for h in prover.proposition.hypotheses if h.op in ("psd", "pd")]:
        for X in states:
            prover.assume(*prover.cite("psd_sandwich", M, X))
    if common := change and common_scalars(change):
        rest = algebra.tree(without_factor(change, common), D.shape)
        prover.assume(*prover.cite("psd_multiple", b.mul(algebra.trees(common)), rest))


STRATEGY = Strategy(
    on_letter={"path": specialise_hypotheses},
    on_equation=[specialise_hypotheses, solves_a_linear_ode, by_its_exponential],
    backward=[by_growth_rate],
    before_search=[from_initial_values],
    after_round=[by_derivative],
)
