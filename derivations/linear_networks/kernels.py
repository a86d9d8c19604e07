"""Linear networks: the characteristic equation, the cost and its variations, and training.

A critical point's weights obey a law that does not mention the depth, so any depth can serve as
the origin. The solver uses the middle, B = A(T/2), which halves every exponent. Kernels on its
inner loop take the exponentials `turn` and `stretch` as inputs, so that they are computed once.
"""

from sympy import Dummy, Expr, MatrixExpr, MatrixSymbol, Poly, exp, expand

from derivations.codegen import Kernel
from derivations.factors import constant_factors, require_equal
from derivations.linear_networks import variations
from derivations.linear_networks.characteristic import (
    UNCORRELATED,
    c,
    equation_in_F,
    r,
    scalar_equation,
    sigma,
    stationarity,
)
from derivations.linear_networks.hamilton import (
    backpropagation_update,
    hamiltons_equations,
    step_size,
)
from derivations.linear_networks.model import (
    A,
    B,
    C,
    F,
    M,
    P,
    Q,
    R,
    Sigma,
    T,
    X,
    Z,
    d,
    final_cost,
    lam,
    running_cost,
    t,
    target,
    velocity,
    x,
    xi,
    y,
    z,
)
from derivations.linear_networks.operations import factored, inverted, substituted
from derivations.linear_networks.variations import eta, eta_rate
from derivations.linear_networks.weights import flow, weights
from derivations.matrix.calculus import differential, gradient
from derivations.matrix.elimination import factor_right, partition
from derivations.matrix.normal_form import normal_form, terms
from derivations.matrix.tidy import tidy
from derivations.operators.build import add, inner, mul, split, transpose
from derivations.operators.exponential import MatrixExp

turn, stretch, cross = (MatrixSymbol(name, d, d) for name in ("turn", "stretch", "cross"))


def kernels() -> list[Kernel]:
    return [_regularisation(), *_depth(), *_middle(), *_costs(), *_scalar(), *_training()]


def _regularisation() -> Kernel:
    """Read the factors on the two costs, and refuse a model of any other form."""
    error = add(x, -z)
    (final,) = constant_factors("the final cost", final_cost, [inner(error, error) / 2], (), True)
    (running,) = constant_factors(
        "the running cost", running_cost, [lam * inner(B, B) / 2], (), True
    )
    require_equal("the velocity", velocity, mul(B, x))
    require_equal("the target", target, add(mul(R, X(0)), xi))
    return Kernel(
        "regularisation",
        "The curvature of the running cost, and its ratio to that of the final cost.",
        inputs=[lam],
        outputs={"curvature": running * lam, "ratio": running * lam / final},
    )


def _depth() -> list[Kernel]:
    signal, rest = partition(equation_in_F().value.rhs, lambda word, _: R in word)
    return [
        Kernel(
            "weights",
            "The weights at each depth t.",
            inputs=[C, t],
            outputs={"A": weights().value},
            per_row=[t],
        ),
        Kernel(
            "flow",
            "The map from X_0 to X_t, for each C.",
            inputs=[C, t],
            outputs={"Phi": flow().value},
            per_row=[C],
        ),
        Kernel(
            "characteristic_terms",
            "The characteristic equation, as regularisation = signal - fitted.",
            inputs=[C, F, R, Sigma, lam],
            outputs={
                "regularisation": equation_in_F().value.lhs,
                "signal": signal,
                "fitted": normal_form(-rest),
            },
        ),
    ]


def _middle() -> list[Kernel]:
    after = substituted(flow().value, {C: B, t: T / 2})
    before = inverted(substituted(flow().value, {C: B, t: -T / 2}))
    of_turn, of_stretch = (letter.args[0] for letter in split(after)[1])
    names = {normal_form(of_turn): turn, normal_form(of_stretch): stretch}
    names[normal_form(transpose(of_turn))] = turn.T

    def named(expr: MatrixExpr) -> MatrixExpr:
        return tidy(expr.replace(MatrixExp, lambda exponent: names[normal_form(exponent)]))

    sides = stationarity().value
    lhs = sides.lhs.xreplace({A(t): B})
    gap = add(lhs, mul(-1, factored(substituted(sides.rhs, UNCORRELATED))))
    in_moments = factored(sides.rhs.xreplace({Q: add(cross, mul(-1, R, Sigma))}))
    return [
        Kernel(
            "half_exponents",
            "The logarithms of turn and stretch.",
            inputs=[B, T],
            outputs={"of_turn": of_turn, "of_stretch": of_stretch},
        ),
        Kernel(
            "half_flows",
            "The flows through the first half of the depth, the second half, and the whole.",
            inputs=[turn, stretch],
            outputs={"M": named(before), "P": named(after), "F": named(mul(after, before))},
        ),
        Kernel(
            "middle_weights",
            "A(T/2) from A(0).",
            inputs=[C, turn],
            outputs={"B": named(substituted(weights().value, {C: B, t: T / 2})).xreplace({B: C})},
        ),
        Kernel(
            "first_weights",
            "A(0) from A(T/2).",
            inputs=[B, turn],
            outputs={"C": named(substituted(weights().value, {C: B, t: -T / 2}))},
        ),
        Kernel(
            "middle_gradient",
            "The gradient of the cost at T/2, which vanishes at a critical point.",
            inputs=[B, M, P, F, R, Sigma, lam],
            outputs={"G": gap},
        ),
        Kernel(
            "sample_gradient",
            "The same gradient, from the moments Sigma of X_0 X_0' and cross of Z X_0'.",
            inputs=[B, M, P, F, cross, Sigma, lam],
            outputs={"G": add(lhs, mul(-1, in_moments))},
        ),
        Kernel(
            "middle_stiffness",
            "That gradient changes by about lambda V + left V right, when B changes by V.",
            inputs=[M, P, Sigma, T],
            outputs=_stiffness(gap),
        ),
    ]


