from collections import Counter

import pytest

from tests.verify import random_wide_claims
from tests.verify.random_claims import run_case
from tests.verify.vocabularies import Symbols
from verify import check


def test_exact_evaluation_contradicts_no_verdict():
    verdicts = Counter(map(run_case, range(150)))
    assert verdicts["proved"] > 75 and verdicts["refuted"] > 20


def test_numpy_contradicts_no_verdict_in_the_wider_vocabulary():
    verdicts = Counter(map(random_wide_claims.run_case, range(100)))
    assert verdicts["proved"] > 50 and verdicts["refuted"] > 20


@pytest.mark.parametrize("seed", range(1, 40, 2))
def test_numpy_would_contradict_a_proof_of_what_is_refuted(seed):
    symbols = Symbols()
    statement, _ = random_wide_claims.claim(seed, symbols)
    is_true = check(statement, assuming=symbols.hypotheses).verdict == "proved"
    assert random_wide_claims.holds_on_samples(seed) == is_true
