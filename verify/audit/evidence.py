"""What a result puts into its entry in the report, wherever its claim came from."""

from typing import Any

from verify.language.storage import proposition_to_json
from verify.proof.library import rules_used
from verify.report.typeset import Style, typeset
from verify.result import Hint, Result
from verify.verdict import Verdict


def result_fields(result: Result, hint: Hint | None, style: Style) -> dict[str, Any]:
    """The fields of an `Entry` that hold the verdict, its evidence and its mathematics."""
    proposition = result.proposition
    return {
        "verdict": result.verdict,
        "assumes": tuple(result.assumes),
        "statement": proposition_to_json(proposition) if proposition else None,
        "evidence": _evidence(result),
        "hint": _stored_hint(hint) if hint else None,
        "text": str(proposition.conclusion) if proposition else "",
        "typeset": typeset(result, hint, style),
        "rules": rules_used(result.certificate) if result.certificate else {},
    }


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
