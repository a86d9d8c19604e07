"""Reverse derivatives: a gradient, carried from the top of an expression down to one symbol.

A node's adjoint G has the node's shape, and the function changes by `tr(G' d(node))`.
"""

from collections.abc import Callable, Iterator
from functools import cache

from sympy import (
    Add,
    BlockMatrix,
    Determinant,
    DiagMatrix,
    DiagonalOf,
    Dummy,
    Expr,
    HadamardProduct,
    Identity,
    KroneckerProduct,
    MatPow,
    MatrixBase,
    MatrixExpr,
    MatrixSlice,
    Mul,
    OneMatrix,
    S,
    Trace,
    Transpose,
    sign,
)
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.matrix import build, differentials
from derivations.matrix.branches import indicated_sum
from derivations.matrix.build import (
    add,
    hadamard,
    inner,
    is_matrix,
    kronecker,
    mul,
    power,
    same_size,
    selector,
    transpose,
)
from derivations.matrix.differentials import ExpDerivative
from derivations.matrix.vocabulary import Activated, FrobeniusNorm, MatrixExp, Unvec, Vec

Moves = Callable[[Expr], bool]
Adjoints = Iterator[tuple[Expr, Expr]]


def reverse(f: Expr, X: MatrixExpr) -> MatrixExpr:
    """The gradient of a tidy scalar expression."""

    def moves(node: Expr) -> bool:
        return build.depends_on(node, X)

    @cache
    def height(node: Expr) -> int:
        below = max((height(arg) for arg in node.args if moves(arg)), default=0)
        return below + (not isinstance(node, Transpose))

    pending: dict[Expr, list[Expr]] = {X: [build.zero_like(X)]}

    def send(node: Expr, adjoint: Expr) -> None:
        if not moves(node) or build.is_zero(adjoint):
            return
        # A node and its transpose share one adjoint, which is where the 2 in 2 A'(Ax - b) is from.
        if is_matrix(node) and node not in pending:
            flipped = transpose(node)
            if flipped in pending or isinstance(node, Transpose):
                node, adjoint = flipped, transpose(adjoint)
        pending.setdefault(node, []).append(adjoint)

    send(f, S.One)
    while len(pending) > 1:
        node = max((node for node in pending if node != X), key=height)
        rule = _matrix_rule if is_matrix(node) else _scalar_rule
        for child, adjoint in rule(node, indicated_sum(pending.pop(node)), moves):
            send(child, adjoint)
    return _collected(add(*pending[X]))


def _collected(total: MatrixExpr) -> MatrixExpr:
    """Write X'p - X'y as X'(p - y). A rectangular X is usually the data, and dear to multiply."""
    groups: dict[tuple[MatrixExpr, bool], list[MatrixExpr]] = {}
    for term in total.args if total.is_MatAdd else [total]:
        coefficient, (head, *tail) = build.split(term)
        groups.setdefault((head, bool(tail)), []).append(mul(coefficient, *tail))
    terms = []
    for (head, _), tails in groups.items():
        if len(tails) > 1 and is_matrix(tails[0]) and not same_size(*head.shape):
            pairs = [(c.as_coeff_Mul(), factors) for c, factors in map(build.split, tails)]
            common, *others = {abs(number) * rest for (number, rest), _ in pairs}
            if not others:
                tails = [mul(sign(number), *factors) for (number, _), factors in pairs]
            terms.append(mul(1 if others else common, head, _collected(add(*tails))))
        else:
            terms += [mul(head, tail) for tail in tails]
    return add(*terms)


def _scalar_rule(node: Expr, g: Expr, moves: Moves) -> Adjoints:
    A = node.args[0]
    match node:
        case Trace():
            yield A, mul(g, Identity(A.rows))
        case Determinant():
            yield A, mul(g, node, power(transpose(A), -1))
        case FrobeniusNorm():
            yield A, mul(g / node, A)
        case MatrixElement():
            yield A, mul(g, selector(A.rows, node.i, 1), transpose(selector(A.cols, node.j, 1)))
        case _:
            for argument, partial in differentials.partials(node, moves):
                yield argument, g * partial


def _matrix_rule(node: MatrixExpr, G: MatrixExpr, moves: Moves) -> Adjoints:
    A = node.args[0]
    match node:
        case Add():
            yield from ((term, G) for term in node.args)
        case Mul():
            yield from _product(node, G, moves)
        case HadamardProduct():
            for k, factor in enumerate(node.args):
                yield factor, hadamard(G, *node.args[:k], *node.args[k + 1 :])
        case KroneckerProduct():
            B = kronecker(*node.args[1:])
            yield A, _against_factor(G, A, B, keep=0)
            yield B, _against_factor(G, A, B, keep=1)
        case MatPow() if not moves(node.exp):
            yield A, differentials.power_derivative(transpose(A), node.exp, G)
        case MatrixExp():
            yield A, differentials.exp_derivative(transpose(A), G)
        case ExpDerivative():
            yield node.as_block(), G
        case Activated():
            yield node.args[2], hadamard(G, differentials.slope(node))
        case ElementwiseApplyFunction():
            yield node.expr, hadamard(G, differentials.slope(node))
            yield from _parameters(node, G, moves)
        case DiagMatrix():
            yield A, build.diagonal(G)
        case DiagonalOf():
            yield A, build.diag(G)
        case Vec():
            yield A, build.unstacked(G, *A.shape)
        case Unvec():
            yield A, build.stacked(G)
        case MatrixSlice():
            rows = selector(A.rows, node.rowslice[0], node.rows)
            yield A, mul(rows, G, transpose(selector(A.cols, node.colslice[0], node.cols)))
        case BlockMatrix():
            yield from _blocks(node, G)
        case MatrixBase():
            for (i, j), entry in node.todok().items():
                yield entry, MatrixElement(G, i, j)
        case _:
            raise differentials.no_rule(node)


