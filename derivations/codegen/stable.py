"""Rewrites of scalar formulas that would overflow or cancel if computed as written."""

from collections.abc import Callable
from functools import lru_cache

from sympy import (
    Abs,
    Add,
    Determinant,
    Dummy,
    Expr,
    Mul,
    Poly,
    Pow,
    Rational,
    S,
    cosh,
    erf,
    erfc,
    exp,
    expand,
    factor,
    gcd,
    log,
    sinh,
    tanh,
)
from sympy.codegen.cfunctions import expm1, log1p

from derivations.operators.algebra import DeterminantSign, LogAbsDeterminant
from derivations.operators.build import absolute, is_matrix
from derivations.operators.scalars import Logistic, Softplus

# Each as a multiple k of its argument x, and a rational function of exp(k x).
_BY_EXPONENTIAL: dict[type, tuple[int, Callable[[Expr], Expr]]] = {
    exp: (1, lambda t: t),
    expm1: (1, lambda t: t - 1),
    Logistic: (1, lambda t: t / (1 + t)),
    tanh: (2, lambda t: (t - 1) / (t + 1)),
    sinh: (1, lambda t: (t - 1 / t) / 2),
    cosh: (1, lambda t: (t + 1 / t) / 2),
}
# Larger sums take long to factor.
MAX_OPERATIONS, MAX_VARIABLES = 300, 5


def stabilised(expr: Expr) -> Expr:
    """An equal expression, given one whose parts are stabilised already."""
    match expr:
        case log():
            return _logarithm(expr.args[0])
        case Pow() if expr.exp.is_negative and (pair := _exponential_pair(expr.base)):
            first, ratio = pair
            return first**expr.exp * Logistic(-ratio) ** -expr.exp
        case Mul():
            return _absorb_exponentials(expr)
        case Add(args=(constant, term)) if constant.is_Number:
            if isinstance(rest := term / -constant, exp):
                return -constant * expm1(rest.args[0])
            if isinstance(rest, Logistic):
                return constant * Logistic(-rest.args[0])
            if isinstance(rest, erf) or isinstance(-rest, erf):
                return constant * erfc(
                    rest.args[0] if isinstance(rest, erf) else -(-rest).args[0], evaluate=False
                )
    return _without_cancellation(expr) if isinstance(expr, Add) else expr


def _without_cancellation(total: Add) -> Expr:
    """A sum of sigmoids as a product, if over one denominator nothing is left to cancel.

    So 1 - tanh(x)**2 is 4 logistic(2x) logistic(-2x).
    """
    powers: dict[Expr, dict[Expr, Expr]] = {}
    names: dict[Expr, Expr] = {}

    def rational(expr: Expr) -> Expr:
        if type(expr) in _BY_EXPONENTIAL:
            multiple, form = _BY_EXPONENTIAL[type(expr)]
            number, x = (multiple * expr.args[0]).as_content_primitive()
            number, x = (-number, -x) if x.could_extract_minus_sign() else (number, x)
            return form(powers.setdefault(x, {}).setdefault(number, Dummy(positive=True)))
        if isinstance(expr, Add | Mul) or (
            expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) < 9
        ):
            return expr.func(*map(rational, expr.args))
        return (
            Rational(expr) if expr.is_Float or expr.is_Rational else names.setdefault(expr, Dummy())
        )

    if _operations(total) > MAX_OPERATIONS:
        return total
    quotient, variables = rational(total), {}
    exponentials = [name for multiples in powers.values() for name in multiples.values()]
    divisors = (p.base for p in quotient.atoms(Pow) if p.exp < 0 and p.base.is_Add)
    if len(powers) + len(names) > MAX_VARIABLES or not any(d.has(*exponentials) for d in divisors):
        return total
    for x, multiples in powers.items():
        t, unit = Dummy(positive=True), gcd(list(multiples))
        if max(map(abs, multiples)) > 8 * abs(unit):
            return total
        variables[t] = abs(unit) * x
        quotient = quotient.xreplace({name: t ** (k / abs(unit)) for k, name in multiples.items()})
    if {term.is_positive for term in Add.make_args(quotient)} in ({True}, {False}):
        return total
    factors = [f.as_base_exp() for f in Mul.make_args(factor(quotient))]
    for base, _ in factors:
        signs = {term.could_extract_minus_sign() for term in Add.make_args(base)}
        if len(signs) > 1 and base + 1 not in variables:
            return total
    return _in_sigmoids(factors, variables).xreplace({name: x for x, name in names.items()})


