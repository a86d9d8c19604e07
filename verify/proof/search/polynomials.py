"""Noncommutative polynomials with an order on their monomials, and the way back to trees.

Letters are numbered. A monomial is a sorted tuple of scalar letters and a word of matrix letters.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import product
from typing import Any

from flint import fmpq

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE, SCALAR, Shape, Size
from verify.proof.search.budget import Budget

Word = tuple[int, ...]
Monomial = tuple[Word, Word]
Poly = dict[Monomial, fmpq]
Rank = tuple[int, Word, int, Word, Monomial]
ONE_POLY: Poly = {((), ()): fmpq(1)}


@dataclass(slots=True)
class Letter:
    node: Node
    weight: int
    is_row: bool  # it has one row
    is_column: bool  # it has one column
    slot: Node | None  # the slot that it is, or whose transpose it is
    trace_of: Word = ()  # the word, if it stands for a trace or for a row times a column
    transposed: int = -1  # the letter of its transpose, once that has been asked for


def add_into(target: Poly, source: Poly, factor: fmpq | int = 1) -> Poly:
    for monomial, value in source.items():
        total = target.get(monomial, 0) + factor * value
        if total:
            target[monomial] = total
        else:
            del target[monomial]
    return target


def scaled(poly: Poly, factor: fmpq | int) -> Poly:
    return {monomial: factor * value for monomial, value in poly.items()}


def minus(left: Poly, right: Poly) -> Poly:
    return add_into(dict(left), right, -1)


def word_poly(word: Word, scalars: Word = ()) -> Poly:
    return {(scalars, word): fmpq(1)}


def coefficient_of(poly: Poly, word: Word) -> Poly:
    return {(scalars, ()): value for (scalars, w), value in poly.items() if w == word}


def letters_in(poly: Poly) -> Iterator[int]:
    return iter(dict.fromkeys(letter for scalars, word in poly for letter in scalars + word))


def occurrences(part: Word, word: Word) -> Iterator[int]:
    """The places in the word at which the part starts."""
    return (i for i in range(len(word) - len(part) + 1) if word[i : i + len(part)] == part)


def divides(part: Word, scalars: Word) -> bool:
    remaining = iter(scalars)  # both are sorted
    return all(letter in remaining for letter in part)


def without(scalars: Word, part: Word) -> Word:
    """The scalar letters, less one copy of each letter of the part that they have."""
    if not part:
        return scalars
    rest = list(scalars)
    for letter in part:
        if letter in rest:
            rest.remove(letter)
    return tuple(rest)


def common_scalars(poly: Poly) -> Word:
    """The scalar letters that divide every term."""
    return reduce(lambda s, t: without(s, without(s, t)), (scalars for scalars, _ in poly))


def without_factor(poly: Poly, factor: Word) -> Poly:
    """The polynomial divided by scalar letters that every term has."""
    return {(without(scalars, factor), word): value for (scalars, word), value in poly.items()}


def untransposed(letter: Node) -> Node:
    return letter.args[0] if letter.op == "transpose" else letter


class Ring:
    """The arithmetic. `Algebra` adds the letters that trees call for."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.letters: list[Letter] = []
        self._traces: dict[Word, int] = {}
        self._ranks: dict[Monomial, Rank] = {}

    def new_letter(self, node: Node, weight: int, trace_of: Word = ()) -> int:
        bare = untransposed(node)
        slot = bare if bare.op == "slot" else None
        vector = node.rows == ONE, node.cols == ONE
        self.letters.append(Letter(node, weight, *vector, slot, trace_of))
        return len(self.letters) - 1

    def transposed_letter(self, letter: int) -> int:
        raise NotImplementedError

    def weight(self, word: Word) -> int:
        return sum([self.letters[letter].weight for letter in word])

    def rank(self, monomial: Monomial) -> Rank:
        """Words decide first and scalars second, each by weight and then by letters."""
        rank = self._ranks.get(monomial)
        if rank is None:
            scalars, word = monomial
            rank = self.weight(word), word, self.weight(scalars), scalars[::-1], monomial
            self._ranks[monomial] = rank
        return rank

    def lead(self, poly: Poly) -> Monomial:
        return max(poly, key=self.rank)

    def multiply(self, *factors: Poly) -> Poly:
        return reduce(self._multiply, factors)

    def _multiply(self, left: Poly, right: Poly) -> Poly:
        self.budget.spend(len(left) * len(right))
        if right == ONE_POLY or left == ONE_POLY:
            return dict(left if right == ONE_POLY else right)
        result: Poly = {}
        for (s, v), x in left.items():
            for (t, w), y in right.items():
                joined = self.join(v, w) if v and w else ((), v or w)
                if joined is None:
                    continue
                scalars = s + t + joined[0]
                monomial = tuple(sorted(scalars)) if len(scalars) > 1 else scalars, joined[1]
                known = result.get(monomial)
                if known is None:
                    result[monomial] = x * y
                elif total := known + x * y:
                    result[monomial] = total
                else:
                    del result[monomial]
        return result

    def join(self, left: Word, right: Word) -> Monomial | None:
        """The product of two nonempty words. A row that meets a column becomes a scalar."""
        letters = self.letters
        last, first = letters[left[-1]], letters[right[0]]
        if last.slot and first.slot is first.node and last.slot is not last.node:
            if last.slot is first.slot:
                left, right = left[:-1], right[1:]
                return self.join(left, right) if left and right else ((), left or right)
            if _disjoint(last.slot, first.node):
                return None
        self.budget.spend((len(left) + len(right)) // 16)
        start = len(left) - 1
        while start >= 0 and not letters[left[start]].is_row:
            start -= 1
        if start < 0 or last.is_column:
            return (), left + right
        for stop, letter in enumerate(right, 1):
            if letters[letter].is_column:
                scalar = self._trace_letter([left[start:] + right[:stop]])
                return (scalar,), left[:start] + right[stop:]
        return (), left + right

    def reverse(self, word: Word) -> Word:
        return tuple([self.transposed_letter(letter) for letter in reversed(word)])

    def transpose(self, poly: Poly) -> Poly:
        return {(scalars, self.reverse(word)): value for (scalars, word), value in poly.items()}

    def size(self, size: Size) -> Poly:
        raise NotImplementedError

    def trace(self, poly: Poly, size: Size) -> Poly:
        result: Poly = {}
        for (scalars, word), value in poly.items():
            add_into(result, self._multiply({(scalars, ()): value}, self._trace(word, size)))
        return result

    def _trace(self, word: Word, size: Size) -> Poly:
        if not word:
            return self.size(size)
        if cut := self.row_start(word) or len(word) - 1:
            joined = self.join(word[cut:], word[:cut])
            if joined is None:
                return {}
            if len(joined[1]) < len(word):
                rest = self._trace(joined[1], self.letters[word[cut]].node.rows)
                return self._multiply(word_poly((), joined[0]), rest)
        self.budget.spend(len(word) ** 2 // 64)
        return word_poly((), (self._trace_letter(list(rotations(word))),))

    def row_start(self, word: Word) -> int:
        """Where the row starts in a word that is a column times a row; otherwise 0."""
        return next((i for i, letter in enumerate(word) if self.letters[letter].is_row), 0)

    def _trace_letter(self, variants: list[Word]) -> int:
        letter = self._traces.get(variants[0])
        if letter is None:
            variants += [self.reverse(word) for word in variants]
            word = min(variants)
            product = self.word_tree(word)
            node = product if product.is_scalar else b.trace(product)
            letter = self.new_letter(node, 1 + self.weight(word), word)
            self._traces.update(dict.fromkeys(variants, letter))
        return letter

    def trees(self, word: Iterable[int]) -> list[Node]:
        return [self.letters[letter].node for letter in word]

    def word_tree(self, word: Word, size: Size = ONE) -> Node:
        """`size` is that of the identity that an empty word stands for."""
        return b.mul(self.trees(word)) if word or size == ONE else b.identity(size)

    def term_tree(self, monomial: Monomial, value: fmpq, size: Size = ONE) -> Node:
        scalars, word = monomial
        factors = [] if value == 1 else [_number(int(value.p), int(value.q))]
        factors += self.trees(scalars + word)
        return b.mul(factors if word or size == ONE else [*factors, b.identity(size)])

    def number_tree(self, value: fmpq) -> Node:
        return self.term_tree(((), ()), value)

    def tree(self, poly: Mapping[Monomial, fmpq], shape: Shape | None = None) -> Node:
        if shape is None:
            shape = next((self.word_tree(word).shape for _, word in poly if word), SCALAR)
        terms = [self.term_tree(m, poly[m], shape[0]) for m in sorted(poly, key=self.rank)]
        return b.add(terms) if terms else b.zeros(*shape)


@lru_cache(maxsize=1024)
def _number(numerator: int, denominator: int) -> Node:
    return b.number(Fraction(numerator, denominator))


def rotations(word: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    return (word[i:] + word[:i] for i in range(len(word)))


def _disjoint(first: Node, second: Node) -> bool:
    return any(
        a.args[1].at_least(c.args[1] + c.args[2]) for a, c in product((first, second), repeat=2)
    )
