"""Decide a claim: look for a counterexample and for a proof, and check whichever turns up."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from verify.claim import Lemma
from verify.conditions import conditions, rank_limits
from verify.hints import find_hints
from verify.language import build as b
from verify.language.derivatives import without_derivatives
from verify.language.errors import Unsupported
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition, domain_of
from verify.language.sizes import ONE, Size
from verify.proof.checker import Rejected
from verify.proof.library import check_certificate
from verify.proof.search import (
    QUICK_STEPS,
    THOROUGH_STEPS,
    Step,
    Subproof,
    find_contradiction,
    find_proof,
)
from verify.read.sympy.statements import Translator, as_list, as_statement
from verify.result import Result
from verify.verdict import Verdict
from verify.witness import Counterexample, Witness, examine, search

LARGE_SIZE = 50
CONTRADICTORY = "the hypotheses contradict each other, or an inverse that is written cannot exist"


def check(
    lhs: Any,
    rhs: Any = None,
    assuming: Any = (),
    *,
    via: Any = (),
    witness: Witness | None = None,
) -> Result:
    """Decide `lhs = rhs`, or the statement `lhs`, for all sizes and all real values.

    >>> check(Trace(A * B), Trace(B * A)).verdict
    <Verdict.PROVED: 'proved'>
    >>> check((A * B).T, A.T * B.T).hint
    "reverse the order in A'*B': ..."

    `via` lists statements to prove on the way, and `witness` is a counterexample to try first.
    Raises `ShapeMismatch` if the shapes do not fit.
    """
    try:
        translator = Translator(lhs, rhs, assuming)
        return decide_translated(translator, via, witness)
    except Unsupported as error:
        return Result(Verdict.UNDECIDED, reason=f"unsupported: {error}")


def assert_holds(lhs: Any, rhs: Any = None, assuming: Any = (), *, via: Any = ()) -> Result:
    """Like `check`, but raise `AssertionError` unless the claim is proved."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    result = check(lhs, rhs, assuming, via=via)
    if not result:
        raise AssertionError(str(result))
    return result


def decide_translated(translator: Translator, via: Any, witness: Witness | None) -> Result:
    result = decide(translator.proposition, _stones(translator, via), witness)
    if result.counterexample and translator.doubt:
        reason = f"{translator.doubt}. As it was read, the claim fails at {result.counterexample}"
    elif result.certificate and (base := _base_that_may_vanish(translator)):
        reason = f"it is proved where {base} is positive, but its power exists at 0 too"
    else:
        return result
    return Result(
        Verdict.UNDECIDED, result.proposition, conditions=result.conditions, reason=reason
    )


def _base_that_may_vanish(translator: Translator) -> Node | None:
    """Reading x^y as exp(y log x) leaves out x = 0, so the claim itself has to rule that out."""
    for base in dict.fromkeys(translator.term.bases):
        positive = domain_of(b.each("log", base))[-1]
        domain = [c for c in translator.proposition.domain if c is not positive]
        givens = *translator.proposition.hypotheses, *domain
        nonzero = (
            b.invertible(base) if base.is_scalar else domain_of(b.each("reciprocal", base))[-1]
        )
        if not any(
            _prove(Proposition(goal, givens), (), QUICK_STEPS, satisfiable=True)
            for goal in (positive, nonzero)
        ):
            return base
    return None


def decide(
    proposition: Proposition, via: Sequence[Step] = (), witness: Witness | None = None
) -> Result:
    """Cheap tries come first. The quick search also tests every claim that is then proved."""
    proposition.check_shapes()
    try:
        if witness is not None:
            holds, instance = examine(proposition, witness)
            if holds is False:
                return _refuted(proposition, instance)
        satisfiable = False
        for thorough, steps in ((False, QUICK_STEPS), (True, THOROUGH_STEPS)):
            findings = search(proposition, thorough)
            if findings.counterexample:
                return _refuted(proposition, findings.counterexample)
            satisfiable = satisfiable or findings.instances > 0
            result = _prove(proposition, via, steps, satisfiable)
            if result.verdict == Verdict.PROVED or result.reason == CONTRADICTORY:
                break
            if (
                satisfiable
                and _is_closed(proposition)
                and (exact := on_instance(proposition, Witness({})))
            ):
                return exact
    except Unsupported as error:
        return Result(Verdict.UNDECIDED, proposition, reason=f"unsupported: {error}")
    if result or result.reason == CONTRADICTORY:
        return result
    advice = _advice_on_signs(proposition) if satisfiable else _advice_on_size(proposition)
    return replace(result, reason=f"{result.reason}. {advice}") if advice else result


