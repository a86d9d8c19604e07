"""What plain `pytest` does besides testing, seen in a copy of the tree with two tiny papers."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CLAIM_TESTS = Path("tests", "verify", "papers", "test_claims.py")
TINY_PAPER = """
from sympy import MatrixSymbol, Symbol, Trace
from verify import Claim

A, B = (MatrixSymbol(name, Symbol("n"), Symbol("n")) for name in "AB")
CLAIMS = [
    Claim(["lemma-1", "A15"], Trace(A * B), Trace(B * A)),
    Claim("8.2", A * B, B * A, expect="refuted"),
]
"""


def run_pytest(tree, *arguments, status=0):
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    environment = {key: value for key, value in os.environ.items() if "PYTEST" not in key}
    done = subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout.splitlines()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def full_run(tmp_path_factory):
    """The copy, and what pytest printed there under xdist, with the kernels deleted."""
    pytest.importorskip("xdist")
    tree = tmp_path_factory.mktemp("a copy").resolve()
    for package in ("derivations", "solvers", "verify"):
        shutil.copytree(ROOT / package, tree / package, ignore=shutil.ignore_patterns("generated"))
    (tree / CLAIM_TESTS).parent.mkdir(parents=True)
    for file in ("conftest.py", "pyproject.toml", CLAIM_TESTS):
        shutil.copy(ROOT / file, tree / file)
    for paper in (tree / "verify" / "papers").glob("*/__init__.py"):
        paper.write_text(TINY_PAPER, encoding="utf-8")
    return tree, run_pytest(tree, "-n", "2", "-k", "not figures")


def test_a_full_run_restores_the_kernels_audits_and_reports(full_run):
    tree, lines = full_run
    kernels = contents(ROOT / "solvers" / "generated")
    assert contents(tree / "solvers" / "generated") == kernels
    assert sum(line.startswith("regenerated: ") for line in lines) == len(kernels)
    assert contents(tree / "reports").keys() == {
        "index.html",
        "report.json",
        "contraction-audit.md",
        "contraction-errata.html",
        "linear-networks-audit.md",
        "linear-networks-errata.html",
    }
    assert lines[-6:-4] == ["linear-networks: 1 proved, 1 refuted", "  refuted  8.2: A*B = B*A"]
    assert lines[-2] == f"Report: {tree / 'reports' / 'index.html'}"
    assert lines[-1].startswith("5 passed")


def test_a_label_selects_its_claim_and_leaves_the_full_report(full_run):
    tree, _ = full_run
    before = contents(tree / "reports")
    lines = run_pytest(tree, "-k", "A15")
    assert lines[-1].startswith("2 passed")
    assert contents(tree / "reports") == before
    claims = json.loads((tree / "reports" / "partial" / "report.json").read_bytes())["claims"]
    assert [claim["id"] for claim in claims] == ["lemma-1", "lemma-1"]


def test_only_a_missing_extra_is_skipped_and_with_the_reason(tmp_path):
    hooks = "pytest_pycollect_makemodule", "pytest_runtest_call"
    files = {
        "conftest.py": f"import runpy, sys\nours = runpy.run_path({str(ROOT / 'conftest.py')!r})\n"
        f"globals().update({{hook: ours[hook] for hook in {hooks}}})\nsys.modules['pandas'] = None",
        "test_whole.py": "import pandas",
        "test_some.py": "def test_frame(): import pandas\ndef test_typo(): import pandaz",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    lines = run_pytest(tmp_path, "-rs", status=1)
    assert lines[-1].startswith("1 failed, 2 skipped")
    assert sum(line.endswith('needs pandas: pip install -e ".[test]"') for line in lines) == 2
