"""Shape inference. A size that is not known yet is a name that starts with "?"."""

from collections.abc import Iterator
from functools import reduce
from operator import add, mul

from verify.language import build as b
from verify.language.indices import free_names, substitute
from verify.language.node import Node
from verify.language.sizes import ONE, ZERO, Size
from verify.read.latex.syntax import Syntax, names_in
from verify.read.latex.tokens import Unreadable

MAX_UNKNOWNS = 400
_SAME_SHAPE = "add", "hadamard", "equal", "le", "lt"
_SQUARE = "trace", "det", "inverse", "power", "expm", "sqrtm", "eig_max", "eig_min"
_SQUARE_IN_STATEMENTS = "pd", "psd", "invertible"


class Misfit(Unreadable):
    """The shapes do not fit in any reading."""

    names: frozenset[str] = frozenset()
    """The keys of the names in the part that does not fit."""
    is_certain = False
    """Whether that rests on stated shapes alone, so that the formula is at fault."""
    conclusion: Node | None = None
    """The statement with the part that does not fit, if the rest could be read."""


def misfit(message: str, tree: Syntax, is_certain: bool = False) -> Misfit:
    error = Misfit(message, tree.source, tree.start)
    error.names, error.is_certain = frozenset(names_in(tree)), is_certain
    return error


def is_open(*sizes: Size) -> bool:
    return any(name.startswith("?") for size in sizes for name in size.names)


class Shapes:
    """The equations between sizes that a formula needs, solved as they come."""

    def __init__(self) -> None:
        self.values: dict[str, Size] = {}
        self.proper: set[str] = set()
        """The sides of vectors and matrices, which would be something else if these were 1."""
        self.count = 0
        self._partitions: list[tuple[bool, list[Size]]] = []

    def unknown(self, proper: bool = False) -> Size:
        self.count += 1
        if self.count > MAX_UNKNOWNS:
            raise Unreadable(f"more than {MAX_UNKNOWNS} sizes have to be inferred")
        self.proper |= {f"?{self.count}"} if proper else set()
        return Size.of(f"?{self.count}")

    def size(self, size: Size) -> Size:
        """The size, with all that is known put in."""
        while known := [name for name in size.names if name in self.values]:
            size = size.replace(known[0], self.values[known[0]])
        return size

    def __call__(self, node: Node) -> Node:
        """The tree, with all that is known put in."""
        for name in free_names(node) & self.values.keys() if self.values else ():
            node = substitute(node, name, self.size(Size.of(name)))
        return node

    def unify(self, left: Size, right: Size) -> bool:
        """Make two sizes equal, if they can be. Blocks and Kronecker factors pair off in order."""
        left, right = self.size(left), self.size(right)
        if (gap := left - right) == ZERO or not is_open(gap):
            return gap == ZERO
        for size, value in sorted([(left, right), (right, left)], key=self._firmness):
            if self._solve(size, value):
                return True
        for is_product, parts in self._parts(left):
            for other_is_product, others in self._parts(right):
                if (is_product, len(parts)) == (other_is_product, len(others)):
                    return all(map(self.unify, parts, others))
        return any(
            self._solve(Size.of(x), Size.of(x) + gap * sign) for x in gap.names for sign in (1, -1)
        )

    def _firmness(self, pair: tuple[Size, Size]) -> tuple[bool, int]:
        name = str(pair[0])
        return name in self.proper, -int(name[1:]) if name[1:].isdigit() else 0

    def _solve(self, unknown: Size, value: Size) -> bool:
        name = str(unknown)
        if not (is_open(unknown) and unknown.names == [name]) or name in value.names:
            return False
        possible = value.at_least(1) or not (is_open(value) or (value * -1).at_least(0))
        if not possible or (value == ONE and name in self.proper):
            return False
        self.values[name] = value
        self.proper |= {str(value)} if name in self.proper else set()
        return True

    def _parts(self, size: Size) -> Iterator[tuple[bool, list[Size]]]:
        for is_product, parts in reversed(self._partitions):
            if self.size(reduce(mul if is_product else add, parts)) == size:
                yield is_product, parts

    def fit(self, node: Node) -> Node:
        """The node with its children's sizes made to agree. Raises `ShapeMismatch` otherwise."""
        node = self(node)
        if node.op == "mul":
            node = b.mul(self._chained(list(node.children)))
        for left, right in self._equations(node):
            self.unify(left, right)
        node = self(node)
        _ = node.shape
        return node

    def _equations(self, node: Node) -> Iterator[tuple[Size, Size]]:
        parts = node.children
        if node.op in _SAME_SHAPE:
            for part in parts[1:]:
                yield from zip(parts[0].shape, part.shape, strict=True)
        elif node.op in _SQUARE or node.op in _SQUARE_IN_STATEMENTS:
            yield parts[0].shape
        elif node.op == "block":
            width = node.args[0]
            for place, part in enumerate(parts):
                yield part.rows, parts[place - place % width].rows
                yield part.cols, parts[place % width].cols
            self._partitions.append((False, [part.rows for part in parts[::width]]))
            self._partitions.append((False, [part.cols for part in parts[:width]]))
        elif node.op == "kron":
            self._partitions += [(True, [part.shape[side] for part in parts]) for side in (0, 1)]
        elif node.op == "vec":
            self._partitions.append((True, [parts[0].cols, parts[0].rows]))

    def _chained(self, factors: list[Node]) -> list[Node]:
        """The factors, with brackets around a row and its column wherever only that fits."""
        rows = cols = ONE
        for place, factor in enumerate(factors):
            if (factor := self(factor)).is_scalar:
                continue
            if self.size(rows) == self.size(cols) == ONE:
                rows = factor.rows
            elif not self.unify(cols, factor.rows):
                ends = (end for end in range(place, len(factors)) if self(factors[end]).cols == ONE)
                if factor.rows != ONE or (end := next(ends, None)) is None:
                    break
                inner = self.fit(b.mul(factors[place : end + 1]))
                return self._chained([*factors[:place], inner, *factors[end + 1 :]])
            cols = factor.cols
        return factors
