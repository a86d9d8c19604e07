"""The few helpers that generated code calls."""

from typing import Any

import numpy as np
import scipy


def shape_error(names: tuple[str, ...], given: tuple, expected: tuple) -> ValueError:
    name, shape, wanted = next(c for c in zip(names, given, expected, strict=True) if c[1] != c[2])
    shapes = ", ".join(f"{n} {s}" for n, s in zip(names, given, strict=True))
    problem = f"{wanted}" if len(shape) == len(wanted) else f"{len(wanted)} axes"
    return ValueError(f"{name} has shape {shape}, but needs {problem}; the shapes are {shapes}")


def lu_factor(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not matrix.size:
        return matrix, np.empty(0, int)
    # LAPACK directly: SciPy's wrapper is slow on small matrices, and only warns on singular ones.
    factors, pivots, singular = scipy.linalg.lapack.dgetrf(matrix)
    if singular:
        raise np.linalg.LinAlgError("Singular matrix")
    return factors, pivots


def lu_solve(lu: tuple[np.ndarray, np.ndarray], right: np.ndarray, transposed: bool = False) -> Any:
    return scipy.linalg.lapack.dgetrs(*lu, right, transposed)[0] if right.size else right


def in_range(index: int) -> int:
    if index < 0:
        raise IndexError(f"an index lies {-index} before the start of its axis")
    return index


def as_real(name: str, value: Any) -> np.ndarray:
    if type(value) is np.ndarray and value.dtype.char == "d":
        return value
    try:
        if has_mask(value):
            raise ValueError("some entries are masked; fill or drop them first")
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return array.astype(float, copy=False)
        if array.dtype.kind == "O" and not any(map(np.iscomplexobj, array.flat)):
            return np.array([float(entry) for entry in array.flat]).reshape(array.shape)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    raise ValueError(f"{name} must hold real numbers, and holds {array.dtype}")


def has_mask(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return not {*map(type, value)} <= {int, float} and any(map(has_mask, value))
    return isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value)


def as_matrix(name: str, value: Any) -> np.ndarray:
    array = as_real(name, value)
    if array.ndim != 2:
        raise ValueError(f"{name} must be a matrix with 2 axes, and has shape {array.shape}")
    return array


def as_vector(name: str, value: Any, unit_axis: int) -> np.ndarray:
    array = as_real(name, value)
    if array.ndim == 1:
        return array
    if array.ndim != 2 or array.shape[unit_axis] != 1:
        kind = "column" if unit_axis else "row"
        raise ValueError(f"{name} must be a {kind} or a 1-D array, and has shape {array.shape}")
    return array.ravel()


def as_number(name: str, value: Any) -> Any:
    array = as_real(name, value)
    if array.size != 1:
        raise ValueError(f"{name} must be one number, and has shape {array.shape}")
    return array.flat[0]


def as_integer(name: str, value: Any) -> int:
    number = as_number(name, value)
    if not number.is_integer():
        raise ValueError(f"{name} must be a whole number, and is {number}")
    return int(number)


def as_symmetric(matrix: np.ndarray) -> np.ndarray:
    # LAPACK reads one triangle, and would answer for another matrix without a word.
    adjoint = matrix.mT.conj()
    if (abs(matrix - adjoint) > 1e-8 * abs(matrix).max((-2, -1), keepdims=True)).any():
        raise np.linalg.LinAlgError(
            "eig_min, eig_max and sqrtm need a symmetric or Hermitian matrix"
        )
    return matrix / 2 + adjoint / 2


def semidefinite_root(matrix: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(as_symmetric(matrix))
    if (values < -1e-8 * values[..., -1:]).any():
        raise np.linalg.LinAlgError("sqrtm needs a positive semidefinite matrix")
    return vectors * np.sqrt(np.maximum(values, 0))[..., None, :] @ vectors.mT.conj()


def root_derivative(root: np.ndarray, change: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(root)
    if (values <= root.shape[-1] * np.finfo(float).eps * values[..., -1:]).any():
        raise np.linalg.LinAlgError("sqrtm has no derivative at a singular matrix")
    sums = values[..., None] + values[..., None, :]
    return vectors @ (vectors.mT @ change @ vectors / sums) @ vectors.mT


def polar_factor(matrix: np.ndarray) -> np.ndarray:
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    kept = values > max(matrix.shape[-2:]) * np.finfo(float).eps * values[..., :1]
    return left * kept[..., None, :] @ right


def top_projector(matrix: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(as_symmetric(matrix))
    rounding = 4 * matrix.shape[-1] * np.finfo(float).eps * abs(values).max(-1, keepdims=True)
    tied = values >= values[..., -1:] - rounding
    return vectors * (tied / tied.sum(-1, keepdims=True))[..., None, :] @ vectors.mT


def all_in_range(places: Any) -> Any:
    in_range(np.min(places, initial=0))
    return places


def as_stack(name: str, value: Any, indices: int, kept: tuple[bool, bool]) -> np.ndarray:
    array = as_real(name, value)
    own = array.shape[indices:]
    if len(own) == 2 and all(keep or size == 1 for keep, size in zip(kept, own, strict=True)):
        return array[(..., *(slice(None) if keep else 0 for keep in kept))]
    if own == (1,) and not any(kept):
        return array[..., 0]
    if array.ndim != indices + sum(kept):
        raise ValueError(
            f"{name} must stack its members along the first of {indices + sum(kept)} axes, "
            f"and has shape {array.shape}"
        )
    return array


def places_within(lengths: Any, runs: int) -> np.ndarray:
    lengths = np.broadcast_to(lengths, runs)
    return np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)


def by_runs(terms: np.ndarray, lengths: np.ndarray, multiply: bool) -> np.ndarray:
    operation: Any = np.multiply if multiply else np.add
    result = np.full((len(lengths), *terms.shape[1:]), operation.identity, terms.dtype)
    result[lengths > 0] = operation.reduceat(terms, (lengths.cumsum() - lengths)[lengths > 0])
    return result


def product_of_stack(factors: np.ndarray) -> np.ndarray:
    factors = np.moveaxis(factors, -3, 0)
    while len(factors) > 1:
        even = len(factors) // 2 * 2
        factors = np.concatenate([factors[:even:2] @ factors[1:even:2], factors[even:]])
    return factors[0].copy() if len(factors) else np.eye(factors.shape[-1]) + factors.sum(0)


def powers(matrix: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    if (exponents < 0).any():
        matrix = np.where(exponents[:, None, None] < 0, np.linalg.inv(matrix), matrix)
    result, left = np.eye(matrix.shape[-1]) + np.zeros((len(exponents), 1, 1)), abs(exponents)
    while left.any():
        result, left = np.where(left[:, None, None] % 2, result @ matrix, result), left // 2
        matrix = matrix @ matrix if left.any() else matrix
    return result
