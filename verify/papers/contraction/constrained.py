"""Section 3: the model with V = N V_r + V_0 and R vec(W) = r.

From (21) on, the premises are the lines of (20) as printed, under which W is the W(U, mu) of A72.
"""

from sympy import Identity, Inverse, Matrix, MatrixExpr, MatrixSymbol, Symbol, eye

from derivations import Gradient, vec
from derivations.contraction.first_order import first_order_conditions, reduced_system
from derivations.contraction.model import (
    MODEL,
    V_0,
    F,
    N,
    R,
    U,
    V,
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
    q,
    r,
    theta_V,
    theta_W,
)
from derivations.contraction.partial_solution import partial_solution
from verify import Claim, equal
from verify.papers.contraction.notation import (
    B_1,
    B_2,
    CONSTRAINED_CONDITIONS,
    PRINTED_SCALE,
    W_1,
    W_2,
    G_U_mu,
    G_X_beta_hat,
    Q_hat,
    constrained_lagrangian,
    constraint_damping,
    damped_map,
    definitions,
    lemma_2_solution,
    premises,
    subspace_projector,
    sup_symbols,
)
from verify.witness import Curve, Witness

stationary = premises(*CONSTRAINED_CONDITIONS, constrained=True)
printed_projector = N * Inverse(N * N.T) * N.T

sup_F, sup_mu = sup_symbols
constrained_G = G_U_mu(sup_F, sup_mu, constraint_damping)

gram = MatrixSymbol("Q_hat", n, n)
first, second = (MatrixSymbol(name, n, m) for name in ("Bhat_1", "Bhat_2"))

SQUARE_ONLY = (
    "The product N (NN')^-1 N' has no meaning unless N is square, as it is here, and then it is "
    "not the projector N (N'N)^-1 N'."
)


def line_1_of_21(projector: MatrixExpr) -> MatrixExpr:
    return X * projector * (X.T * mu - theta_V * V_0) / theta_V + X * V_0 + B_1(U, W)


def line_2_of_24(projector: MatrixExpr) -> MatrixExpr:
    return X * (Identity(p) - projector) * V_0 + B_1(U, W)


def sheared_basis() -> Witness:
    """A solution of all of (20). N is invertible, so that V is free, and W is pinned to zero."""
    ones = Matrix([1, 1])
    data = {X: eye(2), Y: 2 * ones, beta: 1, b: 0, theta_V: 1, theta_W: 2, F: Curve(slope=1)}
    constraints = {N: Matrix([[1, 1], [0, 1]]), V_0: Matrix([1, 0]), R: 1, r: 0}
    point = {V_r: Matrix([-1, 1]), W: 0, U: ones, epsilon: ones, lam: -ones, mu: ones, gamma: -2}
    return Witness(data | constraints | point)


def condition(line: int, variable: MatrixSymbol) -> Claim:
    gradient = Gradient(constrained_lagrangian, variable)
    return Claim(f"20.{line}", gradient, CONSTRAINED_CONDITIONS[line], depends_on=["19"])


def wrong_projector(label: str, rhs: MatrixExpr, title: str, cause: list[str]) -> Claim:
    return Claim(
        label,
        U,
        lambda: rhs.xreplace({q: p}),
        assuming=lambda: [condition.xreplace({q: p}) for condition in stationary],
        expect="refuted",
        witness=sheared_basis,
        title=title,
        finding="The formula has (NN')^-1 where (N'N)^-1 is meant.",
        severity="typo",
        note=SQUARE_ONLY,
        depends_on=cause,
    )


def solved(line: int, unknown: MatrixSymbol) -> Claim:
    return Claim(
        f"23.{line}",
        unknown,
        lambda: lemma_2_solution(gram, beta, first, second)[line - 1],
        assuming=[equal(U, gram * mu + first), equal(mu, second - U * beta * beta.T)],
        note="It describes problem (18) once the first two lines of (24) are repaired.",
        steps=lambda: partial_solution(MODEL, True).steps,
        depends_on=["lemma-2"],
    )


def right_projector(label: str, title: str) -> Claim:
    return Claim(
        None,
        U,
        Q_hat * mu + line_2_of_24(subspace_projector),
        assuming=premises(3, 4, constrained=True),
        repairs=label,
        title=title,
        depends_on=["21.1-repaired"],
    )


