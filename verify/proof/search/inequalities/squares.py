"""Write a matrix, or a trace, as a sum of terms X'SX with S positive semidefinite.

Each X is a tail of one of the goal's words, or the sum or difference of two.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations, islice, permutations

from flint import fmpq

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.proof.search.facts import Fact
from verify.proof.search.inequalities.bounds import Bound, Ledger, subject_of
from verify.proof.search.inequalities.relations import factors_of, is_two_by_two
from verify.proof.search.inequalities.simplex import STRICT, sign_programme
from verify.proof.search.polynomials import Poly, Word, coefficient_of, letters_in, rotations

MAX_TAILS, MAX_SQUARES, MAX_SCALES, MAX_SHIFTED = 14, 250, 6, 4


def sum_of_squares(ledger: Ledger, goal: Node, kind: str) -> Fact | None:
    """That the goal is "psd" or "pd"."""
    prover, algebra = ledger.prover, ledger.algebra
    own = algebra.expand(goal)
    completed = list(_against_inverses(ledger, goal))
    for square in completed if kind == "psd" else ():
        if fact := ledger.by_equations(square, goal, kind):
            return fact
    if goal.is_scalar:
        prover.explorer.explore([own], 0)
    tails = _tails(ledger, goal, [own, prover.basis.remainder(own)])
    middles = list(_middles(ledger, goal, tails))
    scales = list(_scales(ledger, own | prover.basis.remainder(own)))
    squares = completed
    stages = (
        _squares(ledger, goal, tails, middles),
        _squares(ledger, goal, _sums_of_tails(ledger, goal, tails), middles),
    )
    for stage in stages:
        fresh = list(islice(stage, MAX_SQUARES))
        squares += fresh
        if goal.is_scalar and prover.basis.version:
            prover.explorer.explore([{}, *(square.poly for square in fresh)], 0)
        if total := _combination(ledger, own, kind, scales, squares):
            return ledger.by_equations(total, goal, kind)
    return None


def _combination(
    ledger: Ledger, goal: Poly, kind: str, scales: list[Bound], squares: list[Fact]
) -> Fact | None:
    algebra, reduced = ledger.algebra, ledger.prover.basis.remainder
    programme = sign_programme(reduced(goal), kind, algebra.budget)
    for scale in scales:
        for square in squares:
            scaled = algebra.multiply(ledger.ring.write(scale.terms), square.poly)
            strict = {STRICT: fmpq(1)} if kind == scale.kind == square.kind == "pd" else {}
            programme.add({**reduced(scaled), **strict}, (scale, square))
        if weights := programme.solve():
            parts = []
            for (factor, square), x in (weight for weight in weights if weight[0]):
                multiple = ledger.times(ledger.term_fact(0, x), factor.fact())
                parts.append(ledger.times(multiple, square))
            return ledger.sum(parts)
    return None


def _scales(ledger: Ledger, poly: Poly) -> Iterator[Bound]:
    """The nonnegative scalars that multiply the goal's words and traces, then the stated ones."""
    letters = ledger.algebra.letters
    plain = ([x for x in scalars if not letters[x].trace_of] for scalars, _ in poly)
    monomials = dict.fromkeys([0, *(sum(map(ledger.ring.monomial, x)) for x in plain)])
    roots = (
        ledger.ring.monomial(x) for x in ledger.ring.letters_in(dict.fromkeys(monomials, fmpq(1)))
    )
    nonnegative = filter(ledger.is_nonnegative, dict.fromkeys([*monomials, *roots]))
    for monomial in islice(nonnegative, MAX_SCALES):
        fact = partial(ledger.term_fact, monomial, fmpq(1))
        yield Bound({monomial: fmpq(1)}, ledger.kind_of(monomial), fact)
    stated = [*ledger.assumptions, *ledger.squared_assumptions]
    yield from islice((bound for bound in stated if len(bound.terms) > 1), MAX_SCALES)


def _tails(ledger: Ledger, goal: Node, polys: list[Poly]) -> list[Node]:
    algebra = ledger.algebra
    words: list[Word] = [word for poly in polys for _, word in poly if word]
    for entry in (algebra.letters[x] for poly in polys for x in letters_in(poly)):
        if goal.is_scalar and entry.trace_of:
            words += rotations(entry.trace_of) if entry.node.op == "trace" else [entry.trace_of]
    spellings = [w for word in words for w in (word, algebra.reverse(word))]
    ends = dict.fromkeys(word[place:] for word in spellings for place in range(len(word)))
    tails = [algebra.word_tree(word) for word in sorted(ends, key=len)[:MAX_TAILS]]
    identities = [b.identity(size) for size in dict.fromkeys([goal.cols, *(X.cols for X in tails)])]
    return [*identities, *tails]


def _sums_of_tails(ledger: Ledger, goal: Node, tails: list[Node]) -> Iterator[Node]:
    pairs = [(X, Y) for X, Y in combinations(tails, 2) if X.shape == Y.shape]
    for X, Y in pairs:
        yield from _completed(ledger, goal, X, Y)
    for X, Y in pairs:
        yield from (X - Y, X + Y)
    for S in map(subject_of, ledger.semidefinite_matrices()):
        yield from (S * X for X in tails[:MAX_SHIFTED] if S.op == "add" and S.cols == X.rows)