def _advice_on_signs(proposition: Proposition) -> str:
    """That a root or logarithm is written does not let a proof use its argument's sign."""
    signs = [c for c in proposition.domain if c.op in ("le", "lt")]
    signs = [sign for sign in signs if sign not in proposition.hypotheses]
    signed = replace(proposition, hypotheses=(*proposition.hypotheses, *signs))
    if signs and _prove_nearby(signed, QUICK_STEPS):
        return f"It is proved once these signs are hypotheses: {'; '.join(map(str, signs))}"
    return ""


def _advice_on_size(proposition: Proposition) -> str:
    arguments = (arg for node in subtrees(*proposition.statements) for arg in node.args)
    largest = max((arg.constant or 0 for arg in arguments if isinstance(arg, Size)), default=0)
    if largest < LARGE_SIZE:
        return ""
    return f"No instance was built at the size {largest}: write that size as a symbol"


def _prove(proposition: Proposition, via: Sequence[Step], steps: int, satisfiable: bool) -> Result:
    undecided = Result(Verdict.UNDECIDED, proposition, conditions=conditions(proposition))
    attempt = find_proof(proposition, via, steps)
    if attempt.contradictory or not (satisfiable or _may_be_satisfiable(proposition)):
        return replace(undecided, reason=CONTRADICTORY)
    if attempt.certificate is None:
        return replace(undecided, reason=f"no counterexample, and no proof: {attempt.reason}")
    try:
        check_certificate(proposition, attempt.certificate)
    except Rejected as error:
        return replace(undecided, reason=f"the checker rejected the proof that was found: {error}")
    return replace(undecided, verdict=Verdict.PROVED, certificate=attempt.certificate)


def _may_be_satisfiable(proposition: Proposition) -> bool:
    limits = [*rank_limits(proposition), *((ONE, size) for size in proposition.size_limits)]
    impossible = any(small.at_least(large + 1) for small, large in limits)
    return not (impossible or (proposition.givens and find_contradiction(_at_moments(proposition))))


def _at_moments(proposition: Proposition) -> Proposition:
    """With signs and domains repeated at each fixed moment, where 1/t may clash with A(0)."""
    times = [node for node in subtrees(*proposition.givens) if node.op == "time"]
    moments = [moment.args[0] for moment in proposition.moments] + times[:1]
    repeated = (
        given.replace(dict.fromkeys(times, when))
        for given in proposition.givens
        if given.op != "equal"
        for when in moments
    )
    more = tuple(given for given in dict.fromkeys(repeated) if given not in proposition.givens)
    return replace(proposition, hypotheses=proposition.hypotheses + more) if more else proposition


def _is_closed(proposition: Proposition) -> bool:
    """With no size, symbol or unknown function in it, a statement has one instance."""
    for node in subtrees(*proposition.statements):
        named = node.op != "each" and any(isinstance(arg, str) for arg in node.args)
        if named or any(isinstance(arg, Size) and arg.names for arg in node.args):
            return False
    return True


def on_instance(proposition: Proposition, witness: Witness) -> Result:
    holds, instance = examine(proposition, witness)
    result = Result(Verdict.UNDECIDED, proposition, conditions=conditions(proposition))
    if holds is None:
        return replace(result, reason="ball arithmetic does not settle this instance")
    if holds:
        return replace(result, verdict=Verdict.CERTIFIED, instance=instance)
    return replace(result, verdict=Verdict.REFUTED, counterexample=instance)


def _refuted(proposition: Proposition, counterexample: Counterexample) -> Result:
    return Result(
        Verdict.REFUTED,
        proposition,
        counterexample=counterexample,
        conditions=conditions(proposition),
        find_hints=partial(find_hints, proposition, _prove_nearby),
    )


def _prove_nearby(proposition: Proposition, steps: int) -> Result:
    try:
        findings = search(proposition, False)
        if findings.instances and not findings.counterexample:
            return _prove(proposition, (), steps, satisfiable=True)
    except Unsupported:
        pass
    return Result(Verdict.UNDECIDED)


def _stones(translator: Translator, via: Any) -> list[Step]:
    def parts(written: Any) -> list[Node]:
        tree = translator.statement(as_statement(written, "a stepping stone"))
        return list(b.conjuncts(without_derivatives(tree)))

    stones: list[Step] = []
    for stone in as_list(via):
        if isinstance(stone, Lemma):
            goals = [part for each in as_list(stone.statement) for part in parts(each)]
            stones.append(Subproof(goals, _stones(translator, stone.via)))
        else:
            stones += parts(stone)
    return stones
