"""The calibration model written out by hand, sharing no code with the solver or its kernels.

It judges the solver's results, and gives the peers their derivatives.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit


@dataclass(frozen=True)
class Case:
    """A problem, with the same names as the arguments of `calibrate`."""

    X: np.ndarray
    y: np.ndarray
    beta: np.ndarray
    b: np.ndarray
    theta_w: float = 1.2
    theta_v: float = 1.0
    activation: str = "softplus"
    alpha: float = 1.0
    penalty: str = "repaired"
    W_mask: np.ndarray | None = None
    V_mask: np.ndarray | None = None

    @property
    def kappa(self):
        return 0.5 if self.penalty == "printed" else 1.0

    @property
    def masks(self):
        p, m = self.X.shape[1], len(self.beta)
        return (
            np.ones((m, m), bool) if self.W_mask is None else self.W_mask,
            np.ones((p, m), bool) if self.V_mask is None else self.V_mask,
        )

    def activate(self, U):
        """The activation and its slope."""
        match self.activation:
            case "softplus":
                return np.logaddexp(0, self.alpha * U) / self.alpha, expit(self.alpha * U)
            case "tanh":
                return np.tanh(U), 1 - np.tanh(U) ** 2
            case "logistic":
                return expit(U), expit(U) * expit(-U)
        return U, np.ones_like(U)

    def state(self, W, V, U=None):
        """U, F(U) and the rows a = (I - D W)^-1 beta, by Newton's method from a guess at U."""
        drive = self.X @ V + self.b
        U = drive if U is None else U
        for _ in range(100):
            F, D = self.activate(U)
            jacobians = np.eye(len(W)) - D[:, :, None] * W
            gap = U - drive - F @ W
            if np.linalg.norm(gap) <= 1e-15 * (np.linalg.norm(U) + np.linalg.norm(F)):
                break
            U = U - np.linalg.solve(jacobians.mT, gap[..., None])[..., 0]
        return U, F, np.linalg.solve(jacobians, self.beta)

    def objective(self, W, V):
        e = self.y - self.state(W, V)[0] @ self.beta
        s = np.sqrt(max(0, 1 - self.theta_w**2 * np.sum(W**2)))
        return e @ e / 2 + self.theta_v * np.sum(V**2) / 2 + self.kappa * (1 - s) / self.theta_w

    def residual(self, W, V):
        """The residual that docs/calibration.md defines, over the free entries."""
        X, norm, (W_free, V_free) = self.X, np.linalg.norm, self.masks
        U, F, A = self.state(W, V)
        mu = (self.y - U @ self.beta)[:, None] * A
        G = F.T @ mu * W_free
        t = np.hypot(norm(G), self.kappa)
        terms = abs(X) @ abs(V) + abs(self.b) + abs(F) @ abs(W)
        M = 1e-5 * abs(A) * (abs(self.y) + np.sum(abs(A) * terms, axis=1))[:, None]
        V_gap = norm((self.theta_v * V - X.T @ mu) * V_free)
        r_V = V_gap and V_gap / (self.theta_v * norm(V) + norm(abs(X).T @ M * V_free))
        return max(r_V, norm(self.theta_w * t * W - G) / (t + norm(abs(F).T @ M * W_free)))


def section_4():
    x = np.linspace(-5, 5, 50)
    X, y = np.column_stack([np.ones(50), x]), x**3 + x**2 - 10 * x
    return Case(X, y, np.ones(3), np.arange(3.0), theta_v=0.05, alpha=0.05, penalty="printed")
