"""Write a matrix, or a trace, as a sum of terms X'SX with S positive semidefinite.

Each X is a suffix of one of the goal's words, or the sum or difference of two.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations, islice, permutations

from flint import fmpq

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.proof.search.facts import Fact
from verify.proof.search.inequalities.bounds import Bound, Bounds, subject_of
from verify.proof.search.inequalities.relations import factors_of, is_two_by_two
from verify.proof.search.inequalities.simplex import STRICT, sign_programme
from verify.proof.search.polynomials import Poly, Word, coefficient_of, letters_in, rotations

MAX_SUFFIXES, MAX_SQUARES, MAX_SCALES, MAX_SHIFTED = 14, 250, 6, 4


def sum_of_squares(bounds: Bounds, goal: Node, kind: str) -> Fact | None:
    """Show the goal "psd" or "pd" as a nonnegative combination of squares."""
    prover, algebra = bounds.prover, bounds.algebra
    own = algebra.expand(goal)
    completed = list(_with_inverses(bounds, goal))
    for square in completed if kind == "psd" else ():
        if fact := bounds.by_equations(square, goal, kind):
            return fact
    if goal.is_scalar:
        prover.explorer.explore([own], 0)
    suffixes = _suffixes(bounds, goal, [own, prover.basis.remainder(own)])
    middles = list(_semidefinite_factors(bounds, goal, suffixes))
    scales = list(_scales(bounds, own | prover.basis.remainder(own)))
    squares = completed
    stages = (
        _squares(bounds, goal, suffixes, middles),
        _squares(bounds, goal, _sums_of_suffixes(bounds, goal, suffixes), middles),
    )
    for stage in stages:
        fresh = list(islice(stage, MAX_SQUARES))
        squares += fresh
        if goal.is_scalar and prover.basis.version:
            prover.explorer.explore([{}, *(square.poly for square in fresh)], 0)
        if total := _combination(bounds, own, kind, scales, squares):
            return bounds.by_equations(total, goal, kind)
    return None


def _combination(
    bounds: Bounds, goal: Poly, kind: str, scales: list[Bound], squares: list[Fact]
) -> Fact | None:
    algebra, reduced = bounds.algebra, bounds.prover.basis.remainder
    programme = sign_programme(reduced(goal), kind, algebra.budget)
    for scale in scales:
        for square in squares:
            scaled = algebra.multiply(bounds.ring.write(scale.terms), square.poly)
            strict = {STRICT: fmpq(1)} if kind == scale.kind == square.kind == "pd" else {}
            programme.add({**reduced(scaled), **strict}, (scale, square))
        if weights := programme.solve():
            parts = []
            for (factor, square), x in (weight for weight in weights if weight[0]):
                multiple = bounds.times(bounds.term_fact(0, x), factor.fact())
                parts.append(bounds.times(multiple, square))
            return bounds.sum(parts)
    return None


def _scales(bounds: Bounds, poly: Poly) -> Iterator[Bound]:
    """The nonnegative scalars that multiply the goal's words and traces, then the stated ones."""
    letters = bounds.algebra.letters
    plain = ([x for x in scalars if not letters[x].trace_of] for scalars, _ in poly)
    monomials = dict.fromkeys([0, *(sum(map(bounds.ring.monomial, x)) for x in plain)])
    roots = (
        bounds.ring.monomial(x) for x in bounds.ring.letters_in(dict.fromkeys(monomials, fmpq(1)))
    )
    nonnegative = filter(bounds.is_nonnegative, dict.fromkeys([*monomials, *roots]))
    for monomial in islice(nonnegative, MAX_SCALES):
        fact = partial(bounds.term_fact, monomial, fmpq(1))
        yield Bound({monomial: fmpq(1)}, bounds.kind_of(monomial), fact)
    stated = [*bounds.assumptions, *bounds.squared_assumptions]
    yield from islice((bound for bound in stated if len(bound.terms) > 1), MAX_SCALES)


def _suffixes(bounds: Bounds, goal: Node, polys: list[Poly]) -> list[Node]:
    algebra = bounds.algebra
    words: list[Word] = [word for poly in polys for _, word in poly if word]
    for entry in (algebra.letters[x] for poly in polys for x in letters_in(poly)):
        if goal.is_scalar and entry.trace_of:
            words += rotations(entry.trace_of) if entry.node.op == "trace" else [entry.trace_of]
    variants = [w for word in words for w in (word, algebra.reverse(word))]
    ends = dict.fromkeys(word[place:] for word in variants for place in range(len(word)))
    suffixes = [algebra.word_tree(word) for word in sorted(ends, key=len)[:MAX_SUFFIXES]]
    identities = [
        b.identity(size) for size in dict.fromkeys([goal.cols, *(X.cols for X in suffixes)])
    ]
    return [*identities, *suffixes]


def _sums_of_suffixes(bounds: Bounds, goal: Node, suffixes: list[Node]) -> Iterator[Node]:
    pairs = [(X, Y) for X, Y in combinations(suffixes, 2) if X.shape == Y.shape]
    for X, Y in pairs:
        yield from _completed(bounds, goal, X, Y)
    for X, Y in pairs:
        yield from (X - Y, X + Y)
    for S in map(subject_of, bounds.semidefinite_matrices()):
        yield from (S * X for X in suffixes[:MAX_SHIFTED] if S.op == "add" and S.cols == X.rows)


