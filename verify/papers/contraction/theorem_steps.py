"""The rest of Section 2.4: existence, the steps of both proofs, and the closing remarks."""

from typing import Any

from sympy import (
    And,
    BlockMatrix,
    Expr,
    Identity,
    Inverse,
    KroneckerProduct,
    MatMul,
    MatrixExpr,
    MatrixSymbol,
    OneMatrix,
    Symbol,
    Trace,
    Transpose,
    sqrt,
    symbols,
)
from sympy.logic.boolalg import Boolean

from derivations import Rate, condition_number, norm, spectral_norm
from derivations.contraction.model import (
    V_0,
    F,
    N,
    R,
    U,
    V_r,
    W,
    X,
    Y,
    b,
    beta,
    epsilon,
    gamma,
    lam,
    m,
    mu,
    n,
    p,
    r,
    theta_V,
    theta_W,
)
from verify import Claim, Lemma, at_most, equal, invertible, less
from verify.papers.contraction import notation as paper
from verify.papers.contraction.local_minimum import STANDING
from verify.papers.contraction.notation import U_1, U_2, Omega, delta, in_box, in_S, mu_1, mu_2
from verify.witness import Curve, Witness

L, step = Symbol("L", nonnegative=True), Symbol("delta", real=True)
e = MatrixSymbol("e", m, 1)
size_of_beta, size_of_Q = symbols("s q_Q", positive=True)
ratio = (1 + size_of_beta + size_of_Q) / (size_of_beta * size_of_Q)
U_B, mu_B = (MatrixSymbol(name, n, m) for name in ("U_B", "mu_B"))
more_rows = MatrixSymbol("X_more", Symbol("n_more", integer=True, positive=True), p)
more_neurons = Symbol("m_more", integer=True, positive=True)

LINEAR_NEURON = {F: Curve(slope=1), beta: 1, theta_V: 1}
ONE_OBSERVATION = LINEAR_NEURON | {X: 1, Y: 3, b: 0, theta_W: 4, Omega: 1}


def image() -> list[Boolean]:
    return list(map(equal, (U_B, mu_B), paper.partial_solution(U, mu)))


def setting_of_theorem_2(*pairs: tuple[MatrixExpr, MatrixExpr]) -> list[Boolean]:
    members = [in_box(*pair) & in_S(paper.W_of(*pair)) for pair in pairs]
    return [*STANDING, less(paper.THEOREM_2_THRESHOLD, theta_W), invertible(Omega), *members]


def drift_of_W() -> MatrixExpr:
    """The rate at which W(T(U, mu)) changes with delta. The trace form is smooth at W = 0."""
    product = MatMul(Transpose(F(U + step * (U_B - U))), mu + step * (mu_B - mu))
    return Rate(product / (theta_W * sqrt(1 + Trace(MatMul(Transpose(product), product)))), step)


def constant(inputs: MatrixExpr, neurons: Expr) -> Expr:
    """The factor that both thresholds share, where every entry of beta is 1."""
    gram = MatMul(inputs, Transpose(inputs))
    coupling = KroneckerProduct(OneMatrix(neurons, neurons), gram) / theta_V
    G = Identity(neurons * inputs.rows) + coupling
    return paper.lipschitz_bound(G, gram / theta_V).xreplace({paper.beta_squared: neurons})


def steps_to_the_condition_number() -> list[Any]:
    """G fixes the columns of e (x) I, and its norm is 1 + beta'beta |Q|."""
    G, fixed = paper.G_X_beta, KroneckerProduct(e, Identity(n))
    product = paper.beta_squared * spectral_norm(paper.Q)
    restored = MatMul(Inverse(G), fixed)
    return [
        Lemma(
            at_most(1, spectral_norm(Inverse(G))),
            via=[
                equal(G * fixed, fixed),
                equal(restored, fixed),
                equal(spectral_norm(fixed), 1),
                equal(spectral_norm(restored), 1),
            ],
        ),
        Lemma(at_most(1 + product, spectral_norm(G))),
        less(product, condition_number(G)),
    ]


