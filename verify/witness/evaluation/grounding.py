"""Statements about chance and time, as statements about plain symbols on one instance."""

from fractions import Fraction

from verify.language import build as b
from verify.language.derivatives import without_derivatives
from verify.language.node import (
    DERIVATIVES,
    STATEMENTS,
    Linearity,
    Node,
    Regularity,
    is_random,
    subtrees,
)
from verify.language.proposition import Proposition, domain_of
from verify.proof.checker.expansion import Expansion
from verify.witness.errors import NotAnInstance
from verify.witness.evaluation.evaluator import Evaluator, names_in
from verify.witness.evaluation.instance import Instance
from verify.witness.evaluation.odes import at_one_time, paths_in
from verify.witness.evaluation.parabolas import with_parabolas
from verify.witness.evaluation.unrolling import unrolled

MAX_DEGREE = 100


def times_in(*trees: Node) -> list[Node]:
    return [node for node in subtrees(*trees) if node.op == "time"]


def outcome_name(name: str, outcome: int) -> str:
    return f"{name}[{outcome}]"


def givens(proposition: Proposition, instance: Instance) -> list[Node]:
    """What an instance must meet: hypotheses and domain, in all outcomes and at all times."""
    exact, lasting = list[Node](), [*proposition.hypotheses, *proposition.domain]
    if instance.taylor:
        exact, lasting = at_one_time(proposition)
    # With one time and no fixed moment, a short interval around the instance's time will do.
    arguments = (path.args[-1] for path in paths_in(*proposition.statements))
    moments = list(dict.fromkeys([*times_in(*proposition.statements), *arguments]))
    met = [c for ode in exact for c in b.conjuncts(ground(ode, instance))]
    for part in (c for statement in lasting for c in b.conjuncts(statement)):
        for grounded in b.conjuncts(ground(part, instance)):
            if len(moments) == 1 and _is_open(grounded):
                met.append(grounded)
            elif _bounds_time(part):
                met += _on_an_interval(grounded, [ground(moment, instance) for moment in moments])
            else:
                met += _at_all_times(grounded)
    return list(dict.fromkeys(met))


def _bounds_time(statement: Node) -> bool:
    """Whether it is a bound such as 0 <= t, which holds between any two times at which it does."""
    if statement.op not in ("le", "lt") or not statement.args[0].is_scalar:
        return False
    times, gap = times_in(statement), statement.args[1] - statement.args[0]
    return len(times) == 1 and degree(gap, times[0].args[0]) == 1


def _on_an_interval(bound: Node, moments: list[Node]) -> list[Node]:
    """The bound at every named time and a little later, so that its interval is no point."""
    (time,) = times_in(bound)
    return [bound.replace({time: when}) for when in [*moments, moments[0] + Fraction(1, 4)]]


def _is_open(statement: Node) -> bool:
    """Whether the statement, if it holds at one time, holds at all times near that."""
    return statement.op in ("invertible", "lt") and _is_continuous(*statement.children)


def ground(tree: Node, instance: Instance) -> Node:
    """Paths become formulas, and expectations means. A random statement holds in every outcome."""
    tree = with_parabolas(unrolled(tree, instance.sizes))
    if not any(node.op in ("path", "random", "expect", "rate") for node in subtrees(tree)):
        return tree
    tree = _without_paths(tree, instance)
    outcomes = [_in_outcome(tree, k, instance.outcomes) for k in range(instance.outcomes)]
    if is_random(tree) and tree.op not in STATEMENTS:
        raise NotAnInstance(f"{tree} is random, and has no single value")
    return b.all_of(dict.fromkeys(outcomes))


def _without_paths(tree: Node, instance: Instance) -> Node:
    """The tree with formulas for its paths, and derivatives by time taken by increments."""
    variables = {node.args[1] for node in subtrees(tree) if node.op in DERIVATIVES}

    def change(node: Node) -> Node:
        if node.op == "rate" and node.args[1].op == "time":
            node = _derivative_at(node.args[0], node.args[1], node.args[1], 1)
        return _path_at(node, instance, variables) if node.op == "path" else node

    return tree.bottom_up(change)


def _derivative_at(formula: Node, time: Node, moment: Node, order: int) -> Node:
    """A derivative by time, as a term that dual numbers evaluate and that leaves the time free."""
    h = Node("increment", formula.depth + moment.depth)  # unlike any increment inside the two
    formula = formula.replace({time: moment + h if order else moment})
    for _ in range(order):
        formula = Node("rate", formula, h)
    return formula


