"""The unknowns that their first-order condition gives in closed form, and their multipliers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Identity, MatrixExpr, S

from derivations.matrix import normal_form
from derivations.matrix.elimination import EliminationError
from derivations.matrix.steps import Derived, Step, equation
from derivations.matrix.tidy import tidy
from derivations.matrix.variation import Variation
from derivations.operators import build
from derivations.operators.build import add, depends_on, is_matrix, mul, parts, power, transpose
from derivations.operators.layout import Unvec, Vec
from derivations.problems.linear_maps import LinearMap, Term
from derivations.problems.statement import Statement

Pair = tuple[MatrixExpr, MatrixExpr]


class NoClosedForm(EliminationError):
    """A condition has none of the forms that can be solved."""


@dataclass(frozen=True)
class ClosedForm(Derived[Expr]):
    """The value of an unknown or a multiplier, in terms of the data and the other unknowns.

    Attributes:
        form: The kind of equation that was solved, such as "AX = C" or "Sylvester".
        invertible: The matrices and scalars that the solution takes to be invertible.
    """

    form: str
    invertible: tuple[Expr, ...]


def linear_block(statement: Statement, X: Expr) -> tuple[list[Term], MatrixExpr]:
    """The terms and the C with which the objective's gradient in X is their sum, less C."""
    if not is_matrix(X) or X in statement.symmetric:
        raise NoClosedForm(f"{X} is not a general matrix")
    return _affine(statement, statement.gradients[X], X)


def _affine(statement: Statement, expr: MatrixExpr, X: MatrixExpr) -> tuple[list[Term], MatrixExpr]:
    if not statement.is_linear(expr, X):
        raise NoClosedForm(f"{expr} is not linear in {X}")
    linear = LinearMap(statement.change(expr, X), statement.directions[X], X in statement.symmetric)
    if not linear.exact or not linear.terms:
        raise NoClosedForm(f"{expr} is not a sum of terms A*{X}*B")
    return linear.terms, _negated(tidy(expr.xreplace({X: build.zero_like(X)})))


def _negated(A: MatrixExpr) -> MatrixExpr:
    """-A, with the sign moved into a factor that is itself a multiple or a sum."""
    return add(*(mul(-1, term) for term in sp.MatAdd.make_args(A)))


def one_sided(statement: Statement, gaps: Sequence[Expr], X: MatrixExpr) -> tuple[int, MatrixExpr]:
    """(0, E) if the constraints on X fix E X, and (1, E) if they fix X E."""
    axis, E, _ = _constraint(statement, gaps, X)
    return axis, E


def _constraint(
    statement: Statement, gaps: Sequence[Expr], X: MatrixExpr
) -> tuple[int, MatrixExpr, MatrixExpr]:
    found = []
    for gap in gaps:
        gap = gap if is_matrix(gap) else mul(gap, Identity(1))
        terms, D = _affine(statement, gap, X)
        found.append((_pairs(terms, gap.shape), D))
    for axis in (0, 1):
        if all(len(pairs) == 1 and pairs[0][1 - axis].is_Identity for pairs, _ in found):
            sides = [pairs[0][axis] for pairs, _ in found], [D for _, D in found]
            E, D = (build.blocks([x] if axis else [[A] for A in x]) for x in sides)
            return axis, E, D
    raise NoClosedForm(f"the constraints on {X} do not all have the form E*{X} = D, or {X}*E = D")


def _pairs(terms: Sequence[Term], shape: tuple[Expr, Expr]) -> list[Pair]:
    """The fewest pairs (A, B) whose products A X B have the same sum as the terms."""
    rows, cols = map(Identity, shape)
    triples = [(t.scale, mul(rows, *t.left), mul(*t.right, cols)) for t in terms]
    if cols.rows == 1 and all(B.shape == (1, 1) for _, _, B in triples):
        return [(add(*(mul(c, build.trace(B), A) for c, A, B in triples)), cols)]
    options = []
    for shared in (2, 1):
        groups: dict[MatrixExpr, list[MatrixExpr]] = {}
        for triple in triples:
            groups.setdefault(triple[shared], []).append(mul(triple[0], triple[3 - shared]))
        # Sums that are multiples of each other are joined, as in (A + I) X (B + I).
        for normalised in (False, True):
            joined: dict[MatrixExpr, list[MatrixExpr]] = {}
            for other, summands in groups.items():
                scale = build.split(summands[0])[0] if normalised else S.One
                total = add(*(mul(1 / scale, A) for A in summands))
                joined.setdefault(total, []).append(mul(scale, other))
            pairs = [(total, add(*others)) for total, others in joined.items()]
            options.append(pairs if shared == 2 else [pair[::-1] for pair in pairs])
    return min(
        options, key=lambda pairs: (len(pairs), -sum(bool(A.is_Identity) for p in pairs for A in p))
    )


