"""Model-labelled claims from notes on optimisation. Each is a statement and then its hypotheses."""

from sympy import Abs, MatrixSymbol, Rational, Trace, sqrt, symbols

from derivations import Gradient, ScalarFunction, norm
from verify import at_most, convex, equal, less, smooth

n, m = symbols("n m", integer=True, positive=True)
mu, nu, L, M, eta, G, lam = symbols("mu nu L M eta G lam", positive=True)
s, t, u = symbols("s t u", real=True)
x, y, z, v = (MatrixSymbol(name, n, 1) for name in "xyzv")
A, b = MatrixSymbol("A", m, n), MatrixSymbol("b", m, 1)
f, h = ScalarFunction("f"), ScalarFunction("h")
g = f.gradient
C, S, SC = convex(f), smooth(f, L), convex(f, mu)
STATIONARY, UNIT = equal(g(z), 0), at_most(0, t) & at_most(t, 1)
dx, dg = x - y, g(x) - g(y)


def dot(p, q):
    return Trace(p.T * q)


def sq(p):
    return norm(p) ** 2


def step(p, size=eta):
    return p - size * g(p)


def bregman(p, q):
    return f(p) - f(q) - dot(g(q), p - q)


def both(p):
    return f(p) + h(p)


def mix(weight):
    return weight * x + (1 - weight) * y


