"""Turning arguments into checked numbers and arrays. Each error names its argument."""

import math
from collections.abc import Collection, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solvers.arrays import Array

# Past this, the squares in the loss and its derivatives overflow.
LARGEST = 1e30


def array(name: str, value: Any, largest: float = LARGEST) -> Array:
    """A copy of `value` in double precision, with real and finite entries."""
    if value is None:
        raise ValueError(f"{name} needs a value, and is None")
    if isinstance(value, Mapping):
        raise ValueError(f"{name} must be an array or a data frame, and is a mapping")
    try:
        if np.ma.is_masked(value):
            raise TypeError("it has masked entries")
        given = np.asarray(value)
        if given.dtype.kind in "cO":
            given = given.astype(complex)
            if np.nan_to_num(given.imag).any():
                raise TypeError("it has a complex entry")
        elif given.dtype.kind not in "biuf":
            raise TypeError(f"its entries have type {given.dtype}")
        numbers = np.array(given.real, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a dense array of real numbers ({error})") from error
    if not -largest <= numbers.min(initial=0) <= numbers.max(initial=0) <= largest:
        if np.isfinite(numbers).all():
            raise ValueError(f"{name} has entries beyond {largest:g}; rescale it")
        raise ValueError(f"{name} must be finite, and contains NaN, None or infinity")
    return numbers


def vector(name: str, value: Any, size: int | None = None, per: str = "") -> Array:
    """A number, a list, a row or a column, as a one-dimensional array."""
    numbers = array(name, value)
    if numbers.ndim > 2 or (numbers.ndim == 2 and 1 not in numbers.shape):
        raise ValueError(f"{name} must be a vector, and has shape {numbers.shape}")
    if size is not None and numbers.size != size:
        raise ValueError(f"{name} needs one entry per {per} ({size}), and has {numbers.size}")
    return numbers.ravel()


def matrix(name: str, value: Any, shape: tuple[int, int]) -> Array:
    """A matrix of this shape. A flat list will do for a single row or column."""
    numbers = array(name, value)
    if numbers.ndim < 2 and 1 in shape and numbers.size == math.prod(shape):
        return numbers.reshape(shape)
    if numbers.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, and has shape {numbers.shape}")
    return numbers


def table(name: str, value: Any) -> Array:
    """A matrix of any shape. A flat list is one column."""
    numbers = array(name, value)
    if numbers.ndim not in (1, 2):
        raise ValueError(f"{name} must have rows and columns, and has shape {numbers.shape}")
    return numbers[:, None] if numbers.ndim == 1 else numbers


def filled(value: Any, shape: int | tuple[int, ...]) -> Any:
    """One number stands for an array that is full of it."""
    return np.full(shape, value) if np.isscalar(value) else value


def weights(name: str, value: Any, rows: int) -> Array:
    """A weight for each row, all of them 1 if `value` is None."""
    numbers = vector(name, filled(1 if value is None else value, rows), rows, per="row of X")
    if numbers.min() < 0 or not numbers.any():
        raise ValueError(f"{name} must not be negative, nor be zero for all rows")
    return numbers


def mask(name: str, value: Any, shape: tuple[int, int]) -> NDArray[np.bool_]:
    """Which entries are free: all of them, if `value` is None."""
    if value is None:
        return np.ones(shape, dtype=bool)
    numbers = matrix(name, value, shape)
    if not np.isin(numbers, (0, 1)).all():
        raise ValueError(f"{name} must hold only True (free) and False (fixed)")
    return numbers == 1


def pair(name: str, value: Any, form: str) -> tuple[Any, Any]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise ValueError(f"{name} must be a pair {form}")
    return value[0], value[1]


def number(name: str, value: Any, above: float, at_most: float = LARGEST) -> float:
    if isinstance(value, float) and above < value <= at_most:
        return float(value)
    numbers = array(name, value)
    if numbers.size != 1:
        raise ValueError(f"{name} must be one number, and has shape {numbers.shape}")
    if not above < numbers.item() <= at_most:
        limit = f" and at most {at_most:g}" if at_most < LARGEST else ""
        raise ValueError(f"{name} must be greater than {above:g}{limit}, and is {numbers.item():g}")
    return float(numbers.item())


def count(name: str, value: Any, at_least: int = 1, at_most: float = math.inf) -> int:
    """A whole number, which may be written as a float such as 1e3."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or value < at_least:
        raise ValueError(f"{name} must be an integer of at least {at_least}, and is {value!r}")
    if value > at_most:
        raise ValueError(f"{name} must be at most {at_most}, and is {value!r}")
    return int(value)


def workers(name: str, value: Any) -> int | None:
    """joblib's number of workers, where -1 is one for each core and None leaves it to joblib."""
    if value is not None and not (isinstance(value, Integral) and value != 0):
        raise ValueError(f"{name} must be None or an integer other than 0, and is {value!r}")
    return None if value is None else int(value)


def choice(name: str, value: Any, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, and is {value!r}")
    return value


def generator(name: str, value: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} cannot seed a random generator: {error}") from error
