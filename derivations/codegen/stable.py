"""Rewrites of scalar formulas that would overflow or cancel if computed as written."""

from collections.abc import Callable
from functools import lru_cache

import sympy as sp
from sympy import Add, Expr, Mul, S
from sympy.codegen.cfunctions import expm1, log1p

from derivations.operators.algebra import DeterminantSign, LogAbsDeterminant
from derivations.operators.build import absolute, indicator, is_matrix
from derivations.operators.scalars import Logistic, Softplus

# Each as a multiple k of its argument x, and a rational function of exp(k x).
_BY_EXPONENTIAL: dict[type, tuple[int, Callable[[Expr], Expr]]] = {
    sp.exp: (1, lambda t: t),
    expm1: (1, lambda t: t - 1),
    Logistic: (1, lambda t: t / (1 + t)),
    sp.tanh: (2, lambda t: (t - 1) / (t + 1)),
    sp.sinh: (1, lambda t: (t - 1 / t) / 2),
    sp.cosh: (1, lambda t: (t + 1 / t) / 2),
}
# Larger sums take long to factor.
MAX_OPERANDS = 16


def stabilised(expr: Expr) -> Expr:
    """An equal expression, given one whose parts are stabilised already."""
    match expr:
        case sp.log():
            return _logarithm(expr.args[0])
        case sp.Pow() if expr.exp.is_negative and (pair := _exponential_pair(expr.base)):
            first, ratio = pair
            return first**expr.exp * Logistic(-ratio) ** -expr.exp
        case Mul():
            return _absorb_exponentials(_at_zero_base(expr))
        case Add(args=(constant, term)) if constant.is_Number:
            if isinstance(rest := term / -constant, sp.exp):
                return -constant * expm1(rest.args[0])
            if isinstance(rest, Logistic):
                return constant * Logistic(-rest.args[0])
            for sign in (1, -1):
                if isinstance(sign * rest, sp.erf):
                    return constant * sp.erfc(sign * (sign * rest).args[0], evaluate=False)
    return _without_cancellation(expr) if isinstance(expr, Add) else expr


def _without_cancellation(total: Add) -> Expr:
    """A sum of sigmoids of one argument as a product, if over one denominator nothing cancels.

    So 1 - tanh(x)**2 is 4 logistic(2x) logistic(-2x).
    """
    found = {part: _exponent(part) for part in _factors(total) if type(part) in _BY_EXPONENTIAL}
    if len({x for _, x in found.values()}) != 1 or len(_factors(total)) > MAX_OPERANDS:
        return total
    t, unit = sp.Dummy(positive=True), abs(sp.gcd([k for k, _ in found.values()]))
    x = unit * next(iter(found.values()))[1]
    names = {p: sp.Dummy() for p in _factors(total) if p not in found and not p.is_Number}
    forms = {p: _BY_EXPONENTIAL[type(p)][1](t ** (k / unit)) for p, (k, _) in found.items()}
    quotient = total.xreplace(
        names | forms | {p: sp.Rational(p) for p in _factors(total) if p.is_Float}
    )
    powers = [p for p in quotient.atoms(sp.Pow) if p.has(t)]
    is_sigmoid = any(p.exp < 0 and p.base.is_Add for p in powers)
    one_sign = {term.is_positive for term in Add.make_args(quotient)} in ({True}, {False})
    if one_sign or not is_sigmoid or any(abs(p.exp) > 8 for p in powers):
        return total
    result, up, down = S.One, Logistic(x), Logistic(-x)
    for base, exponent in (f.as_base_exp() for f in Mul.make_args(sp.factor(quotient))):
        signs = {term.could_extract_minus_sign() for term in Add.make_args(base)}
        if len(signs) > 1 and base.has(t) and base != t - 1:
            return total
        # A polynomial of degree d is bounded once it is divided by (1 + t)**d.
        degree = (polynomial := sp.Poly(base, t)).degree()
        bounded = Add(*(c * up**k * down ** (degree - k) for (k,), c in polynomial.terms()))
        bounded = {t + 1: S.One, t - 1: sp.tanh(x / 2)}.get(base, bounded)
        result *= bounded**exponent * down ** (-degree * exponent)
    return result.xreplace({name: part for part, name in names.items()})


