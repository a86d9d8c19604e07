"""Models declared through `Problem`, each with random data and with derivatives written by hand.

The features are correlated, and their scales are spread evenly over `decades` powers of ten.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import sympy as sp
from scipy import linalg, special

from derivations import Problem, norm
from verify import equal

m, n, k = sp.symbols("m n k", integer=True, positive=True)
z, a, b = sp.symbols("z a b", real=True)
lam = sp.Symbol("lam", positive=True)
X, Y, M = (sp.MatrixSymbol(name, m, n) for name in "XYM")
K, S, P = sp.MatrixSymbol("K", m, m), sp.MatrixSymbol("S", n, n), sp.MatrixSymbol("P", n, n)
U, V, L = sp.MatrixSymbol("U", m, k), sp.MatrixSymbol("V", n, k), sp.MatrixSymbol("L", m, k)
y, w, c = sp.MatrixSymbol("y", m, 1), sp.MatrixSymbol("w", n, 1), sp.MatrixSymbol("c", n, 1)
N = sp.MatrixSymbol("N", k, k)


def each(formula, A):
    return A.applyfunc(sp.Lambda(z, formula))


def total(formula, column):
    return sp.Trace(sp.OneMatrix(1, column.rows) * each(formula, column))


@cache
def solver(name):
    """The generated solver of a model."""
    ridge, factors = lam * norm(w) ** 2 / 2, lam * (norm(U) ** 2 + norm(V) ** 2) / 2
    fit, covariance = sp.Trace(y.T * X * w), sp.exp(a) * K + sp.exp(b) * sp.Identity(m)
    classes = total(sp.log(z), each(sp.exp(z), X * V) * sp.OneMatrix(k, 1))
    regression = [w], [], [X, y, lam]
    objective, unknowns, constraints, data = {
        "logistic": (total(sp.log(1 + sp.exp(z)), X * w) - fit + ridge, *regression),
        "Poisson": (total(sp.exp(z), X * w) - fit + ridge, *regression),
        "softmax": (classes - sp.Trace(L.T * X * V) + lam * norm(V) ** 2 / 2, [V], [], [X, L, lam]),
        "pseudo-Huber": (total(sp.sqrt(1 + z**2), X * w - y) + ridge, *regression),
        "Cauchy": (total(sp.log(1 + z**2), X * w - y) + ridge, *regression),
        "factorisation": (norm(Y - U * V.T) ** 2 / 2 + factors, [U, V], [], [Y, lam]),
        "completion": (
            norm(sp.HadamardProduct(M, Y - U * V.T)) ** 2 / 2 + factors, [U, V], [], [Y, M, lam]
        ),
        "Gaussian process": (
            sp.log(sp.Determinant(covariance)) + sp.Trace(y.T * covariance.I * y),
            [a, b], [], [K, y],
        ),
        "precision": (
            sp.Trace(S * P) - sp.log(sp.Determinant(P)) + lam * norm(P) ** 2 / 2, [P], [], [S, lam]
        ),
        "principal axes": (
            -sp.Trace(V.T * S * V * N), [V], [equal(V.T * V, sp.Identity(k))], [S, N]
        ),
        "entropy": (
            total(z * sp.log(z), w) + sp.Trace(c.T * w), [w], [equal(X * w, y)], [X, y, c]
        ),
    }[name]  # fmt: skip
    return Problem(objective, unknowns, subject_to=constraints).solver(data)


@dataclass
class Case:
    """One model's data and start, and what a peer needs in its own flat coordinates.

    `derivatives` gives the value, the gradient and a Hessian product that reuses their work.
    `loss` is the value alone, for JAX. `constraint` is "orthonormal", or (A, b) for A x = b.
    """

    data: tuple
    start: list
    derivatives: Callable
    loss: Callable | None = None
    constraint: object = None
    coordinates: Callable = lambda values: np.concatenate([np.ravel(v) for v in values])


def features(rng, rows, columns, decades):
    """Rows whose neighbouring columns have a correlation of 0.9, and the columns' scales."""
    root = linalg.cholesky(linalg.toeplitz(0.9 ** np.arange(columns)))
    scales = rng.permutation(np.logspace(-decades / 2, decades / 2, columns))
    return rng.standard_normal((rows, columns)) @ root * scales, scales


def _logistic(t, y):
    p = special.expit(t)
    return (np.maximum(t, 0) + np.log1p(np.exp(-abs(t)))).sum() - y @ t, p - y, lambda: p - p * p


def _poisson(t, y):
    rate = np.exp(t)
    return rate.sum() - y @ t, rate - y, lambda: rate


def _huber(t, y):
    root = np.sqrt(1 + (t - y) ** 2)
    return root.sum(), (t - y) / root, lambda: 1 / (root * root * root)


def _cauchy(t, y):
    q = 1 + (t - y) ** 2
    return np.log(q).sum(), 2 * (t - y) / q, lambda: (4 - 2 * q) / (q * q)


