"""The model, as a multiple of the one form that the solvers and their guarantees are built for.

Newton's method on the sphere, the test tau, the thresholds and `certify_fit` all rest on the form
`STANDARD`. A constant factor on a term of the model only rescales that form's data and settings,
so they all follow it. Any other change is refused here.
"""

from typing import NamedTuple

from sympy import Expr, Trace, sqrt

from derivations.contraction.model import (
    MODEL,
    F,
    Model,
    U,
    V,
    W,
    X,
    Y,
    b,
    beta,
    epsilon,
    kappa,
    ones,
    theta_V,
    theta_W,
)  # fmt: skip
from derivations.factors import constant_factors

_ERROR, _RIDGE = Trace(epsilon.T * epsilon) / 2, Trace(V.T * V) / 2
_PENALTY = (1 - sqrt(1 - theta_W**2 * Trace(W.T * W))) / theta_W

STANDARD = Model(
    loss=_ERROR + kappa * _PENALTY + theta_V * _RIDGE,
    prediction=U * beta + epsilon - Y,
    state=U - X * V - ones * b.T - F(U) * W,
)


class StandardForm(NamedTuple):
    """The model is `loss_scale` times `STANDARD`, with these settings and factors on the data."""

    loss_scale: Expr
    ridge: Expr
    penalty: Expr
    on_X: Expr
    on_b: Expr
    on_beta: Expr


def standard_form(model: Model = MODEL) -> StandardForm:
    """Read the model's constant factors, or raise `UnsupportedModel` with the term at fault."""
    settings = {theta_W, theta_V, kappa}
    error, ridge, penalty = constant_factors(
        "the loss", model.loss, [_ERROR, _RIDGE, _PENALTY], settings, positive=True
    )
    state, on_X, on_b = constant_factors(
        "the state equation", model.state, [U - F(U) * W, -X * V, -ones * b.T], settings
    )
    errors, on_beta = constant_factors(
        "the prediction equation", model.prediction, [epsilon - Y, U * beta], settings
    )
    return StandardForm(
        error, ridge / error, penalty / error, on_X / state, on_b / state, on_beta / errors
    )
