"""Lemmas 1 and 6: the recurrent weights W as a function of (U, mu)."""

from functools import cache

from sympy import MatAdd, MatMul, MatrixExpr, Symbol

from derivations.contraction.first_order import first_order_conditions
from derivations.contraction.model import MODEL, Model, W, gamma
from derivations.matrix.elimination import EliminationError, partition, solve_linear, solve_scale
from derivations.matrix.normal_form import from_terms, normal_form, terms
from derivations.matrix.steps import Derived, Step, equation

k = Symbol("k", positive=True)


@cache
def recurrent_weights(model: Model = MODEL, constrained: bool = False) -> Derived[MatrixExpr]:
    """Solve the condition in W as if its scale k were known, and then solve for k."""
    gaps = first_order_conditions(model, constrained).value
    summands = terms(gaps[W])
    if (W,) not in summands:
        raise EliminationError("the loss has no penalty on W, so its condition does not give W")
    scale = summands[W,]
    weights = solve_linear(from_terms(summands | {(W,): k}, W.shape), W)
    steps = [
        Step("The condition in W", equation(gaps[W])),
        Step("Name the scalar that multiplies W", equation(k, scale)),
        Step("Solve for W", equation(W, weights)),
    ]
    if constrained:
        multiplier = solve_linear(gaps[gamma].xreplace({W: weights}), gamma)
        weights = normal_form(weights.xreplace({gamma: multiplier}))
        steps += [
            Step("Substitute in the constraint and solve it", equation(gamma, multiplier)),
            Step("Eliminate the multiplier", equation(W, weights)),
        ]
    scaled, offset = partition(weights, lambda _, coefficient: coefficient.has(k))
    direction = normal_form(k * scaled)
    reciprocal = solve_scale(scale, W, direction, offset)
    solution = MatMul(reciprocal, direction)
    if not offset.is_ZeroMatrix:
        solution = MatAdd(solution, offset)
    steps += [
        Step("Take the norm of both sides and solve for the scale", equation(1 / k, reciprocal)),
        Step("Substitute the scale", equation(W, solution)),
    ]
    return Derived(solution, tuple(steps))
