import json
import runpy
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from derivations.problems import problem as problem_module
from tests.derivations.problems.models import MODELS
from verify import assert_properties
from verify.audit.declared import decide_claim
from verify.cli import main
from verify.problems.claims import claims_of
from verify.problems.differences import compare_with_differences
from verify.problems.kernels import check_problem

FILE = """
import sympy as sp
from derivations import Problem, norm
from verify import equal
n, d = sp.symbols("n d", integer=True, positive=True)
X, y, w = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)
total = equal(sp.OneMatrix(1, d) * w, 1)
PROBLEMS = {"Least <squares>": Problem(norm(X * w - y) ** 2, [w], [total], data=[y, X])}
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("model.py").write_text(FILE)
    return Path("model.py")


@pytest.mark.parametrize("name", [name for name in MODELS if name != "process"])
def test_every_derived_result_is_proved_and_every_function_agrees_with_mpmath(name):
    problem = MODELS[name]()
    assert {decide_claim(claim).verdict for claim in claims_of(name, problem)} == {"proved"}
    checks = check_problem(name, problem)
    assert {check.name for check in checks} >= {"at", "slopes", "product"}
    assert [check.name for check in checks if not check.passed] == []


def test_a_wrong_derivation_is_refuted():
    for claim in claims_of("", MODELS["factorisation"]()):
        assert decide_claim(replace(claim, rhs=2 * claim.rhs, via=())).verdict == "refuted"


@pytest.mark.parametrize("name", ["logistic", "process"])
def test_the_properties_hold(name):
    assert_properties(MODELS[name](), max_examples=4)


def test_wrong_code_fails_the_properties(monkeypatch):
    write = problem_module.module_source
    monkeypatch.setattr(
        problem_module, "module_source", lambda *given: write(*given).replace("2 * l", "2.001 * l")
    )
    with pytest.raises(AssertionError, match="slopes differs from its formula"):
        assert_properties(MODELS["poisson"](), max_examples=3)


def test_a_wrong_gradient_fails_the_differences():
    problem = MODELS["poisson"]()
    assert "agrees" in compare_with_differences(problem)
    problem.lagrangian *= 2
    with pytest.raises(AssertionError, match="is off by"):
        compare_with_differences(problem)


def test_a_file_of_problems_gets_claims_kernels_and_a_section(file, capsys):
    assert main(["audit", str(file)]) == 0
    assert "kernels: 6 of 6 agree" in capsys.readouterr().out
    claims = json.loads(Path("reports/report.json").read_bytes())["claims"]
    assert [claim["verdict"] for claim in claims] == ["proved"] * 3
    page = Path("reports/index.html").read_text(encoding="utf-8")
    assert '<section id="problems">' in page
    assert "Least <squares>" not in page


def test_regenerate_writes_a_module_and_follows_an_edit(file):
    command = ["regenerate", str(file), "--out", "out"]
    assert main([*command, "--check"]) == 1
    assert not Path("out").exists()
    assert (main(command), main([*command, "--check"])) == (0, 0)
    solve = runpy.run_path("out/least_squares.py")["solve"]
    assert solve([1, 2], [[1, 0], [0, 1]]).values[0] == pytest.approx([0, 1])
    Path("out/mine.py").write_text("kept")
    file.write_text(FILE.replace("Least <squares>", "other"))
    assert (main([*command, "--check"]), main(command)) == (1, 0)
    assert sorted(path.name for path in Path("out").glob("*.py")) == ["mine.py", "other.py"]


def test_regenerate_never_replaces_a_file_that_it_did_not_write(file, capsys):
    file.write_text(text := FILE.replace("Least <squares>", "model"))
    assert main(["regenerate", str(file), "--out", "."]) == 2
    assert "was not generated" in capsys.readouterr().err
    assert file.read_text() == text


@pytest.mark.parametrize("command", [["audit"], ["regenerate", "--out", "out"]])
def test_problems_that_are_no_mapping_are_refused(file, command, capsys):
    file.write_text(FILE + "PROBLEMS = list(PROBLEMS.values())")
    assert main([*command, str(file)]) == 2
    assert "PROBLEMS must map names" in capsys.readouterr().err
