"""The curvatures to try for an unknown function. A bound is tight where they are extreme."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from verify.language import build as b
from verify.language.node import Node, Regularity, subtrees
from verify.language.operators.objectives import CURVATURES
from verify.language.proposition import Proposition
from verify.witness.evaluation.instance import Instance
from verify.witness.evaluation.parabolas import curvatures


def with_curvatures(proposition: Proposition, templates: Iterable[Instance]) -> Iterator[Instance]:
    """Each template with curvatures as far apart as may be, and the first with open ones too."""
    extremes: dict[Node, Node] = {}
    for given in (part for h in proposition.hypotheses for part in b.conjuncts(h)):
        if given.op in CURVATURES and _is_plain(bound := given.args[1]):
            left, right = curvatures(given.args[0])
            if given.op == "convex":
                extremes[left] = bound
            else:
                extremes = {left: -bound} | extremes | {right: bound}
    formulas = {curvature.args[0]: bound for curvature, bound in extremes.items()}
    for count, template in enumerate(templates):
        yield replace(template, formulas={**template.formulas, **formulas})
        if formulas and not count:
            yield template


def _is_plain(term: Node) -> bool:
    return all(node.regularity is not Regularity.UNKNOWN for node in subtrees(term))