TRUE = {
    "a constant with no bound": (at_most(bregman(x, y), 2 * L * sq(dx) + sq(dg) / (L + mu)), S),
    "strong monotonicity": (at_most(mu * sq(dx), dot(dg, dx)), SC),
    "lipschitz gradient": (at_most(norm(dg), L * norm(dx)), S),
    "expansive gradient": (at_most(mu * norm(dx), norm(dg)), SC),
    "two-sided descent lemma": (at_most(Abs(bregman(y, x), evaluate=False), L / 2 * sq(dx)), S),
    "bregman above the gradients": (at_most(sq(dg) / (2 * L), bregman(x, y)), C, S),
    "bregman below the gradients": (at_most(bregman(x, y), sq(dg) / (2 * mu)), SC),
    "coercivity": (at_most(mu * L / (mu + L) * sq(dx) + sq(dg) / (mu + L), dot(dg, dx)), SC, S),
    "quadratic growth": (at_most(mu / 2 * sq(x - z), f(x) - f(z)), SC, STATIONARY),
    "gradient by the gap": (at_most(sq(g(x)), 2 * L * (f(x) - f(z))), C, S, STATIONARY),
    "error bound": (at_most(norm(x - z), norm(g(x)) / mu), SC, STATIONARY),
    "unique minimiser": (equal(x, z), SC, STATIONARY, equal(g(x), 0)),
    "equal minima": (equal(f(x), f(z)), C, STATIONARY, equal(g(x), 0)),
    "decrease at any step": (at_most(f(step(x)), f(x) - eta * (1 - L * eta / 2) * sq(g(x))), S),
    "strict decrease": (less(f(step(x)), f(x)), S, less(eta, 2 / L), less(0, norm(g(x)))),
    "nonexpansive step": (at_most(norm(step(x) - step(y)), norm(dx)), C, S, at_most(eta, 2 / L)),
    "contraction at a short step": (
        at_most(sq(step(x) - z), (1 - eta * mu) * sq(x - z)),
        SC,
        S,
        STATIONARY,
        at_most(eta, 1 / L),
    ),
    "nesterov's contraction": (
        at_most(sq(step(x) - z), (1 - 2 * eta * mu * L / (mu + L)) * sq(x - z)),
        SC,
        S,
        STATIONARY,
        at_most(eta, 2 / (mu + L)),
    ),
    "best step": (
        at_most(sq(step(x, 2 / (mu + L)) - z), ((L - mu) / (L + mu)) ** 2 * sq(x - z)),
        SC,
        S,
        STATIONARY,
    ),
    "sharp contraction": (
        at_most(norm(step(x, 1 / L) - step(y, 1 / L)), (1 - mu / L) * norm(dx)),
        SC,
        S,
    ),
    "gradients shrink": (at_most(sq(g(step(x))), sq(g(x))), C, S, at_most(eta, 2 / L)),
    "gap contracts": (
        at_most(f(step(x)) - f(z), (1 - eta * mu) * (f(x) - f(z))),
        SC,
        S,
        STATIONARY,
        at_most(eta, 1 / L),
    ),
    "three-point bound": (
        at_most(f(y) - f(z), (sq(x - z) - sq(y - z)) / (2 * eta)),
        C,
        S,
        equal(y, step(x)),
        at_most(eta, 1 / L),
    ),
    "tight first step": (at_most(f(step(x, 1 / L)) - f(z), L / 6 * sq(x - z)), C, S, STATIONARY),
    "strong chord": (
        at_most(f(mix(t)), t * f(x) + (1 - t) * f(y) - mu / 2 * t * (1 - t) * sq(dx)),
        SC,
        UNIT,
    ),
    "smooth chord": (
        at_most(t * f(x) + (1 - t) * f(y) - L / 2 * t * (1 - t) * sq(dx), f(mix(t))),
        S,
        UNIT,
    ),
    "jensen for three": (at_most(f((x + y + z) / 3), (f(x) + f(y) + f(z)) / 3), C),
    "proximal step descends": (at_most(f(y), f(x) - sq(dx) / eta), C, equal(y, x - eta * g(y))),
    "proximal step contracts": (
        at_most(norm(y - z), norm(x - z) / (1 + eta * mu)),
        SC,
        STATIONARY,
        equal(y, x - eta * g(y)),
    ),
    "firmly nonexpansive": (
        at_most(sq(y - v), dot(y - v, x - z)),
        C,
        equal(y + eta * g(y), x),
        equal(v + eta * g(v), z),
    ),
    "proximal gradient": (
        at_most(both(y) - both(z), L / 2 * (sq(x - z) - sq(y - z))),
        C,
        S,
        convex(h),
        equal(y, x - (g(x) + h.gradient(y)) / L),
    ),
    "sum of strongly convex": (
        at_most((mu + nu) * sq(dx), dot(dg + h.gradient(x) - h.gradient(y), dx)),
        SC,
        convex(h, nu),
    ),
    "bounded subgradient step": (
        at_most(sq(step(x) - z), sq(x - z) - 2 * eta * (f(x) - f(z)) + eta**2 * G**2),
        C,
        at_most(norm(g(x)), G),
    ),
    "chain rule": (
        equal(Gradient(f(A * x - b) + lam / 2 * sq(x), x), A.T * g(A * x - b) + lam * x),
    ),
    "composition is monotone": (at_most(0, dot(A.T * (g(A * x) - g(A * y)), dx)), C),
    "three-point identity": (
        equal(bregman(x, z), bregman(x, y) + bregman(y, z) + dot(g(y) - g(z), dx)),
    ),
    "weighted squares": (at_most(sq(x + y + z), 2 * sq(x) + 3 * sq(y) + 6 * sq(z)),),
    "young with three vectors": (
        at_most(sq(x + y + z), (1 + lam) * sq(x) + 2 * (1 + 1 / lam) * (sq(y) + sq(z))),
    ),
    "a quartic": (at_most(s * t * u * (s + t + u), s**4 + t**4 + u**4),),
}
FALSE = {
    "monotone without convexity": (at_most(0, dot(dg, dx)), S),
    "growth without the half": (at_most(mu * sq(x - z), f(x) - f(z)), SC, STATIONARY),
    "growth from any point": (at_most(mu / 2 * sq(x - z), f(x) - f(z)), SC),
    "gradient by half the gap": (at_most(sq(g(x)), L * (f(x) - f(z))), C, S, STATIONARY),
    "minimiser of a flat function": (equal(x, z), C, STATIONARY, equal(g(x), 0)),
    "decrease up to twice the step": (
        at_most(f(step(x)), f(x) - eta / 2 * sq(g(x))),
        C,
        S,
        at_most(eta, 2 / L),
    ),
    "nonexpansive without convexity": (
        at_most(norm(step(x) - step(y)), norm(dx)),
        S,
        at_most(eta, 1 / L),
    ),
    "best rate at the usual step": (
        at_most(sq(step(x, 1 / L) - z), ((L - mu) / (L + mu)) ** 2 * sq(x - z)),
        SC,
        S,
        STATIONARY,
    ),
    "first step past tight": (
        at_most(f(step(x, 1 / L)) - f(z), L / 7 * sq(x - z)),
        C,
        S,
        STATIONARY,
    ),
    "chord outside the segment": (at_most(f(mix(t)), t * f(x) + (1 - t) * f(y)), C, at_most(0, t)),
    "explicit step taken as implicit": (
        at_most(f(y), f(x) - sq(dx) / eta),
        C,
        S,
        equal(y, step(x)),
        at_most(eta, 1 / L),
    ),
    "coercivity without weights": (at_most(mu * sq(dx) + sq(dg) / L, dot(dg, dx)), SC, S),
    "bregman taken as symmetric": (equal(bregman(x, y), bregman(y, x)), SC, S),
    "larger constant for a sum": (
        at_most(norm(dg + h.gradient(x) - h.gradient(y)), L * norm(dx)),
        S,
        smooth(h, M),
        at_most(M, L),
    ),
    "chain rule without the factor": (equal(Gradient(f(2 * x), x), g(2 * x)),),
    "gradient taken as additive": (equal(g(x + y), g(x) + g(y) - g(x - x)), C, S),
    "stationary taken as least": (at_most(f(z), f(x)), S, STATIONARY),
    "step a little too long": (at_most(f(step(x)), f(x)), C, S, at_most(eta, Rational(21, 10) / L)),
    "root in the contraction": (
        at_most(norm(step(x, 1 / L) - z), (1 - sqrt(mu / L)) * norm(x - z)),
        SC,
        S,
        STATIONARY,
    ),
}
