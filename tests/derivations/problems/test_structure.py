import tracemalloc

import numpy as np
import pytest
import sympy as sp

from derivations import Problem, norm, to_numpy
from derivations.problems.rewrites import low_rank_form
from solvers.balancing import balanced
from solvers.blocks import Block
from solvers.factored import Factored, compressed
from solvers.layout import Part
from solvers.model import OUTSIDE_DOMAIN
from tests.derivations.problems import models as my
from tests.derivations.problems.models import MODELS, X, arrays, b, fitted, w, y
from verify import assert_holds, equal, invertible

normal = np.random.default_rng(0).standard_normal


def model_of(problem, data=None, start=None):
    solve, arguments = fitted(problem, data)
    return solve.model(*arguments, start=start)


@pytest.mark.parametrize("K", [my.covariance, my.s * X * X.T + my.noise * my.I(my.n)], ids=str)
def test_woodbury_and_the_determinant_lemma_are_proved(K):
    form = low_rank_form(K)
    needed = invertible(form.D, form.capacitance)
    assert_holds(K * sp.MatAdd(*form.inverse_terms), sp.Identity(K.rows), needed)
    determinants = sp.Determinant(form.D) * sp.Determinant(form.capacitance)
    assert_holds(sp.Determinant(K), determinants, needed)


@pytest.mark.parametrize("least", [1, 1e-2, 3e-3, 1e-3, 1e-9, -1e-3])
def test_woodbury_keeps_its_accuracy_as_a_variance_vanishes(least):
    problem, start = MODELS["factor analysis"](), [1 + normal((4, 2)) / 4, [least, 1, 2, 3]]
    model = model_of(problem, start=start)
    formulas = [problem.objective, *problem.statement.gradients.values()]
    plain = to_numpy(formulas, [*problem.data, *problem.unknowns])
    value, *slopes = plain(*fitted(problem)[1], *start)
    with np.errstate(all="ignore"):
        point = model.at(model.start)
    assert point.objective == pytest.approx(value, rel=1e-10)
    assert point.slopes().gradient == pytest.approx(np.concatenate(slopes, axis=None), abs=1e-8)


def test_a_triangle_with_the_same_products_is_proved_to_stand_for_the_data():
    R, r = my.M("R", my.p, my.d), my.M("r", my.p, 1)
    same = [equal(R.T * R, X.T * X), equal(R.T * r, X.T * y), equal(r.T * r, y.T * y)]
    assert_holds(norm(X * w - y) ** 2, norm(R * w - r) ** 2, same)


@pytest.mark.parametrize("condition", [1e2, 3e3, 1e6, 1e10])
def test_compression_keeps_the_accuracy_of_a_qr_factorisation(condition):
    inputs = np.linalg.qr(normal((200, 4))).Q * np.geomspace(1, 1 / condition, 4) @ normal((4, 4))
    truth = normal(4)
    R, r = compressed(inputs, inputs @ truth)
    assert R.shape == (5, 4)
    error = np.linalg.lstsq(R, r, rcond=0)[0] - truth
    assert abs(error).max() < 1e-14 * np.linalg.cond(inputs)


def test_only_data_that_enters_through_products_is_compressed():
    found = {name for name, make in MODELS.items() if "compressed(" in make().source}
    assert found == {"ridge", "reduced rank", "sphere", "nearest"}


