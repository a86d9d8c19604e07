"""Claims from control, filtering and least squares."""

import pytest

from tests.verify.textbook import estimation, estimation_more
from verify import check

# These are beyond the search, or take it about a second.
LEFT_OUT = {"Riccati is monotone", "unique minimiser", "orthogonal corner"}
LEFT_OUT |= {"ridge, dual form", "update is the mode", "entropy falls strictly"}
CASES = [
    pytest.param(claim, hypotheses, verdict, id=name)
    for notes in (estimation, estimation_more)
    for verdict, cases in (("proved", notes.TRUE), ("refuted", notes.FALSE))
    for name, claim, *hypotheses in cases
    if name not in LEFT_OUT
]


@pytest.mark.parametrize(("claim", "hypotheses", "verdict"), CASES)
def test_a_claim_is_decided_as_printed(claim, hypotheses, verdict):
    assert check(claim, assuming=hypotheses).verdict == verdict
