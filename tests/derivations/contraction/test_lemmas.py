"""The derivations against the paper's formulas, and their response to a changed model."""

from dataclasses import replace

import pytest
from sympy import Identity, Inverse, KroneckerProduct, Rational, Trace, sqrt

from derivations.contraction import sylvester
from derivations.contraction.first_order import first_order_conditions, reduced_system
from derivations.contraction.model import (
    MODEL,
    F,
    U,
    V,
    W,
    X,
    beta,
    gamma,
    kappa,
    m,
    mu,
    n,
    p,
    ridge,
    squared_error,
    theta_V,
    theta_W,
)
from derivations.contraction.partial_solution import Q, partial_solution, woodbury_inverse
from derivations.contraction.weights import recurrent_weights
from derivations.matrix.elimination import EliminationError
from derivations.matrix.normal_form import normal_form
from verify.papers.contraction import notation as paper


def same(lhs, rhs):
    return normal_form(lhs - rhs).is_ZeroMatrix


def lines_that_differ(constrained, changes):
    derived = first_order_conditions(MODEL, constrained).value.values()
    printed = paper.CONSTRAINED_CONDITIONS if constrained else paper.CONDITIONS
    pairs = zip(printed.items(), derived, strict=True)
    return [line for (line, lhs), gap in pairs if not same(lhs, gap.xreplace(changes))]


def test_only_the_condition_in_W_differs_from_the_printed_one():
    assert lines_that_differ(False, {kappa: Rational(1, 2)}) == [2]
    assert lines_that_differ(False, {kappa: 1}) == []
    assert lines_that_differ(True, {kappa: 1}) == [2]
    assert lines_that_differ(True, {kappa: 1, gamma: -gamma}) == []


def test_the_reduced_system():
    system = reduced_system().value
    assert same(system.U, paper.Q * mu + paper.B_1(U, W))
    assert same(system.mu, paper.B_2(U, mu, W) - U * beta * beta.T)


def test_lemma_1():
    G = F(U).T * mu
    assert same(recurrent_weights().value, G / (theta_W * sqrt(kappa**2 + Trace(G.T * G))))


def test_lemma_2():
    A, c = sylvester.A, sylvester.c
    factor = Inverse(Identity(n) + Trace(c.T * c) * A) * A
    inverse = Identity(m * n) - KroneckerProduct(c * c.T, factor)
    assert same(sylvester.kronecker_inverse().value, inverse)
    printed = paper.lemma_2_solution(A, c, sylvester.B_1, sylvester.B_2)
    assert all(map(same, sylvester.coupled_solution().value, printed))


@pytest.mark.parametrize(("constrained", "gram"), [(False, paper.Q), (True, paper.Q_hat)])
def test_the_partial_solution(constrained, gram):
    solution = partial_solution(MODEL, constrained).value
    printed = paper.lemma_2_solution(Q, beta, sylvester.B_1, sylvester.B_2)
    assert all(map(same, (solution.U, solution.mu), printed))
    assert same(solution.letters[Q], gram)


def test_the_woodbury_form():
    s = paper.beta_squared / theta_V
    printed = Identity(n) - s * X * Inverse(Identity(p) + s * X.T * X) * X.T
    assert same(woodbury_inverse().value, printed)


def test_a_ridge_penalty_on_W_gives_weights_that_are_not_rescaled():
    model = replace(MODEL, loss=squared_error + ridge + theta_W * Trace(W.T * W))
    assert same(recurrent_weights(model).value, F(U).T * mu / (2 * theta_W))


def test_a_loss_that_cannot_be_reduced_is_refused():
    with pytest.raises(EliminationError, match="no penalty on W"):
        recurrent_weights(replace(MODEL, loss=squared_error + ridge))
    with pytest.raises(EliminationError):
        reduced_system(replace(MODEL, loss=MODEL.loss + Trace(V.T * V) ** 2))
