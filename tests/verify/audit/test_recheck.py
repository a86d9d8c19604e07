import json
from pathlib import Path

import pytest
from sympy import MatrixSymbol

from verify import check, less
from verify.audit.recheck import _with_slices_as_products, recheck
from verify.cli import main
from verify.report.stored import digest

FORMAT_1 = Path(__file__).with_name("format-1.json")


@pytest.fixture
def edited(sample_report, tmp_path):
    """Applies `change` to the claims, by id, and with `sealed` makes the digests fit again."""

    def edit(change, sealed=False):
        report = json.loads((sample_report / "report.json").read_bytes())
        change({claim["id"]: claim for claim in report["claims"]})
        for claim in report["claims"] if sealed else []:
            claim["digest"] = digest(claim)
        path = tmp_path / "report.json"
        path.write_text(json.dumps(report, indent=1, sort_keys=True), encoding="utf-8")
        return path

    return edit


def test_every_kind_of_evidence_is_replayed_however_the_file_is_laid_out(edited):
    outcome = recheck(edited(lambda claims: None))
    assert outcome.failures == []
    assert outcome.replayed == {
        "certificates": 2,
        "counterexamples": 4,
        "hints' certificates": 1,
        "shape mismatches": 1,
        "certified instances": 1,
        "definitions' shapes": 1,
        "nothing to replay: tested": 1,
        "nothing to replay: undecided": 1,
    }


def test_a_stored_report_of_format_1_is_accepted():
    outcome = recheck(FORMAT_1)
    assert outcome.failures == []
    kinds = {claim["evidence"]["kind"] for claim in json.loads(FORMAT_1.read_bytes())["claims"]}
    assert kinds >= {"certificate", "counterexample", "instance", "shapes", "test", "definition"}
    assert outcome.replayed["hints' certificates"] > 0


def zeroed(witness):
    for name, rows in witness["values"].items():
        witness["values"][name] = [["0"] * len(row) for row in rows]


FORGERIES = {
    "statement": lambda c: c["1"].update(statement=c["2"]["statement"]),
    "hypothesis": lambda c: c["2-repaired"]["statement"].update(hypotheses=[]),
    "verdict": lambda c: c["2"].update(verdict="proved"),
    "tested as proved": lambda c: c["7"].update(verdict="proved"),
    "proved as undecided": lambda c: c["1"].update(verdict="undecided"),
    "proved as tested": lambda c: c["1"].update(verdict="tested"),
    "refuted as definition": lambda c: c["2"].update(verdict="definition"),
    "definition as proved": lambda c: c["8"].update(verdict="proved"),
    "undecided as tested": lambda c: c["9"].update(verdict="tested"),
    "assumes": lambda c: c["2-repaired"].update(assumes=[]),
    "sides": lambda c: c["2"]["evidence"]["witness"]["sides"].reverse(),
    "certified as refuted": lambda c: c["6"].update(
        verdict="refuted", evidence=c["6"]["evidence"] | {"kind": "counterexample"}
    ),
    "certificate": lambda c: c["2-repaired"].update(evidence=c["1"]["evidence"]),
    "no certificate": lambda c: c["1"]["evidence"].update(certificate=None),
    "witness": lambda c: zeroed(c["2"]["evidence"]["witness"]),
    "instance": lambda c: c["6"]["evidence"]["witness"]["values"].update(x=[["3/2"]]),
    "shapes": lambda c: c["5"].update(statement=c["1"]["statement"]),
    "definition": lambda c: c["8"].update(statement=c["5"]["statement"]),
    "hint": lambda c: c["4"]["hint"].update(statement=c["4"]["statement"]),
    "code": lambda c: c["1"]["statement"].update(conclusion="__import__('os').abort()"),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forgery_fails_even_with_a_fresh_digest(edited, forgery):
    (failure,) = recheck(edited(FORGERIES[forgery], sealed=True)).failures
    assert "digest" not in failure


@pytest.mark.parametrize(
    "change",
    [
        lambda c: c["2"].update(title="Nothing is wrong"),
        lambda c: c["2"].update(verdict="tested", evidence=c["7"]["evidence"]),
        lambda c: c["2"].update(verdict="definition", evidence=c["8"]["evidence"]),
        lambda c: c["1"].update(c["2-repaired"] | {"id": "1"}),
        lambda c: c["1"].pop("digest"),
    ],
)
def test_an_edit_that_still_replays_fails_by_its_digest(edited, change, capsys):
    assert main(["recheck", str(edited(change))]) == 1
    assert "changed after the audit" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": 1, "claims": [{"id": "1", "pa', "truncated"),
        (b"", "truncated"),
        (b"\xff\xfe\x00", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[1, 2]", "not a lemmacheck report"),
        (b'{"format": "1", "claims": []}', "not a lemmacheck report"),
        (b'{"format": 1, "claims": []}', "not a lemmacheck report"),
        (b'{"format": 1, "claims": [{"id": "1"}]}', "has no paper"),
        (b'{"format": 1, "claims": [7]}', "has no id"),
        (b'{"format": 2, "results": {}}', "newer"),
        (None, "cannot read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_report_gets_status_2(content, message, tmp_path, capsys):
    path = tmp_path / "report.json"
    if content is not None:
        path.write_bytes(content)
    assert main(["recheck", str(path)]) == 2
    assert message in capsys.readouterr().err


def test_slices_print_as_slices_and_their_stored_spelling_still_holds():
    A = MatrixSymbol("A", 3, 3)
    (condition,) = check(A[:2, :], A[:2, :], less(A[0, 1], 2 * A[2, 2])).conditions
    assert str(condition) == "A[0, 1] < 2*A[2, 2]"
    assert _with_slices_as_products(condition) == "I[:, 0]'*A*I[:, 1] < 2*I[:, 2]'*A*I[:, 2]"
