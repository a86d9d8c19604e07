"""The convergence of gradient descent, as lecture notes might prove it, with one planted slip.

    lemmacheck audit examples/gradient_descent.py --out descent-report

Step 5 has L where mu belongs. The audit refutes it with a concrete function, and exits with
status 1. Step 5' is the repair, and the rate that rests on it is proved as printed.
"""

from sympy import MatrixSymbol, Symbol, Trace, symbols

from derivations import Family, ScalarFunction, norm
from verify import Claim, at_most, convex, equal, for_all, smooth

TITLE = "The convergence of gradient descent"

n, T = symbols("n T", integer=True, positive=True)
k = Symbol("k", integer=True)
mu, L, eta = symbols("mu L eta", positive=True)
x, y, best = (MatrixSymbol(name, n, 1) for name in ("x", "y", "x_star"))
w = Family("w", n, 1)  # the iterates
f = ScalarFunction("f")

short_step = [smooth(f, L), at_most(eta, 1 / L)]
stationary = equal(f.gradient(best), 0)


def step(point):
    return point - eta * f.gradient(point)


def gap(point):
    return f(point) - f(best)


descent = for_all((k, 0, T - 1), equal(w[k + 1], step(w[k])))

CLAIMS = [
    Claim(
        "1",
        at_most(f(y), f(x) + Trace(f.gradient(x).T * (y - x)) + L / 2 * norm(y - x) ** 2),
        assuming=[smooth(f, L)],
        title="The descent lemma",
    ),
    Claim(
        "2",
        at_most(f(step(x)), f(x) - eta / 2 * norm(f.gradient(x)) ** 2),
        assuming=short_step,
        title="A short step lowers the value",
        depends_on=["1"],
    ),
    Claim(
        "3",
        at_most(gap(step(x)), (norm(x - best) ** 2 - norm(step(x) - best) ** 2) / (2 * eta)),
        assuming=[convex(f), *short_step],
        title="The gap after a step is at most the distance gained",
        depends_on=["2"],
    ),
    Claim(
        "4",
        at_most(gap(w[T]), norm(w[0] - best) ** 2 / (2 * eta * T)),
        assuming=[convex(f), *short_step, descent],
        title="The rate for a convex function",
        depends_on=["2", "3"],
        main=True,
    ),
    Claim(
        "5",
        at_most(gap(x), norm(f.gradient(x)) ** 2 / (2 * L)),
        assuming=[convex(f, mu), smooth(f, L), stationary],
        title="The gradient bounds the gap",
    ),
    Claim(
        "5'",
        at_most(gap(x), norm(f.gradient(x)) ** 2 / (2 * mu)),
        assuming=[convex(f, mu)],
        title="The gradient bounds the gap, with the constant of convexity",
        repairs="5",
    ),
    Claim(
        "6",
        at_most(gap(w[T]), (1 - eta * mu) ** T * gap(w[0])),
        assuming=[convex(f, mu), *short_step, stationary, descent],
        title="The rate for a strongly convex function",
        depends_on=["2", "5"],
        main=True,
    ),
]
