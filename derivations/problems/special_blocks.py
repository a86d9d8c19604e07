"""Blocks with a closed form that is not a sum of terms A X B: orthonormal and weighted ones."""

from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, MatrixExpr

from derivations.matrix.tidy import tidy
from derivations.operators import build
from derivations.operators.build import add, depends_on, is_matrix, mul, parts, transpose
from derivations.operators.norms import norm
from derivations.problems.closed_forms import NoClosedForm, linear_block
from derivations.problems.linear_maps import Chain, LinearMap, Term, Weights
from derivations.problems.statement import Statement


class WeightedRows(NamedTuple):
    """The condition scale (W * (X A)) B + the `plain` terms = C, on X' if it is `turned`."""

    plain: list[Term]
    scale: Expr
    W: MatrixExpr
    A: Chain
    B: Chain
    C: MatrixExpr
    turned: bool


class Orthonormal(NamedTuple):
    """The constraint X'BX = I, on X' if it is `turned`. `metric` has the factors of B, if any."""

    turned: bool
    metric: Chain = ()


def orthonormal(statement: Statement, X: Expr) -> Orthonormal | None:
    """The only constraint on X, if it makes X's columns or rows orthonormal in a fixed metric."""
    gaps = [gap for gap in statement.gaps if depends_on(gap, X)]
    if len(gaps) != 1 or not is_matrix(X) or X in statement.symmetric:
        return None
    products = (build.split(x)[1] for x in parts(tidy(gaps[0])) if isinstance(x, sp.MatMul))
    middles = (tuple(factors[1:-1]) for factors in products)
    metrics = [(), *(B for B in middles if not depends_on(sp.Tuple(*B), *statement.unknowns))]
    for turned, A in ((False, X), (True, transpose(X))):
        for B in (B for B in metrics if not B or B[0].rows == B[-1].cols == A.rows):
            gap = add(mul(transpose(A), *B, A), mul(-1, sp.Identity(A.cols)))
            forms = [gap] if A.cols != 1 else [build.scalar(gap), *[norm(A) ** 2 - 1] * (not B)]
            if _is_among(gaps[0], forms):
                return Orthonormal(turned, B)
    return None


def retraction(statement: Statement, X: Expr) -> str | None:
    """Code for the nearest X that meets its constraint, as a format string, if there is any."""
    gaps = [gap for gap in statement.gaps if depends_on(gap, X)]
    if not gaps:
        return "{}"
    if found := orthonormal(statement, X):
        return None if found.metric else "polar({}.T).T" if found.turned else "polar({})"
    if len(gaps) > 1 or not is_matrix(X) or 1 in X.shape or X in statement.symmetric:
        return None
    for code, A in (("unit_rows({})", X), ("unit_rows({}.T).T", transpose(X))):
        gram, identity = mul(A, transpose(A)), sp.Identity(A.rows)
        squares = build.hadamard(A, A), build.entrywise(build.ENTRY, build.ENTRY**2, A)
        lengths = [sp.DiagonalOf(gram), *(mul(B, sp.OneMatrix(A.cols, 1)) for B in squares)]
        forms = [add(column, mul(-1, sp.OneMatrix(A.rows, 1))) for column in lengths]
        forms += [*map(transpose, forms), add(build.hadamard(gram, identity), mul(-1, identity))]
        if _is_among(gaps[0], forms):
            return code
    return None


def _is_among(gap: Expr, forms: list[Expr]) -> bool:
    return tidy(gap) in (tidy(mul(sign, form)) for form in forms for sign in (1, -1))


def on_orthonormal(
    statement: Statement, X: Expr, constraint: Orthonormal
) -> tuple[list[Term], MatrixExpr]:
    """The terms and the C of the gradient in X or X' that matter where its columns are orthonormal.

    Either there are no terms, or C is zero and the terms have one right factor, up to a transpose.
    """
    G = statement.gradients[X]
    terms, C = linear_block(statement, X) if depends_on(G, X) else ([], mul(-1, G))
    if constraint.turned:
        terms, C = [_turned(term) for term in terms], transpose(C)
    # A term c B X R comes from tr(X'BX R), which is constant.
    terms = [term for term in terms if term.left != constraint.metric]
    rights = {frozenset([term.right, _turned(term).left]) for term in terms}
    if terms and (len(rights) > 1 or not build.is_zero(C)):
        raise NoClosedForm(f"the condition in {X} is not an eigenvalue problem")
    return terms, C


def weighted_rows(statement: Statement, X: Expr) -> WeightedRows:
    """The condition in X, if it is a small linear system for each of its rows or columns."""
    G = statement.gradients[X]
    is_free = X not in statement.symmetric and not depends_on(sp.Tuple(*statement.gaps), X)
    if not (is_matrix(X) and is_free and statement.is_linear(G, X)):
        raise NoClosedForm(f"the condition in {X} is not linear")
    found = LinearMap(statement.change(G, X), statement.directions[X]).terms
    C = mul(-1, tidy(G.xreplace({X: build.zero_like(X)})))
    for turned, terms in ((False, found), (True, [_turned(term) for term in found])):
        weighted = [term for term in terms if term.left]
        if len(weighted) != 1 or len(weighted[0].left) != 1:
            continue
        (term,) = weighted
        rows, marks = _weights(term.left[0]), [*map(_weights, term.right)]
        if rows is not None and sum(mark is not None for mark in marks) == 1:
            cut = next(k for k, mark in enumerate(marks) if mark is not None)
            W = transpose(rows.args[0]) if rows.args[1] else rows.args[0]
            plain = [other for other in terms if other != term]
            sides = term.right[:cut], term.right[cut + 1 :]
            return WeightedRows(plain, term.scale, W, *sides, transpose(C) if turned else C, turned)
    raise NoClosedForm(f"the condition in {X} does not separate into rows")


def _weights(A: MatrixExpr) -> Weights | None:
    return next((part for part in parts(A) if isinstance(part, Weights)), None)


def _turned(term: Term) -> Term:
    return replace(term.transposed(), flipped=False)