CLAIMS = [
    Claim(
        "18",
        Symbol("J"),
        MODEL.loss.xreplace(PRINTED_SCALE),
        assuming=[
            equal(MODEL.prediction, 0),
            equal(MODEL.state, 0),
            equal(V, N * V_r + V_0),
            equal(R * vec(W), r),
        ],
        definition=True,
        title="The loss under linear constraints",
        depends_on=["6"],
    ),
    Claim(
        "19",
        Symbol("L"),
        constrained_lagrangian,
        definition=True,
        title="Its Lagrangian",
        depends_on=["18"],
    ),
    condition(1, epsilon),
    Claim(
        "20.2",
        Gradient(constrained_lagrangian, W),
        CONSTRAINED_CONDITIONS[2],
        expect="refuted",
        title="The first-order condition in W, under constraints",
        finding="Like (8.2), it lacks a factor 1/2, and it has the opposite sign on gamma.",
        severity="local",
        note="The sign is harmless, since gamma is eliminated. The witness against (8.2) shows the "
        "factor.",
        depends_on=["19", "8.2"],
    ),
    Claim(
        None,
        Gradient(constrained_lagrangian, W),
        lambda: first_order_conditions(MODEL, True).value[W].xreplace(PRINTED_SCALE),
        repairs="20.2",
        title="The constrained condition in W of the loss as printed",
        steps=lambda: first_order_conditions(MODEL, True).steps,
        depends_on=["19"],
    ),
    condition(3, V_r),
    condition(4, mu),
    condition(5, lam),
    condition(6, U),
    condition(7, gamma),
    wrong_projector(
        "21.1",
        line_1_of_21(printed_projector),
        "The reduced state equation, under constraints",
        ["20.3", "20.4", "A72"],
    ),
    Claim(
        None,
        U,
        line_1_of_21(subspace_projector),
        assuming=premises(3, 4, constrained=True),
        repairs="21.1",
        title="The reduced state equation, with (N'N)^-1",
        note="N must have full column rank.",
        depends_on=["20.3", "20.4"],
    ),
    Claim(
        None,
        U,
        lambda: reduced_system(MODEL, True).value.U,
        assuming=premises(3, 4, constrained=True),
        id="21.1-derived",
        repairs="21.1",
        title="The same equation, as it is derived from the Lagrangian",
        steps=lambda: reduced_system(MODEL, True).steps,
        depends_on=["20.3", "20.4"],
    ),
    Claim(
        "21.2",
        mu,
        B_2(U, mu, W) - U * beta * beta.T,
        assuming=premises(1, 5, 6, constrained=True),
        depends_on=["20.1", "20.5", "20.6", "A72"],
    ),
    Claim(
        ["22", "A62"],
        definitions(W_1=W_1(U, mu), W_2=W_2),
        definition=True,
        note="R must have full row rank.",
    ),
    solved(1, U),
    solved(2, mu),
    wrong_projector(
        "24.1",
        X * printed_projector * X.T * mu / theta_V + line_2_of_24(subspace_projector),
        "Q-hat, as the reduced state equation needs it",
        ["21.1"],
    ),
    right_projector("24.1", "Q-hat, with (N'N)^-1"),
    wrong_projector(
        "24.2",
        Q_hat * mu + line_2_of_24(printed_projector),
        "B-hat_1, as the reduced state equation needs it",
        ["21.1"],
    ),
    right_projector("24.2", "B-hat_1, with (N'N)^-1"),
    Claim("24.3", second, B_2(U, mu, W), definition=True),
    Claim(
        "25",
        damped_map(),
        definition=True,
        title="The constrained iteration",
        depends_on=["23.1", "23.2"],
    ),
    Claim(
        "26.1",
        definitions(Ghat_X=G_X_beta_hat),
        definition=True,
        note="This is the matrix of the system A10, and not the analogue of the G in (12).",
    ),
    Claim(
        ["26.2", "A74", "A82"],
        definitions(Ghat_U=constrained_G),
        definition=True,
        note="A74 leaves the norm of W_2 unmarked, and it is read as Frobenius.",
    ),
]
