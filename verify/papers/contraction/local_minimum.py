"""What makes a point a strict local minimum of the calibration problem, as statements."""

from dataclasses import dataclass

from sympy import (
    BlockMatrix,
    DiagMatrix,
    Expr,
    HadamardProduct,
    Identity,
    Inverse,
    KroneckerProduct,
    MatAdd,
    MatMul,
    MatrixExpr,
    MatrixSymbol,
    OneMatrix,
    Rational,
    Symbol,
    Trace,
    Transpose,
    ZeroMatrix,
    sqrt,
)
from sympy.logic.boolalg import Boolean

from derivations import spectral_norm, vec
from derivations.contraction.model import F, X, Y, b, beta, kappa, m, n, ones, p, theta_V, theta_W
from verify.relations import at_most, equal, less, positive_definite, slope_between

# 1 where a weight is free; and the values of the weights that are not.
free_W, fixed_W = (MatrixSymbol(name, m, m) for name in ("free_W", "fixed_W"))
free_V, fixed_V = (MatrixSymbol(name, p, m) for name in ("free_V", "fixed_V"))
# The permutation that takes vec(W) to vec(W').
K = MatrixSymbol("K", m**2, m**2)

# Under these, the state equation gives U as a smooth function of the weights.
STANDING = [less(1, theta_W), slope_between(F, 0, 1)]


@dataclass(frozen=True)
class Point:
    """Weights with their state U, multiplier mu, and s = sqrt(1 - theta_W^2 |W|^2).

    Minima lie so close to the edge of the ball that s has to be an unknown of its own.
    """

    W: MatrixSymbol
    V: MatrixSymbol
    U: MatrixSymbol
    mu: MatrixSymbol
    s: Symbol
    masked: bool = False

    @staticmethod
    def named(suffix: str = "", masked: bool = False) -> "Point":
        shapes = {"W": (m, m), "V": (p, m), "U": (n, m), "mu": (n, m)}
        W, V, U, mu = (MatrixSymbol(name + suffix, *shape) for name, shape in shapes.items())
        return Point(W, V, U, mu, Symbol(f"s{suffix}", positive=True), masked)

    @property
    def errors(self) -> MatrixExpr:
        return Y - self.U * beta

    @property
    def squared_error(self) -> Expr:
        return Trace(MatMul(Transpose(self.errors), self.errors))

    @property
    def objective(self) -> Expr:
        ridge = theta_V * Trace(self.V.T * self.V)
        return (self.squared_error + ridge) / 2 + kappa * (1 - self.s) / theta_W

    @property
    def k(self) -> Expr:
        """The penalty's gradient is k W."""
        return kappa * theta_W / self.s

    def feasible(self) -> list[Boolean]:
        """The equations that give U and s from the weights."""
        return [
            equal(self.U, X * self.V + ones * b.T + F(self.U) * self.W),
            equal(self.s**2 + theta_W**2 * Trace(self.W.T * self.W), 1),
        ]

    def consistent(self) -> list[Boolean]:
        """The equations that give U, s and the multiplier mu from the weights."""
        feedback = HadamardProduct(F.slope(self.U), self.mu * self.W.T)
        return [*self.feasible(), equal(self.mu, self.errors * beta.T + feedback)]

    def stationary(self) -> list[Boolean]:
        """The objective's gradient vanishes in each free weight."""
        W, V, U, mu = self.W, self.V, self.U, self.mu
        in_V, in_W = theta_V * V - X.T * mu, kappa * theta_W * W - self.s * F(U).T * mu
        if self.masked:
            in_V = _where(free_V, in_V, V - fixed_V)
            in_W = _where(free_W, in_W, W - fixed_W)
        return [equal(in_V, 0), equal(in_W, 0)]

    def sensitivity(self) -> MatrixExpr:
        """The derivative of vec(U) by the column (vec V; vec W)."""
        feedback = MatMul(KroneckerProduct(self.W.T, Identity(n)), _spread(F.slope(self.U)))
        direct = BlockMatrix([[_each_column(X), _each_column(F(self.U))]])
        return MatMul(Inverse(Identity(m * n) - feedback), direct)

    def hessian(self) -> MatrixExpr:
        """The objective's Hessian in (vec V; vec W): the Lagrangian's, along the state equation."""
        W, U, mu, S = self.W, self.U, self.mu, self.sensitivity()
        output = MatMul(KroneckerProduct(beta.T, Identity(n)), S)
        bending = _spread(HadamardProduct(F.curvature(U), mu * W.T))
        by_W = BlockMatrix([[ZeroMatrix(m * n, m * p), MatMul(_each_column(mu), K)]])
        sphere = self.k * (Identity(m**2) + theta_W**2 / self.s**2 * vec(W) * vec(W).T)
        penalties = BlockMatrix(
            [
                [theta_V * Identity(m * p), ZeroMatrix(m * p, m**2)],
                [ZeroMatrix(m**2, m * p), sphere],
            ]
        )
        form = MatAdd(
            MatMul(Transpose(output), output),
            MatMul(-1, Transpose(S), bending, S),
            MatMul(-2, Transpose(S), _spread(F.slope(U)), by_W),
            penalties,
        )
        return MatMul(Rational(1, 2), MatAdd(form, Transpose(form)))

    def curves_upward(self) -> Boolean:
        """The Hessian in the free weights is positive definite."""
        if not self.masked:
            return positive_definite(self.hessian())
        free = DiagMatrix(BlockMatrix([[vec(free_V)], [vec(free_W)]]))
        fixed = MatAdd(Identity(free.rows), MatMul(-1, free))
        return positive_definite(MatAdd(MatMul(free, self.hessian(), free), fixed))

    @property
    def scaled_inputs(self) -> MatrixExpr:
        return BlockMatrix([[X / sqrt(theta_V), F(self.U) / sqrt(self.k)]])

    @property
    def state_gain(self) -> Expr:
        """U moves by at most this many times sqrt(theta_V |dV|^2 + k |dW|^2)."""
        return theta_W / (theta_W - 1) * spectral_norm(self.scaled_inputs)

    def feedback_within(self, bound: Expr) -> Boolean:
        """No entry of mu W' is larger than the bound."""
        limit = bound * OneMatrix(n, m)
        return at_most(self.mu * self.W.T, limit) & at_most(-self.mu * self.W.T, limit)

    def tau(self, curvature: Expr, feedback: Expr) -> Expr:
        """The uniqueness test, given bounds on |F''| and on the entries of mu W'."""
        g = self.state_gain
        return curvature * feedback * g**2 + 2 * g * spectral_norm(self.mu) / sqrt(self.k)


def _where(mask: MatrixExpr, inside: MatrixExpr, outside: MatrixExpr) -> MatrixExpr:
    return HadamardProduct(mask, inside) + HadamardProduct(OneMatrix(*mask.shape) - mask, outside)


def _spread(M: MatrixExpr) -> MatrixExpr:
    """The matrix that takes vec(Z) to vec of the entrywise product of M and Z."""
    return DiagMatrix(vec(M))


def _each_column(M: MatrixExpr) -> MatrixExpr:
    """The matrix that takes vec(Z) to vec(M Z)."""
    return KroneckerProduct(Identity(m), M)
