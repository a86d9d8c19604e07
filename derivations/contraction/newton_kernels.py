"""The loss on the sphere, its gradient, its Hessian and products with that Hessian.

The rows of A are the sensitivities of each prediction to its own state equation. The multiplier
that eliminates U is then mu = diag(epsilon) A.
"""

from dataclasses import replace

from sympy import Expr, Identity, MatrixSymbol, Symbol, symbols

from derivations.codegen import Kernel, RowSum
from derivations.contraction import sensitivity as row
from derivations.contraction.model import (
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
from derivations.contraction.standard_form import STANDARD
from derivations.contraction.state_kernels import (
    ERRORS,
    F_U,
    STATE_TERM,
    TYPICAL_SIZES,
    curvature,
    dU,
    kernel,
    slope,
)
from derivations.matrix.calculus import differential, gradient
from derivations.matrix.elimination import factor_right
from derivations.matrix.normal_form import terms
from derivations.matrix.tidy import tidy
from derivations.operators.build import add, diag, inner, mul, transpose

A, dmu = (MatrixSymbol(name, n, m) for name in ("A", "dmu"))
dV, dW = MatrixSymbol("dV", p, m), MatrixSymbol("dW", m, m)


def kernels() -> list[Kernel]:
    return [*_first_order(), _penalty_curvature(), *_hessians(), *_hessian_products()]


def _first_order() -> list[Kernel]:
    lagrangian = LIFTED_LOSS + STATE_TERM
    multiplier = mul(diag(gradient(STANDARD.loss, epsilon)), A)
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
    """The Hessian's terms, for boxes of the weights, so that fixed ones need not be computed.

    A box is some rows and some columns of V stacked on W. Its z holds those entries of (x, f).
    """
    d = row.row_derivatives()
    a, K = MatrixSymbol("a", m, 1), MatrixSymbol("K", m, m)
    # The Gauss-Newton term and T' l_uu T share their outer factors, so they are summed together.
    middle = add(mul(a, transpose(a)), mul(transpose(K), d.l_uu, K))
    g = d.g_weights.matrix

    i, j, i2, j2 = symbols("i j i2 j2", integer=True, positive=True)
    z, z2 = MatrixSymbol("z", i, 1), MatrixSymbol("z2", i2, 1)
    a_box, mu_box = MatrixSymbol("a", j, 1), MatrixSymbol("mu", j, 1)
    own, cross = MatrixSymbol("own", j, j2), MatrixSymbol("cross", i, j2)
    box, box2 = (replace(d.g_weights, before=one) for one in (z, z2))
    box_of_W = replace(d.l_uW, matrix=Identity(i), after=d.l_uW.after.xreplace({row.mu: mu_box}))
    sizes = TYPICAL_SIZES | {i: 28, i2: 28, j: 8, j2: 8}

    def by_row(name: str, doc: str, inputs: list[MatrixSymbol], **outputs: Expr) -> Kernel:
        per_row = [symbol for symbol in inputs if symbol != W]
        return Kernel(name, doc, inputs=inputs, outputs=outputs, per_row=per_row, sizes=sizes)

    return [
        by_row(
            "error_jacobian",
            "The Jacobian of the errors in a box, flattened row by row.",
            [z, a_box],
            J=replace(box, matrix=mul(transpose(a_box), g.xreplace({m: j}))).column(),
        ),
        by_row(
            "row_curvatures",
            "The factors of a row's Hessian that run over neurons, with K the inverse of g_u.",
            [a, K, row.slope, row.curvature, row.mu, W],
            own=tidy(mul(transpose(g), middle, g)),
            cross=tidy(mul(-1, transpose(d.l_uW.matrix), K, g)),
        ),
        by_row(
            "own_curvature",
            "The terms a a' and T' l_uu T of the Hessian, between two boxes.",
            [z, z2, own],
            H=RowSum(replace(box, matrix=Identity(j)).against(replace(box2, matrix=own))),
        ),
        by_row(
            "cross_curvature",
            "The term l_uW' T of the Hessian, between a box of W and another.",
            [mu_box, z2, cross],
            H=RowSum(box_of_W.against(replace(box2, matrix=cross))),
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
            rhs=-differential(STANDARD.state, {V: dV, W: dW}),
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
