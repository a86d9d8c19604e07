"""The proposition on the scalar case, d = 1 and R > 0."""

from sympy import And, Eq, Symbol, Trace, exp, log

from derivations.linear_networks.characteristic import c, r, scalar_equation, sigma
from derivations.linear_networks.model import A, C, R, Sigma, T, X, d, lam, t
from derivations.matrix.vocabulary import expm
from verify import Claim, at_most, equal, less
from verify.papers.linear_networks import experiments
from verify.papers.linear_networks.notation import (
    CRITICAL,
    CRITICAL_AT_ZERO,
    DATA,
    FIRST_WEIGHTS,
    HAMILTON,
    SMOOTH,
    UNCORRELATED,
    Integral,
    as_derived,
    squared,
)

SETTING = [Eq(d, 1), less(0, Trace(R)), *DATA, *HAMILTON]
total, energy = Integral("u", Trace(A(t))), Integral("q", squared(A(t)))
average = Symbol("c", real=True)
grows = equal(X(t), exp(total(t)) * X(0))
fits = equal(exp(total(T)), R)
adds_up = equal(total(T), log(Trace(R)))

CLAIMS = [
    Claim(
        "scalar-lambda0",
        adds_up,
        assuming=[*SETTING, CRITICAL_AT_ZERO, *total.definition],
        unstated=[UNCORRELATED, less(0, Sigma)],
        via=[grows, fits, equal(log(exp(total(T))), log(Trace(R)))],
        name="Scalar case, lambda = 0",
        title="For d = 1 and lambda = 0, the weights of a critical point add up to log R",
        note="u is the integral of A, so this says that A - log(R)/T has the integral zero. "
        f"If Sigma = 0, then all weights are critical. {SMOOTH}",
        depends_on=["gradient-formula", "noise-model"],
    ),
    Claim(
        None,
        CRITICAL_AT_ZERO,
        assuming=[*SETTING, adds_up, *total.definition],
        unstated=[UNCORRELATED],
        via=[grows, equal(exp(total(T)), exp(log(Trace(R)))), fits],
        id="scalar-lambda0-converse",
        step_of="scalar-lambda0",
        name="Scalar case, lambda = 0, converse",
        title="For d = 1, all weights that add up to log R are critical",
    ),
    Claim(
        "scalar-lambda-positive",
        And(equal(A(t), C), equal(lam * C, expm(T * C) * (R - expm(T * C)) * Sigma)),
        assuming=[*SETTING, CRITICAL, FIRST_WEIGHTS],
        unstated=[UNCORRELATED],
        via=[equal(A(t), C), equal(X(t), expm(t * C) * X(0))],
        steps=lambda: scalar_equation().steps,
        name="Scalar case, lambda > 0",
        title="For d = 1 and lambda > 0, a critical point is constant and solves this equation",
        note="The equation can have three solutions, as it does for R = 50 and lambda = 150.",
        depends_on=["gradient-formula", "noise-model"],
    ),
    as_derived(
        "scalar-lambda-positive",
        "Scalar equation",
        [lam * c - exp(T * c) * (r - exp(T * c)) * sigma],
        lambda: [scalar_equation().value.gap],
    ),
    Claim(
        "scalar-lambda-0plus",
        test=experiments.scalar_limit,
        expect="tested",
        name="Scalar case, lambda = 0+",
        title="As lambda falls to 0, the minimiser tends to log(R)/T, the exact fit of least norm",
        note="This needs Sigma > 0, which the slides leave unsaid.",
        argument="The minimiser costs no more than the constant log(R)/T, so its loss is "
        "O(lambda). Hence exp(TC) tends to R. Among exact fits the constant alone has least norm, "
        "by the equality case of the Cauchy-Schwarz inequality.",
        depends_on=["scalar-lambda0", "scalar-lambda-positive"],
    ),
    Claim(
        None,
        at_most(T * average**2, energy(T)),
        assuming=[Eq(d, 1), *total.definition, *energy.definition, equal(total(T), T * average)],
        via=[
            at_most(0, (Trace(A(t)) - average) ** 2),
            at_most(0, energy(T) - 2 * average * total(T) + T * average**2),
        ],
        id="scalar-least-norm",
        step_of="scalar-lambda-0plus",
        name="Scalar case, least norm",
        title="Among scalar weights with the average c, the constant has the least norm",
        note="u is the integral of A, and q that of its square.",
    ),
]
