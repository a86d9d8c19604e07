"""The loss on the sphere, its gradient, its Hessian and products with that Hessian.

The rows of A are the sensitivities of each prediction to its own state equation. The multiplier
that eliminates U is then mu = diag(epsilon) A.
"""

from sympy import Expr, Inverse, MatrixSymbol, Symbol, ZeroMatrix

from derivations.codegen import Kernel, RowSum
from derivations.contraction import sensitivity as row
from derivations.contraction.model import (
    MODEL,
    U,
    V,
    W,
    X,
    Y,
    beta,
    epsilon,
    kappa,
    m,
    mu,
    n,
    ones,
    p,
    theta_V,
    theta_W,
)
from derivations.contraction.sphere import LIFTED_LOSS, SPHERE, STABLE_LOSS, height, k
from derivations.contraction.state_kernels import (
    ERRORS,
    F_U,
    STATE_TERM,
    TYPICAL_SIZES,
    contracting,
    curvature,
    dU,
    kernel,
    slope,
)
from derivations.matrix.build import add, blocks, diag, inner, mul, transpose
from derivations.matrix.calculus import differential, gradient
from derivations.matrix.elimination import factor_right
from derivations.matrix.normal_form import terms

A, dmu = (MatrixSymbol(name, n, m) for name in ("A", "dmu"))
dV, dW = MatrixSymbol("dV", p, m), MatrixSymbol("dW", m, m)


def kernels() -> list[Kernel]:
    return [*_first_order(), _penalty_curvature(), *_hessians(), *_hessian_products()]


def _first_order() -> list[Kernel]:
    lagrangian = LIFTED_LOSS + STATE_TERM
    multiplier = mul(diag(gradient(MODEL.loss, epsilon)), A)
    # With the multiplier diag(epsilon) A, this term's derivatives are those of the squared error.
    weighted = STATE_TERM.xreplace({mu: mul(diag(epsilon), A)})
    return [
        kernel(
            "objective",
            "The loss at a point (W, height) of the sphere, and the errors.",
            [U, V, W, height, Y, beta, theta_W, theta_V, kappa],
            loss=STABLE_LOSS.xreplace({epsilon: ERRORS}),
            epsilon=ERRORS,
        ),
        kernel(
            "output_weights",
            "The right-hand side that makes A the solution of the backward linearisation.",
            [U, beta],
            rhs=-gradient(inner(ones, ERRORS), U),
        ),
        kernel(
            "gradient",
            "The multiplier, and the gradient of the lifted loss in V, W and the height.",
            [X, F_U, A, epsilon, V, theta_V, kappa],
            mu=multiplier,
            in_V=gradient(lagrangian, V).xreplace({mu: multiplier}),
            in_W=gradient(lagrangian, W).xreplace({mu: multiplier}),
            in_height=gradient(lagrangian, height).expand(),
        ),
        kernel(
            "error_change",
            "The Jacobian of the errors, times a step in the weights.",
            [X, F_U, A, dV, dW],
            change=gradient(differential(weighted, {V: dV, W: dW}), epsilon),
        ),
        kernel(
            "error_gradient",
            "The transposed Jacobian of the errors, times epsilon.",
            [X, F_U, A, epsilon],
            in_V=gradient(weighted, V),
            in_W=gradient(weighted, W),
        ),
    ]


def _penalty_curvature() -> Kernel:
    """The penalties and the sphere curve each block of variables by a multiple of the identity."""
    lagrangian = LIFTED_LOSS + k * SPHERE

    def multiple(variable: MatrixSymbol, step: MatrixSymbol) -> Expr:
        product = differential(gradient(lagrangian, variable), {variable: step})
        return terms(factor_right(product, step)[0])[()]

    return kernel(
        "penalty_curvature",
        "The diagonal Hessian of the penalties on the sphere, whose multiplier is k.",
        [theta_V, k],
        in_V=multiple(V, dV),
        in_W=multiple(W, dW),
        in_height=gradient(gradient(lagrangian, height), height),
    )


def _hessians() -> list[Kernel]:
    d = row.row_derivatives()
    a = MatrixSymbol("a", m, 1)
    K = Inverse(d.g_u)
    j = d.g_weights.times(transpose(a)).column()
    # The Gauss-Newton term and T' l_uu T share their outer factors, so they are summed together.
    middle = add(mul(a, transpose(a)), mul(transpose(K), d.l_uu, K))
    T = d.g_weights.times(mul(-1, K))
    coupling = blocks([[ZeroMatrix(p * m, (p + m) * m)], [RowSum(d.l_uW.against(T))]])
    outer = RowSum(d.g_weights.against(d.g_weights.times(middle)))
    per_row = [row.x, row.f, a, row.slope, row.curvature, row.mu]
    return [
        Kernel(
            "gauss_newton",
            "The part of the squared error's Hessian that remains when the errors are zero.",
            inputs=[row.x, row.f, a],
            outputs={"H": RowSum(mul(j, transpose(j)))},
            per_row=[row.x, row.f, a],
            sizes=TYPICAL_SIZES,
        ),
        Kernel(
            "hessian",
            "The Hessian of the squared error in (V, W), flattened row by row.",
            inputs=[*per_row, W],
            outputs={"H": add(outer, coupling, transpose(coupling))},
            per_row=per_row,
            sizes=TYPICAL_SIZES,
            draw=contracting,
        ),
    ]


def _hessian_products() -> list[Kernel]:
    """The rest of the Hessian times (dV, dW): differentiate each condition on the state's term."""
    moves: dict[Symbol, Expr] = {V: dV, W: dW, U: dU}
    return [
        kernel(
            "state_push",
            "The right-hand side that makes dU the solution of the forward linearisation.",
            [X, F_U, dV, dW],
            rhs=-differential(MODEL.state, {V: dV, W: dW}),
        ),
        kernel(
            "multiplier_push",
            "The right-hand side that makes dmu the solution of the backward linearisation.",
            [slope, curvature, mu, W, dU, dW],
            rhs=-differential(gradient(STATE_TERM, U), moves),
        ),
        kernel(
            "gradient_change",
            "The Hessian less its Gauss-Newton part, times the step that gave dU and dmu.",
            [X, F_U, slope, mu, dU, dmu],
            in_V=differential(gradient(STATE_TERM, V), moves | {mu: dmu}),
            in_W=differential(gradient(STATE_TERM, W), moves | {mu: dmu}),
        ),
    ]
