"""Layered networks, as masks on the weights of the general one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from solvers import inputs
from solvers.arrays import Array
from solvers.contraction.problem import MAX_NEURONS


def layered(
    n_inputs: int, widths: Sequence[int], *, skip: bool = False, loops: Any = 0.0
) -> dict[str, Any]:
    """The arguments of `calibrate` for a network whose layers have these widths.

    The inputs feed the first layer, and each layer feeds the next. The output is the sum of the
    last layer's states U, before any activation. The biases are spread over [-1, 1] within each
    layer, so that its neurons differ. Replace any of these with `layered(...) | {"b": ...}`.

    Args:
        skip: Also connect the inputs and each layer to every later layer.
        loops: The fixed weight from each neuron to itself: one number, or one for each neuron.

    >>> layered(3, [2, 1])["W_mask"].astype(int)
    array([[0, 0, 1],
           [0, 0, 1],
           [0, 0, 0]])
    """
    n_inputs = inputs.count("n_inputs", n_inputs)
    sizes = [
        inputs.count("widths", w, at_most=MAX_NEURONS) for w in inputs.vector("widths", widths)
    ]
    inputs.count("the sum of widths", sum(sizes), at_most=MAX_NEURONS)
    layer = np.repeat(np.arange(len(sizes)), sizes)
    ahead = layer - layer[:, None]
    loops = inputs.filled(loops, len(layer))
    return {
        "beta": (layer == layer[-1]).astype(float),
        "b": np.concatenate(list(map(spread_biases, sizes))),
        "W_mask": ahead >= 1 if skip else ahead == 1,
        "W_fixed": np.diag(inputs.vector("loops", loops, len(layer), per="neuron")),
        "V_mask": np.tile(skip | (layer == 0), (n_inputs, 1)),
    }


def spread_biases(neurons: int) -> Array:
    return np.linspace(-1, 1, neurons) if neurons > 1 else np.zeros(1)
