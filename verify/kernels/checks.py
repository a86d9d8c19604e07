"""Every kernel of `solvers.generated`, checked at a few random inputs."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import Any

import numpy as np
from sympy import Symbol

from derivations.codegen import Kernel, registry
from derivations.matrix.reference import OutsideDomainError
from verify.kernels.comparison import Agreement, compare, dimensions, draw, worst
from verify.kernels.typesetting import typeset

ATTEMPTS = 40


@dataclass(frozen=True)
class KernelCheck:
    """A kernel beside its formulas in LaTeX, and its worst relative error against mpmath."""

    module: str
    name: str
    doc: str
    formulas: dict[str, str]
    source: str
    error: float
    tolerance: float
    passed: bool


def check_kernels() -> list[KernelCheck]:
    """Check the code that the solvers run, as it is on disk, against the derived formulas."""
    modules = map(registry.load, registry.MODULES)
    return [_check(module.name, kernel) for module in modules for kernel in module.kernels]


def _check(module: str, kernel: Kernel) -> KernelCheck:
    try:
        function = getattr(import_module(f"solvers.generated.{module}"), kernel.name)
    except (ImportError, AttributeError) as error:
        source, found = f"# {error}; run `lemmacheck regenerate`", Agreement(np.inf, 0)
    else:
        source, found = inspect.getsource(function), check_function(kernel, function)
    description = module, kernel.name, kernel.doc, typeset(kernel.outputs), source
    return KernelCheck(*description, found.error, found.tolerance, found.passed)


def check_function(kernel: Kernel, function: Callable[..., Any], instances: int = 2) -> Agreement:
    """The worst agreement over some seeded inputs. It fails if too few valid ones turn up."""
    found = list(islice(_agreements(kernel, function), instances))
    return worst(found) if len(found) == instances else Agreement(np.inf, 0)


def _agreements(kernel: Kernel, function: Callable[..., Any]) -> Iterator[Agreement]:
    rng = np.random.default_rng(0)
    for attempt in range(ATTEMPTS):
        with suppress(OutsideDomainError):
            instance = draw(kernel, _sizes(kernel, attempt, rng), rng)
            try:
                yield compare(kernel, function, instance, rng)
            except (ValueError, TypeError, NameError, IndexError, ZeroDivisionError):
                # Code that breaks on a valid input has failed, and must not stop the other checks.
                yield Agreement(np.inf, 0)


def _sizes(kernel: Kernel, attempt: int, rng: np.random.Generator) -> dict[Symbol, int]:
    """At first unequal sizes, ranked like the typical ones, so that a swapped axis shows."""
    ranked = sorted(dimensions(kernel), key=lambda size: kernel.sizes.get(size, np.inf))
    if attempt == 0:
        return {size: 2 + rank for rank, size in enumerate(ranked)}
    return {size: int(rng.integers(1, 4)) for size in ranked}