@lru_cache(maxsize=4096)
def _operations(expr: Expr) -> int:
    """The size of the arithmetic at the top of an expression."""
    return 1 + (sum(map(_operations, expr.args)) if isinstance(expr, Add | Mul | Pow) else 0)


def _in_sigmoids(factors: list[tuple[Expr, Expr]], variables: dict[Expr, Expr]) -> Expr:
    """A product of powers of polynomials in exponentials, with bounded factors where it can."""
    (t, x), *others = variables.items()
    if others or not any(base == t + 1 and exponent < 0 for base, exponent in factors):
        values = {t: exp(x) for t, x in variables.items()}
        return Mul(*(stabilised(base.xreplace(values)) ** k for base, k in factors))
    # Each polynomial of degree d is divided by (1 + t)**d.
    up, down = Logistic(x), Logistic(-x)
    result = S.One
    for base, exponent in factors:
        degree = (polynomial := Poly(base, t)).degree()
        bounded = Add(*(c * up**k * down ** (degree - k) for (k,), c in polynomial.terms()))
        bounded = {t + 1: S.One, t - 1: tanh(x / 2)}.get(base, bounded)
        result *= bounded**exponent * down ** (-degree * exponent)
    return result


def _positive_log(term: Expr) -> Expr | None:
    """The logarithm of a product of exponentials and positive numbers."""
    factors = Mul.make_args(term)
    if all(isinstance(f, exp) or f.is_positive for f in factors):
        return Add(*(f.args[0] if isinstance(f, exp) else log(f) for f in factors))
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
    return any(isinstance(f, exp) for f in Mul.make_args(term))


def _logarithm(x: Expr) -> Expr:
    if pair := _exponential_pair(x):
        return _positive_log(pair[0]) + Softplus(pair[1])
    terms = Add.make_args(x)
    if len(terms) > 1 and S.One in terms:
        return log1p(x - 1)
    if isinstance(x, cosh):
        size = absolute(x.args[0])
        return size + Softplus(-2 * size) - log(2)
    # Take out each factor whose logarithm is in range even where the factor is not.
    logs, rest = [], []
    unsigned = isinstance(x, Abs)
    for base, exponent in (f.as_base_exp() for f in Mul.make_args(x.args[0] if unsigned else x)):
        if base is S.Exp1:
            logs.append(exponent)
        elif isinstance(base, Logistic):
            logs.append(-exponent * Softplus(-base.args[0]))
        elif isinstance(base, Determinant):
            logs.append(exponent * LogAbsDeterminant(base.arg))
            rest += [] if unsigned else [DeterminantSign(base.arg) ** exponent]
        else:
            rest.append(base**exponent)
    return Add(*logs, log(absolute(Mul(*rest)) if unsigned else Mul(*rest)))


def _absorb_exponentials(product: Expr) -> Expr:
    """Use exp(-x) logistic(x) = logistic(-x), since the left side can be inf * 0."""
    exponentials = [f for f in product.args if isinstance(f, exp)]
    for part in product.args if exponentials else ():
        base, power = part.as_base_exp()
        if isinstance(base, Logistic) and power.is_Integer:
            (x,) = base.args
            for count in range(1, power + 1):
                left = _constant(Add(*(e.args[0] for e in exponentials), count * x))
                if left is not None:
                    others = (f for f in product.args if f != part and f not in exponentials)
                    return Mul(*others, exp(left), Logistic(-x) ** count, base ** (power - count))
    return product


def _constant(expr: Expr) -> Expr | None:
    """The number that `expr` expands to, if there is one."""
    opaque = expr.find(lambda part: any(map(is_matrix, part.args)))
    expanded = expand(expr.xreplace({part: Dummy() for part in opaque}))
    return expanded if expanded.is_number else None
