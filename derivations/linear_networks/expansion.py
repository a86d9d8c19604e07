"""The solution C(lambda) near lambda = 0, for Sigma = I and a normal R = exp(L).

A normal logarithm L commutes with its transpose, and so does every matrix that is built from the
two. So each matrix and its transpose can be treated as a pair of scalars.
"""

from functools import cache

from sympy import Dummy, Expr, MatrixExpr, MatrixSymbol, Poly, exp, expand, powsimp, solve

from derivations.linear_networks.characteristic import characteristic_equation
from derivations.linear_networks.model import C, R, Sigma, T, d, lam
from derivations.linear_networks.operations import commuting
from derivations.matrix.steps import Derived, Step, equation
from derivations.operators.build import add, mul, power

L = MatrixSymbol("L", d, d)
_log, _log_transposed, _gram_inverse = Dummy("l"), Dummy("l'"), Dummy("g", positive=True)
_TRANSPOSE = {_log: _log_transposed, _log_transposed: _log}


@cache
def expansion(order: int = 1) -> Derived[MatrixExpr]:
    """C(lambda) up to the term in lambda**order, with L for the logarithm of R."""
    full = characteristic_equation()
    series = _log / T
    steps = [full.steps[-1], Step("At lambda = 0 the network fits R", _equation(series))]
    for k in range(1, order + 1):
        unknown, transposed = Dummy("a"), Dummy("a'")
        scalars = {
            C: series + unknown * lam**k,
            C.T: series.xreplace(_TRANSPOSE) + transposed * lam**k,
            R: exp(_log),
            Sigma: 1,
        }
        gap = commuting(full.value.gap, scalars)
        condition = powsimp(expand(gap.diff(lam, k).subs(lam, 0)))
        (coefficient,) = solve(_in_gram(condition), unknown)
        series += coefficient * lam**k
        steps.append(Step(f"Match the terms of order {k} in lambda", _equation(series)))
    return Derived(_as_matrix(series), tuple(steps))


def _in_gram(expr: Expr) -> Expr:
    """Write exp(L) exp(L'), which is R R', as one symbol."""
    return expr.subs(exp(_log + _log_transposed), 1 / _gram_inverse)


def _as_matrix(series: Expr) -> MatrixExpr:
    letters = (mul(R, R.T), L, L.T)
    monomials = Poly(series, _gram_inverse, _log, _log_transposed).terms()
    return add(*(mul(c, *map(power, letters, (-i, j, k))) for (i, j, k), c in monomials))


def _equation(series: Expr) -> Expr:
    return equation(C, _as_matrix(series))
