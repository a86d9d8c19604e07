"""Cheap tests and short proofs of one reading of a step. A test only steers; it is no verdict."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from verify.decide import prove
from verify.language import build as b
from verify.language.derivatives import without_derivatives
from verify.language.errors import Unsupported
from verify.language.node import Node
from verify.language.proposition import Proposition, domain_of
from verify.language.storage import node_from_json
from verify.proof.search import QUICK_STEPS
from verify.result import Result
from verify.verdict import Verdict
from verify.language.real_forms import by_parts
from verify.steps.assumptions import definitions
from verify.witness import Instance, search
from verify.witness.evaluation.evaluator import Evaluator, Work
from verify.witness.evaluation.examination import within_limits
from verify.witness.evaluation.grounding import ground
from verify.witness.evaluation.matrices import Matrix, precision
from verify.witness.searching.search import PRECISION, generic_instances

_NO_INSTANCE = "no values were found that meet what the text assumes, so it may contradict itself"


@lru_cache(maxsize=512)
def samples(proposition: Proposition) -> list[Instance]:
    """Two instances of the hypotheses, or a few more until no scalar is 1 or -1 in all.

    Values such as 0 and I meet most equations, true or not, and so do not count.
    """
    defined = {symbol.args[0] for symbol in definitions(proposition)}
    found: list[Instance] = []
    units: set[str] | None = None
    with suppress(ValueError), within_limits(), precision(PRECISION):
        for instance in generic_instances(proposition):
            plain = {name for name, value in instance.values.items() if _is_plain(value)} - defined
            if all(_is_unit(instance.values[name]) for name in plain):
                found.append(instance)
                units = plain if units is None else units & plain
                if len(found) > 1 and (not units or len(found) > 3):
                    break
    return found


def _is_plain(value: Matrix) -> bool:
    entries = value.entries()
    return all(x in (0, 1, -1) for x in entries) and (len(entries) == 1 or 0 in entries)


def _is_unit(value: Matrix) -> bool:
    return value.entries() in ([1], [-1])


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
    result = prove(proposition, QUICK_STEPS, bool(samples(proposition)))
    if not result:
        return result
    fewer = replace(proposition, hypotheses=_used(result, proposition))
    if fewer != proposition:
        result = prove(fewer, QUICK_STEPS, True) or result
    proved = result.proposition or proposition
    if proved.hypotheses and not (samples(proposition) or samples(proved) or _is_met(proved)):
        return Result(Verdict.UNDECIDED, proposition, reason=_NO_INSTANCE)
    return result


def _is_met(proposition: Proposition) -> bool:
    """Whether special values meet hypotheses such as L L' = K, which generic ones seldom do."""
    equations = [h for h in proposition.hypotheses if h.op == "equal"]
    defining = all(h.args[0].op == "symbol" or h.args[1].op == "symbol" for h in equations)
    return defining and search(proposition).instances > 0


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
