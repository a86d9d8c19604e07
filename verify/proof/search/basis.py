"""A noncommutative Groebner basis, completed a little at a time, with every step recorded."""

from bisect import insort
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE, SCALAR, Shape
from verify.proof.search.algebra import Algebra, has_few_entries
from verify.proof.search.facts import (
    Fact,
    Multiple,
    combined,
    once,
    summed,
    total,
    traced,
    transposed,
)
from verify.proof.search.polynomials import (
    ONE_POLY,
    Monomial,
    Poly,
    Word,
    divides,
    occurrences,
    scaled,
    without,
    word_poly,
)


class Contradiction(Exception):
    """The hypotheses give 1 = 0."""


@dataclass(eq=False, slots=True)
class Rewrite:
    """An equation, read as a replacement for its leading monomial."""

    fact: Fact
    scalars: Word
    word: Word
    active: bool = True


class Basis:
    """`simplify` may cancel a factor that is known not to be zero from a new equation."""

    def __init__(self, algebra: Algebra, simplify: Callable[[Fact], Fact]) -> None:
        self.algebra, self.simplify = algebra, simplify
        self.rewrites: list[Rewrite] = []  # in order of arrival, the retired ones too
        self._by_lead: dict[Word, list[Rewrite]] = {}  # its word, or else its largest scalar
        self._prefixes: set[Word] = set()
        self._arrivals = count()
        self._waiting: list[tuple[int, int, Fact]] = []
        self._overlaps: list[tuple[int, int, Monomial, Rewrite, int, Rewrite, int]] = []
        self._overlapped = 0
        self._normal_forms: dict[Node, Poly] = {}  # these two hold until the next rewrite arrives
        self._irreducible: set[Monomial] = set()
        self._interreducing = False

    @property
    def version(self) -> int:
        return len(self.rewrites)

    def active(self, since: int = 0) -> list[Rewrite]:
        return [rewrite for rewrite in self.rewrites[since:] if rewrite.active]

    def add(self, fact: Fact) -> None:
        if fact.poly:
            weight = max(self.algebra.weight(scalars + word) for scalars, word in fact.poly)
            heappush(self._waiting, (weight, next(self._arrivals), fact))

    def interreduce(self) -> None:
        """Turn the equations that were added into rewrites, lightest first."""
        if self._interreducing:  # `simplify` may add equations of its own
            return
        self._interreducing = True
        try:
            while self._waiting:
                fact = self.reduced(heappop(self._waiting)[2])
                if fact.poly:
                    self._insert(fact)
        finally:
            self._interreducing = False

    def reduce(self, poly: Poly) -> tuple[Poly, list[Multiple]]:
        """The remainder, and the multiples of known equations that were taken away."""
        algebra, rest, taken = self.algebra, dict(poly), list[Multiple]()
        remainder: Poly = {}
        queue = sorted(map(algebra.rank, rest))
        algebra.budget.spend(len(queue))
        while queue:
            monomial = queue.pop()[-1]
            value = rest.pop(monomial, None)
            if not value:
                continue
            found = None if monomial in self._irreducible else self.divisor(monomial)
            if found is None:
                self._irreducible.add(monomial)
                if value := remainder.pop(monomial, 0) + value:
                    remainder[monomial] = value
                continue
            left, fact, right = self._multiple(monomial, *found)
            left = scaled(left, value)
            taken.append((left, fact, right))
            for smaller, part in algebra.multiply(left, fact.poly, right).items():
                if smaller in rest:
                    rest[smaller] -= part
                elif smaller != monomial:
                    rest[smaller] = -part
                    insort(queue, algebra.rank(smaller))
        return remainder, taken

    def remainder(self, poly: Poly) -> Poly:
        return self.reduce(poly)[0]

    def zero(self, poly: Poly, shape: Shape) -> Fact | None:
        """The fact that the polynomial is zero, if rewriting alone shows it."""
        self.interreduce()
        remainder, taken = self.reduce(poly)
        return None if remainder else total(poly, shape, taken)

    def normal_form(self, node: Node) -> Poly:
        """The remainder of the node. The result is shared: copy it before changing it."""
        if node not in self._normal_forms:
            self._normal_forms[node] = self.remainder(self.algebra.expand(node))
        return self._normal_forms[node]

    def rewritten(self, node: Node) -> Node:
        """The node, rewritten as far as the known equations allow."""
        return self.algebra.tree(self.normal_form(node), node.shape)

    def reduced(self, fact: Fact) -> Fact:
        remainder, taken = self.reduce(fact.poly)
        if not taken:
            return fact
        return summed(remainder, fact.shape, [once(fact), *negated(taken)] if remainder else [])

    def divisor(self, monomial: Monomial) -> tuple[Rewrite, int] | None:
        scalars, word = monomial
        self.algebra.budget.spend(len(word) // 8)
        for start in range(len(word)):
            stop = start + 1
            while stop <= len(word) and (part := word[start:stop]) in self._prefixes:
                if rewrite := self._first_dividing(part, scalars):
                    return rewrite, start
                stop += 1
        for letter in scalars:
            if rewrite := self._first_dividing((letter,), scalars):
                return rewrite, len(word)
        return None

    def _first_dividing(self, lead: Word, scalars: Word) -> Rewrite | None:
        candidates = self._by_lead.get(lead)
        if candidates:
            self.algebra.budget.spend(len(candidates) // 4)
            for rewrite in candidates:
                if divides(rewrite.scalars, scalars):
                    return rewrite
        return None

    def _multiple(self, monomial: Monomial, rewrite: Rewrite, position: int) -> Multiple:
        """The multiple of the rewrite whose leading term is the monomial."""
        scalars, word = monomial
        left = word_poly(word[:position], without(scalars, rewrite.scalars))
        return left, rewrite.fact, word_poly(word[position + len(rewrite.word) :])

    def _insert(self, fact: Fact) -> None:
        algebra = self.algebra
        if fact.shape != SCALAR and not any(word for _, word in fact.poly):
            return self.add(traced(algebra, fact))
        if entries := self._entries(fact):
            for entry in entries:
                self.add(entry)
            return None
        if (simpler := self.simplify(fact)) is not fact:
            fact = self.reduced(simpler)
            if not fact.poly or (fact.shape != SCALAR and not algebra.lead(fact.poly)[1]):
                return self.add(fact)
        scalars, word = lead = algebra.lead(fact.poly)
        if not scalars and not word:
            raise Contradiction
        if fact.poly[lead] != 1:
            fact = combined(algebra, fact.shape, once(fact, scaled(ONE_POLY, 1 / fact.poly[lead])))
        key = word[0] if word else scalars[-1]
        algebra.budget.spend(len(self.rewrites) // 16)
        for old in self.rewrites:
            if old.active and key in (old.word if word else old.scalars):
                self._retire_if_divided(old, scalars, word)
        rewrite = Rewrite(fact, scalars, word)
        self.rewrites.append(rewrite)
        self._normal_forms, self._irreducible = {}, set()
        self._by_lead.setdefault(word or scalars[-1:], []).append(rewrite)
        self._prefixes.update(word[:stop] for stop in range(1, len(word) + 1))
        if word:
            self.add(transposed(algebra, fact))

    def _entries(self, fact: Fact) -> list[Fact]:
        """Split an equation between explicit matrices into one for each entry."""
        algebra = self.algebra
        letters = (algebra.letters[letter] for _, word in fact.poly for letter in word)
        explicit = all(letter.slot and letter.slot.cols == ONE for letter in letters)
        if not (explicit and algebra.lead(fact.poly)[0] and has_few_entries(b.zeros(*fact.shape))):
            return []
        rows, cols = ([algebra.expand(b.slot(n, i)) for i in range(n.at({}))] for n in fact.shape)
        return [
            combined(algebra, SCALAR, (algebra.transpose(e), fact, f)) for e in rows for f in cols
        ]

    def _retire_if_divided(self, old: Rewrite, scalars: Word, word: Word) -> None:
        if divides(scalars, old.scalars) and any(True for _ in occurrences(word, old.word)):
            old.active = False
            self._by_lead[old.word or old.scalars[-1:]].remove(old)
            self.add(old.fact)

    def complete(self, steps: int) -> bool:
        """Resolve up to `steps` overlaps of leading monomials. False if there were none left."""
        resolved = 0
        while resolved < steps:
            self._queue_overlaps()
            if not self._overlaps:
                break
            _, _, monomial, first, i, second, j = heappop(self._overlaps)
            if first.active and second.active:
                resolved += 1
                both = [self._multiple(monomial, first, i)]
                both += negated([self._multiple(monomial, second, j)])
                self.add(combined(self.algebra, self._shape(monomial[1]), *both))
                self.interreduce()
        return resolved > 0

    def _shape(self, word: Word) -> Shape:
        ends = self.algebra.trees(word[:1] + word[-1:])
        return (ends[0].rows, ends[-1].cols) if word else (ONE, ONE)

    def _queue_overlaps(self) -> None:
        for index in range(self._overlapped, len(self.rewrites)):
            new = self.rewrites[index]
            if not new.active:
                continue
            self.algebra.budget.spend(index // 4)
            for old in self.rewrites[: index + 1]:
                if old.active:
                    self._queue(new, old)
                    if old is not new:
                        self._queue(old, new)
        self._overlapped = len(self.rewrites)

    def _queue(self, first: Rewrite, second: Rewrite) -> None:
        self.algebra.budget.spend(len(first.word) // 8)
        for word, position in _overlaps(first, second):
            self.algebra.budget.spend(1)
            scalars = tuple(sorted(first.scalars + without(second.scalars, first.scalars)))
            weight = self.algebra.weight(scalars + word)
            entry = weight, next(self._arrivals), (scalars, word), first, 0, second, position
            heappush(self._overlaps, entry)


def _overlaps(first: Rewrite, second: Rewrite) -> Iterator[tuple[Word, int]]:
    """Each word that starts with the first lead and has the second in it, and where it has it."""
    if not second.word:
        ordered = first.word or first.scalars > second.scalars
        if ordered and not set(first.scalars).isdisjoint(second.scalars):
            yield first.word, len(first.word)
    elif second.word[0] in first.word:
        for position in range(first is second, len(first.word)):
            shared = first.word[position : position + len(second.word)]
            if second.word[: len(shared)] == shared:
                yield first.word + second.word[len(shared) :], position


def negated(multiples: list[Multiple]) -> list[Multiple]:
    return [(scaled(left, -1), fact, right) for left, fact, right in multiples]