CLAIMS = [
    Claim(
        "Existence for theta_W<=1",
        expect="undecided",
        id="existence-for-small-theta",
        title="A solution exists for theta_W <= 1 too",
        note="The paper sets no bound here, but then the weights need not determine U. What is "
        "missing is a bound on U, without which Weierstrass's theorem does not apply.",
    ),
    Claim(
        "Theorem 1, proof step 1 (T maps the box to itself)",
        in_box(U_B, mu_B),
        assuming=lambda: [
            *STANDING,
            less(paper.THEOREM_1_THRESHOLD, theta_W),
            in_box(U, mu),
            *image(),
        ],
        witness=Witness(
            LINEAR_NEURON
            | {X: [1, 0], Y: [2, "19/8"], b: 2, theta_W: 100, U: [0, 2], mu: [0, "-3/8"]}
        ),
        expect="refuted",
        id="box-invariance",
        name="Theorem 1, step 1",
        title="The map (10) keeps the box of Lemma 3",
        finding="Lemma 3 bounds solutions only, and the map (10) can take other points of its box "
        "outside. For large theta_W it does keep a ball.",
        severity="gap",
        note="The proof averages two maps of the box to itself, and this is not one. Lemma 3 "
        "bounds solutions, and says nothing of other points.",
        depends_on=["lemma-3"],
    ),
    Claim(
        "Box invariance for small delta above the Theorem 1 threshold",
        expect="undecided",
        id="box-invariance-for-small-delta",
        title="For small delta, T keeps the box",
        note="Theorem 1 fails either way. What is missing is a point on the edge of the box from "
        "which the map leads outwards, or a proof that there is none.",
    ),
    Claim(
        'Theorem 1, "small enough delta"',
        And(at_most(L, 1 - delta + delta * L), less(1 - delta + delta * L, 1)),
        assuming=[less(L, 1)],
        unstated=[at_most(delta, 1)],
        id="small-delta",
        title="For L < 1, the damped constant 1 - delta + delta L is at least L and below 1",
        note="If (10) has the constant L < 1, then T contracts for every delta in (0, 1], and "
        "the bound is best at delta = 1. A small delta may help in practice, but this bound does "
        "not show it.",
    ),
    Claim(
        "Theorem 2, proof: S is convex",
        lambda: in_S(paper.W_of((U_1 + U_2) / 2, (mu_1 + mu_2) / 2)),
        assuming=lambda: setting_of_theorem_2((U_1, mu_1), (U_2, mu_2)),
        witness=Witness(ONE_OBSERVATION | {U_1: 2, mu_1: 0, U_2: 0, mu_2: -2}),
        expect="refuted",
        id="S-convex",
        name="Convexity of S",
        title="The set S is convex",
        finding="S need not be convex, but the proof needs only that it is complete.",
        severity="gap",
        note="Two of its points have a midpoint outside it. The data are those of the witness "
        "against Lemma 4.2, whose optimal W* is in S.",
        no_repair="None is needed: the proof uses only that S is complete, and S is closed.",
    ),
    Claim(
        "Theorem 2, proof: T maps S to S for small delta",
        lambda: at_most(0, Omega * drift_of_W()),
        assuming=lambda: [
            *setting_of_theorem_2((U, mu)),
            *image(),
            equal(paper.W_of(U, mu), 0),
            equal(step, 0),
        ],
        witness=Witness(ONE_OBSERVATION | {U: 0, mu: -1, step: 0}),
        expect="refuted",
        id="S-invariant",
        name="Invariance of S",
        title="For small delta, T maps S to itself",
        finding="From a point of S where W = 0, T can leave S however small delta is.",
        severity="gap",
        note="At a point of S where W = 0, staying in S needs Omega W not to fall as delta "
        "rises from 0. Here it falls, on the data of the witness against Lemma 4.2.",
        no_repair="We know no simple condition under which the map (10) keeps the signs of W.",
    ),
    Claim(
        "Theorem 2, proof: Omega=inverse of W*",
        And(equal(Omega * W, Identity(m)), equal(W * Omega, Identity(m))),
        assuming=[equal(Omega, Inverse(W))],
        id="omega-inverse",
        title="An invertible W* has an Omega: both products are I, which has no negative entry",
    ),
    Claim(
        "Closing remark 2.4: norm(Q) diverges",
        at_most(norm(X) ** 2 / (p * theta_V), spectral_norm(paper.Q))
        & at_most(spectral_norm(paper.Q), norm(X) ** 2 / theta_V),
        via=[equal(theta_V * spectral_norm(paper.Q), spectral_norm(X) ** 2)],
        id="Q-diverges",
        name="Norm of Q",
        title="The norm of Q is within constant factors of the data's sum of squares",
        note="So it diverges when that sum does, as it will for data with a constant column.",
    ),
    Claim(
        "Closing remark 2.4: ratio tends to 1/b'b",
        ratio - 1 / size_of_beta,
        (1 + 1 / size_of_beta) / size_of_Q,
        id="ratio-limit",
        title="The ratio in the thresholds tends to 1/beta'beta",
        note="Here s is beta'beta and q_Q is the norm of Q, so the difference tends to 0.",
    ),
    Claim(
        "Closing remark 2.4: conditions loosen with observations or neurons",
        lambda: at_most(constant(BlockMatrix([[X], [more_rows]]), m), constant(X, m)),
        witness=Witness({X: [1, 1], more_rows: [1, 1], theta_V: 1}, sizes={m: 2}),
        expect="refuted",
        id="more-observations",
        name="Closing remark of 2.4",
        title="More observations loosen the conditions of convergence",
        finding="The ratio does fall, but both thresholds multiply it by kappa(G), and the product "
        "can rise with observations and with neurons.",
        severity="main",
        note="Each side is the factor that both thresholds share. "
        "The repair shows the same in the limit, of which the remark speaks.",
        depends_on=["ratio-limit"],
    ),
    Claim(
        None,
        less(1 + paper.beta_squared + spectral_norm(paper.Q), paper.lipschitz_bound()),
        assuming=[equal(beta.T * e, 0), equal(e.T * e, 1)],
        via=steps_to_the_condition_number,
        repairs="more-observations",
        title="With two neurons or more, the thresholds' shared factor exceeds 1 + beta'beta + |Q|",
        note="The right side is the factor that both thresholds share. A unit vector e that is "
        "orthogonal to beta exists whenever there are two neurons or more.",
    ),
    Claim(
        "Abstract: more neurons make convergence easier",
        lambda: at_most(constant(X, m + more_neurons), constant(X, m)),
        witness=Witness({X: [1, 1], theta_V: 1}, sizes={m: 2, more_neurons: 2}),
        expect="refuted",
        id="more-neurons",
        main=True,
        name="Abstract, on neurons",
        title="More neurons make the conditions of convergence easier to meet",
        finding="The factor that both thresholds share can rise with the number of neurons.",
        severity="main",
        note="Every entry of beta is 1, as in the paper's closing remark.",
        no_repair="The factor exceeds the number of neurons, when there are two or more: see the "
        "repair of the remark on more observations.",
        depends_on=["more-observations"],
    ),
    Claim(
        None,
        less(paper.sup_mu, norm(mu)),
        assuming=lambda: [*STANDING, *paper.premises(*range(1, 8), constrained=True)],
        witness=Witness(
            LINEAR_NEURON
            | {X: [[1, 1]], Y: 0, b: 0, theta_W: 2, N: [1, 0], V_0: [0, 1], R: 1, r: 0}
            | {W: 0, V_r: -0.5, U: 0.5, epsilon: -0.5, lam: 0.5, mu: -0.5, gamma: 0.25}
        ),
        instance=True,
        id="constrained-bounds",
        title="Under constraints, the norm of mu can exceed Lemma 3's formula for its supremum",
        note="This is our remark, and no error: Section 3 speaks of the suprema, and gives no "
        "formula for them. Lemma 3 compares with V = 0 and W = 0, which constraints can exclude.",
        depends_on=["lemma-3"],
    ),
]
