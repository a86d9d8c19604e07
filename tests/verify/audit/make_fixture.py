"""Writes format-1.json: few and small claims that between them use all of the format.

    python -m tests.verify.audit.make_fixture reports/report.json

The fixture stands for the reports that users hold. Once a version is released it is never
remade: a change that `recheck` then fails on needs a new format number.
"""

import json
import sys
from pathlib import Path

from tests.verify import sample_paper
from tests.verify.textbook import identities, inequalities, time_and_chance
from verify import Claim
from verify.audit.entry import audit_claim
from verify.language.node import OPERATORS
from verify.proof.library import RULES
from verify.report.stored import claim_as_json, read_report
from verify.report.typeset import Style

FIXTURE = Path(__file__).with_name("format-1.json")
MAX_CLAIM_BYTES = 12_000


def textbook():
    yield from sample_paper.CLAIMS
    for name, (truth, lhs, rhs, hypotheses) in identities.CLAIMS.items():
        if truth:
            yield Claim(name, lhs, rhs, hypotheses)
    for name, truth, claim, *hypotheses in inequalities.INEQUALITIES:
        if truth:
            yield Claim(f"inequality: {name}", claim, assuming=hypotheses)
    for name, (truth, claim, *hypotheses) in time_and_chance.CLAIMS.items():
        yield Claim(name, claim, assuming=hypotheses, expect="proved" if truth else "refuted")


def features(claim):
    """Its keys, its kind of evidence, and the node types, steps and rules in it."""
    evidence = claim["evidence"]
    steps = evidence.get("certificate", {}).get("steps", [])
    return {
        *(f"key {key}" for key in claim),
        f"evidence {evidence['kind']}",
        *(f"{evidence['kind']} {part}" for part in evidence.get("witness", {})),
        *(f"rule {step[1]}" if step[0] == "rule" else f"step {step[0]}" for step in steps),
        *(f"node {op}" for op in node_types([claim["statement"], evidence])),
    }


def node_types(data):
    if isinstance(data, dict):
        data = [None, *(value for key, value in data.items() if key != "steps")]
    if isinstance(data, list) and data:
        if isinstance(data[0], str) and data[0] in OPERATORS:
            yield data[0]
        for item in data:
            yield from node_types(item)


def cover(claims):
    """Greedily, the lines with the most new features for their length."""
    lines = {json.dumps(claim, separators=(",", ":")): features(claim) for claim in claims}
    lines = {line: found for line, found in lines.items() if len(line) <= MAX_CLAIM_BYTES}
    chosen, covered = [], set()
    while any(found - covered for found in lines.values()):
        chosen.append(max(lines, key=lambda line: len(lines[line] - covered) / len(line)))
        covered |= lines[chosen[-1]]
    return sorted(chosen), covered


def main(report_path):
    report = read_report(Path(report_path))
    entries = (audit_claim("textbook", claim, Style(), wants_hint=True) for claim in textbook())
    own = [json.loads(json.dumps(claim_as_json(entry))) for entry in entries if entry.as_expected]
    lines, covered = cover(own + report["claims"])
    papers = [*report["papers"], {"id": "textbook", "title": "", "authors": "", "source": ""}]
    head = json.dumps({"format": 1, "partial": True, "papers": papers}).removesuffix("}")
    FIXTURE.write_text(head + ', "claims": [\n' + ",\n".join(lines) + "\n]}\n", encoding="ascii")
    print(f"{len(lines)} claims, {FIXTURE.stat().st_size:,} bytes")
    for kind, names in (("rule", RULES), ("node", OPERATORS)):
        missing = [name for name in names if f"{kind} {name}" not in covered]
        print(f"{kind}s: {len(names) - len(missing)} of {len(names)}; missing:", *missing)


if __name__ == "__main__":
    main(*sys.argv[1:])
