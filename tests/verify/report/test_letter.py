"""A finding, from its declaration to the terminal, report.json and the letter."""

import json
import re
import shutil
from pathlib import Path

import pytest

from verify import Claim
from verify.cli import main
from verify.report.findings import findings_of
from verify.report.mathml import as_mathml
from verify.report.page import errata_as_letter

PAPER = """from sympy import Symbol
from verify import Claim
x = Symbol("x")
OPEN_QUESTIONS = ["Is there more?"]
CLAIMS = [Claim("1", x + x, {} * x, expect="{}", severity="typo", finding="3 is <b>2</b>.")]
"""


def test_a_finding_is_reported_only_while_its_claim_is_refuted(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    letter, stored = Path("reports/p-errata.html"), Path("reports/report.json")
    Path("p.py").write_text(PAPER.format(3, "refuted"))
    assert [main(["audit", "p.py"]), main(["recheck", str(stored)])] == [0, 0]
    assert "  typo     1: 3 is <b>2</b>." in capsys.readouterr().out
    report = json.loads(stored.read_bytes())
    assert report["claims"][0]["severity"] == "typo"
    assert report["papers"][0]["open_questions"] == ["Is there more?"]
    assert "Is there more?" in Path("reports/index.html").read_text(encoding="utf-8")
    assert "3 is &lt;b&gt;2&lt;/b&gt;." in letter.read_text(encoding="utf-8")

    Path("p.py").write_text(PAPER.format(2, "proved"))
    assert main(["audit", "p.py"]) == 0
    assert not letter.exists()
    assert not {"severity", "finding"} & json.loads(stored.read_bytes())["claims"][0].keys()


def test_an_unknown_severity_is_refused():
    with pytest.raises(ValueError, match="severity must be one of main, local, gap, typo"):
        Claim("1", severity="grave")


def test_a_repair_is_printed_with_its_hypotheses(sample_audit):
    (findings,) = findings_of(sample_audit)
    repair, letter = findings.by_id["2-repaired"].typeset, errata_as_letter(findings)
    assert as_mathml(repair.conclusion) in letter
    *start, end = repair.hypotheses[-1]
    assert as_mathml([*start, f"{end}."]) in letter
    assert not re.search("<(script|img|svg|u)[ >]", letter)


@pytest.mark.skipif(not shutil.which("chromium"), reason="no `chromium` is on the PATH")
def test_each_works_letter_prints_on_one_page(audit):
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for findings in findings_of(audit):
            page.set_content(errata_as_letter(findings))
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
