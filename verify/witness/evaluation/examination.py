"""Checking an instance against a proposition. Every refutation and certification ends here."""

from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import Any

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import STATEMENTS, Node, subtrees
from verify.language.proposition import Proposition
from verify.language.real_forms import by_parts
from verify.witness.errors import NotAnInstance, Undetermined
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.complexes import with_complex_values
from verify.witness.evaluation.counterexample import Counterexample
from verify.witness.evaluation.crosscheck import confirm_derivatives
from verify.witness.evaluation.evaluator import Evaluator, Truth, Work, names_in
from verify.witness.evaluation.grounding import givens, ground, times_in, without_increments
from verify.witness.evaluation.instance import Instance
from verify.witness.evaluation.krawczyk import enclose
from verify.witness.evaluation.matrices import Matrix

PRECISIONS = (128, 512, 2048)


def evaluate(
    tree: Node, instance: Instance, precision: int = PRECISIONS[0], work: Work | None = None
) -> Matrix | Truth:
    """A term's value, as an `fmpq_mat` or an `arb_mat`; or a statement's truth."""
    if tree.is_complex and tree.op in STATEMENTS:
        tree = by_parts(Proposition(tree)).conclusion
    with mat.precision(precision):
        tree, value = ground(tree, instance), Evaluator(instance, work)
        return value.holds(tree) if tree.op in STATEMENTS else value(tree)


def replay(proposition: Proposition, data: Any) -> Truth:
    """The truth of the conclusion on a stored instance. It runs no search and no stored code."""
    holds, checked = check_instance(proposition, Instance.from_json(data))
    if not checked.agrees_with(data.get("sides")):
        raise NotAnInstance("the stored values of the two sides are not the computed ones")
    return holds


def check_instance(
    proposition: Proposition, instance: Instance, work: Work | None = None
) -> tuple[Truth, Counterexample]:
    """The truth of the conclusion. Raises `NotAnInstance` unless all that it assumes is met."""
    work = work or Work()
    if proposition.is_complex:
        with within_limits(), mat.precision(PRECISIONS[0]):
            proposition.check_shapes()
            holds, checked = check_instance(by_parts(proposition), instance, work)
            return holds, with_complex_values(proposition, checked)
    # No precision narrows a box, or the enclosure of a solution.
    *lower, highest = PRECISIONS[:1] if instance.radii or instance.unknowns else PRECISIONS
    with within_limits():
        proposition.check_shapes()
        _check_formulas(proposition, instance)
        if instance.taylor or instance.unknowns or times_in(*proposition.hypotheses):
            confirm_derivatives(proposition)  # what holds at all times, or in a box, is symbolic
        for precision in lower:
            try:
                holds, checked = _check_at(precision, proposition, instance, work)
            except Undetermined:
                continue
            if holds is not None:
                return holds, checked
        return _check_at(highest, proposition, instance, work)


@contextmanager
def within_limits() -> Iterator[None]:
    """Turn a statement that is unsupported or too deep into `NotAnInstance`."""
    try:
        yield
    except (Unsupported, RecursionError) as error:
        raise NotAnInstance(f"the instance cannot be evaluated: {error}") from None


def _check_at(
    bits: int, proposition: Proposition, instance: Instance, work: Work
) -> tuple[Truth, Counterexample]:
    with mat.precision(bits):
        value = Evaluator(instance, work)
        for limit in proposition.size_limits:
            if value.size(limit) < 1:
                raise NotAnInstance(f"the sizes do not meet {limit} >= 1")
        conditions = givens(proposition, instance)
        conclusion = ground(proposition.conclusion, instance)
        solved = enclose(conditions, value) if instance.unknowns else []
        for condition in conditions:
            _require(condition, value, solved)
        # Each symbol needs a value that fits, even where the verdict does not depend on it.
        leaves = [n for n in subtrees(conclusion, *conditions) if not n.children]
        for leaf in leaves:
            value(leaf)
        holds = value.holds(conclusion)
        if holds and (instance.taylor or times_in(conclusion)):
            # One moment cannot show that something holds at all times, unless time drops out.
            confirm_derivatives(proposition)
            holds = None if instance.taylor or times_in(without_increments(conclusion)) else holds
        return holds, Counterexample.of(value, leaves, _sides(conclusion, value))


def _require(condition: Node, value: Evaluator, solved: list[Node]) -> None:
    holds = value.holds(condition)
    if holds is False:
        raise NotAnInstance(f"the values do not meet the condition {condition}")
    if holds is None and condition not in solved:
        raise Undetermined(f"the values cannot be shown to meet the condition {condition}")


def _check_formulas(proposition: Proposition, instance: Instance) -> None:
    formulas = instance.formulas
    if twice := formulas.keys() & instance.values.keys():
        raise NotAnInstance(f"{min(twice)} has both a value and a formula")
    try:
        TopologicalSorter({name: names_in(term) for name, term in formulas.items()}).prepare()
    except CycleError as cycle:
        raise NotAnInstance(f"the formula for {cycle.args[1][0]} depends on itself") from None
    for node in subtrees(*proposition.statements, *formulas.values()):
        _ = node.shape
        if node.op == "symbol" and node.args[0] in formulas and times_in(formulas[node.args[0]]):
            raise NotAnInstance(f"{node} is constant, so its formula cannot mention a time")


def _sides(conclusion: Node, value: Evaluator) -> list[Matrix]:
    """The values to show: of the first part of the conclusion that fails, or else the last."""
    parts = b.conjuncts(conclusion)
    part = next((part for part in parts if value.holds(part) is False), parts[-1])
    part = part.args[0] if part.op == "not" else part
    try:
        return [value(side) for side in part.children if side.op not in STATEMENTS]
    except Undetermined:
        return []
