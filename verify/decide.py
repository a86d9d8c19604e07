"""Decide a claim: look for a counterexample and for a proof, and check whichever turns up."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from verify.conditions import conditions, rank_limits
from verify.hints import find_hints
from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.indices import BINDERS, free_names
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition, domain_of
from verify.language.real_forms import real_forms
from verify.language.sizes import ONE, Size
from verify.proof.checker import Rejected
from verify.proof.checker.rule import Citation
from verify.proof.library import check_certificate
from verify.proof.search import QUICK_STEPS, THOROUGH_STEPS, Step, find_contradiction, find_proof
from verify.proof.search.complexes import steps_in, usual_steps
from verify.read.powers import real_arguments, restrictions, written_domain
from verify.result import Result
from verify.threads import locked
from verify.verdict import Verdict
from verify.witness import Counterexample, Witness, confirm_derivatives, examine, search

LARGE_SIZE = 50
_CONTRADICTORY = "the hypotheses contradict each other, or an inverse that is written cannot exist"
_NO_INSTANCE = "no instance of the hypotheses was found, so the claim may be vacuous"
_NOT_REAL = "a root or a logarithm is read for real numbers only, and {} was not shown to be real"
_ONE_FUNCTION = (
    "it fails only where the columns have different activations. For one function, write "
    'A.applyfunc(Function("f")); to refute it for several, give a witness'
)


@locked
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
        satisfiable, example = witness is not None, None  # `examine` refuses any other
        for thorough, steps in ((False, QUICK_STEPS), (True, THOROUGH_STEPS)):
            findings = search(proposition, thorough)
            if findings.counterexample:
                return _refuted_with_one_activation(proposition, findings.counterexample)
            satisfiable = satisfiable or findings.instances > 0
            example = example or findings.example
            result = _prove(proposition, via, steps, satisfiable)
            if result.verdict == Verdict.PROVED or result.contradictory:
                break
            if (
                satisfiable
                and _is_closed(proposition)
                and (exact := on_instance(proposition, Witness({})))
            ):
                return exact
    except Unsupported as error:
        return Result(Verdict.UNDECIDED, proposition, reason=f"unsupported: {error}")
    if result:
        return replace(result, example=example, reason="" if satisfiable else _NO_INSTANCE)
    if result.contradictory:
        return result
    advice = _advice_on_signs(proposition) if satisfiable else _advice_on_size(proposition)
    return replace(result, reason=f"{result.reason}. {advice}") if advice else result


def prove(proposition: Proposition, via: Sequence[Step], steps: int, satisfiable: bool) -> Result:
    """Look only for a proof. `satisfiable` says that an instance of the hypotheses is known."""
    try:
        return _prove(proposition, via, steps, satisfiable)
    except Unsupported as error:
        return Result(Verdict.UNDECIDED, proposition, reason=f"unsupported: {error}")


def _advice_on_signs(proposition: Proposition) -> str:
    """Name the signs that roots and logarithms need, if assuming them gives a proof."""
    signs = [c for c in proposition.domain if c.op in ("le", "lt")]
    signs = [c for c in signs if c not in proposition.hypotheses and c.args[1].op != "size"]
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
    if reason := _points_left_out(proposition):
        return replace(undecided, reason=f"no counterexample, and no proof: {reason}")
    if proposition.is_complex:
        result = _prove_in_real_form(proposition, via, steps, satisfiable)
        return replace(result, proposition=proposition, conditions=undecided.conditions)
    attempt = find_proof(proposition, via, steps)
    if attempt.contradictory or not (satisfiable or _may_be_satisfiable(proposition)):
        return replace(undecided, reason=_CONTRADICTORY, contradictory=True)
    if attempt.certificate is None:
        return replace(undecided, reason=f"no counterexample, and no proof: {attempt.reason}")
    try:
        check_certificate(proposition, attempt.certificate)
    except Rejected as error:
        return replace(undecided, reason=f"the checker rejected the proof that was found: {error}")
    confirm_derivatives(proposition, attempt.certificate)
    return replace(undecided, verdict=Verdict.PROVED, certificate=attempt.certificate)


def _prove_in_real_form(
    claim: Proposition, via: Sequence[Step], steps: int, satisfiable: bool
) -> Result:
    """Try each real form of a complex claim. The checker works the form out again for itself."""
    for x in real_arguments(claim):
        if not _follows(b.equal(b.conjugate(x), x), claim.hypotheses):
            return Result(Verdict.UNDECIDED, reason=_NOT_REAL.format(x))
    for name, form, real in real_forms(claim):
        # A step that fails spends a whole budget, so the long search only cites.
        usual = (
            s
            for s in usual_steps(form, real, via)
            if steps <= QUICK_STEPS or isinstance(s, Citation)
        )
        helps = [*usual, *steps_in(form, via)]
        result = _prove(real, helps, max(QUICK_STEPS, steps // 2), satisfiable)
        if result.certificate:
            return replace(result, certificate={"form": name, **result.certificate})
        if result.contradictory:
            return result
    return result if via else replace(result, reason="no counterexample, and no proof")


def _points_left_out(proposition: Proposition) -> str:
    """Names a condition that a proof could use, unless the rest of the claim implies it."""
    found = [r for r in restrictions(proposition) if r.condition in proposition.domain]
    extra = {restriction.condition for restriction in found}
    known = [*proposition.hypotheses, *(c for c in proposition.domain if c not in extra)]
    known += written_domain(proposition) if found else ()
    for condition, cause, enough in found:
        # A given that holds the power would bring its condition back.
        givens = tuple(given for given in known if extra.isdisjoint(domain_of(given)))
        if condition not in known and not any(_follows(goal, givens) for goal in enough):
            return f"{cause} is read only where {condition}, and the claim does not say so"
        known.append(condition)
        extra.discard(condition)
    return ""


def _follows(goal: Node, givens: tuple[Node, ...]) -> bool:
    implication = Proposition(goal, givens)
    if implication.is_complex:
        return any(_follows(f.conclusion, f.hypotheses) for _, _, f in real_forms(implication))
    certificate = find_proof(implication, (), QUICK_STEPS).certificate
    if certificate is None:
        return False
    check_certificate(implication, certificate)
    return True


def _may_be_satisfiable(proposition: Proposition) -> bool:
    limits = [*rank_limits(proposition), *((ONE, size) for size in proposition.size_limits)]
    impossible = any(small.at_least(large + 1) for small, large in limits)
    slopes = [given.args for given in proposition.givens if given.op == "slope"]
    ranges = [b.le(one[2], other[3]) for one in slopes for other in slopes if one[:2] == other[:2]]
    spelt_out = _at_moments(replace(proposition, hypotheses=(*proposition.hypotheses, *ranges)))
    return not (impossible or (proposition.givens and find_contradiction(spelt_out)))


def _at_moments(proposition: Proposition) -> Proposition:
    """Repeat the signs and domains at each fixed moment, where 1/t may clash with A(0)."""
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
        if node.op not in ("each", *BINDERS) and any(isinstance(arg, str) for arg in node.args):
            return False
    return not any(map(free_names, proposition.statements))


@locked
def on_instance(proposition: Proposition, witness: Witness) -> Result:
    holds, instance = examine(proposition, witness)
    result = Result(Verdict.UNDECIDED, proposition, conditions=conditions(proposition))
    if holds is None:
        return replace(result, reason="ball arithmetic does not settle this instance")
    if holds:
        return replace(result, verdict=Verdict.CERTIFIED, instance=instance)
    return replace(result, verdict=Verdict.REFUTED, counterexample=instance)


def _refuted_with_one_activation(proposition: Proposition, found: Counterexample) -> Result:
    """A proof lets each column have its own activation, but the author may mean only one."""
    if all(len(set(curves)) == 1 for curves in found.instance.curves.values()):
        return _refuted(proposition, found)

    def shared(node: Node) -> Node:
        return Node("apply", *node.args) if node.op == "activate" else node

    conclusion, *hypotheses = (s.bottom_up(shared) for s in proposition.statements)
    for thorough in (False, True):
        if one := search(Proposition(conclusion, tuple(hypotheses)), thorough).counterexample:
            return _refuted(proposition, one)
    return Result(
        Verdict.UNDECIDED, proposition, conditions=conditions(proposition), reason=_ONE_FUNCTION
    )


def _refuted(proposition: Proposition, counterexample: Counterexample) -> Result:
    return Result(
        Verdict.REFUTED,
        proposition,
        counterexample=counterexample,
        conditions=conditions(proposition),
        find_hints=partial(find_hints, proposition, counterexample, _prove_nearby),
    )


def _prove_nearby(proposition: Proposition, steps: int) -> Result:
    try:
        findings = search(proposition, False)
        if findings.instances and not findings.counterexample:
            return _prove(proposition, (), steps, satisfiable=True)
    except Unsupported:
        pass
    return Result(Verdict.UNDECIDED)
