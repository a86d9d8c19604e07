"""Multiply a tree out into a polynomial, so that equal polynomials mean equal matrices.

A monomial is a product of commuting scalars and one word of matrices. The empty word is the
identity. Whatever cannot be multiplied out, such as an inverse, becomes a letter of its own
that is known only by its arguments.
"""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, reduce
from itertools import product
from typing import Any, NamedTuple

from verify.language import build as b
from verify.language.node import OPERATORS, Arguments, Linearity, Node, Transpose
from verify.language.operators.layout import block_sizes
from verify.language.sizes import ONE, SCALAR, ZERO, Shape, Size
from verify.proof.checker.rule import Rejected

MAX_WORK = 20_000_000
Word = tuple[int, ...]
Monomial = tuple[Word, Word]  # the scalars, sorted, and the word
Polynomial = dict[Monomial, Fraction | int]
UNIT: Polynomial = {((), ()): 1}


class Argument(NamedTuple):
    shape: Shape
    terms: frozenset[tuple[Monomial, Fraction | int]]


class Letter(NamedTuple):
    op: str
    args: tuple[Any, ...]
    shape: Shape = SCALAR
    transposed: bool = False


def total(polynomials: Iterable[Polynomial]) -> Polynomial:
    result: Polynomial = {}
    for polynomial in polynomials:
        for monomial, value in polynomial.items():
            result[monomial] = result.get(monomial, 0) + value
    return {monomial: value for monomial, value in result.items() if value}