def _squares(
    bounds: Bounds, goal: Node, roots: Iterable[Node], middles: list[Fact]
) -> Iterator[Fact]:
    for X in roots:
        for middle in middles:
            if middle.shape[0] == X.rows and (goal.is_scalar or X.cols == goal.cols):
                square = middle if X.op == "identity" else bounds.sandwich(middle, X)
                yield bounds.traced(square) if goal.is_scalar else square
                for other in bounds.semidefinite_matrices() if goal.is_scalar else ():
                    if other.shape == square.shape:
                        pair = [bounds.weak(square), bounds.weak(other)]
                        yield bounds.infer("psd_pair", list(map(subject_of, pair)), *pair)


def _with_inverses(bounds: Bounds, goal: Node) -> Iterator[Fact]:
    """Where the goal writes X'SX and Y'S^-1 Y, the squares of X + S^-1 Y and X - S^-1 Y under S."""
    forms = list(_quadratic_forms(bounds, goal))
    for (X, S), (Y, T) in permutations(forms, 2):
        if T is b.inverse(S) and X.shape == Y.shape and (sign := bounds.show(b.pd(S))):
            bounds.prover.cite("inverse_cancels", S)
            bounds.prover.cite("psd_relatives", T)
            for Z in (Y, -Y):
                # Inverses cancel more readily before the trace is taken.
                opened = X.T * S * X + X.T * Z + Z.T * X + Y.T * T * Y
                square = bounds.by_equations(bounds.sandwich(sign, X + T * Z), opened, "psd")
                if square and (goal.is_scalar or square.shape == goal.shape):
                    yield bounds.traced(square) if goal.is_scalar else square


def _quadratic_forms(bounds: Bounds, goal: Node) -> Iterator[tuple[Node, Node]]:
    """The X and S of each product X'SX, as it is written."""
    expand = bounds.algebra.expand
    for node in subtrees(goal):
        factors = factors_of(node)[1] if node.op == "mul" else []
        for place, S in enumerate(factors[1:-1], 1):
            left, X = b.mul(factors[:place]), b.mul(factors[place + 1 :])
            if left.shape == X.T.shape and expand(left) == expand(X.T):
                yield X, S


def _schur_complements(bounds: Bounds, fact: Fact) -> Iterator[Fact]:
    """A semidefinite [A B; B' D] has semidefinite D - B'A^-1 B and A - BD^-1 B'."""
    M = subject_of(fact)
    if is_two_by_two(M) and M.children[0].is_square:
        A, B, C, D = M.children
        if bounds.prover.cite("inverse_cancels", A):
            yield bounds.sandwich(fact, b.block([[-b.inverse(A) * B], [b.identity(D.rows)]]))
        if bounds.prover.cite("inverse_cancels", D):
            yield bounds.sandwich(fact, b.block([[b.identity(A.rows)], [-b.inverse(D) * C]]))


def _completed(bounds: Bounds, goal: Node, X: Node, Y: Node) -> Iterator[Node]:
    """X + rY, where the goal's terms in X'X and X'Y are in the ratio 1 : r."""
    if goal.is_scalar:
        return
    own, coefficients = bounds.algebra.expand(goal), []
    for product in (X.T * X, X.T * Y):
        words = [word for _, word in bounds.algebra.expand(product)]
        coefficients.append(bounds.ring.read(coefficient_of(own, words[0])) if words else {})
    if all(len(terms) == 1 for terms in coefficients):
        ((diagonal, size),), ((cross, value),) = (terms.items() for terms in coefficients)
        if bounds.kind_of(diagonal) == "pd":
            yield X + bounds.ring.tree({cross - diagonal: value / size}) * Y


def _semidefinite_factors(bounds: Bounds, goal: Node, suffixes: list[Node]) -> Iterator[Fact]:
    for size in dict.fromkeys(X.rows for X in suffixes):
        yield from bounds.conclusions("evidently_positive", b.identity(size))
    for fact in bounds.semidefinite_matrices():
        yield fact
        yield from _schur_complements(bounds, fact)
    inverses = [node for node in subtrees(goal) if node.op == "inverse" and not node.is_scalar]
    for inverse in inverses:
        yield from bounds.conclusions("pd_relatives", inverse.args[0], part=1)
    for pair in permutations(inverses, 2):
        yield from bounds.conclusions("inverse_reverses_order", *(M.args[0] for M in pair))
        for order in bounds.conclusions("inverse_reverses_order", pair[0], pair[1].args[0]):
            bounds.prover.explorer.explore([order.poly], 0)
            yield order
    for node in subtrees(goal, *map(subject_of, bounds.prover.assumed)):
        if node.op == "spectral":
            for M in (node.args[0], node.args[0].T):
                yield from bounds.conclusions("order_by_norm", M)
            yield from bounds.conclusions("symmetric_part_by_norm", node.args[0])
