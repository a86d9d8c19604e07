"""Claims about all values, or about some, as a user writes them."""

import pytest
from sympy import I, MatrixSymbol, Symbol, conjugate, sqrt, symbols

from derivations import Family, Path, Time
from verify import (
    By,
    Choose,
    Induction,
    Lemma,
    Using,
    Witness,
    at_most,
    check,
    equal,
    exists,
    for_all,
    for_every,
    less,
)

x, y, a = symbols("x y a", real=True)
n = Symbol("n", integer=True, positive=True)


def test_the_order_of_quantifiers_matters():
    above = [Choose({y: x + 1})]
    assert check(for_every(x, exists(y, less(x, y))), via=above)
    assert not check(exists(y, for_every(x, less(x, y))), via=above)


def test_one_value_refutes_a_for_every_and_none_refutes_an_exists():
    assert check(for_every(x, at_most(x, x**2))).verdict == "refuted"
    assert check(exists(x, equal(x**2, -1))).verdict == "undecided"


def test_a_value_must_be_one_at_which_the_formula_exists():
    assert not check(exists(x, equal(x, 0), equal(1 / x - 1 / x**2 * x + sqrt(x - 1), sqrt(x - 1))))
    assert check(exists(x, equal(1 / x, 2)), via=Choose({x: sqrt(4) / 4}))


def test_what_is_known_of_a_symbol_is_not_known_of_a_variable_with_its_name():
    assert not check(for_every(x, at_most(0, x)), assuming=at_most(0, x))
    assert not check(at_most(0, x), assuming=exists(x, at_most(0, x)))
    assert not check(less(1, a), assuming=[exists(x, equal(x, 0)), exists(x, less(1, a * x))])


def test_a_hypothesis_is_used_at_given_values():
    always = for_every(x, at_most(a, x**2))
    assert check(at_most(a, 0), assuming=always, via=By("specialise", always, {x: 0}))
    assert not check(at_most(a, -1), assuming=always, via=By("specialise", always, {x: 0}))


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (exists(x, equal(x, Path("p", 1, 1)(Time("t")))), "under exists"),
        (exists(Symbol("s", positive=True), less(Symbol("s", positive=True), 1)), "assumptions"),
        (exists(n, less(1, n)), "different real symbols"),
        (exists(x, equal(x, I * conjugate(Symbol("z")))), "under exists"),
    ],
)
def test_what_a_quantifier_cannot_range_over_is_named(statement, cause):
    result = check(statement)
    assert result.verdict == "undecided" and cause in result.reason


def test_a_complex_claim_does_not_lose_a_quantifier():
    z = MatrixSymbol("z", n, 1)
    assert not check(equal(z.adjoint() * z, 0), assuming=exists(x, less(x, 0)))


def test_a_step_that_fails_is_named():
    result = check(exists(x, less(a, x)), via=[Lemma(less(a, a - 1)), Choose({x: a})])
    assert result.verdict == "undecided" and "a < -1 + a" in result.reason


def test_a_narrowed_step_has_only_its_own_facts_and_must_prove_them():
    known = [less(a, x), less(x, y)]
    assert check(less(a, y), assuming=known, via=Using(known, less(a, y)))
    assert not check(less(a, y), assuming=known, via=Using(known[0], less(a, y)))
    assert not check(exists(y, less(a, a)), via=Using(less(a, a), less(a, a)))


def test_an_induction_needs_its_first_case_and_its_step():
    u, i, k = Family("u"), Symbol("i", integer=True), Symbol("k", integer=True, positive=True)
    rises = for_all((i, 0, n - 1), at_most(u[i], u[i + 1]))
    step = Induction(for_all((i, 0, n), at_most(a, u[i])), k)
    goal = exists(x, equal(x, u[n]), at_most(a, x))
    via = [step, Choose({x: u[n]})]
    assert check(goal, assuming=[rises, at_most(a, u[0])], via=via)
    assert not check(goal, assuming=rises, via=via)
    assert not check(goal, assuming=at_most(a, u[0]), via=via)


def test_a_witness_shows_that_a_proved_claim_is_not_vacuous():
    claim = less(0, x), None, [equal(x**5 + x, 100_010), less(1, x)]
    assert check(*claim, witness=Witness({x: 10})).reason == ""