def closed_forms(statement: Statement, X: Expr) -> dict[Expr, ClosedForm]:
    """Of one unknown, and of the multiplier of the constraint on it."""
    held = {
        M: gap
        for M, gap in zip(statement.multipliers, statement.gaps, strict=True)
        if depends_on(gap, X)
    }
    if not is_matrix(X):
        if held:
            raise NoClosedForm(f"the scalar {X} is in a constraint")
        return {X: _scalar(statement, X)}
    if X in statement.symmetric:
        if held:
            raise NoClosedForm(f"the symmetric matrix {X} is in a constraint")
        return {X: _symmetric(statement, X)}
    terms, C = linear_block(statement, X)
    pairs = _pairs(terms, X.shape)
    if not held:
        return {X: _solved(X, pairs, C)}
    if len(pairs) > 1:
        raise NoClosedForm(f"{X} is in a constraint, and its condition has several terms A*{X}*B")
    if _are_dependent([one_sided(statement, [gap], X)[1] for gap in held.values()]):
        raise NoClosedForm(f"the constraints on {X} repeat each other: keep independent ones")
    return _constrained(X, *pairs[0], C, list(held), *_constraint(statement, [*held.values()], X))


def _are_dependent(matrices: list[MatrixExpr]) -> bool:
    """Whether a combination of the matrices is zero, whatever their symbols' values."""
    rows = [{(A.shape, w): c for w, c in normal_form.terms(A).items()} for A in matrices]
    words = list(dict.fromkeys(word for row in rows for word in row))
    return sp.Matrix([[row.get(word, 0) for word in words] for row in rows]).rank() < len(rows)


def _solved(X: MatrixExpr, pairs: list[Pair], C: MatrixExpr) -> ClosedForm:
    collected = Step(
        f"Collect the terms in {X}", equation(add(*(mul(A, X, B) for A, B in pairs)), C)
    )
    if len(pairs) == 1:
        A, B = pairs[0]
        form = f"{'A' * (not A.is_Identity)}X{'B' * (not B.is_Identity)} = C"
        (a, left), (b, right) = _inverse(A), _inverse(B)
        value = mul(left, C, right)
        step = Step("Multiply by the inverse", equation(X, value))
        return ClosedForm(value, (collected, step), form, (*a, *b))
    K = add(*(build.kronecker(transpose(B), A) for A, B in pairs))
    value = Unvec(mul(power(K, -1), Vec(C)), *X.shape)
    steps = (
        collected,
        Step(
            "Stack the columns: vec(A X B) is (B' kron A) vec(X)", equation(mul(K, Vec(X)), Vec(C))
        ),
        Step("Multiply by the inverse", equation(X, value)),
    )
    return ClosedForm(value, steps, _name(pairs), (K,))


def _name(pairs: list[Pair]) -> str:
    cores = [[build.peel(A)[1] for A in pair] for pair in pairs]
    if len(cores) != 2:
        return "generalised Sylvester"
    (A, I), (J, B) = cores if cores[0][1].is_Identity else cores[::-1]
    if not (I.is_Identity and J.is_Identity):
        return "generalised Sylvester"
    return "Lyapunov" if B in (A, transpose(A)) else "Sylvester"


def _inverse(A: MatrixExpr) -> tuple[tuple[Expr, ...], MatrixExpr]:
    """What must be invertible, and the inverse with its scalar factor in front."""
    scale, core = build.peel(A)
    if isinstance(core, sp.MatAdd):
        numbers = [build.split(term)[0].as_coeff_Mul()[0] for term in core.args]
        if all(number.is_Rational for number in numbers):
            common = sp.gcd(numbers)
            scale, core = scale * common, add(*(mul(1 / common, term) for term in core.args))
    needed = [scale] * (not scale.is_nonzero) + [core] * (not core.is_Identity)
    return tuple(needed), mul(1 / scale, power(core, -1))


def _constrained(
    X: MatrixExpr,
    A: MatrixExpr,
    B: MatrixExpr,
    C: MatrixExpr,
    multipliers: list[Expr],
    axis: int,
    E: MatrixExpr,
    D: MatrixExpr,
) -> dict[Expr, ClosedForm]:
    """Solve A X B + E'M = C with E X = D, or the same for X E = D, by way of the multiplier."""

    def turn(matrix: MatrixExpr) -> MatrixExpr:
        return transpose(matrix) if axis else matrix

    if axis:
        A, B, C, E, D = map(transpose, (B, A, C, E, D))
    matrices = [turn(M if is_matrix(M) else mul(M, Identity(1))) for M in multipliers]
    M = build.blocks([[each] for each in matrices])
    (a, left), (b, right) = _inverse(A), _inverse(B)
    s, schur = _inverse(mul(E, left, transpose(E)))

    def free(multiplier: MatrixExpr) -> MatrixExpr:
        return turn(mul(left, add(C, mul(-1, transpose(E), multiplier)), right))

    value = mul(schur, add(mul(E, left, C), mul(-1, D, B)))
    steps = (
        Step(
            f"Collect the terms in {X}",
            equation(turn(mul(A, turn(X), B)), turn(add(C, mul(-1, transpose(E), M)))),
        ),
        Step("Multiply by the inverse", equation(X, free(M))),
        Step(
            "Put that into the constraint, and solve for its multiplier",
            equation(turn(M), turn(value)),
        ),
    )
    last = Step("Put the multiplier back", equation(X, free(value)))
    forms = {X: ClosedForm(free(value), (*steps, last), "multipliers", (*a, *b, *s))}
    if len(multipliers) == 1:
        own = turn(value) if is_matrix(multipliers[0]) else build.trace(value)
        forms[multipliers[0]] = ClosedForm(own, steps, "multipliers", (*a, *b, *s))
    return forms


