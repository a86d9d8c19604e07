"""The repaired Theorem 1 in full: the map has exactly one fixed point, and T converges to it.

The proof is the same with and without constraints. It takes from the weights W(U, mu) only the two
bounds of `weight_bounds`, and from `repaired_theorem` the ball and the Lipschitz constant.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from sympy import MatrixExpr, MatrixSymbol, sqrt
from sympy.logic.boolalg import Boolean

from derivations import norm
from derivations.contraction.model import F, W, beta, kappa, m, n, theta_W
from verify import (
    By,
    Choose,
    Claim,
    Curve,
    Induction,
    Lemma,
    Using,
    Witness,
    at_most,
    equal,
    exists,
    for_all,
    for_every,
    less,
    positive_semidefinite,
)
from verify.papers.contraction import differences as d
from verify.papers.contraction import lemma_7
from verify.papers.contraction import repaired_theorem as ball
from verify.papers.contraction.differences import W_A, W_B
from verify.papers.contraction.iterates import (
    FIRST,
    FIXED,
    SECOND,
    U,
    W_at,
    damped,
    decays,
    decays_at_the_rate_q,
    gap,
    i,
    image,
    iterate,
    k,
    mixes,
    mu,
    q,
    t,
    to_decay,
    triangle_inequality,
    values,
)
from verify.papers.contraction.notation import (
    B_2,
    W_of,
    constrained_W_of,
    delta,
    lemma_2_solution,
)
from verify.papers.contraction.repaired_theorem import (
    CONTRACTION,
    GROWTH,
    IMAGE,
    ORIGIN,
    A,
    C,
    K,
    L,
    Pair,
    Q,
    excess,
    in_the_ball,
    maps_to,
    minus,
)

Weights = Callable[[MatrixExpr, MatrixExpr, Any], MatrixExpr]
PSD, SIDES = positive_semidefinite(Q), [MatrixSymbol(f"B_{line}", n, m) for line in (1, 2)]
SOLVABLE = for_every(SIDES, exists(IMAGE, ball.solves(IMAGE, *SIDES)))


class Proof:
    """The statement and the steps, for one formula for the weights."""

    def __init__(self, formula: Weights, to_bound: Any, to_lipschitz: Any, *given: Boolean) -> None:
        self.weights = cache(lambda z: formula(z[0], z[1], kappa))
        self.given = given
        inside, _, lipschitz = d.weight_bounds(self.weights(FIRST), self.weights(SECOND), 1 / kappa)
        self.bounded = for_every(FIRST, inside)
        self.lipschitz = for_every([*FIRST, *SECOND], lipschitz)
        self.maps = cache(lambda z, image: maps_to(z, self.weights(z), image))
        self.lemmas = [
            Using(given, self.bounded, to_bound),
            Using(given, self.lipschitz, to_lipschitz),
            ball.to_growth(),
            ball.to_contraction(),
            triangle_inequality(),
            to_decay(),
        ]

    def grows(self, z: Pair, image: Pair) -> list[By]:
        at = values((FIRST, z), (IMAGE, image)) | {W: self.weights(z)}
        return [By("specialise", self.bounded, values((FIRST, z))), By("specialise", GROWTH, at)]

    def contracts(self, points: list[Pair], images: list[Pair]) -> list[By]:
        at = values(*zip(d.PAIRS, points, strict=True))
        more = values(*zip(d.IMAGES, images, strict=True))
        more |= dict(zip((W_A, W_B), map(self.weights, points), strict=True))
        return [
            *(By("specialise", self.bounded, values((FIRST, z))) for z in points),
            By("specialise", self.lipschitz, at),
            By("specialise", CONTRACTION, at | more),
        ]

    def iteration(self) -> Boolean:
        step = damped(iterate(i + 1), iterate(i), image(i))
        return for_all((i, 0, t - 1), self.maps(iterate(i), image(i)), step)

    def is_unique(self) -> Boolean:
        same = [equal(*pair) for pair in zip(SECOND, FIXED, strict=True)]
        return for_every(SECOND, *same, given=self.maps(SECOND, SECOND))

    def statement(self) -> Boolean:
        return exists(FIXED, self.maps(FIXED, FIXED), self.is_unique(), converges(t))

    def by_banach(self) -> By:
        here = self.weights(FIXED)
        sides = C + F(U) * here, B_2(U, mu, here)
        return By(
            "banach",
            exists(FIXED, in_the_ball(FIXED)),
            exists(IMAGE, self.maps(FIXED, IMAGE)),
            values((FIXED, SECOND), (IMAGE, d.IMAGES[1])),
            K,
            [],
            via=[
                [Choose(values((FIXED, ORIGIN)))],
                [
                    Using(
                        PSD, SOLVABLE, Choose(values((IMAGE, lemma_2_solution(Q, beta, *SIDES))))
                    ),
                    By("specialise", SOLVABLE, dict(zip(SIDES, sides, strict=True))),
                    self.grows(FIXED, IMAGE),
                ],
                self.contracts([FIXED, SECOND], [IMAGE, d.IMAGES[1]]),
            ],
        )

    def to_uniqueness(self) -> Lemma:
        return Lemma(
            self.is_unique(),
            via=[
                self.grows(SECOND, SECOND),
                Using(
                    [at_most(excess(SECOND), L / theta_W * excess(SECOND)), less(L, theta_W)],
                    in_the_ball(SECOND),
                    at_most((theta_W - L) * excess(SECOND), 0),
                ),
                self.contracts([SECOND, FIXED], [SECOND, FIXED]),
                at_most(gap(SECOND), 0),
            ],
        )

    def to_convergence(self) -> Induction:
        old, new, aim = iterate(k - 1), iterate(k), image(k - 1)
        return Induction(
            for_all((i, 0, t), in_the_ball(iterate(i)), converges(i)),
            k,
            via=[
                self.grows(old, aim),
                self.contracts([old, FIXED], [aim, FIXED]),
                mixes(old, aim, new),
                mixes(*(minus(z, FIXED) for z in (old, aim, new))),
                decays(excess, L / theta_W, 1 - delta * (1 - L / theta_W), 0),
                decays_at_the_rate_q(gap, K),
            ],
        )

    def steps(self) -> list[Any]:
        return [self.lemmas, self.by_banach(), self.to_uniqueness(), self.to_convergence()]


def converges(index: Any) -> Boolean:
    return at_most(gap(iterate(index)), q**index * gap(iterate(0)))


def at_rest() -> Witness:
    """An instance of the hypotheses: one neuron with nothing to fit, and one step."""
    settings = {F: Curve(slope=1), t: 1, L: 2, A: 1, theta_W: 8, kappa: 1, delta: 1, "R": 1}
    points = [*ORIGIN, *FIXED, *SECOND, *iterate(0), *iterate(1), *image(0), W_at[0]]
    return Witness(settings | dict.fromkeys([Q, C, beta, "Y", "M", "r", *points], 0))


def theorem(proof: Callable[[], Proof], **details: Any) -> Claim:
    return Claim(
        None,
        lambda: proof().statement(),
        assuming=lambda: [
            *proof().given,
            *ball.CONDITION,
            PSD,
            at_most(delta, 1),
            equal(q, 1 - delta * (1 - K)),
            in_the_ball(iterate(0)),
            proof().iteration(),
        ],
        via=lambda: proof().steps(),
        witness=at_rest,
        **details,
    )


@cache
def free() -> Proof:
    to_bound = at_most(norm(d.Z_1), sqrt(kappa**2 + norm(d.Z_1) ** 2))
    return Proof(W_of, to_bound, d.normalisation_lipschitz(d.Z_1, d.Z_2, kappa))


@cache
def constrained() -> Proof:
    return Proof(
        constrained_W_of, *(step.via for step in lemma_7.steps_to_weight_bounds()), lemma_7.INSIDE
    )


def nears_the_ball(index: Any) -> Boolean:
    return at_most(excess(iterate(index)), q**index * excess(iterate(0)))


def steps_to_the_ball() -> list[Any]:
    old, new, aim = iterate(k - 1), iterate(k), image(k - 1)
    at = values((FIRST, old), (IMAGE, aim)) | {W: W_at[k - 1]}
    return [
        ball.to_growth(),
        triangle_inequality(),
        to_decay(),
        Induction(
            for_all((i, 0, t), nears_the_ball(i)),
            k,
            via=[
                By("specialise", GROWTH, at),
                mixes(old, aim, new),
                decays_at_the_rate_q(excess, L / theta_W),
            ],
        ),
    ]


NOTATION = {
    r"W_\kappa(U_*,\mu_*)": lambda: free().weights(FIXED),
    r"W_\kappa(U_2,\mu_2)": lambda: free().weights(SECOND),
    r"\hat W_\kappa(U_*,\mu_*)": lambda: constrained().weights(FIXED),
}

LETTERS = (
    "(P[i], nu[i]) is the pair (U, mu) after i steps of T, and (P^B[i], nu^B[i]) its image before "
    "damping. Since K = L (1 + A^2/kappa + M A) / theta_W is below 1, so is q. M is a Lipschitz "
    "constant of F', L bounds the linear part of the map, and A is the radius of a ball that holds "
    "every fixed point."
)

CLAIMS = [
    theorem(
        free,
        repairs="theorem-1",
        title="If F' is Lipschitz and theta_W > L (1 + A^2/kappa + M A), there is exactly one "
        "fixed point, and T converges to it from each point of the ball",
        note=f"{LETTERS} Q is XX'/theta_V and C is 1b'. The map (10) has kappa = 1, and the loss "
        "(6) has kappa = 1/2.",
        depends_on=["box-invariance-repaired", "16-repaired"],
    ),
    theorem(
        constrained,
        repairs="constrained-theorem-1",
        title="Under constraints with |W_2| < 1/theta_W, the same conditions give exactly one "
        "fixed point, and T converges to it from each point of the ball",
        note=f"{LETTERS} The weights are those of A72, and Q and C those of (24), as repaired.",
        depends_on=["lemma-6-any-scale", "box-invariance-repaired", "16-repaired"],
    ),
    Claim(
        None,
        lambda: nears_the_ball(t),
        assuming=lambda: [
            d.SLOPE,
            ball.GAIN,
            *ball.RADIUS,
            at_most(delta, 1),
            equal(q, 1 - delta * (1 - L / theta_W)),
            for_all(
                (i, 0, t - 1),
                at_most(norm(W_at[i]), 1 / theta_W),
                maps_to(iterate(i), W_at[i], image(i)),
                damped(iterate(i + 1), iterate(i), image(i)),
            ),
        ],
        via=steps_to_the_ball,
        witness=at_rest,
        id="theorem-1-convergence",
        name="Theorem 1, approach to the ball",
        repairs="theorem-1",
        title="From any start, a bound on the iterates' distance from that ball falls at a fixed "
        "rate",
        note="W_T[i] is any weight matrix of norm at most 1/theta_W, so this holds under "
        "constraints too. The iterates thus enter every larger ball, and the strict threshold "
        "leaves room for one, in which they converge. That last inference is not machine-checked.",
        depends_on=["box-invariance-repaired"],
    ),
]
