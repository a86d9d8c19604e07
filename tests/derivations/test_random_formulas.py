import pytest

from derivations.operators import arrays, entrywise
from tests.derivations.random_formulas import CHECKS, check_code, check_derivatives, run_case


@pytest.mark.parametrize("check", CHECKS)
def test_mpmath_contradicts_nothing(check):
    assert sum(run_case(check, seed) for seed in range(50)) >= 45


@pytest.mark.parametrize(
    ("check", "module", "name", "fault"),
    [
        (check_code, arrays, "_swapped", lambda code, attribute="T": code),
        (check_derivatives, entrywise, "hadamard", lambda G, *others: G),
    ],
)
def test_a_planted_fault_is_found(monkeypatch, check, module, name, fault):
    monkeypatch.setattr(module, name, fault)
    with pytest.raises((AssertionError, ValueError)):
        for seed in range(50):
            run_case(check, seed)
