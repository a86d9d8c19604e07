"""Labelled claims get the right verdict."""

import pytest

from benchmarks.matrix_claims import cases
from derivations import Gradient
from tests.verify.textbook import CLAIMS
from verify import check

CORPUS = {
    case.name: (case.truth, case.lhs, case.rhs, case.assuming)
    if case.kind == "identity"
    else (case.truth, Gradient(case.f, case.X), case.expected, case.assuming)
    for case in cases()
}
# True for a singular B too, which needs an argument by continuity.
BEYOND_THE_RULES = {"bfgs_determinant"}


@pytest.mark.parametrize("name", CORPUS | CLAIMS)
def test_verdict(name):
    truth, lhs, rhs, hypotheses = (CORPUS | CLAIMS)[name]
    right = "undecided" if name in BEYOND_THE_RULES else "proved" if truth else "refuted"
    assert check(lhs, rhs, hypotheses).verdict == right
