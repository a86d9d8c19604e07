"""From trees to polynomials. The checker has its own, separate version of this step."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cache, reduce
from itertools import accumulate, product

from flint import fmpq

from verify.language import build as b
from verify.language.node import Arguments, Linearity, Node, Transpose
from verify.language.operators.layout import block_sizes
from verify.language.sizes import ONE, ZERO, Size
from verify.proof.checker.axioms.entries import MAX_ENTRIES
from verify.proof.search.budget import Budget
from verify.proof.search.polynomials import (
    ONE_POLY,
    Poly,
    Ring,
    Word,
    add_into,
    letters_in,
    word_poly,
)

MAX_WRITTEN_OUT_POWER = 1000


class Algebra(Ring):
    """A letter outweighs its arguments, so rewriting reductions towards simpler terms.

    `weights` gives symbols that should be eliminated a weight above that of their definitions.
    `by_entries` does so for each matrix of a small fixed size, which its entries then replace.
    `light_inverses` exempts inverses, so that rewriting reductions towards them.
    `unopened` terms are letters as they stand, and are not multiplied out.
    """

    def __init__(
        self,
        budget: Budget,
        weights: Mapping[Node, int] | None = None,
        light_inverses: bool = False,
        unopened: Collection[Node] = (),
        by_entries: bool = False,
    ) -> None:
        super().__init__(budget)
        self.weights, self.light_inverses, self.unopened = weights or {}, light_inverses, unopened
        self.by_entries = by_entries
        self._numbers: dict[Hashable, int] = {}
        self._expanded: dict[Node, Poly] = {}
        self.normalise = cache(self._normalise)

    def expand(self, node: Node) -> Poly:
        """The result is shared: copy it before changing it."""
        poly = self._expanded.get(node)
        if poly is None:
            self.budget.spend(1)
            poly = self._expanded[node] = self._expand(node)
        return poly

    def is_opaque(self, node: Node) -> bool:
        """Whether the node is a letter whose arguments are never rewritten."""
        return node in self.unopened or node.operator.arguments is Arguments.BOUND

    def _expand(self, node: Node) -> Poly:
        op, args = node.op, node.args
        if self.is_opaque(node):
            return self._letter(node, node, 4)
        parts = [self.expand(child) for child in node.children]
        if op == "mul" or (is_multilinear(node) and node.is_scalar):
            return self.multiply(*parts)
        if op == "add":
            return reduce(add_into, parts, {})
        if op == "transpose":
            return self.transpose(parts[0])
        if op == "number":
            return {((), ()): fmpq(args[0].numerator, args[0].denominator)} if args[0] else {}
        if op == "size":
            return self.size(args[0])
        if op == "zeros":
            return {}
        if op in ("identity", "slot", "unit", "any_unit") and node.is_square:
            return ONE_POLY
        if op == "ones" and (node.is_scalar or node.cols != ONE):
            outer = b.ones(node.rows) * b.ones(node.cols).T
            return ONE_POLY if node.is_scalar else self.expand(outer)
        if op == "trace":
            return self.trace(parts[0], args[0].rows)
        if op == "power" and args[1].constant in range(MAX_WRITTEN_OUT_POWER + 1):
            return self.multiply(ONE_POLY, *parts * args[1].constant)
        if op == "inverse" and list(parts[0]) == list(ONE_POLY):
            return {((), ()): 1 / parts[0][(), ()]}
        if op == "block":
            places = zip(product(*block_slots(node)), node.children, strict=True)
            return self.expand(b.add(b.mul([row, part, col.T]) for (row, col), part in places))
        if is_multilinear(node):
            return self._distribute(node, parts)
        return self._by_arguments(node, parts)

    def _by_arguments(self, node: Node, parts: list[Poly]) -> Poly:
        """A letter that is known by its arguments. Its tree has them multiplied out."""
        normal = node.with_children(lambda child: self.tree(self.expand(child), child.shape))
        for child, part in zip(normal.children, parts, strict=True):
            self._expanded.setdefault(child, part)
        inner = [self.weight(scalars + word) for part in parts for scalars, word in part]
        weight = 1 + max(inner, default=1)
        if node.op in ("slot", "ones", "unit", "any_unit"):
            weight = 1
        elif node.op == "inverse" and self.light_inverses:
            weight = 2
        elif node.op == "inverse" and is_multilinear(normal.args[0]):  # above those of its parts
            weight *= 2
        elif node.op == "det":  # above the product of the determinants of its parts
            weight *= weight
        elif node.op == "expm":  # above the product of the exponentials of its terms
            weight = max(weight, len(inner) * (weight + len(inner)))
        elif node.op == "expect":  # above the same with a factor taken out
            weight *= 2
        elif node.op == "path" and inner:  # above its solution, and a derivative above its law
            weight = 60 * 8 ** min(node.args[1], 9) * (4 if node.args[4] else 1)
        # As written, a tree keeps structure that shows its sign, such as being a square.
        return self._letter(normal, node, self.weights.get(node, weight + (not node.is_scalar)))

    def _distribute(self, node: Node, parts: list[Poly]) -> Poly:
        result: Poly = {}
        for choice in product(*(part.items() for part in parts)):
            words = [word for (_, word), _ in choice]
            factors: list[Poly] = [{(scalars, ()): value} for (scalars, _), value in choice]
            add_into(result, self.multiply(*factors, self._of_words(node, words)))
        return result

    def _of_words(self, node: Node, words: list[Word]) -> Poly:
        if node.op == "hadamard":
            words = sorted(factor for word in words for factor in self.hadamard_factors(word))
            normal = reduce(b.hadamard, [self.word_tree(word, node.rows) for word in words])
        else:
            queue = iter(words)
            normal = node.with_children(lambda child: self.word_tree(next(queue), child.rows))
        inner = normal.children[0]
        undone = {node.op, inner.op} == {"vec", "unvec"} and inner not in self.unopened
        if undone and inner.args[0].shape == node.shape:
            return self.expand(inner.args[0])
        return self._letter(normal, normal, 2 + sum(map(self.weight, words)))

    def hadamard_factors(self, word: Word) -> list[Word]:
        node = self.word_tree(word)
        if node.op != "hadamard" or node in self.unopened:
            return [word]
        words = [next(iter(self.expand(child)))[1] for child in node.children]
        return [factor for part in words for factor in self.hadamard_factors(part)]

    def _letter(self, key: Node, node: Node, weight: int) -> Poly:
        if key not in self._numbers:
            if self.by_entries and node.op != "slot" and has_few_entries(node):
                weight += 2
            self._numbers[key] = self.new_letter(node, weight)
        letter = (self._numbers[key],)
        return word_poly((), letter) if node.is_scalar else word_poly(letter)

    def transposed_letter(self, letter: int) -> int:
        entry = self.letters[letter]
        if entry.transposed < 0:
            node = entry.node
            rule = Transpose.OUTSIDE if node in self.unopened else node.operator.transpose
            if rule is Transpose.SYMMETRIC:
                entry.transposed = letter
            elif rule is Transpose.INSIDE:
                ((_, (entry.transposed,)),) = self.expand(node.with_children(transpose_of))
            else:
                entry.transposed = self.new_letter(node.T, entry.weight)
            self.letters[entry.transposed].transposed = letter
        return entry.transposed

    def size(self, size: Size) -> Poly:
        result: Poly = {}
        for names, count in size.terms:
            factors = [self._letter(node, node, 1) for node in map(b.size, names)]
            add_into(result, self.multiply(ONE_POLY, *factors), count)
        return result

    def factors(self, node: Node) -> tuple[Node, list[Node]] | None:
        """If the node multiplies out to one term: its scalar part, and its matrix letters."""
        match list(self.expand(node).items()):
            case [((scalars, word), value)]:
                return self.term_tree((scalars, ()), value), self.trees(word)
        return None

    def terms(self, node: Node) -> list[tuple[Node, list[Node]]]:
        """For each word of the node, multiplied out: its coefficient, and its letters."""
        by_word: dict[Word, Poly] = {}
        for (scalars, word), value in self.expand(node).items():
            by_word.setdefault(word, {})[scalars, ()] = value
        return [(self.tree(by_word[word]), self.trees(word)) for word in sorted(by_word)]

    def letters_of(self, node: Node) -> list[Node]:
        """The letters that the node has, once it is multiplied out."""
        return self.trees(letters_in(self.expand(node)))

    def _normalise(self, node: Node) -> Node:
        """The node multiplied out."""
        return self.tree(self.expand(node), node.shape)


def has_few_entries(node: Node) -> bool:
    return 1 < ((node.rows * node.cols).constant or 0) <= MAX_ENTRIES


def is_multilinear(node: Node) -> bool:
    """Whether it is linear in each argument, and is no plain matrix product."""
    return node.operator.linearity is Linearity.EACH and node.op != "mul"


def is_slot(letter: Node) -> bool:
    return "slot" in (letter.op, transpose_of(letter).op)


def is_call(node: Node, function: str) -> bool:
    """Whether the node is this elementary function, of a scalar or of each entry."""
    return node.op == "each" and node.args[0] == function


def first_column(factors: Sequence[Node]) -> int | None:
    """How many factors a product takes to become a column, if it ever does."""
    return next((count for count, factor in enumerate(factors, 1) if factor.cols == ONE), None)


def transpose_of(node: Node) -> Node:
    """The transpose, with two transposes cancelled."""
    return node.args[0] if node.op == "transpose" else node.T


def block_slots(node: Node) -> list[list[Node]]:
    """The slots of a block matrix's rows, and those of its columns."""
    return [
        [b.slot(whole, start, size) for start, size in zip(starts, sizes, strict=False)]
        for whole, sizes in zip(node.shape, block_sizes(node), strict=True)
        for starts in [accumulate(sizes, initial=ZERO)]
    ]
