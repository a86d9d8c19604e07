"""Lemma 5: when f = (1 - delta) g + delta A h is a contraction.

A Lipschitz condition speaks of two points at a time, so the functions enter by their values: a
subscript marks the value at x_1 or at x_2.
"""

from sympy import Abs, MatrixSymbol, Symbol, symbols

from derivations import norm, spectral_norm
from derivations.contraction.model import n
from verify import Claim, at_most, equal, less
from verify.witness import Witness

delta = Symbol("delta", real=True)
k_g, k_h = symbols("k_g k_h", nonnegative=True)
A = MatrixSymbol("A", n, n)
x_1, x_2, f_1, f_2, g_1, g_2, h_1, h_2 = (
    MatrixSymbol(f"{name}_{i}", n, 1) for name in "xfgh" for i in (1, 2)
)
dx, df, dg, dh = x_1 - x_2, f_1 - f_2, g_1 - g_2, h_1 - h_2
k_f = k_g - delta * (k_g - spectral_norm(A) * k_h)

MIXTURE = [
    equal(f_1, (1 - delta) * g_1 + delta * A * h_1),
    equal(f_2, (1 - delta) * g_2 + delta * A * h_2),
]
LIPSCHITZ = [at_most(k_g, 1), at_most(norm(dg), k_g * norm(dx)), at_most(norm(dh), k_h * norm(dx))]
A_FRACTION = [less(0, delta), at_most(delta, 1)]
TRIANGLE = at_most(norm(df), norm((1 - delta) * dg) + norm(delta * A * dh))
A59 = at_most(
    norm(df), Abs(1 - delta, evaluate=False) * norm(dg) + delta * spectral_norm(A) * norm(dh)
)
A60 = at_most(norm(df), k_f * norm(dx))

CLAIMS = [
    Claim(
        "lemma-5",
        less(norm(df), norm(dx)),
        assuming=[*MIXTURE, *LIPSCHITZ, less(0, norm(dx)), equal(dg, A * dh)],
        witness=Witness(
            dict.fromkeys([A, k_g, k_h, x_1, g_1, h_1], 1)
            | dict.fromkeys([x_2, g_2, h_2], 0)
            | {delta: "1/2"}
        ),
        expect="refuted",
        main=True,
        title="Lemma 5: Some delta makes f a contraction, whatever the Lipschitz constant of h",
        finding="The statement omits the condition k_h |A| < 1, with which its own proof ends and "
        "which the theorems use.",
        severity="typo",
        note="The lemma promises some delta. Under the last hypothesis every delta gives the same "
        "difference, so one that fails shows that all do. The witness is g(x) = h(x) = x with "
        "A = 1. The k_h in the printed conclusion is read as k_f.",
        depends_on=["A60", "lemma-5-condition"],
    ),
    Claim(
        None,
        df,
        dg,
        assuming=[*MIXTURE, equal(dg, A * dh)],
        id="lemma-5-any-delta",
        step_of="lemma-5",
        title="Where g and A h change alike, delta makes no difference",
    ),
    Claim(
        None,
        A60 & less(k_f, 1),
        assuming=[*MIXTURE, *LIPSCHITZ, *A_FRACTION, less(spectral_norm(A) * k_h, 1)],
        via=[TRIANGLE, A59],
        repairs="lemma-5",
        title="Lemma 5 holds if k_h times the norm of A is below 1, for every delta in (0, 1]",
        note="This is the condition that the printed proof ends with, and that the theorems use.",
        depends_on=["A60"],
    ),
    Claim("A58", norm(df), norm((1 - delta) * dg + delta * A * dh), assuming=MIXTURE),
    Claim(
        "A59",
        A59,
        assuming=MIXTURE,
        unstated=[at_most(0, delta)],
        via=[TRIANGLE],
        note="The norm of A is spectral.",
        depends_on=["A58"],
    ),
    Claim(
        "A60",
        A60,
        assuming=[*MIXTURE, *LIPSCHITZ],
        unstated=[at_most(0, delta), at_most(delta, 1)],
        via=[TRIANGLE, A59],
        depends_on=["A59"],
    ),
    Claim(
        "Prose after A60",
        less(k_f, 1),
        assuming=[at_most(k_g, 1), less(spectral_norm(A) * k_h, k_g)],
        unstated=A_FRACTION,
        id="lemma-5-condition",
        title="If k_g exceeds k_h times the norm of A, then k_f < 1",
        depends_on=["A60"],
    ),
]
