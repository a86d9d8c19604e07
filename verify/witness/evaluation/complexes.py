"""A complex claim's values, put together from those of its real and imaginary parts."""

from dataclasses import replace

from verify.language import build as b
from verify.language.node import STATEMENTS, Node
from verify.language.proposition import Proposition
from verify.language.real_forms import Parts
from verify.witness.errors import Undetermined
from verify.witness.evaluation.counterexample import Counterexample, by_index
from verify.witness.evaluation.evaluator import Evaluator
from verify.witness.evaluation.grounding import ground


def with_complex_values(claim: Proposition, checked: Counterexample) -> Counterexample:
    """The complex counterexample, from one that was checked on the real and imaginary parts."""
    parts, value = Parts(claim), Evaluator(checked.instance)

    def grounded(tree: Node) -> Node:
        return ground(tree, checked.instance)

    goals = b.conjuncts(claim.conclusion)
    failing = (goal for goal in goals if value.holds(grounded(parts.statement(goal))) is False)
    goal = next(failing, goals[-1])
    goal = goal.args[0] if goal.op == "not" else goal
    pairs = [parts.pair(side) for side in goal.children if side.op not in STATEMENTS]
    try:
        sides = [(value(grounded(z.re)), value(grounded(z.imaginary))) for z in pairs]
    except Undetermined:
        sides = []
    real, imaginary = {}, {}
    for name, M in checked.enclosures.items():
        if name.startswith("Im "):
            imaginary[name[3:]] = M
        else:
            real[name.removeprefix("Re ")] = M
    real = {name: 0 * M for name, M in imaginary.items()} | real
    return replace(
        checked,
        enclosures={name: real[name] for name in sorted(real, key=by_index)},
        imaginary=imaginary,
        scalars=frozenset(name.removeprefix("Re ").removeprefix("Im ") for name in checked.scalars),
        side_values=[x for x, _ in sides],
        imaginary_sides=[y for _, y in sides],
    )
