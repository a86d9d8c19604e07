import pickle
import tracemalloc

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from sympy import Identity, Inverse, MatMul, MatrixSymbol, OneMatrix, Trace, exp, log

from derivations import GenericActivation, gradient, norm, to_numpy, unvec, vec
from derivations.operators.build import UnsupportedError

n, m = sp.symbols("n m", integer=True, positive=True)
c, z = sp.symbols("c z", real=True)
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
X, u, y = MatrixSymbol("X", m, n), MatrixSymbol("u", n, 1), MatrixSymbol("y", m, 1)
M = np.array([[2.0, 1.0], [0.0, 4.0]])
NAMES = [
    *["lambda", "np", "scipy", "x0", "t0", "n", "W'", "given", "flat", "generated", "as_matrix"],
    *["", "2", "None", "{}", "\\theta", "\N{GREEK SMALL LETTER THETA}", 'a"""b', "a\nb", "');1/0#"],
]


@pytest.mark.parametrize("name", NAMES)
def test_any_name_stays_text(name):
    P, scale = MatrixSymbol(name, n, n), sp.Symbol(name)
    f = to_numpy(scale * (P.I * u + P.T.I * u).applyfunc(sp.erf), [P, u, scale])
    assert_allclose(f(np.eye(2), [0, 50], 3), [0, 3])
    assert f.source.isascii()
    with pytest.raises(ValueError) as caught:
        f(np.ones((2, 3)), [0, 1], 3)
    assert str(caught.value).startswith(f"{name} has shape (2, 3)")


def test_the_source_runs_by_itself():
    namespace = {}
    exec(to_numpy(A.I * u + A.I * B * u, [A, B, u]).source, namespace)
    assert_allclose(namespace["generated"](M, M, [3, 4]), [4, 5])


def test_vectors_come_back_as_they_went_in():
    f = to_numpy([A * u, u.T * A, u.T * u, Trace(A)], [A, u])
    assert [np.shape(v) for v in f(M, [1, 2])] == [(2,), (2,), (), ()]
    assert [np.shape(v) for v in f(M, [[1], [2]])] == [(2, 1), (1, 2), (1, 1), ()]


def test_integers_neither_overflow_nor_truncate():
    big = np.full((2, 2), 2**40)
    assert_allclose(to_numpy(A * A / c, [A, c])(big, 3), np.full((2, 2), 2.0**81 / 3))


def test_a_result_never_shares_memory_with_an_argument():
    assert not any(np.shares_memory(v, M) for v in to_numpy([A, A.T, vec(A.T), A[:1, :]], A)(M))


def test_dimensions_come_from_shapes_or_arguments():
    v, w = MatrixSymbol("v", n**2, 1), MatrixSymbol("w", 2 * n + 1, 1)
    assert_allclose(to_numpy(unvec(v, n, n), [v])([1, 2, 3, 4]), [[1, 3], [2, 4]])
    assert to_numpy(n * Trace(w.T * w), [w])([1] * 7) == 21
    assert_allclose(to_numpy(Identity(n) / n, [n])(2), np.eye(2) / 2)


def test_a_slice_past_the_end_raises():
    with pytest.raises(ValueError, match="shape"):
        to_numpy(X[:2, :] + A[:2, :], [X, A])([[1, 2]], M)


def test_a_scalar_formula_takes_arrays():
    assert_allclose(to_numpy(c**2 / 2, [c])([1, 2]), [0.5, 2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((M, [1, 2, 3], 1), r"u has shape \(3,\), but needs \(2,\)"),
        ((M, [[1, 2]], 1), r"u must be a column or a 1-D array, and has shape \(1, 2\)"),
        (([1, 2], [1, 2], 1), "A must be a matrix"),
        (([[1, 2], [3]], [1, 2], 1), "A must be an array of real numbers"),
        ((M, [[1], []], 1), "u must be an array of real numbers"),
        ((M * 1j, [1, 2], 1), "A must hold real numbers"),
        ((M, [1, None], 1), "u must be an array of real numbers"),
        ((M, [1, 2], [1, 2]), "c must be one number"),
    ],
)
def test_bad_arrays_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        to_numpy(c * A * u, [A, u, c])(*arguments)


@pytest.mark.parametrize(
    ("formula", "arguments", "error", "message"),
    [
        (A * B, [A], ValueError, "'B', which is not among"),
        (c * A, [A], ValueError, "'c', which is not among"),
        (A, [A, A], ValueError, "twice"),
        (A, [A.T], TypeError, "Symbol"),
        (sp.I * GenericActivation("F")(A), [A], UnsupportedError, "complex formula"),
        (sp.Function("exp")(c), [c], UnsupportedError, "no rule"),
        (GenericActivation("F")(A), [A], UnsupportedError, "no rule"),
    ],
    ids=range(7),
)
def test_bad_formulas_are_named(formula, arguments, error, message):
    with pytest.raises(error, match=message):
        to_numpy(formula, arguments)


