"""The Hamiltonian, Hamilton's equations, and the gradient that backpropagation follows."""

from dataclasses import dataclass
from functools import cache

from sympy import Expr, MatrixExpr, MatrixSymbol, Symbol

from derivations.factors import exact
from derivations.linear_networks.model import (
    A,
    B,
    T,
    X,
    Y,
    Z,
    d,
    final_cost,
    running_cost,
    t,
    velocity,
    x,
    y,
    z,
)
from derivations.linear_networks.operations import mean, substituted
from derivations.matrix.calculus import gradient
from derivations.matrix.normal_form import normal_form
from derivations.matrix.steps import Derived, Step, equation
from derivations.operators.build import add, inner, mul
from derivations.operators.processes import Rate

step_size = Symbol("eta", positive=True)
ALONG_THE_PATH = {x: X(t), y: Y(t), B: A(t)}


@dataclass(frozen=True)
class HamiltonsEquations:
    """The right-hand sides of dX/dt, dY/dt and Y_T."""

    state: MatrixExpr
    costate: MatrixExpr
    terminal: MatrixExpr

    @property
    def laws(self) -> dict[MatrixExpr, MatrixExpr]:
        """The derivative in t of each of the two paths."""
        return {X(t): self.state, Y(t): self.costate}


@cache
def hamiltonian() -> Derived[Expr]:
    """H(x, y, B), with y the multiplier of the dynamics."""
    H = inner(y, velocity) - exact(running_cost)
    reason = "Pair the costate with the dynamics, and subtract the running cost"
    return Derived(H, (Step(reason, equation(Symbol("H"), H)),))


@cache
def hamiltons_equations() -> Derived[HamiltonsEquations]:
    """What makes the Lagrangian stationary in the state and in the costate."""
    H = hamiltonian()
    equations = HamiltonsEquations(
        state=substituted(gradient(H.value, y), ALONG_THE_PATH),
        costate=substituted(gradient(-H.value, x), ALONG_THE_PATH),
        terminal=normal_form(gradient(-exact(final_cost), x).xreplace({x: X(T), z: Z})),
    )
    steps = (
        Step("Differentiate H in y", equation(Rate(X(t), t), equations.state)),
        Step("Differentiate -H in x", equation(Rate(Y(t), t), equations.costate)),
        Step("Differentiate minus the final cost in x", equation(Y(T), equations.terminal)),
    )
    return Derived(equations, H.steps + steps)


@cache
def cost_gradient() -> Derived[MatrixExpr]:
    """The gradient of J at depth t, among square-integrable weights."""
    one_sample = substituted(gradient(-hamiltonian().value, B), ALONG_THE_PATH)
    value = mean(one_sample, {})
    steps = (
        Step("Differentiate -H in B", one_sample),
        Step("Take the mean", equation(MatrixSymbol(r"\nabla J", d, d), value)),
    )
    return Derived(value, hamiltons_equations().steps + steps)


@cache
def backpropagation_update() -> Derived[MatrixExpr]:
    """The weights B after one step against the gradient of one sample, whose paths are x and y."""
    H = hamiltonian()
    update = add(B, mul(step_size, gradient(H.value, B)))
    step = Step("Step along the derivative of H in B", substituted(update, ALONG_THE_PATH))
    return Derived(update, (*H.steps, step))