def _with_outliers(rng, t):
    return 3 * t + rng.standard_t(2, len(t))


# For each loss of a linear predictor: targets, derivatives, and the terms for JAX.
LINKS = {
    "logistic": (
        lambda rng, t: 1.0 * (rng.logistic(size=len(t)) < 2 * t),
        _logistic,
        lambda xp, t, y: xp.logaddexp(0, t) - y * t,
    ),
    "Poisson": (
        lambda rng, t: 1.0 * rng.poisson(np.exp(t)),
        _poisson,
        lambda xp, t, y: xp.exp(t) - y * t,
    ),
    "pseudo-Huber": (_with_outliers, _huber, lambda xp, t, y: xp.sqrt(1 + (t - y) ** 2)),
    "Cauchy": (_with_outliers, _cauchy, lambda xp, t, y: xp.log1p((t - y) ** 2)),
}


def regression(link, rng, decades, rows, columns, lam=0.1):
    targets, terms, plain = LINKS[link]
    X, scales = features(rng, rows, columns, decades)
    signal = X @ (rng.standard_normal(columns) / scales)
    y = targets(rng, signal / signal.std())

    def derivatives(w):
        value, slope, curvature = terms(X @ w, y)
        weights = cache(curvature)
        product = lambda v: (weights() * (X @ v)) @ X + lam * v  # noqa: E731
        return value + lam * (w @ w) / 2, slope @ X + lam * w, product

    def loss(xp, w, X, y, lam):
        return plain(xp, X @ w, y).sum() + lam * (w @ w) / 2

    return Case((X, y, lam), [np.zeros(columns)], derivatives, loss)


def softmax(rng, decades, rows, columns, classes, lam=0.1):
    X, scales = features(rng, rows, columns, decades)
    scores = X / scales @ rng.standard_normal((columns, classes))
    chosen = (2 * scores / scores.std() + rng.gumbel(size=scores.shape)).argmax(axis=1)
    labels, ones = np.eye(classes)[chosen], np.ones((classes, 1))
    counts = (X.T @ labels).ravel()

    def derivatives(w):
        E = np.exp(X @ w.reshape(columns, classes))
        sums = E @ ones
        p = E / sums

        def product(v):
            change = p * (X @ v.reshape(columns, classes))
            return (X.T @ (change - p * (change @ ones))).ravel() + lam * v

        value = np.log(sums).sum() - counts @ w + lam * (w @ w) / 2
        return value, (X.T @ p).ravel() - counts + lam * w, product

    def loss(xp, w, X, labels, lam):
        sums = xp.exp(X @ w.reshape(columns, classes)).sum(axis=1)
        return xp.log(sums).sum() - counts @ w + lam * (w @ w) / 2

    return Case((X, labels, lam), [np.zeros((columns, classes))], derivatives, loss)


def low_rank(seen, rng, decades, rows, columns, rank, lam=1.0):
    left = features(rng, rows, rank, decades / 3)[0]
    Y = left @ rng.standard_normal((rank, columns)) + 0.1 * rng.standard_normal((rows, columns))
    mask = None if seen == 1 else 1.0 * (rng.random(Y.shape) < seen)

    def parts(x):
        return x[: rows * rank].reshape(rows, rank), x[rows * rank :].reshape(columns, rank)

    def joined(A, B, x):
        return np.concatenate([A.ravel(), B.ravel()]) + lam * x

    def whole(x):
        U, V = parts(x)
        YV, UU, VV = Y @ V, U.T @ U, V.T @ V

        def product(v):
            dU, dV = parts(v)
            in_U = dU @ VV + U @ (dV.T @ V + V.T @ dV) - Y @ dV
            return joined(in_U, dV @ UU + V @ (dU.T @ U + U.T @ dU) - Y.T @ dU, v)

        value = (size + np.vdot(UU, VV) + lam * (x @ x)) / 2 - np.vdot(U, YV)
        return value, joined(U @ VV - YV, V @ UU - Y.T @ U, x), product

    def masked(x):
        U, V = parts(x)
        R = U @ V.T
        R -= Y
        R *= mask

        def product(v):
            dU, dV = parts(v)
            dR = np.hstack([dU, U]) @ np.hstack([V, dV]).T
            dR *= mask
            return joined(dR @ V + R @ dV, dR.T @ U + R.T @ dU, v)

        return (np.vdot(R, R) + lam * (x @ x)) / 2, joined(R @ V, R.T @ U, x), product

    def loss(xp, x, Y, *others):
        U, V = parts(x)
        R = U @ V.T - Y
        return (((R if mask is None else others[0] * R) ** 2).sum() + lam * (x @ x)) / 2

    size, start = np.vdot(Y, Y), [rng.standard_normal((side, rank)) for side in Y.shape]
    data, derivatives = ((Y, lam), whole) if mask is None else ((Y, mask, lam), masked)
    return Case(data, start, derivatives, loss)


