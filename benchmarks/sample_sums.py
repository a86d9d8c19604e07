"""Code for sums over 100,000 samples, beside careful hand-written NumPy on the same arrays."""

import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import expit

from derivations import Family, differential, gradient, hessian, norm, sum_of, to_numpy

n, T, K = sp.symbols("n T K", integer=True, positive=True)
i, k = sp.symbols("i k", integer=True)
x, mu, y = Family("x", n, 1), Family("mu", n, 1), Family("y")
w, v = sp.MatrixSymbol("w", n, 1), sp.MatrixSymbol("v", n, 1)
A, X, b = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("X", T, n), sp.MatrixSymbol("b", T, 1)
ROWS, COLUMNS = 100_000, 20
SHAPES = {x: (ROWS, COLUMNS), X: (ROWS, COLUMNS), y: (ROWS,), b: (ROWS,), mu: (5, COLUMNS)}
SHAPES |= {w: (COLUMNS,), v: (COLUMNS,), A: (COLUMNS, COLUMNS)}


def least_squares(x: Any, y: Any, w: Any) -> Any:
    residual = x @ w - y
    return residual @ residual, 2 * (residual @ x)


def logistic(x: Any, y: Any, w: Any) -> Any:
    margin = y * (x @ w)
    return np.logaddexp(0, -margin).sum(), -(y * expit(-margin)) @ x


def curvature(x: Any, y: Any, w: Any) -> Any:
    p = expit(y * (x @ w))
    return y * y * p * (1 - p)


def covariance(x: Any) -> Any:
    centred = x - x.mean(0)
    return centred.T @ centred / len(x)


def mixture(x: Any, mu: Any) -> Any:
    gaps = x[:, None] - mu
    return np.log(np.exp(-np.einsum("ikn,ikn->ik", gaps, gaps)).sum(1)).sum()


def problems() -> Iterator[tuple[str, Any, list[Any], Callable[..., Any]]]:
    samples, score = (i, 1, T), sp.Trace(x[i].T * w)
    loss = sum_of((score - y[i]) ** 2, samples)
    yield "least squares, with gradient", [loss, gradient(loss, w)], [x, y, w], least_squares
    loss = sp.Sum((sp.Trace(X[i, :] * w) - b[i, 0]) ** 2, (i, 0, T - 1))
    yield "the same, by rows", [loss, gradient(loss, w)], [X, b, w], least_squares
    loss = sum_of(sp.log(1 + sp.exp(-y[i] * score)), samples)
    yield "logistic, with gradient", [loss, gradient(loss, w)], [x, y, w], logistic
    yield "its Hessian", hessian(loss, w), [x, y, w], lambda x, *a: x.T * curvature(x, *a) @ x
    yield (
        "its Hessian times v",
        differential(gradient(loss, w), {w: v}),
        [x, y, w, v],
        lambda x, y, w, v: (curvature(x, y, w) * (x @ v)) @ x,
    )
    gap = x[i] - sum_of(x[i], samples) / T
    yield "covariance", sum_of(gap * gap.T, samples) / T, [x], covariance
    loss = sum_of(norm(x[i] - A * x[i - 1]) ** 2, samples)
    yield (
        "autoregression",
        gradient(loss, A),
        [x, A],
        lambda x, A: 2 * (x[:-1] @ A.T - x[1:]).T @ x[:-1],
    )
    density = sum_of(sp.exp(-(norm(x[i] - mu[k]) ** 2)), (k, 1, K))
    yield "mixture of 5", sum_of(sp.log(density), samples), [x, mu], mixture


def main() -> None:
    random = np.random.default_rng(0)
    print(f"{'':30} {'generated':>10} {'by hand':>10} {'ratio':>6}")
    for name, formula, symbols, by_hand in problems():
        arrays = [random.standard_normal(SHAPES[symbol]) / 2 for symbol in symbols]
        calls = [partial(code, *arrays) for code in (to_numpy(formula, symbols), by_hand)]
        np.testing.assert_allclose(
            *(np.hstack(np.atleast_1d(*c())) if type(formula) is list else c() for c in calls)
        )
        ours, theirs = (min(timeit.repeat(c, timer=time.process_time, number=2)) / 2 for c in calls)
        print(f"{name:30} {1e3 * ours:7.1f} ms {1e3 * theirs:7.1f} ms {ours / theirs:6.2f}")


if __name__ == "__main__":
    main()
