"""Labelled claims get the right verdict."""

import pytest

from benchmarks import wide_claims
from benchmarks.claims import as_claim
from benchmarks.matrix_claims import cases
from tests.verify.textbook.identities import CLAIMS as TEXTBOOK
from verify import check

CLAIMS = {case.name: (case.truth, *as_claim(case)) for case in cases()} | TEXTBOOK
BEYOND_THE_SEARCH = {"algebra: normal projector"}


@pytest.mark.parametrize("name", CLAIMS)
def test_verdict(name):
    truth, lhs, rhs, hypotheses = CLAIMS[name]
    allowed = {"proved" if truth else "refuted"}
    if name in BEYOND_THE_SEARCH:
        allowed.add("undecided")
    assert check(lhs, rhs, hypotheses).verdict in allowed


@pytest.mark.parametrize("case", wide_claims.CASES, ids=lambda case: case[0])
def test_verdict_in_the_wider_vocabulary(case):
    _, _, truth, build = case
    statement, assuming = build()
    assert check(statement, assuming=assuming).verdict == ("proved" if truth else "refuted")
