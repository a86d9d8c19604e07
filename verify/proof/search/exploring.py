"""Look at the terms in play, and add the equations that completion alone would not find."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.proof.search.basis import Rewrite, occurrences
from verify.proof.search.facts import combined, traced
from verify.proof.search.hooks import LETTERS, NEIGHBOURS, TRACES
from verify.proof.search.polynomials import ONE_POLY, Poly, Word, word_poly
from verify.statement import build as b
from verify.statement.node import Node, subtrees
from verify.statement.sizes import SCALAR

if TYPE_CHECKING:
    from verify.proof.search.prover import Prover


class Explorer:
    def __init__(self, prover: Prover) -> None:
        self.prover, self.algebra, self.basis = prover, prover.algebra, prover.basis
        self._offered_words: set[Word] = set()
        self._offered_letters: set[int] = set()
        self._refreshed: dict[int, int] = {}  # the version of the basis that each letter last met
        self._rewrites_seen = 0
        statements = prover.proposition.expanded.statements
        self.counts_dimensions = any(n.op in ("trace", "size") for n in subtrees(*statements))

    def explore(self, goals: list[Poly], round_number: int) -> None:
        """The first round looks at the goals alone, which is enough for most claims."""
        polys = [*goals, *(r.fact.poly for r in self.basis.active() if round_number)]
        for _ in range(2):
            for letter in self._in_play(polys):
                self._refresh(letter)
            self.basis.absorb()
            polys = [self.basis.remainder(goal) for goal in goals]
        if round_number > 1:
            fresh, self._rewrites_seen = self.basis.active(self._rewrites_seen), self.basis.version
            for rewrite in fresh:
                self._consequences(rewrite)
            self.basis.absorb()

    def _in_play(self, polys: list[Poly]) -> list[int]:
        """Every letter in the polynomials, inner ones first. New terms are offered to the topics."""
        found: dict[int, None] = {}

        def visit(poly: Poly) -> None:
            self.algebra.budget.spend(len(poly))
            for scalars, word in poly:
                self._offer_word(word)
                for letter in scalars + word:
                    if letter not in seen:
                        seen.add(letter)
                        for inner in self._inside(letter):
                            visit(inner)
                        self._offer_letter(letter)
                        found[letter] = None

        seen: set[int] = set()
        for poly in polys:
            visit(poly)
        return list(found)

    def _inside(self, letter: int) -> list[Poly]:
        entry = self.algebra.letters[letter]
        if entry.trace_of:
            return [word_poly(entry.trace_of)]
        if entry.node in self.algebra.unopened or entry.node.op in ("gradient", "rate"):
            return []
        return [self.algebra.expand(child) for child in entry.node.children]

    def _offer_letter(self, letter: int) -> None:
        if letter in self._offered_letters:
            return
        self._offered_letters.add(letter)
        node, word = self.algebra.letters[letter].node, self.algebra.letters[letter].trace_of
        if not word:
            if node not in self.algebra.unopened:
                for hook in LETTERS[node.op] + LETTERS["any"]:
                    hook(self.prover, node)
            return
        if node.op == "trace":
            self._offer_word(word[-1:] + word[:-1])
        for factors in map(self.algebra.trees, (word, self.algebra.reverse(word))):
            for place, factor in enumerate(factors):
                for trace_hook in TRACES[factor.op]:
                    trace_hook(self.prover, factors, place)

    def _offer_word(self, word: Word) -> None:
        if len(word) < 2 or word in self._offered_words:
            return
        for spelling in (word, self.algebra.reverse(word)):
            self._offered_words.add(spelling)
            factors = self.algebra.trees(spelling)
            for place, factor in enumerate(factors[:-1]):
                bare = factor.args[0] if factor.op == "transpose" else factor
                for hook in NEIGHBOURS[bare.op]:
                    hook(self.prover, factor, factors[place + 1 :])

    def _refresh(self, letter: int) -> None:
        """Carry new equations inside a letter."""
        since = self._refreshed.get(letter, 0)
        if since == self.basis.version:
            return
        self._refreshed[letter] = self.basis.version
        entry = self.algebra.letters[letter]
        if entry.trace_of:
            self._refresh_trace(entry.trace_of, entry.node, self.basis.active(since))
        elif entry.node.op != "transpose" and self._inside(letter):
            new = entry.node.with_children(self.prover.reduced)
            if self.algebra.expand(new) != self.algebra.expand(entry.node):
                self.prover.cite("congruence", entry.node, new)

    def _refresh_trace(self, word: Word, node: Node, fresh: list[Rewrite]) -> None:
        closed = node.op == "trace"  # and otherwise it is a row times a column
        self.algebra.budget.spend(len(fresh) // 4)
        for spelling in dict.fromkeys([word, self.algebra.reverse(word)]):
            places = []
            for rewrite in fresh:
                length = len(rewrite.word)
                if 0 < length <= len(word) and rewrite.word[0] in spelling:
                    text = spelling + spelling[: length - 1] if closed else spelling
                    for place in occurrences(rewrite.word, text):
                        places.append(place)
                        self._rewrite_in_trace(rewrite, spelling, place, closed)
                if not closed:
                    self._close_outer_product(rewrite, spelling)
            if places:
                start = min(places) if closed else 0
                self._reduce_in_trace(spelling[start:] + spelling[:start], closed)

    def _rewrite_in_trace(self, rewrite: Rewrite, word: Word, place: int, closed: bool) -> None:
        word = word[place:] + word[:place] if closed else word
        before, after = ((), word) if closed else (word[:place], word[place:])
        shape = self.algebra.word_tree(word).shape
        multiple = word_poly(before), rewrite.fact, word_poly(after[len(rewrite.word) :])
        fact = combined(self.algebra, shape, multiple)
        self.basis.add(traced(self.algebra, fact) if closed else fact)

    def _reduce_in_trace(self, word: Word, closed: bool) -> None:
        """Rewrite all the way in one go, and not a step in each round."""
        algebra = self.algebra
        head, tail = (word, ()) if closed else (word[:-1], word[-1:])
        _, taken = self.basis.reduce(word_poly(head))
        if len(taken) > 1:
            fact = combined(algebra, algebra.word_tree(head).shape, *taken)
            closing = ONE_POLY, fact, word_poly(tail)
            self.basis.add(traced(algebra, fact) if closed else combined(algebra, SCALAR, closing))

    def _close_outer_product(self, rewrite: Rewrite, word: Word) -> None:
        """An equation for u v' says something of u (v'x), where v'x is a scalar in play."""
        if start := self.algebra.row_start(rewrite.word):
            row = rewrite.word[start:]
            if word[: len(row)] == row:
                shape = self.algebra.word_tree(rewrite.word[:start]).shape
                multiple = ONE_POLY, rewrite.fact, word_poly(word[len(row) :])
                self.basis.add(combined(self.algebra, shape, multiple))

    def _consequences(self, rewrite: Rewrite) -> None:
        fact, word = rewrite.fact, rewrite.word
        if not word:
            return
        first = self.algebra.letters[word[0]]
        if first.slot is first.node:  # one block of an equation between block matrices
            multiple = word_poly(self.algebra.reverse(word[:1])), fact, ONE_POLY
            self.basis.add(combined(self.algebra, (first.node.cols, fact.shape[1]), multiple))
        if fact.shape[0] == fact.shape[1]:
            if self.counts_dimensions:
                self.basis.add(traced(self.algebra, fact))
            self._swap_inverse_pair(rewrite)
        if len(fact.poly) == 1 and len(word) % 2 == 0 and word == self.algebra.reverse(word):
            self.prover.cite("zero_by_norm", self.algebra.word_tree(word[len(word) // 2 :]))

    def _swap_inverse_pair(self, rewrite: Rewrite) -> None:
        """AB = I gives BA = I for square matrices, which is no fact about rings."""
        poly, size = rewrite.fact.poly, rewrite.fact.shape[0]
        constant = {m: value for m, value in poly.items() if not m[1]}
        letters = self.algebra.trees(rewrite.word)
        cut = next(i for i, letter in enumerate(letters, 1) if letter.cols == size)
        prefix = rewrite.word[:cut]
        if not constant or any(word[:cut] != prefix for _, word in poly if word):
            return
        rest = {(scalars, word[cut:]): -value for (scalars, word), value in poly.items() if word}
        scale = self.algebra.tree(constant)
        if self.prover.establish(b.invertible(scale)):
            other = b.inverse(scale) * self.algebra.tree(rest, rewrite.fact.shape)
            self.prover.cite("inverse_cancels", scale)
            self.prover.cite("one_sided_inverse", b.mul(letters[:cut]), other)
