"""The manual says how much a `proved` rests on, and every rule of format 1 can still be cited."""

import re
from pathlib import Path

import pytest

from verify.proof.checker.axioms import AXIOMS
from verify.proof.library import RULES

ROOT = Path(__file__).parents[3]
FOLDERS = "proof/checker", "language", "read/sympy"
FILES = "relations.py", "conditions.py", "checking.py", "decide.py"
FILES += "read/ambiguities.py", "read/powers.py"


def test_the_manual_counts_the_axioms_and_the_lines():
    manual = (ROOT / "docs/verdicts.md").read_text(encoding="utf-8")
    axioms, lines = re.search(
        r"rests on (\d+) axioms, and on about ([\d,]+) lines", manual
    ).groups()
    paths = [path for folder in FOLDERS for path in (ROOT / "verify" / folder).rglob("*.py")]
    paths += [ROOT / "verify" / name for name in FILES]
    counted = sum(len(path.read_bytes().splitlines()) for path in paths)
    assert int(axioms) == len(AXIOMS)
    assert int(lines.replace(",", "")) == pytest.approx(counted, rel=0.1)


def test_every_rule_of_format_1_keeps_its_name_and_its_terms():
    listed = Path(__file__).with_name("format-1-rules.txt").read_text(encoding="ascii")
    released = {name: tuple(shapes) for name, *shapes in map(str.split, listed.splitlines())}
    assert len(released) == 183
    assert {name: RULES[name].shapes for name in released} == released
