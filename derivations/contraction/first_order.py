"""The first-order conditions (8) and (20), and their reductions to two equations, (9) and (21)."""

from dataclasses import dataclass
from functools import cache

from sympy import MatrixExpr, MatrixSymbol

from derivations.contraction.model import MODEL, Model, U, V, V_r, W, epsilon, gamma, lam, mu
from derivations.matrix.calculus import gradient
from derivations.matrix.elimination import partition, solve_linear
from derivations.matrix.normal_form import normal_form
from derivations.matrix.steps import Derived, Step, equation

Gaps = dict[MatrixSymbol, MatrixExpr]


@dataclass(frozen=True)
class ReducedSystem:
    """What the conditions say about each unknown, with W standing for W(U, mu).

    `U` and `mu` are the right-hand sides of (9) or (21). The input weights `unknown` (V or V_r)
    equal `weights`, and `state` is U before they are eliminated.
    """

    U: MatrixExpr
    mu: MatrixExpr
    unknown: MatrixSymbol
    weights: MatrixExpr
    state: MatrixExpr


@cache
def first_order_conditions(model: Model = MODEL, constrained: bool = False) -> Derived[Gaps]:
    """The gradient of the Lagrangian in each variable, in the order of the lines of (8) or (20)."""
    if constrained:
        lagrangian, variables = model.constrained_lagrangian, [epsilon, W, V_r, mu, lam, U, gamma]
    else:
        lagrangian, variables = model.lagrangian, [epsilon, W, V, mu, lam, U]
    gaps = {variable: normal_form(gradient(lagrangian, variable)) for variable in variables}
    steps = [Step(f"Differentiate in {variable}", equation(gap)) for variable, gap in gaps.items()]
    return Derived(gaps, (Step("The Lagrangian", lagrangian), *steps))


@cache
def reduced_system(model: Model = MODEL, constrained: bool = False) -> Derived[ReducedSystem]:
    """Eliminate the errors, their multiplier and the input weights."""
    gaps = first_order_conditions(model, constrained).value
    unknown = V_r if constrained else V
    errors = solve_linear(gaps[lam], epsilon)
    multiplier = solve_linear(gaps[epsilon].xreplace({epsilon: errors}), lam)
    weights = solve_linear(gaps[unknown], unknown)
    state = _isolate(gaps[mu], U)
    system = ReducedSystem(
        U=normal_form(state.xreplace({unknown: weights})),
        mu=_isolate(gaps[U].xreplace({lam: multiplier}), mu),
        unknown=unknown,
        weights=weights,
        state=state,
    )
    steps = (
        Step("Solve the prediction equation for the errors", equation(epsilon, errors)),
        Step("Solve the errors' condition for its multiplier", equation(lam, multiplier)),
        Step(f"Solve the condition in {unknown}", equation(unknown, weights)),
        Step("Substitute in the state equation", equation(U, system.U)),
        Step("Substitute in the condition in U", equation(mu, system.mu)),
    )
    return Derived(system, steps)


def _isolate(gap: MatrixExpr, unknown: MatrixSymbol) -> MatrixExpr:
    """Write gap = 0 as unknown = ..., leaving the unknown's other occurrences on the right."""
    alone, rest = partition(gap, lambda word, _: word == (unknown,))
    isolated = MatrixSymbol(f"isolated {unknown}", *unknown.shape)
    return solve_linear(alone.xreplace({unknown: isolated}) + rest, isolated)
