"""From one claim to its entry in the report."""

from typing import Any

from verify.audit.declared import decide_claim
from verify.audit.notation import read_steps
from verify.claim import Claim
from verify.errors import describe
from verify.language.names import text_as_latex
from verify.language.storage import proposition_to_json
from verify.proof.library import rules_used
from verify.report.entries import Entry, Formula
from verify.report.typeset import Style, typeset, typeset_steps
from verify.result import Hint, Result
from verify.verdict import Verdict


def audit_claim(paper: str, claim: Claim, style: Style, wants_hint: bool) -> Entry:
    """Decides and typesets one claim. An error makes it undecided, and stops no other claim."""
    try:
        result = decide_claim(claim)
        return _entry(paper, claim, result, result.repair if wants_hint else None, style)
    except (Exception, SystemExit) as error:
        return _entry(paper, claim, Result(Verdict.UNDECIDED, reason=describe(error)), None, style)


def _entry(paper: str, claim: Claim, result: Result, hint: Hint | None, style: Style) -> Entry:
    proposition, found = result.proposition, result.counterexample
    return Entry(
        paper=paper,
        id=claim.id,
        labels=claim.labels,
        verdict=result.verdict,
        expected=Verdict(claim.expect),
        name=claim.name,
        title=claim.title,
        note=claim.note,
        argument=claim.argument,
        main=bool(claim.main),
        copy_slip=claim.copy_slip,
        depends_on=tuple(claim.depends_on),
        repairs=claim.repairs,
        step_of=claim.step_of,
        no_repair=claim.no_repair,
        assumes=tuple(result.assumes),
        statement=proposition_to_json(proposition) if proposition else None,
        evidence=_evidence(result),
        hint=_stored_hint(hint) if hint else None,
        text=str(proposition.conclusion) if proposition else "",
        details="" if result.verdict == claim.expect else repr(result),
        portable=not (found and found.instance.unknowns and claim.witness is None),
        typeset=typeset(result, hint, style),
        steps=_steps(claim, style),
        rules=rules_used(result.certificate) if result.certificate else {},
    )


def _evidence(result: Result) -> dict[str, Any]:
    match result.verdict:
        case Verdict.PROVED:
            caution = {"reason": result.reason} if result.reason else {}
            return {"kind": "certificate", "certificate": result.certificate, **caution}
        case Verdict.REFUTED if result.counterexample:
            return {"kind": "counterexample", "witness": result.counterexample.to_json()}
        case Verdict.REFUTED:
            return {"kind": "shapes", "reason": result.reason}
        case Verdict.CERTIFIED if result.instance:
            return {"kind": "instance", "witness": result.instance.to_json()}
        case Verdict.TESTED:
            return {"kind": "test", "reason": str(result.reason)}
        case Verdict.DEFINITION:
            return {"kind": "definition"}
    return {"kind": "none", "reason": result.reason}


def _stored_hint(hint: Hint) -> dict[str, Any]:
    statement = proposition_to_json(hint.proposition)
    return {"change": hint.change, "statement": statement, "certificate": hint.certificate}


def _steps(claim: Claim, style: Style) -> tuple[tuple[str, Formula], ...]:
    """The claim's steps, typeset. They only illustrate, so an error leaves the verdict alone."""
    try:
        steps = claim.steps() if callable(claim.steps) else claim.steps
        return typeset_steps(read_steps(steps), style)
    except (Exception, SystemExit) as error:
        return (("The steps could not be shown", [text_as_latex(describe(error))]),)
