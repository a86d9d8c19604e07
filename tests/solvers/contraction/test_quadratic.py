"""The derived gradient and Hessian, against differences of a loss that is written by hand."""

import numpy as np
import pytest

from solvers import calibrate, layered
from solvers.contraction import newton
from solvers.contraction.dense import DenseQuadratic
from solvers.contraction.matrix_free import MatrixFreeQuadratic
from solvers.contraction.point import Conditions, Point
from solvers.contraction.problem import make_problem
from solvers.contraction.restarts import random_starts
from tests.solvers.contraction.problems import small


def somewhere(case):
    problem, rng = make_problem(**vars(case)), np.random.default_rng(1)
    at = Conditions(Point(problem, *random_starts(problem, 1, rng)[0]))
    step = rng.standard_normal(at.normal.size)
    return at, step - (step @ at.normal) / (at.normal @ at.normal) * at.normal


@pytest.mark.parametrize("activation", ["softplus", "tanh", "logistic", "identity"])
@pytest.mark.parametrize("rows", [7, 200])
def test_model_matches_the_loss_to_second_order(activation, rows):
    case = small(rows=rows, inputs=2, activation=activation)
    at, step = somewhere(case)
    h = 1e-4
    points = [at.point.moved(t * step, at.point, 0.0) for t in (-h, 0, h)]
    below, centre, above = (case.objective(point.W, point.V) for point in points)
    assert at.gradient @ step == pytest.approx((above - below) / (2 * h), rel=1e-5)
    H = DenseQuadratic(at, exact=True).unscaled
    assert step @ H @ step == pytest.approx((above - 2 * centre + below) / h**2, rel=1e-5)


@pytest.mark.parametrize("exact", [False, True])
def test_products_match_the_dense_hessian(exact):
    at, step = somewhere(small(rows=200, inputs=4))
    model = MatrixFreeQuadratic(at, exact)
    product = model.product(step, model.precise)
    assert np.allclose(product, DenseQuadratic(at, exact).unscaled @ step, rtol=1e-9)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    "masks",
    [
        layered(2, [2, 2, 1]),
        layered(2, [2, 2, 1], skip=True),
        {"W_mask": np.zeros((5, 5))},
        {"V_mask": np.zeros((2, 5))},
        {"V_mask": np.eye(2, 5, 3)[::-1], "W_mask": np.eye(5, k=-2)},
    ],
)
def test_hessian_under_masks_matches_the_products(masks, exact):
    masks = {name: mask for name, mask in masks.items() if "mask" in name}
    at, step = somewhere(small(inputs=2, neurons=5, **masks))
    basis = at.problem.basis
    model = MatrixFreeQuadratic(at, exact)
    product = model.product(at.within_constraints(step), model.precise)
    assert np.allclose(product @ basis, DenseQuadratic(at, exact).unscaled @ (step @ basis))


def test_many_neurons_need_no_dense_hessian(monkeypatch):
    monkeypatch.delattr(newton, "DenseQuadratic")
    case = small(rows=100, neurons=30, beta=np.full(30, 0.2))
    fit = calibrate(**vars(case))
    assert case.residual(fit.W, fit.V) <= 1e-9


@pytest.mark.parametrize(
    "arguments",
    [
        # A saddle at the start, which only the probe of the curvature can reveal.
        {"X": [1, -1], "y": [100, 100], "beta": [1], "b": [0], "theta_w": 7, "start": (0, 0)},
        vars(small()) | layered(3, [2, 1], loops=0.1),
        vars(small(rows=4, inputs=9)) | {"V_subspace": (np.tri(9, 5), np.ones((9, 3)))},
    ],
)
def test_matrix_free_result_is_a_minimum_for_the_dense_method(monkeypatch, arguments):
    arguments = {"theta_v": 1, "alpha": 1} | arguments
    with monkeypatch.context() as patch:
        patch.setattr(newton, "MAX_DENSE_WEIGHTS", 0)
        fit = calibrate(**arguments)
    checked = calibrate(**arguments | {"start": (fit.W, fit.V)})
    assert checked.objective == pytest.approx(fit.objective, rel=1e-12)
