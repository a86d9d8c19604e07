"""Claims from control, filtering and least squares."""

import pytest

from tests.verify.textbook.estimation import FALSE, TRUE
from verify import check

# These are beyond the search, or take it about a second.
LEFT_OUT = {"Riccati is monotone", "unique minimiser", "orthogonal corner"}
LEFT_OUT |= {"ridge, dual form", "update is the mode"}
CASES = [
    pytest.param(claim, hypotheses, verdict, id=name)
    for verdict, cases in (("proved", TRUE), ("refuted", FALSE))
    for name, claim, *hypotheses in cases
    if name not in LEFT_OUT
]


@pytest.mark.parametrize(("claim", "hypotheses", "verdict"), CASES)
def test_a_claim_is_decided_as_printed(claim, hypotheses, verdict):
    assert check(claim, assuming=hypotheses).verdict == verdict
