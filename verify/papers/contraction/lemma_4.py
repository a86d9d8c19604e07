"""Lemmas 4.1 and 4.2: Lipschitz constants of (B_1, B_2), with their uses in (15) to (17)."""

from functools import partial
from typing import Any

from sympy import And, Expr, HadamardProduct, ImmutableMatrix, Inverse, symbols
from sympy.logic.boolalg import Boolean

from derivations import condition_number, norm, spectral_norm
from derivations.contraction.model import F, X, Y, b, beta, kappa, theta_V, theta_W
from verify import Claim, at_most, equal, invertible
from verify.papers.contraction import differences as d
from verify.papers.contraction import notation as paper
from verify.papers.contraction.differences import (
    W_A,
    W_B,
    Z_1,
    Z_2,
    M,
    distance,
    distances,
    sup_F,
    sup_mu,
)
from verify.papers.contraction.notation import U_1, U_2, G_U_mu, Omega, W_of, mu_1, mu_2
from verify.witness import Curve, Witness

W_1, W_2 = W_of(U_1, mu_1), W_of(U_2, mu_2)
s_1, s_2, z_1, z_2 = symbols("s_1 s_2 z_1 z_2", positive=True)
dB_1, dB_2 = d.changes(W_A, W_B)
undamped = mu_1 * W_A.T - mu_2 * W_B.T
row_bounds = d.product_rule(W_A, W_B, sup_F, sup_mu)

ONE_NEURON = {X: 1, beta: 1, theta_V: 1, Omega: 1}
# The slope rises from 0 to 1 between the two points, which are a thousandth apart.
AROUND_A_CORNER = Witness(
    ONE_NEURON
    | {F: Curve("ramp", rate=1000, offset=1), Y: 2, b: 0, theta_W: 100}
    | {U_1: 0, U_2: "1/1000", mu_1: "3/4", mu_2: "3/4"}
)
# The activation is linear and only mu moves, which takes W from 3/20 to 0.
ONLY_MU_MOVES = ONE_NEURON | {F: Curve(slope=1), theta_W: 4, U_1: 3, U_2: 3, mu_1: "1/4", mu_2: 0}


around_a_corner = partial(d.refuted, witness=AROUND_A_CORNER)
inside_S = partial(
    d.refuted,
    more=lambda: [invertible(Omega), paper.in_S(W_1, W_2)],
    witness=Witness(ONLY_MU_MOVES | {Y: 3, b: 0}),
    no_repair="We know no bound that depends on Omega alone. The repair of Lemma 4.1 holds in S as "
    "it does everywhere.",
)


def repaired_row(bound: Expr) -> Boolean:
    """The change of B_2 is at most the printed bound, plus the curvature term."""
    return at_most(norm(dB_2), bound + M * sup_mu * norm(d.dU) / theta_W)


def steps_to_the_second_row() -> list[Any]:
    damped = norm(HadamardProduct(F.slope(U_1), undamped))
    return [
        d.bound_on_bend(W_B, sup_mu),
        at_most(damped, norm(undamped)),
        at_most(norm(dB_2), damped + norm(d.curvature_term(W_B))),
    ]


def images() -> list[Boolean]:
    """The images of the two points under the map (10)."""
    pairs = zip(d.IMAGES, d.PAIRS, strict=True)
    return [And(*map(equal, image, paper.partial_solution(*pair))) for image, pair in pairs]


ANY_WEIGHTS = [*d.BOUNDED, d.CURVATURE, *d.in_the_ball(W_A, W_B)]
REPAIRED = 1 / kappa, sup_F**2 + sup_mu**2, sup_mu

NOTATION = {rf"W_\kappa(U_{i},\mu_{i})": W for i, W in enumerate(d.SCALED_WEIGHTS, 1)}

