"""A second run of generated code, in numbers whose exponents neither overflow nor underflow.

Everything below the imports is copied into the source of a function that may need it.
"""

import functools
import operator
import types
import warnings
from typing import Any

import numpy as np
import scipy

from derivations.codegen.precise import checked_sum, run_precisely


def with_wide_range(function: Any) -> Any:
    """Run in doubles, and run again in `Wide` numbers if a step leaves their range."""

    def is_finite(results: Any) -> bool:
        return all(np.isfinite(r).all() for r in (results if type(results) is tuple else [results]))

    watched = np.errstate(all="raise")(function)
    # These can give an infinity or a NaN without raising a flag.
    is_silent = {"einsum", "linalg", "lu_solve", "gamma", "nan"} & {*function.__code__.co_names}

    @functools.wraps(function)
    def guarded(*args: Any, **keywords: Any) -> Any:
        try:
            results = watched(*args, **keywords)
            if not is_silent or is_finite(results):
                return results
        except (ArithmeticError, np.linalg.LinAlgError):
            pass
        singular: list[Exception] = []
        shared = function.__globals__
        names: dict[str, Any] = {k: _Lifted(shared[k], singular) for k in shared if k[0] != "_"}
        lost: list[bool] = []
        names["checked_sum"] = functools.partial(checked_sum, lost=lost)
        with np.errstate(all="ignore"):
            results = _doubles(types.FunctionType(function.__code__, names)(*args, **keywords))
            if lost and (better := run_precisely(function, *args, **keywords)) is not None:
                results = better if is_finite(better) else results
        if not is_finite(results):
            if singular:
                raise singular[0]
            warnings.warn("a result is infinite or has no real value", RuntimeWarning, stacklevel=2)
        return results

    return guarded


class _Lifted:
    """A module or function that takes and returns `Wide` numbers in place of doubles."""

    def __init__(self, target: Any, singular: list[Exception]) -> None:
        self._target, self._singular = target, singular

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._target, name)
        return member if isinstance(member, float) else _Lifted(member, self._singular)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        try:
            return _applied(self._target, *args, **keywords)
        except np.linalg.LinAlgError as error:
            # It counts only if it reaches a result, since it may be in a branch that is not taken.
            self._singular.append(error)
            return args[-1] * np.nan


class Wide:
    """The array `mantissa * 2**exponent`."""

    __array_ufunc__ = None

    def __init__(self, mantissa: Any, exponent: Any = 0.0) -> None:
        self.mantissa = np.asarray(mantissa, float)
        self.shape, self.ndim = self.mantissa.shape, self.mantissa.ndim
        self.exponent, self.is_plain = np.broadcast_to(exponent, self.shape), not np.any(exponent)

    def __getitem__(self, index: Any) -> "Wide":
        return _rearranged(lambda array: array[index], self)

    def __getattr__(self, name: str) -> Any:
        member = operator.attrgetter(name)
        if name in ("T", "mT", "flat"):
            return _rearranged(member, self) if name != "flat" else self.ravel()
        return lambda *args: _rearranged(lambda array: member(array)(*args), self)

    def sum(self, axis: Any = None) -> "Wide":
        return _applied(np.sum, self, axis)


def _define_operators() -> None:
    def method(function: Any, step: int = 1) -> Any:
        return lambda *args: _applied(function, *args[::step])

    arithmetic = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide}
    for name, function in {**arithmetic, "pow": np.power, "matmul": np.matmul}.items():
        setattr(Wide, f"__{name}__", method(function))
        setattr(Wide, f"__r{name}__", method(function, -1))
    for name in ("neg", "abs", "lt", "le", "gt", "ge", "eq", "ne"):
        setattr(Wide, f"__{name}__", method(np.abs if name == "abs" else getattr(operator, name)))


