"""Show a scalar nonnegative, as a sum of multiples of known inequalities and of squares."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from random import Random

from flint import fmpq, fmpq_mpoly

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import SCALAR
from verify.proof.search.facts import IF_EQUAL, Fact, combined, once
from verify.proof.search.gram.form import Form
from verify.proof.search.gram.multipliers import MAX_UNKNOWNS, Multipliers, Solution
from verify.proof.search.gram.ratios import Point, Ratio
from verify.proof.search.inequalities.bounds import subject_of
from verify.proof.search.inequalities.goals import Inequalities
from verify.proof.search.polynomials import (
    ONE_POLY,
    Poly,
    add_into,
    letters_in,
    minus,
    scaled,
    word_poly,
)

SAMPLES, MAX_DRAWS = 30, 1500


def show_by_combination(
    search: Inequalities, goal: Node, kind: str, more: Sequence[Fact] = ()
) -> Fact | None:
    """Show the goal "psd" or "pd", from what the prover has assumed and from `more` facts."""
    search.import_facts()
    assumed = [f for f in search.prover.assumed if f.kind in ("psd", "pd") and f.shape == SCALAR]
    assumed += [x for equation in search.prover.equations for x in _both_signs(search, equation)]
    squared = filter(None, (_squared(search, fact) for fact in assumed))
    return _Combination(search, goal, kind, [*assumed, *squared, *more]).find()


def odd_letters(search: Inequalities, term: Node) -> list[Node]:
    """The scalar letters that have an odd power in the term."""
    ring = search.ring
    powers = (pair for monomial in ring.terms(term) for pair in ring.powers(monomial).items())
    return list(dict.fromkeys(ring.node(letter) for letter, exponent in powers if exponent % 2))


def _both_signs(search: Inequalities, equation: Fact) -> Iterator[Fact]:
    """An equation with a norm or an inner product is kept, as two inequalities."""
    algebra, zero = search.algebra, search.bounds.sum([])
    if equation.shape == SCALAR and any(
        map(search.ring.is_norm_or_trace, letters_in(equation.poly))
    ):
        for sign in (ONE_POLY, scaled(ONE_POLY, -1)):
            signed = combined(algebra, SCALAR, once(equation, sign))
            terms = subject_of(zero), algebra.tree(scaled(signed.poly, -1))
            yield search.bounds.infer("psd_if_equal", terms, zero, signed)


def _squared(search: Inequalities, bound: Fact) -> Fact | None:
    """Infer x^2 <= y^2 from a bound x <= y that has a norm."""
    if all(node.op != "norm" for node in odd_letters(search, subject_of(bound))):
        return None
    below = {monomial: -2 * value for monomial, value in bound.poly.items() if value < 0}
    sign = search.bounds.sign(b.psd(search.algebra.tree(below, SCALAR)))
    return sign and search.bounds.times(bound, search.bounds.sum([bound, sign]))


class _Combination:
    def __init__(self, search: Inequalities, goal: Node, kind: str, facts: list[Fact]) -> None:
        self.search, self.bounds, self.algebra = search, search.bounds, search.algebra
        self.goal, self.kind = goal, kind
        self.form = Form(self.bounds, self.algebra.expand(goal), [fact.poly for fact in facts])
        constants = [self.form.constant(fact.poly) for fact in facts]
        self.facts = [fact for fact, x in zip(facts, constants, strict=True) if x is None]
        self.limits = [x for x in constants if x]
        self._sign = cache(self._sign_of)

    def find(self) -> Fact | None:
        form = self.form
        goal = form.read(self.algebra.expand(self.goal))
        columns = [form.read(fact.poly) for fact in self.facts]
        ratios = [x for column in (goal, *columns) for x in column.values()]
        poles = {str(x.bottom): x.bottom for x in ratios if not x.bottom.is_one()}
        self.samples = self._samples(list(poles.values()))
        if not (self.samples and (form.basis or columns)):
            return None
        order, budget = max(len(form.basis), 1), self.algebra.budget
        search = Multipliers(goal, columns, form.identities, order, form.ring, self.samples, budget)
        return next(filter(None, map(self._fact, search.solutions())), None)

    def _samples(self, poles: list[fmpq_mpoly]) -> list[Point]:
        """Values of the constants within their limits. Those nearest to each limit come first."""
        points = [point for point in self._draws() if all(pole(*point) for pole in poles)]
        limits = [x for x in self.limits if len(x.top) > 1] if points else []

        def room(limit: Ratio, point: Point) -> fmpq:
            terms = {powers: abs(value) for powers, value in limit.top.terms()}
            return abs(limit.top(*point)) / self.form.ring.from_dict(terms)(*map(abs, point))

        ordered = [sorted(points, key=lambda point: room(x, point)) for x in limits]
        extremes = [row[place] for place in (len(points) // 10, -1) for row in ordered]
        return list(dict.fromkeys([*points[:1], *extremes, *points]))

    def _draws(self) -> Iterator[Point]:
        rng, letters, found = Random(0), self.form.constants, 0
        signed = [self.bounds.sign_of(letter) is not None for letter in letters]
        least = [int(self.algebra.letters[letter].node.op == "size") for letter in letters]
        limits = [x.top * x.bottom for x in self.limits]
        for count in range(MAX_DRAWS if letters else 1):
            self.algebra.budget.spend(1)
            sizes = [
                fmpq(1 + int(97 * rng.lognormvariate(0, 0.7 + count / 400)), 97) for _ in letters
            ]
            signs = [1 if known else rng.choice([1, 1, -1]) for known in signed]
            values = (low + x * sign for low, x, sign in zip(least, sizes, signs, strict=True))
            point = (*values, *[fmpq(0)] * MAX_UNKNOWNS)
            if all(limit(*point) > 0 for limit in limits):
                yield point
                if (found := found + 1) == SAMPLES:
                    return

    def _fact(self, solution: Solution) -> Fact | None:
        """Add up the terms over their common denominator, if every sign can be shown."""
        terms = [(x, self.facts[k]) for k, x in solution.multipliers.items() if x]
        terms += [self._square(weight, root) for weight, root in solution.squares]
        common = self._denominator([weight for weight, _ in terms])
        if not (positive := self._signed(common, "pd")):
            return None
        parts = []
        for weight, fact in terms:
            top = (weight * common).top
            strict = self._signed(top, "pd") if self.kind == fact.kind == "pd" else None
            if not (factor := strict or self._signed(top, "psd")):
                return None
            parts.append(self.bounds.times(factor, fact))
        whole, D = self.bounds.sum(parts), subject_of(positive)
        if self.kind == "pd" != whole.kind:
            return None
        whole = self._restated(whole, D * self.goal)
        if common.is_one():
            return self._restated(whole, self.goal)
        infer = self.bounds.infer
        divided = self.bounds.times(infer("pd_relatives", [D], positive, part=1), whole)
        cancels = infer("inverse_cancels", [D], infer("invertible_if_definite", [D], positive))
        multiple = self.algebra.expand(self.goal), cancels, ONE_POLY
        return self.bounds.restate(divided, self.goal, self.kind, [multiple])

    def _restated(self, fact: Fact, term: Node) -> Fact:
        fact = self.bounds.weak(fact) if self.kind == "psd" else fact
        equal = self.form.substitution.zero(minus(fact.poly, self.algebra.expand(term)))
        return self.bounds.infer(IF_EQUAL[self.kind], [subject_of(fact), term], fact, equal)

    def _denominator(self, ratios: list[Ratio]) -> fmpq_mpoly:
        """Their least common denominator, with the sign that makes it positive at a sample."""
        bottoms = (x.bottom for x in ratios)
        common = reduce(lambda p, q: p * q / p.gcd(q), bottoms, self.form.ring.constant(1))
        return common if common(*self.samples[0]) > 0 else -common

    def _square(self, weight: Ratio, root: list[Ratio]) -> tuple[Ratio, Fact]:
        common, vector = self._denominator(root), Poly()
        for x, (scalars, word) in zip(root, self.form.basis, strict=True):
            coefficient = self.form.write((x * common).top)
            add_into(vector, self.algebra.multiply(coefficient, word_poly(word, scalars)))
        length = self.bounds.squared_length(self.algebra.tree(vector))
        if self.kind == "pd":
            length = self.search.show(subject_of(length), "pd", widely=False) or length
        return weight / Ratio(common * common), length

    def _signed(self, polynomial: fmpq_mpoly, kind: str) -> Fact | None:
        """Prove that a polynomial in the constants is "psd" or "pd", factor by factor."""
        number, factors = polynomial.factor()
        facts, squares = [], []
        for factor, count in factors:
            if next((x for point in self.samples if (x := factor(*point))), 0) < 0:
                factor, number = -factor, number * (-1) ** count
            tree = self.algebra.tree(self.form.write(factor))
            squares += [tree] * (count // 2 if kind == "psd" else 0)
            for _ in range(count % 2 if kind == "psd" else count):
                if not (sign := self._sign(tree, kind)):
                    return None
                facts.append(sign)
        if number <= 0:
            return None
        fact = reduce(self.bounds.times, facts, self.bounds.term_fact(0, number))
        return reduce(self.bounds.sandwich, squares, fact)

    def _sign_of(self, tree: Node, kind: str) -> Fact | None:
        for widely in (False, True):
            with self.algebra.budget.share(2):
                if fact := self.search.show(tree, kind, widely):
                    return fact
                if kind == "pd" and (nonzero := self.search.prover.establish(b.invertible(tree))):
                    weak = self._sign(tree, "psd")
                    return weak and self.bounds.infer("pd_if_invertible", [tree], weak, nonzero)
        return None
