"""The names in one claim: which are sizes, and what SymPy's assumptions say of the others."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str

from derivations.operators.complexes import is_complex_word
from derivations.operators.families import AnyMember
from derivations.operators.processes import RandomMatrix, Time
from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import NAMED, Node
from verify.language.sizes import Size

MAX_SIZE_DEGREE = 8
MAX_SIZE_TERMS = 100
# The strongest come first.
SIGNS: dict[str, Callable[[Node], Node]] = {
    "positive": lambda x: b.lt(0, x),
    "negative": lambda x: b.lt(x, 0),
    "zero": lambda x: b.equal(x, 0),
    "nonnegative": lambda x: b.le(0, x),
    "nonpositive": lambda x: b.le(x, 0),
    "nonzero": b.invertible,
}
_UNDERSTOOD = {*SIGNS, "real", "integer", "even", "odd"}
_COMPLEX_PROPERTIES = {"hermitian", "antihermitian", "unitary"}
_TRUE_OF_AN_INDEX = {"real", "integer", "nonnegative"}


class Symbols:
    """Gives each SymPy symbol its tree, and keeps the hypotheses that the symbol carries."""

    def __init__(self, expressions: Sequence[sp.Basic]) -> None:
        self.dimensions: set[sp.Expr] = set()
        self.equal_sizes: dict[sp.Symbol, sp.Expr] = {}
        self.carried: dict[Node, None] = {}
        self.real: set[str] = set()
        """The names that a hypothesis declares to be real."""
        self.named: dict[str, sp.Basic] = {}
        self._names: dict[sp.Basic, str] = {}
        self._roles: dict[sp.Symbol, str] = {}
        self._started: set[sp.Symbol] = set()
        self.bound: dict[sp.Symbol, Size] = {}
        """The index of each range around what is being read."""
        self.ranges: tuple[Node, ...] = ()
        """The binders of those ranges, innermost first."""
        seen: set[sp.Basic] = set()
        pending = list(expressions)
        while pending:
            part = pending.pop()
            if part not in seen:
                seen.add(part)
                pending.extend(part.args)
                if isinstance(part, sp.MatrixExpr):
                    self.dimensions.update(sp.S(side) for side in part.shape if side is not None)
        self.speaks_of_complex = any(map(_is_complex_word, seen))
        calls = (part for part in seen if isinstance(part, AppliedUndef))
        self.paths = {call.func for call in calls if any(isinstance(a, Time) for a in call.args)}
        """The unknown functions of a time, which are read as smooth scalar paths."""
        self.sizes = {symbol for side in self.dimensions for symbol in side.free_symbols}
        self.sizes |= {symbol for part in expressions for symbol in _counters(part)}
        self._exponents = [part.exp for part in seen if isinstance(part, sp.Pow | sp.MatPow)]
        for symbol in sp.ordered(self.sizes - self.dimensions):
            if symbol.is_nonnegative and not symbol.is_positive:
                self._start_at(symbol, sp.S.Zero)

    def order_sizes(self, small: sp.Basic, large: sp.Basic, strictly: bool) -> None:
        """Build a bound into a name, where it lets an index be 0 or settles an exponent's sign."""
        if not (self.is_size(small) and self.is_size(large)):
            return
        gap = (large - small - int(strictly)).xreplace(self.equal_sizes)
        for name in sp.ordered(gap.free_symbols & (self.sizes - self.dimensions)):
            least = sp.expand(name - gap)
            if not (name.is_positive or least.has(name)) and least.is_nonpositive:
                return self._start_at(name, least)
        exponents = (e.xreplace(self.equal_sizes) for e in self._exponents if self.is_size(e))
        unsigned = sp.Tuple(*(e for e in exponents if not (e.is_nonnegative or e.is_negative)))
        for name in sp.ordered(gap.free_symbols & unsigned.free_symbols):
            least = sp.expand(name - gap)
            if not least.has(name) and least.is_positive:
                return self._start_at(name, least)

    def _start_at(self, name: sp.Symbol, least: sp.Expr) -> None:
        """Write a size in terms of a new one, since every name in a size starts at 1."""
        value = sp.Dummy(f"{name.name}_1", integer=True, positive=True) + least - 1
        self._started.add(name)
        self._define(name, value)

    def _define(self, name: sp.Symbol, value: sp.Expr) -> None:
        known = {k: v.xreplace({name: value}) for k, v in self.equal_sizes.items()}
        self.equal_sizes = known | {name: value}

    def over_its_field(self, term: Node) -> Node:
        """In a claim with complex words, an unknown is complex unless it is declared real."""
        if not (self.speaks_of_complex and term.op in NAMED) or term.args[0] in self.real:
            return term
        is_real = getattr(self.named.get(term.args[0]), "is_real", False)
        return term if is_real else b.complex_valued(term)

    def identify_sizes(self, left: sp.Basic, right: sp.Basic) -> None:
        """Read an equation such as m = n as a name for a size, so that shapes fit."""
        if not (self.is_size(left) and self.is_size(right)):
            return
        sides = [side.xreplace(self.equal_sizes) for side in (left, right)]
        for name, value in (sides, sides[::-1]):
            if name in self.sizes and not value.has(name):
                return self._define(name, value)

    def is_size(self, value: sp.Basic) -> bool:
        """Whether the value is a polynomial, with integer coefficients, in positive integers."""
        if isinstance(value, sp.Symbol):
            return (
                value in self.bound
                or value in self.sizes
                or bool(value.is_integer and value.is_positive)
            )
        if isinstance(value, sp.MatrixExpr):
            return False
        if isinstance(value, sp.Pow):
            small = value.exp.is_Integer and 0 < value.exp <= MAX_SIZE_DEGREE
            return small and self.is_size(value.base)
        if isinstance(value, sp.Add | sp.Mul):
            return all(map(self.is_size, value.args))
        return isinstance(value, sp.Integer)

    def size(self, value: sp.Basic | int) -> Size:
        value = sp.sympify(value)
        if not self.is_size(value):
            raise Unsupported(f"{value} as a size: sizes are polynomials in positive integers")
        if value.is_Integer:
            return Size.of(int(value))
        if value in self.bound:
            return self.bound[value]
        if isinstance(value, sp.Symbol):
            named = value in self.equal_sizes
            size = self.size(self.equal_sizes[value]) if named else Size.of(self.name(value))
            self._carry(value, b.size(size), evident={"positive", "nonnegative", "integer"})
            # In a size such as n + k, the claim may have meant k = 0 too: say that it is left out.
            evident = size.at_least(1) and (value.is_positive or value in self.dimensions)
            may_be_less = value in self._started or (named and value.is_nonnegative)
            from_zero = may_be_less and not value.is_positive
            if not evident and (value in self.dimensions or not from_zero):
                self.carried[b.le(1, b.size(size))] = None
            return size
        parts = [value.base] * int(value.exp) if value.is_Pow else value.args
        total = self.size(parts[0])
        for part in parts[1:]:
            total = total + self.size(part) if value.is_Add else total * self.size(part)
            if any(len(names) > MAX_SIZE_DEGREE for names, _ in total.terms):
                raise Unsupported(f"the size {value} has a degree above {MAX_SIZE_DEGREE}")
            if len(total.terms) > MAX_SIZE_TERMS:
                raise Unsupported(f"the size {value} has more than {MAX_SIZE_TERMS} terms")
        return total

    def scalar(self, symbol: sp.Symbol) -> Node:
        if isinstance(symbol, Time) and symbol.is_integer:
            raise Unsupported(f"the discrete time {symbol}: a Time ranges over an interval")
        if self.is_size(symbol):
            return b.size(self.size(symbol))
        self._used_as("a number", symbol)
        name = self.name(symbol)
        node = Node("time", name) if isinstance(symbol, Time) else b.symbol(name)
        self._carry(symbol, node, evident=set())
        return node

    def index(self, symbol: sp.Symbol, length: Size) -> Node:
        """The unit vector that a symbolic index picks."""
        self._used_as("an index", symbol)
        if any(getattr(symbol, f"is_{key}") for key in _UNDERSTOOD - _TRUE_OF_AN_INDEX):
            raise Unsupported(f"the assumptions on the index {symbol}")
        return Node("unit", self.name(symbol), length)

    def _used_as(self, role: str, symbol: sp.Symbol) -> None:
        if self._roles.setdefault(symbol, role) != role:
            raise Unsupported(f"{symbol} as both an index and a number")

    def matrix(self, symbol: sp.MatrixSymbol) -> Node:
        op = "random" if isinstance(symbol, RandomMatrix) else "symbol"
        return Node(op, self.name(symbol), *map(self.size, symbol.shape))

    def name(self, symbol: sp.Basic) -> str:
        if symbol not in self._names:
            name = symbol.name
            if not name:
                raise ValueError("a symbol has an empty name")
            while isinstance(symbol, sp.Dummy) and name in self.named:
                name += "_"
            if name in self.named:
                raise ValueError(
                    f"two different symbols are named {name!r}: "
                    f"{sp.srepr(self.named[name])} and {sp.srepr(symbol)}"
                )
            self.named[name], self._names[symbol] = symbol, name
        return self._names[symbol]

    def _carry(self, symbol: sp.Symbol, x: Node, evident: set[str]) -> None:
        stated = {
            key: value for key, value in symbol._assumptions_orig.items() if value is not None
        }
        flags = {key for key in _UNDERSTOOD if getattr(symbol, f"is_{key}")}
        understood = sp.Dummy(**dict.fromkeys(flags | {"real"}, True))
        for key, value in stated.items():
            if getattr(understood, f"is_{key}", None) != value:
                raise Unsupported(f"the assumption {key}={value} on {symbol}")
        sign = next((key for key in SIGNS if key in flags), None)
        if sign and sign not in evident:
            self.carried[SIGNS[sign](x)] = None
        if flags & {"even", "odd"}:
            self.carried[Node("integer", Fraction(1, 2) * (x if "even" in flags else x + 1))] = None
        elif "integer" in flags - evident:
            self.carried[Node("integer", x)] = None


def _is_complex_word(part: sp.Basic) -> bool:
    named = isinstance(part, sp.Predicate | Str) and str(part.name) in _COMPLEX_PROPERTIES
    return named or is_complex_word(part)


@lru_cache(maxsize=10_000)
def _counters(expr: sp.Basic) -> frozenset[sp.Symbol]:
    """The free symbols that pick a member of a family or end a range, and so are integers."""
    if isinstance(expr, AnyMember | sp.Indexed):
        return frozenset(x for index in expr.args[1:] for x in index.free_symbols if x.is_Symbol)
    if not (limits := getattr(expr, "limits", ())):
        return frozenset[sp.Symbol]().union(*map(_counters, expr.args))
    found = _counters(expr.function)
    for index, *ends in limits:
        found = found - {index} | {x for end in ends for x in end.free_symbols if x.is_Symbol}
    return found
