"""Hamilton's equations, the maximum principle and its converse, and backpropagation."""

from typing import Any

from sympy import And, Expr, MatrixExpr, MatrixSymbol, Trace, ZeroMatrix

from derivations import Gradient, Path, Rate, ScalarFunction
from derivations.linear_networks.hamilton import (
    backpropagation_update,
    cost_gradient,
    hamiltons_equations,
    step_size,
)
from derivations.linear_networks.model import A, B, C, R, Sigma, T, X, Y, Z, d, lam, t, x, y, z
from derivations.operators.processes import Expectation
from verify import By, Claim, Using, at_most, equal, for_every, positive_definite
from verify.papers.linear_networks.notation import (
    HAMILTON,
    SMOOTH,
    Integral,
    any_lam,
    as_derived,
    characteristic,
    cost,
    pull,
    squared,
)
from verify.witness import Witness

H = Trace(y.T * B * x) - any_lam * squared(B) / 2
gradient = any_lam * A(t) - pull


def mean_hamiltonian(B: MatrixExpr) -> Expr:
    return Trace(Expectation(Y(t).T * B * X(t))) - any_lam * squared(B) / 2


# As the weights move along V, the state moves along W, and the cost at the rate first_variation.
V, W = Path("V", d, d), Path("W", d, 1, random=True)
penalty_change = Integral("p", Trace(A(t).T * V(t)))
pairing = Integral("g", Trace(gradient.T * V(t)))
first_variation = Trace(Expectation((X(T) - Z).T * W(T))) + any_lam * penalty_change(T)
VARIED = [
    equal(Rate(W(t), t), A(t) * W(t) + V(t) * X(t)),
    equal(W(0), 0),
    *penalty_change.definition,
]
VARIATION_NOTE = (
    "W solves the linearised state equation, and is taken to be the derivative of the state as the "
    "weights move along V. p is the integral of tr(A'V). So the left side is the derivative of J "
    "along V."
)
carried = any_lam * penalty_change(t) - Trace(Expectation(Y(t).T * W(t)))

j, e, NO_MOVE = ScalarFunction("j"), MatrixSymbol("e", 1, 1), ZeroMatrix(1, 1)
IS_LEAST = for_every(e, at_most(j(NO_MOVE), j(e)))
IN_THE_NETWORK = [at_most(0, t), at_most(t, T)]


def steps_to_a_critical_point() -> list[Any]:
    """By Fermat's theorem the integral of the squared gradient is 0, and so is the gradient."""
    square = squared(V(t))
    integral = [equal(pairing.slope, square), equal(pairing(0), 0), equal(pairing(T), 0)]
    rises = [at_most(0, part) for part in (square, pairing.slope, pairing(t))]
    return [
        By("fermat", IS_LEAST, {e: NO_MOVE}, [], []),
        equal(carried, pairing(t)),
        integral,
        Using(
            [*integral, *IN_THE_NETWORK],
            equal(V(t), 0),
            via=[rises, at_most(pairing(t), pairing(T)), equal(pairing(t), 0), equal(square, 0)],
        ),
    ]


