"""One generated function at one input, against the reference."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sympy import Expr, MatrixExpr, Symbol, sympify

from derivations.codegen import Kernel
from derivations.codegen.kernel import ROWS
from derivations.matrix.reference import UNIT_ROUNDOFF, OutsideDomainError, Reference, mp, precise
from derivations.operators.families import Family

# The tolerance is this many times the largest effect of simulated rounding.
SAFETY, DISTURBED_RUNS = 100, 2
# Beyond this an input is so ill-conditioned that agreement would say little.
LOOSEST_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Instance:
    """Values for a kernel's dimensions, and for its inputs as the generated code takes them."""

    sizes: Mapping[Symbol, int]
    inputs: Mapping[Expr, Any]


@dataclass(frozen=True)
class Agreement:
    """An output's largest error and the error that is allowed, relative to its largest entry."""

    error: float
    tolerance: float

    @property
    def passed(self) -> bool:
        return self.error <= self.tolerance


def dimensions(kernel: Kernel) -> list[Symbol]:
    """The sizes that an instance needs. An entrywise kernel is called on a row of entries."""
    return [ROWS] if kernel.entrywise else kernel.dimensions()


def draw(kernel: Kernel, sizes: Mapping[Symbol, int], rng: np.random.Generator) -> Instance:
    """Standard normal inputs that respect their symbols' signs, as the kernel's `draw` amends."""
    values: dict[str, Any] = {}
    for symbol in kernel.inputs:
        shape = (ROWS,) if kernel.entrywise else kernel.shape_of(symbol)
        value: Any = rng.standard_normal([int(size.xreplace(sizes)) for size in shape])[()]
        if symbol.is_integer:
            value = sizes.get(symbol, int(rng.integers(1, 4)))
        elif symbol.is_nonnegative or symbol.is_nonpositive:
            value = np.exp(value / 2) * (1 if symbol.is_nonnegative else -1)
        values[symbol.name] = value
    if kernel.draw:
        values |= kernel.draw(values, rng)
    return Instance(sizes, {symbol: values[symbol.name] for symbol in kernel.inputs})


def reference_at(
    kernel: Kernel, instance: Instance, noise: np.random.Generator | None = None
) -> Reference:
    def convert(symbol: Expr, value: Any) -> Any:
        entries = precise(np.asarray(value, dtype=float))
        if symbol in kernel.spans:
            firsts = [int(first) for first, _ in kernel.spans[symbol]]
            places = np.ndindex(entries.shape[: len(firsts)])
            members = {
                tuple(np.add(k, firsts).tolist()): shaped(symbol, entries[k]) for k in places
            }
            return {k if k[1:] else k[0]: member for k, member in members.items()}
        return shaped(symbol, entries)

    def shaped(symbol: Expr, entries: Any) -> Any:
        if not isinstance(symbol, MatrixExpr | Family) or not symbol.shape:
            return entries
        return np.reshape(entries, [int(size.xreplace(instance.sizes)) for size in symbol.shape])

    count = instance.sizes.get(ROWS, 0)
    stacks = {symbol: instance.inputs[symbol] for symbol in kernel.per_row}
    if kernel.entrywise:
        stacks = {s: np.broadcast_to(value, count) for s, value in instance.inputs.items()}
    shared = {size: mp.mpf(value) for size, value in instance.sizes.items()}
    shared |= {s: convert(s, value) for s, value in instance.inputs.items() if s not in stacks}
    rows = [{s: convert(s, stack[k]) for s, stack in stacks.items()} for k in range(count)]
    return Reference(shared, rows, noise)


def compare(
    kernel: Kernel, function: Callable[..., Any], instance: Instance, rng: np.random.Generator
) -> Agreement:
    """The agreement of the worst output. Raises `OutsideDomainError` if the input will not do."""
    exact, *disturbed = (
        _outputs(kernel, reference_at(kernel, instance, noise))
        for noise in (None, *[rng] * DISTURBED_RUNS)
    )
    scales = [_largest(value) or 1 for value in exact]
    if not all(1e-300 < scale < 1e300 for scale in scales):
        raise OutsideDomainError("an output is out of the range of doubles")

    def errors(outputs: Any) -> list[float]:
        return [
            float(_largest(value - wanted) / scale)
            for value, wanted, scale in zip(outputs, exact, scales, strict=True)
        ]

    tolerances = SAFETY * (np.max([errors(run) for run in disturbed], axis=0) + UNIT_ROUNDOFF)
    if tolerances.max() > LOOSEST_TOLERANCE:
        raise OutsideDomainError("the formula is ill-conditioned here")
    result = function(*instance.inputs.values())
    computed = [np.asarray(v, dtype=float) for v in (result if len(exact) > 1 else [result])]
    fits = [value.shape for value in computed] == [value.shape for value in exact]
    if not fits or not all(np.isfinite(value).all() for value in computed):
        return Agreement(np.inf, float(tolerances.max()))
    return worst(map(Agreement, errors(computed), tolerances.tolist()))


def _largest(entries: Any) -> Any:
    return max(map(abs, np.ravel(entries)), default=0)


def worst(agreements: Iterable[Agreement]) -> Agreement:
    return max(agreements, key=lambda agreement: (not agreement.passed, agreement.error))


def _outputs(kernel: Kernel, reference: Reference) -> list[np.ndarray]:
    """Each output's value, with the axes that the generated function should give it."""
    outputs = []
    for expr in map(sympify, kernel.outputs.values()):
        units = [k for k, size in enumerate(getattr(expr, "shape", ())) if size == 1]
        stacked = kernel.entrywise or kernel.varies_by_row(expr)
        places = reference.rows if stacked else [reference]
        values = np.array([np.squeeze(np.asarray(at(expr)), tuple(units))[()] for at in places])
        outputs.append(values if stacked else values[0, ...])
    return outputs
