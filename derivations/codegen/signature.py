"""The arguments of a generated function: their names, their sizes and the check of their shapes."""

from collections.abc import Iterable

from sympy import Expr, Symbol, sstr

from derivations.codegen.kernel import Kernel
from derivations.codegen.names import Namespace
from derivations.operators.arrays import Code, Value, axes_of
from derivations.operators.build import UnsupportedError, is_matrix
from derivations.operators.families import member_shape


class Signature:
    """Names a kernel's inputs, and reads every dimension from the first array that shows it."""

    def __init__(self, kernel: Kernel, reserved: Iterable[str] = ()) -> None:
        self.kernel, self.namespace = kernel, Namespace(reserved)
        self.names = {symbol: self.namespace.claim(symbol.name) for symbol in kernel.inputs}
        self._arrays = [symbol for symbol in kernel.inputs if kernel.shape_of(symbol)]
        self._variables = {
            s: Symbol(name) for s, name in self.names.items() if isinstance(s, Symbol)
        }
        self.readings: list[str] = []
        axes = []
        for symbol in self._arrays:
            shape = kernel.shape_of(symbol)
            # Counting from the nearer end lets an array that lacks an axis reach the check.
            for axis, size in zip([*range(max(len(shape) - 1, 1)), -1], shape, strict=False):
                axes.append((size, f"{self.names[symbol]}.shape[{axis}]"))
        for size, reading in sorted(axes, key=lambda axis: len(axis[0].atoms())):
            self.read(size, reading)

    def _unknowns(self, size: Expr) -> list[Symbol]:
        if size in self._variables:
            return []
        return [size] if size.is_Symbol else [s for part in size.args for s in self._unknowns(part)]

    def read(self, size: Expr, reading: str) -> None:
        """Take a size from the Python expression `reading`, unless it is known already."""
        unknowns = self._unknowns(size)
        if not unknowns:
            return
        offset, term = size.as_independent(unknowns[0], as_Add=True)
        step = term / unknowns[0]
        if len(unknowns) == 1 and not step.has(*unknowns):
            size = unknowns[0]
            reading = f"({reading} - ({self.size_text(offset)}))" if offset != 0 else reading
            reading = f"{reading} // ({self.size_text(step)})" if step != 1 else reading
        elif size == unknowns[0] ** 2:
            size, reading = unknowns[0], f"round({reading} ** 0.5)"
        name = self.namespace.claim(size.name if size.is_Symbol else "size")
        self._variables[size] = Symbol(name)
        self.readings.append(f"{name} = {reading}")

    def size_text(self, size: Expr) -> str:
        """Python for a whole number that is made of dimensions."""
        if missing := self._unknowns(size):
            raise ValueError(
                f"the formula uses {missing[0].name!r}, which is not among the arguments"
            )
        named = size.xreplace(self._variables)
        if not named.is_polynomial():
            raise UnsupportedError(f"the size {size} is not a polynomial in the dimensions")
        numerator, denominator = named.as_numer_denom()
        return sstr(named) if denominator == 1 else f"({sstr(numerator)}) // {denominator}"

    def values(self) -> dict[Expr, Value]:
        values = {}
        for symbol, name in self.names.items():
            shape = symbol.shape if is_matrix(symbol) else member_shape(symbol)
            axes = axes_of("b" * (symbol in self.kernel.per_row), *shape)
            values[symbol] = Value(Code(name), axes, *shape)
        return values

    def shape_text(self, shape: tuple[Expr, ...]) -> str:
        return f"({', '.join(map(self.size_text, shape))}{',' * (len(shape) == 1)})"

    def check(self) -> list[str]:
        """Statements that set the dimensions, and raise if a shape is wrong."""
        if not self._arrays:
            return []
        comma = "," * (len(self._arrays) == 1)
        given = ", ".join(f"{self.names[symbol]}.shape" for symbol in self._arrays)
        expected = ", ".join(self.shape_text(self.kernel.shape_of(s)) for s in self._arrays)
        return [
            *self.readings,
            f"given = ({given}{comma})",
            f"expected = ({expected}{comma})",
            "if given != expected:",
            f"    raise shape_error({tuple(s.name for s in self._arrays)!a}, given, expected)",
        ]
