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
from verify.kernels.comparison import Agreement, compare, dimensions, draw, worst
from verify.kernels.reference import OutsideDomainError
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
    checks = []
    for module in map(registry.load, registry.MODULES):
        generated = import_module(f"solvers.generated.{module.name}")
        for kernel in module.kernels:
            function = getattr(generated, kernel.name)
            found = check_function(kernel, function)
            formulas = typeset(kernel.outputs)
            description = (
                module.name,
                kernel.name,
                kernel.doc,
                formulas,
                inspect.getsource(function),
            )
            checks.append(KernelCheck(*description, found.error, found.tolerance, found.passed))
    return checks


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
            except (ValueError, TypeError, NameError, IndexError):
                # Code that breaks on a valid input has failed, and must not stop the other checks.
                yield Agreement(np.inf, 0)


def _sizes(kernel: Kernel, attempt: int, rng: np.random.Generator) -> dict[Symbol, int]:
    """At first unequal sizes, ranked like the typical ones, so that a swapped axis shows."""
    ranked = sorted(dimensions(kernel), key=lambda size: kernel.sizes.get(size, np.inf))
    if attempt == 0:
        return {size: 2 + rank for rank, size in enumerate(ranked)}
    return {size: int(rng.integers(1, 4)) for size in ranked}
