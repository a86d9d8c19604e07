"""Each normal solution at lambda = 0 continues to small lambda, with the printed first term.

Write TC = L + E, where L is a normal logarithm of R. Among the E that commute with L, L' and their
own transposes, the characteristic equation says that E is a fixed point of `step`. That is a
contraction near 0. Unlike the implicit function theorem, this needs no condition on L.
"""

from typing import Any

from sympy import Inverse, MatrixExpr, MatrixSymbol, Rational, Symbol, ZeroMatrix
from sympy.logic.boolalg import Boolean

from derivations import expm, norm, spectral_norm
from derivations.linear_networks.expansion import L, expansion
from derivations.linear_networks.model import C, R, T, d, lam
from verify import (
    By,
    Choose,
    Claim,
    Lemma,
    Using,
    Witness,
    at_most,
    equal,
    exists,
    for_every,
    normal,
)
from verify.papers.linear_networks.estimates import (
    GROWTH,
    SMALL,
    bounded_sum,
    exponentials,
    lemmas,
    near_zero,
)
from verify.papers.linear_networks.notation import I, as_derived, characteristic, data_term, flow

E, E_2, G, G_2, P, M = (MatrixSymbol(name, d, d) for name in ("E", "E_2", "G", "G_2", "P", "M"))
eta, ZERO = Symbol("eta", positive=True), ZeroMatrix(d, d)
two_terms = L / T - lam / T**2 * Inverse(R * R.T) * L

LOGARITHM, INVERSE = [equal(R, expm(L)), normal(L)], equal(P, lam / T * Inverse(R * R.T))
SMALLNESS = at_most(spectral_norm(P) * (norm(L) + 1), eta)
SETTING = [*LOGARITHM, INVERSE, SMALLNESS, at_most(eta, SMALL / 2)]


def commute(X: MatrixExpr, *others: MatrixExpr) -> list[Boolean]:
    return [equal(X * Y, Y * X) for Y in others if X != Y]


def step(E: MatrixExpr) -> MatrixExpr:
    return E + I - expm(E) - expm(-E.T) * P * (L + E)


def in_the_algebra(E: MatrixExpr) -> list[Boolean]:
    return commute(E, L, L.T, P, E.T)


def is_small(E: MatrixExpr) -> Boolean:
    return at_most(norm(E), 2 * eta)


def continues(C: MatrixExpr) -> list[Boolean]:
    near = at_most(norm(T * C - L), 2 * eta)
    return [characteristic(C, Sigma=I), *commute(C, L, L.T, C.T), near]


def pull(E: MatrixExpr) -> Using:
    """The penalty's share of the step is at most eta."""
    return Using(
        [SMALLNESS, is_small(E)],
        [at_most(spectral_norm(P), eta), at_most(norm(P * (L + E)), eta)],
        via=[
            at_most(norm(L + E), norm(L) + 1),
            at_most(norm(P * (L + E)), spectral_norm(P) * (norm(L) + 1)),
            at_most(0, spectral_norm(P) * norm(L)),
        ],
    )


def at_zero(E: MatrixExpr) -> list[Any]:
    """The exponentials of E and -E', against that of 0."""
    return [
        Using(is_small(E), [at_most(norm(-E.T), 2 * eta)]),
        exponentials(E, ZERO, 2 * eta),
        exponentials(ZERO, -E.T, 2 * eta),
        pull(E),
    ]


def remainder(E: MatrixExpr) -> tuple[MatrixExpr, Any, list[Any]]:
    return expm(E) - I - E, 4 * GROWTH * eta**2, [near_zero(E, ZERO, 2 * eta)[0], is_small(E)]


def keeps_the_ball() -> list[Any]:
    facts = [at_most(spectral_norm(expm(-E.T)), GROWTH), at_most(norm(P * (L + E)), eta)]
    return [
        at_zero(E),
        bounded_sum(
            step(E), 2 * eta, remainder(E), (expm(-E.T) * P * (L + E), GROWTH * eta, facts)
        ),
        Using([equal(G, step(E)), is_small(step(E))], is_small(G), equal(norm(G), norm(step(E)))),
    ]


