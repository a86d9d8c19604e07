import json
from pathlib import Path

from verify.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "kalman_audit.py"


def test_only_the_planted_slip_is_refuted(tmp_path, capsys):
    assert main(["audit", str(EXAMPLE), "--out", str(tmp_path)]) == 1
    claims = json.loads((tmp_path / "report.json").read_bytes())["claims"]
    assert {c["id"]: c["verdict"] for c in claims if c["verdict"] != "proved"} == {"5": "refuted"}
    assert "counterexample" in capsys.readouterr().out
    assert main(["recheck", str(tmp_path / "report.json")]) == 0
