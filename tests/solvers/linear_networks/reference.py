"""Random problems, and checks that share no code with the solver or its generated kernels."""

import numpy as np
from numpy.linalg import norm
from scipy.linalg import expm
from scipy.sparse.linalg import LinearOperator, eigsh

QUARTER_TURN = np.array([[0.0, -1.0], [1.0, 0.0]])
KINDS = (
    "positive determinant",
    "negative eigenvalues",
    "negative determinant",
    "singular R",
    "singular Sigma",
    "lam = 0",
    "lam = 0, singular Sigma",
)


def random_problem(kind, seed, largest=32):
    """R, Sigma and lam, with d up to `largest` and lam from 1e-4 to 100."""
    rng = np.random.default_rng([KINDS.index(kind), seed])
    d = int(rng.integers(1, largest + 1))
    R = rng.standard_normal((d, d)) * 10 ** rng.uniform(-0.5, 0.5) / np.sqrt(d)
    if kind == "negative eigenvalues":
        basis = np.linalg.qr(R)[0] + 0.3 * rng.standard_normal((d, d)) / np.sqrt(d)
        R = basis * -rng.uniform(0.2, 3, d) @ np.linalg.inv(basis)
    elif kind == "singular R":
        rank = rng.integers(d)
        R = R[:, :rank] @ rng.standard_normal((rank, d)) / np.sqrt(d)
    elif "singular" not in kind:
        R[0] *= np.sign(np.linalg.det(R)) * (-1 if kind == "negative determinant" else 1)
    samples = rng.integers(d) if "singular Sigma" in kind else rng.integers(d + 1, 3 * d + 1)
    X = rng.standard_normal((d, samples))
    lam = 0.0 if "lam = 0" in kind else 10 ** rng.uniform(-4, 2)
    return R, X @ X.T / max(samples, 1), lam


def network_map(C, T=1.0):
    return expm(T * (C - C.T)) @ expm(T * C.T)


def residual(C, R, Sigma, lam, T=1.0):
    F = network_map(C, T)
    gap = norm(lam * C - F.T @ (R - F) @ Sigma)
    return gap and gap / (lam * norm(C) + norm(F.T @ R @ Sigma) + norm(F.T @ F @ Sigma))


def is_minimiser(C, R, Sigma, lam):
    """For a critical point. The margin on the curvature is the error of `lowest_curvature`."""
    if lam:
        return lowest_curvature(C, Sigma, lam) > -3e-3
    return norm((network_map(C) - R) @ Sigma) <= 1e-8 * norm(R @ Sigma)


def lowest_curvature(C, Sigma, lam, cells=40):
    """The least eigenvalue of a scaled Hessian for T = 1, by finite elements and Lanczos.

    The states move by eta(t) X(t), with eta piecewise linear. The weights then move by
    V = d(eta)/dt + eta A - A eta, and twice the second-order change of the cost is
    lam * integral(|V|^2 - 2 <A, V eta>) + tr(eta F Sigma F' eta'), here divided by lam.
    """
    d = len(C)
    turn = expm((np.arange(cells)[:, None, None] + 0.5) / cells * (C - C.T))
    A, F = turn @ C @ turn.mT, network_map(C)
    stiffness, axes = np.linalg.eigh(F @ Sigma @ F.T / lam)
    stiffness = stiffness.clip(0)
    soften = axes * (1 / np.sqrt(1 + stiffness) - 1) @ axes.T
    final = axes * (stiffness / (1 + stiffness)) @ axes.T

    def hessian(x):
        x = x.reshape(cells, d, d)
        rate = x + x.mean(axis=0) @ soften
        eta = (rate.cumsum(axis=0) - rate / 2) / cells
        V = rate + eta @ A - A @ eta
        by_V = V - A @ eta.mT
        by_eta = by_V @ A.mT - A.mT @ by_V - V.mT @ A
        by_rate = by_V + (by_eta[::-1].cumsum(axis=0)[::-1] - by_eta / 2) / cells
        return (by_rate + by_rate.mean(axis=0) @ soften + x.mean(axis=0) @ final + x).ravel()

    # Lanczos has a relative tolerance, so the operator is shifted by the identity.
    size = cells * d * d
    shifted = LinearOperator((size, size), hessian, dtype=float)
    start = np.random.default_rng(0).standard_normal(size)
    return eigsh(shifted, 1, which="SA", v0=start, tol=3e-3, ncv=12)[0][0] - 1
