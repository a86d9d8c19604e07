"""For large lambda the characteristic equation has at most one solution, and that one is stable.

Every solution is then small, and near 0 the right side changes more slowly than lambda C does.
"""

from typing import Any

from sympy import MatrixExpr, MatrixSymbol, Rational, exp
from sympy.logic.boolalg import Boolean

from derivations import expm, norm, spectral_norm
from derivations.linear_networks.model import C, F, R, Sigma, T, d, lam
from verify import (
    By,
    Choose,
    Claim,
    Using,
    Witness,
    at_most,
    equal,
    exists,
    for_every,
    positive_semidefinite,
)
from verify.papers.linear_networks.estimates import (
    GROWTH,
    SMALL,
    bounded_sum,
    exponentials,
    lemmas,
    near_zero,
)
from verify.papers.linear_networks.notation import I, characteristic, flow

C_1, C_2, F_1, F_2, Q, epsilon_1, epsilon_2 = (
    MatrixSymbol(name, d, d) for name in ("C_1", "C_2", "F_1", "F_2", "Q", "epsilon_1", "epsilon_2")
)
reach, gap = spectral_norm(R) + 2, norm(C_1 - C_2)
LARGE = at_most(40 * T * reach * norm(Sigma), lam)
STRONG = at_most(T * spectral_norm(R * Sigma * R.T), lam)
MAPS = [equal(F_1, flow(C_1)), equal(F_2, flow(C_2))]
SENSITIVITY = at_most(lam * gap, Rational(5, 4) * (2 * reach * norm(epsilon_1) + norm(epsilon_2)))


def is_small(C: MatrixExpr) -> Boolean:
    return at_most(T * norm(C), SMALL / 2)


def is_tame(F: MatrixExpr) -> Boolean:
    return at_most(spectral_norm(F), 2)


def misses(F: MatrixExpr) -> Boolean:
    return at_most(spectral_norm(R - F), reach)


def solves(C: MatrixExpr, F: MatrixExpr) -> Boolean:
    return equal(lam * C, F.T * (R - F) * Sigma)


def data_is_bounded(F: MatrixExpr, M: MatrixExpr) -> Using:
    return Using(
        [is_tame(F)],
        [misses(F), at_most(norm(F.T * (R - F) * M), 2 * reach * norm(M))],
        via=[misses(F), at_most(norm((R - F) * M), reach * norm(M))],
    )


def steps_to_a_small_solution() -> list[Any]:
    """Up to a rotation Q, lambda C is (R - F) Sigma F', whose symmetric part is bounded."""
    turn, target = expm(T * (C - C.T)), R * Sigma * R.T
    rotation = [equal(Q.T * Q, I), equal(Q * Q.T, I)]
    turned = equal(lam * C, Q.T * (R - F) * Sigma * F.T * Q)
    slack = spectral_norm(target) * I - target + (R - 2 * F) * Sigma * (R - 2 * F).T
    spare = (lam - T * spectral_norm(target)) * I + T * Q.T * slack * Q
    grows, bounded = positive_semidefinite(I / 2 - T * C - T * C.T), 2 * reach * norm(Sigma)
    stretch, factored = spectral_norm(expm(T * C.T)), equal(F, Q * expm(T * C.T))
    return [
        Using([], exists(Q, equal(Q, turn)), Choose({Q: turn})),
        Using([equal(Q, turn), equal(F, flow())], [*rotation, factored]),
        Using(
            [*rotation, factored, solves(C, F)],
            turned,
            equal(expm(T * C) * lam * C, expm(T * C) * Q.T * (R - F) * Sigma * expm(T * C)),
        ),
        Using(
            positive_semidefinite(Sigma),
            positive_semidefinite(slack),
            [
                positive_semidefinite(spectral_norm(target) * I - target),
                positive_semidefinite((R - 2 * F) * Sigma * (R - 2 * F).T),
                By(
                    "psd_sum",
                    spectral_norm(target) * I - target,
                    (R - 2 * F) * Sigma * (R - 2 * F).T,
                ),
            ],
        ),
        Using(
            [positive_semidefinite(slack), STRONG],
            positive_semidefinite(spare / (2 * lam)),
            [positive_semidefinite(Q.T * slack * Q), positive_semidefinite(spare)],
        ),
        Using(
            [positive_semidefinite(spare / (2 * lam)), turned, *rotation, equal(Sigma.T, Sigma)],
            grows,
            equal(spare / (2 * lam), I / 2 - T * C - T * C.T),
        ),
        Using(
            grows,
            at_most(stretch, 2),
            [
                By("expm_growth", T * C.T, Rational(1, 2)),
                Using([], at_most(exp(Rational(1, 2)), 2), By("exp_is_convex", 0, Rational(1, 2))),
                at_most(stretch**2, 4),
            ],
        ),
        Using(
            [at_most(stretch, 2), *rotation, factored], is_tame(F), equal(spectral_norm(F), stretch)
        ),
        data_is_bounded(F, Sigma),
        Using(
            [solves(C, F), at_most(norm(F.T * (R - F) * Sigma), bounded), LARGE],
            is_small(C),
            [
                equal(norm(lam * C), norm(F.T * (R - F) * Sigma)),
                at_most(lam * norm(C), bounded),
                at_most(20 * T * lam * norm(C), lam),
            ],
        ),
    ]


