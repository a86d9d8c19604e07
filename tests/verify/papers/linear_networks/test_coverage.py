"""The audit leaves out nothing that the slides state, and charges them with nothing else."""

from verify.papers.linear_networks import CLAIMS

# The slides number nothing, so these are names for their statements.
PRINTED = {
    "noise-model",
    "resnet-discretisation",
    "scalar-lambda0",
    "scalar-lambda-positive",
    "scalar-lambda-0plus",
    "hamilton-equations",
    "maximum-principle",
    "maximum-principle-converse",
    "gradient-formula",
    "sgd-update",
    "lambda0-critical-points",
    "lambda0-all-global",
    "lambda0-gradient-inequality",
    "characteristic-equation",
    "weights-formula",
    "nonnormal-R-implies-nonnormal-C",
    "nonnormal-R-implies-nonnormal-C-isotropic",
    "nonnormal-C-implies-nonconstant",
    "normal-solutions",
    "continuation-existence",
    "continuation-by-implicit-function-theorem",
    "expansion-O-lambda2",
    "nonnormal-solutions-exist",
    "example-1-sign",
    "example-1-lambda0-all-global",
    "example-1-branches-and-folds",
    "example-1-nonprincipal-minima",
    "example-1-unique-global-minimiser",
    "local-minimisers-vanish",
    "example-2",
    "finite-sample",
    "example-1-infinitely-many-non-normal",
    "sensitivity",
}
NOT_PRINTED = {"principal-branch-global-in-general", "example-1-exact-threshold"}


def test_the_labels_are_those_of_the_printed_statements():
    assert {label for claim in CLAIMS for label in claim.labels} == PRINTED


def test_remarks_of_our_own_have_no_label():
    assert {claim.id for claim in CLAIMS if not claim.labels} >= NOT_PRINTED


def test_the_main_formulas_are_to_be_proved_and_show_their_derivation():
    claims = {claim.id: claim for claim in CLAIMS}
    for name in ("gradient-formula", "weights-formula", "characteristic-equation"):
        assert claims[name].expect == claims[f"{name}-as-derived"].expect == "proved"
        assert claims[name].main and claims[name].steps()


def test_every_tested_claim_has_an_argument_or_describes_its_experiment():
    tested = [claim for claim in CLAIMS if claim.expect == "tested"]
    assert [claim.id for claim in tested if not (claim.argument or claim.note)] == []
