import numpy as np
import pytest
import sympy as sp

from derivations import Problem, norm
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
