"""The places where a formula can be read in several ways, and the search through those ways.

A reading is one run of the reader, which asks `Choices` at each such place. A run that departs from
the first option somewhere is a new run from the start, so the reader itself never backtracks.
"""

from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from typing import Generic, Literal, NamedTuple, TypeVar

from verify.read.latex.shapes import Misfit
from verify.read.latex.syntax import Syntax
from verify.read.latex.tokens import Unreadable

MAX_RUNS, MAX_READINGS, MAX_STEPS = 200, 32, 30_000
MAX_RARE = 2  # rare choices in one reading
Outcome = TypeVar("Outcome")
Kind = Literal["either", "unlikely", "guess"]


class Question(NamedTuple):
    subject: str
    options: tuple[str, ...]
    kind: Kind
    name: str
    """The key of the name that it bears on, if it bears on only one."""


class Budget:
    """How many more parts of formulas may be read, in all the runs for one claim."""

    def __init__(self) -> None:
        self.left = MAX_STEPS

    def spend(self, tree: Syntax) -> None:
        self.left -= 1
        if self.left < 0:
            raise tree.unreadable(f"reading this takes more than {MAX_STEPS:,} steps")


class Choices:
    """Answers the questions of one run: as `taken` says, and else with the first option."""

    def __init__(self, taken: dict[Question, int]) -> None:
        self.taken = taken
        self.asked: dict[Question, str] = {}

    def either(self, subject: str, *options: str) -> str:
        """Every option is plausible."""
        return self._answer(Question(subject, options, "either", ""))

    def unlikely(self, subject: str, usual: str, rare: str) -> bool:
        """Whether to take a rare reading, which can stop a refutation but proves nothing."""
        return self._answer(Question(subject, (usual, rare), "unlikely", "")) == rare

    def guess(self, subject: str, *options: str, name: str = "") -> str:
        """A later option is tried only if the shapes do not fit with the earlier ones."""
        return self._answer(Question(subject, options, "guess", name))

    def _answer(self, question: Question) -> str:
        return self.asked.setdefault(question, question.options[self.taken.get(question, 0)])

    def notes(self, *kinds: Kind, departures: bool = False) -> tuple[str, ...]:
        """The answers, in words."""
        return tuple(
            f"{question.subject} as {answer}"
            for question, answer in self.asked.items()
            if question.kind in kinds and len(question.options) > 1
            if question in self.taken or not departures
        )


class Search(Generic[Outcome]):
    """All the runs that succeed with the fewest guesses given up."""

    def __init__(self, run: Callable[[Choices], Outcome], budget: Budget, max_runs: int) -> None:
        self.found: list[tuple[Choices, Outcome]] = []
        self.errors: list[Unreadable] = []
        self._queue: list[tuple[int, int, int, dict[Question, int]]] = [(0, 0, 0, {})]
        self._seen: set[frozenset[tuple[Question, int]]] = set()
        least = None
        for count in range(max(max_runs, 1)):
            if not self._queue or len(self.found) == MAX_READINGS or (count and budget.left < 0):
                break
            cost, _, _, taken = heappop(self._queue)
            if least is not None and cost > least:
                self._queue.clear()
                break
            choices = Choices(taken)
            try:
                self.found.append((choices, run(choices)))
                least = cost
            except Unreadable as error:
                self.errors.append(error)
                if isinstance(error, Misfit):
                    guesses = [q for q in choices.asked if q.kind == "guess"]
                    near = [q for q in guesses if q.name in error.names or not q.name]
                    self._branch(taken, near if any(q.name for q in near) else guesses)
            rare = sum(q.kind == "unlikely" for q in taken)
            kinds = ("either", "unlikely") if rare < MAX_RARE else ("either",)
            self._branch(taken, (q for q in choices.asked if q.kind in kinds))
        self.is_complete = all(least is not None and cost > least for cost, *_ in self._queue)

    def _branch(self, taken: dict[Question, int], questions: Iterable[Question]) -> None:
        for question in questions:
            for option in range(1, len(question.options) * (question not in taken)):
                new = taken | {question: option}
                if (key := frozenset(new.items())) not in self._seen:
                    self._seen.add(key)
                    cost = sum(place for q, place in new.items() if q.kind == "guess")
                    heappush(self._queue, (cost, len(new), len(self._seen), new))
