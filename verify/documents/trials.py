"""Cheap tests and short proofs of one reading of a step. A test only steers; it is no verdict."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from verify.decide import prove
from verify.documents.assumptions import definitions, unknowns
from verify.language import build as b
from verify.language.derivatives import without_derivatives
from verify.language.errors import Unsupported
from verify.language.indices import is_closed
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition, domain_of
from verify.language.real_forms import by_parts
from verify.language.storage import node_from_json
from verify.proof.search import QUICK_STEPS
from verify.result import Result
from verify.verdict import Verdict
from verify.witness import Instance, search
from verify.witness.evaluation.evaluator import Evaluator, Work
from verify.witness.evaluation.examination import within_limits
from verify.witness.evaluation.grounding import ground
from verify.witness.evaluation.matrices import Matrix, is_exact, precision
from verify.witness.searching.search import PRECISION, generic_instances

FIRST_STEPS, MAX_PARTS = 5_000, 4
_NO_INSTANCE = "no values were found that meet what the text assumes, so it may contradict itself"


@lru_cache(maxsize=512)
def samples(proposition: Proposition) -> list[Instance]:
    """Two instances of the hypotheses, without values such as 0 and I, which meet too many."""
    defined = {symbol.args[0] for symbol in definitions(proposition)}
    with suppress(ValueError), within_limits(), precision(PRECISION):
        telling = (
            instance
            for instance in generic_instances(proposition)
            if not any(_is_plain(x) for name, x in instance.values.items() if name not in defined)
        )
        return list(islice(telling, 2))
    return []


def _is_plain(value: Matrix) -> bool:
    entries = value.entries()
    return 0 in entries and all(x in (0, 1, -1) for x in entries)


def tester(instances: list[Instance]) -> Callable[[Node], bool | None]:
    """A test that a statement fails on no instance. It gives None if it has a value on none."""
    evaluators = [Evaluator(instance) for instance in instances]

    def test(statement: Node) -> bool | None:
        found = None
        for value in evaluators:
            value.work = Work()
            with suppress(ValueError, Unsupported), precision(PRECISION):
                real = by_parts(Proposition(statement)).conclusion
                if value.holds(ground(real, value.instance)) is False:
                    return False
                found = True
        return found

    return test


@lru_cache(maxsize=512)
def holds(proposition: Proposition) -> bool | None:
    return tester(samples(proposition))(proposition.conclusion)


def assuming(proposition: Proposition, *more: Node) -> Proposition:
    return replace(proposition, hypotheses=tuple(dict.fromkeys(proposition.hypotheses + more)))


@lru_cache(maxsize=256)
def short_proof(proposition: Proposition) -> Result:
    """A proof on a small budget, from the hypotheses that it needs, which some values must meet."""
    satisfiable = bool(samples(proposition))
    via: list[Node] = []
    result = prove(proposition, via, FIRST_STEPS, satisfiable)
    if not (result or result.contradictory):
        via = _equal_parts(proposition)
        is_equation = proposition.conclusion.op == "equal"
        result = prove(proposition, via, QUICK_STEPS // (1 if is_equation else 3), satisfiable)
    if not result:
        return result
    fewer = replace(proposition, hypotheses=_used(result, proposition))
    if fewer != proposition:
        result = prove(fewer, via, QUICK_STEPS, satisfiable) or result
    proved = result.proposition or proposition
    if proved.hypotheses and not (samples(proposition) or samples(proved) or _is_met(proved)):
        return Result(Verdict.UNDECIDED, proposition, reason=_NO_INSTANCE)
    return result


def _equal_parts(proposition: Proposition) -> list[Node]:
    """Equations between a part of each side that hold on an instance, and so are worth proving."""
    conclusion = proposition.conclusion
    if conclusion.op != "equal" or conclusion.is_complex or not samples(proposition):
        return []
    value = Evaluator(samples(proposition)[0])
    left, right = (list(subtrees(side)) for side in conclusion.children)
    parts: dict[str, Node] = {}
    found: list[Node] = []
    for node in [x for x in left if x not in right] + [x for x in right if x not in left]:
        if node.children and is_closed(node) and node not in conclusion.children:
            with suppress(ValueError, Unsupported), precision(PRECISION):
                matrix = value(ground(node, value.instance))
                other = parts.setdefault(str(matrix), node) if is_exact(matrix) else node
                if other in left and node in right and other.shape == node.shape:
                    found.append(b.equal(other, node))
    return found[:MAX_PARTS]


def _is_met(proposition: Proposition) -> bool:
    """Whether hypotheses that generic values miss, and that no proof refutes, may be trusted.

    Beside definitions there may be one equation, as when it is solved for one of its symbols.
    """
    defining = {b.equal(*pair) for pair in definitions(proposition).items()}
    equations = [h for h in proposition.hypotheses if h.op == "equal" and h not in defining]
    constraints = [h for h in equations if h.args[0].op != "transpose" or h.args[1].children]
    constraints = [h for h in constraints if not _is_moment(h.args[0], proposition)]
    return len(constraints) < 2 or search(proposition).instances > 0


def _is_moment(term: Node, proposition: Proposition) -> bool:
    """Whether it is the mean or the covariance of a variable that has no formula."""
    free = (x for x in unknowns(term) if x not in definitions(proposition))
    centred = ((x, x - b.expect(x)) for x in free if x.op == "random")
    return any(term in (b.expect(x), b.expect(rest * rest.T)) for x, rest in centred)


def _used(proof: Result, proposition: Proposition) -> tuple[Node, ...]:
    """The hypotheses that a certificate cites, or whose inverses it takes to exist."""
    assert proof.certificate
    if proposition.is_complex:
        return proposition.hypotheses
    trees: list[Node] = []
    for node in proof.certificate["trees"]:
        trees.append(node_from_json(node, lambda place, _: trees[place]))
    cited = {trees[step[1]] for step in proof.certificate["steps"] if step[0] == "given"}
    parts = {h: set(b.conjuncts(without_derivatives(h))) for h in proposition.hypotheses}
    used = [h for h in parts if parts[h] & cited]
    cited -= set(domain_of(proposition.conclusion, *used))
    return tuple(h for h in parts if h in used or cited.intersection(domain_of(h)))


def needed(proposition: Proposition) -> Proposition:
    """Without the equations that the claim holds without, which would only slow a proof."""
    for hypothesis in reversed(proposition.hypotheses):
        others = tuple(h for h in proposition.hypotheses if h is not hypothesis)
        if hypothesis.op == "equal" and holds(fewer := replace(proposition, hypotheses=others)):
            proposition = fewer
    return proposition
