"""Scalar symbols, arithmetic and functions, which serve entrywise functions too."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S
from sympy.codegen.cfunctions import expm1, log1p
from sympy.core.function import Application, AppliedUndef

from derivations.operators import arrays, build, record
from derivations.operators.algebra import tidy_power
from derivations.operators.arrays import Value
from derivations.operators.build import UnsupportedError, add, is_matrix, mul
from derivations.operators.complexes import is_complex_word
from derivations.operators.families import ScalarProduct, ScalarSum
from derivations.operators.record import Adjoints, Missing, Operator, from_operands, mp

_LARGEST_EXACT = 2**53


class Softplus(sp.Function):
    """log(1 + exp(x))."""


class Logistic(sp.Function):
    """1 / (1 + exp(-x))."""


class SechSquared(sp.Function):
    """1 / cosh(x)**2."""


def tidy_scalar(node: sp.Basic, visit: Any) -> sp.Basic:
    """The `tidy` rule of a function of scalars, for which a 1x1 matrix stands for its entry."""
    if node.is_commutative is False and all(arg.is_commutative for arg in node.args):
        raise UnsupportedError(f"{node} does not commute: declare it as a MatrixSymbol")
    if node.is_Atom and (node.is_extended_real is False or is_complex_word(node)):
        _COMPLEX(node)

    def operand(arg: sp.Basic) -> sp.Basic:
        if is_matrix(arg) and arg.shape != (1, 1):
            raise UnsupportedError(
                f"{node} is ambiguous: write .applyfunc(f) for an entrywise function, "
                "or expm for the matrix exponential"
            )
        return build.scalar(visit(arg))

    if isinstance(node, sp.Abs):
        return build.absolute(operand(node.args[0]))
    return record.unchanged(node, operand)


def of_scalars(function: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    """The `value` rule of a function of scalars, for which a 1x1 matrix stands for its entry."""
    return lambda node, at: function(*(np.asarray(at.operand(x)).item() for x in node.args))


def _number(number: Expr, _: Any) -> Value:
    if number.is_Integer and abs(number) < _LARGEST_EXACT:
        return arrays.literal(number)
    if number.is_finite and number != 0 and not 1e-300 < abs(number) < 1e300:
        mantissa, exponent = mp.frexp(number.evalf(17))
        return arrays.entrywise(
            "np.ldexp({}, {})", arrays.literal(float(mantissa)), arrays.literal(exponent)
        )
    return arrays.literal(repr(float(number)).replace("inf", "np.inf").replace("nan", "np.nan"))


def _sum_code(total: sp.Add, lower: Any) -> Value:
    terms = ((term.as_coeff_Mul()[0].is_negative, term) for term in total.args)
    return arrays.total([(minus, lower(-term if minus else term)) for minus, term in terms])


def _tidy_product(*factors: Expr) -> Expr:
    return mul(*(build.scalar(x) if getattr(x, "shape", 0) == (1, 1) else x for x in factors))


def _by_cosh(product: Expr) -> Expr:
    """Use logistic(x) logistic(-x) = sech(x/2)**2 / 4, which NumPy computes many times faster."""
    powers = dict(f.as_base_exp() for f in sp.Mul.make_args(product))
    for base, exponent in powers.items():
        if isinstance(base, Logistic) and exponent.is_Integer and exponent > 0:
            other = Logistic(-base.args[0])
            if powers.get(other) == exponent:
                return product * (SechSquared(base.args[0] / 2) / (4 * base * other)) ** exponent
    return product


def _divides(factor: Expr) -> bool:
    return isinstance(factor, sp.Pow) and factor.exp.is_Number and factor.exp.is_negative


def _quotient(product: Expr, value: Callable[[Expr], Value]) -> Value:
    factors = sp.Mul.make_args(product)
    above = [value(factor) for factor in factors if not _divides(factor)]
    below = [value(factor.base**-factor.exp) for factor in factors if _divides(factor)]
    if not below:
        return arrays.times(*above)
    numerator = arrays.times(*[v for v in above if not arrays.is_masked(v)] or [arrays.literal(1)])
    return arrays.times(
        arrays.entrywise("{} / {}", numerator, arrays.times(*below)),
        *filter(arrays.is_masked, above),
    )


def _tidy_power(node: sp.Pow, visit: Any) -> Expr:
    if is_matrix(visit(node.base)):
        return tidy_power(*map(visit, node.args))
    return tidy_scalar(node, visit)


def _power_partials(node: sp.Pow, d: Any) -> Adjoints:
    if d.moves(node.base):
        yield node.base, node.exp * node.base ** (node.exp - 1)
    if d.moves(node.exp):
        yield node.exp, node * sp.log(node.base)


def _power_code(node: sp.Pow, lower: Any) -> Value:
    if _divides(node):
        return _quotient(node, lower)
    base = lower(node.base)
    if node.exp == S.Half:
        return arrays.entrywise("np.sqrt({})", base)
    if node.exp == 2 and base.code.template == "np.sqrt({})":
        return replace(base, code=base.code.children()[0])
    base = arrays.as_double(base) if node.is_number else base
    return arrays.entrywise("{} ** {}", base, lower(node.exp))


def _partials(node: Expr, d: Any) -> Adjoints:
    """The slopes of a function that SymPy knows. It sees only real symbols, never a matrix."""
    names = [arg if arg.is_Number else sp.Dummy(real=True) for arg in node.args]
    for name, arg in zip(names, node.args, strict=True):
        if d.moves(arg):
            partial = node.func(*names).diff(name)
            if partial.has(sp.Derivative):
                Missing("SymPy does not know its derivative")(node)
            yield arg, partial.xreplace(dict(zip(names, node.args, strict=True)))


def _log_partials(node: sp.log, d: Any) -> Adjoints:
    (x,) = node.args[0].args if isinstance(node.args[0], sp.Abs) else node.args
    # A long product may underflow, so its logarithm is differentiated as a sum of logarithms.
    for factor in sp.Mul.make_args(x):
        base, exponent = factor.as_base_exp()
        if isinstance(base, ScalarProduct) and not d.moves(exponent):
            x /= factor
            yield ScalarSum(sp.log(base.function, evaluate=False), *base.limits[0]), exponent
    yield x, 1 / x


def _unknown_partials(node: Expr, d: Any) -> Adjoints:
    """The slopes of an unknown function, or of its derivative at a point."""
    if isinstance(node, AppliedUndef):
        return [(x, node.fdiff(k + 1)) for k, x in enumerate(node.args) if d.moves(x)]
    inside = node.expr if isinstance(node, sp.Subs) else node
    if not isinstance(getattr(inside, "expr", None), AppliedUndef):
        Missing("it is no derivative of an unknown function")(node)
    places = dict(zip(node.variables, node.point, strict=True)) if inside is not node else {}
    names = [sp.Dummy() for _ in inside.expr.args]
    points = [x.xreplace(places) for x in inside.expr.args]
    generic = inside.xreplace(dict(zip(inside.expr.args, names, strict=True)))
    pairs = zip(names, points, strict=True)
    return [(x, sp.Subs(generic.diff(name), names, points)) for name, x in pairs if d.moves(x)]


def _function(kind: type, template: str, value: Any, partials: Any = _partials) -> Operator:
    code = from_operands(lambda *args: arrays.entrywise(template, *args))
    return record.by_partials(kind, tidy_scalar, partials, code, of_scalars(value))


def _softplus_code(node: Softplus, lower: Any) -> Value:
    # Three times faster than np.logaddexp, and as accurate.
    x = lower(node.args[0])
    return arrays.entrywise("np.maximum({}, 0) + np.log1p(np.exp(-np.abs({})))", x, x)


def _by_name(node: Application, at: Any) -> Any:
    known = getattr(sp, name := type(node).__name__, None) is type(node) and hasattr(mp, name)
    return of_scalars(getattr(mp, name))(node, at) if known else _OTHER(node)


_COMPLEX = Missing("it is complex, and formulas are read over the real numbers")
_OTHER = Missing("it is outside the vocabulary")
_LATE = Missing("it appears only after derivatives are taken")
_IN_NUMPY = "exp sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh sign floor"
_IN_SCIPY = "erf erfc gamma"
_SYMBOL = Missing("no value was given")
OPERATORS = [
    record.by_partials(sp.Basic, record.unchanged, _OTHER, _OTHER, _OTHER),
    record.by_partials(Application, tidy_scalar, _partials, _OTHER, _by_name),
    record.by_partials(AppliedUndef, tidy_scalar, _unknown_partials, _OTHER, _OTHER),
    *(
        record.by_partials(kind, lambda x, _: x, _unknown_partials, _OTHER, _OTHER)
        for kind in (sp.Derivative, sp.Subs)
    ),
    record.spelling(type(sp.zoo), _COMPLEX, _COMPLEX),
    # A symbol that is not an argument has to be a dimension.
    record.by_partials(sp.Symbol, tidy_scalar, _SYMBOL, lambda x, _: arrays.size_value(x), _SYMBOL),
    record.constant(sp.Rational, _number, lambda x, at: mp.mpf(x.p) / x.q),
    *(
        record.constant(kind, _number, lambda x, at: mp.mpf(x._to_mpmath(mp.prec)))
        for kind in (sp.Number, sp.NumberSymbol)
    ),
    record.by_partials(
        sp.Add,
        tidy=from_operands(add),
        partials=lambda x, d: [(term, S.One) for term in x.args if d.moves(term)],
        code=_sum_code,
        value=of_scalars(lambda *terms: mp.fsum(terms)),
    ),
    record.by_partials(
        sp.Mul,
        tidy=from_operands(_tidy_product),
        partials=lambda x, d: [
            (f, sp.Mul(*x.args[:k], *x.args[k + 1 :])) for k, f in enumerate(x.args) if d.moves(f)
        ],
        code=lambda x, lower: _quotient(_by_cosh(x), lower),
        value=of_scalars(lambda *factors: mp.fprod(factors)),
    ),
    record.by_partials(sp.Pow, _tidy_power, _power_partials, _power_code, of_scalars(mp.power)),
    *(_function(getattr(sp, f), f"np.{f}({{}})", getattr(mp, f)) for f in _IN_NUMPY.split()),
    *(
        _function(getattr(sp, f), f"scipy.special.{f}({{}})", getattr(mp, f))
        for f in _IN_SCIPY.split()
    ),
    _function(sp.log, "np.log({})", mp.log, _log_partials),
    _function(expm1, "np.expm1({})", mp.expm1),
    _function(log1p, "np.log1p({})", mp.log1p),
    _function(sp.Abs, "np.abs({})", abs),
    _function(sp.Heaviside, "np.heaviside({}, {})", lambda x, at_0: mp.mpf(x > 0) if x else at_0),
    _function(sp.atan2, "np.atan2({}, {})", mp.atan2),
    _function(sp.ceiling, "np.ceil({})", mp.ceil),
    _function(sp.loggamma, "scipy.special.gammaln({})", mp.loggamma),
    _function(sp.polygamma, "scipy.special.polygamma({}, {})", mp.polygamma),
    _function(sp.sech, "1 / np.cosh({})", mp.sech),
    # SymPy writes re(x) by itself, in Abs(exp(x)) for one.
    record.by_partials(
        sp.re, tidy_scalar, _partials, from_operands(lambda x: x), of_scalars(mp.re)
    ),
    _function(Logistic, "scipy.special.expit({})", mp.sigmoid, _LATE),
    # Past the clip the square underflows, and the run in wide numbers does not clip.
    _function(
        SechSquared, "(1 / np.cosh(np.clip({}, -700, 700))) ** 2", lambda x: mp.sech(x) ** 2, _LATE
    ),
    record.by_partials(
        Softplus, tidy_scalar, _LATE, _softplus_code, of_scalars(lambda x: mp.log1p(mp.exp(x)))
    ),
]
