"""Lemma 3: bounds on W, mu and U. The printed proof covers a minimiser, and ours any solution."""

from typing import Any

from sympy import And, Expr, HadamardProduct, MatrixSymbol, Trace, ZeroMatrix, sqrt, symbols
from sympy.logic.boolalg import Boolean

from derivations import norm, spectral_norm
from derivations.contraction.model import (
    MODEL,
    F,
    U,
    V,
    W,
    X,
    Y,
    b,
    beta,
    epsilon,
    kappa,
    lam,
    m,
    mu,
    ones,
    p,
    theta_V,
    theta_W,
)
from verify import By, Claim, Lemma, Using, at_most, equal, for_every, less, slope_between
from verify.papers.contraction.notation import (
    F_0,
    PRINTED_SCALE,
    baseline_error,
    k_of_W,
    premises,
    sup_F,
    sup_mu,
    sup_U,
    sup_W,
)
from verify.witness import Curve, Witness

G, error, bias = F(U).T * mu, Y - U * beta, ones * b.T
feedback = HadamardProduct(F.slope(U), mu * W.T)
baseline = norm(baseline_error) * norm(beta)
data_term = spectral_norm(X * X.T) * norm(mu) / theta_V
state = X * X.T * mu / theta_V + bias + F(U) * W

slopes, contracts = slope_between(F, 0, 1), less(1, theta_W)
slack = 1 - theta_W**2 * Trace(W.T * W)
inside = less(0, slack)
solution = [*premises(1, 2, 3, 4, 5, 6), slopes]
loss = MODEL.loss.xreplace(PRINTED_SCALE)
without_weights = {V: ZeroMatrix(p, m), W: ZeroMatrix(m, m), epsilon: Y - bias * beta}
# All that the proof uses of a minimiser: it does no worse than V = 0 and W = 0.
minimiser = at_most(loss, loss.xreplace(without_weights).doit())
rivals = {x: MatrixSymbol(f"{x.name}_2", *x.shape) for x in (V, W, epsilon, U)}
AT_ZERO = [*without_weights.values(), bias]
IS_LEAST = for_every(
    list(rivals.values()),
    at_most(loss, loss.xreplace(rivals)),
    given=[line.xreplace(rivals) for line in premises(4, 5)],
)

FROBENIUS_ONLY = "This step needs the Frobenius norm: it acts on each entry."

W_BOUND = at_most(spectral_norm(W), sup_W)
ERROR_BELOW_LOSS = at_most(Trace(epsilon.T * epsilon) / 2, loss)
A29 = at_most(norm(error), norm(baseline_error))
A30 = equal(norm(W) ** 2, norm(G) ** 2 / (1 + norm(G) ** 2) / theta_W**2)
A33 = at_most(norm(mu), norm(error) * norm(beta) + norm(feedback))
A34 = at_most(norm(mu), baseline + norm(mu * W.T))
A35 = at_most(norm(mu), baseline + norm(mu) / theta_W)
A36 = at_most(norm(mu), sup_mu)
A39 = at_most(norm(U), norm(X * X.T * mu) / theta_V + norm(bias) + norm(F(U) * W))
A40 = at_most(norm(U), data_term + norm(bias) + norm(F(U) - F_0 + F_0) / theta_W)
A41 = at_most(norm(U), data_term + norm(bias) + (norm(F(U) - F_0) + norm(F_0)) / theta_W)
A42 = at_most(norm(U), data_term + norm(bias) + (norm(U) + norm(F_0)) / theta_W)
A43 = at_most(
    norm(U), theta_W / (theta_W - 1) * (data_term + norm(bias)) + norm(F_0) / (theta_W - 1)
)
A44 = at_most(norm(U), sup_U)
A26 = W_BOUND & A36 & A44

TO_A34 = [Lemma(A29, via=[ERROR_BELOW_LOSS]), A33]
TO_A36 = [Lemma(W_BOUND), Lemma(A35, via=[*TO_A34, A34])]
TO_A42 = [Lemma(W_BOUND), A39, A40]
TO_A44 = [*TO_A36, A36, Lemma(A43, via=[A39, A40, A42])]


