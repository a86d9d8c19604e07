"""The state equation (5), and its linearisation about a state, forwards and backwards."""

from typing import Any

import numpy as np
from sympy import Inverse, MatrixExpr, MatrixSymbol

from derivations.codegen import Kernel
from derivations.contraction import sensitivity as row
from derivations.contraction.model import (
    F,
    U,
    V,
    W,
    X,
    Y,
    b,
    beta,
    epsilon,
    kappa,
    m,
    mu,
    n,
    p,
    theta_V,
    theta_W,
)
from derivations.contraction.standard_form import STANDARD, standard_form
from derivations.matrix.calculus import differential, gradient
from derivations.matrix.elimination import partition, solve_linear
from derivations.matrix.normal_form import normal_form
from derivations.operators.build import inner, mul, transpose

F_U, slope, curvature, dU, drive, rhs = (
    MatrixSymbol(name, n, m) for name in ("F_U", "slope", "curvature", "dU", "drive", "rhs")
)
HELD_FIXED = {F(U): F_U, F.slope(U): slope, F.curvature(U): curvature}
TYPICAL_SIZES = {n: 10_000, p: 20, m: 8}

ERRORS = solve_linear(STANDARD.prediction, epsilon)
# The state equation's term of the Lagrangian (7).
STATE_TERM = inner(mu, STANDARD.state)


def kernels() -> list[Kernel]:
    recurrent, constant = partition(STANDARD.state, lambda word, _: any(w.has(U) for w in word))
    forward = differential(STANDARD.state, {U: dU})
    backward = gradient(STATE_TERM, U)
    g_u = row.row_derivatives().g_u
    return [
        kernel(
            "standard_form",
            "The settings and factors that make the model a multiple of the paper's.",
            [theta_W, theta_V, kappa],
            **standard_form()._asdict(),
        ),
        kernel("drive", "What the inputs add to the state.", [X, V, b], drive=-constant),
        kernel(
            "state_gap",
            "The amount by which U misses the state equation.",
            [U, F_U, W, drive],
            gap=recurrent - drive,
        ),
        kernel("prediction", "The network's output.", [U, beta], prediction=Y - ERRORS),
        _sweep("forward", forward, dU),
        _sweep("backward", backward, mu),
        Kernel(
            "row_inverse",
            "What solves the forward linearisation from the right, for rows with these slopes.",
            inputs=[row.slope, W],
            outputs={"inverse": Inverse(transpose(g_u))},
            draw=contracting,
        ),
        Kernel(
            "state_jacobian",
            "The derivative of each row's state equation in its state.",
            inputs=[row.slope, W],
            outputs={"g_u": g_u},
            per_row=[row.slope],
        ),
        _solve("forward", g_u),
        _solve("backward", transpose(g_u)),
    ]


def kernel(name: str, doc: str, inputs: list[Any], **outputs: Any) -> Kernel:
    """A kernel over all rows, which takes the activation and its derivatives as arrays."""
    formulas = {label: formula.xreplace(HELD_FIXED) for label, formula in outputs.items()}
    return Kernel(name, doc, inputs=inputs, outputs=formulas, sizes=TYPICAL_SIZES)


def contracting(values: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
    """Put W inside the unit ball and the slopes in [0, 1], as the model does."""
    return {
        "W": values["W"] / (1 + np.linalg.norm(values["W"])),
        "slope": rng.uniform(size=values["slope"].shape),
    }


def _sweep(way: str, operator: MatrixExpr, unknown: MatrixSymbol) -> Kernel:
    return kernel(
        f"{way}_sweep",
        f"One fixed-point step towards the solution of the {way} linearisation.",
        [unknown, rhs, slope, W],
        swept=normal_form(unknown + rhs - operator),
    )


def _solve(way: str, matrix: MatrixExpr) -> Kernel:
    row_rhs = MatrixSymbol("rhs", m, 1)
    return Kernel(
        f"{way}_solve",
        f"The solution of the {way} linearisation, row by row.",
        inputs=[row_rhs, row.slope, W],
        outputs={"solution": mul(Inverse(matrix), row_rhs)},
        per_row=[row_rhs, row.slope],
        sizes=TYPICAL_SIZES,
        draw=contracting,
    )
