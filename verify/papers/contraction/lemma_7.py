"""Lemma 7: Lemma 4.1 under the constraint R vec(W) = r.

W(U, mu) is that of A72, with the root that Lemma 6 lacks. The root plays no part in any witness.
"""

from functools import partial
from typing import Any

from sympy import Expr, Identity, Trace, sqrt
from sympy.logic.boolalg import Boolean

from derivations import norm, spectral_norm, unvec, vec
from derivations.contraction.model import F, R, X, Y, b, beta, kappa, m, r, theta_V, theta_W
from verify import Claim, Lemma, at_most, equal, less
from verify.papers.contraction import differences as d
from verify.papers.contraction import notation as paper
from verify.papers.contraction.differences import W_A, W_B, Z_1, Z_2, distance, sup_F, sup_mu
from verify.papers.contraction.notation import U_1, U_2, constraint_damping, mu_1, mu_2
from verify.witness import Curve, Witness

WEIGHTS = [paper.constrained_W_of(*pair) for pair in d.PAIRS]
SCALED_WEIGHTS = paper.constrained_W_of(U_1, mu_1, kappa), paper.constrained_W_of(U_2, mu_2, kappa)
FREE_PARTS = paper.W_1(U_1, mu_1), paper.W_1(U_2, mu_2)
G_hat = paper.G_U_mu(damping=constraint_damping)
room = 1 - theta_W**2 * norm(paper.W_2) ** 2
moved = norm(WEIGHTS[0] - WEIGHTS[1])
free_change = unvec(paper.free_projector * vec(Z_1 - Z_2), m, m)

INSIDE = less(norm(paper.W_2), 1 / theta_W)
A77 = at_most(moved, sqrt(room) / theta_W * norm(free_change))
A78 = at_most(moved, constraint_damping / theta_W * norm(Z_1 - Z_2))
REPAIRED = constraint_damping, sup_F**2 + sup_mu**2, sup_mu

# R pins the only weight to 1/4, so that G-hat is I, and a plain softplus is curved enough.
PINNED = Witness(
    {F: Curve("softplus"), X: 1, Y: 20, beta: 1, b: 0, theta_V: 1, theta_W: 2, R: 1, r: "1/4"}
    | {U_1: 0, U_2: 1, mu_1: 20, mu_2: 20}
)
# The witness of A51, with an idle second neuron whose links are pinned to zero.
ONLY_MU_MOVES = Witness(
    {F: Curve(slope=1), X: 1, Y: "13/4", beta: [1, 0], b: [3, 0], theta_V: 1, theta_W: 4}
    | {R: Identity(4).as_explicit()[1:, :], r: [0, 0, 0]}
    | {U_1: [[3, 0]], U_2: [[3, 0]], mu_1: [["1/4", 0]], mu_2: [[0, 0]]}
)


refuted = partial(d.refuted, more=lambda: [INSIDE, *map(equal, (W_A, W_B), WEIGHTS)])


def steps_to_A77(scale: Expr | int = 1) -> list[Any]:
    roots = [sqrt(scale**2 + norm(part) ** 2) for part in FREE_PARTS]
    first, second = (part / root for part, root in zip(FREE_PARTS, roots, strict=True))
    brackets = [sqrt(paper.lemma_6_ratio(*pair, scale)) for pair in d.PAIRS]
    before, after = (paper.constrained_W_of(*pair, scale) for pair in d.PAIRS)
    return [
        less(0, room),
        [equal(each * root, sqrt(room)) for each, root in zip(brackets, roots, strict=True)],
        d.normalisation_lipschitz(*FREE_PARTS, scale),
        equal(FREE_PARTS[0] - FREE_PARTS[1], free_change),
        equal(norm(before - after), norm(sqrt(room) / theta_W * (first - second))),
    ]


def steps_to_weight_bounds() -> list[Lemma]:
    """W_1 and W_2 are orthogonal, and neither the root nor the projector stretches anything."""
    first, second = SCALED_WEIGHTS
    part, fixed, ratio = FREE_PARTS[0], paper.W_2, paper.lemma_6_ratio(U_1, mu_1, kappa)
    ball = [
        less(0, room),
        equal(Trace(fixed.T * part), 0),
        [equal(norm(Z) ** 2, Trace(Z.T * Z)) for Z in (part, fixed, first)],
        equal(theta_W**2 * norm(first) ** 2, ratio * norm(part) ** 2 + 1 - room),
        at_most(ratio * norm(part) ** 2, room),
        at_most(theta_W**2 * norm(first) ** 2, 1),
    ]
    slope = [
        Lemma(
            at_most(norm(free_change), norm(Z_1 - Z_2)),
            at_most(spectral_norm(paper.free_projector), 1),
        ),
        steps_to_A77(kappa),
        at_most(sqrt(room), 1),
        at_most(kappa * theta_W * norm(first - second), sqrt(room) * norm(free_change)),
    ]
    return [
        Lemma(goal, via)
        for goal, via in zip(constrained_weight_bounds(), (ball, slope), strict=True)
    ]


