"""Claims about an unknown convex or smooth function, and others that need a sum of squares."""

import pytest

from tests.verify.textbook.optimisation import FALSE, TRUE
from verify import check

BEYOND_THE_SEARCH = {"two-sided descent lemma", "sharp contraction"}


@pytest.mark.parametrize("name", [name for name in TRUE if name not in BEYOND_THE_SEARCH])
def test_a_true_claim_is_proved(name):
    claim, *hypotheses = TRUE[name]
    assert check(claim, assuming=hypotheses).verdict == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_refuted(name):
    claim, *hypotheses = FALSE[name]
    assert check(claim, assuming=hypotheses).verdict == "refuted"
