"""The proposition on the scalar case, d = 1 and R > 0."""

from typing import Any

from sympy import And, Eq, Symbol, Trace, exp, log, symbols

from derivations import expm
from derivations.linear_networks.characteristic import c, r, scalar_equation, sigma
from derivations.linear_networks.model import A, C, R, Sigma, T, X, d, lam, t
from verify import By, Claim, Using, Witness, at_most, equal, for_every, less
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

target, variance = symbols("R Sigma", positive=True)
x, strength = T * c, lam / (T * variance)
miss = x - log(target)
NOT_BELOW = at_most(-strength / 2, miss)
NOT_ABOVE = at_most(miss, strength * exp(strength) / target**3)
low, high = symbols("x y", real=True)
RISES = for_every([low, high], at_most(exp(low), exp(high)), given=at_most(low, high))


def steps_to_the_limit() -> list[Any]:
    """The exponential lies above its tangents, at Tc and at log R."""
    pull = strength * x * exp(-x)
    below, above = at_most(-exp(x) * miss, pull), at_most(target * miss, -pull)
    rising, falling = at_most(2 * x * exp(-2 * x), 1), at_most(-x * exp(-x), exp(-2 * x))
    floor, solved = at_most(exp(-2 * x), exp(strength) / target**2), equal(target - exp(x), pull)
    return [
        Using(solved, below, By("exp_is_convex", log(target), x)),
        Using(solved, above, By("exp_is_convex", x, log(target))),
        Using([], rising, at_most(1 + 2 * x, exp(2 * x))),
        Using([], falling, at_most(1 - x, exp(-x))),
        Using([below, rising], NOT_BELOW, at_most(-miss, strength * x * exp(-2 * x))),
        Using([], RISES, By("exp_is_convex", high, low)),
        Using(
            [RISES, NOT_BELOW],
            floor,
            By("specialise", RISES, {low: -2 * x, high: strength - 2 * log(target)}),
        ),
        Using([above, falling, floor], NOT_ABOVE, at_most(target * miss, strength * exp(-2 * x))),
    ]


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
        And(NOT_BELOW, NOT_ABOVE),
        assuming=[equal(lam * c, exp(T * c) * (target - exp(T * c)) * variance)],
        via=steps_to_the_limit,
        witness=Witness({c: 0, target: 1, variance: 1, lam: 1, T: 1}),
        name="Scalar case, lambda = 0+",
        title="As lambda falls to 0, every critical point c tends to log(R)/T",
        note="Both bounds tend to 0 with lambda. They need Sigma > 0, which the slides leave "
        "unsaid. The limit is the exact fit of least norm, by the next claim.",
        depends_on=["scalar-lambda-positive"],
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
