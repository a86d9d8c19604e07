"""The declaration of one generated function."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sympy import Basic, Expr, MatrixSymbol, Symbol

from derivations.matrix.members import Span, spans
from derivations.matrix.tidy import tidy
from derivations.operators.arrays import ROWS
from derivations.operators.build import depends_on, is_matrix
from derivations.operators.families import FAMILIES, member_shape
from derivations.operators.sums import RowSum


@dataclass(frozen=True)
class Kernel:
    """A function from `inputs` to `outputs`, which it returns as a tuple if there are several.

    The function takes and returns float arrays in which every axis of literal size 1 is dropped:
    a column or a row is 1-D, and a 1x1 matrix is a number.

    Attributes:
        sizes: Typical values of the dimensions, which decide the order of products.
        per_row: Inputs that get a leading axis over rows. The formulas are stated for one row,
            and whatever depends on one of these is stacked too, unless it is inside a `RowSum`.
        entrywise: The inputs are scalars, to be called with arrays that broadcast against the
            first. Every output has the shape of the first.
        draw: For the check against mpmath. Given random inputs by symbol name, and a NumPy
            generator, it returns replacements for those that would be outside the domain.
        spanning: Further formulas whose members a family's array holds, as a derivative's holds
            those of its loss.
    """

    name: str
    doc: str
    inputs: Sequence[Expr]
    outputs: Mapping[str, Expr]
    sizes: Mapping[Symbol, int] = field(default_factory=dict)
    per_row: Sequence[Expr] = ()
    entrywise: bool = False
    draw: Callable[..., dict[str, Any]] | None = None
    spanning: Sequence[Expr] = ()

    def __post_init__(self) -> None:
        for position, symbol in enumerate(self.inputs):
            if not isinstance(symbol, (Symbol, MatrixSymbol, *FAMILIES)):
                raise TypeError(
                    f"an argument must be a Symbol or a MatrixSymbol, or a Family, not {symbol!r}"
                )
            if symbol in self.inputs[:position]:
                raise ValueError(f"{symbol.name!r} is listed twice among the arguments")
        if strangers := [symbol for symbol in self.per_row if symbol not in self.inputs]:
            raise ValueError(f"per_row lists {strangers}, which are not inputs of {self.name}")
        if self.entrywise and (self.per_row or any(map(is_matrix, self.inputs))):
            raise ValueError(f"{self.name} is entrywise, so it takes only plain scalars")

    @cached_property
    def spans(self) -> dict[Basic, list[Span]]:
        """The members that each family's array holds."""
        has_family = any(isinstance(symbol, FAMILIES) for symbol in self.inputs)
        return spans(map(tidy, [*self.outputs.values(), *self.spanning])) if has_family else {}

    def varies_by_row(self, expr: Basic) -> bool:
        """Whether `expr` holds a `per_row` input outside any `RowSum`."""
        if isinstance(expr, RowSum) or not depends_on(expr, *self.per_row):
            return False
        return expr in self.per_row or any(map(self.varies_by_row, expr.args))

    def dimensions(self) -> list[Symbol]:
        """The symbols in the shapes of the inputs, in order of appearance."""
        sizes = (size for symbol in self.inputs for size in self.shape_of(symbol))
        return list(dict.fromkeys(s for size in sizes for s in sorted(size.free_symbols, key=str)))

    def shape_of(self, symbol: Expr) -> tuple[Expr, ...]:
        """The shape of the array that is passed for an input."""
        if symbol in self.spans:
            counts = (count for _, count in self.spans[symbol])
            return (*counts, *(size for size in member_shape(symbol) if size != 1))
        own = [size for size in symbol.shape if size != 1] if is_matrix(symbol) else []
        return (ROWS, *own) if symbol in self.per_row else tuple(own)
