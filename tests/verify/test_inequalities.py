"""Labelled inequalities get the right verdict, and random ones no wrong proof."""

from collections import Counter

import pytest

from tests.verify.random_inequalities import fate
from tests.verify.textbook import applied_inequalities, inequalities
from verify import check

CLAIMS = {
    f"{topic.__name__}: {name}": (truth, claim, hypotheses)
    for topic in (*inequalities.TOPICS, *applied_inequalities.TOPICS)
    for name, truth, claim, *hypotheses in topic()
}


@pytest.mark.parametrize("name", CLAIMS)
def test_verdict(name):
    truth, claim, hypotheses = CLAIMS[name]
    assert check(claim, assuming=hypotheses).verdict == ("proved" if truth else "refuted")


def test_no_random_inequality_is_proved_and_false():
    assert Counter(map(fate, range(30)))["proved"] >= 5
