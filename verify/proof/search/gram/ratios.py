"""Rational functions in lowest terms."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq, fmpq_mpoly

Point = Sequence[fmpq]


class Ratio:
    """A quotient of two polynomials of one ring. The denominator is monic."""

    __slots__ = "bottom", "top"

    def __init__(self, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> None:
        if bottom is None:
            self.top, self.bottom = top, top.context().constant(1)
        else:
            common = top.gcd(bottom) * bottom.leading_coefficient()
            self.top, self.bottom = top / common, bottom / common

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __add__(self, other: "Ratio") -> "Ratio":
        if not (self and other):
            return self or other
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + other * -1 if other else self

    def __mul__(self, other: Any) -> "Ratio":
        if isinstance(other, Ratio):
            return Ratio(self.top * other.top, self.bottom * other.bottom)
        return Ratio(self.top * other, self.bottom)

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.bottom, self.bottom * other.top)

    def __len__(self) -> int:
        """The number of terms that it takes to write."""
        return len(self.top) + len(self.bottom)

    def at(self, point: Point) -> float:
        """Raises `ZeroDivisionError` at a pole."""
        return float(self.top(*point) / self.bottom(*point))

    def slope(self, place: int) -> "Ratio":
        """The derivative by a variable that the denominator does not have."""
        return Ratio(self.top.derivative(place), self.bottom)
