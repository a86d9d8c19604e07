"""Section 3: what the paper says about feedforward networks."""

from sympy import Determinant, Identity, ImmutableMatrix, Inverse, MatrixSymbol, symbols

from derivations import vec
from derivations.contraction.model import V_0, N, V, W, h, m, p, q
from verify import Claim, at_most, equal, idempotent, less
from verify.papers.contraction.notation import definitions
from verify.witness import Witness

inputs, neurons = symbols("inputs neurons", positive=True)

V_a, V_b, Z = (MatrixSymbol(name, p, m) for name in ("V_a", "V_b", "Z"))
V_ra, V_rb = (MatrixSymbol(name, q, m) for name in ("V_ra", "V_rb"))
S, E = (MatrixSymbol(name, m, m) for name in "SE")
mixed = V_b + (V_a - V_b) * S
deeper = Identity(m) - E

R_V, r_V = MatrixSymbol("R", h, m * p), MatrixSymbol("r", h, 1)
z = MatrixSymbol("z", m * p, 1)
free, fixed = (
    Identity(m * p) - R_V.T * Inverse(R_V * R_V.T) * R_V,
    R_V.T * Inverse(R_V * R_V.T) * r_V,
)

e = MatrixSymbol("e", m, 1)

w13, w14, w23, w24, w35, w45 = symbols("w_13 w_14 w_23 w_24 w_35 w_45", real=True)
five_neurons = ImmutableMatrix(
    [
        [0, 0, w13, w14, 0],
        [0, 0, w23, w24, 0],
        [0, 0, 0, 0, w35],
        [0, 0, 0, 0, w45],
        [0, 0, 0, 0, 0],
    ]
)
Omega_5 = MatrixSymbol("Omega", 5, 5)

CLAIMS = [
    Claim(
        "Prose 3: 10^11 and 10^8 parameters",
        equal(inputs * neurons, 10**11) & equal(neurons**2, 10**8),
        assuming=[equal(inputs, 10**7), equal(neurons, 10**4)],
        id="parameter-count",
        title="The number of weights for ten megapixels and ten thousand neurons",
    ),
    Claim(
        None,
        mixed,
        N * (V_rb + (V_ra - V_rb) * S) + V_0,
        assuming=[equal(V_a, N * V_ra + V_0), equal(V_b, N * V_rb + V_0)],
        id="subspace-mixes-neurons",
        step_of="feedforward-form",
        title="Whatever N and V_0 are, the set N V_r + V_0 is closed under mixing the neurons",
    ),
    Claim(
        "Prose 3: FNNs are constrained RNNs of form (18)",
        mixed * deeper,
        0,
        assuming=[idempotent(E), equal(V_a * deeper, 0), equal(V_b * deeper, 0)],
        witness=Witness({E: [[1, 0], [0, 0]], V_a: [[1, 0]], V_b: [[0, 0]], S: [[0, 1], [1, 0]]}),
        expect="refuted",
        id="feedforward-form",
        name="Feedforward inputs",
        title="The form V = N V_r + V_0 covers networks in which only the first layer receives the "
        "data",
        finding="V = N V_r + V_0 frees the same directions for every neuron, so it cannot free the "
        "input weights of the first layer alone. A factor on the right can.",
        severity="gap",
        note="With E the projector on the first layer, a feedforward network needs V (I - E) = 0. "
        "If some N and V_0 gave that set, it would be closed under mixing the neurons by any S. "
        "In the witness, two layers of one neuron each are swapped.",
        depends_on=["18", "subspace-mixes-neurons"],
    ),
    Claim(
        None,
        equal(Z * E * deeper, 0) & equal(V, V * E),
        assuming=[idempotent(E), equal(V * deeper, 0)],
        repairs="feedforward-form",
        title="A factor on the right, V = Z E, gives exactly the feedforward input weights",
        note="Lemma 2 then no longer applies as written. The solver takes a mask on V for this.",
    ),
    Claim(
        "Prose 3: strategies a and b are equivalent",
        equal(R_V * (free * z + fixed), r_V) & equal(vec(V), free * vec(V) + fixed),
        assuming=[equal(R_V * vec(V), r_V)],
        id="two-strategies",
        title="Linear equations on vec(V), and a translated subspace, describe the same set",
        note="Both strategies are read as acting on vec(V). The paper's own V = N V_r + V_0 is a "
        "special case of the first.",
    ),
    Claim(
        "Prose 3: an FNN's W is singular",
        Determinant(W),
        0,
        assuming=[equal(W * e, 0), equal(e.T * e, 1)],
        via=[equal(Determinant(W * (Identity(m) - e * e.T)), 0)],
        id="feedforward-singular",
        title="A feedforward network's W is singular",
        note="The unit vector e picks a neuron of the first layer, which no neuron feeds.",
    ),
    Claim("27", definitions(W=five_neurons), definition=True, title="Five neurons in three layers"),
    Claim(
        "5-neuron example",
        Determinant(Omega_5),
        0,
        assuming=[
            less(w35 * w45, 0),
            at_most(0, Omega_5 * five_neurons),
            at_most(0, five_neurons * Omega_5),
        ],
        id="five-neurons",
        title="No invertible Omega exists when w_35 and w_45 have opposite signs",
        note="Rows 3 and 4 of W Omega are w_35 and w_45 times the last row of Omega, which must be "
        "zero. This shows that Theorem 2 does not apply, and not that the iteration diverges.",
        depends_on=["27"],
    ),
    Claim(
        [
            "Prose 1, 3: FNNs are exceptionally hard to train; loops simplify training",
            "Abstract / section 3: loops assure a region of convergence",
        ],
        expect="undecided",
        id="hard-to-train",
        title="Feedforward networks are hard to train, and loops help",
        note="What is missing is a measure of how hard training is. So we cannot decide this "
        "informal remark. The example does not settle it: Theorem 2's condition is meant to be "
        "sufficient and not necessary, and with no negative weight Omega = I meets it. The region "
        "that the abstract promises may exist, but Theorem 2 does not supply it.",
        depends_on=["five-neurons"],
    ),
]
