"""Linear operators: sums, traces, and the ways to rearrange entries."""

from functools import partial, reduce
from typing import Any

from verify.language import build as b
from verify.language.derivatives import Differential
from verify.language.latex import Latex, is_scalar, matrix_as_latex
from verify.language.node import (
    ATOM,
    SUM,
    Arguments,
    Linearity,
    Node,
    Operator,
    Piece,
    Regularity,
    Transpose,
)
from verify.language.operators.common import (
    call_latex,
    call_text,
    everywhere,
    require,
    same_shape,
    scalar_of_square,
)
from verify.language.sizes import ONE, ZERO, Shape, Size

_polynomial = partial(
    Operator,
    kind="term",
    arguments=Arguments.EAGER,
    domain=everywhere,
    regularity=Regularity.POLYNOMIAL,
)
_linear = partial(
    _polynomial,
    derivative=lambda node, d: node.with_children(d),
    linearity=Linearity.JOINT,
    transpose=Transpose.OUTSIDE,
    commutative=False,
)


def block_sizes(node: Node) -> tuple[list[Size], list[Size]]:
    """The heights of a block matrix's rows, and the widths of its columns."""
    width, blocks = node.args[0], node.children
    require(width > 0 and len(blocks) % width == 0, node, "rows of equal length")
    for index, block in enumerate(blocks):
        beside, above = blocks[index - index % width], blocks[index % width]
        require(block.rows == beside.rows, node, "equal heights in a row", beside, block)
        require(block.cols == above.cols, node, "equal widths in a column", above, block)
    return [block.rows for block in blocks[::width]], [block.cols for block in blocks[:width]]


def _block_adjoint(node: Node, index: int, G: Node) -> Node:
    heights, widths = block_sizes(node)
    row, col = divmod(index, len(widths))
    rows = b.slot(node.rows, sum(heights[:row], ZERO), heights[row])
    return b.mul([rows.T, G, b.slot(node.cols, sum(widths[:col], ZERO), widths[col])])


def _cells(node: Node, write: Any) -> list[list[str]]:
    width, cells = node.args[0], list(map(write, node.children))
    return [cells[start : start + width] for start in range(0, len(cells), width or 1)]


def _trace_derivative(node: Node, d: Differential) -> Node:
    match node.args[0].form:
        case "expm", A:
            return b.trace(node.args[0] * d(A))
        case "power", A, k if k != ZERO:
            return b.trace(b.size(k) * b.power(A, k - 1) * d(A))
    return node.with_children(d)


def _trace_latex(latex: Latex, node: Node) -> Piece:
    (A,) = node.args
    return latex.piece(A) if is_scalar(A) else call_latex("tr")(latex, node)


def _unvec_shape(node: Node) -> Shape:
    column, rows, cols = node.args
    require(column.shape == (rows * cols, ONE), node, f"{rows * cols} x 1", column)
    return rows, cols


def _diag_shape(node: Node) -> Shape:
    (column,) = node.args
    require(column.cols == ONE, node, "a column", column)
    return column.rows, column.rows


def _refilled(at: Any, node: Node, M: Any) -> Any:
    return at.linear(lambda M: at.mat.unvec(M, *at.shape(node)), M)


def _reshaping(name: str, signature: str, **fields: Any) -> None:
    _linear(
        name,
        signature,
        linearity=Linearity.EACH,
        text=call_text(name),
        latex=call_latex(name),
        **fields,
    )


_polynomial(
    "add",
    "term+",
    shape=same_shape,
    derivative=lambda node, d: b.add(map(d, filter(d.moves, node.children))),
    adjoint=lambda node, index, G: G,
    value=lambda at, node, *terms: reduce(at.plus, terms),
    text=lambda node: (" + ".join(map(str, node.args)).replace(" + -", " - "), SUM),
    latex=lambda latex, node: (" ".join(latex.terms(node)), SUM),
    linearity=Linearity.JOINT,
    transpose=Transpose.INSIDE,
    commutative=True,
)
_linear(
    "transpose",
    "term",
    shape=lambda node: node.args[0].shape[::-1],
    adjoint=lambda node, index, G: G.T,
    value=lambda at, node, M: at.transpose(M),
    text=lambda node: (node.args[0].text(ATOM) + "'", ATOM),
    latex=lambda latex, node: latex.raised(node.args[0], latex.transpose),
)
_linear(
    "trace",
    "term",
    shape=scalar_of_square,
    derivative=_trace_derivative,
    adjoint=lambda node, index, G: G * b.identity(node.args[0].rows),
    value=lambda at, node, M: at.trace(M),
    text=call_text("tr"),
    latex=_trace_latex,
)
_linear(
    "block",  # the number of block columns, then the blocks row by row
    "count term+",
    shape=lambda node: tuple(sum(sizes, ZERO) for sizes in block_sizes(node)),
    adjoint=_block_adjoint,
    value=lambda at, node, *blocks: at.linear(partial(at.mat.block, node.args[0]), *blocks),
    text=lambda node: (f"[{'; '.join(map(', '.join, _cells(node, str)))}]", ATOM),
    latex=lambda latex, node: (matrix_as_latex(_cells(node, latex)), ATOM),
)
_reshaping(
    "vec",  # stacks columns
    "term",
    shape=lambda node: (node.args[0].rows * node.args[0].cols, ONE),
    adjoint=lambda node, index, G: b.unvec(G, *node.args[0].shape),
    value=_refilled,
)
_reshaping(
    "unvec",
    "term dimension dimension",
    shape=_unvec_shape,
    adjoint=lambda node, index, G: b.vec(G),
    value=_refilled,
)
_reshaping(
    "diag",  # the diagonal matrix of a column
    "term",
    shape=_diag_shape,
    adjoint=lambda node, index, G: b.diagonal(G),
    value=lambda at, node, M: at.linear(lambda M: at.mat.diagonal(M.entries()), M),
    transpose=Transpose.SYMMETRIC,
)
