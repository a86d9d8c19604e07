"""The functions that can stand for an unknown one. Each has proved bounds on its derivatives."""

from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cache

from flint import arb, fmpq, fmpq_poly

from verify.witness.errors import NotAnInstance, Undetermined
from verify.witness.evaluation.matrices import Number, rational

MAX_ORDER = 20

# Bounds on g', g'' and g'''. With s the logistic function, softplus has s, s(1 - s) and
# s(1 - s)(1 - 2s), whose extreme is 1/sqrt(108). With t = tanh, tanh has 1 - t^2, then
# -2t(1 - t^2), whose extreme is 4/sqrt(27), then (6t^2 - 2)(1 - t^2).
_DERIVATIVE_BOUNDS = {
    "zero": [("0", "0")] * MAX_ORDER,
    "ramp": [("0", "1"), ("0", "1")],
    "softplus": [("0", "1"), ("0", "1/4"), ("-1/10", "1/10")],
    "tanh": [("0", "1"), ("-77/100", "77/100"), ("-2", "2/3")],
}
Parameter = Fraction | float | str


@dataclass(frozen=True)
class Curve:
    """u -> offset + slope*u + gain * g(rate*(u - shift)) / rate.

    g is "zero", "tanh", "softplus", or "ramp": the ReLU with its corner rounded, which is 0,
    x^2/2 and x - 1/2, joined at 0 and 1. A float means the decimal that was typed.
    """

    kind: str = "zero"
    rate: Parameter = 1
    shift: Parameter = 0
    gain: Parameter = 1
    slope: Parameter = 0
    offset: Parameter = 0

    def __post_init__(self) -> None:
        for parameter in fields(self)[1:]:
            object.__setattr__(self, parameter.name, Fraction(str(getattr(self, parameter.name))))
        if self.kind not in _DERIVATIVE_BOUNDS or Fraction(self.rate) <= 0:
            raise ValueError(f"a curve has a positive rate, and a kind in {[*_DERIVATIVE_BOUNDS]}")

    @property
    def parameters(self) -> list[fmpq]:
        return [rational(getattr(self, parameter.name)) for parameter in fields(self)[1:]]

    def derivative(self, order: int, points: list[Number]) -> list[Number]:
        if order > MAX_ORDER:
            raise NotAnInstance(f"a derivative of order above {MAX_ORDER}")
        rate, shift, gain, slope, offset = self.parameters
        weight, g = gain * rate ** (order - 1), _SHAPES[self.kind]
        curved = [weight * g(order, rate * (u - shift)) for u in points]
        if order == 0:
            return [offset + slope * u + value for u, value in zip(points, curved, strict=True)]
        return [slope + value for value in curved] if order == 1 else curved

    def slope_bounds(self, order: int) -> list[fmpq] | None:
        """An interval that holds every difference quotient of that derivative, if one is known."""
        if order >= len(_DERIVATIVE_BOUNDS[self.kind]):
            return None
        rate, _, gain, slope, _ = self.parameters
        ends = (gain * rate**order * fmpq(end) for end in _DERIVATIVE_BOUNDS[self.kind][order])
        return sorted(end + slope if order == 0 else end for end in ends)

    def __str__(self) -> str:
        rate, shift, gain, slope, offset = self.parameters
        inner = _sum([(rate, "u"), (-rate * shift, "")])
        curved = [] if self.kind == "zero" else [(gain / rate, f"{self.kind}({inner})")]
        legend = ", where ramp(x) is 0, x^2/2, x - 1/2, joined at 0 and 1" * (self.kind == "ramp")
        return _sum([(offset, ""), (slope, "u"), *curved]) + legend


def _sum(terms: list[tuple[fmpq, str]]) -> str:
    words = [name if c == 1 and name else f"{c} {name}".strip() for c, name in terms if c]
    return " + ".join(words).replace("+ -", "- ") or "0"


def _ramp(order: int, x: Number) -> Number:
    if order < 2:
        # Both are increasing, so over a ball they lie between their values at its ends.
        if isinstance(x, arb) and not x.is_exact():
            return arb(_ramp(order, x.lower())).union(arb(_ramp(order, x.upper())))
        clipped = fmpq(0) if x <= 0 else fmpq(1) if x >= 1 else x
        return clipped if order == 1 else clipped * (x - clipped / 2)
    if x < 0 or x > 1:
        return fmpq(0)
    if x > 0 and x < 1:
        return fmpq(order == 2)
    raise Undetermined("the ramp has no second derivative at its joints")


def _softplus(order: int, x: Number) -> Number:
    x = arb(x)
    if order == 0:
        return x + (-x).exp().log1p() if x > 0 else x.exp().log1p()
    return _horner(_repeated_slope((0, 1, -1), order - 1), 1 / (1 + (-x).exp()))


def _tanh(order: int, x: Number) -> Number:
    return _horner(_repeated_slope((1, 0, -1), order), arb(x).tanh())


@cache
def _repeated_slope(slope: tuple[int, ...], order: int) -> list[fmpq]:
    """The derivative of that order of y, as a polynomial in y, where y' = slope(y)."""
    polynomial = fmpq_poly([0, 1])
    for _ in range(order):
        polynomial = polynomial.derivative() * fmpq_poly(list(slope))
    return polynomial.coeffs()


def _horner(coefficients: list[fmpq], y: arb) -> Number:
    total: Number = fmpq(0)
    for coefficient in reversed(coefficients):
        total = total * y + coefficient
    return total


_SHAPES = {"zero": lambda order, x: fmpq(0), "ramp": _ramp, "softplus": _softplus, "tanh": _tanh}
