"""Model-labelled rates of first-order methods. Each is a statement and then its hypotheses."""

from sympy import Rational, Symbol, exp, sqrt

from derivations import Family, norm, sum_of
from tests.verify.textbook.optimisation import (
    SC,
    STATIONARY,
    C,
    G,
    L,
    S,
    both,
    dot,
    eta,
    f,
    g,
    h,
    mu,
    n,
    sq,
    step,
    z,
)
from verify import at_most, convex, equal, for_all

T, i = Symbol("T", integer=True, positive=True), Symbol("i", integer=True)
R = Symbol("R", positive=True)
w, a = Family("w", n, 1), Family("a", n, 1)
BEFORE, AFTER = (i, 0, T - 1), (i, 1, T)
SHORT, START = at_most(eta, 1 / L), sq(w[0] - z)
BOUNDED = for_all(BEFORE, at_most(norm(g(w[i])), G))
PROXIMAL = for_all(BEFORE, equal(w[i + 1], w[i] - eta * g(w[i + 1])))


def descent(size=eta):
    return for_all(BEFORE, equal(w[i + 1], step(w[i], size)))


def gap(p):
    return f(p) - f(z)


TRUE = {
    "distance at the usual step": (
        at_most(sq(w[T] - z), (1 - mu / L) ** T * START),
        SC,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "distance at a short step": (
        at_most(sq(w[T] - z), (1 - eta * mu) ** T * START),
        SC,
        S,
        STATIONARY,
        SHORT,
        descent(),
    ),
    "distance at the best step": (
        at_most(sq(w[T] - z), ((L - mu) / (L + mu)) ** (2 * T) * START),
        SC,
        S,
        STATIONARY,
        descent(2 / (mu + L)),
    ),
    "norm of the distance": (
        at_most(norm(w[T] - z), (1 - mu / L) ** T * norm(w[0] - z)),
        SC,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "value at a short step": (
        at_most(gap(w[T]), (1 - eta * mu) ** T * gap(w[0])),
        SC,
        S,
        STATIONARY,
        SHORT,
        descent(),
    ),
    "value by the first distance": (
        at_most(gap(w[T]), L / 2 * (1 - mu / L) ** T * START),
        SC,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "exponential rate": (
        at_most(sq(w[T] - z), exp(-T * mu / L) * START),
        SC,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "values never rise": (at_most(f(w[T]), f(w[0])), S, at_most(eta, 2 / L), descent()),
    "each step descends": (for_all(BEFORE, at_most(f(w[i + 1]), f(w[i]))), S, SHORT, descent()),
    "iterates stay near": (
        at_most(norm(w[T] - z), norm(w[0] - z)),
        C,
        S,
        STATIONARY,
        SHORT,
        descent(),
    ),
    "mean squared gradient": (
        at_most(sum_of(sq(g(w[i])), BEFORE) / T, 2 * (f(w[0]) - f(w[T])) / (eta * T)),
        S,
        SHORT,
        descent(),
    ),
    "summed gradients by the gap": (
        at_most(sum_of(sq(g(w[i])), BEFORE), 2 * L * gap(w[0])),
        C,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "summed gaps": (at_most(sum_of(gap(w[i]), AFTER), L / 2 * START), C, S, descent(1 / L)),
    "summed gaps from the start": (
        at_most(sum_of(gap(w[i]), BEFORE), L / 2 * START),
        C,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "last iterate at a short step": (
        at_most(gap(w[T]), START / (2 * eta * T)),
        C,
        S,
        SHORT,
        descent(),
    ),
    "regret": (
        at_most(
            sum_of(gap(w[i]), BEFORE), START / (2 * eta) + eta / 2 * sum_of(sq(g(w[i])), BEFORE)
        ),
        C,
        descent(),
    ),
    "regret with bounded gradients": (
        at_most(sum_of(gap(w[i]), BEFORE), START / (2 * eta) + eta * T * G**2 / 2),
        C,
        BOUNDED,
        descent(),
    ),
    "online linear regret": (
        at_most(
            sum_of(dot(a[i], w[i] - z), BEFORE),
            START / (2 * eta) + eta / 2 * sum_of(sq(a[i]), BEFORE),
        ),
        for_all(BEFORE, equal(w[i + 1], w[i] - eta * a[i])),
    ),
    "tuned regret": (
        at_most(sum_of(gap(w[i]), BEFORE) / T, R * G / sqrt(T)),
        C,
        BOUNDED,
        at_most(norm(w[0] - z), R),
        descent(R / (G * sqrt(T))),
    ),
    "jensen": (at_most(f(sum_of(w[i], AFTER) / T), sum_of(f(w[i]), AFTER) / T), C),
    "averaged iterate": (
        at_most(gap(sum_of(w[i], BEFORE) / T), START / (2 * eta * T) + eta * G**2 / 2),
        C,
        BOUNDED,
        descent(),
    ),
    "smooth averaged iterate": (
        at_most(gap(sum_of(w[i], AFTER) / T), L * START / (2 * T)),
        C,
        S,
        descent(1 / L),
    ),
    "proximal point": (at_most(gap(w[T]), START / (2 * eta * T)), C, PROXIMAL),
    "proximal point contracts": (
        at_most(sq(w[T] - z), START / (1 + eta * mu) ** T),
        SC,
        STATIONARY,
        PROXIMAL,
    ),
    "proximal gradient": (
        at_most(both(w[T]) - both(z), L * START / (2 * T)),
        C,
        S,
        convex(h),
        for_all(BEFORE, equal(w[i + 1], w[i] - (g(w[i]) + h.gradient(w[i + 1])) / L)),
    ),
    "last gradient": (
        at_most(sq(g(w[T])), 2 * L * gap(w[0]) / T),
        C,
        S,
        STATIONARY,
        descent(1 / L),
    ),
}
FALSE = {
    "one factor too many": (
        at_most(sq(w[T] - z), (1 - mu / L) ** (2 * T + 1) * START),
        SC,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "linear rate without strong convexity": (
        at_most(gap(w[T]), Rational(1, 2) ** T * gap(w[0])),
        C,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "accelerated rate for plain descent": (
        at_most(gap(w[T]), L * START / (2 * T**2)),
        C,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "sublinear rate without convexity": (
        at_most(gap(w[T]), L * START / (2 * T)),
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "summed gradients without the two": (
        at_most(sum_of(sq(g(w[i])), BEFORE), L * (f(w[0]) - f(w[T]))),
        S,
        descent(1 / L),
    ),
    "regret without the gradients": (
        at_most(sum_of(gap(w[i]), BEFORE), START / (2 * eta)),
        C,
        descent(),
    ),
    "last iterate of subgradient descent": (at_most(f(w[T]), f(w[0])), C, BOUNDED, descent()),
    "jensen reversed": (at_most(sum_of(f(w[i]), AFTER) / T, f(sum_of(w[i], AFTER) / T)), C),
    "summed gaps at half the bound": (
        at_most(sum_of(gap(w[i]), BEFORE), L / 4 * START),
        C,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "proximal point too fast": (
        at_most(sq(w[T] - z), START / (1 + eta * mu) ** (3 * T)),
        SC,
        STATIONARY,
        PROXIMAL,
    ),
    "past the tight rate": (
        at_most(gap(w[T]), L * START / (8 * T)),
        C,
        S,
        STATIONARY,
        descent(1 / L),
    ),
    "value at the best step without the square": (
        at_most(gap(w[T]), ((L - mu) / (L + mu)) ** (2 * T) * gap(w[0])),
        SC,
        S,
        STATIONARY,
        descent(1 / L),
    ),
}
BEYOND_THE_SEARCH = {"tuned regret"}