class Expansion:
    """`unopened` subtrees are not multiplied out. That can only make fewer things equal."""

    def __init__(self, unopened: Iterable[Node] = ()) -> None:
        self._unopened = set(unopened)
        self._letters: list[Letter] = []
        self._numbers: dict[Letter, int] = {}
        self._work = 0
        self.expand = cache(self._expand)
        self._flip = cache(self._transposed_letter)

    def _expand(self, node: Node) -> Polynomial:
        if node in self._unopened or node.operator.arguments is Arguments.BOUND:
            return self._single(Letter("tree", (node,), node.shape))
        parts = [self.expand(child) for child in node.children]
        multilinear = node.operator.linearity is Linearity.EACH
        match node.form:
            case "number", value:
                return total([{((), ()): value.numerator if value.denominator == 1 else value}])
            case "size", size:
                return self._size(size)
            case "zeros", _, _:
                return {}
            case "identity", _:
                return UNIT
            case "slot" | "ones" | "unit" | "any_unit", *_ if node.is_scalar:
                return UNIT
            case "slot", _, _, _ if node.is_square:
                return UNIT
            case "ones", rows, cols if cols != ONE:
                return self.expand(b.ones(rows) * b.ones(cols).T)
            case "add", *_:
                return total(parts)
            case op, *_ if op == "mul" or (multilinear and node.is_scalar):
                return reduce(self.multiply, parts)
            case "power", _, exponent if exponent.constant in range(1001):
                return reduce(self.multiply, parts * exponent.constant, UNIT)
            case "inverse", _ if parts[0].keys() == UNIT.keys():
                return {((), ()): 1 / Fraction(parts[0][(), ()])}
            case "transpose", _:
                return self.transpose(parts[0])
            case "trace", matrix:
                return self.trace(parts[0], matrix.rows)
            case "block", *_:
                rows, cols = map(_slots, block_sizes(node))
                places = zip(product(rows, cols), node.children, strict=True)
                return total(self.expand(row * part * col.T) for (row, col), part in places)
            case _ if multilinear:
                choices = product(*(part.items() for part in parts))
                return total(self._multilinear(node, choice) for choice in choices)
        args = (_argument(a.shape, self.expand(a)) if isinstance(a, Node) else a for a in node.args)
        return self._single(Letter(node.op, tuple(args), node.shape))

    def multiply(self, left: Polynomial, right: Polynomial) -> Polynomial:
        self._spend(len(left) * len(right))
        result: Polynomial = {}
        for ((s, v), x), ((t, w), y) in product(left.items(), right.items()):
            if joined := self._join(v, w):
                monomial = tuple(sorted(s + t + joined[0])), joined[1]
                result[monomial] = result.get(monomial, 0) + x * y
        return total([result])

    def transpose(self, polynomial: Polynomial) -> Polynomial:
        return {(s, self._reverse(word)): value for (s, word), value in polynomial.items()}

    def trace(self, polynomial: Polynomial, size: Size) -> Polynomial:
        return total(
            self.multiply({(scalars, ()): value}, self._trace(word, size))
            for (scalars, word), value in polynomial.items()
        )

    def _join(self, left: Word, right: Word) -> Monomial | None:
        """The product of two words, or None if it is zero."""
        while left and right:
            first, second = self._letters[left[-1]], self._letters[right[0]]
            if not (first.op == second.op == "slot" and first.transposed > second.transposed):
                break
            (_, start, width), (_, other_start, other_width) = first.args, second.args
            if start.at_least(other_start + other_width) or other_start.at_least(start + width):
                return None
            if first.args != second.args:
                break
            left, right = left[:-1], right[1:]
        if not (left and right):
            return (), left + right
        self._spend(len(left + right) // 8)
        scalars, word, piece = [], list[int](), list[int]()
        for letter in left + right:
            piece.append(letter)
            if self._letters[letter].shape[1] == ONE:
                if self._letters[piece[0]].shape[0] == ONE:  # a row times a column
                    scalars.append(self._trace_letter([tuple(piece)]))
                else:
                    word += piece
                piece = []
        return tuple(scalars), tuple(word + piece)

    def _trace(self, word: Word, size: Size) -> Polynomial:
        if not word:
            return self._size(size)
        # Rotating first lets a row meet its column, and two slots meet.
        cuts = [i for i, letter in enumerate(word) if self._letters[letter].shape[0] == ONE]
        cut = cuts[0] if cuts else len(word) - 1
        joined = self._join(word[cut:], word[:cut])
        if joined is None:
            return {}
        scalars, rest = joined
        if len(rest) < len(word):
            inner = self._letters[word[cut]].shape[0]
            return self.multiply({(scalars, ()): 1}, self._trace(rest, inner))
        self._spend(len(word) ** 2 // 8)
        return {((self._trace_letter(word[i:] + word[:i] for i in range(len(word))),), ()): 1}

    def _trace_letter(self, rotations: Iterable[Word]) -> int:
        least = min(min(word, self._reverse(word)) for word in rotations)
        return self._number(Letter("trace", least))

    def _multilinear(self, node: Node, choice: tuple[tuple[Monomial, Any], ...]) -> Polynomial:
        scale, args = UNIT, list[Argument]()
        for child, ((scalars, word), value) in zip(node.children, choice, strict=True):
            scale = self.multiply(scale, {(scalars, ()): value})
            inner = self._letters[word[0]] if len(word) == 1 else Letter("", ())
            undone = {node.op, inner.op} == {"vec", "unvec"} and not inner.transposed
            if undone and inner.args[0].shape == node.shape:
                return self.multiply(scale, dict(inner.args[0].terms))
            if node.op == inner.op == "hadamard":
                args += inner.args
            else:
                args.append(_argument(child.shape, {((), word): 1}))
        return self.multiply(scale, self._single(Letter(node.op, tuple(args), node.shape)))

    def _size(self, size: Size) -> Polynomial:
        return {
            (tuple(sorted(self._number(Letter("size", (name,))) for name in names)), ()): count
            for names, count in size.terms
        }

    def _single(self, letter: Letter) -> Polynomial:
        number = (self._number(letter),)
        return {(number, ()) if letter.shape == SCALAR else ((), number): 1}

    def _number(self, letter: Letter) -> int:
        key = letter
        if letter.op != "tree" and OPERATORS[letter.op].commutative:
            key = letter._replace(args=(frozenset(Counter(letter.args).items()),))
        if key not in self._numbers:
            self._numbers[key] = len(self._letters)
            self._letters.append(letter)
        return self._numbers[key]

    def _reverse(self, word: Word) -> Word:
        return tuple(map(self._flip, reversed(word)))

    def _transposed_letter(self, number: int) -> int:
        op, args, shape, transposed = self._letters[number]
        rule = Transpose.OUTSIDE if op == "tree" else OPERATORS[op].transpose
        if rule is Transpose.SYMMETRIC:
            return number
        if rule is Transpose.OUTSIDE:
            return self._number(Letter(op, args, shape[::-1], not transposed))
        turned = (
            _argument(a.shape[::-1], self.transpose(dict(a.terms))) if type(a) is Argument else a
            for a in args
        )
        return self._number(Letter(op, tuple(turned), shape[::-1]))

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise Rejected("the certificate is too large to check")


def _argument(shape: Shape, polynomial: Polynomial) -> Argument:
    return Argument(shape, frozenset(polynomial.items()))


def _slots(sizes: list[Size]) -> list[Node]:
    """The tall pieces of the identity that place each block."""
    return [b.slot(sum(sizes, ZERO), sum(sizes[:i], ZERO), size) for i, size in enumerate(sizes)]