CLAIMS = [
    around_a_corner(
        ["lemma-4.1", "15", "A45", "A52"],
        lambda: at_most(d.change(W_1, W_2), spectral_norm(G_U_mu()) / theta_W * distance),
        main=True,
        title="Lemma 4.1: B_1 and B_2 have the Lipschitz constant |G|/theta_W",
        finding="The constant leaves out the activation's curvature.",
        severity="main",
        note="B_2 contains F'(U), which can change by 1 over any short distance. The suprema are "
        "Lemma 3's, and both points lie within them.",
        depends_on=["A46", "A51"],
    ),
    Claim(
        None,
        lambda: at_most(d.change(*d.SCALED_WEIGHTS), d.lipschitz_constant(*REPAIRED) * distance),
        assuming=[*d.BOUNDED, d.CURVATURE],
        via=lambda: [
            d.bounds_on_weights(),
            d.MEANS_ARE_BOUNDED,
            d.lipschitz(*d.SCALED_WEIGHTS, *REPAIRED),
        ],
        repairs="lemma-4.1",
        title="For a Lipschitz F', Lemma 4.1 holds once M sup mu is added to the norm of G",
        note="M is a Lipschitz constant of F'. The norm of G is 1 + (sup F)^2 + (sup mu)^2, so "
        "for an affine F and kappa = 1 this is the printed lemma. The loss (6) has kappa = 1/2.",
        depends_on=["lemma-1-any-scale"],
    ),
    Claim(
        ["A46", "A53"],
        G_U_mu(sup_F, sup_mu),
        ImmutableMatrix([[sup_F**2 + 1, sup_F * sup_mu], [sup_F * sup_mu, sup_mu**2 + 1]]),
        definition=True,
        depends_on=["12"],
    ),
    around_a_corner(
        "A47",
        lambda: d.by_rows(W_1, W_2, d.without_slopes(W_1, W_2)),
        title="Slopes in [0, 1] only damp the difference in the second row",
        finding="The two terms of the second row have different slopes, so their difference can "
        "grow. The bound needs a term for the activation's curvature.",
        severity="main",
        note="Two nearly equal terms, multiplied by 0 and by 1, end up far apart.",
    ),
    Claim(
        None,
        repaired_row(norm(undamped)),
        assuming=ANY_WEIGHTS,
        via=steps_to_the_second_row,
        repairs="A47",
        title="The second row, with a term for the change in slope",
        note="M is a Lipschitz constant of F', and W_A and W_B are the weights at the two points.",
    ),
    around_a_corner(
        "A48",
        lambda: d.by_rows(W_1, W_2, d.product_rule(W_1, W_2, paper.sup_F, paper.sup_mu)),
        title="The product rule bounds both rows",
        finding="The second row lacks the same term as A47.",
        severity="main",
        depends_on=["A47"],
    ),
    Claim(
        None,
        at_most(norm(dB_1), row_bounds[0]) & repaired_row(row_bounds[1]),
        assuming=ANY_WEIGHTS,
        via=lambda: [
            at_most(norm(dB_1), norm(F(U_1) * (W_A - W_B)) + norm(d.dF * W_B)),
            at_most(norm(undamped), norm(mu_1 * (W_A - W_B).T) + norm(d.dmu * W_B.T)),
            at_most(norm(undamped), row_bounds[1]),
            steps_to_the_second_row(),
        ],
        repairs="A48",
        title="Both rows, with the curvature term in the second",
        depends_on=["A47-repaired"],
    ),
    Claim(
        "A49",
        at_most(norm(W_1 - W_2), norm(Z_1 - Z_2) / theta_W),
        via=lambda: d.normalisation_lipschitz(Z_1, Z_2, 1),
        title="W is a Lipschitz function of F(U)'mu",
        note="This is true in the Frobenius norm, though not for the reason that is given.",
        depends_on=["lemma-1"],
    ),
    Claim(
        None,
        at_most(abs(z_1 / s_1 - z_2 / s_2), abs(z_1 - z_2)),
        assuming=[at_most(1, s_1), at_most(1, s_2)],
        witness=Witness({z_1: 1, z_2: 1, s_1: 1, s_2: 2}),
        expect="refuted",
        id="A49-reason",
        step_of="A49",
        title="Denominators of at least 1 shrink a difference, which is the reason given for A49",
        finding="That the denominators are at least 1 does not suffice, since they differ. A49 and "
        "A77 are true all the same.",
        severity="gap",
        name="Reason for (A49)",
        note="The paper does not print this inequality: it is the step that its reason needs.",
        no_repair="A49 is true all the same, and is proved here in another way.",
    ),
    Claim(
        "A50",
        at_most(norm(W_1 - W_2), (sup_F * norm(d.dmu) + sup_mu * norm(d.dU)) / theta_W),
        assuming=d.BOUNDED,
        via=lambda: [
            d.normalisation_lipschitz(Z_1, Z_2, 1),
            d.MEANS_ARE_BOUNDED,
            d.change_of_product(),
        ],
        depends_on=["A49"],
    ),
    d.refuted(
        "A51",
        lambda: d.by_rows(W_1, W_2, G_U_mu() * distances / theta_W),
        witness=Witness(ONLY_MU_MOVES | {Y: "13/4", b: 3}),
        title="The matrix G bounds both rows",
        finding="The curvature term is missing, and the entries of the matrix are in other places "
        "than A48 and A50 give.",
        severity="main",
        note="The witness is a linear activation, which shows the second fault alone. With a = sup "
        "F and c = sup mu, A48 and A50 give the rows (1 + ac, a^2) and (c^2, 1 + ac). The norm of "
        "that matrix is at most G's, so this fault does not carry over to the lemma. The first "
        "does, and the witness against the lemma shows it.",
        depends_on=["A48", "A50"],
        no_repair="The repair of Lemma 4.1 does without this line.",
    ),
    around_a_corner(
        "16",
        at_most(d.image_distance, paper.THEOREM_1_THRESHOLD / theta_W * distance),
        images,
        title="The Lipschitz constant of the map (10)",
        finding="The map can stretch a distance by more than this constant.",
        severity="main",
        note="The witness is above Theorem 1's threshold, and the map triples its distance.",
        depends_on=["14", "lemma-4.1"],
    ),
    inside_S(
        ["lemma-4.2", "17", "A54", "A57"],
        lambda: at_most(d.change(W_1, W_2), condition_number(Omega) / theta_W * distance),
        main=True,
        title="Lemma 4.2: In S, the Lipschitz constant is kappa(Omega)/theta_W",
        finding="The bound can fail in S, even for a linear activation.",
        severity="main",
        note="Every critical point of the witness has W > 0, so Omega = 1 suits the optimal W*.",
        depends_on=["A56"],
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
    inside_S(
        "A56",
        lambda: d.by_rows(W_1, W_2, condition_number(Omega) / theta_W * distances),
        title="In S, multiplying by W only damps differences",
        finding="The bound treats W as the same at both points, but a change in mu alone changes "
        "W, and with it F(U)W.",
        severity="main",
        note="In the witness only mu moves, so the first row's bound is 0.",
        depends_on=["A55"],
    ),
]
