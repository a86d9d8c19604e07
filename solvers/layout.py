"""A generated model's arrays as one flat vector, and its start."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from solvers import inputs
from solvers.arrays import Array
from solvers.model import OUTSIDE_DOMAIN, Point


class Part(NamedTuple):
    """One unknown or constraint.

    Attributes:
        shape: That of its array, in which a vector has one axis.
        written: Its shape in the formula, if that has more axes.
        start: "zero", "one", "identity" or "random": what it is where no start is given.
    """

    name: str
    shape: tuple[int, ...]
    written: tuple[int, ...] | None = None
    symmetric: bool = False
    start: str = "zero"


class Layout:
    """Where each part lies in the vector. A symmetric matrix keeps its lower triangle and norm."""

    def __init__(self, *parts: Part, flat: bool = False) -> None:
        self.parts = parts
        self._shapes = [part.shape if flat else part.written or part.shape for part in parts]
        self._places: list[tuple[Any, tuple[int, ...], _Triangle | None]] = []
        self.size = 0
        for part in parts:
            if 0 in part.shape:
                raise ValueError(f"{part.name} would have the shape {part.shape}, with no entries")
            triangle = _Triangle(part.shape[0]) if part.symmetric else None
            size = len(triangle.lower) if triangle else math.prod(part.shape)
            self._places.append((slice(self.size, self.size + size), part.shape, triangle))
            self.size += size
        # One general matrix or vector is the usual case, and is worth a shorter way.
        self._only = parts[0].shape if len(parts) == 1 and not parts[0].symmetric else ()

    def split(self, x: Array) -> list[Any]:
        if self._only:
            return [x.reshape(self._only)]
        return [
            triangle.matrix(x[place]) if triangle else x[place].reshape(shape)[()]
            for place, shape, triangle in self._places
        ]

    def join(self, *arrays: Any) -> Array:
        """The adjoint of `split`, and its inverse."""
        if self._only and getattr(arrays[0], "shape", ()) == self._only:
            return arrays[0].astype(float, order="C").ravel()
        x = np.empty(self.size)
        for (place, shape, triangle), array in zip(self._places, arrays, strict=True):
            if triangle:
                x[place] = triangle.entries(array)
            else:
                x[place].reshape(shape)[...] = array
        return x

    def arrays(self, x: Array) -> list[Any]:
        """The parts, for the caller."""
        pairs = zip(self.split(x), self._shapes, strict=True)
        return [np.array(part).reshape(shape) if shape else float(part) for part, shape in pairs]

    def filled(self, *values: float) -> Array:
        """The vector in which all entries of a part have that part's value."""
        return np.repeat(values, [place.stop - place.start for place, *_ in self._places])

    def hessian(self, *lower: Any) -> Array:
        """A symmetric matrix from its blocks on and below the diagonal, row by row."""
        if self._only:
            return np.array(lower[0], float).reshape(self.size, self.size)
        matrix, blocks = np.empty((self.size, self.size)), iter(lower)
        for k, (rows, *_) in enumerate(self._places):
            for cols, *_ in self._places[: k + 1]:
                block = matrix[rows, cols]
                block[...] = np.asarray(next(blocks)).reshape(block.shape)
                if rows != cols:
                    matrix[cols, rows] = block.T
        return matrix

    def jacobian(self, constraints: "Layout", *blocks: Any) -> Array:
        """A matrix from its block for each constraint and each unknown, row by row."""
        matrix = np.empty((constraints.size, self.size))
        places = ((rows, cols) for rows, *_ in constraints._places for cols, *_ in self._places)
        for place, block in zip(places, blocks, strict=True):
            matrix[place] = np.reshape(block, matrix[place].shape)
        return matrix

    def draw(self, rng: np.random.Generator) -> Array:
        """A random start, of the scale of the first."""
        drawn = []
        for part, centre in zip(self.parts, self.split(self._first), strict=True):
            noise = rng.standard_normal(part.shape)
            if part.start == "one":
                drawn.append(centre * np.exp(noise))
            elif part.start == "identity":
                turn = np.eye(len(noise)) + noise / (2 * math.sqrt(len(noise)))
                drawn.append(turn @ centre @ turn.T)
            else:
                drawn.append(noise * (np.sqrt(np.mean(centre**2)) or _unit(part)))
        return self.join(*drawn)

    def first_point(self, start: list[Array] | None, at: Callable[[Array], Point]) -> Array:
        """The caller's start, or else the first of a few plain ones that is in the domain."""
        if start is not None:
            self._shapes = [given.shape for given in start]
            self._first = self.join(*map(_checked, self.parts, start))
            return self._first
        rng = np.random.default_rng(0)
        kinds = [[part.start for part in self.parts]]
        kinds += [[other if k == "zero" else k for k in kinds[0]] for other in ("one", "random")]
        for choice in [*kinds, kinds[0]]:
            x = self.join(*(_plain(p, k, rng) for p, k in zip(self.parts, choice, strict=True)))
            with suppress(*OUTSIDE_DOMAIN), np.errstate(all="ignore"):
                if math.isfinite(at(x).objective):
                    break
        self._first = x
        return x


