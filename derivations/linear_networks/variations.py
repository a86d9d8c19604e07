"""How the cost changes when every state X_t is deformed into (I + eta_t) X_t, with eta_0 = 0.

Every change of the weights is such a deformation. In these coordinates the new weights and the new
network map need no integration, and the loss depends on eta_T alone.
"""

from functools import cache

from sympy import Dummy, Expr, Identity, MatrixExpr, MatrixSymbol, Trace

from derivations.linear_networks.characteristic import UNCORRELATED
from derivations.linear_networks.model import (
    MOMENTS,
    B,
    F,
    R,
    X,
    d,
    final_cost,
    running_cost,
    target,
    velocity,
    x,
    xi,
    z,
)
from derivations.linear_networks.operations import mean, substituted
from derivations.matrix.calculus import differential
from derivations.matrix.elimination import factor_right
from derivations.matrix.normal_form import normal_form
from derivations.operators.build import add, mul, power

eta, eta_rate, miss = (MatrixSymbol(name, d, d) for name in ("eta", "eta_rate", "miss"))
deformation = add(Identity(d), eta)


@cache
def loss() -> Expr:
    """The mean final cost, less the part due to the noise, which no network can change."""
    # With F = R + miss the terms in R cancel symbolically, and so never in floating point.
    sample = final_cost.xreplace({x: mul(add(R, miss), X(0)), z: target})
    averaged = substituted(mean(sample, MOMENTS), UNCORRELATED)
    of_noise = {term: 0 for term in averaged.atoms(Trace) if term.has(xi)}
    return substituted(averaged.xreplace(of_noise), {miss: add(F, -R)})


@cache
def deformed_weights() -> MatrixExpr:
    """The weights under which the deformed state obeys the dynamics, where B were the old ones."""
    moved = differential(mul(deformation, x), {eta: eta_rate, x: velocity})
    return mul(factor_right(normal_form(moved), x)[0], power(deformation, -1))


def deformed_map() -> MatrixExpr:
    """The network map after the deformation, where eta is its final value."""
    return add(F, mul(eta, F))


def running_variation(order: int) -> Expr:
    """The term of the deformed running cost that has this order in eta and its rate."""
    return _taylor_term(running_cost.xreplace({B: deformed_weights()}), order)


def final_variation(order: int) -> Expr:
    """The term of the deformed loss that has this order in eta."""
    return _taylor_term(loss().xreplace({F: deformed_map()}), order)


def _taylor_term(cost: Expr, order: int) -> Expr:
    size = Dummy(real=True)
    term = cost.xreplace({eta: mul(size, eta), eta_rate: mul(size, eta_rate)})
    for k in range(1, order + 1):
        term = differential(term, {size: 1}) / k
    return substituted(term, {size: 0})
