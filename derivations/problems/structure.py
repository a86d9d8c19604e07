"""What a solver can use of a statement's form: convexity, a start, scales and sizes of terms."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, permutations

import sympy as sp
from sympy import Expr, MatrixExpr, S
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from derivations.matrix.tidy import tidy
from derivations.operators import build
from derivations.operators.build import ENTRY, add, depends_on, is_matrix, mul, parts, transpose
from derivations.operators.norms import FrobeniusNorm
from derivations.problems.rewrites import exponents_of
from derivations.problems.statement import Statement


def magnitude(expr: Expr) -> Expr:
    """The formula with every factor and term made positive, to which its rounding is relative."""
    match expr:
        case sp.Add():
            return add(*map(magnitude, expr.args))
        case sp.Mul():
            return mul(*map(magnitude, expr.args))
        case sp.Trace():
            return build.trace(magnitude(expr.arg))
        case sp.DiagMatrix():
            return build.diag(magnitude(expr.args[0]))
        case sp.Transpose():
            return transpose(magnitude(expr.arg))
        case sp.Identity() | sp.OneMatrix() | sp.ZeroMatrix():
            return expr
    return build.entrywise(ENTRY, sp.Abs(ENTRY), expr) if is_matrix(expr) else build.absolute(expr)


def summands(f: Expr) -> Iterator[Expr]:
    """The terms of a scalar, with each factor in front of a sum multiplied in."""
    for term in sp.Add.make_args(f):
        sums = [x for x in sp.Mul.make_args(term) if x.is_Add]
        if len(sums) == 1:
            yield from (term / sums[0] * inner for inner in summands(sums[0]))
        else:
            yield term


def squared(term: Expr) -> MatrixExpr | None:
    """The A of which a term is the squared norm."""
    if term.is_Pow and term.exp == 2 and isinstance(term.base, FrobeniusNorm):
        return term.base.args[0]
    if isinstance(term, sp.Trace):
        factors = build.split(term.arg)[1]
        half = len(factors) // 2
        if half and [*map(transpose, factors[:half])] == factors[half:][::-1]:
            return mul(*factors[half:])
    return None


def start_kind(statement: Statement, X: Expr) -> str:
    """Which plain value of an unknown is likely to be in the domain, and not a saddle."""
    if not is_matrix(X) and X.is_nonnegative:
        return "one"
    poles = []
    for part in parts(sp.Tuple(statement.objective, *statement.gaps)):
        if isinstance(part, sp.Determinant | sp.Inverse) or _has_pole(part):
            poles += [build.peel(x)[1] if is_matrix(x) else x for x in _terms(part.args[0])]
        elif isinstance(part, ElementwiseApplyFunction) and _has_pole_at_0(part.function.expr):
            poles += [sp.Tuple(build.peel(part.expr)[1])]
    if X in statement.definite or (is_matrix(X) and X in poles and X.rows == X.cols != 1):
        return "identity"
    if not is_matrix(X) and _is_scale(statement, X):
        return "one"
    if is_matrix(X) and (sp.Tuple(X) in poles or (X.cols == 1 and build.diag(X) in poles)):
        return "one"
    if any(not statement.is_linear(gap) for gap in statement.gaps if depends_on(gap, X)):
        return "random"
    zeros = {Y: build.zero_like(Y) for Y in statement.unknowns if is_matrix(Y) or Y == X}
    with suppress(ArithmeticError, ValueError, NotImplementedError):
        slope = tidy(statement.gradients[X].xreplace(zeros))
        if not build.is_zero(slope) or statement.is_linear(statement.gradients[X]):
            return "zero"
    return "random"


def is_log_variance(statement: Statement, X: Expr) -> bool:
    """Whether an unknown stands only as exp(c X) in the matrices that are inverted."""

    def is_exponential(part: Expr) -> bool:
        if isinstance(part, ElementwiseApplyFunction):
            return part.expr == X and _is_exponential(part.function.expr, ENTRY)
        return _is_exponential(part, X)

    def is_bare(part: Expr) -> bool:
        return part == X or (not is_exponential(part) and any(map(is_bare, part.args)))

    inverted = (x for x in parts(statement.objective) if isinstance(x, sp.Determinant | sp.Inverse))
    holding = [x for x in inverted if depends_on(x, X)]
    is_free = not depends_on(sp.Tuple(*statement.gaps), X)
    return is_free and bool(holding) and not any(map(is_bare, holding))


def _is_exponential(part: Expr, x: Expr) -> bool:
    return isinstance(part, sp.exp) and part.args[0].coeff(x) in (1, -1, 2, -2, S.Half, -S.Half)


def _terms(x: Expr) -> tuple[Expr, ...]:
    return x.args if isinstance(x, sp.Add) else (x,)


def _has_pole(x: sp.Basic) -> bool:
    is_power = isinstance(x, sp.Pow) and not (x.exp.is_Integer and x.exp > 0)
    return is_power or isinstance(x, sp.log | sp.loggamma)


def _has_pole_at_0(body: Expr) -> bool:
    return any(_has_pole(x) and x.args[0].xreplace({ENTRY: S.Zero}) == 0 for x in parts(body))


def _is_scale(statement: Statement, x: Expr) -> bool:
    """Whether a scalar is a factor of a term under a logarithm, a root or an inverse."""
    for part in parts(sp.Tuple(statement.objective, *statement.gaps)):
        if isinstance(part, sp.Determinant | sp.Inverse) or _has_pole(part):
            terms = (build.split(t)[0] if is_matrix(t) else t for t in _terms(part.args[0]))
            if any(f.as_base_exp()[0] == x for t in terms for f in sp.Mul.make_args(t)):
                return True
    return False


def is_convex(statement: Statement) -> bool:
    """Whether the objective is plainly convex, and every constraint is linear."""

    def is_term_convex(term: Expr) -> bool:
        weight, core = term.as_independent(*statement.unknowns, as_Add=False)
        if statement.is_linear(core):
            return True
        if (A := squared(core)) is not None:
            return bool(weight.is_nonnegative) and statement.is_linear(A)
        if isinstance(core, sp.log) and isinstance(determinant := core.args[0], sp.Determinant):
            A = determinant.arg
            return (
                bool(weight.is_nonpositive) and statement.is_symmetric(A) and statement.is_linear(A)
            )
        if core.is_Pow and core.exp == 2:
            return bool(weight.is_nonnegative) and statement.is_linear(core.base)
        if not isinstance(core, sp.Trace):
            return False
        factors = [A for A in build.split(core.arg)[1] if not isinstance(A, sp.OneMatrix)]
        summed = len(factors) == 1 and factors != [core.arg]
        return summed and has_convex_entries(weight, factors[0])

    def has_convex_entries(weight: Expr, A: MatrixExpr) -> bool:
        scale, core = build.peel(A)
        if statement.is_linear(A):
            return True
        if depends_on(scale, *statement.unknowns):
            return False
        if isinstance(core, sp.MatAdd):
            return all(has_convex_entries(weight * scale, term) for term in core.args)
        if (Z := exponents_of(core)) is not None:
            return bool((weight * scale).is_nonnegative) and statement.is_linear(Z)
        if not isinstance(core, ElementwiseApplyFunction) or not statement.is_linear(core.expr):
            return False
        body = core.function.expr
        if depends_on(body, *statement.unknowns) or body.has(
            MatrixExpr, sp.Piecewise, sp.Abs, sp.Max, sp.Min
        ):
            return False
        return _is_nonnegative(weight * scale * body.diff(*core.function.variables * 2))

    terms = summands(statement.objective)
    return all(map(statement.is_linear, statement.gaps)) and all(map(is_term_convex, terms))


def _is_nonnegative(curvature: Expr) -> bool:
    return sp.count_ops(curvature) < 40 and bool(sp.factor(curvature).is_nonnegative)


def inner_sizes(statement: Statement) -> set[Expr]:
    """The ranks: each size that a product of two unknowns sums over, as the k of U V'."""
    factors = {A for X in statement.unknowns if is_matrix(X) for A in (X, transpose(X))}
    chains = (build.split(x)[1] for x in parts(statement.objective) if isinstance(x, sp.MatMul))
    pairs = (pair for chain in chains for pair in pairwise(chain) if {*pair} <= factors)
    return {A.cols for A, B in pairs if transpose(B) != A and A.cols.is_Symbol}


