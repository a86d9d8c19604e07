"""The loss has a minimiser, by Weierstrass's theorem, and a minimiser solves (8), by Fermat's.

The root in the penalty is an unknown s of its own, so the weights range over the sphere
s^2 + theta_W^2 |W|^2 = 1. That has no edge, and its half with s < 0 only costs more.
"""

from dataclasses import replace
from typing import Any

from sympy import Abs, HadamardProduct, Symbol, Trace, ZeroMatrix, sqrt
from sympy.logic.boolalg import Boolean

from derivations import norm
from derivations.contraction.model import (
    F,
    X,
    b,
    epsilon,
    kappa,
    lam,
    m,
    ones,
    p,
    theta_V,
    theta_W,
)
from verify import By, Choose, Claim, Lemma, Using, at_most, equal, exists, for_every, less
from verify.papers.contraction.differences import ABOVE_ONE, CURVATURE, SLOPE
from verify.papers.contraction.local_minimum import Point
from verify.papers.contraction.notation import F_0, baseline_error, k_of_W, premises

here, there = (replace(Point.named(i), s=Symbol(f"s{i}", real=True)) for i in ("", "_2"))
V, W, U, mu, s = here.V, here.W, here.U, here.mu, here.s
nu = Symbol("nu", real=True)
bias = ones * b.T
# Line 2 of (8), times s. With a quotient, the claim's domain would assume that s is not 0.
IN_W = equal(kappa * theta_W * W, s * F(U).T * mu)


def unknowns(point: Point) -> list[Any]:
    return [point.V, point.W, point.U, point.s]


def at(point: Point) -> dict[Any, Any]:
    """The values that put this point in the place of the other one."""
    return dict(zip(unknowns(there), unknowns(point), strict=True))


def is_least(*more: Boolean) -> Boolean:
    lower = at_most(here.objective, there.objective)
    return for_every(unknowns(there), lower, given=[*there.feasible(), *more])


def conditions() -> list[Boolean]:
    """The lines of (8), for a penalty of the scale kappa."""
    return [*premises(1, 3, 4, 5, 6), equal(kappa * k_of_W * W, F(U).T * mu)]


def by_weierstrass() -> By:
    """A point that does no worse than V = 0 and W = 0 is bounded."""
    level = Trace(baseline_error.T * baseline_error) / 2
    for_V = 1 + 2 * level / theta_V
    for_U = theta_W / (theta_W - 1) * (norm(X) * for_V + norm(bias) + norm(F_0))
    bounds = [
        Lemma(at_most(norm(s), 1), at_most(s**2, 1)),
        Lemma(at_most(norm(W), 1 / theta_W), at_most(theta_W**2 * norm(W) ** 2, 1)),
        Lemma(
            at_most(norm(V), for_V),
            via=[
                at_most(0, kappa * (1 - s) / theta_W),
                at_most(0, here.squared_error),
                at_most(theta_V * norm(V) ** 2, 2 * level),
                at_most(norm(V), 1 + norm(V) ** 2),
            ],
        ),
        Lemma(
            at_most(norm(U), for_U),
            via=[
                at_most(norm(U), norm(X * V) + norm(bias) + norm(F(U) * W)),
                at_most(norm(X * V), norm(X) * for_V),
                at_most(norm(F(U) - F_0), norm(U)),
                at_most(norm(F(U)), norm(U) + norm(F_0)),
                at_most(norm(F(U) * W), (norm(U) + norm(F_0)) / theta_W),
                at_most(norm(F_0) / theta_W, norm(F_0)),
                at_most((1 - 1 / theta_W) * norm(U), norm(X) * for_V + norm(bias) + norm(F_0)),
            ],
        ),
    ]
    return By(
        "weierstrass",
        exists(unknowns(here), *here.feasible()),
        here.objective,
        level,
        1 + 1 / theta_W + for_V + for_U,
        dict(zip(unknowns(here), unknowns(there), strict=True)),
        SLOPE,
        via=[[Choose({V: ZeroMatrix(p, m), W: ZeroMatrix(m, m), U: bias, s: 1})], bounds],
    )