CLAIMS = [
    Claim(
        "hamilton-equations",
        And(
            equal(Gradient(H, y), B * x),
            equal(-Gradient(H, x), -B.T * y),
            equal(-Gradient(squared(x - z) / 2, x), z - x),
        ),
        steps=lambda: hamiltons_equations().steps,
        name="Hamilton's equations",
        title="The derivatives of H give Hamilton's equations, and that of the loss gives Y_T",
    ),
    as_derived(
        "hamilton-equations",
        "Hamilton's equations",
        [A(t) * X(t), -A(t).T * Y(t), Z - X(T)],
        lambda: [*hamiltons_equations().value.laws.values(), hamiltons_equations().value.terminal],
    ),
    Claim(
        "gradient-formula",
        And(
            equal(first_variation, pairing(T)),
            equal(-Gradient(mean_hamiltonian(B), B), any_lam * B - pull),
        ),
        assuming=[*HAMILTON, *VARIED, *pairing.definition],
        via=[equal(carried, pairing(t))],
        steps=lambda: cost_gradient().steps,
        main=True,
        title="At smooth weights, the gradient of the cost is lambda A - E[Y X']",
        note=f"{VARIATION_NOTE} g is the integral of that gradient against V. {SMOOTH}",
        depends_on=["hamilton-equations"],
    ),
    as_derived(
        "gradient-formula", "Gradient formula", [lam * A(t) - pull], lambda: [cost_gradient().value]
    ),
    Claim(
        None,
        gradient,
        0,
        assuming=[
            *HAMILTON,
            *VARIED,
            *pairing.definition,
            equal(V(t), gradient),
            *IN_THE_NETWORK,
            IS_LEAST,
            equal(j.gradient(NO_MOVE), first_variation),
        ],
        via=steps_to_a_critical_point,
        id="minimiser-is-critical",
        step_of="maximum-principle",
        name="A minimiser is critical",
        title="Where the cost is least along its own gradient, that gradient vanishes",
        note="j(e) is the cost of the weights A + eV, where V is the gradient, so a minimiser "
        "meets the hypothesis on j. That the derivative of j is the first variation is taken from "
        f"the gradient formula. {SMOOTH}",
        depends_on=["gradient-formula"],
    ),
    Claim(
        "maximum-principle",
        at_most(mean_hamiltonian(B), mean_hamiltonian(A(t))),
        assuming=[*HAMILTON, equal(gradient, 0)],
        via=[at_most(0, any_lam * squared(A(t) - B))],
        main=True,
        title="Where the gradient vanishes, as at a minimiser, the weights maximise the mean "
        "Hamiltonian",
        note="The zero gradient is a hypothesis here. That a minimiser has one is a claim of its "
        "own, for smooth weights. At lambda = 0 the mean Hamiltonian is the same for all B, and A "
        "is one maximiser of many.",
        depends_on=["gradient-formula", "minimiser-is-critical"],
    ),
    Claim(
        "maximum-principle-converse",
        at_most(cost(C), cost(B)),
        assuming=[characteristic(), positive_definite(Sigma)],
        witness=Witness({R: 50, Sigma: 1, lam: 150, T: 1, B: "7/2"}, near={C: 1.85}),
        expect="refuted",
        name="Converse of the principle",
        title="Weights that meet the conditions of the principle are a minimiser",
        finding="The converse holds for critical points, which may be what is meant, and is all "
        "that the main result needs. It does not give a minimiser: weights C can meet the "
        "principle's conditions while other weights B cost less.",
        severity="local",
        note="The slides add to the principle that its converse is true. "
        "Each solution C of the characteristic equation gives weights that meet all the "
        "conditions of the principle. The left side is their cost, and the right side is the cost "
        "of the weights that another matrix B gives. In the witness both are constant.",
        depends_on=["characteristic-equation-converse", "weights-cost"],
    ),
    Claim(
        None,
        first_variation,
        0,
        assuming=[*HAMILTON, *VARIED, equal(gradient, 0)],
        via=[equal(carried, 0)],
        repairs="maximum-principle-converse",
        title="Weights with Hamilton's equations and lambda A = E[Y X'] are a critical point",
        note=f"{VARIATION_NOTE} The mean Hamiltonian is concave, so A maximises it exactly where "
        "lambda A - E[Y X'] is zero.",
    ),
    Claim(
        "sgd-update",
        B + step_size * Gradient(H, B),
        B + step_size * (y * x.T - any_lam * B),
        steps=lambda: backpropagation_update().steps,
        name="Backpropagation",
        title="Backpropagation steps along Y X' - lambda A",
        note="The mean of that step is minus the gradient. The slides do not claim convergence.",
        depends_on=["gradient-formula"],
    ),
    as_derived(
        "sgd-update",
        "Backpropagation",
        [B + step_size * (y * x.T - lam * B)],
        lambda: [backpropagation_update().value],
    ),
]
