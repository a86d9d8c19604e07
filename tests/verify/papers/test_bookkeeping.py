"""Each audit states a printed result once, and accounts for all that it refutes."""

from collections import Counter

import pytest

from verify import Verdict
from verify.audit.paper import BUILT_IN, load_paper


@pytest.fixture(params=BUILT_IN)
def claims(request):
    """Loading refuses a repeated id, and a reference to an id that does not exist."""
    return load_paper(request.param).claims


def test_no_label_is_covered_twice(claims):
    covered = Counter(label for claim in claims for label in claim.labels)
    assert [label for label, count in covered.items() if count > 1] == []


def test_every_refuted_result_has_a_repair_or_says_why_not(claims):
    sound = (Verdict.PROVED, Verdict.CERTIFIED, Verdict.TESTED)
    repaired = {claim.repairs for claim in claims if claim.expect in sound}
    refuted = [claim for claim in claims if claim.expect == Verdict.REFUTED and claim.labels]
    assert refuted
    assert [claim.id for claim in refuted if claim.id not in repaired and not claim.no_repair] == []


def test_every_refuted_claim_has_a_finding_and_a_severity(claims):
    refuted = [claim for claim in claims if claim.expect == Verdict.REFUTED]
    assert [c.id for c in refuted if not (c.title and c.finding and c.severity)] == []


def test_repairs_and_steps_carry_no_label(claims):
    assert [claim.id for claim in claims if claim.labels and (claim.repairs or claim.step_of)] == []
