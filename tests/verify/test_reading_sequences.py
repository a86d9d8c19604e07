"""Claims on families and unknown functions that an author may mean otherwise than they read."""

import pytest
import sympy as sp
from sympy import MatrixSymbol, Ne, Q, Trace

from derivations import (
    ComplexMatrix,
    Family,
    Gradient,
    RandomMatrix,
    Rate,
    ScalarFunction,
    Time,
    expectation,
    expm,
    norm,
    product_of,
    rank,
    sum_of,
)
from verify import at_most, check, convex, equal, for_all, invertible, symmetric
from verify.hints import find_hints
from verify.report.notation import Notation
from verify.report.witnesses import witness_values
from verify.result import Result
from verify.verdict import Verdict
from verify.witness import evaluate

n, T = sp.symbols("n T", integer=True, positive=True)
i, j, k = sp.symbols("i j k", integer=True)
eta, even = sp.Symbol("eta", positive=True), sp.Symbol("e", even=True)
A, R = MatrixSymbol("A", n, n), RandomMatrix("R", n, 1)
u, w, z = (MatrixSymbol(name, n, 1) for name in "uwz")
x, M, a, r = Family("x", n, 1), Family("M", n, n), Family("a"), Family("r")
f, t = ScalarFunction("f"), Time("t")
ALL, STEPS = (i, 1, T), (i, 0, T - 1)
RESIDUALS = for_all(ALL, equal(r[i], Trace(x[i].T * w) - a[i]))
SLOPE = Gradient(sum_of(r[i] ** 2, ALL), w)


def passes_the_mean(v):
    return equal(expectation(v.T * R), v.T * expectation(R))


@pytest.mark.parametrize(
    ("claim", "assuming", "reason"),
    [
        (equal(SLOPE, 0), RESIDUALS, "holds r fixed"),
        (equal(SLOPE, 2 * sum_of(r[i] * x[i], ALL)), RESIDUALS, "holds r fixed"),
        (equal(Gradient(norm(x[1]) ** 2, w), 0), equal(x[1], A * w), "holds x fixed"),
        (equal(Gradient(a[T], eta), 0), for_all(STEPS, equal(a[i + 1], eta * a[i])), "holds a"),
        (passes_the_mean(x[1]), for_all(STEPS, equal(x[i + 1], x[i] - eta * R)), "makes x random"),
        (passes_the_mean(u), equal(u, w - eta * R), "makes u random"),
        (passes_the_mean(u), equal(w - eta * R, u), "makes u random"),
        (passes_the_mean(x[1]), equal(x[1] - x[0] + eta * R, 0), "makes x random"),
        (equal(SLOPE, 0), for_all(ALL, equal(sp.log(r[i]), Trace(x[i].T * w))), "holds r fixed"),
        (equal(Rate(t * u, t), u), equal(u, expm(sp.I * t * A) * w), "holds u fixed"),
        (for_all((i, T, 1), equal(a[i], a[1])), [], "runs backwards"),
        (equal(product_of(M[i], (i, T, 1)).T, product_of(M[i].T, ALL)), [], "runs backwards"),
        (equal(sum_of((-1) ** even, (even, 1, T)), T), [], "every integer of its range"),
        (equal(x[1, 0], x[1]), [], "number of indices"),
        (at_most(0, sum_of(a[i, j], ALL, (j, 1, T))), for_all(ALL, at_most(0, a[i, k])), "of k"),
        (equal(f.gradient(z), 0), [convex(f), at_most(f(z), f(u))], "one value of u"),
        (equal(f.gradient(u), 2 * u), equal(f(u), norm(u) ** 2), "one value of u"),
        (at_most(norm(f.gradient(x[1])), 1), at_most(norm(f.gradient(u)), 1), "one value of u"),
        (invertible(u.T * A * u), Ne(u, 0) & Q.positive_definite(A), "SymPy evaluated"),
        (invertible(u.T * A * u), Q.symmetric(A) & Ne(u, 0) & Q.invertible(A), "SymPy evaluated"),
        (invertible(u.T * A * u), sp.And(Ne(u, 0), Q.positive_definite(A)), "SymPy evaluated"),
    ],
)
def test_no_verdict_is_given_on_another_claim(claim, assuming, reason):
    result = check(claim, assuming=assuming)
    assert result.verdict == "undecided" and reason in result.reason


def test_an_alternative_that_sympy_made_false_is_not_dropped():
    with pytest.raises(ValueError, match="SymPy evaluated"):
        check(symmetric(A), assuming=sp.Eq(u, 0) | Q.symmetric(A))
    assert sp.ask(Q.invertible(A), sp.true & Q.positive_definite(A))


def test_a_point_that_is_chosen_from_the_data_leaves_the_data_fixed():
    spread = sum_of(norm(x[i] - w) ** 2, ALL)
    assert check(Gradient(spread, w), 0, equal(w, sum_of(x[i], ALL) / T))


def test_a_hypothesis_at_the_points_of_the_claim_can_be_refuted():
    assert check(equal(u, z), assuming=at_most(f(z), f(u))).verdict == "refuted"


@pytest.mark.parametrize("bound", [at_most(0, k), k > -1, Q.nonnegative(k)])
def test_a_hypothesis_lets_an_end_be_zero(bound):
    count = sum_of(1, (j, 1, k))
    assert check(at_most(1, count), assuming=bound).counterexample["k"] == 0
    assert check(count, k, bound)


def test_one_entry_may_be_said_to_be_real():
    assert check(A[0, 0], A[0, 0] + 1, Q.real(A[0, 0])).verdict == "refuted"


def test_a_complex_family_is_listed_by_its_name():
    c = ComplexMatrix("c", n, 1)
    text = str(check(c.H * sum_of(x[i], ALL), sum_of(x[i].T, ALL) * c))
    assert "c, x are complex" in text and "#" not in text


def test_members_are_listed_in_order_and_with_subscripts():
    result = check(sum_of(a[i], (i, -1, 10)), 0)
    assert list(result.counterexample.values) == [f"a[{place}]" for place in range(-1, 11)]
    shown = witness_values(
        result.counterexample, result.proposition, Notation(result.proposition.statements)
    )
    assert shown[0].formula[0].startswith("a_{-1} =")


def test_no_proof_is_sought_for_a_repair_that_fails_on_the_counterexample():
    c, tried = ComplexMatrix("c", n, 1), []
    result = check(rank(c * c.T), rank(c.T * c))

    def prove(candidate, steps):
        tried.append(candidate)
        return Result(Verdict.UNDECIDED)

    assert not find_hints(result.proposition, result.counterexample, prove)
    edits = [repair.conclusion for repair in tried if repair.conclusion.is_complex]
    assert 0 < len(edits) <= 4
    assert all(evaluate(edit, result.counterexample.instance) for edit in edits)
