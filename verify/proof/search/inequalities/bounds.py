"""The known scalar inequalities, the signs of their letters, and the arithmetic of facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from flint import fmpq

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.sizes import SCALAR
from verify.proof.search.budget import Abandoned
from verify.proof.search.facts import (
    IF_EQUAL,
    RELATIVES,
    SUM,
    Fact,
    Multiple,
    property_of,
    stated,
    total,
)
from verify.proof.search.inequalities.laurent import Laurent, Terms, product
from verify.proof.search.polynomials import Word, add_into, minus, rotations
from verify.proof.search.prover import Prover


@dataclass(eq=False, slots=True)
class Bound:
    """A polynomial that is "psd", "pd" or "zero". Its fact is built only if it is used."""

    terms: Terms
    kind: str
    fact: Callable[[], Fact]


class BoundIndex:
    """Bounds, found by the terms that they can cancel."""

    def __init__(self, bounds: Bounds) -> None:
        self.bounds = bounds
        self.all: list[Bound] = []
        self.by_letter: dict[int, list[tuple[Bound, int]]] = defaultdict(list)
        self.dividing_all: list[tuple[Bound, int]] = []  # terms whose letters are all invertible

    def add(self, bound: Bound) -> None:
        self.all.append(bound)
        for term in bound.terms:
            letters = self.bounds.ring.powers(term)
            # The sign of a trace takes a search, which waits until a product needs it.
            entries = self.bounds.algebra.letters
            plain = [x for x in letters if entries[x].trace_of or not self.bounds.is_positive(x)]
            if plain:
                self.by_letter[max(plain)].append((bound, term))
            else:
                self.dividing_all.append((bound, term))


class Bounds:
    """`sign` shows a scalar statement from the facts that are already here."""

    def __init__(self, prover: Prover, sign: Callable[[Node], Fact | None]) -> None:
        self.prover, self.algebra, self.sign = prover, prover.algebra, sign
        self.ring = Laurent(prover)
        self.index = BoundIndex(self)
        self.assumptions: list[Bound] = []
        self.squared_assumptions: list[Bound] = []
        self.squares: dict[frozenset[tuple[int, fmpq]], Bound] = {}
        self._entered: set[tuple[str, frozenset[tuple[int, fmpq]]]] = set()
        self._signs: dict[int, Fact | None] = {}

    def enter(self, *facts: Fact | None) -> None:
        for fact in filter(None, facts):
            terms = self.ring.read(fact.poly)
            key = fact.kind, frozenset(terms.items())
            if terms and key not in self._entered:
                self._entered.add(key)
                self.index.add(self.bound(fact))

    def bound(self, fact: Fact) -> Bound:
        return Bound(self.ring.read(fact.poly), fact.kind, lambda: fact)

    def assume(self, fact: Fact) -> None:
        """Enter a hypothesis or a proved step; and with x <= y, also x^2 <= y^2."""
        bound = self.bound(fact)
        self.enter(fact)
        self.assumptions.append(bound)
        below = [monomial for monomial, value in bound.terms.items() if value < 0]
        if len(below) == 1 < len(bound.terms) < 5 and all(map(self.is_nonnegative, bound.terms)):
            both_sides = {monomial: abs(value) for monomial, value in bound.terms.items()}
            self.squared_assumptions.append(self.product(bound, self.positive_sum(both_sides)))
            self.index.add(self.squared_assumptions[-1])

    def conclusions(self, name: str, *terms: Node, part: int | slice = slice(None)) -> list[Fact]:
        """A rule's conclusions, or none if a premise fails. The prover does not learn them."""
        inference = self.prover.inference((name, *terms))
        sources = []
        for premise in inference.premises if inference else ():
            if not (source := self.show(premise)):
                return []
            sources.append(source)
        parts = list(enumerate(b.conjuncts(inference.conclusion))) if inference else []
        chosen = parts[part] if isinstance(part, slice) else parts[part : part + 1]
        return [stated(self.algebra, s, ("rule", name, terms, i), *sources) for i, s in chosen]

    def use(self, name: str, *terms: Node, part: int | slice = slice(None)) -> bool:
        facts = self.conclusions(name, *terms, part=part)
        self.enter(*facts)
        return bool(facts)

    def show(self, statement: Node) -> Fact | None:
        kind, subject = property_of(statement)
        if kind in ("psd", "pd") and subject.is_scalar:
            return self.sign(statement)
        return self.prover.establish(statement)

    def infer(self, name: str, terms: Sequence[Node], *sources: Fact, part: int = 0) -> Fact:
        """A rule's conclusion, where its premises are exactly these facts."""
        if name not in self.prover.rules:
            raise Abandoned
        statement = b.conjuncts(self.prover.rules[name](*terms).conclusion)[part]
        return stated(self.algebra, statement, ("rule", name, terms, part), *sources)

    def sign_of(self, letter: int) -> Fact | None:
        """Prove that the letter is positive, or else that it is nonnegative."""
        if letter not in self._signs:
            self._signs[letter] = None
            self._signs[letter] = self._find_sign(letter)
        return self._signs[letter]

    def learn_sign(self, fact: Fact) -> None:
        letter = self.ring.letter_of(subject_of(fact))
        if letter is not None and (fact.kind == "pd" or not self.sign_of(letter)):
            self._signs[letter] = fact

    def _find_sign(self, letter: int) -> Fact | None:
        node, word = self.ring.node(letter), self.algebra.letters[letter].trace_of
        match node.form:
            case ("norm" | "spectral", _) | ("each", "abs", _):
                facts = self.conclusions("evidently_nonnegative", node)
            case "inverse", x:
                return next(
                    iter(self.conclusions("pd_relatives", x, part=1)), None
                ) or self._stated(x)
            case "each", "sqrt", x:
                facts = self.conclusions("positive_root", x) or self.conclusions(
                    "nonnegative_root", x
                )
            case _ if word and not self._may_have_a_sign(word):
                facts = []
            case _:
                weak = self.prover.establish(b.psd(node))
                return weak and (self.prover.establish(b.pd(node)) or weak)
        if facts and facts[0].kind == "psd" and self.prover.is_known("invertible", node):
            return self._strict(facts[0])
        return next(iter(facts), None)

    def _may_have_a_sign(self, word: Word) -> bool:
        """Apart from semidefinite matrices, a trace with a sign reads the same both ways."""
        ordered = set(subtrees(*map(subject_of, self.semidefinite_matrices())))
        letters = zip(word, self.algebra.trees(word), strict=True)
        rest = tuple(x for x, node in letters if _symbols(node).isdisjoint(ordered))
        return not rest or self.algebra.reverse(rest) in rotations(rest)

    def semidefinite_matrices(self) -> list[Fact]:
        return [f for f in self.prover.assumed if f.kind in ("psd", "pd") and f.shape != SCALAR]

    def _stated(self, divisor: Node) -> Fact | None:
        """Prove that 1/x is positive, for a nonnegative x that the claim divides by."""
        weak = self.sign(b.psd(divisor))
        strict = weak and self._strict(weak)
        return self.infer("pd_relatives", [subject_of(strict)], strict, part=1) if strict else None

    def _strict(self, weak: Fact) -> Fact | None:
        nonzero = self.prover.establish(b.invertible(subject_of(weak)))
        return nonzero and self.infer("pd_if_invertible", [subject_of(weak)], weak, nonzero)

    def is_positive(self, letter: int) -> bool:
        sign = self.sign_of(letter)
        return sign is not None and sign.kind == "pd"

    def kind_of(self, monomial: int) -> str:
        """The sign: "pd", "psd", "any" if it is unknown, or "" if the monomial may divide by 0."""
        kind = "pd"
        for letter, exponent in self.ring.powers(monomial).items():
            if not self.is_positive(letter):
                if exponent < 0:
                    return ""
                signed = kind != "any" and (exponent % 2 == 0 or self.sign_of(letter))
                kind = "psd" if signed else "any"
        return kind

    def is_nonnegative(self, monomial: int) -> bool:
        return self.kind_of(monomial) in ("pd", "psd")

    def term_fact(self, monomial: int, value: fmpq) -> Fact:
        """Prove that a positive multiple of a nonnegative monomial has its sign."""
        fact = self.infer("evidently_positive", [self.ring.tree({0: value})])
        for letter, exponent in self.ring.powers(monomial).items():
            if (sign := self.sign_of(letter)) is None:
                root = self.ring.tree({self.ring.monomial(letter) * (exponent // 2): fmpq(1)})
                fact = self.sandwich(fact, root)
                continue
            if exponent < 0:
                sign = self.infer("pd_relatives", [subject_of(sign)], sign, part=1)
            for _ in range(abs(exponent)):
                fact = self.times(sign, fact)
        return fact

    def square(self, terms: Terms) -> Bound:
        def fact() -> Fact:
            return self.sandwich(self.term_fact(0, fmpq(1)), self.ring.tree(terms))

        return Bound(product(terms, terms), "psd", fact)

    def product(self, left: Bound, right: Bound) -> Bound:
        kind = "pd" if left.kind == right.kind == "pd" else "psd"
        terms = product(left.terms, right.terms)
        return Bound(terms, kind, lambda: self.times(left.fact(), right.fact()))

    def positive_sum(self, terms: Terms) -> Bound:
        """A polynomial whose terms are all nonnegative."""
        return Bound(terms, "psd", lambda: self.sum([self.term_fact(*t) for t in terms.items()]))

    def weak(self, fact: Fact) -> Fact:
        if fact.kind == "psd":
            return fact
        return self.infer("psd_if_definite", [subject_of(fact)], fact)

    def sandwich(self, fact: Fact, X: Node) -> Fact:
        return self.infer("psd_sandwich", [subject_of(fact), X], self.weak(fact))

    def squared_length(self, X: Node) -> Fact:
        """Prove that tr(X'X) is nonnegative."""
        return self.traced(self.sandwich(self.infer("evidently_positive", [b.identity(X.rows)]), X))

    def traced(self, fact: Fact) -> Fact:
        if fact.shape == SCALAR:
            return fact
        return self.infer(RELATIVES[fact.kind], [subject_of(fact)], fact, part=2)

    def by_equations(self, fact: Fact, goal: Node, kind: str) -> Fact | None:
        """The fact about the goal, if the known equations make its subject the goal."""
        fact = self.weak(fact) if kind == "psd" else fact
        equal = self.show(b.equal(subject_of(fact), goal))
        return equal and self.infer(IF_EQUAL[kind], [subject_of(fact), goal], fact, equal)

    def times(self, scalar: Fact, fact: Fact) -> Fact:
        terms = [subject_of(scalar), subject_of(fact)]
        if scalar.kind == "pd" and terms[0] is b.number(1):
            return fact
        if scalar.kind == fact.kind == "pd":
            return self.infer("pd_multiple", terms, scalar, fact)
        return self.infer("psd_multiple", terms, self.weak(scalar), self.weak(fact))

    def sum(self, facts: Sequence[Fact]) -> Fact:
        """Prove that the sum of the facts is nonnegative, or positive if one of them is."""
        if len(facts) < 2:
            return facts[0] if facts else self.infer("evidently_nonnegative", [b.zeros(*SCALAR)])
        halves = self.sum(facts[: len(facts) // 2]), self.sum(facts[len(facts) // 2 :])
        first, second = sorted(halves, key=lambda fact: fact.kind != "pd")
        terms = [subject_of(first), subject_of(second)]
        return self.infer(SUM[first.kind], terms, first, self.weak(second))

    def restate(
        self, fact: Fact, goal: Node, kind: str, equations: Sequence[Multiple] = ()
    ) -> Fact:
        """Restate the fact as the goal, from which it differs by the equations and by x/x = 1."""
        fact = self.weak(fact) if kind == "psd" else fact
        gap = minus(fact.poly, self.algebra.expand(goal))
        if not gap:
            return replace(fact, subject=goal)
        rest = dict(gap)
        for left, equation, right in equations:
            add_into(rest, self.algebra.multiply(left, equation.poly, right), -1)
        equal = total(gap, SCALAR, [*equations, *self.ring.cancellations(rest)])
        return self.infer(IF_EQUAL[kind], [subject_of(fact), goal], fact, equal)


def _symbols(node: Node) -> set[Node]:
    return {part for part in subtrees(node) if part.op in ("symbol", "path", "random")}


def subject_of(fact: Fact) -> Node:
    assert fact.subject is not None, "only a sum of equations has no tree"
    return fact.subject
