"""The paper's symbols, and the printed formulas that several of its claims share.

Where the paper writes a bare norm, it is read as Frobenius on U, mu, F(U), B and Y, and as
spectral on Q, G, Omega and projectors.
"""

from sympy import (
    And,
    BlockMatrix,
    Expr,
    HadamardProduct,
    Identity,
    ImmutableMatrix,
    Inverse,
    KroneckerProduct,
    MatMul,
    MatrixExpr,
    MatrixSymbol,
    Rational,
    Symbol,
    Trace,
    ZeroMatrix,
    sqrt,
    symbols,
)
from sympy.logic.boolalg import Boolean

from derivations import condition_number, norm, spectral_norm, unvec, vec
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
    kappa,
    lam,
    m,
    mu,
    n,
    ones,
    r,
    theta_V,
    theta_W,
)
from verify.relations import at_most, equal

U_1, U_2, mu_1, mu_2 = (MatrixSymbol(name, n, m) for name in ("U_1", "U_2", "mu_1", "mu_2"))
Omega = MatrixSymbol("Omega", m, m)
delta = Symbol("delta", positive=True)

# The scale of the penalty in (6), (7), (18) and (19).
PRINTED_SCALE = {kappa: Rational(1, 2)}
lagrangian = MODEL.lagrangian.xreplace(PRINTED_SCALE)
constrained_lagrangian = MODEL.constrained_lagrangian.xreplace(PRINTED_SCALE)

beta_squared = Trace(beta.T * beta)

# The scalar that multiplies W in (8) and (20). Lemma 6 calls it k(W).
k_of_W = theta_W / sqrt(1 - theta_W**2 * Trace(W.T * W))

# The left-hand sides of (8) and (20), by line. Each is printed as equal to zero.
CONDITIONS = {
    1: epsilon + lam,
    2: k_of_W * W - F(U).T * mu,
    3: theta_V * V - X.T * mu,
    4: U - X * V - ones * b.T - F(U) * W,
    5: U * beta + epsilon - Y,
    6: lam * beta.T + mu - HadamardProduct(F.slope(U), mu * W.T),
}
CONSTRAINED_CONDITIONS = CONDITIONS | {
    2: k_of_W * W - F(U).T * mu - unvec(R.T * gamma, m, m),
    3: theta_V * N.T * (N * V_r + V_0) - N.T * X.T * mu,
    4: U - X * (N * V_r + V_0) - ones * b.T - F(U) * W,
    7: R * vec(W) - r,
}


def premises(*lines: int, constrained: bool = False) -> list[Boolean]:
    """The given lines of (8), or of (20), as hypotheses."""
    conditions = CONSTRAINED_CONDITIONS if constrained else CONDITIONS
    return [equal(conditions[line], 0) for line in lines]


def definitions(**values: MatrixExpr) -> Boolean:
    """The equations name = value."""
    return And(*(equal(MatrixSymbol(name, *M.shape), M) for name, M in values.items()))


def stack(*blocks: MatrixExpr) -> MatrixExpr:
    return BlockMatrix([[block] for block in blocks])


def W_of(U: MatrixExpr, mu: MatrixExpr, scale: Expr | int = 1) -> MatrixExpr:
    """W(U, mu) of Lemma 1, for a penalty of that scale."""
    return F(U).T * mu / (theta_W * sqrt(scale**2 + norm(F(U).T * mu) ** 2))


free_projector = Identity(m**2) - R.T * Inverse(R * R.T) * R
W_2 = unvec(R.T * Inverse(R * R.T) * r, m, m)


def W_1(U: MatrixExpr, mu: MatrixExpr) -> MatrixExpr:
    """The part of F(U)'mu that the constraints leave free: (22) and A62."""
    return unvec(free_projector * vec(F(U).T * mu), m, m)


def lemma_6_ratio(U: MatrixExpr, mu: MatrixExpr, scale: Expr | int = 1) -> Expr:
    """The bracket of Lemma 6, which A72 puts under a root and A61 does not."""
    return (1 - theta_W**2 * norm(W_2) ** 2) / (scale**2 + norm(W_1(U, mu)) ** 2)


def constrained_W_of(U: MatrixExpr, mu: MatrixExpr, scale: Expr | int = 1) -> MatrixExpr:
    """W(U, mu) under constraints, as in A72."""
    return sqrt(lemma_6_ratio(U, mu, scale)) / theta_W * W_1(U, mu) + W_2


Q = X * X.T / theta_V


def B_1(U: MatrixExpr, W: MatrixExpr) -> MatrixExpr:
    """Line 2 of (11). The paper's B_1(U, mu) is `B_1(U, W_of(U, mu))`."""
    return ones * b.T + F(U) * W


