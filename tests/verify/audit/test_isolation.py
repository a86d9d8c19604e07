"""Each user's file has its own helpers, whatever they are named, and leaves nothing behind."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from verify.cli import main

ROOT = Path(__file__).parents[3]
HEADER = """
from sympy import *
from derivations import *
from verify import *
A, B = (MatrixSymbol(name, Symbol("n"), Symbol("n")) for name in "AB")
"""
RIGHT, WRONG = HEADER + "RHS = B.T * A.T\n", HEADER + "RHS = A.T * B.T\n"
CLAIM = "\nCLAIMS = [Claim('1', (A * B).T, RHS)]"
SCRIPT = "from sympy import Symbol\nfrom verify import Claim\nA = 1\nraise SystemExit('it ran')"
TAKEN = ["verify", "solvers", "derivations", "random"]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def verdicts():
    claims = json.loads(Path("reports/report.json").read_bytes())["claims"]
    return [(claim["paper"], claim["verdict"]) for claim in claims]


@pytest.mark.parametrize(
    ("helper", "use"),
    [
        ("helper.py", "from helper import *"),
        ("lib/helper.py", "from lib.helper import RHS"),
        ("helper.py", "def RHS():\n import helper\n return helper.RHS"),
        ("helper.py", "import importlib\nRHS = lambda: importlib.import_module('helper').RHS"),
        (
            "x/helper.py",
            "import sys\nsys.path.insert(0, __file__[:-4] + 'x')\nfrom helper import *",
        ),
        *((f"{name}.py", f"from {name} import RHS") for name in TAKEN),
        ("derivations.py", "from derivations import *"),
        ("solvers.py", "def RHS():\n import solvers\n return solvers.RHS"),
        ("solvers/__init__.py", "from solvers import RHS"),
        ("solvers/mine.py", "from solvers.mine import RHS"),
        ("verify/mine.py", "from verify import mine, Claim\nRHS = mine.RHS"),
        ("derivations/mine.py", "import derivations.mine\nRHS = derivations.mine.RHS"),
    ],
)
def test_two_papers_of_one_name_each_get_their_own_helper(helper, use):
    paper = HEADER + use + CLAIM
    write({f"a/{helper}": RIGHT, f"b/{helper}": WRONG, "a/p.py": paper, "b/p.py": paper})
    path = list(sys.path)
    assert main(["audit", "a/p.py", "b/p.py", "./a/p.py"]) == 1
    assert verdicts() == [("a-p", "proved"), ("b-p", "refuted")]
    assert sys.path == path
    assert "helper" not in sys.modules


@pytest.mark.parametrize("name", TAKEN)
def test_a_paper_may_have_the_name_of_a_module_that_it_imports(name):
    write({f"{name}.py": RIGHT + "import random\nrandom.Random(0)" + CLAIM})
    assert main(["audit", f"{name}.py"]) == 0


def test_tests_and_figures_import_late_and_stay_in_the_folder_that_their_paper_chose(tmp_path):
    paper = """
import os, sys
from matplotlib.figure import Figure
from verify import Claim
assert len(sys.argv) == 1
os.chdir(os.path.dirname(__file__))
def test():
    import helper
    assert open("name.txt").read() == helper.NAME
def draw():
    from drawing import NAME
    return Figure() if NAME == "a" else sys.exit(0)
CLAIMS, FIGURES = [Claim("1", test=test)], [("Nothing", draw)]
"""
    for name in "ab":
        write({f"{name}/{name}.py": paper, f"{name}/name.txt": name})
        write({f"{name}/{helper}.py": f"NAME = {name!r}" for helper in ("helper", "drawing")})
    assert main(["audit", "a/a.py", "b/b.py"]) == 1
    assert Path.cwd() == tmp_path
    assert verdicts() == [("a", "tested"), ("b", "tested")]
    page = Path("reports/index.html").read_text(encoding="utf-8")
    assert "b, figure 1: SystemExit" in page
    assert "a, figure 1" not in page


def test_a_neighbour_hides_no_library_even_if_the_paper_puts_its_folder_first(monkeypatch):
    monkeypatch.delitem(sys.modules, "this", raising=False)  # a module that is not yet loaded
    first = "import os, sys\nsys.path.insert(0, os.path.dirname(__file__))\n"
    write({"p.py": first + RIGHT + "__import__('this').s" + CLAIM, "this.py": SCRIPT})
    assert main(["audit", "p.py"]) == 0


def test_a_helper_is_read_anew_after_an_edit():
    for helper, status in (RIGHT, 0), (WRONG, 1):
        write({"p.py": "from helper import *" + CLAIM, "helper.py": helper})
        os.utime("helper.py", (0, 0))
        assert main(["audit", "p.py"]) == status


def test_a_setting_reaches_a_neighbour_with_a_taken_name():
    use = "import solvers\nsolvers.RHS = B.T * A.T\nRHS = solvers.get()"
    write({"p.py": HEADER + use + CLAIM, "solvers.py": WRONG + "def get(): return RHS"})
    assert main(["audit", "p.py"]) == 0


def start(*arguments):
    command = [sys.executable, "-m", "verify", "audit", *arguments]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "LOKY_MAX_CPU_COUNT": "2"}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def test_workers_ignore_scripts_in_the_working_folder_that_have_taken_names():
    write({f"{name}.py": SCRIPT for name in [*TAKEN[1:], "signal", "joblib"]})
    paper = HEADER + "from helper import RHS\nCLAIMS = [Claim(k, (A*B).T, RHS) for k in range(16)]"
    write({"p.py": paper, "helper.py": RIGHT, "b/verify.py": SCRIPT})
    write({"b/p.py": paper, "b/helper.py": WRONG})
    with start("p.py", "b/p.py") as command:
        assert "not as expected: 16 of 32" in command.stdout.read()
    assert [verdict for _, verdict in verdicts()] == ["proved"] * 16 + ["refuted"] * 16


@pytest.mark.skipif(os.name != "posix", reason="Windows ends a process without telling it")
def test_sigterm_leaves_no_worker_and_no_report():
    wait = "import os, time\ndef wait():\n print(os.getpid(), flush=True)\n time.sleep(60)\n"
    write({"p.py": HEADER + wait + "CLAIMS = [Claim(k, test=wait) for k in range(32)]"})
    with start("p.py") as command:
        worker = int(command.stdout.readline())
        command.terminate()
        command.communicate(timeout=30)  # The pipe closes only once every worker has ended.
    assert command.returncode == 128 + signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
    assert not Path("reports").exists()


@pytest.mark.parametrize("error", [RuntimeError, MemoryError, SystemExit])
def test_a_crash_exits_with_2(error, monkeypatch, capsys):
    def crash(*_):
        raise error(1)

    monkeypatch.setattr("verify.report.files.audit_as_html", crash)
    write({"p.py": RIGHT + CLAIM})
    assert main(["audit", "p.py"]) == 2
    assert f"lemmacheck: crashed: {error.__name__}" in capsys.readouterr().err