def gaussian_process(rng, decades, rows):
    times = np.sort(rng.uniform(0, 10, rows))
    K, identity = np.exp(-((times - times[:, None]) ** 2)), np.eye(rows)
    y = 10 ** (decades / 3) * linalg.cholesky(K + 0.01 * identity).T @ rng.standard_normal(rows)

    def derivatives(x):
        scales = np.exp(x)
        factor, failed = linalg.lapack.dpotrf(scales[0] * K + scales[1] * identity)
        if failed:
            return np.inf, np.zeros(2), lambda v: v
        inverse = linalg.lapack.dpotri(factor)[0]
        inverse += np.triu(inverse, 1).T
        alpha = inverse @ y
        pushed = np.array([K @ alpha, alpha])
        gradient = scales * ([np.vdot(inverse, K), inverse.trace()] - pushed @ alpha)

        @cache
        def hessian():
            both = (identity - scales[1] * inverse) / scales[0], inverse
            traces = [[np.vdot(A, B) for A in both] for B in both]
            inner = 2 * pushed @ inverse @ pushed.T - traces
            return np.outer(scales, scales) * inner + np.diag(gradient)

        return 2 * np.log(factor.diagonal()).sum() + y @ alpha, gradient, lambda v: hessian() @ v

    def loss(xp, x, K, y):
        from jax.scipy.linalg import solve_triangular

        factor = xp.linalg.cholesky(xp.exp(x[0]) * K + xp.exp(x[1]) * xp.eye(rows))
        white = solve_triangular(factor, y, lower=True)
        return 2 * xp.log(factor.diagonal()).sum() + white @ white

    return Case((K, y), [0.0, 0.0], derivatives, loss)


def precision(rng, decades, columns, lam=0.01):
    """The peers work on the Cholesky factor, which needs no constraint."""
    X = features(rng, 4 * columns, columns, decades / 2)[0]
    S, lower = X.T @ X / len(X), np.tril_indices(columns)

    def factor(x):
        C = np.zeros((columns, columns))
        C[lower] = x
        return C

    def derivatives(x):
        C = factor(x)
        P, d = C @ C.T, C.diagonal()
        G = S + lam * P

        def product(v):
            dC = factor(v)
            dP = dC @ C.T
            return 2 * (G @ dC + lam * (dP + dP.T) @ C + np.diag(dC.diagonal() / d**2))[lower]

        value = np.vdot(S + lam / 2 * P, P) - np.log(d * d).sum()
        return value, 2 * (G @ C - np.diag(1 / d))[lower], product

    def loss(xp, x, S, lam):
        C = xp.zeros_like(S).at[lower].set(x)
        P = C @ C.T
        return xp.vdot(S + lam / 2 * P, P) - xp.log(C.diagonal() ** 2).sum()

    def coordinates(values):
        return np.linalg.cholesky(values[0])[lower]

    return Case((S, lam), [np.eye(columns)], derivatives, loss, coordinates=coordinates)


def principal_axes(rng, decades, columns, axes):
    X = features(rng, 2 * columns, columns, decades / 2)[0]
    S, order = X.T @ X / len(X), np.arange(axes, 0.0, -1)

    def derivatives(x):
        V = x.reshape(columns, axes)
        G = S @ V * (-2 * order)
        return (
            np.vdot(V, G) / 2,
            G.ravel(),
            lambda v: (S @ v.reshape(V.shape) * (-2 * order)).ravel(),
        )

    start = np.linalg.qr(rng.standard_normal((columns, axes))).Q
    return Case((S, np.diag(order)), [start], derivatives, constraint="orthonormal")


def entropy(rng, decades, columns, moments):
    A = np.vstack([np.ones(columns), features(rng, columns, moments - 1, decades)[0].T])
    target, cost = A @ rng.dirichlet(np.ones(columns)), rng.standard_normal(columns)

    def derivatives(x):
        return x @ (np.log(x) + cost), np.log(x) + 1 + cost, lambda v: v / x

    start = [np.full(columns, 1 / columns)]
    return Case((A, target, cost), start, derivatives, constraint=(A, target))


# Each model's data, and its small and large sizes.
MODELS = {
    "logistic": (partial(regression, "logistic"), (500, 10), (10_000, 100)),
    "Poisson": (partial(regression, "Poisson"), (300, 8), (20_000, 50)),
    "softmax": (softmax, (300, 6, 3), (2000, 40, 8)),
    "pseudo-Huber": (partial(regression, "pseudo-Huber"), (400, 12), (5000, 200)),
    "Cauchy": (partial(regression, "Cauchy"), (400, 8), (10_000, 60)),
    "factorisation": (partial(low_rank, 1), (40, 30, 3), (600, 400, 10)),
    "completion": (partial(low_rank, 0.5), (40, 30, 3), (300, 200, 6)),
    "Gaussian process": (gaussian_process, (40,), (400,)),
    "precision": (precision, (6,), (60,)),
    "principal axes": (principal_axes, (20, 3), (400, 5)),
    "entropy": (entropy, (40, 4), (2000, 15)),
}
