"""The test tau < 1, which shows a critical point to be the only global minimiser.

It needs no large theta_W, and it holds under any linear constraints on V and on W. The formula
for tau is the one that `certify_fit` evaluates.
"""

from dataclasses import replace

from sympy import (
    And,
    Expr,
    HadamardProduct,
    MatMul,
    MatrixExpr,
    MatrixSymbol,
    Symbol,
    Trace,
    Transpose,
    UnevaluatedExpr,
    ZeroMatrix,
    sqrt,
)
from sympy.logic.boolalg import Boolean

from derivations import norm, spectral_norm
from derivations.contraction.model import F, X, Y, b, beta, kappa, n, ones, theta_V, theta_W
from verify import Claim, Lemma, at_most, equal, less, orthogonal
from verify.papers.contraction.differences import CURVATURE, M
from verify.papers.contraction.local_minimum import STANDING, Point
from verify.papers.contraction.notation import THEOREM_1_THRESHOLD, stack
from verify.witness import Curve, Witness

here = Point.named()
# The other point may lie on the edge of the ball.
there = replace(Point.named("_2"), s=Symbol("s_2", nonnegative=True))
feedback = Symbol("c", nonnegative=True)

k, mu = here.k, here.mu
dV, dW, dU, dF = there.V - here.V, there.W - here.W, there.U - here.U, F(there.U) - F(here.U)
rise = there.objective - here.objective
move = stack(sqrt(theta_V) * dV, sqrt(k) * dW)
t, g = norm(move), here.state_gain


def inner(A: MatrixExpr, B: MatrixExpr) -> Expr:
    return Trace(MatMul(Transpose(A), B))


def at_a_point() -> list[Boolean]:
    """`here` has its state and multiplier, and `there` is any point of the problem."""
    bounds = [*STANDING, CURVATURE, here.feedback_within(feedback)]
    return [*bounds, *here.consistent(), *there.feasible()]


def critical() -> list[Boolean]:
    """The gradient is orthogonal to the move."""
    gradients = theta_V * here.V - X.T * mu, k * here.W - F(here.U).T * mu
    return [equal(inner(*pair), 0) for pair in zip(gradients, (dV, dW), strict=True)]


def move_of_the_state() -> Lemma:
    direct = MatMul(here.scaled_inputs, move)
    return Lemma(
        at_most(norm(dU), g * t),
        via=[
            at_most(theta_W**2 * norm(there.W) ** 2, 1),
            at_most(norm(there.W), 1 / theta_W),
            equal(dU, direct + dF * there.W),
            at_most(norm(dU), norm(direct) + norm(dF * there.W)),
            at_most(norm(dF * there.W), norm(dU) / theta_W),
            at_most((1 - 1 / theta_W) * norm(dU), spectral_norm(here.scaled_inputs) * t),
        ],
    )


def steps_to_the_rise() -> list[Lemma]:
    """The rise is a sum of squares, less two terms that are at most tau t^2 / 2 together."""
    pull, ds = mu * here.W.T, there.s - here.s
    bend = inner(pull, dF) - inner(HadamardProduct(F.slope(here.U), pull), dU)
    cross, squares = inner(mu, dF * dW), norm(dU * beta) ** 2 + k * ds**2 / theta_W**2
    squared_move = theta_V * norm(dV) ** 2 + k * norm(dW) ** 2
    by_taylor = Lemma(
        at_most(bend, M * feedback * g**2 * t**2 / 2),
        via=[at_most(bend, M * feedback * norm(dU) ** 2 / 2), at_most(norm(dU) ** 2, g**2 * t**2)],
    )
    by_products = Lemma(
        at_most(cross, g * t**2 * spectral_norm(mu) / sqrt(k)),
        via=[
            at_most(cross, norm(dF) * norm(mu * dW.T)),
            at_most(norm(mu * dW.T), spectral_norm(mu) * norm(dW)),
            at_most(cross, norm(dF) * spectral_norm(mu) * norm(dW)),
            at_most(norm(dF), g * t),
            at_most(cross, g * t * spectral_norm(mu) * norm(dW)),
            at_most(sqrt(k) * norm(dW), t),
        ],
    )
    return [
        Lemma(
            at_most(bend + cross, here.tau(M, feedback) * t**2 / 2),
            via=[move_of_the_state(), by_taylor, by_products],
        ),
        Lemma(
            at_most(t**2 / 2 - bend - cross, rise),
            via=[
                at_most(t**2, squared_move),
                at_most(0, ds**2),
                equal(rise, (squared_move + squares) / 2 - bend - cross),
            ],
        ),
    ]


