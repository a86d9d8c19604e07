"""Known solutions meet the hypotheses of proved claims for which the search builds no instance."""

import pytest

from verify import Curve, Witness
from verify.papers import contraction, linear_networks
from verify.read.sympy.statements import Translator
from verify.witness import examine

# One linear neuron, at a critical point for kappa = 1. Its one constraint holds it there.
NEURON = {"F": Curve(slope=1), "X": 1, "Y": "61/40", "beta": 1, "b": 0, "kappa": 1}
NEURON |= {"theta_W": 2, "theta_V": "15/14", "R": 1, "r": "3/10", "gamma": 0}
NEURON |= {"W": "3/10", "V": "7/10", "U": 1, "mu": "3/4", "epsilon": "21/40", "lambda": "-21/40"}
NEURON |= {"U_1": 1, "U_2": 1}
# The identity network, on a target that it fits.
AT_REST = dict.fromkeys(["X", "R", "Sigma", "Phi", "F", "T", "lambda", "sigma"], 1)
AT_REST |= dict.fromkeys(["A", "B", "C", "Q", "Y", "V", "W", "t", *"acgpqu"], 0)
AT_REST |= {"Z": [1], "xi": [0]}

ON_THE_NEURON = """unique-state 9.1 two-sylvester-equations lemma-1-any-scale lemma-3
    lemma-3-at-any-solution A36 A40 A41 A42 A43 A44 lemma-6-any-scale A63 A64 A66 A67 A68 A70 A71"""
ON_THE_NETWORK = """scalar-lambda0 scalar-lambda0-converse scalar-lambda-positive scalar-least-norm
    gradient-formula maximum-principle maximum-principle-converse-repaired lambda0-critical-points
    lambda0-all-global lambda0-gradient-inequality lambda0-gradient-inequality-sharp weights-formula
    characteristic-equation nonnormal-R-implies-nonnormal-C-repaired continuation-normal-equation
    finite-sample lambda0-all-global-converse"""
CASES = dict.fromkeys(ON_THE_NEURON.split(), (contraction, NEURON))
CASES |= dict.fromkeys(ON_THE_NETWORK.split(), (linear_networks, AT_REST))


@pytest.mark.parametrize("name", CASES)
def test_the_hypotheses_can_be_met(name):
    paper, values = CASES[name]
    (claim,) = (claim for claim in paper.CLAIMS if claim.id == name)
    lhs, rhs, *hypotheses = (
        field() if callable(field) else field
        for field in (claim.lhs, claim.rhs, claim.assuming, claim.unstated)
    )
    holds, _ = examine(Translator(lhs, rhs, hypotheses).proposition, Witness(values))
    assert holds is not False