def _stiffness(gap: MatrixExpr) -> dict[str, MatrixExpr]:
    """The two sides of V in the change of the gap, were all of the depth at its middle."""
    V = MatrixSymbol("V", d, d)
    ((word, scale),) = terms(differential(gap, {F: mul(T, P, V, M)})).items()
    place = word.index(V)
    return {"left": mul(scale, *word[:place]), "right": mul(*word[place + 1 :])}


def _costs() -> list[Kernel]:
    def slopes(order: int) -> dict[str, Expr]:
        cost = variations.running_variation(order)
        return {"by_eta": gradient(cost, eta), "by_rate": gradient(cost, eta_rate)}

    def final_slope(order: int) -> MatrixExpr:
        slope = gradient(variations.final_variation(order), eta)
        return factored(slope.xreplace({Sigma.T: Sigma}))

    return [
        Kernel(
            "running_cost",
            "The regularisation per unit of depth, for each B.",
            inputs=[B, lam],
            outputs={"cost": running_cost},
            per_row=[B],
        ),
        Kernel(
            "loss",
            "The mean final cost, less that of the noise.",
            inputs=[F, R, Sigma],
            outputs={"loss": variations.loss()},
        ),
        Kernel(
            "deformed_weights",
            "The weights at each depth, after each state X becomes (I + eta) X.",
            inputs=[B, eta, eta_rate],
            outputs={"A": variations.deformed_weights()},
            per_row=[B, eta, eta_rate],
        ),
        Kernel(
            "deformed_map",
            "The network map, after the last state X becomes (I + eta) X.",
            inputs=[F, eta],
            outputs={"G": variations.deformed_map()},
        ),
        Kernel(
            "running_gradient",
            "The gradient of the running cost in a deformation and in its rate.",
            inputs=[B, lam],
            outputs=slopes(1),
            per_row=[B],
        ),
        Kernel(
            "running_curvature",
            "The Hessian of the running cost, applied to a deformation and its rate.",
            inputs=[B, eta, eta_rate, lam],
            outputs=slopes(2),
            per_row=[B, eta, eta_rate],
        ),
        Kernel(
            "final_gradient",
            "The gradient of the loss in the last deformation.",
            inputs=[F, R, Sigma],
            outputs={"G": final_slope(1)},
        ),
        Kernel(
            "final_stiffness",
            "The Hessian of the loss maps the last deformation eta to eta W.",
            inputs=[F, Sigma],
            outputs={
                "W": factor_right(transpose(final_slope(2)), eta.T)[0].xreplace({Sigma.T: Sigma})
            },
        ),
    ]


def _scalar() -> list[Kernel]:
    gap = scalar_equation().value.gap
    growth = Dummy(positive=True)
    slope = Poly(expand(gap.diff(c)).subs(exp(T * c), growth), growth)
    return [
        Kernel(
            "scalar_gradient",
            "The characteristic equation for d = 1, as a function that vanishes.",
            inputs=[c, r, sigma, lam, T],
            outputs={"G": gap},
        ),
        Kernel(
            "scalar_slope",
            "Its derivative in C is a polynomial in exp(T C), with these coefficients.",
            inputs=[r, sigma, lam, T],
            outputs={f"of_power_{k}": coefficient for (k,), coefficient in slope.all_terms()},
        ),
    ]


def _training() -> list[Kernel]:
    return [
        Kernel(
            "final_costate",
            "Where backward propagation starts, for the output x and the target z.",
            inputs=[x, z],
            outputs={"y": hamiltons_equations().value.terminal.xreplace({X(T): x, Z: z})},
        ),
        Kernel(
            "training_step",
            "Each layer's weights after one step, given the state x and the costate y there.",
            inputs=[B, x, y, lam, step_size],
            outputs={"A": backpropagation_update().value},
            per_row=[B, x, y],
        ),
    ]