@pytest.mark.parametrize(
    ("name", "rows", "columns"), [("ridge", 8, 100_000), ("random effects", 100_000, 3)]
)
def test_no_large_square_matrix_is_formed(name, rows, columns):
    inputs = normal((rows, columns))
    solve, arguments = fitted(MODELS[name](), {"X": inputs, "y": inputs[:, 0] + normal(rows)})
    tracemalloc.start()
    try:
        assert solve(*arguments).residual <= 1e-8
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_a_softmax_is_right_where_its_exponentials_overflow():
    problem, start = MODELS["softmax"](), 500 * normal((4, 5))
    model, statement = model_of(problem, start=start), problem.statement
    point, direction = model.at(model.start), normal((4, 5))
    slope = statement.gradients[my.W]
    formulas = [problem.objective, slope, statement.change(slope)]
    plain = to_numpy(formulas, [*problem.data, my.W, statement.directions[my.W]])
    value, gradient, product = plain(*fitted(problem)[1], start, direction)
    assert point.objective == pytest.approx(value)
    assert point.slopes().gradient == pytest.approx(gradient.ravel())
    curvature = point.slopes().curvature(np.empty(0))
    assert curvature.product(direction.ravel()) == pytest.approx(product.ravel())


def test_an_overflow_that_would_pass_for_zero_is_outside_the_domain():
    model = Problem(sp.exp(b) / (1 + b**2 + sp.exp(b) ** 2), [b]).solver().model(start=400)
    with pytest.raises(OUTSIDE_DOMAIN):
        model.at(model.start)


def test_two_negative_eigenvalues_are_outside_a_logarithms_domain():
    model = model_of(MODELS["precision"](), start=np.diag([-1, -1, 1, 1]))
    with np.errstate(all="ignore"):
        assert not np.isfinite(model.at(model.start).objective)


@pytest.mark.parametrize("matrix", [arrays()["A"], normal((4, 4)), np.diag([1.0, -2, 3, 4])])
def test_a_factored_matrix_agrees_with_numpy(matrix):
    factored = Factored(matrix)
    assert factored.T.inverse() == pytest.approx(np.linalg.inv(matrix).T)
    assert factored.solve(matrix) == pytest.approx(np.eye(4))
    assert factored.log_determinant() == pytest.approx(np.linalg.slogdet(matrix).logabsdet)


def test_a_sweep_solves_sylvesters_equation_on_badly_scaled_data():
    Q = my.M("Q", my.m, my.m)
    problem = Problem(norm(X * my.W - my.Y) ** 2 + norm(my.W * Q) ** 2, [my.W])
    model = model_of(problem, {"X": arrays()["X"] * [1e-4, 1, 1, 1e4], "Q": normal((5, 5))})
    before, after = (model.at(x).slopes().gradient for x in (model.start, model.sweep(model.start)))
    assert abs(after).max() < 1e-9 * abs(before).max()


def test_a_block_that_is_given_other_terms_forgets_its_basis():
    block, A = Block(Part("X", (4, 2))), arrays()["A"]
    for count in (2, 3):
        inverse = block.inverse([(1, [A], [])] * count)
        assert count * A @ inverse(np.ones((4, 2))) == pytest.approx(np.ones((4, 2)))


def test_a_sweep_keeps_the_constraints_and_lowers_the_objective():
    model = model_of(MODELS["factorisation"](), {"C": np.ones((2, 5))})
    before, after = model.at(model.start), model.at(model.sweep(model.start))
    assert after.constraints == pytest.approx(before.constraints)
    assert after.objective < before.objective / 2


def test_rescaling_keeps_the_product_and_balances_the_factors():
    U, V = 100 * normal((6, 3)), normal((5, 3))
    left, right = balanced(U, V, 2, 8, (False, False))
    assert left @ right.T == pytest.approx(U @ V.T)
    assert 2 * left.T @ left == pytest.approx(8 * right.T @ right)


def test_only_plainly_convex_problems_are_called_convex():
    found = {name for name, make in MODELS.items() if "convex=True" in make().source}
    assert found == {"ridge", "poisson", "logistic", "softmax", "precision", "nearest"}


def test_a_model_can_be_sent_to_another_process():
    cloudpickle = pytest.importorskip("cloudpickle")
    model = model_of(MODELS["random effects"]())
    copy = cloudpickle.loads(cloudpickle.dumps(model))
    assert copy.at(model.start).objective == model.at(model.start).objective
