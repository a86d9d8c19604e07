"""The characteristic equation: the one condition on C that is left, in its several forms."""

from dataclasses import dataclass
from functools import cache

from sympy import Expr, Identity, MatrixExpr, MatrixSymbol, Symbol, ZeroMatrix, expand, factor

from derivations.linear_networks.hamilton import cost_gradient, hamiltons_equations
from derivations.linear_networks.model import (
    MOMENTS,
    A,
    C,
    F,
    M,
    P,
    Q,
    R,
    Sigma,
    T,
    X,
    Y,
    Z,
    d,
    t,
    target,
)
from derivations.linear_networks.operations import commuting, factored, mean, rate, substituted
from derivations.linear_networks.weights import Phi, flow
from derivations.matrix.elimination import EliminationError, partition
from derivations.matrix.steps import Derived, Step, equation
from derivations.operators.build import add, mul
from derivations.operators.processes import Expectation, Rate

UNCORRELATED = {Q: ZeroMatrix(d, d)}
c, r = Symbol("C", real=True), Symbol("R", real=True)
sigma = Symbol("Sigma", positive=True)


@dataclass(frozen=True)
class Sides:
    """An equation that balances the regularisation, on the left, against the data."""

    lhs: Expr
    rhs: Expr

    @property
    def gap(self) -> Expr:
        return add(self.lhs, mul(-1, self.rhs))


@cache
def stationarity() -> Derived[Sides]:
    """The gradient at depth t as lhs - rhs, in the flows M before t, P after t, and F = P M."""
    equations = hamiltons_equations().value
    paired = mul(Phi(t).T, Y(t))
    change = rate(paired, {Phi(t): equations.state.xreplace({X(t): Phi(t)}), **equations.laws})
    if not change.is_ZeroMatrix:
        raise EliminationError(f"{paired} is not conserved: its rate is {change}")
    error = substituted(equations.terminal, {X(T): mul(F, X(0)), Z: target})
    paths = {Y(t): mul(P.T, error), X(t): mul(M, X(0))}
    gradient = cost_gradient().value
    (moment,) = gradient.atoms(Expectation)
    averaged = mean(moment.args[0].xreplace(paths), MOMENTS)
    of_weights, of_data = partition(gradient, lambda word, _: moment not in word)
    sides = Sides(of_weights, substituted(mul(-1, of_data), {moment: averaged}))
    steps = (
        Step("The costate runs against the flow", equation(Rate(paired, t))),
        Step("So it is the final error, carried back", equation(Y(t), paths[Y(t)])),
        Step("Take second moments", equation(moment, averaged)),
    )
    return Derived(sides, steps)


@cache
def finite_sample_equation() -> Derived[Sides]:
    """The equation in C and F, when Sigma and Q are the moments of a sample."""
    general = stationarity()
    at_input = {A(t): C, M: Identity(d), P: F}
    lhs, rhs = (substituted(side, at_input) for side in (general.value.lhs, general.value.rhs))
    of_noise, of_signal = partition(rhs, lambda word, _: Q in word)
    sides = Sides(lhs, add(factored(of_signal), of_noise))
    steps = (
        Step("The flow through the whole depth", equation(F, network_map())),
        *general.steps,
        Step("Set the gradient to zero at t = 0", equation(sides.lhs, sides.rhs)),
    )
    return Derived(sides, flow().steps + steps)


@cache
def equation_in_F() -> Derived[Sides]:
    """The equation in C and F, for noise that is uncorrelated with the input."""
    sample = finite_sample_equation()
    sides = Sides(sample.value.lhs, substituted(sample.value.rhs, UNCORRELATED))
    step = Step("Uncorrelated noise has Q = 0", equation(sides.lhs, sides.rhs))
    return Derived(sides, (*sample.steps, step))


@cache
def characteristic_equation() -> Derived[Sides]:
    """The equation in C alone."""
    short = equation_in_F()
    sides = Sides(short.value.lhs, substituted(short.value.rhs, {F: network_map()}))
    return Derived(sides, (*short.steps, Step("Put in F", equation(sides.lhs, sides.rhs))))


@cache
def scalar_equation() -> Derived[Sides]:
    """The equation for d = 1, in the scalars `c`, `r` and `sigma`."""
    full = characteristic_equation()
    scalars: dict[MatrixSymbol, Expr] = {C: c, C.T: c, R: r, Sigma: sigma}
    lhs, rhs = (factor(expand(commuting(s, scalars))) for s in (full.value.lhs, full.value.rhs))
    step = Step("A 1x1 matrix is its own transpose", equation(lhs, rhs))
    return Derived(Sides(lhs, rhs), (full.steps[-1], step))


def network_map() -> MatrixExpr:
    """F in terms of C."""
    return substituted(flow().value, {t: T})