def on_mu(label: str, statement: Boolean, *after: str, given: Any = (), **details: Any) -> Claim:
    lines = [*premises(1, 2, 5, 6), *given]
    return Claim(label, statement, assuming=[*lines, slopes], depends_on=after, **details)


def on_U(label: str, statement: Boolean, *after: str, **details: Any) -> Claim:
    lines = premises(2, 3, 4)
    return Claim(label, statement, assuming=[*lines, slopes], depends_on=after, **details)


def poor_solution() -> Witness:
    """One ReLU neuron, rounded on |u| < 1/16. The squared error is 13, against 13289/1024."""
    data = {X: [1, -1], Y: ["67/32", "35/16"], b: "-13/32", beta: 1, theta_V: 2, theta_W: "6/5"}
    point = {U: ["-29/32", "3/16"], mu: [3, 4], W: "1/2", V: "-1/2"}
    residual = {epsilon: [3, 2], lam: [-3, -2]}
    return Witness(data | point | residual | {F: Curve("ramp", rate=8, shift="-1/16")})


def steps_at_any_solution(scale: Expr | int = 1) -> list[Any]:
    """Reach A35 by the inner product of line 6 of (8) with mu, and go on as the paper does."""
    pull = mu * beta
    fitted = theta_V * norm(V * beta) ** 2 + scale * k_of_W * norm(W * beta) ** 2
    pulled, fed_back = Trace(pull.T * epsilon), Trace(mu.T * feedback)
    squared = [
        Lemma(
            at_most(pulled, pull.T * baseline_error),
            via=[equal(pull.T * (baseline_error - epsilon), fitted), at_most(0, fitted)],
        ),
        Lemma(at_most(pull.T * baseline_error, norm(mu) * baseline)),
        Lemma(
            at_most(fed_back, norm(mu) ** 2 / theta_W),
            via=[at_most(norm(feedback), norm(mu) / theta_W)],
        ),
        Lemma(equal(norm(mu) ** 2, pulled + fed_back)),
    ]
    A35_times_mu = at_most(norm(mu) ** 2, norm(mu) * (baseline + norm(mu) / theta_W))
    return [Lemma(W_BOUND), Lemma(A35, via=[Lemma(A35_times_mu, via=squared)]), *TO_A44[2:]]


