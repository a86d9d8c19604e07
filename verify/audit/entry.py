"""From one claim to its entry in the report."""

from verify.audit.declared import decide_claim
from verify.audit.evidence import result_fields
from verify.audit.notation import read_steps
from verify.claim import Claim
from verify.errors import describe
from verify.language.names import text_as_latex
from verify.report.entries import Entry, Formula
from verify.report.typeset import Style, typeset_steps
from verify.result import Hint, Result
from verify.severity import Severity
from verify.verdict import Verdict


def audit_claim(paper: str, claim: Claim, style: Style, wants_hint: bool) -> Entry:
    """Decides and typesets one claim. An error makes it undecided, and stops no other claim."""
    try:
        result = decide_claim(claim)
        return _entry(paper, claim, result, result.repair if wants_hint else None, style)
    except (Exception, SystemExit) as error:
        return _entry(paper, claim, Result(Verdict.UNDECIDED, reason=describe(error)), None, style)


def _entry(paper: str, claim: Claim, result: Result, hint: Hint | None, style: Style) -> Entry:
    found, refuted = result.counterexample, result.verdict == Verdict.REFUTED
    tested = claim.may_be_tested and result.verdict == Verdict.TESTED
    expected = Verdict.TESTED if tested else Verdict(claim.expect)
    return Entry(
        paper=paper,
        id=claim.id,
        labels=claim.labels,
        expected=expected,
        name=claim.name,
        title=claim.title,
        finding=claim.finding if refuted else "",
        severity=Severity(claim.severity) if refuted and claim.severity else None,
        note=claim.note,
        argument=claim.argument,
        main=bool(claim.main),
        copy_slip=claim.copy_slip,
        depends_on=tuple(claim.depends_on),
        repairs=claim.repairs,
        step_of=claim.step_of,
        no_repair=claim.no_repair,
        details="" if result.verdict == expected else repr(result),
        portable=not (found and found.instance.unknowns and claim.witness is None),
        steps=_steps(claim, style),
        **result_fields(result, hint, style),
    )


def _steps(claim: Claim, style: Style) -> tuple[tuple[str, Formula], ...]:
    """The claim's steps, typeset. They only illustrate, so an error leaves the verdict alone."""
    try:
        steps = claim.steps() if callable(claim.steps) else claim.steps
        return typeset_steps(read_steps(steps), style)
    except (Exception, SystemExit) as error:
        return (("The steps could not be shown", [text_as_latex(describe(error))]),)
