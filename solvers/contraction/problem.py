"""One calibration problem, with every argument checked."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from solvers import inputs, labels
from solvers.arrays import Array
from solvers.contraction.activations import Activation, make_activation
from solvers.contraction.constraints import AffineSet, input_set, recurrent_set
from solvers.generated.state import standard_form

# The factor on the penalty of W. The paper prints 1/2 in (6), and uses 1 from (8) on.
PENALTY_SCALES = {"repaired": 1.0, "printed": 0.5}
MAX_NEURONS = 2048
# Beyond this, going through the layers one by one is slower than Newton's method.
MAX_DEPTH = 6


@dataclass(frozen=True, eq=False)
class Problem:
    """The data, settings and constraints of the model (18), in the paper's letters.

    Constant factors in the model are absorbed in the data, theta_V and kappa, so that the model's
    loss is `loss_scale` times the paper's. `given` holds theta_V and kappa as the caller gave them.
    """

    X: Array
    Y: Array
    beta: Array
    b: Array
    theta_W: float
    theta_V: float
    kappa: float
    activation: Activation
    W_set: AffineSet
    V_set: AffineSet
    given: tuple[float, float]
    loss_scale: float
    input_scale: float
    root_weights: Array | None  # the square roots of the rows' weights, unless all are 1
    columns: labels.Labels

    def weighted(self, rows: Array) -> Array:
        """Each row times the square root of its weight."""
        return rows if self.root_weights is None else (rows.T * self.root_weights).T

    def require_unweighted(self, purpose: str) -> None:
        if self.root_weights is not None:
            raise ValueError(f"sample_weight is not supported by {purpose}: repeat the rows")

    @cached_property
    def radius(self) -> float:
        """How far W can go from `W_set.offset` before it leaves the ball."""
        least = float(np.linalg.norm(self.W_set.offset))
        return float(np.sqrt((1 / self.theta_W - least) * (1 / self.theta_W + least)))

    @cached_property
    def basis(self) -> Array | None:
        """Orthonormal columns for the free directions of (V, W, height), or None if all are."""
        if self.V_set.is_free and self.W_set.is_free:
            return None
        return block_diag(self.V_set.basis(), self.W_set.basis(), 1.0)

    @cached_property
    def boxed(self) -> Array:
        """The positions in (V, W, height) of the entries in the box of V and in that of W."""
        p, m = self.V_set.mask.shape
        V, W = np.split(np.arange((p + m) * m).reshape(-1, m), [p])
        return np.append(V[self.V_set.box], W[self.W_set.box])

    @cached_property
    def depth(self) -> int | None:
        """The longest chain of weights in W, or None if there is a loop or a very long chain."""
        links = self.W_set.mask | (self.W_set.offset != 0)
        reached = np.ones(len(links), bool)
        for depth in range(MAX_DEPTH + 1):
            reached = reached @ links
            if not reached.any():
                return depth
        return None

    def start_at(self, start: Any) -> tuple[Array, Array]:
        """The user's (W, V), checked and moved to the nearest point that meets the constraints."""
        W, V = inputs.pair("start", start, "(W, V)")
        labels.require_same_order("V of start", labels.rows(V), "the columns of X", self.columns)
        W_shape, V_shape = self.W_set.offset.shape, self.V_set.offset.shape
        W = inputs.matrix("W of start", inputs.filled(W, W_shape), W_shape)
        V = inputs.matrix("V of start", inputs.filled(V, V_shape), V_shape)
        if self.theta_W * np.linalg.norm(W) > 1 + 1e-9:
            raise ValueError(
                f"W of start needs a Frobenius norm of at most 1/theta_w = {1 / self.theta_W:.6g}, "
                f"and has {np.linalg.norm(W):.6g}"
            )
        return self.nearest(W, V)

    def nearest(self, W: Array, V: Array) -> tuple[Array, Array]:
        """The closest weights that meet the constraints and lie in the ball."""
        free = self.W_set.project(W)
        shrink = self.radius / max(self.radius, float(np.linalg.norm(free)))
        return self.W_set.offset + shrink * free, self.V_set.nearest(V)


def make_problem(
    X: Any,
    y: Any,
    *,
    beta: Any,
    b: Any,
    sample_weight: Any = None,
    theta_w: float = 1.2,
    theta_v: float = 0.05,
    activation: Any = "softplus",
    alpha: float = 0.05,
    penalty: str = "repaired",
    W_constraint: Any = None,
    V_subspace: Any = None,
    W_mask: Any = None,
    V_mask: Any = None,
    W_fixed: Any = None,
    V_fixed: Any = None,
) -> Problem:
    """Check and copy the arguments, which `calibrate` describes."""
    labels.require_same_rows(X=X, y=y, sample_weight=sample_weight)
    labels.require_same_rows(beta=beta, b=b)
    for name, value in (("V_mask", V_mask), ("V_fixed", V_fixed)):
        labels.require_same_order(
            f"the rows of {name}", labels.rows(value), "the columns of X", labels.columns(X)
        )
    columns, X, Y = labels.columns(X), inputs.array("X", X), inputs.vector("y", y)
    # A flat list is one column, unless there is one observation, when it is one row.
    X = inputs.table("X", X[None] if X.ndim == 1 and Y.size == 1 else X)
    if not X.size:
        raise ValueError(f"X needs at least one row and one column, and has shape {X.shape}")
    beta = inputs.vector("beta", inputs.filled(beta, inputs.vector("b", b).size))
    m = beta.size
    if not 1 <= m <= MAX_NEURONS:
        raise ValueError(f"beta has one entry per neuron, from 1 to {MAX_NEURONS}, and has {m}")
    theta_W = inputs.number("theta_w", theta_w, above=1)
    Y = inputs.vector("y", Y, len(X), per="row of X")
    weights = inputs.weights("sample_weight", sample_weight, len(X))
    given = (
        inputs.number("theta_v", theta_v, above=0),
        PENALTY_SCALES[inputs.choice("penalty", penalty, PENALTY_SCALES)],
    )
    loss_scale, theta_V, kappa, on_X, on_b, on_beta = map(float, standard_form(theta_W, *given))
    return Problem(
        X=on_X * X,
        Y=Y,
        beta=on_beta * beta,
        b=on_b * inputs.vector("b", inputs.filled(b, m), m, per="entry of beta"),
        theta_W=theta_W,
        theta_V=theta_V,
        kappa=kappa,
        activation=make_activation(activation, inputs.number("alpha", alpha, above=0), m),
        W_set=recurrent_set(m, theta_W, W_constraint, W_mask, W_fixed),
        V_set=input_set((X.shape[1], m), V_subspace, V_mask, V_fixed),
        given=given,
        loss_scale=loss_scale,
        input_scale=on_X,
        root_weights=None if (weights == 1).all() else np.sqrt(weights),
        columns=columns,
    )
