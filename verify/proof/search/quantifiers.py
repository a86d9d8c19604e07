"""Follow a written proof through its quantifiers, and leave the other steps to the prover."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import takewhile
from typing import Any

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.indices import count_of
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.quantifiers import QUANTIFIERS, free_symbols, mentions, variables_of
from verify.language.sizes import Size
from verify.proof.checker.rule import Citation, Rejected, Rule
from verify.proof.checker.subproofs import cases
from verify.proof.search import attempts
from verify.proof.search.algebra import Algebra
from verify.proof.search.attempts import QUICK_STEPS, Attempt, Subproof
from verify.proof.search.budget import Budget
from verify.proof.search.facts import Fact, certificate
from verify.proof.search.prover import Strategies
from verify.proof.search.sequences import planner
from verify.proof.search.sequences.knowledge import applied, fact, quoted


@dataclass(frozen=True)
class Theorem:
    """A citation, with the steps for each of its quantified premises that is not known."""

    citation: Citation
    via: Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Narrowed:
    """A goal, with the only facts that its proof may use."""

    facts: Sequence[Node]
    goal: Node
    via: Sequence[Any]


@dataclass(frozen=True)
class Values:
    """The terms that show the goal, which is an `exists`."""

    terms: Mapping[Node, Node]


@dataclass(frozen=True)
class Inductive:
    """A `for_all`, with the steps from the place of that name to the next."""

    goal: Node
    name: str
    via: Sequence[Any]


class _NotProved(Exception):
    """The reason why a step failed."""


class _Plain(Proposition):
    """A case for the prover. Its moments are among its hypotheses too."""

    domain = ()


def find_proof(
    proposition: Proposition,
    via: Sequence[Any] = (),
    steps: int = QUICK_STEPS,
    *,
    rules: Mapping[str, Rule],
    strategies: Strategies,
) -> Attempt:
    """A claim with no quantifier, in itself or in its steps, goes straight to the planner."""
    if all(map(_is_plain, (*proposition.statements, *via))):
        return planner.find_proof(proposition, via, steps, rules=rules, strategies=strategies)

    by_prover = _remembering_prover(tuple(rules.values()), strategies, steps)
    # As in the prover, that a root or logarithm is written does not give its argument's sign.
    signs = {c for c in proposition.domain if c.op in ("le", "lt")}
    signs -= {*proposition.expanded.hypotheses}
    scope = _Scope([given for given in proposition.givens if given not in signs], rules, by_prover)
    try:
        return Attempt(scope.certificate(proposition.expanded.conclusion, via))
    except (_NotProved, Rejected, ShapeMismatch, Unsupported) as error:
        return Attempt(reason=str(error))


@lru_cache(maxsize=4)
def _remembering_prover(rules: tuple[Rule, ...], strategies: Strategies, steps: int) -> Any:
    """Claims often share a step, whose proof is then found once."""
    named = {rule.name: rule for rule in rules}
    prove = partial(attempts.find_proof, steps=steps, rules=named, strategies=strategies)
    return lru_cache(maxsize=512)(prove)


def _frozen(via: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(
        Subproof(tuple(x.goals), _frozen(x.via)) if type(x) is Subproof else x for x in via
    )


def equations(values: Mapping[Node, Node]) -> Node:
    """Values for variables, as the axioms take them."""
    return quoted(b.all_of(b.equal(*pair) for pair in values.items()))


def _is_plain(step: Any) -> bool:
    if isinstance(step, Subproof):
        return all(map(_is_plain, (*step.goals, *step.via)))
    if isinstance(step, Node):
        return not any(node.op in QUANTIFIERS for node in subtrees(step))
    return isinstance(step, Citation)


def _is_simple(statement: Node) -> bool:
    """Whether it bounds a symbol by a number, or is a condition for a formula to exist."""
    sides = {side.op for side in statement.children}
    is_bound = statement.op in ("le", "lt") and sides == {"number", "symbol"}
    return is_bound or statement.op in ("invertible", "slope", "moment")


def _goals_of(step: Node | Subproof) -> Sequence[Node]:
    return step.goals if isinstance(step, Subproof) else [step]


class _Scope:
    """What is known in one case. A known conjunction is split only where a part is asked for."""

    def __init__(
        self, givens: Iterable[Node], rules: Mapping[str, Rule], by_prover: Callable[..., Attempt]
    ) -> None:
        self.known = {given: fact(given, ("given", given)) for given in givens}
        self.rules, self.by_prover = rules, by_prover

    def certificate(self, goal: Node, via: Sequence[Any]) -> dict[str, Any]:
        self.reach(goal, via)
        return certificate(Algebra(Budget(0)), list(map(self.fact_of, b.conjuncts(goal))))

    def parts(self) -> dict[Node, Fact]:
        """Each known statement that is no conjunction, with the fact that it is a part of."""
        return {part: shown for x, shown in self.known.items() for part in b.conjuncts(x)}

    def holds(self, statement: Node) -> bool:
        return self.parts().keys() >= {*b.conjuncts(statement)}

    def sources(self, statements: Iterable[Node]) -> list[Fact]:
        parts = self.parts()
        return list(dict.fromkeys(parts[x] for each in statements for x in b.conjuncts(each)))

    def fact_of(self, part: Node) -> Fact:
        if part not in self.known:
            whole = next(known for known in self.known if part in b.conjuncts(known))
            self.subproof("directly", part, [whole], [()])
        return self.known[part]

    def reach(self, goal: Node, via: Sequence[Any]) -> None:
        """Make the goal known. What the steps show on the way is known from then on too."""
        if self.holds(goal):
            return
        if goal.op == "for_every":
            premises = [known for known in self.known if not mentions(known, variables_of(goal))]
            return self.subproof("any values", goal, premises, [via])
        if some := next((x for x in reversed(self.known) if self.may_open(x, goal)), None):
            others = [known for known in self.known if known is not some]
            return self.subproof("some values", goal, [some, *others], [via])
        plain = list(takewhile(_is_plain, via))
        if len(plain) == len(via) and _is_plain(goal):
            return self.directly(goal, via)
        if plain:
            self.directly(b.all_of(part for step in plain for part in _goals_of(step)), plain)
        elif via:
            self.follow(via[0], goal)
        elif goal.op == "exists":
            self.follow(Values({}), goal)
        elif goal.op == "and":
            for part in goal.children:
                self.reach(part, ())
        else:
            raise _NotProved(f"no step shows {goal}")
        self.reach(goal, via[len(plain) or 1 :])

    def may_open(self, known: Node, goal: Node) -> bool:
        """Whether the statement gives values whose names mean nothing else yet."""
        return known.op == "exists" and not any(
            mentions(other, variables_of(known)) for other in (goal, *self.known)
        )

    def follow(self, step: Any, goal: Node) -> None:
        match step:
            case Theorem(citation, via):
                self.cite(citation, via)
            case Values(terms) if goal.op == "exists":
                values = {x: terms.get(x, x) for x in variables_of(goal)}
                self.cite(Citation("exhibit", (quoted(goal), equations(values))), ())
            case Inductive(whole, name, via) if whole.op == "for_all":
                ranges = [known for known in self.known if known.op == "for_all"]
                at_place = [_instance(known, Size.of(name)) for known in ranges]
                self.subproof("induction", whole, [*self.known], [(), [*at_place, *via]], [name])
                self.follow(_instance(whole, count_of(whole)), goal)
            case Narrowed(facts, shown, via):
                self.establish(facts, ())
                names = frozenset[str]().union(*map(free_symbols, (shown, *facts)))
                signs = [x for x in self.parts() if _is_simple(x) and free_symbols(x) <= names]
                signs.sort(key=str)  # so that the step is the same in each claim
                inner = _Scope([*facts, *signs], self.rules, self.by_prover)
                self.record(shown, inner.certificate(shown, via), [*facts, *signs])
            case Subproof(goals, via):
                self.subproof("directly", b.all_of(goals), [*self.known], [via])
            case Node():
                self.reach(step, ())
            case _:
                raise _NotProved("Choose needs an exists as its goal, and Induction a for_all")

    def cite(self, citation: Citation, via: Sequence[Sequence[Any]]) -> None:
        if citation.name not in self.rules:
            raise _NotProved(f"no axiom or lemma is named {citation.name}")
        rule = self.rules[citation.name]
        premises = rule(*citation.terms).premises
        self.establish(premises, via)
        for shown in applied(rule, citation.terms, list(map(self.fact_of, premises))):
            assert shown.subject
            self.known.setdefault(shown.subject, shown)

    def establish(self, statements: Sequence[Node], via: Sequence[Sequence[Any]]) -> None:
        """Prove those that are not known. Each that has a quantifier takes the next steps."""
        if missing := [x for x in statements if _is_plain(x) and not self.holds(x)]:
            self.directly(b.all_of(missing), ())
        steps = iter(via)
        for statement in (x for x in statements if not self.holds(x)):
            self.subproof("directly", statement, [*self.known], [next(steps, ())])

    def directly(self, goal: Node, via: Sequence[Any]) -> None:
        """Ask the prover, with all that is known and has no quantifier or range."""
        usable = [part for part in self.parts() if part.op not in (*QUANTIFIERS, "for_all")]
        attempt = self.by_prover(_Plain(goal, tuple(usable)), _frozen(via))
        if not attempt.certificate:
            why = attempt.reason or "its hypotheses contradict each other"
            raise _NotProved(f"{why}, on the way to {goal}")
        self.record(goal, attempt.certificate, usable)

    def record(self, goal: Node, proof: Any, premises: Sequence[Node]) -> None:
        """Note a goal whose certificate rests on these premises alone."""
        self.known[goal] = fact(
            goal, ("subproof", "directly", goal, [], [proof]), self.sources(premises)
        )

    def subproof(
        self,
        method: str,
        goal: Node,
        premises: Sequence[Node],
        via: Sequence[Sequence[Any]],
        names: Sequence[str] = (),
    ) -> None:
        """Prove each case of a structural step in a scope of its own."""
        certificates = [
            _Scope(case.givens, self.rules, self.by_prover).certificate(case.conclusion, steps)
            for case, steps in zip(cases(method, goal, names, premises), via, strict=True)
        ]
        step = "subproof", method, goal, list(names), certificates
        self.known[goal] = fact(goal, step, map(self.known.__getitem__, premises))


def _instance(statement: Node, place: Size) -> Theorem:
    return Theorem(Citation("instance", (quoted(statement), b.size(place))), ())
