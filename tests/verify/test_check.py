"""`check` as users call it: what it assumes, what it hints, and what it does with bad input."""

import pytest
import sympy as sp
from sympy import Determinant, Eq, Identity, Inverse, KroneckerProduct, MatMul, MatrixSymbol, Trace

from derivations import Gradient, vec
from verify import (
    Claim,
    Lemma,
    ShapeMismatch,
    assert_holds,
    at_most,
    check,
    equal,
    invertible,
    less,
    positive_definite,
    symmetric,
)
from verify.audit.declared import decide_claim
from verify.checking import read_steps
from verify.proof.search import find_proof
from verify.read.sympy.statements import Translator

n, m = sp.symbols("n m", integer=True, positive=True)
A, B, S, T = (MatrixSymbol(name, n, n) for name in "ABST")
X, u, v = MatrixSymbol("X", m, n), MatrixSymbol("u", n, 1), MatrixSymbol("v", n, 1)
G = MatrixSymbol("G", m, m)
I, c, t = Identity(n), sp.Symbol("c"), sp.Symbol("t")


def test_a_proof_lists_each_inverse_that_it_assumed():
    result = check(Inverse(A * B), Inverse(B) * Inverse(A))
    assert result.verdict == "proved" and result.certificate
    assert set(result.assumes) == {"A*B is invertible", "A is invertible", "B is invertible"}
    assert check(Trace(A * B), Trace(B * A)).assumes == []


def test_a_counterexample_meets_the_hypotheses_and_breaks_the_claim():
    found = check(S * T, T * S, [symmetric(S), sp.Q.symmetric(T)]).counterexample
    assert found[S].is_symmetric() and found[T].is_symmetric()
    assert found[S] * found[T] != found[T] * found[S]


def test_only_a_proved_result_is_true():
    assert check((A * B).T, B.T * A.T)
    assert not check(A * B, B * A)


def test_assert_holds_shows_the_counterexample_and_fails_on_undecided():
    assert_holds(Trace(A * B), Trace(B * A))
    with pytest.raises(AssertionError, match="counterexample"):
        assert_holds(A * B, B * A)
    with pytest.raises(AssertionError, match="undecided"):
        assert_holds(sp.gamma(c + 1), c * sp.gamma(c))


@pytest.mark.parametrize(
    ("lhs", "rhs", "word"),
    [
        (Gradient(Trace(X.T * X), X), X, "factor 2"),
        (Inverse(A) - Inverse(B), Inverse(A) * (A - B) * Inverse(B), "sign"),
        (Gradient(sp.log(Determinant(A)), A), Inverse(A), "transpose"),
        (Inverse(A * B), Inverse(A) * Inverse(B), "order"),
        (Gradient(sp.sqrt(Trace(X.T * X)), X), X / Trace(X.T * X), "root"),
        (Gradient(Trace(u.T * A * u), u), 2 * A * u, "symmetric"),
        (Trace(u.T * A * v), Trace(v.T * A * u), "symmetric"),
        (Determinant(X * X.T), Determinant(X.T * X), "square"),
        (Determinant(KroneckerProduct(A, G)), Determinant(A) ** n * Determinant(G) ** m, "expon"),
        (Gradient(Trace(A * S) + Trace(B * T), S), B.T, "write A for B on the right"),
        (Gradient(sp.exp(c) * Trace(A), A), sp.exp(c) * sp.sin(c) * I, "remove the factor sin(c)"),
    ],
)
def test_a_hint_names_the_slip(lhs, rhs, word):
    assert word in check(lhs, rhs).hint


def test_changes_that_exist_nowhere_do_not_crowd_out_the_hint():
    a, p = sp.symbols("a p", positive=True)
    variance = 1 / (a / (1 - a) + 1 / (1 - p))
    result = check(variance, (1 - a * p) / (1 - p) * (1 - a), [a < 1, p < 1])
    assert "not the other way" in result.hint


def test_a_hint_may_need_the_long_search():
    s = sp.Symbol("s", positive=True)
    lhs = sp.log(Determinant(s**2 * Identity(m) + X * Inverse(S) * X.T))
    rest = sp.log(Determinant(s**2 * S + X.T * X)) - sp.log(Determinant(S))
    assert "sign of n" in check(lhs, (m + n) * sp.log(s**2) + rest, positive_definite(S)).hint


def test_no_hint_is_offered_without_a_proof():
    assert check(Determinant(A + B), Determinant(A) + Determinant(B)).hint is None


@pytest.mark.parametrize(
    "hypotheses",
    [
        [equal(A, I), equal(A, 2 * I)],
        [equal(A * A, 0), invertible(A)],
        [equal(A * B - B * A, I)],
        [less(c, 0), less(0, c)],
        [equal(Trace(A.T * A), -1)],
        [positive_definite(A), positive_definite(-A)],
    ],
)
def test_contradictory_hypotheses_decide_nothing(hypotheses):
    for lhs, rhs in [(A * B, B * A), (Trace(A * B), Trace(B * A))]:
        result = check(lhs, rhs, hypotheses)
        assert result.verdict == "undecided" and "contradict" in result.reason