def constrained_weight_bounds() -> list[Boolean]:
    """Lemma 6's weights obey `weight_bounds`, with the norm bounded at one arbitrary point."""
    bounded, _, lipschitz = d.weight_bounds(*SCALED_WEIGHTS, 1 / kappa)
    return [bounded, lipschitz]


NOTATION = {
    r"\hat G_{U,\mu}": G_hat,
    **{rf"\hat W(U_{i},\mu_{i})": W for i, W in enumerate(WEIGHTS, 1)},
    **{rf"\hat W_\kappa(U_{i},\mu_{i})": W for i, W in enumerate(SCALED_WEIGHTS, 1)},
}

CLAIMS = [
    refuted(
        ["lemma-7", "A73", "A81"],
        lambda: at_most(d.change(W_A, W_B), spectral_norm(G_hat) / theta_W * distance),
        witness=PINNED,
        main=True,
        title="Lemma 7: the bound of Lemma 4.1, under constraints",
        finding="The constant leaves out the activation's curvature, as that of Lemma 4.1 does.",
        severity="main",
        depends_on=["26.2", "A80"],
    ),
    Claim(
        None,
        lambda: at_most(d.change(W_A, W_B), d.lipschitz_constant(*REPAIRED) * distance),
        assuming=[*d.BOUNDED, d.CURVATURE, INSIDE, *d.weight_bounds(W_A, W_B, constraint_damping)],
        via=lambda: [less(0, room), d.MEANS_ARE_BOUNDED, d.lipschitz(W_A, W_B, *REPAIRED)],
        repairs="lemma-7",
        title="For a Lipschitz F', and given A78, Lemma 7 holds once M sup mu is added to the norm "
        "of G-hat",
        note="M is a Lipschitz constant of F'. W_A and W_B are the weights at the two points, and "
        "the hypotheses on them are A78 and the bound after A72.",
        depends_on=["A78", "constrained-W-bound"],
    ),
    refuted(
        "A75",
        lambda: d.by_rows(W_A, W_B, d.without_slopes(W_A, W_B)),
        witness=PINNED,
        title="Slopes in [0, 1] only damp the difference, under constraints",
        finding="This is the step A47 again.",
        severity="main",
        depends_on=["A47"],
        no_repair="The repair of A47 holds for any weights in the ball, and so for these.",
    ),
    refuted(
        "A76",
        lambda: d.by_rows(W_A, W_B, d.product_rule(W_A, W_B, paper.sup_F, paper.sup_mu)),
        witness=PINNED,
        title="The product rule bounds both rows, under constraints",
        finding="The second row lacks the curvature term.",
        severity="main",
        depends_on=["A75", "constrained-W-bound"],
        no_repair="The repair of A48 holds for any weights in the ball, and so for these.",
    ),
    Claim(
        "A77",
        A77,
        assuming=[INSIDE],
        via=steps_to_A77,
        note="This is true in the Frobenius norm. The reason given is that of A49, and has the "
        "same gap.",
        depends_on=["A72", "A49-reason"],
    ),
    Claim(
        "A78",
        A78,
        assuming=[INSIDE, A77],
        via=[
            less(0, room),
            at_most(norm(free_change), spectral_norm(paper.free_projector) * norm(Z_1 - Z_2)),
        ],
        note="The projector's norm is spectral, and the others are Frobenius.",
        depends_on=["A77"],
    ),
    Claim(
        "A79",
        at_most(norm(Z_1 - Z_2), sup_F * norm(d.dmu) + sup_mu * norm(d.dU)),
        assuming=d.BOUNDED,
        via=lambda: [d.MEANS_ARE_BOUNDED, d.change_of_product()],
    ),
    refuted(
        "A80",
        lambda: d.by_rows(W_A, W_B, G_hat * d.distances / theta_W),
        witness=ONLY_MU_MOVES,
        title="The matrix G-hat bounds both rows",
        finding="Both remarks on A51 apply here too.",
        severity="main",
        note="The witness is a linear activation, which shows the misplaced entries alone. They do "
        "not affect Lemma 7. The missing term does, and the witness against that lemma shows it.",
        depends_on=["A76", "A78", "A79"],
        no_repair="The repair of Lemma 7 does without this line.",
    ),
]
