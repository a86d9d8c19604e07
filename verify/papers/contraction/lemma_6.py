"""Lemma 6: the condition in W under the constraint R vec(W) = r, solved for W."""

from typing import Any

from sympy import Expr, Inverse, Matrix, Rational, Trace, UnevaluatedExpr, diag, sqrt

from derivations import norm, spectral_norm, unvec, vec
from derivations.contraction.first_order import first_order_conditions
from derivations.contraction.model import MODEL, F, R, U, W, gamma, kappa, m, mu, r, theta_W
from derivations.contraction.weights import recurrent_weights
from verify import Claim, Lemma, at_most, equal, less
from verify.papers.contraction import notation
from verify.papers.contraction.notation import (
    W_2,
    constrained_W_of,
    free_projector,
    k_of_W,
    lemma_6_ratio,
    premises,
)
from verify.witness import Curve, Witness

G = F(U).T * mu
pull = unvec(R.T * gamma, m, m)
W_1 = notation.W_1(U, mu)
t, t_1, t_2, cross = (Trace(M * N.T) for M, N in [(W, W), (W_1, W_1), (W_2, W_2), (W_2, W_1)])
slack, room = 1 - theta_W**2 * Trace(W.T * W), 1 - theta_W**2 * norm(W_2) ** 2

inside = [less(0, slack), less(0, room)]
A63 = premises(2, 7, constrained=True)
A61 = lemma_6_ratio(U, mu) / theta_W * W_1 + W_2


def step(label: str, statement: Any, *after: str, via: Any = ()) -> Claim:
    return Claim(label, statement, assuming=A63, via=via, depends_on=after)


def pythagoras(factor: Expr) -> list[Lemma]:
    """The norm of W = factor W_1 + W_2, whose two parts are orthogonal by A69."""
    parts = factor * W_1 + W_2
    squares = factor**2 * norm(W_1) ** 2 + norm(W_2) ** 2
    return [
        Lemma(equal(norm(parts) ** 2, squares), via=[equal(cross, 0)]),
        Lemma(equal(norm(W), norm(parts)), via=[equal(W, parts)]),
    ]


def steps_to_the_root(scale: Expr | int = 1) -> list[Any]:
    """A71 for the penalty's given scale, the root of both its sides, and A67."""
    factor, size = sqrt(slack) / (scale * theta_W), scale**2 + norm(W_1) ** 2
    return [
        Lemma(equal(slack * size, scale**2 * room), via=pythagoras(factor)),
        equal(sqrt(slack) * sqrt(size), scale * sqrt(room)),
        equal(W, factor * W_1 + W_2),
    ]


def way_into_the_ball() -> list[Any]:
    factor = UnevaluatedExpr(sqrt(lemma_6_ratio(U, mu)) / theta_W)  # or SymPy cancels its roots
    return [
        Lemma(less(0, room)),
        Lemma(less(factor**2 * norm(W_1) ** 2 + norm(W_2) ** 2, 1 / theta_W**2)),
        Lemma(less(norm(W) ** 2, 1 / theta_W**2), via=pythagoras(factor)),
    ]


def with_root(label: str | None, **details: Any) -> Claim:
    return Claim(
        label,
        W,
        constrained_W_of(U, mu),
        assuming=[*A63, *inside],
        via=steps_to_the_root,
        **details,
    )


def one_pinned_entry() -> Witness:
    """W_22 is pinned to zero, and F(U)'mu has the one entry 3/4. A61 gives 6/25 for W_11."""
    data = {theta_W: 2, R: Matrix([[0, 0, 0, 1]]), r: 0, F: Curve(slope=1)}
    point = {U: Matrix([[1, 0]]), mu: Matrix([[Rational(3, 4), 0]]), gamma: 0}
    return Witness(data | point | {W: diag(Rational(3, 10), 0)})


