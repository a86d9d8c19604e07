"""The slides' setting and their recurring formulas, as printed.

A claim about paths holds for smooth weights. An integral from 0 is a path too: it starts at zero,
and its derivative is the integrand.
"""

from collections.abc import Callable
from dataclasses import dataclass

from sympy import And, Expr, Identity, MatrixExpr, Symbol, Trace
from sympy.logic.boolalg import Boolean

from derivations import Path, Rate, expm
from derivations.linear_networks.model import A, C, R, Sigma, T, X, Y, Z, d, lam, t, xi
from derivations.linear_networks.weights import Phi
from derivations.operators.processes import Expectation
from verify import Claim, equal

I = Identity(d)
any_lam = Symbol("lambda", nonnegative=True)

DATA = [equal(Z, R * X(0) + xi), equal(Sigma, Expectation(X(0) * X(0).T))]
FORWARD = equal(Rate(X(t), t), A(t) * X(t))
HAMILTON = [FORWARD, equal(Rate(Y(t), t), -A(t).T * Y(t)), equal(Y(T), Z - X(T))]
TRANSITION = [equal(Rate(Phi(t), t), A(t) * Phi(t)), equal(Phi(0), I)]
FIRST_WEIGHTS = equal(A(0), C)
UNCORRELATED = equal(Expectation(xi * X(0).T), 0)
SMOOTH = "It is proved for smooth weights, where the slides allow any that are square-integrable."

pull = Expectation(Y(t) * X(t).T)
CRITICAL = equal(lam * A(t), pull)
CRITICAL_AT_ZERO = equal(pull, 0)


def error(time: Expr | int) -> MatrixExpr:
    """The final error, carried back to this depth and paired with the input."""
    return Expectation(Y(time) * X(0).T)


def squared(M: MatrixExpr) -> Expr:
    return Trace(M.T * M)


def mean_square(x: MatrixExpr) -> Expr:
    return Trace(Expectation(x.T * x))


def loss(output: MatrixExpr) -> Expr:
    return mean_square(output - Z) / 2


def excess_loss(F: MatrixExpr, R: MatrixExpr = R, Sigma: MatrixExpr = Sigma) -> Expr:
    """The loss of the network map F, less the share of the noise."""
    return Trace((F - R) * Sigma * (F - R).T) / 2


def weights(C: MatrixExpr = C) -> MatrixExpr:
    return expm(t * (C - C.T)) * C * expm(-t * (C - C.T))


def flow(C: MatrixExpr = C, time: Expr = T) -> MatrixExpr:
    return expm(time * (C - C.T)) * expm(time * C.T)


def data_term(
    C: MatrixExpr = C, R: MatrixExpr = R, Sigma: MatrixExpr = Sigma, T: Expr = T
) -> MatrixExpr:
    return expm(T * C) * expm(T * (C.T - C)) * (R - flow(C, T)) * Sigma


def characteristic(
    C: MatrixExpr = C, R: MatrixExpr = R, Sigma: MatrixExpr = Sigma, lam: Expr = lam, T: Expr = T
) -> Boolean:
    return equal(lam * C if lam != 0 else 0, data_term(C, R, Sigma, T))


def cost(
    C: MatrixExpr, R: MatrixExpr = R, Sigma: MatrixExpr = Sigma, lam: Expr = lam, T: Expr = T
) -> Expr:
    """J, less the share of the noise, for the weights that C gives. They all have C's norm."""
    return excess_loss(flow(C, T), R, Sigma) + lam * T * squared(C) / 2


def as_derived(
    label: str, name: str, printed: list[Expr], derived: Callable[[], list[Expr]]
) -> Claim:
    """The printed formulas are those that `derivations` works out from the cost and dynamics."""
    return Claim(
        None,
        lambda: And(*(equal(*pair) for pair in zip(printed, derived(), strict=True))),
        id=f"{label}-as-derived",
        step_of=label,
        name=f"{name}, derived",
        title="The printed formula, on the left, is the one that is derived from the model",
        note="The two sides print alike where they agree. Only that agreement is checked here.",
    )


@dataclass(frozen=True)
class Integral:
    """`Integral("u", f)(T)` is the integral of f from 0 to T, given its `definition`."""

    name: str
    integrand: Expr

    def __call__(self, time: Expr | int) -> Expr:
        return Trace(Path(self.name, 1, 1)(time))

    @property
    def slope(self) -> Expr:
        return Trace(Path(self.name, 1, 1)(t, 1))

    @property
    def definition(self) -> list[Boolean]:
        return [equal(self.slope, self.integrand), equal(self(0), 0)]
