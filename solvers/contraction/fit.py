"""The result of a calibration."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from solvers import inputs, labels
from solvers.arrays import Array
from solvers.contraction.activations import Activation
from solvers.contraction.inference import Inference, infer
from solvers.contraction.point import Conditions, Point
from solvers.contraction.problem import Problem
from solvers.contraction.state import solve_state
from solvers.contraction.uniqueness import uniqueness_ratio
from solvers.generated import state as kernels

# tau is computed in floating point at an approximate critical point, so 1 itself is too close.
TAU_MARGIN = 1e-4


class Progress(NamedTuple):
    """One iterate, as a `ConvergenceError`'s history records it."""

    objective: float
    residual: float


@dataclass(frozen=True, eq=False)
class Network:
    """All that is needed to predict, without the training data."""

    W: Array
    V: Array
    beta: Array
    b: Array
    activation: Activation
    columns: labels.Labels = ()
    input_scale: float = 1.0

    def predict(self, X: Any) -> Array:
        """The output U beta for each row of X."""
        rows = self.input_scale * inputs.array(
            "X", labels.in_fitted_order(X, self.columns, len(self.V))
        )
        # A flat list is one row, unless the network has one input, when it is one column.
        rows = inputs.table("X", rows[None] if rows.ndim == 1 and len(self.V) > 1 else rows)
        if rows.shape[1] != len(self.V):
            raise ValueError(
                f"X needs {len(self.V)} columns, as in the fit, and has {rows.shape[1]}"
            )
        state, _ = solve_state(kernels.drive(rows, self.V, self.b), self.W, self.activation)
        return kernels.prediction(state.U, self.beta)


@dataclass(frozen=True, eq=False)
class Fit:
    """Weights for a problem, with their objective and the residual of their conditions."""

    W: Array = field(repr=False)
    V: Array = field(repr=False)
    objective: float
    residual: float
    iterations: int
    problem: Problem = field(repr=False)
    other_minima: tuple["Fit", ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, at: Conditions, iterations: int) -> "Fit":
        point, objective = at.point, float(at.problem.loss_scale * at.point.objective)
        return cls(point.W, point.V, objective, at.residual, iterations, at.problem)

    @classmethod
    def at(cls, problem: Problem, W: Array, V: Array, iterations: int = 0) -> "Fit":
        """Evaluate any weights that meet the constraints."""
        return cls.of(Conditions(Point(problem, W, V)), iterations)

    @property
    def minima(self) -> list["Fit"]:
        """The distinct minima that were found, best first. The first is this one."""
        return [self, *self.other_minima]

    @property
    def network(self) -> Network:
        p = self.problem
        arrays = self.W.copy(), self.V.copy(), p.beta.copy(), p.b.copy()
        return Network(*arrays, p.activation, p.columns, p.input_scale)

    def conditions(self) -> Conditions:
        """The state, the multipliers and the gradient at these weights."""
        return Conditions(Point(self.problem, self.W, self.V))

    def predict(self, X: Any) -> Array:
        """The network's output for each row of X."""
        return self.network.predict(X)

    def inference(self, level: float = 0.95) -> Inference:
        """Standard errors, intervals and p-values. Raises where the weights are not identified."""
        return infer(Point(self.problem, self.W, self.V), level)

    @cached_property
    def tau(self) -> float:
        """The uniqueness test. It is infinite away from a critical point, where it says nothing."""
        if not self.residual <= 1e-6:
            return math.inf
        return uniqueness_ratio(self.conditions())

    @property
    def is_global(self) -> bool:
        """Whether tau < 1 shows this to be the only global minimiser. False means not shown."""
        return self.tau < 1 - TAU_MARGIN
