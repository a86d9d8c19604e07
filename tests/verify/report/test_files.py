"""Writing a report loses neither a user's file nor another paper's evidence."""

import json
import os
import re
from pathlib import Path

import pytest

from verify.audit.earlier import FILE
from verify.cli import main

PAPER = "from sympy import Symbol\nfrom verify import Claim\nx = Symbol('x')\nCLAIMS = {}"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("reports").mkdir()


def audit(file, label="1", *options):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(PAPER.format(f"[Claim({label!r}, x + x, 2 * x)]"), encoding="utf-8")
    return main(["audit", file, *options])


def contents(folder="reports"):
    files = (path for path in Path(folder).iterdir() if path.is_file() and path.name != FILE)
    return {path.name: path.read_bytes() for path in files}


def labels():
    """The label of each report's one claim, by folder."""
    return {
        path.parent.as_posix(): json.loads(path.read_bytes())["claims"][0]["id"]
        for path in Path("reports").rglob("report.json")
    }


@pytest.fixture
def three_pages(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("verify.report.code_host.PAGE_BUDGET", -1)
        assert audit("p.py") == 0
    assert "p-audit-3.md" in contents()


@pytest.mark.parametrize("name", ["index.html", "report.json", "p-audit.md"])
@pytest.mark.parametrize("text", ["", '{"format": 1}', "# Audit: my notes\n\nOn lemmacheck."])
def test_a_users_file_stops_the_audit_and_is_named(name, text, capsys):
    Path("reports", name).write_text(text)
    assert audit("p.py") == 2
    assert f"{name} is in the way" in capsys.readouterr().err
    assert contents() == {name: text.encode()}


def test_a_users_file_in_place_of_a_later_page_stops_it_too(monkeypatch):
    monkeypatch.setattr("verify.report.code_host.PAGE_BUDGET", -1)
    Path("reports/p-audit-2.md").write_text("mine")
    assert audit("p.py") == 2
    assert contents() == {"p-audit-2.md": b"mine"}


@pytest.mark.parametrize("name", ["index.html", "p-audit.md"])
def test_notes_added_to_our_page_are_kept(name):
    assert audit("p.py") == 0
    with Path("reports", name).open("a") as page:
        page.write("My remark.")
    before = contents()
    assert audit("p.py", "2") == 2
    assert contents() == before


def test_of_the_pages_left_over_only_ours_are_deleted(three_pages):
    Path("reports/p-audit-2.md").write_text("mine")
    assert audit("p.py") == 0
    assert contents().keys() == {"index.html", "report.json", "p-audit.md", "p-audit-2.md"}


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [(rb"\n", b"\r\n"), (rb'\n<!-- Written by lemmacheck.*\n|, "file": "../p.py"', b"")],
    ids=["checked out on Windows", "written by 0.1.0"],
)
def test_a_report_is_still_ours(three_pages, pattern, replacement):
    for path in map(Path("reports").joinpath, contents()):
        changed, count = re.subn(pattern, replacement, path.read_bytes())
        path.write_bytes(changed)
        assert count
    assert audit("p.py", "2") == 0
    assert sorted(os.listdir("reports")) == [FILE, "index.html", "p-audit.md", "report.json"]


@pytest.mark.parametrize("second", ["q.py", "other/p.py"])
def test_a_second_paper_keeps_the_first_ones_report_whole(second):
    assert audit("p.py", "first") == 0
    first = contents()
    assert [audit(second, "second"), audit(second, "again")] == [0, 0]
    assert labels() == {"reports": "again", "reports/earlier/p": "first"}
    assert contents("reports/earlier/p") == first
    assert main(["recheck", "reports/earlier/p"]) == 0


def test_papers_of_one_name_that_take_turns_each_keep_their_last_report():
    for label, file in enumerate(["a/p.py", "b/p.py", "a/p.py", "b/p.py", "c/p.py"]):
        assert audit(file, label) == 0
    assert labels() == {"reports/earlier/p": "2", "reports/earlier/p-2": "3", "reports": "4"}


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_files_are_made_in_their_own_folder_with_its_permissions(monkeypatch):
    replace, moves = Path.replace, []
    monkeypatch.setattr(Path, "replace", lambda *move: (moves.append(move), replace(*move)))
    assert audit("p.py") == 0
    assert {path.parent for move in moves for path in move} == {Path("reports")}
    Path("reports/plain").touch()
    assert len({path.stat().st_mode for path in Path("reports").iterdir()}) == 1
