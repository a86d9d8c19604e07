from collections import Counter

from tests.verify import random_wide_claims
from tests.verify.random_claims import run_case
from tests.verify.vocabularies import Symbols


def test_exact_evaluation_contradicts_no_verdict():
    verdicts = Counter(map(run_case, range(150)))
    assert verdicts["proved"] > 75 and verdicts["refuted"] > 20


def test_numpy_contradicts_no_verdict_in_the_wider_vocabulary():
    verdicts = Counter(map(random_wide_claims.run_case, range(100)))
    assert verdicts["proved"] > 50 and verdicts["refuted"] > 20


def test_numpy_would_contradict_a_proof_of_most_slips():
    slips = [seed for seed in range(400) if random_wide_claims.claim(seed, Symbols())[1]]
    assert sum(map(random_wide_claims.holds_on_samples, slips)) < len(slips) / 4