def _applied(function: Any, *args: Any, **keywords: Any) -> Any:
    """One step: in doubles if it stays in their range, and else by its rule."""
    name = function.__name__
    rule = _RULES.get(name)
    operands = [x for arg in args for x in (arg if type(arg) is list else [arg])]
    if not rule or (name in _OF_ONE_MATRIX and any(getattr(x, "ndim", 0) > 2 for x in operands)):
        return _widened(function(*_doubles(args), **keywords))
    if name not in _NO_FLAGS and all(x.is_plain for x in operands if isinstance(x, Wide)):
        try:
            with np.errstate(all="raise"):
                result = function(*_doubles(args), **keywords)
            if np.isfinite(result).all():
                return _widened(result)
        except FloatingPointError:
            pass
    result = rule(*args, **keywords)
    if isinstance(result, Wide):
        mantissa, exponent = _parts(result)
        if np.all((abs(exponent) < 1000) | (mantissa == 0)):
            return Wide(_doubles(result))
    return result


def _widened(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_widened, value))
    return Wide(value) if getattr(value, "dtype", None) == np.float64 else value


def _doubles(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_doubles, value))
    if not isinstance(value, Wide):
        return value
    return (value.mantissa if value.is_plain else _shifted(value.mantissa, value.exponent))[()]


def _shifted(mantissa: Any, exponent: Any) -> Any:
    return np.asarray(np.ldexp(mantissa, np.clip(exponent, -4000, 4000).astype(np.int32)))


def _parts(x: Any) -> tuple[Any, Any]:
    """Mantissas near 1 and their exponents. Zero has the lowest exponent of all."""
    x = x if isinstance(x, Wide) else Wide(x)
    # A shift that is too small to change a huge exponent stays in the mantissa.
    exponent = np.where(np.isfinite(x.mantissa), x.exponent + np.frexp(x.mantissa)[1], 0)
    return _shifted(x.mantissa, x.exponent - exponent), np.where(x.mantissa == 0, -1e308, exponent)


def _rearranged(move: Any, *arrays: Any) -> Wide:
    """The result of a function that only moves entries about."""
    xs = [x if isinstance(x, Wide) else Wide(x) for x in arrays]
    plain = all(x.is_plain for x in xs)
    return Wide(move(*(x.mantissa for x in xs)), 0.0 if plain else move(*(x.exponent for x in xs)))


def _where(condition: Any, x: Any, y: Any) -> Wide:
    taken = _parts(condition)[0] != 0
    return _rearranged(lambda a, b: np.where(taken, a, b), x, y)


def _add(x: Any, y: Any) -> Wide:
    (a, i), (b, j) = _parts(x), _parts(y)
    top = np.maximum(i, j)
    return Wide(_shifted(a, i - top) + _shifted(b, j - top), top)


def _scaled(mantissa: Any, i: Any, j: Any) -> Wide:
    """`mantissa * 2**(i + j)`. What the sum loses to rounding goes into the mantissa."""
    lost = np.where(abs(i) > abs(j), i - (i + j) + j, j - (i + j) + i)
    return Wide(_shifted(mantissa, lost), i + j)


def _multiply(x: Any, y: Any, sign: int = 1) -> Wide:
    (a, i), (b, j) = _parts(x), _parts(y)
    return _scaled(a * b if sign > 0 else a / b, i, sign * j)


def _compare(relation: Any, x: Any, y: Any) -> Any:
    (a, i), (b, j) = _parts(x), _parts(y)
    return relation(_shifted(a, np.minimum(i - j, 0)), _shifted(b, np.minimum(j - i, 0)))


def _factored(x: Any, axis: Any) -> tuple[Any, Any]:
    """Doubles, and the largest exponent along an axis, which has been taken out of them."""
    mantissa, exponent = _parts(x)
    top = exponent.max(axis, keepdims=True, initial=-1e308)
    return _shifted(mantissa, exponent - top), top


def _sum(x: Wide, axis: Any) -> Wide:
    terms, top = _factored(x, axis)
    return Wide(terms.sum(axis), top.squeeze(axis))


