"""Operators that only move entries about: vec, diagonals, slices and blocks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, MatrixExpr, S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.operators import arrays, build, record
from derivations.operators.arrays import Code, Value
from derivations.operators.build import Inert, UnsupportedError, is_matrix, mul, transpose
from derivations.operators.record import Adjoints, Operator, from_operands, mp


class Vec(Inert):
    """The columns of a matrix, stacked into one."""

    shape = property(lambda self: (self.args[0].rows * self.args[0].cols, S.One))


class Unvec(Inert):
    """`Unvec(v, rows, cols)`: the matrix whose stacked columns are v."""

    shape = property(lambda self: self.args[1:])


class Explicit(Inert):
    """A matrix given entry by entry. SymPy's own has plain integers, not expressions, for sizes."""

    shape = property(lambda self: tuple(map(sp.Integer, self.args[0].shape)))


def vec(X: MatrixExpr) -> MatrixExpr:
    """Stack the columns of X."""
    return Vec(X)


def unvec(v: MatrixExpr, rows: Expr | int, cols: Expr | int) -> MatrixExpr:
    """Undo `vec`: cut v into `cols` columns."""
    if v.cols != 1 or sp.expand(v.rows - rows * cols) != 0:
        raise sp.ShapeError(f"unvec({v}) needs shape {(rows * cols, 1)}, and got {v.shape}")
    return Unvec(v, rows, cols)


def stacked(A: MatrixExpr) -> MatrixExpr:
    """`vec(A)`."""
    coefficient, core = build.peel(A)
    if build.is_zero(A):
        return sp.ZeroMatrix(A.rows * A.cols, 1)
    if A.cols == 1:
        return A
    return mul(coefficient, core.args[0] if isinstance(core, Unvec) else Vec(core))


def unstacked(v: MatrixExpr, rows: Expr, cols: Expr) -> MatrixExpr:
    """`unvec(v, rows, cols)`."""
    coefficient, core = build.peel(v)
    if build.is_zero(v):
        return sp.ZeroMatrix(rows, cols)
    if cols == 1:
        return v
    if isinstance(core, Vec) and build.same_size(core.args[0].rows, rows):
        return mul(coefficient, core.args[0])
    return mul(coefficient, Unvec(core, rows, cols))


def position(index: Expr, size: Expr) -> Expr:
    """An index counted from the start; a negative one counts from the end."""
    return index + size if index.is_negative else index


def _by_columns(A: MatrixExpr, at: Any) -> Any:
    return at(A.args[0]).reshape(at.size(A.rows), at.size(A.cols), order="F")


def _placed(G: Expr, A: MatrixExpr, start: Sequence[Expr]) -> Adjoints:
    """The adjoint of A, from that of the part of it that begins at `start`."""
    rows, cols = map(build.selector, A.shape, start, G.shape if is_matrix(G) else (1, 1))
    return [(A, mul(rows, G, transpose(cols)))]


def _tidy_entry(A: MatrixExpr, *indices: Expr) -> Expr:
    if A.shape == (1, 1) and all(index in (0, -1) or not index.is_Number for index in indices):
        return build.trace(A)
    return MatrixElement(A, *map(position, indices, A.shape))


def _tidy_slice(A: sp.MatrixSlice, visit: Any) -> MatrixExpr:
    if A.rowslice[2] != 1 or A.colslice[2] != 1:
        raise UnsupportedError(f"{A}: SymPy miscounts the rows of a slice with a step")
    return build.node(sp.MatrixSlice, visit(A.parent), *A.args[1:])


def _slice_code(A: sp.MatrixSlice, lower: Any) -> Value:
    part = arrays.sliced(lower(A.parent), (A.rowslice[0], A.colslice[0]), A.shape)
    if not part.axes:
        return part
    # NumPy cuts short a slice that runs past the end. Reshaping makes that an error.
    template = f"{{}}.reshape({'{}, ' * len(part.axes)})"
    return replace(part, code=Code(template, part.code, *map(part.size, part.axes), view=True))


