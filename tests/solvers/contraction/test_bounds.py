import math

import numpy as np
import pytest

from benchmarks.calibration_reference import section_4
from solvers import calibrate, thresholds
from tests.solvers.contraction.problems import small


def test_printed_thresholds_of_the_counterexamples():
    first = thresholds(
        [[1, 0], [-1, 0], [0, 1]], [1, 1, 1], beta=1, b=0, theta_w=1000, theta_v=1, alpha=1e6
    )
    assert first.theorem_1 == pytest.approx(96.32482557)
    assert first.repaired > 1000
    second = thresholds([1, -1], [100, 100], beta=1, b=0, theta_w=7, theta_v=1, alpha=1)
    assert second.theorem_2 == pytest.approx(6)
    assert second.repaired > 7


def test_section_4_is_far_below_its_threshold():
    assert math.floor(thresholds(**vars(section_4())).theorem_2) in (8677, 8678)


@pytest.mark.parametrize("rows, neurons", [(2, 1), (2, 3), (5, 1), (5, 2)])
def test_thresholds_match_the_full_matrices(rows, neurons):
    case = small(rows=rows, inputs=2, neurons=neurons, penalty="printed")
    Q, B = case.X @ case.X.T / case.theta_v, np.outer(case.beta, case.beta)
    I, size = np.eye(rows * neurons), np.linalg.norm(Q, 2)
    system = np.block([[I, -np.kron(np.eye(neurons), Q)], [np.kron(B, np.eye(rows)), I]])
    factor = (1 + B.trace() + size) / (B.trace() * size)
    found = thresholds(**vars(case))
    assert found.theorem_2 == pytest.approx(np.linalg.cond(I + np.kron(B, Q)) * factor)
    constrained = thresholds(**vars(case) | {"W_mask": np.tri(neurons, k=-1)})
    assert constrained.theorem_2 == pytest.approx(np.linalg.cond(system) * factor)

    L = np.linalg.norm(np.linalg.inv(system), 2)
    z_0 = np.linalg.solve(system, np.r_[np.repeat(case.b, rows), np.kron(case.beta, case.y)])
    A = (np.linalg.norm(z_0) + math.log(2) * math.sqrt(len(I))) / (1 - L / found.repaired)
    assert L * (1 + 2 * A**2 + A / 4) / found.repaired == pytest.approx(1)


def test_above_the_repaired_threshold_the_undamped_iteration_finds_the_only_minimum():
    model = vars(small(rows=8)) | {"V_subspace": (np.tri(3, 2), np.ones((3, 3)))}
    model["theta_w"] = 1.01 * thresholds(**model).repaired
    far = np.zeros((3, 3)), np.full((3, 3), 1e3)
    iterated = calibrate(**model, method="contraction", delta=1, start=far)
    (only,) = calibrate(**model, restarts=4).minima
    assert np.allclose(iterated.V, only.V)


def test_no_threshold_applies_under_entrywise_constraints_on_v():
    with pytest.raises(ValueError, match="V_mask"):
        thresholds(**vars(small(V_mask=np.eye(3))))
