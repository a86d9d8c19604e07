"""Rewrites of scalar formulas that would overflow or cancel if computed as written."""

from sympy import Abs, Add, Determinant, Dummy, Expr, Function, Mul, Pow, S, cosh, exp, expand, log
from sympy.codegen.cfunctions import expm1, log1p

from derivations.matrix.build import absolute, is_matrix


class Softplus(Function):
    """log(1 + exp(x))."""


class Logistic(Function):
    """1 / (1 + exp(-x))."""


class OfDeterminant(Expr):
    is_commutative = True
    is_number = False


class DeterminantSign(OfDeterminant):
    """sign(det(A))."""


class LogAbsDeterminant(OfDeterminant):
    """log|det(A)|."""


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
    return expr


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
    return any(isinstance(factor, exp) for factor in Mul.make_args(term))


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
    exponentials = [factor for factor in product.args if isinstance(factor, exp)]
    for factor in product.args if exponentials else ():
        base, power = factor.as_base_exp()
        if isinstance(base, Logistic) and power.is_Integer:
            (x,) = base.args
            for count in range(1, power + 1):
                left = _constant(Add(*(e.args[0] for e in exponentials), count * x))
                if left is not None:
                    others = (f for f in product.args if f != factor and f not in exponentials)
                    return Mul(*others, exp(left), Logistic(-x) ** count, base ** (power - count))
    return product


def _constant(expr: Expr) -> Expr | None:
    """The number that `expr` expands to, if there is one."""
    opaque = expr.find(lambda part: any(map(is_matrix, part.args)))
    expanded = expand(expr.xreplace({part: Dummy() for part in opaque}))
    return expanded if expanded.is_number else None
