"""Every node type: its arguments, its meaning, and the shapes that it accepts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.language.errors import ShapeMismatch
from verify.language.sizes import ONE, SCALAR, ZERO, Shape, Size

if TYPE_CHECKING:
    from verify.language.node import Node

# A kind that ends in "+" is repeated, at least once. A "dimension" is a size that is at least 1.
TERMS = {
    "number": "fraction",
    "pi": "",
    "size": "size",  # a size, as a number
    "symbol": "name dimension dimension",
    "identity": "dimension",
    "zeros": "dimension dimension",
    "ones": "dimension dimension",
    "slot": "dimension size dimension",  # (n, offset, width): those columns of the identity I_n
    "unit": "name dimension",  # the column of I_n with the named index, counted from 0
    "any_unit": "count dimension",  # a column of I_n; what is proved about it holds for each
    "add": "term+",
    "mul": "term+",  # from left to right; a scalar on either side scales
    "transpose": "term",
    "inverse": "term",
    "power": "term size",
    "trace": "term",
    "det": "term",
    "block": "count term+",  # the number of block columns, then the blocks row by row
    "kron": "term term",
    "hadamard": "term term",
    "vec": "term",  # stacks columns
    "unvec": "term dimension dimension",
    "diag": "term",  # the diagonal matrix of a column
    "each": "function term",  # one of FUNCTIONS, on every entry
    "apply": "name count term",  # a derivative of an unknown function, on every entry
    "activate": "name count term",  # the same, but each column may have its own function
    "norm": "term",  # Frobenius
    "spectral": "term",  # the largest singular value
    "expm": "term",
    "gradient": "term term",  # of a scalar, by a symbol whose entries are independent
    "time": "name",  # a statement that mentions it holds at all times
    "path": "name count dimension dimension count term",  # name, derivative, shape, random?, time
    "rate": "term term",  # the derivative by a time or a scalar symbol
    "random": "name dimension dimension",  # statements about it hold almost surely
    "expect": "term",
}
STATEMENTS = {
    "equal": "term term",
    "le": "term term",  # in every entry
    "lt": "term term",  # in every entry
    "psd": "term",  # symmetric and positive semidefinite
    "pd": "term",  # symmetric and positive definite
    "invertible": "term",
    "integer": "term",
    "moment": "term",  # a time of the interval on which statements hold; for certificates
    "slope": "name count term term",  # that derivative's difference quotients lie in [low, high]
    "and": "statement+",
    "or": "statement+",
    "not": "statement",
}
SIGNATURES = {op: kinds.split() for op, kinds in (TERMS | STATEMENTS).items()}
FUNCTIONS = (
    "exp",
    "log",
    "sqrt",
    "reciprocal",
    "abs",
    "sin",
    "cos",
    "sinh",
    "cosh",
    "tanh",
    "atan",
)


def argument_kinds(op: str, count: int) -> list[str]:
    """The kind of each argument, with a repeated kind written out to make `count` if it can."""
    kinds = SIGNATURES[op]
    if kinds and kinds[-1].endswith("+"):
        return kinds[:-1] + [kinds[-1][:-1]] * max(1, count - len(kinds) + 1)
    return kinds


def shape_of(node: Node) -> Shape:
    """The shape of a term. A statement, once its parts fit, counts as a scalar."""
    shapes = [child.shape for child in node.children]
    match node.form:
        case ("symbol" | "random", _, rows, cols) | ("zeros" | "ones", rows, cols):
            return rows, cols
        case "identity", size:
            return size, size
        case "slot", size, _, width:
            return size, width
        case "unit" | "any_unit", _, size:
            return size, ONE
        case "add" | "hadamard" | "equal" | "le" | "lt", first, *others:
            for other in others:
                _require(other.shape == first.shape, node, "equal shapes", first, other)
            return first.shape if node.op in TERMS else SCALAR
        case "mul", *_:
            return _product_shape(node)
        case "transpose", matrix:
            return matrix.cols, matrix.rows
        case "inverse" | "power" | "expm", matrix, *_:
            _require(matrix.is_square, node, "a square matrix", matrix)
            return matrix.shape
        case "trace" | "det" | "psd" | "pd" | "invertible", matrix:
            _require(matrix.is_square, node, "a square matrix", matrix)
        case "block", *_:
            heights, widths = block_sizes(node)
            return sum(heights, ZERO), sum(widths, ZERO)
        case "kron", left, right:
            return left.rows * right.rows, left.cols * right.cols
        case "vec", matrix:
            return matrix.rows * matrix.cols, ONE
        case "unvec", column, rows, cols:
            _require(column.shape == (rows * cols, ONE), node, f"{rows * cols} x 1", column)
            return rows, cols
        case "diag", column:
            _require(column.cols == ONE, node, "a column", column)
            return column.rows, column.rows
        case "each" | "apply" | "activate" | "expect", *_:
            return shapes[0]
        case "gradient", function, variable:
            _require(function.is_scalar, node, "a scalar function", function)
            return variable.shape
        case "rate", matrix, variable:
            _require(variable.is_scalar, node, "a scalar variable", variable)
            return matrix.shape
        case "path" | "slope" | "integer", *_:
            for child in node.children:
                _require(child.is_scalar, node, "a scalar", child)
            return (node.args[2], node.args[3]) if node.op == "path" else SCALAR
    return SCALAR


def block_sizes(node: Node) -> tuple[list[Size], list[Size]]:
    """The heights of a block matrix's rows, and the widths of its columns."""
    width, blocks = node.args[0], node.children
    _require(width > 0 and len(blocks) % width == 0, node, "rows of equal length")
    for index, block in enumerate(blocks):
        beside, above = blocks[index - index % width], blocks[index % width]
        _require(block.rows == beside.rows, node, "equal heights in a row", beside, block)
        _require(block.cols == above.cols, node, "equal widths in a column", above, block)
    return [block.rows for block in blocks[::width]], [block.cols for block in blocks[:width]]


def _product_shape(node: Node) -> Shape:
    shape, previous = SCALAR, node
    for factor in node.children:
        if factor.is_scalar:
            continue
        if shape == SCALAR:
            shape = factor.shape
        else:
            _require(shape[1] == factor.rows, node, "matching inner sizes", previous, factor)
            shape = shape[0], factor.cols
        previous = factor
    return shape


def _require(fits: bool, node: Node, need: str, *parts: Node) -> None:
    if not fits:
        found = " and ".join(f"{part} is ({part.rows}, {part.cols})" for part in parts)
        raise ShapeMismatch(f"{node} needs {need}" + (f", but {found}" if found else ""))
