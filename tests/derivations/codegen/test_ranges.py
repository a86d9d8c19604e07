"""Sums and products over a range: their code and derivatives, against loops in mpmath."""

import ast

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from sympy import Determinant, Product, Sum, Trace, exp, log, tanh

from derivations import (
    Family,
    Gradient,
    differential,
    gradient,
    hessian,
    norm,
    product_of,
    sum_of,
    to_numpy,
)
from derivations.matrix.reference import Reference, mp, precise
from derivations.operators.build import UnsupportedError
from verify import check

n, m, T, K = sp.symbols("n m T K", integer=True, positive=True)
i, j, k = sp.symbols("i j k", integer=True)
c = sp.Symbol("c", real=True)
x, mu, M, y = Family("x", n, 1), Family("mu", n, 1), Family("M", n, n), Family("y")
r, table, base = Family("r", 1, 1), Family("table"), sp.IndexedBase("base")
w, v = sp.MatrixSymbol("w", n, 1), sp.MatrixSymbol("v", n, 1)
A, X, b = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("X", m, n), sp.MatrixSymbol("b", m, 1)
SIZES = {n: 2, m: 3, T: 4, K: 3}
SHAPES = {x: (4, 2, 1), mu: (3, 2, 1), M: (4, 2, 2), y: (4,), r: (4, 1, 1), table: (4, 3)}
SHAPES |= {base: (4,), w: (2, 1), A: (2, 2), X: (3, 2), b: (3, 1), c: ()}
random = np.random.default_rng(1)
DATA = {symbol: random.uniform(0.3, 1.2, shape) for symbol, shape in SHAPES.items()}
STEP = {symbol: random.uniform(-1, 1, SHAPES[symbol]) for symbol in (w, A, X, c)}
rows, columns, samples = (i, 0, m - 1), (j, 0, n - 1), (i, 1, T)
score, row_score = Trace(x[i].T * w), Trace(X[i, :] * w)
mean = sum_of(x[i], samples) / T
logistic = sum_of(log(1 + exp(-y[i] * score)), samples)
LOSSES = [
    logistic,
    sum_of((score + c - y[i]) ** 2, samples) / T + c * norm(w) ** 2,
    sum_of((r[i] - x[i].T * w) ** 2, samples),
    sum_of((base[i] - score) ** 2 / i, samples),
    sum_of(norm(x[i + 1] - A * x[i]) ** 2, (i, 1, T - 1)),
    sum_of(norm(A * (x[i] - mean)) ** 2, samples),
    sum_of(log(Determinant(M[i] * M[i].T + A * A.T)) + Trace(w.T * (M[i] + 3 * A).I * w), samples),
    sum_of(Trace(w.T * (A * x[i]).applyfunc(tanh)) * c**i, samples),
    log(Determinant(sum_of(exp(score) * x[i] * x[i].T, samples))),
    sum_of(log(sum_of(exp(-(norm(A * x[i] - mu[k] - w) ** 2)), (k, 1, K))), samples),
    sum_of(table[i, k] * norm(A * x[i] - mu[k]) ** 2, samples, (k, 1, K)),
    sum_of(sum_of(exp(Trace((x[i] - x[j]).T * w)), (j, i + 1, T)), samples),
    sum_of(sum_of(sum_of(sp.sin(c * y[i] + j * k), (k, 1, j)), (j, 1, i)), samples),
    sum_of(sum_of(x[i][j, 0] ** 2 * exp(w[j, 0] * y[i]), columns), samples),
    product_of(1 + score**2, samples),
    log(product_of(product_of(c + y[j], (j, 1, i)), samples)),
    Sum((row_score - b[i, 0]) ** 2, rows),
    Sum(log(1 + exp(-b[i, 0] * (X[i, :] * w)[0, 0])) / (i + 1), rows),
    Sum(norm(X[i, :] * A), rows),
    Sum(norm(X[:, j] - b) ** 3, columns),
    Sum((X[i + 1, j] - X[i, j]) ** 2, (i, 0, m - 2), columns),
    Sum(X[i, j] * (i + 2 * j), rows, columns),
    Sum(exp((X * w)[i, 0] * i), (i, 1, m - 1)),
    Sum(A[i, j] ** 2, (j, 0, i), (i, 0, n - 1)),
    Product(A[j, j], columns),
    Product(Sum(X[i, j], columns), rows),
]
MATRICES = [
    sum_of((x[i] - mean) * (x[i] - mean).T, samples) / T,
    sum_of(M[i] * x[i] + w, samples) + x[T],
    sum_of(sp.KroneckerProduct(x[i], M[i]) * y[i], samples),
    sum_of(A ** (T - i) * x[i], samples),
    sum_of(A**i, (i, -2, T)),
    sum_of(x[i], (i, 1, T - 9)) + sum_of(x[i], samples),
    product_of(M[i], samples),
    product_of(A + i * A.T, (i, 1, 0)),
    sum_of(product_of(M[i] + j * A, (j, 1, 3)), samples),
    Sum(X[i, :].T * X[i, :], rows),
]


