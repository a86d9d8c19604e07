"""The main result: the characteristic equation, the weights, and what follows for normality."""

from sympy import And, Symbol

from derivations import Rate, expm
from derivations.linear_networks import characteristic as derived
from derivations.linear_networks.model import A, C, R, Sigma, T, X, lam, t, xi
from derivations.linear_networks.weights import Phi
from derivations.linear_networks.weights import weights as derived_weights
from derivations.operators.processes import Expectation
from verify import Claim, equal, normal, positive_definite
from verify.papers.linear_networks.notation import (
    CRITICAL,
    DATA,
    FIRST_WEIGHTS,
    HAMILTON,
    TRANSITION,
    UNCORRELATED,
    I,
    as_derived,
    characteristic,
    data_term,
    error,
    flow,
    pull,
    squared,
    weights,
)
from verify.witness import Witness

AT_A_CRITICAL_POINT = [*HAMILTON, CRITICAL, FIRST_WEIGHTS]
turning = equal(A(t), weights())
conserved = equal(A(t) - A(t).T, C - C.T)
forward = equal(X(t), flow(C, t) * X(0))
backward = equal(flow(C, t).T * error(t), error(0))
final_error = equal(error(T), (R - flow()) * Sigma + Expectation(xi * X(0).T))
carried = [forward, backward, final_error]
TO_THE_EQUATION = [conserved, turning, *carried]
variance = Symbol("sigma", positive=True)


def normal_target(
    label: str | None, variance: Symbol | int, title: str, repairs: str = ""
) -> Claim:
    return Claim(
        label,
        normal(R),
        assuming=[characteristic(Sigma=variance * I), normal(C)],
        via=[
            equal(flow(), expm(T * C)),
            equal(R, expm(T * C) + lam / variance * expm(-T * C.T) * C),
        ],
        depends_on=["characteristic-equation"],
        name="" if repairs else "Non-normal targets, isotropic inputs",
        title=title,
        repairs=repairs,
    )


CLAIMS = [
    Claim(
        "weights-formula",
        turning,
        assuming=AT_A_CRITICAL_POINT,
        via=[conserved],
        steps=lambda: derived_weights().steps,
        main=True,
        title="The weights of a critical point are C, turned at a constant rate",
        note="Every path here is smooth. For lambda > 0 that loses nothing, since critical weights "
        "E[Y X']/lambda are as smooth as X and Y, which have one derivative more than the weights.",
        depends_on=["gradient-formula"],
    ),
    as_derived(
        "weights-formula", "Weights formula", [weights()], lambda: [derived_weights().value]
    ),
    Claim(
        None,
        And(equal(Phi(t), flow(C, t)), equal(squared(A(t)), squared(C))),
        assuming=[turning, *TRANSITION],
        id="weights-cost",
        step_of="weights-formula",
        name="Flow and norm of the weights",
        title="For any C, such weights have a flow in closed form, and a constant norm",
    ),
    Claim(
        "characteristic-equation",
        characteristic(),
        assuming=[*DATA, *AT_A_CRITICAL_POINT],
        unstated=[UNCORRELATED],
        via=TO_THE_EQUATION,
        steps=lambda: derived.characteristic_equation().steps,
        main=True,
        title="The first weights C of a critical point solve the characteristic equation",
        note="The last slides write it as lambda C = F'(R - F) Sigma without defining F. It is the "
        "network's map, the product of the last two exponentials. Sigma may be singular.",
        depends_on=["weights-formula", "noise-model"],
    ),
    as_derived(
        "characteristic-equation",
        "Characteristic equation",
        [lam * C - data_term()],
        lambda: [derived.characteristic_equation().value.gap],
    ),
    Claim(
        None,
        CRITICAL,
        assuming=[*DATA, *HAMILTON, turning, characteristic()],
        unstated=[UNCORRELATED],
        via=[
            *carried,
            equal(lam * C, error(0)),
            equal(error(t), lam * expm(t * (C - C.T)) * expm(-t * C) * C),
            equal(pull, error(t) * flow(C, t).T),
        ],
        id="characteristic-equation-converse",
        step_of="characteristic-equation",
        name="Characteristic equation, converse",
        title="Each solution of the characteristic equation gives a critical point",
    ),
    Claim(
        "nonnormal-R-implies-nonnormal-C",
        normal(R),
        assuming=[characteristic(), normal(C), positive_definite(Sigma)],
        witness=Witness(
            {C: [[1, 0], [0, 0]], Sigma: [[2, 1], [1, 2]], lam: 1, T: 1},
            near={R: [[3, 0], [0, 1]]},
        ),
        expect="refuted",
        name="Non-normal targets",
        title="If R is not normal, then C is not normal",
        finding="A target R that is not normal can have a normal C, for a general Sigma. The "
        "remark holds for Sigma = I, which the next slide assumes.",
        severity="local",
        note="The statement is shown in its contrapositive form. It is printed for any Sigma, and "
        "holds if Sigma is a positive multiple of I.",
        depends_on=["characteristic-equation"],
    ),
    normal_target(
        None,
        1,
        repairs="nonnormal-R-implies-nonnormal-C",
        title="With Sigma = I, as on the next slide, a normal C needs a normal R",
    ),
    normal_target(
        "nonnormal-R-implies-nonnormal-C-isotropic",
        variance,
        title="If Sigma is a positive multiple of I, a normal C needs a normal R",
    ),
    Claim(
        "nonnormal-C-implies-nonconstant",
        normal(C),
        assuming=[turning, equal(Rate(A(t), t), 0), FIRST_WEIGHTS],
        name="Constant weights",
        title="The weights are constant only if C is normal",
        depends_on=["weights-formula"],
    ),
    Claim(
        None,
        A(t),
        C,
        assuming=[turning, normal(C)],
        id="normal-C-is-constant",
        step_of="nonnormal-C-implies-nonconstant",
        name="Constant weights, converse",
        title="Conversely, a normal C gives constant weights",
    ),
]
