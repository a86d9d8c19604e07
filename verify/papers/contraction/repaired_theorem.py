"""Theorem 1 with a threshold that is sufficient.

The pair z = (U, mu) that the map (10) returns solves a linear system in (B_1, B_2), whose inverse
has a spectral norm of at most L. Let z_0 be the pair for W = 0, and let
A >= (|z_0| + |F(0)|) / (1 - L / theta_W). The map keeps the ball |z| + |F(0)| <= A, and there it
has the Lipschitz constant K = L (1 + A^2 / kappa + M A) / theta_W. The condition is K < 1.
"""

from functools import cache
from typing import Any

from sympy import (
    BlockMatrix,
    HadamardProduct,
    Identity,
    Inverse,
    KroneckerProduct,
    MatMul,
    MatrixExpr,
    MatrixSymbol,
    ZeroMatrix,
    symbols,
)
from sympy.logic.boolalg import Boolean

from derivations import norm, spectral_norm, vec
from derivations.contraction.model import F, U, W, Y, beta, kappa, m, mu, n, theta_W
from verify import By, Claim, Lemma, Using, at_most, equal, for_every, less
from verify.papers.contraction import differences as d
from verify.papers.contraction.differences import W_A, W_B, distance
from verify.papers.contraction.notation import B_2, F_0, U_1, mu_1, mu_2, stack

Pair = tuple[MatrixExpr, MatrixExpr]

L, A = symbols("L A", positive=True)
# In (11) these are XX'/theta_V and 1b'. Left free, they serve (24) as well.
Q, C = MatrixSymbol("Q", n, n), MatrixSymbol("C", n, m)
ORIGIN, IMAGE = ((MatrixSymbol(f"U_{i}", n, m), MatrixSymbol(f"mu_{i}", n, m)) for i in "0B")
above, below = KroneckerProduct(Identity(m), Q), KroneckerProduct(beta * beta.T, Identity(n))
system = BlockMatrix([[Identity(m * n), -above], [below, Identity(m * n)]])
SIZES = 1 / kappa, A**2, A
K = L * d.lipschitz_constant(*SIZES)


def solves(pair: Pair, B_1: MatrixExpr, B_2: MatrixExpr) -> Boolean:
    U, mu = pair
    return equal(U, Q * mu + B_1) & equal(mu, B_2 - U * beta * beta.T)


def maps_to(pair: Pair, W: MatrixExpr, image: Pair) -> Boolean:
    """The linear system that, by Lemma 2, makes `image` the image under the map (10)."""
    return solves(image, C + F(pair[0]) * W, B_2(*pair, W))


def size(pair: Pair) -> Any:
    return norm(stack(*pair))


def minus(first: Pair, second: Pair) -> Pair:
    return first[0] - second[0], first[1] - second[1]


def activated(pair: Pair) -> Pair:
    return F(pair[0]), pair[1]


GAIN = at_most(spectral_norm(Inverse(system)), L)
RADIUS = [
    less(L, theta_W),
    solves(ORIGIN, C, Y * beta.T),
    at_most(size(ORIGIN) + norm(F_0), (1 - L / theta_W) * A),
]
CONDITION = [d.SLOPE, d.CURVATURE, GAIN, *RADIUS, less(K, 1)]
ANY_WEIGHTS = d.weight_bounds(W_A, W_B, 1 / kappa)


def in_the_ball(pair: Pair) -> Boolean:
    return at_most(size(pair) + norm(F_0), A)


def through_the_system(solution: Pair, sides: Pair) -> Lemma:
    """The solution is at most L times as large as the right-hand sides."""
    (u, v), (p, q) = map(vec, solution), map(vec, sides)
    solved = MatMul(Inverse(system), stack(p, q))
    stacked = Lemma(
        at_most(size((u, v)), L * size((p, q))),
        via=[
            equal(u - above * v, p) & equal(below * u + v, q),
            equal(system * stack(u, v), stack(p, q)),
            equal(stack(u, v), solved),
            equal(size((u, v)), norm(solved)),
            at_most(norm(solved), L * size((p, q))),
        ],
    )
    return Lemma(
        at_most(size(solution), L * size(sides)),
        via=[
            Lemma(at_most(size(solution), size((u, v)))),
            Lemma(at_most(size((p, q)), size(sides))),
            stacked,
        ],
    )


def activations(pair: Pair) -> Lemma:
    """The bound |(F(U), mu)| <= |z| + |F(0)|, where z is the pair (U, mu)."""
    moved, whole = size((F(pair[0]) - F_0, pair[1])), size(activated(pair))
    return Lemma(
        at_most(whole, size(pair) + norm(F_0)),
        via=[
            at_most(norm(F(pair[0]) - F_0), norm(pair[0])),
            at_most(moved**2, size(pair) ** 2),
            at_most(moved, size(pair)),
            at_most(whole, moved + size((F_0, ZeroMatrix(n, m)))),
        ],
    )