def maps_are_close() -> list[Any]:
    """F is a product of two exponentials near 0."""
    turns, rests = [T * (C - C.T) for C in (C_1, C_2)], [T * C.T for C in (C_1, C_2)]
    moves = [
        at_most(norm(turns[0] - turns[1]), 2 * T * gap),
        equal(norm(rests[0] - rests[1]), T * gap),
    ]
    first, second = (expm(X) - expm(Y) for X, Y in (turns, rests))
    lengths = [at_most(spectral_norm(expm(X)), GROWTH) for X in (*turns, *rests)]
    changes = [at_most(norm(first), 2 * GROWTH * T * gap), at_most(norm(second), GROWTH * T * gap)]
    parts = [
        (first * expm(rests[0]), 2 * GROWTH**2 * T * gap, [changes[0], lengths[2]]),
        (expm(turns[1]) * second, GROWTH**2 * T * gap, [changes[1], lengths[1]]),
    ]
    whole = flow(C_1) - flow(C_2)
    return [
        [
            Using(
                is_small(C),
                [at_most(norm(X), SMALL) for X in (T * (C - C.T), T * C.T)],
                at_most(norm(C - C.T), 2 * norm(C)),
            )
            for C in (C_1, C_2)
        ],
        [[exponentials(X, Y, SMALL), exponentials(Y, X, SMALL)] for X, Y in (turns, rests)],
        Using([], moves, at_most(norm(C_1 - C_2 - (C_1 - C_2).T), 2 * gap)),
        Using([*moves, *(near_zero(X, Y, SMALL)[1] for X, Y in (turns, rests))], changes),
        bounded_sum(whole, 4 * T * gap, *parts),
        Using(
            [*MAPS, at_most(norm(whole), 4 * T * gap)],
            at_most(norm(F_1 - F_2), 4 * T * gap),
            equal(norm(F_1 - F_2), norm(whole)),
        ),
        [
            Using(
                [MAPS[k], lengths[k], lengths[2 + k]],
                is_tame(F),
                [
                    equal(spectral_norm(F), spectral_norm(flow(C))),
                    at_most(spectral_norm(flow(C)), GROWTH**2),
                ],
            )
            for k, (C, F) in enumerate([(C_1, F_1), (C_2, F_2)])
        ],
    ]


def data_changes_slowly() -> tuple[MatrixExpr, list[Any]]:
    """The change in F'(R - F) Sigma, and the steps that bound it by lambda |C_1 - C_2| / 5."""
    dF, size = F_1 - F_2, 4 * T * gap * norm(Sigma)
    moved = at_most(norm(dF), 4 * T * gap)
    change = (F_1.T * (R - F_1) - F_2.T * (R - F_2)) * Sigma
    parts = [
        (
            dF.T * (R - F_1) * Sigma,
            reach * size,
            [moved, at_most(norm((R - F_1) * Sigma), reach * norm(Sigma))],
        ),
        (F_2.T * dF * Sigma, 2 * size, [at_most(norm(dF * Sigma), size), is_tame(F_2)]),
    ]
    return change, [
        maps_are_close(),
        Using(is_tame(F_1), parts[0][2][1], misses(F_1)),
        Using(moved, parts[1][2][0]),
        bounded_sum(change, (reach + 2) * size, *parts),
        Using(
            [at_most(norm(change), (reach + 2) * size), LARGE],
            at_most(norm(change), lam * gap / 5),
            [at_most(0, spectral_norm(R) * size), at_most(10 * reach * size, lam * gap)],
        ),
    ]


