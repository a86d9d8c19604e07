"""Write a matrix, or a trace, as a sum of terms X'SX with S positive semidefinite.

Each X is a tail of one of the goal's words, or the sum or difference of two.
"""

from collections.abc import Iterator
from itertools import combinations, islice

from verify.proof.search.facts import Fact
from verify.proof.search.inequalities.ledger import Ledger, subject_of
from verify.proof.search.inequalities.simplex import Simplex
from verify.proof.search.polynomials import Poly, Word, letters_in, rotations
from verify.statement import build as b
from verify.statement.node import Node, subtrees

MAX_TAILS, MAX_SQUARES, MAX_SCALES = 14, 250, 6


def sum_of_squares(ledger: Ledger, goal: Node) -> Fact | None:
    """That the goal is positive semidefinite."""
    prover, algebra = ledger.prover, ledger.algebra
    own = algebra.expand(goal)
    tails = _tails(ledger, goal, [own, prover.basis.remainder(own)])
    squares = list(islice(_squares(ledger, goal, tails), MAX_SQUARES))
    if goal.is_scalar and prover.basis.version:
        prover.explorer.explore([{}, *(square.poly for square in squares)], 0)
    target = prover.basis.remainder(own)
    programme = Simplex(target, algebra.budget)
    for scale in _scales(ledger, own | target):
        for square in squares:
            scaled = algebra.multiply(ledger.ring.write({scale: 1}), square.poly)
            programme.add(prover.basis.remainder(scaled), (scale, square))
        if weights := programme.solve():
            parts = [ledger.times(ledger.term_fact(s, x), fact) for (s, fact), x in weights]
            total = ledger.weak(ledger.sum(parts))
            if equal := ledger.show(b.equal(subject_of(total), goal)):
                return ledger.infer("psd_if_equal", [subject_of(total), goal], total, equal)
    return None


def _scales(ledger: Ledger, poly: Poly) -> list[int]:
    """The nonnegative scalars that multiply the goal's words and traces."""
    letters = ledger.algebra.letters
    plain = ([x for x in scalars if not letters[x].trace_of] for scalars, _ in poly)
    monomials = dict.fromkeys([0, *(sum(map(ledger.ring.monomial, x)) for x in plain)])
    return list(filter(ledger.is_nonnegative, monomials))[:MAX_SCALES]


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


def _squares(ledger: Ledger, goal: Node, tails: list[Node]) -> Iterator[Fact]:
    pairs = [(X, Y) for X, Y in combinations(tails, 2) if X.shape == Y.shape]
    middles = list(_middles(ledger, goal, tails))
    for X in [*tails, *(Z for X, Y in pairs for Z in (X - Y, X + Y))]:
        for middle in middles:
            if middle.shape[0] == X.rows and (goal.is_scalar or X.cols == goal.cols):
                square = ledger.sandwich(middle, X)
                if square.shape != goal.shape:
                    square = ledger.infer("psd_relatives", [subject_of(square)], square, part=2)
                yield square


def _middles(ledger: Ledger, goal: Node, tails: list[Node]) -> Iterator[Fact]:
    for size in dict.fromkeys(X.rows for X in tails):
        yield from ledger.cite("evidently_positive", b.identity(size))
    yield from ledger.semidefinite_matrices()
    inverses = [node for node in subtrees(goal) if node.op == "inverse" and not node.is_scalar]
    for inverse in inverses:
        yield from ledger.cite("pd_relatives", inverse.args[0], part=1)
    for first, second in combinations(inverses, 2):
        for pair in ((first, second), (second, first)):
            yield from ledger.cite("inverse_reverses_order", *(M.args[0] for M in pair))
    for node in subtrees(goal, *map(subject_of, ledger.prover.assumed)):
        if node.op == "spectral":
            for M in (node.args[0], node.args[0].T):
                yield from ledger.cite("order_by_norm", M)
            yield from ledger.cite("symmetric_part_by_norm", node.args[0])
