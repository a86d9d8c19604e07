"""Decide a `Claim` as it is declared: a statement, a definition, one instance, or words."""

from dataclasses import replace
from typing import Any

from sympy import ShapeError, true

from verify.claim import Claim
from verify.conditions import conditions
from verify.decide import CONTRADICTORY, decide_translated, on_instance
from verify.language import build as b
from verify.language.errors import ShapeMismatch
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.read.sympy.statements import Translator, as_list
from verify.result import Result
from verify.verdict import Verdict
from verify.witness import Witness


def decide_claim(claim: Claim) -> Result:
    """The verdict on one claim of a paper. Whatever is wrong with the claim stays in its result."""
    proposition = None
    try:
        if claim.lhs is None:
            return _by_test(claim, Result(Verdict.UNDECIDED, reason="the claim is in words alone"))
        lhs, rhs, unstated = _value(claim.lhs), _value(claim.rhs), as_list(_value(claim.unstated))
        translator = Translator(lhs, rhs, [_value(claim.assuming), unstated])
        proposition = translator.proposition
        proposition.check_shapes()
        result = _decide_as_declared(claim, translator)
        trees = [translator.statement(h) for h in unstated if h is not true]
        return replace(result, unstated=tuple(c for tree in trees for c in b.conjuncts(tree)))
    except (ShapeMismatch, ShapeError) as error:
        # A slip in a stepping stone or a witness says nothing about the claim itself.
        verdict = Verdict.REFUTED if _is_ill_shaped(claim, proposition) else Verdict.UNDECIDED
        return Result(verdict, proposition, reason=f"the shapes do not fit: {error}")
    except Exception as error:
        return Result(Verdict.UNDECIDED, proposition, reason=f"{type(error).__name__}: {error}")


def _decide_as_declared(claim: Claim, translator: Translator) -> Result:
    proposition, witness = translator.proposition, _value(claim.witness)
    if claim.definition:
        return Result(Verdict.DEFINITION, proposition, conditions=conditions(proposition))
    if claim.instance:
        return on_instance(proposition, witness or Witness({}))
    result = decide_translated(translator, _value(claim.via), witness)
    open_question = result.verdict == Verdict.UNDECIDED and result.reason != CONTRADICTORY
    return _by_test(claim, result) if open_question else result


def _by_test(claim: Claim, undecided: Result) -> Result:
    if claim.test is None:
        return undecided
    try:
        return replace(undecided, verdict=Verdict.TESTED, reason=claim.test() or "")
    except AssertionError as error:
        return replace(undecided, reason=f"its numerical test failed: {error}")


def _is_ill_shaped(claim: Claim, proposition: Proposition | None) -> bool:
    """Whether the fault is in the claimed formula, and no hypothesis could make the sizes fit."""
    if proposition and any(map(_restricts_sizes, proposition.hypotheses)):
        return False
    try:
        if proposition is None:
            _value(claim.lhs), _value(claim.rhs)
        else:
            _ = proposition.conclusion.shape
    except (ShapeMismatch, ShapeError):
        return True
    return False


def _restricts_sizes(hypothesis: Node) -> bool:
    """Whether it may force two sizes to agree, as m <= n can. A bound such as 2 <= n cannot."""
    if hypothesis.op in ("and", "or"):
        return any(map(_restricts_sizes, hypothesis.children))
    first, last = hypothesis.children[0], hypothesis.children[-1]
    bound = hypothesis.op in ("le", "lt") and first.op == "number" and last.op == "size"
    if hypothesis.op == "integer" or (hypothesis.op == "equal" and first is last) or bound:
        return False
    leaves = {node.op for node in subtrees(hypothesis) if not node.children}
    return "size" in leaves and leaves <= {"size", "number"}


def _value(field: Any) -> Any:
    """A field of a claim may be a function that builds it. SymPy's symbols are callable too."""
    return field() if callable(field) and not hasattr(field, "free_symbols") else field