def _exponent(function: Expr) -> tuple[Expr, Expr]:
    """A rational k and an x with no sign in front, for a rational function of exp(k x)."""
    k, x = (_BY_EXPONENTIAL[type(function)][0] * function.args[0]).as_content_primitive()
    return (-k, -x) if x.could_extract_minus_sign() else (k, x)


@lru_cache(maxsize=4096)
def _factors(expr: Expr) -> frozenset[Expr]:
    """The parts of which `expr` is a rational function."""
    if isinstance(expr, Add | Mul) or (expr.is_Pow and expr.exp.is_Integer):
        return frozenset().union(*map(_factors, expr.args))
    return frozenset([expr])


def _positive_log(term: Expr) -> Expr | None:
    """The logarithm of a product of exponentials and positive numbers."""
    factors = Mul.make_args(term)
    if all(isinstance(f, sp.exp) or f.is_positive for f in factors):
        return Add(*(f.args[0] if isinstance(f, sp.exp) else sp.log(f) for f in factors))
    return None


def _exponential_pair(total: Expr) -> tuple[Expr, Expr] | None:
    """p and x with `total = p (1 + exp(x))`, where p is positive."""
    if not isinstance(total, Add) or len(total.args) != 2:
        return None
    first, second = sorted(total.args, key=_has_exponential)
    logs = _positive_log(first), _positive_log(second)
    if not _has_exponential(second) or logs[0] is None or logs[1] is None:
        return None
    return first, logs[1] - logs[0]


def _has_exponential(term: Expr) -> bool:
    return any(isinstance(f, sp.exp) for f in Mul.make_args(term))


def _logarithm(x: Expr) -> Expr:
    if pair := _exponential_pair(x):
        first, gap = _positive_log(pair[0]), pair[1]
        if _has_exponential(pair[0]):
            return sp.Max(first, first + gap, evaluate=False) + Softplus(-absolute(gap))
        return first + Softplus(gap)
    terms = Add.make_args(x)
    if len(terms) > 1 and S.One in terms:
        return log1p(x - 1)
    if isinstance(x, sp.cosh):
        size = absolute(x.args[0])
        return size + Softplus(-2 * size) - sp.log(2)
    # Take out each factor whose logarithm is in range even where the factor is not.
    logs, rest = [], []
    unsigned = isinstance(x, sp.Abs)
    for base, exponent in (f.as_base_exp() for f in Mul.make_args(x.args[0] if unsigned else x)):
        if base is S.Exp1:
            logs.append(exponent)
        elif isinstance(base, Logistic):
            logs.append(-exponent * Softplus(-base.args[0]))
        elif isinstance(base, sp.Determinant):
            logs.append(exponent * LogAbsDeterminant(base.arg))
            rest += [] if unsigned else [DeterminantSign(base.arg) ** exponent]
        else:
            rest.append(base**exponent)
    return Add(*logs, sp.log(absolute(Mul(*rest)) if unsigned else Mul(*rest)))


def _at_zero_base(product: Expr) -> Expr:
    """Take x**y log(x), the slope of x**y in y, for 0 where x**y is 0."""
    for f in product.args:
        varies = f.is_Pow and not (f.exp.is_Number or f.base.is_number)
        if varies and sp.log(f.base) in product.args:
            return product * indicator(sp.Ne(f, 0))
    return product


def _absorb_exponentials(product: Expr) -> Expr:
    """Use exp(-x) logistic(x) = logistic(-x), since the left side can be inf * 0."""
    exponentials = [f for f in product.args if isinstance(f, sp.exp)]
    for part in product.args if exponentials else ():
        base, power = part.as_base_exp()
        if isinstance(base, Logistic) and power.is_Integer:
            (x,) = base.args
            for count in range(1, power + 1):
                left = _constant(Add(*(e.args[0] for e in exponentials), count * x))
                if left is not None:
                    others = (f for f in product.args if f != part and f not in exponentials)
                    return Mul(
                        *others, sp.exp(left), Logistic(-x) ** count, base ** (power - count)
                    )
    return product


def _constant(expr: Expr) -> Expr | None:
    """The number that `expr` expands to, if there is one."""
    opaque = expr.find(lambda part: any(map(is_matrix, part.args)))
    expanded = sp.expand(expr.xreplace({part: sp.Dummy() for part in opaque}))
    return expanded if expanded.is_number else None
