"""Upper bounds on a letter, from the way in which it is built."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE, Size
from verify.proof.search.algebra import is_call, is_slot, transpose_of
from verify.proof.search.facts import Fact
from verify.proof.search.inequalities.bounds import subject_of
from verify.proof.search.inequalities.relations import (
    NORMS,
    Relations,
    cuts,
    factors_of,
    is_two_by_two,
)
from verify.proof.search.polynomials import Poly, Word, add_into, letters_in, rotations

MAX_TERMS, MAX_WORD = 12, 8
CALLS = ("apply", "activate")


class Estimates:
    def __init__(self, relations: Relations) -> None:
        self.relations, self.bounds = relations, relations.bounds
        self.prover, self.algebra = relations.prover, relations.algebra
        self.written: set[int] = set()  # the letters of the goals and hypotheses
        self._estimated: set[Node] = set()

    def estimate(self, letter: int, widely: bool) -> None:
        """Enter upper bounds on the letter. A narrow search skips traces that the claim lacks."""
        self.relations.relate(letter)
        if self.algebra.letters[letter].trace_of and not (widely or letter in self.written):
            return
        for node in self.relations.variants_of(letter):
            if node in self._estimated:
                continue
            self._estimated.add(node)
            if node.op in NORMS:
                self._by_structure(node.op, node.args[0])
                if node is self.bounds.ring.node(letter):
                    self._by_hypotheses(node)
            elif word := self.algebra.letters[letter].trace_of:
                self._inner_product(word, closed=node.op == "trace")
            elif is_call(node, "abs"):
                self.bounds.use("norm_scalar", node.args[1], part=0)
            elif node.op == "power":
                self._by_base(*node.args)

    def _by_base(self, x: Node, k: Size) -> None:
        """Compare x^k with 1, and with each other k-th power in the claim."""
        written = map(self.bounds.ring.node, sorted(self.written))
        bases = [node.args[0] for node in written if node.op == "power" and node.args[1] == k]
        for y in (b.number(1), *bases):
            self.bounds.use("power_is_monotone", x, y, b.size(k))

    def _by_structure(self, op: str, Z: Node) -> None:
        use, which = self.bounds.use, NORMS.index(op)
        if op == "spectral":
            use("spectral_below_frobenius", Z, part=0)
            self.relations.add_variant(b.norm(Z))
        if Z.op == "add" and len(Z.children) <= MAX_TERMS:
            use("triangle", Z, part=which)
            self._add_variants([op], *Z.children)
            for factored in self._factored(Z):
                self._estimate_variant(Node(op, factored))
        elif Z.op == "hadamard":
            for D, other in permutations(Z.children):
                self._of_hadamard(op, D, other)
        elif Z.op == "each":
            use("nonexpansive", Z, Z.args[1], part=1)
            self._add_variants([op], Z.args[1])
        elif Z.op == "power" and Z.args[1].constant is None and op == "spectral":
            use("norm_power", Z.args[0], b.size(Z.args[1]))
        elif op == "spectral" and is_two_by_two(Z):
            self.bounds.enter(*self.two_blocks(Z))
            if all(part.op != "zeros" for part in Z.children):
                self._estimate_variant(b.spectral(_only(Z, 0, 3) + _only(Z, 1, 2)))
        scalars, matrices = factors_of(Z)
        for A, B in () if scalars else cuts(matrices):
            use("norm_product", A, B, part=slice(0, None, 2) if op == "norm" else 1)
            self._add_variants(NORMS, A, B)

    def _add_variants(self, ops: list[str] | tuple[str, ...], *arguments: Node) -> None:
        for op in ops:
            for argument in arguments:
                self.relations.add_variant(Node(op, argument))

    def _of_hadamard(self, op: str, D: Node, Z: Node) -> None:
        use = self.bounds.use
        self._add_variants([op], Z)
        use("norm_hadamard", D, Z, part=NORMS.index(op))
        if op != "norm":
            return
        if D.op in CALLS:
            for limits in self.slopes(D, D.args[1] - 1):
                use("derivative_damps", D, Z, *limits)
        for _, c in self.entry_bounds():
            use("bounded_entries_damp", D, Z, c)

    def _estimate_variant(self, norm: Node) -> None:
        """Estimate a new variant of a letter that is being estimated."""
        if norm not in self._estimated:
            self._estimated.add(norm)
            self.relations.follow(norm.op, norm.args[0])
            self._by_structure(norm.op, norm.args[0])

    def _factored(self, Z: Node) -> Iterator[Node]:
        """The sum with its terms grouped by their first letters, and by their last."""
        poly = self.algebra.expand(Z)
        has_blocks = any(map(is_slot, self.algebra.trees(letters_in(poly))))
        for end in (0, -1):
            groups: dict[Word, Poly] = defaultdict(dict)
            for (scalars, word), value in poly.items():
                shared, rest = (word[-1:], word[:-1]) if end else (word[:1], word[1:])
                groups[shared][scalars, rest] = value
            if len(groups) < len(poly) <= MAX_TERMS and not (Z.is_scalar or has_blocks):
                yield b.add(self._group(Z, end, *group) for group in groups.items())

    def _group(self, Z: Node, end: int, shared: Word, rest: Poly) -> Node:
        if not shared:
            return self.algebra.tree(rest, Z.shape)
        factor = self.algebra.word_tree(shared)
        if end:
            return self.algebra.tree(rest, (Z.rows, factor.rows)) * factor
        return factor * self.algebra.tree(rest, (factor.cols, Z.cols))

    def two_blocks(self, M: Node, *limits: Node) -> Iterator[Fact]:
        """Bound the spectral norm of a matrix that has two nonzero blocks by the larger one."""
        blocks = M.children
        if not is_two_by_two(M):
            return
        for layout, (A, B) in enumerate([blocks[::3], blocks[1:3]]):
            if sum(part.op == "zeros" for part in blocks if part not in (A, B)) == 2:
                sizes = [b.spectral(A), b.spectral(B)]
                for c in limits or [*sizes, b.add(sizes)]:
                    yield from self.bounds.conclusions(
                        "spectral_of_two_blocks", A, B, c, part=layout
                    )

    def _by_hypotheses(self, norm: Node) -> None:
        Z, use = norm.args[0], self.bounds.use
        for other in self._other_forms(Z):
            self.relations.equate(norm, other)
        if Z.is_square and not Z.is_scalar:
            if (
                norm.op == "spectral"
                and len(self.algebra.expand(Z)) <= 2
                and self.prover.basis.version
            ):
                use("projector_norm", Z)
            if norm.op == "norm" and self.bounds.semidefinite_matrices():
                use("norm_below_trace", Z)
        if norm.op == "spectral":
            for fact in self.bounds.semidefinite_matrices():
                use("norm_by_order", Z, self._shift(subject_of(fact)))
            if Z.op == "inverse":
                ordered = [-subject_of(fact) for fact in self.bounds.semidefinite_matrices()]
                for M in [Z.args[0], *ordered]:
                    use("inverse_norm", self._shift(M), Z.args[0])

    def _shift(self, M: Node) -> Node:
        """The coefficient of the identity in M."""
        return self.algebra.tree({m: x for m, x in self.algebra.expand(M).items() if not m[1]})

    def _other_forms(self, Z: Node) -> Iterator[Node]:
        """Z multiplied out, and what each equation that has it as a term says it is."""
        own = self.algebra.expand(Z)
        if len(own) <= MAX_TERMS and Z.op != "block":
            yield self.algebra.normalise(Z)
        substituted, unused = dict(own), set(own)
        for equation in self.prover.equations:
            if equation.shape != Z.shape:
                continue
            sides = subject_of(equation).children
            if len(sides) == 2 and sides[0] is Z and sides[1].op == "mul":
                yield b.mul(sides[1].children[1:])
            for monomial in [term for term in own if term in equation.poly][:1]:
                multiple = -own[monomial] / equation.poly[monomial]
                if len(own) == 1:
                    yield self.algebra.tree(add_into(dict(own), equation.poly, multiple), Z.shape)
                elif monomial in unused:
                    unused.remove(monomial)
                    add_into(substituted, equation.poly, multiple)
        if not unused:
            yield self.algebra.tree(substituted, Z.shape)

    def _inner_product(self, word: Word, closed: bool) -> None:
        variants = list(rotations(word)) if closed else [word]
        is_square = any(self.algebra.reverse(variant) == variant for variant in variants)
        if len(word) > MAX_WORD or (is_square and not self.bounds.semidefinite_matrices()):
            return  # a squared norm is estimated as a norm
        for variant in variants:
            factors = self.algebra.trees(variant)
            self.cauchy_schwarz(factors)
            if len(factors) == 2:
                for Z in (
                    transpose_of(factors[0]) - factors[1],
                    transpose_of(factors[0]) + factors[1],
                ):
                    self.bounds.enter(self.bounds.squared_length(Z))
            if closed:
                self._by_order(factors)

    def cauchy_schwarz(self, factors: list[Node]) -> None:
        """Bound the trace of the product by Cauchy-Schwarz, for each way to cut it in two."""
        use = self.bounds.use
        for A, B in cuts(factors if len(factors) > 1 else [b.identity(factors[0].rows), *factors]):
            if A.rows != B.cols:
                continue
            use("cauchy_schwarz", transpose_of(A), B)
            for part in (transpose_of(A), B):
                self.relations.follow("norm", part)
            for fact in self.bounds.semidefinite_matrices():
                S = subject_of(fact)
                if S.op == "symbol" and S.rows == B.rows:
                    inner = factors_of(B)[1]
                    if inner[:1] == [S] and len(inner) > 1:
                        use("weighted_cauchy_schwarz", S, transpose_of(A), b.mul(inner[1:]))
                    elif fact.kind == "pd":
                        for X, Y in permutations([transpose_of(A), B]):
                            self.with_inverse(S, X, Y)

    def with_inverse(self, S: Node, X: Node, Y: Node) -> None:
        self.prover.cite("inverse_cancels", S)
        for fact in self.bounds.conclusions("weighted_cauchy_schwarz", S, X, b.inverse(S) * Y):
            self.bounds.enter(fact)
            self.prover.explorer.explore([fact.poly], 0)

    def _by_order(self, factors: list[Node]) -> None:
        """|tr(AS)| <= |A|_2 tr(S), for a positive semidefinite S."""
        for A, S in cuts(factors) if self.bounds.semidefinite_matrices() else ():
            if S.is_square and S.rows != ONE and (sign := self.prover.establish(b.psd(S))):
                for order in self.bounds.conclusions("symmetric_part_by_norm", A):
                    fact = self.bounds.infer("psd_pair", [subject_of(order), S], order, sign)
                    self.bounds.enter(fact)
                    self.prover.explorer.explore([fact.poly], 0)

    def slopes(self, call: Node, order: int) -> Iterator[tuple[Node, Node, Node]]:
        """The ends of each stated range of slopes, with a guess at the larger absolute value."""
        for fact in self.prover.assumed:
            stated = subject_of(fact)
            if stated.op == "slope" and stated.args[:2] == (call.args[0], order):
                low, high = stated.children
                if self.bounds.sign(b.le(-high, low)):
                    yield low, high, high
                else:
                    yield low, high, -low

    def entry_bounds(self) -> Iterator[tuple[Node, Node]]:
        """Each Z and c of a hypothesis that the entries of Z are at most c."""
        for fact in self.prover.assumed:
            if fact.kind == "le":
                for c, letters in self.algebra.terms(subject_of(fact)):
                    if letters and all("ones" in (x.op, transpose_of(x).op) for x in letters):
                        yield self.algebra.normalise(c * b.ones(*fact.shape) - subject_of(fact)), c


def _only(M: Node, *kept: int) -> Node:
    """The block matrix with its other blocks set to zero."""
    parts = (part if i in kept else b.zeros(*part.shape) for i, part in enumerate(M.children))
    return Node("block", M.args[0], *parts)