def growth(pair: Pair, W: MatrixExpr, image: Pair) -> Lemma:
    """The image is the pair for W = 0, plus a part that is small when theta_W is large."""
    U, mu = pair
    feedback = MatMul(mu, W.T)
    sides = MatMul(F(U), W), HadamardProduct(F.slope(U), feedback)
    small = Lemma(
        at_most(size(sides), size(activated(pair)) / theta_W),
        via=[
            at_most(norm(sides[0]), norm(F(U)) / theta_W),
            at_most(norm(sides[1]), norm(feedback)),
            at_most(norm(feedback), norm(mu) * norm(W)),
            at_most(norm(sides[1]), norm(mu) / theta_W),
            at_most(size(sides) ** 2, size(activated(pair)) ** 2 / theta_W**2),
        ],
    )
    return Lemma(
        at_most(size(image), size(ORIGIN) + L / theta_W * (size(pair) + norm(F_0))),
        via=[
            small,
            activations(pair),
            through_the_system(minus(image, ORIGIN), sides),
            at_most(size(image), size(ORIGIN) + size(minus(image, ORIGIN))),
        ],
    )


def contraction(weights: Pair, change: Pair) -> Lemma:
    """The map contracts between two points of the ball, whose images differ by `change`."""
    means, halves = size((d.mean_F, d.mean_mu)), [size(activated(z)) / 2 for z in d.PAIRS]
    bounded = Lemma(
        [at_most(norm(mu_2), A), at_most(d.squared_means, A**2)],
        via=[
            at_most(means, sum(halves)),
            [[activations(z), at_most(size(activated(z)), A)] for z in d.PAIRS],
            at_most(means, A),
        ],
    )
    return Lemma(
        at_most(size(change), K * distance),
        via=[
            bounded,
            d.lipschitz(*weights, *SIZES),
            through_the_system(change, d.changes(*weights)),
        ],
    )


def excess(pair: Pair) -> Any:
    """How far the point lies outside the ball."""
    return size(pair) + norm(F_0) - A


TWO_POINTS = [*d.PAIRS[0], *d.PAIRS[1], W_A, W_B, *d.IMAGES[0], *d.IMAGES[1]]
BOTH_MAPPED = [
    *ANY_WEIGHTS,
    *map(in_the_ball, d.PAIRS),
    *map(maps_to, d.PAIRS, (W_A, W_B), d.IMAGES),
]
CONTRACTS = at_most(d.image_distance, K * distance)
CONTRACTION = for_every(TWO_POINTS, CONTRACTS, given=BOTH_MAPPED)
GROWTH = for_every(
    [U_1, mu_1, W, *IMAGE],
    at_most(excess(IMAGE), L / theta_W * excess((U_1, mu_1))),
    given=[at_most(norm(W), 1 / theta_W), maps_to((U_1, mu_1), W, IMAGE)],
)


@cache
def to_growth() -> Using:
    return Using([d.SLOPE, GAIN, *RADIUS], GROWTH, growth((U_1, mu_1), W, IMAGE))


@cache
def to_contraction() -> Using:
    steps = contraction((W_A, W_B), minus(*d.IMAGES)).via
    return Using([d.SLOPE, d.CURVATURE, GAIN], CONTRACTION, steps)


NOTATION = {r"\mathcal{S}": system}

CLAIMS = [
    Claim(
        None,
        in_the_ball(IMAGE),
        assuming=lambda: [
            d.SLOPE,
            GAIN,
            *RADIUS,
            at_most(norm(W), 1 / theta_W),
            maps_to((U, mu), W, IMAGE),
            in_the_ball((U, mu)),
        ],
        via=lambda: [
            to_growth(),
            By("specialise", GROWTH, {U_1: U, mu_1: mu} | {x: x for x in (W, *IMAGE)}),
        ],
        repairs="box-invariance",
        title="If theta_W exceeds the gain L of its linear part, the map (10) keeps a ball",
        note="(U_B, mu_B) is the image of (U, mu), and (U_0, mu_0) is the image when W = 0. In "
        "(11), Q is XX'/theta_V and C is 1b', but they can be any matrices.",
        depends_on=["lemma-2", "A30"],
    ),
    Claim(
        None,
        CONTRACTS,
        assuming=[d.SLOPE, d.CURVATURE, GAIN, *BOTH_MAPPED],
        via=lambda: [to_contraction(), By("specialise", CONTRACTION, {x: x for x in TWO_POINTS})],
        repairs="16",
        title="For a Lipschitz F', on that ball, the map (10) has the Lipschitz constant L (1 + "
        "A^2/kappa + M A) / theta_W",
        note="M is a Lipschitz constant of F'. W_A and W_B are the weights at the two points. "
        "The two bounds on them are assumed here, and proved in the repair of Theorem 1.",
        depends_on=["lemma-2", "lemma-4.1-repaired"],
    ),
]
