"""Decide a step of a document: prove it from what was read, or else see whether to accuse it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from verify.documents.accusing import accuse, accuse_shapes, outcome
from verify.documents.assumptions import Assumptions, usual
from verify.documents.cases import Case, all_cases, cases, inner_links, of_kind, settled
from verify.documents.claims import Outcome, Step
from verify.documents.trials import assuming, holds, needed, short_proof
from verify.language import build as b
from verify.language.proposition import Proposition
from verify.read.documents.facts import Kind
from verify.threads import locked
from verify.verdict import Verdict

MAX_PROOFS = 3
_UNPROVED = "it holds on the values that were tried, but a short search found no proof"


class _Goal(NamedTuple):
    case: Case
    proposition: Proposition
    assumed: Assumptions


@locked
def decide_step(step: Step) -> Outcome:
    """The verdict on one link. It is refuted only if no plausible reading or context saves it."""
    misfit = accuse_shapes(step)
    if misfit and not misfit.repair and (fresher := _without_old_shapes(step)) != step:
        step, misfit = fresher, accuse_shapes(fresher)
    if misfit and (misfit.result.verdict == Verdict.REFUTED or not step.variants):
        return misfit
    unproved: Outcome | None = None
    for case, proposition, assumed in islice(_distinct(_plausible(step)), MAX_PROOFS):
        result = short_proof(proposition)
        if result:
            return outcome(result, step, case, assumed)
        if not unproved and holds(proposition):
            unproved = outcome(replace(result, reason=_UNPROVED), step, case, assumed)
    return unproved or misfit or accuse(step)


def _without_old_shapes(step: Step) -> Step:
    """Authors reuse a letter without saying so, and then shapes from an earlier section clash."""
    old = [fact for fact in step.facts if fact.kind is Kind.SHAPE and fact.block < step.block]
    return replace(step, facts=tuple(fact for fact in step.facts if fact.given or fact not in old))


def _distinct(goals: Iterator[_Goal]) -> Iterator[_Goal]:
    seen = set()
    for goal in goals:
        if goal.proposition not in seen:
            seen.add(goal.proposition)
            yield goal


def _plausible(step: Step) -> Iterator[_Goal]:
    """Who defines A P A' does not take A to be symmetric, so that would hide a wrong transpose."""
    for case, proposition, assumed in _goals(step):
        general = [x for x, name in case.reading.spellings.items() if name.key in step.unsymmetric]
        barred = {h for x in general if x.is_square for h in (b.equal(x.T, x), b.pd(x))}
        barred &= assumed.keys() - set(case.proposition.hypotheses)
        kept = tuple(h for h in proposition.hypotheses if h not in barred)
        proposition = replace(proposition, hypotheses=kept)
        if not barred or holds(proposition):
            yield _Goal(case, proposition, assumed)


def _goals(step: Step) -> Iterator[_Goal]:
    """The statements that no instance breaks, those that assume least first."""
    tried: list[Case] = []
    untested: list[Case] = []
    for case in all_cases(step):
        truth = holds(case.proposition)
        if truth:
            yield _Goal(case, needed(case.proposition), {})
            yield from islice(_inner_goals(step), 1)
            yield from _with_signs(step, case)
            return
        (tried if truth is False else untested).append(case)
    # Where no instance was found, the fewest facts are the likeliest to have been meant.
    yield from (_Goal(case, case.proposition, {}) for case in untested[:1])
    for case in tried:
        yield from islice(_with_unstated(case), 2)
    yield from _inner_goals(step)
    for case in untested[:2]:
        assumed = next(usual(case.proposition, case.spelling))
        yield _Goal(case, assuming(case.proposition, *assumed), assumed)


def _with_signs(step: Step, first: Case) -> Iterator[_Goal]:
    """A proof may need an inverse or a sign, though no instance shows that."""
    equations = [fact for fact in first.facts if fact.kind in (Kind.EQUATION, Kind.PRINTED)]
    fuller = (
        case for case in cases(first.link, settled(step, *equations)) if holds(case.proposition)
    )
    case = next(fuller, first)
    if any(hypothesis.op != "equal" for hypothesis in case.proposition.hypotheses):
        yield _Goal(case, case.proposition, {})
    *_, strongest = usual(case.proposition, case.spelling)
    if holds(proposition := assuming(case.proposition, *strongest)):
        yield _Goal(case, proposition, strongest)


def _with_unstated(case: Case) -> Iterator[_Goal]:
    for assumed in filter(None, usual(case.proposition, case.spelling)):
        if holds(proposition := assuming(case.proposition, *assumed)):
            yield _Goal(case, needed(proposition), assumed)


def _inner_goals(step: Step) -> Iterator[_Goal]:
    """Equal parts make equal sides. The innermost parts are the easiest."""
    choices = dict.fromkeys([of_kind(step, Kind.SHAPE), settled(step)])
    links = list(inner_links(step.link))[::-1]
    found = [case for link in links for facts in choices for case in cases(link, facts)[:1]]
    found = [case for case in found if not case.reading.strained]
    yield from (_Goal(c, needed(c.proposition), {}) for c in found if holds(c.proposition))
    for case in found[::-1]:
        yield from islice(_with_unstated(case), 1)
