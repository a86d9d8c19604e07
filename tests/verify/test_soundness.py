"""Claims that are easily misread, so that a sound checker would settle the wrong statement."""

import pytest
import sympy as sp
from sympy import Derivative, Eq, Identity, Inverse, MatrixSymbol, Ne, Q, Sum, Trace

from derivations import Gradient, Path, Rate, Time, norm
from verify import (
    Claim,
    ShapeMismatch,
    Witness,
    at_most,
    check,
    equal,
    less,
    slope_between,
    symmetric,
)
from verify.audit.declared import decide_claim
from verify.read.sympy.statements import Translator
from verify.witness import replay

n, m, k = sp.symbols("n m k", integer=True, positive=True)
A, B, X = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("X", m, n)
u, v = MatrixSymbol("u", n, 1), MatrixSymbol("v", n, 1)
I, x = Identity(n), sp.Symbol("x")
i, j = sp.symbols("i j", integer=True)
s, t, p = Time("s"), Time("t"), Path("p", 1, 1)


def audited(lhs, rhs=None, assuming=()):
    return decide_claim(Claim("1", lhs, rhs, assuming))


@pytest.mark.parametrize("decide", [check, audited])
@pytest.mark.parametrize("lost", [Ne(u, 0), ~Eq(u.T * u, 0)])
def test_a_hypothesis_that_sympy_made_true_bars_a_refutation(decide, lost):
    result = decide(less(0, u.T * u), None, [lost])
    assert result.verdict == "undecided" and "~equal(u, 0)" in result.reason
    assert decide(at_most(0, u.T * u), None, [lost]).verdict == "proved"


def test_the_safe_spelling_of_a_nonzero_vector_is_a_hypothesis():
    found = check(less(1, u.T * u), assuming=~equal(u, 0)).counterexample
    assert not found[u].is_zero_matrix


def test_a_hypothesis_with_a_free_index_may_be_meant_for_every_entry():
    result = check(A.T, A, equal(A[i, j], A[j, i]))
    assert result.verdict == "undecided" and "free index" in result.reason
    assert check(A[i, j], A[j, i]).verdict == "refuted"


@pytest.mark.parametrize("call", [sp.exp(A), sp.sin(A), sp.log(A), sp.Abs(A, evaluate=False)])
def test_a_scalar_function_of_a_matrix_is_not_taken_entry_by_entry(call):
    assert "applyfunc" in check(call, I).reason


def test_a_scalar_function_of_one_entry_is_read():
    assert check(sp.exp(u.T * v), sp.exp(v.T * u)).verdict == "proved"


def test_a_gradient_that_sympy_takes_for_a_scalar_cannot_be_multiplied():
    first, second = Derivative(Trace(A * B), A), Derivative(Trace(A * B), B)
    assert second * first == first * second
    assert "takes it for a scalar" in check(second * first, A.T * B.T).reason
    assert check(2 * first, 2 * B.T).verdict == "proved"


def test_an_inner_product_scales_from_the_right_too():
    assert check(A * (u.T * v), Trace(u.T * v) * A).verdict == "proved"
    assert check(A * (u.T * B * v) * B, Trace(u.T * B * v) * B * A).verdict == "refuted"
    with pytest.raises(ShapeMismatch):
        check(A * u.T * B, A)


@pytest.mark.parametrize(
    ("lhs", "rhs", "assuming"),
    [
        (Derivative(x * A, x), A, ()),
        (Derivative(Trace(B), A), 0, ()),
        (X + A, A + X, equal(m, n)),
        (X + A, A + X, Q.square(X)),
        (X + A, A + X, Eq(m, n) & symmetric(B)),
    ],
)
def test_shapes_that_fit_are_not_reported_as_a_slip(lhs, rhs, assuming):
    assert audited(lhs, rhs, assuming).verdict == "proved"


@pytest.mark.parametrize(
    ("lhs", "rhs", "assuming"),
    [
        (Derivative(A * u, u), A.T, ()),
        (Gradient(A * u, u), A.T, ()),
        (sp.DiagonalMatrix(X).T, sp.DiagonalMatrix(X.T), ()),
        (sp.DiagonalOf(X), sp.DiagonalOf(X.T), ()),
        (Q.diagonal(X), None, equal(X, 0)),
        (X + A, A + X, [m <= n, n <= m]),
        (X + A, A + X, Eq(m - n, 0)),
    ],
)
def test_what_we_cannot_read_is_not_refuted_by_its_shapes(lhs, rhs, assuming):
    result = audited(lhs, rhs, assuming)
    assert result.verdict == "undecided" and "Error" not in result.reason


def test_a_lower_bound_on_a_size_does_not_excuse_a_shape():
    assert audited(X + A, A + X, [n >= 2, Eq(k, n)]).verdict == "refuted"


