"""Generated code at the ends of a family, at a guarded vector, and at extreme complex values."""

import numpy as np
import pytest
import sympy as sp
from sympy import Trace

from derivations import (
    ComplexMatrix,
    Family,
    differential,
    gradient,
    hessian,
    norm,
    sqrtm,
    sum_of,
    to_numpy,
)
from derivations.operators.build import UnsupportedError
from verify import check

n, T = sp.symbols("n T", integer=True, positive=True)
i, j, q = *sp.symbols("i j", integer=True), sp.Symbol("q", real=True)
a, x, u = Family("a"), Family("x", n, 1), sp.MatrixSymbol("u", n, 1)
C, c = ComplexMatrix("C", n, n), ComplexMatrix("c", n, 1)
ALL = i, 1, T


@pytest.mark.parametrize(
    ("derivative", "value"),
    [
        (gradient(sum_of(a[i] ** 2 + q * a[i - 1], ALL), q), 11),
        (gradient(sum_of(a[i - 1] ** 2 + q * a[i], ALL), q), 110),
        (differential(sum_of(a[i - 1] ** 2 + q * a[i], ALL), {q: 2}), 220),
        (gradient(gradient(sum_of((a[i] - q * a[i - 1]) ** 2, ALL), q), q), 202),
        (hessian(sum_of((a[i] - q * a[i - 1]) ** 2, ALL), q).formula, 202),
    ],
)
def test_a_derivative_alone_takes_the_array_of_its_loss(derivative, value):
    assert to_numpy(derivative, [a, q])([1, 10, 100], 1) == value


def test_so_it_does_for_vectors_and_for_two_indices():
    slope = gradient(sum_of(norm(x[i]) ** 2 + Trace(u.T * x[i - 1]), ALL), u)
    assert to_numpy(slope, [x, u])([[1, 2], [10, 20], [100, 200]], [0, 0]).tolist() == [11, 22]
    assert check(slope, sum_of(x[i - 1], ALL))
    slope = gradient(sum_of(a[i, j] ** 2 + q * a[i, j - 1], ALL, (j, 1, n)), q)
    assert to_numpy(slope, [a, q])([[1, 2, 4], [8, 16, 32]], 0) == 27


def test_member_minus_one_is_not_taken_for_the_first():
    with pytest.raises(ValueError, match="from the end"):
        to_numpy(sum_of(a[i], ALL) + a[-1], [a])


SQUARE = Trace(u.T * u)


@pytest.mark.parametrize("guard", [sp.Le(SQUARE, 0), sp.Eq(SQUARE, 0), norm(u) <= 0])
@pytest.mark.parametrize(
    ("at_zero", "formula", "slope_at_one"),
    [
        (0, norm(u) ** 3, 3),
        (0, SQUARE * sp.log(SQUARE), 2),
        (1, sp.sinh(norm(u)) / norm(u), np.e**-1),
    ],
)
def test_a_guard_on_the_square_of_a_norm_has_a_slope(guard, at_zero, formula, slope_at_one):
    slope = to_numpy(gradient(sp.Piecewise((at_zero, guard), (formula, True)), u), [u])
    assert slope([0, 0]).tolist() == [0, 0]
    assert slope([1, 0]) == pytest.approx([slope_at_one, 0])


def test_complex_norms_and_determinants_stay_in_range():
    for size in (1e200, 1e-200):
        assert to_numpy(norm(c), [c])([3j * size, 4 * size]) / size == pytest.approx(5)
    logarithm = to_numpy(sp.log(sp.Abs(sp.Determinant(C))), [C])
    assert logarithm(10j * np.eye(400)) == pytest.approx(400 * np.log(10))


def test_a_complex_root_squares_to_its_matrix():
    M = np.array([[2, 1j], [-1j, 2]])
    root = to_numpy(sqrtm(C), [C])(M)
    assert root @ root == pytest.approx(M) and pytest.approx(root) == root.conj().T


def test_complex_results_share_no_memory():
    assert not np.shares_memory(*to_numpy([C.T, C], [C])(np.eye(2)))


def test_a_complex_product_without_its_brackets_is_refused():
    with pytest.raises(UnsupportedError, match="Trace"):
        to_numpy(c.H * C * c * ComplexMatrix("d", n, 1), [c, C, ComplexMatrix("d", n, 1)])
