"""Generated models on correlated data whose scales span six powers of ten."""

import numpy as np
import pytest
import sympy as sp
from scipy import linalg

from benchmarks import models_random
from benchmarks.model_cases import K, S, U, V, X, Y, each, features, k, lam, m, n, total, w, y, z
from derivations import Problem, norm
from solvers import ConvergenceError
from tests.derivations.problems.models import MODELS, fitted
from verify import equal


@pytest.mark.parametrize("seed", [3, 5, 6, 8, 10])
def test_derivatives_written_by_hand_accept_the_result(seed):
    assert models_random.outcome(seed) == "accepted"


@pytest.mark.parametrize("columns", [8, 40])
def test_constraint_with_its_own_scales(columns):
    rng = np.random.default_rng(0)
    rows, scales = features(rng, 200, columns, 6)
    A, B = rng.normal(size=(columns, columns)) * scales * scales[:, None], rows.T @ rows
    metric = sp.MatrixSymbol("B", n, n)
    problem = Problem(sp.Trace(w.T * S * w), [w], [equal(w.T * metric * w, 1)])
    fit = problem.solver([S, metric])(A, B, max_iter=80)
    assert fit.objective == pytest.approx(linalg.eigvalsh(A + A.T, B)[0] / 2)


def test_orthonormal_weights_on_stiff_features():
    rng = np.random.default_rng(0)
    rows, truth = features(rng, 50, 8, 6)[0], np.linalg.qr(rng.normal(size=(8, 2))).Q
    targets = sp.MatrixSymbol("T", m, k)
    problem = Problem(norm(X * V - targets) ** 2, [V], [equal(V.T * V, sp.Identity(k))])
    solve = problem.solver([X, targets])
    fit = solve(rows, rows @ truth, max_iter=80, restarts=4)
    assert fit.values[0] == pytest.approx(truth, abs=1e-6)


def test_huber_loss_with_every_residual_in_its_linear_part():
    rng = np.random.default_rng(0)
    rows, target = features(rng, 200, 12, 6)[0], 1e3 * rng.normal(size=200)
    huber = sp.Piecewise((z**2 / 2, abs(z) <= 1), (abs(z) - sp.S.Half, True))
    fit = Problem(total(huber, X * w - y), [w]).solver([X, y])(rows, target, max_iter=80)
    slopes = np.clip(rows @ fit.values[0] - target, -1, 1)
    assert (abs(slopes @ rows) < 1e-6 * abs(rows).sum(axis=0)).all()


def test_transport_from_an_infeasible_start_with_a_redundant_margin():
    rng = np.random.default_rng(0)
    costs, margin = 20 * rng.random((7, 7)), rng.dirichlet(np.ones(7))
    cost, ones = sp.MatrixSymbol("C", m, m), sp.OneMatrix(m, 1)
    objective = sp.Trace(cost.T * K) + sp.Trace(ones.T * each(z * sp.log(z), K) * ones)
    problem = Problem(objective, [K], [equal(K * ones, y), equal(K.T * ones, y)])
    plan = problem.solver([cost, y])(costs, margin).values[0]
    assert [plan.sum(axis=0), plan.sum(axis=1)] == pytest.approx(np.array([margin, margin]))
    sums = np.log(plan) + costs
    assert sums - sums[0] - sums[:, :1] + sums[0, 0] == pytest.approx(0, abs=1e-3)


def low_rank(rng):
    return rng.normal(size=(20, 2)) @ rng.normal(size=(2, 15))


@pytest.mark.parametrize("rank", [2, 4])
def test_exact_factorisation(rank):
    solve = Problem(norm(Y - U * V.T) ** 2, [U, V]).solver([Y, k])
    assert solve(low_rank(np.random.default_rng(0)), rank).objective < 1e-20


def test_a_penalty_on_one_factor_alone_has_no_minimum():
    solve = Problem(norm(Y - U * V.T) ** 2 + norm(U) ** 2, [U, V]).solver([Y, k])
    with pytest.raises(ConvergenceError, match="not attained"):
        solve(np.random.default_rng(0).normal(size=(20, 15)), 2)


def test_rounding_error_is_not_taken_for_the_variance_of_an_exact_fit():
    rows, scales = features(np.random.default_rng(0), 60, 5, 4)
    solve = Problem(m * sp.log(lam) + norm(X * w - y) ** 2 / lam, [w, lam]).solver([X, y])
    with pytest.raises(ConvergenceError, match="edge of its domain"):
        solve(rows, rows @ (1 / scales))


def test_one_restart_leaves_nothing_behind_for_the_next():
    solve, data = fitted(MODELS["reduced rank"]())
    alone, shared = (solve(*data, restarts=4, n_jobs=workers).values for workers in (1, 2))
    assert all(map(np.array_equal, alone, shared))