def test_the_index_of_a_sum_is_bound_inside_a_matrix_too():
    shifted = Inverse(A + u[i, 0] * I)
    assert check(Sum(shifted[i, i], (i, 0, n - 1)), Trace(shifted)).verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        less(0, sp.sign(x) * x),
        Q.real(sp.sqrt(x)),
        Q.finite(1 / x),
        at_most(0, sp.HadamardPower(A, k)),
    ],
)
def test_translation_leaves_out_no_point_where_the_formula_exists(claim):
    assert check(claim).reason.startswith("unsupported")


def test_a_power_under_a_sum_keeps_its_negative_bases():
    assert check(at_most(0, Sum(u[i, 0] ** k, (i, 0, n - 1)))).verdict == "refuted"


def test_a_sign_is_read_where_the_claim_rules_out_zero():
    assert check(Gradient(abs(x), x), sp.sign(x)).verdict == "proved"
    total = Sum(abs(u[i, 0]), (i, 0, n - 1))
    assert check(Gradient(total, u), u.applyfunc(sp.sign)).verdict == "proved"
    assert check(sp.sign(x), 1, Ne(x, 0)).verdict == "refuted"


def test_a_squared_length_has_a_gradient_at_zero():
    assert check(less(0, norm(Gradient(norm(u) ** 2, u)))).verdict == "refuted"
    assert check(u, v, equal(Gradient(norm(u - v) ** 2, u), 0)).verdict == "proved"
    for lhs, rhs in [(norm(u) ** 3, 3 * norm(u) * u), (abs(Trace(u.T * v)) ** 2, 2 * v * v.T * u)]:
        result = check(Gradient(lhs, u), rhs)
        assert result.verdict == "proved" and result.assumes == []


def test_a_part_of_a_size_that_is_taken_to_be_positive_is_listed():
    extra = sp.Symbol("extra")
    assert check(less(n, Trace(Identity(n + extra)))).assumes == ["1 <= extra"]


def test_a_quotient_is_not_mistaken_for_a_typed_decimal():
    assert len(repr(1 / 51).strip("0.")) == 15
    assert "Rational" in check(A / 51.0, A / 51).reason
    assert "Rational" in check(0.25 / 0.334 * A, 125 * A / 167).reason
    assert check(0.333333333333 * A, A / 3).verdict == "refuted"
    assert check(1.00000000001 * A, A).verdict == "refuted"
    assert check(sp.Float("0.1", 3) * A, A / 10).verdict == "proved"


@pytest.mark.parametrize(
    ("lhs", "assuming"),
    [
        (p(0), equal(p(t), sp.sin(t) / t)),
        (p(t, 1), [equal(p(t), 1), Eq(t, 1)]),
        (p(t, 1), [equal(p(t), p(s)), less(s, t)]),
    ],
)
def test_a_condition_that_cannot_hold_at_all_times_proves_nothing(lhs, assuming):
    assert check(lhs, 0, assuming).verdict == "undecided"


def test_a_bound_on_slopes_is_not_dropped_from_a_function_of_time():
    f = sp.Function("f")
    result = check(at_most(Derivative(f(t), t), 1), assuming=slope_between(f, 0, 1))
    assert result.verdict != "refuted"


def test_hypotheses_from_a_generator_count_each_time():
    claim = Claim("1", (A * B).T, B * A, assuming=[map(symmetric, (A, B))])
    assert [decide_claim(claim).verdict for _ in range(2)] == ["proved", "proved"]


def test_a_taylor_polynomial_certifies_nothing():
    """p = 0 meets p' = t at the time 0, and no solution stays there."""
    claim = Translator(p(t), 0, equal(p(t, 1), t)).proposition
    stored = {"values": {"t": [["0"]]}, "formulas": {"p": ["number", "0"]}, "taylor": True}
    assert replay(claim, stored | {"sides": [[["0"]], [["0"]]]}) is None


def test_a_path_cannot_hide_the_variable_of_differentiation():
    plain = sp.Symbol("t")
    witness = Witness({"p": [[plain]], plain: 1})
    with pytest.raises(ValueError, match="variable of differentiation"):
        check(Rate(p(plain), plain), p(plain, 1), witness=witness)


def test_a_size_or_an_order_that_cannot_be_written_out_is_refused():
    parts = sp.symbols("a0:12", integer=True, positive=True)
    assert "terms" in check(Trace(Identity(sum(parts) ** 8)), 0).reason
    assert check(Derivative(sp.exp(x), (x, k)), sp.exp(x)).reason.startswith("unsupported")


def test_a_fractional_power_exists_at_zero():
    third, y = sp.Rational(1, 3), sp.Symbol("y")
    assert check(less(0, (x**2) ** third)).verdict == "undecided"
    assert check(y, 0, equal(x**third * y, 0)).verdict == "undecided"
    assert check(less(0, sp.HadamardPower(u, third))).verdict == "undecided"
    assert check(less(0, x**third), assuming=x > 0).verdict == "proved"
    assert check(less(0, (1 + x**2) ** y)).verdict == "proved"
    assert check(Gradient(Trace(A) ** y, A), y * Trace(A) ** y / Trace(A) * I).verdict == "proved"
