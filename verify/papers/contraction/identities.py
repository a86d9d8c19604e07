"""The identities and definitions among the inequalities of Lemmas 3, 4 and 5."""

from sympy import ImmutableMatrix, Inverse, MatrixSymbol, Symbol

from derivations.contraction.model import F, U, W, mu, n
from derivations.matrix.vocabulary import norm
from verify import Claim, equal
from verify.papers.contraction.notation import (
    B_1,
    U_1,
    U_2,
    G_U_mu,
    Omega,
    Q,
    W_of,
    mu_1,
    mu_2,
    premises,
    sup_symbols,
)

sup_F, sup_mu = sup_symbols
W_1, W_2 = W_of(U_1, mu_1), W_of(U_2, mu_2)

delta = Symbol("delta", real=True)
A = MatrixSymbol("A", n, n)
f_1, f_2, g_1, g_2, h_1, h_2 = (MatrixSymbol(f"{f}_{i}", n, 1) for f in "fgh" for i in (1, 2))

CLAIMS = [
    Claim("A37", U, Q * mu + B_1(U, W), assuming=premises(3, 4), depends_on=["8.3", "8.4"]),
    Claim(
        ["A46", "A53"],
        G_U_mu(sup_F, sup_mu),
        ImmutableMatrix([[sup_F**2 + 1, sup_F * sup_mu], [sup_F * sup_mu, sup_mu**2 + 1]]),
        definition=True,
        depends_on=["12"],
    ),
    Claim(
        "A55",
        equal(
            F(U_1) * W_1 - F(U_2) * W_2,
            (F(U_1) * W_1 * Omega - F(U_2) * W_2 * Omega) * Inverse(Omega),
        )
        & equal(
            mu_1 * W_1.T - mu_2 * W_2.T,
            (mu_1 * (Omega * W_1).T - mu_2 * (Omega * W_2).T) * Inverse(Omega).T,
        ),
    ),
    Claim(
        "A58",
        norm(f_1 - f_2),
        norm((1 - delta) * (g_1 - g_2) + delta * A * (h_1 - h_2)),
        assuming=[
            equal(f_1, (1 - delta) * g_1 + delta * A * h_1),
            equal(f_2, (1 - delta) * g_2 + delta * A * h_2),
        ],
        note="A subscript marks the value at x_1 or x_2.",
    ),
]