def no_minimiser_at_zero() -> Boolean:
    """Above the threshold, a point beats the best of all those that have V = 0."""
    return And(
        less(THEOREM_1_THRESHOLD, theta_W),
        less(here.tau(M, feedback).xreplace({X: ZeroMatrix(*X.shape)}), 1),
        less(there.objective, here.objective),
    )


def mirrored_data() -> Witness:
    """At V = 0 both observations sit on the activation's corner, and it pays to leave it."""
    curve = Curve("softplus", rate=40_000, shift=0.00097, offset=1)
    data = {X: [1, -1], Y: [1, 1], beta: 1, b: 0, F: curve, M: 10_000, feedback: 0.0011}
    weights = {here.V: 0, there.V: 0.0003, there.W: 0.00097}
    near = {here.W: 0.00097, here.U: [0.00097] * 2, mu: [1, 1], here.s: 0.24}
    near |= {there.U: [0.00127, 0.00067], there.s: 0.24}
    return Witness(data | weights | {theta_W: 1000, theta_V: 1, kappa: "1/2"}, near=near)


one, P = replace(here, s=there.s), MatrixSymbol("P", n, n)
mirror = replace(one, V=-one.V, U=P * one.U)


def mirrored_by(P: MatrixExpr) -> list[Boolean]:
    fixed = [equal(P * column, column) for column in (Y, ones)]
    return [orthogonal(P), equal(P * X, -X), *fixed, equal(F(P * one.U), P * F(one.U))]


NOTATION = {
    r"\tau": here.tau(M, feedback),
    "t": t,
    "g": g,
    "J(V,W)": here.objective,
    "J(V_2,W_2)": there.objective,
}

CLAIMS = [
    Claim(
        None,
        lambda: at_most(
            here.objective + (1 - UnevaluatedExpr(here.tau(M, feedback))) * t**2 / 2,
            there.objective,
        ),
        assuming=lambda: [*at_a_point(), *critical()],
        via=steps_to_the_rise,
        id="tau",
        repairs="unique-optimum",
        title="For theta_W > 1 and a Lipschitz F', a critical point with tau < 1 is the only "
        "global minimiser",
        note="J is the loss and (V_2, W_2) is any other point, so for tau < 1 the loss is higher "
        "everywhere else. M is a Lipschitz constant of F', c bounds the entries of mu W', and s is "
        "the root in the penalty. Two hypotheses say that the gradients in V and in W are "
        "orthogonal to the move, as at a critical point under any linear constraints on each.",
        depends_on=["8.2-repaired", "8.3", "8.6"],
    ),
    Claim(
        None,
        no_minimiser_at_zero,
        assuming=lambda: [
            *at_a_point(),
            equal(here.V, 0),
            equal(k * here.W, F(here.U).T * mu),
        ],
        witness=mirrored_data,
        instance=True,
        id="two-global-minimisers",
        name="Towards two global minimisers",
        title="Above Theorem 1's threshold, on mirrored data, a point beats the best with V = 0",
        note="The test, with X set to 0, shows that (0, W) is the best point with V = 0, so no "
        "global minimiser has V = 0. One exists, and on these data the next claim gives it a "
        "mirror image. So the loss (6) has two global minimisers. Each of these parts is checked, "
        "and the inference from them is not.",
        depends_on=["tau", "existence", "mirror-image"],
    ),
    Claim(
        None,
        lambda: And(*mirror.feasible(), equal(mirror.objective, one.objective)),
        assuming=lambda: [*one.feasible(), *mirrored_by(P)],
        id="mirror-image",
        title="If swapping the observations only negates X, then -V has the same loss as V",
        note="P swaps the observations, so it passes through the activation.",
    ),
]
