"""Building values that meet hypotheses, one symbol at a time.

Equations that are affine in the symbol are solved. For other conditions, values of the usual
structures are proposed and tested, so nothing here recognises a hypothesis by its spelling.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from verify.language.node import Node
from verify.witness.errors import NotAnInstance, Undefined, Undetermined
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.curves import Curve
from verify.witness.evaluation.evaluator import Evaluator, Work, names_in
from verify.witness.evaluation.matrices import Matrix
from verify.witness.searching import linear
from verify.witness.searching.constraints import Constraints, is_affine
from verify.witness.searching.draws import SCALES, Draws, Family, structures
from verify.witness.written import defining_formula

MAX_PROPOSALS = 70


def build(
    problem: Constraints, conditions: list[Node], sizes: Mapping[str, int], draws: Draws, work: Work
) -> Evaluator:
    """Values that meet the conditions. Raises `NotAnInstance` if this attempt fails."""
    value = _setting(problem, conditions, sizes, draws, work)
    noise = 0.5 if draws.style.is_generic else draws.rng.choice([0.5, 2, 6])
    work.spend(len(problem.symbols) * len(conditions))
    completed: list[Node] = []
    for symbol, due in problem.schedule(conditions, draws.rng, noise):
        completed += due
        is_last = len(value.values.keys() | {symbol.args[0]}) == len(problem.symbols)
        aim = problem.conclusion if is_last and not draws.style.is_generic else None
        if not _Choice(symbol, due, value, draws).make(aim):
            _solve_jointly(symbol, completed, problem, value, draws)
    return value


def _solve_jointly(
    stuck: Node, conditions: list[Node], problem: Constraints, value: Evaluator, draws: Draws
) -> None:
    """Choose earlier symbols again together with this one, as A + B = I with A = 2B needs."""
    equations = [condition for condition in conditions if condition.op == "equal"]
    names = {name for e in equations if stuck.args[0] in names_in(e) for name in names_in(e)}
    group: list[Node] = []
    for name in draws.rng.sample(sorted(names), len(names)):
        larger = [*group, problem.symbols[name]]
        if all(is_affine(equation, *larger) for equation in equations):
            group = larger
    shapes = list(map(value.shape, group))
    count = sum(rows * cols for rows, cols in shapes)
    if stuck in group and len(group) > 1 and count <= linear.MAX_UNKNOWNS:
        rows = [row for e in equations for row in linear.equation_rows(e, group, value)]
        entries = iter(linear.Solutions(rows, value).completing(draws.plain(count, 1)).entries())
        for symbol, (height, width) in zip(group, shapes, strict=True):
            value.assign(
                symbol.args[0], mat.matrix(height, width, [*islice(entries, height * width)])
            )
        if all(value.holds(condition) for condition in conditions):
            return
    raise NotAnInstance(f"no value was found for {stuck}")


def _setting(
    problem: Constraints, conditions: list[Node], sizes: Mapping[str, int], draws: Draws, work: Work
) -> Evaluator:
    """Indices and functions that meet the conditions in which no symbol appears."""
    for _ in range(12 if problem.functions or problem.units else 1):
        indices = {u.args[0]: draws.rng.randrange(max(1, u.rows.at(sizes))) for u in problem.units}
        curves: dict[str, tuple[Curve, ...]] = {
            name: (draws.curve(),) for name in problem.functions
        }
        for name in problem.functions:
            if name not in problem.same_in_all_columns and draws.chance(0.3):
                curves[name] += (draws.curve(),)
        value = Evaluator(
            replace(problem.template, sizes=sizes, curves=curves, indices=indices), work
        )
        if all(value.holds(c) for c in conditions if not names_in(c)):
            return value
    raise NotAnInstance("no functions or indices meet the hypotheses")


class _Choice:
    """The choice of one symbol, which must meet the conditions that it completes."""

    def __init__(self, symbol: Node, due: list[Node], value: Evaluator, draws: Draws) -> None:
        self.symbol, self.due, self.value, self.draws = symbol, due, value, draws
        self.name, self.shape = symbol.args[0], value.shape(symbol)
        self.entries = self.shape[0] * self.shape[1]
        self.open = list(due)
        """The conditions that the affine equations do not settle."""
        self.rows: linear.Rows = []

    def make(self, to_break: Node | None) -> bool:
        """Choose the symbol's value, and say whether one was found.

        The first solution of a nonlinear equation is often a trivial one. So there, go on for
        one at which `to_break` is false.
        """
        for condition in self.due:
            if (formula := defining_formula(condition, self.symbol)) is not None:
                return self._define(formula)
        fallbacks = []
        for candidate in islice(self._candidates(), MAX_PROPOSALS):
            self.value.work.spend(10 + self.entries)
            self.value.assign(self.name, candidate)
            if self._meets(self.open):
                nonlinear = any(condition.op == "equal" for condition in self.open)
                if not (to_break and nonlinear) or self.value.holds(to_break) is False:
                    return True
                fallbacks.append(candidate)
        return bool(fallbacks) and self._meets_with(fallbacks[0])

    def _define(self, formula: Node) -> bool:
        if mat.is_exact(self.value(formula)):
            self.value.assign(self.name, self.value(formula))
        else:
            self.value.formulas[self.name] = formula
        return self._meets(self.due)

    def _meets(self, conditions: list[Node]) -> bool:
        try:
            return all(self.value.holds(condition) for condition in conditions)
        except Undefined:
            return False

    def _candidates(self) -> Iterator[Matrix]:
        for equation in self.due:
            if equation.op == "equal" and self._is_solvable(equation):
                with suppress(Undetermined):
                    self.rows += linear.equation_rows(equation, [self.symbol], self.value)
                    self.open.remove(equation)
        if not self.rows:
            yield from self._proposals()
            return
        solutions = linear.Solutions(self.rows, self.value)
        if not solutions.exist:
            return
        for count, proposal in enumerate(self._proposals()):
            candidate = solutions.completing(proposal)
            yield candidate
            if solutions.unique:
                return
            if count == 0:
                yield from self._iterates(candidate)
                yield solutions.shortest(*self.shape)

    def _is_solvable(self, condition: Node) -> bool:
        return self.entries <= linear.MAX_UNKNOWNS and is_affine(condition, self.symbol)

    def _iterates(self, candidate: Matrix) -> Iterator[Matrix]:
        """For `f(X) = X`, try f(candidate). With f(G) = G A G that makes an inverse reflexive."""
        for equation in self.open:
            if equation.op == "equal" and self.symbol in equation.args:
                self.value.assign(self.name, candidate)
                image = self.value(equation.args[equation.args[0] is self.symbol])
                if mat.is_exact(image) and self._meets_with(image):
                    yield image

    def _meets_with(self, candidate: Matrix) -> bool:
        self.value.assign(self.name, candidate)
        return self._meets(self.due)

    def _proposals(self) -> Iterator[Matrix]:
        kinds = {condition.op for condition in self.open}
        bounded = not kinds <= {"equal", "invertible"}
        families = self._families(kinds)
        for family in families:
            yield family(self.draws, *self.shape)
        if bounded:
            yield from self._aimed()
            for factor in SCALES:
                for family in families[:2]:
                    yield family(self.draws, *self.shape) * factor
        for family in [*families, *structures(*self.shape)]:
            yield family(self.draws, *self.shape)

    def _families(self, kinds: set[str]) -> list[Family]:
        families: list[Family] = [Draws.free]
        if any(c.op in ("psd", "pd") and c.args[0] is self.symbol for c in self.open):
            families = [Draws.semidefinite, Draws.definite]
        elif kinds & {"psd", "pd"} and self.shape[0] == self.shape[1]:
            families.append(Draws.definite)
        if kinds & {"le", "lt"}:
            families += [Draws.positive, Draws.negative]
        if kinds & {"equal", "integer", "or"}:
            skipping = self.draws.style.special / 3
            families += [f for f in structures(*self.shape) if not self.draws.chance(skipping)]
        return families

    def _aimed(self) -> Iterator[Matrix]:
        """Meet an affine inequality by solving for a chosen amount of slack."""
        bounds = [c for c in self.open if c.op != "equal" and self._is_solvable(c)]
        for bound in self.draws.rng.sample(bounds, min(len(bounds), 3)):
            family = {"psd": Draws.semidefinite, "pd": Draws.definite}.get(bound.op, Draws.positive)
            for factor in (1, SCALES[1]):
                slack = family(self.draws, *self.value.shape(bound.args[0])) * factor
                with suppress(Undetermined):
                    aim = linear.equation_rows(bound, [self.symbol], self.value, slack)
                    solutions = linear.Solutions(self.rows + aim, self.value)
                    if solutions.exist:
                        yield solutions.completing(self.draws.plain(*self.shape))