def test_an_inverse_that_forces_a_size_says_so():
    result = check(MatMul(Inverse(u * u.T), u, u.T), I)
    assert result.verdict == "proved" and "n = 1" in result.assumes
    w = MatrixSymbol("w", 3, 1)
    assert check(MatMul(Inverse(w * w.T), w, w.T), Identity(3)).verdict == "undecided"
    assert "n <= m" in check(Inverse(X.T * X).T, Inverse(X.T * X)).assumes


def test_a_hypothesis_may_equate_sizes():
    assert check(Determinant(X * X.T), Determinant(X.T * X), Eq(m, n)).verdict == "proved"


@pytest.mark.parametrize(
    ("hypothesis", "verdict", "assumes"),
    [(Eq(n, 1), "proved", "n = 1"), (Eq(n, 2 * m + 9), "refuted", "n = 2*m + 9")],
)
def test_an_equation_between_sizes_is_listed_as_written(hypothesis, verdict, assumes):
    result = check(A * B, B * A, hypothesis)
    assert (result.verdict, result.assumes) == (verdict, [assumes])


def test_an_undecided_claim_says_what_to_write():
    P, R = MatrixSymbol("P", 768, 768), MatrixSymbol("R", 768, 768)
    assert "768: write that size as a symbol" in check(P * R, R * P).reason
    assert "signs are hypotheses: 0 < c" in check(sp.log(c * t), sp.log(c) + sp.log(t)).reason
    assert "equal(R**3, S)" in check(A ** sp.Rational(1, 3), B).reason
    assert "Write equal(lhs, rhs)" in check(Eq(A * A.I, I)).reason


def test_text_keeps_a_primed_name_apart_from_a_transpose():
    primed = MatrixSymbol("A'", n, n)
    assert str(check(A.T / c**2, primed).proposition.conclusion) == "c^-2*A' = {A'}"


def test_an_unknown_expectation_lists_the_verdicts():
    with pytest.raises(ValueError, match=r"expect must be one of proved, .*'false'"):
        Claim("1", A, B, expect="false")


def test_assumptions_on_symbols_count():
    positive, even = sp.Symbol("p", positive=True), sp.Symbol("e", even=True, positive=True)
    assert check(A, 0, equal(positive * A, 0)).verdict == "proved"
    assert check(A, 0, equal(c * A, 0)).verdict == "refuted"
    M = MatrixSymbol("M", even, even)
    assert check(Determinant(-M), Determinant(M)).verdict != "refuted"
    assert check(sp.Symbol("z", imaginary=True) * A, A).verdict == "undecided"


def test_a_logarithm_needs_a_proved_sign():
    split = sp.log(c * t), sp.log(c) + sp.log(t)
    assert check(*split).verdict == "undecided"
    assert check(*split, [less(0, c), less(0, t)]).verdict == "proved"


@pytest.mark.parametrize("collapsed", [Eq(u.T * u, 1), Eq(A * B, 0), Eq(A - A, 0), A == B])
def test_a_hypothesis_that_sympy_made_false_names_the_safe_spelling(collapsed):
    with pytest.raises(ValueError, match=r"equal\(lhs, rhs\)"):
        check(A, B, collapsed)


def test_the_safe_spellings_work():
    assert check(u * u.T * u, u, equal(u.T * u, 1)).verdict == "proved"
    assert check(A * B * A, 0, equal(A * B, 0)).verdict == "proved"
    assert check(equal(A - A, 0)).verdict == "proved"
    assert check(1 + Trace(u.T * v), Identity(1) + v.T * u).verdict == "proved"
    assert check(MatMul(Inverse(A), A), I).assumes == ["A is invertible"]


def test_sympys_false_rules_are_not_ours():
    sums = KroneckerProduct(A, S) + KroneckerProduct(B, T)
    assert check(sums, KroneckerProduct(A + B, S + T)).verdict == "refuted"
    assert check((S * T).T, S * T, symmetric(S, T)).verdict == "refuted"
    both = Trace(A.T * A) + Trace(B.T * B)
    assert check(Gradient(both, A), 2 * A).verdict == "proved"
    assert check(sp.Derivative(both, A), 2 * A).verdict == "proved"


def test_mismatched_shapes_name_the_subexpression_and_both_shapes():
    with pytest.raises(ShapeMismatch, match=r"A \+ X.*A is \(n, n\) and X is \(m, n\)"):
        check(A + X, A)
    with pytest.raises(ShapeMismatch):
        check(vec(A), u)


def test_a_float_is_the_decimal_that_was_typed():
    assert check(0.1 * A, A / 10).verdict == "proved"
    assert "Rational" in check(0.1 * A + 0.2 * A, 0.3 * A).reason
    assert check(sp.Float("0.333333333333", 30) * A, A / 3).verdict == "refuted"


def test_an_order_between_matrices_is_ambiguous():
    with pytest.raises(ValueError, match="positive_semidefinite"):
        check(sp.Le(A, B, evaluate=False))
    assert check(at_most(A, B)).verdict == "refuted"


