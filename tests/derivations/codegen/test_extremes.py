"""Generated code is right wherever the true value is an ordinary double."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from sympy import Determinant, Eq, MatrixSymbol, Ne, OneMatrix, Piecewise, Trace, exp, log

from derivations import differential, expm, gradient, norm, to_numpy
from derivations.matrix.reference import Reference, mp, precise
from derivations.operators.build import UnsupportedError

pytestmark = pytest.mark.filterwarnings("error")
n, m, k = sp.symbols("n m k", integer=True, positive=True)
z, c = sp.symbols("z c", real=True)
i = sp.Symbol("i", integer=True)
A, S = MatrixSymbol("A", n, n), MatrixSymbol("S", n, n)
u, v, ones = MatrixSymbol("u", n, 1), MatrixSymbol("v", n, 1), OneMatrix(n, 1)
SIGMOIDS = [1 / (1 + exp(-z)), exp(z) / (1 + exp(z)), (1 + sp.tanh(z / 2)) / 2]
POINTS = [-3000, -745, -700, -40, -36.5, -1, 1e-9, 0.5, 20, 36.5, 40, 400, 710, 3000]


def each(body, matrix):
    return matrix.applyfunc(sp.Lambda(z, body))


def total(column):
    return Trace(ones.T * column)


@pytest.mark.parametrize(
    "f",
    [
        *(log(1 - p) for p in SIGMOIDS),
        *(log(p * (1 - p)) for p in SIGMOIDS[:2]),
        log(SIGMOIDS[2]),
        log(1.0 - 1.0 / (1.0 + exp(-z))),
        log(1 - sp.tanh(z) ** 2),
        log(sp.cosh(z)),
        log(1 + exp(z) + exp(2 * z)),
        log(1 - exp(z) / (2 + exp(z))),
        sp.sinh(z) / (3 + sp.cosh(z)),
        log(sp.sqrt(exp(z) + 1) * z**200),
        log(1 / (1 + exp(-z - 1)) - SIGMOIDS[0]),
        log(1 - 2**z / (1 + 2**z)),
        log(z + sp.sqrt(1 + exp(-z) + z**2)),
        log((1 + sp.erf(z / 20)) / 2),
    ],
    ids=str,
)
def test_a_scalar_function_and_two_derivatives_agree_with_mpmath(f):
    slope = gradient(f, z)
    formulas = [f, slope, gradient(slope, z)]
    points = [p for p in POINTS if abs(p) < 1000 or not f.has(sp.erf)]
    found = to_numpy(formulas, [z])(points)
    exact = sp.lambdify(z, [sp.nsimplify(f).diff(z, order) for order in range(3)], "mpmath")
    for point, values in zip(points, np.transpose(found), strict=True):
        with sp.core.evalf.workprec(200 + 3 * int(abs(point))):
            wanted = [float(value) for value in exact(sp.core.evalf.mpf(point))]
        assert_allclose(values, wanted, rtol=1e-9, atol=1e-12, err_msg=f"at {point}")


HUBER = Piecewise((norm(u) ** 2 / 2, norm(u) <= 1), (norm(u) - sp.S.Half, True))
CHANCE = each(SIGMOIDS[0], u)
SOFTMAX = each(exp(z), u) / total(each(exp(z), u))
RATIO = sp.HadamardProduct(each(exp(z), u), sp.HadamardPower(ones + each(exp(z), u), -1))
LOSSES = {
    "log-sum-exp": log(total(each(exp(z), A * u))),
    "log-sum-exp by index": log(sp.Sum(exp(u[i, 0]), (i, 0, n - 1))),
    "cross-entropy": -Trace(v.T * each(log(z), SOFTMAX)),
    "entropy": -Trace(SOFTMAX.T * each(log(z), SOFTMAX)),
    "one entry of a softmax": log(exp(u[0, 0]) / (exp(u[0, 0]) + exp(u[1, 0]) + exp(u[2, 0]))),
    "one minus a softmax": total(each(log(z), ones - SOFTMAX)),
    "one minus one of two": log(1 - exp(u[0, 0]) / (exp(u[0, 0]) + exp(u[1, 0]))),
    "logistic": Trace(v.T * each(log(z), CHANCE) + (ones - v).T * each(log(z), ones - CHANCE)),
    "logistic by a ratio": total(each(log(z), ones - RATIO)),
    "mixture": log(exp(-(norm(u) ** 2) / 1000) + 2 * exp(-(norm(u - v) ** 2) / 1000)),
    "determinant": log(Determinant(sp.DiagMatrix(each(exp(z), u)))),
    "norm": log(norm(each(exp(z), u))),
    "inverse": log(Trace(sp.Inverse(sp.DiagMatrix(each(exp(z), u))))),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_its_gradient_and_its_hessian_product_agree_with_mpmath(name):
    f, rng = LOSSES[name], np.random.default_rng(0)
    w = MatrixSymbol("w", n, 1)
    slope = gradient(f, u)
    function = to_numpy([f, w.T * slope, w.T * differential(slope, {u: w})], [A, u, v, w])
    for scale in (1, 40, 800):
        arrays = [rng.normal(size=(3, 3)), *rng.normal(size=(3, 3, 1))]
        arrays[1] *= scale
        with mp.workdps(120 + 2 * scale):
            at = {s: precise(x) for s, x in zip((A, u, v, w), arrays, strict=True)}
            h = mp.mpf(10) ** -25
            low, mid, high = (
                Reference({**at, n: 3, u: at[u] + at[w] * (step * h)})(f) for step in (-1, 0, 1)
            )
            wanted = [mid, (high - low) / (2 * h), (high - 2 * mid + low) / h**2]
        found = np.hstack([np.ravel(x) for x in function(*arrays)])
        assert_allclose(found, np.array(wanted, float), rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize(("size", "variance"), [(100, 1e-4), (400, 1.0), (200, 1e4)])
def test_a_gaussian_log_density_and_its_gradient(size, variance):
    f = log(exp(-Trace(u.T * S.I * u) / 2) / sp.sqrt((2 * sp.pi) ** n * Determinant(S)))
    value, slope = to_numpy([f, gradient(f, S)], [u, S])(np.zeros(size), variance * np.eye(size))
    assert_allclose(value, -size / 2 * np.log(2 * np.pi * variance))
    assert_allclose(slope, -np.eye(size) / (2 * variance))


@pytest.mark.parametrize(
    ("formula", "arguments", "wanted"),
    [
        (norm(u), {u: [3e-200, 4e-200]}, 5e-200),
        (gradient(z**c, c), {z: 0, c: 2}, 0),
        (differential(gradient(HUBER, u), {u: v}), {u: [0, 0], v: [1, 2]}, [1, 2]),
        (log(exp(z) + exp(c)), {z: [-1e20, 1], c: [1, -1e20]}, 1),
        ((1 - sp.cos(z)) / z**2, {z: [1e-9, 1e-4]}, [0.5, 0.5 - 1e-8 / 24]),
        (gradient((exp(z) - 1) / z, z), {z: 1e-13}, 0.5),
        ((exp(z) - exp(c)) / (z - c), {z: 1e-13, c: 0}, 1),
        (norm(u), {u: [3e200, 4e200]}, 5e200),
        (Determinant(A) ** (1 / n), {A: 1e-9 * np.eye(50)}, 1e-9),
        (Determinant(A) / Determinant(2 * A), {A: 1e9 * np.eye(50)}, 2.0**-50),
        (log(Trace(A**k)), {A: 10 * np.eye(2), k: 400}, 400 * np.log(10) + np.log(2)),
        (log(Trace(expm(A))), {A: np.diag([1000, 0])}, 1000),
        (log(sp.gamma(z)) - sp.loggamma(z) + 1, {z: 500}, 1),
        (log(sp.pi**1000 * z), {z: 1}, 1000 * np.log(np.pi)),
        (log(10**400 * z), {z: 1}, 400 * np.log(10)),
        (SOFTMAX, {u: [1e300, 1e300, -np.inf]}, [0.5, 0.5, 0]),
        (each(log(z), A * each(exp(z), u)), {A: np.eye(2), u: [2000, 1]}, [2000, 1]),
        (norm(u) / sp.Max(n, 2) ** 4, {u: np.ones(10**6)}, 1e-21),
        (Trace(A) * k**-k * 2**k, {A: [[1]], k: 100}, 0.02**100),
        (Piecewise((10, z > 0), (2, True)) ** (c * 30), {z: 1, c: 1}, 1e30),
        (sp.Sum(u[i, 0], (i, 0, n - 1), (i, 0, n - 1)), {u: [1, 2, 3]}, 18),
        (sp.Sum(u[i, 0], (i, 0, n - 1), (i, 0, k - 1)), {u: [1, 2, 3], k: 2}, 12),
        (Piecewise((Trace(A.I), Ne(Determinant(A), 0)), (7, True)), {A: np.ones((2, 2))}, 7),
    ],
    ids=range(23),
)
def test_values(formula, arguments, wanted):
    assert_allclose(to_numpy(formula, arguments)(*arguments.values()), wanted, rtol=1e-10)


@pytest.mark.parametrize(
    ("f", "variable", "point", "wanted"),
    [
        (HUBER, u, [0, 0], [0, 0]),
        (HUBER, u, [3, 4], [0.6, 0.8]),
        (Piecewise((sp.sqrt(z), z > 1), (z, True)), z, [0, -1, 4], [1, 1, 0.25]),
        (Piecewise((log(Determinant(A)), Trace(A) > 1), (Trace(A), True)), A, [[0]], [[1]]),
        (total(each(Piecewise((z * log(z), z > 0), (0, True)), u)), u, [-1, 1], [0, 1]),
        (sp.Max(sp.sqrt(Trace(u.T * u)), 1), u, [0, 0], [0, 0]),
        (norm(u) ** 1.5 + norm(u), u, [0, 0], [0, 0]),
        (sp.Max(u[0, 0], u[1, 0], u[2, 0]), u, [0, 0, 0], [1 / 3] * 3),
        (sp.Min(u[0, 0], u[1, 0], u[2, 0]), u, [1, 2, 1], [0.5, 0, 0.5]),
        (sp.Max(z, 0) - sp.Max(-z, 0), z, [-1, 0, 1], [1, 1, 1]),
        (Piecewise((1, Eq(z, 0)), ((exp(z) - 1) / z, True)), z, [0, 1e-13, 1], [0.5, 0.5, 1]),
        (Piecewise((log(z) / (z - 1), Ne(z, 1)), (1, True)), z, 1, -0.5),
        (Piecewise((log(1 + z) / z, abs(z) > 0), (1, True)), z, 0, -0.5),
        (Piecewise((z, z > 0), (sp.sin(z), z < 0), (0, True)), z, 0, 1),
        (Piecewise((1, Eq(norm(u), 0)), (sp.sin(norm(u)) / norm(u), True)), u, [0, 0], [0, 0]),
        (total(each(Piecewise((0, Eq(z, 0)), ((1 - sp.cos(z)) / z, True)), u)), u, [0], [0.5]),
    ],
    ids=range(16),
)
def test_slopes_at_branches_ties_and_guards(f, variable, point, wanted):
    assert_allclose(to_numpy(gradient(f, variable), [variable])(point), wanted, rtol=1e-10)


def test_a_guarded_point_has_its_curvature_and_its_parameters():
    box_cox = Piecewise((log(c), Eq(z, 0)), ((c**z - 1) / z, True))
    slope = gradient(box_cox, z)
    f = to_numpy([slope, gradient(slope, z), gradient(box_cox, c)], [z, c])
    for point in (0, 1e-12):
        assert_allclose(f(point, np.e), [1 / 2, 1 / 3, 1 / np.e])


@pytest.mark.parametrize(
    ("formulas", "arguments"),
    [
        ([u + v, u + v, (u + v).T, (u + v)[:2, :]], {u: np.ones(2), v: np.ones(2)}),
        ([A**k, A * A, sp.DiagonalOf(A * A)], {A: np.eye(2), k: 1}),
        (
            [z, z, exp(z), exp(z), sp.re(sp.Symbol("x"))],
            {z: np.ones(2), sp.Symbol("x"): np.ones(2)},
        ),
        ([u, each(exp(z), u), each(exp(z), u)], {u: np.array([-800.0, 1])}),
    ],
    ids=range(4),
)
def test_results_share_memory_with_nothing(formulas, arguments):
    results = to_numpy(formulas, arguments)(*arguments.values())
    for place, result in enumerate(results):
        assert result.flags.writeable
        assert not any(np.shares_memory(result, x) for x in (*results[:place], *arguments.values()))


@pytest.mark.parametrize("formula", [u[-4, 0], u[n - 4, 0], u[3, 0], u[-4:, :], u[:-4, :]], ids=str)
def test_an_index_outside_its_axis_raises(formula):
    for expr in (formula, gradient(norm(formula) ** 2, u)):
        with pytest.raises((IndexError, ValueError)):
            to_numpy(expr, [u])([1, 2, 3])


def test_masked_entries_are_refused():
    f, masked = to_numpy(Trace(A), [A]), np.ma.array(np.eye(2), mask=np.eye(2))
    for value in (masked, list(masked), [[np.ma.masked, 0], [0, 1]]):
        with pytest.raises(ValueError, match="masked"):
            f(value)
    assert f(np.ma.array(np.eye(2))) == 2


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (sp.Symbol("a", commutative=False) ** 2 * z, "does not commute"),
        (sp.Function("g", commutative=False)(z) ** 2, "does not commute"),
        (z * Trace(sp.Adjoint(A) * A), "complex"),
        (z * sp.conjugate(sp.Symbol("x")), "complex"),
        (z * sp.Symbol("x", imaginary=True), "complex"),
        (norm(sp.I * z * u), "complex"),
        (Piecewise((1, Eq(sp.sin(z), 0)), (z / sp.sin(z), True)), "single points"),
    ],
    ids=range(7),
)
def test_what_would_be_misread_is_refused(f, message):
    with pytest.raises(UnsupportedError, match=message):
        gradient(f, z)
