"""Where the conventions on time and means would prove something false, nothing is proved."""

import pytest
from sympy import Max, Symbol, Trace, atan, exp, log, sqrt

from derivations import Path, RandomMatrix, Rate, Time, expectation
from verify import at_most, check, equal
from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import Node
from verify.proof.library import RULES

s, t, f = Symbol("s", real=True), Time("t"), Path("f", 1, 1)
miss = Trace(RandomMatrix("y", 1, 1)) - s


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        (at_most(f(-1), f(2)), [equal(f(t, 1), 1 / t**2)]),
        (at_most(f(0), f(2)), [equal(f(t, 1), 1 / (t**2 - 2) ** 2)]),
        (equal(f(0, 1), 0), [equal(f(t), 0), at_most(0, t), at_most(t, 0)]),
    ],
)
def test_nothing_is_proved_where_time_has_no_interval(claim, hypotheses):
    result = check(claim, None, hypotheses)
    assert result.verdict == "undecided" and "no interval" in result.reason


def test_a_pole_beyond_the_moments_does_no_harm():
    assert check(at_most(f(1), f(2)), None, equal(f(t, 1), 1 / t**2)).verdict == "proved"


@pytest.mark.parametrize(
    ("averaged", "slope"),
    [
        (Rate(abs(miss), s), 0),
        (Rate(Max(0, miss), s), 0),
        (miss / sqrt((miss**2).expand()), 0),
        (miss * exp(-log(miss**2) / 2, evaluate=False), 0),
        (atan(1 / miss), expectation(1 / (1 + miss**2))),
    ],
)
def test_a_derivative_does_not_pass_the_mean_of_what_jumps(averaged, slope):
    """Each equation fails for a Gaussian, by a multiple of its density at s."""
    result = check(Rate(expectation(averaged), s), slope)
    assert result.verdict == "undecided" and "may jump" in result.reason


def test_no_certificate_differentiates_the_mean_of_what_jumps():
    time = Node("time", "t")
    gap = Node("random", "y", *time.shape) - time
    with pytest.raises(Unsupported, match="may jump"):
        RULES["differentiate"](b.expect(gap * b.inverse(b.each("abs", gap))), time)


@pytest.mark.parametrize(
    ("averaged", "slope"),
    [(abs(miss), -miss / abs(miss)), (1 / (1 + miss**2), 2 * miss / (1 + miss**2) ** 2)],
)
def test_a_derivative_passes_the_mean_of_what_is_continuous(averaged, slope):
    assert check(Rate(expectation(averaged), s), expectation(slope)).verdict == "proved"
