"""Decide a step of a document: prove it from what was read, or else see whether to accuse it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from verify.language.proposition import Proposition
from verify.steps.accusing import accuse, accuse_shapes, outcome
from verify.steps.assumptions import Assumptions, usual
from verify.steps.cases import Case, all_cases, cases, inner_links, of_kind, settled
from verify.steps.claims import Outcome, Step
from verify.read.documents.facts import Kind
from verify.steps.trials import assuming, holds, needed, short_proof
from verify.result import Result
from verify.threads import locked
from verify.verdict import Verdict

MAX_PROOFS = 4


@locked
def decide_step(step: Step) -> Outcome:
    """The verdict on one link. It is refuted only if no plausible reading or context saves it."""
    misfit = accuse_shapes(step)
    if misfit and not step.variants or misfit and misfit.result.verdict == Verdict.REFUTED:
        return misfit
    unproved: Outcome | None = None
    for case, proposition, unstated in islice(_worth_proving(step), MAX_PROOFS):
        result = short_proof(proposition)
        if result:
            return outcome(result, step, case, unstated)
        if not unproved and holds(proposition) and case.link in (step.link, *step.variants):
            unproved = outcome(_in_plain_words(result), step, case, unstated)
    return unproved or misfit or accuse(step)


def _in_plain_words(result: Result) -> Result:
    return replace(result, reason=f"it holds on the values that were tried, but {_why(result)}")


def _why(result: Result) -> str:
    return result.reason.removeprefix("no counterexample, and ").replace("no proof", "no proof was found")


def _worth_proving(step: Step) -> Iterator[tuple[Case, Proposition, Assumptions]]:
    """The statements that no instance breaks, with the fewest assumptions first."""
    seen = set()
    for case, proposition, unstated in _statements(step):
        if proposition not in seen:
            seen.add(proposition)
            yield case, proposition, unstated


def _statements(step: Step) -> Iterator[tuple[Case, Proposition, Assumptions]]:
    found, first = [], None
    for case in all_cases(step):
        found.append(case)
        truth = holds(case.proposition)
        if truth or (truth is None and not case.proposition.hypotheses):
            yield case, needed(case.proposition), {}
            first = first or case
            break
    inner = [
        case
        for link in list(inner_links(step.link))[::-1]
        for facts in dict.fromkeys([of_kind(step, Kind.SHAPE), settled(step)])
        for case in cases(link, facts)
    ]
    yield from islice(((c, needed(c.proposition), {}) for c in inner if holds(c.proposition)), 1)
    if first:
        # An inverse or a sign may be needed, though no instance shows it.
        for case in cases(first.link, settled(step))[:1] if not first.proposition.hypotheses else [first]:
            yield case, case.proposition, {}
            *_, strongest = usual(case.proposition, case.spelling)
            if holds(assumed := assuming(case.proposition, *strongest)):
                yield case, assumed, strongest
    for case in [*found * (not first), *inner]:
        for unstated in usual(case.proposition, case.spelling):
            if unstated and holds(assumed := assuming(case.proposition, *unstated)):
                yield case, needed(assumed), unstated
