"""An equation between functions of entries, as one between the scalars at an arbitrary entry.

The entry is worked out in one pass, so that the search for the scalars meets no matrix function.
"""

from functools import cache

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.sizes import SCALAR
from verify.proof.checker.axioms.entries import any_units
from verify.proof.search.budget import Abandoned
from verify.proof.search.facts import Fact, combined, concluded, once, property_of, stated, total
from verify.proof.search.polynomials import ONE_POLY, Word, word_poly
from verify.proof.search.prover import Prover, Strategy
from verify.proof.search.strategies.entries import between

ENTRYWISE = "hadamard", "each", "apply", "piecewise"


def by_one_entry(prover: Prover, statement: Node) -> Fact | None:
    """Where the goal is L M R, and M holds all its functions of entries, show that M is zero."""
    (kind, goal), algebra = property_of(statement), prover.algebra
    nodes = list(subtrees(goal)) if kind == "zero" and not goal.is_scalar else []
    if not any(x.op in ("each", "piecewise") and not x.is_scalar for x in nodes):
        return None
    if algebra.unopened or any(x.op == "any_unit" for x in nodes):
        return None
    with algebra.budget.share(2):
        poly = algebra.expand(goal)
        for before, after in dict.fromkeys(filter(None, (_ends(prover, w) for _, w in poly))):
            if len(inner := between(poly, before, after)) == len(poly):
                rows = algebra.word_tree(before).cols if before else goal.rows
                cols = algebra.word_tree(after).rows if after else goal.cols
                if fact := _vanishes(prover, algebra.tree(inner, (rows, cols))):
                    multiple = word_poly(before), fact, word_poly(after)
                    return combined(algebra, goal.shape, multiple)
    return None


def _ends(prover: Prover, word: Word) -> tuple[Word, Word] | None:
    letters = enumerate(prover.algebra.trees(word))
    places = [place for place, letter in letters if letter.op in (*ENTRYWISE, "diag")]
    return (word[: places[0]], word[places[-1] + 1 :]) if places else None


def _conclusion(prover: Prover, name: str, terms: tuple[Node, ...], *sources: Fact) -> list[Fact]:
    """A rule's conclusions, where its premises are exactly these facts."""
    if not (inference := prover.inference((name, *terms))):
        raise Abandoned
    return concluded(prover.algebra, (name, *terms), inference, list(sources))


def _vanishes(prover: Prover, M: Node) -> Fact | None:
    algebra, terms = prover.algebra, prover.algebra.terms(M)
    if M.is_square and all(letter.op == "diag" for _, word in terms for letter in word):
        return _diagonal_vanishes(prover, M)
    entries, worker = Entries(prover, *any_units(M)), prover.subprover(prover.equations)
    for given in prover.proposition.givens:
        if given.op == "lt" and given.args[0].op == "zeros" and given.args[1].shape == M.shape:
            # That a logarithm is written gives no sign, but a divisor is nonzero.
            nonzero = given.args[1].op == "hadamard" and len({*given.args[1].children}) == 1
            if nonzero or given in prover.proposition.expanded.hypotheses:
                entries.assume_positive(worker, given)
    scalar, same = entries.of(M)
    if not (fact := worker.prove(b.equal(scalar, 0))):
        return None
    entry = combined(algebra, SCALAR, once(same), once(fact))
    return _conclusion(prover, "all_entries", (M,), entry)[0]


def _diagonal_vanishes(prover: Prover, M: Node) -> Fact | None:
    """A polynomial in diagonal matrices is the diagonal matrix of one column."""
    algebra, ones, multiples, columns = prover.algebra, b.ones(M.rows), [], []
    for scale, word in algebra.terms(M):
        factor, column = algebra.expand(scale), word[0].args[0] if word else ones
        if not word:
            fact = _conclusion(prover, "diag_of_ones", (ones,))[0]
            multiples.append(once(fact, algebra.expand(-scale)))
        for place, letter in enumerate(word[1:], 2):
            fact = _conclusion(prover, "diag_product", (column, letter.args[0]))[0]
            multiples.append((factor, fact, algebra.expand(b.mul(word[place:]))))
            column = b.hadamard(column, letter.args[0])
        columns.append(scale * column)
    if not (zero := _vanishes(prover, column := b.add(columns))):
        return None
    (whole,) = _conclusion(prover, "congruence", (b.diag(column), b.diag(0 * ones)), zero)
    return combined(algebra, M.shape, *multiples, once(whole))


class Entries:
    """`of(M)` is a scalar formula s, with the fact that row'M col - s is zero."""

    def __init__(self, prover: Prover, row: Node, col: Node) -> None:
        self.prover, self.algebra, self.row, self.col = prover, prover.algebra, row, col
        self.of = cache(self._of)

    def _picked(self, M: Node) -> Node:
        return self.row.T * M * self.col

    def _of(self, M: Node) -> tuple[Node, Fact]:
        if M.op in ENTRYWISE:
            parts = {child: self.of(child) for child in M.children}
            scalar = M.with_children(lambda child: parts[child][0])
            (inside,) = _conclusion(self.prover, "entry_of", (M, self.row, self.col))
            pair, sources = (M.with_children(self._picked), scalar), map(self.of, M.children)
            (same,) = _conclusion(self.prover, "congruence", pair, *(fact for _, fact in sources))
            return scalar, combined(self.algebra, SCALAR, once(inside), once(same))
        scalars, multiples = [b.number(0)], []
        for scale, word in self.algebra.terms(M):
            scalar, facts = self._of_word(word, M)
            scalars.append(scale * scalar)
            multiples += [(self.algebra.expand(scale * x), fact, ONE_POLY) for x, fact in facts]
        gap = self.algebra.expand(self._picked(M) - b.add(scalars))
        return self.algebra.normalise(b.add(scalars)), total(gap, SCALAR, multiples)

    def _of_word(self, word: list[Node], like: Node) -> tuple[Node, list[tuple[Node, Fact]]]:
        one, product = b.number(1), b.mul(word or [b.identity(like.rows)])
        if product.op in ENTRYWISE:
            scalar, fact = self.of(product)
            return scalar, [(one, fact)]
        if self.algebra.expand(product) == self.algebra.expand(b.ones(*like.shape)):
            units = self.row, self.col
            sums = [_conclusion(self.prover, "unit_length", (e,))[1] for e in units]
            return one, [(self.col.T * b.ones(like.cols), sums[0]), (one, sums[1])]
        return self._picked(product), []

    def assume_positive(self, worker: Prover, given: Node) -> None:
        """Use at this entry that each entry of a matrix is positive."""
        M, source = given.args[1], stated(self.algebra, given, ("given", given))
        (sign,) = _conclusion(worker, "entry_positive", (M, self.row, self.col), source)
        scalar, same = self.of(M)
        worker.assume(*_conclusion(worker, "pd_if_equal", (self._picked(M), scalar), sign, same))
        if scalar.op == "hadamard":
            worker.assume(*worker.cite("invertible_factors", *scalar.children))


STRATEGY = Strategy(before_search=[by_one_entry])