def _symmetric(statement: Statement, X: MatrixExpr) -> ClosedForm:
    """A condition that is linear in X, in its inverse, or once X multiplies both of its sides."""
    G, inverse = statement.condition(X), power(X, -1)
    if not depends_on(G, inverse):
        terms, C = _affine(statement, G, X)
        return _solved(X, _pairs(terms, X.shape), C)
    by_ends: dict[tuple[bool, bool], list[MatrixExpr]] = {}
    for scale, factors in _multiplied_out(G, X):
        ends = factors[0] == inverse, len(factors) > 1 and factors[-1] == inverse
        inside = factors[ends[0] : len(factors) - ends[1]]
        by_ends.setdefault(ends, []).append(mul(scale, Identity(X.rows), *inside))
    sums = {ends: add(*terms) for ends, terms in by_ends.items()}
    scale, core = build.peel(sums.pop((True, False), build.zero_like(X)))
    if not core.is_Identity or len(sums) != 1 or depends_on(sp.Tuple(scale, *sums.values()), X):
        raise NoClosedForm(f"{G} is linear neither in {X} nor in its inverse")
    ((is_inside, _), rest), needed = sums.popitem(), (X, *[scale] * (not scale.is_nonzero))
    value = add(*(mul(-1 / scale, term) for term in sp.MatAdd.make_args(rest)))
    if is_inside:
        step = Step(f"Multiply by {X} on both sides", equation(X, value))
        return ClosedForm(value, (step,), "inverse", needed)
    more, inverted = _inverse(value)
    steps = (
        Step("Solve for the inverse", equation(inverse, value)),
        Step("Invert", equation(X, inverted)),
    )
    return ClosedForm(inverted, steps, "inverse", (*needed, *more))


def _multiplied_out(A: MatrixExpr, X: MatrixExpr) -> Iterator[tuple[Expr, list[MatrixExpr]]]:
    """The terms of A, with each sum that holds X multiplied out."""
    for scale, factors in map(build.split, sp.MatAdd.make_args(A)):
        sums = [k for k, B in enumerate(factors) if B.is_MatAdd and depends_on(B, X)]
        if not sums:
            yield scale, factors
        for term in factors[sums[0]].args if sums else ():
            yield from _multiplied_out(
                mul(scale, *factors[: sums[0]], term, *factors[sums[0] + 1 :]), X
            )


def _scalar(statement: Statement, x: Expr) -> ClosedForm:
    """A condition whose numerator is linear in x, or in the square of a positive x."""
    G = statement.gradients[x]
    if statement.is_linear(G, x):
        a, b = Variation.partial(G, x), tidy(G.xreplace({x: S.Zero}))
        unknown, root = x, S.One
    else:
        opaque = [p for p in parts(G) if not is_matrix(p) and any(map(is_matrix, p.args))]
        names = {part: sp.Dummy(real=True) for part in opaque if not depends_on(part, x)}
        plain = G.xreplace(names)
        if plain.has(MatrixExpr) or not plain.is_rational_function(x):
            raise NoClosedForm(f"{G} is not a rational function of {x}")
        coefficients = sp.Poly(sp.cancel(plain).as_numer_denom()[0], x).all_coeffs()
        degree = len(coefficients) - 1
        if any(coefficients[1:-1]) or not (degree == 1 or (degree > 1 and x.is_positive)):
            raise NoClosedForm(f"{G} = 0 may have several solutions {x}, or none")
        back = {name: part for part, name in names.items()}
        a, b = coefficients[0].xreplace(back), coefficients[-1].xreplace(back)
        unknown, root = x**degree, S.One / degree
    if a == 0:
        raise NoClosedForm(f"{G} does not depend on {x}")
    value = (-b / a) ** root
    steps = (
        Step(f"Collect the terms in {x}", equation(a * unknown, -b)),
        Step("Divide" if root == 1 else "Divide, and take the positive root", equation(x, value)),
    )
    return ClosedForm(value, steps, "scalar", () if a.is_nonzero else (a,))
