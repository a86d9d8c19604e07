"""What the search must find values for, and the conditions that they have to meet."""

from dataclasses import replace
from functools import lru_cache
from random import Random

from verify.statement import build as b
from verify.statement.node import Node, subtrees
from verify.statement.proposition import Proposition
from verify.statement.sizes import Size
from verify.witness.errors import NotAnInstance
from verify.witness.evaluation import Evaluator, names_in
from verify.witness.grounding import degree, givens, ground
from verify.witness.instance import Instance
from verify.witness.truth import Truth, truth

OUTCOMES = 5


class Puzzle:
    def __init__(self, proposition: Proposition) -> None:
        proposition.check_shapes()
        self.proposition = proposition
        nodes = list(subtrees(*proposition.statements))
        sizes = [arg for node in nodes for arg in node.args if isinstance(arg, Size)]
        self.size_names = sorted({name for size in sizes for name in size.names})
        self.functions = sorted(
            {n.args[0] for n in nodes if n.op in ("apply", "activate", "slope")}
        )
        self.same_in_all_columns = {node.args[0] for node in nodes if node.op == "apply"}
        self.units = [node for node in nodes if node.op == "unit"]
        try:
            self._ground(nodes, path_degree=2)
        except NotAnInstance:
            self._ground(nodes, path_degree=0)
        grounded = subtrees(self.conclusion, *self.conditions)
        self.symbols = {n.args[0]: n for n in grounded if n.op in ("symbol", "time")}

    def _ground(self, nodes: list[Node], path_degree: int) -> None:
        paths = [node for node in nodes if node.op == "path"]
        random = any(n.op == "random" for n in nodes) or any(path.args[4] for path in paths)
        self.frame = Instance(
            formulas={path.args[0]: _polynomial(path, path_degree) for path in paths},
            outcomes=OUTCOMES if random else 1,
        )
        self.conditions = givens(self.proposition, self.frame)
        self.conclusion = ground(self.proposition.conclusion, self.frame)

    def verdict(self, value: Evaluator) -> Truth:
        return truth(self.conclusion, value)

    def is_refuted_by(self, value: Evaluator) -> bool:
        try:
            return self.verdict(value) is False and self.is_met_by(value)
        except NotAnInstance:
            return False

    def is_met_by(self, value: Evaluator) -> bool:
        return all(truth(condition, value) for condition in self.conditions)

    def schedule(
        self, conditions: list[Node], rng: Random, noise: float
    ) -> list[tuple[Node, list[Node]]]:
        """The symbols in the order to choose them, each with the conditions that it completes.

        The last symbol of a condition has to meet it, so the plan is made from the end, with
        symbols that can most easily meet all of theirs.
        """
        waiting = {name: [c for c in conditions if name in names_in(c)] for name in self.symbols}
        plan = []
        while any(waiting.values()):
            scores = {
                name: _difficulty(self.symbols[name], due) + noise * rng.random()
                for name, due in waiting.items()
                if due
            }
            last = min(scores, key=scores.__getitem__)
            plan.append((self.symbols[last], waiting.pop(last)))
            waiting = {k: [c for c in due if last not in names_in(c)] for k, due in waiting.items()}
        return [(self.symbols[name], []) for name in waiting] + plan[::-1]


def snapshot(value: Evaluator) -> Instance:
    return replace(value.instance, values=dict(value.values), formulas=dict(value.formulas))


def _polynomial(path: Node, highest: int) -> Node:
    """A path with symbols for coefficients."""
    name, _, rows, cols, random, _ = path.args
    time, kind = Node("time", "t"), "random" if random else "symbol"
    coefficients = [Node(kind, f"{name}[t^{k}]", rows, cols) for k in range(highest + 1)]
    return b.add(b.mul([time] * k + [term]) for k, term in enumerate(coefficients))


@lru_cache(maxsize=10_000)
def is_affine(condition: Node, *symbols: Node) -> bool:
    """Whether the condition is an equation, an inequality or definiteness, of affine terms."""
    relation = condition.op in ("equal", "le", "lt", "psd", "pd")
    names = [symbol.args[0] for symbol in symbols]
    return relation and all(degree(side, *names) in (0, 1) for side in condition.children)


def _difficulty(symbol: Node, conditions: list[Node]) -> float:
    total = 0.0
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
