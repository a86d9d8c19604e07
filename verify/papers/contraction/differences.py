"""Two points (U_1, mu_1) and (U_2, mu_2), and how far B_1, B_2 and W move between them.

Lemmas 4.1, 4.2 and 7 and the repair of Theorem 1 all estimate these differences. Each `Lemma`
here lists the lines of a proof that they share, and is proved anew in each claim that uses it.
"""

from collections.abc import Callable
from typing import Any

from sympy import (
    Expr,
    HadamardProduct,
    ImmutableMatrix,
    MatMul,
    MatrixExpr,
    MatrixSymbol,
    Symbol,
    Trace,
    ZeroMatrix,
    sqrt,
)
from sympy.logic.boolalg import Boolean

from derivations import norm
from derivations.contraction.model import F, kappa, m, n, theta_W
from verify import Claim, Lemma, at_most, equal, less, slope_between
from verify.papers.contraction.notation import (
    U_1,
    U_2,
    W_of,
    in_box,
    mu_1,
    mu_2,
    stack,
    sup_symbols,
)

PAIRS = [(U_1, mu_1), (U_2, mu_2)]
IMAGES = [(MatrixSymbol(f"U_B{i}", n, m), MatrixSymbol(f"mu_B{i}", n, m)) for i in (1, 2)]
W_A, W_B = (MatrixSymbol(name, m, m) for name in ("W_A", "W_B"))
SCALED_WEIGHTS = W_of(U_1, mu_1, kappa), W_of(U_2, mu_2, kappa)
M = Symbol("M", nonnegative=True)
sup_F, sup_mu = sup_symbols

dU, dmu, dF = U_1 - U_2, mu_1 - mu_2, F(U_1) - F(U_2)
Z_1, Z_2 = (F(U).T * mu for U, mu in PAIRS)
distance, distances = norm(stack(dU, dmu)), ImmutableMatrix([norm(dU), norm(dmu)])
image_distance = norm(stack(*(first - second for first, second in zip(*IMAGES, strict=True))))
mean_F, mean_mu = (F(U_1) + F(U_2)) / 2, (mu_1 + mu_2) / 2
squared_means = norm(mean_F) ** 2 + norm(mean_mu) ** 2

ABOVE_ONE = less(1, theta_W)
SLOPE = slope_between(F, 0, 1)
CURVATURE = slope_between(F, -M, M, derivative=1)
# The printed estimates are refuted with Lemma 3's suprema, and the true ones hold with any bounds.
IN_THE_BOX = [SLOPE, *(in_box(*pair) for pair in PAIRS)]
BOUNDED = [SLOPE, *(at_most(norm(F(U)), sup_F) & at_most(norm(mu), sup_mu) for U, mu in PAIRS)]
MEANS_ARE_BOUNDED = [at_most(norm(mean_F), sup_F), at_most(norm(mean_mu), sup_mu)]


def refuted(
    label: str | list[str], statement: Any, more: Callable[[], Any] = tuple, **details: Any
) -> Claim:
    """A printed estimate that fails between two points of Lemma 3's box."""
    return Claim(
        label,
        statement,
        assuming=lambda: [*IN_THE_BOX, more()],
        unstated=[ABOVE_ONE],
        expect="refuted",
        **details,
    )


def in_the_ball(*weights: MatrixExpr) -> list[Boolean]:
    return [at_most(norm(W), 1 / theta_W) for W in weights]


def weight_bounds(W_A: MatrixExpr, W_B: MatrixExpr, gain: Expr) -> list[Boolean]:
    """The two weight matrices lie in the ball, and their difference obeys a Lipschitz bound."""
    return [*in_the_ball(W_A, W_B), at_most(norm(W_A - W_B), gain / theta_W * norm(Z_1 - Z_2))]


def changes(W_A: MatrixExpr, W_B: MatrixExpr) -> tuple[MatrixExpr, MatrixExpr]:
    """The differences of B_1 and of B_2, where the two points have these weights."""
    return (
        F(U_1) * W_A - F(U_2) * W_B,
        HadamardProduct(F.slope(U_1), mu_1 * W_A.T) - HadamardProduct(F.slope(U_2), mu_2 * W_B.T),
    )


def change(W_A: MatrixExpr, W_B: MatrixExpr) -> Expr:
    return norm(stack(*changes(W_A, W_B)))


def by_rows(W_A: MatrixExpr, W_B: MatrixExpr, bounds: MatrixExpr) -> Boolean:
    """The norms of the changes in B_1 and B_2 are at most the two entries of `bounds`."""
    return at_most(ImmutableMatrix([norm(row) for row in changes(W_A, W_B)]), bounds)


def without_slopes(W_A: MatrixExpr, W_B: MatrixExpr) -> MatrixExpr:
    """The right-hand side of A47 and A75."""
    return ImmutableMatrix([norm(changes(W_A, W_B)[0]), norm(mu_1 * W_A.T - mu_2 * W_B.T)])


def product_rule(W_A: MatrixExpr, W_B: MatrixExpr, sup_F: Expr, sup_mu: Expr) -> MatrixExpr:
    """The right-hand side of A48 and A76."""
    return ImmutableMatrix([sup_F, sup_mu]) * norm(W_A - W_B) + distances / theta_W


