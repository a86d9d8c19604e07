"""Decide a `Claim` as it is declared: a statement, a definition, one instance, or words."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sympy import ShapeError, true
from sympy.logic.boolalg import BooleanAtom

from verify.checking import confirmed, decide_translated, latex_claim
from verify.claim import Claim
from verify.conditions import conditions
from verify.decide import on_instance
from verify.formulas import decide_latex
from verify.language import build as b
from verify.language.errors import ShapeMismatch
from verify.language.node import Node, shape_if_any, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import ONE
from verify.read.sympy.statements import Translator, as_list, conjuncts
from verify.result import Result
from verify.threads import locked
from verify.verdict import Verdict
from verify.witness import Witness


@locked
def decide_claim(claim: Claim) -> Result:
    """The verdict on one claim of a paper. Whatever is wrong with the claim stays in its result."""
    proposition = None
    try:
        if claim.lhs is None:
            return _by_test(claim, Result(Verdict.UNDECIDED, reason="the claim is in words alone"))
        lhs, rhs, unstated = (
            value_of(claim.lhs),
            value_of(claim.rhs),
            as_list(value_of(claim.unstated)),
        )
        if isinstance(lhs, str):
            return _decide_latex(claim, lhs, rhs, unstated)
        translator = Translator(lhs, rhs, [value_of(claim.assuming), unstated])
        proposition = translator.proposition
        proposition.check_shapes()
        result = _decide_as_declared(claim, translator)
        trees = [translator.statement(c) for h in unstated for c in conjuncts(h) if c is not true]
        return replace(result, unstated=tuple(c for tree in trees for c in b.conjuncts(tree)))
    except ShapeError as error:
        return Result(Verdict.UNDECIDED, reason=f"SymPy could not build the formula: {error}")
    except ShapeMismatch as error:
        # A slip in a step of `via` or in a witness says nothing about the claim itself.
        verdict = Verdict.REFUTED if _is_ill_shaped(proposition) else Verdict.UNDECIDED
        return Result(verdict, proposition, reason=f"the shapes do not fit: {error}")
    except MemoryError:  # It says nothing of the claim, so no later audit should keep it.
        return Result(Verdict.UNDECIDED, reason="the machine ran out of memory")
    except Exception as error:
        return Result(Verdict.UNDECIDED, proposition, reason=f"{type(error).__name__}: {error}")


def _decide_latex(claim: Claim, lhs: str, rhs: Any, unstated: list[Any]) -> Result:
    formula, given = latex_claim(
        lhs, rhs, [value_of(claim.assuming), unstated], value_of(claim.via)
    )
    witness = value_of(claim.witness)

    def method(proposition: Proposition) -> Result:
        if claim.definition:
            return Result(Verdict.DEFINITION, proposition, conditions=conditions(proposition))
        return on_instance(proposition, witness or Witness({}))

    plain = not (claim.definition or claim.instance)
    stated = given[: len(given) - len(unstated)]
    result = decide_latex(
        formula, stated, claim.preamble, witness, unstated, None if plain else method
    )
    open_question = result.verdict == Verdict.UNDECIDED and not result.contradictory
    return _by_test(claim, result) if open_question else result


def _decide_as_declared(claim: Claim, translator: Translator) -> Result:
    proposition, witness = translator.proposition, value_of(claim.witness)
    if claim.definition:
        return Result(Verdict.DEFINITION, proposition, conditions=conditions(proposition))
    if claim.instance:
        return confirmed(translator, on_instance(proposition, witness or Witness({})))
    result = decide_translated(translator, value_of(claim.via), witness)
    open_question = result.verdict == Verdict.UNDECIDED and not result.contradictory
    return _by_test(claim, result) if open_question else result


def _by_test(claim: Claim, undecided: Result) -> Result:
    if claim.test is None:
        return undecided
    try:
        outcome = claim.test()
    except AssertionError as error:
        return replace(undecided, reason=f"its numerical test failed: {error}")
    if outcome is None or isinstance(outcome, str):
        return replace(undecided, verdict=Verdict.TESTED, reason=outcome or "")
    if isinstance(outcome, bool | np.bool_ | BooleanAtom | Result) and outcome:
        return replace(undecided, verdict=Verdict.TESTED, reason="")
    return replace(undecided, reason=f"its numerical test failed: it returned {outcome!r:.200}")


def _is_ill_shaped(proposition: Proposition | None) -> bool:
    """Whether the fault is in the claimed formula, and no hypothesis could make the sizes fit."""
    if proposition is None or any(map(_restricts_sizes, proposition.hypotheses)):
        return False
    for node in subtrees(proposition.conclusion):
        if shape_if_any(node) is None:
            return not _may_be_sympys_doing(node)
    return False


def _may_be_sympys_doing(misfit: Node) -> bool:
    """SymPy drops the I from (u'v)I, misshapes (u'v)0, and merges the vectors in (u'v)v."""
    parts = misfit.children
    if misfit.op == "power":
        return ONE in parts[0].shape
    inner_product = any(
        part.is_scalar and node.op == "mul" and not all(f.is_scalar for f in node.children)
        for part in parts
        for node in _outside_scalar_functions(part)
    )
    square = all(part.is_square for part in parts)
    return (inner_product and square) or any(part.op == "zeros" for part in parts)


def _outside_scalar_functions(term: Node) -> Iterator[Node]:
    yield term
    for child in term.children if term.op in ("add", "mul", "inverse", "transpose") else ():
        yield from _outside_scalar_functions(child)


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


def value_of(field: Any) -> Any:
    """A field of a claim may be a function that builds it. SymPy's symbols are callable too."""
    return field() if callable(field) and not hasattr(field, "free_symbols") else field
