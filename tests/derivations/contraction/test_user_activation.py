import math

import pytest
from sympy import (
    Abs,
    Function,
    Heaviside,
    Max,
    Piecewise,
    Symbol,
    asinh,
    atan,
    erf,
    exp,
    floor,
    log,
    sin,
    sqrt,
    tanh,
)

from derivations import activation

u = Symbol("u")


@pytest.mark.parametrize(
    "f, bound",
    [
        (u / 3, 0),
        (tanh(2 * u) / 2, 8 / math.sqrt(27)),
        (atan(u), 3 * math.sqrt(3) / 8),
        (log(1 + exp(3 * u - 1)) / 3, 0.75),
        (4 / (1 + exp(-u)), 2 / math.sqrt(27)),
    ],
)
def test_slope_and_curvature_are_bounded_exactly(f, bound):
    made = activation(f, u)
    assert made.slope_proved
    assert made.max_curvature == pytest.approx(bound)


@pytest.mark.parametrize(
    "f",
    [
        Max(0.1 * u, u),
        Piecewise((u, u > 0), (exp(u) - 1, True)),
        u / (1 + Abs(u)),
        u / sqrt(1 + u**2),
        (u + sin(u)) / 2,
        asinh(u),
    ],
)
def test_what_is_only_searched_claims_no_bound(f):
    made = activation(f, u)
    assert not made.slope_proved
    assert made.max_curvature == math.inf


@pytest.mark.parametrize(
    "f",
    [
        -tanh(u),
        tanh(u) * (1 + 1e-14),
        u**3,
        exp(u),
        sin(u),
        Abs(u),
        u / (1 + exp(-u)),
        u * (1 + erf(u / sqrt(2))) / 2,
        u / 2 + erf(1e7 * (u - 777)) / 1e7,
        Piecewise((u / 2, u < 1e6), (2 * u - 1.5e6, True)),
        Piecewise((0, u < 3), (1, True)),
        Heaviside(u),
        -atan(1 / u),
        log(u),
        floor(u),
        Function("g")(u),
    ],
)
def test_slope_outside_the_unit_interval_is_refused(f):
    with pytest.raises(ValueError, match=r"slope .* must lie in \[0, 1\]"):
        activation(f, u)


def test_other_symbols_are_refused():
    with pytest.raises(ValueError, match="give numbers for"):
        activation(Symbol("a") * u, u)