def _in_outcome(tree: Node, outcome: int, count: int) -> Node:
    taken = names_in(tree)
    done: dict[tuple[Node, int], Node] = {}

    def fixed(node: Node, k: int) -> Node:
        if (node, k) not in done:
            done[node, k] = convert(node, k)
        return done[node, k]

    def convert(node: Node, k: int) -> Node:
        if node.op == "expect":
            return Fraction(1, count) * b.add(fixed(node.args[0], j) for j in range(count))
        if node.op != "random":
            return node.with_children(lambda child: fixed(child, k))
        if (name := outcome_name(node.args[0], k)) in taken:
            raise NotAnInstance(f"the name {name} is needed for an outcome of {node}")
        return b.symbol(name, *node.shape)

    return fixed(tree, outcome)


def _path_at(path: Node, instance: Instance, variables: set[Node]) -> Node:
    name, order, _, _, random, moment = path.args
    if name not in instance.formulas:
        raise NotAnInstance(f"the path {name} has no formula")
    formula = instance.formulas[name]
    time, *others = times_in(formula) or [Node("time", "t")]
    if others or order > MAX_DEGREE or any(node.op == "path" for node in subtrees(formula)):
        raise NotAnInstance(f"the path {name} must be a formula in one time")
    if any(node.op == "symbol" and node in variables for node in subtrees(formula)):
        raise NotAnInstance(f"the path {name} must not depend on a variable of differentiation")
    if is_random(formula) and not random:
        raise NotAnInstance(f"the path {name} is not random")
    if times_in(*domain_of(Node("rate", formula, time))) or not _is_continuous(formula):
        raise NotAnInstance(f"the path {name} is not known to be smooth at all times")
    formula = _without_paths(formula, instance)
    return shaped_like(path, _derivative_at(formula, time, moment, order), instance)


def shaped_like(model: Node, formula: Node, instance: Instance) -> Node:
    """The formula, to stand in for a term whose shape agrees with its own only at these sizes."""
    if formula.shape == model.shape:
        return formula
    value = Evaluator(Instance(instance.sizes))
    if value.shape(formula) != value.shape(model):
        raise NotAnInstance(f"the formula for {model} has the wrong shape")
    rows, cols = (b.slot(a, 0, c) for a, c in zip(model.shape, formula.shape, strict=True))
    return b.mul([rows, formula, cols.T])


def _is_continuous(*terms: Node) -> bool:
    curves = ("apply", "activate")
    return not any(n.op in curves or n.regularity is Regularity.JUMP for n in subtrees(*terms))


def _at_all_times(statement: Node) -> list[Node]:
    """A polynomial of degree d that vanishes at d + 1 times vanishes at all.

    An inequality is met by a gap that stays the same. An equation may also hold by its form alone.
    """
    if not times_in(statement):
        return [statement]
    if degree(statement, *(t.args[0] for t in times_in(statement))) is None:
        statement = without_derivatives(without_increments(statement))
    times = times_in(statement)
    if statement.op in ("le", "lt", "psd", "pd") and times:
        first, *others = statement.children
        gap, at_zero = first - others[0] if others else first, dict.fromkeys(times, b.number(0))
        return [statement.replace(at_zero), *_at_all_times(b.equal(gap, gap.replace(at_zero)))]
    hard = statement.op == "equal" and degree(statement, *(t.args[0] for t in times)) is None
    if hard and not Expansion().expand(statement.args[0] - statement.args[1]):
        return []
    statements = [statement]
    for time in times:
        count = degree(statement, time.args[0])
        if count is None or (count + 1) * len(statements) > MAX_DEGREE:
            raise NotAnInstance(f"cannot show at all times that {statement}")
        statements = [s.replace({time: b.number(k)}) for s in statements for k in range(count + 1)]
    return statements


def without_increments(tree: Node) -> Node:
    """The same tree, with the derivatives that `ground` writes worked out symbolically."""
    tree = tree.bottom_up(
        lambda n: without_derivatives(n) if n.op == "rate" and n.args[1].op == "increment" else n
    )
    sums = (n for n in subtrees(tree) if n.op == "add" and n.args[-1].op == "increment")
    plain: dict[Node, Node] = {}
    for node in sums:
        plain[node] = node.args[0].replace(plain)
    return tree.replace(plain) if plain else tree


def degree(tree: Node, *names: str) -> int | None:
    """A bound on the degree in those symbols. None unless the tree is plainly a polynomial."""
    degrees: dict[Node, int] = {}
    for node in subtrees(tree):
        parts = [degrees[child] for child in node.children]
        if names_in(node).isdisjoint(names):
            degrees[node] = 0
        elif not parts:
            degrees[node] = 1
        elif node.op in ("equal", "rate") or node.operator.linearity is Linearity.JOINT:
            degrees[node] = max(parts)
        elif node.operator.linearity is Linearity.EACH:
            degrees[node] = sum(parts)
        elif node.op == "power" and not node.args[1].names and node.args[1].at_least(0):
            degrees[node] = parts[0] * node.args[1].constant
        else:
            return None
    return degrees[tree]
