"""The facts of one case, as statements, and the steps that add to them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import SCALAR, Size
from verify.proof.checker.rule import Rule
from verify.proof.search.algebra import Algebra
from verify.proof.search.facts import Fact, property_of

SMALL_STEPS = 1500
"""For a side goal that is worth a try, and is often false."""


class Knowledge(Protocol):
    """What the parts of the search need of the planner."""

    algebra: Algebra
    rules: Mapping[str, Rule]
    known: dict[Node, Fact]
    places: tuple[Size, ...]

    def show(self, goal: Node, steps: int = SMALL_STEPS) -> Fact | None:
        """Prove a statement without induction."""

    def at_every_length(self, S: Node, claim: Callable[[Node], Node]) -> list[Fact]:
        """Prove a claim about a sum or product by induction on the number of its terms."""

    def from_facts(self, goal: Node, facts: Iterable[Fact], steps: int) -> Fact | None:
        """Prove a statement from these facts alone, with each sum as a letter."""

    def cite(self, name: str, *terms: Node, steps: int = SMALL_STEPS) -> list[Fact]:
        """A rule's conclusions, if its premises are known or can be shown."""


def fact(statement: Node, step: tuple[Any, ...], sources: Iterable[Fact] = ()) -> Fact:
    return Fact("statement", {}, SCALAR, step, tuple(sources), statement)


def said(known: Fact) -> Node:
    assert known.subject is not None
    return known.subject


def applied(rule: Rule, terms: Sequence[Node], sources: Sequence[Fact]) -> list[Fact]:
    parts = enumerate(b.conjuncts(rule(*terms).conclusion))
    return [fact(part, ("rule", rule.name, terms, place), sources) for place, part in parts]


def quoted(statement: Node) -> Node:
    return Node("provided", statement)


def as_bound(known: Fact) -> Fact | None:
    """An inequality between sizes, in the form 0 <= size or 0 < size."""
    statement = said(known)
    if statement.op not in ("le", "lt") or (gap := b.as_size(property_of(statement)[1])) is None:
        return None
    return fact(Node(statement.op, b.number(0), b.size(gap)), known.step, known.sources)
