"""The search for a small counterexample. It is seeded, and its budget counts steps.

Finding none shows nothing. It tries sizes up to 8 and a few larger ones, and it misses a claim
that fails only on a thin set with none of the structures in `draws`.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random

from verify.language.proposition import Proposition
from verify.witness.errors import NotAnInstance
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.counterexample import Counterexample
from verify.witness.evaluation.evaluator import Evaluator, Work, names_in
from verify.witness.evaluation.examination import check_instance, within_limits
from verify.witness.evaluation.instance import Instance
from verify.witness.searching.approximation import approximate, hard_equations
from verify.witness.searching.complexes import in_numbers
from verify.witness.searching.constraints import Constraints, constraint_sets, snapshot
from verify.witness.searching.construction import build
from verify.witness.searching.draws import (
    GENERIC,
    SCALED,
    SMALL,
    SPARSE,
    SPECIAL,
    THIN,
    WITHOUT_UNITS,
    Draws,
    Style,
)
from verify.witness.searching.editing import climb, complexity, simplify, violation

PRECISION = 256
QUICK_INSTANCES = 2
QUICK_STEPS, THOROUGH_STEPS, SHRINKING_STEPS = 60_000, 2_500_000, 150_000
OTHER_TEMPLATE_STEPS = 500_000
ROUNDS, ENOUGH_INSTANCES = 12, 240

# Each attempt has a style and a largest size. Every size has its turn early.
_QUICK = [(GENERIC, 3)] * 4 + [(SPECIAL, 3), (GENERIC, 2), (SCALED, 2), (SPECIAL, 2)] * 2
_GROWING = [(GENERIC, size) for size in (1, 2, 4, 5, 6, 7, 8)]
_VARIED = [(style, size) for size in (2, 3, 1, 2, 4) for style in (SPECIAL, SCALED, SPARSE, SMALL)]
_THIN = [(THIN, size) for size in (3, 3, 4, 3, 5)] + [(SPECIAL, 5), (SPECIAL, 6)]
_THOROUGH = [*_QUICK, *_VARIED, *_GROWING, *_VARIED, *_THIN]
_LARGE = [(GENERIC, size) for size in (10, 16, 33, 130)]


@dataclass(frozen=True)
class SearchResult:
    counterexample: Counterexample | None = None
    instances: int = 0
    """How many instances met every hypothesis and did not break the conclusion."""
    example: Instance | None = None
    """The first instance that met every hypothesis and did not break the conclusion."""


def search(proposition: Proposition, thorough: bool = False) -> SearchResult:
    """Try a few generic instances; or, if thorough, many sizes and structures too."""
    passed, example = 0, None
    with suppress(ValueError), within_limits(), mat.precision(PRECISION):
        problems = list(islice(constraint_sets(proposition), None if thorough else 1))
        # The first form has had the quick search, so the others have a turn before its long one.
        for problem in problems[1:] + problems[:1]:
            if problem is problems[0]:
                run = _Search(problem, QUICK_STEPS)
                found = run.thoroughly() if thorough else run.quickly()
            else:
                # Hypotheses are easiest to meet on the shortest ranges, so longer ones get less.
                is_long = max(problem.template.sizes.values(), default=0) > 2
                run = _Search(problem, OTHER_TEMPLATE_STEPS // (4 if is_long else 1))
                found = run.briefly()
            passed, example = passed + run.passed, example or run.example
            if found is not None:
                found = in_numbers(found, proposition) if proposition.is_complex else found
                # The search has only proposed these values.
                holds, checked = check_instance(proposition, found)
                if holds is False:
                    return SearchResult(checked, passed)
        has_easier = proposition.is_complex or any(p.template.sizes for p in problems[:1])
        if has_easier and not (passed or thorough):
            # Hypotheses are easier to meet on a shorter range, or with real values.
            runs = (_Search(p, QUICK_STEPS) for p in islice(constraint_sets(proposition), 1, 3))
            for run in runs:
                if run.quickly() is None:
                    passed, example = passed + run.passed, example or run.example
        return SearchResult(None, passed, example)
    return SearchResult()


def instances(proposition: Proposition, attempts: int = 20) -> list[Instance]:
    """Varied instances that meet the hypotheses, whatever the conclusion says of them."""
    with mat.precision(PRECISION):
        styles = list(islice(cycle(_QUICK[3:] + _VARIED), attempts))
        searches = (_Search(problem, THOROUGH_STEPS) for problem in constraint_sets(proposition))
        return [snapshot(value) for run in searches for value in run.built(styles)]


def generic_instances(proposition: Proposition) -> Iterator[Instance]:
    """The instances of the hypotheses that a few generic draws give."""
    for problem in islice(constraint_sets(proposition), 2):
        yield from map(snapshot, _Search(problem, QUICK_STEPS).built([(WITHOUT_UNITS, 3)] * 6))


class _Search:
    def __init__(self, problem: Constraints, steps: int) -> None:
        self.problem, self.work, self.rng = problem, Work(steps), Random(0)
        self.passed = self.turn = 0
        self.example: Instance | None = None
        self.tightest: list[tuple[float, Evaluator]] = []

    def quickly(self) -> Instance | None:
        for value in self.built(_QUICK):
            if self._refutes(value):
                return self._shrunk(value)
            if self.passed >= QUICK_INSTANCES:
                break
        return None

    def briefly(self) -> Instance | None:
        return self._among(_THOROUGH)

    def thoroughly(self) -> Instance | None:
        # Each stage has its own share of the budget, so that a costly one starves no other.
        stages: list[tuple[Callable[[], Instance | None], float]] = [
            (lambda: self._among(_THOROUGH), 0.35),
            (self._by_approximation, 0.15),
            (lambda: self._among(_THOROUGH * ROUNDS), 0.25),
            (self._by_climbing, 0.2),
            (lambda: self._among(_LARGE), 0.05),
        ]
        for stage, share in stages:
            self.work.left = share * THOROUGH_STEPS / (2 if self.problem.template.sizes else 1)
            if found := stage():
                return found
        return None

    def _among(self, attempts: list[tuple[Style, int]]) -> Instance | None:
        enough = self.passed + ENOUGH_INSTANCES
        for value in self.built(attempts):
            if self._refutes(value):
                return self._shrunk(value)
            if self.passed >= enough:
                break
            if self.problem.conclusion.op in ("le", "lt"):
                with suppress(NotAnInstance):
                    self.tightest.append((violation(self.problem, value), value))
        return None

    def built(self, attempts: list[tuple[Style, int]]) -> Iterator[Evaluator]:
        for style, largest in attempts:
            if self.work.left <= 0:
                return
            with suppress(NotAnInstance):
                yield self._build(self._sizes(largest, unequal=style.is_generic), style)

    def _build(self, sizes: Mapping[str, int], style: Style) -> Evaluator:
        return build(
            self.problem, self.problem.conditions, sizes, Draws(self.rng, style), self.work
        )

    def _refutes(self, value: Evaluator) -> bool:
        with suppress(NotAnInstance):
            if self.problem.verdict(value) is False:
                return True
            self.passed, self.example = self.passed + 1, self.example or snapshot(value)
        return False

    def _sizes(self, largest: int, unequal: bool) -> dict[str, int]:
        """Sizes near `largest`, or beyond it where slices and hypotheses about sizes need that."""
        names = self.problem.size_names
        self.turn += 1
        for extra in range(60):
            top = largest + extra // 3
            if unequal and top > 2 and len(names) <= 4 and extra < 3:
                pool = range(max(2, top - len(names) + 1), max(top, len(names) + 1) + 1)
                chosen = self.rng.sample(pool, len(names))
            else:
                chosen = self.rng.choices([*range(1, top + 1), top], k=len(names))
            # Inverses of Gram matrices can need one size to exceed the sum of the others.
            stuck = self.passed == 0 and self.turn > 3 and self.turn % 3
            if len(names) > 1 and (stuck or self.turn % 7 == 0):
                chosen = self.rng.choices([1, 2], k=len(names))
                chosen[self.turn // 3 % len(names)] = top + 2
            sizes = {**dict(zip(names, chosen, strict=True)), **self.problem.template.sizes}
            if self._allows(sizes):
                return sizes
        raise NotAnInstance("no small sizes meet the hypotheses")

    def _allows(self, sizes: Mapping[str, int]) -> bool:
        if not self.problem.template.sizes.items() <= sizes.items():
            return False
        if any(limit.at(sizes) < 1 for limit in self.problem.proposition.size_limits):
            return False
        value = Evaluator(Instance(sizes), self.work)
        for condition in self.problem.conditions:
            # A condition that needs a function or an index raises, and is met later.
            with suppress(NotAnInstance):
                if not names_in(condition) and value.holds(condition) is False:
                    return False
        return True

    def _by_climbing(self) -> Instance | None:
        """Climb from the two tightest instances at each small size, where steps are cheap."""
        by_size: dict[int, list[Evaluator]] = {}
        for _, value in sorted(self.tightest, key=lambda pair: -pair[0]):
            by_size.setdefault(max(value.instance.sizes.values(), default=1), []).append(value)
        with suppress(NotAnInstance):
            for value in (v for size in sorted(by_size)[:4] for v in by_size[size][:2]):
                if climb(self.problem, value, self.rng):
                    return self._shrunk(value)
        return None

    def _by_approximation(self) -> Instance | None:
        hard = hard_equations(self.problem)
        equations = [condition for condition in self.problem.conditions if condition.op == "equal"]
        attempts = [(style, size) for size in (1, 2, 2, 3) for style in (SMALL, SCALED, GENERIC)]
        for count, (style, largest) in enumerate(attempts if hard else []):
            with suppress(NotAnInstance):
                relaxed = equations if count % 2 else hard
                sizes, draws = self._sizes(largest, unequal=False), Draws(self.rng, style)
                instance = approximate(self.problem, relaxed, sizes, draws, self.work)
                if check_instance(self.problem.proposition, instance, self.work)[0] is False:
                    return instance
                self.passed += 1
        return None

    def _shrunk(self, value: Evaluator) -> Instance:
        self.work.left = SHRINKING_STEPS
        sizes = dict(value.instance.sizes)
        for cap in (1, 2):
            smaller = self._rebuilt(
                sizes | {n: min(sizes[n], cap) for n in self.problem.size_names}, value
            )
            if smaller:
                value = smaller
                break
        # Lowering one size can free another, as where m > n is needed.
        for name in [*sizes, *sizes][:-1]:
            while value.instance.sizes[name] > 1:
                fewer = {**value.instance.sizes, name: value.instance.sizes[name] - 1}
                if not (smaller := self._rebuilt(fewer, value)):
                    break
                value = smaller
        value = self._rebuilt(value.instance.sizes, value) or value
        self.work.left = SHRINKING_STEPS
        with suppress(NotAnInstance):
            simplify(self.problem, value)
        return snapshot(value)

    def _rebuilt(self, sizes: Mapping[str, int], current: Evaluator) -> Evaluator | None:
        """A new counterexample at those sizes: smaller than the current one, or else simpler."""
        for style in (SPARSE, SMALL, SMALL, SPECIAL, GENERIC) if self._allows(sizes) else ():
            with suppress(NotAnInstance):
                value = self._build(sizes, style)
                smaller = sizes != current.instance.sizes
                progress = smaller or complexity(value) < complexity(current)
                if progress and self.problem.verdict(value) is False:
                    return value
        return None
