"""The proposition on lambda = 0: critical points are global, and the gradient bounds the gap."""

from sympy import Eq, MatMul, Symbol, Trace, UnevaluatedExpr, ZeroMatrix, exp

from derivations import norm
from derivations.linear_networks.model import A, B, R, Sigma, T, X, d, t, xi
from derivations.linear_networks.weights import Phi
from derivations.operators.processes import Expectation
from verify import By, Claim, Using, at_most, equal, positive_semidefinite
from verify.papers.linear_networks.notation import (
    CRITICAL_AT_ZERO,
    DATA,
    HAMILTON,
    SMOOTH,
    TRANSITION,
    UNCORRELATED,
    I,
    Integral,
    error,
    loss,
    mean_square,
    pull,
    squared,
)

SETTING = [*DATA, *HAMILTON, *TRANSITION]
miss = Phi(T) - R
fits = equal(miss * Sigma, 0)
transported = equal(X(t), Phi(t) * X(0))

least_eigenvalue = Symbol("sigma", nonnegative=True)
length, gradient_norm = Integral("a", norm(A(t))), Integral("g", squared(pull))
gap = loss(X(T)) - mean_square(xi) / 2
floor = exp(-2 * length(T)) * least_eigenvalue * gap
MEASURED = [
    positive_semidefinite(Sigma - least_eigenvalue * I),
    *gradient_norm.definition,
    # The norm of smooth weights need not be smooth, but smooth bounds come as near as one likes.
    at_most(length.integrand, length.slope),
    equal(length(0), 0),
    at_most(0, t),
    at_most(t, T),
]


DOES_AS_WELL = at_most(loss(X(T)), loss(R * X(0)))


def steps_to_a_fit() -> list[object]:
    """The loss exceeds that of R by a mean square, which must then be 0."""
    wrong = miss * X(0)
    excess = equal(2 * (loss(X(T)) - loss(R * X(0))), mean_square(wrong))
    signs = [at_most(0, mean_square(wrong)), at_most(mean_square(wrong), 0)]
    paired = MatMul(miss, MatMul(X(0), X(0).T))
    return [
        transported,
        excess,
        Using([excess, DOES_AS_WELL], equal(wrong, 0), [signs, equal(mean_square(wrong), 0)]),
        Using(
            [equal(wrong, 0), DATA[1]],
            fits,
            via=[
                By("congruence", Expectation(paired), Expectation(ZeroMatrix(d, d))),
                By("mean_is_linear", paired),
            ],
        ),
    ]


def gradient_bounds() -> list[object]:
    """No flow shrinks a vector faster than exp(-a), forward from 0 or backward from T."""
    growth = 2 * length.slope * I + A(t) + A(t).T
    up, down, last = exp(2 * length(t)), exp(-2 * length(t)), exp(-2 * length(T))
    stretch, spare = up * Phi(t).T * Phi(t) - I, Sigma - least_eigenvalue * I
    losses = [
        down * Trace(error(t) * stretch * error(t).T),
        down * squared(error(t)) - last * squared(error(T)),
        last * squared(spare * miss.T),
        last * least_eigenvalue * Trace(miss * spare * miss.T),
    ]
    margins = [gradient_norm(T) - 2 * T * floor, T * floor]
    return [
        transported,
        equal(pull, error(t) * Phi(t).T),
        equal(squared(pull), squared(error(t) * Phi(t).T)),
        equal(error(T), -miss * Sigma),
        equal(2 * gap, Trace(miss * Sigma * miss.T)),
        positive_semidefinite(growth),
        positive_semidefinite(up * Phi(t).T * growth * Phi(t)),
        positive_semidefinite(stretch),
        at_most(0, down * Trace(error(t).T * growth * error(t))),
        *(at_most(0, part) for part in losses),
        at_most(0, sum(map(UnevaluatedExpr, losses))),
        equal(gradient_norm.slope - 2 * floor, sum(map(UnevaluatedExpr, losses))),
        at_most(2 * floor, gradient_norm.slope),
        at_most(2 * t * floor, gradient_norm(t)),
        positive_semidefinite(Sigma),
        at_most(0, T * last * least_eigenvalue * Trace(miss * Sigma * miss.T) / 2),
        *(at_most(0, part) for part in margins),
        at_most(0, sum(map(UnevaluatedExpr, margins))),
    ]


CLAIMS = [
    Claim(
        "lambda0-critical-points",
        CRITICAL_AT_ZERO,
        assuming=[*SETTING, fits],
        unstated=[UNCORRELATED],
        via=[transported],
        main=True,
        name="Critical points at lambda = 0",
        title="Without regularisation, any smooth weights with (Phi_T - R) Sigma = 0 are critical",
        note=SMOOTH,
        depends_on=["gradient-formula", "noise-model"],
    ),
    Claim(
        "lambda0-all-global",
        at_most(loss(X(T)), loss(B * X(0))),
        assuming=[*SETTING, CRITICAL_AT_ZERO],
        unstated=[UNCORRELATED],
        via=[transported, equal(error(t), 0), fits, at_most(0, mean_square((B - Phi(T)) * X(0)))],
        main=True,
        name="Global minima at lambda = 0",
        title="Without regularisation, every smooth critical point is a global minimiser",
        note="B stands for the map of any other network. The proof needs neither a logarithm of R "
        f"nor an invertible Sigma. {SMOOTH}",
        depends_on=["gradient-formula", "noise-model"],
    ),
    Claim(
        None,
        CRITICAL_AT_ZERO,
        assuming=[*SETTING, DOES_AS_WELL],
        unstated=[UNCORRELATED],
        via=steps_to_a_fit,
        id="lambda0-all-global-converse",
        step_of="lambda0-all-global",
        name="Global minima at lambda = 0, converse",
        title="Without regularisation, weights that do as well as the map R are critical",
        note="A minimiser does, since the constant weights log(R)/T have that map.",
    ),
    Claim(
        "lambda0-gradient-inequality",
        at_most(T * floor, gradient_norm(T)) & at_most(2 * T * floor, gradient_norm(T)),
        assuming=[*SETTING, *MEASURED],
        unstated=[UNCORRELATED],
        via=gradient_bounds,
        main=True,
        name="Gradient inequality",
        title="At smooth weights and lambda = 0, the gradient bounds the gap to the least cost, "
        "even with a further factor 2",
        note="g is the integral of the squared gradient, a is that of any upper bound on the norm "
        "of A, and sigma is at most the least eigenvalue of Sigma. No network has a loss below "
        "the noise's share, so the bracket is at least J - J*. The first inequality is the printed "
        f"one, and the second doubles its bound. {SMOOTH}",
        depends_on=["gradient-formula", "noise-model"],
    ),
    Claim(
        None,
        2 * T * floor,
        gradient_norm(T),
        assuming=[
            Eq(d, 1),
            *SETTING,
            *gradient_norm.definition,
            equal(length.slope, -A(t)),
            equal(length(0), 0),
            equal(least_eigenvalue, Sigma),
        ],
        unstated=[UNCORRELATED],
        via=[
            transported,
            equal(Phi(t), exp(-length(t))),
            equal(pull, -Phi(T) * miss * Sigma),
            equal(gradient_norm(t), 2 * t * floor),
        ],
        id="lambda0-gradient-inequality-sharp",
        step_of="lambda0-gradient-inequality",
        name="Gradient inequality, equality case",
        title="The factor 2 is sharp",
        note="For d = 1 and weights that are never positive, the norm of A is -A, and the two "
        "sides are equal.",
    ),
]
