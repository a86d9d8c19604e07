"""Section 2.3: the first-order conditions, their reduction, and their partial solution.

From (9) on, the premises are the lines of (8) as printed. The factor that line 2 lacks is
therefore charged to that line alone.
"""

from sympy import Identity, Inverse, MatrixSymbol, Symbol

from derivations import Gradient
from derivations.contraction.first_order import first_order_conditions, reduced_system
from derivations.contraction.model import (
    MODEL,
    F,
    U,
    V,
    W,
    X,
    beta,
    epsilon,
    kappa,
    lam,
    mu,
    n,
    p,
    theta_V,
    theta_W,
)
from derivations.contraction.partial_solution import partial_solution, woodbury_inverse
from verify import Claim, Curve, Witness, equal, positive_definite
from verify.papers.contraction.notation import (
    B_1,
    B_2,
    CONDITIONS,
    PRINTED_SCALE,
    G_U_mu,
    G_X_beta,
    Q,
    W_of,
    beta_squared,
    damped_map,
    definitions,
    lagrangian,
    lemma_2_solution,
    premises,
    sup_symbols,
)

outer = beta * beta.T
ratio = beta_squared / theta_V

weights = W_of(U, mu)
first, second = B_1(U, W), B_2(U, mu, W)
reduced = [equal(U, Q * mu + first), equal(mu, second - U * outer)]


def one_neuron() -> Witness:
    """A point that meets the paper's standing assumptions, which (8.2) itself does not need."""
    idle = dict.fromkeys([U, V, X, "Y", "b", epsilon, lam, mu], 0)
    return Witness(idle | {F: Curve(slope=1), W: "3/10", beta: 1, theta_V: 1, theta_W: 2})


def condition(line: int, variable: MatrixSymbol) -> Claim:
    return Claim(f"8.{line}", Gradient(lagrangian, variable), CONDITIONS[line], depends_on=["7"])


def solved(line: int, unknown: MatrixSymbol) -> Claim:
    return Claim(
        f"10.{line}",
        unknown,
        lambda: lemma_2_solution(Q, beta, first, second)[line - 1],
        assuming=reduced,
        note="W stands for W(U, mu). The formula holds for any W.",
        steps=lambda: partial_solution().steps,
        depends_on=["9.1", "9.2", "11", "lemma-2"],
    )


CLAIMS = [
    Claim("7", Symbol("L"), lagrangian, definition=True, title="The Lagrangian", depends_on=["6"]),
    condition(1, epsilon),
    Claim(
        "8.2",
        Gradient(lagrangian, W),
        CONDITIONS[2],
        witness=one_neuron,
        expect="refuted",
        title="The first-order condition in W",
        finding="The penalty of (6) gives half of the first term. If that penalty is doubled, this "
        "line stands as printed, and so do (9), (10) and Lemma 1.",
        severity="local",
        note="The formulas that are derived from the printed line describe the loss whose penalty "
        "is twice that of (6).",
        depends_on=["7"],
    ),
    Claim(
        None,
        Gradient(lagrangian, W),
        lambda: first_order_conditions().value[W].xreplace(PRINTED_SCALE),
        repairs="8.2",
        title="The condition in W of the loss as printed",
        note="In the derivation the penalty has the scale kappa, which is 1/2 in (6).",
        steps=lambda: first_order_conditions().steps,
        depends_on=["7"],
    ),
    Claim(
        None,
        Gradient(MODEL.lagrangian.xreplace({kappa: 1}), W),
        CONDITIONS[2],
        id="8.2-rescaled",
        repairs="8.2",
        title="The printed condition is right once the penalty is doubled",
        note="This is the smaller correction, and the solver's default.",
    ),
    condition(3, V),
    condition(4, mu),
    condition(5, lam),
    condition(6, U),
    Claim(
        "9.1",
        U,
        Q * mu + B_1(U, weights),
        assuming=premises(2, 3, 4),
        via=[equal(W, weights)],
        steps=lambda: reduced_system().steps,
        depends_on=["8.3", "8.4", "lemma-1"],
    ),
    Claim(
        "9.2",
        mu,
        B_2(U, mu, weights) - U * outer,
        assuming=premises(1, 2, 5, 6),
        via=[equal(W, weights)],
        steps=lambda: reduced_system().steps,
        depends_on=["8.1", "8.5", "8.6", "lemma-1"],
    ),
    Claim(
        "Abstract: first-order conditions reduce to two Sylvester-type equations",
        equal(U + Q * U * outer, first + Q * second)
        & equal(mu + Q * mu * outer, second - first * outer),
        assuming=premises(1, 3, 4, 5, 6),
        id="two-sylvester-equations",
        name="Two Sylvester equations",
        title="The first-order conditions reduce to two Sylvester equations",
        depends_on=["8.1", "8.3", "8.4", "8.5", "8.6"],
    ),
    solved(1, U),
    solved(2, mu),
    Claim(
        None,
        positive_definite(Identity(n) + beta_squared * Q),
        id="10-inverse-exists",
        step_of="10.1",
        title="The inverse in (10) always exists",
    ),
    Claim("11", definitions(Q=Q, B_1=first, B_2=second), definition=True),
    Claim(
        "Woodbury remark",
        Inverse(Identity(n) + ratio * X * X.T),
        Identity(n) - ratio * X * Inverse(Identity(p) + ratio * X.T * X) * X.T,
        id="woodbury",
        title="The inverse in (10) needs only an inputs-by-inputs solve",
        steps=lambda: woodbury_inverse().steps,
    ),
    Claim("12", definitions(G_U=G_U_mu(*sup_symbols), G_X=G_X_beta), definition=True),
    Claim("13", damped_map(), definition=True, title="The iteration", depends_on=["10.1", "10.2"]),
]
