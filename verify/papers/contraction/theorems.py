"""Theorems 1 and 2, their versions in Section 3, and what the abstract draws from them.

Each says that above a threshold the map (13) has one fixed point. Each witness is above the
threshold, and Krawczyk's test encloses two different fixed points of it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

from sympy import And, Identity, Inverse, MatrixExpr, Rational
from sympy.logic.boolalg import Boolean

from derivations import norm
from derivations.contraction.model import V_0, F, N, R, X, Y, b, beta, kappa, p, r, theta_V, theta_W
from verify import Claim, equal, invertible, less
from verify.papers.contraction import notation as paper
from verify.papers.contraction.certification import guesses, model_values
from verify.papers.contraction.differences import ABOVE_ONE, SLOPE, W_A, W_B
from verify.papers.contraction.local_minimum import STANDING, Point
from verify.papers.contraction.notation import U_1, U_2, Omega, in_S, mu_1, mu_2
from verify.witness import Curve, Witness

POINTS = [(U_1, mu_1, W_A), (U_2, mu_2, W_B)]
SAME_POINT = And(equal(U_1, U_2), equal(mu_1, mu_2))
TWO_POINTS = less(0, norm(U_1 - U_2))
HALF = Rational(1, 2)
SEE_REPAIR = "The repair of Theorem 1 has a threshold that does give a unique solution."


@cache
def image(
    U: MatrixExpr, mu: MatrixExpr, W: MatrixExpr, constrained: bool
) -> tuple[MatrixExpr, MatrixExpr]:
    """The map (10), or (23) under constraints."""
    Q, B_1 = paper.Q, paper.B_1(U, W)
    if constrained:
        Q, B_1 = paper.Q_hat, X * (Identity(p) - paper.subspace_projector) * V_0 + B_1
    return paper.lemma_2_solution(Q, beta, B_1, paper.B_2(U, mu, W))


def two_fixed_points(scale: Any = 1, constrained: bool = False) -> list[Boolean]:
    """Both pairs are fixed points of the map (10) or (23), and so of T for any nonzero delta."""
    hypotheses, weights = [SLOPE], paper.constrained_W_of if constrained else paper.W_of
    for U, mu, W in POINTS:
        U_B, mu_B = image(U, mu, W, constrained)
        hypotheses += [equal(W, weights(U, mu, scale)), equal(U, U_B), equal(mu, mu_B)]
    return hypotheses


BOTH_IN_S = [invertible(Omega), in_S(W_A, W_B)]


def mirrored(
    inputs: Any, targets: Any, theta: int, alpha: int, U: list[float], mu: list[float]
) -> Callable[[bool], Witness]:
    """One softplus neuron, on data that is the same with its first two rows swapped.

    So each fixed point has a mirror image. Under constraints, a second neuron is added that has
    no output, and whose links R sets to zero.
    """

    def witness(constrained: bool) -> Witness:
        def columns(first: list[Any]) -> list[list[Any]]:
            return [[x] + [0] * constrained for x in first]

        near = {U_1: U, mu_1: mu, U_2: [U[1], U[0], *U[2:]], mu_2: [mu[1], mu[0], *mu[2:]]}
        model = {X: inputs, Y: targets, theta_W: theta, theta_V: 1, F: Curve("softplus", alpha)}
        neurons, width = 1 + constrained, len(inputs[0])
        layout = {
            beta: [1, 0][:neurons],
            b: [0] * neurons,
            Omega: Identity(neurons).as_explicit(),
            N: Identity(width).as_explicit(),
            V_0: columns([0] * width),
            R: Identity(4).as_explicit()[1:, :],
            r: [0, 0, 0],
        }
        return Witness(model | layout, near={key: columns(x) for key, x in near.items()})

    return witness


# The curvature of a sharp softplus is what Lemma 4.1 overlooks.
SHARP_INPUTS = [[1, 0], [-1, 0], [0, 1]]
sharp = mirrored(SHARP_INPUTS, [1, 1, 1], 1000, 10**6, [-1e-4, 1e-4, 0.5], [1.0001, 1.0002, 0.5])
ordinary = mirrored([[1], [-1]], [100, 100], 7, 1, [-4.9, 5.7], [105, 110])
stiffer = mirrored([[1], [-1]], [300, 300], 20, 1, [-5, 5.3], [305, 310])


def at_both_scales(
    label: str, id: str, condition: list[Boolean], witness: Any, **details: Any
) -> list[Claim]:
    """The theorem as printed, and its witness with the penalty of (6), half of that in (8)."""
    constrained = details.pop("constrained", False)

    def setting(scale: Any) -> dict[str, Any]:
        return {
            "assuming": lambda: [*condition, *two_fixed_points(scale, constrained)],
            "unstated": [ABOVE_ONE],
            "witness": lambda: witness(constrained),
        }

    details |= {"main": True, "severity": "main", "expect": "refuted"}
    return [
        Claim(label, SAME_POINT, id=id, **setting(1), **details),
        Claim(
            None,
            TWO_POINTS,
            instance=True,
            id=f"{id}-half-penalty",
            title="The witness against the theorem has two fixed points with the penalty as (6) "
            "prints it",
            note="This variant is ours. It shows that the factor 1/2 in (8) is not the cause.",
            **setting(HALF),
        ),
    ]


def with_inverse_as_Omega() -> Witness:
    witness = ordinary(False)
    return replace(witness, values={**witness.values, Omega: Inverse(W_A)})


first, second = Point.named("_1"), Point.named("_2")


def two_minima() -> list[Boolean]:
    conditions = [*STANDING, less(paper.THEOREM_1_THRESHOLD, theta_W)]
    for point in (first, second):
        conditions += [*point.consistent(), *point.stationary(), point.curves_upward()]
    return conditions


def mirrored_minima() -> Witness:
    from solvers import calibrate

    near: dict[Any, Any] = {}
    for point, side in ((first, 1), (second, -1)):
        fit = calibrate(
            SHARP_INPUTS, [1, 1, 1], beta=[1], b=[0], theta_w=1000, theta_v=1, alpha=1e6,
            penalty="printed", start=([[4e-4]], [[side * 1e-4], [0.5]]),
        )  # fmt: skip
        near |= guesses(point, fit)
    return Witness(model_values(fit.problem), near=near)


THREE = [Point.named(f"_{index}") for index in (1, 2, 3)]


def three_solutions() -> Witness:
    """Two minima that are mirror images, and the saddle between them."""
    rows = [(-4.9, [-4.9, 5.7], [105, 110], 0.0016), (0, [0.1, 0.1], [108, 108], 0.006)]
    rows.append((4.9, [5.7, -4.9], [110, 105], 0.0016))
    near: dict[Any, Any] = {}
    for point, (V, U, mu, s) in zip(THREE, rows, strict=True):
        near |= {point.V: V, point.U: U, point.mu: mu, point.s: s, point.W: 1 / 7}
    return Witness({**ordinary(False).values, kappa: 1}, near=near)


def side_of_image(index: int, line: int, constrained: bool) -> MatrixExpr:
    return image(*POINTS[index], constrained)[line]


NOTATION = {
    rf"{hat}{letter}_B(U_{i + 1},\mu_{i + 1})": partial(side_of_image, i, line, bool(hat))
    for hat in ("", r"\hat ")
    for line, letter in enumerate(("U", r"\mu"))
    for i in range(len(POINTS))
}
for index, point in (("", Point.named()), ("_1", first), ("_2", second)):
    NOTATION[rf"\nabla^2 J{index}"] = partial(Point.hessian, point)
    NOTATION[rf"\frac{{\partial U{index}}}{{\partial (V,W)}}"] = partial(Point.sensitivity, point)

CLAIMS = [
    *at_both_scales(
        "theorem-1",
        "theorem-1",
        [less(paper.THEOREM_1_THRESHOLD, theta_W)],
        sharp,
        title="Theorem 1: Above its threshold, the iteration has a unique fixed point",
        finding="Some data meet the threshold and have two fixed points.",
        note="The threshold has no term for the activation's curvature, and the witness is a "
        "softplus with a very sharp bend. With two fixed points, T is a contraction for no delta "
        "and in no metric. The suprema are read as Lemma 3's, since over all U and mu the "
        "threshold would be infinite.",
        depends_on=["13", "16", "box-invariance", "small-delta", "lemma-5-condition"],
    ),
    *at_both_scales(
        "theorem-2",
        "theorem-2",
        [less(paper.THEOREM_2_THRESHOLD, theta_W), *BOTH_IN_S],
        ordinary,
        title="Theorem 2: Above a lower threshold, the fixed point in S is unique",
        finding="Some data meet the threshold and have two fixed points in S.",
        note="The witness is an ordinary softplus, with a threshold of 6 and theta_W = 7. W_A "
        "serves as W*, which the paper takes to be the weights of a fixed point.",
        depends_on=["13", "14", "lemma-4.2", "S-convex", "S-invariant", "lemma-5-condition"],
        no_repair=f"We know no lower threshold that holds in S. {SEE_REPAIR}",
    ),
    Claim(
        None,
        lambda: And(
            less(paper.THEOREM_2_THRESHOLD, theta_W),
            in_S(*(point.W for point in THREE)),
            *(
                less(abs(point.V[0, 0] - V), 0.0005)
                for point, V in zip(THREE, (-4.908, 0, 4.908), strict=True)
            ),
        ),
        assuming=lambda: [[*point.consistent(), *point.stationary()] for point in THREE],
        witness=three_solutions,
        instance=True,
        id="theorem-2-three-solutions",
        title="The witness against Theorem 2 has three solutions in S, at V = 0 and V = ±4.908",
    ),
    Claim(
        "Abstract: optimal parameters are unique under the conditions",
        And(equal(first.V, second.V), equal(first.W, second.W)),
        assuming=two_minima,
        witness=mirrored_minima,
        expect="refuted",
        id="unique-optimum",
        title="Above Theorem 1's threshold, the loss has only one local minimum",
        finding="It can have two strict local minima there.",
        severity="main",
        note="Section 2.4 speaks of the threshold as preventing multiple minima. These two are "
        "mirror images, so their losses are equal. The formula for the Hessian is ours, and is "
        "tested and not proved. K is the permutation that takes vec(W) to vec(W').",
        depends_on=["theorem-1"],
    ),
    Claim(
        None,
        TWO_POINTS,
        assuming=lambda: [
            equal(Omega, Inverse(W_A)),
            less(paper.THEOREM_2_THRESHOLD, theta_W),
            in_S(W_B),
            *two_fixed_points(),
        ],
        unstated=[ABOVE_ONE],
        witness=with_inverse_as_Omega,
        instance=True,
        id="loops",
        title="With the inverse of W* as Omega, the set S can hold two fixed points",
        note="The paper argues that loops make W* invertible, so that Theorem 2 gives a region of "
        "convergence. This instance bears on that argument, and not on whether a region exists.",
        depends_on=["omega-inverse"],
    ),
    *at_both_scales(
        "Section 3, claim a (constrained Theorem 1)",
        "constrained-theorem-1",
        [less(paper.CONSTRAINED_THEOREM_1_THRESHOLD, theta_W)],
        sharp,
        constrained=True,
        title="Theorem 1 holds under linear constraints",
        finding="The example with two fixed points carries over.",
        note="The witness of Theorem 1, with an idle second neuron whose links are set to zero. "
        "It has V_0 = 0 and r = 0, so that Lemma 3's bounds do hold at its minimiser.",
        depends_on=["25", "theorem-1", "lemma-7"],
    ),
    *at_both_scales(
        "Section 3, claim b (constrained Theorem 2)",
        "constrained-theorem-2",
        [less(paper.CONSTRAINED_THEOREM_2_THRESHOLD, theta_W), *BOTH_IN_S],
        stiffer,
        constrained=True,
        title="Theorem 2 holds under linear constraints",
        finding="A similar example has two fixed points in S.",
        note="A witness like Theorem 2's, with an idle second neuron whose links are set to zero.",
        depends_on=["25", "theorem-2"],
        no_repair="It rests on Theorem 2, which has none.",
    ),
]