CLAIMS = [
    Claim(
        ["lemma-6", "A61", "Prose after 21: formula for W", "Prose before A77: formula for W"],
        W,
        A61,
        assuming=A63,
        expect="refuted",
        witness=one_pinned_entry,
        main=True,
        title="Lemma 6: W as a function of U and mu, under constraints",
        finding="The bracket lacks the square root that it has in A72, the last line of its own "
        "proof.",
        severity="typo",
        depends_on=["22", "A72"],
    ),
    with_root(None, repairs="lemma-6", title="Lemma 6 with its root", depends_on=["A72"]),
    Claim(
        None,
        W,
        lambda: recurrent_weights(MODEL, True).value,
        assuming=lambda: [
            *(equal(first_order_conditions(MODEL, True).value[x], 0) for x in (W, gamma)),
            *inside,
        ],
        via=lambda: steps_to_the_root(kappa),
        id="lemma-6-any-scale",
        repairs="lemma-6",
        title="Lemma 6 for any scale kappa of the penalty",
        note="A72 is the case kappa = 1. The loss (18) as printed has kappa = 1/2.",
        steps=lambda: recurrent_weights(MODEL, True).steps,
        depends_on=["20.2-repaired", "20.7"],
    ),
    Claim(
        "A63",
        equal(k_of_W * W - G - pull, 0) & equal(R * vec(W) - r, 0),
        assuming=A63,
        title="A63 restates lines 2 and 7 of (20) as printed",
        note="Only that is checked here. Whether those lines are the gradient is checked at (20).",
        depends_on=["20.2", "20.7"],
    ),
    step("A64", equal(W, (G + pull) / k_of_W), "A63"),
    step(
        "A65",
        equal(r, R * vec(G + pull) / k_of_W) & equal(r, (R * vec(G) + R * R.T * gamma) / k_of_W),
        "A64",
    ),
    step("A66", equal(gamma, Inverse(R * R.T) * (k_of_W * r - R * vec(G))), "A65"),
    step("A67", equal(W, W_1 / k_of_W + W_2), "A64", "A66"),
    step("A68", equal(t, t_1 / k_of_W**2 + t_2 + 2 * cross / k_of_W), "A67"),
    Claim(
        "A69",
        equal(cross, vec(W_2).T * vec(W_1))
        & equal(cross, (R.T * Inverse(R * R.T) * r).T * free_projector * vec(G))
        & equal(cross, 0),
        depends_on=["22"],
    ),
    step(
        "A70",
        equal(t, slack / theta_W**2 * t_1 + t_2),
        "A68",
        "A69",
        via=lambda: [
            *pythagoras(1 / k_of_W),
            Lemma(equal(norm(W) ** 2, slack / theta_W**2 * norm(W_1) ** 2 + norm(W_2) ** 2)),
        ],
    ),
    step(
        "A71",
        equal(t, (t_1 + theta_W**2 * t_2) / (theta_W**2 * (1 + t_1)))
        & equal(
            t, (norm(W_1) ** 2 + theta_W**2 * norm(W_2) ** 2) / (theta_W**2 * (1 + norm(W_1) ** 2))
        ),
        "A70",
        via=lambda: [
            Lemma(equal(slack * (1 + norm(W_1) ** 2), room), via=pythagoras(sqrt(slack) / theta_W))
        ],
    ),
    with_root("A72", depends_on=["A67", "A71"]),
    Claim(
        "Prose after 22: norm_F(W_2)<1/theta_W gives norm(W)<1/theta_W",
        less(norm(W), 1 / theta_W) & less(spectral_norm(W), 1 / theta_W),
        assuming=[equal(W, constrained_W_of(U, mu)), less(norm(W_2), 1 / theta_W)],
        via=way_into_the_ball,
        id="constrained-W-bound",
        title="Constrained weights stay in the ball if W_2 does",
        depends_on=["A69", "A72"],
    ),
    Claim(
        "Prose after A72: norm(W)<norm_F(W)",
        less(spectral_norm(W), norm(W)),
        witness=Witness({W: 1}),
        expect="refuted",
        id="strict-norm-order",
        title="The spectral norm is strictly below the Frobenius norm",
        finding="The two norms are equal at rank one. The argument needs only the weak inequality.",
        severity="typo",
        name="Remark after (A72)",
    ),
    Claim(
        None,
        at_most(spectral_norm(W), norm(W)),
        repairs="strict-norm-order",
        title="The spectral norm is at most the Frobenius norm",
    ),
]