CLAIMS = [
    Claim(
        ["lemma-3", "A26"],
        A26,
        assuming=[*solution, inside],
        unstated=[contracts],
        via=steps_at_any_solution,
        main=True,
        title="Lemma 3: For theta_W > 1, bounds on W, mu and U at each solution of (8)",
        note="It needs theta_W > 1, or the bound on mu is negative. The printed proof covers a "
        "minimiser. This one covers every solution of (8), and other points can break the bounds. "
        "W and X'X take the spectral norm, and all else the Frobenius norm.",
        depends_on=["A27", "A30", "A36", "A44"],
    ),
    Claim(
        "A27",
        And(*map(equal, symbols("sup_W sup_mu sup_U"), (sup_W, sup_mu, sup_U))),
        unstated=[contracts],
        definition=True,
    ),
    Claim(
        "A28",
        ERROR_BELOW_LOSS & at_most(loss, norm(baseline_error) ** 2 / 2),
        assuming=[at_most(0, slack), IS_LEAST],
        via=[
            By("specialise", IS_LEAST, dict(zip(rivals.values(), AT_ZERO, strict=True))),
            Using(at_most(0, slack), ERROR_BELOW_LOSS, at_most(sqrt(slack), 1)),
            minimiser,
        ],
        note="The hypotheses say that the point is a minimiser. The later lines use only what this "
        "one draws from them: that the point does no worse than V = 0 and W = 0.",
        depends_on=["6"],
    ),
    Claim(
        "A29",
        A29,
        assuming=[*premises(5), minimiser],
        via=[ERROR_BELOW_LOSS],
        depends_on=["A28"],
    ),
    Claim(
        None,
        A29,
        assuming=[*solution, contracts],
        witness=poor_solution,
        expect="refuted",
        id="A29-at-any-solution",
        title="A29 holds at every solution of (8), as the use of Lemma 3 in Section 2.4 needs",
        finding="The proof of Lemma 3 covers a minimiser, but Section 2.4 uses it at every "
        "solution of (8), where A29 can fail. For theta_W > 1 the lemma is true there too.",
        severity="gap",
        note="The paper states A29 for a minimiser, where it holds. The witness is a solution that "
        "fits worse than V = 0 and W = 0.",
        depends_on=["A29"],
    ),
    Claim(
        None,
        A26,
        assuming=[*premises(1, 3, 4, 5, 6), equal(kappa * k_of_W * W, G), slopes, inside],
        unstated=[contracts],
        via=lambda: steps_at_any_solution(kappa),
        id="lemma-3-at-any-solution",
        repairs="A29-at-any-solution",
        main=True,
        title="For theta_W > 1, Lemma 3 holds at every critical point, for any scale kappa of the "
        "penalty",
        note="The inner product of line 6 of (8) with mu gives A35 without A29, because by lines 2 "
        "and 3 the fitted part of U beta has a nonnegative inner product with mu beta. The problem "
        "is the unconstrained one.",
        depends_on=["8.1", "8.2-repaired", "8.3", "8.4", "8.5", "8.6"],
    ),
    Claim(
        "A30",
        A30 & at_most(norm(W) ** 2, 1 / theta_W**2) & W_BOUND,
        assuming=premises(2),
        via=[Lemma(A30)],
        depends_on=["A6"],
    ),
    Claim(
        "Prose after A30: the range of norm(W) is closed",
        at_most(norm(W), sup_W),
        assuming=[A30],
        id="closed-range",
        title="The norm of W lies in the closed interval from 0 to 1/theta_W",
        note="The remark is read as saying that this set is closed, which is all that the proof "
        "of Theorem 1 needs. The end 1/theta_W itself is not reached.",
        depends_on=["A30"],
    ),
    Claim(
        "A31",
        norm(mu),
        norm(error * beta.T + feedback),
        assuming=premises(1, 5, 6),
        depends_on=["8.1", "8.5", "8.6"],
    ),
    on_mu("A32", at_most(norm(mu), norm(error * beta.T) + norm(feedback)), "A31"),
    on_mu("A33", A33, "A32"),
    on_mu("A34", A34, "A29", "A33", given=[minimiser], via=TO_A34, note=FROBENIUS_ONLY),
    on_mu("A35", A35, "A30", "A34", given=[minimiser], via=TO_A36),
    on_mu("A36", A36, "A35", given=[minimiser], unstated=[contracts], via=TO_A36),
    Claim("A37", U, state, assuming=premises(3, 4), depends_on=["8.3", "8.4"]),
    Claim("A38", norm(U), norm(state), assuming=premises(3, 4), depends_on=["A37"]),
    Claim("A39", A39, assuming=premises(3, 4), depends_on=["A38"]),
    on_U("A40", A40, "A30", "A39", via=TO_A42),
    on_U("A41", A41, "A40", via=TO_A42),
    on_U("A42", A42, "A41", via=TO_A42, note=FROBENIUS_ONLY),
    on_U("A43", A43, "A42", unstated=[contracts], via=[*TO_A42, A42]),
    Claim(
        "A44",
        A44,
        assuming=[*solution, minimiser],
        unstated=[contracts],
        via=TO_A44,
        depends_on=["A36", "A43"],
    ),
    Claim(
        "Lemma 3 corollary",
        at_most(norm(F(U)), sup_F),
        assuming=[slopes, A44],
        id="lemma-3-corollary",
        title="A bound on U gives one on F(U)",
        depends_on=["lemma-3"],
    ),
]
