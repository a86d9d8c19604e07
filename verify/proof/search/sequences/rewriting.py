"""Take every sum of a goal and its hypotheses to its normal form, in checked steps."""

from contextlib import suppress

from flint import fmpq_poly

from verify.language import build as b
from verify.language.indices import (
    at_place,
    count_of,
    counted,
    free_names,
    is_closed,
    members_in,
)
from verify.language.node import Node, subtrees
from verify.language.sizes import ONE, Size
from verify.proof.checker.axioms.ranges import like, renamed, throughout
from verify.proof.checker.rule import Rejected
from verify.proof.search.algebra import Algebra
from verify.proof.search.facts import Fact
from verify.proof.search.polynomials import Poly, add_into, divides, without
from verify.proof.search.sequences.entries import as_column
from verify.proof.search.sequences.instances import offset
from verify.proof.search.sequences.knowledge import SMALL_STEPS, Knowledge, applied, quoted, said
from verify.proof.search.sequences.normal_form import NormalForm, is_definition

MAX_REWRITES = 120


def totals_in(*trees: Node) -> list[Node]:
    """The sums and products that have a meaning by themselves, innermost first."""
    return [n for n in subtrees(*trees) if n.op in ("sum", "product") and is_closed(n)]


class Rewriter:
    """Holds a goal and facts. The `frozen` sums stay as they are."""

    def __init__(self, case: Knowledge, goal: Node, facts: list[Fact], frozen: set[Node]) -> None:
        self.case, self.goal, self.facts, self._final = case, goal, list(facts), set(frozen)
        self._basic: set[Node] = set()
        self._equations: dict[Node, Fact | None] = {}
        self._goals: list[tuple[Node, Fact]] = []
        self._definitions = [known for known in case.known if is_definition(known)]
        nonlinear = (n for n in subtrees(goal) if n.op in ("inverse", "each") and totals_in(n))
        self._wants_signs = goal.op != "equal" or any(nonlinear)

    @property
    def statements(self) -> list[Node]:
        return [self.goal, *map(said, self.facts)]

    def align(self) -> bool:
        """Split one sum whose range disagrees with another's, if there is one."""
        for S in totals_in(*self.statements):
            if S not in self._final and (cut := self._normal_form().cut(S)) is not None:
                self._replace(S, *self.case.cite("split_range", S, b.size(cut)))
                return True
        return False

    def normalise(self) -> None:
        self._use_known_powers()
        self.take_logarithms()
        self._take_traces()
        ways = self._by_entries, self._closed_form, self._reversed, self._shifted
        for _ in range(MAX_REWRITES):
            if self.align():
                continue
            pending = [S for S in totals_in(*self.statements) if S not in self._final]
            if not pending:
                return
            S = next((S for S in pending if S not in self._basic), pending[0])
            was_basic = S in self._basic
            if S not in self._equations:
                self._add_signs(S)
                self._equations[S] = None if S in self._basic else self._by_linearity(S)
            if was_basic and not self._equations[S]:
                self._equations[S] = next(filter(None, (way(S) for way in ways)), None)
            if equation := self._equations[S]:
                self._replace(S, equation)
            elif S not in self._basic or was_basic:
                self._settle(S)

    def first_goal(self, shown: Fact) -> Fact:
        """The goal as it was given, from the goal as it is now."""
        for goal, equation in reversed(self._goals):
            shown = self._transport(shown, goal, equation)
        return shown

    def _normal_form(self) -> NormalForm:
        totals = (n for n in subtrees(*self.statements) if n.op in ("sum", "product"))
        counts = (count_of(S) for S in totals if is_closed(b.size(count_of(S))))
        return NormalForm(self.case.algebra, dict.fromkeys(counts), self._definitions)

    def _transport(self, known: Fact, statement: Node, equation: Fact) -> Fact:
        terms = quoted(said(known)), quoted(statement), *said(equation).children
        return applied(self.case.rules["equals_for_equals"], terms, [known, equation])[0]

    def _replace(self, S: Node, equation: Fact) -> None:
        change = {S: said(equation).args[1]}
        self.case.algebra.budget.spend(sum(1 for _ in subtrees(*self.statements)) // 2)
        for place, known in enumerate(self.facts):
            if (new := said(known).replace(change)) is not said(known):
                with suppress(Rejected):
                    self.facts[place] = self._transport(known, new, equation)
        if (new := self.goal.replace(change)) is not self.goal:
            with suppress(Rejected):
                self.case.rules["equals_for_equals"](*map(quoted, (new, self.goal)), S, change[S])
                self._goals.append((self.goal, equation))
                self.goal = new
        if S in subtrees(*self.statements):  # under a derivative that is not worked out
            self._final.add(S)

    def _use_known_powers(self) -> None:
        """Given a formula for A^k, write it for A^k, and in A^(k + 1)."""
        for known in [x for x in self.facts if said(x).op == "equal"]:
            power = said(known).args[0]
            if power.op == "power" and power.args[1].names and not power.is_scalar:
                A, k = power.args
                steps = self.case.cite("power_sum", A, b.size(k), b.size(1))
                if steps and (higher := b.power(A, k + 1)) in subtrees(self.goal):
                    self.facts[self.facts.index(known)] = steps[1]
                    self._replace(higher, steps[0])
                    self._replace(power, known)

    def take_logarithms(self) -> None:
        """The logarithm of a product of positive factors is a sum."""

        def claim(P: Node) -> Node:
            as_sum = like(P, b.each("log", P.args[3]), "sum")
            return b.all_of([b.pd(P), b.equal(b.each("log", P), as_sum)])

        for P in totals_in(*self.statements):
            if P.op == "product" and P.is_scalar and b.each("log", P) in subtrees(*self.statements):
                if P is not (plain := like(P, P.args[3])):
                    self._replace(P, *self.case.cite("equal_terms", P, plain))
                for law in self.case.at_every_length(plain, claim)[1:]:
                    self._replace(b.each("log", plain), law)

    def _take_traces(self) -> None:
        """The trace of a sum of products is a sum of traces, in which the factors may be turned."""
        for S in (S for S in totals_in(*self.statements) if S not in self._final):
            if S.op == "sum" and S.args[3].op == "mul" and b.trace(S) in subtrees(*self.statements):
                self.facts += self.case.cite("sum_is_linear", like(S, b.trace(S.args[3])))

    def _closed_form(self, S: Node) -> Fact | None:
        """Faulhaber's formula for the sum of i^p."""
        i, body = b.size(S.args[0]), S.args[3]
        factors = body.args if body.op == "mul" else (body,)
        if S.op != "sum" or set(factors) != {i}:
            return None
        degree, B = len(factors) + 1, fmpq_poly.bernoulli_poly(len(factors) + 1)
        coefficients = ((B(fmpq_poly([1, 1])) - B(1)) / degree).coeffs()

        def claim(total: Node) -> Node:
            n, number = b.size(count_of(total)), self.case.algebra.number_tree
            return b.equal(
                total, b.add(number(c) * b.power(n, p) for p, c in enumerate(coefficients))
            )

        return next(iter(self.case.at_every_length(S, claim)), None)

    def _by_linearity(self, S: Node) -> Fact | None:
        arranged = self._normal_form().arranged(S)
        arranged = arranged if S.op == "sum" else renamed(arranged)
        same = self.case.cite("equal_terms", S, arranged, steps=4 * SMALL_STEPS)
        if same and S.op == "sum":
            (moved,) = self.case.cite("sum_is_linear", arranged)
            goal = b.equal(S, said(moved).args[1])
            same = [self._transport(same[0], goal, moved)] if S is not arranged else [moved]
        if not same:
            return None
        value = said(same[0]).args[1]
        self._basic.update(set(totals_in(value)) - set(totals_in(S.args[3])))
        if S in subtrees(value):
            return None
        if (short := _cancelled(self.case.algebra, value, b.size(count_of(S)))) is not None:
            facts = [*same, *self.case.cite("inverse_cancels", b.size(count_of(S)))]
            return self.case.from_facts(b.equal(S, short), facts, 4 * SMALL_STEPS) or same[0]
        return same[0]

    def _by_entries(self, S: Node) -> Fact | None:
        if not (units := [n for n in subtrees(S) if n.op == "slot" and not is_closed(n)]):
            return None
        if S.op == "product":
            u = as_column(S.args[3], units[0]) if S.is_scalar else None
            for value in self.case.cite("over_entries", u)[-1:] if u else ():
                for same in self.case.cite("equal_terms", S, said(value).args[0]):
                    return self._transport(same, b.equal(S, said(value).args[1]), value)
            return None
        match S.args[3].form:
            case "mul", weight, _ if weight.op == "mul" and is_closed(weight.args[-1]):
                u = weight.args[-1]
            case _:
                u = b.ones(S.rows)
        return next((f for f in self.case.cite("over_entries", u) if said(f).args[0] is S), None)

    def _reversed(self, S: Node) -> Fact | None:
        sizes = [index for _, index in _indices(S)[:1]] or _exponents(S)
        falls = sizes and all((("#",), -1) in size.terms for size in sizes)
        return self.case.cite("reverse_sum", S)[0] if falls and S.op == "sum" else None

    def _shifted(self, S: Node) -> Fact | None:
        """Move the range back by one, where another sum has the same members at earlier indices."""
        own = _indices(S)
        for other in totals_in(*self.statements) if own and S.op == "sum" else ():
            pairs = list(zip(own, _indices(other), strict=False))
            gaps = {(i - j).constant if x == y else None for (x, i), (y, j) in pairs}
            alike = count_of(other) == count_of(S) and len(own) == len(_indices(other))
            if alike and len(gaps) == 1 and gaps.pop() in range(1, 9):
                return self._shift(S, at_place(S, Size.of(S.args[0]) - 1))
        return None

    def _shift(self, S: Node, body: Node) -> Fact | None:
        """Of one more term than S has, relate the sum of all but the first to all but the last."""
        longer = counted("sum", S.args[0], count_of(S) + 1, body)
        splits = [
            f for m in (ONE, count_of(S)) for f in self.case.cite("split_range", longer, b.size(m))
        ]
        if len(splits) < 2:
            return None
        (first, tail), (head, last) = (said(split).args[1].args for split in splits)
        return self.case.from_facts(b.equal(tail, head + last - first), splits, SMALL_STEPS)

    def _settle(self, S: Node) -> None:
        """Leave the sum as it is, with what is known of it: its symmetry, and a geometric law."""
        self._final.add(S)
        body, case = S.args[3], self.case
        if S.op != "sum":
            return
        exponents = _exponents(S)
        if exponents and not _indices(S) and all(k.at_least(0) for k in exponents):
            self.facts += filter(None, [self._shift(S, body)])
        if S.is_square and not S.is_scalar and b.psd(S) not in self.statements:
            plainly = case.algebra.expand(body.T) == case.algebra.expand(body)
            if plainly or any(known.op == "for_all" for known in case.known):
                turned = like(S, body.T)
                if steps := case.cite("equal_terms", turned, S, steps=SMALL_STEPS // 3):
                    steps += case.cite("sum_is_linear", turned)
                    self.facts += filter(None, [case.from_facts(b.equal(S.T, S), steps, 500)])

    def _add_signs(self, S: Node) -> None:
        if not (self._wants_signs and S.is_square):
            return
        strict = any(
            n.op in ("lt", "pd") for x in self.case.known if x.op == "for_all" for n in subtrees(x)
        )
        strict = strict or not _indices(S) or S.args[3].form[:2] == ("each", "exp")
        if S.op == "sum":
            signs = self.case.cite("pd_terms", S) if strict else []
            self.facts += signs or self.case.cite("psd_terms", S)
            return
        for sign in (b.pd, b.psd, b.invertible) if S.is_scalar else (b.invertible,):
            if self.case.show(throughout(S, sign(S.args[3]))):
                self.facts += self.case.at_every_length(S, sign)
                return


def _cancelled(algebra: Algebra, term: Node, count: Node) -> Node | None:
    """The term with T/T taken out, as a sum over T terms leaves it beside a mean."""
    if b.inverse(count) not in subtrees(term) or len(count.args[0].terms) > 1:
        return None
    ((pair, _),) = algebra.expand(count * b.inverse(count))
    result: Poly = {}
    for (scalars, word), value in algebra.expand(term).items():
        rest = without(scalars, pair) if len(pair) == 2 and divides(pair, scalars) else scalars
        add_into(result, {(rest, word): value})
    return None if result == algebra.expand(term) else algebra.tree(result, term.shape)


def _indices(S: Node) -> list[tuple[str, Size]]:
    """The family and the index of each member that moves, with "#" for the bound name."""
    name = S.args[0]
    members = (node for node in members_in(S) if name in free_names(node))
    found = {(m.args[0], i) for m in members for i in m.args[3:] if name in i.names}
    return sorted(
        ((x, i.replace(name, Size.of("#"))) for x, i in found),
        key=lambda p: (p[0], offset(p[1]), p[1]),
    )


def _exponents(S: Node) -> list[Size]:
    """Each exponent that moves, with "#" for the bound name."""
    exponents = (node.args[1] for node in subtrees(S) if node.op == "power")
    return [k.replace(S.args[0], Size.of("#")) for k in exponents if S.args[0] in k.names]
