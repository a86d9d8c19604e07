import json
from pathlib import Path

from verify.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "gradient_descent.py"


def test_only_the_planted_slip_is_refuted_and_its_function_is_replayed(tmp_path):
    assert main(["audit", str(EXAMPLE), "--out", str(tmp_path)]) == 1
    stored = tmp_path / "report.json"
    claims = json.loads(stored.read_bytes())["claims"]
    assert {c["id"]: c["verdict"] for c in claims if c["verdict"] != "proved"} == {"5": "refuted"}
    assert "f(u) = f[level]" in (tmp_path / "index.html").read_text(encoding="utf-8")
    assert main(["recheck", str(stored)]) == 0
