from dataclasses import replace

import numpy as np
import pytest

from tests.solvers.linear_networks.reference import network_map
from verify.audit.declared import decide_claim
from verify.papers.linear_networks import example_1, example_points
from verify.papers.linear_networks.example_points import (
    QUARTER_TURN,
    WINDINGS,
    non_normal_start,
    normal_start,
)

CLAIMS = {claim.id: claim for claim in example_1.CLAIMS}


@pytest.mark.parametrize("winding", WINDINGS)
def test_every_branch_starts_from_an_exact_fit(winding):
    for start, normal in ((normal_start(winding), True), (non_normal_start(winding), False)):
        np.testing.assert_allclose(network_map(start), QUARTER_TURN, atol=1e-11)
        assert np.allclose(start @ start.T, start.T @ start) == normal


def test_a_fold_with_a_wrong_last_digit_is_refuted(monkeypatch):
    monkeypatch.setitem(example_1.FOLDS, 2, "0.0385490775")
    assert decide_claim(CLAIMS["example-1-branches-and-folds"]).verdict == "refuted"


def test_the_same_change_does_not_lower_the_cost_of_the_principal_branch():
    claim = replace(CLAIMS["example-1-nonprincipal-minima"], witness=example_1.on_branch_of(0))
    assert decide_claim(claim).verdict == "certified"


def test_a_wrong_index_fails():
    with pytest.raises(AssertionError, match="n = -1"):
        example_points.indices({-1: 0})