def keeps_the_algebra() -> list[Any]:
    """What commutes with all that the step is made of commutes with its value."""
    passes = for_every(M, *commute(M, G), given=commute(M, E, E.T, L, P))
    facts = [*commute(P, L), equal(P.T, P), normal(L), *in_the_algebra(E), passes]
    slides = commute(M, expm(E), expm(-E.T))
    return [
        Using(equal(G, step(E)), passes, slides),
        Using(
            facts,
            in_the_algebra(G),
            [By("specialise", passes, {M: X}) for X in (L, L.T, P, E, E.T, G.T)],
        ),
    ]


def contracts() -> list[Any]:
    gap, turned = norm(E - E_2), expm(-E.T) - expm(-E_2.T)
    parts = [
        (expm(E) - expm(E_2) - E + E_2, gap / 9, [near_zero(E, E_2, 2 * eta)[0]]),
        (
            turned * P * (L + E),
            GROWTH * eta * gap,
            [at_most(norm(turned), GROWTH * gap), at_most(norm(P * (L + E)), eta)],
        ),
        (
            expm(-E_2.T) * P * (E - E_2),
            GROWTH * eta * gap,
            [at_most(spectral_norm(expm(-E_2.T)), GROWTH), at_most(spectral_norm(P), eta)],
        ),
    ]
    change = step(E) - step(E_2)
    return [
        Using([is_small(E), is_small(E_2)], [at_most(norm(-X.T), 2 * eta) for X in (E, E_2)]),
        exponentials(E, E_2, 2 * eta),
        exponentials(-E.T, -E_2.T, 2 * eta),
        Using(near_zero(-E.T, -E_2.T, 2 * eta)[1], at_most(norm(turned), GROWTH * gap)),
        pull(E),
        bounded_sum(change, gap / 2, *parts),
        Using(
            [equal(G, step(E)), equal(G_2, step(E_2)), at_most(norm(change), gap / 2)],
            at_most(norm(G - G_2), gap / 2),
            equal(norm(G - G_2), norm(change)),
        ),
    ]


SPLIT = equal(T * C, L + E)
SHORT_FORM = equal(data_term(Sigma=I), R * R.T * expm(E.T) * (I - expm(E)))
NORMAL_TARGET = [normal(R), *commute(R, L, L.T)]


def to_the_short_form() -> list[Any]:
    """With everything commuting, the exponentials split."""
    splits = [equal(expm(T * C), R * expm(E)), equal(expm(T * C.T), R.T * expm(E.T))]
    merged = [equal(flow(), expm(T * C)), equal(expm(T * C) * expm(T * (C.T - C)), expm(T * C.T))]
    return [
        Using(normal(C), merged),
        Using(
            [SPLIT, LOGARITHM[0], *commute(E, L)],
            splits,
            [equal(expm(T * C), expm(L + E)), equal(expm(L + E), expm(L) * expm(E)), splits[0]],
        ),
        Using([LOGARITHM[0], *commute(E, L.T)], commute(R, expm(E.T))),
        Using([*splits, *merged, normal(R), *commute(R, expm(E.T))], SHORT_FORM),
    ]