def steps_to_uniqueness() -> list[Any]:
    small = for_every([C, F], is_small(C), given=[equal(F, flow()), solves(C, F)])
    change, slowly = data_changes_slowly()
    solutions = [solves(C_1, F_1), solves(C_2, F_2)]
    return [
        lemmas(),
        Using([positive_semidefinite(Sigma), LARGE, STRONG], small, steps_to_a_small_solution()),
        Using([], exists([F_1, F_2], *MAPS), Choose({F_1: flow(C_1), F_2: flow(C_2)})),
        Using([*MAPS, characteristic(C_1), characteristic(C_2)], solutions),
        By("specialise", small, {C: C_1, F: F_1}),
        By("specialise", small, {C: C_2, F: F_2}),
        slowly,
        Using(
            [*solutions, at_most(norm(change), lam * gap / 5)],
            equal(C_1, C_2),
            [equal(norm(lam * (C_1 - C_2)), norm(change)), at_most(lam * gap, 0), at_most(gap, 0)],
        ),
    ]


PERTURBED = [
    solves(C_1, F_1),
    equal(lam * C_2, F_2.T * (R - F_2) * (Sigma + epsilon_1) + epsilon_2),
]


def steps_to_the_sensitivity() -> list[Any]:
    change, slowly = data_changes_slowly()
    shift = F_2.T * (R - F_2) * epsilon_1
    triangle = at_most(lam * gap, norm(change) + norm(shift) + norm(epsilon_2))
    bounds = [
        at_most(norm(change), lam * gap / 5),
        at_most(norm(shift), 2 * reach * norm(epsilon_1)),
    ]
    return [
        lemmas(),
        slowly,
        data_is_bounded(F_2, epsilon_1),
        Using(
            PERTURBED,
            triangle,
            [
                equal(norm(lam * (C_1 - C_2)), norm(change - shift - epsilon_2)),
                at_most(norm(change - shift - epsilon_2), triangle.terms[1]),
            ],
        ),
        Using([triangle, *bounds], SENSITIVITY),
    ]


# An instance of the hypotheses, for which the search builds none.
AT_REST = Witness({R: 1, Sigma: 1, T: 1, lam: 120, C_1: 0, C_2: 0, epsilon_1: 0, epsilon_2: 0})

CLAIMS = [
    Claim(
        "local-minimisers-vanish",
        C_1,
        C_2,
        assuming=[
            characteristic(C_1),
            characteristic(C_2),
            positive_semidefinite(Sigma),
            LARGE,
            STRONG,
        ],
        via=steps_to_uniqueness,
        witness=AT_REST,
        name="Large lambda",
        title="For large lambda the characteristic equation has at most one solution",
        note="So there is at most one critical point, and no local minimiser beside the global "
        "one. The slides observe in Example I that local minimisers vanish, and the claim holds "
        "for any R and Sigma. The bounds on lambda are sufficient, and far from sharp.",
        depends_on=["characteristic-equation", "weights-formula"],
    ),
    Claim(
        "sensitivity",
        SENSITIVITY,
        assuming=[*MAPS, *PERTURBED, is_small(C_1), is_small(C_2), LARGE],
        via=steps_to_the_sensitivity,
        witness=AT_REST,
        name="Sensitivity",
        title="For large lambda, small solutions move by O(1/lambda) times the two perturbations",
        note="The slides relate generalisation to this sensitivity, and give no bound. C_1 solves "
        "the characteristic equation, and C_2 the perturbed one. The bound says nothing of small "
        "lambda, where branches fold.",
        depends_on=["characteristic-equation"],
    ),
]