def used(formula):
    return [s for s in DATA if formula.has(s) or s in (w, A, X, c)] + [T]


def computed(formula, like):
    return to_numpy(formula, used(like))(*({**DATA, T: 4}[s] for s in used(like)))


def reference(formula, **steps):
    values = {size: mp.mpf(value) for size, value in SIZES.items()}
    for symbol, array in DATA.items():
        value = precise(array) + precise(STEP.get(symbol, 0)) * steps.get(symbol.name, 0)
        if symbol is table:
            value = {(p + 1, q + 1): entry for (p, q), entry in np.ndenumerate(value)}
        values[symbol] = value if symbol in (*STEP, b, table) else dict(enumerate(value, 1))
    return Reference(values)(formula)


def slope(formula, symbol):
    h = mp.mpf(10) ** -15
    ends = [reference(formula, **{symbol.name: step}) for step in (h, -h)]
    return np.array((ends[0] - ends[1]) / (2 * h), float)


def agree(found, wanted):
    assert_allclose(np.ravel(found), np.ravel(np.array(wanted, float)), rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("formula", LOSSES + MATRICES, ids=lambda f: str(f)[:50])
def test_the_code_has_the_value_and_no_loop(formula):
    agree(computed(formula, formula), reference(formula))
    source = ast.parse(to_numpy(formula, used(formula)).source)
    function = next(node for node in source.body if isinstance(node, ast.FunctionDef))
    assert not any(isinstance(node, ast.For | ast.comprehension) for node in ast.walk(function))


@pytest.mark.parametrize("loss", LOSSES, ids=lambda f: str(f)[:50])
def test_gradients_agree_with_differences(loss):
    for symbol in filter(loss.has, STEP):
        found = computed([loss, gradient(loss, symbol)], loss)[1]
        agree(np.sum(found * STEP[symbol]), slope(loss, symbol))


@pytest.mark.parametrize("loss", [f for f in LOSSES if f.has(w)], ids=lambda f: str(f)[:50])
def test_hessians_and_their_products_agree_with_differences(loss):
    G, arguments = gradient(loss, w), used(loss)
    code = to_numpy([hessian(loss, w), differential(G, {w: v})], [*arguments, v])
    H, product = code(*({**DATA, T: 4}[s] for s in arguments), STEP[w])
    agree(H @ STEP[w], wanted := slope(G, w))
    agree(product, wanted)


@pytest.mark.parametrize("loss", [LOSSES[k] for k in (1, 2, 4)], ids=range(3))
def test_the_checker_agrees_with_a_gradient(loss):
    by = w if loss.has(w) else A
    assert check(Gradient(loss, by), gradient(loss, by)).verdict == "proved"


def test_members_may_be_flat_and_the_count_is_read_from_them():
    code, data = to_numpy(gradient(logistic, w), [x, y, w]), (DATA[x], DATA[y], DATA[w])
    flat = code(DATA[x][..., 0].tolist(), DATA[y], DATA[w])
    assert flat.shape == (2,) and code(*data).shape == (2, 1)
    agree(flat, code(*data))
    with pytest.raises(ValueError, match=r"y has shape \(3,\), but needs \(4,\)"):
        code(DATA[x], DATA[y][:3], DATA[w])


def test_a_hessian_takes_the_same_array_as_its_function():
    loss = sum_of((y[i] - c * y[i - 1]) ** 2, samples)
    assert to_numpy(hessian(loss, c), [y, c])([1, 2, 3], 0) == 2 * (1 + 4)


@pytest.mark.parametrize("factors", [(2, 3, -5), (2, 0, -5), (0, 3, 0), (0, 0, 0), (0,)])
def test_the_gradient_of_a_product_is_right_at_a_zero_factor(factors):
    others = [np.prod(np.delete(factors, k)) for k in range(len(factors))]
    entries = gradient(product_of(w[j, 0], columns), w)
    agree(to_numpy(entries, [w])(factors), others)
    exact = Reference({w: precise(np.c_[list(factors)]), n: mp.mpf(len(factors))})
    agree(others, exact(entries))
    scores = gradient(product_of(score, samples), w)
    agree(to_numpy(scores, [x, w])(np.eye(len(factors)), factors), others)
    shifted = gradient(product_of(c + y[i], samples), c)
    agree(to_numpy(shifted, [y, c])(factors, 0), sum(others))


def test_a_zero_among_the_data_of_a_product_leaves_its_derivatives_finite():
    loss = product_of(y[i] * (1 + c * i), samples)
    for derivative in (gradient, hessian):
        agree(to_numpy(derivative(loss, c), [y, c])([2, 0, 3], 1), 0)
    agree(to_numpy(gradient(loss, c), [y, c])([2, 5], -1), -10)


def test_the_gradient_of_a_long_likelihood_does_not_underflow():
    values, loss = np.full(5000, 1e-3), log(2 * product_of(c + y[i] + w[0, 0], samples))
    agree(to_numpy(gradient(loss, c), [y, c, w])(values, 0, [0]), 5e6)
    agree(to_numpy(gradient(loss, w), [y, c, w])(values, 0, [0]), 5e6)


def test_a_long_likelihood_does_not_underflow():
    values = np.full(5000, 1e-3)
    agree(to_numpy(log(product_of(y[i], samples)), [y])(values), 5000 * np.log(1e-3))
    far = to_numpy(log(sum_of(exp(-(norm(x[i] - w) ** 2)), samples)), [x, w])
    agree(far([[100, 0], [0, 100]], [0, 0]), np.log(2) - 1e4)


def test_no_square_matrix_is_formed_over_the_rows():
    loss, data = Sum((row_score - b[i, 0]) ** 2 * (i + 1), rows), np.ones((200_000, 2))
    code = to_numpy([gradient(loss, X), gradient(loss, b), hessian(loss, w)], [X, b, w])
    assert code(data, data[:, 0], [1, 1])[0].shape == data.shape


@pytest.mark.parametrize(
    ("formula", "error", "words"),
    [
        (sum_of(y[i], (i, 2, T)), ValueError, "cannot tell which members"),
        (sum_of(y[i] * r[i], samples), ValueError, "'r', which is not among"),
        (sum_of(X[i - 1, 0] / (i + 1), rows), IndexError, "before the start"),
        (sum_of(X[i + 1, 0] / (i + 1), rows), ValueError, "reshape"),
        (Sum(X[0, 0] / i, (i, 3, m)), UnsupportedError, "may run backwards"),
        (Gradient(Trace(product_of(X.T * X * i, rows)), X), UnsupportedError, "do not commute"),
    ],
    ids=range(6),
)
def test_what_is_unclear_is_refused(formula, error, words):
    with pytest.raises(error, match=words):
        to_numpy(formula, [y, X])(DATA[y], DATA[X])
