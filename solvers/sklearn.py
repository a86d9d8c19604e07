"""The calibrated network as a scikit-learn regressor. Needs the extra "sklearn"."""

import copy
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from solvers import inputs, labels
from solvers.arrays import Array
from solvers.contraction.calibration import calibrate
from solvers.contraction.fit import Fit
from solvers.contraction.layers import spread_biases
from solvers.contraction.problem import MAX_NEURONS
from solvers.errors import ConvergenceError
from solvers.folds import FOLDS, held_out

THETA_V_PATH = np.geomspace(1e4, 1e-2, 13)
# Folds are added until they hold out this many rows between them.
VALIDATION_ROWS = 250
# Validation needs predictions, which settle long before the weights do.
PATH_TOL, PATH_STEPS = 1e-2, 8
# The path ends once the validation error is this far above its best, and the training error this
# far below. The first alone is not enough: for a target with no linear trend, validation gets worse
# before the network starts to bend.
OVERFITTED, MEMORISED = 1.15, 0.5


class _Rows(NamedTuple):
    """Distinct rows, each with the sum of the weights of its copies."""

    X: Array
    y: Array
    weight: Array

    @classmethod
    def merged(cls, X: Array, y: Array, weight: Array) -> "_Rows":
        """Sorted, so that neither the order of rows nor repeating in place of weighting matters."""
        kept = weight > 0
        rows, place = np.unique(np.column_stack([X, y])[kept], axis=0, return_inverse=True)
        return cls(rows[:, :-1], rows[:, -1], np.bincount(place.ravel(), weight[kept]))

    def where(self, mask: Array) -> "_Rows":
        return _Rows(*(part[mask] for part in self))

    def squared_error(self, fit: Fit) -> float:
        return float(self.weight @ (fit.predict(self.X) - self.y) ** 2)


class ContractionRegressor(RegressorMixin, BaseEstimator):
    """A recurrent network, calibrated on standardised data with a constant column added.

    Parameters:
        n_neurons: The number of neurons. Their biases are spread evenly over [-1, 1].
        theta_v: The ridge on the input weights. "auto" picks it by cross-validation, along a path
            from 10,000 down to 0.01, times the mean weight of the distinct rows.
        beta: The output weight of every neuron, or one for each.
        random_state: Seeds the folds and the starts.

    `theta_w`, `activation`, `alpha`, `tol` and `max_iter` are as in `solvers.calibrate`.

    Attributes:
        theta_v_: The ridge that was used.
        validation_errors_: The mean squared error of the standardised target, by theta_v tried.
        network_: The weights `W` and `V` for standardised data. V's first row is the constant's.
    """

    def __init__(
        self,
        n_neurons: int = 8,
        *,
        theta_v: float | str = "auto",
        theta_w: float = 1.2,
        activation: Any = "softplus",
        alpha: float = 2.0,
        beta: float = 3.0,
        tol: float = 1e-6,
        max_iter: int = 1000,
        random_state: Any = 0,
    ) -> None:
        self.n_neurons = n_neurons
        self.theta_v = theta_v
        self.theta_w = theta_w
        self.activation = activation
        self.alpha = alpha
        self.beta = beta
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "ContractionRegressor":
        """Fit, counting a row of weight k as k copies. On any error the model stays as it was."""
        fitted = copy.copy(self)
        fitted._fit(X, y, sample_weight)
        self.__dict__ = fitted.__dict__
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        # scikit-learn checks a frame's labels only if they are strings, and a row's never.
        if not all(isinstance(label, str) for label in labels.columns(X) or [None]):
            X = labels.in_fitted_order(X, self._columns, self.n_features_in_)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        scaled = self.network_.predict(self._with_constant(X))
        return self.target_scaler_.inverse_transform(scaled[:, None]).ravel()

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> None:
        labels.require_same_rows(X=X, y=y, sample_weight=sample_weight)
        self._columns = labels.columns(X)
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        weight = inputs.weights("sample_weight", sample_weight, len(y))
        X, y, weight = _Rows.merged(X, np.asarray(y, dtype=np.float64), weight)
        self.input_scaler_, self.target_scaler_ = (
            StandardScaler().set_output(transform="default").fit(table, sample_weight=weight)
            for table in (X, y[:, None])
        )
        y = self.target_scaler_.transform(y[:, None]).ravel()
        rows = _Rows(self._with_constant(X), y, weight)
        seed = check_random_state(self.random_state).randint(2**31 - 1)

        self.validation_errors_: dict[float, float] = {}
        if isinstance(self.theta_v, str):
            inputs.choice("theta_v", self.theta_v, ["auto"])
            self.theta_v_, start = self._choose_ridge(rows, seed)
        else:
            self.theta_v_, start = inputs.number("theta_v", self.theta_v, above=0), None
        fit = self._calibrate(rows, self.theta_v_, start, seed, self.tol, self.max_iter)
        self.network_, self.n_iter_ = fit.network, fit.iterations

    def _with_constant(self, X: Array) -> Array:
        return np.column_stack([np.ones(len(X)), self.input_scaler_.transform(X)])

    def _choose_ridge(self, rows: _Rows, seed: int) -> tuple[float, Any]:
        """The best theta_v, and weights for it to start the last fit from."""
        ridges = (THETA_V_PATH * rows.weight.mean()).tolist()
        if len(rows.y) < FOLDS:
            return ridges[len(ridges) // 2], None
        masks = held_out(rows.X, rows.y, seed)[: math.ceil(VALIDATION_ROWS * FOLDS / len(rows.y))]
        held, trained = [rows.where(mask) for mask in masks], [rows.where(~mask) for mask in masks]
        held_weight = float(sum(part.weight.sum() for part in held))
        paths = [self._path(part, ridges, seed) for part in trained]
        errors, starts = self.validation_errors_, {}
        for theta_v, *fits in zip(ridges, *paths, strict=True):
            errors[theta_v] = sum(map(_Rows.squared_error, held, fits)) / held_weight
            starts[theta_v] = fits[0].W, fits[0].V
            least = min(errors.values())
            training = trained[0].squared_error(fits[0]) / trained[0].weight.sum()
            if errors[theta_v] > OVERFITTED * least and training < MEMORISED * least:
                break
        best = min(errors, key=errors.__getitem__)
        return best, starts[best]

    def _path(self, rows: _Rows, ridges: list[float], seed: int) -> Iterator[Fit]:
        """Rough fits, which need not have converged. Only the last fit of all has to."""
        start = None
        for theta_v in ridges:
            try:
                fit = self._calibrate(rows, theta_v, start, seed, PATH_TOL, PATH_STEPS)
            except ConvergenceError as error:
                if error.last is None:
                    raise
                fit = error.last
            start = fit.W, fit.V
            yield fit

    def _calibrate(
        self, rows: _Rows, theta_v: float, start: Any, seed: int, tol: float, max_iter: int
    ) -> Fit:
        m = inputs.count("n_neurons", self.n_neurons, at_most=MAX_NEURONS)
        beta = inputs.vector("beta", inputs.filled(self.beta, m), m, per="neuron")
        return calibrate(
            rows.X, rows.y, sample_weight=rows.weight, beta=beta, b=spread_biases(m),
            theta_w=self.theta_w, theta_v=theta_v, activation=self.activation, alpha=self.alpha,
            start=start, seed=seed, tol=tol, max_iter=max_iter,
        )  # fmt: skip
