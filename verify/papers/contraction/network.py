"""Sections 2.1 and 2.2: the network, its activation domain, and the statistical model."""

from sympy import BlockMatrix, MatrixExpr, MatrixSymbol, Symbol, Trace, ZeroMatrix, symbols

from derivations import norm, spectral_norm
from derivations.contraction.model import MODEL, F, U, V, W, X, b, m, n, ones, p, penalty, theta_W
from verify import By, Choose, Claim, at_most, equal, exists, for_every, less, slope_between
from verify.papers.contraction.notation import PRINTED_SCALE, U_1, U_2, stack

x = MatrixSymbol("x", p, 1)
c, u = (MatrixSymbol(name, m, 1) for name in "cu")
v, w = MatrixSymbol("v", m, p), MatrixSymbol("w", m, m)
e = MatrixSymbol("e", n, 1)

widths = symbols("m_1:4", integer=True, positive=True)
c_1, c_2, c_3 = (MatrixSymbol(f"c_{i}", width, 1) for i, width in enumerate(widths, 1))
b_1, b_2 = (MatrixSymbol(f"b_{i}", width, 1) for i, width in enumerate(widths[:2], 1))
v_1 = MatrixSymbol("v_1", widths[0], p)
w_2, w_3 = (MatrixSymbol(f"w_{i + 1}", widths[i], widths[i - 1]) for i in (1, 2))

height, size = penalty.xreplace(PRINTED_SCALE), Trace(W.T * W)


def f(column: MatrixExpr) -> MatrixExpr:
    """Each neuron's own activation, on the column of one observation."""
    return F(column.T).T


def state(U: MatrixExpr) -> MatrixExpr:
    """The right-hand side of (5)."""
    return X * V + ones * b.T + F(U) * W


def layered_inputs() -> MatrixExpr:
    """The weighted sums of (2), when only the weights of three layers are not zero."""
    links = {(1, 0): w_2, (2, 1): w_3}
    recurrent = BlockMatrix(
        [[links.get((i, j), ZeroMatrix(widths[i], widths[j])) for j in range(3)] for i in range(3)]
    )
    inputs = stack(v_1, ZeroMatrix(widths[1], p), ZeroMatrix(widths[2], p))
    return inputs * x + recurrent * stack(c_1, c_2, c_3)


def by_banach() -> By:
    image, other = (MatrixSymbol(name, n, m) for name in ("U_B", "U_B2"))
    contracts = at_most(norm(state(U) - state(U_2)), spectral_norm(W) * norm(U - U_2))
    return By(
        "banach",
        exists(U, equal(U, U)),
        exists(image, equal(image, state(U))),
        {U: U_2, image: other},
        spectral_norm(W),
        [],
        via=[[], [Choose({image: state(U)})], [contracts]],
    )


CLAIMS = [
    Claim(
        "1",
        equal(c_2, f(b_2 + w_2 * c_1)) & equal(c_1, f(b_1 + v_1 * x)),
        definition=True,
        title="A feedforward network, layer by layer",
    ),
    Claim("2", c, f(v * x + b + w * c), definition=True, title="A recurrent network"),
    Claim(
        "Prose 2.1: an FNN is an RNN with some weights zero",
        layered_inputs,
        stack(v_1 * x, w_2 * c_1, w_3 * c_2),
        id="layers",
        title="Zero weights turn (2) into (1)",
        note="Stated for a first, a middle and a last layer of any widths.",
        depends_on=["1", "2"],
    ),
    Claim(
        "3",
        c,
        f(V.T * x + b + W.T * c),
        assuming=[equal(c, f(v * x + b + w * c))],
        unstated=[equal(V, v.T), equal(W, w.T)],
        note="V and W must be the transposes of the arrays of weights in (2).",
        depends_on=["2"],
    ),
    Claim(
        "4",
        u,
        V.T * x + b + W.T * f(u),
        assuming=[equal(c, f(V.T * x + b + W.T * c)), equal(u, V.T * x + b + W.T * c)],
        depends_on=["3"],
    ),
    Claim(
        "5",
        e.T * U,
        e.T * state(U),
        assuming=[
            equal(e.T * ones, 1),
            equal(x, X.T * e),
            equal(U.T * e, V.T * x + b + W.T * F(U).T * e),
        ],
        title="The state equation stacks (4)",
        note="A unit vector e picks any one observation: its row of (5) is its equation (4).",
        depends_on=["4"],
    ),
    Claim(
        "Abstract: RNN is a contraction with linear parameters",
        at_most(norm(state(U_1) - state(U_2)), spectral_norm(W) * norm(U_1 - U_2)),
        assuming=[slope_between(F, 0, 1)],
        id="state-contraction",
        title="The right side of (5) is a contraction when the norm of W is below 1",
        note="The right side is linear in V and W for a given U. The solution U is not.",
        depends_on=["5"],
    ),
    Claim(
        "Prose 2.1: (5) has a unique solution if norm(W)<1",
        exists(U, equal(U, state(U)), for_every(U_2, equal(U_2, U), given=equal(U_2, state(U_2)))),
        assuming=[slope_between(F, 0, 1), less(spectral_norm(W), 1)],
        via=by_banach,
        id="unique-state",
        title="The state equation has exactly one solution when the norm of W is below 1",
        depends_on=["state-contraction"],
    ),
    Claim(
        "Prose 2.2: semi-circle with radius theta_W",
        (height - theta_W) ** 2 + size,
        theta_W**2,
        expect="refuted",
        id="semicircle",
        title="The penalty is a semicircle of radius theta_W",
        finding="Doubled, the penalty is a semicircle of radius 1/theta_W. Nothing rests on this "
        "sentence.",
        severity="typo",
        name="Radius in 2.2",
        note="The penalty is defined up to a norm of 1/theta_W.",
    ),
    Claim(
        None,
        (2 * height - 1 / theta_W) ** 2 + size,
        1 / theta_W**2,
        repairs="semicircle",
        title="Twice the penalty is a semicircle of radius 1/theta_W",
    ),
    Claim(
        "6",
        Symbol("J"),
        MODEL.loss.xreplace(PRINTED_SCALE),
        assuming=[equal(MODEL.prediction, 0), equal(MODEL.state, 0)],
        definition=True,
        title="The loss that calibration minimises",
        depends_on=["5"],
    ),
]
