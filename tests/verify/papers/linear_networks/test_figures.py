import numpy as np
import pytest

from tests.solvers.linear_networks.reference import network_map
from verify.papers.linear_networks.figures import (
    QUARTER_TURN,
    WINDINGS,
    non_normal_start,
    normal_start,
)


@pytest.mark.parametrize("winding", WINDINGS[1:])
def test_every_branch_starts_from_an_exact_fit(winding):
    for start, normal in ((normal_start(winding), True), (non_normal_start(winding), False)):
        np.testing.assert_allclose(network_map(start), QUARTER_TURN, atol=1e-11)
        assert np.allclose(start @ start.T, start.T @ start) == normal
