"""The properties of a problem's generated code, for hypothesis to try in a user's own tests."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from derivations import Problem
from derivations.matrix.reference import OutsideDomainError
from verify.kernels.comparison import compare, draw
from verify.problems.differences import TOLERANCE, mismatch
from verify.problems.kernels import kernels_of


def assert_properties(problem: Problem, max_examples: int = 25) -> None:
    """Raise `AssertionError` unless the derivatives and their code hold at random sizes and scales.

    Each derived formula must match differences of the Lagrangian, and each generated function
    its formula, both in mpmath. The examples are the same in every run.
    """
    __tracebackhide__ = True
    kernels = list(kernels_of(problem))
    first = kernels[0][0]

    @settings(
        max_examples=max_examples,
        derandomize=True,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data(), st.integers(0, 2**32))
    def holds(data: st.DataObject, seed: int) -> None:
        sizes = {size: data.draw(st.integers(1, 3), label=str(size)) for size in first.dimensions()}

        def stretched(values: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
            for symbol in (s for s in first.inputs if not s.is_integer):
                scale = 10.0 ** data.draw(st.integers(-1, 1), label=f"the decade of {symbol.name}")
                values[symbol.name] = values[symbol.name] * scale
            return first.draw(values, rng) if first.draw else values

        rng = np.random.default_rng(seed)
        with suppress(OutsideDomainError):
            instance = draw(replace(first, draw=stretched), sizes, rng)
            for kernel, function in kernels:
                found = compare(kernel, function, instance, rng)
                assert found.passed, f"{kernel.name} differs from its formula: {found}"
            error = mismatch(problem, first, instance)
            assert error <= TOLERANCE, f"a derivative is off by {error:.1e}"
            return
        reject()

    holds()
