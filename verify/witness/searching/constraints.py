"""What the search must find values for, and the conditions that they have to meet."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import product
from random import Random

from verify.language import build as b
from verify.language.indices import free_names
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.real_forms import by_parts
from verify.witness.errors import NotAnInstance
from verify.witness.evaluation.evaluator import Evaluator, Truth, names_in
from verify.witness.evaluation.grounding import degree, givens, ground, times_in, without_increments
from verify.witness.evaluation.instance import Instance
from verify.witness.searching.complexes import complex_formulas
from verify.witness.searching.curvatures import with_curvatures
from verify.witness.searching.templates import templates


class Constraints:
    """A proposition on one template, as conditions on plain symbols."""

    def __init__(self, proposition: Proposition, template: Instance) -> None:
        self.proposition = proposition
        nodes = list(subtrees(*proposition.statements))
        names = frozenset[str]().union(*map(free_names, proposition.statements))
        self.size_names = sorted(names - template.sizes.keys())
        self.functions = sorted(
            {n.args[0] for n in nodes if n.op in ("apply", "activate", "slope")}
        )
        self.same_in_all_columns = {node.args[0] for node in nodes if node.op == "apply"}
        self.units = [node for node in nodes if node.op == "unit"]
        self.template = template
        trees = [ground(proposition.conclusion, template), *givens(proposition, template)]
        # Written out, a derivative in time shows in which coefficients it is affine.
        trees = list(map(without_increments, trees))
        symbols = (node for node in subtrees(*trees) if node.op == "symbol")
        known = {n: template.formulas[n.args[0]] for n in symbols if n.args[0] in template.formulas}
        self.conclusion, *self.conditions = (tree.replace(known) for tree in trees)
        if template.taylor:
            # At time 0 each coefficient is one derivative, for which its ODE is easily solved.
            at_zero = dict.fromkeys(times_in(*trees), b.number(0))
            self.conditions = [_without_zeros(c.replace(at_zero)) for c in self.conditions]
            self.conditions += [b.equal(time, 0) for time in at_zero]
        grounded = subtrees(*trees, *known.values())
        named = (n for n in grounded if n.op in ("symbol", "time") and n not in known)
        self.symbols = {n.args[0]: n for n in named}

    def verdict(self, value: Evaluator) -> Truth:
        return value.holds(self.conclusion)

    def is_refuted_by(self, value: Evaluator) -> bool:
        try:
            return self.verdict(value) is False and self.is_met_by(value)
        except NotAnInstance:
            return False

    def is_met_by(self, value: Evaluator) -> bool:
        return all(value.holds(condition) for condition in self.conditions)

    def schedule(
        self, conditions: list[Node], rng: Random, noise: float
    ) -> list[tuple[Node, list[Node]]]:
        """The symbols in the order to choose them, each with the conditions that it completes.

        The last symbol of a condition has to meet it, so the plan is made from the end, with
        symbols that can most easily meet all of theirs.
        """
        waiting = {name: [c for c in conditions if name in names_in(c)] for name in self.symbols}
        plan, is_unrolled = [], bool(self.template.sizes)
        while any(waiting.values()):
            scores = {
                name: _difficulty(self.symbols[name], due)
                + noise * rng.random()
                - 3 * (is_unrolled and _is_next_in_sequence(self.symbols[name], due))
                for name, due in waiting.items()
                if due
            }
            last = min(scores, key=scores.__getitem__)
            plan.append((self.symbols[last], waiting.pop(last)))
            waiting = {k: [c for c in due if last not in names_in(c)] for k, due in waiting.items()}
        return [(self.symbols[name], []) for name in waiting] + plan[::-1]


def snapshot(value: Evaluator) -> Instance:
    return replace(value.instance, values=dict(value.values), formulas=dict(value.formulas))


def constraint_sets(proposition: Proposition) -> Iterator[Constraints]:
    """The constraints of each template in which the hypotheses can be checked."""
    proposition.check_shapes()
    choices = complex_formulas(proposition) if proposition.is_complex else [{}]
    proposition = by_parts(proposition)
    for formulas, template in product(
        choices, with_curvatures(proposition, templates(proposition))
    ):
        with suppress(NotAnInstance):
            yield Constraints(
                proposition, replace(template, formulas={**template.formulas, **formulas})
            )


def _without_zeros(tree: Node) -> Node:
    done: dict[Node, Node] = {}
    for node in subtrees(tree):
        vanishes = node.op == "mul" and b.number(0) in node.children
        done[node] = b.zeros(*node.shape) if vanishes else node.with_children(done.__getitem__)
    return done[tree]


@lru_cache(maxsize=10_000)
def is_affine(condition: Node, *symbols: Node) -> bool:
    """Whether the condition is an equation, an inequality or definiteness, of affine terms."""
    relation = condition.op in ("equal", "le", "lt", "psd", "pd")
    names = [symbol.args[0] for symbol in symbols]
    return relation and all(degree(side, *names) in (0, 1) for side in condition.children)


def _is_next_in_sequence(symbol: Node, conditions: list[Node]) -> bool:
    """Whether its one condition gives or bounds it, so that a recurrence is run forwards."""
    return len(conditions) == 1 and symbol in conditions[0].children and "[" in symbol.args[0]


def _difficulty(symbol: Node, conditions: list[Node]) -> float:
    # Every step of a recurrence has the slope of its function, which can meet only one of them.
    equations = sum(condition.op == "equal" for condition in conditions)
    total = 10.0 * (equations > 1 and symbol.args[0].endswith("[slope]"))
    for condition in conditions:
        alone = len(names_in(condition)) == 1
        if condition.op == "equal" and alone:
            total += 0.3 if is_affine(condition, symbol) else 2
        elif condition.op == "equal":
            too_few = symbol.is_scalar and not condition.args[0].is_scalar
            total += (0 if is_affine(condition, symbol) else 3) + 2 * too_few
            total += 0.3 * (symbol.shape != condition.args[0].shape)
        elif condition.op != "invertible":
            total += 0.5 if alone else 0.6 - 0.5 * is_affine(condition, symbol)
    return total
