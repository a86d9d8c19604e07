"""The solver follows constant factors on the two costs, and any other edit is refused."""

import numpy as np
import pytest

from derivations.factors import UnsupportedModel
from derivations.linear_networks import kernels
from derivations.linear_networks.model import B, final_cost, running_cost, velocity
from derivations.operators.build import inner, mul
from solvers import critical_point, follow_branch, scalar_critical_points, train
from tests.derivations.edited import run_edited

MEASURE = """
import numpy as np
R, Sigma, K = np.array([[2, 1], [-1, 0.5]]), np.diag([1, 3]), np.array([[0, -1], [1, 0]])
point = critical_point(R, Sigma, 0.1 * unit)
(fold,) = follow_branch(K, np.eye(2), -1.5 * np.pi * K, unit, lam_min=0.1 * unit).folds
scalars = scalar_critical_points(50, 1, 150 * unit)
run = train(np.eye(2), R.T, 0.1 * unit, step_size=0.05 / scale, layers=4)
result = [
    *point.C.flat, *point.sensitivity(d_Sigma=np.eye(2)).flat, *critical_point(R, Sigma, 0).C.flat,
    point.cost / scale, run.costs[-1] / scale, fold.lam / unit,
    critical_point(1e15 * R, Sigma, 0.1 * unit).cost / scale,
    *(each.C.item() for each in scalars), *(each.morse_index() for each in scalars),
]
"""


def test_factors_on_the_costs_only_rescale_lam_and_the_cost(tmp_path):
    edits = {"final_cost = ": "final_cost = 0.3 * ", "running_cost = ": "running_cost = 60.0 * "}
    script = 'regenerate(only=["linear_networks"])\nfrom solvers import *\nunit, scale = 0.005, 0.3'
    found = run_edited(tmp_path, "linear_networks", edits, script + MEASURE)
    plain = {f.__name__: f for f in (critical_point, follow_branch, scalar_critical_points, train)}
    exec("unit = scale = 1" + MEASURE, plain)
    np.testing.assert_allclose(found, plain["result"], rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("running_cost", running_cost + inner(B, B) ** 2),
        ("final_cost", final_cost**2),
        ("final_cost", -final_cost),
        ("velocity", mul(B, velocity)),
    ],
)
def test_another_form_is_refused(monkeypatch, name, formula):
    monkeypatch.setattr(kernels, name, formula)
    with pytest.raises(UnsupportedModel, match=name.replace("_", " ")):
        kernels.kernels()
