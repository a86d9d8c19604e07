"""A last run of generated code, in mpmath, where a logarithm or a divisor has lost its digits.

Everything below the imports is copied into the source of a function that may need it.
"""

import functools
import types
from typing import Any

import mpmath
import numpy as np


def checked_sum(
    a: Any, b: Any, *kept: Any, least: Any = 1e-6, lost: Any = None, **only: Any
) -> Any:
    """a + b, or else the value `kept`. If the sum nearly cancels, this raises or tells `lost`.

    With `if_huge` that counts only if a is huge, and with `if_tiny` only if `kept` is tiny.
    """
    result = kept[0] if kept else a + b
    if "if_huge" in only and not np.any(abs(a) > 0.1 / least):
        return result
    if "if_tiny" in only and not np.any((abs(result) < least) & (result != 0)):
        return result
    if np.any(abs(a + b if kept else result) < least * abs(a)):
        if lost is None:
            raise FloatingPointError
        lost.append(True)
    return result


def run_precisely(function: Any, *args: Any, **keywords: Any) -> Any:
    """The results with four times as many bits as cancel, or None if they are not real numbers."""
    mp = mpmath.mp.clone()
    for mp.prec in (256, 2048, 16384):
        lost: list[bool] = []
        names: dict[str, Any] = {k: _Precise(x, mp) for k, x in function.__globals__.items()}
        check = functools.partial(checked_sum, least=mp.eps**0.25, lost=lost)
        names |= {"__builtins__": function.__builtins__, "float": object, "checked_sum": check}
        try:
            results = types.FunctionType(function.__code__, names)(*args, **keywords)
            several = isinstance(results, tuple)
            doubles = [np.array(r, float)[()] for r in (results if several else [results])]
        except (ArithmeticError, TypeError, ValueError):
            if lost:
                continue
            return None
        if not lost or mp.prec == 16384:
            return tuple(doubles) if several else doubles[0]
    return None


class _Precise:
    """A module or function that takes and returns arrays of mpmath's numbers."""

    def __init__(self, target: Any, mp: Any) -> None:
        self._target, self._mp = target, mp

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._target, name)
        return member if isinstance(member, float) else _Precise(member, self._mp)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        name = self._target.__name__.replace("arc", "a")
        name = {"expit": "sigmoid", "gammaln": "loggamma"}.get(name, name)
        if isinstance(self._target, np.ufunc) and hasattr(self._mp, name):
            return np.frompyfunc(getattr(self._mp, name), len(args), 1)(*args)
        if name == "clip":
            return args[0]
        if name in ("solve", "inv", "det", "slogdet", "lu_factor", "lu_solve") or "expm" in name:
            args = tuple(x if isinstance(x, tuple) else np.array(x, float) for x in args)
        result = self._target(*args, **keywords)
        if getattr(result, "dtype", None) != np.float64:
            return result
        return np.asarray(np.frompyfunc(self._mp.mpf, 1, 1)(result), object)
