"""Models as users write them, each with data of any scale."""

import numpy as np
import sympy as sp

from derivations import Family, Problem, norm, sum_of
from verify import equal, positive_definite, symmetric

n, m, d, k, p, T = sp.symbols("n m d k p T", integer=True, positive=True)
i, z = sp.Symbol("i", integer=True), sp.Symbol("z", real=True)
lam, s, ell, noise = sp.symbols("lambda s ell noise", positive=True)
b = sp.Symbol("b", real=True)
M, ones, I = sp.MatrixSymbol, sp.OneMatrix, sp.Identity
X, y, w = M("X", n, d), M("y", n, 1), M("w", d, 1)
Y, W, seen = M("Y", n, m), M("W", d, m), M("seen", n, m)
U, V, C, D = M("U", n, k), M("V", m, k), M("C", p, m), M("D", p, k)
F, S, A, psi = M("F", d, k), M("S", d, d), M("A", d, d), M("psi", d, 1)
R, E, e = M("R", n, n), M("E", p, d), M("e", p, 1)
x, label, target = Family("x", d, 1), Family("label"), Family("target", m, 1)


def total(matrix):
    return sp.Trace(ones(1, matrix.rows) * matrix * ones(matrix.cols, 1))


def each(body, matrix):
    return matrix.applyfunc(sp.Lambda(z, body))


def gaussian(K):
    return sp.log(sp.Determinant(K)) + sp.Trace(y.T * K.I * y)


def arrays(seed=0, rows=40):
    """Data by name."""
    rng = np.random.default_rng(seed)
    normal = rng.standard_normal
    inputs = normal((rows, 4))
    outputs = inputs @ normal((4, 2)) @ normal((2, 5)) + normal((rows, 5)) / 2
    return {
        "X": inputs,
        "x": inputs,
        "y": np.sin(inputs[:, 0]) + normal(rows) / 3,
        "label": np.sign(inputs[:, 0] + normal(rows)),
        "Y": outputs,
        "target": np.eye(5)[(outputs + normal((rows, 5))).argmax(1)],
        "seen": 1.0 * (rng.random((rows, 5)) < 0.8),
        "C": normal((2, 5)),
        "D": normal((2, 2)),
        "E": normal((2, 4)),
        "e": normal(2),
        "A": np.cov(inputs.T) + 0.5,
        "R": ((inputs[:, :1] - inputs[:, 0]) ** 2),
        "lambda": 0.3,
        "k": 2,
    }


def fitted(problem, data=None):
    """The solver, and its arguments."""
    data = arrays() | (data or {})
    symbols = dict.fromkeys([*problem.data, *[k] * any(X.has(k) for X in problem.unknowns)])
    return problem.solver(symbols), [data[symbol.name] for symbol in symbols]


ridge, factors = lam * norm(w) ** 2, lam * (norm(U) ** 2 + norm(V) ** 2)
margin = sp.Trace(x[i].T * w) + b
scores = W.T * x[i]
covariance = F * F.T + sp.DiagMatrix(psi)
huber = sp.Piecewise((z**2 / 2, sp.Abs(z) <= 1), (sp.Abs(z) - sp.S.Half, True))
MODELS = {
    "ridge": lambda: Problem(norm(X * w + b * ones(n, 1) - y) ** 2 / n + ridge, [w, b]),
    "poisson": lambda: Problem(total(each(sp.exp(z), X * w)) - sp.Trace(y.T * X * w) + ridge, w),
    "logistic": lambda: Problem(
        sum_of(sp.log(1 + sp.exp(-label[i] * margin)), (i, 1, T)) / T + ridge, [w, b]
    ),
    "softmax": lambda: Problem(
        sum_of(sp.log(total(each(sp.exp(z), scores))) - sp.Trace(target[i].T * scores), (i, 1, T))
        + lam * norm(W) ** 2,
        [W],
    ),
    "huber": lambda: Problem(total(each(huber, X * w - y)), [w], [equal(E * w, e)]),
    "student": lambda: Problem(
        n * sp.log(s) + 2 * total(each(sp.log(1 + z**2 / s**2), X * w - y)), [w, s]
    ),
    "factorisation": lambda: Problem(
        norm(U * V.T - Y) ** 2 + factors, [U, V], subject_to=[equal(C * V, D)]
    ),
    "reduced rank": lambda: Problem(
        norm(X * F * V.T - Y) ** 2 + lam * norm(F) ** 2 + lam * norm(V) ** 2, [F, V]
    ),
    "completion": lambda: Problem(
        sp.Trace(seen.T * each(sp.sqrt(1 + z**2), U * V.T - Y)) + factors, [U, V]
    ),
    "precision": lambda: Problem(
        sp.Trace(A * S) - sp.log(sp.Determinant(S)) + lam * norm(S) ** 2, [S]
    ),
    "covariance": lambda: Problem(
        sp.log(sp.Determinant(S)) + sp.Trace(S.I * A), [S], positive_definite(S)
    ),
    "process": lambda: Problem(
        gaussian(s * each(sp.exp(-z / ell), R) + noise * I(n)), [s, ell, noise]
    ),
    "random effects": lambda: Problem(gaussian(s * X * X.T + noise * I(n)), [s, noise]),
    "factor analysis": lambda: Problem(
        sp.log(sp.Determinant(covariance)) + sp.Trace(covariance.I * A) + lam * norm(F) ** 2,
        [F, psi],
    ),
    "subspace": lambda: Problem(-sp.Trace(F.T * A * F), [F], [equal(F.T * F, I(k))]),
    "sphere": lambda: Problem(norm(X * w - y) ** 2, [w], [equal(w.T * w, 1)]),
    "nearest": lambda: Problem(norm(X * S - X * A) ** 2 + lam * norm(S) ** 2, [S], symmetric(S)),
}
