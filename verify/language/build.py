"""Functions that build trees, so that code about statements reads like mathematics."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce

from verify.language.node import Node, Operand, as_node
from verify.language.sizes import ONE, Size

Dimension = Size | int | str


def number(value: int | Fraction) -> Node:
    return as_node(value)


def size(value: Dimension) -> Node:
    return Node("size", Size.of(value))


def symbol(name: str, rows: Dimension = 1, cols: Dimension = 1) -> Node:
    return Node("symbol", name, Size.of(rows), Size.of(cols))


def identity(n: Dimension) -> Node:
    return Node("identity", Size.of(n))


def zeros(rows: Dimension, cols: Dimension) -> Node:
    return Node("zeros", Size.of(rows), Size.of(cols))


def ones(rows: Dimension, cols: Dimension = 1) -> Node:
    return Node("ones", Size.of(rows), Size.of(cols))


def slot(n: Dimension, offset: Dimension, width: Dimension = 1) -> Node:
    return Node("slot", Size.of(n), Size.of(offset), Size.of(width))


def entry(matrix: Node, row: int, col: int) -> Node:
    return mul([slot(matrix.rows, row).T, matrix, slot(matrix.cols, col)])


def add(terms: Iterable[Node]) -> Node:
    """The sum of at least one term."""
    parts = list(terms)
    return parts[0] if len(parts) == 1 else Node("add", *parts)


def mul(factors: Iterable[Node]) -> Node:
    parts = list(factors) or [number(1)]
    return parts[0] if len(parts) == 1 else Node("mul", *parts)


def inverse(matrix: Node) -> Node:
    return Node("inverse", matrix)


def power(base: Node, exponent: Dimension) -> Node:
    return Node("power", base, Size.of(exponent))


def trace(matrix: Node) -> Node:
    return Node("trace", matrix)


def det(matrix: Node) -> Node:
    return Node("det", matrix)


def block(rows: Sequence[Sequence[Node]]) -> Node:
    return Node("block", len(rows[0]), *(part for row in rows for part in row))


def kron(left: Node, right: Node) -> Node:
    return Node("kron", left, right)


def hadamard(left: Node, right: Node) -> Node:
    return Node("hadamard", left, right)


def vec(matrix: Node) -> Node:
    return Node("vec", matrix)


def unvec(column: Node, rows: Dimension, cols: Dimension) -> Node:
    return Node("unvec", column, Size.of(rows), Size.of(cols))


def diag(column: Node) -> Node:
    return Node("diag", column)


def diagonal(square: Node) -> Node:
    """The diagonal of a square matrix, as a column."""
    return hadamard(square, identity(square.rows)) * ones(square.rows, ONE)


def each(function: str, matrix: Node) -> Node:
    return Node("each", function, matrix)


def sqrt(value: Node) -> Node:
    return each("sqrt", value)


def piecewise(switch: Node, above: Node, below: Node) -> Node:
    """In each entry, `above` where the switch is positive and `below` elsewhere."""
    return Node("piecewise", switch, above, below)


def norm(matrix: Node) -> Node:
    return Node("norm", matrix)


def spectral(matrix: Node) -> Node:
    return Node("spectral", matrix)


def nuclear(matrix: Node) -> Node:
    return Node("nuclear", matrix)


def pinv(matrix: Node) -> Node:
    return Node("pinv", matrix)


def rank(matrix: Node) -> Node:
    return Node("rank", matrix)


def sqrtm(matrix: Node) -> Node:
    return Node("sqrtm", matrix)


def eig_max(matrix: Node) -> Node:
    return Node("eig_max", matrix)


def eig_min(matrix: Node) -> Node:
    return Node("eig_min", matrix)


def expm(matrix: Node) -> Node:
    return Node("expm", matrix)


def expect(matrix: Node) -> Node:
    return Node("expect", matrix)


def complex_valued(unknown: Node) -> Node:
    """A symbol, a random matrix or the like, whose values are complex."""
    return Node("complex", unknown)


def imaginary_unit() -> Node:
    return Node("i")


def adjoint(matrix: Node) -> Node:
    return Node("adjoint", matrix) if matrix.is_complex else matrix.T


def conjugate(matrix: Node) -> Node:
    return Node("conjugate", matrix) if matrix.is_complex else matrix


def real_part(matrix: Node) -> Node:
    return Node("re", matrix) if matrix.is_complex else matrix


def imaginary_part(matrix: Node) -> Node:
    return Node("im", matrix) if matrix.is_complex else 0 * matrix


def equal(left: Operand, right: Operand) -> Node:
    return Node("equal", as_node(left), as_node(right))


def is_zero(matrix: Node) -> Node:
    return equal(matrix, zeros(*matrix.shape))


def le(small: Operand, large: Operand) -> Node:
    return Node("le", as_node(small), as_node(large))


def lt(small: Operand, large: Operand) -> Node:
    return Node("lt", as_node(small), as_node(large))


def psd(matrix: Node) -> Node:
    return Node("psd", matrix)


def pd(matrix: Node) -> Node:
    return Node("pd", matrix)


def invertible(matrix: Node) -> Node:
    return Node("invertible", matrix)


def all_of(statements: Iterable[Node]) -> Node:
    parts = list(statements)
    return parts[0] if len(parts) == 1 else Node("and", *parts)


def conjuncts(statement: Node) -> list[Node]:
    if statement.op != "and":
        return [statement]
    return [part for child in statement.children for part in conjuncts(child)]


def as_size(term: Node) -> Size | None:
    """The term as a polynomial in sizes, if it is one."""
    if term.op == "size":
        return term.args[0]
    if term.op == "number" and term.args[0].denominator == 1:
        return Size.of(int(term.args[0]))
    parts = [size for child in term.children if (size := as_size(child)) is not None]
    if term.op not in ("add", "mul") or len(parts) < len(term.children):
        return None
    return reduce(Size.__add__ if term.op == "add" else Size.__mul__, parts)
