"""The loss and the residual of a softplus network in mpmath, without any generated code."""

import mpmath
import numpy as np

precise = np.frompyfunc(mpmath.mpf, 1, 1)
exp, log1p = (np.frompyfunc(function, 1, 1) for function in (mpmath.exp, mpmath.log1p))


def norm(M):
    return mpmath.sqrt((M * M).sum())


def fixed_point(step, value):
    """Iterate a contraction until all but the last few digits have settled."""
    while norm((following := step(value)) - value) > 1000 * mpmath.eps * norm(value):
        value = following
    return following


def state(W, V, X, b, alpha):
    """U, F(U) and the slopes there."""
    drive = precise(X) @ V + precise(b)
    U = fixed_point(lambda U: drive + log1p(exp(alpha * U)) / alpha @ W, drive)
    return U, log1p(exp(alpha * U)) / alpha, 1 / (1 + exp(-alpha * U))


def loss(W, V, X, y, *, beta, b, theta_w, theta_v, alpha, kappa=1):
    U, _, _ = state(W, V, X, b, alpha)
    penalty = kappa * (1 - mpmath.sqrt(1 - (theta_w * norm(W)) ** 2)) / theta_w
    return norm(y - U @ beta) ** 2 / 2 + penalty + theta_v * norm(V) ** 2 / 2


@mpmath.workdps(50)
def residual(W, V, X, y, *, beta, b, theta_w, theta_v, alpha, kappa=1):
    W, V, X, y, beta, b = map(precise, (W, V, X, y, beta, b))
    U, F, slope = state(W, V, X, b, alpha)
    A = fixed_point(lambda A: beta + slope * (A @ W.T), np.tile(beta, (len(X), 1)))
    mu = (y - U @ beta)[:, None] * A
    G = F.T @ mu
    t = mpmath.hypot(norm(G), kappa)
    terms = abs(X) @ abs(V) + abs(b) + abs(F) @ abs(W)
    M = 1e-5 * abs(A) * (abs(y) + (abs(A) * terms).sum(axis=1))[:, None]
    in_V = norm(theta_v * V - X.T @ mu) / (theta_v * norm(V) + norm(abs(X).T @ M))
    in_W = norm(W * (theta_w * t) - G) / (t + norm(abs(F).T @ M))
    return max(in_V, in_W)
