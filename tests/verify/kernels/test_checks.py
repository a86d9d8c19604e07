from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import import_module

import numpy as np
import pytest
import sympy as sp
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from derivations.codegen import Kernel, Kernels, compile_kernel, registry
from derivations.matrix.reference import OutsideDomainError
from verify.kernels import check_kernels
from verify.kernels.checks import check_function
from verify.kernels.comparison import Instance, compare, dimensions, draw

n = sp.Symbol("n", integer=True, positive=True)
A, x = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("x", n, 1)
SOLVE = Kernel("solve", "", [A, x], {"y": A.I * x})


@cache
def registered():
    return [
        (kernel, getattr(import_module(f"solvers.generated.{name}"), kernel.name))
        for name, module in registry.declared().items()
        for kernel in module.kernels
    ]


def conditioned(matrix, condition):
    """The matrix, or each of a stack, with singular values from 1 down to 1 / condition."""
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left * np.geomspace(1, 1 / condition, values.shape[-1]) @ right


def test_every_kernel_agrees_with_its_formula():
    checks = check_kernels()
    assert len(checks) == len(registered())
    assert [check.name for check in checks if not check.passed] == []
    assert all(check.source.startswith(f"def {check.name}(") for check in checks)
    assert all(check.formulas and check.tolerance <= 1e-6 for check in checks)


@settings(
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
@given(st.data(), st.integers(0, 2**32), st.integers(0, 6))
def test_kernels_at_any_shape_scale_and_conditioning(data, seed, digits_lost):
    kernel, function = registered()[data.draw(st.integers(0, len(registered()) - 1))]
    sizes = {size: data.draw(st.integers(1, 3)) for size in dimensions(kernel)}

    def stretch(values, rng):
        for name, value in values.items():
            shaped = conditioned(value, 10**digits_lost) if np.ndim(value) > 1 else value
            values[name] = shaped * 10.0 ** data.draw(st.integers(-4, 4))
        return values | (kernel.draw(values, rng) if kernel.draw else {})

    rng = np.random.default_rng(seed)
    with suppress(OutsideDomainError):
        found = compare(kernel, function, draw(replace(kernel, draw=stretch), sizes, rng), rng)
        assert found.passed, (kernel.name, found)
        return
    reject()


@pytest.mark.parametrize(
    "faulty",
    [
        lambda A, x: np.linalg.solve(A.T, x),
        lambda A, x: np.linalg.solve(A, x) * (1 + 1e-10),
        lambda A, x: np.linalg.solve(A, x)[:, None],
        lambda A, x: x * np.nan,
        lambda A: A,
    ],
    ids=["transposed", "inaccurate", "misshapen", "nan", "outdated"],
)
def test_a_faulty_function_fails(faulty):
    assert not check_function(SOLVE, faulty).passed


def test_a_kernel_that_was_never_generated_fails(monkeypatch):
    monkeypatch.setattr(registry, "declared", lambda: {"absent": Kernels("", lambda: [SOLVE])})
    (check,) = check_kernels()
    assert not check.passed
    assert "lemmacheck regenerate" in check.source


def test_a_kernel_with_no_valid_input_fails():
    nowhere = replace(SOLVE, draw=lambda values, rng: {"A": 0 * values["A"]})
    assert not check_function(nowhere, np.linalg.solve).passed


@pytest.mark.parametrize("condition", [1, 1e3, 1e6])
def test_the_tolerance_follows_the_condition_number(condition):
    rng = np.random.default_rng(0)
    inputs = {A: conditioned(rng.standard_normal((4, 4)), condition), x: rng.standard_normal(4)}
    found = compare(SOLVE, compile_kernel(SOLVE), Instance({n: 4}, inputs), rng)
    assert found.passed
    assert 1e-16 < found.tolerance / condition < 1e-12
