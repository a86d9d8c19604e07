"""Sums over indices as matrix products. SymPy writes an entry of a product as such a sum."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from itertools import product
from math import prod
from typing import Protocol

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import Node
from verify.language.sizes import ONE, Size
from verify.read.sympy.symbols import Symbols

MAX_PRODUCTS = 1000
Lengths = dict[sp.Symbol, Size]


class Terms(Protocol):
    """What a sum needs of the reader of terms."""

    symbols: Symbols

    def __call__(self, expr: sp.Basic) -> Node: ...
    def entrywise(self, body: sp.Expr, entries: dict[sp.Symbol, Node]) -> Node: ...
    def unit(self, length: Size, index: sp.Expr) -> Node: ...


@dataclass(frozen=True)
class _Factor:
    """The entry `matrix[row, col]`. An index is None on a side of length 1."""

    matrix: Node
    row: sp.Symbol | None = None
    col: sp.Symbol | None = None

    def with_row(self, index: sp.Symbol | None) -> _Factor:
        return self if self.row == index else _Factor(_turned(self.matrix), self.col, self.row)


def sum_of_entries(total: sp.Sum, terms: Terms) -> Node:
    return b.add(b.mul(f.matrix for f in factors) for factors in _products(total, {}, terms))


def _products(expr: sp.Expr, lengths: Lengths, terms: Terms) -> list[list[_Factor]]:
    """The expression as a sum of products of entries, with inner sums carried out."""
    if isinstance(expr, sp.Sum):
        inner = {}
        for index, first, last in expr.limits:
            if first != 0 or index in lengths or index in inner or terms.symbols.is_size(index):
                raise Unsupported(f"{expr}: each sum must run from 0, over a plain index")
            inner[index] = terms.symbols.size(last + 1)
            if not inner[index].at_least(1):
                raise Unsupported(f"{expr}: the sum may be empty")
        products = _products(expr.function, lengths | inner, terms)
        for index, length in inner.items():
            products = [_sum_out(index, length, factors) for factors in products]
        return products
    if not expr.free_symbols & lengths.keys():
        return [[_Factor(terms(expr))]]
    if isinstance(expr, MatrixElement):
        return [[_entry(expr, lengths, terms)]]
    if isinstance(expr, sp.Add):
        return [factors for term in expr.args for factors in _products(term, lengths, terms)]
    if isinstance(expr, sp.Mul) or (expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp < 20):
        parts = expr.args if expr.is_Mul else [expr.base] * int(expr.exp)
        choices = [_products(part, lengths, terms) for part in parts]
        if prod(map(len, choices)) <= MAX_PRODUCTS:
            return [[f for factors in chosen for f in factors] for chosen in product(*choices)]
        raise Unsupported(f"a sum over more than {MAX_PRODUCTS} products")
    return [[_function_of_entries(expr, lengths, terms)]]


def _function_of_entries(expr: sp.Expr, lengths: Lengths, terms: Terms) -> _Factor:
    """f(A[i, j], v[j]) is an entry of f(A, 1v'), with f applied to every entry."""
    indices = [index for index in lengths if index in expr.free_symbols]
    is_real = not terms.symbols.speaks_of_complex or None
    holes = {part: sp.Dummy(real=is_real) for part in expr.atoms(MatrixElement, sp.Sum)}
    body = expr.xreplace(holes)
    if len(indices) > 2 or body.has(*indices):
        raise Unsupported(f"a sum over {expr}")
    row, col = (*indices, None)[:2]
    ones = b.ones(lengths[row], lengths[col] if col else ONE)

    def spread(factor: _Factor) -> Node:
        if not (factor.row or factor.col):
            return factor.matrix * ones
        if row not in (factor.row, factor.col):
            return b.ones(ones.rows) * _turned(factor.with_row(col).matrix)
        factor = factor.with_row(row)
        return factor.matrix if factor.col == col else factor.matrix * b.ones(ONE, ones.cols)

    entries = {
        hole: b.add(reduce(b.hadamard, map(spread, p)) for p in _products(part, lengths, terms))
        for part, hole in holes.items()
        if body.has(hole)
    }
    return _Factor(terms.entrywise(body, entries), row, col)


def _entry(element: MatrixElement, lengths: Lengths, terms: Terms) -> _Factor:
    if element.parent.free_symbols & lengths.keys():
        raise Unsupported(f"a sum over {element}, whose matrix changes with the index")
    matrix, indices = terms(element.parent), []
    for index in (element.i, element.j):
        if index in lengths and lengths[index] == matrix.rows:
            indices.append(index)
        elif index.free_symbols & lengths.keys():
            raise Unsupported(f"a sum over part of the range of {element}")
        else:
            if (matrix.rows, index) != (ONE, 0):
                matrix = terms.unit(matrix.rows, index).T * matrix
            indices.append(None)
        matrix = _turned(matrix)
    row, col = indices
    if row is not None and row == col:
        return _Factor(b.diagonal(matrix), row)
    return _Factor(matrix, row, col)


def _sum_out(index: sp.Symbol, length: Size, factors: list[_Factor]) -> list[_Factor]:
    """Sum over i of L[i, j] v[i] R[i, k] is the entry (j, k) of L' diag(v) R."""
    others, by_column = [], dict[sp.Symbol | None, list[Node]]()
    for factor in factors:
        if index in (factor.row, factor.col):
            turned = factor.with_row(index)
            by_column.setdefault(turned.col, []).append(turned.matrix)
        else:
            others.append(factor)
    sides = [(col, reduce(b.hadamard, parts)) for col, parts in by_column.items() if col]
    sides += [(None, column) for column in by_column.get(None, [])]
    sides += [(None, b.ones(length))] * (2 - len(sides))
    (row, left), (col, right), *weights = sides
    if any(other for other, _ in weights):
        raise Unsupported("a sum that links three other indices")
    matrix = b.mul([_turned(left), *(b.diag(column) for _, column in weights), right])
    return [*others, _Factor(matrix, row, col)]


def _turned(matrix: Node) -> Node:
    return matrix.args[0] if matrix.op == "transpose" else matrix.T
