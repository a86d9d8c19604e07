"""NumPy code for scalar arithmetic, which serves entrywise functions too."""

from collections.abc import Callable
from functools import reduce

import mpmath
from sympy import Add, Expr, Mul, Piecewise, Pow, S, re, true
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from derivations.codegen.arrays import (
    MASKED,
    Value,
    as_double,
    entrywise,
    is_masked,
    literal,
    times,
    total,
)
from derivations.codegen.stable import by_cosh
from derivations.matrix.build import UnsupportedError

_SAME_IN_NUMPY = (
    "exp expm1 log log1p sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh sign floor"
)
_SAME_IN_SCIPY = "erf erfc gamma"
_TEMPLATES = {
    **{name: f"np.{name}({{}})" for name in _SAME_IN_NUMPY.split()},
    **{name: f"scipy.special.{name}({{}})" for name in _SAME_IN_SCIPY.split()},
    "Abs": "np.abs({})",
    "Heaviside": "np.heaviside({}, {})",
    "Logistic": "scipy.special.expit({})",
    # Past the clip the square underflows, and the run in wide numbers does not clip.
    "SechSquared": "(1 / np.cosh(np.clip({}, -700, 700))) ** 2",
    "Not": "np.logical_not({})",
    "atan2": "np.atan2({}, {})",
    "ceiling": "np.ceil({})",
    "loggamma": "scipy.special.gammaln({})",
    "polygamma": "scipy.special.polygamma({}, {})",
    "sech": "1 / np.cosh({})",
}
_FOLDS = {"Max": "maximum", "Min": "minimum", "And": "logical_and", "Or": "logical_or"}
_LARGEST_EXACT = 2**53


def arithmetic(expr: Expr, value: Callable[[Expr], Value]) -> Value:
    """The code of one scalar operation, given a way to get the code of its arguments."""
    expr = by_cosh(expr) if expr.is_Mul else expr
    name = type(expr).__name__
    if expr.is_Atom and expr.is_number:
        return _number(expr)
    if isinstance(expr, re):
        return value(expr.args[0])
    if isinstance(expr, Add):
        signs = [term.as_coeff_Mul()[0].is_negative for term in expr.args]
        return total([(s, value(-t if s else t)) for s, t in zip(signs, expr.args, strict=True)])
    if isinstance(expr, Mul) or (isinstance(expr, Pow) and _divides(expr)):
        return _quotient(expr, value)
    if isinstance(expr, Pow):
        if expr.exp == S.Half:
            return entrywise("np.sqrt({})", value(expr.base))
        base = as_double(value(expr.base)) if expr.is_number else value(expr.base)
        return entrywise("{} ** {}", base, value(expr.exp))
    if isinstance(expr, Relational):
        return entrywise(f"{{}} {expr.rel_op} {{}}", *map(value, expr.args))
    if isinstance(expr, Piecewise):
        result = literal("np.nan")
        for branch, condition in reversed(expr.args):
            if condition is true:
                result = literal(float(branch)) if branch.is_Integer else value(branch)
            elif result.code.template == "0.0":
                result = entrywise(MASKED, value(condition), value(branch))
            else:
                result = entrywise(
                    "np.where({}, {}, {})[()]", value(condition), value(branch), result
                )
        return result
    if not isinstance(expr, AppliedUndef):
        if name == "Softplus":
            # Three times faster than np.logaddexp, and as accurate.
            template = "np.maximum({0}, 0) + np.log1p(np.exp(-np.abs({1})))"
            return entrywise(template, *[value(expr.args[0])] * 2)
        if name in _FOLDS:
            template = f"np.{_FOLDS[name]}({{}}, {{}})"
            return reduce(lambda a, b: entrywise(template, a, b), map(value, expr.args))
        if name in _TEMPLATES:
            return entrywise(_TEMPLATES[name], *map(value, expr.args))
    raise UnsupportedError(f"no rule generates code for {name}, in {expr}")


def _number(number: Expr) -> Value:
    if number.is_Integer and abs(number) < _LARGEST_EXACT:
        return literal(number)
    if number.is_finite and number != 0 and not 1e-300 < abs(number) < 1e300:
        mantissa, exponent = mpmath.frexp(number.evalf(17))
        return entrywise("np.ldexp({}, {})", literal(float(mantissa)), literal(exponent))
    return literal(repr(float(number)).replace("inf", "np.inf").replace("nan", "np.nan"))


def _divides(factor: Expr) -> bool:
    return isinstance(factor, Pow) and factor.exp.is_Number and factor.exp.is_negative


def _quotient(product: Expr, value: Callable[[Expr], Value]) -> Value:
    factors = Mul.make_args(product)
    above = [value(factor) for factor in factors if not _divides(factor)]
    below = [value(factor.base**-factor.exp) for factor in factors if _divides(factor)]
    if not below:
        return times(*above)
    numerator = times(*[v for v in above if not is_masked(v)] or [literal(1)])
    return times(entrywise("{} / {}", numerator, times(*below)), *filter(is_masked, above))