@pytest.mark.parametrize("formula", [A.I * u, A.I * u + A.T.I * u])
def test_a_singular_matrix_raises(formula):
    with pytest.raises(np.linalg.LinAlgError):
        to_numpy(formula, [A, u])(np.ones((2, 2)), [1, 2])


def test_what_lambdify_fails_on():
    formula = Trace(A) * Identity(n) + A.applyfunc(sp.Lambda(z, z**2 + sp.sin(z**2)))
    assert_allclose(to_numpy(formula, [A])(M), 6 * np.eye(2) + M**2 + np.sin(M**2))


def test_a_bound_variable_is_not_shared_between_functions():
    f = sp.Lambda(z, z + exp(z**2))
    formula = exp(z**2) * A.applyfunc(f) + B.applyfunc(f)
    assert_allclose(to_numpy(formula, [A, B, z])(M, 0 * M, 1), np.e * (M + np.exp(M**2)) + 1)


def test_inverses_are_solved_with_and_factored_once():
    once = to_numpy(A.I * B * u, [A, B, u]).source
    twice = to_numpy(A.I * u + A.T.I * B * u, [A, B, u]).source
    assert "np.linalg.solve(A, B @ u)" in once
    assert twice.count("lu_factor(A)") == 1
    assert "inv(" not in once + twice


def test_shared_parts_are_computed_once():
    state = u
    for _ in range(8):
        state = (A * state + state).applyfunc(sp.tanh)
    assert to_numpy(gradient(norm(state) ** 2, A), [A, u]).source.count("np.tanh") == 8


HAT = X * Inverse(X.T * X) * X.T


@pytest.mark.parametrize(
    "formula",
    [
        X * X.T * y,
        X * X.T * X,
        MatMul(Identity(m) - HAT, y),
        MatMul(Identity(m) - OneMatrix(m, m) / m, X),
        X.T * sp.DiagMatrix(y) * X,
        Inverse(Identity(m) + sp.DiagMatrix(y) ** 2) * X,
        Trace(HAT),
        sp.DiagonalOf(HAT),
        MatMul(sp.KroneckerProduct(X.T * X, sp.DiagMatrix(y)), vec(X)),
        Trace(sp.KroneckerProduct(X * X.T, X.T * X)),
    ],
    ids=range(10),
)
def test_nothing_of_size_rows_by_rows_is_formed(formula):
    f, data = to_numpy(formula, [X, y]), np.random.default_rng(0).standard_normal((2000, 3))
    tracemalloc.start()
    f(data, data[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * data.nbytes


@pytest.mark.parametrize(
    "body",
    [
        log(1 + exp(z)),
        log(1 + exp(3 * z)).diff(z),
        log(exp(z) + exp(2 * z)),
        exp(z) / (1 + exp(z)) ** 2,
        exp(z) / (exp(z) + exp(-z)),
        log(1 / (1 + exp(-z))),
        log(1 - 1 / (1 + exp(-z))),
        log(sp.cosh(z)) + 1,
    ],
    ids=str,
)
def test_exponentials_are_stable_at_any_magnitude(body):
    points = [-800, -40, -1, 0.5, 40, 800]
    wanted = [float(body.subs(z, sp.Float(point, 500))) for point in points]
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        found = to_numpy(u.applyfunc(sp.Lambda(z, body)), [u])(points)
    assert_allclose(found, wanted, rtol=1e-13)


def test_the_logistic_loss_is_stable_however_it_is_written():
    i = sp.Symbol("i", integer=True)
    summed = sp.Sum(log(1 + exp(-y[i, 0] * (X * u)[i, 0])), (i, 0, m - 1))
    chance = sp.HadamardProduct(y, X * u).applyfunc(lambda z: 1 / (1 + exp(-z)))
    for loss in (summed, -Trace(OneMatrix(1, m) * chance.applyfunc(log))):
        value, slope = to_numpy([loss, gradient(loss, u)], [X, y, u])([[1], [1]], [1, -1], [900])
        assert_allclose([value, *slope], [900, 1])


def test_a_log_determinant_neither_overflows_nor_hides_its_sign():
    f = to_numpy(log(sp.Determinant(A)), [A])
    assert_allclose(f(1e10 * np.eye(40)), 400 * np.log(10))
    with pytest.warns(RuntimeWarning):
        assert np.isnan(f(np.diag([1, -1])))


def test_a_function_survives_pickling():
    f = pickle.loads(pickle.dumps(to_numpy(A.I * u, [A, u])))
    assert_allclose(f(M, u=[3, 4]), [1, 1])
    assert "def generated(A, u)" in f.source and repr(f) == "<function generated(A, u)>"
