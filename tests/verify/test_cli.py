import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from derivations import codegen
from verify.cli import main

ROOT = Path(__file__).parents[2]
PREAMBLE = """
import sys
from sympy import *
from verify import *
n, m = symbols("n m")
A, B, X = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("X", n, m)
true = Trace(A * B), Trace(B * A)
"""


@pytest.fixture
def paper(tmp_path, monkeypatch):
    """Writes paper.py into a new current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(body):
        Path("paper.py").write_text(PREAMBLE + body, encoding="utf-8")
        return "paper.py"

    return write


def claims_in(folder):
    return {c["id"]: c for c in json.loads(Path(folder, "report.json").read_bytes())["claims"]}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def test_the_terminal_ends_with_counts_refuted_claims_and_the_path(paper, capsys):
    file = paper("CLAIMS = [Claim(1, *true), Claim(2, A * B, B * A, expect='refuted')]")
    assert main(["audit", file]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "paper: 1 proved, 1 refuted",
        "  refuted  2: A*B = B*A",
        "Verdicts not as expected: 0 of 2",
        f"Report: {Path('reports', 'index.html')}",
    ]
    assert main(["recheck", "reports/report.json"]) == 0


def test_a_long_paper_is_shared_among_workers_and_keeps_its_order(paper):
    file = paper("CLAIMS = [Claim(k, *true, depends_on=k - 1, title=None) for k in range(1, 41)]")
    assert main(["audit", file]) == 0
    claims = claims_in("reports")
    assert list(claims) == [str(k) for k in range(1, 41)]
    assert claims["40"]["depends_on"] == ["39"]


def test_broken_claims_do_not_stop_the_others(paper, capsys):
    file = paper(
        "CLAIMS = [Claim('shapes', eye(2) * eye(3), A), Claim('typo', A, Bee, title='kept'),\n"
        "  Claim('late', sys.exit, A), Claim('steps', *true, steps=lambda: [1 / 0])]\n"
        "CLAIMS += [Claim(f'power {k}', A**k * A, A * A**k) for k in (2, 3)]"
    )
    assert main(["audit", file]) == 1
    claims = claims_in("reports")
    verdicts = [claim["verdict"] for claim in claims.values()]
    assert verdicts == ["undecided", "undecided", "undecided", "proved", "proved", "proved"]
    assert claims["typo"]["title"] == "kept"
    assert "'Bee' is not defined" in capsys.readouterr().out
    assert main(["recheck", "reports"]) == 0


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "must set CLAIMS"),
        ("CLAIMS = []", "at least one Claim"),
        ("CLAIMS = [true]", "CLAIMS[0] must be a Claim"),
        ("CLAIMS = [", "SyntaxError"),
        ("M = eye(2) * eye(3)", "paper.py, line 8: ShapeError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("CLAIMS = [Claim('1', *true, expect='true')]", "expect must be one of"),
        ("CLAIMS = [Claim('1', *true)] * 2", "two claims have the id '1'"),
        ("CLAIMS = [Claim('lemma-1', *true, depends_on=['lemma1'])]", "did you mean 'lemma-1'"),
        ("CLAIMS = [Claim(['1', 'A1'], *true), Claim(None, repairs='A1')]", "label of the claim"),
        ("CLAIMS = [Claim('1', *true, depends_on=['1'])]", "circle: 1 -> 1"),
        ("CLAIMS = [Claim('1', *true, repairs='1')]", "circle: 1 -> 1"),
        ("CLAIMS = [Claim(1, *true, step_of=2), Claim(2, *true, step_of=1)]", "circle"),
        ("CLAIMS = [Claim(1, *true, repairs=2), Claim(2, *true, step_of=1)]", "circle"),
        ("CLAIMS = [Claim('1', *true)]; FIGURES = [len]", "(caption, function)"),
        ("CLAIMS = [Claim('1', *true)]; NOTATION = {'G': 'A*B'}", "NOTATION"),
    ],
)
def test_an_unusable_paper_gets_status_2_and_no_report(paper, body, message, capsys):
    assert main(["audit", paper(body)]) == 2
    assert message in capsys.readouterr().err
    assert not Path("reports").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py"], "cannot read missing.py"),
        (["paper.pdf"], "neither a .tex, .md, .ipynb or .py file nor"),
        (["paper.py", "--only", "B16"], "did you mean 'B15'"),
        (["paper.py", "--out", "paper.py/report"], "not a writable folder"),
    ],
)
def test_bad_usage_gets_status_2(paper, arguments, message, capsys):
    paper("CLAIMS = [Claim('B15', *true)]")
    assert main(["audit", *arguments]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("committed_only", [False, True])
def test_a_partial_run_never_replaces_the_full_report(
    sample_file, sample_report, tmp_path, committed_only
):
    ignored = shutil.ignore_patterns("*.json", "*.html") if committed_only else None
    folder = shutil.copytree(sample_report, tmp_path / "reports", ignore=ignored)
    before = contents(folder)
    assert main(["audit", sample_file, "--out", str(folder), "--only", "A1", "--only", "2*"]) == 0
    assert contents(folder) == before
    assert list(claims_in(folder / "partial")) == ["1", "2", "2-repaired"]


def test_a_partial_run_takes_a_folder_that_has_no_full_report(sample_file, tmp_path):
    for label in ("1", "8"):
        assert main(["audit", sample_file, "--out", str(tmp_path), "--only", label]) == 0
        assert list(claims_in(tmp_path)) == [label]
        assert b"Only part of it was audited" in contents(tmp_path)["index.html"]


@pytest.mark.parametrize("moment", ["verify.audit.entry.decide_claim", "pathlib.Path.write_bytes"])
def test_an_interrupted_run_leaves_the_previous_report_whole(paper, monkeypatch, moment):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    assert main(["audit", paper("CLAIMS = [Claim('old', *true)]")]) == 0
    before = contents("reports")
    file = paper("CLAIMS = [Claim('new', *true)]")
    monkeypatch.setattr(moment, interrupt)
    assert main(["audit", file]) == 130
    assert contents("reports") == before
    assert len(os.listdir("reports")) == len(before)


def test_the_command_writes_only_its_report_and_survives_an_ascii_locale(paper, tmp_path):
    file = paper(
        "from matplotlib.figure import Figure\n"
        "FIGURES = [('Empty axes', lambda: Figure().subplots().figure), ('Bad', lambda: 1 / 0)]\n"
        "CLAIMS = [Claim('\u03b8', A * B, B * A, expect='refuted')]"
    )
    (home := tmp_path / "home").mkdir()
    environment = {"HOME": str(home), "TMPDIR": str(home), "PYTHONPATH": str(ROOT)}
    environment |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "verify", "audit", file]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    assert r"refuted  \u03b8" in done.stdout
    assert "figure 2: ZeroDivisionError" in done.stdout
    assert b"data:image/svg+xml" in contents("reports")["index.html"]
    written = sorted(path.name for path in tmp_path.rglob("*") if path.is_file())
    assert written == [
        ".lemmacheck-replay",
        "index.html",
        "paper-audit.md",
        "paper-errata.html",
        "paper.py",
        "report.json",
    ]


def test_regenerate_restores_an_edited_kernel_that_check_only_names(tmp_path, monkeypatch, capsys):
    scoped = partial(codegen.regenerate, only=["activations"], directory=tmp_path)
    monkeypatch.setattr(codegen, "regenerate", scoped)
    assert main(["regenerate"]) == 0
    kernel = tmp_path / "activations.py"
    kernel.write_bytes(kernel.read_bytes() + b"# edited\n")
    capsys.readouterr()
    assert main(["regenerate", "--check"]) == 1
    assert capsys.readouterr().out == f"differs from its formulas: {kernel}\n"
    assert [main(["regenerate"]), main(["regenerate", "--check"])] == [0, 0]


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert re.fullmatch(r"lemmacheck \d+\.\d+\.\d+\n", capsys.readouterr().out)