def by_fermat() -> list[Any]:
    """mu and nu are the multipliers of the state equation and of the sphere."""
    feedback, sphere = HadamardProduct(F.slope(U), mu * W.T), equal(2 * nu * s, kappa / theta_W)
    slack, in_W = 1 - theta_W**2 * Trace(W.T * W), equal(2 * nu * theta_W**2 * W, F(U).T * mu)
    return [
        Lemma(at_most(norm(W), 1 / theta_W), at_most(theta_W**2 * norm(W) ** 2, 1)),
        By(
            "fermat",
            is_least(),
            at(here),
            exists([nu, mu], equal(0, 0)),
            CURVATURE,
            via=[
                [
                    at_most(norm(feedback), norm(mu) / theta_W),
                    at_most(norm(mu), norm(mu) / theta_W),
                    at_most(norm(mu), 0),
                    equal(mu, 0),
                    equal(nu * theta_W**2 * Trace(W.T * W), 0),
                ]
            ],
        ),
        Using(
            [sphere, at_most(0, s)],
            less(0, s),
            By("one_sided_inverse", s, 2 * nu * theta_W / kappa),
        ),
        Using([sphere, in_W], IN_W),
        Using([here.feasible()[1], less(0, s)], equal(sqrt(slack), s)),
        Using(
            [equal(sqrt(slack), s), less(0, s), sphere, in_W],
            conditions()[-1],
            equal(kappa * k_of_W, 2 * nu * theta_W**2),
        ),
        Choose({epsilon: here.errors, lam: -here.errors}),
    ]


def steps_to_a_solution() -> list[Any]:
    mirrored = at(replace(here, s=-s))
    return [by_weierstrass(), By("specialise", is_least(), mirrored), at_most(0, s), by_fermat()]


def steps_from_a_minimiser() -> list[Any]:
    upper = By("specialise", is_least(at_most(0, there.s)), at(replace(there, s=Abs(there.s))))
    return [Lemma(is_least(), upper), by_fermat()]


SCALE = "The loss (6) has kappa = 1/2, and (8) as printed has kappa = 1."

CLAIMS = [
    Claim(
        "Existence (2.4)",
        lambda: exists(
            [*unknowns(here), mu, epsilon, lam],
            *conditions(),
            *here.feasible(),
            at_most(0, s),
            is_least(),
        ),
        assuming=[SLOPE],
        unstated=[ABOVE_ONE, CURVATURE],
        via=steps_to_a_solution,
        id="existence",
        title="If theta_W > 1 and F' is Lipschitz, the loss has a global minimiser, and it solves "
        "the first-order conditions",
        note="Of the paper's two arguments, this is the one by Weierstrass's theorem. The one by "
        "Brouwer's needs the map to keep the box of Lemma 3, which it need not do. s is the root "
        f"in the penalty. {SCALE}",
        depends_on=["6"],
    ),
    Claim(
        None,
        lambda: exists([mu, epsilon, lam], *premises(1, 3, 4, 5, 6), less(0, s), IN_W),
        assuming=lambda: [
            SLOPE,
            ABOVE_ONE,
            CURVATURE,
            *here.feasible(),
            at_most(0, s),
            is_least(at_most(0, there.s)),
        ],
        via=steps_from_a_minimiser,
        id="minimiser-is-critical",
        step_of="existence",
        name="A minimiser is critical",
        title="If theta_W > 1 and F' is Lipschitz, every global minimiser of the loss solves the "
        "first-order conditions",
        note="The root s in the penalty may be 0 in the hypotheses, and is shown to be positive. "
        f"So no minimiser lies on the edge |W| = 1/theta_W. {SCALE}",
    ),
]
