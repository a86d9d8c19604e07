"""Replays the evidence in a stored report. It searches for nothing, and runs none of its text."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from verify.conditions import conditions
from verify.errors import describe
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.latex import picks
from verify.language.names import printable
from verify.language.node import Node
from verify.language.proposition import Proposition
from verify.language.storage import check_size, proposition_from_json
from verify.proof.library import check_certificate
from verify.report.stored import digest, read_report
from verify.witness import confirm_derivatives, replay

NOTHING = "nothing to replay"
_WITH_CONDITIONS = "certificate", "counterexample", "instance", "definition"


class _Unfounded(ValueError):
    """The evidence does not give the verdict."""


@dataclass
class Recheck:
    replayed: Counter[str] = field(default_factory=Counter)
    """How many pieces of evidence of each kind held."""
    failures: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [printable(f"FAILED  {failure}") for failure in self.failures]
        lines += [f"{count:6}  {kind}" for kind, count in sorted(self.replayed.items())]
        ending = f"Claims that failed: {len(self.failures)}"
        holds = "All the evidence holds." if self.replayed else "The report has no claims."
        return "\n".join([*lines, ending if self.failures else holds])


def recheck(path: Path) -> Recheck:
    """Raises `InputError` if the file is not a report."""
    outcome = Recheck()
    for claim in read_report(path)["claims"]:
        try:
            outcome.replayed.update(recheck_claim(claim))
        # An edited file can hold anything, and whatever it breaks counts against that claim.
        except Exception as error:
            why = str(error) if isinstance(error, ValueError | Unsupported) else describe(error)
            outcome.failures.append(f"{claim['paper']} {claim['id']}: {why}")
    return outcome


def recheck_claim(claim: dict[str, Any]) -> list[str]:
    """The kinds of evidence that were replayed. Raises unless all of it holds."""
    if claim.get("digest") != digest(claim):
        raise _Unfounded("it was changed after the audit: its digest does not match")
    kinds = [_replay(claim["verdict"], claim["evidence"], claim["statement"])]
    if claim["evidence"]["kind"] in _WITH_CONDITIONS and claim["statement"] is not None:
        assumed = conditions(_read(claim["statement"]))
        spellings = (sorted(map(spell, assumed)) for spell in (str, _with_slices_as_products))
        if sorted(claim["assumes"]) not in spellings:
            raise _Unfounded("`assumes` is not the list of what its statement assumes")
    if hint := claim.get("hint"):
        _check_proof(hint["statement"], hint["certificate"])
        kinds.append("hints' certificates")
    return kinds


def _with_slices_as_products(condition: Node) -> str:
    """The text that version 0.1.0 stored, in which A[0, 1] is I[:, 0]'*A*I[:, 1]."""
    return str(condition.bottom_up(lambda n: n.with_children(_set_apart) if n.op == "mul" else n))


def _set_apart(factor: Node) -> Node:
    """In a product of its own, a selector is spelled the same and no longer ends a slice."""
    return Node("mul", factor) if picks(factor) else factor


def _replay(verdict: str, evidence: Any, statement: Any) -> str:
    match verdict, evidence:
        case "proved", {"kind": "certificate", "certificate": certificate}:
            _check_proof(statement, certificate)
            return "certificates"
        case "refuted", {"kind": "counterexample", "witness": witness}:
            if replay(_read(statement), witness) is not False:
                raise _Unfounded("its witness does not break the conclusion")
            return "counterexamples"
        case "certified", {"kind": "instance", "witness": witness}:
            if replay(_read(statement), witness) is not True:
                raise _Unfounded("its instance does not establish the conclusion")
            return "certified instances"
        case "refuted", {"kind": "shapes"} if statement is not None:
            try:
                _ = proposition_from_json(statement).conclusion.shape
            except ShapeMismatch:
                return "shape mismatches"
            raise _Unfounded("its shapes fit")
        case "refuted", {"kind": "shapes"}:
            return f"{NOTHING}: shapes that SymPy refused to build"
        case "definition", {"kind": "definition"} if statement is not None:
            _read(statement)
            return "definitions' shapes"
        case "definition", {"kind": "definition"}:
            return f"{NOTHING}: definitions in words"
        case ("tested", {"kind": "test"}) | ("undecided", {"kind": "none"}):
            return f"{NOTHING}: {verdict}"
    raise _Unfounded(f"its evidence is not of the kind that the verdict {verdict!r} needs")


def _check_proof(statement: Any, certificate: Any) -> None:
    check_certificate(proposition := _read(statement), certificate)
    confirm_derivatives(proposition, certificate)


def _read(statement: Any) -> Proposition:
    proposition = proposition_from_json(statement)
    check_size(*proposition.statements)
    proposition.check_shapes()
    return proposition