def _matmul(x: Wide, y: Wide) -> Wide:
    A, B = x if x.ndim == 2 else x[None], y if y.ndim == 2 else y[:, None]
    (a, i), (b, j) = (
        (M.mantissa, np.zeros((1, 1))) if M.is_plain and not other.is_plain else _factored(M, axis)
        for M, other, axis in ((A, B, 1), (B, A, 0))
    )
    product = a @ b
    mantissa, exponent = _parts(_scaled(product, i, j))
    # Where the largest entries of a row and a column do not meet, the small ones count.
    for row in np.flatnonzero(((abs(product) < 1e-250) | np.isinf(product)).any(axis=1)):
        mantissa[row], exponent[row] = _parts(_sum(_multiply(A[row, :, None], B), 0))
    return Wide(mantissa, exponent).reshape(x.shape[:-1] + y.shape[1:])


def _einsum(subscripts: str, *operands: Any) -> Wide:
    inputs, kept = subscripts.split("->")
    x, y = (
        array.transpose(*map(axes.index, sorted(axes, key="brc".index)))[
            tuple(slice(None) if axis in axes else None for axis in "brc")
        ]
        for axes, array in zip(inputs.split(","), operands, strict=True)
    )
    return (x * y).sum(tuple(k for k, axis in enumerate("brc") if axis not in kept))


def _product(x: Wide, axis: int) -> Wide:
    mantissa, exponent = _parts(x)
    size, zero = np.log2(abs(mantissa)).sum(axis), (mantissa == 0).any(axis)
    whole = Wide(np.sign(mantissa).prod(axis), np.where(zero, 0, exponent.sum(axis)))
    return _multiply(whole, _power(2.0, np.where(zero, 0, size)))


def _exp(x: Any) -> Any:
    x = np.asarray(_doubles(x), float)
    # The remainder is exact, and the second term is what the double log(2) lacks.
    rest = np.fmod(x, np.log(2))
    count = np.round((x - rest) / np.log(2))
    rest = np.where(abs(x) < 1e15, rest - count * 2.3190468138462996e-17, 0)
    return _where(abs(x) < 1e307, Wide(np.exp(rest), count), np.exp(x))


def _log(x: Any) -> Any:
    mantissa, exponent = _parts(x)
    far = np.log(mantissa) + exponent * np.log(2)
    return Wide(np.where(abs(exponent) < 1000, np.log(_doubles(x)), far))


def _power(x: Any, y: Any) -> Wide:
    (mantissa, exponent), y = _parts(x), _doubles(y)
    (a, i), (b, j) = np.modf(exponent * y), np.modf(np.log2(abs(mantissa)) * y)
    regular = _scaled(np.sign(mantissa) ** y * np.exp2(a + b), i, j)
    return _where(np.isfinite(j), regular, np.power(_doubles(x), y))


def _near_linear(function: Any, far: Any = None) -> Any:
    """The rule of a function that is 0 at 0, with its form for where doubles overflow."""

    def rule(x: Any) -> Wide:
        value = function(_doubles(x))
        value = _where(np.isfinite(value), value, far(x)) if far else value
        return _where(abs(_doubles(x)) < 1e-100, _multiply(x, function(1e-100) / 1e-100), value)

    return rule


def _balanced(A: Wide) -> tuple[Any, Any, Any]:
    """M, i and j with A = 2**i * M * 2**j, where each row and column of M has an entry near 1."""
    rows = _factored(A, 1)[1]
    M, columns = _factored(Wide(A.mantissa, A.exponent - rows), 0)
    return M, rows, columns


def _determinant(A: Wide) -> Wide:
    M, rows, columns = _balanced(A)
    sign, logarithm = np.linalg.slogdet(M)
    return _multiply(_exp(logarithm), Wide(sign, rows.sum() + columns.sum()))


def _inverse(A: Wide) -> Any:
    M, rows, columns = _balanced(A)
    return Wide(np.linalg.inv(M), -(rows + columns).T)


def _matrix_power(A: Any, exponent: int) -> Wide:
    result, A = _widened(np.eye(A.shape[0])), _inverse(A) if exponent < 0 else A
    for digit in f"{abs(exponent):b}":
        result = result @ result @ A if digit == "1" else result @ result
    return result


