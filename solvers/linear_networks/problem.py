"""The data of one problem, and the checks that a caller's arguments go through."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solvers import inputs, labels
from solvers.generated.linear_networks import regularisation

Array = NDArray[np.floating]

MAX_DIMENSION = 2048
MAX_WEIGHTS = 10**8
# The residual squares products such as R' R Sigma, which must neither overflow nor underflow.
MAX_SCALE = 1e50
EPS = float(np.finfo(float).eps)
# Per unit of lam: the running cost's curvature, and its ratio to the final cost's.
RUNNING_WEIGHT, WEIGHT_RATIO = regularisation(1.0)


@dataclass(frozen=True, eq=False)
class Problem:
    """The target map R, the second moment Sigma of the input, the regularisation and the depth."""

    R: Array
    Sigma: Array
    lam: float
    T: float

    @property
    def d(self) -> int:
        return len(self.R)

    def in_single_precision(self) -> "Problem":
        return Problem(self.R.astype(np.float32), self.Sigma.astype(np.float32), self.lam, self.T)

    def input_basis(self) -> Array:
        """Orthonormal columns that span the inputs, which is the range of Sigma."""
        # The rank is read from correlations, so that the units of an input have no say in it.
        spread = np.sqrt(self.Sigma.diagonal().clip(0))
        units = np.where(spread > 0, spread, 1)
        variances, directions = np.linalg.eigh((self.Sigma / units / units[:, None]).clip(-1, 1))
        kept = variances > 4 * self.d * EPS * variances[-1]
        if kept.all():
            return np.eye(self.d)
        return np.linalg.qr(spread[:, None] * directions[:, kept]).Q


def checked_problem(R: ArrayLike, Sigma: ArrayLike, lam: float, T: float) -> Problem:
    for name, given in (("the columns of R", labels.columns(R)), ("its rows", labels.rows(Sigma))):
        labels.require_same_order("the columns of Sigma", labels.columns(Sigma), name, given)
    labels.require_same_order("the rows of R", labels.rows(R), "its columns", labels.columns(R))
    R = square_matrix("R", R)
    Sigma = _second_moment(Sigma, len(R))
    _require_scale("R", R)
    _require_scale("Sigma", Sigma)
    return Problem(R, Sigma, number("lam", lam, may_be_zero=True), number("T", T))


def problem_from_samples(X0: Array, Z: Array, lam: float, T: float) -> Problem:
    """The problem whose cost differs from that of the samples by a constant."""
    # The units of an input must not decide whether it counts as a combination of the others.
    units = np.abs(X0).max(axis=0)
    units[units == 0] = 1
    R = np.linalg.lstsq(X0 / units, Z, rcond=np.sqrt(X0.shape[1] * EPS))[0].T / units
    return checked_problem(R, X0.T @ X0 / len(X0), lam, T)


def checked_samples(X0: ArrayLike, Z: ArrayLike) -> tuple[Array, Array]:
    """Inputs and targets with one sample in each row. A flat array holds scalar samples."""
    labels.require_same_rows(X0=X0, Z=Z)
    labels.require_same_order("the columns of X0", labels.columns(X0), "of Z", labels.columns(Z))
    X0, Z = real_array("X0", X0), real_array("Z", Z)
    X0, Z = (rows[:, None] if rows.ndim == 1 else rows for rows in (X0, Z))
    if X0.ndim != 2 or X0.size == 0:
        raise ValueError(f"X0 must hold one sample in each row, and has shape {X0.shape}")
    if Z.shape != X0.shape:
        raise ValueError(f"Z must have the shape of X0, {X0.shape}, and has shape {Z.shape}")
    _require_supported("X0", X0.shape[1])
    _require_scale("X0", X0, limit=MAX_SCALE**0.5)
    _require_scale("Z", Z, limit=MAX_SCALE**0.5)
    return X0, Z


def real_array(name: str, value: ArrayLike) -> Array:
    return inputs.array(name, value, MAX_SCALE)


def square_matrix(name: str, value: ArrayLike, d: int | None = None) -> Array:
    """A d by d matrix, for any d if none is given. A single number is a 1 by 1 matrix."""
    array = real_array(name, value)
    matrix = np.atleast_2d(array)
    if d is not None and matrix.shape != (d, d):
        raise ValueError(f"{name} must have shape {(d, d)}, and has shape {array.shape}")
    if matrix.shape != (len(matrix), len(matrix)) or matrix.size == 0:
        raise ValueError(f"{name} must be a square matrix, and has shape {array.shape}")
    _require_supported(name, len(matrix))
    return matrix


def number(name: str, value: float, *, may_be_zero: bool = False) -> float:
    array = real_array(name, value)
    if array.size != 1:
        raise ValueError(f"{name} must be one number, and has shape {array.shape}")
    if array.item() < 0 or (array.item() == 0 and not may_be_zero):
        bound = "zero or positive" if may_be_zero else "positive"
        raise ValueError(f"{name} must be {bound}, and is {array.item():g}")
    _require_scale(name, array)
    return array.item()


def layer_count(layers: int, d: int) -> int:
    layers = inputs.count("layers", layers)
    if layers * d * d > MAX_WEIGHTS:
        raise ValueError(f"layers is {layers}, and the limit for this d is {MAX_WEIGHTS // d**2}")
    return layers


def _require_scale(name: str, array: Array, limit: float = MAX_SCALE) -> None:
    scale = np.abs(array).max()
    if scale and not 1 / limit <= scale <= limit:
        raise ValueError(
            f"{name} has the scale {scale:.1e}, which is neither 0 nor between {1 / limit:.0e} "
            f"and {limit:.0e}"
        )


def _require_supported(name: str, d: int) -> None:
    if d > MAX_DIMENSION:
        raise ValueError(f"{name} has {d} columns, and the limit is {MAX_DIMENSION}")


def _second_moment(value: ArrayLike, d: int) -> Array:
    """Sigma, with any asymmetry or negative eigenvalue that rounding explains taken out."""
    Sigma = square_matrix("Sigma", value, d)
    single = np.asarray(value).dtype == np.float32
    rounding = (1e-6 if single else 1e-12) * d * np.abs(Sigma).max()
    if np.abs(Sigma - Sigma.T).max() > rounding:
        raise ValueError("Sigma must be symmetric, as the mean of X_0 X_0' is")
    Sigma = (Sigma + Sigma.T) / 2
    try:
        np.linalg.cholesky(Sigma)
    except np.linalg.LinAlgError:
        variances, directions = np.linalg.eigh(Sigma)
        if variances[0] < -rounding:
            raise ValueError(
                f"Sigma must be positive semidefinite, and has the eigenvalue {variances[0]:.3g}"
            ) from None
        Sigma -= (directions * variances.clip(max=0)) @ directions.T
    return Sigma
