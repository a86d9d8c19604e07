"""Estimates that the goal suggests: its larger side shows how to split its smaller side."""

from collections.abc import Iterator
from itertools import combinations, islice, pairwise, permutations, product

from flint import fmpq

from verify.language import build as b
from verify.language.node import Linearity, Node, subtrees
from verify.proof.checker.axioms.slopes import NONEXPANSIVE
from verify.proof.search.algebra import transpose_of
from verify.proof.search.inequalities.estimates import CALLS, Estimates
from verify.proof.search.inequalities.laurent import Terms
from verify.proof.search.inequalities.relations import NORMS, factors_of
from verify.proof.search.inequalities.simplex import Simplex
from verify.proof.search.polynomials import Poly, scaled

MAX_FACTORS, MAX_PRODUCTS, MAX_CALLS, MAX_RECENT = 4, 48, 6, 12
Product = tuple[Node, list[Node]]  # a scale, and matrices to multiply


class Matching:
    def __init__(self, estimates: Estimates) -> None:
        self.estimates, self.relations = estimates, estimates.relations
        self.bounds, self.ring = estimates.bounds, estimates.bounds.ring
        self.prover, self.algebra = estimates.prover, estimates.algebra
        self._calls: list[Node] = []
        self._arguments: dict[Node, None] = {}
        self._unsplit: set[Node] = set()
        self._candidates: list[Product] = []

    def register(self, statement: Node) -> None:
        """Note the norms, and the values of unknown functions, as the statement writes them."""
        for node in subtrees(statement):
            if node.op in NORMS:
                self.relations.add_variant(node)
            elif _has_slopes(node) and node not in self._calls:
                for other in [x for x in self._calls if _same_function(x, node)][:MAX_CALLS]:
                    self._compare_values(other, node)
                self._calls.append(node)
            elif not node.is_scalar and node.operator.linearity is Linearity.NONE:
                self.prover.cite_triggered(node)  # such as A A^-1 = I
        if not statement.is_scalar:
            return
        for letter in self.ring.letters_in(self.ring.terms(statement)):
            self.estimates.written.add(letter)
            self.relations.relate(letter)
            if self.ring.node(letter).op in NORMS:
                self._arguments[self.ring.node(letter).args[0]] = None

    def _compare_values(self, first: Node, second: Node) -> None:
        if first.op == "each":
            self._lipschitz("nonexpansive", first, second)
            return
        for limits in self.estimates.slopes(first, first.args[1]):
            self._lipschitz("lipschitz", first, second, *limits)
        curvatures = self.estimates.slopes(first, first.args[1] + 1)
        for limits, (Z, d) in product(curvatures, self.estimates.entry_bounds()):
            for here, there in permutations([first, second]):
                self.bounds.use("taylor", here, there.args[2], Z, d, *limits)

    def _lipschitz(self, rule: str, first: Node, second: Node, *limits: Node) -> None:
        if self.bounds.use(rule, first, second.args[-1], *limits, part=0):
            self.relations.follow("norm", first - second)
            self._arguments[first - second] = None

    def suggest(self, goal: Node) -> None:
        terms = self.ring.terms(goal)
        larger = {monomial: value for monomial, value in terms.items() if value > 0}
        smaller = self.ring.letters_in({m: x for m, x in terms.items() if x < 0})
        self._candidates = [P for monomial in larger for P in self._products(monomial)]
        norms = (node for node in map(self.ring.node, smaller) if node.op in NORMS)
        self._unsplit = {*self._arguments, *(norm.args[0] for norm in norms)}
        for letter in smaller:
            self.split(letter)
        self._inner_products(goal, larger)
        letters = self.ring.letters_in(terms)
        if any(node.op == "each" for node in self.algebra.trees(letters)):
            letters = self.ring.letters_in(terms | self.ring.read(self._reduced(goal)))
        self._compare(self.algebra.trees(letters))

    def split(self, letter: int) -> None:
        """Once for each goal, split a norm that the claim writes."""
        norm = self.ring.node(letter)
        if norm.op in NORMS and norm.args[0] in self._unsplit:
            self._unsplit.remove(norm.args[0])
            self._split(norm, self._candidates)

    def _arguments_of(self, monomial: int) -> list[Node]:
        powers = ((self.ring.node(x), power) for x, power in self.ring.powers(monomial).items())
        return [node.args[0] for node, power in powers if node.op in NORMS for _ in range(power)]

    def _products(self, monomial: int) -> Iterator[Product]:
        """The products whose norms this monomial bounds."""
        arguments = self._arguments_of(monomial)
        others = sum(
            self.ring.monomial(letter) * power
            for letter, power in self.ring.powers(monomial).items()
            if self.ring.node(letter).op not in NORMS or power < 0
        )
        if len(arguments) > MAX_FACTORS:
            return
        for pair in permutations(arguments, 2) if len(arguments) > 2 else ():
            if _fit_together(list(pair)):
                yield b.number(1), list(pair)
        orders = dict.fromkeys(permutations(arguments))
        turns = sorted(product((False, True), repeat=len(arguments)), key=sum)
        words = (
            [transpose_of(M) if turn else M for M, turn in zip(order, choice, strict=True)]
            for choice in turns
            for order in orders
        )
        for word in islice(filter(_fit_together, words), MAX_PRODUCTS):
            for scale in dict.fromkeys([0, others]):
                yield self.ring.tree({scale: fmpq(1)}), word

    def _split(self, norm: Node, products: list[Product]) -> None:
        """Write the argument as a combination of the products; or else, of other arguments too."""
        Z = norm.args[0]
        target = self._reduced(Z)
        pieces = [b.mul([scale, *(word or [b.identity(Z.rows)])]) for scale, word in products]
        recent = [M for M in reversed(self._arguments) if M.shape == Z.shape][:MAX_RECENT]
        programme = Simplex(target, self.algebra.budget)
        own = self.algebra.expand(Z).keys()
        for group in (pieces, recent, self._times_recent(products)):
            for piece in (M for M in dict.fromkeys(group) if M.shape == Z.shape):
                if self.algebra.expand(piece).keys() == own:
                    self.relations.follow(norm.op, piece)
                else:
                    for sign in (1, -1):
                        programme.add(scaled(self._reduced(piece), sign), (sign, piece))
            if weights := programme.solve():
                parts = [self.ring.tree({0: x * sign}) * piece for (sign, piece), x in weights]
                self.relations.equate(norm, b.add(parts))
                return

    def _times_recent(self, products: list[Product]) -> Iterator[Node]:
        """Products with one factor from a hypothesis, which the goal need not name."""
        alone = dict.fromkeys(word[0] for _, word in products if len(word) == 1)
        for M, N in product(list(self._arguments)[-MAX_RECENT:], alone):
            yield from (A * B for A, B in ((M, N), (N, M)) if A.cols == B.rows and M is not N)

    def _reduced(self, M: Node) -> Poly:
        self.prover.basis.interreduce()
        return self.prover.basis.normal_form(M)

    def _inner_products(self, goal: Node, larger: Terms) -> None:
        """Cauchy-Schwarz for each trace as it is written, and for each product of two norms."""
        for node in _outside_norms(goal):
            inner = node.args[0] if node.op == "trace" else node
            if node.is_scalar and len(matrices := factors_of(inner)[1]) > 1:
                self.estimates.cauchy_schwarz(matrices)
                if len(self.algebra.expand(node)) > 1 and self.bounds.semidefinite_matrices():
                    # Multiplied out, a form such as (x - y)'S(x - y) no longer shows its sign.
                    self.bounds.enter(self.prover.establish(b.psd(node)))
        for monomial in larger:
            self._with_inverses(monomial)
        for arguments in map(self._arguments_of, larger):
            if len(arguments) == 2 and arguments[0] is not arguments[1]:
                for first in (arguments[0], transpose_of(arguments[0])):
                    self.bounds.use("cauchy_schwarz", first, arguments[1], part=slice(2))

    def _with_inverses(self, monomial: int) -> None:
        """The product of tr(X'SX) and tr(Y'S^-1 Y) is at least the square of tr(X'Y)."""
        words = (self.algebra.letters[letter].trace_of for letter in self.ring.powers(monomial))
        forms = [self.algebra.trees(word) for word in words if len(word) % 2]
        for first, second in permutations(forms, 2):
            (S, *X), (T, *Y) = (word[len(word) // 2 :] for word in (first, second))
            if T is b.inverse(S):
                sides = (b.mul([b.identity(S.cols), *tail]) for tail in (X, Y))
                self.estimates.with_inverse(S, *sides)

    def _compare(self, letters: list[Node]) -> None:
        """Enter the convexity and monotonicity bounds between two values of one function."""
        use, ordered = self.bounds.use, bool(self.bounds.semidefinite_matrices())
        present = {node.op for node in letters}
        for node in letters:
            if node.op == "norm" and "spectral" in present:
                use("spectral_below_frobenius", node.args[0])
        for pair in [*combinations(letters, 2), *((node, node) for node in letters)]:
            for first, second in dict.fromkeys([pair, pair[::-1]]):
                if first.op == second.op == "each" and first.args[0] == second.args[0]:
                    rule = {"exp": "exp_is_convex", "log": "log_is_concave"}.get(first.args[0])
                    if rule:
                        use(rule, first.args[1], second.args[1])
                    if rule == "log_is_concave" and first.args[1].op == second.args[1].op == "det":
                        use("log_det_is_concave", first.args[1].args[0], second.args[1].args[0])
                elif ordered and first.op == second.op in (*NORMS, "det") and first is not second:
                    which = (*NORMS, "det").index(first.op)
                    use("monotone_in_order", first.args[0], second.args[0], part=which)
                    if first.op == "det" and first.args[0].shape == second.args[0].shape:
                        use("det_is_superadditive", first.args[0], second.args[0] - first.args[0])


def _has_slopes(node: Node) -> bool:
    if node.op != "each":
        return node.op in CALLS
    return node.args[0] in NONEXPANSIVE and not (node.is_scalar and node.args[0] == "abs")


def _same_function(first: Node, second: Node) -> bool:
    return (first.op, first.args[:-1], first.shape) == (second.op, second.args[:-1], second.shape)


def _fit_together(word: list[Node]) -> bool:
    matrices = [M for M in word if not M.is_scalar]
    return all(left.cols == right.rows for left, right in pairwise(matrices))


def _outside_norms(node: Node) -> Iterator[Node]:
    yield node
    if node.op in ("add", "mul", "power"):
        for child in node.children:
            if child.is_scalar:
                yield from _outside_norms(child)