def test_two_symbols_with_one_name_are_refused():
    with pytest.raises(ValueError, match="two different symbols are named 'c'"):
        check(c * A, sp.Symbol("c", positive=True) * A)


@pytest.mark.parametrize("text", ["A*B", None, [1, 2]])
def test_what_is_no_formula_is_refused(text):
    with pytest.raises(TypeError):
        check(text, A)


def test_a_sum_over_a_function_of_entries():
    i, j = sp.symbols("i j", integer=True)
    total = sp.Sum(sp.tanh(X[i, j] - u[j, 0]), (i, 0, m - 1), (j, 0, n - 1))
    slopes = (X - sp.OneMatrix(m, 1) * u.T).applyfunc(lambda z: 1 - sp.tanh(z) ** 2)
    assert check(Gradient(total, X), slopes).verdict == "proved"
    assert check(Gradient(total, u), slopes.T * sp.OneMatrix(m, 1)).verdict == "refuted"


def test_softmax_ignores_a_shift():
    ones = sp.OneMatrix(n, 1)
    plain, shifted = u.applyfunc(sp.exp), (u + c * ones).applyfunc(sp.exp)
    assert check(shifted / Trace(ones.T * shifted), plain / Trace(ones.T * plain))
    total = Trace(ones.T * plain)
    assert check(sp.log(Trace(ones.T * shifted)), c + sp.log(total), less(0, total))
    assert check(Trace(ones.T * shifted), Trace(ones.T * plain)).verdict == "refuted"


def test_a_term_moves_into_a_logarithm():
    assert check(sp.log(1 + sp.exp(c)), c + sp.log(1 + sp.exp(-c)))


def test_the_larger_or_smaller_of_each_entry():
    above, below = X.applyfunc(lambda z: sp.Max(z, 0)), X.applyfunc(lambda z: sp.Min(z, 0))
    assert check(above + below, X)
    assert check(above - below, X.applyfunc(sp.Abs))
    found = check(above, X).counterexample
    assert min(found[X]) < 0


def test_a_dot_product_takes_rows_or_columns():
    assert check(sp.DotProduct(u, A * v), u.T * A * v)
    assert check(sp.DotProduct(u.T, v.T), v.T * u)
    assert check(sp.DotProduct(u, A * v), v.T * A * u).verdict == "refuted"


def test_a_statement_about_numbers_alone_may_be_certified():
    assert check(less(sp.exp(sp.pi), 24)).verdict == "certified"
    assert check(less(sp.exp(sp.pi), 23)).verdict == "refuted"


def test_long_products_and_sums():
    factors = [MatrixSymbol(f"M{i}", n, n) for i in range(200)]
    fifty = factors[:50]
    assert check(Inverse(MatMul(*fifty)), MatMul(*map(Inverse, fifty[::-1]))).verdict == "proved"
    assert check(Trace(sp.MatAdd(*factors)), sum(map(Trace, factors))).verdict == "proved"
    sums = [M + A for M in fifty]
    assert check(Trace(MatMul(*sums)), Trace(MatMul(*sums[1:], sums[0]))).verdict == "proved"


def test_a_claim_past_the_limits_is_undecided():
    deep = A
    for _ in range(70):
        deep = Inverse(sp.MatAdd(deep, I))
    assert "nested" in check(deep, A).reason
    assert check(sp.MatPow(A + B, 10**6), sp.MatPow(B, 10**6)).verdict != "proved"


def test_a_broken_claim_stays_in_its_result():
    assert decide_claim(Claim("1", lambda: A * X, A)).verdict == "refuted"
    assert decide_claim(Claim("2", lambda: 1 / 0, A)).reason.startswith("ZeroDivisionError")
    assert decide_claim(Claim("3", A, A, assuming=lambda: equal(A * X, A))).verdict == "undecided"
    assert decide_claim(Claim("4", A * B, B * A, via=lambda: equal(A, X))).verdict != "proved"


def test_a_lemma_passes_on_its_statement():
    E = A - A * A.T
    hypotheses = [equal(A * A, A), equal(A.T * A, A * A.T)]
    result = check(A.T, A, hypotheses, via=Lemma(equal(E, 0), via=Lemma(equal(E * E.T, 0))))
    assert result.verdict == "proved"


def test_a_false_lemma_is_never_used():
    steps = read_steps(Translator(A * B, B * A, ()), Lemma(equal(A, B), via=equal(A, 2 * B)))
    attempt = find_proof(Translator(A * B, B * A, ()).proposition, steps)
    assert attempt.certificate is None and "2*B" in attempt.reason


def test_a_false_step_is_never_used():
    assert check(A * B, B * A, via=[equal(A, B)]).verdict == "refuted"


def test_a_counterexample_survives_running_out_of_budget_while_it_is_simplified():
    factors = [sp.MatrixSymbol(f"A{i}", n, n) for i in range(100)]
    slip = check(sp.Transpose(sp.MatMul(*factors)), sp.MatMul(*(each.T for each in factors)))
    assert slip.verdict == "refuted"