def _squares(
    ledger: Ledger, goal: Node, roots: Iterable[Node], middles: list[Fact]
) -> Iterator[Fact]:
    for X in roots:
        for middle in middles:
            if middle.shape[0] == X.rows and (goal.is_scalar or X.cols == goal.cols):
                square = middle if X.op == "identity" else ledger.sandwich(middle, X)
                yield ledger.traced(square) if goal.is_scalar else square
                for other in ledger.semidefinite_matrices() if goal.is_scalar else ():
                    if other.shape == square.shape:
                        pair = [ledger.weak(square), ledger.weak(other)]
                        yield ledger.infer("psd_pair", list(map(subject_of, pair)), *pair)


def _against_inverses(ledger: Ledger, goal: Node) -> Iterator[Fact]:
    """Where the goal writes X'SX and Y'S^-1 Y, the squares of X + S^-1 Y and X - S^-1 Y under S."""
    forms = list(_quadratic_forms(ledger, goal))
    for (X, S), (Y, T) in permutations(forms, 2):
        if T is b.inverse(S) and X.shape == Y.shape and (sign := ledger.show(b.pd(S))):
            ledger.prover.cite("inverse_cancels", S)
            ledger.prover.cite("psd_relatives", T)
            for Z in (Y, -Y):
                # Inverses cancel more readily before the trace is taken.
                opened = X.T * S * X + X.T * Z + Z.T * X + Y.T * T * Y
                square = ledger.by_equations(ledger.sandwich(sign, X + T * Z), opened, "psd")
                if square and (goal.is_scalar or square.shape == goal.shape):
                    yield ledger.traced(square) if goal.is_scalar else square


def _quadratic_forms(ledger: Ledger, goal: Node) -> Iterator[tuple[Node, Node]]:
    """The X and S of each product X'SX, as it is written."""
    expand = ledger.algebra.expand
    for node in subtrees(goal):
        factors = factors_of(node)[1] if node.op == "mul" else []
        for place, S in enumerate(factors[1:-1], 1):
            left, X = b.mul(factors[:place]), b.mul(factors[place + 1 :])
            if left.shape == X.T.shape and expand(left) == expand(X.T):
                yield X, S


def _schur_complements(ledger: Ledger, fact: Fact) -> Iterator[Fact]:
    """A semidefinite [A B; B' D] has semidefinite D - B'A^-1 B and A - BD^-1 B'."""
    M = subject_of(fact)
    if is_two_by_two(M) and M.children[0].is_square:
        A, B, C, D = M.children
        if ledger.prover.cite("inverse_cancels", A):
            yield ledger.sandwich(fact, b.block([[-b.inverse(A) * B], [b.identity(D.rows)]]))
        if ledger.prover.cite("inverse_cancels", D):
            yield ledger.sandwich(fact, b.block([[b.identity(A.rows)], [-b.inverse(D) * C]]))


def _completed(ledger: Ledger, goal: Node, X: Node, Y: Node) -> Iterator[Node]:
    """X + rY, where the goal's terms in X'X and X'Y are in the ratio 1 : r."""
    if goal.is_scalar:
        return
    own, coefficients = ledger.algebra.expand(goal), []
    for product in (X.T * X, X.T * Y):
        words = [word for _, word in ledger.algebra.expand(product)]
        coefficients.append(ledger.ring.read(coefficient_of(own, words[0])) if words else {})
    if all(len(terms) == 1 for terms in coefficients):
        ((diagonal, size),), ((cross, value),) = (terms.items() for terms in coefficients)
        if ledger.kind_of(diagonal) == "pd":
            yield X + ledger.ring.tree({cross - diagonal: value / size}) * Y


def _middles(ledger: Ledger, goal: Node, tails: list[Node]) -> Iterator[Fact]:
    for size in dict.fromkeys(X.rows for X in tails):
        yield from ledger.cite("evidently_positive", b.identity(size))
    for fact in ledger.semidefinite_matrices():
        yield fact
        yield from _schur_complements(ledger, fact)
    inverses = [node for node in subtrees(goal) if node.op == "inverse" and not node.is_scalar]
    for inverse in inverses:
        yield from ledger.cite("pd_relatives", inverse.args[0], part=1)
    for pair in permutations(inverses, 2):
        yield from ledger.cite("inverse_reverses_order", *(M.args[0] for M in pair))
        for order in ledger.cite("inverse_reverses_order", pair[0], pair[1].args[0]):
            ledger.prover.explorer.explore([order.poly], 0)
            yield order
    for node in subtrees(goal, *map(subject_of, ledger.prover.assumed)):
        if node.op == "spectral":
            for M in (node.args[0], node.args[0].T):
                yield from ledger.cite("order_by_norm", M)
            yield from ledger.cite("symmetric_part_by_norm", node.args[0])
