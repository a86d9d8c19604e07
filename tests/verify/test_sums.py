"""Sums, products and sequences: verdicts, domains under a range, and what users see."""

import json
import pickle

import pytest
from sympy import Rational, Sum, Symbol, log

from derivations import Family, Path, norm, sum_of
from tests.verify.textbook import sums, sums_with_slips
from tests.verify.textbook.families import A, M, T, X, a, each, i, j, m, n, q, step, total, x
from verify import Witness, at_most, check, equal, for_all, invertible, less
from verify.language.indices import is_closed
from verify.language.latex import Latex
from verify.language.slips import slips
from verify.language.storage import proposition_from_json, proposition_to_json
from verify.proof.library import check_certificate, rules_used
from verify.witness import replay

# The search proves none of these, and takes seconds over each.
BEYOND_THE_SEARCH = {"entropy", "inverse roots", "harmonic", "zero variance"}
# These are decided, and left out of the quick suite for their time.
SLOW = """online regret, gaussian loglik, jensen log, am hm, l1 l2, l2 l1, norm of iterates,
laplacian, cauchy vectors, weierstrass, mean minimises, kernel psd, inverse squares,
harmonic wrong, regret wrong, entropy wrong, noise floor wrong, orthogonal flow, gronwall, am gm"""
LEFT_OUT = BEYOND_THE_SEARCH | set(map(str.strip, SLOW.split(",")))
TRUE = {name: claim for name, *claim in sums.claims() if name not in LEFT_OUT}
FALSE = {name: claim for name, *claim in sums_with_slips.claims() if name not in LEFT_OUT}


def stored(proposition):
    return proposition_from_json(json.loads(json.dumps(proposition_to_json(proposition))))


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    result = check(TRUE[name][0], assuming=TRUE[name][1:])
    assert result.verdict == "proved", result.reason
    check_certificate(stored(result.proposition), json.loads(json.dumps(result.certificate)))


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_refuted(name):
    result = check(FALSE[name][0], assuming=FALSE[name][1:])
    assert result.verdict == "refuted", result.reason
    assert replay(stored(result.proposition), result.counterexample.to_json()) is False


def conditions(term):
    return list(map(str, check(term, term).conditions))


def test_a_term_has_to_exist_at_each_place_and_nowhere_else():
    assert conditions(total(M[i].I)) == ["(M[i] is invertible, for i = 1..T)"]
    assert conditions(total(A.I * x[i], 2)) == ["(A is invertible, for i = 2..T)"]
    assert conditions(total(total(A ** (T - j) * A ** (i - j), 1, i, j))) == []
    assert conditions(total(A ** (i - 2))) == ["A is invertible"]


def test_an_inverse_in_an_empty_sum_gives_nothing():
    assert check(invertible(A), assuming=equal(total(A.I * x[i], 2), 0)).verdict == "refuted"


def test_a_power_under_a_range_is_not_read_as_positive():
    y = Symbol("y", positive=True)
    assert check(less(0, total(a[i] ** y))).verdict == "undecided"
    assert check(less(0, total(a[i] ** y)), assuming=each(less(0, a[i]))).verdict == "proved"


def test_sympys_reversed_range_is_left_out():
    result = check(Sum(q, (i, m, T)), q * (T - m + 1))
    assert result.verdict == "proved" and "m - 1 <= T" in map(str, result.conditions)
    assert check(sum_of(q, (i, m, T)), q * (T - m + 1)).verdict == "refuted"


def test_an_index_may_also_be_a_size_outside_its_sum():
    assert check(sum_of(T, (T, 1, T)), T * (T + 1) / 2).verdict == "proved"
    assert check(sum_of(T, (T, 1, T)), T * T).verdict == "refuted"


def test_a_recurrence_with_a_free_index_refutes_nothing():
    result = check(x[T], A**T * x[0], equal(x[i + 1], A * x[i]))
    assert result.verdict == "undecided" and "for_all((i, first, last)" in result.reason


@pytest.mark.parametrize(
    ("claim", "hint"),
    [
        (equal(total(x[i + 1] - x[i]), x[T] - x[1]), "write x[T + 1] for x[T]"),
        (at_most(norm(total(x[i])) ** 2, total(norm(x[i]) ** 2)), "by T"),
        (equal(total(a[i], 0), a[0] + total(a[i + 1], 0)), "at T - 1"),
    ],
)
def test_a_hint_finds_what_is_off_by_one(claim, hint):
    assert hint in check(claim).hint


def test_no_slip_takes_a_bound_index_out_of_its_sum():
    claim = check(total(M[i].I * M[i].T * A), total(A * M[i].I * A)).proposition.conclusion
    changes = dict(slips(claim))
    assert changes and all(map(is_closed, changes.values()))
    assert not any("#" in change for change in changes)


def test_a_sum_of_numbers_is_evaluated():
    assert check(at_most(total(1 / i, 1, 100), 6)).verdict == "certified"


def test_a_witness_runs_a_recurrence_forwards():
    doubling, start = step(equal(a[i + 1], 2 * a[i])), Witness({a[0]: 5, T: 4})
    assert check(a[T], a[0], doubling, witness=start).counterexample[a[4]] == 80


def test_a_step_of_via_may_be_a_stronger_invariant():
    claim, given = at_most(total(1 / i**2), 2), at_most(total(1 / i**2), 2 - 1 / T)
    assert "split_range" in rules_used(check(claim, via=given).certificate)


def test_a_range_is_shown_as_it_was_written():
    result = pickle.loads(pickle.dumps(check(total(A**i * x[i + 1], 0), x[T])))
    assert str(result.proposition.conclusion) == "sum(A^i*x[i + 1], i = 0..T) = x[T]"
    assert Latex()(result.proposition.conclusion) == r"\sum_{i=0}^{T} A^{i} x_{i + 1} = x_{T}"


@pytest.mark.parametrize(
    ("term", "reason"),
    [
        (total(norm(X[:i, :])), "a shape changes with the index"),
        (total(Path("p", n, 1)(i)), "a time changes with the index"),
        (sum_of(X[i, :], (i, 1, m)), "leaves its matrix"),
        (sum_of(log(m), (m, 0, T)), "against its sign"),
    ],
)
def test_what_cannot_be_read_is_named(term, reason):
    assert reason in check(term, term).reason


@pytest.mark.parametrize(
    "write",
    [
        lambda: sum_of(x[i], i),
        lambda: sum_of(x[i]),
        lambda: x[Rational(1, 2)],
        lambda: sum(x),
        lambda: Family("x", n),
        lambda: for_all((i, 1, T), x[i]),
    ],
)
def test_bad_input_is_refused(write):
    with pytest.raises(TypeError):
        write()
