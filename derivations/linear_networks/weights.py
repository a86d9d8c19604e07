"""The weights of a critical point at every depth, and the flow that they give, from C = A_0."""

from functools import cache

from sympy import Dummy, Identity, MatrixExpr, MatrixSymbol, solve

from derivations.linear_networks.hamilton import cost_gradient, hamiltons_equations
from derivations.linear_networks.model import A, B, C, X, d, t
from derivations.linear_networks.operations import (
    cancelled,
    integrate_linear,
    inverted,
    mean,
    rate,
    substituted,
)
from derivations.matrix.elimination import solve_linear
from derivations.matrix.normal_form import normal_form, terms
from derivations.matrix.steps import Derived, Step, equation
from derivations.operators.build import add, mul, split
from derivations.operators.processes import Expectation, Path, Rate

K = MatrixSymbol("K", d, d)
Phi = Path("Phi", d, d)


@cache
def stationary_weights() -> Derived[MatrixExpr]:
    """A_t as a moment of the state and the costate."""
    gradient = cost_gradient()
    value = solve_linear(gradient.value.xreplace({A(t): B}), B)
    return Derived(value, (*gradient.steps, Step("Set it to zero", equation(A(t), value))))


@cache
def weights_law() -> Derived[MatrixExpr]:
    """dA/dt, in terms of A_t alone."""
    stationary = stationary_weights()
    (moment,) = stationary.value.atoms(Expectation)
    unknown = MatrixSymbol("moment", d, d)
    known = solve_linear(cost_gradient().value.xreplace({moment: unknown}), unknown)
    laws = hamiltons_equations().value.laws
    inside = rate(stationary.value.xreplace({moment: moment.args[0]}), laws)
    law = normal_form(mean(inside, {moment: known}))
    steps = (
        Step("Differentiate under the mean", equation(Rate(A(t), t), mean(inside, {}))),
        Step("Write the moment in terms of the weights", equation(Rate(A(t), t), law)),
    )
    return Derived(law, stationary.steps + steps)


@cache
def conserved_quantity() -> Derived[MatrixExpr]:
    """The combination of A_t and its transpose that is the same at every depth."""
    law = weights_law()
    c = Dummy("c")
    ansatz = add(A(t), mul(c, A(t).T))
    change = rate(ansatz, {A(t): law.value})
    value = substituted(ansatz, solve(list(terms(change).values()), c))
    steps = (
        Step("Differentiate a combination with the transpose", equation(Rate(ansatz, t), change)),
        Step("Choose c to make that vanish", equation(Rate(value, t))),
    )
    return Derived(value, law.steps + steps)


@cache
def weights() -> Derived[MatrixExpr]:
    """A_t in terms of C."""
    conserved = conserved_quantity()
    law, solution = _linear_law()
    value = substituted(solution, {K: _constant()})
    steps = (
        Step("Name the constant", equation(K, _constant())),
        Step("Use it to eliminate the transpose", equation(Rate(A(t), t), law)),
        Step("Integrate this linear equation from C", equation(A(t), value)),
    )
    return Derived(value, conserved.steps + steps)


@cache
def flow() -> Derived[MatrixExpr]:
    """The matrix that maps X_0 to X_t, in terms of C."""
    solution = _linear_law()[1]
    frame = split(solution)[1][0]
    W = Path("W", d, d)
    framed = mul(frame, W(t))
    state = hamiltons_equations().value.state.xreplace({A(t): solution, X(t): framed})
    gap = add(rate(framed, {W(t): B}), mul(-1, state))
    law = solve_linear(cancelled(mul(inverted(frame), gap)), B)
    law = normal_form(law.xreplace({K: _constant()}))
    value = substituted(mul(frame, integrate_linear(law, W(t), Identity(d))), {K: _constant()})
    steps = (
        Step("Write the flow in the frame that turns with the weights", equation(Phi(t), framed)),
        Step("There the dynamics have constant coefficients", equation(Rate(W(t), t), law)),
        Step("Integrate from the identity", equation(Phi(t), value)),
    )
    return Derived(value, weights().steps + steps)


def _constant() -> MatrixExpr:
    return substituted(conserved_quantity().value, {A(t): C})


@cache
def _linear_law() -> tuple[MatrixExpr, MatrixExpr]:
    """dA/dt in terms of the conserved K, and its solution."""
    transposed = solve_linear(add(conserved_quantity().value, -K).xreplace({A(t).T: B}), B)
    law = normal_form(weights_law().value.xreplace({A(t).T: transposed}))
    return law, integrate_linear(law, A(t), C)
