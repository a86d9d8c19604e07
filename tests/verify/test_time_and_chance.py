"""Claims on exponentials, paths and moments get the right verdict, or say why they get none."""

import pytest
from sympy import Eq, Function
from sympy.stats import Expectation, Normal

from tests.verify.textbook.time_and_chance import (
    CLAIMS,
    A,
    L,
    P,
    f,
    g,
    linear,
    onwards,
    s,
    state,
    t,
    x,
    z,
)
from verify import Witness, at_most, check, equal, less, orthogonal, skew_symmetric
from verify.proof.search import find_proof
from verify.read.sympy.statements import Translator
from verify.witness import instances, replay
from verify.witness.errors import NotAnInstance
from verify.witness.evaluation.examination import check_instance

# These are false, but none of the forms that the search gives to paths or matrices shows it.
NOT_REFUTED = {
    "expm: injective",
    "path: frame, symmetric",
    "path: varying rate",
    "path: stays symmetric",
}


@pytest.mark.parametrize("name", CLAIMS)
def test_verdict(name):
    truth, claim, *hypotheses = CLAIMS[name]
    if name in NOT_REFUTED:
        assert not find_proof(Translator(claim, None, hypotheses).proposition).certificate
    else:
        assert check(claim, None, hypotheses).verdict == ("proved" if truth else "refuted")


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        (equal(z(t, 4), A**4 * z(t)), [linear]),
        (equal(f(t, 3), -f(t, 1)), [equal(f(t, 1), g(t)), equal(g(t).diff(t), -f(t))]),
        (skew_symmetric(L(t)), [equal(P(t, 1), L(t) * P(t)), orthogonal(P(t))]),
        (equal(A * z(t), 0), [linear, equal(z(t, 1), 0)]),
        (equal(z(t, 2), 0), [equal(z(t, 1), z(t, 1) + z(t, 2))]),
        (equal(state(t, 1), 0), [equal(z(t, 1), state(t)), equal(z(t, 2), 0)]),
        (at_most(f(t), f(2 * t)), [at_most(0, f(t, 1)), onwards]),
    ],
)
def test_no_form_of_path_refutes_a_true_claim(claim, hypotheses):
    proposition = Translator(claim, None, hypotheses).proposition
    for instance in instances(proposition, 4):
        assert check_instance(proposition, instance)[0] is not False


def test_a_taylor_polynomial_is_named_as_one_and_replays_only_as_one():
    result = check(f(t, 2), f(t) ** 3, equal(f(t, 1), f(t) ** 2))
    stored = result.counterexample.to_json()
    assert "Taylor polynomial" in str(result.counterexample)
    assert replay(result.proposition, stored) is False
    with pytest.raises(NotAnInstance):
        replay(result.proposition, stored | {"taylor": False})
    with pytest.raises(NotAnInstance, match="only at one time"):
        replay(Translator(f(t), f(0), equal(f(t, 1), f(t) ** 2)).proposition, stored)


def test_a_witness_has_to_solve_the_ode_at_all_times():
    with pytest.raises(NotAnInstance):
        check(f(t), f(0), equal(f(t, 1), f(t)), witness=Witness({"f": [[1 + t]], t: 0}))


@pytest.mark.parametrize(
    ("claim", "hypothesis"),
    [
        (equal(z(s), z(0)), equal(z(s, 1), 0)),
        (equal(z(s, 2), A**2 * z(s)), equal(z(s, 1), A * z(s))),
        (Eq(g(s), g(0)), Eq(g(s).diff(s), 0)),
    ],
)
def test_an_ode_in_a_plain_symbol_is_not_refuted_but_asks_for_a_time(claim, hypothesis):
    result = check(claim, None, hypothesis)
    assert result.verdict == "undecided" and 'Time("s")' in result.reason


def test_a_hypothesis_at_one_point_still_refutes_a_claim_about_that_point():
    assert check(g(s), 0, Eq(g(s).diff(s), 0)).verdict == "refuted"


def test_what_cannot_be_read_is_refused_by_name():
    assert "distribution of N" in check(Expectation(Normal("N", 0, 1) ** 2), 1).reason
    assert "function of time" in check(x.applyfunc(Function("g")), g(t) * x).reason
    with pytest.raises(TypeError, match=r"Rate\(M, t\)"):
        P(t).T.diff(t)


def test_a_bound_on_time_is_listed_for_each_moment():
    result = check(at_most(f(0), f(s)), None, [at_most(0, f(t, 1)), onwards])
    assert result.verdict == "proved" and "0 <= s" in result.assumes


def test_a_bound_that_excludes_a_moment_proves_nothing():
    hypotheses = [equal(t * z(t, 1), z(t)), equal(z(0), 0), less(0, t)]
    assert check(z(t), 0, hypotheses).verdict == "undecided"