def _expm(A: Wide) -> Wide:
    count = 2 ** max(0, int(np.frexp(abs(_doubles(A)).sum() / 256)[1]))
    return _matrix_power(Wide(scipy.linalg.expm(_doubles(A) / count)), count)


def _erfc(x: Any) -> Wide:
    x = _doubles(x)
    return _where(x > 20, _multiply(_exp(-x * x), scipy.special.erfcx(x)), scipy.special.erfc(x))


def _gamma(x: Any) -> Wide:
    return _multiply(_exp(scipy.special.gammaln(_doubles(x))), scipy.special.gammasgn(_doubles(x)))


def _signed_log(x: Wide) -> Any:
    size = _applied(np.abs, x)
    return types.SimpleNamespace(sign=_applied(np.sign, x), logabsdet=_log(size))


# These may leave the range of doubles without raising a flag, so their rules always apply.
_NO_FLAGS = {
    "clip",
    "einsum",
    "erfc",
    "expit",
    "expm",
    "gamma",
    "lu_factor",
    "lu_solve",
    "multi_dot",
}
# A stack of matrices goes through these in doubles.
_OF_ONE_MATRIX = {"matmul", "det", "slogdet", "inv", "solve", "matrix_power", "expm"}
_RULES: dict[str, Any] = {
    "add": _add,
    "subtract": lambda x, y: _add(x, _multiply(y, -1)),
    "multiply": _multiply,
    "divide": lambda x, y: _multiply(x, y, -1),
    "neg": lambda x: _multiply(x, -1),
    "absolute": lambda x: _multiply(x, np.sign(_parts(x)[0])),
    "sign": lambda x: Wide(np.sign(_parts(x)[0])),
    "ldexp": lambda mantissa, exponent: Wide(mantissa, float(exponent)),
    "power": _power,
    "sqrt": lambda x: _power(x, 0.5),
    "exp": _exp,
    "log": _log,
    "expm1": _near_linear(np.expm1, _exp),
    "log1p": _near_linear(np.log1p, lambda x: _log(_add(x, 1))),
    "sinh": _near_linear(np.sinh, lambda x: (_exp(x) - _exp(-x)) / 2),
    "arcsinh": _near_linear(np.asinh, lambda x: _log(x * x * 4) * _applied(np.sign, x) / 2),
    "cosh": lambda x: (_exp(x) + _exp(-x)) / 2,
    "expit": lambda x: 1 / (1 + _exp(-x)),
    "erf": _near_linear(lambda x: scipy.special.erf(x)),
    "erfc": _erfc,
    "gamma": _gamma,
    **{f: _near_linear(getattr(np, f)) for f in ("sin", "tan", "tanh", "arcsin", "arctan")},
    **{
        f: functools.partial(_compare, getattr(operator, f))
        for f in ("lt", "le", "gt", "ge", "eq", "ne")
    },
    "maximum": lambda x, y: _where(_compare(operator.lt, x, y) | (y != y), y, x),
    "minimum": lambda x, y: _where(_compare(operator.gt, x, y) | (y != y), y, x),
    "clip": lambda x, low, high: x,
    "where": _where,
    "array": lambda entries, _: _rearranged(lambda *xs: np.array(xs), *entries),
    "concatenate": lambda parts, axis: _rearranged(lambda *xs: np.concatenate(xs, axis), *parts),
    "full": lambda shape, x, _: _rearranged(lambda entries: np.full(shape, entries), x),
    "diag": lambda x: _rearranged(np.diag, x),
    "sum": _sum,
    "prod": _product,
    "matmul": _matmul,
    "multi_dot": lambda factors: functools.reduce(operator.matmul, factors),
    "einsum": _einsum,
    "det": _determinant,
    "slogdet": lambda A: _signed_log(_determinant(A)),
    "inv": _inverse,
    "solve": lambda A, B: _inverse(A) @ B,
    "lu_factor": lambda A: A,
    "lu_solve": lambda A, B, transposed=False: _applied(
        np.linalg.solve, A.T if transposed else A, B
    ),
    "matrix_power": _matrix_power,
    "expm": _expm,
}
_define_operators()
