"""The solutions C = aI + theta K + sS of Example I that are not normal, and where they end.

K is the quarter turn and S a reflection. The square of sS - theta K is -w^2 I, where
w^2 = theta^2 - s^2, so every exponential has a closed form.
"""

from typing import Any

from sympy import (
    Abs,
    And,
    Expr,
    ImmutableMatrix,
    Rational,
    Symbol,
    cos,
    exp,
    pi,
    sin,
    sqrt,
    symbols,
)
from sympy.logic.boolalg import Boolean

from derivations import expm
from derivations.linear_networks.model import lam
from verify import By, Claim, Using, equal, less
from verify.papers.linear_networks.example_1 import (
    FOLDS,
    HALF_LAST_DIGIT,
    QUARTER_TURN,
    SETTING,
    I,
    K,
    S,
    a,
    theta,
)
from verify.papers.linear_networks.notation import characteristic, flow, squared
from verify.witness import Witness

s, w = symbols("s w", real=True)
n = Symbol("n", integer=True, positive=True)
LAST_FOLD = "0.1681839949"
NEAR_THE_FOLD = {a: -0.733, theta: -2.91, w: 2.31, lam: 0.168}

REFLECTION = equal(S, ImmutableMatrix([[1, 0], [0, -1]]))
RULES = [equal(K * K, -I), equal(S * S, I), equal(K * S, -S * K), equal(K.T, -K), equal(S.T, S)]
C, twist = a * I + theta * K + s * S, s * S - theta * K
RATE = equal(w**2, theta**2 - s**2)
angle = pi * (n + Rational(7, 4))
exact_fit, WIDTH = angle * K + s * S, equal(s, sqrt(angle**2 - pi**2))
defect = squared(exact_fit * exact_fit.T - exact_fit.T * exact_fit)


def gaps() -> list[Expr]:
    """The residuals of the characteristic equation, where s is not 0."""
    gain, g = exp(a), sin(w) / w
    return [
        cos(2 * theta) + 2 * gain * g * theta,
        lam - gain * g * (sin(2 * theta) - 2 * gain * cos(w)),
        lam * a - gain * cos(w) * sin(2 * theta) + gain**2 * (cos(w) ** 2 - sin(w) ** 2),
    ]


def on_branch() -> list[Boolean]:
    return [RATE, *(equal(gap, 0) for gap in gaps())]


def steps_to_the_equation() -> list[Any]:
    ellipse, turn = cos(w) * I + sin(w) / w * twist, cos(2 * theta) * I + sin(2 * theta) * K
    forms = [equal(expm(C.T), exp(a) * ellipse), equal(expm(C.T - C), turn.T)]
    closed = exp(a) * ellipse.T * (turn.T * K - exp(a) * ellipse)
    unwound = equal(lam * C, expm(C) * (expm(C.T - C) * K - expm(C.T)))
    return [
        Using([QUARTER_TURN, REFLECTION], RULES),
        Using(
            [*RULES, RATE],
            forms,
            [
                equal(expm(twist), ellipse),
                By("expm_rotation", 2 * theta, K.T),
                equal(expm(C.T - C), expm(2 * theta * K.T)),
                equal(expm(C.T), expm(a * I + twist)),
            ],
        ),
        Using([*RULES, *on_branch()], equal(lam * C, closed)),
        Using([*forms, equal(lam * C, closed)], unwound, equal(expm(C), exp(a) * ellipse.T)),
        Using(unwound, characteristic(C, **SETTING), By("expm_inverse", C - C.T)),
    ]


def at_the_fold() -> list[Boolean]:
    jacobian = ImmutableMatrix(gaps()).jacobian([a, theta, w])
    return [*on_branch(), equal(jacobian[0, :].dot(jacobian[1, :].cross(jacobian[2, :])), 0)]


def steps_to_an_exact_fit() -> list[Any]:
    """exp(C') is a half turn of an ellipse, and exp(C - C') makes up the rest."""
    room = angle**2 - pi**2
    square, fits = equal(s**2, room), equal(flow(exact_fit, 1), K)
    turns = [
        equal(expm(exact_fit - exact_fit.T), expm(2 * angle * K)),
        equal(expm(2 * angle * K), -K),
    ]
    return [
        Using([QUARTER_TURN, REFLECTION], RULES),
        Using([], less(0, room)),
        Using([WIDTH, less(0, room)], [square, less(0, s)]),
        Using(
            [*RULES, square],
            fits,
            [By("expm_rotation", pi, exact_fit.T / pi), equal(expm(exact_fit.T), -I), turns],
        ),
        Using(fits, characteristic(exact_fit, lam=0, **SETTING)),
        Using(RULES, equal(defect, 32 * angle**2 * s**2)),
        Using(
            [equal(defect, 32 * angle**2 * s**2), less(0, s)],
            less(0, defect),
            less(0, 32 * angle**2 * s**2),
        ),
    ]


CLAIMS = [
    Claim(
        "example-1-infinitely-many-non-normal",
        lambda: And(characteristic(exact_fit, lam=0, **SETTING), less(0, defect)),
        assuming=[QUARTER_TURN, REFLECTION, WIDTH],
        via=steps_to_an_exact_fit,
        name="Infinitely many non-normal solutions",
        title="At lambda = 0, Example I has a non-normal solution for each n = 1, 2, ...",
        note="R is taken to be K, and n is any positive integer. The solutions differ, since their "
        "multiples of K do. CC' - C'C has a positive norm.",
        depends_on=["characteristic-equation"],
    ),
    Claim(
        None,
        lambda: characteristic(C, **SETTING),
        assuming=lambda: [QUARTER_TURN, REFLECTION, *on_branch()],
        via=steps_to_the_equation,
        witness=Witness({s: 1.77}, near=NEAR_THE_FOLD),
        id="example-1-three-equations",
        step_of="example-1-exact-threshold",
        title="Three scalar equations give solutions C = aI + theta K + sS",
        note="Such a C is normal only if s or theta is 0.",
    ),
    Claim(
        None,
        And(
            less(Abs(lam - Rational(LAST_FOLD)), HALF_LAST_DIGIT),
            less(Rational(FOLDS[-1]) + HALF_LAST_DIGIT, lam),
            less(1, s),
            less(theta, -1),
        ),
        assuming=at_the_fold,
        witness=Witness(near=NEAR_THE_FOLD | {s: 1.77}),
        instance=True,
        id="example-1-exact-threshold",
        name="Example I, last known fold",
        title=f"In Example I a non-normal branch folds at lambda = {LAST_FOLD}, beyond the four "
        "folds of normal branches",
        note="The slides give no threshold. Fixing the axes of S removes the rotations that carry "
        "each such solution round a circle, and then Krawczyk's test applies. That this branch "
        "holds local minimisers is only tested, and we have not shown that no other lasts longer.",
        depends_on=["example-1-three-equations", "example-1-branches-and-folds"],
    ),
]
