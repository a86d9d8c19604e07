"""The identities and lower bounds that tie each scalar letter to the others."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import pairwise, product

from flint import fmpq

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE, SCALAR
from verify.proof.search.algebra import transpose_of
from verify.proof.search.inequalities.bounds import Bounds
from verify.proof.search.polynomials import (
    ONE_POLY,
    Poly,
    common_scalars,
    minus,
    rotations,
    scaled,
    without_factor,
    word_poly,
)

NORMS = ("norm", "spectral")  # in the order of a rule's conclusions
MAX_TERMS_TO_SQUARE, MAX_FACTORS = 6, 12


class Relations:
    """Relates norms in each of their variants: the ways in which one argument is written."""

    def __init__(self, bounds: Bounds) -> None:
        self.bounds, self.prover, self.algebra = bounds, bounds.prover, bounds.algebra
        self.variants: dict[int | None, dict[Node, None]] = defaultdict(dict)
        self._related: set[Node] = set()
        self._first_with: dict[Hashable, tuple[Node, fmpq]] = {}
        self._compared: dict[int, int] = {}

    def add_variant(self, norm: Node) -> Node:
        self.variants[self.bounds.ring.letter_of(norm)].setdefault(norm)
        return norm

    def variants_of(self, letter: int) -> list[Node]:
        return list({self.bounds.ring.node(letter): None} | self.variants[letter])

    def relate(self, letter: int) -> None:
        if self._compared.get(letter) != self.prover.basis.version:
            self._compared[letter] = self.prover.basis.version
            self._rewrite(letter)
        for node in self.variants_of(letter):
            if node not in self._related:
                self._related.add(node)
                if node.op in NORMS:
                    self._relate_norm(node.op, node.args[0])
                else:
                    self._relate_scalar(letter, node)

    def follow(self, op: str, Z: Node) -> None:
        """Relate a norm that an identity has just brought in."""
        letter = self.bounds.ring.letter_of(self.add_variant(Node(op, Z)))
        if letter is not None:
            self.relate(letter)

    def equate(self, norm: Node, argument: Node) -> None:
        """Enter that the norm is that of an argument which the known equations make equal."""
        other = self.add_variant(Node(norm.op, argument))
        if self.algebra.expand(other) != self.algebra.expand(norm):
            self.bounds.use("congruence", norm, other)

    def _rewrite(self, letter: int) -> None:
        node, own = self.bounds.ring.node(letter), word_poly((), (letter,))
        if node.op in NORMS:
            self._match_earlier(node)
        elif gap := minus(own, self.prover.basis.remainder(own)):
            self.bounds.enter(self.prover.basis.zero(gap, SCALAR))

    def _match_earlier(self, norm: Node) -> None:
        """Tie the norm to the first whose argument is the same, up to a number and a transpose."""
        op, Z = norm.op, norm.args[0]
        poly = self.prover.basis.normal_form(Z)
        if not poly:
            self.equate(norm, b.number(0) * Z)
            self._scale(op, b.number(0), Z)
            return
        for own, reduced in ((Z.T, self.algebra.transpose(poly)), (Z, poly)):
            lead = reduced[self.algebra.lead(reduced)]
            key = op, own.shape, frozenset(scaled(reduced, 1 / lead).items())
            first, its_lead = self._first_with.get(key, (Z, lead))
            if first is not Z:
                ratio = self.algebra.number_tree(lead / its_lead)
                if own is not Z:
                    self.bounds.use("norm_transpose", Z, part=NORMS.index(op))
                self.equate(Node(op, own), ratio * first)
                self._scale(op, ratio, first)
            elif own is Z:
                self._first_with[key] = Z, lead

    def _scale(self, op: str, c: Node, A: Node) -> None:
        use, which = self.bounds.use, NORMS.index(op)
        negative = all(value < 0 for value in self.algebra.expand(c).values())
        for sign in (-1, 1) if negative else (1, -1):
            if use("norm_signed_multiple", sign * c, A, part=which + 2 * (sign < 0)):
                return
        use("norm_multiple", c, A, part=which)

    def _relate_norm(self, op: str, Z: Node) -> None:
        use, which = self.bounds.use, NORMS.index(op)
        poly = self.algebra.expand(Z)
        if Z.is_scalar:
            use("norm_scalar", Z, part=which)
        elif op == "spectral" and ONE in Z.shape:
            use("norm_vector", Z)
            self.follow("norm", Z)
        if op == "norm" and len(poly) <= MAX_TERMS_TO_SQUARE:
            self._square(Z)
        if op == "spectral" and Z.is_square and len(poly) > 1:
            shift = self.algebra.tree({m: x for m, x in poly.items() if not m[1]})
            rest = self.algebra.tree({m: x for m, x in poly.items() if m[1]}, Z.shape)
            if shift.op != "zeros" and use("spectral_shift", shift, rest):
                self.follow(op, rest)
        match Z.form:
            case "mul" | "power", *_:
                self._relate_product(op, Z)
            case "add", *_ if poly:
                self._take_out_common_factor(op, Z, poly)
            case "transpose", A:
                use("norm_transpose", A, part=which)
                self.follow(op, A)
            case "unvec", column, *_ if op == "norm":
                use("norm_vec", Z, part=0)
                self.equate(b.norm(b.vec(Z)), column)
                self.follow(op, column)
            case "block", _, *parts:
                use("norm_of_blocks", Z, part=which)
                start = which * len(parts)
                use("norm_of_one_block", Z, part=slice(start, start + len(parts)))
                for part in parts:
                    self.follow(op, part)
            case "identity", _ if op == "spectral":
                use("spectral_gram", Z, part=1)
            case "inverse", A:
                self.prover.cite("inverse_cancels", A)
                use("norm_product", A, Z, part=which)
                self.equate(Node(op, A * Z), b.identity(Z.rows))
                self.follow(op, b.identity(Z.rows))
            case _:  # such as |vec(A)| = |A|
                for name, *terms in self.prover.triggers.matching("equal", Node(op, Z)):
                    if Z not in terms and use(name, *terms):
                        for kind, term in product(dict.fromkeys(["norm", op]), terms):
                            self.follow(kind, term)

    def _square(self, Z: Node) -> None:
        self.bounds.use("norm_square", Z)
        if self.prover.basis.normal_form(b.trace(Z.T * Z)) == ONE_POLY:
            self.prover.cite("norm_square", Z)
            self.bounds.use("equal_by_squares", b.norm(Z), b.number(1))

    def _take_out_common_factor(self, op: str, Z: Node, poly: Poly) -> None:
        common = common_scalars(poly)
        if common:
            rest = without_factor(poly, common)
            A = self.algebra.tree(rest, Z.shape)
            self._scale(op, b.mul(self.algebra.trees(common)), A)
            self.follow(op, A)

    def _relate_product(self, op: str, Z: Node) -> None:
        scalars, matrices = factors_of(Z)
        if not matrices and len(scalars) > 1:
            matrices = [scalars.pop()]
        if scalars and matrices:
            self._scale(op, b.mul(scalars), b.mul(matrices))
            self.follow(op, b.mul(matrices))
            return
        which = NORMS.index(op)
        for A, B in cuts(matrices):
            if A.cols == ONE:
                self.bounds.use("norm_outer", A, transpose_of(B), part=which)
                self.follow("norm", A)
                self.follow("norm", transpose_of(B))
            elif op == "spectral" and self.algebra.expand(A.T) == self.algebra.expand(B):
                self.bounds.use("spectral_gram", B, part=0)
                self.follow(op, B)
            elif self._is_isometry(A):
                self.bounds.use("same_gram", Z, B, part=which)
                self.follow(op, B)
            elif self._is_isometry(B.T):
                self.bounds.use("same_gram", Z.T, A.T, part=which)
                self.follow(op, Z.T)
                self.follow(op, A.T)

    def _is_isometry(self, Q: Node) -> bool:
        return bool(self.prover.equations) and self.prover.basis.rewritten(Q.T * Q).op == "identity"

    def _relate_scalar(self, letter: int, node: Node) -> None:
        use = self.bounds.use
        match node.form:
            case "inverse", x:
                use("inverse_cancels", x, part=0)
            case "each", "sqrt", x:
                self.bounds.enter(*self.prover.cite("root_squared", x))
                self._root_of_squares(node, x)
            case "power", x, k:
                use("power_is_monotone", x, x, b.size(k), part=0)
            case "each", "abs", x:
                if not (use("absolute_value", x, part=0) or use("absolute_value", -x, part=1)):
                    use("absolute_bounds", x)
                    use("absolute_square", x)
            case _:
                matching = self.prover.triggers.matching
                for citation in (*matching("equal", node), *matching("le", node)):
                    use(*citation)
        word = self.algebra.letters[letter].trace_of
        for variant in rotations(word) if node.op == "trace" else [word]:
            half = variant[len(variant) // 2 :]
            if word and self.algebra.reverse(half) + half == variant:
                self.follow("norm", self.algebra.word_tree(half))

    def _root_of_squares(self, root: Node, x: Node) -> None:
        """sqrt(tr(Z'Z)) is the Frobenius norm of Z."""
        scalars, matrices = factors_of(x.args[0] if x.op == "trace" else x)
        for A, Z in () if scalars else cuts(matrices):
            if self.algebra.expand(A.T) == self.algebra.expand(Z):
                self.prover.cite("norm_square", Z)
                self.bounds.use("equal_by_squares", root, b.norm(Z))
                self.follow("norm", Z)


def factors_of(Z: Node) -> tuple[list[Node], list[Node]]:
    """The scalar factors and the matrix factors of a product, as it is written."""
    scalars: list[Node] = []
    matrices: list[Node] = []
    pending = [Z]
    while pending:
        node = pending.pop()
        opened = node is Z or not node.is_scalar
        if node.op == "mul" and opened:
            pending.extend(reversed(node.children))
        elif node.op == "power" and opened and node.args[1].constant in range(1, MAX_FACTORS):
            pending.extend([node.args[0]] * node.args[1].constant)
        else:
            (scalars if node.is_scalar else matrices).append(node)
    return scalars, matrices


def cuts(factors: list[Node]) -> list[tuple[Node, Node]]:
    """Each way to see the product as one of two matrices."""
    if any(x.cols != y.rows and not (x.is_scalar or y.is_scalar) for x, y in pairwise(factors)):
        return []  # some factors make a number, as in x'x W
    places = range(1, min(len(factors), MAX_FACTORS))
    return [(b.mul(factors[:place]), b.mul(factors[place:])) for place in places]


def is_two_by_two(M: Node) -> bool:
    return M.op == "block" and (M.args[0], len(M.children)) == (2, 4)
