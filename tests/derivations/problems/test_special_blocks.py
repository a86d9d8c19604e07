import numpy as np
import pytest
import sympy as sp
from scipy import linalg

from derivations import Problem, norm
from solvers import ConvergenceError
from solvers.driver.iterate import Surface, evaluate
from solvers.driver.local import LocalModel
from verify import equal

m, n, k = sp.symbols("m n k", integer=True, positive=True)
Y, seen = sp.MatrixSymbol("Y", m, n), sp.MatrixSymbol("seen", m, n)
U, H = sp.MatrixSymbol("U", m, k), sp.MatrixSymbol("H", k, n)
S, N = sp.MatrixSymbol("S", m, m), sp.MatrixSymbol("N", k, k)
normal = np.random.default_rng(0).standard_normal


@pytest.mark.parametrize("size", [6, 170])
def test_orthonormal_axes_pair_weights_of_either_sign_with_eigenvalues(size):
    solve = Problem(sp.Trace(U.T * S * U * N), [U], [equal(U.T * U, sp.Identity(k))]).solver([S, N])
    matrix = normal((size, size))
    values = np.linalg.eigvalsh(matrix + matrix.T) / 2
    fit = solve(matrix, np.diag([1.0, -2, 3]))
    assert fit.objective == pytest.approx(3 * values[0] + values[1] - 2 * values[-1])
    assert fit.iterations == 0


def test_orthonormal_rows_in_a_factorisation_give_the_truncated_svd():
    problem = Problem(norm(Y - U * H) ** 2, [U, H], [equal(H * H.T, sp.Identity(k))])
    data = normal((9, 7))
    fit = problem.solver([Y, k])(data, 2)
    assert fit.objective == pytest.approx((np.linalg.svd(data).S[2:] ** 2).sum())
    assert fit.values[1] @ fit.values[1].T == pytest.approx(np.eye(2), abs=1e-12)


@pytest.mark.parametrize("block", [U, H])
def test_a_block_with_a_weight_on_each_entry_needs_no_newton_step(block):
    problem = Problem(norm(sp.HadamardProduct(seen, Y - U * H)) ** 2 + norm(block) ** 2, [block])
    other = normal((3, 7) if block == U else (9, 3))
    fit = problem.solver([Y, seen, H if block == U else U])(normal((9, 7)), normal((9, 7)), other)
    assert fit.iterations == 0


def test_orthonormal_axes_take_every_copy_of_a_repeated_eigenvalue():
    solve = Problem(-sp.Trace(U.T * S * U), [U], [equal(U.T * U, sp.Identity(k))]).solver([S, k])
    values = np.concatenate([[10, 10, 10, 9.9, 9.8, 9.7], np.linspace(0, 1, 194)])
    assert solve(np.diag(values), 3).objective == pytest.approx(-30)


def test_axes_that_are_orthonormal_in_a_metric_solve_the_generalised_eigenproblem():
    B = sp.MatrixSymbol("B", m, m)
    problem = Problem(-sp.Trace(U.T * S * U), [U], [equal(U.T * B * U, sp.Identity(k))])
    solve = problem.solver([S, B, k])
    A, metric = (X.T @ X for X in normal((2, 20, 6)) * np.logspace(-2, 2, 6))
    fit = solve(A, metric, 2)
    (axes,), (multipliers,) = fit.values, fit.multipliers
    assert fit.objective == pytest.approx(-linalg.eigh(A, metric)[0][-2:].sum())
    assert fit.iterations == 0
    assert 2 * A @ axes == pytest.approx(metric @ axes @ (multipliers + multipliers.T))
    # An indefinite metric has no root, and Newton's method takes over.
    fit = solve(-np.diag([3.0, 2, 5, 1]), np.diag([1.0, 1, 1, -1]), 2)
    assert fit.objective == pytest.approx(5)


def test_canonical_correlations_are_singular_values():
    V, A, B = sp.MatrixSymbol("V", n, k), sp.MatrixSymbol("A", m, m), sp.MatrixSymbol("B", n, n)
    white = [equal(U.T * A * U, sp.Identity(k)), equal(V.T * B * V, sp.Identity(k))]
    solve = Problem(-sp.Trace(U.T * Y * V), [U, V], white).solver([A, B, Y, k])
    left, right = normal((30, 4)) * np.logspace(-2, 2, 4), normal((30, 5))
    fit = solve(left.T @ left, right.T @ right, left.T @ right, 2)
    cosines = np.cos(linalg.subspace_angles(left, right))
    assert fit.objective == pytest.approx(-np.sort(cosines)[-2:].sum())


def test_a_linear_objective_on_orthonormal_columns_is_a_polar_factor():
    C, data = sp.MatrixSymbol("C", m, k), normal((7, 3))
    fit = Problem(-sp.Trace(C.T * U), [U], [equal(U.T * U, sp.Identity(k))]).solver([C])(data)
    assert fit.values[0] == pytest.approx(linalg.polar(data)[0])
    assert fit.iterations == 0


@pytest.mark.parametrize("radius", [1, 2])
def test_rows_of_a_given_length_have_their_multipliers(radius):
    lengths = sp.HadamardProduct(U, U) * sp.OneMatrix(k, 1)
    C, data = sp.MatrixSymbol("C", m, k), normal((30, 3))
    constraint = equal(lengths, radius**2 * sp.OneMatrix(m, 1))
    fit = Problem(norm(U - C) ** 2, [U], [constraint]).solver([C])(data)
    sizes = np.linalg.norm(data, axis=1, keepdims=True) / radius
    assert fit.values[0] == pytest.approx(data / sizes, abs=1e-6)
    assert fit.multipliers[0] == pytest.approx(sizes - 1, abs=1e-6)


@pytest.mark.parametrize("metric", [sp.Identity(m), S])
def test_more_orthonormal_columns_than_rows_are_infeasible(metric):
    problem = Problem(sp.Trace(U.T * S * U * N), [U], [equal(U.T * metric * U, sp.Identity(k))])
    with pytest.raises(ConvergenceError, match="infeasible"):
        problem.solver([S, N])(np.eye(2), np.eye(3))


@pytest.mark.parametrize("penalty", [1e-6, 0.1])
@pytest.mark.parametrize("kept", [[0, 1], [0, 2]])
def test_the_quick_test_for_a_saddle_tells_the_best_factors_from_the_next(kept, penalty):
    lam = sp.Symbol("lam", positive=True)
    loss = norm(Y - U * H) ** 2 + lam * (norm(U) ** 2 + norm(H) ** 2)
    module = {}
    exec(Problem(loss, [U, H]).solver([Y, lam]).source, module)
    left, right = (np.linalg.qr(normal((size, 4))).Q for size in (30, 20))
    values = np.array([90, 5, 4.99, 1])
    roots = np.sqrt(values[kept] - penalty)
    start = [left[:, kept] * roots, (right[:, kept] * roots).T]
    model = module["model"](left * values @ right.T, penalty, start=start)
    local = LocalModel(Surface(model, np.ones(100)), 1e-8)
    local.step_from(evaluate(model, model.start), 1e-12)
    assert local.quadratic.is_minimum(model.valley(model.start)) == (kept == [0, 1])
