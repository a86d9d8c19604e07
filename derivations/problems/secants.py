"""The weights of iteratively reweighted least squares, for a loss that is linear far from 0.

Such a loss has no curvature at its large residuals, so its Hessian says little about a long step.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from derivations.operators.build import depends_on, parts
from derivations.problems.statement import Statement

_LEVELLING = (sp.Piecewise, sp.Max, sp.Min, sp.Abs, sp.sign, sp.Heaviside, sp.tanh)


def with_secants(statement: Statement) -> Statement | None:
    """A statement whose second derivatives are the secants of its losses' slopes, if it has any."""
    slopes = {
        part: ElementwiseApplyFunction(_rising_by_secant(part.function), part.expr)
        for part in parts(sp.Tuple(*statement.gradients.values()))
        if isinstance(part, ElementwiseApplyFunction)
        and depends_on(part.expr, *statement.unknowns)
        and not depends_on(part.function.expr, *statement.unknowns)
        and _levels_off(part.function)
        and statement.is_linear(part.expr)
    }
    if not slopes or not all(map(statement.is_linear, statement.gaps)):
        return None
    changed = replace(statement)
    vars(changed)["gradients"] = {X: G.xreplace(slopes) for X, G in statement.gradients.items()}
    return changed


def _levels_off(slope: sp.Lambda) -> bool:
    is_quotient = (
        any(p.exp.is_negative and p.base.has(*slope.variables) for p in slope.expr.atoms(sp.Pow))
        and slope(0) == 0
    )
    return (is_quotient or slope.expr.has(*_LEVELLING)) and not slope(0).has(sp.nan, sp.zoo, sp.oo)


def _rising_by_secant(slope: sp.Lambda) -> sp.Lambda:
    """A function of which only the derivative is known: the slope's secant from 0."""

    class Rising(sp.Function):
        is_real = True

        def fdiff(self, argindex: int = 1) -> Expr:
            (z,) = self.args
            quotient = (slope(z) - slope(0)) / z
            if quotient.subs(z, 0).is_finite and not quotient.has(*_LEVELLING):
                return quotient
            return (slope(z) - slope(0)) * z / (z**2 + sp.Float(1e-200))

    return sp.Lambda(slope.variables, Rising(*slope.variables))
