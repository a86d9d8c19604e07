"""A problem's derived formulas against differences of its Lagrangian, in mpmath."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from derivations import Problem
from derivations.codegen import Kernel
from derivations.matrix.reference import OutsideDomainError, mp
from verify.kernels.checks import instances
from verify.kernels.comparison import Instance, reference_at
from verify.problems.kernels import kernels_of

STEP, TOLERANCE, POINTS = mp.mpf(10) ** -20, 1e-15, 3


def mismatch(problem: Problem, kernel: Kernel, instance: Instance) -> float:
    """The worst relative error of the slope, and of each Hessian product, in one direction."""
    statement, here = problem.statement, reference_at(kernel, instance)
    moves = statement.directions.items()
    ahead, behind = (
        here.given({X: here(X) + h * here(D) for X, D in moves}) for h in (STEP, -STEP)
    )
    conditions = [statement.condition(X) for X in problem.unknowns]
    slope = sum(np.sum(here(G) * here(D)) for G, (_, D) in zip(conditions, moves, strict=True))
    pairs = [(problem.lagrangian, slope), *((G, here(statement.change(G))) for G in conditions)]

    def error(formula: Any, derived: Any) -> float:
        difference = (ahead(formula) - behind(formula)) / (2 * STEP)
        scale = np.max(np.abs(difference)) + np.max(np.abs(here(formula)))
        return float(np.max(np.abs(difference - derived)) / (scale or 1))

    return max(error(*pair) for pair in pairs)


def compare_with_differences(problem: Problem) -> str:
    """Raises `AssertionError` unless they agree at a few random points."""
    kernel, _ = next(kernels_of(problem))

    def errors() -> Iterator[float]:
        for instance in instances(kernel, np.random.default_rng(0)):
            with suppress(OutsideDomainError):
                yield mismatch(problem, kernel, instance)

    found = list(islice(errors(), POINTS))
    if len(found) < POINTS:
        raise AssertionError("too few random points were in the objective's domain")
    if max(found) > TOLERANCE:
        raise AssertionError(
            f"a derivative is off by {max(found):.1e} from its difference quotient"
        )
    return f"it agrees with central differences at 50 digits, at {POINTS} random points"
