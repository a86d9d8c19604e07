"""Solving matrix equations for one unknown. Each equation is given as a gap that must be zero."""

from collections.abc import Callable

import sympy as sp
from sympy import Expr, Inverse, MatMul, MatrixExpr, Transpose

from derivations.matrix.normal_form import (
    Word,
    from_terms,
    normal_form,
    terms,
    without_shared_factors,
)


class EliminationError(ValueError):
    """An equation does not have the form that a method needs."""


def partition(
    expr: MatrixExpr, chosen: Callable[[Word, Expr], bool]
) -> tuple[MatrixExpr, MatrixExpr]:
    """The sum of the terms for which `chosen(word, coefficient)` holds, and the sum of the rest."""
    summands = terms(expr)
    picked = {word: c for word, c in summands.items() if chosen(word, c)}
    rest = {word: c for word, c in summands.items() if word not in picked}
    return from_terms(picked, expr.shape), from_terms(rest, expr.shape)


def factor_right(expr: MatrixExpr, *suffix: MatrixExpr) -> tuple[MatrixExpr, MatrixExpr]:
    """A and B with expr = A * suffix + B, where no word of B ends in the suffix."""
    ending, rest = partition(expr, lambda word, _: word[-len(suffix) :] == suffix)
    stripped = {word[: -len(suffix)]: c for word, c in terms(ending).items()}
    return from_terms(stripped, (expr.rows, suffix[0].rows)), rest


def solve_linear(gap: MatrixExpr, unknown: sp.MatrixSymbol) -> MatrixExpr:
    """Solve A * unknown + B = 0, where A is square and is taken to be invertible.

    >>> A, B, X = (MatrixSymbol(name, 3, 3) for name in "ABX")
    >>> solve_linear(2 * A * X - B, X)
    (1/2)*A**(-1)*B
    """
    A, B = factor_right(gap, unknown)
    if A.is_ZeroMatrix or A.rows != A.cols or A.has(unknown) or B.has(unknown):
        raise EliminationError(f"{gap} = 0 is not A*{unknown} + B = 0 with a square A")
    return normal_form(MatMul(-1, Inverse(A), B))


def solve_ansatz(gap: MatrixExpr, unknown: sp.MatrixSymbol) -> MatrixExpr:
    """One value of an ansatz's unknown factor that closes the gap; there may be others.

    The factors that all terms share around the unknown are dropped, and what is left is solved.
    """
    summands = terms(without_shared_factors(gap))
    words = list(summands)
    before = _shared_length(words, unknown)
    after = _shared_length([word[before:][::-1] for word in words], unknown)
    core = {word[before : len(word) - after]: c for word, c in summands.items()}
    longest = max(core, key=len)
    return solve_linear(from_terms(core, (longest[0].rows, longest[-1].cols)), unknown)


def _shared_length(words: list[Word], unknown: sp.MatrixSymbol) -> int:
    """How many letters all words begin with, short of the unknown."""
    for length, letters in enumerate(zip(*words, strict=False)):
        if len(set(letters)) > 1 or letters[0].has(unknown):
            return length
    return min(map(len, words))


def squared_norm(M: MatrixExpr) -> Expr:
    """tr(M'M), with M left as it is written."""
    return sp.Trace(MatMul(Transpose(M), M))


def solve_scale(
    k: Expr, unknown: sp.MatrixSymbol, direction: MatrixExpr, offset: MatrixExpr
) -> Expr:
    """The value of 1/k, given that unknown = direction / k + offset.

    The positive scalar k may depend on the unknown through its Frobenius norm, and the direction
    must be orthogonal to the offset. Then 1/k^2 satisfies one scalar equation.
    """
    if sp.expand(normal_form(sp.Trace(MatMul(Transpose(direction), offset)))) != 0:
        raise EliminationError(f"{direction} is not orthogonal to {offset}")
    size, along, across, square = sp.symbols("t a c s", cls=sp.Dummy, positive=True)
    k = normal_form(k).xreplace({normal_form(squared_norm(unknown)): size})
    if k.has(unknown) or not k.subs(size, 0).is_positive:
        raise EliminationError(f"the scale of {unknown} is not a positive function of its norm")
    roots = sp.solve(square - k.subs(size, square * along + across) ** -2, square, check=False)
    if len(roots) != 1:
        raise EliminationError(f"the scale of {unknown} has {len(roots)} candidate values, not one")
    offset_size = 0 if offset.is_ZeroMatrix else squared_norm(offset)
    return sp.sqrt(sp.factor_terms(roots[0])).xreplace(
        {along: squared_norm(direction), across: offset_size}
    )
