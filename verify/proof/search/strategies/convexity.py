"""Inequalities about convex and smooth functions, and others that need a sum of squares."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations, permutations, product

from verify.language import build as b
from verify.language.indices import is_closed
from verify.language.node import Node, subtrees
from verify.language.operators.objectives import CALLS, CURVATURES
from verify.language.sizes import ONE
from verify.proof.search.algebra import is_call
from verify.proof.search.facts import Application, Fact, property_of
from verify.proof.search.gram.combination import odd_letters, show_by_combination
from verify.proof.search.gram.form import calls_in
from verify.proof.search.inequalities.bounds import subject_of
from verify.proof.search.inequalities.goals import Inequalities
from verify.proof.search.prover import Prover, Strategy

MAX_POINTS, PLAIN_ROUND = 6, 2
RULES = """convex_lower_bound descent_lemma smooth_convex_interpolation smooth_is_weakly_convex
    weaker_convexity"""
Search = Callable[[], Inequalities]
Instance = tuple[str, tuple[Fact, ...], tuple[Node, ...]]  # an axiom, premises, and values of f


def _curvatures(prover: Prover) -> list[Fact]:
    return [f for f in prover.assumed if f.subject and f.subject.op in CURVATURES]


def _stages(search: Inequalities, goal: Node) -> Iterator[list[Fact]]:
    """Sets of inequalities between the points in play. The later ones are sharper and longer."""
    prover, algebra, infer = search.prover, search.algebra, search.bounds.infer
    known = [f.subject for f in (*prover.assumed, *prover.equations) if f.subject]
    points: dict[str, dict[Node, Node]] = {}
    for call in calls_in(goal, *known):
        f, X = call.args
        points.setdefault(f, {}).setdefault(algebra.normalise(X), Node("function_value", f, X))
    tangents, cocoercive, sharpest, lipschitz = (list[Instance]() for _ in range(4))
    for f, at in points.items():
        values = tuple(at.values())[:MAX_POINTS]
        own = [fact for fact in _curvatures(prover) if subject_of(fact).args[0] == f]
        convex, smooth = ([x for x in own if subject_of(x).op == op] for op in CURVATURES)
        weak = [infer("smooth_is_weakly_convex", [values[0], _constant(x)], x) for x in smooth]
        plain = [x for x in convex if _constant(x) is b.number(0)]
        for fact in convex if smooth and not plain else ():
            terms = values[0], _constant(fact), b.number(0)
            plain += search.bounds.conclusions("weaker_convexity", *terms)
        tangents += [("convex_lower_bound", (x,), values) for x in convex or weak]
        tangents += [("descent_lemma", (x,), values) for x in smooth]
        for stage, lower in ((cocoercive, plain), (sharpest, convex), (lipschitz, weak)):
            stage += [("smooth_convex_interpolation", x, values) for x in product(lower, smooth)]

    # With no value of a function in play, only the sums over both orders of a pair are of use.
    in_sums = all(call.op != "function_value" for call in calls_in(goal, *known))

    @cache
    def at_each_pair(name: str, premises: tuple[Fact, ...], values: tuple[Node, ...]) -> list[Fact]:
        facts = []
        for pair in combinations(values, 2):
            if pair[0].args[1].shape == pair[1].args[1].shape:
                terms = ([u, v.args[1], *map(_constant, premises)] for u, v in (pair, pair[::-1]))
                both = [infer(name, each, *premises) for each in terms]
                facts += [search.bounds.sum(both)] if in_sums else both
        return facts

    extras = [[], cocoercive, cocoercive + sharpest, lipschitz]
    for instances in dict.fromkeys(tuple(dict.fromkeys(tangents + extra)) for extra in extras):
        yield [fact for instance in instances for fact in at_each_pair(*instance)]


def _constant(fact: Fact) -> Node:
    return subject_of(fact).args[1]


def _show(search: Inequalities, goal: Node, kind: str) -> Fact | None:
    absolute = (x.args[1] for x in odd_letters(search, goal) if is_call(x, "abs"))
    more = [fact for x in absolute for fact in search.bounds.conclusions("absolute_bounds", x)]
    for facts in _stages(search, goal):
        with search.algebra.budget.share(2):
            if fact := show_by_combination(search, goal, kind, facts + more):
                return fact
    return None


def _learn_constants(search: Inequalities, goal: Node) -> None:
    """Add the fact mu <= L, and what is needed of a rate such as q^k or exp(-k a)."""
    prover, bounds = search.prover, search.bounds
    for lower, upper in permutations(_curvatures(prover), 2):
        low, high = subject_of(lower), subject_of(upper)
        if (low.op, high.op) == CURVATURES and low.args[0] == high.args[0]:
            zero = b.number(0)
            terms = Node("function_value", low.args[0], zero), zero, low.args[1], high.args[1]
            prover.assume(bounds.infer("smooth_convex_interpolation", terms, lower, upper, part=1))
    search.import_facts()
    known = [fact.subject for fact in prover.assumed if fact.subject]
    rates = [x for x in subtrees(goal, *known) if is_closed(x) and x.is_scalar]
    for base, exponent in (x.args for x in rates if x.op == "power" and x.args[1].names):
        for k in dict.fromkeys([exponent, exponent - dict(exponent.terms).get((), 0)]):
            prover.assume(*bounds.conclusions("power_is_monotone", base, base, b.size(k), part=0))
    exponents = [x.args[1] for x in rates if is_call(x, "exp")]
    for x, y in permutations(exponents[:2], 2):
        prover.assume(*bounds.conclusions("exp_is_convex", x, y, part=0)[: x in subtrees(goal)])
    for x in exponents[:1] if len(exponents) == 1 else ():
        prover.assume(*bounds.conclusions("exp_is_convex", x, x, part=1))
    search.import_facts()


def _reduced(search: Inequalities, goal: Node, kind: str, depth: int = 2) -> Fact | None:
    """Square a bound on a norm, and split an absolute value, until the goal is quadratic."""
    ring, odd = search.ring, odd_letters(search, goal)
    if depth and any(node.op == "norm" or is_call(node, "abs") for node in odd):
        show = partial(_reduced, search, depth=depth - 1)
        if any(node.op == "norm" for node in odd):
            fact = search.reductions.by_squares(goal, ring.terms(goal), kind, show)
        else:
            fact = next(filter(None, search.reductions.attempts(goal, kind, show, show)), None)
        if fact:
            return search.bounds.restate(fact, goal, kind)
    return _show(search, goal, kind)


def _applies(prover: Prover, statement: Node) -> bool:
    kind, goal = property_of(statement)
    usual_order = not (prover.algebra.unopened or prover.algebra.light_inverses)
    return usual_order and kind in ("psd", "pd") and goal.is_scalar


def _comes_first(prover: Prover) -> bool:
    """Whether there is a convex function, or a step of a recurrence between vectors."""
    steps = (f.subject for f in prover.equations if f.subject and f.shape[0] != ONE == f.shape[1])
    return bool(_curvatures(prover)) or any(node.op == "member" for node in subtrees(*steps))


def by_convexity(search: Search, prover: Prover, statement: Node) -> Fact | None:
    if not (_applies(prover, statement) and _comes_first(prover)):
        return None
    kind, goal = property_of(statement)
    _learn_constants(search(), goal)
    if fact := _reduced(search(), goal, kind):
        return fact
    # What is no quadratic form is left to the rules for norms, with the tangents to start from.
    norms = [node for node in odd_letters(search(), goal) if node.op == "norm"]
    if norms or any(node.op == "spectral" for node in subtrees(goal)):
        prover.assume(*next(_stages(search(), goal)))
        known = subtrees(*(fact.subject for fact in prover.assumed if fact.subject))
        bounded = [x.args[0] for x in known if x.op == "norm" and x.args[0].op in CALLS]
        for G, N in product(bounded, norms):
            prover.assume(*search().bounds.conclusions("cauchy_schwarz", G, N.args[0]))
    return None


def weaker_constant(prover: Prover, statement: Node, kind: str) -> Iterator[Application]:
    for known in map(subject_of, _curvatures(prover)) if statement.op == "convex" else ():
        value = Node("function_value", statement.args[0], b.number(0))
        if known.op == "convex":
            yield "weaker_convexity", value, known.args[1], statement.args[1]


def zero_by_convexity(search: Search, prover: Prover, goal: Node) -> None:
    """An equation, such as that a minimiser is unique, from inequalities."""
    if prover.round_number != 1 or not _curvatures(prover):
        return
    _learn_constants(search(), goal)
    infer = search().bounds.infer
    if goal.is_scalar:
        above = _show(search(), goal, "psd")
        if above and (below := _show(search(), -goal, "psd")):
            prover.basis.add(infer("zero_by_both_signs", [goal], above, below))
    elif small := _show(search(), -b.trace(goal.T * goal), "psd"):
        I = b.identity(goal.rows)
        unit = search().bounds.weak(infer("evidently_positive", [I]))
        prover.basis.add(infer("zero_by_quadratic_form", [I, goal], unit, small))


def by_squares(search: Search, prover: Prover, statement: Node) -> Fact | None:
    """Any other inequality, once the cheaper searches have failed."""
    if prover.round_number == PLAIN_ROUND and _applies(prover, statement):
        kind, goal = property_of(statement)
        return None if _comes_first(prover) else _show(search(), goal, kind)
    return None


def strategy(prover: Prover) -> Strategy:
    search = cache(partial(Inequalities, prover))
    return Strategy(
        rules=RULES,
        on_equation=[partial(zero_by_convexity, search)],
        backward=[weaker_constant],
        before_search=[partial(by_convexity, search)],
        after_round=[partial(by_squares, search)],
    )
