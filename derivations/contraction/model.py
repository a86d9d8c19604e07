"""The statistical model (6), its constrained form (18), and their Lagrangians (7) and (19).

After an edit here, run `lemmacheck regenerate`. The solvers follow constant factors, as
`standard_form` explains. To derive the conditions of another loss, pass
`dataclasses.replace(MODEL, loss=...)` to the functions that take a `Model`.
"""

from dataclasses import dataclass

from sympy import Expr, MatrixExpr, MatrixSymbol, OneMatrix, Trace, sqrt, symbols

from derivations.operators.entrywise import GenericActivation
from derivations.operators.layout import vec

# Observations, inputs, neurons, free directions of V, and constraints on W.
n, p, m, q, h = symbols("n p m q h", integer=True, positive=True)

theta_W, theta_V = symbols("theta_W theta_V", positive=True)
# The scale of the penalty on W: (6) prints 1/2, and everything after (8) needs 1.
kappa = symbols("kappa", positive=True)

F = GenericActivation("F")

X = MatrixSymbol("X", n, p)
Y = MatrixSymbol("Y", n, 1)
beta = MatrixSymbol("beta", m, 1)
b = MatrixSymbol("b", m, 1)
ones = OneMatrix(n, 1)

W = MatrixSymbol("W", m, m)
V = MatrixSymbol("V", p, m)
U = MatrixSymbol("U", n, m)
epsilon = MatrixSymbol("epsilon", n, 1)

N = MatrixSymbol("N", p, q)
V_r = MatrixSymbol("V_r", q, m)
V_0 = MatrixSymbol("V_0", p, m)
R = MatrixSymbol("R", h, m**2)
r = MatrixSymbol("r", h, 1)

lam = MatrixSymbol("lambda", n, 1)
mu = MatrixSymbol("mu", n, m)
gamma = MatrixSymbol("gamma", h, 1)

squared_error = Trace(epsilon.T * epsilon) / 2
penalty = kappa / theta_W * (1 - sqrt(1 - theta_W**2 * Trace(W.T * W)))
ridge = theta_V / 2 * Trace(V.T * V)


@dataclass(frozen=True)
class Model:
    """Minimise `loss` where the prediction and state equations, written as gaps, are zero."""

    loss: Expr = squared_error + penalty + ridge
    prediction: MatrixExpr = U * beta + epsilon - Y
    state: MatrixExpr = U - X * V - ones * b.T - F(U) * W

    @property
    def lagrangian(self) -> Expr:
        """Equation (7)."""
        return self.loss + Trace(lam.T * self.prediction) + Trace(mu.T * self.state)

    @property
    def constrained_lagrangian(self) -> Expr:
        """Equation (19): V lies in an affine subspace, and R vec(W) = r."""
        return self.lagrangian.xreplace({V: N * V_r + V_0}) + Trace(gamma.T * (R * vec(W) - r))


MODEL = Model()
