import json
import pickle
from dataclasses import replace
from pathlib import Path

import joblib
import pytest

from verify.audit import documents, earlier, run
from verify.audit.fingerprint import installation
from verify.audit.paper import load_papers
from verify.cli import main
from verify.report.stored import claim_as_json, digest
from verify.verdict import Verdict

HEAD = """
from sympy import MatrixSymbol, Symbol, Trace
from verify import Claim, Witness, symmetric

n = Symbol("n")
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
"""
CLAIMS = (
    HEAD
    + r"""
NOTATION = {"G": lambda: A * B}
CLAIMS = [
    Claim("true", Trace(A * B), lambda: Trace(B * A)),
    Claim("false", (A * B).T, A.T * B.T, expect="refuted"),
    Claim("given", A.T, A, assuming=[symmetric(A)]),
    Claim("latex", r"(AB)^\top = B^\top A^\top"),
    Claim("instance", Trace(A), 5, instance=True, witness=Witness({A: [[1, 2], [3, 4]]})),
    Claim("words", test=lambda: True),
]
"""
)
NOTES = r"""Let $A, B \in \mathbb{R}^{n \times n}$.

Let $C = A + B$. Then
$$C^\top = A^\top + B^\top$$

Transposing gives
$$(A B C)^\top = C^\top (A B)^\top = C^\top A^\top B^\top$$

Suppose that $P = Q$ if the weather is fine. It follows that
$$P A = Q A$$
"""


@pytest.fixture(autouse=True)
def decided(monkeypatch, tmp_path):
    """The claims and the steps that are decided, and not replayed."""
    names, claim, step = [], run.audit_claim, documents.decide_step
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "audit_claim", lambda *a: names.append(a[1].id) or claim(*a))
    monkeypatch.setattr(documents, "decide_step", lambda s: names.append(s.latex) or step(s))
    monkeypatch.setattr("verify.audit.workers._SECONDS_TO_START", 1e9)
    return names


def audit(name, text, decided, out="out"):
    Path(name).write_text(text)
    decided.clear()
    status = main(["audit", name, "--out", out])
    return status, {path.name: path.read_bytes() for path in Path(out).iterdir()}


@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("", "", []),
        ("Trace(B * A)", "Trace(B * A.T)", ["true"]),
        ("[symmetric(A)]", "[symmetric(B)]", ["given"]),
        (r"B^\top A^\top", r"A^\top B^\top", ["latex"]),
        ("[3, 4]", "[3, 5]", ["instance"]),
        ('expect="refuted"', 'title="Order"', ["false"]),
        ('"G"', '"H"', ["true", "false", "given", "latex", "instance"]),
    ],
)
def test_only_edited_claims_and_tests_are_decided_again(decided, old, new, again):
    audit("p.py", CLAIMS, decided)
    second = audit("p.py", CLAIMS.replace(old, new), decided)
    assert decided == [*again, "words"]
    assert second == audit("p.py", CLAIMS.replace(old, new), decided, "new")


@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("Let $A, B", "A line more.\n\nLet $A, B", []),
        (r"= A^\top + B", "= A + B", [r"C^\top = A + B^\top"]),
        ("$C = A + B$", "$C = A - B$", [r"C^\top = A^\top + B^\top"]),
    ],
)
def test_steps_are_decided_again_if_they_or_their_context_changed(decided, old, new, again):
    audit("p.md", NOTES, decided)
    second = audit("p.md", NOTES.replace(old, new), decided)
    assert decided[:1] == again
    assert second == audit("p.md", NOTES.replace(old, new), decided, "new")


def test_an_undecided_claim_is_kept_until_it_has_a_test(decided):
    text = HEAD + "CLAIMS = [Claim('1', Trace(A), 1, [symmetric(A), Trace(A * A) < 0], test=None)]"
    assert audit("p.py", text, decided)[0] == audit("p.py", text, decided)[0] == 1
    assert not decided
    audit("p.py", text.replace("None", "lambda: True"), decided)
    assert decided == ["1"]


def test_a_claim_with_a_new_dummy_is_unchanged(decided):
    text = HEAD + "import sympy\nx = sympy.Dummy('x')\nCLAIMS = [Claim('1', x + x, 2 * x)]"
    assert audit("p.py", text, decided) == audit("p.py", text, decided)
    assert not decided


def test_a_cited_line_moves_with_the_text(decided):
    text = r"Let $A, B, C \in \mathbb{R}^{n \times n}$. We might wonder whether $A = B$."
    text += "\n\nHence\n$$A C = B C$$"
    first, moved = audit("p.md", text, decided), audit("p.md", "\n\n" + text, decided)
    assert not decided
    assert b"(p.md:1)" in first[1]["report.json"]
    assert moved == audit("p.md", "\n\n" + text, decided, "new")


def test_a_built_in_claim_is_replayed(decided):
    for _ in range(2):
        assert main(["audit", "--only", "A15"]) == 0
    assert decided == ["A15"]


def test_a_forged_report_changes_nothing(decided):
    first = audit("p.py", CLAIMS, decided)
    report = json.loads(first[1]["report.json"])
    for claim in report["claims"]:
        claim.update(verdict="undecided", evidence={"kind": "none", "reason": ""})
        claim["digest"] = digest(claim)
    Path("out/report.json").write_text(json.dumps(report))
    assert audit("p.py", CLAIMS, decided) == first


@pytest.mark.parametrize("how", ["cut", "another installation", "wrong evidence"])
def test_a_bad_file_costs_only_time(decided, how):
    first = audit("p.py", CLAIMS, decided)
    kept, file = earlier.read_earlier(Path("out"), installation()), Path("out", earlier.FILE)
    true, false = kept.entries[:2]
    if how == "cut":
        file.write_bytes(file.read_bytes()[:-9])
    elif how == "another installation":
        kept.entries[1] = replace(false, verdict=Verdict.UNDECIDED, evidence={"kind": "none"})
        file.write_bytes(earlier.sealed(kept, b"another"))
    else:
        kept.entries[1] = replace(false, verdict=Verdict.PROVED, evidence=true.evidence)
        file.write_bytes(earlier.sealed(kept, installation()))
    assert audit("p.py", CLAIMS, decided) == first
    assert "false" in decided


def test_the_file_holds_only_plain_data(tmp_path):
    (tmp_path / "other").write_bytes(pickle.dumps(Path("x")))
    with (tmp_path / "other").open("rb") as file, pytest.raises(pickle.UnpicklingError):
        earlier._Reader(file).load()


def test_an_audit_runs_on_a_dask_cluster():
    from distributed import Client, LocalCluster

    Path("p.py").write_text(HEAD + "CLAIMS = [Claim(k, (k * A).T, k * A.T) for k in range(2, 34)]")
    cluster = LocalCluster(
        n_workers=1, threads_per_worker=2, processes=False, protocol="tcp", host="127.0.0.1",
        dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False},
    )  # fmt: skip
    with cluster, Client(cluster) as client, joblib.parallel_config("dask"):
        assert main(["audit", "p.py"]) == 0
        assert client.run(lambda dask_worker: dask_worker.state.executed_count).popitem()[1] > 0
    with joblib.parallel_config("sequential"):
        alone = run.run_audit(load_papers(["p.py"]))
    stored = json.loads(Path("reports/report.json").read_bytes())["claims"]
    assert [c["digest"] for c in stored] == [claim_as_json(e)["digest"] for e in alone.entries]