def factor_pairs(statement: Statement) -> Iterator[tuple[Expr, Expr, Expr, Expr]]:
    """Each (U, V, a, b) for which the objective holds U and V only in U V', a |U|^2 and b |V|^2.

    Either factor may be the transpose of an unknown.
    """
    weights, rest = dict[Expr, Expr](), []
    for term in summands(statement.objective):
        weight, core = term.as_independent(*statement.unknowns, as_Add=False)
        A = squared(core)
        X = A.arg if isinstance(A, sp.Transpose) else A
        if X in statement.unknowns and X not in statement.symmetric:
            weights[X] = weights.get(X, S.Zero) + weight
        else:
            rest.append(term)
    products = [x for x in parts(sp.Tuple(*rest)) if isinstance(x, sp.MatMul)]
    order = statement.unknowns.index
    for X, Y in permutations(weights, 2):
        for U, V in ((U, V) for U in (X, transpose(X)) for V in (Y, transpose(Y))):
            if order(X) < order(Y) and U.cols == V.cols != 1 and 1 not in (U.rows, V.rows):
                joined = {A: _without(A, U, V) for A in products}
                if not depends_on(
                    sp.Tuple(*rest).xreplace({k: v for k, v in joined.items() if k != v}), X, Y
                ):
                    yield U, V, weights[X], weights[Y]


def _without(product: sp.MatMul, U: MatrixExpr, V: MatrixExpr) -> MatrixExpr:
    """The product with a new symbol in the place of each U V'."""
    scale, factors = build.split(product)
    P = sp.MatrixSymbol("the product", U.rows, V.rows)
    kept: list[MatrixExpr] = []
    for A in factors:
        kept.append(A)
        for pair, symbol in (([U, transpose(V)], P), ([V, transpose(U)], transpose(P))):
            if kept[-2:] == pair:
                kept[-2:] = [symbol]
    return product if kept == factors else mul(scale, *kept)
