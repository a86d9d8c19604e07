"""Look at the terms in play, and add the equations that completion alone would not find."""

from collections.abc import Callable

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import SCALAR
from verify.proof.search.algebra import is_multilinear
from verify.proof.search.basis import Rewrite
from verify.proof.search.cancelling import Canceller
from verify.proof.search.facts import Fact, combined, traced
from verify.proof.search.polynomials import (
    ONE_POLY,
    Poly,
    Word,
    add_into,
    occurrences,
    scaled,
    word_poly,
)

PASSES_PER_ROUND = 6


class Explorer:
    """Calls `on_letter` with each new letter, and `on_product` with each suffix of a new word."""

    def __init__(
        self,
        canceller: Canceller,
        cite: Callable[..., list[Fact]],
        on_letter: Callable[[Node, list[list[Node]]], None],
        on_product: Callable[[list[Node]], None],
    ) -> None:
        self.canceller, self.algebra, self.basis = canceller, canceller.algebra, canceller.basis
        self.cite, self._on_letter, self._on_product = cite, on_letter, on_product
        self._visited_words: set[Word] = set()
        self._visited_letters: set[int] = set()
        self._rewritten_at: dict[tuple[int, bool], int] = {}  # the last basis that each letter met
        self._rewrites_seen = 0
        self._every_match = False
        self.counts_dimensions = False  # whether to take the trace of each equation

    def explore(self, goals: list[Poly], round_number: int) -> None:
        """Cite rules on the terms in play and rewrite their arguments; early on, near the goals."""
        self._every_match = round_number > 2
        polys = goals + [
            rewrite.fact.poly
            for rewrite in self.basis.active()
            if self._every_match or (round_number and not self._defines_a_trace(rewrite))
        ]
        for _ in range(PASSES_PER_ROUND):
            version = self.basis.version
            for letter in self._in_play(polys):
                self._rewrite_inside(letter)
            self.basis.interreduce()
            polys = [self.basis.remainder(goal) for goal in goals]
            if version == self.basis.version or (goals[0] and not polys[0]):
                break
        if round_number > 1:
            fresh, self._rewrites_seen = self.basis.active(self._rewrites_seen), self.basis.version
            for rewrite in fresh:
                self._consequences(rewrite)
            self.basis.interreduce()

    def visit(self, poly: Poly) -> None:
        """Cite rules on these terms now, and not in the next pass."""
        self._in_play([poly])

    def _defines_a_trace(self, rewrite: Rewrite) -> bool:
        alone = not rewrite.word and len(rewrite.scalars) == 1
        return alone and bool(self.algebra.letters[rewrite.scalars[0]].trace_of)

    def _in_play(self, polys: list[Poly]) -> list[int]:
        """List the letters of the polynomials, inner ones first, and visit those that are new."""
        found: dict[int, None] = {}

        def visit(poly: Poly) -> None:
            self.algebra.budget.spend(len(poly))
            for scalars, word in poly:
                self._visit_word(word)
                for letter in scalars + word:
                    if letter not in seen:
                        seen.add(letter)
                        for inner in self._inside(letter):
                            visit(inner)
                        self._visit_letter(letter)
                        found[letter] = None

        seen: set[int] = set()
        for poly in polys:
            visit(poly)
        return list(found)

    def _inside(self, letter: int) -> list[Poly]:
        entry = self.algebra.letters[letter]
        if entry.trace_of:
            return [word_poly(entry.trace_of)]
        if self.algebra.is_opaque(entry.node):
            return []
        return [self.algebra.expand(child) for child in entry.node.children]

    def _visit_letter(self, letter: int) -> None:
        if letter in self._visited_letters:
            return
        self._visited_letters.add(letter)
        node, word = self.algebra.letters[letter].node, self.algebra.letters[letter].trace_of
        if word and node.op == "trace":
            self._visit_word(word[-1:] + word[:-1])
        both_ways = [word, self.algebra.reverse(word)] if word else []
        if word or node not in self.algebra.unopened:
            self._on_letter(node, list(map(self.algebra.trees, both_ways)))

    def _visit_word(self, word: Word) -> None:
        if len(word) < 2 or word in self._visited_words:
            return
        for variant in (word, self.algebra.reverse(word)):
            self._visited_words.add(variant)
            factors = self.algebra.trees(variant)
            for place in range(len(factors) - 1):
                self._on_product(factors[place:])

    def _rewrite_inside(self, letter: int) -> None:
        """Apply the equations that are new to the letter's arguments."""
        since = self._rewritten_at.get((letter, self._every_match), 0)
        if since == self.basis.version:
            return
        self._rewritten_at[letter, self._every_match] = self.basis.version
        entry = self.algebra.letters[letter]
        if entry.trace_of:
            self._rewrite_trace(entry.trace_of, entry.node, self.basis.active(since))
        elif entry.node.op != "transpose" and self._inside(letter):
            self._rewrite_arguments(entry.node)
            if is_multilinear(entry.node):
                for rewrite in self.basis.active(since):
                    self._rewrite_multiple(entry.node, rewrite)

    def _rewrite_arguments(self, node: Node) -> None:
        new = node.with_children(self.basis.rewritten)
        if self.algebra.expand(new) != self.algebra.expand(node):
            self.cite("congruence", node, new)

    def _rewrite_multiple(self, node: Node, rewrite: Rewrite) -> None:
        """Apply an equation for c AB to c vec(AB), since it does not apply to vec(AB) alone."""
        if not (rewrite.scalars and rewrite.word):
            return
        scale = b.mul(self.algebra.trees(rewrite.scalars))
        for place, child in enumerate(node.children):
            words = [word for _, word in self.algebra.expand(child)]
            if any(True for word in words for _ in occurrences(rewrite.word, word)):
                args = *node.args[:place], scale * child, *node.args[place + 1 :]
                self._rewrite_arguments(Node(node.op, *args))

    def _rewrite_trace(self, word: Word, node: Node, fresh: list[Rewrite]) -> None:
        closed = node.op == "trace"  # and otherwise it is a row times a column
        self.algebra.budget.spend(len(fresh) // 4)
        for variant in dict.fromkeys([word, self.algebra.reverse(word)]):
            places: list[int] = []
            for rewrite in fresh:
                length = len(rewrite.word)
                if 0 < length <= len(word) and rewrite.word[0] in variant:
                    text = variant + variant[: length - 1] if closed else variant
                    for place in occurrences(rewrite.word, text):
                        if self._every_match or not places:
                            self._rewrite_in_trace(rewrite, variant, place, closed)
                        places.append(place)
                if not closed:
                    self._close_outer_product(rewrite, variant)
            if places:
                start = min(places) if closed else 0
                self._reduce_in_trace(variant[start:] + variant[:start], closed)

    def _rewrite_in_trace(self, rewrite: Rewrite, word: Word, place: int, closed: bool) -> None:
        word = word[place:] + word[:place] if closed else word
        before, after = ((), word) if closed else (word[:place], word[place:])
        shape = self.algebra.word_tree(word).shape
        multiple = word_poly(before), rewrite.fact, word_poly(after[len(rewrite.word) :])
        fact = combined(self.algebra, shape, multiple)
        self.basis.add(traced(self.algebra, fact) if closed else fact)

    def _reduce_in_trace(self, word: Word, closed: bool) -> None:
        """Reduce the word in a trace fully, and not by one step in each round."""
        algebra = self.algebra
        head, tail = (word, ()) if closed else (word[:-1], word[-1:])
        _, taken = self.basis.reduce(word_poly(head))
        if len(taken) > 1:
            fact = combined(algebra, algebra.word_tree(head).shape, *taken)
            closing = ONE_POLY, fact, word_poly(tail)
            self.basis.add(traced(algebra, fact) if closed else combined(algebra, SCALAR, closing))

    def _close_outer_product(self, rewrite: Rewrite, word: Word) -> None:
        """Multiply an equation for u v' by x, where v'x is a scalar in play."""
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
            self.cite("zero_by_norm", self.algebra.word_tree(word[len(word) // 2 :]))

    def _swap_inverse_pair(self, rewrite: Rewrite) -> None:
        """Conclude BA = I from AB = I for square matrices, which completion cannot do."""
        algebra, poly, shape = self.algebra, rewrite.fact.poly, rewrite.fact.shape
        letters = algebra.trees(rewrite.word)
        cut = next(i for i, letter in enumerate(letters, 1) if letter.cols == shape[0])
        # Write the equation as (L + shift I) Z = scale I, where L starts the leading word.
        prefix = rewrite.word[:cut]
        Z = {(s, word[cut:]): x for (s, word), x in poly.items() if word[:cut] == prefix}
        others = {monomial: x for monomial, x in poly.items() if monomial[1][:cut] != prefix}
        lead = algebra.lead(Z)
        shift = others.get(lead, 0) / Z[lead] if lead[1] else 0
        constant = scaled(add_into(others, Z, -shift) if shift else others, -1)
        if not constant or any(word for _, word in constant):
            return
        scale = algebra.tree(constant)
        if self.canceller.inverses(scale):
            left = word_poly(prefix) | (scaled(ONE_POLY, shift) if shift else {})
            right = b.inverse(scale) * algebra.tree(Z, shape)
            self.cite("one_sided_inverse", algebra.tree(left, shape), right)