def _of_grid(construct: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    """The rule that calls `construct` on the treated blocks or entries, row by row."""

    def rule(A: MatrixExpr, treat: Any) -> Any:
        grid = A if isinstance(A, sp.MatrixBase) else A.args[0]
        return construct([list(map(treat, row)) for row in grid.tolist()])

    return rule


def _blocks(node: sp.BlockMatrix, G: MatrixExpr) -> Adjoints:
    coefficient, (core, *others) = build.split(G)
    aligned = not others and isinstance(core, sp.BlockMatrix) and core.structurally_equal(node)
    heights, widths = node.rowblocksizes, node.colblocksizes
    for i, row in enumerate(build.grid(node)):
        for j, block in enumerate(row):
            if aligned:
                yield block, mul(coefficient, core.blocks[i, j])
            else:
                rows = build.selector(node.rows, sum(heights[:i]), heights[i])
                cols = build.selector(node.cols, sum(widths[:j]), widths[j])
                yield block, mul(transpose(rows), G, cols)


def _apply_blocks(A: sp.BlockMatrix, B: Value, apply: Callable[..., Value]) -> Value:
    strips = []
    for row in build.grid(A):
        terms, start = [], S.Zero
        for block in row:
            if not build.is_zero(block):
                part = arrays.sliced(B, (start, S.Zero), (block.cols, B.cols))
                terms.append((False, apply(block, part)))
            start += block.cols
        strips.append([arrays.total(terms) if terms else arrays.literal(0, row[0].rows, B.cols)])
    return arrays.joined(strips)


def _explicit_differential(A: sp.MatrixBase, d: Any) -> MatrixExpr:
    entries = A.applyfunc(d)
    return build.zero_like(A) if entries == sp.zeros(*A.shape) else entries


REWRITES = [lambda A: Explicit(A) if isinstance(A, sp.MatrixBase) else A]
SHORTCUTS = {
    sp.BlockMatrix: record.Shortcut(
        lambda A, cols, cost: sum(cost(block, cols) for block in A.blocks), _apply_blocks, None
    )
}
OPERATORS = [
    Operator(
        Vec,
        tidy=from_operands(stacked),
        differential=record.linear(stacked),
        adjoint=lambda A, G, d: [(A.args[0], unstacked(G, *A.args[0].shape))],
        code=lambda A, lower: arrays.reshaped(lower(transpose(A.args[0])), *A.shape),
        value=_by_columns,
    ),
    Operator(
        Unvec,
        tidy=from_operands(unstacked),
        differential=record.linear(unstacked),
        adjoint=lambda A, G, d: [(A.args[0], stacked(G))],
        code=lambda A, lower: arrays.transposed(arrays.reshaped(lower(A.args[0]), A.cols, A.rows)),
        value=_by_columns,
    ),
    Operator(
        sp.DiagMatrix,
        tidy=from_operands(build.diag),
        differential=record.linear(build.diag),
        adjoint=lambda A, G, d: [(A.args[0], build.diagonal(G))],
        code=from_operands(arrays.diagonal_matrix),
        value=lambda A, at: np.diag(at(A.args[0]).ravel()) + mp.zero,
    ),
    Operator(
        sp.DiagonalOf,
        tidy=from_operands(build.diagonal),
        differential=record.linear(build.diagonal),
        adjoint=lambda A, G, d: [(A.arg, build.diag(G))],
        code=lambda A, lower: lower.products.diagonal(A.arg),
        value=lambda A, at: at(A.arg).diagonal()[:, None],
    ),
    record.spelling(
        sp.DiagonalMatrix,
        lambda A, visit: build.diag(build.diagonal(visit(A.arg))),
        lambda A, at: np.diag(at(A.arg).diagonal()) + mp.zero,
    ),
    Operator(
        MatrixElement,
        tidy=from_operands(_tidy_entry),
        differential=record.linear(MatrixElement),
        adjoint=lambda x, g, d: _placed(g, x.parent, x.indices),
        code=lambda x, lower: arrays.sliced(lower(x.parent), x.indices, (S.One, S.One)),
        value=lambda x, at: at(x.parent)[at.size(x.i), at.size(x.j)],
    ),
    Operator(
        sp.MatrixSlice,
        tidy=_tidy_slice,
        differential=record.linear(lambda *args: build.node(sp.MatrixSlice, *args)),
        adjoint=lambda A, G, d: _placed(G, A.parent, (A.rowslice[0], A.colslice[0])),
        code=_slice_code,
        value=lambda A, at: at(A.parent)[tuple(slice(*map(at.size, s)) for s in A.args[1:])],
    ),
    Operator(
        sp.BlockMatrix,
        tidy=lambda A, visit: build.blocks([list(map(visit, row)) for row in build.grid(A)]),
        differential=_of_grid(build.blocks),
        adjoint=lambda A, G, d: _blocks(A, G),
        code=_of_grid(arrays.joined),
        value=lambda A, at: np.block([list(map(at, row)) for row in A.blocks.tolist()]),
    ),
    Operator(
        sp.MatrixBase,
        tidy=lambda A, visit: A.applyfunc(lambda entry: build.scalar(visit(entry))),
        differential=_explicit_differential,
        adjoint=lambda A, G, d: ((x, MatrixElement(G, *place)) for place, x in A.todok().items()),
        code=lambda A, lower: lower(Explicit(A)),
        value=_of_grid(np.array),
    ),
    record.constant(Explicit, _of_grid(arrays.joined), _of_grid(np.array)),
    record.spelling(
        sp.PermutationMatrix,
        lambda A, visit: visit(A.as_explicit()),
        lambda A, at: at(A.as_explicit()),
    ),
]