def normalisation_lipschitz(Z_1: MatrixExpr, Z_2: MatrixExpr, scale: Expr | int) -> Lemma:
    """Z / sqrt(scale^2 + |Z|^2) has the Lipschitz constant 1 / scale."""
    s_1, s_2 = (sqrt(scale**2 + norm(Z) ** 2) for Z in (Z_1, Z_2))
    before, after = Z_1 - Z_2, Z_1 / s_1 - Z_2 / s_2
    lost = (s_1 - s_2) ** 2 * (1 + scale**2 / (s_1 * s_2))
    return Lemma(
        at_most(scale * norm(after), norm(before)),
        via=[
            at_most(0, (s_1 - s_2) ** 2),
            at_most(scale, s_1) & at_most(scale, s_2),
            at_most(scale**2, s_1 * s_2),
            at_most(0, lost),
            [equal(norm(Z) ** 2, Trace(Z.T * Z)) for Z in (Z_1, Z_2, before, after)],
            equal(s_1 * s_2 * norm(after) ** 2 + lost, norm(before) ** 2),
            at_most(s_1 * s_2 * norm(after) ** 2, norm(before) ** 2),
            at_most(scale**2 * norm(after) ** 2, norm(before) ** 2),
        ],
    )


def bounds_on_weights() -> Lemma:
    """The weights of Lemma 1 lie in the ball, and move no faster than F(U)'mu does."""
    return Lemma(
        weight_bounds(*SCALED_WEIGHTS, gain=1 / kappa),
        via=[
            [at_most(norm(Z), sqrt(kappa**2 + norm(Z) ** 2)) for Z in (Z_1, Z_2)],
            in_the_ball(*SCALED_WEIGHTS),
            normalisation_lipschitz(Z_1, Z_2, kappa),
        ],
    )


def change_of_product() -> Lemma:
    """The difference of F(U)'mu, split at the midpoints."""
    moved, parts = norm(Z_1 - Z_2), (norm(mean_F.T * dmu), norm(dF.T * mean_mu))
    return Lemma(
        at_most(moved, norm(mean_F) * norm(dmu) + norm(mean_mu) * norm(dU)),
        via=[at_most(moved, sum(parts)), at_most(parts[1], norm(mean_mu) * norm(dU))],
    )


def curvature_term(W_B: MatrixExpr) -> MatrixExpr:
    """The term that the paper drops: what the change in F' alone does to B_2."""
    return HadamardProduct(F.slope(U_1) - F.slope(U_2), MatMul(mu_2, W_B.T))


def bound_on_bend(W_B: MatrixExpr, sup_mu: Expr) -> Lemma:
    slopes, feedback = norm(F.slope(U_1) - F.slope(U_2)), norm(MatMul(mu_2, W_B.T))
    return Lemma(
        at_most(norm(curvature_term(W_B)), M * sup_mu * norm(dU) / theta_W),
        via=[
            at_most(slopes, M * norm(dU)),
            at_most(feedback, norm(mu_2) * norm(W_B)),
            at_most(feedback, sup_mu / theta_W),
            at_most(norm(curvature_term(W_B)), slopes * feedback),
        ],
    )


def lipschitz_constant(gain: Expr, squares: Expr, sup_mu: Expr) -> Expr:
    """The Lipschitz constant of (B_1, B_2) under `weight_bounds`, if |F|^2 + |mu|^2 <= squares."""
    return (1 + gain * squares + M * sup_mu) / theta_W


def lipschitz(W_A: MatrixExpr, W_B: MatrixExpr, gain: Expr, squares: Expr, sup_mu: Expr) -> Lemma:
    """The Lipschitz bound on (B_1, B_2), from the separate changes in W, in F and mu, and in F'."""
    dW, mean_W, slope = W_A - W_B, (W_A + W_B) / 2, F.slope(U_1)
    by_W = mean_F * dW, HadamardProduct(slope, mean_mu * dW.T)
    by_state = dF * mean_W, HadamardProduct(slope, dmu * mean_W.T)
    by_slope = ZeroMatrix(n, m), curvature_term(W_B)
    first, second, third = (norm(stack(*part)) for part in (by_W, by_state, by_slope))
    cross = norm(mean_F) * norm(dmu) + norm(mean_mu) * norm(dU)
    product = Lemma(
        at_most(norm(Z_1 - Z_2) ** 2, squares * distance**2),
        via=[
            at_most(0, (norm(mean_F) * norm(dU) - norm(mean_mu) * norm(dmu)) ** 2),
            at_most(cross**2, squared_means * distance**2),
            change_of_product(),
            at_most(norm(Z_1 - Z_2) ** 2, cross**2),
        ],
    )
    parts = [
        Lemma(
            at_most(first, gain * squares * distance / theta_W),
            via=[
                at_most(norm(by_W[0]), norm(mean_F) * norm(dW)),
                at_most(norm(by_W[1]), norm(mean_mu) * norm(dW)),
                at_most(first**2, squares * norm(dW) ** 2),
                product,
                at_most(norm(dW) ** 2, gain**2 * squares * distance**2 / theta_W**2),
                at_most(first**2, (gain * squares * distance / theta_W) ** 2),
            ],
        ),
        Lemma(
            at_most(second, distance / theta_W),
            via=[
                at_most(norm(mean_W), 1 / theta_W),
                at_most(norm(by_state[0]), norm(dU) / theta_W),
                at_most(norm(by_state[1]), norm(dmu) / theta_W),
                at_most(second**2, distance**2 / theta_W**2),
            ],
        ),
        Lemma(at_most(third, M * sup_mu * distance / theta_W), via=bound_on_bend(W_B, sup_mu)),
    ]
    return Lemma(
        at_most(change(W_A, W_B), lipschitz_constant(gain, squares, sup_mu) * distance),
        via=[
            at_most(squared_means, squares),
            parts,
            at_most(change(W_A, W_B), first + second + third),
        ],
    )
