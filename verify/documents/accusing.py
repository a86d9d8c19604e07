"""The rule for a step that fails as read: it is refuted only if the text cannot be meaning more."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain

from verify.conditions import conditions
from verify.documents.assumptions import (
    Assumptions,
    roots,
    states_a_property,
    structures,
    usual,
    with_equal_sizes,
)
from verify.documents.cases import Case, Facts, cases, choices, has_density, of_kind, read, settled
from verify.documents.claims import Outcome, Source, Stance, Step
from verify.documents.repairs import find_repair, refit
from verify.documents.trials import assuming, holds, samples
from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import NAMED, Node
from verify.language.proposition import Proposition
from verify.language.sizes import ONE
from verify.language.slips import FACTORS, times
from verify.read.documents.facts import Kind
from verify.read.documents.statements import is_constant
from verify.read.latex.names import is_capital
from verify.read.latex.shapes import Misfit
from verify.read.latex.spelling import in_own_words
from verify.read.latex.syntax import Link, Syntax, head_of, name_of, names_in
from verify.result import Hint, Result
from verify.verdict import Verdict
from verify.witness import search

DOES_NOT_FOLLOW = "it does not follow from what was read"
_CHARGED = "it fails only because of the step before it, and follows from the side before that"
_NO_VALUES = "no values were found that meet what the text assumes, and no proof"


def outcome(result: Result, step: Step, case: Case, assumed: Assumptions) -> Outcome:
    """A result with the facts and the unstated assumptions that it rests on."""
    hypotheses = result.proposition.hypotheses if result.proposition else ()
    facts = case.sources(result.proposition) if result.proposition else []
    facts[:0] = [value for value in step.values if value.link.right == case.link.left][-1:]
    stated = set(case.proposition.hypotheses)
    unstated = {h: assumed[h] for h in hypotheses if h in assumed and h not in stated}
    return Outcome(
        replace(
            result, unstated=tuple(unstated), shapes=case.reading.shapes, reading=case.reading.notes
        ),
        tuple(dict.fromkeys(Source(fact.location, fact.latex) for fact in facts)),
        tuple(unstated.values()),
        spelling=case.spelling,
    )


def accuse(step: Step) -> Outcome:
    """The verdict on a step that holds in none of its cases."""
    imposed = of_kind(step, Kind.EQUATION)
    found = cases(step.link, settled(step, *imposed)) or cases(step.link, settled(step))
    if not found:
        return _undecided(step, None, f"{DOES_NOT_FOLLOW}, or its shapes do not fit that")
    if not any(holds(each.proposition) is not None for each in found):
        # The definitions behind the step's own are left out, and so count as unread.
        found = cases(step.link, settled(step, *imposed, deep=False)) or found
        step = replace(step, explained=True)
    case = found[0]
    found[1:] = (each for each in found[1:] if _is_plausible(step, each))
    if not any(holds(each.proposition) is False for each in found):
        return _undecided(step, case, _NO_VALUES)
    if _holds_somehow(_equation(step.before, step.link.right), case.facts):
        return _undecided(step, case, _CHARGED, comment="")
    doubt = next((each.reading.doubt for each in found if each.reading.doubt), "")
    alone = cases(step.link, next(choices(step)))
    if doubt and (not alone or any(each.reading.doubt for each in alone)):
        return _undecided(step, case, f"{DOES_NOT_FOLLOW}: {doubt}")
    if other := next((each for each in found if holds(each.proposition) is not False), None):
        return _undecided(
            step,
            case,
            f"{DOES_NOT_FOLLOW}, unless {other.reading.strained or 'it is read another way'}",
        )
    for condition, comment in _excuses(step, case):
        return _undecided(step, case, f"{DOES_NOT_FOLLOW}, but holds {condition}", comment)
    if step.stance is Stance.HEDGED or _may_have_a_reason(step, case):
        return _undecided(step, case, DOES_NOT_FOLLOW)
    others = [settled(step, *of_kind(step, Kind.PRINTED)[:1]), settled(step, deep=False)]
    others = [facts for facts in others if facts != settled(step)]
    if recurrences := of_kind(step, Kind.RECURRENCE):
        others.append((*settled(step, deep=False), *recurrences))
    others += [(*case.facts, fact) for fact in step.lookalikes if fact.block == step.block][:2]
    for each in chain([case], (c for facts in others for c in cases(step.link, facts)[:1])):
        if repaired := _repair(step, each):
            return _refuted(step, each, *repaired)
    if not doubt and _needs_no_repair(step, case):
        return _refuted(step, case, None, {})
    return _undecided(step, case, DOES_NOT_FOLLOW)


def _is_plausible(step: Step, case: Case) -> bool:
    """Not if it takes a matrix for a number, or is a rare reading that has no instance."""
    if case.reading.strained and not samples(case.proposition):
        return False
    spellings = case.reading.spellings.items()
    return not any(x.is_scalar and is_capital(n) and n.key in step.matrices for x, n in spellings)


def _undecided(step: Step, case: Case | None, reason: str, comment: str | None = None) -> Outcome:
    if comment is None:
        comment = f"given {_missing_relation(case)}"
    if case is None:
        return Outcome(Result(Verdict.UNDECIDED, reason=reason), comment=comment)
    result = Result(Verdict.UNDECIDED, case.proposition, reason=reason)
    return replace(outcome(result, step, case, {}), comment=comment)


def _missing_relation(case: Case | None) -> str:
    """A symbol on one side only is the likeliest to have a definition that was not read."""
    if case and (lone := _on_one_side(case.proposition)):
        return f"{case.spelling.get(lone[0], lone[0])} = ..."
    return "..."


def _on_one_side(proposition: Proposition) -> list[str]:
    sides = [roots(side, proposition) for side in proposition.conclusion.children]
    return sorted(sides[-1] - sides[0]) + sorted(sides[0] - sides[-1])


def _equation(left: Syntax | None, right: Syntax | None) -> Link | None:
    return Link("=", left, right) if left and right else None


def _at_best(case: Case) -> tuple[Proposition, Assumptions]:
    """The case with as many of the usual unstated assumptions as some values meet."""
    for assumed in list(usual(case.proposition, case.spelling))[::-2]:
        if samples(proposition := assuming(case.proposition, *assumed)):
            return proposition, assumed
    return case.proposition, {}


def _holds_somehow(link: Link | None, facts: Facts) -> bool:
    return link is not None and any(holds(_at_best(case)[0]) for case in cases(link, facts)[:2])


def _excuses(step: Step, case: Case) -> Iterator[tuple[str, str]]:
    """Each condition under which the step holds and that the text may mean, with its comment."""
    doubts = of_kind(step, Kind.DOUBT)
    for fact in (*doubts, *(fact for fact in step.facts if fact.kind is Kind.PRINTED)):
        if fact.says(step.link) or _holds_somehow(step.link, settled(step, fact)):
            place = f" ({fact.location})" if fact.location else ""
            yield f"if {fact.latex}{place}", f"given {fact.latex}"
    for relation in dict.fromkeys(fact.link.relation for fact in doubts):
        group = tuple(f for f in doubts if f.link.relation == relation and not f.link.right)
        if group[1:] and _holds_somehow(step.link, case.facts + group):
            latex = r", \; ".join(fact.latex for fact in group)
            yield f"if {latex}", f"given {latex}"
    if not step.matrices and holds(with_equal_sizes(case.proposition, scalars=True)):
        names = ", ".join(case.spelling.values())
        yield "for numbers", rf"given {names} \in \mathbb{{R}}"
    declared = any(fact.kind is Kind.SHAPE for fact in case.facts)
    if not declared and holds(with_equal_sizes(case.proposition, scalars=False)):
        yield "if the matrices are square", r"given ... \in \mathbb{R}^{n \times n}"


def _may_have_a_reason(step: Step, case: Case) -> bool:
    """Whether unread words may give its symbols a structure or a scale with which it holds."""
    claim = case.proposition.conclusion
    if states_a_property(claim) and not case.proposition.hypotheses:
        return True
    if not step.explained:
        return False
    left, right = map(names_in, step.link.sides)
    old = any(
        fact.block < step.block and head_of(fact.link.left) in left ^ right
        for fact in case.facts
        if fact.kind is Kind.DEFINITION
    )
    return any(map(holds, structures(case.proposition))) or (old and _is_rescaled(case))


def _is_rescaled(case: Case) -> bool:
    """Whether it holds with another convention for a sign or a half."""
    claim = case.proposition.conclusion
    if claim.op != "equal":
        return False
    left, right = claim.children
    scaled = (b.equal(left, times(factor, right)) for factor in (Fraction(-1), *FACTORS))
    return any(holds(replace(case.proposition, conclusion=each)) for each in scaled)


def _repair(step: Step, case: Case) -> tuple[Hint, Assumptions] | None:
    """A proved change that no unread relation between the symbols could stand in for."""
    if step.link.relation != "=" and (step.discussed or _on_one_side(case.proposition)):
        return None
    false = case.proposition
    has_constant = any(map(is_constant, step.link.sides))
    is_lopsided = bool(_on_one_side(false)) and not has_constant

    def is_fair(repaired: Node) -> bool:
        if step.before and repaired.args[0] is not false.conclusion.args[0]:
            return False  # the left side was the right side of another step
        if not has_constant and holds(replace(false, conclusion=b.is_zero(repaired.args[1]))):
            return False
        old, new = _letters(false.conclusion), _letters(repaired)
        lost = roots(false.conclusion, false) - roots(repaired, false)
        if lost or (is_lopsided and old - new and new - old):
            return _holds_somehow(_equation(step.link.left, step.after), case.facts)
        return True

    may_cancel = step.stance is Stance.CHAINED
    if holds(_at_best(case)[0]) is not False:
        return None
    for assumed in ({}, *filter(None, list(usual(false, case.spelling))[::2])):
        proposition = assuming(false, *assumed)
        if samples(proposition) and (hint := find_repair(proposition, is_fair, may_cancel)):
            return hint, {h: assumed[h] for h in hint.proposition.hypotheses if h in assumed}
    return None


def _letters(tree: Node) -> Counter[Node]:
    """How often each unknown is written."""
    return Counter([tree]) if tree.op in NAMED else sum(map(_letters, tree.children), Counter())


def _needs_no_repair(step: Step, case: Case) -> bool:
    """Whether it is plainly meant as an identity, and nothing unread bears on its symbols."""
    unread = step.discussed or any(fact.kind in (Kind.PRINTED, Kind.DOUBT) for fact in step.facts)
    unread |= step.explained
    if unread or step.stance is Stance.UNCLEAR or any(map(is_constant, step.link.sides)):
        return False
    if step.before and not _holds_somehow(_equation(step.before, step.link.left), case.facts):
        return False
    proposition = _at_best(case)[0]
    alone = _on_one_side(case.proposition) or len(roots(proposition.conclusion, proposition)) < 2
    return not alone and holds(with_equal_sizes(proposition, scalars=True)) is False


def _refuted(step: Step, case: Case, repair: Hint | None, assumed: Assumptions) -> Outcome:
    proposition = assuming(case.proposition, *assumed)
    witness = search(proposition).counterexample
    if witness is None:
        return _undecided(step, case, DOES_NOT_FOLLOW)
    result = Result(
        Verdict.REFUTED, proposition, counterexample=witness, conditions=conditions(proposition)
    )
    return _with_repair(outcome(result, step, case, assumed), step, case, repair)


def _with_repair(found: Outcome, step: Step, case: Case, repair: Hint | None) -> Outcome:
    if repair is None:
        return found
    conclusion, spellings = repair.proposition.conclusion, case.reading.spellings
    latex = in_own_words(conclusion, spellings, (step.link,), step.macros)
    return replace(found, repair=repair, repair_latex=latex)


def accuse_shapes(step: Step) -> Outcome | None:
    """The verdict on a step whose shapes do not fit, or fit only if a vector is a matrix.

    That is an error if one transpose mends them and makes the step true.
    """
    shapes = next(choices(step))
    if any(map(has_density, step.link.sides)):
        return None
    try:
        case = read(step.link, shapes)[0]
    except Misfit as error:
        reason = f"the shapes do not fit: {error.message}"
        claim = Proposition(error.conclusion) if error.conclusion else None
        if _follows_misfit(step) or not (mended := _mended(step)):
            return _undecided(step, None, reason, r"given ... \in \mathbb{R}^{...}")
        found = _with_mended(step, *mended)
        return replace(found, result=Result(Verdict.REFUTED, claim, reason=reason))
    except Unsupported:
        return None
    if not _has_wide_vector(case) or holds(case.proposition):
        return None
    if _follows_misfit(step):
        return _undecided(step, None, _CHARGED, comment="")
    if not (mended := _mended(step)):
        return None
    failing = _refuted(step, (cases(step.link, mended[0].facts) or [case])[0], None, {})
    if not failing.result.counterexample:
        return failing
    return replace(_with_mended(step, *mended), result=failing.result)


def _has_wide_vector(case: Case) -> bool:
    declared = {name for fact in case.facts for name in fact.names}
    return any(
        ONE not in node.shape and not is_capital(name) and name_of(name) not in (None, *declared)
        for node, name in case.reading.spellings.items()
    )


def _follows_misfit(step: Step) -> bool:
    """Whether the left side is at fault, and so was charged in the step before."""
    link = _equation(step.before, step.link.left)
    return link is not None and all(map(_has_wide_vector, cases(link, of_kind(step, Kind.SHAPE))))


def _mended(step: Step) -> tuple[Case, Hint, Assumptions] | None:
    alone = len(set[str]().union(*map(names_in, step.link.sides))) == 1  # as in H = H'
    mended = None if step.stance is Stance.HEDGED or alone else refit(step)
    if mended and (mended[0].reading.opaque or mended[0].reading.strained):
        return None
    return mended


def _with_mended(step: Step, case: Case, hint: Hint, assumed: Assumptions) -> Outcome:
    found = outcome(Result(Verdict.REFUTED, hint.proposition), step, case, assumed)
    return _with_repair(found, step, case, hint)
