"""Stochastic gradient descent on a network whose weights are constant within each layer."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dtbtrs

from solvers import inputs
from solvers.errors import ConvergenceError
from solvers.generated import linear_networks as kernels
from solvers.linear_networks.exponential import exponentials
from solvers.linear_networks.problem import (
    Array,
    Problem,
    checked_samples,
    layer_count,
    number,
    problem_from_samples,
    real_array,
    square_matrix,
)

RECORDS = 400


@dataclass(frozen=True, eq=False)
class Training:
    """The final weights of each layer, their map F, and the cost after some of the steps.

    The cost is that of `fit_samples` on the same samples, so the two can be compared.
    """

    weights: Array
    F: Array
    steps: list[int]
    costs: list[float]


@np.errstate(all="ignore")
def train(
    X0: ArrayLike,
    Z: ArrayLike,
    lam: float,
    T: float = 1.0,
    start: ArrayLike | None = None,
    *,
    step_size: float = 0.05,
    layers: int = 64,
    epochs: int = 1,
) -> Training:
    """Take the step  A(t) += step_size * (Y(t) X(t)' - lam A(t))  for each row of X0 and Z in turn.

    X runs forward from the input, and Y backward from the output's error. A layer is the exact flow
    of its weights, and takes X and Y at its middle. `start` is one matrix for each layer, or a
    single C for the weights A(t) that it gives; the default is 0.

    A constant step ends in a cloud around a minimiser, so there is no test of convergence. Raises
    `ConvergenceError` if the weights overflow.
    """
    X0, Z = checked_samples(X0, Z)
    problem = problem_from_samples(X0, Z, lam, T)
    step_size, total = number("step_size", step_size), inputs.count("epochs", epochs) * len(X0)
    A = _first_weights(problem, start, layer_count(layers, problem.d))
    chain = _Chain(2 * layers, problem.d)
    steps, costs = [], []
    for step in range(total + 1):
        halves = exponentials(A * (problem.T / (2 * layers)))
        if step % -(-total // RECORDS) == 0 or step == total:
            F = reduce(np.matmul, (halves @ halves)[::-1])
            running = problem.T * kernels.running_cost(A, problem.lam).mean()
            steps.append(step)
            costs.append(float(running + kernels.loss(F, problem.R, problem.Sigma)))
            if not np.isfinite(costs[-1]):
                raise ConvergenceError(
                    f"training diverged within {step} steps; lower step_size",
                    last=Training(A, F, steps, costs),
                    history=costs,
                )
        if step < total:
            chain.load(halves.repeat(2, axis=0))
            X = chain.forward(X0[step % len(X0)])
            Y = chain.backward(kernels.final_costate(X[-1], Z[step % len(Z)]))
            A = kernels.training_step(A, X[1::2], Y[1::2], problem.lam, step_size)
    return Training(A, F, steps, costs)


def _first_weights(problem: Problem, start: ArrayLike | None, layers: int) -> Array:
    shape = (layers, problem.d, problem.d)
    start = np.zeros(shape) if start is None else real_array("start", start)
    if start.ndim < 3:
        middles = problem.T * (np.arange(layers) + 0.5) / layers
        return kernels.weights(square_matrix("start", start, problem.d), middles)
    if start.shape != shape:
        raise ValueError(f"start must have shape {shape} for these layers, and has {start.shape}")
    return start


class _Chain:
    """The recurrence x[k + 1] = G[k] x[k] as a banded triangular system, which LAPACK sweeps."""

    def __init__(self, links: int, d: int) -> None:
        self._shape = (links + 1, d)
        self._band = np.zeros((2 * d, (links + 1) * d), order="F")
        link, row, column = np.indices((links, d, d)).reshape(3, -1)
        self._places = d + row - column, link * d + column

    def load(self, G: Array) -> None:
        self._band[self._places] = -G.ravel()

    def forward(self, first: Array) -> Array:
        return self._sweep(first, 0, "N")

    def backward(self, last: Array) -> Array:
        """The transposed recurrence, y[k] = G[k]' y[k + 1]."""
        return self._sweep(last, -1, "T")

    def _sweep(self, value: Array, end: int, transposition: str) -> Array:
        given = np.zeros(self._shape)
        given[end] = value
        swept, _ = dtbtrs(self._band, given.ravel(), uplo="L", trans=transposition, diag="U")
        return swept.reshape(self._shape)
