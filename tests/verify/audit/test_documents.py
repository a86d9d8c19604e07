"""`lemmacheck audit` on a paper's own source: the terminal, report.json, the page and Markdown."""

import json
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from verify.audit import documents, workers
from verify.cli import main

EXAMPLE = Path(__file__).parents[3] / "examples" / "ridge.tex"
SQUARE = "Let $A, B \\in \\mathbb{R}^{n \\times n}$. Then\n"
TRUE = "$$(A B)^\\top = B^\\top A^\\top$$\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def audit(text, *options, name="notes.md"):
    Path(name).write_text(text, encoding="utf-8")
    return main(["audit", name, *options]), stored()


def stored(folder="reports"):
    return json.loads(Path(folder, "report.json").read_bytes())


def test_the_example_has_one_slip_and_its_repair_can_be_pasted(capsys):
    text = EXAMPLE.read_text(encoding="utf-8")
    status, report = audit(text, name="ridge.tex")
    steps = report["claims"]
    assert status == 1
    assert [claim["verdict"] for claim in steps] == ["proved"] * 4 + ["refuted"]
    slip = steps[-1]
    assert slip["location"] == {"file": "ridge.tex", "line": 37}
    assert slip["labels"] == ["eq:fitted", "7"]
    assert [d["status"] for d in report["papers"][0]["displays"]] == [
        "checked",
        "checked",
        "definition",
        "checked",
    ]
    assert 28 in [source["location"]["line"] for source in steps[2]["used"] + steps[3]["used"]]
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "ridge.tex:37: refuted: equation (7) does not hold"
    assert lines[3].index("^") == lines[2].index("+")
    assert main(["recheck", "reports"]) == 0

    printed, repaired = (slip[key].partition("=")[2].strip() for key in ("latex", "repair_latex"))
    status, report = audit(text.replace(printed, repaired), "--only", "7", name="ridge.tex")
    assert status == 0
    assert [claim["verdict"] for claim in stored("reports/partial")["claims"]] == ["proved"]


def test_a_repair_keeps_the_authors_macros_and_brackets():
    typed = r"\bigl( A + \tfrac12 B \bigr)\T A = A\T A - \tfrac12 B\T A"
    _, report = audit(rf"\def\T{{^\mathsf{{T}}}} {SQUARE} \[ {typed} \]", name="paper.tex")
    assert report["claims"][0]["repair_latex"] == typed.replace(" - ", " + ")


def test_sympy_is_not_imported():
    Path("notes.md").write_text(SQUARE + TRUE.replace("= B", "= -B"), encoding="utf-8")
    script = "import sys, verify.cli as c; print(c.main(['audit', 'notes.md']), *sys.modules)"
    last = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1]
    assert last.startswith("1 ")
    assert "sympy" not in last.split()


def test_what_was_not_read_is_never_called_correct(capsys):
    status, report = audit("Thus \\[ \\oint_C f = \\weird g \\] \\input{absent}", name="paper.tex")
    (paper,) = report["papers"]
    assert (status, report["claims"]) == (0, [])
    assert [display["status"] for display in paper["displays"]] == ["not read"]
    assert "absent" in paper["gaps"][0]["reason"]
    assert "paper.tex:1: not read: " in capsys.readouterr().out
    for name in ("index.html", "paper-audit.md"):
        assert "it decided no step" in Path("reports", name).read_text(encoding="utf-8")
    assert main(["recheck", "reports"]) == 0
    assert audit(SQUARE + TRUE, name="paper.tex")[0] == 0  # The empty report is ours to replace.


def test_given_settles_a_step_and_is_recorded():
    text = SQUARE + "$$(A + B)^2 = A^2 + 2 A B + B^2$$"
    status, report = audit(text, "--given", "A B = B A")
    (claim,) = report["claims"]
    assert (status, claim["verdict"]) == (0, "proved")
    assert {"location": None, "latex": "A B = B A"} in claim["used"]
    assert report["papers"][0]["given"] == ["A B = B A"]
    assert main(["audit", "--given", "A B = B A", "notes.md"]) == 0
    assert stored() == report


def test_a_notebook_step_has_its_cell():
    cells = [{"cell_type": "markdown", "source": text} for text in (SQUARE, "\n" + TRUE)]
    _, report = audit(json.dumps({"cells": cells}), name="book.ipynb")
    assert report["claims"][0]["location"] == {"file": "book.ipynb", "line": 2, "cell": 2}


def test_a_moved_location_fails_the_recheck():
    _, report = audit(SQUARE + TRUE)
    report["claims"][0]["location"]["line"] += 1
    Path("edited.json").write_text(json.dumps(report), encoding="utf-8")
    assert main(["recheck", "edited.json"]) == 1


def test_workers_give_the_same_report(monkeypatch):
    text = SQUARE + "".join(f"\nThus\n$$({k} A)^\\top = {k} A^\\top$$\n" for k in range(2, 14))
    _, alone = audit(text)
    shutil.rmtree("reports")
    monkeypatch.setattr(workers, "_SECONDS_TO_START", 1e-9)
    assert audit(text)[1] == alone
    assert len(alone["claims"]) == 12


def test_an_error_in_one_step_stops_no_other(monkeypatch):
    decide = documents.decide_step
    monkeypatch.setattr(documents, "decide_step", lambda s: decide(s) if s.number else 1 / 0)
    _, report = audit(SQUARE + TRUE + "\nThus\n$$(2 A)^\\top = 2 A^\\top \\tag{1}$$")
    assert [claim["verdict"] for claim in report["claims"]] == ["undecided", "proved"]


def test_the_source_stays_text(capsys):
    markup = "</pre><img src=x>```\x1b[2J"
    text = f"\\title{{{markup}}}\\section{{{markup}}} \\[ a = b {markup} \\label{{{markup}}} \\]"
    audit(text + f"\\input{{{markup}}}", "--given", markup, name="paper.tex")
    tags = []
    page = HTMLParser()
    page.handle_starttag = lambda tag, _: tags.append(tag)
    page.feed(Path("reports/index.html").read_text(encoding="utf-8"))
    assert "pre" in tags
    assert "img" not in tags
    assert "\x1b" not in capsys.readouterr().out
    markdown = Path("reports/paper-audit.md").read_text(encoding="utf-8")
    before, _, after = markdown.split("\n````latex\n")[0], *markdown.split("\n````\n")
    assert "<img" not in "".join(
        line for line in (before + after).split("\n") if "````" not in line
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.tex"], "cannot read absent.tex"),
        (["notes.md", "contraction"], "apart from files of claims"),
        (["contraction", "--given", "A = B"], "--given needs a paper's source"),
        (["notes.md", "--only", "notes.md:3"], "did you mean 'notes.md:2'"),
    ],
)
def test_bad_usage_gets_status_2(arguments, message, capsys):
    Path("notes.md").write_text(SQUARE + TRUE, encoding="utf-8")
    assert main(["audit", *arguments]) == 2
    assert message in capsys.readouterr().err
