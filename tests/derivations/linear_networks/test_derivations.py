import pytest
from sympy import Rational, exp, simplify

from derivations import expm
from derivations.linear_networks import characteristic, hamilton, weights
from derivations.linear_networks.expansion import L, expansion
from derivations.linear_networks.model import A, B, C, F, Q, R, Sigma, T, X, Y, Z, lam, t, x, y
from derivations.linear_networks.operations import cancelled, integrate_linear, rate
from derivations.matrix.elimination import EliminationError
from derivations.matrix.normal_form import normal_form
from derivations.matrix.tidy import tidy
from derivations.operators.build import add, mul, power
from derivations.operators.processes import Expectation

K = C - C.T


def same(derived, expected):
    def spelled(expr):
        return normal_form(tidy(expr).replace(type(expm(C)), lambda G: expm(normal_form(G))))

    return spelled(derived) == spelled(expected)


def test_hamiltons_equations_and_the_gradient():
    equations = hamilton.hamiltons_equations().value
    assert same(equations.state, A(t) * X(t))
    assert same(equations.costate, -A(t).T * Y(t))
    assert same(equations.terminal, Z - X(T))
    assert same(hamilton.cost_gradient().value, lam * A(t) - Expectation(Y(t) * X(t).T))
    assert same(
        hamilton.backpropagation_update().value, B + hamilton.step_size * (y * x.T - lam * B)
    )


def test_the_weights_and_their_flow():
    assert same(weights.weights_law().value, A(t) * A(t).T - A(t).T * A(t))
    assert same(weights.conserved_quantity().value, A(t) - A(t).T)
    assert same(weights.weights().value, expm(t * K) * C * expm(-t * K))
    assert same(weights.flow().value, expm(t * K) * expm(t * C.T))


def test_the_characteristic_equation_in_each_form():
    sample = characteristic.finite_sample_equation().value
    assert same(sample.gap, lam * C - F.T * (R - F) * Sigma - F.T * Q)
    full = characteristic.characteristic_equation().value
    assert same(full.rhs, expm(T * C) * expm(-T * K) * (R - expm(T * K) * expm(T * C.T)) * Sigma)
    c, r, sigma = characteristic.c, characteristic.r, characteristic.sigma
    scalar = characteristic.scalar_equation().value
    assert simplify(scalar.gap - lam * c + exp(T * c) * (r - exp(T * c)) * sigma) == 0


def test_the_expansion_in_lambda():
    gram = mul(R, R.T)
    first = add(mul(1 / T, L), mul(-lam / T**2, power(gram, -1), L))
    second = mul(lam**2 / T**3, power(gram, -2), L - Rational(1, 2) * L * L - L * L.T)
    assert same(expansion().value, first)
    assert same(expansion(2).value, add(first, second))


def test_the_steps_run_from_the_hamiltonian_to_the_equation():
    derived = characteristic.characteristic_equation()
    assert derived.steps[0] == hamilton.hamiltonian().steps[0]
    assert derived.steps[-1].formula.args == (derived.value.lhs, derived.value.rhs)


def test_an_integral_has_the_rate_that_it_came_from():
    solution = integrate_linear(R * A(t) - 2 * A(t) * Q, A(t), C)
    assert same(rate(solution, {}), R * solution - 2 * expm(t * R) * C * Q * expm(-2 * t * Q))


@pytest.mark.parametrize("law", [A(t) * A(t), R * A(t) * Q, t * A(t), A(t).T])
def test_other_equations_are_not_integrated(law):
    with pytest.raises(EliminationError):
        integrate_linear(law, A(t), C)


def test_exponentials_cancel_only_around_what_commutes_with_them():
    assert cancelled(mul(expm(mul(-t, B)), B, expm(mul(t, B)))) == B
    assert cancelled(mul(expm(mul(-t, B)), C, expm(mul(t, B)))) != C