def steps_to_a_solution() -> list[Any]:
    fixed = equal(E, step(E))
    return [
        lemmas(),
        Using(LOGARITHM, NORMAL_TARGET),
        Using([INVERSE, *NORMAL_TARGET], [*commute(P, L), equal(P.T, P)]),
        By(
            "banach",
            exists(E, is_small(E), *in_the_algebra(E)),
            exists(G, equal(G, step(E))),
            {E: E_2, G: G_2},
            Rational(1, 2),
            [],
            via=[
                [Choose({E: ZERO})],
                [
                    Lemma(exists(G, equal(G, step(E))), Choose({G: step(E)})),
                    keeps_the_ball(),
                    keeps_the_algebra(),
                ],
                contracts(),
            ],
        ),
        Using([], exists(C, SPLIT), Choose({C: (L + E) / T})),
        Using([SPLIT, normal(L), *commute(E, L, L.T, E.T)], [normal(C), *commute(C, L, L.T, C.T)]),
        Using([SPLIT, is_small(E)], continues(C)[-1], equal(norm(T * C - L), norm(E))),
        to_the_short_form(),
        Using(fixed, equal(expm(E.T) * (I - expm(E)), P * (L + E))),
        Using(
            [SPLIT, INVERSE, SHORT_FORM, equal(expm(E.T) * (I - expm(E)), P * (L + E))],
            continues(C)[0],
        ),
    ]


def steps_to_the_expansion() -> list[Any]:
    balance = equal(expm(E.T) * (I - expm(E)), P * (L + E))
    turned = I - expm(-E.T)
    parts = [
        remainder(E),
        (
            turned * P * (L + E),
            2 * GROWTH * eta**2,
            [at_most(norm(turned), 2 * GROWTH * eta), at_most(norm(P * (L + E)), eta)],
        ),
        (P * E, 2 * eta**2, [is_small(E), at_most(spectral_norm(P), eta)]),
    ]
    error = step(E) + P * L
    return [
        lemmas(),
        Using(LOGARITHM, NORMAL_TARGET),
        Using([], exists(E, SPLIT), Choose({E: T * C - L})),
        Using([SPLIT, normal(L), *commute(C, L, L.T, C.T)], [normal(C), *commute(E, L, L.T)]),
        Using([SPLIT, continues(C)[-1]], is_small(E), equal(norm(T * C - L), norm(E))),
        to_the_short_form(),
        Using([SPLIT, INVERSE, SHORT_FORM, continues(C)[0]], balance),
        Using(balance, equal(E, step(E)), equal(I - expm(E), expm(-E.T) * P * (L + E))),
        at_zero(E),
        Using(
            [near_zero(ZERO, -E.T, 2 * eta)[1], is_small(E)],
            at_most(norm(turned), 2 * GROWTH * eta),
        ),
        bounded_sum(error, 9 * eta**2, *parts),
        Using(
            [SPLIT, INVERSE, equal(E, step(E))],
            equal(T * norm(C - two_terms), norm(error)),
            equal(norm(T * (C - two_terms)), norm(error)),
        ),
        Using(
            [equal(T * norm(C - two_terms), norm(error)), at_most(norm(error), 9 * eta**2)],
            EXPANSION,
        ),
    ]


EXPANSION = at_most(norm(C - two_terms), 9 * eta**2 / T)

CLAIMS = [
    Claim(
        "continuation-existence",
        lambda: exists(C, *continues(C)),
        assuming=SETTING,
        via=steps_to_a_solution,
        main=True,
        name="Continuation",
        title="For Sigma = I, each normal logarithm L of R and small lambda > 0, a normal solution "
        "lies near L/T",
        note="eta can be taken proportional to lambda, so the solution tends to L/T with it. The "
        "proof is by Banach's theorem, among matrices that commute with L. It holds also where the "
        "implicit function theorem does not apply.",
        depends_on=["normal-solutions"],
    ),
    Claim(
        "expansion-O-lambda2",
        EXPANSION,
        assuming=lambda: [*SETTING, *continues(C)],
        via=steps_to_the_expansion,
        witness=Witness({L: 0, C: 0, T: 1, lam: "1/20", eta: "1/20"}),
        steps=lambda: expansion(2).steps,
        main=True,
        name="Expansion in lambda",
        title="That solution is log(R)/T - lambda (RR')^-1 log(R)/T^2 + O(lambda^2)",
        note="C is the solution that the continuation gives, and eta is proportional to lambda.",
        depends_on=["continuation-existence"],
    ),
    as_derived(
        "expansion-O-lambda2", "Expansion in lambda", [two_terms], lambda: [expansion(1).value]
    ),
]