def B_2(U: MatrixExpr, mu: MatrixExpr, W: MatrixExpr) -> MatrixExpr:
    """Line 3 of (11) and of (24)."""
    return Y * beta.T + HadamardProduct(F.slope(U), mu * W.T)


def lemma_2_solution(
    A: MatrixExpr, c: MatrixExpr, B_1: MatrixExpr, B_2: MatrixExpr
) -> tuple[MatrixExpr, MatrixExpr]:
    """The right-hand sides of A11, which are (10) and (23) in other letters."""
    size, outer = Trace(c.T * c), c * c.T
    inverse = Inverse(Identity(A.rows) + size * A)
    return (
        B_1 - inverse * A * B_1 * outer + A * B_2 - inverse * A**2 * B_2 * outer,
        B_2 - inverse * A * B_2 * outer - B_1 * outer + size * inverse * A * B_1 * outer,
    )


def partial_solution(U: MatrixExpr, mu: MatrixExpr) -> tuple[MatrixExpr, MatrixExpr]:
    """The map (10), with the definitions (11) and Lemma 1 put in."""
    weights = W_of(U, mu)
    return lemma_2_solution(Q, beta, B_1(U, weights), B_2(U, mu, weights))


def damped_map() -> Boolean:
    """(13) and (25), where U_B and mu_B stand for the partial solution."""
    U_B, mu_B = (MatrixSymbol(name, n, m) for name in ("U_B", "mu_B"))
    return definitions(
        T=(1 - delta) * BlockMatrix([[U], [mu]]) + delta * BlockMatrix([[U_B], [mu_B]])
    )


# The paper prints (NN')^-1 where this has (N'N)^-1: see 21.1.
subspace_projector = MatMul(N, Inverse(N.T * N), N.T)
Q_hat = X * subspace_projector * X.T / theta_V

# The bounds A27 of Lemma 3, and its corollary.
F_0 = F(ZeroMatrix(n, m))
baseline_error = Y - Trace(b.T * beta) * ones
sup_W = 1 / theta_W
sup_mu = theta_W / (theta_W - 1) * norm(baseline_error) * norm(beta)
sup_U = (
    theta_W / (theta_W - 1) * spectral_norm(X.T * X) / theta_V * sup_mu
    + theta_W / (theta_W - 1) * norm(ones * b.T)
    + norm(F_0) / (theta_W - 1)
)
sup_F = sup_U + norm(F_0)
sup_symbols = symbols("sup_F sup_mu", nonnegative=True)


def in_box(U: MatrixExpr, mu: MatrixExpr) -> Boolean:
    return at_most(norm(U), sup_U) & at_most(norm(mu), sup_mu)


def in_S(*weights: MatrixExpr) -> Boolean:
    """The condition of Theorem 2 and Lemma 4.2, entry by entry."""
    return And(*(at_most(0, Omega * W) & at_most(0, W * Omega) for W in weights))


# What multiplies the outer product in the second line of (26), in A74 and in A82.
constraint_damping = sqrt(1 - theta_W**2 * norm(W_2) ** 2) * spectral_norm(free_projector)


def G_U_mu(sup_F: Expr = sup_F, sup_mu: Expr = sup_mu, damping: Expr | int = 1) -> MatrixExpr:
    """Line 1 of (12); with `damping=constraint_damping`, line 2 of (26)."""
    bounds = ImmutableMatrix([sup_F, sup_mu])
    return ImmutableMatrix.eye(2) + damping * bounds * bounds.T


# SymPy fails on a scalar inside a Kronecker product, so Q's 1/theta_V stands outside.
G_X_beta = Identity(m * n) + KroneckerProduct(beta * beta.T, theta_V * Q) / theta_V
G_X_beta_hat = BlockMatrix(
    [
        [Identity(m * n), -KroneckerProduct(Identity(m), theta_V * Q_hat) / theta_V],
        [KroneckerProduct(beta * beta.T, Identity(n)), Identity(m * n)],
    ]
)


def lipschitz_bound(G: MatrixExpr = G_X_beta, Q: MatrixExpr = Q) -> Expr:
    """The constant of (14). Theorem 1 multiplies it by |G_U_mu|, and Theorem 2 by kappa(Omega)."""
    size = spectral_norm(Q)
    return condition_number(G) * (1 + beta_squared + size) / (beta_squared * size)


THEOREM_1_THRESHOLD = lipschitz_bound() * spectral_norm(G_U_mu())
THEOREM_2_THRESHOLD = lipschitz_bound() * condition_number(Omega)
CONSTRAINED_THEOREM_1_THRESHOLD = lipschitz_bound(G_X_beta_hat, Q_hat) * spectral_norm(
    G_U_mu(damping=constraint_damping)
)
CONSTRAINED_THEOREM_2_THRESHOLD = lipschitz_bound(G_X_beta_hat, Q_hat) * condition_number(Omega)