class _Triangle:
    def __init__(self, size: int) -> None:
        rows, cols = np.tril_indices(size)
        self.lower, self._upper = rows * size + cols, cols * size + rows
        self._weights = np.where(rows == cols, 1, math.sqrt(0.5))
        self._halves = np.where(rows == cols, 0.5, math.sqrt(0.5))
        self._index = np.empty((size, size), int)
        self._index[rows, cols] = self._index[cols, rows] = np.arange(len(rows))

    def matrix(self, entries: Array) -> Array:
        return (entries * self._weights).take(self._index)

    def entries(self, matrix: Array) -> Array:
        return (matrix.take(self.lower) + matrix.take(self._upper)) * self._halves


def read_start(start: Any, *names: str) -> list[Array] | None:
    """An array for each unknown, from a list, a mapping, or the value of the only unknown."""
    if start is None:
        return None
    if isinstance(start, Mapping):
        named = {str(key): value for key, value in start.items()}
        if named.keys() != {*names}:
            raise ValueError(f"start must name {', '.join(names)}, and names {', '.join(named)}")
        start = [named[name] for name in names]
    elif len(names) == 1 and not (isinstance(start, list | tuple) and len(start) == 1):
        start = [start]
    if (
        not isinstance(start, list | tuple | np.ndarray)
        or np.isscalar(start)
        or len(start) != len(names)
    ):
        raise ValueError(f"start must list one value for each of {', '.join(names)}")
    return [inputs.array(f"the start of {n}", x) for n, x in zip(names, start, strict=True)]


def start_size(start: list[Array] | None, unknown: int, axis: int | None, name: str) -> int:
    """A dimension that only the start shows: along an axis of a matrix, or a vector's length."""
    if start is None:
        raise ValueError(f"the data do not show the size {name}: give a start, or pass {name}")
    given = start[unknown]
    return given.size if axis is None else (*given.shape, 1, 1)[axis]


def require_finite(name: str, value: Any, sign: int = 0) -> None:
    """Refuse data that is empty or not finite, or that has not the sign of its symbol."""
    entries = np.ravel(value, "K")
    if not entries.size:
        raise ValueError(f"{name} has no entries")
    with np.errstate(all="ignore"):
        if not math.isfinite(entries @ entries) and not np.isfinite(entries).all():
            raise ValueError(f"{name} contains NaN or infinity")
    if sign and sign * value < 0:
        raise ValueError(f"{name} is {value}, and its symbol was declared with the other sign")


def any_flat(start: list[Array] | None, *vectors: Any) -> bool:
    """Whether a vector was given with one axis, so that those returned have one too."""
    given: Sequence[Any] = [*vectors, *(start or ())]
    return any(np.ndim(vector) == 1 for vector in given)


def _checked(part: Part, given: Array) -> Array:
    fits = given.shape in (part.shape, part.written) or given.size == 1 == math.prod(part.shape)
    if not fits and not (
        len(part.shape) == 2 and 1 in part.shape and given.shape == (max(part.shape),)
    ):
        raise ValueError(
            f"the start of {part.name} has shape {given.shape}, and needs {part.shape}"
        )
    given = given.reshape(part.shape)
    if part.symmetric and abs(given - given.T).max() > 1e-8 * abs(given).max():
        raise ValueError(
            f"{part.name} is taken to be symmetric, and its start is not. For a general matrix "
            f"under a logarithm, write log(Abs(Determinant({part.name})))"
        )
    return given


def _unit(part: Part) -> float:
    return 1 / math.sqrt(max(part.shape, default=1))


def _plain(part: Part, kind: str, rng: np.random.Generator) -> Any:
    if kind == "random":
        return rng.standard_normal(part.shape) * _unit(part)
    return (
        np.eye(part.shape[0]) if kind == "identity" else np.full(part.shape, 1.0 * (kind == "one"))
    )
