"""Polynomials as quadratic forms in some vectors, with coefficients that depend on constants."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations_with_replacement, product

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from verify.language import build as b
from verify.language.node import Arguments, Node, subtrees
from verify.language.operators.objectives import CALLS
from verify.language.sizes import SCALAR, Size
from verify.proof.search.algebra import is_call
from verify.proof.search.budget import Abandoned
from verify.proof.search.facts import Fact, combined, once, traced
from verify.proof.search.gram.multipliers import MAX_UNKNOWNS, Column, Key
from verify.proof.search.gram.ratios import Ratio
from verify.proof.search.gram.substitution import Substitution
from verify.proof.search.inequalities.bounds import Bounds
from verify.proof.search.polynomials import (
    ONE_POLY,
    Monomial,
    Poly,
    Word,
    letters_in,
    rotations,
    without,
    word_poly,
)

MAX_VECTORS, MAX_CANDIDATES, MAX_CONSTANTS = 16, 300, 12


class Form:
    """Reads the goal, the known inequalities, and any other polynomial in their letters.

    `basis` holds the vectors and the monomials whose squares may be used. A coefficient's key is
    its place in their Gram matrix, or else its own monomial.
    """

    def __init__(self, bounds: Bounds, goal: Poly, known: Sequence[Poly]) -> None:
        self.bounds, self.algebra = bounds, bounds.algebra
        self.substitution = Substitution(self.algebra)
        self._inner = cache(self._inner_product)
        self._coefficient = cache(self._coefficient_of)
        self._divisors: dict[int, Poly] = {}
        equations = bounds.prover.equations
        scalars = [fact for fact in equations if fact.shape == SCALAR]
        self._define_letters([goal, *known, *(fact.poly for fact in equations)])
        polys = [self.substitution.reduce(p) for p in (goal, *known, *(f.poly for f in scalars))]
        vectors = self._eliminate([f for f in equations if f.shape != SCALAR], self._vectors(polys))
        for fact in scalars:
            self._solve(fact)
        inverses = self.substitution.inverses
        for letter in sorted(inverses, key=lambda x: len(self._letters([word_poly((), (x,))]))):
            inverses[letter] = self.substitution.reduced(inverses.pop(letter))
        polys = [self.substitution.reduce(poly) for poly in (goal, *known)]
        self._varying = self._variables(polys)
        self.constants = [x for x in self._letters(polys) if x not in self._varying]
        self.constants = [x for x in self.constants if x not in self._divisors]
        if len(self.constants) > MAX_CONSTANTS:
            raise Abandoned
        self.ring = fmpq_mpoly_ctx.get(("x", len(self.constants) + MAX_UNKNOWNS))
        support = {self._split(scalars)[0] for poly in polys for scalars, _ in poly}
        self.basis = self._pruned([*(((), v) for v in vectors), *self._halves(support)], support)
        self._places: dict[Word, Key] = {}
        self.identities: list[Column] = []
        """Where two places of the Gram matrix hold one monomial, their difference is zero."""
        one = Ratio(self.ring.constant(1))
        for i, j, monomial in self._products(self.basis):
            if (first := self._places.setdefault(monomial, (i, j))) != (i, j):
                self.identities.append({first: one, (i, j): one * -1})

    def read(self, poly: Poly) -> Column:
        column: Column = {}
        self.algebra.budget.spend(len(poly))
        for (scalars, _), value in self.substitution.reduce(poly).items():
            monomial, constants = self._split(scalars)
            key = self._places.get(monomial, frozenset(enumerate(monomial)))
            term = self._coefficient(constants) * value
            column[key] = column[key] + term if key in column else term
        return {key: ratio for key, ratio in column.items() if ratio}

    def constant(self, poly: Poly) -> Ratio | None:
        """The polynomial as a function of the constants, if it is one."""
        poly = self.substitution.reduce(poly)
        if not {*self._letters([poly])} <= {*self.constants, *self._divisors} - self._varying:
            return None
        terms = (self._coefficient(scalars) * value for (scalars, _), value in poly.items())
        return sum(terms, Ratio(self.ring.constant(0)))

    def write(self, polynomial: fmpq_mpoly) -> Poly:
        def monomial(powers: Sequence[int]) -> Word:
            pairs = zip(self.constants, powers, strict=False)
            return tuple(sorted(letter for letter, power in pairs for _ in range(power)))

        return {(monomial(powers), ()): value for powers, value in polynomial.terms()}

    def _split(self, scalars: Word) -> tuple[Word, Word]:
        varying = tuple(x for x in scalars if x in self._varying)
        return varying, tuple(x for x in scalars if x not in self._varying)

    def _coefficient_of(self, constants: Word) -> Ratio:
        if not constants:
            return Ratio(self.ring.constant(1))
        first, rest = constants[0], self._coefficient(constants[1:])
        if first not in self._divisors:
            return rest * self.ring.gen(self.constants.index(first))
        if not (divisor := self.constant(self._divisors[first])):
            raise Abandoned
        return rest / divisor

    def _letters(self, polys: Iterable[Poly]) -> list[int]:
        """The scalar letters, with those inside each inverse."""
        letters = list(dict.fromkeys(x for poly in polys for scalars, _ in poly for x in scalars))
        for letter in letters:
            inside = self.substitution.reduce(self._divisors.get(letter, {}))
            letters += [x for x in letters_in(inside) if x not in letters]
        return letters

    def _define_letters(self, polys: list[Poly]) -> None:
        """Enter what each norm, power, root and inverse is, from the inside out."""
        for letter in self._letters(polys):
            node = self.algebra.letters[letter].node
            if node.op == "power":
                self._split_power(letter, *node.args)
            if node.op not in ("norm", "inverse") and not is_call(node, "sqrt"):
                continue
            if letter in self._divisors or ((letter, letter), ()) in self.substitution.rules:
                continue
            inside = self.algebra.expand(node.args[-1])
            self._define_letters([inside])
            if node.op == "norm":
                for fact in self.bounds.conclusions("norm_square", node.args[0], part=0):
                    self.substitution.rules[(letter, letter), ()] = fact
            elif node.op != "inverse":
                for fact in self.bounds.prover.cite("root_squared", node.args[1])[:1]:
                    self._solve(fact)
            elif not any(map(self._has_vectors, letters_in(inside))):
                for fact in self.bounds.conclusions("inverse_cancels", node.args[0], part=0):
                    self.substitution.inverses[letter], self._divisors[letter] = fact, inside

    def _split_power(self, letter: int, base: Node, exponent: Size) -> None:
        """Write q^(k + 1) as q^k q."""
        whole = dict(exponent.terms).get((), 0)
        if whole > 0 and ((letter,), ()) not in self.substitution.rules:
            self._define_letters([self.algebra.expand(base)])
            parts = b.size(exponent - whole), b.size(whole)
            for fact in self.bounds.conclusions("power_sum", base, *parts, part=0):
                self.substitution.rules[(letter,), ()] = fact

    def _solve(self, equation: Fact) -> None:
        """Let a scalar equation eliminate a letter that appears once in it."""
        equation = self.substitution.reduced(equation)
        letters = [x for scalars, _ in equation.poly for x in scalars]
        inside = self._letters(self._divisors[x] for x in letters if x in self._divisors)
        choices = [
            (x, without(scalars, (x,)))
            for scalars, _ in equation.poly
            for x in scalars
            if letters.count(x) == 1 and x not in self._divisors and x not in inside
            if not self.bounds.ring.is_norm_or_trace(x)
        ]
        choices.sort(key=lambda choice: (len(choice[1]), not self._has_vectors(choice[0])))
        for letter, others in choices[:1]:
            if others:  # divide by them
                divisor = self.algebra.tree(word_poly((), others))
                inverse = self.algebra.expand(b.inverse(divisor))
                self._define_letters([inverse])
                if not (cancels := self.substitution.inverses.get(next(letters_in(inverse)))):
                    return
                lead: Poly = {((letter,), ()): -equation.poly[tuple(sorted((letter, *others))), ()]}
                equation = combined(
                    self.algebra, SCALAR, once(equation, inverse), once(cancels, lead)
                )
            self.substitution.rules[(letter,), ()] = equation

    def _has_vectors(self, letter: int) -> bool:
        node = self.algebra.letters[letter].node
        return any(part.op in CALLS or not part.is_scalar for part in subtrees(node))

    def _variables(self, polys: list[Poly]) -> set[int]:
        """The letters that vary. If the goal has no vector, unbounded scalars do too."""
        letters = [x for x in self._letters(polys) if x not in self._divisors]
        varying = {
            x
            for x in letters
            if self._has_vectors(x) or self.algebra.letters[x].node.op in ("member", "path")
        }
        varying -= {x for x in varying if self._is_bounded_member(x)}
        if any(self.algebra.letters[x].trace_of for x in letters_in(polys[0])):
            return varying
        divided = self._letters(self._divisors.values())
        symbols = (x for x in letters if self.algebra.letters[x].node.op == "symbol")
        return varying | {x for x in symbols if x not in divided and not self.bounds.sign_of(x)}

    def _is_bounded_member(self, letter: int) -> bool:
        """Whether it is a number of a sequence with a sign, such as a step size."""
        return not self._has_vectors(letter) and self.bounds.sign_of(letter) is not None

    def _inner_product(self, u: Word, v: Word) -> Word | None:
        U, V = self.algebra.word_tree(u), self.algebra.word_tree(v)
        terms = self.algebra.expand(b.trace(U.T * V)) if U.shape == V.shape else {}
        return next((scalars for scalars, _ in terms), None)

    def _vectors(self, polys: list[Poly]) -> list[Word]:
        """Halves of the inner products and traces, with those under a norm first."""
        letters = {x: self.algebra.letters[x] for x in self._letters(polys)}
        norms = (self.algebra.letters[s[0]].node for s, _ in self.substitution.rules if s[1:])
        vectors = {w: None for N in norms for _, w in self.algebra.expand(N.args[0]) if w}
        for letter, entry in sorted(letters.items(), key=lambda item: len(item[1].trace_of)):
            word, middle = entry.trace_of, len(entry.trace_of) // 2
            pairs = combinations_with_replacement(vectors, 2)
            if not middle or (middle > 1 and any(self._inner(*p) == (letter,) for p in pairs)):
                continue
            turns = rotations(word) if entry.node.op == "trace" and word[2:] else [word]
            for turn, cut in product(turns, {middle, len(word) - middle}):
                vectors |= dict.fromkeys([self.algebra.reverse(turn[:cut]), turn[cut:]])
            if len(vectors) > 2 * MAX_VECTORS:
                raise Abandoned
        return list(vectors)

    def _eliminate(self, equations: list[Fact], vectors: list[Word]) -> list[Word]:
        """Let each equation between vectors eliminate one of them, and return the others."""
        equations = [e for e in equations if all(word for _, word in e.poly)]
        shapes = {self.algebra.word_tree(v).shape for v in vectors}
        equations = [equation for equation in equations if equation.shape in shapes]
        vectors = list(dict.fromkeys([*vectors, *(w for e in equations for _, w in e.poly)]))
        for equation in map(self.substitution.reduced, equations):
            words = [word for _, word in equation.poly]
            alone = (w for s, w in equation.poly if not s and words.count(w) == 1)
            if (gone := next(alone, None)) is None:
                continue
            self.substitution.rules[(), gone] = equation
            vectors.remove(gone)
            for v in (*vectors, gone):
                if lead := self._inner(v, gone):
                    left, cols = word_poly(self.algebra.reverse(v)), equation.shape[1]
                    fact = combined(self.algebra, (cols, cols), (left, equation, ONE_POLY))
                    fact = fact if fact.shape == SCALAR else traced(self.algebra, fact)
                    if (lead, ()) in (fact := self.substitution.reduced(fact)).poly:
                        self.substitution.rules[lead, ()] = fact
        return vectors

    def _halves(self, support: set[Word]) -> Iterator[Monomial]:
        """The monomials in plain numbers whose squares have degrees like those of the support."""
        plain = [m for m in support if not any(self.algebra.letters[x].trace_of for x in m)]
        letters = sorted({x for monomial in plain for x in monomial})
        powers = [range(max(m.count(x) for m in plain) // 2 + 1) for x in letters]
        for count, choice in enumerate(product(*powers) if plain else ()):
            if count > MAX_CANDIDATES:
                raise Abandoned
            if min(map(len, plain)) <= 2 * sum(choice) <= max(map(len, plain)):
                yield tuple(x for x, k in zip(letters, choice, strict=True) for _ in range(k)), ()

    def _products(self, basis: list[Monomial]) -> Iterator[tuple[int, int, Word]]:
        for (i, (s, u)), (j, (t, v)) in combinations_with_replacement(enumerate(basis), 2):
            if (monomial := self._inner(u, v) if u or v else tuple(sorted(s + t))) is not None:
                yield i, j, monomial

    def _pruned(self, basis: list[Monomial], support: set[Word]) -> list[Monomial]:
        """Without the elements whose square nothing could match or cancel."""
        if len(basis) > 3 * MAX_VECTORS:
            raise Abandoned
        products = list(self._products(basis))
        matched = support | {monomial for i, j, monomial in products if i != j}
        kept = [basis[i] for i, j, monomial in products if i == j and monomial in matched]
        if len(kept) < len(basis):
            return self._pruned(kept, support)
        if len(kept) > MAX_VECTORS:
            raise Abandoned
        return kept


def calls_in(*trees: Node) -> list[Node]:
    """The values and gradients of unknown functions, outside every binder."""
    found, seen = list[Node](), set(trees)
    pending = list(dict.fromkeys(trees))
    for node in pending:
        found += [node] * (node.op in CALLS)
        if node.operator.arguments is not Arguments.BOUND:
            pending += [child for child in dict.fromkeys(node.children) if child not in seen]
            seen.update(node.children)
    return found
