"""Exact bounds on a function of one real variable.

This covers ratios of polynomials in u, or in one exponential of u, which include the derivatives of
softplus, tanh, the logistic function and the arctangent. For anything else it gives no bound.
"""

from sympy import (
    Dummy,
    Expr,
    Max,
    Poly,
    S,
    Symbol,
    cancel,
    exp,
    factor,
    fraction,
    ilcm,
    limit,
    oo,
)
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

MAX_DEGREE = 24


def exact_range(f: Expr, u: Symbol) -> tuple[Expr, Expr] | None:
    """The infimum and supremum of f over the real line.

    >>> u = Symbol("u", real=True)
    >>> exact_range(exp(u) / (1 + exp(u)) ** 2, u)
    (0, 1/4)
    """
    if not f.has(u):
        return f, f
    t = Dummy("t")
    ratio, first = _in_one_exponential(f, u, t), S.Zero
    if ratio is None:
        ratio, first = f.xreplace({u: t}), -oo
    if not ratio.is_rational_function(t):
        return None
    scale, ratio = factor(ratio).as_independent(t, as_Add=False)
    above, below = (Poly(part, t) for part in fraction(cancel(ratio)))
    rational = all(P.domain.is_ZZ or P.domain.is_QQ for P in (above, below))
    if not rational or scale.is_positive is None:
        return None
    if max(above.degree(), below.degree()) > MAX_DEGREE:
        return None
    if any(pole > first for pole in below.real_roots()):
        return -oo, oo
    turning = above.diff() * below - above * below.diff()
    values = [limit(ratio, t, first), limit(ratio, t, oo)]
    values += [ratio.subs(t, root) for root in turning.real_roots(radicals=False) if root > first]
    ends = [scale * extreme(values, key=_digits) for extreme in (min, max)]
    return (ends[0], ends[1]) if scale.is_positive else (ends[1], ends[0])


def largest_magnitude(f: Expr, u: Symbol) -> Expr:
    """The supremum of |f|, or infinity where we cannot find it."""
    bounds = exact_range(f, u)
    return oo if bounds is None else Max(-bounds[0].evalf(20), bounds[1].evalf(20))


def _digits(number: Expr) -> Expr:
    """What to compare algebraic numbers by, since SymPy's exact comparison takes seconds."""
    return number.evalf(40)


def _in_one_exponential(f: Expr, u: Symbol, t: Dummy) -> Expr | None:
    """f in terms of a t = exp(a u + c) that runs over all positive numbers."""
    f = f.replace(lambda part: isinstance(part, HyperbolicFunction), lambda part: part.rewrite(exp))
    powers = sorted((power for power in f.atoms(exp) if power.has(u)), key=str)
    if not powers or powers[0].exp.diff(u).has(u):
        return None
    multiples = [cancel(power.exp / powers[0].exp) for power in powers]
    if not all(multiple.is_Rational for multiple in multiples):
        return None
    steps = ilcm(1, *(multiple.q for multiple in multiples))
    if any(abs(steps * multiple) > MAX_DEGREE for multiple in multiples):
        return None
    f = f.xreplace({power: t ** (steps * k) for power, k in zip(powers, multiples, strict=True)})
    return None if f.has(u) else f
