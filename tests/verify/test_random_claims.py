from collections import Counter

from tests.verify.random_claims import run_case


def test_exact_evaluation_contradicts_no_verdict():
    verdicts = Counter(map(run_case, range(150)))
    assert verdicts["proved"] > 75 and verdicts["refuted"] > 20
