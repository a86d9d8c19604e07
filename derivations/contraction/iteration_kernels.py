"""The paper's iteration: W(U, mu) of Lemmas 1 and 6, and the maps (10) and (23).

As printed, (10) inverts an observations-by-observations matrix. Eliminating U and mu in place of
V gives a Sylvester equation of the same kind in V, and so the same map with an inverse that is only
inputs by inputs, as in the Woodbury form. That equation is solved for the change from any earlier
V. This leaves the result alone, and makes rounding errors shrink as the iteration settles.
"""

from typing import Any

import numpy as np
from sympy import MatAdd, MatMul

from derivations.codegen import Kernel
from derivations.contraction.first_order import reduced_system
from derivations.contraction.model import (
    V_0,
    Model,
    N,
    R,
    U,
    W,
    X,
    Y,
    b,
    beta,
    h,
    kappa,
    m,
    mu,
    n,
    p,
    q,
    r,
    theta_V,
    theta_W,
)
from derivations.contraction.standard_form import STANDARD
from derivations.contraction.state_kernels import F_U, HELD_FIXED, slope
from derivations.contraction.sylvester import solve_sylvester, sylvester_form
from derivations.contraction.weights import recurrent_weights
from derivations.matrix.normal_form import normal_form

TYPICAL_SIZES = {n: 10_000, p: 20, q: 10, m: 8, h: 16}


def kernels(model: Model = STANDARD) -> list[Kernel]:
    """The free and the constrained form of each kernel."""
    return [build(model, flag) for build in (_weights, _partial_solution) for flag in (False, True)]


def _weights(model: Model, constrained: bool) -> Kernel:
    return Kernel(
        "constrained_recurrent_weights" if constrained else "recurrent_weights",
        f"W(U, mu) of Lemma {6 if constrained else 1}.",
        inputs=[F_U, mu, theta_W, kappa, *([R, r] if constrained else [])],
        outputs={"W": recurrent_weights(model, constrained).value.xreplace(HELD_FIXED)},
        sizes=TYPICAL_SIZES,
        draw=_feasible_constraint if constrained else None,
    )


def _partial_solution(model: Model, constrained: bool) -> Kernel:
    system = reduced_system(model, constrained).value
    V = system.unknown
    state, multiplier = (side.xreplace(HELD_FIXED) for side in (system.state, system.mu))
    image = system.weights.xreplace({mu: multiplier.xreplace({U: state})})
    left, _ = sylvester_form(normal_form(V - image), V, beta)
    V_B = MatAdd(V, solve_sylvester(left, beta, MatAdd(image, MatMul(-1, V))))
    U_B = state.xreplace({V: V_B})
    return Kernel(
        "constrained_partial_solution" if constrained else "partial_solution",
        f"The map ({23 if constrained else 10}) and its {V}, which is the same for any given {V}.",
        inputs=[F_U, slope, mu, W, V, X, Y, beta, b, theta_V, *([N, V_0] if constrained else [])],
        outputs={"U_B": U_B, "mu_B": multiplier.xreplace({U: U_B}), "V_B": V_B},
        sizes=TYPICAL_SIZES,
    )


def _feasible_constraint(values: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
    """Make R vec(W) = r pass through the ball on which the penalty is defined."""
    inside = rng.standard_normal(values["R"].shape[1])
    return {"r": values["R"] @ inside / (2 * values["theta_W"] * np.linalg.norm(inside))}
