"""Prove the estimates at an arbitrary place, and sum them."""

from collections.abc import Iterator

from verify.language import build as b
from verify.language.node import Node
from verify.proof.search.facts import Fact, property_of
from verify.proof.search.sequences import estimates
from verify.proof.search.sequences.knowledge import (
    Knowledge,
    said,
)
from verify.proof.search.sequences.rewriting import totals_in


def summed(case: Knowledge, statements: list[Node], steps: int) -> Iterator[list[Fact]]:
    """Sets of facts from which the first statement may follow, given the others."""
    kind, gap = property_of(statements[0])
    if kind in ("psd", "pd"):
        yield [
            x
            for S in estimates.cauchy_schwarz(*statements)
            for x in case.cite("sum_cauchy_schwarz", S)
        ]
        universals = [known for known in case.known if known.op == "for_all"]
        for sums in (
            estimates.centred(gap),
            estimates.other_terms(*statements),
            estimates.by_hypotheses(gap, universals),
        ):
            yield [x for S in sums for x in case.cite("psd_terms", S)]
    elif kind == "zero":
        yield [x for S in estimates.other_terms(*statements) for x in case.cite("psd_terms", S)]
    for S in estimates.termwise(case.algebra, gap, statements[1:]):
        if kind == "zero":
            yield case.cite("equal_terms", S, Node(*S.form[:-1], b.zeros(*S.shape)), steps=steps)
        elif kind in ("psd", "pd"):
            strictly = case.cite("pd_terms", S, steps=steps) if kind == "pd" else []
            yield strictly or case.cite("psd_terms", S, steps=steps)
    for tangent, S in estimates.tangents(gap) if kind == "psd" else ():
        for total in totals_in(gap):
            case.known.update((said(x), x) for x in case.cite("pd_terms", total))
        if shown := case.show(tangent, steps):
            case.known[tangent] = shown
            yield case.cite("psd_terms", S, steps=steps)