def _product(node: MatrixExpr, G: MatrixExpr, moves: Moves) -> Adjoints:
    coefficient, factors = build.split(node)
    if moves(coefficient):
        yield coefficient, inner(G, mul(*factors))
    flipped = [transpose(factor) for factor in factors]
    # Last factor first: of E'E, it is E that a reader expects to see in the gradient.
    for k in reversed(range(len(factors))):
        if moves(factors[k]):
            yield factors[k], mul(coefficient, *flipped[:k][::-1], G, *flipped[k + 1 :][::-1])


def _parameters(node: ElementwiseApplyFunction, G: MatrixExpr, moves: Moves) -> Adjoints:
    """The adjoints of scalars inside an entrywise function, such as the norm in `z / norm(X)`."""
    (variable,), body = node.function.args

    def find(part: Expr) -> list[Expr]:
        if isinstance(part, Expr) and not part.has_free(variable):
            return [part] if moves(part) else []
        if is_matrix(part) and moves(part):
            raise differentials.no_rule(node)
        return [found for arg in part.args for found in find(arg)]

    names = {parameter: Dummy(real=True) for parameter in find(body)}
    for parameter, name in names.items():
        partial = differentials.forward(body.xreplace(names), {name: 1})
        partial = partial.xreplace({name: parameter for parameter, name in names.items()})
        yield parameter, inner(G, build.entrywise(variable, partial, node.expr))


def _blocks(node: BlockMatrix, G: MatrixExpr) -> Adjoints:
    coefficient, (core, *others) = build.split(G)
    aligned = not others and isinstance(core, BlockMatrix) and core.structurally_equal(node)
    heights, widths = node.rowblocksizes, node.colblocksizes
    for i, row in enumerate(build.grid(node)):
        for j, block in enumerate(row):
            if aligned:
                yield block, mul(coefficient, core.blocks[i, j])
            else:
                rows = selector(node.rows, sum(heights[:i]), heights[i])
                cols = selector(node.cols, sum(widths[:j]), widths[j])
                yield block, mul(transpose(rows), G, cols)


def _against_factor(G: MatrixExpr, A: MatrixExpr, B: MatrixExpr, keep: int) -> MatrixExpr:
    """The adjoint of A (`keep` 0) or of B (`keep` 1), from the adjoint G of their product."""
    coefficient, factors = build.split(G)
    if isinstance(factors[0], Add) and len(factors) == 1:
        return mul(coefficient, add(*(_against_factor(T, A, B, keep) for T in factors[0].args)))
    pair = _as_kronecker(G, A.rows, B.rows)
    if pair and build.same_shape(pair[0], A):
        return mul(inner(pair[1 - keep], (A, B)[1 - keep]), pair[keep])
    for k in range(1, len(factors)):
        if factors[k].rows == 1:  # G = vec(U) vec(V)'
            U = build.unstacked(mul(*factors[:k]), B.rows, A.rows)
            V = build.unstacked(transpose(mul(*factors[k:])), B.cols, A.cols)
            return mul(coefficient, *((U, A, transpose(V)) if keep else (transpose(U), B, V)))

    def spread(kept: MatrixExpr, other: MatrixExpr) -> MatrixExpr:
        return kronecker(other, kept) if keep else kronecker(kept, other)

    # In general: weight G by the other factor, and add up the entries that share a kept entry.
    kept, other = (B, A) if keep else (A, B)
    return mul(
        spread(Identity(kept.rows), OneMatrix(1, other.rows)),
        hadamard(G, spread(OneMatrix(*kept.shape), other)),
        spread(Identity(kept.cols), OneMatrix(other.cols, 1)),
    )


def _as_kronecker(G: MatrixExpr, outer: Expr, inside: Expr) -> tuple[MatrixExpr, MatrixExpr] | None:
    """P and Q, with `outer` and `inside` rows, whose Kronecker product G plainly is."""
    coefficient, factors = build.split(G)
    P, Q = mul(coefficient, Identity(outer)), Identity(inside)
    for factor in factors:
        if isinstance(factor, Identity):
            continue
        base, exponent = factor.args if isinstance(factor, MatPow) else (factor, S.One)
        if not isinstance(base, KroneckerProduct) or not same_size(base.args[0].rows, P.cols):
            return None
        left, right = base.args[0], kronecker(*base.args[1:])
        if exponent != 1:
            if not exponent.is_integer or not same_size(*left.shape):
                return None
            left, right = power(left, exponent), power(right, exponent)
        P, Q = mul(P, left), mul(Q, right)
    return P, Q
