"""Lemma 1: the condition in W, line 2 of (8), solved for W."""

from typing import Any

from sympy import Trace, sqrt

from derivations.contraction.first_order import first_order_conditions
from derivations.contraction.model import F, U, W, mu, theta_W
from derivations.contraction.weights import recurrent_weights
from verify import Claim, equal
from verify.papers.contraction.notation import W_of, k_of_W, premises

G = F(U).T * mu
t, g = Trace(W.T * W), Trace(G.T * G)
slack = 1 - theta_W**2 * t


def step(label: str, lhs: Any, rhs: Any, after: str) -> Claim:
    return Claim(label, lhs, rhs, assuming=premises(2), depends_on=[after])


CLAIMS = [
    Claim(
        ["lemma-1", "A1", "A9"],
        W,
        W_of(U, mu),
        assuming=premises(2),
        main=True,
        title="Lemma 1: W as a function of U and mu, from (8) as printed",
        note="It follows from line 2 of (8) as printed, which is kappa = 1 in the derivation.",
        steps=lambda: recurrent_weights().steps,
        depends_on=["A8"],
    ),
    Claim(
        None,
        W,
        lambda: recurrent_weights().value,
        assuming=lambda: [equal(first_order_conditions().value[W], 0)],
        id="lemma-1-any-scale",
        repairs="8.2",
        title="Lemma 1 for any scale kappa of the penalty",
        note="The loss (6) has kappa = 1/2, which amounts to doubling F(U)'mu in Lemma 1.",
        depends_on=["8.2-repaired"],
    ),
    step("A2", k_of_W * W, G, after="8.2"),
    step("A3", theta_W**2 * t / slack, g, after="A2"),
    step("A4", theta_W**2 * t, g * slack, after="A3"),
    step("A5", theta_W**2 * (1 + g) * t, g, after="A4"),
    step("A6", t, g / (theta_W**2 * (1 + g)), after="A5"),
    step("A7", W, G * sqrt(slack) / theta_W, after="A2"),
    Claim("A8", W, G / (theta_W * sqrt(1 + g)), assuming=premises(2), depends_on=["A6", "A7"]),
]
