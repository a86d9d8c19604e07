"""Where a topic plugs into the search. A topic only makes suggestions, so it cannot be unsound."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from verify.language.node import Node

if TYPE_CHECKING:
    from verify.proof.search.facts import Fact
    from verify.proof.search.prover import Prover

Citation = tuple[Any, ...]  # a rule's name, then its terms
Hook = TypeVar("Hook", bound=Callable[..., Any])

LETTERS: dict[str, list[Callable[[Prover, Node], None]]] = defaultdict(list)
NEIGHBOURS: dict[str, list[Callable[[Prover, Node, list[Node]], None]]] = defaultdict(list)
TRACES: dict[str, list[Callable[[Prover, list[Node], int], None]]] = defaultdict(list)
GOALS: list[Callable[[Prover, Node], None]] = []
REASONS: dict[str, list[Callable[[Prover, Node], Iterable[Citation]]]] = defaultdict(list)
FIRST_RESORTS: list[Callable[[Prover, Node], Fact | None]] = []
LAST_RESORTS: list[Callable[[Prover, Node], Fact | None]] = []


def _entered_in(*registries: list[Any]) -> Callable[[Hook], Hook]:
    def enter(hook: Hook) -> Hook:
        for registry in registries:
            registry.append(hook)
        return hook

    return enter


def on_letter(*ops: str) -> Callable[[Hook], Hook]:
    """Called once with each letter of these types."""
    return _entered_in(*(LETTERS[op] for op in ops))


def on_neighbours(*ops: str) -> Callable[[Hook], Hook]:
    """Called with such a letter, perhaps transposed, and the letters that follow it in a word."""
    return _entered_in(*(NEIGHBOURS[op] for op in ops))


def on_trace(*ops: str) -> Callable[[Hook], Hook]:
    """Called with the letters of a trace, or of a row times a column, and the place of one."""
    return _entered_in(*(TRACES[op] for op in ops))


def on_goal() -> Callable[[Hook], Hook]:
    """Called in each round with a term that is still to be shown zero."""
    return _entered_in(GOALS)


def reason_for(*kinds: str) -> Callable[[Hook], Hook]:
    """Called with a term, and yields citations that may show it "invertible", "psd" or "pd"."""
    return _entered_in(*(REASONS[kind] for kind in kinds))


def first_resort() -> Callable[[Hook], Hook]:
    """Called with each goal before any term is explored, and may return its fact."""
    return _entered_in(FIRST_RESORTS)


def last_resort() -> Callable[[Hook], Hook]:
    """Called in each round with a goal that is no equation, and may return its fact."""
    return _entered_in(LAST_RESORTS)
