"""Dimensions: polynomials, with integer coefficients, in names for positive integers."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod
from operator import index

Term = tuple[tuple[str, ...], int]
_INTERNED: dict[tuple[Term, ...], "Size"] = {}


@dataclass(frozen=True, eq=False, init=False)
class Size:
    """A polynomial such as `n*m + 1`, in canonical form. Equal sizes are one object."""

    terms: tuple[Term, ...]

    def __new__(cls, terms: tuple[Term, ...]) -> "Size":
        size = _INTERNED.get(terms)
        if size is None:
            size = super().__new__(cls)
            object.__setattr__(size, "terms", tuple((names, index(k)) for names, k in terms))
            size = _INTERNED.setdefault(terms, size)
        return size

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return Size, (self.terms,)

    def __lt__(self, other: "Size") -> bool:
        """An order to sort by. For the order of their values, use `at_least`."""
        return self.terms < other.terms

    @staticmethod
    def of(value: "Size | int | str") -> "Size":
        if isinstance(value, Size):
            return value
        term = ((value,), 1) if isinstance(value, str) else ((), value)
        return Size((term,) if term[1] else ())

    @staticmethod
    def collect(terms: Iterable[Term]) -> "Size":
        total: Counter[tuple[str, ...]] = Counter()
        for names, count in terms:
            total[tuple(sorted(names))] += count
        return Size(tuple(sorted((names, count) for names, count in total.items() if count)))

    def __add__(self, other: "Size | int") -> "Size":
        return Size.collect(self.terms + Size.of(other).terms)

    def __sub__(self, other: "Size | int") -> "Size":
        return self + Size.of(other) * -1

    def __mul__(self, other: "Size | int") -> "Size":
        pairs = product(self.terms, Size.of(other).terms)
        return Size.collect((a + b, j * k) for (a, j), (b, k) in pairs)

    @property
    def names(self) -> list[str]:
        return sorted({name for names, _ in self.terms for name in names})

    @property
    def constant(self) -> int | None:
        """The value, if no name appears."""
        return None if self.names else self.at({})

    def at(self, values: Mapping[str, int]) -> int:
        return sum(count * prod(values[name] for name in names) for names, count in self.terms)

    def replace(self, name: str, value: "Size") -> "Size":
        total = ZERO
        for names, count in self.terms:
            total += prod((value if n == name else Size.of(n) for n in names), start=Size.of(count))
        return total

    def at_least(self, bound: "Size | int") -> bool:
        """Whether `self >= bound` is evident for all positive values. False means unknown."""
        return _at_least(self, bound)

    def __str__(self) -> str:
        words = [
            "*".join(names if names and abs(count) == 1 else (str(abs(count)), *names))
            for names, count in reversed(self.terms)
        ]
        signs = [" - " if count < 0 else " + " for _, count in reversed(self.terms)]
        text = "".join(sign + word for sign, word in zip(signs, words, strict=True))
        return "-" + text[3:] if text.startswith(" - ") else text[3:] or "0"


@cache
def _at_least(size: Size, bound: Size | int) -> bool:
    """Put 1 + x for each name, with x >= 0, and look at the coefficients."""
    shifted = size - bound
    for name in shifted.names:
        shifted = shifted.replace(name, Size.of(name) + 1)
    return all(count > 0 for _, count in shifted.terms)


ZERO, ONE = Size.of(0), Size.of(1)
Shape = tuple[Size, Size]
SCALAR: Shape = (ONE, ONE)
