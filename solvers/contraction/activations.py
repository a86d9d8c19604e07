"""Activations as the solvers use them: functions of a matrix with one column per neuron."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Protocol

import numpy as np

from solvers import inputs
from solvers.arrays import Array
from solvers.generated import activations as generated

NAMES = ("softplus", "tanh", "logistic", "identity")


class Activation(Protocol):
    """An entrywise function whose slope lies in [0, 1]."""

    def value(self, U: Array) -> Array: ...

    def slope(self, U: Array) -> Array: ...

    def curvature(self, U: Array) -> Array: ...

    @property
    def max_curvature(self) -> float:
        """A proved Lipschitz bound on the slope, or infinity."""


@dataclass(frozen=True)
class BuiltIn:
    name: str
    parameters: tuple[float, ...] = ()

    def value(self, U: Array) -> Array:
        return getattr(generated, self.name)(U, *self.parameters)

    def slope(self, U: Array) -> Array:
        return getattr(generated, f"{self.name}_slope")(U, *self.parameters)

    def curvature(self, U: Array) -> Array:
        return getattr(generated, f"{self.name}_curvature")(U, *self.parameters)

    @property
    def max_curvature(self) -> float:
        return float(getattr(generated, f"{self.name}_max_curvature")(*self.parameters))


@dataclass(frozen=True)
class Compiled:
    """What `derivations.activation` made, held as text so that it unpickles without SymPy."""

    source: str
    max_curvature: float

    def value(self, U: Array) -> Array:
        return self._call("f", U)

    def slope(self, U: Array) -> Array:
        return self._call("f_slope", U)

    def curvature(self, U: Array) -> Array:
        return self._call("f_curvature", U)

    def _call(self, name: str, U: Array) -> Array:
        # Every branch of a piecewise function is computed, and the unused ones may overflow.
        with np.errstate(all="ignore"):
            return _functions(self.source)[name](U)


@lru_cache(maxsize=64)
def _functions(source: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {}
    exec(compile(source, "<activation>", "exec"), namespace)
    return namespace


@dataclass(frozen=True)
class PerNeuron:
    each: tuple[Activation, ...]

    def value(self, U: Array) -> Array:
        return self._by_column(U, lambda activation: activation.value)

    def slope(self, U: Array) -> Array:
        return self._by_column(U, lambda activation: activation.slope)

    def curvature(self, U: Array) -> Array:
        return self._by_column(U, lambda activation: activation.curvature)

    @property
    def max_curvature(self) -> float:
        return max(activation.max_curvature for activation in self.each)

    @cached_property
    def _columns(self) -> dict[Activation, list[int]]:
        return {one: [j for j, other in enumerate(self.each) if other == one] for one in self.each}

    def _by_column(self, U: Array, pick: Callable[[Activation], Callable[[Array], Array]]) -> Array:
        result = np.empty_like(U)
        for activation, columns in self._columns.items():
            result[:, columns] = pick(activation)(U[:, columns])
        return result


def make_activation(given: Any, alpha: float, neurons: int) -> Activation:
    """The activation that `calibrate`'s argument stands for."""
    if isinstance(given, str) or not isinstance(given, Sequence | np.ndarray):
        return _single(given, alpha)
    if len(given) != neurons:
        raise ValueError(f"activation needs one entry per neuron ({neurons}), and has {len(given)}")
    each = tuple(_single(one, alpha) for one in given)
    return each[0] if len(set(each)) == 1 else PerNeuron(each)


def _single(given: Any, alpha: float) -> Activation:
    if isinstance(given, str):
        name = inputs.choice("activation", str(given), NAMES)
        return BuiltIn(name, (alpha,) if name == "softplus" else ())
    if hasattr(given, "source") and hasattr(given, "max_curvature"):
        return Compiled(given.source, given.max_curvature)
    raise ValueError(
        f"activation must be one of {', '.join(map(repr, NAMES))}, the result of "
        f"derivations.activation(expr, u), or a list of those, and is {given!r}"
    )
